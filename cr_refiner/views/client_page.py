"""A shortlist as a page for the client: the room before and the options, with no scores or ids."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from cr_refiner.rooms.room import Room
from cr_refiner.rooms.traits import trait_reader
from cr_refiner.rooms.vocabulary import Vocabulary
from cr_refiner.views.cards import Card, sentence_case
from cr_refiner.views.measures import in_units
from cr_refiner.views.rendering import render


class Option(Struct, frozen=True):
    room: Room
    card: Card
    note: str = ""
    reading: tuple[str, ...] = ()
    """What was asked for when it was chosen."""
    missed: tuple[str, ...] = ()
    """Those of them that it does not meet."""


def client_page(before: Option | None, options: Sequence[Option], vocabulary: Vocabulary, imperial: bool) -> str:
    """It is self-contained, and prints with no option split across pages."""
    named = [("As it is", before)] if before else []
    named += [(f"Option {number}", option) for number, option in enumerate(options, 1)]
    sections = [
        {
            "name": name,
            "card": option.card,
            "note": option.note,
            "reading": [
                sentence_case(in_units(phrase, imperial)) for phrase in option.reading if phrase not in option.missed
            ],
            "missed": [in_units(phrase, imperial) for phrase in option.missed],
            "furniture": _furniture(option.room, vocabulary, imperial),
        }
        for name, option in named
    ]
    title = named[0][1].card.title if named else "Room"
    return render("client.html", title=title, count=len(options), sections=sections)


def _furniture(room: Room, vocabulary: Vocabulary, imperial: bool) -> list[tuple[tuple[str, str, str], int]]:
    """Each piece's name, finish and size, with how many there are."""
    rows: Counter[tuple[str, str, str]] = Counter()
    for thing in room.objects:
        if (traits := trait_reader(vocabulary)(thing)).role == "opening":
            continue
        finish = " ".join(filter(None, (traits.color, traits.material)))
        width, _, depth = thing.size or (0, 0, 0)
        size = in_units(f"{width:.2f}{' m' * imperial} × {depth:.2f} m", imperial) if width and depth else ""
        rows[sentence_case(traits.kind), sentence_case(finish), size] += 1
    return list(rows.items())
