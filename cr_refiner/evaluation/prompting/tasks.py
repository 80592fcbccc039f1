"""What is asked of each prompt, and how an answer is marked."""

import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from cr_refiner.chains.calling import ModelCaller
from cr_refiner.chains.edit_reader import EditReader
from cr_refiner.chains.entity_reader import EntityReader
from cr_refiner.chains.replies import Question
from cr_refiner.chains.verifier import Verdict, Verifier
from cr_refiner.edits.operations import Edit
from cr_refiner.edits.parser import parse_edit
from cr_refiner.edits.phrasing import read_back
from cr_refiner.errors import InputError
from cr_refiner.evaluation.prompting.cases import Case
from cr_refiner.evaluation.prompting.sameness import facts_of
from cr_refiner.library.library import RoomLibrary
from cr_refiner.library.rerank import rerank
from cr_refiner.scoring.paper.columns import PaperColumns
from cr_refiner.scoring.paper.entity import QueryEntity, entity_of
from cr_refiner.scoring.paper.score import score_rooms

TOP = 10


@dataclass(frozen=True)
class Mark:
    """One answer to one case."""

    fields: dict[str, bool]
    retrieval: float
    got: str
    forecasts: tuple[tuple[float, bool], ...] = ()
    """The verifier's confidence in each room, and whether that room shows the edit."""

    @property
    def right(self) -> bool:
        return all(self.fields.values())


class Task(ABC):
    name: str
    fields: tuple[str, ...]
    retrieval: str
    """What `Mark.retrieval` measures."""

    def __init__(self, library: RoomLibrary) -> None:
        self.library = library
        self.vocabulary = library.vocabulary

    @abstractmethod
    def questions(self, cases: Sequence[Case], caller: ModelCaller, prompts: Path | None) -> list[list[Question[Any]]]:
        """Those of each case."""

    @abstractmethod
    def builtin(self, case: Case) -> list[Any]:
        """The answers to a case's questions that need no model."""

    @abstractmethod
    def axis(self, case: Case) -> str:
        """The group that a case is counted in, or the error that says why it is no case of this task."""

    @abstractmethod
    def mark(self, case: Case, answers: Sequence[Any]) -> Mark: ...

    def _parse(self, case: Case) -> Edit:
        return parse_edit(case.edit, case.reference, self.vocabulary)


class _ReadingTask(Task):
    reader: type[EditReader | EntityReader]
    retrieval = f"share of the right reading's top {TOP} rooms"

    def questions(self, cases: Sequence[Case], caller: ModelCaller, prompts: Path | None) -> list[list[Question[Any]]]:
        reader = self.reader(caller, prompts=prompts)
        return [[reader.question(case.edit, case.reference, self.vocabulary)] for case in cases]

    def _expected(self, case: Case) -> Any:
        """It is written as a model would reply, and read as a reply is."""
        if case.expected is None:
            raise InputError(f'{case.place}: a case for the {self.name} prompt needs "expected", the right reply')
        try:
            return self.reader().question(case.edit, case.reference, self.vocabulary).read(json.dumps(case.expected))
        except ValueError as error:
            raise InputError(f'{case.place}: "expected" is no reply to the {self.name} prompt: {error}') from None


class ParserTask(_ReadingTask):
    name, reader = "parser", EditReader
    fields = ("operations", "objects", "values", "unsupported")

    def builtin(self, case: Case) -> list[Edit]:
        return [self._parse(case)]

    def axis(self, case: Case) -> str:
        expected = self._expected(case)
        kinds = [each.op for each in expected.operations] + ["unsupported"] * len(expected.unsupported)
        return case.axis or (kinds[0] if len(kinds) == 1 else "several")

    def mark(self, case: Case, answers: Sequence[Edit]) -> Mark:
        got, expected = answers[0], self._expected(case)
        facts, true_facts = (facts_of(edit, case.reference, self.vocabulary) for edit in (got, expected))
        words = [*map(read_back, got.operations), *(f'unsupported: "{each}"' for each in got.unsupported)]
        fields = {name: facts[name] == true_facts[name] for name in self.fields}
        return Mark(fields, _overlap(self._found(case, got), self._found(case, expected)), "; ".join(words))

    def _found(self, case: Case, edit: Edit) -> set[Any]:
        return {match.room_id for match in self.library.search(edit, case.reference, TOP).matches}


class EntityTask(_ReadingTask):
    name, reader = "entity", EntityReader
    fields = tuple(QueryEntity.model_fields)

    def builtin(self, case: Case) -> list[QueryEntity]:
        return [entity_of(self._parse(case), case.reference, self.vocabulary)]

    def axis(self, case: Case) -> str:
        expected: QueryEntity = self._expected(case)
        return case.axis or expected.axis

    def mark(self, case: Case, answers: Sequence[QueryEntity]) -> Mark:
        got, expected = answers[0], self._expected(case)
        fields = {name: getattr(got, name) == getattr(expected, name) for name in self.fields}
        words = ", ".join(value for _, value in got if value)
        return Mark(fields, _overlap(self._found(case, got), self._found(case, expected)), words)

    def _found(self, case: Case, entity: QueryEntity) -> set[Any]:
        return set(score_rooms(entity, case.edit, self._columns).order()[:TOP]) if entity else set()

    @cached_property
    def _columns(self) -> PaperColumns:
        return PaperColumns.of(self.library.rooms(), self.vocabulary)


class VerifierTask(Task):
    name = "verifier"
    fields = ("accepts right rooms", "rejects wrong rooms")
    retrieval = "a right room ranked first, with no tie"

    def questions(self, cases: Sequence[Case], caller: ModelCaller, prompts: Path | None) -> list[list[Question[Any]]]:
        ask = Verifier(caller, prompts=prompts).question
        return [
            [
                ask(case.edit, case.reference, room, self.vocabulary, unchecked=unchecked)
                for room in case.right + case.wrong
            ]
            for case, unchecked in ((case, self._parse(case).unsupported) for case in cases)
        ]

    def builtin(self, case: Case) -> list[Verdict]:
        rooms = case.right + case.wrong
        matches = {index for index, _, _ in rerank(rooms, self._parse(case), case.reference, self.vocabulary)}
        return [Verdict(confidence=float(index in matches)) for index in range(len(rooms))]

    def axis(self, case: Case) -> str:
        if not (case.right and case.wrong):
            raise InputError(f'{case.place}: a case for the verifier needs rooms under both "right" and "wrong"')
        return case.axis or "other"

    def mark(self, case: Case, answers: Sequence[Verdict]) -> Mark:
        confidences = [answer.confidence for answer in answers]
        right, wrong = confidences[: len(case.right)], confidences[len(case.right) :]
        fields = dict(zip(self.fields, (min(right) > 0.5, max(wrong) < 0.5), strict=True))
        forecasts = tuple((confidence, index < len(right)) for index, confidence in enumerate(confidences))
        words = f"right {', '.join(f'{each:g}' for each in right)}; wrong {', '.join(f'{each:g}' for each in wrong)}"
        return Mark(fields, float(max(right) > max(wrong)), words, forecasts)


TASKS: dict[str, type[Task]] = {"parser": ParserTask, "entity": EntityTask, "verifier": VerifierTask}


def _overlap(found: set[Any], wanted: set[Any]) -> float:
    return len(found & wanted) / len(wanted) if wanted else float(not found)
