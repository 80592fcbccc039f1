"""What a noun that is no subject says about the subject: "a taller one", "with sliding doors"."""

from dataclasses import replace

from cr_refiner.edits.parser.lexicon import table
from cr_refiner.edits.parser.tokens import FOREIGN, LOOKS, QUALITIES, Noun, Token
from cr_refiner.rooms.vocabulary import Vocabulary
from cr_refiner.rooms.words import singular

_BEFORE_A_CHOICE = ("in", "with", "to", "for", "be", "provide", "want")
_ASKING_FOR_A_PART = ("with", "have", "on", "without", "want", "add", "provide")


def modifiers_of(noun: Noun) -> list[Token]:
    """An unknown word among them is an epithet: the crackling of "a crackling fire"."""
    for modifier in noun.modifiers:
        if modifier.tag == "unknown":
            modifier.tag = "epithet"
        elif modifier.tag == "matching":
            modifier.tag = "match"
    return list(noun.modifiers)


def qualities_in(noun: Noun, vocabulary: Vocabulary) -> list[Token]:
    """The tokens that stand for the noun in its frame."""
    if noun.head == "part":
        return _qualities_of_part(noun, vocabulary)
    if noun.head == "one":
        return modifiers_of(noun)
    if noun.words == "side" and noun.lead == "on":  # "A bit on the large side."
        return [replace(token, described=False, lead="is") for token in noun.modifiers if token.tag in QUALITIES]
    if noun.head in FOREIGN and noun.lead in ("with", "have", "without") and noun.determiner != "my":
        is_a_detail = noun.head == "thing" or noun.is_physical
        return [_as_token("detail", noun.head, noun) if is_a_detail else noun]
    if (
        noun.head in ("abstract", "unknown")
        and not (noun.definite or noun.is_physical)
        and noun.lead not in ("like", "for", "of", "prep")
    ):
        passed_on = QUALITIES if singular(noun.words) in table("kin")["stand_ins"] else LOOKS
        return [noun, *(modifier for modifier in noun.modifiers if modifier.tag in passed_on)]
    if noun.head in ("abstract", "unknown") and not noun.is_physical and noun.lead in _BEFORE_A_CHOICE:
        return [noun, *(modifier for modifier in noun.modifiers if modifier.tag in LOOKS)]
    return [noun]


def _qualities_of_part(noun: Noun, vocabulary: Vocabulary) -> list[Token]:
    """A marble top makes a marble table, but brass legs only put the word brass in its description."""
    part = singular(noun.words)
    qualities = [token for token in modifiers_of(noun) if token.tag in QUALITIES or token.tag in ("epithet", "or")]
    is_told_apart = any(token.tag in QUALITIES for token in qualities)
    for token in qualities:
        if token.tag in ("material", "color") and part in vocabulary.parts:
            token.tag, token.value = "feature", token.value.split()[-1]
        elif token.tag == "epithet" and not token.described and not is_told_apart:
            token.tag = "detail"
    is_asked = not noun.definite and (noun.lead in _ASKING_FOR_A_PART or noun.determiner == "no")
    if qualities or not is_asked or part in table("kin")["always_there"]:
        return qualities
    return [_as_token("feature", part, noun)]


def _as_token(tag: str, value: str, noun: Noun) -> Token:
    token = Token(tag, value, noun.start, noun.end, noun.words)
    token.polarity, token.lead, token.is_denied_outright = noun.polarity, noun.lead, True
    return token
