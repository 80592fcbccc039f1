"""Exact search over a library, as a LangChain retriever."""

import logging
from pathlib import Path
from typing import Any

from langchain_core.documents import Document
from pydantic import Field, InstanceOf, PrivateAttr

from cr_refiner.retrievers.assistant import Model, Parser, Verify
from cr_refiner.retrievers.base import Request, RoomRetriever
from cr_refiner.retrievers.documents import annotated, reference_stamp, to_document
from cr_refiner.retrievers.flows import Flow
from cr_refiner.retrievers.pipeline import Searchable, SearchPipeline
from cr_refiner.retrievers.results import explained

_log = logging.getLogger(__name__)


class EditRetriever(RoomRetriever):
    """The rooms that meet the edit, most like the edited room first, each with its reasons in its metadata."""

    library: InstanceOf[Searchable]
    keep_near_misses: bool = False
    """With no match, give the near misses, marked as such."""
    llm: Model | None = Field(default=None, repr=False)
    parser: Parser = "auto"
    verify: Verify = "auto"
    prompts: str | Path | None = None

    _pipeline: SearchPipeline = PrivateAttr()

    def model_post_init(self, context: Any, /) -> None:
        self._pipeline = SearchPipeline(
            self.library, llm=self.llm, parser=self.parser, verify=self.verify, prompts=self.prompts
        )

    def _documents(self, request: Request) -> Flow[list[Document]]:
        answer = yield from self._pipeline.answer(request)
        ranked = [(match, True) for match in answer.matches]
        ranked += [(match, False) for match in answer.near_misses if self.keep_near_misses]
        if not ranked and answer.edit.unsupported:
            _log.warning("No room matches. %s", " ".join(answer.notes))  # No document is left to carry the reason.
        stamp = reference_stamp(answer.reference)
        return [
            annotated(to_document(match.room, self.library.vocabulary), stamp | reasons)
            for (match, _), reasons in zip(
                ranked, explained(ranked, answer.edit.unsupported, answer.notes), strict=True
            )
        ]
