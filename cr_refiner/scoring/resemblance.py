"""How much each room resembles the target, and which rooms do most."""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from cr_refiner.edits.draft import Piece
from cr_refiner.edits.requirements import Selector
from cr_refiner.edits.target import Target
from cr_refiner.rooms.boxes import DEPTH, WIDTH, X, Z, boxes_of
from cr_refiner.scoring import pruning, transport
from cr_refiner.scoring.codes import COLOR, KIND, MATERIAL, OPEN, PRODUCT, ROOT, STYLE, WEIGHT, codes_of
from cr_refiner.scoring.columns import RoomColumns, Rows
from cr_refiner.scoring.meeting import products_fitting
from cr_refiner.scoring.pruning import BANDS
from cr_refiner.scoring.transport import SIBLING_SHARE, Rooms, Scratch, Wanted

Ranks = NDArray[np.int32]
"""For each room, its place when scores tie."""
_MOST_REMEMBERED = 1 << 13
_OPEN_COLUMNS = {"style": STYLE, "material": MATERIAL, "color": COLOR, "product": PRODUCT}


class Plan(Struct, frozen=True, gc=False):
    """How one room was paired with the target."""

    score: float
    partners: list[int]
    """For each of the target's pieces, the index of its partner among the room's objects, or -1."""
    turn: float
    shift: tuple[float, float] | None
    """`geometry.moved(room, turn, shift)` lines the room up with the target; None where nothing aligns them."""


class Resemblance:
    """One target, made ready to be held against some rooms. It has scratch space, so one thread uses it at a time."""

    def __init__(self, target: Target, columns: RoomColumns) -> None:
        self._columns = columns
        codes = [_wanted_codes(piece, columns) for piece in target.pieces]
        # Small blocks come first, since a room that falls short in them is spared the large ones.
        roots = [row[ROOT] for row in codes]
        order = sorted(range(len(codes)), key=lambda i: (roots.count(roots[i]), roots[i]))
        self._places = sorted(range(len(order)), key=order.__getitem__)
        pieces, codes = [target.pieces[i] for i in order], [codes[i] for i in order]
        spare = 1.0 if target.reference else 0.0
        self._wanted = _wanted(pieces, codes, columns, spare)
        self._terms = _tally_terms(codes, columns, spare)
        self._surplus = self._wanted.weight - sum(row[WEIGHT] for row in codes)
        self._rooms = Rooms(columns.starts, columns.products, columns.boxes, columns.codes, columns.weights)
        most = max(len(pieces), columns.most_objects) + 1
        slots = min(1 << len(columns.codes).bit_length(), _MOST_REMEMBERED)
        self._scratch = Scratch(
            np.full((slots, 3), -1, np.int32), np.empty((slots, len(pieces), 2)), np.empty((len(pieces), most, 2)),
            np.empty((2, most)), np.empty((len(pieces) + 1, most)), np.empty((3, most)), np.empty((3, most), np.int64),
            np.empty((3, most), np.int64),
        )  # fmt: skip

    def best(self, rows: Rows, k: int, ranks: Ranks, *, copies_apart: bool = False) -> Rows:
        """Best first: the top k of `rows`, and enough further ones that k are left when copies are folded."""
        columns, wanted = self._columns, self._wanted
        order, band_ends = np.empty(len(rows), np.int32), np.zeros(BANDS + 1, np.int64)
        bounds = (self._terms, self._surplus, wanted.weight, wanted.spare, np.empty(len(rows), np.float32))
        pruning.order_by_kinds(columns.tally, columns.weights, rows, *bounds, band_ends, order)
        furnishings = columns.furnishings
        if copies_apart:
            furnishings = ranks.astype(np.uint64)
            furnishings.flags.writeable = False
        found, scores, _, _ = self._search(rows, order, band_ends, furnishings, ranks, max(1, min(k, len(rows))))
        rows = rows[found]
        return rows[np.lexsort((ranks[rows], -scores))]

    def plans(self, rows: Rows, ranks: Ranks) -> list[Plan]:
        """Each of `rows` solved in full, in their order."""
        order, band_ends = np.arange(len(rows), dtype=np.int32), np.array([len(rows)])
        _, scores, partners, poses = self._search(rows, order, band_ends, self._columns.furnishings, ranks, 0)
        plans = []
        origins = self._columns.origins[rows].tolist()
        for score, pairing, pose, (x, z) in zip(
            scores.tolist(), partners.tolist(), poses.tolist(), origins, strict=True
        ):
            turn, shift_x, shift_z = math.atan2(pose[0], pose[1]), pose[2], pose[3]
            sin, cos = math.sin(turn), math.cos(turn)
            shift = None if math.isnan(shift_x) else (shift_x - x * cos - z * sin, shift_z - z * cos + x * sin)
            plans.append(Plan(score, [pairing[at] for at in self._places], math.degrees(turn), shift))
        return plans

    def _search(
        self, rows: Rows, order: Ranks, band_ends: Rows, furnishings: NDArray[np.uint64], ranks: Ranks, k: int
    ) -> tuple[Ranks, NDArray[np.float64], Rows, NDArray[np.float64]]:
        found, scores, recorded = np.empty(len(rows), np.int32), np.empty(len(rows)), 0 if k else len(rows)
        partners, poses = np.empty((recorded, len(self._places)), np.int64), np.empty((recorded, 4))
        count = pruning.search(
            self._rooms, self._wanted, self._scratch, rows, order, band_ends, furnishings, ranks,
            np.empty((k, 2), np.int64), np.empty(k), found, scores, partners, poses,
        )  # fmt: skip
        return found[:count], scores[:count], partners, poses


def _wanted_codes(piece: Piece, columns: RoomColumns) -> list[int]:
    codes = list(codes_of(piece.traits, columns.vocabulary))
    for name in piece.open & _OPEN_COLUMNS.keys():
        codes[_OPEN_COLUMNS[name]] = OPEN
    if "kind" in piece.open and codes[KIND] < 0:
        codes[KIND] = OPEN
    return codes


def _wanted(pieces: Sequence[Piece], codes: list[list[int]], columns: RoomColumns, spare: float) -> Wanted:
    boxes = np.empty((len(pieces), transport.ANCHOR + 1))
    boxes[:, : transport.WANTED_WEIGHT] = boxes_of([piece.thing for piece in pieces])
    # Rounded as the library's are, so that the target itself scores exactly 1.
    boxes[:, WIDTH : DEPTH + 1] = boxes[:, WIDTH : DEPTH + 1].astype(np.float32)
    anchors = _anchors(pieces, codes)
    block_ends = {row[ROOT]: i + 1 for i, row in enumerate(codes)}
    wishes: dict[Selector, int] = {}
    further = []
    for i, (piece, row) in enumerate(zip(pieces, codes, strict=True)):
        if "size" in piece.open:
            boxes[i, WIDTH : DEPTH + 1] = -1
        if "place" in piece.open or not anchors:
            boxes[i, X : Z + 1] = math.nan
        wish = wishes.setdefault(piece.wish, len(wishes)) if piece.wish else -1
        further.append((row[WEIGHT] * piece.emphasis, wish, block_ends[row[ROOT]], anchors.get(i, 0)))
    if further:
        boxes[:, transport.WANTED_WEIGHT :] = further
    liked = np.empty((len(wishes), len(columns.codes)), np.bool_)
    for wished, at in wishes.items():
        liked[at] = products_fitting(wished, columns.tags, len(columns.codes))
    table, weight = np.array(codes, np.int32).reshape(-1, WEIGHT + 1), float(sum(each[0] for each in further))
    return Wanted(table, boxes, liked, np.array(list(anchors), np.int64), weight, spare)


def _anchors(pieces: Sequence[Piece], codes: list[list[int]]) -> dict[int, int]:
    """The pieces to align on, with their ranks: the largest of each root that the edit leaves in place.

    Of several as large, the most central are used, so that neither order nor frame decides.
    """
    steady = [(i, at) for i, piece in enumerate(pieces) if (at := piece.thing.position) and "place" not in piece.open]
    largest: dict[int, tuple[tuple[int, float, int, int], list[tuple[int, tuple[float, float, float]]]]] = {}
    for i, at in steady:
        merit = (codes[i][WEIGHT], pieces[i].footprint, codes[i][ROOT], codes[i][KIND])
        if (held := largest.get(codes[i][ROOT])) is None or merit > held[0]:
            largest[codes[i][ROOT]] = (merit, [(i, at)])
        elif merit == held[0]:
            held[1].append((i, at))
    anchors = {}
    for rank, (_, equals) in enumerate(sorted(largest.values(), reverse=True), 1):
        if len(equals) > 2:
            x, z = (sum(at[axis] for _, at in steady) / len(steady) for axis in (0, 2))
            away = [math.hypot(at[0] - x, at[2] - z) for _, at in equals]
            equals = [each for each, far in zip(equals, away, strict=True) if far <= min(away) + 1e-4]
        anchors.update({i: rank for i, _ in equals})
    return anchors


def _tally_terms(codes: list[list[int]], columns: RoomColumns, spare: float) -> NDArray[np.float64]:
    """Any pair within a root saves up to SIBLING_SHARE; the rest needs the same kind, or a bare one on either side."""
    slots, rest = columns.tally_slots, len(columns.tally) - 1
    wanted: defaultdict[tuple[int, int, float], int] = defaultdict(int)
    for row in codes:
        root, kind, most = row[ROOT], row[KIND], row[WEIGHT] * (1 + spare)
        wanted[0, root, most * SIBLING_SHARE] += 1
        for code in (kind, -root) if kind > 0 else (root,):
            wanted[1, code, most * (1 - SIBLING_SHARE)] += 1
    terms: defaultdict[tuple[int, int], float] = defaultdict(float)
    for (_, code, each), count in wanted.items():
        terms[slots.get(code, rest), count] += each
    return np.array([(*term, each) for term, each in terms.items()], np.float64).reshape(-1, 3)
