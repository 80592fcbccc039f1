"""The last resort, for a remark about one object that the grammar made nothing of. A guess is put as a question."""

from cr_refiner.edits.operations import Count, Remove, SetLooks, Subject
from cr_refiner.edits.parser.discourse import Discourse
from cr_refiner.edits.parser.looks import as_looks
from cr_refiner.edits.parser.tokens import LOOKS, QUALITIES, Noun, Token
from cr_refiner.edits.parser.wishes import Strength

_UNHAPPY = ("not", "no", "dislike", "without", "remove", "gone")
_CONTENT = ("fond", "fine", "keep", "relation", "length", "cure", "match", *QUALITIES)


def guess(talk: Discourse) -> None:
    """Goes by what the object lacks: a look named anywhere, or another number; else by a tone of complaint."""
    scene = talk.scene
    nouns = [noun for frame in talk.frames for noun in frame.clause.nouns]
    kinds = [kind for noun in nouns if scene.count(kind := scene.meanings(noun.value, noun.plural)[0])]
    if not kinds or not talk.says("speaker"):
        return
    kind = talk.focus.kind if talk.focus and talk.focus.kind in kinds else kinds[0]
    subject, words = Subject(kind=kind), _words(talk)
    lacking = [
        word for word in words if word.tag in LOOKS - {"feature"} and not scene.count_with(kind, word.tag, word.value)
    ]
    numbers = [int(word.amount) for word in words if word.tag == "number" and word.amount in range(1, 13)]
    others = [number for number in numbers if number != scene.count(kind)]
    if lacking:
        talk.wish(SetLooks(subject=subject, looks=as_looks(lacking[-1:], scene.vocabulary)), Strength.GUESSED, kind)
    elif others and (len(others) < len(numbers) or any(noun.number for noun in nouns)):
        talk.wish(Count(subject=subject, at_least=others[-1], at_most=others[-1]), Strength.GUESSED, kind)
    elif talk.says(*_UNHAPPY) and not any(word.tag in _CONTENT and not word.described for word in words):
        talk.wish(Remove(subject=subject), Strength.GUESSED, kind)


def _words(talk: Discourse) -> list[Token]:
    tokens = (token for frame in talk.frames for token in frame.clause.tokens)
    return [word for token in tokens for word in (token.modifiers if isinstance(token, Noun) else (token,))]
