"""A ranking's reasons as flat metadata. The keys are prefixed, so that they leave the user's own alone."""

from collections.abc import Iterator, Sequence
from typing import Any

from cr_refiner.library.answer import Match

RELEVANCE, NEAR_MISS, NOTES = "relevance_score", "near_miss", "edit_notes"
_DETAILS = {"confidence": "verifier_confidence", "rationale": "verifier_rationale"}
REASONS = frozenset({
    NEAR_MISS, "resemblance", "edit_checks", "edit_differences", "edit_unsupported", "transport_cost",
    "structural_bonus", *_DETAILS.values(),
})  # fmt: skip
"""What one ranking says of a room, which the next makes untrue."""


def explained(
    ranked: Sequence[tuple[Match, bool]], unsupported: Sequence[str], notes: Sequence[str]
) -> Iterator[dict[str, Any]]:
    """The metadata of each room of the default preset, given with whether it is a match.

    `relevance_score` is the resemblance, but never above the one before: a near miss may resemble the edited room
    more than a match does, and sorting by score must not lift it.
    """
    relevance = 1.0
    for match, is_match in ranked:
        relevance = min(relevance, match.score)
        checks = (f"{'met' if c.met else 'not met'}: {c.requirement} ({c.evidence})" for c in match.checks)
        yield {
            **scored(match, notes),
            RELEVANCE: relevance,
            NEAR_MISS: not is_match,
            "resemblance": match.score,
            "edit_checks": "; ".join(checks),
            "edit_differences": "; ".join(match.differences),
            "edit_unsupported": "; ".join(unsupported),
        }


def scored(match: Match, notes: Sequence[str]) -> dict[str, Any]:
    """What both presets give: the score, its terms, the verifier's verdict, and the notes."""
    details = {_DETAILS.get(name, name): value for name, value in (match.details or {}).items()}
    return {RELEVANCE: match.score, **details, NOTES: " ".join(dict.fromkeys(notes))}
