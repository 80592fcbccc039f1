"""Reads the frames in order, and hands each to the part of the grammar that it concerns."""

from cr_refiner.edits.operations import Add, Subject
from cr_refiner.edits.parser import arrivals, pronouns, whole_room
from cr_refiner.edits.parser.changes import change, describe
from cr_refiner.edits.parser.counts import says_how_many_sit
from cr_refiner.edits.parser.denials import is_waived, read_refusal
from cr_refiner.edits.parser.discourse import Discourse
from cr_refiner.edits.parser.frames import Frame
from cr_refiner.edits.parser.guesses import guess
from cr_refiner.edits.parser.leftovers import read_leftovers
from cr_refiner.edits.parser.lexicon import table
from cr_refiner.edits.parser.subjects import kind_meant, subject_of
from cr_refiner.edits.parser.tokens import LOOKS, SWAPS, Noun
from cr_refiner.edits.parser.wishes import Strength

_BEFORE_A_TEXT_KIND = ("add", "put", "remove", "with", "want", "provide", "have", "")


def read_frames(talk: Discourse) -> None:
    for index, frame in enumerate(talk.frames):
        talk.index, start = index, len(talk.wishes)
        if is_waived(frame):
            _only_mention(talk, frame.noun)
            continue
        is_a_new_order = frame.verb in ("make", "swap") and frame.noun is not None
        talk.is_correcting |= is_a_new_order or frame.clause.link == "but" or frame.has("correction")
        _read(talk, frame)
        read_leftovers(talk, frame, talk.wishes[start:])
        is_soft = talk.says("soft") and _is_a_preference(talk, frame)
        for wish in talk.wishes[start:]:
            wish.setting = frame.clause.kinds
            if is_soft and wish.operation:
                wish.operation = wish.operation.model_copy(update={"soft": True})
    guess(talk)


def _only_mention(talk: Discourse, noun: Noun | None) -> None:
    if noun and noun.head == "kind":
        talk.focus, talk.arrival = Subject(kind=kind_meant(noun, talk.scene, talk.recent, [])), None


def _is_a_preference(talk: Discourse, frame: Frame) -> bool:
    """Whether "ideally" is in the frame or stands alone before it, or "if possible" stands alone after it."""
    beside = [(each, "before") for each in talk.earlier[-1:]] + [(each, "after") for each in talk.later[:1]]
    alone = any(each.clause.tags == {"soft"} and _side_of(each) == side for each, side in beside)
    return alone or frame.has("soft")


def _side_of(preference: Frame) -> str:
    """In "a bed and, if possible, a desk" it stands before what it is about."""
    return "before" if preference.clause.link == "and" else preference.clause.tokens[0].value


def _read(talk: Discourse, frame: Frame) -> None:
    noun = frame.noun
    for token in frame.tokens:
        if token.tag == "need" and not talk.scene.count(token.value) and frame.stance != "reason":
            talk.wish(Add(kind=token.value), Strength.IMPLIED, token.value)
    if noun and read_refusal(talk, frame, noun):
        return
    if noun is None or noun.head in ("it", "one"):
        _about_the_focus(talk, frame)
    elif noun.head in ("room", "room_type"):
        whole_room.about_the_room(talk, frame, noun)
    elif noun.head in ("kind", "owner"):
        _about_an_object(talk, frame, noun)
    elif _is_a_kind_as_text(frame, noun):
        _about_a_kind_as_text(talk, frame, noun)


def _about_the_focus(talk: Discourse, frame: Frame) -> None:
    noun = frame.noun
    if noun is None and talk.arrival and talk.vacancy and frame.has("instead"):
        arrivals.join(talk, talk.vacancy, talk.arrival)
    if (noun is None and frame.has("rest")) or pronouns.is_the_other_one(talk, noun):
        whole_room.about_the_rest(talk, frame)
        return
    subject = pronouns.subject_meant(talk, frame)
    if frame.is_aside:
        if subject and subject.kind and frame.has("length"):
            # In "my alcove is 1.5 m wide", the length is the most that the object may measure.
            frame.tokens = [token for token in frame.tokens if token.tag in ("length", "size", "dimension")]
            describe(talk, frame, subject, Strength.GUESSED)
    elif subject is None or subject.kind is None or (noun is None and _is_of_everything(frame)):
        if frame.successor and (frame.successor.head == "kind" or frame.verb in SWAPS):
            frame.noun, frame.successor = frame.successor, None
            _about_an_object(talk, frame, frame.noun)
        else:
            whole_room.about_nothing_named(talk, frame)
    elif talk.arrival and not frame.successor and not frame.has("number"):
        arrivals.add_to_arrival(talk, frame, talk.arrival)
    elif noun and _wants_one_more(talk, frame, noun, subject.kind):
        talk.wish(Add(kind=subject.kind, count=noun.number or 1), Strength.ASKED, subject.kind)
    else:
        talk.focus = pronouns.narrowed(talk, frame, subject, subject.kind)
        change(talk, frame, talk.focus)


def _is_of_everything(frame: Frame) -> bool:
    """As "no black anywhere" and "nothing black" are."""
    opening = frame.clause.tokens[0].words
    is_sweeping = opening == "nothing" or (opening.startswith(("there should", "there must")) and frame.has("no"))
    is_nothing = is_sweeping and not frame.only_tells and frame.has(*LOOKS) and not frame.has("would", "speaker")
    return is_nothing or frame.has("anywhere") or whole_room.bans_anything(frame)


def _wants_one_more(talk: Discourse, frame: Frame, noun: Noun, kind: str) -> bool:
    """Reads "add another", and "I need one" where the room has none."""
    is_lacking = noun.head == "one" and frame.verb in ("want", "add", "lack") and not talk.scene.count(kind)
    return not frame.has_content and (is_lacking or (noun.determiner == "another" and frame.stance != "remark"))


def _about_an_object(talk: Discourse, frame: Frame, noun: Noun) -> None:
    if noun.head == "owner" and not talk.scene.count(noun.value) and talk.focus:
        change(talk, frame, talk.focus)
    elif noun.lead == "or" and ((noun.polarity == "wanted" and talk.arrival) or _is_a_second_choice(frame, noun)):
        talk.questions.append(f"Only the first was looked for. Should it be the {noun.value} instead?")
    elif whole_room.is_the_exception(frame, noun):
        whole_room.about_all_the_others(talk, frame, noun)
    else:
        if not noun.determiner and noun.number is None and _drops_its_article(talk, frame):
            noun.determiner = "the"
        _seat_at_a_dining_table(talk, frame, frame.successor or noun)
        _about_a_kind(talk, frame, noun, kind_meant(noun, talk.scene, talk.recent, talk.questions))


def _seat_at_a_dining_table(talk: Discourse, frame: Frame, noun: Noun) -> None:
    """A table for six is a dining table, and a new one where the room has none."""
    if noun.value != "table" or frame.stance == "reason" or not says_how_many_sit(frame):
        return
    if any(traits.kind == "table" for _, traits in talk.scene.things("table")):
        return  # The room does not say which sort its table is.
    noun.value = "dining table"
    is_asked = not frame.only_tells and frame.verb not in ("remove", "gone", "keep")
    if is_asked and noun.definite and talk.scene.is_known and not talk.scene.count(noun.value):
        noun.determiner = "a"


def _is_a_second_choice(frame: Frame, noun: Noun) -> bool:
    """As the stool is in "remove the desk or the stool", but not in "I don't need the desk or the stool"."""
    opening = frame.clause.tokens[0]
    return noun.definite and opening.tag in ("remove", "make") and not {"not", "no"} & {*opening.words.split()}


def _drops_its_article(talk: Discourse, frame: Frame) -> bool:
    """Whether a bare noun is the room's own, as in "remove sofa" and "sofa to blue"."""
    if frame.successor or (frame.verb in ("remove", "swap", "gone", "keep") and not frame.has("instead")):
        return True
    is_changed = any(token.tag in LOOKS and token.lead in ("to", "be") for token in frame.tokens)
    return is_changed and not frame.verb and talk.scene.is_known


def _about_a_kind(talk: Discourse, frame: Frame, noun: Noun, kind: str) -> None:
    if talk.arrival and noun.definite and not frame.successor and talk.focus == Subject(kind=noun.value):
        arrivals.add_to_arrival(talk, frame, talk.arrival)
    elif not frame.successor and arrivals.is_new(talk, frame, noun, kind):
        arrivals.bring_in(talk, frame, noun, None)
    else:
        subject = subject_of(frame, kind, talk.scene)
        if talk.focus is None or pronouns.takes_the_focus(talk, frame, kind):
            talk.focus, talk.arrival = subject, None
        change(talk, frame, subject)
        talk.recent.append(kind)


def _is_a_kind_as_text(frame: Frame, noun: Noun) -> bool:
    """Whether a noun outside the vocabulary stands where furniture would: "add a hammock"."""
    if noun.head == "being" or noun.value in table("kin")["no_objects"] or frame.has("state"):
        return False
    if frame.successor:
        return frame.successor.head == "kind" or frame.verb in SWAPS
    if noun.determiner == "my" or noun.lead not in _BEFORE_A_TEXT_KIND:
        return False
    if frame.verb == "add" or noun.lead == "with":
        return True
    if frame.verb == "remove":
        return noun.head == "thing" or noun.is_physical
    return not noun.definite and (noun.head == "thing" or noun.is_physical) and bool(noun.determiner or frame.verb)


def _about_a_kind_as_text(talk: Discourse, frame: Frame, noun: Noun) -> None:
    start, focus, arrival = len(talk.wishes), talk.focus, talk.arrival
    _about_an_object(talk, frame, noun)
    is_plainly_asked = noun.is_physical and (frame.verb or frame.clause.link == "and")
    if noun.head == "unknown" and not frame.successor and not is_plainly_asked:
        # "Add some sparkle" names no object, and stands only if nothing else does.
        talk.focus, talk.arrival = focus or talk.focus, arrival
        for wish in talk.wishes[start:]:
            wish.strength = Strength.GUESSED
