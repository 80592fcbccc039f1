"""Fills in what a list leaves unsaid: "remove the sofa and the desk", "the sofa and the chairs should be blue"."""

from itertools import pairwise

from cr_refiner.edits.parser.frames import Frame
from cr_refiner.edits.parser.tokens import QUALITIES, Noun, Token

_LIKEWISE = ("same for", "goes for", "same to", "same with", "likewise", "ditto", "ditto for")


def complete(frames: list[Frame]) -> None:
    pairs = list(pairwise(frames))
    for earlier, later in pairs:
        if earlier.noun and later.noun:
            _hand_on_verb(earlier, earlier.noun, later, later.noun)
            _hand_on_looks(earlier, later, later.noun, later is frames[-1])
        elif later.noun:
            _hand_on_place(earlier, later)
    for earlier, later in reversed(pairs):
        if earlier.noun and later.noun and _waits_for_a_predicate(earlier, earlier.noun, later):
            _share_predicate(earlier, later, later.noun)


def _hand_on_verb(earlier: Frame, first: Noun, frame: Frame, noun: Noun) -> None:
    is_listed = frame.clause.link in ("and", "comma") or frame.clause is earlier.clause
    if not is_listed or frame.stance != "fragment" or frame.verb or noun.polarity != "wanted":
        return
    if noun.lead not in ("", "or"):
        return
    is_bare = all(token in noun.modifiers or token.tag in ("also", "unknown") for token in frame.tokens)
    if earlier.verb in ("remove", "keep", "dislike", "fond") or first.polarity != "wanted":
        is_alike = noun.definite or (not noun.determiner and noun.number is None and not frame.has_content)
        inherits = is_bare and is_alike and not frame.successor and not earlier.successor
        if inherits:
            noun.polarity, noun.lead = first.polarity, first.lead
    elif earlier.verb in ("add", "put"):
        inherits = noun.determiner in ("a", "another") or (is_bare and not frame.has_content)
    else:
        inherits = earlier.verb in ("make", "want", "provide") or (
            earlier.verb == "swap" and frame.has("with", "for", "to")
        )
    if inherits:
        frame.verb, frame.stance = earlier.verb, earlier.stance


def _hand_on_looks(earlier: Frame, frame: Frame, noun: Noun, is_last: bool) -> None:
    """Gives the nightstands their colour in "white bed and nightstands" and "and the nightstands too"."""
    if noun.head != "kind" or noun.modifiers or not frame.clause.tags <= {"noun", "also"} or earlier.successor:
        return
    link, ending = frame.clause.link, earlier.clause.tokens[-1]
    if link in ("and", "comma") and ending is earlier.noun and ending.lead == "for" and noun.definite:
        noun.lead = "for"  # "Oak for the bed, the desk and the stool."
    elif link != "and" and not any(token.words.endswith(_LIKEWISE) for token in frame.tokens):
        return
    is_left_over = is_last and ending.tag in QUALITIES and earlier.stance == "request"
    is_also = frame.has("also")
    is_alike = is_also or is_left_over if noun.definite else not noun.determiner and noun.number is None
    if (is_alike and earlier.verb in ("", "make", "want", "put")) or (noun.lead == "for" and not earlier.only_tells):
        handed = QUALITIES | {"relation"} if is_also else QUALITIES
        frame.tokens += [t for t in earlier.tokens if t.tag in handed and t.polarity == "wanted" and not t.described]


def _hand_on_place(earlier: Frame, frame: Frame) -> None:
    """Gives the plant its place in "beside the bed, add a plant"."""
    is_fronted = earlier.stance == "fragment" and earlier.clause.link in ("stop", "and", "but")
    is_a_place = any(token.tag == "relation" and token.value != "facing" for token in earlier.tokens)
    if is_fronted and is_a_place and frame.clause.link == "comma" and not frame.has("relation"):
        frame.tokens, earlier.tokens = frame.tokens + earlier.tokens, []


def _waits_for_a_predicate(frame: Frame, noun: Noun, later: Frame) -> bool:
    is_listed = later.clause.link == "and" or (later.clause.link == "comma" and later.has("shared"))
    is_plain = noun.head == "kind" and noun.determiner != "a" and noun.number is None and noun.polarity == "wanted"
    is_unfinished = frame.clause.tokens[-1] is noun and frame.verb in ("", "make", "want", "swap", "put", "provide")
    return is_listed and is_plain and is_unfinished and not frame.has_content and not frame.has("more", "less")


def _brings_one_thing(frame: Frame) -> bool:
    new = frame.successor
    return not frame.has_content or (new is not None and new.head == "kind" and new.determiner == "a")


def _share_predicate(frame: Frame, later: Frame, other: Noun) -> None:
    if other.head != "kind" or other is not later.clause.tokens[0]:
        return
    shared = [token for token in later.tokens if token not in other.modifiers]
    if frame.verb == "swap" and not shared and other.definite:
        frame.successor = other
    elif frame.verb == "swap" and later.has("with", "for", "by") and _brings_one_thing(later):
        frame.verb = "remove"  # Of "replace the plant and the stool with a piano", the piano takes the second's place.
    elif mutual := next((token for token in shared if token.words.endswith("each other")), None):
        mutual.target, later.tokens = other, []
        frame.tokens, frame.stance = frame.tokens + shared, later.stance
    elif shared:
        frame.tokens += [*shared, Token("shared")]
        frame.verb, frame.stance, frame.successor = later.verb or frame.verb, later.stance, later.successor
