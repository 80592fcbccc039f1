"""One edit, reworded by a model in three registers."""

from pathlib import Path

from langchain_core.language_models import BaseChatModel
from langchain_core.runnables import RunnableConfig

from cr_refiner.chains.calling import ModelCaller
from cr_refiner.chains.context import quoted, room_text
from cr_refiner.chains.replies import Form, Question, Reply, Sentence
from cr_refiner.prompts.loader import load_prompt
from cr_refiner.rooms.room import Room
from cr_refiner.rooms.vocabulary import Vocabulary, default_vocabulary


class Paraphrases(Form, title="paraphrases"):
    formal: Sentence
    colloquial: Sentence
    affective: Sentence


class Paraphraser:
    def __init__(self, model: BaseChatModel | ModelCaller, *, prompts: str | Path | None = None) -> None:
        self.caller = ModelCaller.of(model)
        self._prompt = load_prompt("paraphraser", prompts)

    def question(
        self, instruction: str, room: Room | None, vocabulary: Vocabulary | None = None
    ) -> Question[Paraphrases]:
        values = {"edit": quoted(instruction), "room": room_text(room, vocabulary or default_vocabulary())}
        return Question(self._prompt.messages(**values), Paraphrases, lambda form: form)

    def paraphrase(
        self,
        instruction: str,
        room: Room | None,
        vocabulary: Vocabulary | None = None,
        *,
        config: RunnableConfig | None = None,
    ) -> Reply[Paraphrases]:
        return self.caller.ask(self.question(instruction, room, vocabulary), config)

    async def aparaphrase(
        self,
        instruction: str,
        room: Room | None,
        vocabulary: Vocabulary | None = None,
        *,
        config: RunnableConfig | None = None,
    ) -> Reply[Paraphrases]:
        return await self.caller.aask(self.question(instruction, room, vocabulary), config)
