"""The files of labels that 3D-FRONT and ProcTHOR houses refer to, found beside the houses and read once."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

from cr_refiner.formats.limits import MAX_JSON, read_at_most
from cr_refiner.formats.source import FAULTS, MissingLabelsError, Source, describe
from cr_refiner.formats.streams import as_utf8

T = TypeVar("T")


def companion(source: Source, named: Path | None, names: tuple[str, ...], parse: Callable[[bytes], T]) -> T | None:
    """The named file; or else the first of `names` in the source's folder or the two above it."""
    folders = source.path.absolute().parents[:3] if source.path else ()
    beside = (folder / name for folder in folders for name in names)
    if (path := named or next((path for path in beside if path.is_file()), None)) is None:
        return None
    try:
        stat = path.stat()
        parsed: T = _parsed(path.absolute(), stat.st_mtime_ns, stat.st_size, parse)
    except FAULTS as error:
        raise MissingLabelsError(f"its labels cannot be read from {describe(error, str(path))}") from None
    return parsed


@lru_cache(maxsize=4)
def _parsed(path: Path, _changed: int, _size: int, parse: Callable[[bytes], Any]) -> Any:
    with path.open("rb") as file:
        return parse(read_at_most(as_utf8(file), MAX_JSON, "a JSON document"))
