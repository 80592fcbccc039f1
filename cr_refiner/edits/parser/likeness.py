"""One object that is to look like another: "to match the wardrobe", "the same colour", "with matching stools"."""

from typing import cast

from cr_refiner.edits.operations import Add, Aspect, Looks, MatchLooks, Replace, SetLooks, Subject
from cr_refiner.edits.parser.discourse import RECALL, Discourse
from cr_refiner.edits.parser.frames import Frame
from cr_refiner.edits.parser.tokens import Noun, Token
from cr_refiner.edits.parser.wishes import Strength


def read_likeness(talk: Discourse, frame: Frame, subject: Subject, strength: Strength = Strength.SUGGESTED) -> None:
    aspects = tuple(dict.fromkeys(cast(Aspect, t.value) for t in frame.tokens if t.tag == "aspect" and t.value))
    strength = Strength.IMPLIED if frame.stance == "remark" else strength
    for token in frame.tokens:
        if token.tag != "match" or token.polarity == "banned" or not (source := _source(talk, frame, token, subject)):
            continue
        if frame.has("dimension"):
            talk.decline(frame, strength, subject.kind)
        elif looks := _new_looks(talk, source, aspects):
            talk.wish(SetLooks(subject=subject, looks=looks), strength, subject.kind)
        else:
            wish = talk.wish(MatchLooks(subject=subject, source=source, aspects=aspects), strength, subject.kind)
            wish.insistent = strength > Strength.IMPLIED and (frame.stance == "request" or frame.noun is not None)


def _source(talk: Discourse, frame: Frame, word: Token, subject: Subject) -> str | None:
    noun = word.target
    if noun and noun.head != "it":
        return talk.scene.meanings(noun.value, noun.plural)[0] if noun.head == "kind" else None
    if noun is None and not _points_back(frame, word):
        return None
    named = (*reversed(talk.recent[-RECALL:]), *talk.kinds_named_before(noun or word))
    return next((kind for kind in named if not talk.scene.is_related(kind, subject.kind)), None)


def _points_back(frame: Frame, word: Token) -> bool:
    """False for "the wardrobe stays the same", and for "two matching chairs", which match each other."""
    is_a_set = isinstance(frame.noun, Noun) and word in frame.noun.modifiers and (frame.noun.number or 0) > 1
    is_unchanged = "same" in word.words and frame.verb != "make" and not frame.has("aspect")
    is_left_alone = is_unchanged or frame.verb in ("keep", "fine", "fond", "remove", "gone")
    return not (is_a_set or is_left_alone or word.described or frame.only_tells or frame.has("shared", "unknown"))


def _new_looks(talk: Discourse, source: str, aspects: tuple[Aspect, ...]) -> Looks | None:
    """What the text has just asked of the source, which is then the thing to be matched."""
    for wish in reversed(talk.wishes[-RECALL:]):
        operation = wish.operation
        if isinstance(operation, SetLooks | Add | Replace) and wish.strength == Strength.ASKED:
            kind = operation.subject.kind if isinstance(operation, SetLooks) else operation.kind
            if kind == source:
                facets = [f"{aspect}s" for aspect in aspects or ("style", "material", "color")]
                return Looks(**{facet: getattr(operation.looks, facet) for facet in facets})
    return None
