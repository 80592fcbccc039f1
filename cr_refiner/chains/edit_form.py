"""Every operation of an edit, in a form that strict mode accepts and that is short to write.

Strict mode makes a model write every field, so what is rare (a preference, one object of several) is a variant
and costs nothing when it is not used.
"""

from collections.abc import Sequence
from typing import Any, Literal

from cr_refiner.chains.replies import Form, Sentence
from cr_refiner.edits.operations import Aspect, Change, Dimension, Edit, Looks, Relation
from cr_refiner.rooms.vocabulary import Tree, Vocabulary
from cr_refiner.rooms.words import words_of

_WHOLE_ROOM = {("room",), ("whole", "room"), ("everything",), ()}
_FREE_STANDING = ("against_wall", "corner", "centre")


class Place(Form):
    relation: Relation
    anchor: str | None = None
    negated: bool = False


class Some(Form):
    kind: Sentence
    looks: tuple[str, ...] = ()
    place: Place | None = None
    pick: Literal["left", "right", "largest", "smallest"] | None = None
    count: int | None = None


class Restyle(Form):
    op: Literal["set", "avoid"]
    object: str | Some
    looks: tuple[str, ...]


class Match(Form):
    op: Literal["match"]
    object: str | Some
    source: Sentence
    aspects: tuple[Aspect, ...] = ()


class Resize(Form):
    op: Literal["resize"]
    object: str | Some
    to: Change


class ResizeBy(Form):
    op: Literal["resize_by"]
    object: str | Some
    to: Change
    metres: float | None = None
    factor: float | None = None
    steps: int = 1


class Limit(Form):
    op: Literal["limit"]
    object: str | Some
    dimension: Dimension
    at_least: float | None = None
    at_most: float | None = None


class Seats(Form):
    op: Literal["seats"]
    object: str | Some
    people: int


class Replace(Form):
    op: Literal["replace"]
    object: str | Some
    kind: Sentence
    looks: tuple[str, ...] = ()
    count: int | None = None


class Add(Form):
    op: Literal["add"]
    kind: Sentence
    looks: tuple[str, ...] = ()
    count: int = 1
    place: Place | None = None


class Plain(Form):
    op: Literal["remove", "keep", "keep_exact"]
    object: str | Some


class Count(Form):
    op: Literal["count"]
    object: str | Some
    at_least: int = 0
    at_most: int | None = None


class Move(Form):
    op: Literal["move"]
    object: str | Some
    place: Place


class Mood(Form):
    op: Literal["mood"]
    object: str | Some
    mood: Sentence


class RoomType(Form):
    op: Literal["room_type"]
    room_type: str | None = None


class Area(Form):
    op: Literal["area"]
    at_least: float | None = None
    at_most: float | None = None


Request = (
    Restyle | Match | Resize | ResizeBy | Limit | Seats | Replace | Add | Plain | Count | Move | Mood | RoomType | Area
)


class Prefer(Form):
    op: Literal["prefer"]
    change: Request


class Words(Form):
    op: Literal["unsupported", "ask"]
    words: Sentence


class EditForm(Form, title="edit"):
    operations: list[Request | Prefer | Words]

    def to_edit(self, vocabulary: Vocabulary) -> Edit:
        """With canonical names; a ValueError where a value makes no sense."""
        words = [each for each in self.operations if isinstance(each, Words)]
        operations = [_operation(each, vocabulary) for each in self.operations if not isinstance(each, Words)]
        edit = Edit.model_validate({
            "operations": operations,
            "unsupported": [each.words for each in words if each.op == "unsupported"],
            "questions": [each.words for each in words if each.op == "ask"],
        })  # fmt: skip
        return edit.model_copy(update={"operations": tuple(dict.fromkeys(edit.operations))})


def _operation(request: Request | Prefer, vocabulary: Vocabulary) -> dict[str, Any]:
    if isinstance(request, Prefer):
        return _operation(request.change, vocabulary) | {"soft": True}
    fields = _canonical(request, vocabulary)
    if isinstance(request, Restyle) and not fields["looks"]:
        raise ValueError(f"{request.op} needs at least one look")
    if "subject" in fields and not fields["subject"] and not isinstance(request, Restyle | Resize | ResizeBy | Mood):
        raise ValueError(f"{request.op} needs a kind of furniture as its object")
    if isinstance(request, Limit | Count | Area):
        least, most = request.at_least or 0, request.at_most
        if (not least and most is None) or (most is not None and least > most):
            raise ValueError(f"{request.op} needs at_least or at_most, and at_least may not be the larger")
    if isinstance(request, ResizeBy):
        fields |= {"op": "resize", "by": fields.pop("metres")}
    return fields | {"op": "keep", "exact": True} if request.op == "keep_exact" else fields


def _canonical(form: Form, vocabulary: Vocabulary) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for name, value in form:
        if isinstance(value, Form):
            value = _canonical(value, vocabulary)
        elif name == "object":
            value = {} if _bare(value) in _WHOLE_ROOM else {"kind": _kind(value, vocabulary.kinds)}
        elif name == "looks":
            value = _looks(value, vocabulary)
        elif value and name in ("kind", "source", "anchor"):
            value = _kind(value, vocabulary.kinds)
        elif value and name == "room_type":
            value = vocabulary.room_type(value)
        elif name == "mood":
            value = _mood(value, vocabulary)
        fields["subject" if name == "object" else name] = value
    if isinstance(form, Place) and form.relation in _FREE_STANDING:
        fields["anchor"] = None
    elif isinstance(form, Place) and not form.anchor:
        raise ValueError(f"the relation {form.relation} needs an anchor")
    return fields


def _kind(name: str, kinds: Tree) -> str:
    """`resolve` would take "fish tank stand" for a stand, and drop the rest in silence."""
    words = " ".join(_bare(name))
    return kinds.phrases.get(_bare(name)) or kinds.find(words) or words or name


def _bare(name: str) -> tuple[str, ...]:
    words = words_of(name)
    return words[1:] if words[:1] in (("the",), ("a",), ("an",)) else words


def _looks(names: Sequence[str], vocabulary: Vocabulary) -> Looks:
    """The vocabulary sorts them into facets, which small models do badly. Any other word is a feature."""
    trees = {"materials": vocabulary.materials, "colors": vocabulary.colors, "styles": vocabulary.styles}
    looks: dict[str, list[str]] = {facet: [] for facet in (*trees, "features")}
    for name in filter(words_of, names):
        facet, found = next(((facet, tree.find(name)) for facet, tree in trees.items() if tree.find(name)), ("", None))
        looks[facet or "features"].append(found or vocabulary.features.find(name) or " ".join(words_of(name)))
    return Looks(**{facet: tuple(dict.fromkeys(found)) for facet, found in looks.items()})


def _mood(name: str, vocabulary: Vocabulary) -> str:
    for canonical, mood in vocabulary.moods.items():
        if words_of(name) in map(words_of, (canonical, *mood.names)):
            return canonical
    raise ValueError(f"a mood is one of {', '.join(vocabulary.moods)}")
