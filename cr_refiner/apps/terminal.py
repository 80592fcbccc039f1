"""Answers, errors and progress, as a terminal shows them. Users' text is never read as markup or control codes."""

import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import msgspec
from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from cr_refiner.rooms.units import to_imperial

if TYPE_CHECKING:
    from cr_refiner.library.answer import Answer, Match
    from cr_refiner.rooms.room import Room
    from cr_refiner.rooms.vocabulary import Vocabulary

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
_MOST_DIFFERENCES = 4


def harmless(text: str) -> str:
    return _CONTROL.sub(" ", text).encode(errors="replace").decode()


def print_json(value: object) -> None:
    sys.stdout.buffer.write(msgspec.json.encode(value) + b"\n")


def print_error(message: str) -> None:
    Console(stderr=True, soft_wrap=True).print(Text.assemble(("error: ", "bold red"), harmless(message)))


def print_aside(message: str) -> None:
    """On standard error, which leaves standard output to the results."""
    print(harmless(message), file=sys.stderr)


@contextmanager
def progress_bar(title: str, *, shown: bool = True) -> Iterator[Callable[[int, int], None]]:
    """Gives a function to call with (done, total). The bar shows only on a terminal."""
    if not shown or not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.progress import Progress

    # It draws when called, not from a thread of its own, since a batch forks.
    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False, auto_refresh=False) as progress:
        task, drawn = progress.add_task(title, total=None), 0.0

        def advance(done: int, total: int) -> None:
            nonlocal drawn
            if (now := time.monotonic()) - drawn > 0.1:
                drawn = now
                progress.update(task, completed=done, total=total or None, refresh=True)

        yield advance


def print_answer(answer: "Answer", imperial: bool = False) -> None:
    console = Console(highlight=False)

    def line(*parts: tuple[str, str], indent: int = 0) -> None:
        text = Text.assemble(*((harmless(to_imperial(words) if imperial else words), style) for words, style in parts))
        if indent and console.is_terminal:
            console.print(Padding(text, (0, 0, 0, indent), expand=False))
        else:
            console.print(" " * indent, text, sep="", soft_wrap=True)

    if answer.reference:
        line(("Room  ", "dim"), (answer.reference.id, "bold"))
    if answer.reading:
        line(("Edit  ", "dim"), ("; ".join(answer.reading), "bold"))
    for sentence in (*answer.notes, *answer.edit.questions):
        line((sentence, "yellow"))
    if answer.matches:
        shown = len(answer.matches)
        if all(match.meets_requirements for match in answer.matches):
            total = max(answer.total, shown)
            line((f"\n{shown} of {total:,} matching room{'s' * (total > 1)}", "dim"))
        else:
            line((f"\nThe best {shown} by the paper's score, which drops no room", "dim"))
    else:
        line(("\nNo match.", "bold red"))
        for blocker in answer.blockers:
            line((blocker.message, ""), indent=2)
        if answer.near_misses:
            line(("\nNear misses", "bold yellow"))
    for place, match in enumerate(answer.matches or answer.near_misses, 1):
        line((f"{place:>2}. ", "dim"), (match.room_id, "bold cyan"), (f"  {match.score:.3f}{_copies(match)}", "dim"))
        for check in match.checks:
            mark = ("✓ ", "green") if check.met else ("✗ ", "red")
            line(mark, (check.requirement, ""), (f"  ({check.evidence})", "dim"), indent=4)
        for difference in match.differences[:_MOST_DIFFERENCES]:
            line((f"· {difference}", "dim"), indent=4)
        if (more := len(match.differences) - _MOST_DIFFERENCES) > 0:
            line((f"· and {more} more", "dim"), indent=4)


def print_room(room: "Room", vocabulary: "Vocabulary", imperial: bool = False) -> None:
    from rich.table import Table

    from cr_refiner.rooms.geometry import floor_area
    from cr_refiner.rooms.traits import trait_reader

    def cell(words: str | None) -> Text:
        return Text(harmless(to_imperial(words) if words and imperial else words or ""))

    area = floor_area(room)
    title = ", ".join(filter(None, (room.id, vocabulary.room_type(room.type), f"{area:.1f} m²" if area else None)))
    table = Table("Kind", "Style", "Material", "Colour", "Width", "Depth", "Height", box=None, pad_edge=False)
    for thing in room.objects:
        traits, (width, height, depth) = trait_reader(vocabulary)(thing), thing.size or (0, 0, 0)
        lengths = (f"{length:.2f} m" if length else "" for length in (width, depth, height))
        table.add_row(*map(cell, (traits.kind, traits.style, traits.material, traits.color, *lengths)))
    Console().print(cell(title), table)


def _copies(match: "Match") -> str:
    count = len(match.copies)
    return f"  (and {count} cop{'y' if count == 1 else 'ies'})" if count else ""
