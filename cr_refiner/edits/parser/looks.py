"""Sorts a frame's styles, materials, colours and features into wanted, rejected and merely descriptive."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from cr_refiner.edits.operations import Looks
from cr_refiner.edits.parser.frames import CONTENT, Frame
from cr_refiner.edits.parser.scene import Scene
from cr_refiner.edits.parser.tokens import LOOKS, Token
from cr_refiner.rooms.vocabulary import Vocabulary

NO_LOOKS = Looks()


@dataclass(slots=True)
class SortedLooks:
    wanted: list[Token] = field(default_factory=list)
    banned: list[Token] = field(default_factory=list)
    old: list[Token] = field(default_factory=list)
    """What the object is now, whether complained of or only mentioned."""


def sort_looks(frame: Frame, kind: str | None, scene: Scene) -> SortedLooks:
    found = SortedLooks()
    held: list[Token] = []
    for token in frame.tokens:
        if token.tag not in LOOKS:
            continue
        having = scene.count_with(kind, token.tag, token.value)
        if token.described and (having or token.polarity != "wanted" or not _asks_by_describing(frame, token)):
            found.old.append(token)
        elif token.polarity == "banned":
            is_lacking = frame.stance == "remark" and not having and scene.is_known and "fine" not in frame.clause.tags
            (found.wanted if is_lacking and token.lead in ("not", "is", "without") else found.banned).append(token)
        elif token.polarity == "old" or (frame.stance == "remark" and (having or not scene.is_known) and token.lead):
            found.old.append(token)
        elif token.lead == "like" and frame.stance != "request":
            continue
        elif kind and having and (having == scene.count(kind) or frame.stance == "remark"):
            held.append(token)
        else:
            found.wanted.append(token)
    has_news = bool(found.wanted) or any(token.tag in CONTENT - LOOKS for token in frame.tokens)
    for token in held:
        restated = (
            frame.stance == "request" or token.lead in ("or", "in") or (frame.noun and frame.noun.determiner == "a")
        )
        rivalled = token.lead != "or" and not frame.has("or") and any(each.tag == token.tag for each in found.wanted)
        is_asked = restated and not rivalled and frame.stance != "remark" and (has_news or frame.stance == "request")
        (found.wanted if is_asked else found.old).append(token)
    return found


def _asks_by_describing(frame: Frame, token: Token) -> bool:
    """Whether a look that the object lacks is the request, as in "I want the blue sofa"."""
    return not frame.has_content and frame.verb in ("want", "provide", "add", "make", "swap") and not token.lead == "of"


def as_looks(tokens: Iterable[Token], vocabulary: Vocabulary) -> Looks:
    names: dict[str, list[str]] = {"style": [], "material": [], "color": [], "feature": []}
    trees = {"style": vocabulary.styles, "material": vocabulary.materials, "color": vocabulary.colors}
    previous = None
    for token in tokens:
        listed = names[token.tag]
        if token.value in listed:
            continue
        tree = trees.get(token.tag)
        if tree and listed and token.lead != "or" and tree.is_a(listed[-1], token.value):
            continue  # "Oak wood" is oak.
        if tree and listed and previous and token.start - previous.end <= 1 and previous.tag == token.tag:
            listed.pop()  # Of "wooden oak" and "modern minimalist", the last word says most.
        listed.append(token.value)
        previous = token
    if previous is None:
        return NO_LOOKS
    return Looks(
        styles=tuple(names["style"]),
        materials=tuple(names["material"]),
        colors=tuple(names["color"]),
        features=tuple(names["feature"]),
    )
