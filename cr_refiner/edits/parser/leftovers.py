"""Requests that no operation carries. Reasons and chatter are not requests."""

from collections.abc import Iterator

from cr_refiner.edits.operations import Add, Looks, Replace, SetLooks, Subject
from cr_refiner.edits.parser.frames import Frame
from cr_refiner.edits.parser.scene import Scene
from cr_refiner.edits.parser.spelling import is_english
from cr_refiner.edits.parser.tokens import Noun, Token, at
from cr_refiner.edits.parser.wishes import Strength, Wish, overlaid
from cr_refiner.rooms.words import singular

_ODD = frozenset({"noun", "unknown", "epithet", "detail", "state", "unknowable"})
_UNRECORDED_ENDINGS = ("proof", "able", "resistant", "friendly")


def words_of_clause(text: str, frame: Frame) -> str:
    tokens = frame.clause.tokens
    return text[tokens[0].start : tokens[-1].end]


def leftover_wishes(
    text: str, frame: Frame, made: list[Wish], focus: Subject | None, scene: Scene, questions: list[str]
) -> list[Wish]:
    """What else the frame asks for, given the wishes `made` of it."""
    noun = frame.noun
    is_foreign = noun is not None and noun.head in ("being", "thing", "unknown")
    if frame.stance == "reason" or (not is_foreign and not any(token.tag in _ODD for token in frame.tokens)):
        return []
    kind = focus.kind if focus else None
    if (strength := _cannot_be_shown(frame, made, kind, scene)) is not None:
        made.clear()
        return [Wish(None, strength, None, words_of_clause(text, frame))]
    if focus is None or kind is None or is_foreign:
        return []
    return list(_as_features(frame, made, focus, scene, questions))


def _cannot_be_shown(frame: Frame, made: list[Wish], kind: str | None, scene: Scene) -> Strength | None:
    noun, tokens = frame.noun, frame.tokens
    asks = frame.stance == "request" or (frame.stance == "fragment" and not frame.has("unknown"))
    commands = frame.verb in ("add", "put", "make", "swap", "remove", "there_is", "provide") or frame.has("should")
    is_understood = any(wish.strength > Strength.GUESSED for wish in made)
    if not asks and frame.stance != "fragment":
        return None
    if noun and noun.head in ("being", "thing", "unknown"):
        on_furniture = any(t.tag == "relation" and t.value == "on" and t.target for t in tokens)
        if is_understood:
            return Strength.ASKED if on_furniture else None
        if noun.head == "being":
            appears = not noun.definite and (commands or frame.has("relation") or noun.lead == "have")
            return Strength.ASKED if appears and noun.words not in ("guests", "friends", "people") else Strength.GUESSED
        if noun.head == "thing":
            return Strength.ASKED if asks and frame.verb not in ("keep", "fine") and noun.determiner != "my" else None
        return (
            Strength.ASKED if on_furniture or (noun.definite and commands and frame.has_content) else Strength.GUESSED
        )
    if asks and any(token.tag == "unknowable" and not token.described and token.polarity != "old" for token in tokens):
        return Strength.ASKED
    if asks and noun and noun.head == "kind" and _has_subject_matter(frame, noun, scene):
        return Strength.ASKED
    if is_understood or frame.verb in ("keep", "fine", "fond") or kind is None:
        return None
    names_an_object = noun is not None and noun.head == "kind"
    if asks and frame.has("state") and (names_an_object or commands):
        return Strength.ASKED
    first = frame.clause.tokens[0]
    is_an_order = (
        first.tag == "unknown" and at(frame.clause.tokens, 1) is noun and not first.words.endswith(("ing", "ly"))
    )
    if names_an_object and (is_an_order or (asks and commands and frame.has("noun"))):
        return Strength.SUGGESTED if is_an_order else Strength.IMPLIED
    return None


def _has_subject_matter(frame: Frame, noun: Noun, scene: Scene) -> bool:
    """Whether it says what a picture shows, or a window looks out on."""
    shows = scene.vocabulary.kinds.lineage(noun.value)[-1] in ("artwork", "window", "sculpture", "television")
    about = any(token.tag == "noun" and token.lead in ("of", "have", "with", "to") for token in frame.tokens)
    return shows and (
        about or frame.has("epithet", "detail") or frame.successor is not None and frame.successor.value == noun.value
    )


def _as_features(frame: Frame, made: list[Wish], focus: Subject, scene: Scene, questions: list[str]) -> Iterator[Wish]:
    """Words that the lexicon lacks, where they can only describe the object, are looked for in descriptions."""
    is_understood = any(wish.strength > Strength.GUESSED for wish in made)
    noun = frame.noun
    for index, token in enumerate(frame.tokens):
        if token.described or token.polarity != "wanted" or not _describes(frame, index, token):
            continue
        word = singular(token.words.split()[-1])
        if word.endswith(_UNRECORDED_ENDINGS):
            yield Wish(None, Strength.ASKED, None, token.words)
            continue
        looks = Looks(features=(word,))
        if is_understood and is_english(word) and (token.tag != "detail" or frame.has("speaker", "would")):
            if token.tag in ("epithet", "detail") and frame.stance != "remark":
                questions.append(
                    f'Must the {focus.kind} be described as "{token.words}"? It was taken as a preference.'
                )
                yield Wish(SetLooks(subject=focus, looks=looks, soft=True), Strength.ASKED, None)
        elif made and isinstance(operation := made[0].operation, Add | Replace):
            made[0].operation = operation.model_copy(update={"looks": overlaid(operation.looks, looks)})
        else:
            is_named = noun is not None and noun.head == "kind" and frame.stance != "remark"
            strength = Strength.ASKED if is_understood else Strength.IMPLIED if is_named else Strength.GUESSED
            yield Wish(SetLooks(subject=focus, looks=looks), strength, focus.kind)


def _describes(frame: Frame, index: int, token: Token) -> bool:
    if token.tag in ("epithet", "detail"):
        return not token.words.endswith("ly")
    if token.tag == "noun":
        return (
            isinstance(token, Noun)
            and token.head in ("unknown", "thing")
            and token.lead in ("is", "be", "made")
            and (token.determiner == "a" or not token.determiner)
        )
    if token.tag != "unknown" or index + 1 < len(frame.tokens) or frame.stance == "remark":
        return False
    follows_the_noun = frame.noun is not None and at(frame.clause.tokens, len(frame.clause.tokens) - 2) is frame.noun
    is_listed = frame.clause.link == "and" and len(frame.clause.tokens) == 1
    return (
        token.lead in ("be", "in", "made", "more") or is_listed or (follows_the_noun and frame.verb in ("make", "want"))
    )
