"""A benchmark's queries: the operator that was mined, its sentences, and the rooms that answer it."""

from typing import Literal, cast, get_args

from msgspec import Struct

from cr_refiner.edits import operations
from cr_refiner.edits.operations import Edit, Looks, Move, Operation, Placement, Replace, Resize, SetLooks, Subject

Axis = Literal["STY", "MAT", "SPA", "GEO", "CMP"]
Aspect = Literal["style", "material", "swap", "resize", "direction", "distance"]
Frame = Literal["anchor", "world"]
Register = Literal["formal", "colloquial", "affective"]
Split = Literal["train", "validation", "test"]

AXES: tuple[Axis, ...] = get_args(Axis)
FRAMES: tuple[Frame, ...] = get_args(Frame)
REGISTERS: tuple[Register, ...] = get_args(Register)
SPLITS: tuple[Split, ...] = get_args(Split)
_AXIS_OF: dict[Aspect, Axis] = {
    "style": "STY", "material": "MAT", "swap": "GEO", "resize": "GEO", "direction": "SPA", "distance": "SPA",
}  # fmt: skip


class Change(Struct, frozen=True, omit_defaults=True, gc=False):
    """One change to every object of a kind. `old` and `new` are styles, materials, kinds, sizes or relations."""

    aspect: Aspect
    kind: str
    new: str
    old: str | None = None
    anchor: str | None = None
    several: bool = False
    """Whether the reference has more than one of the kind."""

    def operation(self) -> Operation:
        subject = Subject(kind=self.kind)
        match self.aspect:
            case "style":
                return SetLooks(subject=subject, looks=Looks(styles=(self.new,)))
            case "material":
                return SetLooks(subject=subject, looks=Looks(materials=(self.new,)))
            case "swap":
                return Replace(subject=subject, kind=self.new)
            case "resize":
                return Resize(subject=subject, to=cast(operations.Change, self.new))
        relation = cast(operations.Relation, self.new)
        return Move(subject=subject, place=Placement(relation=relation, anchor=self.anchor))


class Operator(Struct, frozen=True, omit_defaults=True, gc=False):
    """An edit of one room, before it has words."""

    room: str
    changes: tuple[Change, ...]
    frame: Frame | None = None
    """In which frame its direction is judged; None when it has no direction, and so belongs to both."""

    @property
    def axis(self) -> Axis:
        return "CMP" if len(self.changes) > 1 else _AXIS_OF[self.changes[0].aspect]

    @property
    def variant(self) -> str:
        """Finer than the axis: "swap", "resize", "style + direction"."""
        return " + ".join(change.aspect for change in self.changes)

    def edit(self) -> Edit:
        return Edit(operations=tuple(change.operation() for change in self.changes))


class Query(Struct, frozen=True, omit_defaults=True, gc=False):
    """With no positives it is a zero-target query, and the right answer is none."""

    id: str
    operator: Operator
    room_type: str | None
    positives: tuple[str, ...]
    sentences: dict[Register, str] = {}
    register: Register = "formal"
    """Which of its sentences is asked."""
    hard_subset: tuple[str, ...] = ()
    """Its distractors and some or all of its positives, shuffled."""
    split: Split = "train"

    @property
    def room(self) -> str:
        return self.operator.room

    @property
    def text(self) -> str:
        return self.sentences[self.register]

    @property
    def axis(self) -> Axis:
        return self.operator.axis

    def in_frame(self, frame: Frame) -> bool:
        return self.operator.frame in (None, frame)
