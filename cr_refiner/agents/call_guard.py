"""Middleware that makes a model's tool calls safe for one shared state: in order, once each, and never fatal."""

import threading
from collections.abc import Callable, Sequence
from typing import Any, cast

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse, ToolCallRequest, hook_config
from langchain_core.messages import AIMessage, ToolCall, ToolMessage
from langchain_core.tools import BaseTool
from pydantic import BaseModel, ValidationError

from cr_refiner.agents.agent_tools import OwnWorkError
from cr_refiner.agents.pending import PendingTurn
from cr_refiner.agents.stream_watch import ModelFault, StreamWatch
from cr_refiner.errors import InputError, UnknownRoomError
from cr_refiner.rooms.words import words_of
from cr_refiner.tools.summaries import one_line
from cr_refiner.tools.toolkit import arguments_fault

MOST_CALLS_AT_ONCE = 10


class CallGuard(AgentMiddleware):
    def __init__(self, turn: PendingTurn, tools: Sequence[BaseTool], describe: Callable[[Exception], str]) -> None:
        self._turn, self._tools, self._describe = turn, {each.name: each for each in tools}, describe
        self.watch = StreamWatch()
        self._lock = threading.Lock()
        self._waiting: list[tuple[ToolCall, bool]] = []
        self._messages: dict[str | None, ToolMessage] = {}
        self._made: set[str] = set()
        self._is_circling = False
        self.faults: list[str] = []
        """Of the calls that went wrong and were never mended."""

    @hook_config(can_jump_to=["end"])
    def before_model(self, state: Any, runtime: Any) -> dict[str, Any] | None:
        return {"jump_to": "end"} if self._is_circling else None

    def wrap_model_call(self, request: ModelRequest, handler: Callable[[ModelRequest], ModelResponse]) -> AIMessage:
        self.watch.begin()
        try:
            reply = next(each for each in handler(request).result if isinstance(each, AIMessage))
        except Exception as error:  # Each provider has exceptions of its own.
            raise ModelFault(self._describe(error)) from error
        if reply.response_metadata.get("finish_reason") == "length":
            raise ModelFault("its reply was cut off")
        # Left as they are, calls with malformed JSON would end the run in silence.
        calls = [(call["name"], call["args"], call["id"], False) for call in reply.tool_calls]
        calls += [(call["name"] or "unnamed", {}, call["id"], True) for call in reply.invalid_tool_calls]
        if len(calls) > MOST_CALLS_AT_ONCE:
            raise ModelFault(f"it made {len(calls)} tool calls at once")
        for name, arguments, given_id, is_malformed in calls:
            taken = {*self._messages, *(call["id"] for call, _ in self._waiting), None, ""}
            call_id = f"call-{len(taken)}" if given_id in taken else given_id
            call = ToolCall(name=name, args=arguments, id=call_id, type="tool_call")
            self._waiting.append((call, is_malformed or self.watch.was_cut_short(given_id)))
        mended = {"tool_calls": [call for call, _ in self._waiting], "invalid_tool_calls": []}
        return reply.model_copy(update=mended)

    def wrap_tool_call(self, request: ToolCallRequest, handler: Any) -> ToolMessage:
        """Parallel calls arrive on threads in any order, so the first to come runs them all, in the model's order."""
        with self._lock:
            if self._waiting:
                waiting, self._waiting = self._waiting, []
                self._run_round(waiting)
            return self._messages.get(request.tool_call["id"]) or _message(request.tool_call, "Not run.")

    def _run_round(self, calls: list[tuple[ToolCall, bool]]) -> None:
        turn, faults, any_new = self._turn, [], False
        unused, operations = turn.unsupported, turn.operations
        for call, is_malformed in calls:
            try:
                text, is_new = self._run(call, is_malformed)
            except OwnWorkError as error:
                text, is_new = f"Refused: {error}.", False
            except (InputError, UnknownRoomError, ValidationError) as error:
                fault = arguments_fault(error) if isinstance(error, ValidationError) else str(error)
                faults.append(f"{call['name']}: {fault}"[:300])
                self._messages[call["id"]] = _message(call, fault, failed=True)
                continue
            self._messages[call["id"]] = _message(call, text)
            any_new |= is_new
        if turn.operations != operations:  # Words that an earlier round could not use have now been restated.
            turn.unsupported = tuple(each for each in turn.unsupported if each not in unused)
        self.faults = faults or ([] if any_new else self.faults)
        self._is_circling = not (any_new or faults)

    def _run(self, call: ToolCall, is_malformed: bool) -> tuple[str, bool]:
        if call["name"] not in self._tools:
            raise InputError(f"there is no such tool; choose from {', '.join(self._tools)}")
        if is_malformed:
            raise InputError("the arguments are not a JSON object; send the call again")
        tool = self._tools[call["name"]]
        arguments = cast(type[BaseModel], tool.args_schema).model_validate(call["args"]).model_dump()
        if (key := str((call["name"], [words_of(str(each)) for each in arguments.values()]))) in self._made:
            return "That was done already; answer the designer now.", False
        text = tool.invoke(arguments)
        self._made.add(key)
        return text, True


def _message(call: ToolCall, text: str, *, failed: bool = False) -> ToolMessage:
    return ToolMessage(
        one_line(text), tool_call_id=call["id"], name=call["name"], status="error" if failed else "success"
    )
