"""A "not" that denies the verb and no quality: "it needn't be grey", "don't add a rug", "don't replace the bed"."""

from itertools import pairwise

from cr_refiner.edits.operations import Count, Keep, Remove, Subject
from cr_refiner.edits.parser.discourse import Discourse
from cr_refiner.edits.parser.frames import Frame
from cr_refiner.edits.parser.tokens import BREAKS, SIZES, Noun, Token, at
from cr_refiner.edits.parser.wishes import Strength

_DUTIES = ("have to", "need to")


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
    tokens = frame.clause.tokens
    if "no_matter" not in frame.clause.tags and not any(_waives(*pair) for pair in pairwise(tokens)):
        return False
    is_measured_against_now = any(
        second.tag in SIZES and first.tag in ("as", "the", "noun") for first, second in pairwise(tokens)
    )
    return not is_measured_against_now and frame.clause.tags.isdisjoint(("too", "than", "there", "fine", "keep"))


def _waives(first: Token, second: Token) -> bool:
    if first.tag in ("not", "no"):
        return second.words.replace("has", "have").replace("needs", "need") in _DUTIES
    if first.tag == "remove":
        return first.words in ("do not need", "does not need", "no longer needs") and second.tag in ("be", "to", "have")
    return first.words == "need" and second.tag == "not"


def read_refusal(talk: Discourse, frame: Frame, noun: Noun) -> bool:
    """Reads an order not to add or replace the noun, and says whether it was one."""
    if frame.stance != "request" or noun.polarity != "banned" or frame.successor or not _is_refused(frame, noun):
        return False
    scene = talk.scene
    kind = scene.meanings(noun.value, noun.plural)[0] if noun.definite else noun.value
    subject, have = Subject(kind=kind), scene.count(kind)
    is_about_a_number = noun.determiner == "another" or noun.number is not None
    if noun.lead == "swap" and noun.definite and not frame.has_content:
        talk.wish(Keep(subject=subject), Strength.ASKED, kind)
    elif noun.lead == "swap" or noun.definite or (noun.lead == "want" and have and not is_about_a_number):
        return False
    elif frame.has_content or noun.number:
        talk.decline(frame, Strength.SUGGESTED, kind)
    else:
        talk.wish(Count(subject=subject, at_most=have) if have else Remove(subject=subject), Strength.ASKED, kind)
    talk.focus, talk.arrival = subject, None
    return True


def _is_refused(frame: Frame, noun: Noun) -> bool:
    tokens = frame.clause.tokens
    index = next((index for index, token in enumerate(tokens) if token is noun), 0)
    opener, denial, verb = (at(tokens, index - back) for back in (3, 2, 1))
    return denial.tag == "not" and verb.tag in ("add", "put", "want", "swap") and opener.tag in ("", "speaker", "make")
