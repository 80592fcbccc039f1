"""Gathers noun phrases: "one of the two big grey armchairs" becomes one token."""

from cr_refiner.edits.parser.spelling import class_of, is_english
from cr_refiner.edits.parser.tokens import (
    BREAKS,
    COMMANDS,
    DETERMINERS,
    HEADS,
    LOOKS,
    MOST,
    QUALITIES,
    WISHES,
    Noun,
    Token,
    at,
)

_MODIFIERS = QUALITIES | {"praise", "tint", "free", "pick", "degree", "much", "unknowable", "state", "matching"}
_JOINS = frozenset({"comma", "and", "or"})
_OPENERS = (
    DETERMINERS
    | _MODIFIERS
    | HEADS
    | {"number", "unknown", "it", "abstract", "length", "more", "less", "different", "exact"}
)
_BEFORE_BARE_NOUN = COMMANDS | WISHES | {"with", "for", "to", "without", "have", "of", "in", "old"}
_LONGEST = 14


def gather_nouns(tokens: list[Token]) -> list[Token]:
    gathered: list[Token] = []
    index = 0
    while index < len(tokens):
        noun, after = _noun_at(tokens, index) if tokens[index].tag in _OPENERS else (None, index)
        if noun:
            noun.start, noun.end = tokens[index].start, tokens[after - 1].end
            gathered.append(noun)
            index = after
        else:
            gathered.append(tokens[index])
            index += 1
    return gathered


def _noun_at(tokens: list[Token], start: int) -> tuple[Noun | None, int]:
    if tokens[start].tag == "it":
        return Noun("noun", words=tokens[start].words, head="it"), start + 1
    noun = Noun("noun")
    index = _read_determiners(noun, tokens, start)
    opened = index > start or at(tokens, start - 1).tag in _BEFORE_BARE_NOUN
    may_list = index > start or at(tokens, start - 1).tag in BREAKS | COMMANDS | {"", "want"}
    may_list = may_list and not (at(tokens, start - 1).tag in ("remove", "dislike") and index > start)
    if index > start and at(tokens, index).tag == "it" and tokens[index - 1].tag != "number":
        return _headed(noun, tokens[index]), index + 1
    first = index
    while index < min(len(tokens), start + _LONGEST):
        token = tokens[index]
        if token.tag in HEADS:
            if token.tag == "part" and _names_an_object(noun, tokens, start):
                noun.modifiers.pop()
                name = f"{tokens[index - 1].words} {token.words}"
                return _headed(noun, Token("thing", name, words=name, plural=token.plural)), index + 1
            if not _modifies_next(tokens, index):
                return _headed(noun, token), index + 1
            if token.tag == "kind" and tokens[index + 1].tag == "part":
                noun.modifiers.append(tokens[index + 1])
                return _headed(noun, token), index + 2
        elif _is_modifier(tokens, index, first, opened):
            noun.modifiers.append(token)
        elif token.tag in _JOINS and index > first and _joins_modifiers(tokens, index, may_list):
            noun.modifiers += [token] * (token.tag != "comma")
        else:
            break
        index += 1
    return _with_unknown_head(noun, tokens, first, opened)


def _read_determiners(noun: Noun, tokens: list[Token], index: int) -> int:
    limit = index + 6
    while index < limit:
        token, following = at(tokens, index), at(tokens, index + 1)
        if token.tag in DETERMINERS:
            if not noun.determiner or (token.tag != "a" and noun.determiner not in ("no", "all")):
                noun.determiner = token.tag
        elif token.tag == "number" and not noun.partitive:
            noun.number = int(min(token.amount, MOST))
        elif token.tag == "of" and (noun.number is not None or noun.determiner in ("all", "no")):
            noun.partitive = noun.number is not None and not noun.determiner and following.tag in ("the", "my", "it")
        elif token.tag == "more" and following.tag not in QUALITIES - {"color", "material"} | {"praise", "unknown"}:
            noun.determiner = noun.determiner if noun.determiner == "no" else "another"
        elif token.tag in ("different", "exact"):
            noun.is_different, noun.is_exact = token.tag == "different", token.tag == "exact"
            noun.determiner = noun.determiner or ("a" if noun.is_different else "the")
        elif token.tag != "number" and not (token.tag == "praise" and following.tag == "number"):
            break
        index += 1
    return index


def _is_modifier(tokens: list[Token], index: int, first: int, opened: bool) -> bool:
    token = tokens[index]
    if token.tag in _MODIFIERS or token.tag == "length":
        return token.tag != "state" or opened
    if token.tag in ("more", "less"):
        return at(tokens, index + 1).tag in _MODIFIERS or (token.tag == "less" and at(tokens, index + 1).tag == "kind")
    if token.tag in ("aspect", "abstract"):
        return index > first or at(tokens, index + 1).tag == "kind"
    if token.tag == "number":
        return at(tokens, index + 1).tag == "part"
    if token.tag != "unknown":
        return False
    return opened or index > first or class_of(token.words) in ("adjective", None)


def _names_an_object(noun: Noun, tokens: list[Token], start: int) -> bool:
    """Whether the word for a part is here the end of an object's name: "add a kayak rack"."""
    last = at(noun.modifiers, len(noun.modifiers) - 1)
    return at(tokens, start - 1).tag in ("add", "put") and last.tag == "unknown" and class_of(last.words) != "adjective"


def _modifies_next(tokens: list[Token], index: int) -> bool:
    """Whether a noun only qualifies the next one, as in "the bedroom wardrobe" and "sofa cushions"."""
    token, following = tokens[index], at(tokens, index + 1)
    if token.tag == "one" or (token.plural and token.tag == "kind" and following.tag != "part"):
        return False
    if token.tag in ("being", "thing", "room_type") and following.tag == "aspect":
        return True
    return following.tag in ("kind", "part") or (following.tag in ("room", "thing") and token.tag != "kind")


def _joins_modifiers(tokens: list[Token], index: int, may_list: bool) -> bool:
    before, after = tokens[index - 1], at(tokens, index + 1)
    if before.tag not in _MODIFIERS | {"unknown"} or after.tag not in _MODIFIERS | {"more", "less"}:
        return False
    return tokens[index].tag == "or" or (may_list and (before.tag != "unknown" or tokens[index].tag == "comma"))


def _headed(noun: Noun, head: Token) -> Noun:
    noun.head, noun.value, noun.words, noun.plural = head.tag, head.value or head.words, head.words, head.plural
    if head.value == "another":
        noun.determiner = "another"
    if noun.number is not None and noun.determiner == "a":
        noun.determiner = ""
    for modifier in noun.modifiers:
        modifier.described = noun.definite
    return noun


def _with_unknown_head(noun: Noun, tokens: list[Token], first: int, opened: bool) -> tuple[Noun | None, int]:
    """A phrase such as "a striped hammock", which ends at its first run of unknown words."""
    index = first
    while index < first + _LONGEST and at(tokens, index).tag in _MODIFIERS:
        index += 1
    end = index
    while end < index + 3 and at(tokens, end).tag in ("unknown", "abstract"):
        is_a_verb = tokens[end].words.endswith(("ing", "ed", "ly")) or at(tokens, end + 1).tag in (
            "it",
            "the",
            "my",
            "a",
        )
        if end > index and (is_a_verb or tokens[end - 1].plural):
            break
        end += 1
    determined = bool(noun.determiner) or noun.number is not None
    if noun.number is not None and not noun.determiner and index == first and not at(tokens, end - 1).plural:
        # "One suffices" counts something named elsewhere, where "3 monitors" and "one hammock" do not.
        determined = class_of(at(tokens, end - 1).words) in ("thing", "being")
    if end == index or not (determined or (opened and index == first)):
        return None, first
    if not determined and (at(tokens, first - 1).tag in ("to", "should", "would") or tokens[first].tag in LOOKS):
        return None, first
    if not determined and tokens[index].words.endswith(("ed", "ly")):
        return None, first
    classes = [class_of(word.words) if word.tag == "unknown" else "abstract" for word in tokens[index:end]]
    if "being" in classes:
        end = index + classes.index("being") + 1
    words, last = tokens[index:end], classes[end - index - 1]
    noun.modifiers = tokens[first:index]
    noun.is_a_name = words[-1].is_a_name
    noun.is_physical = last == "thing" or not (is_english(words[-1].words) or words[-1].is_a_name)
    tag = "being" if last == "being" else "abstract" if last == "abstract" or classes[0] == "abstract" else "unknown"
    name = " ".join(word.words for word in words)
    return _headed(noun, Token(tag, name, words=name, plural=words[-1].plural)), end
