"""Where an object should stand, told from where it stands now."""

from dataclasses import dataclass
from typing import cast

from cr_refiner.edits.operations import Placement, Relation
from cr_refiner.edits.parser.frames import Frame
from cr_refiner.edits.parser.lexicon import table
from cr_refiner.edits.parser.scene import Scene
from cr_refiner.edits.parser.tokens import Token, at
from cr_refiner.edits.parser.wishes import Strength
from cr_refiner.rooms.words import singular

_OPPOSITE = {"near": "far", "far": "near", "left": "right", "right": "left"}
_TO_THE_ROOM = ("against_wall", "corner", "centre")
_SIDES = ("left", "right", "front", "behind", "either_side", "other_side")


@dataclass(slots=True)
class Place:
    placement: Placement
    strength: Strength
    token: Token
    is_present: bool = False
    """It says where the object is now: "the chair by the window"."""


class PlaceReader:
    """Remembers the last anchor, for "from the left of the bed to its right"."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._anchor: str | None = None

    def read(self, frame: Frame, kind: str | None, others: list[str]) -> list[Place]:
        """`others` are the kinds spoken of so far, latest last."""
        relations = [(i, token) for i, token in enumerate(frame.tokens) if token.tag == "relation"]
        places = []
        for index, token in relations:
            later = next((each for i, each in relations if i > index and each.target), None)
            relation, anchor = token.value, None
            if relation not in _TO_THE_ROOM:
                anchor = self._anchor_of(token if token.target else later or token, kind, others, frame)
                if anchor is None:
                    continue
                self._anchor = anchor
            if relation == "other_side":
                relation = "left" if self._scene.side_of(kind, anchor or "") == "right" else "right"
            places.append(self._place(frame, index, relation, anchor))
        return places

    def _anchor_of(self, token: Token, kind: str | None, others: list[str], frame: Frame) -> str | None:
        noun = token.target
        if noun is None or noun.head in ("it", "one"):
            if noun is None and token.value not in _SIDES and not (token.value in _OPPOSITE and self._anchor):
                moves = frame.verb == "put" or frame.stance == "request"
                if not (moves and token.value in _OPPOSITE and token.words not in ("by", "at", "against")):
                    return None
            spoken = next((each for each in reversed(others) if not self._scene.is_related(each, kind)), None)
            if noun is None:
                return self._anchor or spoken or (self._scene.nearest_main(kind) if token.value in _SIDES else None)
            return spoken or self._anchor
        name = noun.value if noun.head == "kind" else None
        if name is None or not self._scene.count(name):
            name = table("kin")["owners"].get(singular(noun.words), name) if self._scene.is_known or not name else name
        if name is None:
            return noun.value if noun.head == "thing" and frame.stance == "request" else None
        meanings = self._scene.meanings(name, noun.plural)
        return next((each for each in meanings if each != kind), meanings[0])

    def _place(self, frame: Frame, index: int, relation: str, anchor: str | None) -> Place:
        token = frame.tokens[index]
        is_remark = frame.stance in ("remark", "reason")
        strength = Strength.GUESSED if is_remark else Strength.ASKED
        negated = is_present = False
        if at(frame.tokens, index + 1).tag == "enough" or (is_remark and token.polarity == "banned"):
            strength = Strength.IMPLIED
        elif token.lead == "from" or token.lead == "old" or token.lead == "was":
            strength, is_present = Strength.GUESSED, True
            relation = _OPPOSITE.get(relation, relation)
        elif token.polarity != "wanted" or is_remark:
            stressed = token.lead == "too" or frame.verb == "dislike" or token.polarity == "banned"
            strength = (
                Strength.SUGGESTED if token.polarity == "banned" else Strength.IMPLIED if stressed else Strength.GUESSED
            )
            negated, is_present = relation not in _OPPOSITE, not stressed
            relation = _OPPOSITE.get(relation, relation)
        elif token.value == "other_side":
            strength = Strength.SUGGESTED
        placement = Placement(relation=cast(Relation, relation), anchor=anchor, negated=negated)
        return Place(placement, strength, token, is_present)
