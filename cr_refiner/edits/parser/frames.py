"""Who and what a clause is about: one frame for each object, with its verb and the words that qualify it."""

from dataclasses import dataclass, field, replace
from typing import cast

from cr_refiner.edits.parser.clauses import Clause, Stance
from cr_refiner.edits.parser.lexicon import table
from cr_refiner.edits.parser.scene import Scene
from cr_refiner.edits.parser.tokens import COMMANDS, DETERMINERS, LOOKS, QUALITIES, Noun, Token, at
from cr_refiner.rooms.vocabulary import Vocabulary
from cr_refiner.rooms.words import singular

CONTENT = QUALITIES | {"length", "area", "relation", "match", "cure", "up", "down", "factor", "seats", "unknowable"}

_VERBS = COMMANDS | {"want", "dislike", "fond", "lack", "gone", "fine", "there_is"}
_AFTER_THE_NOUN = COMMANDS | {"gone", "fine", "dislike", "lack", "want"}
_INCIDENTAL = frozenset({"for", "of", "in", "on", "prep", "like", "from", "than", "to", "as", "by", "with"})
_FOREIGN = frozenset({"being", "thing", "unknown"})
_GOVERNING = COMMANDS - {"keep"} | {"want", "there_is", "have", "be", "should", "would"}
_NEEDS_NO_ANCHOR = ("against_wall", "corner", "centre")


@dataclass(slots=True)
class Frame:
    clause: Clause
    stance: Stance
    noun: Noun | None = None
    """What it is about; none when that is whatever was spoken of last."""
    verb: str = ""
    tokens: list[Token] = field(default_factory=list)
    successor: Noun | None = None
    """What takes the noun's place."""

    def has(self, *tags: str) -> bool:
        for token in self.tokens:  # noqa: SIM110 (asked dozens of times a sentence; a generator is twice as slow)
            if token.tag in tags:
                return True
        return False

    @property
    def is_aside(self) -> bool:
        """Whether it is a remark on something else altogether: "our ceiling is low", "I'm tall"."""
        if self.noun is not None or self.stance not in ("remark", "reason"):
            return False
        first, second, third = (at(self.tokens, index) for index in range(3))
        if first.tag in ("abstract", "unknown") and first.words not in table("kin")["stand_ins"]:
            return second.tag == "is" and not self.has(*LOOKS)
        if isinstance(first, Noun):
            return second.tag in ("is", "was") and first.head != "abstract" and not self.has(*LOOKS)
        return (
            first.tag == "speaker"
            and second.tag == "is"
            and third.tag in ("size", "length", "number", "degree", "only")
        )

    @property
    def has_content(self) -> bool:
        return self.successor is not None or any(token.tag in CONTENT and not token.described for token in self.tokens)


def frames_of(clauses: list[Clause], scene: Scene) -> list[Frame]:
    frames = [frame for clause in clauses for frame in _frames_in(clause, scene)]
    for index in range(1, len(frames)):
        _inherit_verb(frames[index - 1], frames[index])
        _hand_on_place(frames[index - 1], frames[index])
    for index in range(len(frames) - 2, -1, -1):
        _share_predicate(frames[index], frames[index + 1])
    return frames


def _frames_in(clause: Clause, scene: Scene) -> list[Frame]:
    for noun in clause.nouns:
        noun.value = scene.as_labelled(noun.value)
    tokens = _attach_targets(clause)
    nouns, vocabulary = _main_nouns(tokens, clause, scene), scene.vocabulary
    frames = [Frame(clause, clause.stance)]
    verb, implied = "", None
    for index, token in enumerate(tokens):
        frame = frames[-1]
        if not isinstance(token, Noun):
            if token.tag in _VERBS and _governs(tokens, index, verb, clause):
                verb = token.tag
                if frame.noun is None or (verb in _AFTER_THE_NOUN and _is_passive(tokens, index, nouns, frame)):
                    frame.verb = verb
            frame.tokens.append(token)
        elif token not in nouns:
            frame.tokens += _qualities_in(token, vocabulary)
            implied = implied or (token.head == "part" and table("kin")["owners"].get(singular(token.words)))
        elif frame.noun is None:
            frame.noun = token
            frame.tokens += _modifiers(token)
        elif frame.successor is None and _takes_the_place(frame, token, verb):
            _pair(frame, token, verb)
        elif token.head != "it":
            frames.append(Frame(clause, clause.stance, token, verb, _modifiers(token)))
    for frame in frames:
        _ban_what_is_removed(frame)
    if implied and (frames[0].noun is None or frames[0].noun.head == "it"):
        frames[0].noun = Noun("noun", implied, words=implied, determiner="the", head="owner")
    return frames


def _ban_what_is_removed(frame: Frame) -> None:
    """In "marble is ruled out for the table", what goes is the marble."""
    if frame.verb not in ("gone", "remove") or (frame.noun and frame.noun.lead not in _INCIDENTAL):
        return
    for token in frame.tokens:
        if token.tag in LOOKS and not token.described and token.lead in ("", "remove"):
            token.polarity, token.is_denied_outright, frame.verb = "banned", True, "make"


def _attach_targets(clause: Clause) -> list[Token]:
    """Hands each relation and likeness the noun that it points at, which is then no subject."""
    tokens: list[Token] = []
    waiting: Token | None = None
    swaps = bool(clause.tags & {"swap", "substitute"})
    for token in clause.tokens:
        if isinstance(token, Noun):
            has_subject = any(isinstance(each, Noun) and _can_be_placed(each) for each in tokens)
            if token.lead == "on" and token.head in ("kind", "it") and has_subject and tokens[-1].tag == "on":
                waiting = tokens[-1]
                waiting.tag, waiting.value = "relation", "on"
            if waiting and token.head == "abstract" and token.words not in ("side", "end"):
                waiting.tag, waiting = "prep", None
            if token.lead == "like" and token.head == "kind" and token.definite and tokens[-1].tag == "like":
                waiting = tokens[-1]
                waiting.tag = "match"
            if waiting and swaps and waiting.words == "by" and not token.definite:
                waiting.tag = token.lead = "by"
            elif waiting and waiting.words == "over" and "want" in clause.tags and not _is_a_light(tokens):
                waiting.tag, token.lead, token.polarity = "old", "old", "old"
            elif waiting and waiting.words.endswith("between") and not has_subject and token.head == "kind":
                tokens.append(token)
                token.lead = ""
                continue
            elif waiting and not (token.head in ("part", "abstract") and token.words in ("side", "end", "edge")):
                waiting.target, waiting = token, None
                continue
            elif waiting:
                continue
            waiting = None
        elif token.value in ("left", "right") and token.tag == "relation" and _is_its_owner(tokens, token, clause):
            token.target = cast(Noun, tokens.pop())  # "To the sofa's left."
            token.lead, token.polarity = token.target.lead, token.target.polarity
        elif token.tag == "match" or (token.tag == "relation" and token.value not in _NEEDS_NO_ANCHOR):
            waiting = token
        elif token.tag not in DETERMINERS | {"of", "to", "from", "as", "aspect", "with", "dimension", "praise", "and"}:
            waiting = None
        tokens.append(token)
    return tokens


def _is_its_owner(tokens: list[Token], side: Token, clause: Clause) -> bool:
    owner = at(tokens, len(tokens) - 1)
    return owner in clause.nouns and owner.lead in ("to", "on", "prep", "from") and side.start == owner.end + 1


def _can_be_placed(noun: Noun) -> bool:
    return noun.head in ("kind", "it", "one") or (noun.head in _FOREIGN and _is_an_object(noun))


def _is_an_object(noun: Noun) -> bool:
    return noun.determiner != "my" and (noun.head != "unknown" or noun.is_physical)


def _is_a_light(tokens: list[Token]) -> bool:
    nouns = [token for token in tokens if isinstance(token, Noun)]
    return not nouns or any(noun.definite or noun.value in table("kin")["hung"] for noun in nouns)


def _main_nouns(tokens: list[Token], clause: Clause, scene: Scene) -> list[Noun]:
    """The nouns that the clause is about, without those that only set the scene: "a desk for my monitors"."""
    nouns = [token for token in tokens if isinstance(token, Noun)]
    main: list[Noun] = []
    for noun in nouns:
        if noun.head == "kind":
            is_main = _is_main_object(noun, clause, main, scene)
        elif noun.head == "it":
            is_main = not main and (noun.lead not in _INCIDENTAL or len(nouns) == 1 or "swap" in clause.tags)
        else:
            is_main = noun.head in _FOREIGN and _is_asked_for(noun, clause, main, nouns)
        if is_main:
            main.append(noun)
    rooms = [noun for noun in nouns if noun.head in ("room", "room_type")]
    if any(noun.head != "it" for noun in main):
        uses = [room for room in rooms if room.head == "room_type" and (room.determiner == "a" or not scene.is_known)]
        wholes = [room for room in rooms[:1] if room.value == "whole" and room is nouns[0] and not room.lead]
        return wholes or [noun for noun in nouns if noun in main or noun in uses]
    ones = [noun for noun in nouns if noun.head == "one" and noun.lead not in ("like", "than")]
    rooms = [room for room in rooms if not main or room.lead not in _INCIDENTAL or room.determiner == "a"]
    if main and rooms and rooms[0].head == "room" and main[0].start < rooms[0].start and rooms[0].value != "whole":
        rooms = []
    return (main or ones[:1]) if ones or not rooms else rooms


def _is_main_object(noun: Noun, clause: Clause, main: list[Noun], scene: Scene) -> bool:
    swaps = not clause.tags.isdisjoint(("swap", "substitute"))
    if noun.lead == "like" and (clause.stance == "remark" or noun.definite):
        return False
    is_elsewhere = scene.is_known and not scene.count(scene.meanings(noun.value)[0])
    if is_elsewhere and not scene.is_main_furniture(noun.value):
        is_asked = noun.lead in _GOVERNING | {"", "old", "not", "without"} or (swaps and not noun.definite)
        is_listed = noun.lead == "with" and (len(clause.tokens) < 5 or not scene.is_known) and noun.determiner == "a"
        return (is_asked or is_listed) and (noun.determiner != "my" or len(clause.nouns) == 1)
    if (
        clause.tokens[0].tag == "from"
        and noun.lead in ("from", "to")
        and noun.definite
        and len(clause.nouns) == 2
        and clause.nouns[1].definite
    ):
        return False
    if noun.lead == "old" and noun.definite and main and main[-1].definite and not swaps:
        return False  # "The wardrobe rather than the bed should be blue."
    if noun.lead not in _INCIDENTAL or noun.polarity == "old":
        return True
    if not any(each.head == "kind" or swaps or each.lead in ("add", "put") for each in main):
        return True
    prefers = noun.lead == "to" and any("prefer" in token.words for token in clause.tokens)
    succeeds = noun.lead in ("to", "for", "with", "by", "as", "than") and (swaps or not noun.definite)
    return prefers or succeeds or (not noun.definite and bool(noun.modifiers) and main[-1].definite)


def _is_asked_for(noun: Noun, clause: Clause, main: list[Noun], nouns: list[Noun]) -> bool:
    """Whether something outside the vocabulary is itself requested, and not merely mentioned."""
    if clause.stance in ("remark", "reason"):
        return False
    if main and noun.lead in ("to", "for", "with", "by"):
        return bool(clause.tags & {"swap", "substitute"}) and not noun.definite and main[-1].definite
    if noun.lead == "with":
        return noun.determiner == "a" and any(each.head == "room_type" for each in nouns)
    if noun.lead in _GOVERNING:
        if noun.head == "unknown" and not noun.determiner and noun.words.endswith("ing"):
            return False
        if noun.head == "unknown" and not noun.is_physical:
            return not main and not clause.nouns
        return not main or noun.determiner == "a" or noun.head != "unknown"
    if noun.lead or main:
        return False
    if clause.stance == "fragment":
        return _is_an_object(noun) and (
            noun.head != "unknown" or len(clause.tokens) == 1 or bool(clause.tags & CONTENT)
        )
    return noun.head != "being" and not clause.nouns and (noun.head == "thing" or noun.is_physical)


def _governs(tokens: list[Token], index: int, verb: str, clause: Clause) -> bool:
    """Whether this verb takes over from the one before it: in "I'd love to add" it does, in "add ... please" not."""
    token = tokens[index]
    if at(tokens, index - 1).tag == "which" and verb:
        return False
    if token.tag in ("want", "make", "provide", "there_is", "fond", "fine") and verb in COMMANDS - {"make", "keep"}:
        return False
    return not (
        token.tag in ("fond", "fine", "keep")
        and (token.polarity != "wanted" or ("would" in clause.tags and token.tag != "keep"))
    )


def _is_passive(tokens: list[Token], index: int, nouns: list[Noun], frame: Frame) -> bool:
    """Whether a verb after the noun acts on it ("the plant should be removed"), having no object of its own."""
    token, following = tokens[index], at(tokens, index + 1)
    if token.tag == "want" and frame.verb:
        return False
    return (
        token.tag in ("swap", "gone") or following.tag != "noun" or (following not in nouns and token.tag == "dislike")
    )


def _takes_the_place(frame: Frame, noun: Noun, verb: str) -> bool:
    first = frame.noun
    assert first is not None
    if noun.head in ("it", "room", "room_type") or first.head in ("room", "room_type"):
        return noun.head == "it" and noun.polarity == "old"
    if (noun.polarity != "wanted") != (first.polarity != "wanted") and noun.lead in ("old", "not", "than", "from"):
        return True
    if noun.lead == "where" or (first.lead == "where" and not noun.definite) or first.lead == "old":
        return True
    if noun.number and noun.lead == "to" and verb not in ("swap", "substitute"):
        return False
    if noun.lead in ("with", "by"):
        return verb in ("swap", "substitute")
    if noun.lead in ("to", "for", "swap", "substitute", "as"):
        return verb in ("swap", "substitute") or not noun.definite or (noun.lead == "to" and verb == "want")
    if first.head == "it" and noun.lead in ("is", "be") and frame.stance == "remark":
        return False
    return (noun.lead in ("is", "be") or (verb == "make" and not noun.lead)) and not noun.definite and first.definite


def _pair(frame: Frame, noun: Noun, verb: str) -> None:
    first = frame.noun
    assert first is not None
    is_old = noun.polarity != "wanted" or noun.lead == "where"
    comes_second = noun.definite and not first.definite
    if is_old or comes_second or (verb == "substitute" and noun.lead == "for" and not first.definite):
        frame.noun, frame.successor = noun, first
    else:
        frame.successor = noun
    frame.tokens += _modifiers(noun)
    for modifier in frame.noun.modifiers if frame.noun else ():
        modifier.described = True
    for modifier in frame.successor.modifiers:
        modifier.described, modifier.polarity = False, "banned" if modifier.lead == "less" else "wanted"


def _modifiers(noun: Noun) -> list[Token]:
    for modifier in noun.modifiers:
        if modifier.tag == "unknown":
            modifier.tag = "epithet"
    return list(noun.modifiers)


def _qualities_in(noun: Noun, vocabulary: Vocabulary) -> list[Token]:
    """What a noun that is no subject says about the subject: "a taller one", "with sliding doors"."""
    if noun.head == "part":
        return _qualities_of_part(noun, vocabulary)
    if noun.head == "one":
        return _modifiers(noun)
    if noun.words == "side" and noun.lead == "on":  # "A bit on the large side."
        return [replace(token, described=False, lead="is") for token in noun.modifiers if token.tag in QUALITIES]
    if noun.head in _FOREIGN and noun.lead in ("with", "have", "without") and noun.determiner != "my":
        detail = Token("detail", noun.head, noun.start, noun.end, noun.words, polarity=noun.polarity)
        return [detail if noun.head == "thing" or noun.is_physical else noun]
    if noun.head in ("abstract", "unknown") and not noun.definite and noun.lead not in ("like", "for", "of", "prep"):
        passed_on = QUALITIES if singular(noun.words) in table("kin")["stand_ins"] else LOOKS
        return [noun, *(modifier for modifier in noun.modifiers if modifier.tag in passed_on)]
    if noun.head == "abstract" and noun.lead in ("in", "with", "to", "provide", "want"):
        return [modifier for modifier in noun.modifiers if modifier.tag in LOOKS]
    return [noun]


def _qualities_of_part(noun: Noun, vocabulary: Vocabulary) -> list[Token]:
    part = singular(noun.words)
    qualities = [token for token in _modifiers(noun) if token.tag in QUALITIES | {"epithet", "or"}]
    if part in vocabulary.parts:
        for token in qualities:
            if token.tag in ("material", "color"):
                token.tag, token.value = "feature", token.value.split()[-1]
    elif any(token.tag in QUALITIES for token in qualities):
        return qualities
    for token in qualities:
        if token.tag == "epithet" and not token.described:
            token.tag = "detail"
    if (
        qualities
        or noun.definite
        or (noun.lead not in ("with", "have", "without", "want", "add", "provide", "no") and noun.determiner != "no")
        or part in table("kin")["always_there"]
    ):
        return qualities
    return [
        Token(
            "feature",
            part,
            noun.start,
            noun.end,
            noun.words,
            polarity=noun.polarity,
            lead=noun.lead,
            is_denied_outright=True,
        )
    ]


def _inherit_verb(earlier: Frame, frame: Frame) -> None:
    """Gives "the desk" its verb in "remove the sofa and the desk"."""
    noun, listed = frame.noun, frame.clause.link in ("and", "comma") or frame.clause is earlier.clause
    if not (listed and noun and earlier.noun and frame.stance == "fragment" and not frame.verb):
        return
    if noun.polarity != "wanted" or (noun.lead and noun.lead != "or"):
        return
    is_bare = all(token in noun.modifiers or token.tag in ("also", "unknown") for token in frame.tokens)
    if earlier.verb in ("remove", "keep", "dislike", "fond") or earlier.noun.polarity != "wanted":
        is_alike = noun.definite or (not noun.determiner and noun.number is None and not frame.has_content)
        if is_bare and is_alike and not frame.successor and not earlier.successor:
            frame.verb, frame.stance, noun.polarity = earlier.verb, earlier.stance, earlier.noun.polarity
            noun.lead = earlier.noun.lead
    elif (
        (
            earlier.verb in ("add", "put")
            and (noun.determiner in ("a", "another") or (is_bare and not frame.has_content))
        )
        or (earlier.verb == "swap" and frame.has("with", "for", "to"))
        or earlier.verb in ("make", "want", "provide")
    ):
        frame.verb, frame.stance = earlier.verb, earlier.stance


def _hand_on_place(earlier: Frame, frame: Frame) -> None:
    """Gives the plant its place in "beside the bed, add a plant"."""
    is_fronted = earlier.noun is None and earlier.stance == "fragment" and earlier.clause.link in ("stop", "and", "but")
    is_a_place = any(token.tag == "relation" and token.value != "facing" for token in earlier.tokens)
    if is_fronted and is_a_place and frame.noun and frame.clause.link == "comma" and not frame.has("relation"):
        frame.tokens, earlier.tokens = frame.tokens + earlier.tokens, []


def _share_predicate(frame: Frame, later: Frame) -> None:
    """Gives "the sofa" its colour in "the sofa and the chairs should be blue"."""
    noun, other = frame.noun, later.noun
    if not (noun and other and noun.head == other.head == "kind" and noun.determiner != "a" and noun.number is None):
        return
    in_a_list = later.clause.link == "and" or (later.clause.link == "comma" and later.has("shared"))
    if not in_a_list or frame.has_content or noun.polarity != "wanted" or other is not later.clause.tokens[0]:
        return
    if frame.verb not in ("", "make", "want", "swap", "put", "provide") or frame.clause.tokens[-1] is not noun:
        return
    shared = [token for token in later.tokens if token not in other.modifiers]
    if frame.verb == "swap" and not shared and other.definite:
        frame.successor = other
    elif (relation := next((token for token in shared if token.words.endswith("each other")), None)) is not None:
        relation.target, later.tokens = other, []
        frame.tokens, frame.stance = frame.tokens + shared, later.stance
    elif shared:
        frame.tokens += [*shared, Token("shared")]
        frame.verb, frame.stance, frame.successor = later.verb or frame.verb, later.stance, later.successor
