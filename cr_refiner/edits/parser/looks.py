"""Styles, materials, colours and features: which are wanted, which rejected, and which only describe."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise

from cr_refiner.edits.operations import Avoid, Looks, SetLooks, SetMood, Subject
from cr_refiner.edits.parser.discourse import ROOM, Discourse, strength_of
from cr_refiner.edits.parser.frames import CONTENT, Frame
from cr_refiner.edits.parser.lexicon import table
from cr_refiner.edits.parser.scene import Scene
from cr_refiner.edits.parser.tokens import LOOKS, Token
from cr_refiner.edits.parser.wishes import Strength
from cr_refiner.rooms.vocabulary import Vocabulary

_NO_LOOKS = Looks()
_REJECTING = ("not", "except", "without", "dislike", "gone", "remove", "other", "old", "less", "too")


@dataclass(slots=True)
class _Sorted:
    wanted: list[Token] = field(default_factory=list)
    hinted: list[Token] = field(default_factory=list)
    """Looks that the object lacks, which the grammar does not call wanted: "nothing beats a pink bed"."""
    banned: list[Token] = field(default_factory=list)
    old: list[Token] = field(default_factory=list)
    """What the object is now, whether complained of or only mentioned."""


def read_looks(talk: Discourse, frame: Frame, subject: Subject) -> None:
    vocabulary, kind = talk.scene.vocabulary, subject.kind
    found = _sort(talk, frame, kind)
    if found.wanted:
        ask_about_shades(talk, frame)
        is_loose = frame.stance == "remark" and frame.noun is None and frame.has("unknown", "speaker", "noun")
        is_loose &= not frame.has("is", "fond")
        is_no_news = all(
            talk.scene.count_with(kind, t.tag, t.value) == talk.scene.count(kind) > 0 for t in found.wanted
        )
        strength = (
            Strength.GUESSED
            if is_loose
            else Strength.IMPLIED
            if is_no_news and kind and frame.verb != "keep"
            else strength_of(frame)
        )
        talk.wish(SetLooks(subject=subject, looks=as_looks(found.wanted, vocabulary)), strength, kind)
    elif found.hinted and kind:
        is_faint = all(token.described or token.lead in ("like", "from", "old") for token in found.hinted)
        strength = Strength.GUESSED if is_faint else Strength.IMPLIED
        talk.wish(SetLooks(subject=subject, looks=as_looks(found.hinted, vocabulary)), strength, kind)
    if found.banned:
        is_everywhere = frame.has("without") and any(t.words == "room" and t.lead == "in" for t in frame.tokens)
        banned_from = ROOM if is_everywhere else subject
        talk.wish(
            Avoid(subject=banned_from, looks=as_looks(found.banned, vocabulary)), Strength.ASKED, banned_from.kind
        )
    elif frame.verb in ("remove", "gone") and frame.noun and frame.noun.head == "kind" and frame.noun.lead != "on":
        return
    elif frame.has("other") and frame.stance != "remark" and not found.wanted:
        _avoid_its_own(talk, frame, subject)
    elif found.old and not found.wanted and frame.verb not in ("keep", "fond", "fine"):
        _read_old(talk, frame, subject, found.old)


def ask_about_shades(talk: Discourse, frame: Frame) -> None:
    for tint, look in pairwise(frame.tokens):
        if tint.tag == "tint" and tint.words != "bright" and look.tag in LOOKS and not look.described:
            talk.questions.append(f"Will any {look.value} do? Libraries do not record how {tint.words} it is.")


def _read_old(talk: Discourse, frame: Frame, subject: Subject, old: list[Token]) -> None:
    free = [token for token in old if not token.described]
    looks = as_looks(free or old, talk.scene.vocabulary)
    if (
        free
        and len(talk.frames) == 1
        and frame.stance == "fragment"
        and not frame.has("unknown")
        and not talk.says(*_REJECTING)
    ):
        talk.wish(SetLooks(subject=subject, looks=looks), Strength.GUESSED, subject.kind)
        return
    is_disliked = frame.verb == "dislike" or any(token.polarity != "wanted" for token in free)
    is_refused = frame.verb in ("gone", "remove") or (frame.has("not", "dislike") and free[:1] == frame.tokens[:1])
    is_rejected = talk.says("except", "other") or (bool(free) and is_refused)
    strength = Strength.SUGGESTED if is_rejected else Strength.IMPLIED if is_disliked else Strength.GUESSED
    talk.wish(Avoid(subject=subject, looks=looks), strength, subject.kind)


def _avoid_its_own(talk: Discourse, frame: Frame, subject: Subject) -> None:
    """Reads "in a different colour" as anything but the colour that it has."""
    aspects = {token.value for token in frame.tokens if token.tag in ("aspect", "other") and token.value}
    for aspect in sorted(aspects) if subject.kind else ():
        names = sorted({getattr(traits, aspect) for _, traits in talk.scene.things(subject.kind)} - {None})
        if looks := as_looks([Token(aspect, name, lead="or") for name in names], talk.scene.vocabulary):
            talk.wish(Avoid(subject=subject, looks=looks), Strength.IMPLIED, subject.kind)


def _sort(talk: Discourse, frame: Frame, kind: str | None) -> _Sorted:
    found, scene = _Sorted(), talk.scene
    held: list[Token] = []
    for token in frame.tokens:
        if token.tag not in LOOKS:
            continue
        having = scene.count_with(kind, token.tag, token.value)
        if kind and scene.count(kind) and not having:
            _sort_absent(frame, token, found, scene, kind).append(token)
        elif token.described:
            (found.wanted if not having and _asks_by_describing(frame, token) else found.old).append(token)
        elif token.polarity == "banned":
            found.banned.append(token)
        elif token.polarity == "old" or (frame.stance == "remark" and (kind or _sets_the_tone(scene, having))):
            found.old.append(token)
        else:
            (held if kind and having == scene.count(kind) > 0 else found.wanted).append(token)
    has_news = bool(found.wanted) or any(token.tag in CONTENT - LOOKS for token in frame.tokens)
    is_listed = frame.stance == "fragment" and len(talk.frames) > 1 and bool(frame.noun) and not frame.has("unknown")
    for token in held:
        is_rivalled = not frame.has("or") and any(each.tag == token.tag for each in found.wanted)
        is_restated = frame.stance == "request" or is_listed or token.lead in ("or", "in") or frame.has("or")
        is_restated |= frame.noun is not None and frame.noun.determiner == "a"
        is_restated |= any(token.start == each.end + 1 for each in found.wanted)  # "In black wood."
        stands_alone = (
            (frame.stance == "request" or is_listed)
            and not talk.says(*_REJECTING)
            and token.lead not in ("prep", "from")
        )
        (found.wanted if is_restated and not is_rivalled and (has_news or stands_alone) else found.old).append(token)
    return found


def _sets_the_tone(scene: Scene, having: int) -> bool:
    """Whether enough of the room has a look for "it's all so modern" to be a description."""
    return 3 * having >= scene.count(None)


def _sort_absent(frame: Frame, token: Token, found: _Sorted, scene: Scene, kind: str) -> list[Token]:
    """Where a look belongs that no object of the kind has. It cannot be the old one, unless it is loosely named."""
    if token.described and _asks_by_describing(frame, token):
        return found.wanted
    is_forbidden = token.is_denied_outright and token.polarity == "banned" and not frame.only_tells
    is_rejected = token.polarity == "old" or is_forbidden
    if (token.described or is_rejected) and scene.has_something_like(kind, token.tag, token.value):
        return found.banned if token.polarity == "banned" and not token.described else found.old
    if token.described:
        return found.old if frame.has_content else found.hinted
    if token.polarity == "wanted":
        return found.hinted if token.lead == "like" and frame.stance != "request" else found.wanted
    if token.polarity == "old":
        return found.hinted
    if frame.only_tells:
        return found.banned if "fine" in frame.clause.tags else found.wanted
    return found.banned if token.is_denied_outright else found.wanted


def _asks_by_describing(frame: Frame, token: Token) -> bool:
    """Whether a look that the object lacks is the request, as in "I want the blue sofa"."""
    if token.polarity != "wanted":
        return False
    if token.tag == "style" and token.lead in ("for", "to") and frame.noun and token.start > frame.noun.end:
        return True  # "Dropped in favour of the Nordic range."
    is_predicate = token.lead == "be" or (token.lead == "of" and frame.has("be"))
    is_ordered = frame.verb in ("want", "provide", "add", "make", "swap") and token.lead != "of"
    return (is_predicate or is_ordered) and not frame.has_content


def as_looks(tokens: Iterable[Token], vocabulary: Vocabulary) -> Looks:
    names: dict[str, list[str]] = {"style": [], "material": [], "color": [], "feature": []}
    trees = {"style": vocabulary.styles, "material": vocabulary.materials, "color": vocabulary.colors}
    previous = None
    for token in tokens:
        listed, tree = names[token.tag], trees.get(token.tag)
        if token.value in listed or (tree and listed and token.lead != "or" and tree.is_a(listed[-1], token.value)):
            continue  # "Oak wood" is oak.
        touches = previous is not None and previous.tag == token.tag and 0 < token.start - previous.end <= 1
        if tree and touches and token.lead != "or" and tree.is_a(token.value, listed[-1]):
            listed.pop()
        if tree and listed and previous and previous.tag == token.tag != "style" and token.lead == "and":
            listed = names["feature"]  # An object has one colour, so the white of "black and white" is a detail.
        listed.append(token.value)
        previous = token
    if previous is None:
        return _NO_LOOKS
    styles, materials, colors, features = map(tuple, names.values())
    return Looks(styles=styles, materials=materials, colors=colors, features=features)


def read_mood(talk: Discourse, frame: Frame, subject: Subject, is_explained: bool) -> None:
    """A mood counts where it is the point of its clause, and not in "a warm oak" or "I'd feel calmer"."""
    is_plain = frame.stance == "fragment" or frame.verb in ("make", "provide", "want") or frame.has("should")
    is_plain = is_plain and not frame.has("unknown", "would")
    for token in frame.tokens:
        if token.tag != "mood" or token.described:
            continue
        is_complaint = token.polarity != "wanted" or frame.stance == "remark"
        mood = table("kin")["opposite_moods"].get(token.value) if is_complaint else token.value
        is_comparative = token.words.endswith("er") or token.lead in ("more", "less")
        is_asked = is_plain and (is_comparative or not is_explained) and (token.lead == "less" or not is_complaint)
        if mood and is_asked and (frame.noun or not frame.has("bulk", "size", "noun")):
            strength = Strength.ASKED if is_comparative and not is_explained else Strength.IMPLIED
            talk.wish(SetMood(subject=subject, mood=mood), strength, subject.kind)
        elif mood:
            is_implied = token.lead == "too" and subject.kind is None and len(talk.frames) == 1
            talk.wish(
                SetMood(subject=subject, mood=mood), Strength.IMPLIED if is_implied else Strength.GUESSED, subject.kind
            )
