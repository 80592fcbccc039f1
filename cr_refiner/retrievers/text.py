"""The paper's base retrievers, over embedded captions. They differ only in how they make the query's vector."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from langchain_core.embeddings import Embeddings
from langchain_core.runnables import RunnableConfig
from pydantic import BeforeValidator, Field, InstanceOf, PrivateAttr

from cr_refiner.chains.replies import Reply, Usage
from cr_refiner.chains.rewriter import Rewriter
from cr_refiner.retrievers.assistant import Model
from cr_refiner.retrievers.dense import Embedded, Query, VectorRetriever
from cr_refiner.retrievers.embeddings import embed_queries, embed_texts, embeddings_named
from cr_refiner.retrievers.flows import Flow, Wait
from cr_refiner.retrievers.vector_cache import Vectors, unit_rows
from cr_refiner.rooms.captions import caption


def _named(embeddings: Embeddings | str) -> Embeddings:
    return embeddings_named(embeddings) if isinstance(embeddings, str) else embeddings


class CaptionRetriever(VectorRetriever):
    """Searches with the reference's caption followed by the edit. `embeddings` may be a name; the default is MPNet."""

    embeddings: Annotated[InstanceOf[Embeddings], BeforeValidator(_named)] = Field(
        default_factory=lambda: embeddings_named()
    )

    keep_queries: bool = False
    """Keep the queries' vectors on disk too, for a benchmark that asks the same ones again."""

    def _embed_rooms(self) -> Vectors:
        captions = [caption(room, self.library.vocabulary) for room in self.library.rooms()]
        return embed_texts(self.embeddings, captions, self._folders(), self.on_progress, prune=True)

    def _embed_queries(self, queries: Sequence[Query]) -> Vectors:
        return self._embed_texts([self._query_text(query) for query in queries])

    def _query_text(self, query: Query) -> str:
        return f"{self._reference_caption(query)} {query.text}".lstrip()

    def _embed_texts(self, texts: Sequence[str]) -> Vectors:
        if not self.keep_queries:
            return embed_queries(self.embeddings, texts)
        folders = [folder / "queries" for folder in self._folders()]
        return embed_texts(self.embeddings, texts, folders, self.on_progress, as_queries=True)

    def _reference_caption(self, query: Query) -> str:
        return caption(query.target.reference, self.library.vocabulary) if query.target.reference else ""


class EditedCaptionRetriever(CaptionRetriever):
    """CIReVL with no model: the built-in parser makes the edit, and the edited room's caption is the query."""

    def _query_text(self, query: Query) -> str:
        return " ".join((caption(query.target.room, self.library.vocabulary), *query.target.edit.unsupported))


class CIReVLRetriever(EditedCaptionRetriever):
    """A model rewrites the reference's caption to show the edit. If it fails, the edited room's caption is used."""

    llm: Model = Field(repr=False)
    prompts: str | Path | None = None

    _rewriter: Rewriter = PrivateAttr()

    def model_post_init(self, context: Any, /) -> None:
        self._rewriter = Rewriter(self.llm, prompts=self.prompts)

    def _embedded(self, queries: Sequence[Query], config: RunnableConfig | None) -> Flow[Embedded]:
        caller = self._rewriter.caller
        questions = [self._rewriter.question(self._reference_caption(each) or "A room.", each.text) for each in queries]
        replies: list[Reply[str]] = yield Wait(
            partial(caller.ask_all, questions, config), partial(caller.aask_all, questions, config)
        )
        texts = [reply.value or self._query_text(query) for query, reply in zip(queries, replies, strict=True)]
        notes = (f"The edited room's caption was searched for, because {r.failure}." for r in replies if r.failure)
        usage = sum((reply.usage for reply in replies), Usage())
        return Embedded(self._embed_texts(texts), tuple(dict.fromkeys(notes)), usage)


class Pic2WordRetriever(CaptionRetriever):
    """Searches with the sum of two unit vectors: the reference's caption, and the edit."""

    def _embed_queries(self, queries: Sequence[Query]) -> Vectors:
        pairs = [(self._reference_caption(query) or query.text, query.text) for query in queries]
        places = {text: at for at, text in enumerate(dict.fromkeys(text for pair in pairs for text in pair))}
        vectors = self._embed_texts(list(places))
        return unit_rows(vectors[[[places[text] for text in pair] for pair in pairs]].sum(axis=1))
