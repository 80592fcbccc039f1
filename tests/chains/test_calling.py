import asyncio
import json
import threading

import pytest
from langchain_core.caches import InMemoryCache
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.language_models import FakeListChatModel, GenericFakeChatModel
from langchain_core.messages import HumanMessage
from langchain_openai import ChatOpenAI
from pydantic import Field

from cr_refiner.chains import calling
from cr_refiner.chains.calling import ModelCaller
from cr_refiner.chains.edit_form import EditForm
from cr_refiner.chains.entity_form import EntityForm
from cr_refiner.chains.replies import Question, schema_of
from cr_refiner.chains.verifier import Verdict
from cr_refiner.errors import InputError
from cr_refiner.home import home_folder
from tests.scripted_server import Call, Fail, Say, ScriptedServer

GOOD = {"rationale": "It does.", "confidence": 0.75}


def question(text="Is it so?", form=Verdict):
    return Question([HumanMessage(text)], form, lambda verdict: verdict.confidence)


@pytest.fixture(params=["sync", "async"])
def ask(request, monkeypatch):
    monkeypatch.setattr(calling, "FIRST_WAIT", 0.001)

    def ask(caller, asked=None, config=None):
        asked = asked or question()
        return caller.ask(asked, config) if request.param == "sync" else asyncio.run(caller.aask(asked, config))

    return ask


def test_a_good_reply_is_read_and_counted(server, ask):
    server.add(GOOD)
    reply = ask(ModelCaller(server.model()))
    assert (reply.value, reply.failure) == (0.75, None)
    assert (reply.usage.calls, reply.usage.input_tokens, reply.usage.output_tokens) == (1, 100, 10)
    assert server.requests[0].path == "/v1/chat/completions"
    assert server.requests[0].body["response_format"]["json_schema"]["strict"] is True


@pytest.mark.parametrize("reply", [f"```json\n{json.dumps(GOOD)}\n```", Call("verdict", GOOD), {"confidence": 0.75}])
def test_servers_that_ignore_the_schema_are_still_understood(server, reply):
    server.add(reply)
    assert ModelCaller(server.model()).ask(question()).value == 0.75


BAD = {
    "prose": "Yes, I think so.",
    "empty": "",
    "cut off": Say('{"rationale": "It', finish="length"),
    "cut off in a number": '{"rationale": "It does.", "confidence": 0',
    "above one": {"confidence": 7},
    "below zero": {"confidence": -0.1},
    "not a number": '{"confidence": NaN}',
    "a list": "[1]",
    "deep": "[" * 20_000,
    "huge": {"rationale": "x" * 60_000, "confidence": 1},
}


@pytest.mark.parametrize("bad", BAD.values(), ids=BAD)
def test_an_invalid_reply_is_repaired(server, ask, bad):
    server.add(bad, GOOD)
    reply = ask(ModelCaller(server.model()))
    assert (reply.value, reply.usage.calls, reply.usage.invalid, reply.usage.input_tokens) == (0.75, 2, 1, 200)
    assert "cannot be used" in server.requests[1].last


def test_there_is_one_repair_and_it_names_the_fault(server, ask):
    server.default = {"confidence": 7}
    reply = ask(ModelCaller(server.model()))
    assert (reply.value, reply.usage.invalid, len(server.requests)) == (None, 2, 2)
    assert "confidence: Input should be less than or equal to 1" in server.requests[1].last


@pytest.mark.parametrize("status", [429, 500, 503])
def test_a_passing_fault_is_retried_twice_and_no_more(server, ask, status):
    server.add(Fail(status), Fail(status, retry_after=None), GOOD)
    caller = ModelCaller(server.model(), cache=False)
    assert ask(caller).value == 0.75
    server.default = Fail(status)
    assert f"HTTP {status}" in ask(caller).failure
    assert len(server.requests) == caller.usage.calls == 6


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (Fail(400), "HTTP 400"),
        (Fail(401), "HTTP 401"),
        (Fail(404, "no such model"), "no such model"),
        (Fail(429, retry_after=3_600), "HTTP 429"),
        (Say(refusal="I would rather not."), "refused"),
        (Say("", finish="content_filter"), "refused"),
    ],
)
def test_a_lasting_fault_is_not_retried(server, ask, reply, words):
    server.default = reply
    assert words in ask(ModelCaller(server.model())).failure
    assert len(server.requests) == 1


def test_the_wait_that_a_server_asks_for_is_kept(server, monkeypatch):
    waits = []
    monkeypatch.setattr(calling.time, "sleep", waits.append)
    server.add(Fail(429, retry_after=7), Fail(500, retry_after=None), GOOD)
    ModelCaller(server.model()).ask(question())
    assert waits == [7, 1]


def test_a_model_with_no_time_out_of_its_own_gets_ours(server, ask):
    server.default = Say(GOOD, delay=600)
    llm = ChatOpenAI(model="scripted", base_url=server.url, api_key="none")
    reply = ask(ModelCaller(llm, timeout=0.2))
    assert "no reply within 0.2 s" in reply.failure
    assert reply.usage.calls == 1


def test_any_chat_model_serves_and_any_can_time_out(ask):
    assert ask(ModelCaller(FakeListChatModel(responses=[json.dumps(GOOD)]))).value == 0.75
    assert "no reply" in ask(ModelCaller(FakeListChatModel(responses=["{}"], sleep=0.5), timeout=0.05)).failure


def test_a_server_that_has_gone_is_a_failure_and_no_exception(ask):
    with ScriptedServer() as server:
        caller = ModelCaller(server.model())
    assert "Connection error" in ask(caller).failure


def test_a_server_that_keeps_failing_is_left_alone(server):
    server.default = Fail(503)
    caller = ModelCaller(server.model())
    failures = [caller.ask(question()).failure for _ in range(10)]
    assert len(server.requests) == 6 * 3
    assert "left alone" in failures[-1]


def test_a_model_that_refuses_a_temperature_is_asked_without(server, ask):
    server.default = lambda request: Fail(400, "Unsupported: 'temperature'") if "temperature" in request.body else GOOD
    assert ask(ModelCaller(server.model())).value == 0.75
    assert server.requests[0].body["temperature"] == 0


def test_the_cap_counts_every_request_even_across_threads(server):
    server.default = Fail(500)
    replies = ModelCaller(server.model(), max_calls=5).ask_all([question(str(n)) for n in range(8)])
    assert len(server.requests) == 5
    assert "cap of 5 calls" in replies[-1].failure


@pytest.mark.parametrize("way", ["sync", "async"])
def test_questions_go_out_together_and_come_back_in_order(server, way):
    together = threading.Barrier(3, timeout=60)
    server.default = lambda request: (together.wait(), {"confidence": int(request.last) / 10})[1]
    caller, questions = ModelCaller(server.model(), concurrency=3), [question(str(n)) for n in range(6)]
    replies = caller.ask_all(questions) if way == "sync" else asyncio.run(caller.aask_all(questions))
    assert [reply.value for reply in replies] == [0, 0.1, 0.2, 0.3, 0.4, 0.5]
    assert server.most_at_once == 3


def test_callbacks_see_the_call_and_it_is_kept_out_of_an_agents_stream(server, ask):
    seen = []

    class Watcher(BaseCallbackHandler):
        def on_chat_model_start(self, serialized, messages, *, tags, **_):
            seen.append(set(tags))

    server.add(GOOD)
    ask(ModelCaller(server.model()), config={"callbacks": [Watcher()], "tags": ["mine"]})
    assert len(seen) == 1 and {"mine", "nostream"} <= seen[0]


def test_a_question_is_paid_for_once(server, ask):
    server.add("not JSON", GOOD)
    ask(ModelCaller(server.model()))
    again = ask(ModelCaller(server.model()))
    assert (again.value, again.usage.calls, again.usage.cached, again.first_usage.calls) == (0.75, 0, 1, 2)


def test_a_changed_prompt_schema_model_setting_or_server_is_never_answered_from_a_cache(server):
    class Described(Verdict, title="verdict"):
        confidence: float = Field(ge=0, le=1, description="How sure you are.")

    server.default = GOOD
    llm = server.model().model_copy(update={"cache": InMemoryCache()})
    with ScriptedServer(default=GOOD) as other:
        for model, asked in [
            (llm, question()),
            (llm, question("Is it so? ")),
            (llm, question(form=Described)),
            (server.model("another"), question()),
            (llm.model_copy(update={"temperature": 0.5}), question()),
            (other.model(), question()),
        ]:
            ModelCaller(model).ask(asked)
        assert (len(server.requests), len(other.requests)) == (5, 1)


def test_models_with_no_name_never_share_replies():
    models = [GenericFakeChatModel(messages=iter([json.dumps({"confidence": each})])) for each in (0, 1)]
    assert [ModelCaller(model).ask(question()).value for model in models] == [0, 1]


def test_an_invalid_reply_is_asked_for_again_except_in_a_measurement(server):
    server.add("no", "no", GOOD)
    assert ModelCaller(server.model()).ask(question()).value is None
    assert ModelCaller(server.model(), keep_invalid=True).ask(question()).usage.cached == 1
    assert ModelCaller(server.model()).ask(question()).value == 0.75


def test_a_damaged_or_unwritable_cache_only_costs_a_call(server, monkeypatch):
    server.default = GOOD
    ModelCaller(server.model()).ask(question())
    (stored,) = (home_folder() / "replies").iterdir()
    stored.write_bytes(b"\xff{")
    assert ModelCaller(server.model()).ask(question()).usage.calls == 1
    monkeypatch.setenv("CR_REFINER_HOME", str(stored / "under a file"))
    assert ModelCaller(server.model()).ask(question()).value == 0.75


@pytest.mark.parametrize("form", [EditForm, EntityForm, Verdict])
def test_schemas_keep_to_strict_mode(server, form):
    ModelCaller(server.model()).ask(question(form=form))
    sent = server.requests[0].body["response_format"]["json_schema"]["schema"]

    def check(node):
        if isinstance(node, dict):
            assert not {"default", "oneOf", "prefixItems", "minLength", "maxLength"} & set(node)
            if "properties" in node:
                assert node["additionalProperties"] is False and node["required"] == list(node["properties"])
        for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
            check(child)

    check(sent)
    assert list(sent["properties"]) == list(schema_of(form)["properties"])


def test_what_is_no_model_is_refused():
    with pytest.raises(InputError, match="chat_model"):
        ModelCaller("some-name")
