"""The one way that every chain asks a model: cache, cap, time-out, bounded retries, one repair and token counts."""

import asyncio
import math
import threading
import time
from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from langchain_core.exceptions import ModelError, ModelTimeoutError
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage
from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import ContextThreadPoolExecutor

from cr_refiner.chains.cache import Exchange, ReplyCache
from cr_refiner.chains.models import RETRIES, timeout_setting
from cr_refiner.chains.replies import Question, Reply, Usage, text_of
from cr_refiner.chains.sending import Sender
from cr_refiner.errors import InputError

T = TypeVar("T")
Steps = Generator[Sequence[BaseMessage] | float, AIMessage | Exception | None, T]
"""Yields messages to send or seconds to wait, and is told what came of it; so sync and async share all their logic."""

FIRST_WAIT = 0.5
LONGEST_WAIT = 20.0
FAILURES_BEFORE_REST = 6
REST = 30.0
_REPAIR = "That reply cannot be used: {fault}. Reply again, with only the corrected JSON."


class _Failed(Exception):
    """Its text completes "the model ..."."""


class ModelCaller:
    """Asks one model. It is thread-safe, and a model's failure is a `Reply` with no value, never an exception.

    `max_calls` caps the requests sent in this caller's life, with retries and repairs. A reply that stayed invalid
    is asked for again next time, unless `keep_invalid` says that it is a result too, as in a measurement.
    """

    def __init__(
        self,
        llm: BaseChatModel,
        *,
        timeout: float | None = None,
        cache: bool = True,
        max_calls: int | None = None,
        concurrency: int = 4,
        keep_invalid: bool = False,
    ) -> None:
        if not isinstance(llm, BaseChatModel):
            raise InputError(f"a model is a LangChain chat model, such as chat_model(NAME), not {type(llm).__name__}")
        if concurrency < 1 or (timeout is not None and not 0 < timeout < math.inf):
            raise InputError("the time-out and the concurrency must be finite and above 0")
        self.name = str(getattr(llm, "model_name", None) or getattr(llm, "model", None) or llm._llm_type)
        self.timeout = timeout or timeout_setting()
        self.max_calls = max_calls
        self.concurrency = concurrency
        self.usage = Usage()
        self._sender = Sender(llm, self.timeout)
        self._cache = ReplyCache.of(llm) if cache else None
        self._keep_invalid = keep_invalid
        self._lock = threading.Lock()
        self._sent = self._failures_in_a_row = 0
        self._rest_until = 0.0

    @staticmethod
    def of(model: "BaseChatModel | ModelCaller") -> "ModelCaller":
        return model if isinstance(model, ModelCaller) else ModelCaller(model)

    def has_cached(self, question: Question[Any]) -> bool:
        return self._from_cache(question) is not None

    def ask(self, question: Question[T], config: RunnableConfig | None = None) -> Reply[T]:
        steps = self._steps(question)
        outcome: AIMessage | Exception | None = None
        while not isinstance(step := _advance(steps, outcome), Reply):
            try:
                if isinstance(step, float | int):
                    time.sleep(step)
                else:
                    outcome = self._sender.send(step, question.form, config)
            except Exception as error:
                outcome = error
        return step

    async def aask(self, question: Question[T], config: RunnableConfig | None = None) -> Reply[T]:
        steps = self._steps(question)
        outcome: AIMessage | Exception | None = None
        while not isinstance(step := _advance(steps, outcome), Reply):
            try:
                if isinstance(step, float | int):
                    await asyncio.sleep(step)
                else:
                    outcome = await self._sender.asend(step, question.form, config)
            except Exception as error:
                outcome = error
        return step

    def ask_each(self, questions: Sequence[Question[T]], config: RunnableConfig | None = None) -> Iterator[Reply[T]]:
        """The replies in order, as they come, with `concurrency` questions in flight."""
        pool = ContextThreadPoolExecutor(self._width(config))
        try:
            for future in [pool.submit(self.ask, question, config) for question in questions]:
                yield future.result()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)  # An interrupt must not pay for the rest.

    def ask_all(self, questions: Sequence[Question[T]], config: RunnableConfig | None = None) -> list[Reply[T]]:
        return list(self.ask_each(questions, config))

    async def aask_all(self, questions: Sequence[Question[T]], config: RunnableConfig | None = None) -> list[Reply[T]]:
        slots = asyncio.Semaphore(self._width(config))

        async def ask(question: Question[T]) -> Reply[T]:
            async with slots:
                return await self.aask(question, config)

        return await asyncio.gather(*map(ask, questions))

    def _width(self, config: RunnableConfig | None) -> int:
        return (config or {}).get("max_concurrency") or self.concurrency

    def _steps(self, question: Question[T]) -> Steps[Reply[T]]:
        reply = self._from_cache(question) or (yield from self._ask_afresh(question))
        with self._lock:
            self.usage += reply.usage
        return reply

    def _from_cache(self, question: Question[T]) -> Reply[T] | None:
        if self._cache is None or (stored := self._cache.get(question)) is None:
            return None
        reply = replace(_reply(question, stored), usage=Usage(cached=1))
        return reply if reply.value is not None or self._keep_invalid else None

    def _ask_afresh(self, question: Question[T]) -> Steps[Reply[T]]:
        costs: list[Usage] = []
        try:
            text = yield from self._request(question.messages, costs)
            if fault := _fault(question, text):
                costs.append(Usage(invalid=1))
                repair = [AIMessage(text[:2_000] or "(nothing)"), HumanMessage(_REPAIR.format(fault=fault))]
                text = yield from self._request([*question.messages, *repair], costs)
                costs.append(Usage(invalid=int(bool(_fault(question, text)))))
        except _Failed as failure:
            return Reply(None, f"the model {failure}", usage := sum(costs, Usage()), usage)
        reply = _reply(question, exchange := Exchange(text, sum(costs, Usage())))
        if self._cache:
            self._cache.put(question, exchange)
        return reply

    def _request(self, messages: Sequence[BaseMessage], costs: list[Usage]) -> Steps[str]:
        attempt = 0
        while True:
            self._take_a_call()
            start = time.perf_counter()
            outcome = yield messages
            costs.append(Usage(calls=1, seconds=time.perf_counter() - start) + _tokens(outcome))
            if isinstance(outcome, AIMessage) or getattr(outcome, "completion", None):
                self._failures_in_a_row = 0
                return _text(outcome)
            assert outcome is not None
            if attempt == RETRIES or (wait := self._wait_after(outcome, attempt)) is None:
                raise self._give_up(outcome)
            attempt += 1
            yield wait

    def _take_a_call(self) -> None:
        with self._lock:
            if time.monotonic() < self._rest_until:
                raise _Failed(f"failed {FAILURES_BEFORE_REST} times running, so it is left alone for {REST:g} s")
            if self.max_calls is not None and self._sent >= self.max_calls:
                raise _Failed(f"was not asked: the cap of {self.max_calls} calls is reached")
            self._sent += 1

    def _wait_after(self, error: Exception, attempt: int) -> float | None:
        """None when trying again is no use. A time-out is not tried again, so that it bounds the user's wait."""
        if getattr(error, "status_code", None) == 400 and "temperature" in str(error):
            self._sender.drop_temperature()
            return 0.0
        if not (isinstance(error, ModelError) and error.is_retryable) or isinstance(error, ModelTimeoutError):
            return None
        try:
            wait = float(error.response.headers["retry-after"])  # type: ignore[attr-defined]
        except (AttributeError, KeyError, ValueError):
            wait = FIRST_WAIT * 2**attempt
        return wait if 0 <= wait <= LONGEST_WAIT else None

    def _give_up(self, error: Exception) -> _Failed:
        timed_out = isinstance(error, TimeoutError | ModelTimeoutError)
        if timed_out or getattr(error, "is_retryable", False):
            with self._lock:
                self._failures_in_a_row += 1
                if self._failures_in_a_row >= FAILURES_BEFORE_REST:
                    self._rest_until = time.monotonic() + REST
        if timed_out:
            return _Failed(f"gave no reply within {self.timeout:g} s (CR_REFINER_TIMEOUT)")
        return _Failed(f"failed ({self._sender.describe(error)})")


def _advance(steps: Steps[Reply[T]], outcome: AIMessage | Exception | None) -> Sequence[BaseMessage] | float | Reply[T]:
    try:
        return steps.send(outcome)
    except StopIteration as end:
        reply: Reply[T] = end.value
        return reply


def _text(outcome: Any) -> str:
    # OpenAI's client raises on a reply that was cut off or filtered, with the completion attached.
    if isinstance(outcome, AIMessage):
        text, ending = text_of(outcome), outcome.response_metadata.get("stop_reason")
    else:
        text, ending = "", outcome.completion.choices[0].finish_reason
    if ending in ("refusal", "content_filter") or getattr(outcome, "additional_kwargs", {}).get("refusal"):
        raise _Failed("refused to answer")
    return text


def _tokens(outcome: object) -> Usage:
    if isinstance(outcome, AIMessage) and (counts := outcome.usage_metadata):
        return Usage(input_tokens=counts["input_tokens"], output_tokens=counts["output_tokens"])
    if cut_off := getattr(getattr(outcome, "completion", None), "usage", None):
        return Usage(input_tokens=cut_off.prompt_tokens, output_tokens=cut_off.completion_tokens)
    return Usage()


def _fault(question: Question[Any], text: str) -> str | None:
    try:
        question.read(text)
    except ValueError as error:
        return str(error)[:500]
    return None


def _reply(question: Question[T], exchange: Exchange) -> Reply[T]:
    if fault := _fault(question, exchange.text):
        return Reply(None, f"the model's reply was invalid twice ({fault})", exchange.usage, exchange.usage)
    return Reply(question.read(exchange.text), None, exchange.usage, exchange.usage)
