"""The errors that users see. Each message names the place, the cause and, where there is one, the cure."""

from collections.abc import Iterator
from contextlib import contextmanager


class CRRefinerError(Exception):
    """A fault that the caller can mend; the command line prints it without a traceback."""


class InputError(CRRefinerError, ValueError):
    """A room, file, edit or option that cannot be used."""


class LibraryError(CRRefinerError):
    """A stored library that is missing, damaged, too new or out of reach."""


class UnknownRoomError(CRRefinerError, KeyError):
    """A room id that the library does not hold."""

    def __str__(self) -> str:
        return str(self.args[0])  # KeyError would wrap the sentence in quotes.


class MissingExtraError(CRRefinerError, ImportError):
    """An optional dependency that is not installed."""


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Wraps the import of an optional dependency, so that its absence names the extra to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"{purpose} needs {error.name}; install the '{extra}' extra: pip install '.[{extra}]' in the project"
        ) from error
