"""The tools of the designer agent. They are bound to one turn of one conversation, and can name no other."""

from typing import Annotated

from langchain_core.tools import BaseTool, tool
from pydantic import Field

from cr_refiner.agents import replies, second_thoughts
from cr_refiner.agents.pending import PendingTurn
from cr_refiner.chains.context import room_text
from cr_refiner.edits.operations import check_edit_text
from cr_refiner.errors import InputError

Place = Annotated[int, Field(ge=1, description="Its place among the results, from 1.")]
EditNumber = Annotated[int, Field(ge=1, description="Its number among the edits in force, from 1.")]


class OwnWorkError(InputError):
    """A call that would take back, or hide, what this same turn did. Small models do so when they cannot stop."""


def tools_for(turn: PendingTurn) -> list[BaseTool]:
    def before_any_edit() -> None:
        if turn.has_new_step:
            raise OwnWorkError("that would take back what you have just done; answer the designer now")

    @tool
    def edit_room(request: Annotated[str, Field(description="The change, in plain words.")]) -> str:
        """Change the room: add, remove, swap, resize or move furniture, or set its colour, material or style."""
        before = turn.unsupported
        request = check_edit_text(request)
        done = turn.done[-1] if second_thoughts.restores(turn, request) else turn.edit(request)
        again = " Restate only those words, or tell the designer." * (turn.unsupported != before)
        return f"{done} {replies.results(turn.answer(), 0)}{again}".strip()

    @tool
    def undo(steps: Annotated[int, Field(ge=1, le=50)] = 1) -> str:
        """Take back the designer's previous turn."""
        before_any_edit()
        return turn.undo(steps)

    @tool
    def redo() -> str:
        """Bring back what was undone."""
        before_any_edit()
        return turn.redo()

    @tool
    def drop_edit(number: EditNumber) -> str:
        """Cancel one of the edits in force."""
        return turn.drop(index_now(number))

    @tool
    def relax_edit(number: EditNumber) -> str:
        """Loosen an edit that no room meets."""
        return turn.relax(index_now(number))

    @tool
    def start_over() -> str:
        """Go back to the first room, with no edits."""
        before_any_edit()
        return turn.start_over()

    @tool
    def show_more() -> str:
        """Show the next results."""
        if turn.has_new_step:
            raise OwnWorkError("the designer has not yet seen the best results; answer now")
        return turn.more() or "The next results are shown."

    @tool
    def explain_result(result: Place) -> str:
        """Say what a result holds, what it misses and how it differs."""
        return f"{turn.why_not(result)} It is a {room_text(turn.room(result), turn.library.vocabulary)}."

    @tool
    def use_result(result: Place) -> str:
        """Make a result the room being edited."""
        return turn.use(result)

    @tool
    def shortlist_result(result: Place, note: str = "") -> str:
        """Save a result for the client."""
        return turn.save(result, note or None)

    numbered = turn.operations

    def index_now(number: int) -> int:
        """The model counts in the list that it was shown, which its earlier calls may have shortened."""
        if number > len(numbered):
            error = OwnWorkError if turn.has_new_step else InputError
            raise error(f"there was no edit {number} when the designer spoke")
        if numbered[number - 1] not in turn.operations:
            raise OwnWorkError(f"edit {number} is no longer in force")
        return turn.operations.index(numbered[number - 1])

    return [
        edit_room, undo, redo, drop_edit, relax_edit, start_over, show_more, explain_result, use_result,
        shortlist_result,
    ]  # fmt: skip
