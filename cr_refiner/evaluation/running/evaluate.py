"""Scores any LangChain retriever or compressor on a benchmark."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

from langchain_core.documents import BaseDocumentCompressor, Document
from langchain_core.runnables import Runnable

from cr_refiner.errors import InputError
from cr_refiner.evaluation.asking import Progress, quietly
from cr_refiner.evaluation.benchmark import Benchmark
from cr_refiner.evaluation.queries import Frame, Split
from cr_refiner.evaluation.running.cases import Case, Cases, chosen
from cr_refiner.evaluation.running.evaluation import Evaluation, Outcome, Pool
from cr_refiner.library.library import RoomLibrary
from cr_refiner.retrievers.documents import ROOM_ID, annotated, reference_stamp, to_document
from cr_refiner.retrievers.results import NEAR_MISS, RELEVANCE
from cr_refiner.rooms.captions import caption
from cr_refiner.rooms.room import Room

Method = Runnable[str, list[Document]] | BaseDocumentCompressor
_SCORE_KEYS = (RELEVANCE, "similarity")


def evaluate(
    benchmark: Benchmark,
    method: Method | Callable[[Room], Method],
    *,
    split: Split = "test",
    frame: Frame = "anchor",
    limit: int | None = None,
    name: str | None = None,
    on_progress: Progress = quietly,
) -> Evaluation:
    """A compressor reranks each query's hard subset, and a retriever searches the whole library.

    One that has `for_room`, or that a function makes for each reference, is asked the edit alone. Any other is asked
    the reference's caption followed by the edit.
    """
    cases = Cases(benchmark.library, chosen(benchmark, split, frame, limit), on_progress)
    label = name or getattr(method, "__name__", type(method).__name__)
    return replace(cases.evaluate(label, lambda case: _answer(method, case, benchmark.library)), split=split)


def _answer(method: Method | Callable[[Room], Method], case: Case, library: RoomLibrary) -> Outcome:
    text, reference = case.query.text, case.reference
    if for_room := getattr(method, "for_room", method if callable(method) else None):
        method = for_room(reference)
    else:
        text = f"{caption(reference, library.vocabulary)} {text}"
    if isinstance(method, BaseDocumentCompressor):
        stamp = reference_stamp(reference)
        subset = [annotated(to_document(library.room_at(row), library.vocabulary), stamp) for row in case.subset]
        return _outcome(method.compress_documents(subset, text), case, "hard", library)
    if isinstance(method, Runnable):
        return _outcome(method.invoke(text), case, "corpus", library)
    raise InputError(f"a method is a LangChain retriever or compressor, or makes one; not {type(method).__name__}")


def _outcome(documents: Sequence[Document], case: Case, pool: Pool, library: RoomLibrary) -> Outcome:
    found = [(room, each) for each in documents if (room := _room_of(each, library)) != case.query.room]
    scored = [(_score(each), bool(each.metadata.get(NEAR_MISS))) for _, each in found]
    top_score = next((score or 0.0 for score, near_miss in scored if not near_miss), -math.inf)
    # With no score there is no tie, and neither does a near miss tie with a match.
    scores = [math.nan if score is None else score - near_miss for score, near_miss in scored]
    return Outcome.of_ranking(case.query, pool, [room for room, _ in found], scores, top_score)


def _room_of(document: object, library: RoomLibrary) -> str:
    if not isinstance(document, Document):
        raise InputError(f"a method gives a list of documents; this one gave {type(document).__name__} among them")
    for room in (document.metadata.get(ROOM_ID), document.id):
        if room is not None and str(room) in library:
            return str(room)
    raise InputError(
        f'the document "{document.page_content[:40]}" names no room of this library; give it the room\'s id as its '
        f'`id` or as metadata["{ROOM_ID}"], as to_document does'
    )


def _score(document: Document) -> float | None:
    score = next((document.metadata[key] for key in _SCORE_KEYS if key in document.metadata), None)
    try:
        if score is None or math.isfinite(score):
            return score and float(score)
    except TypeError:
        pass
    raise InputError(f'the score of document "{document.id}" is {score!r}; it must be a finite number')
