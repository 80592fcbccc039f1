"""Where an object should stand, told from where it stands now."""

from dataclasses import dataclass
from typing import cast

from cr_refiner.edits.operations import Placement, Relation
from cr_refiner.edits.parser.discourse import RECALL, Discourse
from cr_refiner.edits.parser.frames import Frame
from cr_refiner.edits.parser.lexicon import table
from cr_refiner.edits.parser.tokens import LOOKS, SIZES, TO_THE_ROOM, Token, at
from cr_refiner.edits.parser.wishes import Strength
from cr_refiner.rooms.words import singular

_OPPOSITE = {"near": "far", "far": "near", "left": "right", "right": "left"}
_SIDES = ("left", "right", "front", "behind", "either_side", "other_side")
_NO_PLACE_ALONE = ("by", "at", "against", "close", "apart")


@dataclass(slots=True)
class Place:
    placement: Placement
    strength: Strength
    token: Token


def read_places(talk: Discourse, frame: Frame, kind: str, is_new: bool = False) -> list[Place]:
    places = []
    for index, token in enumerate(frame.tokens):
        if token.tag == "relation" and (placement := _as_stated(talk, frame, token, kind)):
            places.append(_as_meant(talk, frame, index, kind, placement, is_new))
    return places


def picking_place(talk: Discourse, frame: Frame, kind: str | None) -> Placement | None:
    """Takes from the frame the place in "remove the chair by the window", which says which chair and moves nothing."""
    noun = frame.noun
    first, *others = (token for token in frame.tokens if token.tag == "relation")
    later = [token for token in others if token.value in TO_THE_ROOM or (token.target and token.target.head == "kind")]
    is_whole = first.target is not None or first.value in (*TO_THE_ROOM, "left", "right")
    if not (noun and kind and noun.definite and is_whole) or first.lead not in ("", "in", "on", "is", "be", "prep"):
        return None
    follows_the_noun = 0 < first.start - noun.end <= len(" that is on the ")
    asks_more = any(t.tag in LOOKS | SIZES and t.start > first.end and not t.described for t in frame.tokens)
    moves_on = bool(later) and (later[0].lead == "to" or frame.verb == "put")
    if (
        first.value == "far"
        or not follows_the_noun
        or not (frame.verb in ("remove", "gone") or asks_more or moves_on or frame.successor)
    ):
        return None
    frame.tokens.remove(first)
    return _as_stated(talk, frame, first, kind)


def _as_stated(talk: Discourse, frame: Frame, token: Token, kind: str) -> Placement | None:
    relation = token.value
    if relation in TO_THE_ROOM:
        return Placement(relation=cast(Relation, relation))
    if token.target and singular(token.target.words) == "wall":
        return Placement(relation="against_wall", negated=relation == "far")
    later = (each for each in frame.tokens if each.tag == "relation" and each.start > token.start and each.target)
    anchor = _anchor(talk, frame, token if token.target else next(later, token), kind)
    if anchor is None:
        return None
    talk.anchor = anchor
    if relation == "other_side":
        relation = "left" if talk.scene.stands(kind, "right", anchor) else "right"
    return Placement(relation=cast(Relation, relation), anchor=anchor)


def _anchor(talk: Discourse, frame: Frame, token: Token, kind: str) -> str | None:
    noun, scene = token.target, talk.scene
    if noun is None or noun.head in ("it", "one"):
        spoken = next((each for each in talk.kinds_named_before(token) if not scene.is_related(each, kind)), None)
        if noun is not None:
            own = next((each for each in reversed(talk.recent[-RECALL:]) if not scene.is_related(each, kind)), None)
            return own or spoken or talk.anchor
        if token.value in _SIDES:
            return talk.anchor or spoken or scene.nearest_main(kind)
        moves = token.value in _OPPOSITE and token.words not in _NO_PLACE_ALONE and frame.stance != "remark"
        return (talk.anchor or spoken) if moves else None
    name = noun.value if noun.head == "kind" else None
    if name is None or (scene.is_known and not scene.count(name)):
        name = table("kin")["owners"].get(singular(noun.words), name)
    if name is None:
        is_a_fixture = noun.head == "thing" and noun.value not in table("kin")["no_objects"] and not noun.modifiers
        return noun.value if is_a_fixture and noun.determiner != "my" and frame.stance == "request" else None
    meanings = [each for each in scene.meanings(name, noun.plural) if each != kind] or [name]
    return next((each for each in reversed(talk.recent[-RECALL:]) if each in meanings), meanings[0])


def _as_meant(talk: Discourse, frame: Frame, index: int, kind: str, stated: Placement, is_new: bool) -> Place:
    """The place as stated, or its opposite where it is complained of."""
    token = frame.tokens[index]
    is_remark = frame.only_tells
    is_there = None if is_new or not stated.anchor else talk.scene.stands(kind, stated.relation, stated.anchor)
    if token.value == "other_side":
        return Place(stated, Strength.GUESSED if is_remark else Strength.SUGGESTED, token)
    if at(frame.tokens, index + 1).tag == "enough" or (is_remark and is_new):
        return Place(stated, Strength.IMPLIED, token)
    if token.lead in ("from", "old", "was") and token.polarity == "old":
        return Place(_opposite(stated), Strength.GUESSED, token)
    if token.polarity == "wanted" and not is_remark:
        return Place(stated, Strength.ASKED, token)
    is_stressed = token.lead == "too" or token.polarity != "wanted" or "dislike" in frame.clause.tags
    is_outright = token.lead == "too" or (token.polarity == "banned" and token.is_denied_outright and not is_remark)
    is_forbidden = is_outright and token.polarity == "banned" and frame.stance == "request"
    if is_new or (is_there is False and not is_outright):
        # It is not there now, so "I can picture it by the sofa" and "it isn't by the sofa" both want it there.
        strength = Strength.IMPLIED if token.polarity == "banned" or not frame.has("is") else Strength.GUESSED
        return Place(_opposite(stated) if is_outright else stated, strength, token)
    if token.polarity == "banned" and is_remark and is_there is None and token.lead != "too":
        return Place(stated, Strength.IMPLIED, token)
    if not is_stressed and stated.relation not in _OPPOSITE:
        return Place(stated, Strength.GUESSED, token)
    if is_forbidden:
        return Place(_opposite(stated), Strength.ASKED, token)
    strength = Strength.IMPLIED if is_remark or token.polarity == "old" else Strength.SUGGESTED
    return Place(_opposite(stated), strength if is_stressed else Strength.GUESSED, token)


def _opposite(place: Placement) -> Placement:
    if place.relation in _OPPOSITE:
        return Placement(relation=cast(Relation, _OPPOSITE[place.relation]), anchor=place.anchor)
    return place.model_copy(update={"negated": not place.negated})
