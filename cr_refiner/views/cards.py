"""Rooms as a page shows them: a plan, a heading and, for a result, its reasons."""

from collections import Counter
from collections.abc import Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from cr_refiner.edits.operations import Avoid, Edit, Keep, Operation, SetLooks, SetMood, Subject
from cr_refiner.edits.target import apply_edit
from cr_refiner.library.answer import Check, Match
from cr_refiner.rooms.room import Room
from cr_refiner.rooms.vocabulary import Vocabulary
from cr_refiner.views import measures
from cr_refiner.views.layout import Layout, lay_out
from cr_refiner.views.plan import FULL_HEIGHT, Drawing, Mark, Sheet

_MOST_MARKS = 8


class Card(Struct, frozen=True):
    """Its sentences are in the units asked for. `plan` is SVG, and does not hold the room's id."""

    room_id: str
    title: str
    facts: str
    plan: str
    has_marks: bool
    score: float | None = None
    checks: tuple[Check, ...] = ()
    differences: tuple[str, ...] = ()
    copies: int = 0


class Cards(Struct, frozen=True):
    reference: Card | None
    results: list[Card]


def gallery_card(room: Room, vocabulary: Vocabulary, imperial: bool) -> Card:
    layout = lay_out(room, vocabulary)
    return _card(layout, Sheet(Sheet.holding([layout]).scale, FULL_HEIGHT), {}, vocabulary, imperial)


def side_by_side(
    reference: Room | None, edit: Edit, matches: Sequence[Match], vocabulary: Vocabulary, imperial: bool
) -> Cards:
    """The reference and its results at one scale, turned the same way, with the edit's pieces marked."""
    first = lay_out(reference, vocabulary) if reference else None
    layouts = [
        lay_out(match.room, vocabulary, first.turn + match.turn if first and _is_lined_up(match, first.room) else None)
        for match in matches
    ]
    sheet = Sheet.holding([first, *layouts] if first else layouts)
    before = _reference_marks(reference, edit, vocabulary) if reference else {}
    results = [
        _with_reasons(_card(layout, sheet, _result_marks(match, before), vocabulary, imperial), match, imperial)
        for layout, match in zip(layouts, matches, strict=True)
    ]
    return Cards(_card(first, sheet, before, vocabulary, imperial) if first else None, results)


def sentence_case(text: str) -> str:
    first = 1 + text.startswith("“")
    return text[:first].upper() + text[first:]


def _card(layout: Layout, sheet: Sheet, marks: Mapping[int, Mark], vocabulary: Vocabulary, imperial: bool) -> Card:
    title = sentence_case(vocabulary.room_type(layout.room.type) or "room")
    styles = Counter(piece.traits.style for piece in layout.pieces if piece.traits.style)
    leading = [sentence_case(style) for style, count in styles.most_common(1) if 2 * count > styles.total()]
    facts = " · ".join(filter(None, (*leading, measures.area(layout, imperial))))
    return Card(
        layout.room.id, title, facts, Drawing(layout, sheet, marks, vocabulary).svg(title, imperial), bool(marks)
    )


def _with_reasons(card: Card, match: Match, imperial: bool) -> Card:
    def shown(sentence: str) -> str:
        return sentence_case(measures.in_units(sentence, imperial))

    checks = (
        replace(each, requirement=shown(each.requirement), evidence=shown(each.evidence)) for each in match.checks
    )
    differences = tuple(map(shown, match.differences))
    return replace(card, score=match.score, checks=tuple(checks), differences=differences, copies=len(match.copies))


def _is_lined_up(match: Match, reference: Room) -> bool:
    """Rooms that share no placed piece have nothing to line up on, and each is turned its own best way."""
    return any(
        reference.objects[pair.reference].position and match.room.objects[pair.match].position
        for pair in match.pairs
        if pair.reference is not None and pair.match is not None
    )


def _reference_marks(reference: Room, edit: Edit, vocabulary: Vocabulary) -> dict[int, Mark]:
    changes = tuple(operation for operation in edit.operations if _singles_out_pieces(operation))
    pieces = apply_edit(Edit(operations=changes), reference, vocabulary).pieces
    kept = {piece.origin for piece in pieces}
    marks: dict[int, Mark] = {piece.origin: "changed" for piece in pieces if piece.edited and piece.origin is not None}
    return marks | {index: "removed" for index in range(len(reference.objects)) if index not in kept}


def _singles_out_pieces(operation: Operation) -> bool:
    """A new look for the whole room marks nothing: a plan with everything marked says no more."""
    if isinstance(operation, SetLooks | Avoid | SetMood):
        return operation.subject != Subject()
    return not isinstance(operation, Keep)


def _result_marks(match: Match, before: Mapping[int, Mark]) -> dict[int, Mark]:
    marks: dict[int, Mark] = {
        pair.match: "changed"
        for pair in match.pairs
        if pair.edited and pair.match is not None and (pair.reference is None or pair.reference in before)
    }
    for check in match.checks:
        if not check.met and len(check.objects) <= _MOST_MARKS:
            marks |= dict.fromkeys(check.objects, "unmet")
    return marks
