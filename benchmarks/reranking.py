"""The reranker and the retrievers, against the paper's loop over POT and against a cross-encoder."""

import importlib.util
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from langchain_core.documents import Document

from benchmarks import corpora, edits
from benchmarks.harness import MILLION, PAPER, SMALL, Row, median_seconds, scan_seconds, seconds
from cr_refiner.edits.parser import parse_edit
from cr_refiner.library.library import RoomLibrary
from cr_refiner.retrievers.documents import to_document
from cr_refiner.retrievers.embeddings import embeddings_named
from cr_refiner.retrievers.exact import EditRetriever
from cr_refiner.retrievers.refiner import CRRefiner
from cr_refiner.retrievers.structural import StructuralRetriever
from cr_refiner.rooms.captions import caption
from cr_refiner.rooms.room import Room
from cr_refiner.rooms.vocabulary import default_vocabulary
from cr_refiner.scoring.paper.columns import PaperColumns
from cr_refiner.scoring.paper.entity import QueryEntity, entity_of
from cr_refiner.scoring.paper.labels import kind_label, look_label
from cr_refiner.scoring.paper.score import score_rooms
from cr_refiner.scoring.paper.settings import PaperSettings
from cr_refiner.scoring.paper.transport import solve_with_pot

SIZES = (SMALL, PAPER, MILLION)
CROSS_ENCODER = "cross-encoder/ms-marco-MiniLM-L6-v2"
_EDITS = [
    ("nightstand", "make the nightstands marble"),
    ("double bed", "swap the king for a single bed"),
    ("nightstand,bed", "put the nightstand to the right of the bed"),
    ("wardrobe", "make the wardrobe Japanese"),
    ("sofa", "I'd love the sofa in leather"),
]
_SETTINGS = PaperSettings()


def run(size: int) -> Iterator[Row]:
    library = corpora.library(size)
    has_torch = importlib.util.find_spec("sentence_transformers") is not None
    cases = edits.cases(library, edits.EVERYDAY, 180)
    exact = _retrieving(EditRetriever(library=library, k=10), cases)
    yield Row("EditRetriever, top 10, median", exact, "scan", scan_seconds(size))
    if size != MILLION:  # Its vectors would take 4 GB; that is what a vector store is for.
        structural = _retrieving(StructuralRetriever(library=library, k=10), cases[:54])
        yield Row("StructuralRetriever, top 10, median", structural, "scan", scan_seconds(size))
    if size == SMALL:
        for count in (35, 1_000):
            yield from _compressing(library, count, has_torch)
    if size == PAPER and has_torch:
        yield _against_the_papers_pipeline(library)


def pot_loop(entity: QueryEntity, rooms: Sequence[Room]) -> list[float]:
    """The paper's way: a cost matrix and a Sinkhorn solve for each candidate. It is spared the parse and the prior."""
    return [solve_with_pot(_costs(entity, room), _SETTINGS) if room.objects else 1.0 for room in rooms]


def _costs(entity: QueryEntity, room: Room) -> np.ndarray:
    """Eq. 1 for the entities of `_EDITS`."""
    names, costs = default_vocabulary(), []
    styles = entity.style and {look_label(names.styles, thing.style) for thing in room.objects if thing.style}
    for thing in room.objects:
        terms = [(0.4, kind_label(names, thing.category) != entity.category)]
        if entity.style:
            unmatched = 1.0 if thing.style else _SETTINGS.unlabelled_style if styles else 0.5
            terms.append((0.3, 0.0 if entity.style in styles else unmatched))
        if entity.material:
            terms.append(
                (0.2, look_label(names.materials, thing.material) != entity.material if thing.material else 0.5)
            )
        if entity.spatial:
            terms.append((0.1, thing.position[0] <= 0))
        costs.append(sum(weight * miss for weight, miss in terms) / sum(weight for weight, _ in terms))
    return np.array(costs)


def _pot_compress(entity: QueryEntity, documents: Sequence[Document]) -> list[Document]:
    costs = pot_loop(entity, [Room.from_json(document.metadata["room_json"]) for document in documents])
    return [documents[at] for at in np.argsort(costs, kind="stable")[:10]]


def _queries(library: RoomLibrary) -> list[tuple[str, Room, QueryEntity]]:
    """Each reference has a sofa or a bed with a label of its own, so the baseline's equality is all that is needed."""
    labelled = [(kinds.replace("sofa", "three-seat sofa"), text) for kinds, text in _EDITS]
    cases = [(text, library[room_id]) for text, room_id in edits.cases(library, labelled, len(_EDITS))]
    return [(text, room, entity_of(parse_edit(text, room), room)) for text, room in cases]


def _compressing(library: RoomLibrary, count: int, has_torch: bool) -> Iterator[Row]:
    """The documents are what a base retriever finds for each edit. A figure is the median over the edits."""
    taken = []
    for text, reference, entity in _queries(library):
        found = StructuralRetriever(library=library, k=count, any_type=True).invoke(text, room=reference)
        rooms = [library[document.id] for document in found]
        documents, columns = list(map(to_document, rooms)), PaperColumns.of(rooms)
        if not np.allclose(score_rooms(entity, text, columns).transport, pot_loop(entity, rooms)):
            raise AssertionError(f"the closed form differs from the POT loop: {text!r}")
        paper, default = (CRRefiner(preset=name, top_n=10, room=reference) for name in ("paper", "default"))
        calls = [
            partial(paper.compress_documents, documents, text),
            partial(_pot_compress, entity, documents),
            partial(score_rooms, entity, text, columns),
            partial(lambda *query, rooms=rooms: score_rooms(*query, PaperColumns.of(rooms)), entity, text),
            partial(pot_loop, entity, rooms),
            partial(default.compress_documents, documents, text),
        ]
        taken.append([median_seconds(call, 21 if count < 100 else 5) for call in calls])
    paper_s, loop_s, scoring_s, from_rooms_s, solving_s, default_s = np.median(taken, axis=0).tolist()
    yield Row(f"CRRefiner, paper preset, {count:,} documents", paper_s, "POT loop", loop_s, 1 / 3)
    if count == 1_000:
        yield Row("the paper's scoring, 1,000 rooms as columns", scoring_s, "POT loop", solving_s, 1 / 50)
        yield Row("the paper's scoring, 1,000 rooms, making the columns too", from_rooms_s, "POT loop", solving_s)
    if has_torch:
        crossing = _cross_encoding(text, documents)
        yield Row(
            f"CRRefiner, default preset, {count:,} documents", default_s, "MiniLM cross-encoder", crossing, 1 / 100
        )


def _cross_encoding(text: str, documents: Sequence[Document]) -> float:
    """It reads the edit and each caption; with the reference's caption too, it would be slower still."""
    from sentence_transformers import CrossEncoder

    model, pairs = CrossEncoder(CROSS_ENCODER), [(text, document.page_content) for document in documents]
    return median_seconds(partial(model.predict, pairs, show_progress_bar=False), 5 if len(pairs) < 100 else 1)


def _retrieving(retriever: EditRetriever | StructuralRetriever, cases: list[tuple[str, str]]) -> float:
    retriever.invoke(cases[0][0], room=cases[0][1])
    return float(np.median(seconds(partial(retriever.invoke, text, room=room) for text, room in cases)))


def _against_the_papers_pipeline(library: RoomLibrary) -> Row:
    """Random vectors fill its index, since a flat search takes as long whatever it holds."""
    import faiss

    index, mpnet = faiss.IndexFlatIP(768), embeddings_named()
    index.add(np.random.default_rng(0).standard_normal((len(library), 768), dtype=np.float32))

    def pipeline(text: str, reference: Room, entity: QueryEntity) -> None:
        _, rows = index.search(np.array([mpnet.embed_query(f"{caption(reference)} {text}")], np.float32), 100)
        np.argsort(pot_loop(entity, [library.room_at(row) for row in rows[0].tolist()]))

    queries = _queries(library)
    theirs = np.median([median_seconds(partial(pipeline, *query), 5) for query in queries])
    ours = np.median([median_seconds(partial(library.search, text, room.id, 10), 21) for text, room, _ in queries])
    return Row("exact search, top 10", float(ours), "MPNet, FAISS top 100, POT loop", float(theirs), 1 / 20)
