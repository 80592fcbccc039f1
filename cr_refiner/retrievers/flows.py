"""Work that waits on a model is written once, as a generator, and run either in a thread or on an event loop."""

from collections.abc import Awaitable, Callable, Generator
from dataclasses import dataclass
from functools import partial
from typing import Any, ParamSpec, TypeVar

from langchain_core.runnables.config import run_in_executor

T = TypeVar("T")
P = ParamSpec("P")


@dataclass(frozen=True)
class Wait:
    blocking: Callable[[], Any]
    awaitable: Callable[[], Awaitable[Any]]


Flow = Generator[Wait, Any, T]


def wait_for(
    blocking: Callable[P, T], awaitable: Callable[P, Awaitable[T]], *arguments: P.args, **keywords: P.kwargs
) -> Flow[T]:
    """Inside a flow: `reply = yield from wait_for(chain.ask, chain.aask, question)`."""
    outcome: T = yield Wait(partial(blocking, *arguments, **keywords), partial(awaitable, *arguments, **keywords))
    return outcome


def run(flow: Flow[T]) -> T:
    step = _advance(flow, None)
    while isinstance(step, Wait):
        step = _advance(flow, step.blocking())
    return step


async def arun(flow: Flow[T]) -> T:
    """Computing goes to a worker thread, so that the loop stays free; waiting holds no thread."""
    step = await run_in_executor(None, _advance, flow, None)
    while isinstance(step, Wait):
        step = await run_in_executor(None, _advance, flow, await step.awaitable())
    return step


def _advance(flow: Flow[T], outcome: object) -> Wait | T:
    try:
        return flow.send(outcome)
    except StopIteration as end:
        value: T = end.value
        return value
