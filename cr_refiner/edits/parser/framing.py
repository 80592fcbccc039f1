"""Turns clauses into frames: finds each object's verb, and pairs an old object with its successor."""

from cr_refiner.edits.parser import lists
from cr_refiner.edits.parser.clauses import Clause
from cr_refiner.edits.parser.frames import Frame
from cr_refiner.edits.parser.lexicon import table
from cr_refiner.edits.parser.parts import modifiers_of, qualities_in
from cr_refiner.edits.parser.roles import INCIDENTAL, attach_targets, gives_up_its_place, main_nouns
from cr_refiner.edits.parser.scene import Scene
from cr_refiner.edits.parser.tokens import COMMANDS, FOREIGN, LOOKS, SWAPS, Noun, Token, at
from cr_refiner.rooms.words import singular

_VERBS = COMMANDS | {"want", "dislike", "fond", "lack", "gone", "fine", "there_is"}
_AFTER_THE_NOUN = COMMANDS | {"gone", "fine", "dislike", "lack", "want"}
_VAGUE_VERBS = frozenset({"want", "make", "provide", "there_is", "fond", "fine"})


def frames_of(clauses: list[Clause], scene: Scene) -> list[Frame]:
    frames = [frame for clause in clauses for frame in _frames_in(clause, scene)]
    lists.complete(frames)
    return frames


def _frames_in(clause: Clause, scene: Scene) -> list[Frame]:
    for noun in clause.nouns:
        noun.value = scene.as_labelled(noun.value)
    tokens = attach_targets(clause)
    nouns = main_nouns(tokens, clause, scene)
    frames, verb = [Frame(clause, clause.stance)], ""
    for index, token in enumerate(tokens):
        frame = frames[-1]
        if not isinstance(token, Noun):
            if token.tag in _VERBS and _governs(tokens, index, verb, clause):
                verb = token.tag
                if frame.noun is None or _is_passive(tokens, index, nouns, frame):
                    frame.verb = verb
            frame.tokens.append(token)
        elif token not in nouns:
            frame.tokens += qualities_in(token, scene.vocabulary)
            if token.lead == verb == "remove" and token.head in FOREIGN and frame.noun is None:
                verb = frame.verb = ""  # "I sold the cottage to buy this sofa."
        elif frame.noun is None:
            frame.noun = token
            frame.tokens += modifiers_of(token)
        elif frame.successor is None and _takes_the_place(frame, frame.noun, token, verb):
            _pair(frame, frame.noun, token, verb)
        elif token.head != "it":
            frames.append(Frame(clause, clause.stance, token, verb, modifiers_of(token)))
    for frame in frames:
        _ban_what_is_removed(frame)
    _name_the_owner(frames[0], tokens)
    return frames


def _governs(tokens: list[Token], index: int, verb: str, clause: Clause) -> bool:
    """Whether this verb takes over from the one before it: in "I'd love to add" it does, in "add what I want" not."""
    token = tokens[index]
    if verb and at(tokens, index - 1).tag == "which":
        return False
    if token.tag in _VAGUE_VERBS and verb in COMMANDS - {"make", "keep"}:
        return False
    if token.tag in ("fond", "fine") and "would" in clause.tags:
        return False
    return token.tag not in ("fond", "fine", "keep") or token.polarity == "wanted"


def _is_passive(tokens: list[Token], index: int, nouns: list[Noun], frame: Frame) -> bool:
    """Whether a verb after the noun acts on it ("the plant should be removed"), having no object of its own."""
    tag, following = tokens[index].tag, at(tokens, index + 1)
    if tag not in _AFTER_THE_NOUN or (tag == "want" and frame.verb):
        return False
    is_a_participle = tag == "dislike" or at(tokens, index - 1).tag in ("be", "is")
    return tag in ("swap", "gone") or following.tag != "noun" or (is_a_participle and following not in nouns)


def _takes_the_place(frame: Frame, first: Noun, second: Noun, verb: str) -> bool:
    """Whether one of the two nouns is to replace the other."""
    lead = second.lead
    if second.head in ("it", "room", "room_type") or first.head in ("room", "room_type"):
        return second.head == "it" and second.polarity == "old"
    if first.head == "it" and frame.only_tells:
        return False
    if (first.polarity == "wanted") != (second.polarity == "wanted") and lead in ("old", "not", "than", "from"):
        return True
    if gives_up_its_place(second, frame.clause) and not first.definite:
        return True
    if lead == "where" or first.lead == "old" or (first.lead == "where" and not second.definite):
        return True
    if verb in SWAPS and lead in ("with", "by", "to", "for", "as", *SWAPS):
        return True
    if lead in ("to", "for", "as", *SWAPS):
        is_a_count = lead == "to" and second.number is not None
        is_a_journey = first.lead == "from" and frame.only_tells
        return not is_a_count and not is_a_journey and (not second.definite or (lead == "to" and verb == "want"))
    is_a_description = frame.stance == "remark"
    becomes = (lead in ("is", "be") and not is_a_description) or (verb == "make" and not lead)
    return becomes and first.definite and not second.definite


def _pair(frame: Frame, first: Noun, second: Noun, verb: str) -> None:
    is_marked_old = second.polarity != "wanted" or second.lead == "where"
    new_comes_first = not first.definite and (second.definite or (verb == "substitute" and second.lead == "for"))
    old, new = (second, first) if is_marked_old or new_comes_first else (first, second)
    frame.noun, frame.successor = old, new
    frame.tokens += modifiers_of(second)
    for modifier in old.modifiers:
        modifier.described = True
    for modifier in new.modifiers:
        modifier.described, modifier.polarity = False, "banned" if modifier.lead == "less" else "wanted"


def _ban_what_is_removed(frame: Frame) -> None:
    """In "marble is ruled out for the table", what goes is the marble."""
    if frame.verb not in ("gone", "remove") or (frame.noun and frame.noun.lead not in INCIDENTAL):
        return
    for token in frame.tokens:
        if token.tag in LOOKS and not token.described and token.lead in ("", "remove", "have", "is"):
            token.polarity, token.is_denied_outright, frame.verb = "banned", True, "make"


def _name_the_owner(frame: Frame, tokens: list[Token]) -> None:
    """A clause about the headboard is about the bed."""
    if frame.noun is None or frame.noun.head == "it":
        for token in tokens:
            owner = (
                isinstance(token, Noun) and token.head == "part" and table("kin")["owners"].get(singular(token.words))
            )
            if owner:
                frame.noun = Noun("noun", owner, words=owner, determiner="the", head="owner")
