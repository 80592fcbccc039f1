"""Adding a turn's operations to those in force, so that the list reads as if it had been said in one go."""

from collections import Counter
from collections.abc import Sequence

from cr_refiner.agents.clashes import describes, left_of, narrowed, overlaid
from cr_refiner.agents.newcomers import brings, folded
from cr_refiner.agents.subjects import Subjects, changed, is_all, subject_of
from cr_refiner.agents.taking_back import brought_back, renamed
from cr_refiner.edits import operations as ops
from cr_refiner.edits.operations import MAX_OPERATIONS, Add, Count, Operation, Remove, Replace, SetLooks, Subject
from cr_refiner.errors import InputError

_MOST_STEPS = 20
_MOST_OBJECTS = 1_000_000


def merged(
    in_force: Sequence[Operation], spoken: Sequence[Operation], subjects: Subjects
) -> tuple[tuple[Operation, ...], Subject | None]:
    """The operations now in force, and what "it" means next. Those of one sentence never overrule each other."""
    merger = _Merger(in_force, subjects)
    for operation in spoken:
        merger.take(operation)
    operations = merger.earlier + merger.added
    if Counter(operations) == Counter(in_force) and subjects.room_after(operations) == subjects.room_after(in_force):
        operations = list(in_force)  # Saying a thing again is no new step.
    return tuple(operations), merger.focus


def check_number(operations: Sequence[Operation]) -> None:
    if len(operations) > MAX_OPERATIONS:
        raise InputError(f"at most {MAX_OPERATIONS} edits can be in force; drop some, or use a result as the reference")


class _Merger:
    def __init__(self, in_force: Sequence[Operation], subjects: Subjects) -> None:
        self.earlier, self.subjects = list(in_force), subjects
        self.added: list[Operation] = []
        self.focus: Subject | None = None

    def take(self, later: Operation) -> None:
        if subject := subject_of(later):
            subject = self._as_first_named(subject)
            later = changed(later, subject=subject)
            if later.op != "keep" or self.focus is None:
                self.focus = subject
        if isinstance(later, Add | Replace):
            self.focus = self.subjects.newcomers(self.earlier + self.added, later)
        if not self.earlier or (subject and any(brings(each, subject.kind, self.subjects) for each in self.added)):
            self.added.append(later)
        else:
            self._merge(_plainest(later))
        check_number(self.earlier + self.added)

    def _merge(self, later: Operation) -> None:
        if (rewritten := folded(self.earlier, later, self.subjects)) is not None:
            self._follow_newcomers(rewritten)
        elif isinstance(later, Add):
            self._add(later)
        elif isinstance(later, Remove):
            self._remove(later)
        elif isinstance(later, Replace):
            self._replace(later)
        elif isinstance(later, Count):
            self._count(later)
        else:
            self._adjust(later)

    def _follow_newcomers(self, rewritten: list[Operation]) -> None:
        for index, each in enumerate(rewritten):
            if isinstance(each, Add | Replace) and each not in self.earlier:
                self.focus = self.subjects.newcomers(rewritten[:index], each)
        self.earlier = rewritten

    def _as_first_named(self, subject: Subject) -> Subject:
        """A sofa that is blue only by an edit, which may be dropped, is named as that edit named it."""
        for each in reversed(self.earlier if subject.looks and subject.kind else ()):
            if (
                isinstance(each, SetLooks)
                and self.subjects.related(each.subject.kind, subject.kind)
                and describes(subject.looks, each.looks, self.subjects.vocabulary)
            ):
                return changed(each.subject, count=subject.count or each.subject.count)
        return subject

    def _overrule(self, later: Operation) -> None:
        self.earlier = [
            left for each in self.earlier if each != later and (left := left_of(each, later, self.subjects))
        ]

    def _bring_back(self, kind: str | None) -> None:
        """To ask something of an object is to want it in the room."""
        if kind and not self.subjects.standing(kind, self.earlier):
            self.earlier = list(brought_back(self.earlier, kind, self.subjects))

    def _adjust(self, later: Operation) -> None:
        """Looks, size, place, mood, a keep, room type or area."""
        subject = subject_of(later)
        if subject and any(each.op in ("remove", "replace", "count") for each in self.earlier):
            self._bring_back(subject.kind)
        for each in [each for each in self.earlier if (each.op, each.soft) == (later.op, later.soft)]:
            about = subject_of(each)
            if (not subject or (about and self.subjects.same(subject, about))) and (total := _summed(each, later)):
                self.earlier.remove(each)
                later = total
        self._overrule(later)
        self.added += [later, *self._take_followers(later)]

    def _take_followers(self, later: Operation) -> list[Operation]:
        """Nightstands that were to match the wardrobe go on matching it when it is repainted."""
        kind = later.subject.kind if isinstance(later, SetLooks) else None
        followers = [o for o in self.earlier if isinstance(o, ops.MatchLooks) and self.subjects.related(o.source, kind)]
        self.earlier = [each for each in self.earlier if each not in followers]
        return list(followers)

    def _add(self, later: Add) -> None:
        for index, each in reversed(list(enumerate(self.earlier))):
            if isinstance(each, Remove | Replace | Count) and self.subjects.related(each.subject.kind, later.kind):
                break  # It would act on the new one too.
            if isinstance(each, Add) and changed(each, count=later.count) == later:
                total = changed(each, count=min(each.count + later.count, _MOST_OBJECTS))
                self._follow_newcomers([*self.earlier[:index], total, *self.earlier[index + 1 :]])
                return
        self._overrule(later)
        for index, each in enumerate(self.earlier):
            about_all = (subject := subject_of(each)) and is_all(subject)
            if not (about_all and subject and self.subjects.related(subject.kind, later.kind)):
                continue
            if isinstance(each, Remove) and not later.soft:
                self._add_again(index, each, later)
                return
            if isinstance(each, Count) and each.at_most is not None:
                if later == Add(kind=later.kind, count=later.count) and each.at_least == each.at_most:
                    number = min(each.at_least + later.count, _MOST_OBJECTS)
                    self.earlier[index] = changed(each, at_least=number, at_most=number)
                    return
                if each.at_least != each.at_most:
                    del self.earlier[index]
                    break
        self.added.append(later)

    def _add_again(self, index: int, removal: Remove, later: Add) -> None:
        """ "No wardrobe" and then "add a wardrobe" leaves the reference's own."""
        del self.earlier[index]
        subject, before = removal.subject, self.earlier[:index]
        had = len(self.subjects.standing(subject.kind, before))
        if not had:
            self.added.append(later)
            return
        if self.subjects.all_are(subject.kind or "", later.kind, before):
            # "Marble nightstands" is read as one more, since the edited room has none; it gives no number.
            counts = had != later.count and not (later.looks and later.count == 1)
            self.added += [Count(subject=subject, at_least=later.count, at_most=later.count)] * counts
            self.added += [SetLooks(subject=subject, looks=later.looks)] if later.looks else []
        else:
            count = None if had == later.count else later.count
            self.added.append(Replace(subject=subject, kind=later.kind, looks=later.looks, count=count))
        self.added += [ops.Move(subject=Subject(kind=later.kind), place=later.place)] if later.place else []

    def _remove(self, later: Remove) -> None:
        subject = later.subject
        if subject.count:
            self._remove_some(later, subject.count)
            return
        self._take_about(subject)
        if is_all(subject) and subject.kind:
            self._cancel_newcomers(subject.kind)
            self.earlier = renamed(self.earlier, subject.kind, None, self.subjects)
        self.added.append(later)

    def _remove_some(self, later: Remove, count: int) -> None:
        for index, each in enumerate(self.earlier):
            if not isinstance(each, Remove | Count) or changed(each.subject, count=count) != later.subject:
                continue
            if isinstance(each, Remove) and each.subject.count:
                total = changed(later.subject, count=min(each.subject.count + count, _MOST_OBJECTS))
                self.earlier[index] = changed(each, subject=total)
                return
            if isinstance(each, Count) and each.at_least == each.at_most:
                left = max(each.at_least - count, 0)
                self.earlier[index] = changed(each, at_least=left, at_most=left)
                return
        self.added.append(later)

    def _cancel_newcomers(self, kind: str) -> None:
        for index, each in reversed(list(enumerate(self.earlier))):
            if isinstance(each, Add | Replace) and self.subjects.vocabulary.kinds.is_a(each.kind, kind):
                self.earlier[index : index + 1] = [Remove(subject=each.subject)] if isinstance(each, Replace) else []

    def _replace(self, later: Replace) -> None:
        """Within one family the new piece inherits what was asked of the old one, but for its size."""
        subject = later.subject
        self._bring_back(subject.kind)
        self._overrule(later)
        asked = self._take_about(subject)
        inherited: list[Operation] = []
        if self.subjects.same_family(subject.kind, later.kind):
            for each in reversed(asked):
                if isinstance(each, SetLooks) and not each.soft and later.kind != subject.kind:
                    later = changed(later, looks=overlaid(each.looks, later.looks))
                elif isinstance(each, Count) and each.at_least == each.at_most and is_all(each.subject):
                    later = changed(later, count=later.count or each.at_least or None)
                elif each.op in ("set", "avoid", "match", "mood", "move", "count") and is_all(subject):
                    inherited.insert(0, changed(each, subject=Subject(kind=later.kind)))
        if is_all(subject) and subject.kind:
            anchored = [each for each in self.earlier if renamed([each], subject.kind, None, self.subjects) != [each]]
            moves = [each for each in anchored if each.op == "move"]
            self.earlier = [each for each in self.earlier if each not in moves]
            inherited += renamed(moves, subject.kind, later.kind, self.subjects)
        self.added += [later, *inherited]

    def _take_about(self, subject: Subject) -> list[Operation]:
        """Takes out the earlier operations on these objects, but not a swap whose newcomer still stands."""
        taken = [
            each
            for each in self.earlier
            if (about := subject_of(each)) and about.kind and self.subjects.covers(subject, about)
            if not isinstance(each, Replace) or self.subjects.related(each.kind, subject.kind)
        ]
        self.earlier = [each for each in self.earlier if each not in taken]
        return taken

    def _count(self, later: Count) -> None:
        kind = later.subject.kind
        for each in self.earlier:
            if isinstance(each, Count) and each.subject == later.subject:
                later = narrowed(each, later)
        self._overrule(later)
        for each in list(self.earlier if is_all(later.subject) else ()):
            bare_add = isinstance(each, Add) and not (each.looks or each.place) and each.kind == kind
            removal = isinstance(each, Remove) and not (each.subject.looks or each.subject.pick or each.subject.place)
            if bare_add or (removal and (about := subject_of(each)) and self.subjects.covers(later.subject, about)):
                self.earlier.remove(each)
        self.added.append(later)


def _plainest(operation: Operation) -> Operation:
    """One form for each meaning, so that there are fewer pairs to hold against each other."""
    match operation:
        case Count(at_most=0):
            return Remove(subject=operation.subject, soft=operation.soft)
        case Replace(count=None) if operation.kind == operation.subject.kind and operation.looks:
            return SetLooks(subject=operation.subject, looks=operation.looks, soft=operation.soft)
    return operation


def _summed(earlier: Operation, later: Operation) -> Operation | None:
    """The one operation that says both, where they are about the same objects."""
    match earlier, later:
        case ops.Resize(), ops.Resize() if earlier.to == later.to:
            if earlier.by and later.by:
                return changed(later, by=round(earlier.by + later.by, 6))
            if earlier.factor and later.factor:
                return changed(later, factor=min(max(round(earlier.factor * later.factor, 6), 1e-6), 1e6))
            if not (earlier.by or earlier.factor or later.by or later.factor):
                return changed(later, steps=min(earlier.steps + later.steps, _MOST_STEPS))
        case ops.Limit(), ops.Limit() if earlier.dimension == later.dimension:
            return narrowed(earlier, later)
        case ops.LimitArea(), ops.LimitArea():
            return narrowed(earlier, later)
    return None
