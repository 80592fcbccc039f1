"""What resemblance weighs and the structural vector does not, as SQL that corrects the order of a shortlist."""

from collections import defaultdict

from msgspec.structs import replace

from cr_refiner.edits.requirements import Selector, kind_selector
from cr_refiner.edits.target import Target
from cr_refiner.retrievers.postgres.filters import Filters
from cr_refiner.rooms.vocabulary import Vocabulary
from cr_refiner.scoring.codes import WEIGHT, codes_of
from cr_refiner.scoring.transport import WISH_COST

_MOST_WISHES = 8
"""Each is one more join, so only the weightiest are heeded."""


def leanings(target: Target, vocabulary: Vocabulary, filters: Filters) -> str:
    """Two columns of a room `r`: a `scale` for its inner product, and a `bonus` for the wishes that it grants."""
    spare = 1 if target.reference else 0
    weights = [codes_of(piece.traits, vocabulary)[WEIGHT] * (piece.emphasis + spare) for piece in target.pieces]
    whole = sum(weights) or 1
    wishes: defaultdict[Selector, list[float]] = defaultdict(list)
    for piece, weight in zip(target.pieces, weights, strict=True):
        if piece.wish:
            kin = kind_selector(vocabulary.kinds.lineage(piece.traits.kind)[:2][-1])
            wishes[replace(piece.wish, needs=kin.needs + piece.wish.needs)].append(WISH_COST * weight / whole)
    bonuses = [
        f"least({filters.count(wish)}, {len(worths)}) * {filters.value(sum(worths) / len(worths), 'float8')}"
        for wish, worths in sorted(wishes.items(), key=lambda each: -sum(each[1]))[:_MOST_WISHES]
    ]
    # A brief does not mind what else a room holds, but a unit vector does.
    scale = "1" if target.reference else f"sqrt(r.weight / {filters.value(whole, 'float8')})"
    return f"{scale} AS scale, {' + '.join(bonuses) or 0} AS bonus"
