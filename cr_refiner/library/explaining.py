"""Scored rooms as matches: their checks, which object became which, and what else differs."""

import math

from cr_refiner.edits.target import Target
from cr_refiner.library.answer import Check, Match, Pair
from cr_refiner.library.evidence import checks_of
from cr_refiner.library.texts import Packed
from cr_refiner.rooms.room import Room
from cr_refiner.rooms.words import with_article
from cr_refiner.scoring.columns import RoomColumns, Rows
from cr_refiner.scoring.resemblance import Plan

_NOTICED_LENGTH, _NOTICED_MOVE = 0.15, 0.5
"""A share of a width, and metres."""


class Explainer:
    def __init__(self, target: Target, columns: RoomColumns) -> None:
        self._target, self._columns = target, columns
        self._names = columns.names.at if isinstance(columns.names, Packed) else columns.names.__getitem__
        self._wanted = [
            (
                piece.traits.kind,
                None if "style" in piece.open else piece.traits.style,
                None if "material" in piece.open else piece.traits.material,
                None if "color" in piece.open else piece.traits.color,
                0.0 if piece.edited or "size" in piece.open or not piece.thing.size else piece.thing.size[0],
                None if "place" in piece.open else piece.thing.position,
                piece,
            )
            for piece in target.pieces
        ]

    def matches(self, rows: Rows, rooms: list[Room], plans: list[Plan], copies: list[tuple[str, ...]]) -> list[Match]:
        columns = self._columns
        spans = zip(columns.starts[rows].tolist(), columns.starts[rows + 1].tolist(), strict=True)
        products = [columns.products[first:end].tolist() for first, end in spans]
        checks = [checks_of(requirement, columns, rows, rooms, products) for requirement in self._target.requirements]
        return [
            self._match(room, plan, products[n], tuple([each[n] for each in checks]), copies[n])
            for n, (room, plan) in enumerate(zip(rooms, plans, strict=True))
        ]

    def _match(
        self, room: Room, plan: Plan, products: list[int], checks: tuple[Check, ...], copies: tuple[str, ...]
    ) -> Match:
        names, objects, shift = self._names, room.objects, plan.shift
        sin, cos = math.sin(math.radians(plan.turn)), math.cos(math.radians(plan.turn))
        pairs: list[Pair] = []
        lines: dict[str, int] = {}
        for (kind, style, material, color, width, place, piece), j in zip(self._wanted, plan.partners, strict=True):
            if j < 0:
                if not piece.assumed:
                    pairs.append(Pair(kind, piece.origin, None, piece.edited))
                    line = f"missing: {kind}"
                    lines[line] = lines.get(line, 0) + 1
                continue
            thing, (has_kind, has_style, has_material, has_color) = objects[j], names(products[j])
            differs = []
            if has_kind != kind and "kind" not in piece.open:
                differs.append(f"{with_article(has_kind)} instead")
            if has_color and color and color not in has_color:
                differs.append(f"{has_color}, not {color}")
            if has_material and material and material not in has_material:
                differs.append(f"{has_material}, not {material}")
            if has_style and style and style not in has_style:
                differs.append(f"{has_style}, not {style}")
            if width and (size := thing.size) and size[0] and abs(size[0] - width) > _NOTICED_LENGTH * width:
                differs.append(f"{size[0]:.2f} m wide, not {width:.2f} m")
            if shift and place and (at := thing.position):
                x, z = at[0] * cos + at[2] * sin + shift[0], at[2] * cos - at[0] * sin + shift[1]
                if (away := math.hypot(x - place[0], z - place[2])) > _NOTICED_MOVE:
                    differs.append(f"stands {away:.1f} m away")
            pairs.append(Pair(has_kind, piece.origin, j, piece.edited, tuple(differs)))
            if differs:
                line = f"{kind}: {'; '.join(differs)}"
                lines[line] = lines.get(line, 0) + 1
        paired, word = set(plan.partners), "extra" if self._target.reference else "also"
        for j, product in enumerate(products):
            if j not in paired:
                pairs.append(Pair(kind := names(product)[0], None, j, False))
                line = f"{word}: {kind}"
                lines[line] = lines.get(line, 0) + 1
        differences = tuple([line if times == 1 else f"{line} (× {times})" for line, times in lines.items()])
        return Match(room, plan.score, checks, tuple(pairs), differences, plan.turn, shift or (0.0, 0.0), copies)
