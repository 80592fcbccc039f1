"""Rooms from files and folders in any format that we read, streamed, with an account of what happened."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from io import BufferedReader, BytesIO
from itertools import islice
from pathlib import Path

from cr_refiner.errors import InputError
from cr_refiner.formats.account import Account, shortened
from cr_refiner.formats.files import STANDARD_INPUT, File, list_files, stem
from cr_refiner.formats.limits import MEGABYTE
from cr_refiner.formats.recognising import read_source
from cr_refiner.formats.source import FAULTS, Found, Options, Source, describe
from cr_refiner.formats.streams import BUFFER, Feed
from cr_refiner.rooms.room import Room
from cr_refiner.rooms.vocabulary import Vocabulary, vocabulary_with

Progress = Callable[[int, int], object]
LEAST_BYTES_TO_SHARE = 512 * MEGABYTE
_READ_WHOLE = (".json", ".sh3d", ".xml", ".ifc")
_LARGEST_SHARED = 32 * MEGABYTE
_MOST_PROCESSES = 8
_OBJECTS_A_TALLY = 8_192


class Reading:
    """The rooms of some files, each id once. A bad file or line goes into `account`, and the rest are still read."""

    def __init__(self, sources: Iterable[str | Path], options: Options, on_progress: Progress | None = None) -> None:
        self._sources = [sources] if isinstance(sources, str | Path) else list(sources)
        self._options = options
        self._on_progress = on_progress or (lambda done, total: None)
        self.account = Account()

    def __iter__(self) -> Iterator[Room]:
        self.account = Account()
        return _distinct(self._read_files(), self.account, vocabulary_with(self._options.extensions))

    def _read_files(self) -> Iterator[tuple[str, Found]]:
        files = list_files(self._sources, self.account)
        done, total = 0, sum(file.size for file in files)

        def within_file(size: int) -> None:
            self._on_progress(min(done + size, total), total)

        shared = _worth_sharing(files)
        results = _read_in_parallel(shared, self._options)
        for file in files:
            if file in shared:
                found, account = next(results)
                self.account.absorb(account)
                yield file.name, iter(found)
            else:
                yield file.name, _read_file(file, self._options, self.account, within_file)
            done += file.size
            self._on_progress(done, total)


def read_rooms(
    sources: Iterable[str | Path],
    *,
    vocabulary: Vocabulary | None = None,
    model_info: str | Path | None = None,
    asset_database: str | Path | None = None,
    unit: str | None = None,
    on_progress: Progress | None = None,
) -> Reading:
    """Streams the rooms in files and folders; "-" is standard input. Afterwards, see its `account`.

    `model_info` (3D-FRONT) and `asset_database` (ProcTHOR) are looked for beside the houses unless named. `unit` is
    for a schedule's lengths that state none. `on_progress` is called with the bytes read and the bytes in all.
    """
    options = Options(
        extensions=vocabulary.extensions if vocabulary else (),
        model_info=Path(model_info).absolute() if model_info else None,
        asset_database=Path(asset_database).absolute() if asset_database else None,
        unit=unit,
    )
    return Reading(sources, options, on_progress)


def rooms_from_bytes(
    name: str, data: bytes, *, vocabulary: Vocabulary | None = None, unit: str | None = None, most: int | None = None
) -> list[Room]:
    """The rooms in an upload, or its first `most`. It touches no path, and raises `InputError` at any fault."""
    options, account, name = (
        Options(vocabulary.extensions if vocabulary else (), unit=unit),
        Account(),
        shortened(name, 200),
    )
    source = Source(name, stem(name), None, BufferedReader(BytesIO(data), BUFFER), options, account)
    rooms = []
    try:
        for room in islice(_distinct([(name, read_source(source))], account, source.vocabulary), most):
            if account.failures:
                break
            rooms.append(room)
    except FAULTS as error:
        source.fail(error)
    if account.failures or not rooms:
        raise InputError(account.failures[0] if account.failures else f"{name}: it holds no rooms")
    return rooms


def _worth_sharing(files: list[File]) -> dict[File, None]:
    """The files for other processes to read: none, unless they would repay starting those. Long files are streamed."""
    whole = [file for file in files if file.path.suffix.lower() in _READ_WHOLE and file.size <= _LARGEST_SHARED]
    is_worth_it = len(whole) > 1 and sum(file.size for file in whole) >= LEAST_BYTES_TO_SHARE
    return dict.fromkeys(whole if is_worth_it else ())


def _read_in_parallel(files: Iterable[File], options: Options) -> Iterator[tuple[list[tuple[Room, int]], Account]]:
    # Unlike multiprocessing, joblib neither forks a threaded program nor runs the caller's script again.
    from joblib import Parallel, cpu_count, delayed

    in_parallel = Parallel(n_jobs=min(cpu_count(), _MOST_PROCESSES), return_as="generator")
    yield from in_parallel(delayed(_read_whole)(file, options) for file in files)


def _read_whole(file: File, options: Options) -> tuple[list[tuple[Room, int]], Account]:
    account = Account()
    return list(_read_file(file, options, account, lambda size: None)), account


def _read_file(file: File, options: Options, account: Account, on_progress: Callable[[int], None]) -> Found:
    """What is wrong with a stray file in a folder counts only if it turns out to hold rooms."""
    own, holds_rooms = Account(), file.expected
    for found in _open_and_read(file, options, account if file.expected else own, on_progress):
        holds_rooms = True
        yield found
    if holds_rooms:
        account.absorb(own)
    else:
        account.leave_out(file.path.name, "not a file of rooms")


def _open_and_read(file: File, options: Options, account: Account, on_progress: Callable[[int], None]) -> Found:
    path = None if file.name == STANDARD_INPUT else file.path

    def read(size: int) -> bytes:
        on_progress(feed.given)
        return opened.read(size)

    try:
        with path.open("rb") if path else nullcontext(sys.stdin.buffer) as opened:
            feed = Feed(read)
            stream: BufferedReader = BufferedReader(feed, 4 * BUFFER)
            yield from read_source(Source(file.name, file.prefix, path, stream, options, account, file.expected))
    except FAULTS as error:
        account.fail(describe(error, file.name))


def _distinct(files: Iterable[tuple[str, Found]], account: Account, vocabulary: Vocabulary) -> Iterator[Room]:
    names: list[str] = []
    first_seen: dict[str, int] = {}  # One number for file and line, since there may be millions.
    categories: list[str] = []

    def place(number: int) -> str:
        name, line = names[number & 0xFFFFFFFF], number >> 32
        return f"{name}, line {line}" if line else name

    for file_number, (name, found) in enumerate(files):
        names.append(name)
        rooms_before = account.rooms
        for room, line in found:
            if room.id in first_seen:
                here, there = place(line << 32 | file_number), place(first_seen[room.id])
                account.fail(f'{here}: duplicate id "{shortened(room.id)}", first seen in {there}; rename one of them')
                continue
            first_seen[room.id] = line << 32 | file_number
            account.rooms += 1
            categories += [thing.category for thing in room.objects]
            if len(categories) > _OBJECTS_A_TALLY:
                account.count_unknown(categories, vocabulary)
                categories.clear()
            yield room
        account.files += account.rooms > rooms_before
    account.count_unknown(categories, vocabulary)
