"""The smallest step back from an edit that no room meets."""

from collections.abc import Sequence

from cr_refiner.agents.subjects import Subjects, changed
from cr_refiner.agents.taking_back import dropped
from cr_refiner.edits.operations import Add, Looks, Operation, Replace, SetLooks
from cr_refiner.edits.phrasing import looks_phrase
from cr_refiner.rooms.vocabulary import Vocabulary


def relaxed(operations: Sequence[Operation], index: int, subjects: Subjects) -> tuple[Operation, ...]:
    """A finish falls back to its family; anything else becomes a preference, and a preference is dropped."""
    before, operation, after = operations[:index], operations[index], operations[index + 1 :]
    if _can_only_go(operation):
        return dropped(operations, index, subjects)
    if isinstance(operation, SetLooks | Add | Replace) and _families(operation.looks, subjects.vocabulary):
        wider = Looks(**{field: _widened(field, names, subjects.vocabulary) for field, names in operation.looks})
        return (*before, changed(operation, looks=wider), *after)
    if isinstance(operation, Add | Replace) and _brings_looks(operation):
        plain = changed(operation, looks=Looks())
        wish = SetLooks(subject=subjects.newcomers(before, plain), looks=operation.looks, soft=True)
        return (*before, plain, wish, *after)
    return (*before, changed(operation, soft=True), *after)


def relaxation(operation: Operation, vocabulary: Vocabulary) -> str:
    """What `relaxed` would do, as a button's label."""
    if _can_only_go(operation):
        return "Drop it"
    if isinstance(operation, SetLooks | Add | Replace) and (families := _families(operation.looks, vocabulary)):
        return "Accept any " + " and any ".join(families)
    if isinstance(operation, Add | Replace) and _brings_looks(operation):
        return f"Make {looks_phrase(operation.looks)} a preference"
    return "Make it a preference"


def _can_only_go(operation: Operation) -> bool:
    whole_room_size = operation.op == "resize" and operation.subject.kind is None
    return operation.soft or whole_room_size or operation.op in ("mood", "room_type", "area")


def _brings_looks(operation: Add | Replace) -> bool:
    return bool(operation.looks) and not (isinstance(operation, Replace) and operation.kind == operation.subject.kind)


def _widened(field: str, names: tuple[str, ...], vocabulary: Vocabulary) -> tuple[str, ...]:
    return tuple(dict.fromkeys(getattr(vocabulary, field).lineage(name)[-2:][0] for name in names))


def _families(looks: Looks, vocabulary: Vocabulary) -> list[str]:
    return [wider for field, names in looks for wider in _widened(field, names, vocabulary) if wider not in names]
