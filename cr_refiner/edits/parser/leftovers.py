"""Requests that no operation carries. Reasons and chatter are not requests."""

from cr_refiner.edits.operations import Avoid, Remove
from cr_refiner.edits.parser.discourse import Discourse
from cr_refiner.edits.parser.frames import Frame
from cr_refiner.edits.parser.lexicon import table
from cr_refiner.edits.parser.odd_words import odd_words, read_odd_words
from cr_refiner.edits.parser.spelling import is_english
from cr_refiner.edits.parser.tokens import FOREIGN, Noun, Token, at
from cr_refiner.edits.parser.wishes import Strength, Wish

_MAYBE_UNUSED = (
    "noun", "unknown", "epithet", "detail", "state", "unknowable", "money", "intricate", "match", "relation",
    "abstract", "aspect",
)  # fmt: skip
_ORDERS = ("add", "put", "make", "swap", "remove", "there_is", "provide")
_ONLY_MENTIONED = ("for", "as", "than", "from", "by", "prep", "of", "to")
_CHANGES = ("color", "material", "style", "comparative")


def read_leftovers(talk: Discourse, frame: Frame, made: list[Wish]) -> None:
    """Accounts for the words of the frame that the wishes `made` of it did not use."""
    head = frame.noun.head if frame.noun else ""
    if frame.stance == "reason" or not (head in FOREIGN or frame.has(*_MAYBE_UNUSED)):
        return
    kind = talk.focus.kind if talk.focus else None
    if not frame.only_tells and (strength := _urge_to_decline(talk, frame, made)) is not None:
        # A vague order is tied to its object, so that a clear one about the same object can explain it.
        talk.decline(frame, strength, kind if strength == Strength.IMPLIED else None)
    elif (
        talk.focus
        and kind
        and head not in (*FOREIGN, "room", "room_type")
        and (frame.has("is") or not frame.only_tells)
    ):
        read_odd_words(talk, frame, made, talk.focus)


def _urge_to_decline(talk: Discourse, frame: Frame, made: list[Wish]) -> Strength | None:
    noun = frame.noun
    is_understood = any(wish.strength > Strength.GUESSED for wish in made)
    if noun and (_is_beyond_a_library(talk, frame, noun, is_understood) or _is_not_english(frame)):
        for wish in made:
            wish.is_withdrawn = True
        return Strength.ASKED
    previous = talk.wishes[-len(made) - 1] if len(talk.wishes) > len(made) else None
    follows_an_order = previous is not None and previous.strength > Strength.GUESSED
    if _sets_a_scene(frame, follows_an_order):
        return Strength.ASKED
    if noun and noun.head in FOREIGN and not is_understood:
        return Strength.ASKED if _is_asked_for(frame, noun, follows_an_order) else Strength.GUESSED
    if any(_is_unrecorded(frame, token) for token in frame.tokens):
        return Strength.ASKED
    is_accounted_for = is_understood or any(not isinstance(wish.operation, Avoid | Remove) for wish in made)
    if (
        is_accounted_for
        or frame.verb in ("keep", "fine", "fond")
        or frame.has("fit")
        or not (talk.focus and talk.focus.kind)
    ):
        return None
    return _urge_of_an_order(frame)


def _gives_an_order(frame: Frame) -> bool:
    """Whether its verb is an imperative, or follows "should" or a wish, and is not a report: "the plant set it off"."""
    tags = frame.clause.tags
    for token in frame.clause.tokens:
        if token.tag in (*_ORDERS, "should", "have", "want"):
            return token.tag != "want" or not tags.isdisjoint((*_ORDERS, "be", "have"))
        if token.tag in ("unknown", "is", "would", "was") or (token.tag == "noun" and "should" not in tags):
            return False
    return False


def _is_beyond_a_library(talk: Discourse, frame: Frame, noun: Noun, is_understood: bool) -> bool:
    """Whether it puts a small thing on furniture, or says what a picture shows or a window looks out on."""
    vocabulary = talk.scene.vocabulary
    is_small = noun.head in FOREIGN or vocabulary.role(noun.value) == "accessory"
    is_put_on = any(token.tag == "relation" and token.value == "on" and token.target for token in frame.tokens)
    is_added_to = noun.head == "thing" and any(each.lead == "to" and each.definite for each in frame.clause.nouns)
    if is_small and (is_put_on or is_added_to) and noun.determiner != "my":
        return is_understood or _gives_an_order(frame) or (noun.head == "thing" and frame.clause.link == "and")
    if noun.head != "kind" or set(table("kin")["show_something"]).isdisjoint(vocabulary.kinds.lineage(noun.value)):
        return False
    return (
        any(token.tag == "noun" and token.lead in ("of", "have", "with", "to", "provide") for token in frame.tokens)
        or frame.has("epithet", "detail", "abstract")
        or (frame.verb == "make" and frame.has("is", "unknown", "have"))
        or (frame.successor is not None and frame.successor.value == noun.value)
    )


def _is_not_english(frame: Frame) -> bool:
    unknown = (token for token in frame.tokens if token.tag in ("unknown", "epithet") and not token.is_a_name)
    return sum(not is_english(token.words) for token in unknown) >= max(2, len(frame.tokens) - 1)


def _sets_a_scene(frame: Frame, follows_an_order: bool) -> bool:
    """Whether it brings in a creature, the weather or a state of things. Chatter has a speaker, or stands apart."""
    clause = frame.clause
    goes_on = clause.link == "and" or (clause.link == "comma" and clause.tokens[0].tag in _ORDERS)
    is_part_of_the_order = (goes_on and follows_an_order) or (clause.link == "stop" and bool(clause.nouns))
    if not is_part_of_the_order or not clause.tags.isdisjoint(("speaker", "would", "like", "is", "was", "want")):
        return False
    nouns = [token for token in clause.tokens if isinstance(token, Noun) and token.lead not in _ONLY_MENTIONED]
    return (
        any(noun.head == "being" and noun.determiner == "a" for noun in nouns)
        or any(noun.head == "thing" and not noun.definite and noun.value in table("kin")["scenery"] for noun in nouns)
        or (bool(nouns) and any(token.tag == "state" and token.lead != "to" for token in clause.tokens))
    )


def _is_asked_for(frame: Frame, noun: Noun, follows_an_order: bool) -> bool:
    """Whether a person, an animal or some other thing is asked for, and not just mentioned."""
    is_listed = frame.stance == "fragment" and frame.clause.link == "and" and noun.determiner == "a"
    if is_listed and follows_an_order and not frame.has("unknown", "be"):
        return noun.head != "unknown" or noun.is_physical
    if noun.head == "being":
        is_posed = frame.has("relation", "on") and bool(frame.clause.nouns)
        is_one = noun.determiner == "a" or noun.number is not None or noun.lead in ("add", "put", "make", "have")
        return is_one and (is_posed or (_gives_an_order(frame) and noun.lead != "provide"))
    if frame.verb in ("keep", "fine"):
        return False
    if noun.head == "thing":
        is_changed = frame.has("state", *_CHANGES) or noun.lead in _ORDERS
        return is_changed and (_gives_an_order(frame) or not frame.has("unknown"))
    is_changed = frame.has(*_CHANGES) or frame.clause.tokens[0].words == "let"
    return noun.is_physical and is_changed and _gives_an_order(frame)


def _is_unrecorded(frame: Frame, token: Token) -> bool:
    """A price, a quality such as fireproof, a visitor on the furniture, or what no operation can say."""
    is_chatty = frame.stance == "fragment" and frame.has("unknown")
    if token.tag == "intricate" or (token.tag == "match" and token.polarity == "banned"):
        return True
    if token.tag == "money":
        return (frame.has("bound", "relation", "than") or token.lead == "for") and not is_chatty
    if token.tag == "unknowable":
        is_asked = token.lead in ("be", "more", "make", "want") or frame.noun is not None or len(frame.tokens) == 1
        return is_asked and not token.described and token.polarity == "wanted" and not is_chatty
    is_a_visitor = (
        isinstance(token, Noun) and token.head == "being" and token.determiner == "a" and token.lead == "with"
    )
    return is_a_visitor and frame.noun is not None and frame.has("on", "in", "state", "relation")


def _urge_of_an_order(frame: Frame) -> Strength | None:
    """Of an order that gave no operation: "turn on the lamp", "give it a sea view", "rotate the bed"."""
    noun = frame.noun if frame.noun and frame.noun.head == "kind" else None
    first, second = frame.clause.tokens[0], at(frame.clause.tokens, 1)
    if frame.has("state") and (_gives_an_order(frame) or (noun and first.tag == "state")):
        return Strength.ASKED
    if first.tag in ("make", "provide", "add", "put") and any(map(_is_a_thing, frame.tokens)):
        return Strength.ASKED
    if noun is None:
        return None
    has_an_odd_verb = first.tag in ("unknown", "abstract") and not first.words.endswith(("ing", "ly", "s"))
    has_an_odd_end = _gives_an_order(frame) and frame.has("noun", "relation", "detail", "unknown")
    is_odd = (has_an_odd_verb and second is noun and noun.definite) or (has_an_odd_end and not odd_words(frame))
    return Strength.IMPLIED if is_odd else None


def _is_a_thing(token: Token) -> bool:
    if isinstance(token, Noun):
        return token.head == "thing" and token.determiner != "my"
    return token.tag == "detail" and token.value == "thing" and token.lead != "have"
