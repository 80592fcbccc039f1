"""A whole search from parts: a reader, a base retriever, a preset's ranking and the verifier."""

from collections.abc import Iterable
from dataclasses import replace as changed
from pathlib import Path
from typing import Any, Protocol, get_args, runtime_checkable

from langchain_core.embeddings import Embeddings
from langchain_core.language_models import BaseChatModel
from langchain_core.runnables import RunnableConfig
from msgspec.structs import replace

from cr_refiner.chains.calling import ModelCaller
from cr_refiner.edits.operations import Edit, SetRoomType, check_edit_text
from cr_refiner.edits.parser import parse_edit
from cr_refiner.edits.phrasing import read_back
from cr_refiner.edits.target import apply_edit
from cr_refiner.errors import InputError
from cr_refiner.library.answer import Answer
from cr_refiner.library.library import RoomLibrary
from cr_refiner.library.rerank import rerank
from cr_refiner.retrievers.assistant import Assistant, Inquiry, Preset
from cr_refiner.retrievers.base import Request, RoomLike, resolve, room_or_id
from cr_refiner.retrievers.dense import VectorRetriever
from cr_refiner.retrievers.flows import Flow, arun, run
from cr_refiner.retrievers.scene_graph import WLRetriever
from cr_refiner.retrievers.structural import StructuralRetriever
from cr_refiner.retrievers.text import CaptionRetriever, CIReVLRetriever, EditedCaptionRetriever, Pic2WordRetriever
from cr_refiner.retrievers.vector_cache import Progress
from cr_refiner.rooms.room import Room
from cr_refiner.rooms.vocabulary import Vocabulary
from cr_refiner.scoring.paper.entity import left_out
from cr_refiner.scoring.paper.settings import PaperSettings

BASE_RETRIEVERS: dict[str, type[VectorRetriever]] = {
    "structural": StructuralRetriever,
    "caption": CaptionRetriever,
    "cirevl": CIReVLRetriever,
    "edited-caption": EditedCaptionRetriever,
    "pic2word": Pic2WordRetriever,
    "wl": WLRetriever,
}
RETRIEVERS = ("exact", *BASE_RETRIEVERS)


@runtime_checkable
class Searchable(Protocol):
    """A `RoomLibrary`, or a library in a database."""

    @property
    def vocabulary(self) -> Vocabulary: ...

    def __getitem__(self, room_id: str, /) -> Room: ...

    def search(self, edit: Edit, room: Room | None, k: int, /) -> Answer: ...


def base_retriever(name: str, library: Searchable, **options: Any) -> VectorRetriever:
    """The retriever of this name. It takes those of `options` that it has a use for."""
    if name not in BASE_RETRIEVERS:
        raise InputError(f'there is no retriever "{name}"; choose one of {", ".join(RETRIEVERS)}')
    if name == "cirevl" and options.get("llm") is None:
        raise InputError('the retriever "cirevl" needs a model; name one with --model, or use "edited-caption"')
    kind = BASE_RETRIEVERS[name]
    used = {key: value for key, value in options.items() if key in kind.model_fields and value is not None}
    return kind.model_validate({"library": library, **used})


class SearchPipeline:
    """Safe across threads. `retriever` is a name from RETRIEVERS, or one of our retrievers, made already."""

    def __init__(
        self,
        library: Searchable,
        *,
        preset: str = "default",
        retriever: str | VectorRetriever = "exact",
        llm: BaseChatModel | ModelCaller | None = None,
        parser: str = "auto",
        verify: str = "auto",
        prompts: str | Path | None = None,
        embeddings: Embeddings | str | None = None,
        paper: PaperSettings | None = None,
        on_progress: Progress | None = None,
    ) -> None:
        if preset not in get_args(Preset):
            raise InputError(f'there is no preset "{preset}"; choose one of {", ".join(get_args(Preset))}')
        self.library, self.preset, self._settings = library, preset, paper or PaperSettings()
        self._assistant = Assistant(llm, parser=parser, verify=verify, prompts=prompts)
        self._base = retriever if isinstance(retriever, VectorRetriever) else None
        if isinstance(retriever, str) and retriever != "exact":
            options = {"embeddings": embeddings, "llm": self._assistant.caller, "prompts": prompts}
            self._base = base_retriever(retriever, library, **options, on_progress=on_progress)

    def search(
        self, edit: str, room: RoomLike | None = None, k: int = 5, *, config: RunnableConfig | None = None
    ) -> Answer:
        return run(self.answer(Request(edit, room_or_id(room), k, None, config)))

    async def asearch(
        self, edit: str, room: RoomLike | None = None, k: int = 5, *, config: RunnableConfig | None = None
    ) -> Answer:
        return await arun(self.answer(Request(edit, room_or_id(room), k, None, config)))

    def answer(self, request: Request) -> Flow[Answer]:
        reference = resolve(request.room, self.library)
        inquiry = Inquiry(check_edit_text(request.text), reference, self.library.vocabulary, request.config)
        answer = yield from (self._as_in_paper if self.preset == "paper" else self._by_resemblance)(inquiry, request)
        details = {"parser": inquiry.parser, **(answer.details or {})}
        if self._assistant.caller:
            details |= {"model": self._assistant.caller.name, "usage": inquiry.usage.to_dict()}
        return replace(answer, notes=tuple(dict.fromkeys((*answer.notes, *inquiry.notes))), details=details)

    def _by_resemblance(self, inquiry: Inquiry, request: Request) -> Flow[Answer]:
        edit = yield from self._assistant.edit(inquiry)
        among = request.among
        if self._base:
            among = [room.id for room in (yield from self._retrieved(self._base, inquiry, request, edit))]
        answer = self._search(edit, inquiry.reference, self._assistant.needs(request.k), among)
        if self._base:
            inquiry.notes.append("Only the rooms that the retriever found were searched; exact search looks at all.")
        # An answer holds near misses only when it has no match.
        ranked = [(0, match, bool(answer.matches)) for match in answer.matches or answer.near_misses]
        ranked = yield from self._assistant.verified(inquiry, answer.edit, ranked)
        best = tuple(match for _, match, _ in ranked[: request.k])
        return replace(answer, matches=best) if answer.matches else replace(answer, near_misses=best)

    def _as_in_paper(self, inquiry: Inquiry, request: Request) -> Flow[Answer]:
        """The built-in parser's reading serves the base retriever and the reasons; only the entity scores."""
        reference, vocabulary = inquiry.reference, inquiry.vocabulary
        target = apply_edit(parse_edit(inquiry.text, reference, vocabulary), reference, vocabulary)
        edit, entity = target.edit, (yield from self._assistant.entity(inquiry))
        answer = Answer(edit, reference, reading=target.reading, details={"entity": entity.model_dump()})
        if edit.unsupported:
            inquiry.notes.append(f"The built-in parser could not use: {'; '.join(edit.unsupported)}.")
        if not entity and not edit.operations and (edit.unsupported or edit.questions):
            return answer
        if dropped := left_out(edit, vocabulary):
            inquiry.notes.append(f"The paper's score does not cover: {'; '.join(map(read_back, dropped))}.")
        if self._base:
            pool = yield from self._retrieved(self._base, inquiry, request, edit)
        else:
            pool = self._exact_pool(edit, reference, request)
        ranked = yield from self._assistant.ranked_as_in_paper(inquiry, entity, pool, self._settings, request.k)
        reasons = rerank([match.room for _, match in ranked], edit, reference, vocabulary, near_misses=True)
        by_place = {at: reason for at, reason, _ in reasons}
        matches = tuple(replace(by_place[i], score=m.score, details=m.details) for i, (_, m) in enumerate(ranked))
        meeting = sum(match.meets_requirements for match in matches)
        if meeting < len(matches):
            inquiry.notes.append(
                f"The paper preset drops nothing: {len(matches) - meeting} of these miss a requirement."
            )
        return replace(answer, matches=matches, total=self._search(edit, reference, 1, request.among).total)

    def _retrieved(self, base: VectorRetriever, inquiry: Inquiry, request: Request, edit: Edit) -> Flow[list[Room]]:
        nearest = yield from base.nearest(changed(request, k=max(request.k, self._settings.pool)), edit)
        inquiry.record(nearest.notes, nearest.usage)
        return [base.library.room_at(row) for row in nearest.rows]

    def _exact_pool(self, edit: Edit, reference: Room | None, request: Request) -> list[Room]:
        """The exact matches; where there are fewer than k, made up with the rooms most like the edited one."""
        among, size = request.among, max(request.k, self._settings.pool)
        found = self._search(Edit(operations=edit.operations), reference, size, among).matches
        if len(found) < request.k:
            wishes = (
                op if isinstance(op, SetRoomType) else op.model_copy(update={"soft": True}) for op in edit.operations
            )
            alike = self._search(Edit(operations=tuple(wishes)), reference, size, among)
            found += alike.matches or alike.near_misses
        return list({match.room_id: match.room for match in found}.values())[:size]

    def _search(self, edit: Edit, reference: Room | None, k: int, among: Iterable[str] | None) -> Answer:
        if among is None:
            return self.library.search(edit, reference, k)
        if not isinstance(self.library, RoomLibrary):
            raise InputError(f"among needs a RoomLibrary, not a {type(self.library).__name__}")
        return self.library.search(edit, reference, k, among=among)
