"""What the API accepts: the start of a conversation, and each thing that a designer can say or click."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, StrictInt

from cr_refiner.agents.conversation import Conversation
from cr_refiner.agents.turn import Turn


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Start(_Body):
    room: str | dict[str, Any] | None = None
    """An id in the library, never a path; or a room in the native format."""
    brief: str | None = None


class Say(_Body):
    action: Literal["say"]
    text: str


class Step(_Body):
    action: Literal["undo", "redo", "more", "start_over"]


class GoBack(_Body):
    action: Literal["go_back"]
    turn: Annotated[StrictInt, Field(ge=0, le=10**9)]


class OnChip(_Body):
    action: Literal["drop", "relax"]
    chip: str


class OnRoom(_Body):
    action: Literal["use", "why_not", "unshortlist"]
    room: str | StrictInt


class Shortlist(_Body):
    action: Literal["shortlist"]
    room: str | StrictInt
    note: str | None = None


Action = Say | Step | GoBack | OnChip | OnRoom | Shortlist


def act(conversation: Conversation, action: Action) -> Turn:
    """Each action is the conversation's method of that name, with its fields as the arguments."""
    name, *arguments = action.model_dump().values()
    turn: Turn = getattr(conversation, name)(*arguments)
    return turn
