"""What a parsed sentence means in the light of earlier turns, of which the parser knows only one focus."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from cr_refiner.agents.clashes import FIELDS
from cr_refiner.agents.subjects import Subjects, changed, is_all, subject_of
from cr_refiner.agents.taking_back import forgotten
from cr_refiner.chains.mentions import mentions
from cr_refiner.edits.operations import Add, Keep, Looks, Operation, Replace, Resize, SetLooks, Subject

_TAKING_OUT = ("remove", "replace")
_ADJUSTING = ("set", "avoid", "match", "resize", "limit", "seats", "move", "mood")
_SEVERAL = re.compile(r"\b(them|they|both)\b", re.IGNORECASE)
_ONCE_MORE = re.compile(r"\b(still|even|yet)\b", re.IGNORECASE)
_ALTERNATIVE = re.compile(r"or\b(?!.*\b(?:rather|instead|actually)\b)", re.IGNORECASE)
_UNTOUCHED = re.compile(
    r"\b(as (it|they) (is|are|was|were)|as is|alone|un(changed|touched)|(don['’]?t|not|never) (touch|change))\b",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(r"[,;.]|\b(?:but|then|and(?! the\b))\b", re.IGNORECASE)
_FORMER = re.compile(r"\b(my|our|original|old|current|existing)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Context:
    in_force: tuple[Operation, ...]
    focus: Subject | None
    subjects: Subjects

    def doubt(self, spoken: Sequence[Operation], text: str, *, has_moved: bool) -> str | None:
        """The question to ask where acting on the words would be a wild guess."""
        if has_moved and _FORMER.search(text) and any(isinstance(each, Keep) for each in spoken):
            return 'A piece cannot be carried to another room. Describe it instead, as in "a white oak wardrobe".'
        if spoken and self._is_about_nothing(spoken[0], text) and not _suits_a_room(spoken[0]):
            return f"The room now has no {self.focus and self.focus.kind}. Which piece do you mean?"
        return None

    def as_meant(self, spoken: Sequence[Operation], text: str) -> list[Operation]:
        """After edits to one sofa and one armchair, "them" is both."""
        focus = self.focus
        if not focus or self._names_a_kind(text):
            return list(spoken)
        if spoken and self._is_about_nothing(spoken[0], text):
            return [changed(each, subject=Subject()) if _suits_a_room(each) else each for each in spoken]
        meant = [self._widened(self._continuing(each, text), text) for each in spoken]
        if not _SEVERAL.search(text) or len(self.subjects.standing(focus.kind, self.in_force)) != 1:
            return meant
        others = [about for each in self.in_force if (about := subject_of(each)) and each.op not in _TAKING_OUT]
        others = [about for about in others if about.kind and not self.subjects.related(about.kind, focus.kind)]
        on_focus = [each for each in meant if subject_of(each) == focus and each.op != "count"]
        return [changed(each, subject=other) for other in others[-1:] for each in on_focus] + meant

    def left_by(self, spoken: Sequence[Operation], text: str) -> tuple[Operation, ...]:
        """The edits in force, less those to a piece of the reference that is now to be left as it is."""
        left = self.in_force
        altered = [about.kind for each in spoken if each.op != "keep" and (about := subject_of(each))]
        clauses = " ; ".join(filter(_UNTOUCHED.search, _CLAUSE_END.split(text)))
        named = [each.name for each in mentions(clauses, self.subjects.vocabulary) if each.facet == "kind"]
        named = named or ([self.focus.kind] if clauses and self.focus and self.focus.kind else [])
        for each in spoken:
            if not (isinstance(each, Keep) and is_all(each.subject) and (kind := each.subject.kind)):
                continue
            is_named = any(self.subjects.related(kind, name) for name in named)
            if (
                is_named
                and self.subjects.standing(kind)
                and not any(self.subjects.related(kind, other) for other in altered)
            ):
                left = forgotten(left, kind, None, self.subjects)
        return left

    def _is_about_nothing(self, operation: Operation, text: str) -> bool:
        """Whether it adjusts "it", a piece that has since left the room."""
        focus = self.focus
        if not (focus and focus.kind and operation.op in _ADJUSTING and subject_of(operation) == focus):
            return False
        return not self._names_a_kind(text) and self.subjects.lacks(focus.kind, self.in_force)

    def _names_a_kind(self, text: str) -> bool:
        return any(each.facet == "kind" for each in mentions(text, self.subjects.vocabulary))

    def _continuing(self, operation: Operation, text: str) -> Operation:
        """ "Smaller still" is about what was last made smaller, even when something else was spoken of since."""
        if not (isinstance(operation, Resize) and operation.subject == self.focus and _ONCE_MORE.search(text)):
            return operation
        alike = [subject_of(each) for each in self.in_force if isinstance(each, Resize) and each.to == operation.to]
        return operation if not alike or operation.subject in alike else changed(operation, subject=alike[-1])

    def _widened(self, operation: Operation, text: str) -> Operation:
        """ "Or green" after "blue" asks for either."""
        if not (isinstance(operation, SetLooks) and _ALTERNATIVE.match(text)):
            return operation
        looks = operation.looks
        for each in self.in_force:
            if not isinstance(each, SetLooks | Add | Replace):
                continue
            kind = each.subject.kind if isinstance(each, SetLooks) else each.kind
            for field in FIELDS.values() if self.subjects.related(kind, operation.subject.kind) else ():
                if names := getattr(looks, field):
                    looks = changed(looks, **{field: tuple(dict.fromkeys(getattr(each.looks, field) + names))})
        return changed(operation, looks=looks)


def _suits_a_room(operation: Operation) -> bool:
    """A mood or a style: "make it cosier" needs no piece."""
    if isinstance(operation, SetLooks):
        return operation.looks == Looks(styles=operation.looks.styles)
    return operation.op == "mood"
