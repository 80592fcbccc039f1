"""Operations on where things stand."""

import math
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from cr_refiner.edits.draft import Chosen, Draft, Piece
from cr_refiner.edits.operations import Move, Placement
from cr_refiner.edits.phrasing import place_phrase
from cr_refiner.edits.requirements import Requirement, Selector, kind_selector
from cr_refiner.rooms import boxes as box
from cr_refiner.rooms.geometry import Point, axes
from cr_refiner.rooms.room import RoomObject

_CLEARANCE, _FAR = 0.1, 3.0


def move(draft: Draft, operation: Move) -> None:
    chosen = draft.choose(operation.subject)
    place, selector = operation.place, kind_selector(chosen.kind)
    if not set_down(draft, chosen.pieces, place):
        return
    if place.relation == "either_side":
        require_either_side(draft, chosen, selector, place)
    else:
        draft.require(draft.of_each(chosen, placed(draft, selector, place), place_phrase(place), ["place"]))


def placed(draft: Draft, selector: Selector, place: Placement) -> Selector:
    anchor = f"kind:{draft.kind(place.anchor)}" if place.anchor and not _is_to_walls(place) else None
    return replace(selector, relation=place.relation, anchor=anchor, negated=place.negated)


def require_either_side(draft: Draft, chosen: Chosen, selector: Selector, place: Placement) -> None:
    for side in ("left", "right"):
        beside = Placement(relation=side, anchor=place.anchor)
        text = f"{'no' if place.negated else 'some'} {chosen.name} is {place_phrase(beside)}"
        low, high = (0, 0) if place.negated else (1, math.inf)
        there = placed(draft, selector, beside)
        draft.require(Requirement(text, draft.operation, there, low, high, kind=chosen.kind, shown=("place",)))


def set_down(draft: Draft, pieces: list[Piece], place: Placement) -> bool:
    """Puts the pieces in one spot that suits `place`; any other ranks as well. False if it names no anchor."""
    if not place.anchor and not _is_to_walls(place):
        draft.unresolved.append(f"{place.relation.replace('_', ' ')}, with nothing named to go by")
        return False
    anchors = draft.of_kind(draft.kind(place.anchor)) if place.anchor else []
    anchor = next((a.thing for a in anchors if a.thing.position and all(a is not piece for piece in pieces)), None)
    for n, piece in enumerate(pieces):
        relation = ("left", "right")[n % 2] if place.relation == "either_side" else place.relation
        known = anchor and not place.negated and not _is_to_walls(place)
        piece.thing = _moved(piece.thing, relation, anchor) if anchor and known else replace(piece.thing, position=None)
        piece.open |= {"place"}
        piece.edited = True
    return True


def standing(
    things: Sequence[RoomObject], place: Placement, anchors: Sequence[RoomObject], outline: Sequence[Point] | None
) -> list[int]:
    """Which of `things` stand at `place`. "By the window" means the nearest, however far that is."""
    anchors = [anchor for anchor in anchors if anchor.position]
    boxes, others = box.boxes_of([*things, *anchors]), range(len(things), len(things) + len(anchors))
    known = [i for i, thing in enumerate(things) if thing.position]
    relation = box.RELATIONS.get(place.relation, box.NEAR)
    if _is_to_walls(place) and outline:
        there = [i for i in known if box.is_placed_in_room(boxes, i, relation, np.array(outline), 0, len(outline))]
    elif anchors and known:
        pairs = [(i, a) for i in known for a in others if things[i] is not anchors[a - len(things)]]
        there = sorted({i for i, a in pairs if box.is_related(boxes, i, relation, a)})
        if pairs and not there and relation == box.NEAR:
            there = [min(pairs, key=lambda pair: box.offset(boxes, *pair)[2])[0]]
    else:
        return []
    return [i for i in known if i not in there] if place.negated else there


def _is_to_walls(place: Placement) -> bool:
    return place.relation in ("against_wall", "corner", "centre")


def _moved(thing: RoomObject, relation: str, anchor: RoomObject) -> RoomObject:
    (width, height, depth), (anchor_width, anchor_height, anchor_depth) = (o.size or (0, 0, 0) for o in (thing, anchor))
    x, y, z = anchor.position or (0, 0, 0)
    aside, ahead = (anchor_width + width) / 2 + _CLEARANCE, (anchor_depth + depth) / 2 + _CLEARANCE
    right, front = {
        "left": (-aside, 0.0), "right": (aside, 0.0), "near": (aside, 0.0), "front": (0.0, ahead),
        "behind": (0.0, -ahead), "far": (0.0, ahead + _FAR), "facing": (0.0, ahead + 1),
    }.get(relation, (0.0, 0.0))  # fmt: skip
    level = thing.position[1] if thing.position else height / 2
    on_top = y + (anchor_height + height) / 2
    level = {"on": on_top, "above": max(level, on_top + 0.5), "under": height / 2}.get(relation, level)
    (right_x, right_z), (front_x, front_z) = axes(anchor)
    position = (x + right * right_x + front * front_x, level, z + right * right_z + front * front_z)
    return replace(thing, position=position, yaw=((anchor.yaw or 0) + (180 if relation == "facing" else 0)) % 360)
