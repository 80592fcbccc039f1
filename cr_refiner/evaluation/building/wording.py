"""Phase 3, and the checks on its sentences."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from cr_refiner.chains.calling import ModelCaller
from cr_refiner.chains.paraphraser import Paraphraser
from cr_refiner.edits.operations import MAX_EDIT_LENGTH
from cr_refiner.edits.phrasing import read_back
from cr_refiner.evaluation.asking import Progress, ask_many, read_entities
from cr_refiner.evaluation.building.templates import template_sentences
from cr_refiner.evaluation.building.validation import Checks, check_leaks, check_reading
from cr_refiner.evaluation.queries import REGISTERS, Query, Register
from cr_refiner.library.library import RoomLibrary


class Wording:
    """With a model, the model both writes the sentences and reads them back, as in the paper."""

    def __init__(
        self, library: RoomLibrary, caller: ModelCaller | None, prompts: str | Path | None, on_progress: Progress
    ) -> None:
        self._library, self._caller, self._prompts, self._on_progress = library, caller, prompts, on_progress

    def word(self, queries: Sequence[Query], seed: int) -> list[Query]:
        """The queries that got their three sentences. They take turns in which register is asked."""
        if self._caller:
            sentences = self._paraphrases(queries, self._caller)
        else:
            sentences = [template_sentences(query, self._library.vocabulary, seed) for query in queries]
        return [
            replace(query, sentences=three, register=REGISTERS[n % len(REGISTERS)])
            for n, (query, three) in enumerate(zip(queries, sentences, strict=True))
            if three and all(len(sentence) <= MAX_EDIT_LENGTH for sentence in three.values())
        ]

    def passing(self, queries: Sequence[Query], checks: Checks) -> list[Query]:
        rooms = [self._library[query.room] for query in queries]
        asked = [(q.sentences[each], room) for q, room in zip(queries, rooms, strict=True) for each in REGISTERS]
        entities = read_entities(asked, self._library.vocabulary, self._caller, self._prompts, self._on_progress)
        axes = iter([entity.axis if entity else None for entity in entities])
        read_well = [check_reading(query, {each: next(axes) for each in REGISTERS}, checks) for query in queries]
        # A template is right by construction. To drop those that our parser misreads would hide its faults.
        return [
            query
            for query, well in zip(queries, read_well, strict=True)
            if check_leaks(query, checks) and (well or not self._caller)
        ]

    def _paraphrases(self, queries: Sequence[Query], caller: ModelCaller) -> list[dict[Register, str]]:
        paraphraser, library = Paraphraser(caller, prompts=self._prompts), self._library
        questions = [paraphraser.question(_instruction(q), library[q.room], library.vocabulary) for q in queries]
        replies = ask_many(caller, questions, "Paraphrasing", self._on_progress)
        return [{each: getattr(reply, each) for each in REGISTERS} if reply else {} for reply in replies]


def _instruction(query: Query) -> str:
    return " and ".join(read_back(change.operation(), change.several) for change in query.operator.changes)
