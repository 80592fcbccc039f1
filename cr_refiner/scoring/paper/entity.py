"""The paper's query: one edited object in five fields."""

from typing import Literal, get_args

from pydantic import BaseModel, ConfigDict

from cr_refiner.edits import operations as ops
from cr_refiner.rooms.room import Room
from cr_refiner.rooms.traits import trait_reader
from cr_refiner.rooms.vocabulary import Vocabulary, default_vocabulary

Axis = Literal["STY", "MAT", "SPA", "GEO", "CMP"]
Direction = Literal["left", "right", "front", "behind", "near", "far"]

_DIRECTIONS: dict[str, Direction] = {name: name for name in get_args(Direction)}
_DIRECTIONS |= dict.fromkeys(("above", "on", "under", "either_side"), "near")
_OPPOSITES: dict[Direction, Direction] = {
    "left": "right", "right": "left", "front": "behind", "behind": "front", "near": "far", "far": "near",
}  # fmt: skip


class QueryEntity(BaseModel):
    """What the edited object should be. Names may be the vocabulary's or 3D-FUTURE's labels."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    category: str | None = None
    style: str | None = None
    material: str | None = None
    spatial: Direction | None = None
    axis: Axis = "CMP"

    def __bool__(self) -> bool:
        return any((self.category, self.style, self.material, self.spatial))


def entity_of(edit: ops.Edit, reference: Room | None = None, vocabulary: Vocabulary | None = None) -> QueryEntity:
    """The first object that `edit` changes. Five fields cannot carry the rest; `left_out` says what that is."""
    vocabulary = vocabulary or default_vocabulary()
    carried = _carried(edit, vocabulary)
    if not carried:
        return QueryEntity()
    looks = [each.looks for each in carried if isinstance(each, ops.SetLooks | ops.Replace | ops.Add)]
    style = next((each.styles[0] for each in looks if each.styles), None)
    material = next((each.materials[0] for each in looks if each.materials), None)
    spatial = next(filter(None, map(_direction, carried)), None)
    resized = any(isinstance(each, ops.Replace | ops.Resize | ops.Limit | ops.Seats) for each in carried)
    touched: dict[Axis, object] = {"STY": style, "MAT": material, "SPA": spatial, "GEO": resized}
    axes = [axis for axis, value in touched.items() if value]
    new_kind = next((each.kind for each in carried if isinstance(each, ops.Replace | ops.Add)), None)
    category = new_kind or _as_in_reference(_kind(carried[0]), reference, vocabulary)
    return QueryEntity(
        category=category, style=style, material=material, spatial=spatial, axis=axes[0] if len(axes) == 1 else "CMP"
    )


def left_out(edit: ops.Edit, vocabulary: Vocabulary | None = None) -> list[ops.Operation]:
    """The operations of `edit` that its entity does not wholly carry."""
    carried = _carried(edit, vocabulary or default_vocabulary())
    return [
        each
        for each in edit.operations
        if not isinstance(each, ops.Keep) and (each not in carried or not _fits_five_fields(each))
    ]


def _carried(edit: ops.Edit, vocabulary: Vocabulary) -> list[ops.Operation]:
    """The operations about the first changed object, under its old name or its new one."""
    kinds: set[str | None] = set()
    carried: list[ops.Operation] = []
    for each in edit.operations:
        if not isinstance(each, ops.SetLooks | ops.Resize | ops.Limit | ops.Seats | ops.Replace | ops.Add | ops.Move):
            continue
        kind = _kind(each)
        if not carried or any(_same_object(kind, other, vocabulary) for other in kinds):
            carried.append(each)
            kinds |= {kind, each.kind} if isinstance(each, ops.Replace) else {kind}
    return carried


def _same_object(one: str | None, other: str | None, vocabulary: Vocabulary) -> bool:
    if one is None or other is None:
        return one == other
    return vocabulary.kinds.is_a(one, other) or vocabulary.kinds.is_a(other, one)


def _fits_five_fields(operation: ops.Operation) -> bool:
    looks = getattr(operation, "looks", None)
    if looks and (looks.colors or looks.features or len(looks.styles) > 1 or len(looks.materials) > 1):
        return False
    if getattr(operation, "place", None) and not _direction(operation):
        return False
    return not isinstance(operation, ops.Limit | ops.Seats)


def _kind(operation: ops.Operation) -> str | None:
    return operation.kind if isinstance(operation, ops.Add) else getattr(operation, "subject", ops.Subject()).kind


def _direction(operation: ops.Operation) -> Direction | None:
    place = operation.place if isinstance(operation, ops.Move | ops.Add) else None
    if place is None or (direction := _DIRECTIONS.get(place.relation)) is None:
        return None
    return _OPPOSITES[direction] if place.negated else direction


def _as_in_reference(kind: str | None, reference: Room | None, vocabulary: Vocabulary) -> str | None:
    """ "The bed" is the reference's double bed: the paper's category is a label, and labels are compared as equals."""
    if kind is None or reference is None:
        return kind
    for thing in reference.objects:
        if f"kind:{kind}" in trait_reader(vocabulary)(thing).tags:
            return vocabulary.kinds.resolve(thing.category)
    return kind
