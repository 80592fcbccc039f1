"""Words that the lexicon lacks. Where one can only describe the object, it is looked for in descriptions."""

from cr_refiner.edits.operations import Add, Looks, Replace, SetLooks, Subject
from cr_refiner.edits.parser.discourse import Discourse
from cr_refiner.edits.parser.frames import Frame
from cr_refiner.edits.parser.spelling import class_of, is_english
from cr_refiner.edits.parser.tokens import Noun, Token, at
from cr_refiner.edits.parser.wishes import Strength, Wish, overlaid
from cr_refiner.rooms.words import singular

_UNRECORDED_ENDINGS = ("proof", "resistant", "friendly")


def odd_words(frame: Frame) -> list[Token]:
    """Those that stand where a feature would: "make the bed fluffy", "a bed with a bookrest"."""
    wanted = (pair for pair in enumerate(frame.tokens) if pair[1].polarity == "wanted" and not pair[1].described)
    return [token for index, token in wanted if _describes(frame, token, at(frame.tokens, index + 1))]


def read_odd_words(talk: Discourse, frame: Frame, made: list[Wish], focus: Subject) -> None:
    is_understood = any(wish.strength > Strength.GUESSED for wish in made)
    for token in odd_words(frame):
        word = singular(token.words.split()[-1])
        looks = Looks(features=(word,))
        if frame.stance == "remark":
            talk.wish(SetLooks(subject=focus, looks=looks), Strength.GUESSED, focus.kind)
        elif word.endswith(_UNRECORDED_ENDINGS) and token.tag != "epithet":
            talk.wishes.append(Wish(None, Strength.ASKED, None, token.words))
        elif is_understood and not _is_surely_meant(frame, token):
            if token.tag in ("epithet", "detail"):
                talk.questions.append(f'Must the {focus.kind} be described as "{token.words}"? It was not required.')
        elif made and isinstance(operation := made[0].operation, Add | Replace):
            made[0].operation = operation.model_copy(update={"looks": overlaid(operation.looks, looks)})
        else:
            strength = Strength.ASKED if is_understood else _strength_alone(frame)
            talk.wish(SetLooks(subject=focus, looks=looks), strength, focus.kind)


def _strength_alone(frame: Frame) -> Strength:
    is_named = frame.noun is not None and frame.noun.head in ("kind", "owner")
    if _is_listed(frame) or (is_named and frame.verb == "make" and len(frame.clause.tokens) == 3):
        return Strength.ASKED
    return Strength.IMPLIED if is_named else Strength.GUESSED


def _is_listed(frame: Frame) -> bool:
    """As fluffy is in "make it blue and fluffy"."""
    return frame.clause.link == "and" and len(frame.clause.tokens) == 1


def _is_surely_meant(frame: Frame, token: Token) -> bool:
    """Beside a request that is understood, an odd word is mostly a flourish, a name or a typo."""
    if token.tag == "detail":
        return not frame.has("speaker", "would", "unknown", "be")
    return token.tag == "epithet" and not token.is_a_name and len(token.words) > 4 and not is_english(token.words)


def _describes(frame: Frame, token: Token, following: Token) -> bool:
    if token.is_a_name and token.lead == "in":
        return False
    if token.tag in ("epithet", "detail"):
        return not token.words.endswith("ly")
    if isinstance(token, Noun):
        is_predicate = token.lead in ("is", "be", "made", "in") and not token.definite and frame.has(token.lead)
        is_concrete = token.head == "thing" or (token.is_physical and not frame.has("unknown"))
        return is_predicate and (is_concrete or class_of(token.words) == "adjective")
    if token.tag != "unknown" or frame.stance == "remark" or following.tag not in ("", "aspect"):
        return False
    if token.lead in ("in", "made"):
        return True
    is_an_adjective = class_of(token.words) in ("adjective", None) or token.words.endswith(("ing", "ed"))
    is_ordered = frame.noun is not None and token.start == frame.noun.end + 1 and frame.verb in ("make", "want")
    return (is_an_adjective or following.tag == "aspect") and (
        token.lead in ("be", "more") or is_ordered or _is_listed(frame)
    )
