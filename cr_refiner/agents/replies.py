"""What a conversation says back. Every sentence states something that a search found or an action did."""

from collections.abc import Sequence

from cr_refiner.agents.subjects import Subjects
from cr_refiner.edits.operations import Operation
from cr_refiner.edits.phrasing import read_back
from cr_refiner.library.answer import Answer, Match
from cr_refiner.rooms.room import Room
from cr_refiner.tools.summaries import missed, outcome

HELP = (
    'Say what to change: "a leather sofa", "make it blue", "smaller still". You can also say "undo", "redo", '
    '"drop edit 2", "forget the marble", "relax it", "more", "why not the third?", "use the second one", '
    '"shortlist the first", "show the shortlist", "go back to turn 3" and "start over".'
)
_MOST_DIFFERENCES = 4


def name_of(which: int | str) -> str:
    return "That room" if isinstance(which, str) else "The last result" if which == -1 else f"Result {which}"


def changes(before: Sequence[Operation], after: Sequence[Operation], subjects: Subjects) -> str:
    reading = subjects.reading(before) | subjects.reading(after)
    new, gone = [each for each in after if each not in before], [each for each in before if each not in after]
    lists = (("Now", new), ("Instead of" if new else "Dropped", gone))
    return " ".join(f"{lead}: {'; '.join(reading[each] for each in these)}." for lead, these in lists if these)


def in_force(operations: Sequence[Operation]) -> str:
    numbered = "; ".join(f"{number}. {read_back(each)}" for number, each in enumerate(operations, 1))
    return f"In force: {numbered}." if operations else "No edit is in force."


def results(answer: Answer, skipped: int) -> str:
    if skipped:
        last = skipped + len(answer.matches or answer.near_misses)
        return f"These are results {skipped + 1} to {last}, numbered from 1 again."
    if not (answer.reference or answer.edit.operations or answer.edit.unsupported):
        return 'Describe the room that you want, such as "a Nordic bedroom with a desk".'
    return " ".join((outcome(answer), *answer.edit.questions))


def why_not(name: str, match: Match, best: Match | None, reference: Room | None) -> str:
    if not match.meets_requirements:
        return f"{name} misses this: {missed(match)}."
    if reference and match.room_id == reference.id:
        return f"{name} is the reference itself, which is never a result."
    met = f"{name} meets every edit" if match.checks else f"{name} has no edit to meet"
    differences = " · ".join(match.differences[:_MOST_DIFFERENCES])
    differs = f" What differs: {differences}." if differences else ""
    if best is None:
        return f"{met}, but is not of the type of room searched.{differs}"
    if best.room_id == match.room_id or match.room_id in best.copies:
        return f"{met} and ranks first.{differs}"
    if match.score > best.score:
        return f"{met}, but is not of the type of room searched.{differs}"
    return f"{met}, and its likeness is {match.score:.3f} against {best.score:.3f} for the best.{differs}"
