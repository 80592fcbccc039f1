"""Words with several senses, settled by their neighbours: "right by the bed" and "right of the bed"."""

from collections.abc import Callable

from cr_refiner.edits.parser.tokens import BREAKS, COMMANDS, DETERMINERS, HEADS, LOOKS, QUALITIES, Token, at

Sense = Callable[[list[Token], int], str]

_AMOUNTS = ("length", "area", "number", "percent")
_ENDS = BREAKS | {"", "colon"}
_NOUN_STARTS = DETERMINERS | HEADS | {"it", "that"}
_IN_NOUN = QUALITIES | {"praise", "shade", "unknown", "degree", "number", "pick", "aspect", "side"}
_SILENT = frozenset({"filler"})
_NAMING = frozenset({"kind", "thing", "part", "size", "room", "being", "feature"})
_ACTING = COMMANDS | {"want", "dislike"}
_DISPOSING = ("take", "taken", "throw", "give", "send", "clear", "cart", "haul", "carry", "whisk", "spirit", "magic")
_ALSO_VERBS = ("suit", "suits", "tie", "ties", "mirror", "mirrors", "counter", "cushion", "book", "plant", "screen")


def settle_senses(tokens: list[Token]) -> list[Token]:
    """`tokens` with each ambiguous tag replaced, and without the words that say nothing."""
    tokens = [token for token in tokens if token.tag not in _SILENT]
    for index, token in enumerate(tokens):
        if token.tag in _NAMING and _is_a_verb(tokens, index):
            token.tag = "unknown"
        elif token.tag in _ACTING and at(tokens, index - 1).tag in ("my", "the", "a") and " " not in token.words:
            token.tag = _after_a_determiner(tokens, index)
        elif sense := _SENSES.get(token.tag):
            token.tag = sense(tokens, index)
    return [token for token in tokens if token.tag not in _SILENT]


def _after_a_determiner(tokens: list[Token], index: int) -> str:
    """A verb there is no verb: "the proposed bed", "I need a change"."""
    if _head_follows(tokens, index):
        return "praise"
    return tokens[index].tag if tokens[index].tag in ("swap", "dislike", "want") else "abstract"


def _is_a_verb(tokens: list[Token], index: int) -> bool:
    """Whether a name is used as a verb: "I'd love to sink into", "it would suit"."""
    before, token = at(tokens, index - 1), tokens[index]
    if before.tag == "to":
        before = at(tokens, index - 2)
        return before.tag == "want" and not token.plural and token.tag != "style"
    if token.tag in ("kind", "thing") and at(tokens, index + 1).tag in ("the", "my") and before.tag not in DETERMINERS:
        return token.words in _ALSO_VERBS
    return before.words in ("i", "we", "would", "will", "can", "could") and " " not in token.words


def _head_follows(tokens: list[Token], index: int, most: int = 4) -> bool:
    for token in tokens[index + 1 : index + 1 + most]:
        if token.tag in HEADS or token.words in ("one", "stand", "light"):
            return True
        if token.tag not in _IN_NOUN:
            return False
    return False


def _possessive(tokens: list[Token], index: int) -> str:
    owner, following = at(tokens, index - 1), at(tokens, index + 1)
    if owner.tag in ("being", "unknown", "room", "room_type", "abstract") and following.tag not in ("too", "a", "not"):
        owner.tag = "filler"
        return "filler" if at(tokens, index - 2).tag in DETERMINERS else "my"
    owned = following.tag in ("part", "dimension", "aspect", "side", "abstract", "instead", "door", "the")
    if following.words in ("present", "current", "existing", "overall", "maximum", "minimum"):
        following.tag = "filler" if following.tag != "bound" else "bound"
        return "filler"
    return "filler" if owned else "is"


def _its(tokens: list[Token], index: int) -> str:
    following = at(tokens, index + 1)
    if following.tag in ("part", "dimension", "aspect", "side", "abstract", "door") or following.words == "own":
        return "my"
    return "my" if at(tokens, index - 1).tag in ("of", "on", "in", "for", "with", "to", "keep", "prep") else "is"


def _that(tokens: list[Token], index: int) -> str:
    before, following = at(tokens, index - 1), at(tokens, index + 1)
    if before.tag in ("kind", "one") or before.words in ("one", "something", "anything"):
        return "which"
    if before.tag in ("room", "room_type", "unknown", "abstract", "thing") and following.tag in (
        "is",
        "should",
        "would",
    ):
        return "which"
    if _head_follows(tokens, index) or (following.tag in LOOKS | {"unknown"} and before.tag not in _ENDS):
        return "the"
    return "filler" if following.tag in _NOUN_STARTS or following.tag in ("speaker", "there_is") else "it"


def _so(tokens: list[Token], index: int) -> str:
    following = at(tokens, index + 1)
    stresses = following.tag in QUALITIES | {"praise", "relation", "shade", "unknown"}
    opens = at(tokens, index - 1).tag in _ENDS or following.tag == "comparative"
    if stresses and not opens:
        return "too"
    return "filler" if at(tokens, index - 1).tag in ("speaker", "is", "would", "be") else "so"


def _too(tokens: list[Token], index: int) -> str:
    return "also" if at(tokens, index + 1).tag in _ENDS else "too"


def _number(tokens: list[Token], index: int) -> str:
    """Tells "a blue one" and "one in oak" from "just one"."""
    if at(tokens, index - 1).tag == "label":
        tokens[index - 1].tag = "filler"
        return "filler"
    if tokens[index].words in ("2", "4"):
        return _text_speak(tokens, index)
    if tokens[index].words not in ("one", "ones"):
        return "number"
    before, following = at(tokens, index - 1), at(tokens, index + 1)
    if tokens[index].words == "ones" or before.tag in QUALITIES | {"the", "a", "my", "praise", "pick", "another"}:
        is_all = before.tag == "the" and at(tokens, index - 2).tag == "only" and tokens[index].words == "one"
        if is_all and following.tag != "kind":
            before.tag = "filler"
        return "number" if is_all or following.tag == "kind" else "one"
    if following.tag in ("of", "more", "less") or before.tag in ("only", "bound") or _head_follows(tokens, index, 3):
        return "number"
    if following.tag in ("in", "with", "that", "made", "relation", "which") or before.tag == "unknown":
        return "one"
    denied = before.tag in ("want", "remove") and any(each.tag == "not" for each in tokens[max(0, index - 3) : index])
    return "one" if denied or before.tag in ("add", "put", "have", "for", "without") else "number"


def _text_speak(tokens: list[Token], index: int) -> str:
    """Reads "swap it 4 a desk", "2 big" and "next 2 the bed"."""
    before, following = at(tokens, index - 1), at(tokens, index + 1)
    is_to = tokens[index].words == "2"
    if is_to and following.tag in ("size", "bulk") and not _head_follows(tokens, index):
        return "too"
    swaps = before.tag in ("kind", "it") and any(token.tag == "swap" for token in tokens[max(0, index - 5) : index])
    is_singular = following.tag == "kind" and not following.plural
    if (
        following.tag in ("a", "the", "my", "be", "speaker", "put")
        or following.words == "go"
        or (swaps and (is_singular or following.tag in LOOKS))
    ):
        return "to" if is_to else "for"
    return "to" if is_to and before.tag == "relation" and is_singular else "number"


def _single(tokens: list[Token], index: int) -> str:
    """A single, a double and a twin are beds, but "a single plant" is one plant."""
    token = tokens[index]
    if not _head_follows(tokens, index, 2) or at(tokens, index + 1).words == "one":
        if token.words == "double" and at(tokens, index + 1).tag in ("the", "its", "it", "dimension"):
            token.value = "2"
            return "factor"
        return "kind" if at(tokens, index + 1).tag not in ("unknown", "dimension") else "praise"
    if any(each.value == "bed" for each in tokens[index + 1 : index + 3]):
        bed = next(each for each in tokens[index + 1 : index + 3] if each.value == "bed")
        bed.value = token.value
        return "filler"
    token.amount = 1 if token.value == "single bed" and not token.words.endswith("twin") else 2
    return "praise" if token.words.endswith("double") else "number"


def _side(tokens: list[Token], index: int) -> str:
    token, before, following = tokens[index], at(tokens, index - 1), at(tokens, index + 1)
    if following.tag in ("kind", "one") or following.words == "one":
        return "pick" if before.tag in ("the", "my", "remove") or before.tag in _ENDS else "relation"
    if following.tag == "of" or token.words != "right" or before.tag in ("my", "to", "on", "from", "old", "swap"):
        is_verb = token.words == "left" and before.tag in ("is", "be", "speaker", "have") and following.tag != "of"
        return "filler" if is_verb else "relation"
    if before.tag == "the":
        return "praise" if following.tag in ("dimension", "aspect", "unknown", "abstract") else "relation"
    moves = any(each.tag == "put" or each.value == "left" for each in tokens[max(0, index - 6) : index + 4])
    return "relation" if moves and (following.tag in _ENDS or following.tag in ("not", "instead", "old")) else "filler"


def _shade(tokens: list[Token], index: int) -> str:
    """Tells "light blue" from "the light" and from "too dark"."""
    token, before, following = tokens[index], at(tokens, index - 1), at(tokens, index + 1)
    if following.tag in ("color", "material"):
        return "praise"
    if token.words.startswith("light") and (
        token.plural
        or token.words == "lighting"
        or (before.tag in DETERMINERS | LOOKS and following.tag not in HEADS)
        or (before.tag in _ENDS | {"put", "remove", "swap"} and following.tag in ("relation", "to", "swap", "in"))
    ):
        token.value = "lamp"
        return "kind"
    if token.words == "deep":
        token.value = "deeper"
        return "size"
    return "mood" if token.value else "praise"


def _relation(tokens: list[Token], index: int) -> str:
    token, following = tokens[index], at(tokens, index + 1)
    if following.tag in _AMOUNTS and token.value in ("above", "under") and following.words != "one":
        token.value = "least" if token.value == "above" else "most"
        return "bound"
    if token.words == "away" and any(each.words in _DISPOSING for each in tokens[max(0, index - 6) : index]):
        return "gone"
    if token.value == "far" and following.tag in LOOKS and not _head_follows(tokens, index):
        return "except"
    if token.words == "over" and at(tokens, index - 1).tag in ("speaker", "is", "too", "degree"):
        return "dislike" if any(each.tag == "speaker" for each in tokens[max(0, index - 3) : index]) else "relation"
    return "filler" if token.words == "over" and following.tag not in _NOUN_STARTS | LOOKS else "relation"


def _by(tokens: list[Token], index: int) -> str:
    if at(tokens, index + 1).tag in (*_AMOUNTS, "bound", "factor", "a", "being", "speaker", "unknown", "abstract"):
        return "by"
    tokens[index].value = "near"
    return "relation"


def _door(tokens: list[Token], index: int) -> str:
    before = at(tokens, index - 1)
    tokens[index].value = "door"
    if before.tag in LOOKS | {"with", "number", "kind", "have", "without", "no", "my"} or tokens[index].plural:
        return "kind" if "relation" in (before.tag, at(tokens, index - 2).tag) else "part"
    return "kind"


def _noun_or_verb(tokens: list[Token], index: int) -> str:
    """Tells "that stand" from "should stand", and "the light" and "a plant" from their verbs."""
    if at(tokens, index - 1).tag in DETERMINERS | LOOKS:
        tokens[index].value = "TV stand"
        return "kind"
    return "be" if at(tokens, index - 1).tag in ("should", "to", "would", "not") else "is"


def _aspect(tokens: list[Token], index: int) -> str:
    """Tells "finish the chairs in green" from "a green finish"."""
    opens = at(tokens, index - 1).tag in _ENDS | {"want", "should"} or (at(tokens, index - 1).tag == "speaker")
    return "make" if opens and at(tokens, index + 1).tag in ("the", "it", "that", "my", "all", "room") else "aspect"


def _like(tokens: list[Token], index: int) -> str:
    before = at(tokens, index - 1)
    if before.tag == "not" and at(tokens, index - 2).tag != "would" and at(tokens, index - 2).tag != "is":
        before.tag = "filler"
        return "dislike"
    if before.tag == "would" or (before.tag == "speaker" and at(tokens, index - 2).tag == "would"):
        return "want"
    if tokens[index].words == "like" and before.tag not in ("speaker", "being"):
        return "like"
    return "want" if at(tokens, index + 1).tag in ("a", "to", "another") and before.tag != "speaker" else "fond"


def _keep(tokens: list[Token], index: int) -> str:
    following = at(tokens, index + 1)
    goes_on = following.words.endswith("ing") and following.tag not in HEADS | LOOKS | {"the", "praise", "rest"}
    if goes_on:
        following.tag = following.tag if following.tag in ("cure", "dislike", "want") else "unknown"
    return "filler" if goes_on else "keep"


def _as(tokens: list[Token], index: int) -> str:
    following = at(tokens, index + 1)
    if following.tag in ("speaker", "it", "there_is", "its"):
        return "because"
    return "because" if following.tag in ("the", "my") and at(tokens, index - 2).tag not in ("as", "match") else "as"


def _colon(tokens: list[Token], index: int) -> str:
    """A label and its value ("sofa: blue") are one clause."""
    labels = at(tokens, index - 1).tag in ("kind", "dimension", "aspect", "room") and not any(
        each.tag in COMMANDS | {"is", "dislike", "want", "would"} for each in tokens[max(0, index - 4) : index]
    )
    return "be" if labels and at(tokens, index + 1).tag not in ("speaker", "it", "the", "its") else "comma"


def _plus(tokens: list[Token], index: int) -> str:
    if at(tokens, index - 1).tag in ("length", "number") and at(tokens, index + 1).tag in _ENDS | {"size", "kind"}:
        tokens[index].value = "least"
        return "bound"
    following = at(tokens, index + 1)
    is_a_sign = following.start == tokens[index].end > at(tokens, index - 1).end + 1
    return "add" if at(tokens, index - 1).tag in _ENDS or is_a_sign else "and"


def _no(tokens: list[Token], index: int) -> str:
    following = at(tokens, index + 1)
    if following.tag in _ENDS:
        answers = at(tokens, index - 1).words == "?" and at(tokens, index - 2).tag == "kind"
        return "correction" if at(tokens, index - 1).tag in _ENDS and not answers else "gone"
    if tokens[index].words in ("nah", "nope"):
        return "correction"
    return "not" if following.tag in ("comparative", "more", "less", "relation", "bound") else "no"


def _seats(tokens: list[Token], index: int) -> str:
    following = at(tokens, index + 1)
    if following.tag in ("number", "bound") or at(tokens, index - 1).tag == "number":
        return "seats"
    return "part" if tokens[index].words.startswith("seat") else "unknown"


def _was(tokens: list[Token], index: int) -> str:
    """After a wish, "were" is what is wanted and not what used to be."""
    if tokens[index].words in ("was", "were"):
        for token in reversed(tokens[max(0, index - 14) : index]):
            if token.tag in ("want", "if", "would"):
                return "be"
            if token.tag in ("stop", "but", "because"):
                break
    return "was"


def _modal(tokens: list[Token], index: int) -> str:
    """Opening a question, "can" and "wouldn't" ask; before "be" or "go", "can" allows or forbids."""
    token, before, following = tokens[index], at(tokens, index - 1), at(tokens, index + 1)
    denies = following.tag == "not"
    after = at(tokens, index + 1 + denies)
    if before.tag in _ENDS and after.tag in _NOUN_STARTS | {"speaker", "there"}:
        if denies:
            following.tag = "filler"
        return "want"
    if token.tag != "can" or before.tag == "speaker":
        return token.tag
    after = at(tokens, index + 2 + denies) if after.tag in ("all", "only") else after
    if after.words == "go" and at(tokens, tokens.index(after, index) + 1).tag in _ENDS:
        after.tag = "gone"
    return "should" if after.tag in ("be", "bound", "gone", "have", "make", "put", "stand") else "can"


def _round(tokens: list[Token], index: int) -> str:
    """Tells "a round table" from "round the table"."""
    goes_round = at(tokens, index + 1).tag in ("the", "it", "my", "a", "that") and tokens[index].words == "round"
    return "prep" if goes_round else "feature"


def _add(tokens: list[Token], index: int) -> str:
    """One chucks in a chair, but chucks the chair."""
    throws = tokens[index].words in ("chuck", "toss", "bung", "sling")
    if throws and at(tokens, index + 1).tag in ("the", "that", "it", "my", "all"):
        return (
            "put" if any(token.tag in ("relation", "side", "by") for token in tokens[index : index + 8]) else "remove"
        )
    return "add"


def _gone(tokens: list[Token], index: int) -> str:
    """A bare "out" removes only what stands just before it: "loveseat out", but not "peeking out"."""
    if tokens[index].words != "out":
        return "gone"
    follows_a_name = at(tokens, index - 1).tag in ("kind", "it", "one", *LOOKS)
    return "gone" if follows_a_name and at(tokens, index + 1).tag not in ("from", "relation", "to", "in") else "filler"


def _but(tokens: list[Token], index: int) -> str:
    """Tells "any colour but grey" from "keep it but make it grey"."""
    is_any = any(token.words.startswith(("any", "every")) for token in tokens[max(0, index - 4) : index])
    return "except" if is_any and at(tokens, index + 1).tag in LOOKS else "but"


def _not(tokens: list[Token], index: int) -> str:
    """In "no longer than 2 m", longer is a length."""
    if tokens[index].words == "insufficiently" and at(tokens, index + 1).tag == "size":
        tokens[index + 1].tag = "comparative"
        return "filler"
    if tokens[index].words == "no longer" and at(tokens, index + 1).tag == "than":
        tokens[index + 1].tag, tokens[index + 1].value = "dimension", "length"
        tokens[index].value = "most"
        return "bound"
    return "not"


def _do(tokens: list[Token], index: int) -> str:
    """Tells "do it in blue" from "I do want" and "do not"."""
    helps = tokens[index].words == "do" and at(tokens, index + 1).tag in ("not", "speaker", "want", "like")
    return "filler" if helps else "make"


def _being(tokens: list[Token], index: int) -> str:
    """Kids is also a style: "a kids wardrobe", but not "the kids' wardrobe"."""
    token, before = tokens[index], at(tokens, index - 1)
    following = at(tokens, index + 1 + (at(tokens, index + 1).tag == "possessive"))
    describes = following.tag in ("aspect", "kind") or following.words in ("one", "ones", "feel")
    if token.value != "kids" or not describes or (before.tag in ("the", "my") and following.tag == "kind"):
        return "being"
    if at(tokens, index + 1).tag == "possessive":
        tokens[index + 1].tag = "filler"
    return "style"


def _is(tokens: list[Token], index: int) -> str:
    return "aspect" if tokens[index].words == "feel" and at(tokens, index - 1).tag in LOOKS | {"mood"} else "is"


def _label(tokens: list[Token], index: int) -> str:
    return "label" if at(tokens, index + 1).tag == "number" else "abstract"


def _bulk(tokens: list[Token], index: int) -> str:
    """Tells "a little desk" from "a little wider"."""
    is_a_degree = tokens[index].words == "little" and at(tokens, index - 1).tag == "a"
    if is_a_degree and (not _head_follows(tokens, index) or at(tokens, index + 1).tag == "comparative"):
        tokens[index - 1].tag = "filler" if not _head_follows(tokens, index) else "a"
        return "degree"
    return "bulk"


def _direction(tokens: list[Token], index: int) -> str:
    """A bare "up" or "down" resizes only beside a dimension: "down in height", "up a size"."""
    if tokens[index].words not in ("up", "down"):
        return tokens[index].tag
    is_sized = any(token.tag == "dimension" for token in tokens[max(0, index - 4) : index + 4])
    return tokens[index].tag if is_sized else "filler"


def _different(tokens: list[Token], index: int) -> str:
    return "different" if _head_follows(tokens, index) else "other"


def _pick(tokens: list[Token], index: int) -> str:
    return "pick" if _head_follows(tokens, index) else "unknown"


_SENSES: dict[str, Sense] = {
    "possessive": _possessive, "its": _its, "that": _that, "so": _so, "too": _too, "number": _number,
    "single": _single, "side": _side, "shade": _shade, "relation": _relation, "by": _by, "door": _door,
    "stand": _noun_or_verb, "aspect": _aspect, "like": _like, "keep": _keep, "as": _as, "colon": _colon,
    "plus": _plus, "no": _no, "seats": _seats, "pick": _pick, "bulk": _bulk, "up": _direction, "down": _direction, "label": _label, "being": _being, "is": _is, "make": _do, "not": _not, "can": _modal, "would": _modal, "should": _modal, "feature": _round, "add": _add, "gone": _gone, "but": _but, "different": _different, "was": _was,
}  # fmt: skip
