"""An edit as sets of facts, so that two ways of writing one meaning compare equal."""

from collections.abc import Hashable, Iterator
from typing import Any

from cr_refiner.chains.grounding import stated_values
from cr_refiner.edits.operations import Edit, Operation, Subject
from cr_refiner.rooms.room import Room
from cr_refiner.rooms.traits import trait_reader
from cr_refiner.rooms.vocabulary import Vocabulary

_TAGS = {"styles": "style", "materials": "material", "colors": "color", "features": "word"}


def facts_of(edit: Edit, reference: Room | None, vocabulary: Vocabulary) -> dict[str, Any]:
    """Order does not count, nor whether two looks come in one operation or in two."""
    tags = [trait_reader(vocabulary)(thing).tags for thing in (reference.objects if reference else ())]
    return {
        "operations": {each.op for each in edit.operations},
        "objects": {_object(each, tags) for each in edit.operations},
        "values": {(each.op, _object(each, tags), fact) for each in edit.operations for fact in _values(each, tags)},
        "unsupported": bool(edit.unsupported),
    }


def _object(operation: Operation, tags: list[frozenset[str]]) -> Hashable:
    subject = getattr(operation, "subject", None) or Subject()
    return _meant(subject, tags) if subject.kind else getattr(operation, "kind", None)


def _meant(subject: Subject, tags: list[frozenset[str]]) -> Hashable:
    """In a room with one bed, "the bed", "the double bed" and "the grey bed" are the same thing."""
    wanted = {f"kind:{subject.kind}", *(f"{_TAGS[field]}:{name}" for field, name in stated_values(subject.looks))}
    objects = frozenset(index for index, its in enumerate(tags) if wanted <= its)
    return (objects, subject.place, subject.pick, subject.count) if objects else subject


def _values(operation: Operation, tags: list[frozenset[str]]) -> Iterator[Hashable]:
    for field, value in stated_values(operation, leave_out="subject"):
        if field in ("anchor", "source"):
            yield field, _meant(Subject(kind=value), tags)
        else:
            yield field, round(value, 3) if isinstance(value, float) else value
