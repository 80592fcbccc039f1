"""Requests that no operation carries. Reasons and chatter are not requests."""

from cr_refiner.edits.operations import Add, Avoid, Looks, Remove, Replace, SetLooks, Subject
from cr_refiner.edits.parser.discourse import Discourse
from cr_refiner.edits.parser.frames import Frame
from cr_refiner.edits.parser.lexicon import table
from cr_refiner.edits.parser.spelling import class_of, is_english
from cr_refiner.edits.parser.tokens import FOREIGN, LOOKS, Noun, Token, at
from cr_refiner.edits.parser.wishes import Strength, Wish, overlaid
from cr_refiner.rooms.words import singular

_ODD = (
    "noun",
    "unknown",
    "epithet",
    "detail",
    "state",
    "unknowable",
    "money",
    "intricate",
    "rest",
    "match",
    "relation",
    "abstract",
    "aspect",
)
_ORDERS = ("add", "put", "make", "swap", "remove", "there_is", "provide")
_ONLY_MENTIONED = ("for", "as", "than", "from", "by", "prep", "of", "to")
_UNRECORDED_ENDINGS = ("proof", "resistant", "friendly")


def read_leftovers(talk: Discourse, frame: Frame, made: list[Wish]) -> None:
    """Accounts for the words of the frame that the wishes `made` of it did not use."""
    noun = frame.noun
    is_foreign = noun is not None and noun.head in FOREIGN
    if frame.only_tells and not frame.has("is"):
        return
    if not is_foreign and not frame.has(*_ODD):
        return
    is_understood = any(wish.strength > Strength.GUESSED for wish in made)
    if not frame.only_tells:
        if noun and (_is_beyond_a_library(talk, frame, noun, is_understood) or _is_not_english(frame)):
            for wish in made:
                wish.is_withdrawn = True
            talk.decline(frame, Strength.ASKED)
            return
        if _sets_a_scene(
            frame, follows_an_order=any(wish.strength for wish in talk.wishes[-len(made) - 1 :][:1] if wish not in made)
        ):
            talk.decline(frame, Strength.ASKED)
            return
        if is_foreign and noun and not is_understood:
            talk.decline(frame, _urge_for_the_unknown(frame, noun))
            return
        _read_unrecorded(
            talk, frame, is_understood or any(not isinstance(wish.operation, Avoid | Remove) for wish in made)
        )
    is_declined = (
        bool(talk.wishes) and talk.wishes[-1].operation is None and talk.wishes[-1].strength > Strength.IMPLIED
    )
    is_foreign = is_foreign or (noun is not None and noun.head in ("room", "room_type"))
    if talk.focus and talk.focus.kind and not is_foreign and frame.stance != "reason" and not is_declined:
        _read_as_features(talk, frame, made, talk.focus)


def _gives_an_order(frame: Frame) -> bool:
    """Whether its verb is an imperative, or follows "should" or a wish, and is not a report: "the plant set it off"."""
    for token in frame.clause.tokens:
        if token.tag in (*_ORDERS, "should", "have", "want"):
            return token.tag != "want" or not frame.clause.tags.isdisjoint((*_ORDERS, "be", "have"))
        if token.tag in ("unknown", "is", "would", "was") or (
            token.tag == "noun" and "should" not in frame.clause.tags
        ):
            return False
    return False


def _is_beyond_a_library(talk: Discourse, frame: Frame, noun: Noun, is_understood: bool) -> bool:
    """Whether it puts a small thing on furniture, or says what a picture shows or a window looks out on."""
    lineage = talk.scene.vocabulary.kinds.lineage(noun.value)
    is_small = noun.head in FOREIGN or talk.scene.vocabulary.role(noun.value) == "accessory"
    on_furniture = any(t.tag == "relation" and t.value == "on" and t.target for t in frame.tokens) or (
        noun.head == "thing" and any(each.lead == "to" and each.definite for each in frame.clause.nouns)
    )
    if is_small and on_furniture and noun.determiner != "my":
        return is_understood or _gives_an_order(frame) or (noun.head == "thing" and frame.clause.link == "and")
    if noun.head != "kind" or not any(kind in table("kin")["show_something"] for kind in lineage):
        return False
    if frame.verb == "make" and frame.has("is", "unknown"):
        return True
    about = any(token.tag == "noun" and token.lead in ("of", "have", "with", "to", "provide") for token in frame.tokens)
    is_described = frame.has("epithet", "detail", "abstract") or (frame.has("feature", "have") and frame.has("aspect"))
    return about or is_described or (frame.successor is not None and frame.successor.value == noun.value)


def _sets_a_scene(frame: Frame, follows_an_order: bool) -> bool:
    """Whether it brings in a creature, the weather or a state of things. Chatter has a speaker, or stands apart."""
    clause = frame.clause
    is_part_of_the_order = (clause.link == "and" and follows_an_order) or (clause.link == "stop" and bool(clause.nouns))
    if not is_part_of_the_order or not clause.tags.isdisjoint(("speaker", "would", "like", "is", "was")):
        return False
    nouns = [token for token in clause.tokens if isinstance(token, Noun) and token.lead not in _ONLY_MENTIONED]
    is_visited = any(noun.head == "being" and noun.determiner == "a" for noun in nouns)
    has_scenery = any(
        noun.head == "thing" and not noun.definite and noun.value in table("kin")["scenery"] for noun in nouns
    )
    is_in_a_state = any(token.tag == "state" and token.lead != "to" for token in clause.tokens) and bool(nouns)
    return is_visited or has_scenery or is_in_a_state


def _is_not_english(frame: Frame) -> bool:
    strange = [
        t for t in frame.tokens if t.tag in ("unknown", "epithet") and not t.is_a_name and not is_english(t.words)
    ]
    return len(strange) >= max(2, len(frame.tokens) - 1)


def _urge_for_the_unknown(frame: Frame, noun: Noun) -> Strength:
    """How surely a person, an animal or some other thing is asked for, and not just mentioned."""
    is_listed = frame.stance == "fragment" and frame.clause.link == "and" and noun.determiner == "a"
    is_listed = is_listed and not frame.has("unknown", "be")
    if noun.head == "being":
        is_posed = any(token.tag in ("relation", "on") for token in frame.tokens) and bool(frame.clause.nouns)
        is_staged = (_gives_an_order(frame) and noun.lead != "provide") or is_posed
        is_one = noun.determiner == "a" or noun.number is not None or noun.lead in ("add", "put", "make", "have")
        is_asked = is_listed or (is_staged and is_one and not noun.definite)
    elif frame.verb in ("keep", "fine") or noun.determiner == "my":
        is_asked = False
    elif noun.head == "thing":
        is_changed = frame.has("color", "material", "style", "comparative", "state") or noun.lead in _ORDERS
        is_asked = is_listed or (is_changed and (_gives_an_order(frame) or not frame.has("unknown")))
    else:
        is_changed = frame.has("color", "material", "style", "comparative") or frame.clause.tokens[0].words == "let"
        is_asked = noun.is_physical and (is_listed or (_gives_an_order(frame) and is_changed))
    return Strength.ASKED if is_asked else Strength.GUESSED


def _read_unrecorded(talk: Discourse, frame: Frame, is_understood: bool) -> None:
    """A price, a state ("lit", "open"), a visitor, or an order in a verb that the lexicon lacks."""
    noun, kind = frame.noun, talk.focus.kind if talk.focus else None
    is_chatty = frame.stance == "fragment" and frame.has("unknown")
    if any(_is_unrecorded(frame, token, is_chatty) for token in frame.tokens):
        talk.decline(frame, Strength.ASKED)
    if is_understood or frame.verb in ("keep", "fine", "fond") or kind is None or frame.has("fit"):
        return
    names_an_object = noun is not None and noun.head == "kind"
    first, second = frame.clause.tokens[0], at(frame.clause.tokens, 1)
    if (frame.has("state") and (_gives_an_order(frame) or (names_an_object and first.tag == "state"))) or (
        first.tag in ("make", "provide", "add", "put") and any(_is_a_thing(token) for token in frame.tokens)
    ):
        talk.decline(frame, Strength.ASKED)
    elif (
        names_an_object
        and first.tag in ("unknown", "abstract")
        and second is noun
        and noun.definite
        and not first.words.endswith(("ing", "ly", "s"))
    ) or (
        names_an_object
        and _gives_an_order(frame)
        and frame.has("noun", "relation", "detail", "unknown")
        and not _has_features(frame)
    ):
        talk.decline(frame, Strength.IMPLIED, kind)


def _is_unrecorded(frame: Frame, token: Token, is_chatty: bool) -> bool:
    if token.tag == "intricate" or (token.tag == "match" and token.polarity == "banned"):
        return True
    if token.tag == "rest":  # "One chair red and the rest black."
        return frame.verb in ("", "make") and frame.stance == "fragment" and frame.has(*LOOKS)
    if token.tag == "money":
        return frame.has("bound", "relation", "than") and not is_chatty
    if token.tag == "unknowable":
        is_asked = token.lead in ("be", "more", "make", "want") or frame.noun is not None or len(frame.tokens) == 1
        return is_asked and not token.described and token.polarity == "wanted" and not is_chatty
    is_a_visitor = isinstance(token, Noun) and token.head == "being" and token.determiner == "a"
    return (
        is_a_visitor and token.lead == "with" and frame.noun is not None and frame.has("on", "in", "state", "relation")
    )


def _has_features(frame: Frame) -> bool:
    return any(_describes(frame, index, token) for index, token in enumerate(frame.tokens))


def _is_a_thing(token: Token) -> bool:
    if isinstance(token, Noun):
        return token.head == "thing" and token.determiner != "my"
    return token.tag == "detail" and token.value == "thing" and token.lead != "have"


def _read_as_features(talk: Discourse, frame: Frame, made: list[Wish], focus: Subject) -> None:
    """Words that the lexicon lacks, where they can only describe the object, are looked for in descriptions."""
    is_understood = any(wish.strength > Strength.GUESSED for wish in made)
    for index, token in enumerate(frame.tokens):
        if token.described or token.polarity != "wanted" or not _describes(frame, index, token):
            continue
        word = singular(token.words.split()[-1])
        looks = Looks(features=(word,))
        if frame.stance == "remark":
            talk.wish(SetLooks(subject=focus, looks=looks), Strength.GUESSED, focus.kind)
        elif word.endswith(_UNRECORDED_ENDINGS) and token.tag != "epithet":
            talk.wishes.append(Wish(None, Strength.ASKED, None, token.words))
        elif is_understood and not _is_surely_meant(frame, token):
            if token.tag in ("epithet", "detail"):
                talk.questions.append(f'Must the {focus.kind} be described as "{token.words}"? It was not required.')
        elif made and isinstance(operation := made[0].operation, Add | Replace):
            made[0].operation = operation.model_copy(update={"looks": overlaid(operation.looks, looks)})
        else:
            is_named = frame.noun is not None and frame.noun.head in ("kind", "owner")
            is_listed = frame.clause.link == "and" and len(frame.clause.tokens) == 1
            is_listed |= is_named and frame.verb == "make" and len(frame.clause.tokens) == 3
            strength = (
                Strength.ASKED if is_understood or is_listed else Strength.IMPLIED if is_named else Strength.GUESSED
            )
            talk.wish(SetLooks(subject=focus, looks=looks), strength, focus.kind)


def _is_surely_meant(frame: Frame, token: Token) -> bool:
    """Beside a request that is understood, an odd word is mostly a flourish, a name or a typo."""
    if token.tag == "detail":
        return not frame.has("speaker", "would", "unknown", "be")
    return token.tag == "epithet" and not token.is_a_name and len(token.words) > 4 and not is_english(token.words)


def _describes(frame: Frame, index: int, token: Token) -> bool:
    if token.tag in ("epithet", "detail"):
        return not token.words.endswith("ly")
    if isinstance(token, Noun):
        is_predicate = token.lead in ("is", "be", "made", "in") and not token.definite
        is_concrete = (
            token.head == "thing"
            or (token.is_physical and not frame.has("unknown"))
            or class_of(token.words) == "adjective"
        )
        return is_concrete and is_predicate and frame.has("is", "be", "made", "in")
    following = at(frame.tokens, index + 1)
    if token.tag != "unknown" or frame.stance == "remark" or following.tag not in ("", "aspect"):
        return False
    is_an_adjective = class_of(token.words) in ("adjective", None) or token.words.endswith(("ing", "ed"))
    if following.tag != "aspect" and token.lead not in ("in", "made") and not is_an_adjective:
        return False
    tokens = frame.clause.tokens
    follows_the_noun = (
        frame.noun is not None and at(tokens, tokens.index(token) - 1 if token in tokens else -1) is frame.noun
    )
    is_listed = frame.clause.link == "and" and len(tokens) == 1
    is_ordered = follows_the_noun and frame.verb in ("make", "want")
    return token.lead in ("be", "in", "made", "more") or is_listed or is_ordered
