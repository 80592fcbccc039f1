"""The real ChatOpenAI against a scripted server."""

import json

import pytest
from langchain_core.tracers.run_collector import RunCollectorCallbackHandler

from cr_refiner.retrievers.documents import to_document
from cr_refiner.retrievers.exact import EditRetriever
from cr_refiner.retrievers.pipeline import SearchPipeline
from cr_refiner.retrievers.refiner import CRRefiner
from cr_refiner.retrievers.text import CIReVLRetriever, EditedCaptionRetriever
from cr_refiner.scoring.paper.settings import PaperSettings
from tests.retrievers.bedrooms import BEST_FIRST, EDIT, REFERENCE, UNCOVERED, bedroom, ids
from tests.scripted_server import Fail, Say, ScriptedServer

ENTITY = {"category": "Nightstand", "style": None, "material": "Marble", "spatial": None, "axis": "MAT"}


def favouring(word, delay=0):
    def reply(request):
        if request.schema_name == "verdict":
            return Say({"rationale": "Seen.", "confidence": 0.9 if word in request.last else 0.1}, delay=delay)
        return {"entity": ENTITY, "edit": {"operations": []}, "rewrite": {"caption": "metal"}}[request.schema_name]

    return reply


def refiner(server, **fields):
    return CRRefiner(llm=server.model(), room=REFERENCE, **fields)


async def compress(part, documents, text, awaited):
    return await part.acompress_documents(documents, text) if awaited else part.compress_documents(documents, text)


@pytest.mark.parametrize("awaited", [False, True])
async def test_the_paper_preset_parses_once_and_judges_its_best_three_at_once(documents, awaited):
    with ScriptedServer(default=favouring("Nordic", delay=0.3)) as server:
        ranked = await compress(refiner(server, preset="paper"), documents, EDIT, awaited)
    assert [request.schema_name for request in server.requests] == ["entity", *["verdict"] * 3]
    assert server.most_at_once == 3
    assert ids(ranked) == ["restyled", "bare", "study", "same", "no-wardrobe", "metal"]
    assert [each.metadata["relevance_score"] for each in ranked[:4]] == pytest.approx([0.45, 0.05, 0.05, 0])
    assert [each.metadata.get("verifier_confidence") for each in ranked[:4]] == [0.9, 0.1, 0.1, None]


@pytest.mark.parametrize("off", [{"verify": "never"}, {"paper": PaperSettings(verifier_weight=0)}])
def test_the_verifier_can_be_left_out(documents, off):
    with ScriptedServer(default=favouring("Nordic")) as server:
        refiner(server, preset="paper", **off).compress_documents(documents, EDIT)
    assert [request.schema_name for request in server.requests] == ["entity"]


def test_an_edit_that_the_builtin_parser_wholly_reads_costs_nothing(documents):
    with ScriptedServer() as server:
        assert ids(refiner(server).compress_documents(documents, EDIT)) == BEST_FIRST
    assert server.requests == []


def test_the_verifier_reorders_only_the_best_three_even_when_one_is_asked_for(documents):
    with ScriptedServer(default=favouring("Nordic")) as server:
        ranked = refiner(server, verify="always").compress_documents(documents, EDIT)
        assert ids(refiner(server, verify="always", top_n=1).compress_documents(documents, EDIT)) == ["restyled"]
    assert ids(ranked) == ["restyled", "no-wardrobe", "same", "bare"]
    assert "verifier_confidence" not in ranked[3].metadata


@pytest.mark.parametrize("text", [EDIT, UNCOVERED])
def test_no_confidence_lifts_a_room_that_fails_a_requirement(text):
    documents = [to_document(bedroom("failing", "Metal", "Nordic")), to_document(bedroom("bare", count=1))]
    with ScriptedServer(default=favouring("Nordic")) as server:
        ranked = refiner(server, verify="always", keep_near_misses=True).compress_documents(documents, text)
    assert [(each.id, each.metadata["verifier_confidence"]) for each in ranked] == [("bare", 0.1), ("failing", 0.9)]
    assert ranked[1].metadata["near_miss"]


async def test_the_verifier_weighs_uncovered_words_but_makes_no_match_of_them(bedrooms):
    with ScriptedServer(default=favouring("Nordic")) as server:
        answer = await SearchPipeline(bedrooms, llm=server.model(), parser="builtin").asearch(UNCOVERED, "reference", 2)
    assert answer.matches == ()
    assert [match.room_id for match in answer.near_misses] == ["restyled", "no-wardrobe"]
    assert all(request.last.count("dog") >= 2 for request in server.requests)
    stated = json.loads(json.dumps(answer.to_dict()))
    assert (stated["usage"]["calls"], stated["usage"]["input_tokens"]) == (3, 300)
    assert stated["near_misses"][0]["confidence"] == 0.9


@pytest.mark.parametrize("preset", ["default", "paper"])
@pytest.mark.parametrize("failure", [Fail(500), Fail(401), "not JSON", {"rationale": "", "confidence": 7}])
def test_when_the_model_fails_the_order_is_the_models_absence_and_says_so(documents, preset, failure):
    with ScriptedServer(default=failure) as server:
        ranked = refiner(server, preset=preset, parser="model", verify="always").compress_documents(documents, EDIT)
    assert ids(ranked) == ids(CRRefiner(preset=preset, room=REFERENCE).compress_documents(documents, EDIT))
    assert "The built-in parser read the edit, because" in ranked[0].metadata["edit_notes"]
    assert "The order is unverified, because" in ranked[0].metadata["edit_notes"]


def test_the_exact_retriever_takes_the_models_reading_and_reports_its_failure(bedrooms):
    reading = {"operations": [{"op": "set", "object": "nightstand", "looks": ["metal"]}]}
    with ScriptedServer(reading, default=Fail(401)) as server:
        retriever = EditRetriever(library=bedrooms, llm=server.model(), parser="model", room="reference")
        assert ids(retriever.invoke("something colder by the bed")) == ["metal"]
        assert "because the model failed" in retriever.invoke(EDIT)[0].metadata["edit_notes"]


def test_cirevl_searches_for_the_rewritten_caption_or_else_the_edited_one(bedrooms):
    fields = {"library": bedrooms, "embeddings": "words", "room": "reference"}
    with ScriptedServer({"caption": "a modern metal nightstand"}, default=Fail(401)) as server:
        retriever = CIReVLRetriever(llm=server.model(), **fields)
        assert retriever.invoke("something colder by the bed")[0].id == "metal"
        fallen_back = retriever.invoke(EDIT)
    assert "a modern wood nightstand" in server.requests[0].last
    assert ids(fallen_back) == ids(EditedCaptionRetriever(**fields).invoke(EDIT))
    reranked = CRRefiner().compress_documents(fallen_back, EDIT)
    assert "The edited room's caption was searched for, because" in reranked[0].metadata["edit_notes"]


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_no_unknown_key_reaches_the_model(bedrooms, preset):
    with ScriptedServer(default=favouring("Nordic")) as server:
        options = {"retriever": "cirevl", "embeddings": "words", "verify": "always"}
        SearchPipeline(bedrooms, preset=preset, llm=server.model(), **options).search(UNCOVERED, "reference")
    assert len({request.schema_name for request in server.requests}) == 3
    assert not any(private in json.dumps(each.body) for each in server.requests for private in ("Pemberton", "4711"))


def test_callbacks_see_the_models_calls_inside_the_rerankers_run(documents):
    def kinds(run):
        return [run.run_type, *(kind for child in run.child_runs for kind in kinds(child))]

    collector = RunCollectorCallbackHandler()
    with ScriptedServer(default=favouring("Nordic")) as server:
        refiner(server, preset="paper").compress_documents(documents, EDIT, callbacks=[collector])
    (run,) = collector.traced_runs
    assert kinds(run).count("llm") == 4
