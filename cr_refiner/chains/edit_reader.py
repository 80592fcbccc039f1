"""Reads a sentence as an `Edit`, with the built-in parser, a model, or the one and then the other."""

from dataclasses import dataclass
from pathlib import Path

from langchain_core.language_models import BaseChatModel
from langchain_core.runnables import RunnableConfig

from cr_refiner.chains.calling import ModelCaller
from cr_refiner.chains.context import quoted, reading_values
from cr_refiner.chains.edit_form import EditForm
from cr_refiner.chains.grounding import Grounded, ground
from cr_refiner.chains.replies import FREE, Question, Reply, Usage
from cr_refiner.edits.operations import Edit, Subject, check_edit_text
from cr_refiner.edits.parser import parse_edit
from cr_refiner.edits.phrasing import read_back
from cr_refiner.errors import InputError
from cr_refiner.prompts.loader import load_prompt
from cr_refiner.rooms.room import Room
from cr_refiner.rooms.vocabulary import Vocabulary, default_vocabulary

PARSERS = ("auto", "builtin", "model")


@dataclass(frozen=True)
class EditReading:
    edit: Edit
    parser: str = "builtin"
    """It is "model" when a model's reading was used, in whole or in part."""
    notes: tuple[str, ...] = ()
    usage: Usage = FREE


class EditReader:
    """`parser="auto"` asks the model only about sentences that the built-in parser could not wholly use, and checks
    what it says. `"model"` takes the model's word. When the model fails, the built-in parser's reading stands.
    """

    def __init__(
        self,
        model: BaseChatModel | ModelCaller | None = None,
        *,
        parser: str = "auto",
        prompts: str | Path | None = None,
    ) -> None:
        if parser not in PARSERS:
            raise InputError(f'there is no parser "{parser}"; choose one of {", ".join(PARSERS)}')
        if parser == "model" and model is None:
            raise InputError('the parser "model" needs a model; name one with --model, or pass llm')
        self.caller = None if model is None or parser == "builtin" else ModelCaller.of(model)
        self.parser = parser
        self._prompt = load_prompt("parser", prompts)

    def question(
        self,
        text: str,
        reference: Room | None = None,
        vocabulary: Vocabulary | None = None,
        *,
        focus: Subject | None = None,
    ) -> Question[Edit]:
        text, names = check_edit_text(text), vocabulary or default_vocabulary()
        values = reading_values(text, reference, names)
        values["focus"] = quoted(focus.kind) if focus and focus.kind else "none"
        return Question(self._prompt.messages(**values), EditForm, lambda form: _not_blank(form.to_edit(names), text))

    def read(
        self,
        text: str,
        reference: Room | None = None,
        vocabulary: Vocabulary | None = None,
        *,
        focus: Subject | None = None,
        config: RunnableConfig | None = None,
    ) -> EditReading:
        builtin = parse_edit(text, reference, vocabulary, focus=focus)
        if self.caller is None or not self._wants_model(builtin):
            return EditReading(builtin)
        reply = self.caller.ask(self.question(text, reference, vocabulary, focus=focus), config)
        return self._combine(builtin, reply, text, reference, vocabulary, focus)

    async def aread(
        self,
        text: str,
        reference: Room | None = None,
        vocabulary: Vocabulary | None = None,
        *,
        focus: Subject | None = None,
        config: RunnableConfig | None = None,
    ) -> EditReading:
        builtin = parse_edit(text, reference, vocabulary, focus=focus)
        if self.caller is None or not self._wants_model(builtin):
            return EditReading(builtin)
        reply = await self.caller.aask(self.question(text, reference, vocabulary, focus=focus), config)
        return self._combine(builtin, reply, text, reference, vocabulary, focus)

    def _wants_model(self, builtin: Edit) -> bool:
        return self.parser == "model" or bool(builtin.unsupported)

    def _combine(
        self,
        builtin: Edit,
        reply: Reply[Edit],
        text: str,
        reference: Room | None,
        vocabulary: Vocabulary | None,
        focus: Subject | None,
    ) -> EditReading:
        if reply.value is None:
            return EditReading(builtin, notes=(fallback_note(reply),), usage=reply.usage)
        if self.parser == "model":
            return EditReading(reply.value, "model", usage=reply.usage)
        grounded = ground(builtin, reply.value, text, reference, vocabulary or default_vocabulary(), focus)
        return EditReading(
            grounded.edit, "builtin" if grounded.edit == builtin else "model", _notes(grounded), reply.usage
        )


def fallback_note(reply: Reply[object]) -> str:
    return f"The built-in parser read the edit, because {reply.failure}."


def _not_blank(edit: Edit, text: str) -> Edit:
    """An edit with nothing in it would match every room."""
    return edit if edit.operations or edit.unsupported else edit.model_copy(update={"unsupported": (text,)})


def _notes(grounded: Grounded) -> tuple[str, ...]:
    notes = []
    if grounded.spelt_out:
        notes.append(f"The model read: {'; '.join(map(read_back, grounded.spelt_out))}.")
    if grounded.guessed:
        guesses = "; ".join(read_back(each.model_copy(update={"soft": False})) for each in grounded.guessed)
        notes.append(f"The model guesses that you mean: {guesses}. That only orders the rooms; say it to require it.")
    return tuple(notes)
