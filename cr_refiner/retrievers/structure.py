"""A room as one fixed-length vector whose inner product follows resemblance. It needs no model and no library.

Each object shares out its weight among features, as resemblance shares out a pair's worth: that there is an nth of its
kind, its looks, its product, its size, and its place and facing as seen from the room's main piece. The vector holds
the square roots of the features' totals, so that a room's inner product with itself is its whole weight.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, islice
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from cr_refiner.edits.draft import Piece
from cr_refiner.edits.target import Target
from cr_refiner.retrievers.vector_cache import Vectors, unit_rows
from cr_refiner.rooms.boxes import COS, DEPTH, HEIGHT, SIN, WIDTH, X, Z, boxes_of
from cr_refiner.rooms.room import Room, RoomObject
from cr_refiner.rooms.traits import Traits, trait_reader
from cr_refiner.rooms.vocabulary import Vocabulary, default_vocabulary
from cr_refiner.scoring.codes import COLOR, MATERIAL, PRODUCT, ROOT, STYLE, WEIGHT, codes_of

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

DIMENSIONS = 1_000
VERSION = 1
"""Vectors of different versions cannot be compared."""
INSISTENCE = 1.5

_KIND_SHARE, _ROOT_SHARE, _LOOK_SHARE, _PRODUCT_SHARE = 0.5, 0.06, 0.02, 0.045
_LENGTH_SHARE, _PLACE_SHARE, _FACING_SHARE = 0.03, 0.15, 0.025
_LENGTH_STEP, _PLACE_STEP = 0.4, 1.3
"""Between the nodes of the grids that lengths (as logarithms) and places (in metres) are spread over."""
_MOST_ANCHORS = 4
_BATCH = 2_000

# Counts of these kinds carry most of the weight, so they have dimensions to themselves; all else is hashed.
_COUNTED = {
    "dining chair": 8,
    **dict.fromkeys(("pendant lamp", "side table", "lounge chair", "armchair", "stool", "plant", "bar stool"), 4),
    **dict.fromkeys(("nightstand", "wardrobe", "ceiling lamp", "bookcase", "chair", "cabinet", "window", "door"), 3),
    **dict.fromkeys(("coffee table", "TV stand", "sideboard", "chest of drawers", "floor lamp", "table lamp"), 2),
    **dict.fromkeys(("double bed", "single bed", "three-seat sofa", "loveseat", "desk", "shelf", "dining table"), 2),
    **dict.fromkeys(("kids bed", "L-shaped sofa", "dressing table", "dressing chair", "wine cabinet", "table"), 1),
    **dict.fromkeys(("sofa", "plant stand", "children's cabinet", "television", "refrigerator", "sink", "toilet"), 1),
}
_FIRST_SLOTS = dict(zip(_COUNTED, accumulate(_COUNTED.values(), initial=0), strict=False))
_HASHED_FROM = sum(_COUNTED.values())
_OWN_KIND, _FIRST_SLOT, _SLOTS, _BULK = range(WEIGHT + 1, WEIGHT + 5)
"""Columns that follow an object's codes."""
_ASPECTS = ("style", "material", "color", "product", "size", "place")


class _Objects(NamedTuple):
    """The objects of a batch of rooms."""

    rooms: Ints
    codes: Ints
    boxes: Floats
    stated: dict[str, Floats]
    """For each aspect, an object's weight, or 0 where an edit leaves the aspect open."""


class _Features(NamedTuple):
    rooms: Ints
    cells: Ints
    """Twice the dimension, plus 1 for a negative sign."""
    masses: Floats


def structural_vectors(rooms: Iterable[Room], vocabulary: Vocabulary | None = None) -> Vectors:
    """A unit vector for each room, or zeros for an empty one. Turning, shifting and reordering leave it as it is."""
    vocabulary, rooms = vocabulary or default_vocabulary(), iter(rooms)
    parts = [np.empty((0, DIMENSIONS), np.float32)]
    while batch := list(islice(rooms, _BATCH)):
        things = [thing for room in batch for thing in room.objects]
        owners = np.repeat(np.arange(len(batch)), [len(room.objects) for room in batch])
        objects = _objects(things, map(trait_reader(vocabulary), things), owners, vocabulary)
        parts.append(unit_rows(_summed(objects, len(batch))))
    return np.concatenate(parts)


def query_vector(target: Target, vocabulary: Vocabulary | None = None, *, insistence: float = INSISTENCE) -> Vectors:
    """The edited room's unit vector, pushed on by `insistence` in the direction that the edit moved it.

    One marble nightstand hardly changes a room's vector, so without the push few of the nearest rooms have one.
    Use 0 where a filter already keeps out the rooms that fail the edit.
    """
    vocabulary = vocabulary or default_vocabulary()
    after = _of_pieces(target.pieces, vocabulary)
    read = trait_reader(vocabulary)
    before = [Piece(thing, read(thing)) for thing in target.reference.objects] if target.reference else []
    # With the main piece changed, every place would seem changed; so only the edited pieces' places may differ.
    places = {piece.origin for piece in target.pieces if piece.edited and "place" in piece.open}
    moved = {
        p.origin for p in target.pieces if p.origin is not None and p.thing.position != before[p.origin].thing.position
    }
    unplaced = frozenset() if places | moved and len(before) == len(target.pieces) else frozenset({"place"})
    change = _of_pieces(target.pieces, vocabulary, unplaced) - _of_pieces(before, vocabulary, unplaced)
    return unit_rows(unit_rows(after) + np.float32(insistence) * unit_rows(change))


def _of_pieces(pieces: Sequence[Piece], vocabulary: Vocabulary, unsaid: frozenset[str] = frozenset()) -> Vectors:
    things, owners = [piece.thing for piece in pieces], np.zeros(len(pieces), np.int64)
    objects = _objects(things, (piece.traits for piece in pieces), owners, vocabulary)
    for aspect, weights in objects.stated.items():
        objects.stated[aspect] = weights * [aspect not in piece.open | unsaid for piece in pieces]
    vector: Vectors = _summed(objects, 1)[0]
    return vector


def _objects(things: Sequence[RoomObject], traits: Iterable[Traits], rooms: Ints, vocabulary: Vocabulary) -> _Objects:
    codes = np.array([_codes(each, vocabulary) for each in traits], np.int64).reshape(-1, _BULK + 1)
    return _Objects(rooms, codes, boxes_of(things), dict.fromkeys(_ASPECTS, codes[:, WEIGHT].astype(np.float64)))


def _codes(traits: Traits, vocabulary: Vocabulary) -> tuple[int, ...]:
    return codes_of(traits, vocabulary) + _kind_codes(traits.kind, vocabulary)


@lru_cache(maxsize=65_536)
def _kind_codes(name: str, vocabulary: Vocabulary) -> tuple[int, int, int, int]:
    lineage = vocabulary.kinds.lineage(name)
    kind = lineage[:2][-1]
    # A root's usual size, not the object's own, so that two living rooms agree that the sofa is the main piece.
    width, _, depth = vocabulary.usual_size(lineage[0]) or (0.0, 0.0, 0.0)
    bulk = round(width * depth * 100) if vocabulary.role(name) == "furniture" else 0
    return crc32(kind.encode(errors="replace")), _FIRST_SLOTS.get(kind, 0), _COUNTED.get(kind, 0), bulk


def _summed(objects: _Objects, count: int) -> Vectors:
    groups = (*_counts(objects), *_looks(objects), *_sizes(objects), *_places(objects))
    rooms, cells, masses = map(np.concatenate, zip(*groups, strict=True))
    totals = np.bincount(rooms * (2 * DIMENSIONS) + cells, masses, count * 2 * DIMENSIONS).astype(np.float32)
    roots = np.sqrt(totals, out=totals).reshape(count, DIMENSIONS, 2)
    return roots[..., 0] - roots[..., 1]


def _counts(objects: _Objects) -> Iterator[_Features]:
    """One feature for the first chair, one for the second and so on: two rooms then share the lesser number."""
    rooms, codes, _, _ = objects
    weights, kinds, nth = codes[:, WEIGHT], codes[:, _OWN_KIND], _ordinals(rooms, codes[:, _OWN_KIND])
    cells = np.where(nth < codes[:, _SLOTS], 2 * (codes[:, _FIRST_SLOT] + nth), _cells(1, kinds, nth))
    yield _Features(rooms, cells, _KIND_SHARE * weights)
    yield _Features(rooms, _cells(2, codes[:, ROOT], _ordinals(rooms, codes[:, ROOT])), _ROOT_SHARE * weights)


def _looks(objects: _Objects) -> Iterator[_Features]:
    rooms, codes, _, stated = objects
    kinds = codes[:, _OWN_KIND]
    for aspect, column in (("style", STYLE), ("material", MATERIAL), ("color", COLOR)):
        # The family follows the look in the codes. Where they are the same, they make one feature.
        for level in (column, column + 1):
            yield _Features(rooms, _cells(10 + column, kinds, codes[:, level]), _LOOK_SHARE * 1.5 * stated[aspect])
    yield _Features(rooms, _cells(3, codes[:, PRODUCT]), _PRODUCT_SHARE * stated["product"])


def _sizes(objects: _Objects) -> Iterator[_Features]:
    rooms, codes, boxes, stated = objects
    for side in (WIDTH, HEIGHT, DEPTH):
        weights = _LENGTH_SHARE * stated["size"] * (boxes[:, side] > 0)
        for nodes, shares in _spread(np.log(np.fmax(boxes[:, side], 0.01)) / _LENGTH_STEP):
            yield _Features(rooms, _cells(30 + side, codes[:, _OWN_KIND], nodes), weights * shares)


def _places(objects: _Objects) -> Iterator[_Features]:
    rooms, codes, boxes, stated = objects
    things, anchors, shares = _anchored(objects)
    weights = shares * np.minimum(stated["place"][things], stated["place"][anchors])
    rooms, pair = rooms[things], (codes[things, _OWN_KIND], codes[anchors, ROOT])
    sin, cos = boxes[anchors, SIN], boxes[anchors, COS]
    dx, dz = boxes[things, X] - boxes[anchors, X], boxes[things, Z] - boxes[anchors, Z]
    for right, across in _spread((dx * cos - dz * sin) / _PLACE_STEP):
        for front, along in _spread((dx * sin + dz * cos) / _PLACE_STEP):
            yield _Features(rooms, _cells(4, *pair, right, front), _PLACE_SHARE * weights * across * along)
    turns = np.arctan2(boxes[things, SIN], boxes[things, COS]) - np.arctan2(sin, cos)
    for quarter, share in _spread(turns / (np.pi / 2)):
        yield _Features(rooms, _cells(5, *pair, quarter % 4), _FACING_SHARE * weights * share)


def _anchored(objects: _Objects) -> tuple[Ints, Ints, Floats]:
    """Each placed object with its room's main piece. Where a few are equally main, it is shared between them."""
    rooms, codes, boxes, _ = objects
    placed = anchors = np.flatnonzero(~np.isnan(boxes[:, X]))
    count = rooms.max(initial=0) + 1
    for merit in (codes[:, _BULK], boxes[:, WIDTH] * boxes[:, DEPTH]):
        best = np.zeros(count)
        np.maximum.at(best, rooms[anchors], merit[anchors])
        anchors = anchors[merit[anchors] == best[rooms[anchors]]]
    equals = np.bincount(rooms[anchors], minlength=count)
    firsts, equals = equals.cumsum() - equals, np.where(equals > _MOST_ANCHORS, 0, equals)
    things = np.repeat(placed, equals[rooms[placed]])
    return things, anchors[firsts[rooms[things]] + _ordinals(things, things)], 1 / equals[rooms[things]]


def _ordinals(rooms: Ints, codes: Ints) -> Ints:
    """For each object, how many before it in its room have its code."""
    keys = rooms << 32 | codes
    order = keys.argsort(kind="stable")
    ordinals = np.empty(len(keys), np.int64)
    ordinals[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return ordinals


def _spread(values: Floats) -> tuple[tuple[Ints, Floats], tuple[Ints, Floats]]:
    """The whole numbers on either side of each value, with shares whose square roots change smoothly."""
    below = np.floor(values)
    upper = np.sin((values - below) * (np.pi / 2)) ** 2
    return (below.astype(np.int64), 1 - upper), (below.astype(np.int64) + 1, upper)


def _cells(salt: int, *parts: Ints) -> Ints:
    """A hashed dimension and sign for each combination of `parts`."""
    mixed = np.full(len(parts[0]), salt << 40, np.uint64)
    for part in parts:
        mixed = (mixed ^ part.astype(np.uint64)) * np.uint64(0x9E3779B97F4A7C15)
        mixed ^= mixed >> np.uint64(29)
    return 2 * _HASHED_FROM + (mixed >> np.uint64(8)).astype(np.int64) % (2 * (DIMENSIONS - _HASHED_FROM))
