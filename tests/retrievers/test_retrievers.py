import json
import subprocess
import sys

import numpy as np
import pytest
from langchain_tests.integration_tests import RetrieversIntegrationTests

from cr_refiner.errors import InputError, UnknownRoomError
from cr_refiner.library.library import RoomLibrary
from cr_refiner.retrievers.embeddings import WordEmbeddings, embeddings_named
from cr_refiner.retrievers.exact import EditRetriever
from cr_refiner.retrievers.pipeline import RETRIEVERS, SearchPipeline, base_retriever
from cr_refiner.retrievers.scene_graph import subtree_counts
from cr_refiner.retrievers.structural import StructuralRetriever
from cr_refiner.retrievers.text import CaptionRetriever, EditedCaptionRetriever, Pic2WordRetriever
from cr_refiner.rooms.captions import caption
from cr_refiner.rooms.geometry import moved
from cr_refiner.rooms.room import Room, RoomObject
from tests.retrievers.bedrooms import BEST_FIRST, EDIT, REFERENCE, ids
from tests.scripted_server import ScriptedServer

KEYLESS = [name for name in RETRIEVERS if name != "cirevl"]


def retriever_named(name, library, **options):
    if name == "exact":
        return EditRetriever(library=library)
    return base_retriever(name, library, embeddings="words", **options)


class TestStandardSuite(RetrieversIntegrationTests):
    retriever_query_example = "a bedroom with a marble nightstand"

    @pytest.fixture(autouse=True, params=RETRIEVERS)
    def _each_retriever(self, request, bedrooms):
        with ScriptedServer(default={"caption": "A bedroom."}) as server:
            self.made = retriever_named(
                request.param, bedrooms, llm=server.model() if request.param == "cirevl" else None
            )
            yield

    @property
    def retriever_constructor(self):
        return type(self.made)

    @property
    def retriever_constructor_params(self):
        return {name: getattr(self.made, name) for name in self.made.model_fields_set}


async def test_exact_search_gives_the_librarys_answer_as_documents(bedrooms):
    retriever = EditRetriever(library=bedrooms, k=5)
    found = retriever.invoke(EDIT, room="reference")
    assert ids(found) == BEST_FIRST
    assert [each.metadata["relevance_score"] for each in found] == [
        m.score for m in bedrooms.search(EDIT, "reference").matches
    ]
    assert found == await retriever.ainvoke(EDIT, room=REFERENCE) == retriever.batch([EDIT], room="reference")[0]


def test_with_no_match_near_misses_come_only_when_asked_for(bedrooms):
    retriever = EditRetriever(library=bedrooms, room="reference")
    assert retriever.invoke("add a piano") == []
    near = retriever.model_copy(update={"keep_near_misses": True}).invoke("add a piano")
    assert {each.metadata["near_miss"] for each in near} == {True}


@pytest.mark.parametrize("name", KEYLESS)
def test_filters_apply_inside_the_search_and_short_results_are_not_padded(name, bedrooms):
    retriever = retriever_named(name, bedrooms).for_room("reference")
    assert ids(retriever.invoke(EDIT, k=1, among=["bare", "study", "reference"])) == ["bare"]
    assert set(BEST_FIRST) <= set(ids(retriever.invoke(EDIT, k=500))) <= {*BEST_FIRST, "metal"}
    assert ids(retriever.invoke(f"{EDIT} and make it a study")) == ["study"]
    assert retriever.invoke(EDIT, among=[]) == []


@pytest.mark.parametrize("name", KEYLESS)
def test_an_empty_library_gives_nothing(name):
    assert retriever_named(name, RoomLibrary.from_rooms([])).invoke(EDIT, room=REFERENCE) == []


@pytest.mark.parametrize("name", ["structural", "edited-caption", "wl"])
def test_a_search_for_the_edited_room_puts_it_first(name, bedrooms):
    assert retriever_named(name, bedrooms).invoke(EDIT, room="reference")[0].id == "same"


@pytest.mark.parametrize("name", KEYLESS[1:])
def test_a_search_is_the_inner_product_of_the_published_vectors(name, demo_library):
    retriever, edits = retriever_named(name, demo_library, any_type=True), [EDIT, "add a desk"]
    products = retriever.query_vectors([(edit, "demo/bedroom-1") for edit in edits]) @ retriever.room_vectors().T
    for edit, row in zip(edits, np.delete(products, demo_library.row_of("demo/bedroom-1"), axis=1), strict=True):
        found = [each.metadata["similarity"] for each in retriever.invoke(edit, room="demo/bedroom-1")]
        assert found == pytest.approx(sorted(row, reverse=True)[:5], abs=1e-5)


def test_caption_joins_the_texts_and_pic2word_adds_their_vectors(bedrooms):
    embed, said = WordEmbeddings().embed_query, caption(REFERENCE)
    joined, added = (
        kind(library=bedrooms, embeddings="words").query_vectors([(EDIT, REFERENCE)])[0]
        for kind in (CaptionRetriever, Pic2WordRetriever)
    )
    total = np.add(embed(said), embed(EDIT))
    assert joined == pytest.approx(np.array(embed(f"{said} {EDIT}")), abs=1e-6)
    assert added == pytest.approx(total / np.linalg.norm(total), abs=1e-6)


def test_the_scene_graph_knows_sides_and_not_the_frame():
    def room(x):
        return Room("a", objects=(RoomObject("Desk", position=(0, 0, 0)), RoomObject("Shelf", position=(x, 0, 0))))

    assert subtree_counts(room(2)).total() == 6
    assert subtree_counts(moved(room(2), 37, (5, -3))) == subtree_counts(room(2))
    assert set(subtree_counts(room(2)) & subtree_counts(room(-2))) == {"desk", "shelf"}


def test_a_copy_with_another_library_searches_that_library(bedrooms):
    for retriever in (EditRetriever(library=bedrooms), StructuralRetriever(library=bedrooms)):
        assert retriever.invoke(EDIT, room="reference")[0].id == "same"
        other = retriever.model_copy(update={"library": bedrooms.remove(["same", "metal"])})
        assert other.invoke(EDIT, room="reference")[0].id == "restyled"


def test_bad_requests_are_refused_by_name(bedrooms):
    retriever = StructuralRetriever(library=bedrooms)
    with pytest.raises(UnknownRoomError, match="did you mean reference"):
        retriever.invoke(EDIT, room="referense")
    for wrong, word in (({"k": 0}, "whole number"), ({"among": "same"}, "list of ids")):
        with pytest.raises(InputError, match=word):
            retriever.invoke(EDIT, **wrong)
    for wrong, word in (
        ({"retriever": "bm25"}, "pic2word"),
        ({"preset": "x"}, "paper"),
        ({"retriever": "cirevl"}, "model"),
    ):
        with pytest.raises(InputError, match=word):
            SearchPipeline(bedrooms, **wrong)


@pytest.mark.parametrize("name", KEYLESS)
def test_the_default_preset_ranks_exactly_over_any_retriever(name, bedrooms):
    answer = SearchPipeline(bedrooms, retriever=name, embeddings="words").search(EDIT, "reference")
    assert answer.matches == bedrooms.search(EDIT, "reference").matches


def test_no_match_in_a_retrievers_pool_is_not_passed_off_as_no_match_at_all(bedrooms):
    answer = SearchPipeline(bedrooms, retriever="structural").search("add a piano", "reference")
    assert answer.matches == ()
    assert any("Only the rooms that the retriever found" in note for note in answer.notes)


@pytest.mark.parametrize("name", ["exact", "structural"])
def test_the_paper_preset_needs_no_model_and_says_which_rooms_miss(name, bedrooms):
    answer = SearchPipeline(bedrooms, preset="paper", retriever=name).search(EDIT, "reference", 5)
    assert [match.meets_requirements for match in answer.matches] == [True] * 4 + [False]
    assert (answer.matches[0].room_id, answer.total) == ("same", 4)
    assert any("1 of these miss" in note for note in answer.notes)
    stated = json.loads(json.dumps(answer.to_dict()))
    assert stated["entity"]["material"] == "marble"
    assert stated["matches"][4]["score"] == pytest.approx(-stated["matches"][4]["transport_cost"])


def test_the_paper_preset_owns_up_to_what_it_cannot_score(bedrooms):
    pipeline = SearchPipeline(bedrooms, preset="paper")
    assert any("does not cover" in note for note in pipeline.search("remove the wardrobe", "reference").notes)
    nonsense = pipeline.search("xyzzy plugh", "reference")
    assert (nonsense.matches, nonsense.edit.unsupported) == ((), ("xyzzy plugh",))


def test_reranking_and_exact_search_import_neither_faiss_nor_pot_nor_torch():
    script = """
import sys
from cr_refiner import CRRefiner, EditRetriever, RoomLibrary
from cr_refiner.rooms.generator import generate_rooms
found = EditRetriever(library=RoomLibrary.from_rooms(generate_rooms(20))).invoke("a bedroom")
assert CRRefiner(preset="paper").compress_documents(found, "a single bed")
print(*{"faiss", "ot", "torch", "sentence_transformers"} & set(sys.modules))
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "\n"


def test_mpnet_finds_the_edited_room(bedrooms):
    pytest.importorskip("sentence_transformers", reason="MPNet needs the embeddings extra")
    retriever = EditedCaptionRetriever(library=bedrooms)
    assert retriever.embeddings is embeddings_named()
    best = retriever.invoke(EDIT, room="reference")[0]
    assert (best.id, best.metadata["similarity"]) == ("same", pytest.approx(1, abs=1e-3))
    assert retriever.room_vectors().shape == (len(bedrooms), 768)
    assert CaptionRetriever(library=bedrooms).invoke("a bed, a closet and a steel bedside table")[0].id == "metal"
