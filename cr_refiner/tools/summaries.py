"""Answers in a few lines, for a person or a model. Keys that we don't know never appear in them."""

from collections import Counter

from cr_refiner.chains.context import quoted
from cr_refiner.library.answer import Answer, Match
from cr_refiner.rooms.captions import caption
from cr_refiner.rooms.room import Room, RoomObject
from cr_refiner.rooms.traits import trait_reader
from cr_refiner.rooms.vocabulary import Vocabulary

_MOST_OBJECTS = 40
_LONGEST_LINE = 2_000
_LONGEST_DESCRIPTION = 160


def one_line(text: str) -> str:
    """So that a room's text cannot pose as another result, or as a new message to a local server."""
    return " ".join(text.split()).replace("<|", "< |")[:_LONGEST_LINE]


def outcome(answer: Answer) -> str:
    """Whether anything matches and, if not, what is in the way."""
    edit = answer.edit
    if edit.unsupported:
        words = ", ".join(f'"{each}"' for each in edit.unsupported)
        return f"Could not use {words}" + (", so these are only near misses." if answer.near_misses else ".")
    if answer.matches and not edit.operations:
        return "These are the rooms most like the reference."
    if answer.matches:
        return "1 room matches." if answer.total == 1 else f"{answer.total:,} rooms match."
    blocker = f" {_sentence(answer.blockers[0].message)}" if answer.blockers else ""
    return f"No room matches.{blocker}" + " These come closest." * bool(answer.near_misses)


def missed(match: Match) -> str:
    return "; ".join(f"{check.requirement} ({check.evidence})" for check in match.checks if not check.met)


def reasons(match: Match, most_differences: int = 3) -> str:
    met = "; ".join(check.evidence for check in match.checks if check.met)
    parts = {"Meets": met, "Misses": missed(match), "Differs": " · ".join(match.differences[:most_differences])}
    return " ".join([f"Likeness {match.score:.2f}.", *(f"{lead}: {text}." for lead, text in parts.items() if text)])


def answer_lines(answer: Answer, vocabulary: Vocabulary) -> list[str]:
    lines = [f"Read as: {'; '.join(answer.reading)}."] if answer.reading else []
    lines += [outcome(answer), *answer.edit.questions]
    for number, match in enumerate(answer.matches or answer.near_misses, 1):
        about = reasons(match) if answer.reference else f"{caption(match.room, vocabulary)} {reasons(match, 0)}"
        lines.append(f"{number}. {match.room_id}{'' if answer.matches else ' (near miss)'}: {about}")
    return [one_line(line) for line in (*lines, *answer.notes)]


def object_lines(room: Room, vocabulary: Vocabulary) -> list[str]:
    counts = list(Counter(_object_line(thing, vocabulary) for thing in room.objects).items())
    lines = [one_line(f"- {count} x {line}") for line, count in counts[:_MOST_OBJECTS]]
    return lines + [f"- and {len(counts) - _MOST_OBJECTS} more"] * (len(counts) > _MOST_OBJECTS)


def _object_line(thing: RoomObject, vocabulary: Vocabulary) -> str:
    traits = trait_reader(vocabulary)(thing)
    name = " ".join(filter(None, (traits.style, traits.color, traits.material, traits.kind)))
    sides = zip(thing.size or (0, 0, 0), ("wide", "high", "deep"), strict=True)
    described = [quoted(thing.description[:_LONGEST_DESCRIPTION])] if thing.description else []
    return ", ".join([name, *(f"{length:.2f} m {side}" for length, side in sides if length), *described])


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:].rstrip(".") + "."
