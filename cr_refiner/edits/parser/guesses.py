"""The last resort, for a remark about one object that the grammar made nothing of. A guess is put as a question."""

from cr_refiner.edits.operations import Avoid, Count, Operation, Remove, SetLooks, Subject
from cr_refiner.edits.parser.denials import is_waived
from cr_refiner.edits.parser.discourse import Discourse
from cr_refiner.edits.parser.looks import as_looks
from cr_refiner.edits.parser.tokens import QUALITIES, Noun, Token
from cr_refiner.edits.parser.wishes import Strength, Wish

_UNHAPPY = ("not", "no", "dislike", "without", "remove", "gone")
_CONTENT = ("fond", "fine", "keep", "relation", "length", "cure", "match", "state", *QUALITIES)
_LABELS = ("style", "material", "color")


def guess(talk: Discourse) -> None:
    """Goes by what the object lacks: a look named anywhere, or another number; else by a tone of refusal."""
    if not all(map(_is_faint, talk.wishes)) or any(map(is_waived, talk.frames)):
        return
    nouns = [noun for frame in talk.frames for noun in frame.clause.nouns]
    kinds = [kind for noun in nouns if talk.scene.count(kind := talk.scene.meanings(noun.value, noun.plural)[0])]
    if not kinds:
        return
    kind = talk.focus.kind if talk.focus and talk.focus.kind in kinds else kinds[0]
    if operation := _likeliest(talk, kind, any(noun.number for noun in nouns)):
        talk.wishes.clear()
        talk.wish(operation, Strength.GUESSED, kind)


def _is_faint(wish: Wish) -> bool:
    if wish.operation is None:
        return wish.strength <= Strength.IMPLIED
    return wish.strength == Strength.GUESSED and isinstance(wish.operation, Avoid)


def _likeliest(talk: Discourse, kind: str, is_counted: bool) -> Operation | None:
    scene, subject, words = talk.scene, Subject(kind=kind), _words(talk)
    lacking = [word for word in words if word.tag in _LABELS and not scene.count_with(kind, word.tag, word.value)]
    numbers = [int(word.amount) for word in words if word.tag == "number" and word.amount in range(1, 13)]
    others = [number for number in numbers if number != scene.count(kind)]
    if lacking and talk.says("speaker") and not any(wish.strength for wish in talk.wishes):
        return SetLooks(subject=subject, looks=as_looks(lacking[-1:], scene.vocabulary))
    if any(wish.operation for wish in talk.wishes):
        return None
    if others and (is_counted or len(others) < len(numbers)):
        return Count(subject=subject, at_least=others[-1], at_most=others[-1])
    names_a_quality = any(
        (word.tag in _CONTENT and not word.described) or (word.tag == "unknown" and word.lead == "be") for word in words
    )
    is_refused = talk.says(*_UNHAPPY) or any(noun.determiner == "no" for noun in _nouns(talk))
    return Remove(subject=subject) if is_refused and not names_a_quality else None


def _nouns(talk: Discourse) -> list[Noun]:
    return [token for frame in talk.frames for token in frame.clause.tokens if isinstance(token, Noun)]


def _words(talk: Discourse) -> list[Token]:
    tokens = (token for frame in talk.frames for token in frame.clause.tokens)
    return [word for token in tokens for word in (token.modifiers if isinstance(token, Noun) else (token,))]
