"""Asking a model about many queries at once."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TypeVar

from cr_refiner.chains.calling import ModelCaller
from cr_refiner.chains.entity_reader import EntityReader
from cr_refiner.chains.replies import Question
from cr_refiner.edits.parser import parse_edit
from cr_refiner.errors import CRRefinerError
from cr_refiner.rooms.room import Room
from cr_refiner.rooms.vocabulary import Vocabulary
from cr_refiner.scoring.paper.entity import QueryEntity, entity_of

T = TypeVar("T")
Progress = Callable[[str, int, int], None]
"""Is told the step's name, and how much of how much is done."""

MOST_FAILURES = 0.2


class ModelFailedError(CRRefinerError):
    """So many calls failed that a figure would not be the model's."""


def quietly(step: str, done: int, total: int) -> None:
    """The progress that shows nothing."""


def tracked(items: Iterable[T], step: str, total: int, on_progress: Progress) -> list[T]:
    done = []
    for item in items:
        done.append(item)
        on_progress(step, len(done), total)
    return done


def ask_many(caller: ModelCaller, questions: Sequence[Question[T]], step: str, on_progress: Progress) -> list[T | None]:
    """None for each of the few that failed."""
    replies = tracked(caller.ask_each(questions), step, len(questions), on_progress)
    failures = [reply.failure for reply in replies if reply.failure]
    if len(failures) > MOST_FAILURES * len(replies):
        raise ModelFailedError(
            f"{step}: {len(failures):,} of {len(replies):,} calls to {caller.name} came to nothing, the first because "
            f"{failures[0]}; the other replies are cached, so the same command resumes"
        )
    return [reply.value for reply in replies]


def read_entities(
    sentences: Sequence[tuple[str, Room]],
    vocabulary: Vocabulary,
    caller: ModelCaller | None,
    prompts: str | Path | None,
    on_progress: Progress,
) -> list[QueryEntity]:
    """The model's reading of each sentence, or with no model the built-in parser's. A failure reads as nothing."""
    step = "Reading the sentences"
    if caller is None:
        entities = (entity_of(parse_edit(text, room, vocabulary), room, vocabulary) for text, room in sentences)
        return tracked(entities, step, len(sentences), on_progress)
    reader = EntityReader(caller, prompts=prompts)
    questions = [reader.question(text, room, vocabulary) for text, room in sentences]
    return [entity or QueryEntity() for entity in ask_many(caller, questions, step, on_progress)]
