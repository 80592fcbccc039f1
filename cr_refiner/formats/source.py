"""One file on its way to a reader, with the options and the account that every reader shares."""

import csv
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import BufferedReader
from pathlib import Path

import msgspec

from cr_refiner.errors import CRRefinerError, InputError
from cr_refiner.formats.account import Account
from cr_refiner.rooms.room import Room
from cr_refiner.rooms.vocabulary import Vocabulary, vocabulary_with

Found = Iterator[tuple[Room, int]]
"""Rooms, each with the line that it starts on, or 0 where the format has no lines."""

FAULTS = (
    CRRefinerError, OSError, EOFError, ValueError, ArithmeticError, RecursionError,
    msgspec.MsgspecError, zipfile.BadZipFile, zlib.error, csv.Error,
)  # fmt: skip
"""What a bad file can raise."""


class MissingLabelsError(InputError):
    """A file of labels that is missing or damaged, which would fail every house of a file alike."""


class PlacedError(InputError):
    """A fault at a known place in its file, such as "line 7"."""

    def __init__(self, place: str, cause: str) -> None:
        super().__init__(cause)
        self.place = place


@dataclass(frozen=True)
class Options:
    extensions: tuple[str, ...] = ()
    """Of the vocabulary: plain text, which other processes can be sent."""
    model_info: Path | None = None
    asset_database: Path | None = None
    unit: str | None = None


@dataclass
class Source:
    name: str
    """The file as the user named it."""
    prefix: str
    """What the ids of its rooms start with, where the format gives none."""
    path: Path | None
    """None for an upload, which may lead to no other file."""
    stream: BufferedReader
    options: Options
    account: Account
    expected: bool = True
    """False for a file met in a folder, whose ending is none of our formats'."""

    @property
    def vocabulary(self) -> Vocabulary:
        return vocabulary_with(self.options.extensions)

    def fail(self, error: Exception, place: str = "") -> None:
        self.account.fail(describe(error, self.name, place))

    @contextmanager
    def part(self, place: str) -> Iterator[None]:
        """A line, row or room whose fault is recorded, and costs the rest of the file nothing."""
        try:
            yield
        except FAULTS as error:
            self.fail(error, place)


def describe(error: Exception, name: str, place: str = "") -> str:
    """A fault as one line: file, place and cause."""
    place = error.place if isinstance(error, PlacedError) else place
    if isinstance(error, CRRefinerError):
        cause = str(error)
    elif isinstance(error, RecursionError):
        cause = "nested too deeply to be a file of rooms"
    elif isinstance(error, OSError) and error.strerror:
        cause = error.strerror.lower()
    elif isinstance(error, msgspec.ValidationError):
        cause = str(error).replace("`", "").replace(" - at $.", " at ")
    else:
        cause = f"damaged or cut short ({error}); copy or export it again"
    return f"{name}, {place}: {cause}" if place else f"{name}: {cause}"
