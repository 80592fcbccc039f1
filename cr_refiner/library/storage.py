"""A library on disk.

    library.json                  names the current generation; replacing it is the one step that changes the library
    generation-*/rooms.jsonl      the rooms, in the native format
    generation-*/columns.bin      arrays worked out from them, mapped into memory

A generation is never changed once named, so readers need no lock. Writers take turns.
"""

import math
import mmap
import os
import secrets
import shutil
import sys
import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

import msgspec
import numpy as np
from xxhash import xxh3_64

from cr_refiner.errors import LibraryError
from cr_refiner.library.building import COLUMNS_VERSION, build_arrays
from cr_refiner.rooms.room import Room
from cr_refiner.rooms.vocabulary import Vocabulary, vocabulary_with
from cr_refiner.scoring.columns import Arrays

FORMAT, VERSION = "cr-refiner-library", 1
_MANIFEST, _LOCK, _GENERATION = "library.json", ".cr-refiner.lock", "generation-"
_ROOMS, _COLUMNS = "rooms.jsonl", "columns.bin"
_ALIGNMENT, _CHUNK = 64, 1 << 20


class _Header(msgspec.Struct):
    format: str
    version: int


class Manifest(_Header):
    generation: str
    rooms: int
    rooms_bytes: int
    vocabulary: tuple[str, ...]
    """The texts of the user's vocabulary files."""
    derivation: str
    """What the arrays were worked out with."""
    columns_bytes: int
    columns_checksum: str
    arrays: dict[str, tuple[str, tuple[int, ...], int]]
    """Type, shape and offset."""
    checksum: str = ""


class Generation:
    """One state of a library, held open. It stays readable after a writer has replaced it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        while True:
            self.manifest = _read_manifest(folder)
            try:
                self._rooms = self._open(_ROOMS, self.manifest.rooms_bytes)
                self._columns = self._open(_COLUMNS, self.manifest.columns_bytes)
                return
            except FileNotFoundError as error:
                if _read_manifest(folder) == self.manifest:  # Otherwise a writer has just moved on.
                    raise self.damaged(f"{Path(error.filename).name} is missing") from None
            except OSError as error:
                raise LibraryError(f"{folder}: cannot read this index: {error.strerror}") from None

    @property
    def vocabulary(self) -> Vocabulary:
        return vocabulary_with(self.manifest.vocabulary)

    @property
    def is_current(self) -> bool:
        return self.manifest.derivation == _derivation(self.vocabulary)

    def arrays(self) -> Arrays:
        """Checked first: the compiled search trusts what they say."""
        digest, size = xxh3_64(), self.manifest.columns_bytes
        for at in range(0, size, _CHUNK):
            digest.update(_read(self._columns, at, min(size, at + _CHUNK)))
        if digest.hexdigest() != self.manifest.columns_checksum:
            raise self.damaged(f"{_COLUMNS} fails its checksum")
        mapped = mmap.mmap(self._columns, 0, access=mmap.ACCESS_READ)
        return {
            name: np.frombuffer(mapped, dtype, math.prod(shape), offset).reshape(shape)
            for name, (dtype, shape, offset) in self.manifest.arrays.items()
        }

    def text(self, start: int, end: int) -> bytes:
        """A part of the file of rooms."""
        return _read(self._rooms, start, end)

    def damaged(self, cause: str) -> LibraryError:
        rooms = self.folder / self.manifest.generation / _ROOMS
        source = f"your rooms, or from {rooms}" if _ROOMS not in cause else "your rooms"
        return LibraryError(f"{self.folder}: the index is damaged: {cause}; run `cr-refiner index` again from {source}")

    def _open(self, name: str, size: int) -> int:
        descriptor = os.open(self.folder / self.manifest.generation / name, os.O_RDONLY)
        weakref.finalize(self, os.close, descriptor)
        if (actual := os.fstat(descriptor).st_size) != size:
            raise self.damaged(f"{name} has {actual:,} bytes, not {size:,}")
        return descriptor


def _read(descriptor: int, start: int, end: int) -> bytes:
    """What is read once is not mapped, where it would stay resident. Threads and forks share no file position."""
    if sys.platform != "win32":
        return os.pread(descriptor, end - start, start)
    with mmap.mmap(descriptor, 0, access=mmap.ACCESS_READ) as mapped:
        return mapped[start:end]


def is_library(folder: Path) -> bool:
    """Whether it holds a finished library, whatever its state."""
    return (folder / _MANIFEST).is_file()


def check_writable(folder: Path) -> None:
    """Refuses anything but a new or empty folder, or one of our own libraries that this release understands."""
    if folder.exists() and not folder.is_dir():
        raise LibraryError(f"{folder}: this is a file; an index needs a folder of its own")
    if not folder.exists() or not any(folder.iterdir()):
        return
    header = _read_header(folder)
    if header is None and not (folder / _LOCK).exists():
        raise LibraryError(f"{folder}: this folder is not an index and is not empty, so it is left alone; name another")
    if header:
        _check_version(folder, header)


@contextmanager
def writing(folder: Path) -> Iterator[None]:
    """The one writer's turn. A folder that it made is taken away again if nothing came of it."""
    from filelock import FileLock

    try:
        check_writable(folder)
        made = not folder.exists()
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / _LOCK):
            try:
                yield
            except BaseException:
                if made and not is_library(folder):
                    with suppress(OSError):
                        (folder / _LOCK).unlink()
                        folder.rmdir()
                raise
    except OSError as error:
        raise LibraryError(f"{folder}: cannot write the index: {error.strerror or error}") from error


def write(folder: Path, rooms: Iterable[Room], vocabulary: Vocabulary) -> Generation:
    """Call it, like its two halves, inside `writing`."""
    return publish(stage(folder, rooms, vocabulary), folder)


def stage(folder: Path, rooms: Iterable[Room], vocabulary: Vocabulary) -> Path:
    """A whole generation, which nothing names yet."""
    generation = folder / f"{_GENERATION}{secrets.token_hex(6)}"
    generation.mkdir(parents=True)
    try:
        with _durably(generation / _ROOMS) as lines:
            arrays = build_arrays(rooms, vocabulary, lines)
        with _durably(generation / _COLUMNS) as file:
            layout, checksum = _write_arrays(arrays, file)
            size = file.tell()
        manifest = Manifest(
            FORMAT, VERSION, generation.name, len(arrays["digests"]), int(arrays["line_starts"][-1]),
            vocabulary.extensions, _derivation(vocabulary), size, checksum, layout,
        )  # fmt: skip
        manifest.checksum = _checksum(manifest)
        with _durably(generation / _MANIFEST) as file:
            file.write(msgspec.json.encode(manifest))
        _sync_folder(generation)
    except BaseException:
        shutil.rmtree(generation, ignore_errors=True)
        raise
    return generation


def publish(staged: Path, folder: Path) -> Generation:
    generation = folder / staged.name
    if staged != generation:
        shutil.move(staged, generation)
    (generation / _MANIFEST).replace(folder / _MANIFEST)
    _sync_folder(folder)
    for old in folder.glob(f"{_GENERATION}{'[0-9a-f]' * 12}"):
        if old != generation:
            shutil.rmtree(old, ignore_errors=True)  # Windows keeps what a reader has mapped, until the next write.
    return Generation(folder)


def _write_arrays(arrays: Arrays, file: IO[bytes]) -> tuple[dict[str, tuple[str, tuple[int, ...], int]], str]:
    layout, digest = {}, xxh3_64()
    for name, array in arrays.items():
        layout[name] = (array.dtype.str, array.shape, file.tell())
        for part in (array.reshape(-1).view(np.uint8).data, bytes(-array.nbytes % _ALIGNMENT)):
            file.write(part)
            digest.update(part)
    return layout, digest.hexdigest()


@contextmanager
def _durably(path: Path) -> Iterator[IO[bytes]]:
    with path.open("xb") as file:
        yield file
        file.flush()
        os.fsync(file.fileno())


def _sync_folder(folder: Path) -> None:
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _derivation(vocabulary: Vocabulary) -> str:
    return f"{COLUMNS_VERSION}-{vocabulary.fingerprint}"


def _checksum(manifest: Manifest) -> str:
    return xxh3_64(msgspec.json.encode(msgspec.structs.replace(manifest, checksum=""))).hexdigest()


def _read_header(folder: Path) -> _Header | None:
    with suppress(FileNotFoundError, IsADirectoryError, msgspec.MsgspecError, UnicodeError):
        header = msgspec.json.decode((folder / _MANIFEST).read_bytes(), type=_Header)
        return header if header.format == FORMAT else None
    return None


def _check_version(folder: Path, header: _Header) -> None:
    if header.version > VERSION:
        raise LibraryError(
            f"{folder}: this index has format version {header.version}, and this release reads up to {VERSION}; "
            "upgrade cr-refiner"
        )


def _read_manifest(folder: Path) -> Manifest:
    if not is_library(folder):
        raise LibraryError(f"{folder}: there is no index here; make one with `cr-refiner index ROOMS --out {folder}`")
    try:
        if header := _read_header(folder):
            _check_version(folder, header)
        manifest = msgspec.json.decode((folder / _MANIFEST).read_bytes(), type=Manifest)
    except (msgspec.MsgspecError, UnicodeError):
        manifest = None
    except OSError as error:
        raise LibraryError(f"{folder}: cannot read this index: {error.strerror}") from None
    if manifest is None or manifest.checksum != _checksum(manifest):
        raise LibraryError(f"{folder / _MANIFEST}: the index is damaged; run `cr-refiner index` again from your rooms")
    return manifest
