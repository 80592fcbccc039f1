"""Things that the room does not have yet: additions, and replacements for what it has."""

from cr_refiner.edits.operations import (
    Add,
    Avoid,
    Count,
    Limit,
    Looks,
    Move,
    Operation,
    Placement,
    Remove,
    Replace,
    Seats,
    SetLooks,
    Subject,
)
from cr_refiner.edits.parser.counts import count_wishes
from cr_refiner.edits.parser.discourse import RECALL, Discourse, strength_of
from cr_refiner.edits.parser.frames import Frame
from cr_refiner.edits.parser.likeness import read_likeness
from cr_refiner.edits.parser.looks import as_looks, ask_about_shades
from cr_refiner.edits.parser.places import read_places
from cr_refiner.edits.parser.sizes import size_wishes
from cr_refiner.edits.parser.tokens import LOOKS, MOST, Noun, Token
from cr_refiner.edits.parser.wishes import Strength, Wish, overlaid


def is_new(talk: Discourse, frame: Frame, noun: Noun, kind: str) -> bool:
    """Whether the noun is something to bring in, and not one of the room's own objects."""
    scene = talk.scene
    is_absent = not scene.count(kind)
    if noun.lead == "old" or frame.verb in ("remove", "gone"):
        return False
    if noun.polarity != "wanted" or frame.verb == "dislike":
        # "There's no piano" misses one, where the room has none.
        is_missed = (
            talk.text[noun.end : noun.end + 1] in ("?", "!")
            or frame.stance != "fragment"
            or noun.number == 1
            or frame.has("unknown", "have")
            or (noun.lead == "without" and talk.says("is"))
        ) and not noun.definite
        return is_missed and (is_absent if scene.is_known else frame.has("there_is"))
    if noun.definite or noun.partitive:
        return (
            scene.is_known
            and is_absent
            and frame.verb in ("add", "want", "provide", "put", "lack")
            and not frame.has_content
        )
    states_a_total = noun.number is not None and any(
        t.tag == "only" or (t.tag == "add" and "there" in t.words) or t.words.endswith("total") for t in frame.tokens
    )
    if states_a_total and not is_absent and noun.determiner != "another":
        return False  # "Let there be two sofas."
    is_resized = (
        not is_absent and frame.has_content and frame.clause.tokens[0].words in ("+", "plus") and not noun.determiner
    )
    if noun.determiner == "another" or (frame.verb == "add" and not frame.has("swap", "many") and not is_resized):
        return is_absent or not frame.has("instead") or talk.vacancy is not None
    if is_absent and not scene.is_known:
        is_compared = frame.has("comparative")
        is_introduced = bool(noun.determiner) or noun.lead == "with" or any(t.tag == "match" for t in noun.modifiers)
        return not is_compared and (is_introduced or not frame.has_content)
    if is_absent:
        return True
    if noun.determiner != "a":
        return False
    if frame.has("instead", "there") and talk.vacancy:
        return not scene.is_related(talk.vacancy.kind, kind)
    is_placed = any(
        token.target and token.target.head == "kind" and token.tag == "relation" and token.value != "either_side"
        for token in frame.tokens
    )
    is_its_own = scene.count(kind) == 1 and (frame.has("length", *LOOKS) or scene.is_one_to_a_room(kind))
    is_extra = frame.verb in ("put", "there_is") or (is_placed and not is_its_own)
    return is_extra and frame.stance != "remark" and not frame.has("comparative")


def bring_in(talk: Discourse, frame: Frame, noun: Noun, old: Subject | None) -> None:
    """An addition, or the successor of `old` or of whatever has just made way for it."""
    kind, strength = noun.value, _strength(talk, frame, noun)
    if noun.head == "being":
        talk.decline(frame, Strength.ASKED)
        return
    if kind == "chair" and noun.plural and talk.scene.count("dining table"):
        kind = "dining chair"
    looks = _looks(talk, frame, noun)
    place = _place(talk, frame, kind, needs_anchor=old is not None)
    if old is None and (strength > Strength.GUESSED or talk.scene.vocabulary.role(kind) == "furniture"):
        old = _predecessor(talk, frame, noun)
    operation: Operation
    if old is None and noun.number and frame.has("bound", "than") and frame.verb != "add" and not looks:
        talk.wishes += count_wishes(frame, Subject(kind=kind), talk.scene)
        talk.focus, talk.arrival = Subject(kind=kind), None
        return
    if old is None and _is_a_total(talk, frame, noun) and not looks and not place:
        total = min(talk.scene.count(kind) + (noun.number or 0), MOST)
        operation = Count(subject=Subject(kind=kind), at_least=total, at_most=total)
    elif old is None:
        operation = Add(kind=kind, looks=looks, count=noun.number or 1, place=place)
    else:
        operation = Replace(subject=old, kind=kind, looks=looks, count=noun.number if noun.number != 1 else None)
        strength = strength if frame.stance == "reason" else max(strength, Strength.SUGGESTED)
    wish = talk.wish(operation, strength, old.kind if old else kind)
    ask_about_shades(talk, frame)
    _ban(talk, [token for token in frame.tokens if _is_banned(token, noun)], kind, strength)
    if frame.has("match") and not looks and not frame.only_tells and not talk.scene.count(kind):
        read_likeness(talk, frame, Subject(kind=kind), Strength.ASKED)
    wish.insistent = noun.polarity != "wanted" or frame.verb == "lack"
    if strength > Strength.GUESSED or talk.focus is None:
        talk.focus, talk.arrival = Subject(kind=kind), wish
        talk.recent.append(kind)
    if old is not None and place and place.anchor != old.kind:
        talk.wish(Move(subject=Subject(kind=kind), place=place), strength, kind)
    _read_size(talk, frame, kind, is_compared=old is not None)


def _ban(talk: Discourse, looks: list[Token], kind: str, strength: Strength) -> None:
    if looks:
        talk.wish(Avoid(subject=Subject(kind=kind), looks=as_looks(looks, talk.scene.vocabulary)), strength, None)


def _is_a_total(talk: Discourse, frame: Frame, noun: Noun) -> bool:
    """Whether the number is meant exactly: two more chairs for a room with four are six, and not eight."""
    return (noun.number or 0) > 1 and talk.scene.is_known and noun.head == "kind" and not frame.has("bound", "than")


def _strength(talk: Discourse, frame: Frame, noun: Noun) -> Strength:
    is_furniture = talk.scene.is_main_furniture(noun.value)
    if frame.stance == "remark" or (noun.polarity != "wanted" and not is_furniture):
        is_missed = noun.polarity != "wanted" or frame.verb == "lack"
        is_dreamt_of = (noun.determiner == "a" or (noun.plural and not noun.determiner)) and noun.lead in (
            "",
            "is",
            "with",
            "for",
            "of",
            "in",
        )
        is_dreamt_of &= (noun.lead != "is" and noun.determiner == "a") or noun in frame.clause.nouns[
            :1
        ]  # Not "the bed is a sofa".
        return Strength.IMPLIED if is_furniture and (is_missed or is_dreamt_of) else Strength.GUESSED
    is_in_passing = not is_furniture and noun.lead not in ("add", "put", "want", "provide", "there_is", "have", "with")
    return Strength.GUESSED if is_in_passing and frame.has("unknown") and not frame.successor else strength_of(frame)


def _looks(talk: Discourse, frame: Frame, noun: Noun) -> Looks:
    wanted = [
        token for token in frame.tokens
        if token.tag in LOOKS and not _is_banned(token, noun)
        and (token in noun.modifiers or (token.polarity == "wanted" and not token.described))
    ]  # fmt: skip
    return as_looks(wanted, talk.scene.vocabulary)


def _is_banned(token: Token, noun: Noun) -> bool:
    is_denied = token.polarity == "banned" and token.is_denied_outright and noun.polarity == "wanted"
    return token.tag in LOOKS and is_denied and not token.described


def _place(talk: Discourse, frame: Frame, kind: str, needs_anchor: bool = False) -> Placement | None:
    if not frame.has("relation"):
        return None
    places = [place for place in read_places(talk, frame, kind, is_new=True) if place.strength > Strength.GUESSED]
    return next((place.placement for place in reversed(places) if place.token.target or not needs_anchor), None)


def _read_size(talk: Discourse, frame: Frame, kind: str, is_compared: bool = False) -> None:
    """A length is required. "A large plant" is a preference, and "a smaller single" only says what singles are."""
    if frame.has("seats", "for"):
        seating = count_wishes(frame, Subject(kind=kind), talk.scene)
        for wish in seating:
            if isinstance(wish.operation, Seats):
                is_ordered = frame.verb in ("add", "swap")
                talk.wish(wish.operation, Strength.ASKED if is_ordered else wish.strength, kind)
    if not frame.has("length", "size"):
        return
    for wish in size_wishes(talk, frame, Subject(kind=kind)):
        if isinstance(wish.operation, Limit):
            talk.wishes.append(wish)
        elif wish.operation and wish.strength == Strength.ASKED and not is_compared:
            talk.wish(wish.operation.model_copy(update={"soft": True}), Strength.ASKED, kind)


def _predecessor(talk: Discourse, frame: Frame, noun: Noun) -> Subject | None:
    """What the new thing replaces, where the clause itself does not say."""
    vacancy, scene, kind = talk.vacancy, talk.scene, noun.value
    is_extra = frame.verb == "add" or frame.has("also") or noun.determiner == "another"
    replaces = frame.has("instead") or frame.verb in ("swap", "substitute")
    if vacancy and isinstance(vacancy.operation, Remove) and not scene.is_related(vacancy.kind, kind):
        does_its_job = scene.is_alike(vacancy.kind, kind) and not frame.has("also")
        comes_in = not frame.verb and "in" in (frame.clause.tokens[0].tag, frame.clause.tokens[-1].tag)
        is_its_spot = comes_in or frame.has("there")
        is_the_remedy = vacancy.strength < Strength.ASKED and not is_extra and frame.clause.link != "and"
        if (
            replaces
            or is_its_spot
            or vacancy.insistent
            or does_its_job
            or (is_the_remedy and not frame.has("relation"))
        ):
            vacancy.is_withdrawn, talk.vacancy = True, None
            return vacancy.operation.subject
    focus = None if talk.arrival else talk.focus
    if focus and focus.kind and scene.count(focus.kind) and not scene.is_related(focus.kind, kind):
        is_settled = any(wish.kind == focus.kind and wish.strength == Strength.ASKED for wish in talk.wishes[-RECALL:])
        if not is_settled and (replaces or (not is_extra and scene.is_alike(focus.kind, kind))):
            return focus
    is_placed = frame.verb == "put" or frame.has("relation")
    sibling = scene.sibling(kind) if replaces or not (is_extra or is_placed) else None
    if sibling is None and replaces:
        sibling = next((each for each in scene.alike(kind) if scene.count(each)), None)
    return Subject(kind=sibling) if sibling else None


def join(talk: Discourse, vacancy: Wish, arrival: Wish) -> None:
    """Makes one replacement of a removal and an addition: "bar stools, not dining chairs"."""
    gone, new = vacancy.operation, arrival.operation
    if isinstance(gone, Remove) and isinstance(new, Add) and new.place is None:
        count = new.count if new.count > 1 else None
        arrival.operation = Replace(subject=gone.subject, kind=new.kind, looks=new.looks, count=count)
        arrival.kind, arrival.strength = vacancy.kind, max(arrival.strength, vacancy.strength)
        vacancy.is_withdrawn, talk.vacancy = True, None


def add_to_arrival(talk: Discourse, frame: Frame, arrival: Wish) -> None:
    """Makes one addition of "add a desk, make it oak, and put it by the window"."""
    operation = arrival.operation
    if isinstance(operation, Count) and (kind := operation.subject.kind) and frame.has("relation", *LOOKS):
        # A total says nothing of the new ones' looks or place.
        operation = Add(kind=kind, count=max(1, operation.at_least - talk.scene.count(kind)))
    if not isinstance(operation, Add | Replace) or frame.only_tells:
        return
    looks = _wanted(talk, frame)
    if frame.has("soft"):
        if looks:
            talk.wish(SetLooks(subject=Subject(kind=operation.kind), looks=looks), Strength.ASKED, operation.kind)
        return
    if frame.has("match") and not looks and not talk.scene.count(operation.kind):
        read_likeness(talk, frame, Subject(kind=operation.kind), Strength.ASKED)
    if not looks:
        banned = [t for t in frame.tokens if t.tag in LOOKS and t.polarity == "banned" and t.is_denied_outright]
        _ban(talk, banned, operation.kind, Strength.ASKED)
    _give_to_all(talk, frame)
    under, over = (operation.looks, looks) if talk.is_correcting else (looks, operation.looks)
    update: dict[str, object] = {"looks": overlaid(under, over)}
    if place := _place(talk, frame, operation.kind):
        if isinstance(operation, Add):
            update["place"] = place
        else:
            talk.wish(Move(subject=Subject(kind=operation.kind), place=place), Strength.ASKED, operation.kind)
    arrival.operation = operation.model_copy(update=update)
    if frame.verb in ("add", "put", "want", "provide"):
        arrival.strength = Strength.ASKED
    _read_size(talk, frame, operation.kind)
    if frame.has("comparative") and frame.verb == "make" and not frame.has("length"):
        talk.wishes += size_wishes(talk, frame, Subject(kind=operation.kind))


def _wanted(talk: Discourse, frame: Frame) -> Looks:
    wanted = [token for token in frame.tokens if token.tag in LOOKS and token.polarity == "wanted"]
    return as_looks(wanted, talk.scene.vocabulary)


def _give_to_all(talk: Discourse, frame: Frame) -> None:
    """Reads "a chair and a desk, both in oak"."""
    if frame.has("all") or (frame.noun and frame.noun.determiner == "all"):
        for wish in talk.wishes[-RECALL:]:
            if isinstance(wish.operation, Add):
                looks = overlaid(_wanted(talk, frame), wish.operation.looks)
                wish.operation = wish.operation.model_copy(update={"looks": looks})
