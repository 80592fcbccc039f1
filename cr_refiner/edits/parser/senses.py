"""Words with several senses, settled by their neighbours. The rules, and their notation, are in words/senses.toml."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import NamedTuple

from cr_refiner.edits.parser.lexicon import table
from cr_refiner.edits.parser.tokens import HEADS, QUALITIES, Token, at

_NEARBY = 7
_LONGEST_NOUN = 4
_INSIDE_A_NOUN = QUALITIES | {"praise", "tint", "shade", "unknown", "degree", "number", "pick", "aspect", "side"}


class _Test(NamedTuple):
    """One item of a rule."""

    offset: int
    tags: frozenset[str]
    words: frozenset[str]
    values: frozenset[str]
    endings: tuple[str, ...]
    is_negated: bool
    looks_nearby: bool

    def passes(self, tokens: list[Token], index: int) -> bool:
        index += self.offset
        if not self.looks_nearby:
            return self._fits(tokens, index) != self.is_negated
        step = 1 if self.offset > 0 else -1
        for nearby in range(index, index + step * _NEARBY, step):
            if self._fits(tokens, nearby):
                return not self.is_negated
            if at(tokens, nearby).tag in ("stop", ""):
                break
        return self.is_negated

    def _fits(self, tokens: list[Token], index: int) -> bool:
        token, tags = at(tokens, index), self.tags
        if token.tag in tags or token.words in self.words or token.value in self.values:
            return True
        return (
            ("NOUN" in tags and _starts_a_noun(tokens, index))
            or ("plural" in tags and token.plural)
            or ("name" in tags and token.is_a_name)
            or ("phrase" in tags and " " in token.words)
            or token.words.endswith(self.endings)
        )


class _Rule(NamedTuple):
    tests: tuple[_Test, ...]
    results: tuple[tuple[int, str, str], ...]
    """The offset, new tag and new value of each token that it changes."""


def settle_senses(tokens: list[Token]) -> list[Token]:
    """`tokens` with each ambiguous tag replaced, and without the words that say nothing."""
    rules = _rules()
    tokens = [token for token in tokens if token.tag != "filler"]
    for index, token in enumerate(tokens):
        for tests, results in rules.get(token.tag, ()):
            for test in tests:
                if not test.passes(tokens, index):
                    break
            else:
                _apply(results, tokens, index)
                break
    return [token for token in tokens if token.tag != "filler"]


def _apply(results: Iterable[tuple[int, str, str]], tokens: list[Token], index: int) -> None:
    for offset, tag, value in results:
        if 0 <= index + offset < len(tokens):
            token = tokens[index + offset]
            token.tag, token.value = tag, value or token.value
            if tag == "number" and value:
                token.amount = float(value)


def _starts_a_noun(tokens: list[Token], index: int) -> bool:
    for token in tokens[max(0, index) : index + _LONGEST_NOUN]:
        if token.tag in HEADS or token.words in ("one", "ones", "stand", "light"):
            return True
        if token.tag not in _INSIDE_A_NOUN:
            return False
    return False


@cache
def _rules() -> dict[str, list[_Rule]]:
    written = table("senses")
    classes = {name: members.split() for name, members in written["classes"].items()}
    rules: dict[str, list[_Rule]] = {}
    for tags, lines in written["rules"].items():
        compiled = [_compile(line, classes) for line in map(str.strip, lines.splitlines()) if "=>" in line]
        for tag in tags.split("|"):
            rules.setdefault(tag, []).extend(compiled)
    return rules


def _compile(line: str, classes: Mapping[str, list[str]]) -> _Rule:
    pattern, _, outcome = line.partition("#")[0].partition("=>")
    items = pattern.split()
    centre = next(index for index, item in enumerate(items) if item.startswith("_"))
    tests = [
        _test(part, index - centre, classes)
        for index, item in enumerate(items)
        for part in item.removeprefix("_").split("&")
        if part not in ("", "*")
    ]
    results = []
    for result in outcome.split():
        tag, _, value = result.lstrip("<>").partition("=")
        results.append((result.count(">") - result.count("<"), tag, value.replace("_", " ")))
    return _Rule(tuple(sorted(tests, key=lambda test: (test.looks_nearby, abs(test.offset)))), tuple(results))


def _test(item: str, offset: int, classes: Mapping[str, list[str]]) -> _Test:
    choices = [member for choice in item.lstrip("!~").split("|") for member in classes.get(choice, [choice])]

    def marked(mark: str) -> list[str]:
        return [choice.strip("'=-").replace("_", " ") for choice in choices if choice[0] == mark]

    tags = frozenset("" if choice == "edge" else choice for choice in choices if choice[0].isalpha())
    words, values = frozenset(marked("'")), frozenset(marked("="))
    return _Test(offset, tags, words, values, tuple(marked("-")), item[0] == "!", "~" in item[:2])
