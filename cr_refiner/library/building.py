"""From a stream of rooms to everything that a library holds."""

from collections.abc import Iterable
from itertools import islice, pairwise
from typing import IO

import msgspec
import numpy as np
from xxhash import xxh3_64_intdigest

from cr_refiner.errors import InputError
from cr_refiner.library.texts import pack
from cr_refiner.rooms.room import Room, checked_line
from cr_refiner.rooms.vocabulary import Vocabulary
from cr_refiner.scoring.columns import Arrays, ColumnBuilder, uses_by_product
from cr_refiner.scoring.tags import PostingsBuilder

COLUMNS_VERSION = 4
"""Raise it when the same rooms and vocabulary would give other arrays; stored libraries then rebuild theirs."""
_BATCH = 128
"""Few enough rooms to stay in the processor's cache between passes."""


def build_arrays(rooms: Iterable[Room], vocabulary: Vocabulary, lines: IO[bytes]) -> Arrays:
    """Writes the rooms to `lines` in the native format, and gives the arrays that find and search them."""
    postings = PostingsBuilder()
    builder = ColumnBuilder(vocabulary, postings)
    ids: list[str] = []
    digests: list[int] = []
    lengths = [0]
    stated = ((room, checked_line(room)) for room in rooms)
    while pairs := list(islice(stated, _BATCH)):
        batch, encoded = zip(*pairs, strict=True)
        lines.write(b"\n".join([*encoded, b""]))
        lengths += [len(line) + 1 for line in encoded]
        digests += map(xxh3_64_intdigest, encoded)
        ids += [room.id for room in batch]
        builder.extend(batch)

    arrays, tags = builder.arrays(), postings.build()
    arrays |= uses_by_product(arrays)
    arrays |= {"tag_hashes": tags.hashes, "tag_starts": tags.starts, "tag_products": tags.products}
    arrays |= {"line_starts": np.cumsum(lengths, dtype=np.int64), "digests": np.array(digests, np.uint64)}
    arrays["id_text"], arrays["id_starts"] = pack(map(str.encode, ids))
    arrays["name_text"], arrays["name_starts"] = pack(map(msgspec.json.encode, builder.names))
    arrays["type_text"], arrays["type_starts"] = pack(map(str.encode, builder.type_names))
    order = sorted(range(len(ids)), key=ids.__getitem__)
    if len(set(ids)) < len(ids):
        first, second = next((a, b) for a, b in pairwise(order) if ids[a] == ids[b])
        raise InputError(f'rooms {first + 1} and {second + 1} have the same id, "{ids[first]}"; each needs its own')
    arrays["id_order"] = np.array(order, np.int32)
    arrays["id_ranks"] = arrays["id_order"].argsort().astype(np.int32)
    for array in arrays.values():
        array.flags.writeable = False
    return arrays
