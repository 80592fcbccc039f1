"""A model's yes or no on whether a room shows an edit, for auditing a benchmark's ground truth."""

from pathlib import Path
from typing import Literal

from langchain_core.language_models import BaseChatModel
from langchain_core.runnables import RunnableConfig

from cr_refiner.chains.calling import ModelCaller
from cr_refiner.chains.context import comparison_values
from cr_refiner.chains.replies import Form, Question, Reply
from cr_refiner.prompts.loader import load_prompt
from cr_refiner.rooms.room import Room
from cr_refiner.rooms.vocabulary import Vocabulary


class _Audit(Form, title="audit"):
    answer: Literal["yes", "no"]


class AuditJudge:
    def __init__(self, model: BaseChatModel | ModelCaller, *, prompts: str | Path | None = None) -> None:
        self.caller = ModelCaller.of(model)
        self._prompt = load_prompt("audit", prompts)

    def question(
        self, text: str, reference: Room | None, candidate: Room, vocabulary: Vocabulary | None = None
    ) -> Question[bool]:
        messages = self._prompt.messages(**comparison_values(text, reference, candidate, vocabulary))
        return Question(messages, _Audit, lambda form: form.answer == "yes")

    def judge(
        self,
        text: str,
        reference: Room | None,
        candidate: Room,
        vocabulary: Vocabulary | None = None,
        *,
        config: RunnableConfig | None = None,
    ) -> Reply[bool]:
        return self.caller.ask(self.question(text, reference, candidate, vocabulary), config)

    async def ajudge(
        self,
        text: str,
        reference: Room | None,
        candidate: Room,
        vocabulary: Vocabulary | None = None,
        *,
        config: RunnableConfig | None = None,
    ) -> Reply[bool]:
        return await self.caller.aask(self.question(text, reference, candidate, vocabulary), config)
