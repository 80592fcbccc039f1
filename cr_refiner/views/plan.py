"""Floor plans as SVG: to scale, labelled, in the furniture's colours, with changes marked."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import islice, pairwise
from typing import Literal

from msgspec import Struct

from cr_refiner.rooms.room import Room
from cr_refiner.rooms.vocabulary import Vocabulary, default_vocabulary
from cr_refiner.rooms.words import plural
from cr_refiner.views import measures
from cr_refiner.views.labels import FONT_SIZE, LINE, Label, Lettering, Wanted
from cr_refiner.views.layout import Box, Layout, Piece, lay_out, off_square, walls_of
from cr_refiner.views.openings import Opening, door_swing, set_into_wall
from cr_refiner.views.paints import FLOOR, INK, PAPER, paint_of
from cr_refiner.views.rendering import render
from cr_refiner.views.symbols import symbol

Mark = Literal["changed", "removed", "unmet"]
"""A piece that the edit changes, one that it takes out, or one that fails a requirement."""

_WIDTH, FULL_HEIGHT = 400, 384
_MARGIN, _FOOTER = 24, 24
_MOST_SCALE = 95.0
_WALL = 0.1
_MOST_LABELS = 40
_SELF_EVIDENT = frozenset({"kind:plant", "kind:rug"})


class Sheet(Struct, frozen=True):
    """The page that plans are drawn on, in points. Plans that share one share a scale."""

    scale: float
    height: int

    @staticmethod
    def holding(layouts: Iterable[Layout]) -> "Sheet":
        bounds = [layout.bounds for layout in layouts]
        across = max((right - left for left, _, right, _ in bounds), default=0.0) + 2 * _WALL
        down = max((bottom - top for _, top, _, bottom in bounds), default=0.0) + 2 * _WALL
        edge = 2 * _MARGIN
        scale = min(_MOST_SCALE, (_WIDTH - edge) / across, (FULL_HEIGHT - edge - _FOOTER) / down)
        return Sheet(scale, math.ceil(down * scale) + edge + _FOOTER)


def draw_plan(
    room: Room,
    *,
    marks: Mapping[int, Mark] | None = None,
    turn: float | None = None,
    title: str | None = None,
    vocabulary: Vocabulary | None = None,
    imperial: bool = False,
) -> str:
    """One room as an SVG document, which can also stand inside a page.

    `marks` are by index in `room.objects`. `turn` is in degrees, as a match gives it, and is rounded to keep the walls
    square; with none, the largest piece is at the top. `title` is the room's id unless given.
    """
    vocabulary = vocabulary or default_vocabulary()
    layout = lay_out(room, vocabulary, turn)
    return Drawing(layout, Sheet.holding([layout]), marks or {}, vocabulary).svg(title or room.id, imperial)


class Drawing:
    def __init__(self, layout: Layout, sheet: Sheet, marks: Mapping[int, Mark], vocabulary: Vocabulary) -> None:
        self._layout, self._sheet, self._marks, self._vocabulary = layout, sheet, marks, vocabulary
        left, top, right, bottom = layout.bounds
        self._centre = (left + right) / 2, (top + bottom) / 2
        self._middle = _WIDTH / 2, (sheet.height - _FOOTER) / 2
        self._furniture = sorted((each for each in layout.pieces if each.traits.role != "opening"), key=_height_order)
        self._walls = walls_of(layout.outline)
        self._openings = [set_into_wall(each, self._walls) for each in layout.pieces if each.traits.role == "opening"]

    def svg(self, title: str, imperial: bool = False) -> str:
        layout, scale = self._layout, self._sheet.scale
        corners = (f"{(x - self._centre[0]) * 100:.0f} {(z - self._centre[1]) * 100:.0f}" for x, z in layout.outline)
        return render(
            "plan.svg",
            title=title,
            width=_WIDTH,
            height=self._sheet.height,
            view=f"translate({self._middle[0]:g} {self._middle[1]:g}) scale({scale / 100:.4g})",
            point=100 / scale,
            wall=round(_WALL * 100),
            outline=" ".join(corners),
            furniture=[self._drawn(piece, imperial) for piece in self._furniture],
            openings=[self._drawn_opening(opening) for opening in self._openings],
            labels=[self._drawn_label(piece, label) for piece, label in self.labels()],
            bar=measures.scale_bar(scale, imperial),
            footnote=" · ".join(filter(None, (_caveat(layout), measures.floor_size(layout, imperial)))),
            ink=INK,
            floor=FLOOR,
            font_size=FONT_SIZE,
        )

    def labels(self) -> list[tuple[Piece, Label]]:
        boxes = [self._on_sheet(piece.box) for piece in self._furniture]
        solid = [_over(piece, box) for piece, box in zip(self._furniture, boxes, strict=True)]
        obstacles = [box for piece, box in zip(self._furniture, solid, strict=True) if not _is_rug(piece)]
        page = (2.0, 1.0, _WIDTH - 2.0, float(self._sheet.height - _FOOTER))
        lettering = Lettering(page, obstacles + self._door_boxes(), self._wall_boxes())
        placed: list[tuple[Piece, Label]] = []
        waiting: list[list[tuple[Piece, Wanted]]] = []
        for text, members in _names(self._furniture, self._marks):
            choices = [(self._furniture[n], self._wanted(text, self._furniture[n], solid[n])) for n in members]
            piece, wanted = choices[0]
            if label := lettering.place_on(wanted, solid[members[0] + 1 :]):
                placed.append((piece, label))
            elif wanted.essential or not (piece.overhead or piece.traits.role == "accessory"):
                waiting.append(choices)
        for choices in waiting:
            beside = ((piece, label) for piece, wanted in choices if (label := lettering.place_beside(wanted)))
            placed += islice(beside, 1)
        return placed

    def _wanted(self, text: str, piece: Piece, box: Box) -> Wanted:
        marked = piece.index in self._marks
        may_be_on_piece = abs(off_square(piece.yaw)) < 12 and not (piece.overhead or marked)
        return Wanted(text, box, marked, may_be_on_piece, essential=marked or not piece.thing.position)

    def _drawn(self, piece: Piece, imperial: bool) -> dict[str, object]:
        traits, paint = piece.traits, paint_of(piece, self._vocabulary)
        strokes = symbol(
            self._vocabulary.kinds.lineage(traits.kind), traits.tags, piece.width, piece.depth, piece.overhead
        )
        size = "size not given" if piece.guessed_size else f"{piece.width:.2f} m × {piece.depth:.2f} m"
        name = " ".join(filter(None, (traits.color, traits.material, traits.kind)))
        return {
            "place": self._place(piece),
            "title": f"{name}, {measures.in_units(size, imperial)}",
            "strokes": strokes,
            "paint": paint,
            "soft": _is_rug(piece),
            "guessed": piece.guessed_size,
            "mark": self._marks.get(piece.index),
            "half": (round(piece.width * 50), round(piece.depth * 50)),
        }

    def _drawn_opening(self, opening: Opening) -> dict[str, object]:
        piece = opening.piece
        return {
            "place": self._place(piece),
            "title": piece.traits.kind,
            "swing": door_swing(piece.width, opening.hinge) if opening.is_door else None,
            "mark": self._marks.get(piece.index),
            "half": (round(piece.width * 50), round(_WALL * 100)),
        }

    def _drawn_label(self, piece: Piece, label: Label) -> dict[str, object]:
        left, top, right, bottom = label.box
        paint = paint_of(piece, self._vocabulary) if label.on_piece else None
        turn = "" if label.upright else " rotate(-90)"
        first = FONT_SIZE * 0.33 - LINE * (len(label.lines) - 1) / 2
        return {
            "place": f"translate({(left + right) / 2:.1f} {(top + bottom) / 2:.1f}){turn}",
            "lines": [(f"{first + n * LINE:.1f}", line) for n, line in enumerate(label.lines)],
            "fill": paint.lettering if paint else INK,
            "halo": paint.halo if paint else PAPER,
            "mark": self._marks.get(piece.index),
            "leader": label.leader and "M{:.1f} {:.1f}L{:.1f} {:.1f}".format(*label.leader),
        }

    def _place(self, piece: Piece) -> str:
        x, z = (piece.x - self._centre[0]) * 100, (piece.z - self._centre[1]) * 100
        return f"translate({x:.0f} {z:.0f}) rotate({round(-piece.yaw, 1) % 360:.1f})"

    def _on_sheet(self, box: Box) -> Box:
        scale = self._sheet.scale
        x, y = self._middle[0] - self._centre[0] * scale, self._middle[1] - self._centre[1] * scale
        return box[0] * scale + x, box[1] * scale + y, box[2] * scale + x, box[3] * scale + y

    def _wall_boxes(self) -> list[Box]:
        """A slanting wall is covered by a run of small boxes."""
        boxes = []
        for (ax, az), (bx, bz) in self._walls:
            steps = 1 + min(8, int(min(abs(bx - ax), abs(bz - az)) / 0.2))
            xs, zs = ([a + (b - a) * n / steps for n in range(steps + 1)] for a, b in ((ax, bx), (az, bz)))
            for x, z in zip(pairwise(xs), pairwise(zs), strict=True):
                boxes.append(self._on_sheet((min(x) - _WALL, min(z) - _WALL, max(x) + _WALL, max(z) + _WALL)))
        return boxes

    def _door_boxes(self) -> list[Box]:
        boxes = []
        for piece in (each.piece for each in self._openings if each.is_door and each.piece.width < 1.15):
            half, yaw = piece.width / 2, math.radians(piece.yaw)
            x, z = piece.x + half * math.sin(yaw), piece.z + half * math.cos(yaw)
            boxes.append(self._on_sheet((x - half, z - half, x + half, z + half)))
        return boxes


def _names(furniture: list[Piece], marks: Mapping[int, Mark]) -> list[tuple[str, list[int]]]:
    """Each label, and the pieces that it may stand by. Marked ones come first, then the largest.

    Three or more of a kind share one label, unless they have no positions to show that they belong together.
    """
    groups: dict[tuple[str, Mark | None, int], list[int]] = defaultdict(list)
    for n, piece in sorted(enumerate(furniture), key=lambda e: (e[1].index not in marks, -e[1].width * e[1].depth)):
        if piece.index in marks or not (piece.traits.tags & _SELF_EVIDENT and piece.thing.position):
            groups[piece.traits.kind, marks.get(piece.index), -1 if piece.thing.position else n].append(n)
    names = []
    for (kind, _, _), members in groups.items():
        many = len(members) > 2
        names += [(f"{len(members)} {plural(kind)}", members[:6])] if many else [(kind, [n]) for n in members]
    return names[:_MOST_LABELS]


def _is_rug(piece: Piece) -> bool:
    return "kind:rug" in piece.traits.tags


def _height_order(piece: Piece) -> tuple[int, float, float]:
    """Rugs lie under chairs, chairs tuck under tables, and things stand on what is lower."""
    layer = 0 if _is_rug(piece) else 3 if piece.overhead else 1 if "kind:chair" in piece.traits.tags else 2
    return layer, round(piece.underside, 1), -piece.width * piece.depth


def _over(piece: Piece, box: Box) -> Box:
    """The part of the sheet that a piece hides: of one overhead, only its middle."""
    x, y = (box[0] + box[2]) / 2, (box[1] + box[3]) / 2
    return (x - 7, y - 7, x + 7, y + 7) if piece.overhead and piece.thing.position else box


def _caveat(layout: Layout) -> str:
    if all(piece.traits.role == "opening" for piece in layout.pieces):
        return "no furniture"
    if layout.unplaced:
        return "positions not given" if layout.unplaced == len(layout.pieces) else f"{layout.unplaced} with no position"
    return "" if layout.outline else "walls not given"
