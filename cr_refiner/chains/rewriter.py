"""CIReVL's first step: a model rewrites a room's caption so that it describes the edited room."""

from operator import attrgetter
from pathlib import Path

from langchain_core.language_models import BaseChatModel
from langchain_core.runnables import RunnableConfig

from cr_refiner.chains.calling import ModelCaller
from cr_refiner.chains.context import quoted
from cr_refiner.chains.replies import Form, Question, Reply, Sentence
from cr_refiner.prompts.loader import load_prompt


class _Rewrite(Form, title="rewrite"):
    caption: Sentence


class Rewriter:
    def __init__(self, model: BaseChatModel | ModelCaller, *, prompts: str | Path | None = None) -> None:
        self.caller = ModelCaller.of(model)
        self._prompt = load_prompt("rewriter", prompts)

    def question(self, caption: str, text: str) -> Question[str]:
        messages = self._prompt.messages(caption=quoted(caption), edit=quoted(text))
        return Question(messages, _Rewrite, attrgetter("caption"))

    def rewrite(self, caption: str, text: str, *, config: RunnableConfig | None = None) -> Reply[str]:
        return self.caller.ask(self.question(caption, text), config)

    async def arewrite(self, caption: str, text: str, *, config: RunnableConfig | None = None) -> Reply[str]:
        return await self.caller.aask(self.question(caption, text), config)
