"""What is said of an added or swapped-in object becomes part of the operation that brought it."""

from collections.abc import Sequence

from cr_refiner.agents.clashes import describes, left_of, overlaid, places_clash
from cr_refiner.agents.subjects import Subjects, changed
from cr_refiner.agents.taking_back import dropped, renamed
from cr_refiner.edits.operations import Add, Count, Move, Operation, Remove, Replace, SetLooks, Subject


def brings(operation: Operation, kind: str | None, subjects: Subjects) -> bool:
    return isinstance(operation, Add | Replace) and subjects.related(operation.kind, kind)


def folded(earlier: Sequence[Operation], later: Operation, subjects: Subjects) -> list[Operation] | None:
    """`earlier` with `later` worked in; None when it is not about newcomers alone, or cannot be said that way."""
    if not isinstance(later, SetLooks | Move | Count | Remove | Replace):
        return None
    if (found := _bringer(earlier, later.subject, subjects)) is None or (later.soft and not found[1].soft):
        return None
    index, bringer = found
    before, after, subject = earlier[:index], earlier[index + 1 :], later.subject
    number = bringer.count or (isinstance(bringer, Replace) and _number_replaced(before, bringer, subjects)) or 1
    if isinstance(later, Remove) and subject.count and subject.count < number:
        return [*before, changed(bringer, count=number - subject.count), *after]
    if number > 1 and (subject.pick or subject.place or (subject.count or number) < number):
        return None
    match later:
        case SetLooks():
            before, after = ([left for o in part if (left := left_of(o, later, subjects))] for part in (before, after))
            return [*before, changed(bringer, looks=overlaid(bringer.looks, later.looks), soft=later.soft), *after]
        case Move() if isinstance(bringer, Add) and (not bringer.place or places_clash(bringer.place, later.place)):
            return [*before, changed(bringer, place=later.place), *after]
        case Count() if later.at_least == later.at_most and not subjects.has_others(subject.kind, before, bringer):
            return [*before, changed(bringer, count=later.at_least), *after]
        case Remove() if isinstance(bringer, Add):
            return list(dropped(earlier, index, subjects))
        case Remove() if isinstance(bringer, Replace):
            emptied = [*before, Remove(subject=bringer.subject)]
            absent = subjects.widest_absent(bringer.kind, emptied)
            return [*emptied, *(renamed(after, absent, None, subjects) if absent else after)]
        case Replace() if later.kind != subject.kind:
            return _swapped_again(before, bringer, after, later, subjects)
    return None


def still_wanted(missed: Operation, old: Subjects, new: Subjects) -> list[Operation]:
    """A missed edit, restated for a near miss that becomes the reference. It may have the object but not its looks."""
    if not isinstance(missed, Add | Replace) or (isinstance(missed, Replace) and missed.kind == missed.subject.kind):
        return [missed]
    short = len(old.standing(missed.kind)) + (missed.count or 1) - len(new.standing(missed.kind))
    if short > 0:
        return [changed(missed, count=min(short, missed.count)) if isinstance(missed, Add) else missed]
    subject = Subject(kind=missed.kind, count=(missed.count or 1) if old.standing(missed.kind) else None)
    wanted: list[Operation] = [SetLooks(subject=subject, looks=missed.looks)] if missed.looks else []
    if isinstance(missed, Add):
        return wanted + ([Move(subject=subject, place=missed.place)] if missed.place else [])
    lingers = not new.same_family(missed.subject.kind, missed.kind) and new.standing(missed.subject.kind)
    return wanted + ([Remove(subject=missed.subject)] if lingers else [])


def _bringer(earlier: Sequence[Operation], subject: Subject, subjects: Subjects) -> tuple[int, Add | Replace] | None:
    found = [
        (i, o) for i, o in enumerate(earlier) if isinstance(o, Add | Replace) and brings(o, subject.kind, subjects)
    ]
    for index, each in reversed(found):
        if isinstance(each, Replace) and each.kind == each.subject.kind and not each.looks:
            continue  # "A different sofa" must go on demanding a different one.
        if (
            describes(subject.looks, each.looks, subjects.vocabulary)
            or (subject.count and subject == subjects.newcomers(earlier[:index], each))
            or (len(found) == 1 and not subjects.has_others(subject.kind, earlier[:index], each))
        ):
            return index, each
    return None


def _number_replaced(before: Sequence[Operation], swap: Replace, subjects: Subjects) -> int:
    subject = swap.subject
    return subject.count or (1 if subject.pick or subject.place else len(subjects.standing(subject.kind, before)))


def _swapped_again(
    before: Sequence[Operation], bringer: Add | Replace, after: Sequence[Operation], later: Replace, subjects: Subjects
) -> list[Operation]:
    """A king for a single and then for a bunk is one swap; back for a king, it is none."""
    alike = subjects.same_family(bringer.kind, later.kind)
    looks = overlaid(bringer.looks, later.looks) if alike else later.looks
    after = renamed(after, bringer.kind, later.kind if alike else None, subjects)
    if isinstance(bringer, Replace) and later.count is None:
        originals = subjects.standing(bringer.subject.kind, before)
        if originals and all(f"kind:{later.kind}" in traits.tags for traits in originals):
            return [*before, *([SetLooks(subject=bringer.subject, looks=looks)] if looks else []), *after]
    return [*before, changed(bringer, kind=later.kind, looks=looks, count=later.count or bringer.count), *after]
