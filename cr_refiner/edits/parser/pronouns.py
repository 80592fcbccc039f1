"""What "it", "one" or a clause with no noun is about."""

from itertools import takewhile

from cr_refiner.edits.operations import Subject
from cr_refiner.edits.parser.discourse import Discourse
from cr_refiner.edits.parser.frames import Frame
from cr_refiner.edits.parser.lexicon import table
from cr_refiner.edits.parser.subjects import kind_meant, subject_of
from cr_refiner.edits.parser.tokens import LOOKS, Noun

_OTHER = {"left": "right", "right": "left", "largest": "smallest", "smallest": "largest"}


def subject_meant(talk: Discourse, frame: Frame) -> Subject | None:
    if talk.focus is None:
        # It may be named only in passing: "I bang my knees under the desk, it's so low".
        kind = next(iter(talk.kinds_named_before(frame.clause.tokens[0])), None)
        kind = kind or _named_later(talk, frame) or _hinted_at(talk, frame)
    elif frame.noun and frame.noun.head == "it" and not talk.arrival:
        kind = _better_than_the_focus(talk, frame, frame.noun, talk.focus)
    else:
        kind = None
    return Subject(kind=kind) if kind else talk.focus


def narrowed(talk: Discourse, frame: Frame, subject: Subject, kind: str) -> Subject:
    """Reads "both", "the other one" and "the blue one" against what was picked before."""
    noun = frame.noun
    if frame.has("all") or (noun and noun.determiner == "all"):
        return Subject(kind=kind)
    if noun and any(token.words == "other" for token in noun.modifiers) and (other := other_than(subject)):
        return other
    picks = noun and (noun.partitive or (noun.head == "one" and noun.definite and noun.modifiers))
    return subject_of(frame, kind, talk.scene) if picks else subject


def is_the_other_one(talk: Discourse, noun: Noun | None) -> bool:
    """As in "remove one stool and paint the other one", where no side tells the two apart."""
    is_other = (
        noun is not None and noun.definite and any(token.words in ("other", "second") for token in noun.modifiers)
    )
    return is_other and bool(talk.earlier and talk.focus and talk.focus.count)


def other_than(subject: Subject) -> Subject | None:
    return subject.model_copy(update={"pick": _OTHER[subject.pick]}) if subject.pick else None


def takes_the_focus(talk: Discourse, frame: Frame, kind: str) -> bool:
    """The object of a reason, or a remark's second object, leaves "it" as it was."""
    is_there = not talk.scene.is_known or talk.scene.count(kind) > 0
    if frame.stance == "reason":
        since_the_stop = len(list(takewhile(lambda each: each.clause.link != "stop", (frame, *reversed(talk.earlier)))))
        return is_there and not any(each.clause.nouns for each in talk.earlier[-since_the_stop:])
    if frame.stance == "remark":
        return is_there and (frame.clause.nouns[:1] in ([], [frame.noun]) or frame.has(*LOOKS))
    return True


def _better_than_the_focus(talk: Discourse, frame: Frame, pronoun: Noun, focus: Subject) -> str | None:
    """Another kind just named, where the focus is the anchor, or is singular and the pronoun "they"."""
    scene = talk.scene
    anchors = [scene.meanings(token.target.value)[0] for token in frame.tokens if token.target]
    if focus.kind in anchors:
        return next((kind for kind in talk.kinds_named_before(pronoun) if kind not in anchors), None)
    named = next((each.clause.nouns for each in reversed(talk.earlier) if each.clause.nouns), [])
    is_plural = pronoun.words in ("they", "them")
    agreeing = [scene.meanings(noun.value, noun.plural)[0] for noun in named if noun.plural == is_plural]
    if len(named) < 2 or any(scene.is_related(kind, focus.kind) for kind in agreeing):
        return None
    return next((kind for kind in agreeing if scene.count(kind)), None)


def _named_later(talk: Discourse, frame: Frame) -> str | None:
    """The object of "in blue please, the sofa": one named next, of which nothing else is asked."""
    later = next((each for each in talk.later if each.noun and each.noun.head == "kind"), None)
    if not (later and later.noun and (frame.has_content or frame.has("number"))):
        return None
    if later.noun.lead == "with" and later.noun.determiner == "a":
        return None  # "Nordic with a lamp" is not about the lamp.
    kind = kind_meant(later.noun, talk.scene, talk.recent, [])
    is_spoken_for = later.verb in ("remove", "add", "gone", "keep") or (later.has_content and not frame.has("length"))
    return kind if talk.scene.count(kind) and not is_spoken_for else None


def _hinted_at(talk: Discourse, frame: Frame) -> str | None:
    """The bed, in "a four poster please" and in "I need a ladder to get into bed"."""
    kinds = [table("kin")["owners"].get(token.value) for token in frame.tokens if token.tag == "feature"]
    if frame.has("cure", "size", "comparative", "length"):
        nearby = (token for each in (*talk.earlier, frame, *talk.later) for token in each.tokens)
        kinds += [token.value for token in nearby if token.tag == "hint"]
    return next((kind for kind in kinds if kind and talk.scene.count(kind)), None)
