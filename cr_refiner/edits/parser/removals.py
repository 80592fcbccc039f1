"""Taking an object out, whether ordered ("lose the stool") or implied ("I can't stand that stool")."""

from cr_refiner.edits.operations import Add, Avoid, Keep, Looks, Remove, Replace, Subject
from cr_refiner.edits.parser import arrivals
from cr_refiner.edits.parser.discourse import Discourse, strength_of
from cr_refiner.edits.parser.frames import Frame
from cr_refiner.edits.parser.tokens import LOOKS, Noun, at
from cr_refiner.edits.parser.wishes import Strength
from cr_refiner.rooms.words import singular


def take_out(talk: Discourse, frame: Frame, subject: Subject, is_explained: bool) -> None:
    """`is_explained` is true where the complaint is of one quality, which can be cured with the object in place."""
    noun, kind = frame.noun, subject.kind
    if frame.verb == "remove" and frame.stance == "request" and any(token.tag == "not" for token in frame.tokens[:3]):
        talk.wish(Keep(subject=subject), Strength.ASKED, kind)
        return
    if frame.verb in ("remove", "gone") and noun and (part := _part_named(frame, noun)):
        talk.wish(Avoid(subject=subject, looks=Looks(features=(part,))), strength_of(frame), kind)
        return
    if noun and noun.determiner == "a" and _is_turned_down(frame, noun) and _follows_an_addition(talk):
        return  # "Add a rug, not a lamp" leaves the room's own lamp alone.
    if kind and noun and _wants_another(frame, noun):
        doubt = Strength.IMPLIED if frame.clause.tags == {"swap", "noun"} else Strength.GUESSED
        talk.wish(Replace(subject=subject, kind=kind), doubt if noun.definite else Strength.SUGGESTED, kind)
    strength = _urge_to_remove(frame, is_explained) if kind else None
    if strength is None or (talk.scene.is_known and not talk.scene.count(kind) and strength < Strength.ASKED):
        return
    for token in noun.modifiers if noun and strength == Strength.ASKED else ():
        if token.tag == "color" and not talk.scene.has_something_like(kind or "", token.tag, token.value):
            talk.questions.append(f"No {kind} here is {token.value}. Should it go all the same?")
    previous = talk.wishes[-1] if talk.wishes else None
    talk.vacancy = talk.wish(Remove(subject=subject), Strength.GUESSED if frame.stance == "reason" else strength, kind)
    talk.vacancy.insistent = noun is not None and (noun.lead in ("old", "where") or _is_turned_down(frame, noun))
    if frame.verb == "swap" or (noun and noun.lead == "where"):
        # It only marks a place for what may be named next, and removes nothing by itself.
        talk.vacancy.insistent = talk.vacancy.is_withdrawn = True
    if talk.arrival and talk.arrival is not previous:
        return
    if previous and isinstance(previous.operation, Add) and (talk.vacancy.insistent or frame.has("instead")):
        arrivals.join(talk, talk.vacancy, previous)


def _follows_an_addition(talk: Discourse) -> bool:
    return any(frame.verb == "add" for frame in talk.earlier[-1:])


def _part_named(frame: Frame, noun: Noun) -> str | None:
    """The doors of "remove the wardrobe's doors" or "the doors from the wardrobe", which are all that goes."""
    direct = (each for each in frame.clause.tokens if isinstance(each, Noun) and each.lead in ("remove", ""))
    parts = [each for each in direct if each.head == "part"] + [each for each in noun.modifiers if each.tag == "part"]
    return singular(parts[0].words) if parts else None


def _is_turned_down(frame: Frame, noun: Noun) -> bool:
    return noun.lead == "not" and frame.stance == "fragment"


def _wants_another(frame: Frame, noun: Noun) -> bool:
    """Whether it asks for another of the same kind: "a different sofa", "not that sofa", "change the sofa"."""
    if frame.has_content or frame.only_tells or frame.has("state", "unknown", "noun"):
        return False
    return noun.is_different or (noun.definite and (frame.verb == "swap" or _is_turned_down(frame, noun)))


def _urge_to_remove(frame: Frame, is_explained: bool) -> Strength | None:
    noun = frame.noun
    if frame.verb in ("remove", "gone"):
        # With no noun, it is the focus that goes only in "and should be omitted" and "has to go".
        is_passive = frame.verb == "remove" and at(frame.tokens, 0).tag in ("should", "be", "is")
        is_of_the_focus = not frame.has(*LOOKS) and (is_passive or (frame.verb == "gone" and not frame.has("noun")))
        return Strength.ASKED if noun or is_of_the_focus else None
    if noun is None or is_explained:
        return Strength.GUESSED if frame.verb == "dislike" and not is_explained and not frame.has("noun") else None
    if noun.lead == "old" or (noun.lead == "except" and frame.has("keep", "fine")):
        return Strength.ASKED
    makes_way = noun.lead == "where" or (frame.verb == "swap" and not frame.has("state"))
    if makes_way or (noun.definite and _is_turned_down(frame, noun)):
        return Strength.GUESSED
    if frame.verb == "dislike":
        return Strength.IMPLIED if noun.lead in ("dislike", "") else Strength.GUESSED
    if noun.polarity == "banned":
        is_direct = noun.determiner == "no" or noun.lead in ("not", "without", "want", "have", "lack", "or", "keep")
        return Strength.ASKED if is_direct and noun.head != "it" and frame.stance != "remark" else Strength.GUESSED
    return None
