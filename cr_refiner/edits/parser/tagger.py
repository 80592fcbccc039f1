"""Text to tagged phrases, by longest match."""

import re
from collections.abc import Mapping

from cr_refiner.edits.parser.lexicon import Lexicon
from cr_refiner.edits.parser.tokens import Token
from cr_refiner.rooms.words import plain, singular

_PIECE = re.compile(
    r"""
      (?P<bullet> (?<!\S)\(?\d{1,2}\)(?=\s) | (?:^|(?<=\n))\s{0,8}(?:\d{1,2}\.|[-*])(?=\s) )
    | (?P<number> \d{1,3}(?:,\d{3})+(?!\d) | \d+(?:[.,]\d+)? | (?<![\w.])\.\d+ )
    | (?P<word> \b[wW]/[oO]?(?![a-zA-Z]{2}) | \b[wW]/ | \bb/c\b
              | \b(?:e\.g|i\.e|approx|max|min|incl|sq|nos|mrs|mr|ms|dr)\.
              | [^\W\d_](?:[^\W\d_]|[\u0300-\u036f])*(?:['’][^\W\d_]+)? )
    | (?P<range> (?<=\d)\ ?[-–]\ ?(?=\d) | (?<=\d[m"'])[-–](?=\d) | (?<=\dcm)[-–](?=\d) )
    | (?P<arrow> [-=]{1,3}> | [→⇒➜➔➡] )
    | (?P<dash> (?<!\w)-+(?=\s) | (?<=\w)-(?=\s) | -{2,} | [–—] )
    | (?P<minus> (?<!\S)-(?=[^\W_]) )
    | (?P<sign> (?<!\S)\+(?=[^\W\d_]) )
    | (?P<stop> [.!?;…\n]+ )
    | (?P<comma> [,()\[\]|•] )
    | (?P<symbol> [<>]=? | '' | [:+&/=%~'"’”′″≤≥×$£€@] )
    """,
    re.VERBOSE | re.IGNORECASE,
)
_MARKS = {
    "range": "to",
    "arrow": "swap",
    "dash": "colon",
    "minus": "remove",
    "sign": "add",
    "stop": "stop",
    "bullet": "stop",
    "comma": "comma",
}
_SYMBOLS = {"/": "or", ":": "colon"}
_THOUSANDS = re.compile(r",(?=\d{3}(?!\d))")
_CURRENCIES = frozenset({"euro", "pound", "dollar", "quid", "buck", "eur", "gbp", "usd"})
_PRICES = (("number", "money"), ("money", "number"))
_YIELDING = ("unknown", "being", "thing", "abstract")


def tag(text: str, lexicon: Lexicon, own_names: Mapping[tuple[str, ...], str]) -> list[Token]:
    """The phrases of `text`. `own_names` are the reference's own words for its objects."""
    stems, tokens = _words(text, lexicon, {word for words in own_names for word in words})
    phrases, openings = lexicon.phrases, lexicon.openings
    tagged: list[Token] = []
    start = 0
    while start < len(stems):
        token, phrase, end = tokens[start], stems[start], start + 1
        meaning, reach = phrases.get(phrase), end
        while reach < len(stems) and phrase in openings:
            reach += 1
            if stems[reach - 1] == "'s":  # Phrases are listed without it: a kid's bed is a kid bed.
                continue
            phrase = f"{phrase} {stems[reach - 1]}"
            if phrase in phrases:
                meaning, end = phrases[phrase], reach
        for words, kind in own_names.items():
            length = len(words)
            outranks = length > end - start or (length == end - start and (not meaning or meaning[0] in _YIELDING))
            if outranks and tuple(stems[start : start + length]) == words:
                meaning, end = ("kind", kind), start + length
        if meaning:
            token.tag, token.value = meaning
        if end > start + 1:
            token.plural = token.plural if "of" in stems[start:end] else tokens[end - 1].plural
            token.end, token.words = tokens[end - 1].end, " ".join(each.words for each in tokens[start:end])
        is_currency = stems[start] in _CURRENCIES and stems[start + 1 : start + 2] != ["style"]
        if tagged and (tagged[-1].tag, "money" if is_currency else token.tag) in _PRICES:
            # One price, so that its number is no length or count, and its euros no style.
            first = tagged.pop()
            token.tag, token.value, token.start = "money", "", first.start
            token.words = f"{first.words} {token.words}"
        tagged.append(token)
        start = end
    return tagged


def _words(text: str, lexicon: Lexicon, own_words: set[str]) -> tuple[list[str], list[Token]]:
    stems: list[str] = []
    tokens: list[Token] = []
    for piece in _PIECE.finditer(text):
        group, typed = piece.lastgroup or "", piece[0]
        start, end = piece.span()
        if group == "word":
            is_a_name = typed.istitle() and bool(tokens) and tokens[-1].tag != "stop"
            is_own = bool(own_words) and singular(plain(typed)) in own_words
            for word, stem in (
                [(plain(typed), singular(plain(typed)))] if is_own else lexicon.speller.read(typed, is_a_name)
            ):
                stems.append(stem)
                tokens.append(Token("unknown", "", start, end, word, 0.0, word != stem, is_a_name))
        elif group == "number":
            stems.append(typed)
            tokens.append(Token("number", "", start, end, typed, float(_THOUSANDS.sub("", typed).replace(",", "."))))
        else:
            stems.append(typed.replace("''", '"') if group == "symbol" else "")
            tokens.append(Token(_MARKS.get(group) or _SYMBOLS.get(typed, "filler"), "", start, end, typed.strip()))
    return stems, tokens
