"""The tables of a library, and the manifest that says what they were worked out with."""

import msgspec
from psycopg import errors

from cr_refiner.errors import LibraryError
from cr_refiner.library.building import COLUMNS_VERSION
from cr_refiner.retrievers import structure
from cr_refiner.retrievers.postgres.connecting import Connection
from cr_refiner.rooms.vocabulary import Vocabulary, vocabulary_with

VERSION = 1
DIMENSIONS = 996
"""With all 1,000, a page holds three vectors and not four. The last ones are hashed, like most, and hardly missed."""
PLACE_BITS = 16
"""`objects.places` has these for each object of the room: bit r says that relation r holds to that object, and bit 0
that it could be judged. The object's own bits are its relations to the walls."""

# Users' text is kept as bytes, since Postgres refuses a NUL in text.
TABLES = {
    "library": "version integer NOT NULL, manifest bytea NOT NULL",
    "types": "type integer NOT NULL, name bytea NOT NULL, rooms integer NOT NULL",
    "rooms": "room integer NOT NULL, type integer NOT NULL, weight real NOT NULL, area real",
    "contents": "room integer NOT NULL, id bytea NOT NULL, id_key bigint NOT NULL, line bytea NOT NULL",
    "vectors": f"room integer NOT NULL, vector halfvec({DIMENSIONS}) STORAGE PLAIN NOT NULL",
    "products": "product integer NOT NULL, witness integer NOT NULL, tags bigint[] NOT NULL",
    "objects": "type integer, product integer, room integer, nth integer, width real, height real, depth real, "
    "places bytea",
}
INDEXES = (
    "types USING hash (name)", "rooms (type, room)", "contents (room)", "contents (id_key)",
    "contents (substr(id, 1, 200))", "vectors (room)", "products USING gin (tags)", "objects (type, product)",
)  # fmt: skip
_LOAD = "`cr-refiner postgres load --index DIR --database URL`"


class Manifest(msgspec.Struct, frozen=True):
    rooms: int
    extensions: tuple[str, ...]
    """The texts of the user's vocabulary files."""
    derivation: str
    witnesses: tuple[int, ...]
    """A room with an outline, one with positions, one with colours and so on, as far as the library has any."""

    @property
    def vocabulary(self) -> Vocabulary:
        return vocabulary_with(self.extensions)


def derivation(vocabulary: Vocabulary) -> str:
    return f"{COLUMNS_VERSION}-{structure.VERSION}-{vocabulary.fingerprint}"


def read_manifest(connection: Connection, place: str) -> Manifest:
    """Every reader begins its transaction with this. The lock that it takes keeps a load from swapping the tables."""
    try:
        version, text = connection.execute("SELECT version, manifest FROM cr_refiner.library").fetchone() or (0, b"")
        check_version(version, place)
        manifest = msgspec.json.decode(text, type=Manifest)
    except errors.UndefinedTable:
        raise LibraryError(f"{place}: there is no library in it; load one with {_LOAD}") from None
    except msgspec.MsgspecError:
        raise LibraryError(f"{place}: its library is damaged; load it again with {_LOAD}") from None
    if manifest.derivation != derivation(manifest.vocabulary):
        raise LibraryError(f"{place}: its library was loaded by another release; load it again with {_LOAD}")
    return manifest


def check_version(version: int, place: str) -> None:
    if version > VERSION:
        raise LibraryError(
            f"{place}: its library has format version {version}, and this release reads up to {VERSION}; "
            "upgrade cr-refiner"
        )
