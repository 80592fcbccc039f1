"""How much a file may hold. Past these, it is refused before it can exhaust memory or time."""

from typing import IO

from cr_refiner.errors import InputError

MEGABYTE = 2**20
MAX_JSON = 256 * MEGABYTE
"""One JSON document. A file of JSON Lines is streamed, and may be any size."""
MAX_LINE = 16 * MEGABYTE
MAX_XML = 64 * MEGABYTE
MAX_IFC = 512 * MEGABYTE
MAX_IFC_SECONDS = 300
MAX_SCHEDULE = 32 * MEGABYTE
MAX_ARCHIVE = 1024 * MEGABYTE
MAX_DEPTH = 64
"""Of XML elements, and of objects within objects."""
MAX_INFLATION = 400
"""Unpacked bytes for each packed one. Real files stay under 50, and deflate's own ceiling is 1,032."""
MAX_SPACES = 5_000
MAX_PIECES = 50_000
MAX_ELEMENTS = 500_000
MAX_WALLS = 5_000
MAX_ROWS = 200_000
MAX_CELLS = 5_000_000
MAX_BAD_START = 1_000
"""Bad lines before the first good one."""


def read_at_most(stream: IO[bytes], limit: int, what: str) -> bytes:
    # In pieces, since asking for `limit` bytes at once would reserve them all, even for a tiny file.
    pieces, size = [], 0
    while piece := stream.read(4 * MEGABYTE):
        pieces.append(piece)
        check_size(size := size + len(piece), limit, what)
    return b"".join(pieces)


def check_size(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise InputError(f"{what} may be at most {limit // MEGABYTE:,} MB, and this is larger; split it")


def check_inflation(packed: int, unpacked: int) -> None:
    if unpacked > 4 * MEGABYTE and unpacked > MAX_INFLATION * packed:
        raise InputError(
            f"it unpacks to over {MAX_INFLATION} times its size, as a compression bomb does; "
            "if you trust it, unpack it first"
        )
