"""Dropping an edit, or part of one, along with whatever made sense only because of it."""

from collections.abc import Sequence

from cr_refiner.agents.clashes import FIELDS, is_among, looks_without
from cr_refiner.agents.subjects import Subjects, changed, subject_of
from cr_refiner.chains.mentions import mentions
from cr_refiner.edits import operations as ops
from cr_refiner.edits.operations import Add, Looks, Operation, Replace, Subject
from cr_refiner.rooms.words import words_of

_LOOKS_NAMED = {
    "colour": "colors",
    "color": "colors",
    "material": "materials",
    "finish": "materials",
    "style": "styles",
}
_SIZES = ("resize", "limit", "seats")
_OPERATIONS_NAMED = {
    **dict.fromkeys(("size", "width", "height", "depth", "resize", "smaller", "bigger", "larger"), _SIZES),
    **dict.fromkeys(("position", "placement", "move"), ("move",)),
    "number": ("count",), "count": ("count",), "mood": ("mood",), "area": ("area",), "swap": ("replace",),
    "matching": ("match",), "removal": ("remove",), "removing": ("remove",), "ban": ("avoid",),
}  # fmt: skip
ASPECT_WORDS = frozenset((*_LOOKS_NAMED, *_OPERATIONS_NAMED))


def dropped(operations: Sequence[Operation], index: int, subjects: Subjects) -> tuple[Operation, ...]:
    """Without "add a desk", "make the desk wider" goes too."""
    before, gone, after = operations[:index], operations[index], list(operations[index + 1 :])
    if isinstance(gone, Add | Replace):
        if absent := subjects.widest_absent(gone.kind, before):
            original = gone.subject.kind if isinstance(gone, Replace) else None
            after = renamed(after, absent, original if subjects.same_family(original, gone.kind) else None, subjects)
        elif (newcomers := subjects.newcomers(before, gone)).count:
            after = [each for each in after if subject_of(each) != newcomers]
    return (*before, *after)


def renamed(operations: Sequence[Operation], kind: str, heir: str | None, subjects: Subjects) -> list[Operation]:
    """These operations once the room has no `kind`: they speak of `heir` instead, or, with none, they go."""

    def is_gone(name: str | None) -> bool:
        return name is not None and subjects.vocabulary.kinds.is_a(name, kind)

    left = []
    for each in operations:
        subject = subject_of(each)
        if subject and is_gone(subject.kind) and each.op not in ("remove", "replace"):
            if heir is None or each.op in _SIZES:  # A size was asked of that very piece.
                continue
            each = changed(each, subject=changed(subject, kind=heir))
        if isinstance(each, Add | ops.Move) and each.place and is_gone(each.place.anchor):
            if heir is None and each.op == "move":
                continue
            each = changed(each, place=heir and changed(each.place, anchor=heir))
        left.append(each)
    return left


def brought_back(operations: Sequence[Operation], kind: str, subjects: Subjects) -> tuple[Operation, ...]:
    """Without the edits that took this kind out of the room."""
    for index, each in reversed(list(enumerate(operations))):
        fewer = isinstance(each, ops.Count) and each.at_most is not None and each.at_most < _had(kind, subjects)
        subject = subject_of(each)
        if subject and (fewer or each.op in ("remove", "replace")) and _names_originals(kind, subject, subjects):
            operations = dropped(operations, index, subjects)
    return tuple(operations)


def forgotten(
    operations: Sequence[Operation], phrase: str, focus: Subject | None, subjects: Subjects, *, looks_only: bool = False
) -> tuple[Operation, ...]:
    """Without what `phrase` names: "the marble", "the desk", "the sofa's colour"."""
    found, words = mentions(phrase, subjects.vocabulary), words_of(phrase)
    kinds = [each.name for each in found if each.facet == "kind"]
    named = Looks(**{
        field: tuple(each.name for each in found if each.facet == facet)
        for facet, field in (*FIELDS.items(), ("feature", "features"))
    })  # fmt: skip
    fields = {_LOOKS_NAMED[word] for word in words if word in _LOOKS_NAMED}
    sorts = {sort for word in words for sort in _OPERATIONS_NAMED.get(word, ())}
    sorts |= {{"mood": "mood", "room type": "room_type"}.get(each.facet, "") for each in found} - {""}
    chosen = [i for i, each in enumerate(operations) if not kinds or any(_is_about(each, k, subjects) for k in kinds)]

    def goes(field: str, name: str) -> bool:
        return field in fields or is_among(field, name, named, subjects.vocabulary)

    def left_of(each: Operation) -> Operation | None:
        if each.op in sorts or not (named or fields or sorts or not kinds):
            return None
        if not isinstance(each, ops.SetLooks | ops.Avoid | Add | Replace):
            return each
        looks = looks_without(each.looks, goes)
        if kinds and named and looks != each.looks and isinstance(each, Add | Replace) and not looks_only:
            return None  # "The oak desk" names the desk, not its oak.
        return changed(each, looks=looks) if looks or each.op in ("add", "replace") else None

    chosen = [i for i in chosen if left_of(operations[i]) != operations[i]]
    if focus and not kinds and not named:  # "The colour" is that of the piece just spoken of, if it has one.
        chosen = [i for i in chosen if _is_about(operations[i], focus.kind, subjects)] or chosen[-1:]
    for index in reversed(chosen):
        if left := left_of(operations[index]):
            operations = (*operations[:index], left, *operations[index + 1 :])
        else:
            operations = dropped(operations, index, subjects)
    return tuple(operations)


def _is_about(operation: Operation, kind: str | None, subjects: Subjects) -> bool:
    subject = subject_of(operation)
    brings = isinstance(operation, Add | Replace) and subjects.related(operation.kind, kind)
    return brings or (subject is not None and subjects.related(subject.kind, kind))


def _had(kind: str, subjects: Subjects) -> int:
    return len(subjects.standing(kind))


def _names_originals(kind: str, subject: Subject, subjects: Subjects) -> bool:
    """A bunk bed is not what "swap the bed" took out, unless the bed was one."""
    originals = subjects.standing(subject.kind)
    return any(f"kind:{kind}" in traits.tags for traits in originals) if originals else kind == subject.kind
