"""One search as a self-contained HTML page."""

from cr_refiner.library.answer import Answer
from cr_refiner.rooms.vocabulary import Vocabulary, default_vocabulary
from cr_refiner.views.cards import sentence_case, side_by_side
from cr_refiner.views.measures import in_units
from cr_refiner.views.rendering import render


def results_page(answer: Answer, text: str, *, vocabulary: Vocabulary | None = None, imperial: bool = False) -> str:
    """The reference beside the results of the edit `text`, as plans with their reasons. It loads nothing else."""
    vocabulary, results = vocabulary or default_vocabulary(), (*answer.matches, *answer.near_misses)
    cards = side_by_side(answer.reference, answer.edit, results, vocabulary, imperial)
    notes = (*(blocker.message for blocker in answer.blockers), *notes_of(answer))
    return render(
        "results.html",
        text=text,
        reading=[sentence_case(in_units(phrase, imperial)) for phrase in answer.reading],
        unsupported=answer.edit.unsupported,
        summary=summary_of(answer),
        notes=[sentence_case(in_units(note, imperial)) for note in notes],
        by_the_paper=_is_by_the_paper(answer),
        reference=cards.reference,
        matches=cards.results[: len(answer.matches)],
        near_misses=cards.results[len(answer.matches) :],
    )


def summary_of(answer: Answer, skipped: int = 0) -> str:
    """A heading for the results; `skipped` better ones were shown before."""
    after = f", after the first {skipped}" if skipped else ""
    if not answer.matches:
        return f"No match, but these come closest{after}" if answer.near_misses else "No match"
    if _is_by_the_paper(answer):
        return f"The best {len(answer.matches)} by the paper's score, which drops no room"
    if not answer.edit.operations:
        return ("The rooms most like yours" if answer.reference else "Some rooms to start from") + after
    total = max(answer.total, len(answer.matches))
    return "One room matches" if total == 1 else f"{total:,} rooms match{after}"


def notes_of(answer: Answer) -> tuple[str, ...]:
    """Each question, and the other notes as one paragraph."""
    return tuple(filter(None, (*answer.edit.questions, " ".join(answer.notes))))


def _is_by_the_paper(answer: Answer) -> bool:
    """Then its rooms need not meet the edit, and their scores are no likeness."""
    return any("transport_cost" in (match.details or ()) for match in answer.matches)
