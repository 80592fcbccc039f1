"""A room as one fixed-length vector whose inner product follows resemblance. It needs no model and no library.

Each object shares out its weight among features, as resemblance shares out a pair's worth: that there is an nth of its
kind, its looks, its product, its size, and its place and facing as seen from the room's main piece. The vector holds
the square roots of the features' totals, so that a room's inner product with itself is its whole weight.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, islice
from typing import NamedTuple
from zlib import crc32

import numpy as np
from msgspec.structs import replace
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
INSISTENCE = 1.0

_KIND_SHARE, _ROOT_SHARE, _LOOK_SHARE, _PRODUCT_SHARE = 0.7, 0.1, 0.06, 0.035
_LENGTH_SHARE, _PLACE_SHARE, _FACING_SHARE, _ROOM_LOOK_SHARE = 0.022, 0.09, 0.015, 0.02
_LENGTH_STEP, _PLACE_STEP = 0.4, 1.3
"""Between the nodes of the grids that lengths (as logarithms) and places (in metres) are spread over."""
_COUNT_PUSH, _LOOK_PUSH, _ROOM_LOOK_PUSH, _SIZE_PUSH, _PLACE_PUSH = 0.6, 2.2, 6.0, 0.8, 1.2
"""The less of a vector an aspect is, the harder a change to it must be pushed."""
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
_LOOKS = (("style", STYLE), ("material", MATERIAL), ("color", COLOR))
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
        parts.append(unit_rows(_signed(_roots(objects, len(batch), _ALL))))
    return np.concatenate(parts)


def query_vector(target: Target, vocabulary: Vocabulary | None = None, *, insistence: float = INSISTENCE) -> Vectors:
    """The edited room's unit vector, pushed on by `insistence` in each direction that the edit moved it.

    One marble nightstand hardly changes a room's vector, so without the push few of the nearest rooms have one.
    Use 0 where a filter already keeps out the rooms that fail the edit.
    """
    vocabulary = vocabulary or default_vocabulary()
    vector = unit_rows(_signed(_roots(_of_pieces(target.pieces, vocabulary), 1, _ALL)))[0]
    if insistence:
        for push, change in _changes(target, vocabulary):
            vector += np.float32(insistence * push) * unit_rows(_signed(change))[0]
    return unit_rows(vector)


def _changes(target: Target, vocabulary: Vocabulary) -> Iterator[tuple[float, Vectors]]:
    """What the edit did to counts, looks, sizes and places. Each is apart, so that a small one is not drowned."""
    read = trait_reader(vocabulary)
    before = [Piece(thing, read(thing)) for thing in target.reference.objects] if target.reference else []
    after = [piece for piece in target.pieces if not piece.assumed]
    unedited = [
        before[piece.origin] if piece.origin is not None else replace(piece, open=frozenset(_ASPECTS))
        for piece in after
    ]
    now, was = _of_pieces(after, vocabulary), _of_pieces(unedited, vocabulary)
    yield _COUNT_PUSH, _roots(now, 1, [_counts]) - _roots(_of_pieces(before, vocabulary), 1, [_counts])
    whole_room = any(each.kind is None and each.selector for each in target.requirements)
    push, looks = (_ROOM_LOOK_PUSH, [_room_looks]) if whole_room else (_LOOK_PUSH, [_looks])
    change = _roots(now, 1, looks) - _roots(was, 1, looks)
    # "Marble" says nothing against wood in particular, but "anything but wood" does.
    yield push, change.clip(min=0) if (change > 0).any() else change
    if any(each.selector and each.selector.measure for each in target.requirements):
        yield _SIZE_PUSH, _roots(now, 1, [_sizes]) - _roots(was, 1, [_sizes])
    if any(each.selector and each.selector.relation for each in target.requirements):
        # Any spot that suits the edit will do, but the one that it picked is the best guess.
        now = _of_pieces([replace(piece, open=piece.open - {"place"}) for piece in after], vocabulary)
        yield _PLACE_PUSH, _roots(now, 1, [_places]) - _roots(was, 1, [_places])


def _of_pieces(pieces: Sequence[Piece], vocabulary: Vocabulary) -> _Objects:
    things, owners = [piece.thing for piece in pieces], np.zeros(len(pieces), np.int64)
    objects = _objects(things, (piece.traits for piece in pieces), owners, vocabulary)
    stated = {name: weights * [name not in piece.open for piece in pieces] for name, weights in objects.stated.items()}
    return objects._replace(stated=stated)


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


def _roots(objects: _Objects, count: int, groups: Iterable[Callable[[_Objects], Iterator[_Features]]]) -> Vectors:
    """[room, dimension, sign]: the square root of the features' total."""
    features = (each for group in groups for each in group(objects))
    rooms, cells, masses = map(np.concatenate, zip(*features, strict=True))
    totals = np.bincount(rooms * (2 * DIMENSIONS) + cells, masses, count * 2 * DIMENSIONS).astype(np.float32)
    return np.sqrt(totals, out=totals).reshape(count, DIMENSIONS, 2)


def _signed(roots: Vectors) -> Vectors:
    """Features that collide are as likely to cancel as to add up."""
    return roots[..., 0] - roots[..., 1]


def _counts(objects: _Objects) -> Iterator[_Features]:
    """One feature for the first chair, one for the second and so on: two rooms then share the lesser number."""
    rooms, codes, _, _ = objects
    weights, kinds = codes[:, WEIGHT].astype(np.float64), codes[:, _OWN_KIND]
    nth = _ordinals(rooms, kinds)
    cells = np.where(nth < codes[:, _SLOTS], 2 * (codes[:, _FIRST_SLOT] + nth), _cells(1, kinds, nth))
    yield _Features(rooms, cells, _KIND_SHARE * weights)
    yield _Features(rooms, _cells(2, codes[:, ROOT], _ordinals(rooms, codes[:, ROOT])), _ROOT_SHARE * weights)


def _looks(objects: _Objects) -> Iterator[_Features]:
    rooms, codes, _, stated = objects
    kinds = codes[:, _OWN_KIND]
    for aspect, column in _LOOKS:
        # The family follows the look in the codes. Where they are the same, they make one feature.
        for level in (column, column + 1):
            yield _Features(rooms, _cells(10 + column, kinds, codes[:, level]), _LOOK_SHARE / 2 * stated[aspect])


def _room_looks(objects: _Objects) -> Iterator[_Features]:
    """Looks whatever they are on, for edits of the whole room."""
    rooms, codes, _, stated = objects
    for aspect, column in _LOOKS:
        yield _Features(rooms, _cells(20 + column, codes[:, column]), _ROOM_LOOK_SHARE * stated[aspect])


def _products(objects: _Objects) -> Iterator[_Features]:
    rooms, codes, _, stated = objects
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


_ALL = (_counts, _looks, _room_looks, _products, _sizes, _places)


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
