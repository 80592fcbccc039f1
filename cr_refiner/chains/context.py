"""Rooms, edits and the vocabulary as a prompt shows them. Ids and unknown keys never get this far."""

import json
import math
from collections import Counter
from collections.abc import Iterator
from functools import cache

from cr_refiner.chains.mentions import mentions
from cr_refiner.rooms.geometry import axes
from cr_refiner.rooms.room import Room, RoomObject
from cr_refiner.rooms.traits import Traits, trait_reader
from cr_refiner.rooms.vocabulary import Vocabulary, default_vocabulary
from cr_refiner.rooms.words import words_of

MOST_LISTED = 40
MOST_DETAILED = 8
_LONGEST_NAME = 60
_LONGEST_DESCRIPTION = 160
_TAGS = {"kind": "kind", "style": "style", "material": "material", "color": "color", "feature": "word"}

Seen = tuple[RoomObject, Traits]


def quoted(text: str) -> str:
    """On one line and in quotes, so that it cannot pose as another part of the prompt."""
    one_line = " ".join(text.encode(errors="replace").decode().split())
    # A local server reads <|im_start|> and its like as the start of a new message.
    return json.dumps(one_line.replace("<|", "< |"), ensure_ascii=False)


@cache
def vocabulary_values(vocabulary: Vocabulary) -> dict[str, str]:
    """Servers may enforce a schema without showing it to the model, so prompts can list the names."""
    return {
        "kinds": ", ".join(vocabulary.kinds), "styles": ", ".join(vocabulary.styles),
        "materials": ", ".join(vocabulary.materials), "colors": ", ".join(vocabulary.colors),
        "moods": ", ".join(vocabulary.moods), "room_types": ", ".join(vocabulary.room_types),
    }  # fmt: skip


def glossary(text: str, vocabulary: Vocabulary) -> str:
    """Our names for the words of `text`: "style Nordic, kind sofa" for "a scandi couch"."""
    found = dict.fromkeys(f"{each.facet} {each.name}" for each in mentions(text, vocabulary))
    return ", ".join(found) or "none"


def kinds_named(text: str, vocabulary: Vocabulary) -> set[str]:
    return {each.name for each in mentions(text, vocabulary) if each.facet == "kind"}


def furniture_named(text: str, room: Room | None, vocabulary: Vocabulary) -> str:
    """The room's kinds that `text` names, as the others lead a small model astray; if it names none, the whole room."""
    if not (about := kinds_named(text, vocabulary)):
        return room_text(room, vocabulary)
    kinds, is_a = (
        (each.kind for each in map(trait_reader(vocabulary), room.objects if room else ())),
        vocabulary.kinds.is_a,
    )
    named = Counter(_name(kind) for kind in kinds if any(is_a(kind, each) or is_a(each, kind) for each in about))
    return ", ".join(_counted(named)) or "none of these"


def room_text(room: Room | None, vocabulary: Vocabulary) -> str:
    """Its type, and every object with its looks."""
    if room is None:
        return "none"
    objects = Counter(map(_in_brief, map(trait_reader(vocabulary), room.objects)))
    return f"{_name(vocabulary.room_type(room.type) or 'room')} with {'; '.join(_counted(objects)) or 'no furniture'}"


def room_in_two(room: Room | None, text: str, vocabulary: Vocabulary) -> tuple[str, str]:
    """The objects that `text` names, with size, place and description; and the others in brief."""
    if room is None or not kinds_named(text, vocabulary):
        return room_text(room, vocabulary), "none"
    named, others = _split(room, text, vocabulary)
    shown, others = named[:MOST_DETAILED], named[MOST_DETAILED:] + others
    parts = (Counter(_in_detail(*each, shown) for each in shown), Counter(_in_brief(traits) for _, traits in others))
    detailed, brief = ("; ".join(_counted(part)) or "none" for part in parts)
    return detailed, brief


def name_changes(text: str, reference: Room | None, candidate: Room, vocabulary: Vocabulary) -> str:
    """What became of the names in `text`: "gained marble, lost wood". A small model cannot compare two rooms itself."""
    before, after = (
        {tag for _, traits in _split(room, text, vocabulary)[0] for tag in traits.tags}
        for room in (reference, candidate)
    )
    changes = {(False, True): "gained", (True, False): "lost", (False, False): "lacks"}
    tags = {f"{_TAGS[each.facet]}:{each.name}": each.name for each in mentions(text, vocabulary) if each.facet in _TAGS}
    states = ((changes.get((tag in before, tag in after)), name) for tag, name in tags.items())
    return ", ".join(f"{change} {name}" for change, name in states if change) or "none"


def _split(room: Room | None, text: str, vocabulary: Vocabulary) -> tuple[list[Seen], list[Seen]]:
    """The objects of the kinds that `text` names (failing that their kin, and all if it names none); and the rest."""
    about, words = kinds_named(text, vocabulary), set(words_of(text))
    roots = {vocabulary.kinds.root(kind) for kind in about}
    named: list[Seen] = []
    kin: list[Seen] = []
    others: list[Seen] = []
    for thing in room.objects if room else ():
        traits = trait_reader(vocabulary)(thing)
        if not about or words >= {*words_of(traits.kind)} or any(f"kind:{kind}" in traits.tags for kind in about):
            named.append((thing, traits))
        else:
            (kin if vocabulary.kinds.root(traits.kind) in roots else others).append((thing, traits))
    return (named, kin + others) if named else (kin, others)


def _counted(lines: Counter[str]) -> Iterator[str]:
    for line, count in list(lines.items())[:MOST_LISTED]:
        yield line if count == 1 else f"{count} x {line}"
    if len(lines) > MOST_LISTED:
        yield f"{len(lines) - MOST_LISTED} more"


def _name(name: str) -> str:
    return quoted(name[:_LONGEST_NAME])[1:-1]


def _in_brief(traits: Traits) -> str:
    return " ".join(_name(name) for name in (traits.style, traits.color, traits.material, traits.kind) if name)


def _in_detail(thing: RoomObject, traits: Traits, others: list[Seen]) -> str:
    sides = zip(thing.size or (0, 0, 0), ("wide", "high", "deep"), strict=True)
    facts = [f"{length:.2f} m {side}" for length, side in sides if length]
    places = (_place(thing, other, _name(its.kind)) for other, its in others if its.kind != traits.kind)
    facts += [place for place in places if place][:2]
    if thing.description:
        facts.append(quoted(thing.description[:_LONGEST_DESCRIPTION]))
    return f"{_in_brief(traits)} ({', '.join(facts)})" if facts else _in_brief(traits)


def _place(thing: RoomObject, anchor: RoomObject, name: str) -> str | None:
    """As seen by someone facing the anchor's front, so that turning the room changes nothing."""
    if thing.position is None or anchor.position is None:
        return None
    dx, up, dz = (mine - its for mine, its in zip(thing.position, anchor.position, strict=True))
    right, front = (dx * x + dz * z for x, z in axes(anchor))
    if abs(up) > (distance := math.hypot(dx, dz)):
        return f"{'above' if up > 0 else 'under'} the {name}"
    if abs(right) > abs(front):
        return f"{distance:.1f} m {'right' if right > 0 else 'left'} of the {name}"
    return f"{distance:.1f} m {'in front of' if front > 0 else 'behind'} the {name}"


def comparison_values(
    text: str, reference: Room | None, candidate: Room, vocabulary: Vocabulary | None
) -> dict[str, str]:
    """The placeholders of a prompt that holds a candidate against an edit."""
    vocabulary = vocabulary or default_vocabulary()
    values = {"edit": quoted(text), "glossary": glossary(text, vocabulary)}
    values["room"], values["room_rest"] = room_in_two(reference, text, vocabulary)
    values["candidate"], values["candidate_rest"] = room_in_two(candidate, text, vocabulary)
    return values | {"changes": name_changes(text, reference, candidate, vocabulary)}


def reading_values(text: str, reference: Room | None, vocabulary: Vocabulary) -> dict[str, str]:
    """The placeholders of a prompt that reads an edit."""
    return vocabulary_values(vocabulary) | {
        "edit": quoted(text),
        "glossary": glossary(text, vocabulary),
        "room": room_text(reference, vocabulary),
        "furniture": furniture_named(text, reference, vocabulary),
    }
