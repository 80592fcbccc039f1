"""The files that a list of files and folders stands for, and the name that each lends to its rooms."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path, PurePath

from cr_refiner.formats.account import Account
from cr_refiner.formats.source import describe

STANDARD_INPUT = "-"
_SUFFIXES = frozenset(
    {".json", ".jsonl", ".ndjson", ".gz", ".sh3d", ".xml", ".ifc", ".ifczip", ".csv", ".tsv", ".xlsx", ".xlsm"}
)
# Programs choose these names, so only the folder tells one such file from the next.
_STOCK_NAMES = frozenset({"home", "room", "capturedroom", "capturedstructure", "scan", "house", "model", "export"})
_LONGEST_PREFIX = 300
_MOST_FOLDERS = 64


@dataclass(eq=False)
class File:
    name: str
    """As the user wrote it."""
    path: Path
    size: int
    expected: bool
    """Whether it is a fault if this holds no rooms. A folder's pictures and notes are passed over."""
    prefix: str = ""
    has_ending: bool = False
    """Whether its prefix needs its ending, as flat.csv does beside flat.xlsx."""


def list_files(sources: Iterable[str | Path], account: Account) -> list[File]:
    files: dict[str, File] = {}
    for source in map(Path, sources):
        is_folder = os.path.isdir(source)  # noqa: PTH112 - unlike Path.is_dir, it never raises.
        for path in _walk(source, account) if is_folder else [source]:
            try:
                size = 0 if str(path) == STANDARD_INPUT else path.stat().st_size
            except (OSError, ValueError) as error:
                account.fail(describe(error, str(path)))
            else:
                expected = not is_folder or path.suffix.lower() in _SUFFIXES
                files.setdefault(os.path.realpath(path), File(str(path), path.absolute(), size, expected))
    _name_apart(list(files.values()))
    return list(files.values())


def stem(name: str) -> str:
    """A file's name with neither its folder nor its endings."""
    plain = PurePath(name.removesuffix(".gz")).stem
    return _as_text(plain) if plain not in ("", STANDARD_INPUT) else "input"


def _walk(folder: Path, account: Account) -> Iterator[Path]:
    def fail(error: OSError) -> None:
        account.fail(describe(error, error.filename))

    for parent, folders, names in os.walk(folder, onerror=fail):
        folders[:] = sorted(name for name in folders if not _is_passed_over(Path(parent, name)))
        paths = (Path(parent, name) for name in sorted(names) if not name.startswith((".", "~$")))
        yield from (path for path in paths if path.is_file() or not path.exists())


def _is_passed_over(folder: Path) -> bool:
    """Hidden folders, and stored libraries: `index . --out index` must not read its own last result."""
    return folder.name.startswith((".", "__MACOSX")) or os.path.exists(folder / "library.json")  # noqa: PTH110


def _name_apart(files: list[File]) -> None:
    """Each file lends its own name, with as much more of its path as sets it apart from the others."""
    for file in files:
        file.prefix = _prefix(file.path, int(stem(file.path.name).lower() in _STOCK_NAMES))
    unsettled = [file for file in files if file.expected or not file.path.suffix]
    for folders in count(1):
        sharing = Counter(file.prefix for file in unsettled)
        unsettled = [file for file in unsettled if sharing[file.prefix] > 1]
        if not unsettled or folders > _MOST_FOLDERS:
            return
        siblings = Counter((file.path.parent, file.prefix) for file in unsettled)
        for file in unsettled:
            has_sibling = siblings[file.path.parent, file.prefix] > 1
            file.has_ending |= has_sibling
            file.prefix = _prefix(file.path, folders - has_sibling, file.has_ending)


def _prefix(path: Path, folders: int, with_ending: bool = False) -> str:
    above = PurePath(os.path.normpath(path)).parts[1:-1][-folders:] if folders else ()
    return _as_text("/".join((*above, path.name if with_ending else stem(path.name))))


def _as_text(name: str) -> str:
    """A file's name need not be valid Unicode, but an id must."""
    return name.encode(errors="replace").decode()[-_LONGEST_PREFIX:]
