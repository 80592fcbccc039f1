"""Retrieval by inner product over a library's vectors, with the filters applied inside FAISS."""

import threading
from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from langchain_core.documents import Document
from langchain_core.runnables import RunnableConfig
from pydantic import Field, InstanceOf, PrivateAttr
from xxhash import xxh3_64_hexdigest

from cr_refiner.chains.replies import Usage
from cr_refiner.edits.operations import Edit, SetRoomType
from cr_refiner.edits.parser import parse_edit
from cr_refiner.edits.target import Target, apply_edit
from cr_refiner.home import home_folder
from cr_refiner.library.library import RoomLibrary
from cr_refiner.retrievers.base import Request, RoomLike, RoomRetriever, resolve
from cr_refiner.retrievers.documents import annotated, reference_stamp, to_document
from cr_refiner.retrievers.flows import Flow, run
from cr_refiner.retrievers.results import NOTES
from cr_refiner.retrievers.vector_cache import Progress, VectorCache, Vectors
from cr_refiner.rooms.room import Room

_BATCH = 2_000


@dataclass(frozen=True)
class Query:
    text: str
    target: Target


@dataclass(frozen=True)
class Embedded:
    """A row for each query, with what a model's help cost and whether it failed."""

    vectors: Vectors
    notes: tuple[str, ...] = ()
    usage: Usage = field(default_factory=Usage)


@dataclass(frozen=True)
class Nearest:
    """Library rows, best first."""

    rows: list[int]
    scores: list[float]
    notes: tuple[str, ...] = ()
    usage: Usage = field(default_factory=Usage)


class _SharedIndex:
    """Built once, on first use, for a retriever and all its `for_room` copies."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.index: Any = None


class VectorRetriever(RoomRetriever):
    """It never gives the reference, and keeps to its family of room types unless the edit says otherwise."""

    library: InstanceOf[RoomLibrary]
    any_type: bool = False
    on_progress: Progress | None = Field(default=None, exclude=True, repr=False)
    """Told of the rooms embedded so far, and how many there are to embed."""

    _shared: _SharedIndex = PrivateAttr(default_factory=_SharedIndex)

    def room_vectors(self) -> Vectors:
        """A row for each row of the library."""
        index = self._index()
        vectors: Vectors = index.reconstruct_n(0, index.ntotal)
        return vectors

    def query_vectors(
        self, queries: Iterable[tuple[str, RoomLike | None]], config: RunnableConfig | None = None
    ) -> Vectors:
        """A row for each edit and its reference, worked out together."""
        parsed = [self._query(text, resolve(room, self.library)) for text, room in queries]
        return run(self._embedded(parsed, config)).vectors if parsed else self.room_vectors()[:0]

    def nearest(self, request: Request, edit: Edit | None = None) -> Flow[Nearest]:
        """`edit` is the request's text, where someone has read it already."""
        import faiss  # Only here: its OpenMP runtime can clash with torch's.

        query = self._query(request.text, resolve(request.room, self.library), edit)
        allowed = self._allowed(query.target, request.among)
        if not (k := min(request.k, int(allowed.sum()))):
            return Nearest([], [])
        index = self._index()
        embedded = yield from self._embedded([query], request.config)
        bits = np.packbits(allowed, bitorder="little")
        selector = faiss.IDSelectorBitmap(len(bits), faiss.swig_ptr(bits))
        parameters = faiss.SearchParameters(sel=selector)  # type: ignore[call-arg]
        scores, rows = index.search(embedded.vectors, k, params=parameters)
        found = [(row, score) for row, score in zip(rows[0].tolist(), scores[0].tolist(), strict=True) if row >= 0]
        found.sort(key=lambda each: (-each[1], self.library.id_at(each[0])))
        return Nearest([row for row, _ in found], [score for _, score in found], embedded.notes, embedded.usage)

    @abstractmethod
    def _embed_rooms(self) -> Vectors: ...

    @abstractmethod
    def _embed_queries(self, queries: Sequence[Query]) -> Vectors: ...

    def _embedded(self, queries: Sequence[Query], config: RunnableConfig | None) -> Flow[Embedded]:
        """A retriever that asks a model overrides this."""
        yield from ()
        return Embedded(self._embed_queries(queries))

    def _documents(self, request: Request) -> Flow[list[Document]]:
        nearest = yield from self.nearest(request)
        shared = reference_stamp(resolve(request.room, self.library))
        if nearest.notes:
            shared[NOTES] = " ".join(nearest.notes)
        documents = (to_document(self.library.room_at(row), self.library.vocabulary) for row in nearest.rows)
        return [
            annotated(document, {**shared, "similarity": score})
            for document, score in zip(documents, nearest.scores, strict=True)
        ]

    def _query(self, text: str, reference: Room | None, edit: Edit | None = None) -> Query:
        vocabulary = self.library.vocabulary
        return Query(text, apply_edit(edit or parse_edit(text, reference, vocabulary), reference, vocabulary))

    def _allowed(self, target: Target, among: Iterable[str] | None) -> np.typing.NDArray[np.bool_]:
        types = [each for each in target.edit.operations if isinstance(each, SetRoomType)]
        scope = Edit(operations=(SetRoomType(),) if self.any_type else tuple(types))
        allowed = np.zeros(len(self.library), np.bool_)
        allowed[self.library.matching(scope, target.reference)] = True
        if among is not None:
            allowed &= np.isin(np.arange(len(allowed)), [self.library.row_of(room_id) for room_id in among])
        return allowed

    def _index(self) -> Any:
        import faiss

        shared = self._shared
        with shared.lock:
            if shared.index is None:
                vectors = self._embed_rooms()
                index = faiss.IndexFlatIP(vectors.shape[1])
                index.add(vectors)
                shared.index = index
            return shared.index

    def _folders(self) -> list[Path]:
        """Beside the library; or, where that is read-only, in the user's own folder."""
        if (path := self.library.path) is None:
            return []
        try:
            return [path / "vectors", home_folder() / "vectors" / xxh3_64_hexdigest(bytes(path))]
        except OSError:
            return [path / "vectors"]

    def _computed_rooms(self, name: str, dimensions: int, embed: Callable[[list[Room]], Vectors]) -> Vectors:
        """The vectors of an embedder that needs no model, kept by each room's content hash."""
        library = self.library
        # The vocabulary is in the probe, not the name, so that a new one takes the old one's file.
        probe = np.resize(np.frombuffer(library.vocabulary.fingerprint.encode(), np.uint8), dimensions)
        return VectorCache(self._folders(), name, probe.astype(np.float32), _BATCH).vectors(
            library.digests,
            lambda rows: embed([library.room_at(row) for row in rows]),
            prune=True,
            on_progress=self.on_progress,
        )
