"""The structural vector as a retriever over a library, and as `Embeddings` for any vector store."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Annotated, Any

import numpy as np
from langchain_core.documents import Document
from langchain_core.embeddings import Embeddings
from langchain_core.vectorstores import VectorStore
from pydantic import Field, InstanceOf

from cr_refiner.edits.parser import parse_edit
from cr_refiner.edits.target import apply_edit
from cr_refiner.errors import InputError
from cr_refiner.retrievers.base import Request, RoomRetriever, resolve
from cr_refiner.retrievers.dense import Query, VectorRetriever
from cr_refiner.retrievers.documents import ROOM_ID, annotated, reference_stamp, room_in_text
from cr_refiner.retrievers.flows import Flow, wait_for
from cr_refiner.retrievers.structure import DIMENSIONS, INSISTENCE, VERSION, query_vector, structural_vectors
from cr_refiner.retrievers.vector_cache import Vectors
from cr_refiner.rooms.room import Room
from cr_refiner.rooms.vocabulary import Vocabulary, default_vocabulary


class StructuralRetriever(VectorRetriever):
    """Searches with the edited room's structural vector. It needs no model."""

    insistence: Annotated[float, Field(ge=0, allow_inf_nan=False)] = INSISTENCE
    """How much the edit counts, beside likeness to the whole room."""

    def _embed_rooms(self) -> Vectors:
        embed = partial(structural_vectors, vocabulary=self.library.vocabulary)
        return self._computed_rooms(f"structural {VERSION}", DIMENSIONS, embed)

    def _embed_queries(self, queries: Sequence[Query]) -> Vectors:
        vocabulary = self.library.vocabulary
        return np.array([query_vector(query.target, vocabulary, insistence=self.insistence) for query in queries])


class StructuralEmbeddings(Embeddings):
    """Embeds the text of `to_document(room, content="json")`. Other text is read as a brief."""

    model_name, size = f"structural {VERSION}", DIMENSIONS

    def __init__(self, vocabulary: Vocabulary | None = None) -> None:
        self.vocabulary = vocabulary or default_vocabulary()

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        rooms = (room_in_text(text) or self._described(text) for text in texts)
        return _for_a_store(structural_vectors(rooms, self.vocabulary))

    def embed_query(self, text: str) -> list[float]:
        return self.embed_documents([text])[0] if room_in_text(text) else self.embed_edit(text)

    def embed_edit(self, edit: str, room: Room | None = None) -> list[float]:
        """What to hand to a store's `similarity_search_by_vector`, to find `room` with `edit` made."""
        target = apply_edit(parse_edit(edit, room, self.vocabulary), room, self.vocabulary)
        return _for_a_store(query_vector(target, self.vocabulary)[None])[0]

    def _described(self, text: str) -> Room:
        try:
            target = apply_edit(parse_edit(text, None, self.vocabulary), None, self.vocabulary)
        except InputError as error:
            raise InputError(
                f'cannot embed "{text[:40]}" as a room: {error}; use to_document(room, content="json")'
            ) from None
        return Room("described", objects=tuple(piece.thing for piece in target.pieces if not piece.assumed))


class StoreRetriever(RoomRetriever):
    """Searches any vector store that was filled through `StructuralEmbeddings`, with the edited room's vector."""

    store: InstanceOf[VectorStore]
    embeddings: InstanceOf[StructuralEmbeddings] = Field(default_factory=StructuralEmbeddings)
    library: InstanceOf[Mapping[str, Room]] | None = Field(default=None, repr=False)
    """Where to look up a reference that is given by its id."""
    search_kwargs: dict[str, Any] = Field(default_factory=dict)
    """Handed to the store, as for a filter on `room_family` in its own notation."""

    def _documents(self, request: Request) -> Flow[list[Document]]:
        if request.among is not None:
            raise InputError("each store has filters of its own; give one in search_kwargs, in place of among")
        reference = resolve(request.room, self.library)
        vector, store = self.embeddings.embed_edit(request.text, reference), self.store
        found = yield from wait_for(
            store.similarity_search_by_vector,
            store.asimilarity_search_by_vector,
            vector,
            request.k + 1,
            **self.search_kwargs,
        )
        stamp = reference_stamp(reference)
        others = (each for each in found if reference is None or each.metadata.get(ROOM_ID, each.id) != reference.id)
        return [annotated(document, stamp) for document in others][: request.k]


def _for_a_store(vectors: Vectors) -> list[list[float]]:
    """Stores that use the cosine refuse a vector of zeros, which is what an empty room has."""
    vectors[~vectors.any(axis=1), -1] = 1.0
    rows: list[list[float]] = vectors.tolist()
    return rows
