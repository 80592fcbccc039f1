"""The steps of a search that a chat model can help with: reading the edit, and verifying the best three rooms."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain, groupby
from pathlib import Path
from typing import Any, Literal, Protocol, TypeVar, get_args

from langchain_core.language_models import BaseChatModel
from langchain_core.runnables import RunnableConfig
from msgspec.structs import replace
from pydantic import InstanceOf

from cr_refiner.chains.calling import ModelCaller
from cr_refiner.chains.edit_reader import EditReader, EditReading
from cr_refiner.chains.entity_reader import EntityReader, EntityReading
from cr_refiner.chains.replies import Usage
from cr_refiner.chains.verifier import Verdicts, Verifier
from cr_refiner.edits.operations import Edit
from cr_refiner.errors import InputError
from cr_refiner.library.answer import Match
from cr_refiner.retrievers.flows import Flow, wait_for
from cr_refiner.rooms.room import Room
from cr_refiner.rooms.vocabulary import Vocabulary
from cr_refiner.scoring.paper.columns import PaperColumns
from cr_refiner.scoring.paper.entity import QueryEntity
from cr_refiner.scoring.paper.score import score_rooms
from cr_refiner.scoring.paper.settings import VERIFIED, PaperSettings

Model = InstanceOf[BaseChatModel] | InstanceOf[ModelCaller]
Preset = Literal["default", "paper"]
Parser = Literal["auto", "builtin", "model"]
Verify = Literal["auto", "always", "never"]
"""In the default preset, "auto" verifies only when the edit has words that no requirement covers."""

Ranked = tuple[int, Match, bool]
"""A room's index, its reasons, and whether it is a match."""
Reading = TypeVar("Reading", EditReading, EntityReading, covariant=True)
_VERIFIER_WEIGHT = 0.5


class _Reader(Protocol[Reading]):
    caller: ModelCaller | None

    def read(self, text: str, room: Room | None, names: Vocabulary, /, *, config: RunnableConfig | None) -> Reading: ...

    async def aread(
        self, text: str, room: Room | None, names: Vocabulary, /, *, config: RunnableConfig | None
    ) -> Reading: ...


@dataclass
class Inquiry:
    """One request, and the account of what was done for it."""

    text: str
    reference: Room | None
    vocabulary: Vocabulary
    config: RunnableConfig | None = None
    parser: str = "builtin"
    notes: list[str] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)

    def record(self, notes: Sequence[str], usage: Usage) -> None:
        self.notes += notes
        if usage.calls or usage.cached:
            self.usage += usage


class Assistant:
    """With no model, the built-in parser reads and nothing is verified."""

    def __init__(
        self,
        llm: BaseChatModel | ModelCaller | None = None,
        *,
        parser: str = "auto",
        verify: str = "auto",
        prompts: str | Path | None = None,
    ) -> None:
        if verify not in get_args(Verify):
            raise InputError(f'verify is one of {", ".join(get_args(Verify))}, not "{verify}"')
        if verify == "always" and llm is None:
            raise InputError('verify="always" needs a model; pass llm')
        self.caller = None if llm is None else ModelCaller.of(llm)
        self._edits = EditReader(self.caller, parser=parser, prompts=prompts)
        self._entities = EntityReader(self._edits.caller, prompts=prompts)
        self._verifier = Verifier(self.caller, prompts=prompts) if self.caller and verify != "never" else None
        self._always_verifies = verify == "always"

    def edit(self, inquiry: Inquiry) -> Flow[Edit]:
        reading = yield from _read(self._edits, inquiry)
        return reading.edit

    def entity(self, inquiry: Inquiry) -> Flow[QueryEntity]:
        reading = yield from _read(self._entities, inquiry)
        return reading.entity

    def needs(self, k: int) -> int:
        """How many rooms to rank for the best k, since the verifier may lift the third."""
        return max(k, VERIFIED) if self._verifier else k

    def verified(self, inquiry: Inquiry, edit: Edit, ranked: Sequence[Ranked]) -> Flow[list[Ranked]]:
        """The default preset's ranking, with its first three in the order of resemblance plus the model's confidence.

        A room can pass only one that stands as it does: with as many checks unmet, and a match or not, alike.
        """
        top = ranked[:VERIFIED] if self._always_verifies or edit.unsupported else []
        verdicts = yield from self._judge(inquiry, [match.room for _, match, _ in top], edit.unsupported)
        if not verdicts:
            return list(ranked)
        judged = [(at, replace(match, details=said), ok) for (at, match, ok), said in zip(top, verdicts, strict=True)]
        peers = (sorted(group, key=_merit, reverse=True) for _, group in groupby(judged, _standing))
        return [*chain.from_iterable(peers), *ranked[VERIFIED:]]

    def ranked_as_in_paper(
        self, inquiry: Inquiry, entity: QueryEntity, rooms: Sequence[Room], settings: PaperSettings, top_n: int | None
    ) -> Flow[list[tuple[int, Match]]]:
        """Each room's index in `rooms`, with minus Eq. 3 as its score and the terms as its details, best first."""
        if not entity:
            inquiry.notes.append("The paper's five fields carry nothing of this edit, so all rooms score alike.")
        scores = score_rooms(entity, inquiry.text, PaperColumns.of(rooms, inquiry.vocabulary), settings)
        top = scores.order()[: VERIFIED if settings.verifier_weight else 0].tolist()
        if verdicts := (yield from self._judge(inquiry, [rooms[at] for at in top], ())):
            scores = scores.verified([verdict["confidence"] for verdict in verdicts])
        said, totals = dict(zip(top, verdicts, strict=False)), scores.total
        ranked = []
        for at in scores.order()[:top_n].tolist():
            terms = {"transport_cost": float(scores.transport[at]), "structural_bonus": float(scores.bonus[at])}
            ranked.append((at, Match(rooms[at], 0.0 - float(totals[at]), details=terms | said.get(at, {}))))
        return ranked

    def _judge(self, inquiry: Inquiry, rooms: Sequence[Room], unchecked: Sequence[str]) -> Flow[list[dict[str, Any]]]:
        """A confidence and a rationale for each room; or none at all, with no verifier or when it fails."""
        if not (verifier := self._verifier) or not rooms:
            return []
        arguments = (inquiry.text, inquiry.reference, rooms, inquiry.vocabulary)
        verdicts: Verdicts = yield from wait_for(
            verifier.judge, verifier.ajudge, *arguments, unchecked=unchecked, config=inquiry.config
        )
        inquiry.record(verdicts.notes, verdicts.usage)
        pairs = zip(verdicts.confidences or (), verdicts.rationales, strict=False)
        return [{"confidence": confidence, "rationale": rationale} for confidence, rationale in pairs]


def _read(reader: _Reader[Reading], inquiry: Inquiry) -> Flow[Reading]:
    arguments = (inquiry.text, inquiry.reference, inquiry.vocabulary)
    if reader.caller is None:
        reading = reader.read(*arguments, config=None)  # It is computing, which must stay off an event loop.
    else:
        reading = yield from wait_for(reader.read, reader.aread, *arguments, config=inquiry.config)
    inquiry.parser = reading.parser
    inquiry.record(reading.notes, reading.usage)
    return reading


def _standing(ranked: Ranked) -> tuple[bool, int]:
    _, match, is_match = ranked
    return is_match, sum(not check.met for check in match.checks)


def _merit(ranked: Ranked) -> float:
    _, match, _ = ranked
    return match.score + _VERIFIER_WEIGHT * float((match.details or {})["confidence"])
