"""Larger and smaller, whether asked for ("a wider desk") or implied ("the desk is so narrow")."""

from typing import cast

from cr_refiner.edits.operations import Change, Dimension, Keep, Limit, Resize, Subject
from cr_refiner.edits.parser.dimensions import CHANGES, DIMENSION, LONGEST, OPPOSITE, dimension_meant
from cr_refiner.edits.parser.discourse import Discourse
from cr_refiner.edits.parser.frames import Frame
from cr_refiner.edits.parser.limits import LimitReader, bounds, is_an_amount
from cr_refiner.edits.parser.tokens import SIZES, Noun, Token, at
from cr_refiner.edits.parser.wishes import GROWING, Strength, Wish

SIZE_TAGS = SIZES | {"cure", "up", "down", "factor", "length", "area", "dimension"}
_Reading = tuple[str, Strength] | None
_OTHER_NOUNS = ("unknown", "abstract", "mood", "noun")


def size_wishes(talk: Discourse, frame: Frame, subject: Subject) -> list[Wish]:
    limits = LimitReader(talk, frame, subject)
    wishes, used = list(limits.wishes()), limits.used
    for index, token in enumerate(frame.tokens):
        if index in used or not (reading := _change(frame, index, subject, used)):
            continue
        following = at(frame.tokens, index + 1)
        if following.tag == "than" and following.target and not frame.only_tells:
            wishes += _beside(talk, frame, token, subject, following.target)
        elif other := _equalled(frame, index):
            wishes += _beside(talk, frame, token, subject, other)
        elif reading[0] not in GROWING and any(each.tag == "percent" and each.amount >= 1 for each in frame.tokens):
            wishes.append(Wish(None, Strength.ASKED, None, talk.words_of(frame)))
        elif token.tag == "comparative" and token.polarity == "banned" and not frame.only_tells:
            # "Don't make it bigger" asks for no change.
            wishes += [Wish(Keep(subject=subject), Strength.ASKED, subject.kind)] * (subject.kind is not None)
        else:
            wishes.append(_resize(talk, frame, index, subject, *reading))
    return wishes


def _equalled(frame: Frame, index: int) -> Noun | None:
    """The bed, in "as wide as the bed"."""
    before, word, after, other = (at(frame.tokens, index + offset) for offset in (-1, 0, 1, 2))
    is_plain = word.polarity == "wanted" and not frame.only_tells and not frame.has("factor", "times", "bound")
    is_a_piece = isinstance(other, Noun) and other.head == "kind" and other.definite
    return cast(Noun, other) if is_plain and is_a_piece and before.tag == after.tag == "as" else None


def _beside(talk: Discourse, frame: Frame, token: Token, subject: Subject, other: Noun) -> list[Wish]:
    """Reads "lower than the sofa" as a measured size."""
    dimension = dimension_meant(talk, subject.kind, token.value).replace("size", "width")
    lengths = talk.scene.lengths(talk.scene.meanings(other.value, other.plural)[0], dimension)
    if not lengths or subject.kind is None:
        return [Wish(None, Strength.ASKED, None, talk.words_of(frame))]
    is_more = (token.value in GROWING) != (token.polarity == "banned")
    low, high = (max(lengths), None) if is_more else (None, min(lengths))
    if token.tag != "comparative":
        low, high = bounds(max(lengths), "")
    limit = Limit(subject=subject, dimension=cast(Dimension, dimension), at_least=low, at_most=high)
    return [Wish(limit, Strength.ASKED, subject.kind)]


def _change(frame: Frame, index: int, subject: Subject, used: set[int]) -> _Reading:
    tokens, token = frame.tokens, frame.tokens[index]
    if token.tag == "cure":
        first = tokens[0]
        is_another_s_doing = token.value == "smaller" and isinstance(first, Noun) and first.head == "being"
        return token.value, Strength.GUESSED if is_another_s_doing else Strength.IMPLIED
    if token.tag in SIZES:
        return _adjective(frame, index, subject)
    is_of_a_dimension = token.tag in ("more", "less") and any(
        t.tag == "dimension" for t in tokens[index + 1 : index + 3]
    )
    if is_of_a_dimension or token.tag in ("up", "down", "factor"):
        is_of_the_room = frame.noun is not None and frame.noun.head in ("room", "room_type")
        return _more_or_less(frame, index, used) if subject.kind or is_of_the_room else None
    if token.tag == "length" and token.lead in ("add", "remove") and not frame.has(*SIZES):
        used.update(i for i, each in enumerate(tokens) if each.tag == "dimension")
        return CHANGES["size"][token.lead == "remove"], Strength.ASKED  # "It needs to lose 20 cm."
    if token.tag == "dimension" and not frame.has("up", "down", "more", "less", "factor", *SIZES):
        loses = token.lead == "remove" or any(each.words == "off" for each in tokens[:index])
        gains = token.lead in ("add", "lack") or (token.lead == "want" and not frame.has("length"))
        return (CHANGES[token.value][loses], Strength.ASKED) if loses or gains else None
    return None


def _adjective(frame: Frame, index: int, subject: Subject) -> _Reading:
    """The change that a word of size asks for: its own, or the opposite where it is a complaint."""
    token, following = frame.tokens[index], at(frame.tokens, index + 1)
    if not (frame.noun and token in frame.noun.modifiers):
        is_of_oneself = token.lead in ("is", "was") and at(frame.tokens, index - 2).words in ("i", "we", "he", "she")
        if is_of_oneself or _qualifies_another_noun(frame.tokens, index):
            return None
        if subject.kind and (owner := _said_of(frame, index)):
            # "It makes the room feel tiny" calls the object too large.
            is_crowded = owner.head in ("room", "room_type") and DIMENSION[token.value] == "size"
            return ("smaller", Strength.GUESSED) if is_crowded else None
    if following.tag == "enough":
        suffices = frame.only_tells and token.lead == "is" and token.polarity == "wanted"
        return None if suffices else (token.value, Strength.IMPLIED if frame.only_tells else Strength.ASKED)
    if token.lead == "less" and frame.only_tells and at(frame.tokens, index - 1).words == "not too":
        return None
    if token.lead == "less":
        return OPPOSITE[token.value], Strength.ASKED
    return _comparative(frame, token, following) if token.tag == "comparative" else _positive(frame, token)


def _comparative(frame: Frame, token: Token, following: Token) -> _Reading:
    if frame.has("number") and token.words.endswith(("raise", "raised", "lowered", "grow", "shrink", "shrunk")):
        return None  # "Raised from four to six" counts.
    if frame.stance == "reason" or (token.described and frame.has_content):
        return token.value, Strength.GUESSED
    if frame.stance != "remark":
        return token.value, Strength.ASKED
    if following.tag == "than" and not frame.has("length"):
        return OPPOSITE[token.value], Strength.IMPLIED  # "It's bigger than my car."
    return token.value, Strength.IMPLIED if token.polarity == "banned" else Strength.SUGGESTED


def _positive(frame: Frame, token: Token) -> _Reading:
    opposite = OPPOSITE[token.value]
    if token.described:
        return opposite, Strength.IMPLIED if frame.verb == "dislike" else Strength.GUESSED
    if token.polarity == "banned":
        if not frame.only_tells:
            return opposite, Strength.ASKED
        return (opposite, Strength.IMPLIED) if token.lead == "too" else (token.value, Strength.GUESSED)
    if token.polarity == "old" or frame.only_tells:
        return opposite, Strength.IMPLIED
    is_bare = frame.stance == "fragment" and frame.noun is not None and not frame.noun.determiner
    return token.value, Strength.ASKED if token.tag == "size" and not is_bare else Strength.IMPLIED


def _qualifies_another_noun(tokens: list[Token], index: int) -> bool:
    """As in "long hours" and "a big meeting"."""
    token, following = tokens[index], at(tokens, index + 1)
    is_predicate = token.lead in ("is", "too", "be") and at(tokens, index - 1).tag != "a"
    is_before_a_noun = following.tag in _OTHER_NOUNS and following.start == token.end + 1
    return token.tag != "comparative" and is_before_a_noun and not is_predicate


def _said_of(frame: Frame, index: int) -> Noun | None:
    """The noun, other than the subject, that a word of size is said of."""
    for earlier in reversed(frame.tokens[max(0, index - 4) : index]):
        if isinstance(earlier, Noun) and (frame.noun is None or earlier.start > frame.noun.start):
            is_linked = frame.tokens[index].lead in ("is", "be") and earlier.lead in ("is", "make", "", "want")
            return earlier if is_linked and earlier.head != "it" else None
    return None


def _more_or_less(frame: Frame, index: int, used: set[int]) -> _Reading:
    """Reads "reduce the height", "more width" and "twice as wide"."""
    tokens, token = frame.tokens, frame.tokens[index]
    is_a_factor = token.tag == "factor"
    states_a_number = any(noun.number and not noun.definite for noun in frame.clause.nouns)
    if frame.has("many") or (states_a_number and not frame.has("dimension")):
        return None
    if is_a_factor:
        is_unsized = not frame.has("size", "dimension") and frame.stance != "request"
        if is_unsized or frame.only_tells or token.polarity != "wanted" or frame.has("too"):
            return None
    elif frame.has("number", "comparative"):
        return None
    naming = ("dimension", "size") if is_a_factor else ("dimension",)
    named = next((each for each in tokens[index:] + tokens if each.tag in naming), None)
    if named:
        used.add(tokens.index(named))
    changes = CHANGES[DIMENSION[named.value] if named else "size"]
    shrinks = float(token.value) < 1 if is_a_factor else token.tag in ("down", "less")
    if frame.only_tells:
        return changes[not shrinks], Strength.GUESSED
    return changes[shrinks], Strength.ASKED if named else Strength.SUGGESTED


def _resize(talk: Discourse, frame: Frame, index: int, subject: Subject, change: str, strength: Strength) -> Wish:
    tokens, token, grows = frame.tokens, frame.tokens[index], change in GROWING
    named = [each.value for each in tokens if each.tag == "dimension" and each.value != "size"]
    is_vague = DIMENSION[change] in (
        ("size",) if token.tag == "cure" else ("size", "height", "length")
    )  # "Lower in width".
    change = CHANGES[dimension_meant(talk, subject.kind, named[0] if named and is_vague else change)][not grows]
    amounts = [each.amount for i, each in enumerate(tokens) if each.tag == "length" and is_an_amount(tokens, i)]
    factors = [1 + each.amount if grows else max(0, 1 - each.amount) for each in tokens if each.tag == "percent"]
    factors += [float(token.value)] if token.tag == "factor" else []
    operation = Resize(
        subject=subject,
        to=cast(Change, change),
        by=min(amounts[0], LONGEST) if amounts else None,
        factor=min(factors[0], LONGEST) if factors and factors[0] else None,
        steps=2 if token.tag == "comparative" and at(tokens, index - 1).tag == "much" else 1,
    )
    is_literal = token.tag == "cure" and at(tokens, index + 1).tag != "like"
    is_stressed = is_literal or (token.tag == "size" and not token.described)
    return Wish(operation, strength, subject.kind, insistent=is_stressed and strength == Strength.IMPLIED)
