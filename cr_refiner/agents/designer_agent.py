"""The driver that uses a chat model: a tool-calling agent that acts on the same pending turn as the keyless one."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from langchain.agents import create_agent
from langchain.agents.middleware import AgentMiddleware, ModelCallLimitMiddleware
from langchain.agents.middleware.model_call_limit import ModelCallLimitExceededError
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage

from cr_refiner.agents import keyless
from cr_refiner.agents.agent_tools import tools_for
from cr_refiner.agents.call_guard import CallGuard
from cr_refiner.agents.pending import PendingTurn
from cr_refiner.agents.stream_watch import ModelFault
from cr_refiner.chains.context import quoted, room_text
from cr_refiner.chains.models import timeout_setting
from cr_refiner.chains.sending import Sender
from cr_refiner.edits.phrasing import read_back
from cr_refiner.errors import InputError
from cr_refiner.prompts.loader import load_prompt

MOST_MODEL_CALLS = 6
LONGEST_PROSE = 4_000
FELL_BACK = "The model made no edit, so the built-in parser read this."
_TURNS_RECALLED = 3


class DesignerAgent:
    """Unless `always`, the model gets only the turns that the built-in parser cannot wholly use."""

    def __init__(self, llm: BaseChatModel, prompts: str | Path | None = None, *, always: bool = False) -> None:
        self._llm, self._prompt, self._always = llm, load_prompt("agent", prompts), always
        self._describe = Sender(llm, timeout_setting()).describe

    def respond(self, untouched: PendingTurn, text: str, on_text: Callable[[str], object]) -> PendingTurn:
        """The turn to store: the model's, the built-in parser's or, after a failure, one with nothing done."""
        built_in = untouched.afresh()
        try:
            keyless.respond(built_in, text)
        except InputError:
            if not self._always:
                raise
            built_in = untouched.afresh()
        if not self._always and not built_in.unsupported and (built_in.done or built_in.shows_other_rooms):
            return built_in
        turn = untouched.afresh()
        try:
            self._run(turn, text, on_text)
        except ModelFault as fault:
            turn = turn.rolled_back(f"The model failed ({fault}), so this turn was rolled back and nothing changed.")
            turn.unsupported = (text,)
            return turn
        has_acted = turn.shows_other_rooms or turn.explained or turn.shortlist != turn.last.shortlist
        if not has_acted or (built_in.has_new_step and not turn.has_new_step and not self._always):
            built_in.done[:0] = [FELL_BACK] * built_in.shows_other_rooms
            return built_in
        if turn.scene.edit == built_in.scene.edit and turn.has_new_step:
            # The model found no more in the sentence than the parser did, so it only left the hard words out.
            turn.unsupported = tuple(dict.fromkeys(built_in.unsupported or turn.unsupported))
        return turn

    def _run(self, turn: PendingTurn, text: str, on_text: Callable[[str], object]) -> None:
        tools = tools_for(turn)
        guard = CallGuard(turn, tools, self._describe)
        cap = ModelCallLimitMiddleware(run_limit=MOST_MODEL_CALLS, exit_behavior="error")
        middleware: list[AgentMiddleware[Any, Any]] = [guard, cap]
        agent = create_agent(self._llm, tools, middleware=middleware, checkpointer=False, name="designer")
        inputs: Any = {"messages": self._messages(turn, text)}
        length, speaking = 0, None
        try:
            for chunk, _ in agent.with_config(callbacks=[guard.watch]).stream(inputs, stream_mode="messages"):
                if isinstance(chunk, AIMessage) and (piece := chunk.text[: LONGEST_PROSE - length]):
                    on_text(" " * (length > 0 and chunk.id != speaking) + piece)
                    length, speaking = length + len(piece), chunk.id
        except ModelCallLimitExceededError:
            raise ModelFault(f"it was still calling tools after {MOST_MODEL_CALLS} replies") from None
        if guard.faults:
            raise ModelFault(f"it did not mend its call to {guard.faults[0]}")

    def _messages(self, turn: PendingTurn, text: str) -> list[BaseMessage]:
        last = turn.last.number
        recalled = (turn.read(number) for number in range(max(1, last + 1 - _TURNS_RECALLED), last + 1))
        edits = (f"{number}. {quoted(read_back(each))}" for number, each in enumerate(turn.operations, 1))
        return self._prompt.messages(
            room=room_text(turn.edited_room, turn.library.vocabulary),
            edits="; ".join(edits) or "none",
            results=str(len(turn.last.shown)),
            history=", ".join(quoted(record.said) for record in recalled) or "nothing",
            message=quoted(text),
        )
