"""The files that a list of files and folders stands for, and the name that each lends to its rooms."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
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


@dataclass
class File:
    path: Path
    size: int
    expected: bool
    """Whether it is a fault if this holds no rooms. A folder's pictures and notes are passed over."""
    prefix: str = ""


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
                files.setdefault(os.path.realpath(path), File(path, size, expected))
    _name_apart(list(files.values()))
    return list(files.values())


def stem(name: str) -> str:
    """A file's name with neither its folder nor its endings, as text that JSON can hold."""
    plain = PurePath(name.removesuffix(".gz").encode(errors="replace").decode()).stem
    return plain[:_LONGEST_PREFIX] if plain not in ("", STANDARD_INPUT) else "input"


def _walk(folder: Path, account: Account) -> Iterator[Path]:
    def fail(error: OSError) -> None:
        account.fail(describe(error, error.filename))

    for parent, folders, names in os.walk(folder, onerror=fail):
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        paths = (Path(parent, name) for name in sorted(names) if not name.startswith((".", "~$")))
        yield from (path for path in paths if path.is_file() or not path.exists())


def _name_apart(files: list[File]) -> None:
    """Each file lends its own name, with as much more of its path as sets it apart from the others."""
    names = {id(file): _names(file.path) for file in files}
    unsettled = [file for file in files if file.expected] or files
    for file in files:
        file.prefix = next(names[id(file)])
    while unsettled:
        sharing = defaultdict(list)
        for file in unsettled:
            sharing[file.prefix].append(file)
        unsettled = []
        for group in (group for group in sharing.values() if len(group) > 1):
            one_folder = len({file.path.absolute().parent for file in group}) == 1
            for file in group:
                if one_folder:
                    file.prefix += file.path.name.removeprefix(stem(file.path.name))
                elif longer := next(names[id(file)], None):
                    file.prefix = longer
                    unsettled.append(file)


def _names(path: Path) -> Iterator[str]:
    name = stem(path.name)
    folders = [stem(f"{folder}.").rstrip(".") for folder in Path(os.path.abspath(path)).parts[1:-1]]  # noqa: PTH100
    if name.lower() not in _STOCK_NAMES or not folders:
        yield name
    for folder in reversed(folders):
        name = f"{folder}/{name}"
        yield name[-_LONGEST_PREFIX:]
