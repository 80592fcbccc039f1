"""Which objects of the reference a noun phrase means."""

from typing import Literal, cast

from cr_refiner.edits.operations import Subject
from cr_refiner.edits.parser.discourse import RECALL
from cr_refiner.edits.parser.frames import Frame
from cr_refiner.edits.parser.looks import as_looks
from cr_refiner.edits.parser.scene import Scene
from cr_refiner.edits.parser.tokens import LOOKS, Noun

Pick = Literal["left", "right", "largest", "smallest"]
_BY_SIZE = {"larger": "largest", "smaller": "smallest"}


def kind_meant(noun: Noun, scene: Scene, recent: list[str], questions: list[str]) -> str:
    """ "The table" is the one spoken of, or the one that fits its description, or else the likeliest."""
    is_new = (not noun.definite or noun.lead == "lack") and not noun.partitive and not scene.count(noun.value)
    if is_new and noun.polarity == "wanted":
        return noun.value
    meanings = scene.meanings(noun.value, noun.plural)
    if is_new and (noun.determiner or noun.lead == "without") and scene.is_main_furniture(noun.value):
        return noun.value
    if len(meanings) == 1:
        takes_in_more = noun.determiner == "all" and scene.count(noun.value) > scene.count(meanings[0]) == 1
        return noun.value if takes_in_more else meanings[0]
    if spoken := [kind for kind in reversed(recent[-RECALL:]) if kind in meanings]:
        return spoken[0]
    described = [token for token in noun.modifiers if token.tag in LOOKS and token.described]
    fitting = [kind for kind in meanings if all(scene.count_with(kind, each.tag, each.value) for each in described)]
    if noun.number and noun.definite and not noun.partitive:
        fitting = [kind for kind in fitting if scene.count(kind) == noun.number] or fitting
    if noun.determiner in ("all", "no") and not noun.number and not described:
        return noun.value if scene.count(noun.value) else meanings[0]
    first, *others = fitting or meanings
    if others:
        questions.append(f'By "{noun.words}", did you mean the {first} (as assumed) or the {others[0]}?')
    return first


def subject_of(frame: Frame, kind: str, scene: Scene) -> Subject:
    """All of the kind, unless the noun phrase picks some: "the black chair", "the left one", "two of the chairs"."""
    noun, have = frame.noun, scene.count(kind)
    if noun is None or (scene.is_known and have < 2) or not (noun.modifiers or noun.number or noun.determiner == "a"):
        return Subject(kind=kind)
    described = [
        token for token in noun.modifiers
        if token.tag in LOOKS and (token.described or frame.verb == "remove") and not noun.plural
        and 0 < scene.count_with(kind, token.tag, token.value) < have
    ]  # fmt: skip
    if noun.plural and frame.verb == "remove":
        described = [t for t in noun.modifiers if t.tag in LOOKS and 0 < scene.count_with(kind, t.tag, t.value) < have]
    pick, count = None, None
    for token in noun.modifiers if not noun.plural else ():
        if token.tag == "pick" and token.value in ("left", "right", "largest", "smallest"):
            pick = token.value
        elif token.tag == "pick":
            count = 1
        elif token.tag in ("size", "comparative") and token.described and (frame.has_content or frame.verb == "remove"):
            pick = _BY_SIZE.get(token.value) if _differ_in_size(kind, scene) else None
    is_singled_out = noun.number == 1 and frame.has_content and not frame.has("only", "relation")
    takes_some = (
        frame.verb == "remove"
        or frame.successor is not None
        or is_singled_out
        or (noun.number == 1 and frame.verb == "put")
    )
    if noun.partitive or (takes_some and not noun.definite and (noun.number or noun.determiner == "a")):
        count = noun.number or 1
    return Subject(
        kind=kind,
        looks=as_looks(described, scene.vocabulary),
        pick=cast(Pick | None, pick),
        count=count if count != have else None,
    )


def _differ_in_size(kind: str, scene: Scene) -> bool:
    widths = scene.lengths(kind, "width")
    return not scene.is_known or (bool(widths) and max(widths) > 1.1 * min(widths))
