"""Reads a sentence as the paper's five-field entity."""

from dataclasses import dataclass
from pathlib import Path

from langchain_core.language_models import BaseChatModel
from langchain_core.runnables import RunnableConfig

from cr_refiner.chains.calling import ModelCaller
from cr_refiner.chains.context import reading_values
from cr_refiner.chains.edit_reader import fallback_note
from cr_refiner.chains.entity_form import EntityForm
from cr_refiner.chains.replies import FREE, Question, Reply, Usage
from cr_refiner.edits.operations import check_edit_text
from cr_refiner.edits.parser import parse_edit
from cr_refiner.prompts.loader import load_prompt
from cr_refiner.rooms.room import Room
from cr_refiner.rooms.vocabulary import Vocabulary, default_vocabulary
from cr_refiner.scoring.paper.entity import QueryEntity, entity_of


@dataclass(frozen=True)
class EntityReading:
    entity: QueryEntity
    parser: str = "builtin"
    notes: tuple[str, ...] = ()
    usage: Usage = FREE


class EntityReader:
    """With a model, it reads every sentence, as in the paper. With none, or when it fails, the built-in parser does."""

    def __init__(self, model: BaseChatModel | ModelCaller | None = None, *, prompts: str | Path | None = None) -> None:
        self.caller = None if model is None else ModelCaller.of(model)
        self._prompt = load_prompt("entity", prompts)

    def question(
        self, text: str, reference: Room | None = None, vocabulary: Vocabulary | None = None
    ) -> Question[QueryEntity]:
        names = vocabulary or default_vocabulary()
        messages = self._prompt.messages(**reading_values(check_edit_text(text), reference, names))
        return Question(messages, EntityForm, lambda form: form.to_entity(text, reference, names))

    def read(
        self,
        text: str,
        reference: Room | None = None,
        vocabulary: Vocabulary | None = None,
        *,
        config: RunnableConfig | None = None,
    ) -> EntityReading:
        reply = self.caller.ask(self.question(text, reference, vocabulary), config) if self.caller else None
        return _reading(reply, text, reference, vocabulary)

    async def aread(
        self,
        text: str,
        reference: Room | None = None,
        vocabulary: Vocabulary | None = None,
        *,
        config: RunnableConfig | None = None,
    ) -> EntityReading:
        reply = await self.caller.aask(self.question(text, reference, vocabulary), config) if self.caller else None
        return _reading(reply, text, reference, vocabulary)


def _reading(
    reply: Reply[QueryEntity] | None, text: str, reference: Room | None, vocabulary: Vocabulary | None
) -> EntityReading:
    if reply is not None and reply.value is not None:
        return EntityReading(reply.value, "model", usage=reply.usage)
    entity = entity_of(parse_edit(text, reference, vocabulary), reference, vocabulary)
    return (
        EntityReading(entity)
        if reply is None
        else EntityReading(entity, notes=(fallback_note(reply),), usage=reply.usage)
    )
