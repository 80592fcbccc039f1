"""The part that each noun plays in its clause: what it is about, an anchor, or only scenery."""

from cr_refiner.edits.parser.clauses import Clause
from cr_refiner.edits.parser.frames import CONTENT
from cr_refiner.edits.parser.lexicon import table
from cr_refiner.edits.parser.scene import Scene
from cr_refiner.edits.parser.tokens import COMMANDS, DETERMINERS, FOREIGN, SWAPS, TO_THE_ROOM, Noun, Token, at

INCIDENTAL = frozenset({"for", "of", "in", "on", "prep", "like", "from", "than", "to", "as", "by", "with"})
"""Leads that put a noun in the background: "a desk for my monitors"."""

_GOVERNING = COMMANDS - {"keep"} | {"want", "there_is", "have", "be", "should", "would"}
_BEFORE_A_TARGET = (
    DETERMINERS | {"material", "color"} | {"of", "to", "from", "as", "aspect", "with", "dimension", "praise", "and"}
)


def attach_targets(clause: Clause) -> list[Token]:
    """The clause's tokens, less each noun that a relation or a likeness points at."""
    tokens: list[Token] = []
    waiting: Token | None = None
    for token in clause.tokens:
        if isinstance(token, Noun):
            waiting = waiting or _pointing_at(token, tokens)
            if waiting and _is_passed_over(waiting, token, tokens, clause):
                tokens += [token] * (token.head == "kind")
                continue
            if waiting and _is_its_target(waiting, token, tokens, clause):
                waiting.target, waiting = token, None
                continue
            waiting = None
        elif (owner := _owner_of_side(token, tokens)) is not None:
            token.target, token.lead, token.polarity = owner, owner.lead, owner.polarity
            tokens.pop()
        elif token.tag == "match" or (token.tag == "relation" and token.value not in TO_THE_ROOM):
            waiting = token
        elif token.tag not in _BEFORE_A_TARGET:
            waiting = None
        tokens.append(token)
    return tokens


def _pointing_at(noun: Noun, earlier: list[Token]) -> Token | None:
    """The "on" of "a lamp on the desk" and the "like" of "make it like the desk", retagged."""
    word = at(earlier, len(earlier) - 1)
    if word.tag == "on" and noun.head in ("kind", "it") and _has_something_to_place(earlier):
        word.tag, word.value = "relation", "on"
        return word
    is_compared = at(earlier, len(earlier) - 2).tag == "comparative"
    if word.tag == "than" and is_compared and noun.head == "kind" and noun.definite:
        return word
    if word.tag == "like" and noun.head == "kind" and noun.definite:
        word.tag = "match"
        return word
    return None


def _is_passed_over(relation: Token, noun: Noun, earlier: list[Token], clause: Clause) -> bool:
    """The side in "by the side of the bed", and the plant in "a gap between the plant and the sofa"."""
    has_a_source = noun in clause.nouns[:-1] or clause.tokens[-1].words in ("it", "them")
    takes_two = relation.words.endswith("between") or (relation.tag == "match" and has_a_source)
    if takes_two and noun.head == "kind" and not _has_something_to_place(earlier):
        noun.lead = ""
        return True
    return noun.head in ("part", "abstract") and noun.words in ("side", "end", "edge")


def _is_its_target(word: Token, noun: Noun, earlier: list[Token], clause: Clause) -> bool:
    """False, and the word retagged, in "at the end of the day", "replaced by a desk" and "I prefer X over Y"."""
    if noun.head == "abstract":
        word.tag = "prep"
    elif word.words == "by" and not noun.definite and not clause.tags.isdisjoint(SWAPS):
        word.tag = noun.lead = "by"
    elif word.words == "over" and "want" in clause.tags and (noun.head == "one" or not _may_hang(earlier)):
        word.tag, noun.lead, noun.polarity = "old", "old", "old"
    return word.tag in ("relation", "match", "than")


def _owner_of_side(side: Token, earlier: list[Token]) -> Noun | None:
    """The sofa, in "to the sofa's left"."""
    if side.tag != "relation" or side.value not in ("left", "right"):
        return None
    owner = at(earlier, len(earlier) - 1)
    owns = owner.lead in ("to", "on", "prep", "from") and side.start == owner.end + 1
    return owner if owns and isinstance(owner, Noun) and owner.head == "kind" else None


def _has_something_to_place(tokens: list[Token]) -> bool:
    nouns = (token for token in tokens if isinstance(token, Noun))
    return any(noun.head in ("kind", "it", "one") or (noun.head in FOREIGN and _is_an_object(noun)) for noun in nouns)


def _is_an_object(noun: Noun) -> bool:
    if noun.head == "being":
        return not noun.definite and bool(noun.determiner or noun.lead or noun.number)
    return noun.determiner != "my" and (noun.head == "thing" or noun.is_physical)


def _may_hang(tokens: list[Token]) -> bool:
    nouns = [token for token in tokens if isinstance(token, Noun)]
    return not nouns or any(noun.definite or noun.value in table("kin")["hung"] for noun in nouns)


def main_nouns(tokens: list[Token], clause: Clause, scene: Scene) -> list[Noun]:
    """The nouns that the clause is about."""
    nouns = [token for token in tokens if isinstance(token, Noun)]
    main: list[Noun] = []
    for noun in nouns:
        if noun.head == "kind":
            is_main = _is_main_object(noun, clause, main, scene)
        elif noun.head == "it":
            is_main = not main and (noun.lead not in INCIDENTAL or len(nouns) == 1 or "swap" in clause.tags)
        else:
            is_main = noun.head in FOREIGN and _is_asked_for(noun, clause, main, nouns)
        if is_main:
            main.append(noun)
    return main if len(main) == len(nouns) else _with_the_room(main, nouns, scene)


def _with_the_room(main: list[Noun], nouns: list[Noun], scene: Scene) -> list[Noun]:
    """The room itself, or "one", is the subject mostly where no object is."""
    rooms = [noun for noun in nouns if noun.head in ("room", "room_type")]
    if any(noun.head != "it" for noun in main):
        if rooms and rooms[0] is nouns[0] and rooms[0].value == "whole" and not rooms[0].lead:
            return main if main[0].lead == "except" else rooms[:1]
        uses = [room for room in rooms if room.head == "room_type" and (room.determiner == "a" or not scene.is_known)]
        uses += [
            room for room in rooms if room.determiner == "a" and any(t.tag == "comparative" for t in room.modifiers)
        ]
        if main[0].lead == "with":  # "A Nordic room with a blue bed."
            uses += [room for room in rooms if room.determiner == "a" and any(t.tag == "style" for t in room.modifiers)]
        return [noun for noun in nouns if noun in main or noun in uses]
    ones = [noun for noun in nouns if noun.head == "one" and noun.lead not in ("like", "than")]
    if (
        main
        and main[0].lead != "make"
        and any(room.lead in ("", "have", "is") and room.start > main[0].end + 2 for room in rooms[:1])
    ):
        return main  # "It has swallowed the whole room."
    if main:
        rooms = [room for room in rooms if room.lead not in INCIDENTAL or room.determiner == "a"]
        rooms = [room for room in rooms if room.head != "room" or room.value == "whole" or room.start < main[0].start]
    return rooms if rooms and not ones else main or ones[:1]


def _is_main_object(noun: Noun, clause: Clause, main: list[Noun], scene: Scene) -> bool:
    swaps, lead = not clause.tags.isdisjoint(SWAPS), noun.lead
    if lead == "like" and (clause.stance == "remark" or noun.definite):
        return False
    if clause.stance == "remark" and len(clause.nouns) > 1 and scene.vocabulary.role(noun.value) == "opening":
        return False
    if scene.is_known and not scene.is_main_furniture(noun.value) and not scene.count(scene.meanings(noun.value)[0]):
        # Books and televisions are mostly named in passing.
        is_asked = lead in _GOVERNING or lead in ("", "old", "not", "without") or (swaps and not noun.definite)
        is_listed = lead == "with" and len(clause.tokens) < 5 and noun.determiner == "a"
        return (is_asked or is_listed) and (noun.determiner != "my" or len(clause.nouns) == 1)
    if clause.tokens[0].tag == "from" and len(clause.nouns) == 2 and all(each.definite for each in clause.nouns):
        return False  # "Everything, from the sofa to the lamp."
    if lead == "old" and noun.definite and main and main[-1].definite and not swaps:
        return False  # "The wardrobe rather than the bed should be blue."
    if lead not in INCIDENTAL or noun.polarity == "old" or gives_up_its_place(noun, clause):
        return True
    if not any(each.head == "kind" or swaps or each.lead in ("add", "put") for each in main):
        return True
    prefers = lead == "to" and any("prefer" in token.words for token in clause.tokens)
    succeeds = lead in ("to", "for", "with", "by", "as", "than") and (swaps or not noun.definite)
    return prefers or succeeds or (not noun.definite and bool(noun.modifiers) and main[-1].definite)


def gives_up_its_place(noun: Noun, clause: Clause) -> bool:
    """As the desk does in "a piano in the desk's place"."""
    return "instead" in clause.tags and any(
        token.value == "owned" and token.start == noun.end + 1 for token in clause.tokens
    )


def _is_asked_for(noun: Noun, clause: Clause, main: list[Noun], nouns: list[Noun]) -> bool:
    """Whether something outside the vocabulary is itself requested, and not merely mentioned."""
    is_a_predicate = noun.lead in ("be", "should", "would") and not noun.is_physical and noun.head == "unknown"
    if (
        clause.stance in ("remark", "reason")
        or is_a_predicate
        or noun.determiner == "my"
        or (noun.head == "being" and noun.definite)
    ):
        return False
    if main and noun.lead in ("to", "for", "with", "by"):
        return not clause.tags.isdisjoint(SWAPS) and not noun.definite and main[-1].definite
    if noun.lead == "with":
        return noun.determiner == "a" and any(each.head == "room_type" for each in nouns)
    if noun.lead in _GOVERNING:
        if noun.head == "being" and noun.lead in ("want", "provide") and noun.determiner != "a":
            return False
        if noun.head == "unknown" and not noun.is_physical:
            return not main and not clause.nouns and bool(noun.determiner or not noun.words.endswith("ing"))
        if (
            noun.lead in ("have", "be")
            and main
            and noun.head != "being"
            and not any(t.tag == "on" for t in clause.tokens)
        ):
            return False  # A detail of the object: "let the plant have flowers".
        return not main or noun.head != "unknown" or (noun.determiner == "a" and noun.lead != "want")
    if noun.lead or main:
        return False
    if clause.stance == "fragment":
        is_the_point = noun.head != "unknown" or len(clause.tokens) == 1 or not clause.tags.isdisjoint(CONTENT)
        is_introduced = (
            noun.determiner == "a" or noun.number is not None or (noun.head == "thing" and not noun.definite)
        )
        return is_the_point and _is_an_object(noun) and (is_introduced or (not clause.nouns and noun.head != "being"))
    return not clause.nouns and (noun.head == "thing" or (noun.head == "unknown" and noun.is_physical))
