"""An edit: the typed operations that a sentence asks for, and the words that could not be used.

Kinds, styles, materials, colours, moods and room types are the vocabulary's canonical names; any other name is
matched as text. Lengths are in metres. Operations apply in order, each to the room that the earlier ones leave.
"""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from cr_refiner.errors import InputError

MAX_EDIT_LENGTH = 2_000
MAX_OPERATIONS = 60

Relation = Literal[
    "left", "right", "front", "behind", "near", "far", "above", "on", "under", "facing", "either_side",
    "against_wall", "corner", "centre",
]  # fmt: skip
Change = Literal["larger", "smaller", "wider", "narrower", "taller", "lower", "deeper", "shallower"]
Dimension = Literal["width", "height", "depth"]
Aspect = Literal["style", "material", "color"]
Number = Annotated[int, Field(ge=0, le=1_000_000)]
Measure = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Looks(_Part):
    """Any one of the styles, any one of the materials, any one of the colours, and all of the features."""

    styles: tuple[str, ...] = ()
    materials: tuple[str, ...] = ()
    colors: tuple[str, ...] = ()
    features: tuple[str, ...] = ()
    """Words that its description holds, such as round, tufted or drawer."""

    def __bool__(self) -> bool:
        return bool(self.styles or self.materials or self.colors or self.features)


class Placement(_Part):
    """Where an object stands. Left, right, front and behind are as seen by someone facing the anchor's front."""

    relation: Relation
    anchor: str | None = None
    """A kind, which may be window or door; none for against_wall, corner and centre."""
    negated: bool = False


class Subject(_Part):
    """The objects of the reference that an operation is about: all of a kind, unless the other fields pick some."""

    kind: str | None = None
    """None means the whole room."""
    looks: Looks = Looks()
    """The black chair."""
    place: Placement | None = None
    """The chair by the window."""
    pick: Literal["left", "right", "largest", "smallest"] | None = None
    """The left armchair, the big sofa."""
    count: Number | None = None
    """One of the chairs."""


class _Operation(_Part):
    soft: bool = False
    """A preference ("ideally in leather"): it changes the ranking and is no requirement."""


class SetLooks(_Operation):
    """Give the subject these looks: restyle, material, colour or feature. With no kind, the whole room."""

    op: Literal["set"] = "set"
    subject: Subject = Subject()
    looks: Looks


class Avoid(_Operation):
    """The subject stays, with none of these looks. With no kind, no object anywhere has them."""

    op: Literal["avoid"] = "avoid"
    subject: Subject = Subject()
    looks: Looks


class MatchLooks(_Operation):
    """The subject takes the looks that `source`, another kind, has in the reference."""

    op: Literal["match"] = "match"
    subject: Subject
    source: str
    aspects: tuple[Aspect, ...] = ()
    """None named means its material and colour, or its style where neither is known."""


class Resize(_Operation):
    """Clearly larger, narrower and so on than the reference's own. With no kind, the room's floor area."""

    op: Literal["resize"] = "resize"
    subject: Subject = Subject()
    to: Change
    by: Measure | None = None
    """At least this many metres: 20 cm narrower."""
    factor: Measure | None = None
    """At least this ratio of new length to old: twice as wide is 2, 20% lower is 0.8."""
    steps: Annotated[int, Field(ge=1, le=20)] = 1
    """2 for "much smaller" or "smaller still"."""

    @property
    def grows(self) -> bool:
        return self.to in ("larger", "wider", "taller", "deeper")

    @property
    def ratio(self) -> float:
        """`factor` in the direction of `to`: "twice as narrow" is a half."""
        factor = self.factor or 1.0
        return factor if (factor > 1) == self.grows else 1 / factor


class Limit(_Operation):
    """A measured size."""

    op: Literal["limit"] = "limit"
    subject: Subject
    dimension: Dimension
    at_least: Measure | None = None
    at_most: Measure | None = None


class Seats(_Operation):
    """A table or sofa large enough for this many people."""

    op: Literal["seats"] = "seats"
    subject: Subject
    people: Number


class Replace(_Operation):
    """Another kind takes the subject's place."""

    op: Literal["replace"] = "replace"
    subject: Subject
    kind: str
    looks: Looks = Looks()
    count: Number | None = None
    """How many of the new kind, where the edit says."""


class Add(_Operation):
    """More of a kind than the reference has."""

    op: Literal["add"] = "add"
    kind: str
    looks: Looks = Looks()
    count: Number = 1
    place: Placement | None = None


class Remove(_Operation):
    """None of the subject is left. Where it picks some of a kind, the others stay."""

    op: Literal["remove"] = "remove"
    subject: Subject


class Count(_Operation):
    """How many of a kind there are in all; equal bounds for an exact number."""

    op: Literal["count"] = "count"
    subject: Subject
    at_least: Number = 0
    at_most: Number | None = None


class Move(_Operation):
    op: Literal["move"] = "move"
    subject: Subject
    place: Placement


class Keep(_Operation):
    """Requires the subject and weighs its likeness more. `exact` demands the same looks and size."""

    op: Literal["keep"] = "keep"
    subject: Subject
    exact: bool = False


class SetMood(_Operation):
    """Warmer, lighter, darker: it only ever changes the ranking. With no kind, the whole room."""

    op: Literal["mood"] = "mood"
    subject: Subject = Subject()
    mood: str


class SetRoomType(_Operation):
    """Look among rooms of another type ("make it a study"), or of any type when none is named."""

    op: Literal["room_type"] = "room_type"
    room_type: str | None = None


class LimitArea(_Operation):
    """The floor area, in square metres."""

    op: Literal["area"] = "area"
    at_least: Measure | None = None
    at_most: Measure | None = None


Operation = Annotated[
    SetLooks | Avoid | MatchLooks | Resize | Limit | Seats | Replace | Add | Remove | Count | Move | Keep | SetMood
    | SetRoomType | LimitArea,
    Field(discriminator="op"),
]  # fmt: skip


class Edit(_Part):
    operations: Annotated[tuple[Operation, ...], Field(max_length=MAX_OPERATIONS)] = ()
    unsupported: tuple[str, ...] = ()
    """Requests in the text that no operation carries. With any, rooms that meet the rest are only near misses."""
    questions: tuple[str, ...] = ()
    """Short questions about what was truly ambiguous."""


def check_edit_text(text: str) -> str:
    """`text` without surrounding space, or the error that says why it is no edit."""
    if not isinstance(text, str):
        raise InputError(f'an edit is text such as "a single bed instead", not {type(text).__name__}')
    if len(text) > MAX_EDIT_LENGTH:
        raise InputError(f"the edit is {len(text):,} characters long; the limit is {MAX_EDIT_LENGTH:,}")
    if not (text := text.strip()):
        raise InputError('the edit is empty; say what to change, such as "a single bed instead"')
    return text.encode(errors="replace").decode()
