import copy
import math
from concurrent.futures import ThreadPoolExecutor

import pytest
from langchain_classic.retrievers import ContextualCompressionRetriever, EnsembleRetriever
from langchain_core.documents import Document
from langchain_core.runnables import RunnablePassthrough
from langchain_core.tracers.run_collector import RunCollectorCallbackHandler
from pydantic import ValidationError

from cr_refiner.errors import InputError
from cr_refiner.retrievers.documents import to_document
from cr_refiner.retrievers.exact import EditRetriever
from cr_refiner.retrievers.refiner import CRRefiner
from cr_refiner.retrievers.structural import StructuralRetriever
from cr_refiner.scoring.paper.settings import PaperSettings
from tests.retrievers.bedrooms import BEST_FIRST, EDIT, REFERENCE, UNCOVERED, bedroom, ids

PRESETS = pytest.mark.parametrize("preset", ["default", "paper"])


def rerank(documents, query=EDIT, **fields):
    return CRRefiner(**fields).for_room(REFERENCE).compress_documents(documents, query)


def scores(documents):
    return [document.metadata["relevance_score"] for document in documents]


def test_rooms_that_fail_the_edit_are_dropped_and_the_rest_ranked_with_reasons(documents):
    ranked = rerank(documents)
    assert ids(ranked) == BEST_FIRST
    assert scores(ranked)[0] == 1
    assert "met: the nightstand is marble" in ranked[0].metadata["edit_checks"]
    assert "wardrobe" in ranked[2].metadata["edit_differences"]


def test_near_misses_follow_the_matches_marked_and_never_outscore_them(documents):
    ranked = rerank(documents, keep_near_misses=True)
    assert ids(ranked) == [*BEST_FIRST, "study", "metal"]
    assert [each.metadata["near_miss"] for each in ranked] == [False] * 4 + [True] * 2
    assert ranked[4].metadata["resemblance"] > ranked[3].metadata["resemblance"]
    assert scores(ranked) == sorted(scores(ranked), reverse=True)


def test_the_paper_preset_drops_nothing_and_scores_minus_eq_3(documents):
    ranked = rerank(documents, preset="paper")
    assert ids(ranked) == [*ids(documents)[1:], "metal"]
    assert scores(ranked) == pytest.approx([0] * 5 + [-1 / 3 * math.exp(-(1 / 3 + 0.01) / 1.01)])


def test_a_variant_of_the_paper_is_chosen_by_its_settings(documents):
    ranked = rerank(documents[:1], preset="paper", paper=PaperSettings(solver="balanced"))
    assert scores(ranked) == pytest.approx([-(1 / 3 + 1 + 1) / 3])


@PRESETS
def test_documents_with_no_room_follow_in_their_own_order(documents, preset):
    leaflets = [Document("Care of marble", id="b"), Document("Delivery", id="a")]
    assert rerank([leaflets[0], *documents, leaflets[1]], preset=preset)[-2:] == leaflets
    assert ids(rerank([*leaflets, documents[4]], preset=preset, top_n=2)) == ["same", "b"]
    assert rerank(leaflets, preset=preset) == leaflets
    assert rerank([], preset=preset) == rerank(documents, preset=preset, top_n=0) == []


@PRESETS
def test_inputs_are_left_alone_and_their_metadata_is_kept_flat(documents, preset):
    for document in documents:
        document.metadata["notes"] = "mine"
    before = copy.deepcopy(documents)
    best = rerank(documents, preset=preset, top_n=1)[0]
    assert documents == before
    assert best.metadata.items() >= next(each for each in before if each.id == best.id).metadata.items()
    assert type(best.metadata["relevance_score"]) is float
    assert {type(value) for value in best.metadata.values()} <= {str, float, bool}


@PRESETS
def test_duplicates_and_ties_keep_their_order(preset):
    names = ["z", "a", "z", "m"]
    assert ids(rerank([to_document(bedroom(name)) for name in names], preset=preset)) == names


def test_the_threshold_cuts_by_relevance(documents):
    assert ids(rerank(documents, score_threshold=0.99)) == ["same"]


def test_the_reference_is_never_its_own_match():
    assert rerank([to_document(REFERENCE)], "keep the bed") == []


def test_with_no_reference_the_query_is_a_brief(documents):
    assert ids(CRRefiner().compress_documents(documents, "a bedroom with a metal nightstand")) == ["metal"]


def test_rooms_and_the_reference_are_looked_up_by_id(bedrooms):
    bare = [Document("", id=name) for name in bedrooms]
    assert ids(CRRefiner(library=bedrooms).for_room("reference").compress_documents(bare, EDIT)) == BEST_FIRST


def test_words_that_cannot_be_used_make_near_misses_and_are_not_dropped_in_silence(documents, caplog):
    text = UNCOVERED
    assert rerank(documents, text) == []
    assert "dog" in caplog.text
    best = rerank(documents, text, keep_near_misses=True)[0]
    assert (best.id, best.metadata["near_miss"]) == ("same", True)
    assert "dog" in best.metadata["edit_unsupported"]


@pytest.mark.parametrize(
    "wrong",
    [{"topn": 3}, {"top_n": -1}, {"preset": "best"}, {"llm": "gpt"}, {"score_threshold": math.nan}, {"parser": "model"},
     {"paper": PaperSettings()}, {"room": 3}, {"library": "index"}, {"verify": "always"}],
)  # fmt: skip
def test_a_wrong_argument_is_refused_at_once(wrong):
    with pytest.raises(ValidationError):
        CRRefiner(**wrong)


def test_bad_calls_say_what_to_do(documents):
    with pytest.raises(InputError, match="no library"):
        CRRefiner().for_room("reference").compress_documents(documents, EDIT)
    with pytest.raises(InputError, match="to_document"):
        rerank([REFERENCE])
    with pytest.raises(InputError, match="empty"):
        rerank(documents, " ")
    with pytest.raises(InputError, match='"documents"'):
        CRRefiner().as_runnable().invoke({"query": EDIT})


def test_for_room_leaves_the_original_unbound():
    refiner = CRRefiner()
    assert refiner.for_room(REFERENCE.to_dict()).room == REFERENCE
    assert refiner.room is None
    with pytest.raises(ValidationError, match="frozen"):
        refiner.room = REFERENCE


async def test_the_reference_reaches_the_reranker_through_a_compression_retriever(bedrooms):
    base = StructuralRetriever(library=bedrooms, k=10)
    chain = ContextualCompressionRetriever(base_retriever=base, base_compressor=CRRefiner())
    for ranked in (chain.invoke(EDIT, room="reference"), await chain.ainvoke(EDIT, room="reference")):
        assert ids(ranked) == BEST_FIRST
        assert scores(ranked)[0] == 1
        assert "Pemberton" not in ranked[0].metadata["reference_json"]


def test_an_ensemble_keeps_the_reference_and_rooms_that_share_a_caption(bedrooms):
    library = bedrooms.add([bedroom("twin")])
    parts = [kind(library=library, k=10).for_room("reference") for kind in (EditRetriever, StructuralRetriever)]
    merged = EnsembleRetriever(retrievers=parts, id_key="room_id").invoke(EDIT)
    assert ids(CRRefiner(top_n=3).compress_documents(merged, EDIT)) == ["same", "twin", "restyled"]


def test_documents_retrieved_for_two_rooms_need_one_to_be_named(bedrooms):
    retriever = EditRetriever(library=bedrooms)
    mixed = retriever.invoke(EDIT, room="reference") + retriever.invoke(EDIT, room="metal")
    with pytest.raises(InputError, match="for_room"):
        CRRefiner().compress_documents(mixed, EDIT)
    assert ids(rerank(mixed, top_n=2)) == ["same", "same"]


async def test_it_is_a_runnable_in_lcel_with_batch_and_async(documents):
    chain = RunnablePassthrough.assign(documents=lambda _: documents) | CRRefiner(top_n=1).as_runnable() | ids
    inputs = [{"query": EDIT, "room": room} for room in (REFERENCE, bedroom("other", "Wood", "Nordic"))]
    assert chain.batch(inputs) == await chain.abatch(inputs) == [["same"], ["restyled"]]
    assert chain.get_graph().nodes
    assert set(CRRefiner().as_runnable().get_input_jsonschema()["$defs"]["RerankInput"]["required"]) == {
        "documents",
        "query",
    }


@PRESETS
async def test_callbacks_see_a_run_and_async_agrees_with_sync(documents, preset):
    refiner, collector = CRRefiner(preset=preset, room=REFERENCE), RunCollectorCallbackHandler()
    ranked = refiner.compress_documents(documents, EDIT, callbacks=[collector])
    assert ranked == await refiner.acompress_documents(documents, EDIT, callbacks=[collector])
    assert [run.name for run in collector.traced_runs] == ["CRRefiner", "CRRefiner"]


def test_threads_with_different_references_do_not_mix(documents):
    refiner, rooms = CRRefiner(top_n=1), [REFERENCE, bedroom("other", "Wood", "Nordic")] * 40
    with ThreadPoolExecutor(8) as pool:
        best = pool.map(lambda room: refiner.for_room(room).compress_documents(documents, EDIT)[0].id, rooms)
    assert list(best) == ["same", "restyled"] * 40


def test_a_second_ranking_leaves_none_of_the_first_ones_reasons(demo_library):
    from cr_refiner import EditRetriever

    white = EditRetriever(library=demo_library).invoke("a white bed", room="demo/bedroom-1")
    (best,) = CRRefiner(preset="paper", top_n=1).compress_documents(white, "a blue bed")
    assert "edit_checks" in white[0].metadata
    assert not {"edit_checks", "near_miss", "resemblance"} & best.metadata.keys()
