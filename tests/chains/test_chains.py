import asyncio

import pytest

from cr_refiner.chains.audit import AuditJudge
from cr_refiner.chains.calling import ModelCaller
from cr_refiner.chains.context import glossary, name_changes, room_in_two
from cr_refiner.chains.edit_reader import EditReader
from cr_refiner.chains.entity_reader import EntityReader
from cr_refiner.chains.paraphraser import Paraphraser
from cr_refiner.chains.rewriter import Rewriter
from cr_refiner.chains.verifier import Verifier
from cr_refiner.edits.parser import parse_edit
from cr_refiner.errors import InputError
from cr_refiner.rooms.geometry import moved
from cr_refiner.rooms.room import Room
from cr_refiner.rooms.vocabulary import default_vocabulary
from cr_refiner.scoring.paper.entity import QueryEntity
from tests.scripted_server import Fail

BEYOND_THE_PARSER = "the sofa should whisper of the Aegean"


@pytest.fixture(params=["sync", "async"])
def run(request):
    def run(chain, method, *arguments, **options):
        if request.param == "sync":
            return getattr(chain, method)(*arguments, **options)
        return asyncio.run(getattr(chain, f"a{method}")(*arguments, **options))

    return run


def test_the_model_is_not_asked_what_the_built_in_parser_can_read(server, room, run):
    assert run(EditReader(server.model()), "read", "a velvet sofa", room).parser == "builtin"
    assert run(EditReader(server.model(), parser="builtin"), "read", BEYOND_THE_PARSER, room).parser == "builtin"
    assert server.requests == []


def test_a_models_guess_is_told_to_the_user_and_taken_at_its_word_only_on_request(server, room, run):
    server.default = {"operations": [{"op": "set", "object": "sofa", "looks": ["Mediterranean"]}]}
    checked = run(EditReader(server.model()), "read", BEYOND_THE_PARSER, room)
    assert (checked.parser, checked.usage.input_tokens) == ("model", 100)
    assert checked.edit.unsupported and checked.edit.operations[-1].soft and "Mediterranean" in checked.notes[0]
    trusted = run(EditReader(server.model(), parser="model"), "read", BEYOND_THE_PARSER, room).edit
    assert not trusted.unsupported and [each.soft for each in trusted.operations] == [False]


@pytest.mark.parametrize("failure", [Fail(401), "nonsense"])
def test_when_the_model_fails_the_built_in_parser_reads_and_says_so(server, room, run, failure):
    server.default = failure
    reading = run(EditReader(server.model(), parser="model"), "read", "a velvet sofa", room)
    entity = run(EntityReader(server.model()), "read", "a velvet sofa", room)
    assert reading.edit == parse_edit("a velvet sofa", room)
    assert entity.entity == QueryEntity(category="three-seat sofa", material="velvet", axis="MAT")
    for each in (reading, entity):
        assert each.parser == "builtin" and each.notes[0].startswith("The built-in parser read the edit, because")


def test_bad_requests_are_refused_before_any_call(server):
    with pytest.raises(InputError, match="needs a model"):
        EditReader(None, parser="model")
    with pytest.raises(InputError, match="limit"):
        EntityReader(server.model()).read("sofa " * 1_000)
    assert server.requests == []


@pytest.mark.parametrize(
    ("reply", "entity"),
    [
        (
            {"category": "Couch", "style": "Vintage/Retro", "material": "null", "spatial": "left", "axis": "CMP"},
            QueryEntity(category="three-seat sofa", style="vintage", spatial="left", axis="CMP"),
        ),
        (
            {"wanted": "marble coffee table", "category": "coffee table", "material": "glass", "axis": "CMP"},
            QueryEntity(category="coffee table", material="marble", axis="MAT"),
        ),
        (
            {"wanted": "lower coffee table", "category": "coffee table", "material": "glass", "axis": "MAT"},
            QueryEntity(category="coffee table", axis="GEO"),
        ),
        (
            {"wanted": "oak bench", "category": "bench", "spatial": "left", "axis": "MAT"},
            QueryEntity(category="bench", material="oak", axis="CMP"),
        ),
        (
            {"wanted": "desk away from the sofa", "category": "bed", "spatial": "far", "axis": "GEO"},
            QueryEntity(category="coffee table", spatial="far", axis="SPA"),
        ),
        (
            {"wanted": "theremin near the sofa", "category": "theremin", "axis": "SPA"},
            QueryEntity(category="theremin", spatial="near", axis="SPA"),
        ),
    ],
)
def test_five_fields_get_canonical_names_and_agree_with_the_models_own_summary(server, room, run, reply, entity):
    server.add(reply)
    reading = run(EntityReader(server.model()), "read", "enough of that glass coffee table", room)
    assert (reading.entity, reading.parser) == (entity, "model")


def candidates(*materials):
    return [Room.from_dict({"id": each, "objects": [{"category": "sofa", "material": each}]}) for each in materials]


def test_each_candidate_gets_its_own_verdict_with_the_unchecked_words(server, room, run):
    server.default = lambda request: {"rationale": "So.", "confidence": 0.9 if "suede sofa" in request.last else 0.2}
    rooms = candidates("wool", "suede", "linen")
    verdicts = run(Verifier(server.model()), "judge", "a sofa to nap on", room, rooms, unchecked=["to nap on"])
    assert (verdicts.confidences, verdicts.usage.calls, verdicts.notes) == ((0.2, 0.9, 0.2), 3, ())
    assert '"to nap on"' in server.requests[0].last
    assert run(Verifier(server.model()), "judge", "a sofa", room, []).confidences == ()


def test_one_failed_verdict_leaves_the_whole_order_unverified(server, room, run):
    server.default = lambda request: Fail(400) if "wool sofa" in request.last else {"confidence": 1}
    verdicts = run(Verifier(server.model()), "judge", "a sofa to nap on", room, candidates("wool", "suede"))
    assert verdicts.confidences is None and "unverified" in verdicts.notes[0]


def test_the_other_chains_share_a_caller_and_its_count(server, room, run):
    server.add({"caption": " "}, {"caption": "A den."}, {"formal": "F", "colloquial": "C", "affective": "A"})
    server.add({"answer": "no"})
    caller = ModelCaller(server.model())
    assert run(Rewriter(caller), "rewrite", "A room.", "a den").value == "A den."
    assert run(Paraphraser(caller), "paraphrase", "a den", room).value.colloquial == "C"
    assert run(AuditJudge(caller), "judge", "a den", room, room).value is False
    assert (caller.usage.calls, caller.usage.invalid) == (4, 1)


def test_a_room_reads_the_same_however_it_is_turned(room):
    texts = {room_in_two(moved(room, turn, (3, 1)), "armchair by sofa", default_vocabulary()) for turn in (0, 77, 180)}
    assert len(texts) == 1
    assert "1.5 m left of the three-seat sofa" in texts.pop()[0]


def test_the_glossary_knows_synonyms_and_long_misspellings_but_invents_nothing():
    names = glossary("would a stable neoclasical settee suit the coffee table?", default_vocabulary())
    assert names == "style neoclassical, kind sofa, kind coffee table"


@pytest.mark.parametrize(
    ("text", "changes"),
    [
        ("from leather to suede for the couch", "lost leather, gained suede"),
        ("a fabric sofa", "lacks fabric"),
        ("no armchair", "lost armchair"),
    ],
)
def test_the_changes_shown_to_a_verifier_are_those_of_the_named_furniture(room, text, changes):
    objects = [{"category": "sofa", "material": "suede"}, {"category": "stool", "material": "fabric"}]
    assert name_changes(text, room, Room.from_dict({"id": "a", "objects": objects}), default_vocabulary()) == changes
