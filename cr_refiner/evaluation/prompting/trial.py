"""Runs prompts and models on the same cases."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

from langchain_core.language_models import BaseChatModel

from cr_refiner.chains.calling import ModelCaller
from cr_refiner.chains.replies import FREE, Question, Reply, Usage
from cr_refiner.errors import InputError
from cr_refiner.evaluation.prompting.cases import Case
from cr_refiner.evaluation.prompting.tasks import Mark, Task

BUILTIN = "built-in"
_CHARACTERS_PER_TOKEN = 3.5


@dataclass(frozen=True)
class Variant:
    label: str
    llm: BaseChatModel
    prompts: Path | None = None


@dataclass(frozen=True)
class Row:
    """One variant's mark for each case."""

    label: str
    marks: Sequence[Mark]
    replies: Sequence[Reply[Any]] = ()

    @property
    def unanswered(self) -> list[str]:
        """Failures that say nothing of the prompt, such as a server that is down."""
        return [reply.failure for reply in self.replies if reply.failure and reply.first_usage.invalid < 2]

    @property
    def spent(self) -> Usage:
        return sum((reply.usage for reply in self.replies), FREE)


@dataclass(frozen=True)
class Forecast:
    calls: int
    cached: int
    input_tokens: int


class Trial:
    """Making one checks every case and prompt, and sends nothing."""

    def __init__(self, task: Task, cases: Sequence[Case], variants: Sequence[Variant], *, concurrency: int = 4) -> None:
        self.task, self.cases, self.variants = task, cases, variants
        self.axes = [task.axis(case) for case in cases]
        self._callers = [ModelCaller(each.llm, concurrency=concurrency, keep_invalid=True) for each in variants]
        self._questions = [
            task.questions(cases, caller, variant.prompts)
            for caller, variant in zip(self._callers, variants, strict=True)
        ]

    def forecast(self) -> Forecast:
        """What `run` would send, before retries and repairs."""
        asked = [
            (caller.name, _text(question), caller.has_cached(question))
            for caller, questions in zip(self._callers, self._questions, strict=True)
            for question in chain.from_iterable(questions)
        ]
        new = {(model, text) for model, text, cached in asked if not cached}
        return Forecast(
            len(new), len(asked) - len(new), round(sum(len(text) for _, text in new) / _CHARACTERS_PER_TOKEN)
        )

    def run(self, max_calls: int, on_progress: Callable[[int, int], None] = lambda done, total: None) -> list[Row]:
        """The built-in parser's row, then each variant's. Every reply is stored as it comes, so a run resumes."""
        if (calls := self.forecast().calls) > max_calls:
            raise InputError(
                f"this needs {calls:,} calls and the cap is {max_calls:,}; raise --max-calls, or use --limit"
            )
        rows = [Row(BUILTIN, [self.task.mark(case, self.task.builtin(case)) for case in self.cases])]
        for variant, caller, questions in zip(self.variants, self._callers, self._questions, strict=True):
            caller.max_calls = caller.usage.calls + max_calls - sum(row.spent.calls for row in rows)
            coming = caller.ask_each(list(chain.from_iterable(questions)))
            replies = []
            for its_questions in questions:
                replies.append(list(islice(coming, len(its_questions))))
                on_progress((len(rows) - 1) * len(self.cases) + len(replies), len(self.variants) * len(self.cases))
            rows.append(Row(variant.label, list(map(self._mark, self.cases, replies)), list(chain(*replies))))
        return rows

    def _mark(self, case: Case, replies: Sequence[Reply[Any]]) -> Mark:
        """No fallback here: it would give the model the built-in parser's credit."""
        if failure := next((reply.failure for reply in replies if reply.failure), None):
            return Mark(dict.fromkeys(self.task.fields, False), 0.0, failure)
        return self.task.mark(case, [reply.value for reply in replies])


def _text(question: Question[Any]) -> str:
    return json.dumps([message.content for message in question.messages])
