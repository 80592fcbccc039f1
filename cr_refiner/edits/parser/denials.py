"""A "not" that denies the verb and no quality: "it needn't be grey", "don't add a rug", "don't replace the bed"."""

from itertools import pairwise

from cr_refiner.edits.operations import Count, Keep, Remove, Subject
from cr_refiner.edits.parser.discourse import Discourse
from cr_refiner.edits.parser.frames import Frame
from cr_refiner.edits.parser.tokens import BREAKS, SIZES, Noun, Token, at
from cr_refiner.edits.parser.wishes import Strength

_DUTIES = ("have to", "need to", "necessarily")
_NOT_NEEDED = ("not need", "no longer need", "no longer needs", "not required")


def move_denials(tokens: list[Token]) -> list[Token]:
    """Rewords "neither the bed nor the desk should be black" as "the bed and the desk should not be black"."""
    for index, token in enumerate(tokens):
        if not (isinstance(token, Noun) and token.determiner == "no" and at(tokens, index - 1).tag in BREAKS | {""}):
            continue
        has_a_partner = at(tokens, index + 1).words == "nor"
        verb = index + (3 if has_a_partner else 1)
        if at(tokens, verb).tag == "should" and at(tokens, verb + 1).tag in ("be", "have"):
            token.determiner = "the"
            if has_a_partner:
                tokens[index + 1].tag = "and"
            tokens.insert(verb + 1, Token("not", start=tokens[verb].end, end=tokens[verb].end))
    return tokens


def is_waived(frame: Frame) -> bool:
    """Whether it only lifts a demand. "It needn't be so tall" and "needn't be there" do complain."""
    tokens, tags = frame.clause.tokens, frame.clause.tags
    if "no_matter" not in tags and not any(_waives(tokens, index) for index in range(len(tokens) - 1)):
        return False
    is_compared = any(second.tag in SIZES and first.tag in ("as", "the", "noun") for first, second in pairwise(tokens))
    return not is_compared and tags.isdisjoint(("too", "than", "there", "fine", "keep"))


def _waives(tokens: list[Token], index: int) -> bool:
    first, second = tokens[index], tokens[index + 1]
    if first.tag in ("not", "no"):
        return second.words.replace("has", "have").replace("needs", "need") in _DUTIES
    if first.words.endswith(_NOT_NEEDED):
        return second.tag in ("be", "to", "have") or (second.tag == "noun" and at(tokens, index + 2).tag == "be")
    return first.words == "need" and second.tag == "not"


def read_refusal(talk: Discourse, frame: Frame, noun: Noun) -> bool:
    """Reads an order not to add, move or replace the noun. False leaves the frame to the rest of the grammar."""
    verb = _refused_verb(frame)
    if (
        noun.definite
        and not frame.successor
        and (verb in ("swap", "put") or _forbids_a_goal(frame))
        and frame.has_content
    ):
        for token in frame.tokens:  # In "don't move it to the corner", the "to" does not end the ban.
            token.polarity, token.is_denied_outright = "banned", True
        frame.verb = "make"
        return False
    if not verb:
        return False
    scene = talk.scene
    kind = scene.meanings(noun.value, noun.plural)[0] if noun.definite else noun.value
    subject, have = Subject(kind=kind), scene.count(kind)
    if noun.head == "it" and verb == "swap" and talk.focus and talk.focus.kind:
        talk.wish(Keep(subject=talk.focus), Strength.ASKED, talk.focus.kind)
        return True
    if noun.head != "kind":
        if noun.head != "room_type" or verb != "swap":
            return False
        talk.decline(frame, Strength.SUGGESTED)
        return True
    if noun.definite and verb in ("swap", "put"):
        talk.wish(Keep(subject=subject), Strength.ASKED, kind)
    elif noun.definite or (verb == "want" and have and noun.determiner != "another" and not noun.number):
        return False
    elif frame.has_content or noun.number:
        talk.decline(frame, Strength.SUGGESTED, kind)
    else:
        talk.wish(Count(subject=subject, at_most=have) if have else Remove(subject=subject), Strength.ASKED, kind)
    talk.focus, talk.arrival = subject, None
    return True


def _forbids_a_goal(frame: Frame) -> bool:
    """Whether "don't move" or "don't change", which alone would keep the piece, goes on to say where or to what."""
    is_forbidding = any(token.tag == "keep" and token.words.startswith("do not") for token in frame.tokens)
    return is_forbidding and any(t.tag == "to" or t.words.startswith(("to ", "into ", "away")) for t in frame.tokens)


def _refused_verb(frame: Frame) -> str:
    """The tag of the verb in "don't add", "I don't want to move", "must not be swapped" or "don't want it moved"."""
    tokens = frame.clause.tokens
    if frame.stance != "request" or "not" not in frame.clause.tags:
        return ""
    index = next(index for index, token in enumerate(tokens) if token.tag == "not")
    if at(tokens, index - 1).tag not in ("", "speaker", "make", "should"):
        return ""
    verb = next((token for token in tokens[index + 1 :] if token.tag not in ("want", "to", "be", "noun")), None)
    if verb and verb.tag in ("add", "put", "swap"):
        return verb.tag
    is_unwanted = at(tokens, index + 1).tag == "want" and at(tokens, index + 2) is frame.noun and not frame.successor
    return "want" if is_unwanted else ""
