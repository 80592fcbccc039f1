"""The reranker, as a LangChain document compressor."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, NotRequired

from langchain_core.callbacks import Callbacks
from langchain_core.documents import BaseDocumentCompressor, Document
from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda
from pydantic import Field, InstanceOf, PrivateAttr
from typing_extensions import TypedDict

from cr_refiner.edits.operations import check_edit_text
from cr_refiner.edits.target import apply_edit
from cr_refiner.errors import InputError
from cr_refiner.library.rerank import rerank
from cr_refiner.retrievers.assistant import Assistant, Inquiry, Model, Parser, Preset, Verify
from cr_refiner.retrievers.base import ForRoom, resolve
from cr_refiner.retrievers.documents import annotated, room_in, stamped_reference
from cr_refiner.retrievers.flows import Flow, arun, run
from cr_refiner.retrievers.results import NOTES, RELEVANCE, explained, scored
from cr_refiner.rooms.room import Room
from cr_refiner.rooms.vocabulary import Vocabulary, default_vocabulary
from cr_refiner.scoring.paper.settings import PaperSettings

Ranking = list[tuple[int, dict[str, Any]]]
"""Each room's index, and the metadata that it gains."""

_log = logging.getLogger(__name__)


class RerankInput(TypedDict):
    documents: Sequence[Document]
    query: str
    room: NotRequired[Any]


class CRRefiner(BaseDocumentCompressor, ForRoom):
    """Reranks documents by how well their rooms show an edit. It is immutable, so threads and tasks may share it.

    The default preset keeps the rooms that meet the edit, most like the edited room first. The paper preset drops
    nothing, and scores by minus Eq. 3. In both, documents that hold no room follow in their own order.

    With no `room`, the reference is the one that our retrievers stamped on the documents; failing that, the query is
    a brief.
    """

    preset: Preset = "default"
    top_n: Annotated[int, Field(ge=0)] | None = None
    score_threshold: float | None = None
    """The least `relevance_score` that a room may have."""
    keep_near_misses: bool = False
    library: InstanceOf[Mapping[str, Room]] | None = Field(default=None, repr=False)
    """Where to look up the rooms of documents that carry only an id."""
    vocabulary: InstanceOf[Vocabulary] | None = Field(default=None, repr=False)
    llm: Model | None = Field(default=None, repr=False)
    parser: Parser = "auto"
    verify: Verify = "auto"
    prompts: str | Path | None = None
    paper: PaperSettings | None = None

    _assistant: Assistant = PrivateAttr()

    def model_post_init(self, context: Any, /) -> None:
        if self.paper is not None and self.preset != "paper":
            raise InputError('the paper\'s settings apply only with preset="paper"')
        self._assistant = Assistant(self.llm, parser=self.parser, verify=self.verify, prompts=self.prompts)

    def compress_documents(
        self, documents: Sequence[Document], query: str, callbacks: Callbacks | None = None
    ) -> list[Document]:
        request = RerankInput(documents=documents, query=query)
        # A traced run costs as much as reranking a few dozen rooms, so one is made only for those who listen.
        return self.as_runnable().invoke(request, {"callbacks": callbacks}) if callbacks else self._invoke(request, {})

    async def acompress_documents(
        self, documents: Sequence[Document], query: str, callbacks: Callbacks | None = None
    ) -> list[Document]:
        return await self.as_runnable().ainvoke(RerankInput(documents=documents, query=query), {"callbacks": callbacks})

    def as_runnable(self) -> Runnable[RerankInput, list[Document]]:
        """For LCEL, with `batch` and the rest: it takes `{"documents": ..., "query": ..., "room": ...}`."""
        return RunnableLambda(self._invoke, self._ainvoke, name=type(self).__name__)

    def _invoke(self, request: RerankInput, config: RunnableConfig) -> list[Document]:
        return run(self._compress(request, config))

    async def _ainvoke(self, request: RerankInput, config: RunnableConfig) -> list[Document]:
        return await arun(self._compress(request, config))

    def _compress(self, request: RerankInput, config: RunnableConfig) -> Flow[list[Document]]:
        documents = _documents_of(request)
        rooms, holders, others = [], [], []
        for document in documents:
            if (room := room_in(document, self.library)) is None:
                others.append(document)
            else:
                rooms.append(room)
                holders.append(document)
        ranking: Ranking = []
        if rooms and self.top_n != 0:
            inquiry = self._inquiry(request, holders, config)
            ranking = yield from (self._as_in_paper if self.preset == "paper" else self._by_resemblance)(inquiry, rooms)
        if self.score_threshold is not None:
            ranking = [each for each in ranking if each[1][RELEVANCE] >= self.score_threshold]
        kept = [annotated(holders[at], metadata) for at, metadata in ranking]
        return [*kept, *(annotated(document, {}) for document in others[: self.top_n])][: self.top_n]

    def _inquiry(self, request: RerankInput, documents: Sequence[Document], config: RunnableConfig) -> Inquiry:
        named = self.room if request.get("room") is None else request["room"]
        reference = resolve(named, self.library) or stamped_reference(documents)
        vocabulary = self.vocabulary or getattr(self.library, "vocabulary", None) or default_vocabulary()
        inquiry = Inquiry(check_edit_text(request["query"]), reference, vocabulary, config)
        if earlier := documents[0].metadata.get(NOTES):
            inquiry.notes.append(str(earlier))
        return inquiry

    def _by_resemblance(self, inquiry: Inquiry, rooms: list[Room]) -> Flow[Ranking]:
        assistant, reference, vocabulary = self._assistant, inquiry.reference, inquiry.vocabulary
        edit = yield from assistant.edit(inquiry)
        top_n = self.top_n and assistant.needs(self.top_n)
        ranked = rerank(rooms, edit, reference, vocabulary, top_n=top_n, near_misses=self.keep_near_misses)
        if not any(is_match for _, _, is_match in ranked):
            edit = apply_edit(edit, reference, vocabulary).edit  # With the words that the reference could not resolve.
        if not ranked and edit.unsupported:
            # No document is left to carry the reason.
            _log.warning(
                "No room matches, since these words could not be used: %s",
                "; ".join([*edit.unsupported, *inquiry.notes]),
            )
        ranked = yield from assistant.verified(inquiry, edit, ranked)
        reasons = explained([(match, ok) for _, match, ok in ranked], edit.unsupported, inquiry.notes)
        return [(at, metadata) for (at, _, _), metadata in zip(ranked, reasons, strict=True)]

    def _as_in_paper(self, inquiry: Inquiry, rooms: list[Room]) -> Flow[Ranking]:
        entity = yield from self._assistant.entity(inquiry)
        settings = self.paper or PaperSettings()
        ranked = yield from self._assistant.ranked_as_in_paper(inquiry, entity, rooms, settings, self.top_n)
        return [(at, scored(match, inquiry.notes)) for at, match in ranked]


def _documents_of(request: RerankInput) -> list[Document]:
    if not isinstance(request, Mapping) or not {"documents", "query"} <= request.keys():
        raise InputError('the reranker takes {"documents": [...], "query": "..."}, with "room" if there is a reference')
    documents = list(request["documents"])
    if stray := next((type(each).__name__ for each in documents if not isinstance(each, Document)), None):
        raise InputError(f"the reranker takes documents, not {stray}; to_document(room) makes one")
    return documents
