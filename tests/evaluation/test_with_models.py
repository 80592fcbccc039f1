import itertools

import pytest

from cr_refiner.chains.calling import ModelCaller
from cr_refiner.evaluation.asking import ModelFailedError
from cr_refiner.evaluation.building.builder import Models, build_benchmark
from cr_refiner.evaluation.report.report import run_benchmark
from cr_refiner.retrievers.embeddings import WordEmbeddings
from tests.scripted_server import Fail, ScriptedServer

RESTYLE = {"category": "bed", "style": "Nordic", "material": None, "spatial": None, "axis": "STY"}
SENTENCES = {"formal": "Restyle it.", "colloquial": "New look, please.", "affective": "I'd love a change."}


def replying(**by_schema):
    return lambda request: reply() if callable(reply := by_schema[request.schema_name]) else reply


def build(library, path=None, **models):
    return build_benchmark(library, path, queries=20, embeddings=WordEmbeddings(), models=Models(**models))


def test_a_model_writes_the_sentences_and_only_those_that_read_back_are_kept(demo_library):
    with ScriptedServer(default=replying(paraphrases=SENTENCES, entity=RESTYLE)) as server:
        built = build(demo_library, paraphraser=server.model())
    assert {query.axis for query in built.queries} == {"STY"}
    assert all(query.sentences == SENTENCES for query in built.queries)
    reads_back = built.manifest.layers[0]
    assert len(built.queries) == reads_back.passed < reads_back.checked


def test_a_build_that_reaches_its_cap_pays_for_no_call_twice(demo_library, tmp_path):
    with ScriptedServer(default=replying(paraphrases=SENTENCES, entity=RESTYLE)) as server:
        with pytest.raises(ModelFailedError, match=r"cap of 10 calls.*resumes"):
            build(demo_library, tmp_path / "b", paraphraser=ModelCaller(server.model(), max_calls=10, concurrency=1))
        build(demo_library, tmp_path / "b", paraphraser=ModelCaller(server.model(), concurrency=1))
    asked = [request.text for request in server.requests]
    assert len(asked) == len(set(asked)) > 10


def test_one_refused_question_is_dropped_but_one_past_the_cap_stops_the_build(demo_library, caplog):
    with ScriptedServer(Fail(400), default={"answer": "no"}) as server:
        assert (
            build(demo_library, judges=[ModelCaller(server.model(), cache=False)], audited=2).manifest.audit.failed == 1
        )
        assert "1 of" in caplog.text
        nearly_enough = ModelCaller(server.model(), cache=False, max_calls=len(server.requests) - 1)
        with pytest.raises(ModelFailedError, match="cap"):
            build(demo_library, judges=[nearly_enough], audited=2)


def test_the_audit_counts_each_judge_and_their_agreement(demo_library):
    answers = itertools.cycle([{"answer": "no"}, {"answer": "yes"}])
    with ScriptedServer(default={"answer": "no"}) as stern, ScriptedServer(default=lambda _: next(answers)) as unsure:
        judges = [ModelCaller(server.model(), cache=False) for server in (stern, unsure)]
        audit = build(demo_library, judges=judges, audited=4).manifest.audit
    probes = len(stern.requests)
    assert (audit.distractors_rejected.value, audit.distractors_rejected.n) == (1, 12)
    assert (audit.positives_accepted.value, audit.positives_accepted.n) == (0, probes - 12)
    assert audit.confusion == {"no/no": (probes + 1) // 2, "no/yes": probes // 2}
    assert audit.agreement.value == pytest.approx(audit.confusion["no/no"] / probes)


def test_with_a_model_every_row_is_run_and_the_verifier_moves_only_the_top_three(stored):
    confidences = itertools.cycle([0.0, 0.5, 1.0])
    script = replying(
        entity=RESTYLE,
        rewrite={"caption": "A bedroom with a Nordic bed."},
        verdict=lambda: {"rationale": "So.", "confidence": next(confidences)},
        edit={"operations": []},
    )
    with ScriptedServer(default=script) as server:
        report = run_benchmark(stored, llm=ModelCaller(server.model(), concurrency=1), limit=4)
    assert not any(row.not_run for table in report.tables["anchor"].values() for row in table.rows)
    hard = report.results["anchor"].hard
    rankings = [(each.ranking, hard["preset"].outcomes[query].ranking) for query, each in hard["full"].outcomes.items()]
    assert all(verified[3:] == plain[3:] for verified, plain in rankings)
    assert any(verified != plain for verified, plain in rankings)


def test_no_row_bears_the_name_of_a_model_that_failed(stored):
    script = replying(entity=RESTYLE, verdict={"rationale": "So.", "confidence": 1}, rewrite=Fail(400))
    with ScriptedServer(default=script) as server, pytest.raises(ModelFailedError, match="Rewriting captions"):
        run_benchmark(stored, llm=server.model(), limit=3)
