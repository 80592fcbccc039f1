"""What can be asked of the objects that are there: to change, to stay or to give way."""

from cr_refiner.edits.operations import Add, Avoid, Change, Keep, Move, Resize, Subject
from cr_refiner.edits.parser import arrivals
from cr_refiner.edits.parser.counts import COUNT_TAGS, count_wishes
from cr_refiner.edits.parser.discourse import Discourse, strength_of
from cr_refiner.edits.parser.frames import CONTENT, Frame
from cr_refiner.edits.parser.likeness import read_likeness
from cr_refiner.edits.parser.looks import read_looks, read_mood
from cr_refiner.edits.parser.places import picking_place, read_places
from cr_refiner.edits.parser.removals import take_out
from cr_refiner.edits.parser.sizes import SIZE_TAGS, size_wishes
from cr_refiner.edits.parser.tokens import LOOKS, SWAPS, Noun
from cr_refiner.edits.parser.wishes import Strength, Wish


def change(talk: Discourse, frame: Frame, subject: Subject) -> None:
    noun, kind, have = frame.noun, subject.kind, talk.scene.count(subject.kind)
    if frame.has("relation") and (place := picking_place(talk, frame, kind)) and have != 1:
        subject = subject.model_copy(update={"place": place})
    if frame.successor and _is_replaced(talk, frame, subject, frame.successor):
        return
    made = describe(talk, frame, subject)
    if noun and frame.verb in ("keep", "fine", "fond") and noun.polarity == "wanted":
        if frame.stance != "reason" and noun.head == "kind" and (have or not talk.scene.is_known):
            if noun.lead == "only" and noun.definite and subject == Subject(kind=kind) and not made:
                talk.decline(frame, Strength.ASKED)  # Whether the rest is to go, or is only free to change, is unsaid.
            talk.wish(Keep(subject=subject, exact=noun.is_exact or frame.has("exact")), Strength.ASKED, kind)
    elif noun and not made and frame.verb in ("", "want", "provide") and (to := _superlative(noun)):
        talk.wish(Resize(subject=Subject(kind=kind), to=to), Strength.GUESSED, kind)
    elif noun and kind and not made and _only_names_it(talk, frame, noun):
        has_enough = have > 1 or talk.scene.is_one_to_a_room(kind) or noun.lead == "with"
        talk.wish(Keep(subject=subject) if has_enough else Add(kind=kind), Strength.GUESSED, kind)
    elif noun and have and not made and _comes_with_the_rest(talk, frame, noun):
        talk.wish(Keep(subject=subject), Strength.ASKED, kind)
    elif not any(wish.strength >= Strength.SUGGESTED for wish in made):
        take_out(talk, frame, subject, any(wish.strength == Strength.IMPLIED for wish in made))


def _superlative(noun: Noun) -> Change | None:
    """With nothing else asked of it, "the smallest bed" is a smaller one."""
    picks = {token.value for token in noun.modifiers if token.tag == "pick"}
    return "larger" if "largest" in picks else "smaller" if "smallest" in picks else None


def _only_names_it(talk: Discourse, frame: Frame, noun: Noun) -> bool:
    """As "a king-size bed" does, in a room that has one."""
    is_plain = noun.determiner == "a" and not noun.is_different and noun.polarity == "wanted" and not noun.modifiers
    return is_plain and len(talk.frames) == 1 and frame.clause.tags <= {"noun", "want", "speaker", "provide", "with"}


def _comes_with_the_rest(talk: Discourse, frame: Frame, noun: Noun) -> bool:
    """As the lamp does in "Nordic with a lamp", in a room that has one."""
    is_plain = noun.lead == "with" and noun.determiner == "a" and noun.polarity == "wanted" and not noun.is_different
    is_asked = not frame.only_tells and frame.verb in ("", "make", "want") and not frame.has("unknown")
    return is_plain and is_asked and any(each.has_content for each in talk.earlier[-1:])


def _is_replaced(talk: Discourse, frame: Frame, subject: Subject, successor: Noun) -> bool:
    """False where the successor is the same thing with other looks: "swap the couch for a blue sofa"."""
    scene, kind = talk.scene, subject.kind or ""
    is_requalified = any(token.tag in CONTENT and not token.described for token in frame.tokens) or successor.number
    denied = frame.noun.value if frame.noun and frame.noun.lead == "not" and frame.has("which") else None
    if scene.is_related(denied, successor.value) and not scene.count(denied):
        talk.decline(frame, Strength.ASKED)  # "A sofa that is not L-shaped": no operation bans one sort of a kind.
        return True
    if kind == successor.value or (scene.vocabulary.kinds.is_a(kind, successor.value) and is_requalified):
        frame.noun = successor if successor.number is not None else frame.noun
        return False
    counted = scene.meanings(successor.value, plural=True)[0]
    if frame.noun and frame.noun.words == "it" and frame.verb == "make" and successor.number and scene.count(counted):
        frame.noun, frame.successor = successor, None  # "Make it three nightstands."
        describe(talk, frame, Subject(kind=counted))
        return True
    if successor.head == "unknown" and not frame.clause.tags & {*SWAPS}:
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
    is_numbered = frame.noun is not None and frame.noun.number is not None and frame.verb != "remove"
    is_for_people = not frame.only_tells and any(token.words == "people" for token in frame.tokens)
    if not tags.isdisjoint(COUNT_TAGS) or is_numbered or is_for_people:
        talk.wishes += count_wishes(frame, subject, talk.scene)
    if "relation" in tags and kind:
        for place in read_places(talk, frame, kind):
            talk.wish(Move(subject=subject, place=place.placement), place.strength, kind)
    is_explained = any(wish.strength >= Strength.SUGGESTED for wish in talk.wishes[start:])
    if "match" in tags and kind and not is_explained:
        read_likeness(talk, frame, subject)
    if "mood" in tags:
        # A ban does not say how a mood is to be reached, so "cosier with no metal" asks for both.
        means = (wish for wish in talk.wishes[start:] if not isinstance(wish.operation, Avoid))
        read_mood(talk, frame, subject, any(wish.strength >= Strength.SUGGESTED for wish in means))
    for wish in talk.wishes[start:]:
        wish.strength = min(wish.strength, Strength.GUESSED if frame.stance == "reason" else at_most)
    return talk.wishes[start:]
