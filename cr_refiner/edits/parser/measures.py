"""Numbers, lengths and areas: "twenty-four", "a metre and a half", 6'8", "140 to 160 cm"."""

from cr_refiner.edits.parser.tokens import NOTHING, Token, at

_FOOT, _INCH = 0.3048, 0.0254
_AFTER_INCHES = frozenset(
    {"", "size", "comparative", "bound", "comma", "stop", "and", "or", "in", "filler", "to", "shade"}
)
_MEASURING = frozenset({"number", "numeral", "unit", "area_unit", "fraction"})


def read_measures(tokens: list[Token]) -> list[Token]:
    """`tokens`, with each amount as one token tagged number, length, area or percent."""
    if not any(token.tag in _MEASURING for token in tokens):
        return tokens
    read: list[Token] = []
    index = 0
    while index < len(tokens):
        token = tokens[index]
        amount, after = _number(tokens, index)
        if amount is None:
            if token.tag in ("unit", "area_unit"):
                token.tag = "unknown" if token.words.isalpha() else "filler"
            read.append(token)
            index += 1
            continue
        tag, unit, amount, index = _with_unit(amount, tokens, after)
        if (
            tag == "length"
            and at(tokens, index).words == "."
            and at(tokens, index + 1).tag in ("size", "shade", "in", "or")
        ):
            index += 1  # The stop of "24 in. high".
        words = " ".join(each.words for each in tokens[tokens.index(token, max(0, index - 16)) : index])
        read.append(Token(tag, unit, token.start, tokens[index - 1].end, words, amount))
    _share_units(read)
    return _without_negative_lengths(read)


def _without_negative_lengths(tokens: list[Token]) -> list[Token]:
    """Nothing is "-2 m wide" or "under -2 m", so these are left to be declined. A bare "-20 cm" is a change."""
    for index in range(len(tokens) - 2, -1, -1):
        before, sign, length, after = (at(tokens, index + offset) for offset in (-1, 0, 1, 2))
        is_negative = sign.tag == "remove" and sign.words == "-" and length.tag == "length"
        if is_negative and (after.tag == "size" or before.tag in ("bound", "than", "to", "relation")):
            last = after if after.tag == "size" else length
            tokens[index : index + 2 + (last is after)] = [Token("intricate", "", sign.start, last.end, length.words)]
    return tokens


def _number(tokens: list[Token], index: int) -> tuple[float | None, int]:
    token, following = tokens[index], at(tokens, index + 1)
    if token.words == "half" and following.tag == "a" and at(tokens, index + 2).tag == "unit":
        return 0.5, index + 2
    if token.words in ("a", "an") and following.tag == "unit" and following.words.isalpha():
        return 1.0, index + 1
    if token.tag == "number":
        return _with_fraction(token.amount, tokens, index + 1)
    if token.tag != "numeral":
        return None, index
    amount, index = float(token.value), index + 1
    if at(tokens, index).words == "hundred" and amount < 10:
        amount, index = amount * 100, index + 1
    if amount >= 100 and at(tokens, index).words == "and" and at(tokens, index + 1).tag == "numeral":
        index += 1
    for step in (100, 10):
        word = at(tokens, index)
        if word.tag == "numeral" and amount >= 20 and amount % step == 0 and float(word.value) < step:
            amount, index = amount + float(word.value), index + 1
    if at(tokens, index).words == "point" and at(tokens, index + 1).tag == "numeral":
        digits = at(tokens, index + 1).value + (at(tokens, index + 2).value * (at(tokens, index + 2).tag == "numeral"))
        return amount + float(f"0.{digits}"), index + 2 + (at(tokens, index + 2).tag == "numeral")
    return _with_fraction(amount, tokens, index)


def _with_fraction(amount: float, tokens: list[Token], index: int) -> tuple[float, int]:
    if at(tokens, index).tag == "fraction":
        return amount + float(tokens[index].value), index + 1
    return amount, index


def _with_unit(amount: float, tokens: list[Token], index: int) -> tuple[str, str, float, int]:
    unit = at(tokens, index)
    if unit.tag == "area_unit":
        return "area", unit.value, amount * float(unit.value), index + 1
    if unit.tag == "percent":
        return "percent", "", amount / 100, index + 1
    if unit.tag == "times" and at(tokens, index + 1).tag in ("as", "comparative", "the", "many"):
        return "factor", str(amount), amount, index + 1
    if (metres := _metres_in(tokens, index)) is None:
        return "number", "", amount, index
    amount, index = _with_fraction(amount, tokens, index + 1)
    rest, after = _number(tokens, index) if at(tokens, index).tag in ("number", "numeral") else (None, index)
    if rest is not None:
        small = _metres_in(tokens, after)
        if metres == _FOOT and rest < 12 and (small == _INCH or (not small and at(tokens, after).tag != "kind")):
            return "length", str(metres), amount * _FOOT + rest * _INCH, after + bool(small)
        if metres == 1 and 10 <= rest < 100 and small in (None, 0.01):
            return "length", str(metres), amount + rest / 100, after + bool(small)
    return "length", str(metres), amount * metres, index


def _metres_in(tokens: list[Token], index: int) -> float | None:
    unit = at(tokens, index)
    if unit.words == "in" and tokens[index - 1].words == "one":
        return None
    if unit.words == "in" and (at(tokens, index + 1).tag in _AFTER_INCHES or unit.start == tokens[index - 1].end):
        return _INCH
    if unit.words == "in" and at(tokens, index + 1).tag == "dimension":
        return _INCH if tokens[index - 1].amount in range(10, 100) else None
    return float(unit.value) if unit.tag == "unit" else None


def _share_units(tokens: list[Token]) -> None:
    """Gives a unit to the 140 of "140 to 160 cm", and of "under 140 wide"."""
    for index in range(len(tokens) - 1, -1, -1):
        token, link, other = tokens[index], at(tokens, index + 1), at(tokens, index + 2)
        if token.tag != "number":
            continue
        before = at(tokens, index - 1)
        other = at(tokens, index + 3) if other.tag == "bound" else other
        if link.tag in ("to", "and", "times", "by", "or") and other.tag in ("length", "area"):
            token.tag, token.value, token.amount = other.tag, other.value, token.amount * float(other.value)
        elif _is_bare_length(token, before, link, at(tokens, index - 2) if before.tag != "dimension" else NOTHING):
            metres = 1.0 if token.amount < 10 else 0.01 if token.amount < 400 else 0.001
            token.tag, token.value, token.amount = "length", str(metres), token.amount * metres


def _is_bare_length(token: Token, before: Token, after: Token, earlier: Token) -> bool:
    if after.words in ("wide", "tall", "high", "deep", "long", "across") or "dimension" in (before.tag, earlier.tag):
        return after.tag != "kind" and token.words != "one"
    if after.tag == "in" or (before.tag == "than" and earlier.tag == "comparative"):
        return token.amount >= 30 or token.amount % 1 > 0
    is_bounded = before.tag in ("bound", "relation") or after.tag == "bound"
    return is_bounded and (token.amount % 1 > 0 or token.amount >= 40) and after.tag != "kind"
