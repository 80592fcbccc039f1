"""A turn and its shortlist, as the page shows and exports them."""

import io
import zipfile
from typing import Any

from cr_refiner.agents import replies
from cr_refiner.agents.conversation import Conversations
from cr_refiner.agents.turn import Turn
from cr_refiner.edits.operations import Edit
from cr_refiner.rooms.room import Room
from cr_refiner.rooms.traits import trait_reader
from cr_refiner.rooms.vocabulary import Vocabulary
from cr_refiner.tools.searchable import SearchableLibrary
from cr_refiner.views.cards import sentence_case, side_by_side
from cr_refiner.views.client_page import Option
from cr_refiner.views.measures import in_units
from cr_refiner.views.results_page import notes_of, summary_of

_SUGGESTIONS = (
    ("make the nightstands marble", "nightstand", "material:marble"),
    ("a single bed instead", "double bed", None),
    ("a leather sofa", "sofa", "material:leather"),
    ("a glass coffee table", "coffee table", "material:glass"),
    ("a round dining table", "dining table", "word:round"),
    ("a wider desk", "desk", None),
    ("lose the wardrobe", "wardrobe", None),
    ("lose the TV stand", "TV stand", None),
    ("a smaller bookcase", "bookcase", None),
)


def turn_with_view(turn: Turn, library: SearchableLibrary, imperial: bool) -> dict[str, Any]:
    """The turn as `chat --json` gives it, and under "view" its plans and its sentences in the units asked for."""
    answer, chips = turn.answer, turn.chips

    def shown(sentence: str) -> str:
        return sentence_case(in_units(sentence, imperial))

    cards = side_by_side(answer.reference, answer.edit, turn.results, library.vocabulary, imperial)
    blockers = []
    for blocker in answer.blockers:
        chip = chips[blocker.operation] if 0 <= blocker.operation < len(chips) else None
        cure = {"chip": chip.id, "relaxation": shown(chip.relaxation)} if chip else {}
        blockers.append({"message": shown(blocker.message), **cure})
    view = {
        # The reply ends by telling the results in words, which the page shows in their own places.
        "reply": shown(turn.reply.removesuffix(replies.results(answer, turn.skipped)).strip()),
        "summary": summary_of(answer, turn.skipped),
        "chips": [{"id": chip.id, "text": shown(chip.text)} for chip in chips],
        "suggestions": [] if turn.number else _suggestions(answer.reference, library.vocabulary),
        "blockers": blockers,
        "notes": list(map(shown, notes_of(answer))),
        "reference": cards.reference,
        "results": cards.results,
    }
    return turn.to_dict() | {"view": view}


def _suggestions(room: Room | None, vocabulary: Vocabulary) -> list[str]:
    """First edits that suit this room, for someone who has not seen what can be said."""
    things = [trait_reader(vocabulary)(thing).tags for thing in (room.objects if room else ())]
    return [
        text
        for text, kind, unless in _SUGGESTIONS
        if any(f"kind:{kind}" in tags for tags in things)
        and not any({f"kind:{kind}", unless} <= tags for tags in things)
    ][:3]


def shortlisted(conversations: Conversations, key: str, imperial: bool) -> tuple[Option | None, list[Option]]:
    """The shortlist beside the room that the conversation began with, which is the one that the client has.

    Changes are marked only while every room of it was chosen for the edits now in force on that room.
    """
    conversation, library = conversations[key], conversations.library
    turn, reference = conversation.current(), conversation.first_reference()
    in_step = turn.reference == reference and all(each.reading == turn.answer.reading for each in turn.shortlist)
    edit = turn.answer.edit if in_step else Edit()
    matches = [library.compare(each.room, edit, reference) for each in turn.shortlist]
    cards = side_by_side(reference, edit, matches, library.vocabulary, imperial)
    options = [
        Option(each.room, card, each.note, each.reading, each.missed)
        for each, card in zip(turn.shortlist, cards.results, strict=True)
    ]
    return (Option(reference, cards.reference) if reference and cards.reference else None), options


def plans_zip(before: Option | None, options: list[Option]) -> bytes:
    """The files are named by place, so that no room's id can become a path."""
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        if before:
            archive.writestr("before.svg", before.card.plan)
        for number, option in enumerate(options, 1):
            archive.writestr(f"option-{number}.svg", option.card.plan)
    return packed.getvalue()
