"""What can be asked of the objects that are there: change them, keep them or take them out."""

from cr_refiner.edits.operations import Add, Keep, Move, Remove, Replace, Subject
from cr_refiner.edits.parser import arrivals
from cr_refiner.edits.parser.counts import COUNT_TAGS, count_wishes
from cr_refiner.edits.parser.discourse import Discourse, strength_of
from cr_refiner.edits.parser.frames import CONTENT, Frame
from cr_refiner.edits.parser.looks import read_likeness, read_looks, read_mood
from cr_refiner.edits.parser.places import picking_place, read_places
from cr_refiner.edits.parser.sizes import SIZE_TAGS, size_wishes
from cr_refiner.edits.parser.tokens import LOOKS, Noun, at
from cr_refiner.edits.parser.wishes import Strength, Wish


def change(talk: Discourse, frame: Frame, subject: Subject) -> None:
    noun = frame.noun
    if (
        frame.has("relation")
        and (place := picking_place(talk, frame, subject.kind))
        and talk.scene.count(subject.kind) != 1
    ):
        subject = subject.model_copy(update={"place": place})
    if frame.successor and _is_replaced(talk, frame, subject, frame.successor):
        return
    made = describe(talk, frame, subject)
    if frame.verb in ("keep", "fine", "fond") and noun and noun.polarity == "wanted":
        if (
            frame.stance != "reason"
            and noun.head == "kind"
            and (talk.scene.count(subject.kind) or not talk.scene.is_known)
        ):
            exact = frame.has("exact") or noun.is_exact
            talk.wish(Keep(subject=subject, exact=exact), Strength.ASKED, subject.kind)
    elif not made and noun and subject.kind and _only_names_it(talk, frame, noun):
        is_had = talk.scene.is_one_to_a_room(subject.kind) or talk.scene.count(subject.kind) > 1 or noun.lead == "with"
        talk.wish(Keep(subject=subject) if is_had else Add(kind=subject.kind), Strength.GUESSED, subject.kind)
    elif not any(wish.strength >= Strength.SUGGESTED for wish in made):
        _take_out(talk, frame, subject, any(wish.strength == Strength.IMPLIED for wish in made))


def _only_names_it(talk: Discourse, frame: Frame, noun: Noun) -> bool:
    """As "a king-size bed" does, in a room that has one."""
    is_plain = noun.determiner == "a" and not noun.is_different and noun.polarity == "wanted" and not noun.modifiers
    return is_plain and len(talk.frames) == 1 and frame.clause.tags <= {"noun", "want", "speaker", "provide", "with"}


def _is_replaced(talk: Discourse, frame: Frame, subject: Subject, successor: Noun) -> bool:
    """False where the successor is the same thing with other looks: "swap the couch for a blue sofa"."""
    scene, kind = talk.scene, subject.kind or ""
    is_requalified = any(token.tag in CONTENT and not token.described for token in frame.tokens) or successor.number
    if kind == successor.value or (scene.vocabulary.kinds.is_a(kind, successor.value) and is_requalified):
        frame.noun = successor if successor.number is not None else frame.noun
        return False
    if (
        frame.noun
        and frame.noun.words == "it"
        and frame.verb == "make"
        and successor.number
        and scene.count(scene.meanings(successor.value)[0])
    ):
        frame.noun, frame.successor = successor, None  # "Make it three nightstands."
        describe(talk, frame, Subject(kind=scene.meanings(successor.value, plural=True)[0]))
        return True
    if successor.head == "unknown" and not frame.clause.tags & {"swap", "substitute"}:
        return False
    if successor.definite and scene.count(successor.value) and not frame.has("instead", "old"):
        talk.decline(frame, strength_of(frame))  # Two objects that change places.
    else:
        arrivals.bring_in(talk, frame, successor, subject)
    return True


def describe(talk: Discourse, frame: Frame, subject: Subject, at_most: Strength = Strength.ASKED) -> list[Wish]:
    """The wishes that the frame makes of the subject's looks, size, number and place."""
    kind, tags, start = subject.kind, {token.tag for token in frame.tokens}, len(talk.wishes)
    if not tags.isdisjoint(LOOKS) or "other" in tags:
        read_looks(talk, frame, subject)
    if not tags.isdisjoint(SIZE_TAGS):
        talk.wishes += size_wishes(talk, frame, subject)
    if not tags.isdisjoint(COUNT_TAGS) or (frame.noun and frame.noun.number is not None and frame.verb != "remove"):
        talk.wishes += count_wishes(frame, subject, talk.scene)
    if "relation" in tags and kind:
        for place in read_places(talk, frame, kind):
            talk.wish(Move(subject=subject, place=place.placement), place.strength, kind)
    is_explained = any(wish.strength >= Strength.SUGGESTED for wish in talk.wishes[start:])
    if "match" in tags and kind and not is_explained:
        read_likeness(talk, frame, subject)
    if "mood" in tags:
        read_mood(talk, frame, subject, is_explained)
    for wish in talk.wishes[start:]:
        wish.strength = min(wish.strength, Strength.GUESSED if frame.stance == "reason" else at_most)
    return talk.wishes[start:]


def _take_out(talk: Discourse, frame: Frame, subject: Subject, is_explained: bool) -> None:
    """`is_explained` is true where the complaint is of one quality, which can be cured with the object in place."""
    noun, kind = frame.noun, subject.kind
    if frame.verb == "remove" and frame.stance == "request" and any(token.tag == "not" for token in frame.tokens[:3]):
        talk.wish(Keep(subject=subject), Strength.ASKED, kind)
        return
    if kind and noun and _wants_another(frame, noun):
        talk.wish(Replace(subject=subject, kind=kind), Strength.GUESSED if noun.definite else Strength.SUGGESTED, kind)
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
    if (
        noun.lead == "where"
        or (frame.verb == "swap" and not frame.has("state"))
        or (noun.definite and _is_turned_down(frame, noun))
    ):
        return Strength.GUESSED
    if frame.verb == "dislike":
        return Strength.IMPLIED if noun.lead in ("dislike", "") else Strength.GUESSED
    if noun.polarity == "banned":
        is_direct = noun.determiner == "no" or noun.lead in ("not", "without", "want", "have", "lack", "or", "keep")
        return Strength.ASKED if is_direct and noun.head != "it" and frame.stance != "remark" else Strength.GUESSED
    return None
