"""The protocol, against a real server. A model this small gets meanings wrong, so these ask only for the form."""

import asyncio

from cr_refiner.chains.audit import AuditJudge
from cr_refiner.chains.edit_reader import EditReader
from cr_refiner.chains.entity_reader import EntityReader
from cr_refiner.chains.models import chat_model
from cr_refiner.chains.paraphraser import Paraphraser
from cr_refiner.chains.rewriter import Rewriter
from cr_refiner.chains.verifier import Verifier
from cr_refiner.edits.parser import parse_edit
from tests.real_model import real_model  # noqa: F401

# ruff: noqa: F811


def test_the_server_enforces_five_fields_and_the_second_reading_is_free(real_model, room):
    first, second = (EntityReader(real_model).read("a marble coffee table", room) for _ in range(2))
    assert (first.parser, first.notes) == ("model", ())
    assert first.usage.input_tokens > 500 and first.usage.output_tokens > 10
    assert (second.entity, second.usage.calls) == (first.entity, 0)


def test_the_server_takes_the_schema_of_a_whole_edit_and_a_weak_model_spoils_nothing(real_model, room):
    text = "a blue sofa, and put a dog on the armchair"
    builtin, reading = parse_edit(text, room), EditReader(real_model).read(text, room)
    assert reading.usage.output_tokens > 0
    assert [each for each in reading.edit.operations if not each.soft] == list(builtin.operations)
    assert reading.edit.unsupported == builtin.unsupported != ()


def test_verdicts_come_back_concurrently(real_model, room):
    verdicts = asyncio.run(Verifier(real_model).ajudge("a leather sofa", None, [room, room]))
    assert verdicts.notes == ()
    assert len(verdicts.confidences) == 2 and all(0 <= each <= 1 for each in verdicts.confidences)


def test_the_other_chains_get_their_forms_filled(real_model, room):
    assert Rewriter(real_model).rewrite("A living room with a leather sofa.", "make the sofa velvet").value
    assert Paraphraser(real_model).paraphrase("make the sofa velvet", room).value.formal
    assert AuditJudge(real_model).judge("make the sofa velvet", room, room).value in (True, False)


def test_a_model_that_the_server_lacks_is_named_in_the_note(real_model, room):
    reading = EntityReader(chat_model("no-such-model", real_model.openai_api_base)).read("a velvet sofa", room)
    assert reading.parser == "builtin" and "HTTP 404" in reading.notes[0] and "no-such-model" in reading.notes[0]
