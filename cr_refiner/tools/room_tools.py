"""The five things that an agent can do with a library, free of any framework. None keeps state or reads a path.

The docstrings are what a model is told about each.
"""

from collections.abc import Callable
from typing import Annotated, Any, NamedTuple

from msgspec.structs import replace
from pydantic import Field

from cr_refiner.edits.operations import MAX_EDIT_LENGTH, Edit, check_edit_text
from cr_refiner.edits.parser import parse_edit
from cr_refiner.library.answer import Answer
from cr_refiner.rooms.captions import caption
from cr_refiner.rooms.geometry import floor_area
from cr_refiner.rooms.room import MAX_LABEL, Room
from cr_refiner.tools.searchable import SearchableLibrary
from cr_refiner.tools.summaries import answer_lines, object_lines, one_line, outcome, reasons
from cr_refiner.views.plan import draw_plan

MOST_RESULTS = 20
_EDIT = 'The change in plain words, such as "a single bed instead, and marble nightstands".'
_BRIEF = 'The room in plain words, such as "a Nordic bedroom with a desk".'

RoomId = Annotated[str, Field(min_length=1, max_length=MAX_LABEL, description="A room's id, as another tool gave it.")]
EditText = Annotated[str, Field(max_length=MAX_EDIT_LENGTH, description=_EDIT)]
Brief = Annotated[str, Field(max_length=MAX_EDIT_LENGTH, description=_BRIEF)]
HowMany = Annotated[int, Field(ge=1, le=MOST_RESULTS, description="How many rooms to give.")]


class Result(NamedTuple):
    text: str
    """Short, for the model."""
    data: dict[str, Any]
    """The whole of it, as plain JSON values."""


class RoomTools:
    """Without `own_keys`, a room's unknown keys (a price, a client's name) are left out of `data` too."""

    def __init__(self, library: SearchableLibrary, *, own_keys: bool = True) -> None:
        self._library, self._own_keys = library, own_keys

    def all(self) -> list[Callable[..., Result]]:
        return [self.find_rooms, self.describe_room, self.search_by_edit, self.compare_rooms, self.draw_room]

    def find_rooms(self, description: Brief, k: HowMany = 5) -> Result:
        """Find furnished rooms that fit a description. Use it when you have no room's id yet."""
        return self._search(description, None, k)

    def describe_room(self, room_id: RoomId) -> Result:
        """List a room's furniture, with each piece's looks and size."""
        room, vocabulary = self._room(room_id), self._library.vocabulary
        area = floor_area(room)
        facts = (room.id, vocabulary.room_type(room.type), area and f"{area:.1f} m²")
        lines = [one_line(", ".join(fact for fact in facts if fact)), *object_lines(room, vocabulary)]
        return Result("\n".join(lines), {"room": room.to_dict(), "caption": caption(room, vocabulary), "area": area})

    def search_by_edit(self, room_id: RoomId, edit: EditText, k: HowMany = 5) -> Result:
        """Find the rooms most like a given one with a change made. Nothing is remembered, so state the whole change."""
        return self._search(edit, self._room(room_id), k)

    def compare_rooms(self, room_id: RoomId, other_id: RoomId, edit: EditText = "") -> Result:
        """Say how the other room differs from the first and, given an edit to the first, whether the other shows it."""
        room, other = self._room(room_id), self._room(other_id)
        parsed = self._parsed(edit, room) if edit.strip() else Edit()
        match = self._library.compare(other, parsed, room)
        meets = match.meets_requirements and not parsed.unsupported
        verdict = "It shows the edit." if meets else "It does not show the edit."
        lead = outcome(Answer(parsed, room)) if parsed.unsupported else verdict * bool(parsed.operations)
        data = {**match.to_dict(), "meets_requirements": meets, "unsupported": list(parsed.unsupported)}
        return Result(one_line(f"{lead} {reasons(match, most_differences=20)}"), data)

    def draw_room(
        self, room_id: RoomId, imperial: Annotated[bool, Field(description="Feet and inches.")] = False
    ) -> Result:
        """Draw a room's floor plan to scale, as an SVG picture for the user."""
        room = self._room(room_id)
        svg = draw_plan(room, vocabulary=self._library.vocabulary, imperial=imperial)
        return Result(one_line(f"Drew the plan of {room.id}; it is attached as SVG."), {"room_id": room.id, "svg": svg})

    def _room(self, room_id: str) -> Room:
        room = self._library[room_id]
        if self._own_keys:
            return room
        return replace(room, extra=None, objects=tuple(replace(thing, extra=None) for thing in room.objects))

    def _parsed(self, text: str, room: Room | None) -> Edit:
        return parse_edit(check_edit_text(text), room, self._library.vocabulary)

    def _search(self, text: str, room: Room | None, k: int) -> Result:
        answer = self._library.search(self._parsed(text, room), room, k)
        data = answer.to_dict()
        for match in () if self._own_keys else data["matches"] + data["near_misses"]:
            match.pop("extra", None)
        return Result("\n".join(answer_lines(answer, self._library.vocabulary)), data)
