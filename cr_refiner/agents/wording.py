"""The small grammar that a conversation's commands share: numbers, politeness, and where a clause ends."""

import re
from collections.abc import Callable
from functools import cache

from cr_refiner.agents.pending import PendingTurn
from cr_refiner.chains.mentions import mentions
from cr_refiner.rooms.vocabulary import Vocabulary
from cr_refiner.rooms.words import words_of

Handler = Callable[[PendingTurn, re.Match[str]], str | None]
"""Gives None when the words turn out to be no command, and then has changed nothing."""

_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_CARDINALS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_NUMBERS = {
    **{word: number for words in (_ORDINALS, _CARDINALS) for number, word in enumerate(words, 1)},
    "top": 1, "best": 1, "last": -1, "latest": -1, "twice": 2,
}  # fmt: skip
_NTH = "|".join((*_ORDINALS, "top", "best", "last", "latest", r"\d{1,6}(?:st|nd|rd|th)"))
_N = "|".join((*_CARDINALS, r"\d{1,6}"))
_CHANGE = "edit|change|request"
_RESULT = "one|result|option|room|match|suggestion|plan"
_PIECES = {
    "{result}": rf"(?:(?:the )?(?P<nth>{_NTH})(?: (?:{_RESULT}))?|(?:(?:{_RESULT}|number|no\.?) ?)?#?(?P<n>{_N}))",
    "{edit}": rf"(?:(?:the |my )?(?P<nth>{_NTH}) (?:{_CHANGE})|(?:{_CHANGE}) (?:number )?#?(?P<n>{_N}))",
    "{list}": r"(?:(?:the|my|our) )?(?:short ?-?list|favou?rites)",
    "{note}": r"(?:(?::| with (?:the |a )?note:?|,? note:?) ?(?P<note>.+))?",
    "{n}": rf"(?P<n>{_N})",
}
_CLAUSE_END = re.compile(
    r"(?:[,;.!?]+ |\s[-–—]\s)(?:(?:and|but|then)\b ?)*|\s(?:(?:and|but|then)\s)+|(?<=over|gain| one) with ",
    re.IGNORECASE,
)
_OPENING = re.compile(
    r"(?:(?:ok(?:ay)?|no|nope|yes|hmm+|oh|oops|sorry|wait|actually|please|now|great|nice|good|thanks|right|just|and|"
    r"let['’]?s|(?:can|could|shall) (?:you|we|i)|i['’]?d like to|i want to|i['’]?ll|we['’]?ll)\b[ ,.!]*)*",
    re.IGNORECASE,
)
_CLOSING = re.compile(
    r"(?:[ ,]+(?:please|thanks|thank you|instead|then|now|after all)){0,3}[ .!?]{0,9}$", re.IGNORECASE
)
_SMALL_WORDS = frozenset(
    words_of(
        "the my our that those both old original it them and a what i said about for of on in thing part bit being"
    )
)
_ORDINAL = "|".join((*_ORDINALS, "last", r"\d{1,6}(?:st|nd|rd|th)"))
# "The third" is a result where no noun follows it.
_A_PLACE = (
    rf"\b(?:(?:the )?(?P<nth>{_ORDINAL}) (?:one|result|option|match)|"
    rf"the (?P<bare>{_ORDINAL})(?= ?(?:$|[,;.?!])| (?:is|was|has|have|looks?|and|or|but|to|than|so|not|ranke?d?s?)\b)|"
    rf"(?:result|option|number) #?(?P<n>{_N}))(?!\w)"
)
_NO_EDIT = (
    r"\b(?:undo|redo[.!]?$|start over|show (?:me |us )?more[.!]?$|short-?list|"
    rf"edits? #?\d+|(?:{_ORDINAL}) (?:{_CHANGE})|(?:use|pick|save|why not) the (?:{_NTH})[.?!]?$)(?!\w)|{_A_PLACE}"
)
_MOST_CLAUSES = 8
_MOST_LISTED = 100


class Commands:
    """Handlers by the patterns that call them. A pattern may hold {result}, {edit}, {list}, {note} and {n}."""

    def __init__(self) -> None:
        self._handlers: list[tuple[str, Handler]] = []

    def __call__(self, *patterns: str) -> Callable[[Handler], Handler]:
        def register(handler: Handler) -> Handler:
            self._handlers += [(pattern, handler) for pattern in patterns]
            return handler

        return register

    def obey(self, turn: PendingTurn, clause: str) -> bool:
        for words in dict.fromkeys((_OPENING.sub("", clause, count=1), clause)):
            for pattern, handler in self._handlers:
                if (found := _compiled(pattern).fullmatch(words)) and handler(turn, found) is not None:
                    return True
        return False


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(re.sub(r"\{[a-z]+\}", lambda piece: _PIECES[piece[0]], pattern), re.IGNORECASE | re.ASCII)


def openings(text: str) -> list[tuple[str, str]]:
    """Each way to cut `text` into a possible command and the rest, the whole of it first."""
    cuts = [(len(text), len(text)), *(end.span() for end in _CLAUSE_END.finditer(text))][:_MOST_CLAUSES]
    return [(_CLOSING.sub("", text[:end], count=1), text[after:]) for end, after in cuts]


def before_a_command(text: str) -> tuple[str, str]:
    """`text` cut where a later clause is plainly about the results or the history, and so no part of an edit."""
    starts = [(0, 0), *(end.span() for end in _CLAUSE_END.finditer(text))]
    if (found := _compiled(_NO_EDIT).search(text)) is None:
        return text, ""
    end, start = max(span for span in starts if span[1] <= found.start())
    return text[:end], text[start:]


def numbers_in(phrase: str) -> list[int]:
    """The places in "the first and the third" or "the top two"; none where it says anything else."""
    if leading := _compiled(r"(?:the )?(?:first|top|best) {n}").fullmatch(phrase):
        return list(range(1, min(number_in(leading), _MOST_LISTED) + 1))
    found = [_compiled("{result}").fullmatch(part) for part in re.split(r",? (?:and|with) |, ", phrase)]
    return [number_in(each) for each in found if each] if all(found) else []


def places_mentioned(text: str) -> list[int]:
    """The results that any sentence names, each once."""
    return list(dict.fromkeys(map(number_in, _compiled(_A_PLACE).finditer(text))))


def number_in(found: re.Match[str]) -> int:
    """1 where none is given, and -1 for "the last"."""
    word = next(filter(None, map(found.groupdict().get, ("nth", "bare", "n"))), "1").lower()
    return _NUMBERS.get(word) or int(word.rstrip("stndrh"))


def only_names(phrase: str, vocabulary: Vocabulary, also: frozenset[str] = frozenset()) -> bool:
    """Whether nothing would be lost by reading just the vocabulary's names in the phrase."""
    named = {word for each in mentions(phrase, vocabulary) for word in each.words}
    return set(words_of(phrase)) <= named | _SMALL_WORDS | also
