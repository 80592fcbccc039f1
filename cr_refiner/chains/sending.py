"""One request to any chat model, for a reply in a form, within a time limit."""

import asyncio
import contextvars
import re
import threading
from collections.abc import Sequence
from concurrent.futures import Future
from typing import Any

from langchain_core.globals import get_llm_cache
from langchain_core.language_models import BaseChatModel, LanguageModelInput
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.runnables import Runnable, RunnableConfig
from pydantic import SecretStr

from cr_refiner.chains.models import ACCOUNT_FIELDS, without_temperature
from cr_refiner.chains.replies import Form, schema_of

_MOST_SHOWN = 200


class Sender:
    def __init__(self, llm: BaseChatModel, timeout: float) -> None:
        self._timeout = timeout
        changes = self._single_shot(llm)
        if llm.cache or get_llm_cache():
            changes["cache"] = False  # It can answer a changed schema with the old one's reply.
        self._llm = llm.model_copy(update=changes) if changes else llm
        self._chains: dict[type[Form], Runnable[LanguageModelInput, Any]] = {}

    def send(self, messages: Sequence[BaseMessage], form: type[Form], config: RunnableConfig | None) -> AIMessage:
        outcome: Future[Any] = Future()

        def work() -> None:
            try:
                outcome.set_result(self._chain(form).invoke(messages, config))
            except BaseException as error:
                outcome.set_exception(error)

        # A model need have no time-out of its own, and a pool's thread that hung would keep the process alive.
        threading.Thread(target=contextvars.copy_context().run, args=(work,), daemon=True).start()
        return _raw(outcome.result(self._timeout))

    async def asend(
        self, messages: Sequence[BaseMessage], form: type[Form], config: RunnableConfig | None
    ) -> AIMessage:
        return _raw(await asyncio.wait_for(self._chain(form).ainvoke(messages, config), self._timeout))

    def drop_temperature(self) -> None:
        self._llm, self._chains = without_temperature(self._llm), {}

    def describe(self, error: Exception) -> str:
        """The error in one short line, without any key that the server echoed."""
        body = getattr(error, "body", None)
        text = str(body.get("message", error) if isinstance(body, dict) else error) or type(error).__name__
        for value in vars(self._llm).values():
            if isinstance(value, SecretStr) and (secret := value.get_secret_value()):
                text = text.replace(secret, "[key]")
        status = getattr(error, "status_code", None)
        return re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", f"HTTP {status}: {text}" if status else text)[:_MOST_SHOWN]

    def _chain(self, form: type[Form]) -> Runnable[LanguageModelInput, Any]:
        if (chain := self._chains.get(form)) is None:
            schema = schema_of(form)
            strict = {"strict": True} if hasattr(self._llm, "root_client") else {}
            try:
                chain = self._llm.with_structured_output(schema, include_raw=True, **strict)
            except NotImplementedError:
                chain = self._llm  # Our prompts show the form too.
            # Without the tag, an agent would stream this JSON to its user.
            chain = self._chains[form] = chain.with_config(run_name=schema["title"], tags=["nostream"])
        return chain

    def _single_shot(self, llm: BaseChatModel) -> dict[str, Any]:
        """OpenAI clients that never retry: their hidden requests would escape the cap, and outlive the time-out."""
        clients: dict[str, Any] = {}
        for root, completions in (("root_client", "client"), ("root_async_client", "async_client")):
            if (client := getattr(llm, root, None)) is not None:
                single = client.with_options(max_retries=0, timeout=self._timeout)
                for name in ACCOUNT_FIELDS:  # A copy reads the environment afresh.
                    setattr(single, name, getattr(client, name))
                clients |= {root: single, completions: single.chat.completions, "disable_streaming": True}
        return clients


def _raw(result: Any) -> AIMessage:
    message: AIMessage = result["raw"] if isinstance(result, dict) else result
    return message
