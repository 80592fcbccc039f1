"""A model's confidence that each of a few rooms shows an edit."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from langchain_core.language_models import BaseChatModel
from langchain_core.runnables import RunnableConfig
from pydantic import Field

from cr_refiner.chains.calling import ModelCaller
from cr_refiner.chains.context import comparison_values, quoted
from cr_refiner.chains.replies import FREE, Form, Question, Reply, Usage
from cr_refiner.prompts.loader import load_prompt
from cr_refiner.rooms.room import Room
from cr_refiner.rooms.vocabulary import Vocabulary

_LONGEST_RATIONALE = 300


class Verdict(Form, title="verdict"):
    # The reason comes first, so that the number can follow from it.
    rationale: str = ""
    confidence: Annotated[float, Field(ge=0, le=1)]


@dataclass(frozen=True)
class Verdicts:
    confidences: tuple[float, ...] | None
    """One for each candidate; or None if any call failed, since a room with no verdict would lose unfairly."""
    rationales: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    usage: Usage = FREE


class Verifier:
    """`unchecked` are the words of the edit that no requirement covers, which the model is asked to weigh too."""

    def __init__(self, model: BaseChatModel | ModelCaller, *, prompts: str | Path | None = None) -> None:
        self.caller = ModelCaller.of(model)
        self._prompt = load_prompt("verifier", prompts)

    def question(
        self,
        text: str,
        reference: Room | None,
        candidate: Room,
        vocabulary: Vocabulary | None = None,
        *,
        unchecked: Sequence[str] = (),
    ) -> Question[Verdict]:
        values = comparison_values(text, reference, candidate, vocabulary)
        values["unchecked"] = ", ".join(map(quoted, unchecked)) or "none"
        return Question(self._prompt.messages(**values), Verdict, lambda form: form)

    def judge(
        self,
        text: str,
        reference: Room | None,
        candidates: Sequence[Room],
        vocabulary: Vocabulary | None = None,
        *,
        unchecked: Sequence[str] = (),
        config: RunnableConfig | None = None,
    ) -> Verdicts:
        questions = [self.question(text, reference, room, vocabulary, unchecked=unchecked) for room in candidates]
        return _gathered(self.caller.ask_all(questions, config))

    async def ajudge(
        self,
        text: str,
        reference: Room | None,
        candidates: Sequence[Room],
        vocabulary: Vocabulary | None = None,
        *,
        unchecked: Sequence[str] = (),
        config: RunnableConfig | None = None,
    ) -> Verdicts:
        questions = [self.question(text, reference, room, vocabulary, unchecked=unchecked) for room in candidates]
        return _gathered(await self.caller.aask_all(questions, config))


def _gathered(replies: Sequence[Reply[Verdict]]) -> Verdicts:
    usage = sum((reply.usage for reply in replies), Usage())
    if failure := next((reply.failure for reply in replies if reply.failure), None):
        return Verdicts(None, notes=(f"The order is unverified, because {failure}.",), usage=usage)
    verdicts = [reply.value for reply in replies if reply.value]
    rationales = tuple(" ".join(each.rationale.split())[:_LONGEST_RATIONALE] for each in verdicts)
    return Verdicts(tuple(each.confidence for each in verdicts), rationales, usage=usage)
