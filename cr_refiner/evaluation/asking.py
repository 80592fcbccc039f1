"""Asking a model about many queries at once."""

import logging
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
_log = logging.getLogger(__name__)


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
    """None for each of the few that failed. A question that was never put, as past a cap, stops the run."""
    replies = tracked(caller.ask_each(questions), step, len(questions), on_progress)
    if failed := [reply for reply in replies if reply.failure]:
        unasked = [reply for reply in failed if not reply.usage.calls]
        account = (
            f"{step}: {len(failed):,} of {len(replies):,} questions to {caller.name} got no usable answer, "
            f"for one because {(unasked or failed)[0].failure}"
        )
        if unasked or len(failed) > MOST_FAILURES * len(replies):
            raise ModelFailedError(f"{account}; the answers so far are cached, so the same command resumes")
        _log.warning("%s.", account)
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
