"""`cr-refiner index`, `add`, `remove` and `convert`: rooms from files into a library, and out of it."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from cr_refiner.apps.commands import options
from cr_refiner.errors import InputError

if TYPE_CHECKING:
    from cr_refiner.formats.account import Account
    from cr_refiner.formats.reading import Reading
    from cr_refiner.rooms.room import Room
    from cr_refiner.rooms.vocabulary import Vocabulary

Sources = Annotated[list[Path], Argument(metavar="SOURCE...", help="Files or folders, in any format that we read.")]
VocabularyOption = Annotated[
    list[Path] | None, Option("--vocabulary", metavar="FILE", help="Your own names, laid over ours.")
]
ModelInfoOption = Annotated[
    Path | None, Option("--model-info", metavar="FILE", help="3D-FUTURE's model_info.json, if not beside the houses.")
]
AssetsOption = Annotated[
    Path | None, Option("--asset-database", metavar="FILE", help="ProcTHOR's assets, if not beside the houses.")
]
_MOST_FAILURES_SHOWN = 10


def index(
    sources: Sources,
    out: Annotated[Path, Option(metavar="DIR", help="Where to store the library.")],
    vocabulary: VocabularyOption = None,
    unit: options.UnitOption = None,
    model_info: ModelInfoOption = None,
    asset_database: AssetsOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Read rooms from files and store them as a library."""
    from cr_refiner.library import storage
    from cr_refiner.library.library import RoomLibrary
    from cr_refiner.rooms.vocabulary import Vocabulary

    names, replacing = Vocabulary.load(*vocabulary or ()), storage.is_library(out)
    with _reading(sources, names, unit, model_info, asset_database) as reading:

        def destination() -> Path:
            # The index that is there may hold rooms of the files that failed, so it is not given up for this one.
            return _beside(out) if replacing and reading.account.failed else out

        library = RoomLibrary.build(_all_or_sound_files(reading, sources, out), out, names, divert=destination)
    where = destination()
    said = f"Indexed {len(library):,} room{'s' * (len(library) != 1)} in {where}"
    if where != out:
        said += f". Some files failed, so {out} is unchanged; mend them and run this again"
    _report(reading.account, f"{said}.", {"index": str(where), "rooms": len(library)}, as_json)


def add(
    sources: Sources,
    index: options.IndexOption,
    unit: options.UnitOption = None,
    model_info: ModelInfoOption = None,
    asset_database: AssetsOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Add rooms to a library. A room with a known id takes the old one's place."""
    from cr_refiner.library.library import RoomLibrary

    library = RoomLibrary.open(index)
    with _reading(sources, library.vocabulary, unit, model_info, asset_database) as reading:
        rooms = list(_all_or_sound_files(reading, sources, index))
    replaced = sum(room.id in library for room in rooms)
    total, added = len(library.add(rooms)), len(rooms) - replaced
    said = f"Added {added:,} and replaced {replaced:,}; {index} now holds {total:,} rooms."
    _report(reading.account, said, {"index": str(index), "rooms": total, "added": added, "replaced": replaced}, as_json)


def remove(
    ids: Annotated[list[str], Argument(metavar="ID...")],
    index: options.IndexOption,
    as_json: options.JsonOption = False,
) -> None:
    """Take rooms out of a library."""
    from cr_refiner.apps.terminal import print_json
    from cr_refiner.library.library import RoomLibrary

    total, removed = len(RoomLibrary.open(index).remove(ids)), len(set(ids))
    if as_json:
        print_json({"index": str(index), "rooms": total, "removed": removed})
    else:
        print(f"Removed {removed:,}; {index} now holds {total:,} rooms.")


def convert(
    sources: Sources,
    vocabulary: VocabularyOption = None,
    unit: options.UnitOption = None,
    model_info: ModelInfoOption = None,
    asset_database: AssetsOption = None,
    as_json: Annotated[bool, Option("--json", hidden=True)] = False,
) -> None:
    """Write the rooms of any readable files to standard output, in the native format."""
    from cr_refiner.rooms.vocabulary import Vocabulary

    with _reading(sources, Vocabulary.load(*vocabulary or ()), unit, model_info, asset_database) as reading:
        sys.stdout.buffer.writelines(room.to_bytes() + b"\n" for room in reading)
    sys.stdout.flush()
    if not reading.account.rooms:
        raise InputError(_why_nothing(reading.account, sources))
    _report(reading.account, "", {}, False)


@contextmanager
def _reading(
    sources: list[Path], vocabulary: "Vocabulary", unit: str | None, model_info: Path | None, assets: Path | None
) -> "Iterator[Reading]":
    from cr_refiner.apps.terminal import progress_bar
    from cr_refiner.formats.reading import read_rooms

    with progress_bar("Reading rooms") as advance:
        yield read_rooms(
            sources, vocabulary=vocabulary, unit=unit, model_info=model_info, asset_database=assets, on_progress=advance
        )


def _all_or_sound_files(reading: "Reading", sources: list[Path], index: Path) -> "Iterator[Room]":
    """One file is taken whole or not at all. Among several, a bad one does not cost the others' work."""
    yield from reading
    account = reading.account
    if not account.rooms or (account.failed and len(sources) == 1 and not sources[0].is_dir()):
        raise InputError(_why_nothing(account, sources) + (f". {index} is unchanged" if index.exists() else ""))


def _why_nothing(account: "Account", sources: list[Path]) -> str:
    if not account.failed:
        return "\n".join((f"{', '.join(map(str, sources[:3]))}: no rooms found", *account.lines()[1:]))
    shown = account.failures[:_MOST_FAILURES_SHOWN]
    return "\n".join(shown) + (f"\nand {account.failed - len(shown):,} more" if account.failed > len(shown) else "")


def _beside(out: Path) -> Path:
    return out.resolve().with_name(f"{out.resolve().name}.partial")


def _report(account: "Account", said: str, facts: dict[str, object], as_json: bool) -> None:
    from cr_refiner.apps.terminal import harmless, print_aside, print_error, print_json

    for failure in account.failures:
        print_error(failure)
    for line in account.lines():
        print_aside(line)
    if as_json:
        print_json({**facts, "failures": account.failures})
    elif said:
        print(harmless(said))
    if account.failed:
        raise Exit(1)
