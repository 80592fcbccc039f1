"""What all our retrievers share: a reference room, `k`, and one body for sync and async."""

from abc import abstractmethod
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Self

from langchain_core.callbacks import AsyncCallbackManagerForRetrieverRun, CallbackManagerForRetrieverRun
from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever
from langchain_core.runnables import RunnableConfig
from pydantic import BaseModel, ConfigDict, Field, PlainValidator

from cr_refiner.edits.operations import check_edit_text
from cr_refiner.errors import InputError
from cr_refiner.retrievers.documents import as_room
from cr_refiner.retrievers.flows import Flow, arun, run
from cr_refiner.rooms.room import Room

RoomLike = str | Room | Mapping[str, Any]
"""A room, its id, or its native form."""


def room_or_id(room: RoomLike | None) -> str | Room | None:
    return room if room is None or isinstance(room, str) else as_room(room)


Reference = Annotated[RoomLike | None, PlainValidator(room_or_id)]


def resolve(room: RoomLike | None, library: Any) -> Room | None:
    """The room itself. `library` is anything that gives a room for an id, or None."""
    if not isinstance(room := room_or_id(room), str):
        return room
    if library is None:
        raise InputError(f'"{room}" is a room\'s id, and there is no library to find it in; pass the room, or library=')
    found: Room = library[room]
    return found


@dataclass(frozen=True)
class Request:
    text: str
    room: str | Room | None
    k: int
    among: Collection[str] | None = None
    config: RunnableConfig | None = None

    def __post_init__(self) -> None:
        check_edit_text(self.text)
        if isinstance(self.k, bool) or not isinstance(self.k, int) or self.k < 1:
            raise InputError(f"k is how many rooms to give, a whole number from 1; not {self.k!r}")
        if isinstance(self.among, str):
            raise InputError(f'among is a list of ids, as in among=["{self.among}"]')


class ForRoom(BaseModel):
    """An immutable part that may be bound to a reference room."""

    model_config = ConfigDict(arbitrary_types_allowed=True, extra="forbid", frozen=True, allow_inf_nan=False)

    room: Reference = Field(default=None, repr=False)

    def for_room(self, room: RoomLike | None) -> Self:
        """A copy that takes queries as edits of `room`, for use inside wrappers that drop per-call arguments."""
        return super().model_copy(update={"room": room_or_id(room)})

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        """A changed copy is made anew: a plain one would keep the index and the chains of the old fields."""
        return type(self)(**{**dict(self), **update}) if update else super().model_copy(deep=deep)


class RoomRetriever(BaseRetriever, ForRoom):
    """`invoke(edit, room=..., k=..., among=ids)`. With no room, the edit is a brief."""

    k: Annotated[int, Field(ge=1)] = 5

    @abstractmethod
    def _documents(self, request: Request) -> Flow[list[Document]]: ...

    def _get_relevant_documents(
        self, query: str, *, run_manager: CallbackManagerForRetrieverRun, **options: Any
    ) -> list[Document]:
        return run(self._documents(self._request(query, {"callbacks": run_manager.get_child()}, **options)))

    async def _aget_relevant_documents(
        self, query: str, *, run_manager: AsyncCallbackManagerForRetrieverRun, **options: Any
    ) -> list[Document]:
        return await arun(self._documents(self._request(query, {"callbacks": run_manager.get_child()}, **options)))

    def _request(
        self,
        text: str,
        config: RunnableConfig,
        *,
        room: RoomLike | None = None,
        k: int | None = None,
        among: Collection[str] | None = None,
        verbose: bool = False,  # LangChain reads it and then hands it on.
    ) -> Request:
        return Request(text, room_or_id(self.room if room is None else room), self.k if k is None else k, among, config)
