"""Eq. 3: transport cost, less the prior and the verifier's confidence. Lower is better."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from cr_refiner.scoring.paper.columns import Floats, Indices, PaperColumns
from cr_refiner.scoring.paper.costs import mismatch_costs
from cr_refiner.scoring.paper.entity import QueryEntity
from cr_refiner.scoring.paper.prior import structural_bonus
from cr_refiner.scoring.paper.settings import VERIFIED, PaperSettings
from cr_refiner.scoring.paper.transport import solve

_DECIMALS = 12


@dataclass(frozen=True)
class PaperScores:
    """The three terms, with one entry for each candidate."""

    transport: Floats
    bonus: Floats
    confidence: Floats
    """0 where the verifier has not spoken."""
    settings: PaperSettings

    @property
    def total(self) -> Floats:
        """Eq. 3, rounded, so that the order in which a room lists its objects cannot break a tie."""
        weights = self.settings
        total = self.transport - weights.prior_weight * self.bonus - weights.verifier_weight * self.confidence
        return total.round(_DECIMALS)

    def order(self) -> Indices:
        """The candidates, best first. Ties keep the base retriever's order."""
        return np.argsort(self.total, kind="stable")

    def verified(self, confidences: Sequence[float]) -> "PaperScores":
        """With the verifier's confidences in the first three of `order()`."""
        confidence = np.zeros(len(self.transport))
        confidence[self.order()[:VERIFIED]] = confidences
        return replace(self, confidence=confidence)


def transport_cost(entity: QueryEntity, columns: PaperColumns, settings: PaperSettings) -> Floats:
    """OT(q, C) for each room: Eq. 1 and 2."""
    return solve(mismatch_costs(entity, columns, settings), columns, settings)


def score_rooms(
    entity: QueryEntity, text: str, columns: PaperColumns, settings: PaperSettings | None = None
) -> PaperScores:
    """Every room of `columns`, before the verifier. The prior reads size words and the anchor from `text`."""
    settings = settings or PaperSettings()
    bonus = structural_bonus(entity, text, columns, settings)
    return PaperScores(transport_cost(entity, columns, settings), bonus, np.zeros(len(columns)), settings)
