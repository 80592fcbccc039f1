"""Reads the frames in order, and hands each to the part of the grammar that it concerns."""

from itertools import takewhile

from cr_refiner.edits.operations import Add, Remove, Seats, SetRoomType, Subject
from cr_refiner.edits.parser import arrivals
from cr_refiner.edits.parser.changes import change, describe
from cr_refiner.edits.parser.discourse import ROOM, Discourse
from cr_refiner.edits.parser.frames import Frame
from cr_refiner.edits.parser.guesses import guess
from cr_refiner.edits.parser.leftovers import read_leftovers
from cr_refiner.edits.parser.lexicon import table
from cr_refiner.edits.parser.subjects import kind_meant, subject_of
from cr_refiner.edits.parser.tokens import LOOKS, MOST, NOTHING, SWAPS, Noun
from cr_refiner.edits.parser.wishes import Strength

_OTHER = {"left": "right", "right": "left", "largest": "smallest", "smallest": "largest"}
_OF_A_PIECE = ("material", "color", "feature", "length")
_TERSE = frozenset({"style", "mood", "more", "degree", "all", "want", "speaker", "also", "aspect", "soft", "much"})


def read_frames(talk: Discourse) -> None:
    for index, frame in enumerate(talk.frames):
        talk.index, start = index, len(talk.wishes)
        is_a_new_order = frame.verb in ("make", "swap") and frame.noun is not None
        talk.is_correcting |= frame.has("correction") or frame.clause.link == "but" or is_a_new_order
        _read(talk, frame)
        read_leftovers(talk, frame, talk.wishes[start:])
        is_soft = talk.says("soft") and _is_a_preference(talk.frames, talk.index)
        for wish in talk.wishes[start:]:
            wish.setting = frame.clause.kinds
            if is_soft and wish.operation:
                wish.operation = wish.operation.model_copy(update={"soft": True})
    guess(talk)


def _is_a_preference(frames: list[Frame], index: int) -> bool:
    """Whether "ideally" is in the frame or stands alone before it, or "if possible" stands alone after it."""
    beside = [(frames[index - 1], "before")] * (index > 0) + [(each, "after") for each in frames[index + 1 : index + 2]]
    alone = any(each.clause.tags == {"soft"} and each.tokens[0].value == side for each, side in beside)
    return alone or frames[index].has("soft")


def _read(talk: Discourse, frame: Frame) -> None:
    noun = frame.noun
    for token in frame.tokens:
        if token.tag == "need" and not talk.scene.count(token.value) and frame.stance != "reason":
            talk.wish(Add(kind=token.value), Strength.IMPLIED, token.value)
    if noun is None or noun.head in ("it", "one"):
        _about_the_focus(talk, frame)
    elif noun.head in ("room", "room_type"):
        _about_the_room(talk, frame, noun)
    elif noun.head in ("kind", "owner") or _is_a_kind_as_text(frame, noun):
        start = len(talk.wishes)
        focus, arrival = talk.focus, talk.arrival
        _about_an_object(talk, frame, noun)
        if noun.head == "unknown" and not frame.successor and not (noun.is_physical and frame.verb):
            # "Add some sparkle" names no object, and stands only if nothing else does.
            talk.focus, talk.arrival = focus or talk.focus, arrival
            for wish in talk.wishes[start:]:
                wish.strength = (
                    Strength.GUESSED if not noun.is_physical or frame.clause.link != "and" else wish.strength
                )


def _is_a_kind_as_text(frame: Frame, noun: Noun) -> bool:
    """Whether a noun outside the vocabulary stands where furniture would: "add a hammock"."""
    if noun.head == "being" or noun.value in table("kin")["no_objects"] or frame.has("state"):
        return False
    if frame.successor:
        return frame.successor.head == "kind" or frame.verb in ("swap", "substitute")
    if noun.determiner == "my" or noun.lead not in ("add", "put", "remove", "with", "want", "provide", "have", ""):
        return False
    if frame.verb in ("add", "remove") or noun.lead == "with":
        return True
    return not noun.definite and (noun.head == "thing" or noun.is_physical) and bool(noun.determiner or frame.verb)


def _about_the_focus(talk: Discourse, frame: Frame) -> None:
    noun = frame.noun
    if frame.has("instead") and noun is None and talk.arrival and talk.vacancy:
        arrivals.join(talk, talk.vacancy, talk.arrival)
    if frame.has("rest") and noun is None:
        return
    if frame.is_aside:
        _read_space(talk, frame)
        return
    subject = _antecedent(talk, frame) or _named_later(talk, frame) or _hinted_at(talk, frame)
    if subject is None or subject.kind is None or frame.has("anywhere"):
        if frame.successor and (frame.successor.head == "kind" or frame.verb in SWAPS):
            frame.noun, frame.successor = frame.successor, None
            _about_an_object(talk, frame, frame.noun)
        else:
            _about_nothing_named(talk, frame)
    elif talk.arrival and not frame.successor and not frame.has("number"):
        arrivals.add_to_arrival(talk, frame, talk.arrival)
    elif noun and _wants_one_more(talk, frame, noun, subject.kind):
        talk.wish(Add(kind=subject.kind, count=noun.number or 1), Strength.ASKED, subject.kind)
    else:
        picks = noun is not None and noun.head == "one" and noun.definite and bool(noun.modifiers)
        if (noun and noun.determiner == "all") or frame.has("all"):
            subject = Subject(kind=subject.kind)
        elif noun and any(token.words == "other" for token in noun.modifiers) and subject.pick in _OTHER:
            subject = subject.model_copy(update={"pick": _OTHER[subject.pick]})
        elif picks or (noun and noun.partitive):
            subject = subject_of(frame, subject.kind or "", talk.scene)
        talk.focus = subject
        change(talk, frame, talk.focus)


def _wants_one_more(talk: Discourse, frame: Frame, noun: Noun, kind: str) -> bool:
    """Reads "add another", and "I need one" where the room has none."""
    is_lacking = noun.head == "one" and frame.verb in ("want", "add") and not talk.scene.count(kind)
    return (noun.determiner == "another" or is_lacking) and not frame.has_content and frame.stance != "remark"


def _about_nothing_named(talk: Discourse, frame: Frame) -> None:
    """A style may be the whole room's, but a bare "in leather" is of some piece."""
    is_ordered = frame.verb in ("make", "swap") and not frame.has("remove", "gone")
    is_of_a_piece = any(t.tag in _OF_A_PIECE and t.polarity == "wanted" for t in frame.tokens) and not frame.only_tells
    if is_of_a_piece and talk.scene.is_known and talk.focus is None and not frame.has("anywhere", "all", "style"):
        if len(talk.frames) == 1:
            talk.questions.append(f'Which piece is "{talk.words_of(frame)}" about?')
        talk.decline(frame, Strength.GUESSED)
        return
    first, *rest = frame.tokens or [NOTHING]
    if talk.focus is None and first.tag == "unknown" and first.plural and [t.tag in LOOKS for t in rest] == [True]:
        talk.decline(frame, Strength.ASKED)  # Some piece by a name that is not known: "thingies scandi".
        return
    is_plain = is_ordered or frame.has("anywhere", "area") or frame.clause.tags <= _TERSE
    describe(talk, frame, ROOM, Strength.ASKED if is_plain else Strength.SUGGESTED)


def _antecedent(talk: Discourse, frame: Frame) -> Subject | None:
    """The focus, unless the last clause also named something that agrees better with "it" or "they"."""
    if talk.focus is None:
        # Named only in passing: "I bang my knees under the desk, it's so low".
        return next((Subject(kind=kind) for kind in talk.kinds_named_before(frame.clause.tokens[0])), None)
    if frame.noun is None or frame.noun.head != "it" or talk.arrival:
        return talk.focus
    anchors = [talk.scene.meanings(token.target.value)[0] for token in frame.tokens if token.target]
    if talk.focus.kind in anchors:  # "It" cannot stand beside itself.
        return next(
            (Subject(kind=kind) for kind in talk.kinds_named_before(frame.noun) if kind not in anchors), talk.focus
        )
    is_plural = frame.noun.words in ("they", "them")
    named = next((each.clause.nouns for each in reversed(talk.earlier) if each.clause.nouns), [])
    agreeing = [talk.scene.meanings(noun.value, noun.plural)[0] for noun in named if noun.plural == is_plural]
    agreeing = [kind for kind in agreeing if talk.scene.count(kind)]
    if not agreeing or any(talk.scene.is_related(kind, talk.focus.kind) for kind in agreeing):
        return talk.focus
    return Subject(kind=agreeing[0]) if len(named) > 1 else talk.focus


def _named_later(talk: Discourse, frame: Frame) -> Subject | None:
    """The object of "in blue please, the sofa": one named next, of which nothing else is asked."""
    if not frame.has_content and not frame.has("number"):
        return None
    for later in talk.later:
        if later.noun and later.noun.head == "kind":
            kind = kind_meant(later.noun, talk.scene, talk.recent, [])
            is_free = (frame.has("length") or not later.has_content) and later.verb not in (
                "remove",
                "add",
                "gone",
                "keep",
            )
            return Subject(kind=kind) if is_free and talk.scene.count(kind) else None
    return None


def _hinted_at(talk: Discourse, frame: Frame) -> Subject | None:
    """The bed, in "a four poster please" and in "I need a ladder to get into bed"."""
    kinds = [table("kin")["owners"].get(token.value) for token in frame.tokens if token.tag == "feature"]
    if frame.has("cure", "size", "comparative", "length"):
        kinds += [
            token.value for each in (*talk.earlier, frame, *talk.later) for token in each.tokens if token.tag == "hint"
        ]
    return next((Subject(kind=kind) for kind in kinds if kind and talk.scene.count(kind)), None)


def _read_space(talk: Discourse, frame: Frame) -> None:
    """In "my alcove is 1.5 m wide", the length is the most that the object spoken of may measure."""
    if frame.has("length") and (subject := talk.focus or _named_later(talk, frame)) and subject.kind:
        frame.tokens = [token for token in frame.tokens if token.tag in ("length", "size", "dimension")]
        describe(talk, frame, subject, Strength.GUESSED)


def _about_the_room(talk: Discourse, frame: Frame, noun: Noun) -> None:
    if (frame.verb in ("keep", "fine", "fond") or frame.has("rest")) and not frame.has("area"):
        return
    if talk.focus and talk.focus.kind and noun.lead in ("in", "for", "of", "prep", "to") and noun.value != "whole":
        describe(talk, frame, talk.focus)
        return
    is_asked = not frame.only_tells
    scene = talk.scene
    if noun.head == "room_type" and is_asked and not noun.definite and noun.lead not in ("like", "for", "in", "of"):
        own = scene.vocabulary.room_type(scene.reference and scene.reference.type)
        is_other_use = not own or scene.vocabulary.room_types.root(own) != scene.vocabulary.room_types.root(noun.value)
        is_narrower = bool(own) and not scene.vocabulary.room_types.is_a(own or "", noun.value)
        if is_other_use or (is_narrower and (frame.verb in ("make", "swap") or len(talk.frames) == 1)):
            # "It will be a nursery, so lose the desk" gives a reason, where "make it a nursery" asks.
            opening = frame.clause.tokens[0]
            is_plain = (
                not scene.is_known or opening.tag in ("make", "swap") or (opening is noun and frame is talk.frames[0])
            )
            talk.wish(
                SetRoomType(room_type=noun.value),
                Strength.ASKED if is_plain and not frame.has("unknown") else Strength.GUESSED,
                None,
            )
    elif noun.value == "any" and is_asked:
        talk.wish(SetRoomType(), Strength.ASKED, None)
    if is_asked and any(token.lead == "for" and token.tag == "number" for token in frame.tokens):
        if "dining" in noun.value:
            people = next(int(min(token.amount, MOST)) for token in frame.tokens if token.tag == "number")
            talk.wish(Seats(subject=Subject(kind="dining table"), people=people), Strength.ASKED, "dining table")
        else:
            talk.decline(frame, Strength.ASKED)
    made = describe(talk, frame, ROOM)
    for wish in made:
        wish.insistent = noun.value == "whole" or noun.determiner == "all" or not scene.is_known
    if noun.value == "whole" or (made and is_asked):
        talk.focus, talk.arrival = ROOM, None


def _about_an_object(talk: Discourse, frame: Frame, noun: Noun) -> None:
    scene = talk.scene
    if noun.head == "owner" and not scene.count(noun.value) and talk.focus:
        change(talk, frame, talk.focus)
        return
    if noun.lead == "or" and noun.polarity == "wanted" and talk.arrival:
        talk.questions.append(f"Only the first was looked for. Should it be the {noun.value} instead?")
        return
    if _is_the_exception(frame, noun):
        _about_all_the_others(talk, frame, noun)
        return
    is_named = frame.successor is not None or frame.verb in ("remove", "swap", "gone", "keep")
    is_named |= (
        not frame.verb and any(t.tag in LOOKS and t.lead in ("to", "be") for t in frame.tokens) and scene.is_known
    )
    if is_named and not noun.determiner and noun.number is None and (frame.successor or not frame.has("instead")):
        noun.determiner = "the"
    kind = kind_meant(noun, scene, talk.recent, talk.questions)
    if talk.arrival and noun.definite and not frame.successor and talk.focus and talk.focus.kind == noun.value:
        arrivals.add_to_arrival(talk, frame, talk.arrival)
    elif not frame.successor and arrivals.is_new(talk, frame, noun, kind):
        arrivals.bring_in(talk, frame, noun, None)
    else:
        subject = subject_of(frame, kind, scene)
        if talk.focus is None or _takes_the_focus(talk, frame, kind):
            talk.focus, talk.arrival = subject, None
        change(talk, frame, subject)
        talk.recent.append(kind)


def _is_the_exception(frame: Frame, noun: Noun) -> bool:
    """As the bed is in "remove everything except the bed"."""
    of_all = any(
        t.words.startswith(("everything", "all")) or t.value == "whole" for t in frame.tokens if t.start < noun.start
    )
    asks = frame.verb in ("remove", "gone") or frame.has_content
    return noun.lead == "except" and of_all and asks and not frame.only_tells


def _about_all_the_others(talk: Discourse, frame: Frame, exception: Noun) -> None:
    spared = [talk.scene.meanings(exception.value)[0]]
    for later in talk.later:
        if not (later.noun and later.noun.lead == "except"):
            break
        spared.append(talk.scene.meanings(later.noun.value)[0])
        later.noun, later.verb = None, ""
    others = [kind for kind in talk.scene.furniture() if not any(talk.scene.is_related(kind, each) for each in spared)]
    for token in frame.tokens:
        token.polarity = "wanted" if token.start > exception.start else token.polarity
    for kind in others:
        if frame.verb in ("remove", "gone"):
            talk.wish(Remove(subject=Subject(kind=kind)), Strength.ASKED, kind)
        else:
            for wish in describe(talk, frame, Subject(kind=kind)):
                wish.is_withdrawn = wish.strength < Strength.ASKED  # It is so already.
    if not others:
        talk.decline(frame, Strength.ASKED)


def _takes_the_focus(talk: Discourse, frame: Frame, kind: str) -> bool:
    """A reason, or a remark's second object, leaves "it" as it was."""
    if frame.stance == "reason":
        sentence = takewhile(lambda each: each.clause.link != "stop", (frame, *reversed(talk.earlier)))
        return (
            not any(each.clause.nouns for each in talk.earlier[-len(list(sentence)) :]) and talk.scene.count(kind) > 0
        )
    if frame.stance != "remark":
        return True
    is_first = not frame.clause.nouns or frame.clause.nouns[0] is frame.noun
    has_looks = any(token.tag in LOOKS for token in frame.tokens)
    return (is_first or has_looks) and (not talk.scene.is_known or talk.scene.count(kind) > 0)
