"""What a library holds, in numbers."""

from collections import Counter

import numpy as np
from msgspec import Struct

from cr_refiner.rooms.boxes import WIDTH, X
from cr_refiner.rooms.traits import KNOWN
from cr_refiner.scoring.columns import RoomColumns


class Summary(Struct, frozen=True):
    """Counts are commonest first."""

    rooms: int
    objects: int
    types: dict[str, int]
    kinds: dict[str, int]
    unknown_kinds: dict[str, int]
    """Those outside the vocabulary, which are matched as text."""
    recorded: dict[str, float]
    """The share of objects with a known style, size and so on, and of rooms with an outline."""


def count_types(columns: RoomColumns) -> dict[str, int]:
    counts = np.bincount(columns.type_numbers)
    return {columns.type_names[n]: int(counts[n]) for n in np.argsort(-counts, kind="stable") if counts[n]}


def summarise(columns: RoomColumns) -> Summary:
    uses, objects = np.bincount(columns.products, minlength=len(columns.codes)), len(columns.products)
    kinds: Counter[str] = Counter()
    for product, count in enumerate(uses.tolist()):
        kinds[columns.names[product][0]] += count
    known = {
        name: uses[columns.tags.having_any(frozenset({f"{facet}:{KNOWN}"}))].sum()
        for name, facet in (("style", "style"), ("material", "material"), ("color", "color"), ("description", "word"))
    }
    known |= {"size": np.count_nonzero(columns.boxes[:, WIDTH]), "position": np.isfinite(columns.boxes[:, X]).sum()}
    recorded = {name: float(count / max(1, objects)) for name, count in known.items()}
    recorded["outline"] = float(np.isfinite(columns.areas).sum() / max(1, len(columns)))
    unknown = {kind: count for kind, count in kinds.most_common() if kind not in columns.vocabulary.kinds}
    return Summary(len(columns), objects, count_types(columns), dict(kinds.most_common()), unknown, recorded)
