"""Holds a model's reading of an edit against the text, so that it can add to the built-in parser's but never spoil it.

The built-in operations all stay. A model's operation about furniture that the text does not name is dropped. One
that the words spell out becomes a requirement, and settles a leftover phrase if no word of that phrase is unexplained.
Any other is a guess: it only orders the rooms, and the phrase stays unsupported, so they are near misses.
"""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from cr_refiner.chains.mentions import Mention, mentions
from cr_refiner.edits.operations import MAX_OPERATIONS, Edit, Looks, Operation, Subject
from cr_refiner.rooms.room import Room
from cr_refiner.rooms.traits import trait_reader
from cr_refiner.rooms.units import METRES_PER_UNIT
from cr_refiner.rooms.vocabulary import Vocabulary
from cr_refiner.rooms.words import words_of

_KIND_FIELDS = ("kind", "anchor", "source")
_NAME_FIELDS = ("styles", "materials", "colors", "features", "mood", "room_type")
_CUED_FIELDS = ("op", "to", "relation", "dimension", "pick", "negated", "soft", "exact")
_NUMBER_FIELDS = ("count", "people", "at_least", "at_most", "by", "factor")
_NUMBERS = words_of("zero one two three four five six seven eight nine ten eleven twelve")
_FILLER = frozenset(words_of(
    "a an the this that these those it its my our i we me us you is are be being am to of for in as so and do"
    " does would d ll m should shall must could can will please want like love fancy need wish prefer make made have"
    " has get give go let see try what how about just really very thing one room style look finish colour color"
    " material there here all both some"
))  # fmt: skip
_DENIAL = "no not never without except anything but avoid t"
# The words that spell out a value. A value with no entry, such as `set`, needs none.
_CUES = {
    value: frozenset(words_of(cues)) for value, cues in {
        "avoid": _DENIAL, "negated": _DENIAL, "soft": "ideally preferably possible maybe", "exact": "exact exactly",
        "either": "or nor",
        "remove": "remove delete lose ditch drop scrap rid gone no without out", "keep": "keep leave retain stay",
        "add": "add another extra include introduce put bring", "replace": "replace swap exchange trade instead become",
        "match": "match matching same", "seats": "seat people person", "count": "total only exactly least most",
        "area": "area square sqm", "room_type": "into convert turn become",
        "larger": "larger bigger enlarge", "smaller": "smaller shrink", "wider": "wider widen longer",
        "narrower": "narrower slimmer", "taller": "taller higher", "lower": "lower shorter", "deeper": "deeper",
        "shallower": "shallower", "width": "wide width", "height": "high tall height", "depth": "deep depth",
        "left": "left", "right": "right", "front": "front foot", "behind": "behind back", "far": "far further away",
        "near": "near nearer close closer beside next by", "above": "above over", "on": "on onto",
        "under": "under beneath below", "facing": "facing face", "either_side": "either side flanking",
        "against_wall": "against wall", "corner": "corner", "centre": "centre center middle",
        "largest": "big biggest large largest", "smallest": "small smallest little",
    }.items()
}  # fmt: skip
_ALSO_EXPLAINED = {"move": frozenset(words_of("move put place shift stand side")), "replace": frozenset({"with"})}


@dataclass(frozen=True)
class Grounded:
    edit: Edit
    spelt_out: tuple[Operation, ...] = ()
    guessed: tuple[Operation, ...] = ()


def ground(
    builtin: Edit, proposed: Edit, text: str, reference: Room | None, vocabulary: Vocabulary, focus: Subject | None
) -> Grounded:
    sentence = _Words(text, vocabulary, focus)
    new = [
        each for each in proposed.operations
        if sentence.names_the_furniture_of(each) and _can_apply(each, reference, vocabulary)
        and not any(_overlap(each, old, vocabulary) for old in builtin.operations)
    ][: MAX_OPERATIONS - len(builtin.operations)]  # fmt: skip
    spelt_out: list[Operation] = []
    left = []
    for phrase in builtin.unsupported:
        settling = _Words(phrase, vocabulary, focus).settled_by(new, sentence)
        spelt_out += [each for each in settling if each not in spelt_out]
        if not settling:
            left.append(phrase)
    guessed = [each.model_copy(update={"soft": True}) for each in new if each not in spelt_out] if left else []
    operations = (*builtin.operations, *spelt_out, *guessed)
    edit = Edit(operations=operations, unsupported=tuple(left), questions=builtin.questions)
    return Grounded(edit, tuple(spelt_out), tuple(guessed))


class _Words:
    def __init__(self, text: str, vocabulary: Vocabulary, focus: Subject | None) -> None:
        self._words = frozenset(words_of(text))
        self._mentions = mentions(text, vocabulary)
        self._kinds = vocabulary.kinds
        self._focus = focus.kind if focus else None
        self._numbers = [float(each) for each in re.findall(r"\d{1,9}(?:\.\d+)?", text)]
        self._numbers += [number for number, word in enumerate(_NUMBERS) if word in self._words]

    def names_the_furniture_of(self, operation: Operation) -> bool:
        kinds = [value for field, value in stated_values(operation) if field in _KIND_FIELDS]
        return all(kind == self._focus or self._words_for("kind", kind) for kind in kinds)

    def settled_by(self, operations: Sequence[Operation], sentence: "_Words") -> list[Operation]:
        """The operations that between them explain every word of this phrase; none if they do not."""
        explained = {each: self._explained_by(each, sentence) - _FILLER for each in operations}
        settling = [each for each in operations if explained[each]]
        # With two pieces of furniture in a phrase, the words cannot show which gets what.
        is_clear = len(set(map(_kind_of, settling))) == 1
        return settling if is_clear and not self._words.difference(_FILLER, *explained.values()) else []

    def _explained_by(self, operation: Operation, sentence: "_Words") -> frozenset[str]:
        """None of its words, unless it spells the whole operation out. Its furniture may be named elsewhere."""
        explained = set(_ALSO_EXPLAINED.get(operation.op, ()))
        for field, value in (*stated_values(operation), *_alternatives(operation)):
            words = self._words_for(field, value)
            if words is not None and not words and not (field in _KIND_FIELDS and sentence is not self):
                return frozenset()
            explained |= words or set()
        return self._words & explained

    def _words_for(self, field: str, value: Any) -> set[str] | None:
        """The words that state a value: empty when there are none, and None when it needs none."""
        if field in _CUED_FIELDS:
            cues = _CUES.get(field if value is True else value)
            return None if cues is None else set(cues & self._words)
        if field in _NUMBER_FIELDS:
            scales = (1, *METRES_PER_UNIT.values())
            stated = any(math.isclose(number * scale, value) for number in self._numbers for scale in scales)
            units = {word for unit in METRES_PER_UNIT for word in words_of(unit)}
            return {w for w in self._words if w.isdigit() or w in _NUMBERS or w in units} if stated else set()
        if field not in _KIND_FIELDS + _NAME_FIELDS:
            return set()
        named = {word for each in self._mentions if self._is_of(each, value) for word in each.words}
        # "Table" in "coffee table" names no table, and a word outside the vocabulary names only itself.
        inside_a_name = any(set(words_of(value)) <= set(each.words) for each in self._mentions)
        return named or (set(words_of(value)) if set(words_of(value)) <= self._words and not inside_a_name else set())

    def _is_of(self, mention: Mention, name: str) -> bool:
        return mention.name == name or (mention.facet == "kind" and self._kinds.is_a(mention.name, name))


def stated_values(part: BaseModel, leave_out: str = "") -> Iterator[tuple[str, Any]]:
    """Every value that an operation states, at any depth, with its field's name."""
    for field, value in part:
        if field == leave_out:
            continue
        if isinstance(value, BaseModel):
            yield from stated_values(value)
        elif field == "op" or value != type(part).model_fields[field].default:
            yield from ((field, each) for each in (value if isinstance(value, tuple) else [value]))


def _alternatives(operation: Operation) -> list[tuple[str, str]]:
    """Two materials mean either one, which "the leather sofa in velvet" does not say."""
    looks = getattr(operation, "looks", Looks())
    return [("op", "either")] if max(map(len, (looks.styles, looks.materials, looks.colors))) > 1 else []


def _kind_of(operation: Operation) -> str | None:
    subject = getattr(operation, "subject", None)
    return subject.kind if subject else getattr(operation, "kind", None)


def _can_apply(operation: Operation, reference: Room | None, vocabulary: Vocabulary) -> bool:
    """Removing what the room never had would make every room a match."""
    kind = _kind_of(operation)
    if reference is None or kind is None or operation.op in ("add", "count"):
        return True
    return any(f"kind:{kind}" in trait_reader(vocabulary)(thing).tags for thing in reference.objects)


def _overlap(new: Operation, old: Operation, vocabulary: Vocabulary) -> bool:
    """Whether `new` repeats or contradicts what the built-in parser read about the same furniture."""
    kinds, new_kind, old_kind = vocabulary.kinds, _kind_of(new) or "", _kind_of(old) or ""
    if not (kinds.is_a(new_kind, old_kind) or kinds.is_a(old_kind, new_kind)):
        return False
    if {new.op, old.op} <= {"set", "avoid"}:
        return bool(
            {field for field, _ in stated_values(new)} & {field for field, _ in stated_values(old)} & set(_NAME_FIELDS)
        )
    return new.op == old.op or bool({new.op, old.op} & {"remove", "replace", "add", "keep"})
