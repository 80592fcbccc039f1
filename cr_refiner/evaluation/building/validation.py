"""Phase 4: five checks that a query must pass, with a tally of each."""

import re
from collections import Counter
from collections.abc import Mapping

import numpy as np

from cr_refiner.edits.target import Target
from cr_refiner.evaluation.benchmark import Layer
from cr_refiner.evaluation.queries import Axis, Query, Register
from cr_refiner.rooms.room import Room
from cr_refiner.rooms.vocabulary import Vocabulary
from cr_refiner.scoring.columns import RoomColumns
from cr_refiner.scoring.meeting import rooms_meeting

READS_BACK = "L1 the sentence reads back to its axis"
REGISTERS_AGREE = "L2 its three registers read to one axis"
SOURCE_FAILS = "L3 the source room does not meet the edit yet"
TARGET_MEETS = "L4 the synthetic target meets it"
NO_LEAK = "L5 no id or coordinate leaks"

_LEAK = re.compile(
    r"\b(?=[a-f]*\d)[0-9a-f]{8,}\b"  # An asset id, or the start of a UUID.
    r"|[(\[]\s*-?\d+(\.\d+)?\s*,\s*-?\d+(\.\d+)?"
    r"|\b[xyz]\s*[=:]\s*-?\d",
    re.IGNORECASE,
)


class Checks:
    def __init__(self) -> None:
        self._passed, self._checked = Counter[str](), Counter[str]()

    def record(self, results: dict[str, bool]) -> bool:
        """Whether all of them passed."""
        self._checked.update(results.keys())
        self._passed.update(name for name, passed in results.items() if passed)
        return all(results.values())

    def layers(self) -> list[Layer]:
        return [Layer(name, self._passed[name], checked) for name, checked in self._checked.items()]


def check_rooms(source: Room, target: Target, vocabulary: Vocabulary, checks: Checks) -> bool:
    """Each part of a compound edit must be a change, or it would be a simpler edit under the wrong axis."""
    columns, rows = RoomColumns.of([source, target.room], vocabulary), np.arange(2)
    met = [(each.operation, rooms_meeting(each, columns, rows)) for each in target.requirements]
    changes = {operation for operation, (before, _) in met if not before}
    return checks.record({
        SOURCE_FAILS: len(changes) == len(target.edit.operations),
        TARGET_MEETS: all(after for _, (_, after) in met) and not target.edit.unsupported,
    })  # fmt: skip


def check_reading(query: Query, axes: Mapping[Register, Axis | None], checks: Checks) -> bool:
    """`axes` is what a parser made of each sentence; None where it made nothing."""
    agree = len(set(axes.values())) == 1
    return checks.record({READS_BACK: axes[query.register] == query.axis, REGISTERS_AGREE: agree})


def check_leaks(query: Query, checks: Checks) -> bool:
    return checks.record({NO_LEAK: not any(leaks(sentence, query.room) for sentence in query.sentences.values())})


def leaks(sentence: str, room_id: str) -> bool:
    # An id such as "bedroom" or "7" is an everyday word, and gives nothing away.
    return bool(_LEAK.search(sentence)) or (not room_id.replace(" ", "").isalnum() and room_id in sentence)
