"""Requests about the room at large: its style, its use, and "everything but the bed"."""

from cr_refiner.edits.operations import Count, Remove, Seats, SetRoomType, Subject
from cr_refiner.edits.parser.changes import describe
from cr_refiner.edits.parser.discourse import ROOM, Discourse
from cr_refiner.edits.parser.frames import Frame
from cr_refiner.edits.parser.pronouns import other_than
from cr_refiner.edits.parser.tokens import LOOKS, MOST, Noun, at
from cr_refiner.edits.parser.wishes import Strength

_OF_A_PIECE = ("material", "color", "feature", "length")
_TERSE = frozenset({"style", "mood", "more", "degree", "all", "want", "speaker", "also", "aspect", "soft", "much"})


def about_the_room(talk: Discourse, frame: Frame, noun: Noun) -> None:
    if frame.has("rest") and noun.value == "whole" and not frame.has("area"):
        about_the_rest(talk, frame)
        return
    is_left_alone = (
        frame.verb in ("keep", "fine") or frame.has("rest") or (frame.verb == "fond" and noun.value != "whole")
    )
    if is_left_alone and not frame.has("area"):
        return
    is_a_ban = noun.lead == "in" and not frame.only_tells and frame.has(*LOOKS) and frame.has("no", "not")
    is_a_setting = noun.lead in ("in", "for", "of", "prep", "to") and noun.value != "whole" and not is_a_ban
    if talk.focus and talk.focus.kind and is_a_setting:
        describe(talk, frame, talk.focus)  # "Too big for the room."
        return
    if not frame.only_tells:
        _read_use(talk, frame, noun)
        _read_people(talk, frame, noun)
    is_in_passing = frame.stance == "fragment" and frame.has("noun", "unknown") and not frame.has("style", "area")
    made = describe(talk, frame, ROOM, Strength.SUGGESTED if is_in_passing and talk.scene.is_known else Strength.ASKED)
    for wish in made:
        wish.insistent = noun.value == "whole" or noun.determiner == "all" or not talk.scene.is_known
    if noun.value == "whole" or (made and not frame.only_tells):
        talk.focus, talk.arrival = ROOM, None


def _read_use(talk: Discourse, frame: Frame, noun: Noun) -> None:
    scene, types = talk.scene, talk.scene.vocabulary.room_types
    if noun.value == "any":
        talk.wish(SetRoomType(), Strength.ASKED, None)
    if noun.head != "room_type" or noun.definite or noun.lead in ("like", "for", "in", "of"):
        return
    own = scene.vocabulary.room_type(scene.reference.type) if scene.reference else None
    if own and types.root(own) == types.root(noun.value):
        is_the_point = frame.verb in ("make", "swap") or len(talk.frames) == 1
        if types.is_a(own, noun.value) or not is_the_point:
            return
    # "It will be a nursery, so lose the desk" gives a reason, where "make it a nursery" asks.
    opening = frame.clause.tokens[0]
    is_plain = not scene.is_known or opening.tag in ("make", "swap") or (opening is noun and not talk.earlier)
    strength = Strength.ASKED if is_plain and not frame.has("unknown") else Strength.GUESSED
    talk.wish(SetRoomType(room_type=noun.value), strength, None)


def _read_people(talk: Discourse, frame: Frame, noun: Noun) -> None:
    """Reads "a dining room for six". How many a room of another type is for is not recorded."""
    people = next((token.amount for token in frame.tokens if token.tag == "number" and token.lead == "for"), None)
    if people and "dining" in noun.value:
        seats = Seats(subject=Subject(kind="dining table"), people=int(min(people, MOST)))
        talk.wish(seats, Strength.ASKED, "dining table")
    elif people and noun.head == "room_type":
        talk.decline(frame, Strength.ASKED)


def about_nothing_named(talk: Discourse, frame: Frame) -> None:
    """A style may be the whole room's, but a bare "in leather" is of some piece."""
    first, second = at(frame.tokens, 0), at(frame.tokens, 1)
    is_of_a_piece = any(token.tag in _OF_A_PIECE and token.polarity == "wanted" for token in frame.tokens)
    is_of_a_piece &= talk.scene.is_known and not frame.only_tells and not frame.has("anywhere", "all", "style")
    if (
        talk.focus is None
        and len(frame.tokens) == 2
        and first.tag == "unknown"
        and first.plural
        and second.tag in LOOKS
    ):
        talk.decline(frame, Strength.ASKED)  # Pieces by a name that is not known: "thingies scandi".
    elif talk.focus is None and is_of_a_piece:
        talk.questions += [f'Which piece is "{talk.words_of(frame)}" about?'] * (len(talk.frames) == 1)
        talk.decline(frame, Strength.GUESSED)
    else:
        is_ordered = frame.verb in ("make", "swap") and first.tag not in ("prep", "in", "for")
        is_ordered &= not frame.has("remove", "gone")
        is_plain = (
            is_ordered or first.words == "nothing" or frame.has("anywhere", "area") or frame.clause.tags <= _TERSE
        )
        is_plain |= _is_a_plain_ban(talk, frame)
        describe(talk, frame, ROOM, Strength.ASKED if is_plain else Strength.SUGGESTED)


def _is_a_plain_ban(talk: Discourse, frame: Frame) -> bool:
    """As "no glass" is. In "no more grey, make the sofa blue", the grey is only the sofa's."""
    looks = [token for token in frame.tokens if token.tag in LOOKS]
    kinds = [kind for each in talk.later for kind in each.clause.kinds]
    is_theirs = any(talk.scene.count_with(kind, look.tag, look.value) for kind in kinds for look in looks)
    denials = {"no", "except", "or", "add"} | (set() if talk.scene.is_known else {"not"})
    is_bare = frame.clause.tags - LOOKS <= denials or bans_anything(frame)
    return is_bare and not is_theirs and all(look.polarity == "banned" for look in looks)


def bans_anything(frame: Frame) -> bool:
    """As "remove anything metal" does."""
    is_banned = any(token.words == "anything" and token.polarity == "banned" for token in frame.tokens)
    return is_banned and not frame.only_tells and frame.has(*LOOKS) and not frame.has("except")


def is_the_exception(frame: Frame, noun: Noun) -> bool:
    """As the bed is in "remove everything except the bed"."""
    if noun.lead != "except" or frame.only_tells or not (frame.verb in ("remove", "gone", "swap") or frame.has_content):
        return False
    earlier = (token for token in frame.tokens if token.start < noun.start)
    return any(token.words.startswith(("everything", "all")) or token.value == "whole" for token in earlier)


def about_all_the_others(talk: Discourse, frame: Frame, exception: Noun) -> None:
    scene = talk.scene
    spared = [scene.meanings(exception.value)[0]]
    for later in talk.later:
        if not (later.noun and later.noun.lead == "except"):
            break
        spared.append(scene.meanings(later.noun.value)[0])
        later.noun, later.verb = None, ""
    for token in frame.tokens:
        token.polarity = "wanted" if token.start > exception.start else token.polarity
    _change_all_but(talk, frame, spared)


def about_the_rest(talk: Discourse, frame: Frame) -> None:
    """Reads "make everything else white", and "one chair red and the rest black"."""
    is_changed = frame.verb in ("", "make", "want") and frame.has("comparative", *LOOKS)
    is_ordered = frame.clause.tokens[0].tag in ("remove", "swap") and not frame.has("not")
    if frame.only_tells or not (is_changed or is_ordered) or frame.has("fine", "keep", "match"):
        return
    focus = talk.focus if frame.noun is None or frame.noun.head != "room" else None
    if focus and frame.verb == "remove" and any(isinstance(wish.operation, Count) for wish in talk.wishes[-2:]):
        return  # "Keep two chairs and lose the rest."
    is_one_of_two = any(token.words in ("other", "second") for token in frame.tokens)
    if (focus is None or focus == Subject(kind=focus.kind)) and not is_one_of_two:
        _change_all_but(talk, frame, talk.recent or ([focus.kind] if focus and focus.kind else []))
    elif focus and (other := other_than(focus)):
        if frame.verb == "remove":
            talk.wish(Remove(subject=other), Strength.ASKED, other.kind)
        else:
            describe(talk, frame, other)
    elif focus and is_changed and talk.vacancy and talk.vacancy.kind == focus.kind:
        describe(talk, frame, Subject(kind=focus.kind))
    else:
        talk.decline(frame, Strength.ASKED)


def _change_all_but(talk: Discourse, frame: Frame, spared: list[str]) -> None:
    scene = talk.scene
    others = [kind for kind in scene.furniture() if not any(scene.is_related(kind, each) for each in spared)]
    if not (others and spared) or (frame.verb == "swap" and not frame.has_content):
        talk.decline(frame, Strength.ASKED)
        return
    for kind in others:
        if frame.verb in ("remove", "gone"):
            talk.wish(Remove(subject=Subject(kind=kind)), Strength.ASKED, kind)
        else:
            for wish in describe(talk, frame, Subject(kind=kind)):
                wish.is_withdrawn = wish.strength < Strength.ASKED  # It is so already.
