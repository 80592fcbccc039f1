import math

import ir_measures
import numpy as np
import pytest
from langchain_core.documents import BaseDocumentCompressor, Document
from langchain_core.runnables import RunnableLambda
from langchain_core.vectorstores import InMemoryVectorStore
from msgspec.structs import replace

from cr_refiner.errors import InputError
from cr_refiner.evaluation.benchmark import Benchmark
from cr_refiner.evaluation.building.builder import build_benchmark
from cr_refiner.evaluation.queries import Change, Operator, Query
from cr_refiner.evaluation.report.report import run_benchmark
from cr_refiner.evaluation.running.evaluate import evaluate
from cr_refiner.evaluation.running.evaluation import Evaluation, Outcome
from cr_refiner.evaluation.trec import write_run
from cr_refiner.retrievers.documents import annotated, to_document
from cr_refiner.retrievers.embeddings import WordEmbeddings
from cr_refiner.retrievers.exact import EditRetriever
from cr_refiner.retrievers.refiner import CRRefiner
from cr_refiner.retrievers.text import Pic2WordRetriever


class Undecided(BaseDocumentCompressor):
    score: float | None = None

    def compress_documents(self, documents, query, callbacks=None):
        return [annotated(each, {} if self.score is None else {"relevance_score": self.score}) for each in documents]


def answered(split, zero_target, top_score):
    operator = Operator("room", (Change("style", "bed", "Nordic"),))
    query = Query(f"{split} {top_score}", operator, None, () if zero_target else ("a",), split=split)
    return query, Outcome.of_ranking(query, "corpus", ["a"], [top_score], top_score)


def test_one_score_for_every_room_earns_nothing_and_no_opinion_earns_chance(stored):
    assert evaluate(stored, Undecided(score=1.0)).metrics()["R@10"].value == 0
    shares = [
        min(20, len(q.positives)) / len(q.hard_subset) for q in stored.select("test", frame="anchor") if q.positives
    ]
    figure = evaluate(stored, Undecided()).metrics()["R@1"]
    assert figure.low <= np.mean(shares) <= figure.high


def test_the_abstention_threshold_comes_from_validation_alone():
    cases = [
        *(answered("validation", zero, score) for zero, score in ((True, 0.2), (False, 0.4))),
        *(answered("test", zero, score) for zero, score in ((True, 0.25), (True, 0.5), (False, 0.9))),
    ]
    run = Evaluation("it", [query for query, _ in cases], {query.id: outcome for query, outcome in cases})
    assert run.threshold() == pytest.approx(0.3)
    assert run.metrics()["abstention F1"].value == pytest.approx(2 / 3)  # Tuned on test, it would be 1.


def test_tuning_is_blind_to_the_test_split(stored, report):
    def scrambled(query):
        return replace(query, positives=query.hard_subset[:1]) if query.split == "test" else query

    few = [q for q in stored.queries if q.split != "test"] + stored.select("test")[:5]
    other = run_benchmark(Benchmark(stored.manifest, tuple(map(scrambled, few)), stored.library))
    assert other.results["world"].trials == report.results["world"].trials != []


def test_a_setting_moves_only_for_a_gain_that_is_beyond_doubt(report):
    for trial in report.both_frames.trials:
        assert (getattr(report.both_frames.settings, trial.setting) == trial.value) == trial.chosen
        assert not trial.chosen or (trial.gain.low > 0) == (trial.setting in report.tuned())


def test_the_tables_score_what_the_shipped_retrievers_and_reranker_do(stored, report):
    results, library = report.results["anchor"], stored.library
    pairs = [
        (CRRefiner(keep_near_misses=True), results.hard["ours"]),
        (EditRetriever(library=library, k=10, keep_near_misses=True), results.corpus["ours"]),
        (Pic2WordRetriever(library=library, k=30, embeddings=WordEmbeddings()), results.corpus["pic2word"]),
    ]
    for method, in_tables in pairs:
        assert evaluate(stored, method).values("R@1") == in_tables.values("R@1")


def test_the_paper_rows_give_the_top_score_of_the_paper_preset(stored, report):
    results = report.results["world"]
    shipped = evaluate(stored, CRRefiner(preset="paper", paper=results.settings), frame="world")
    for query, outcome in shipped.outcomes.items():
        assert results.hard["preset"].outcomes[query].top_score == pytest.approx(outcome.top_score)


def test_our_default_meets_its_targets_and_only_in_its_own_frame(report):
    anchor, world = report.results["anchor"], report.results["world"]
    assert anchor.hard["ours"].metrics()["R@1"].value >= 0.95
    assert anchor.corpus["ours"].metrics()["abstention F1"].value >= 0.95
    assert anchor.hard["ours"].minus(anchor.hard["preset"]).low > 0
    assert world.corpus["ours"].by_axis()["SPA"].value < anchor.corpus["ours"].by_axis()["SPA"].value


def test_a_vector_store_is_asked_the_caption_and_its_finding_the_reference_is_ignored(stored):
    store, asked = InMemoryVectorStore(WordEmbeddings()), []
    store.add_documents([to_document(stored.library[query.room]) for query in stored.select("validation", "test")])
    run = evaluate(stored, RunnableLambda(lambda text: asked.append(text) or text) | store.as_retriever(), limit=4)
    for query, text in zip(run.queries, asked, strict=True):
        assert text == f"{to_document(stored.library[query.room]).page_content} {query.text}"
        assert len(ranking := run.outcomes[query.id].ranking) == 3
        assert query.room not in ranking


def test_a_function_of_the_reference_is_asked_the_edit_alone(stored):
    truth = {(query.room, query.text): query.positives for query in stored.queries if query.in_frame("anchor")}

    def oracle(room):
        return RunnableLambda(lambda text: [Document("", id=each) for each in truth[room.id, text]])

    assert {figure.value for figure in evaluate(stored, oracle).metrics().values()} == {1.0}


@pytest.mark.parametrize(
    ("method", "message"),
    [
        ("bm25", "retriever or compressor"),
        (RunnableLambda(lambda text: [Document("a page")]), "names no room"),
        (RunnableLambda(lambda text: ["demo/bedroom-1"]), "list of documents"),
        (Undecided(score=math.nan), "finite number"),
    ],
)
def test_a_method_that_cannot_be_scored_is_told_why(stored, method, message):
    with pytest.raises(InputError, match=message):
        evaluate(stored, method, limit=1)


def test_runs_on_different_queries_are_not_paired(stored):
    with pytest.raises(InputError, match="different queries"):
        evaluate(stored, Undecided(), limit=3).minus(evaluate(stored, Undecided(), limit=4))


@pytest.mark.parametrize(("pool", "method"), [("hard", "preset"), ("corpus", "caption")])
def test_ir_measures_reads_our_trec_files_to_our_figures(report, stored_folder, tmp_path, pool, method):
    run = getattr(report.results["world"], pool)[method]
    run.write_trec(tmp_path / "run")
    qrels = ir_measures.read_trec_qrels(str(stored_folder / f"qrels/test.world.{pool}.qrels"))
    measures = {ir_measures.Success @ k: f"R@{k}" for k in (1, 5, 10)}
    theirs = ir_measures.calc_aggregate(measures, qrels, ir_measures.read_trec_run(str(tmp_path / "run")))
    assert theirs == pytest.approx({measure: run.estimate(name).value for measure, name in measures.items()})


def test_a_room_id_with_spaces_stays_one_trec_column(tmp_path):
    write_run({"q1": ["my flat\n100%"]}, "a b", tmp_path / "run")
    assert (tmp_path / "run").read_text() == "q1 Q0 my%20flat%0A100%25 1 -1 a%20b\n"


def test_our_default_meets_its_targets_on_real_rooms(real_library):
    benchmark = build_benchmark(real_library, queries=600, seed=7, embeddings=WordEmbeddings())
    whole_library = evaluate(benchmark, EditRetriever(library=real_library, k=1)).metrics()
    assert evaluate(benchmark, CRRefiner(top_n=1)).metrics()["R@1"].value >= 0.95
    assert whole_library["R@1"].value >= 0.90
    assert whole_library["abstention F1"].value >= 0.95
