"""The structural prior B: a size bonus for geometric edits, and a direction bonus for spatial ones."""

from collections import Counter

import numpy as np

from cr_refiner.errors import InputError
from cr_refiner.rooms.words import words_of
from cr_refiner.scoring.paper.columns import Floats, PaperColumns
from cr_refiner.scoring.paper.costs import points
from cr_refiner.scoring.paper.entity import Direction, QueryEntity
from cr_refiner.scoring.paper.labels import kind_label, of_category
from cr_refiner.scoring.paper.settings import PaperSettings

_SIZE_CLASSES = {
    **dict.fromkeys(("small", "smaller", "single", "compact", "tiny", "petite", "twin"), "small"),
    **dict.fromkeys(("medium", "double", "queen"), "medium"),
    **dict.fromkeys(("large", "larger", "king", "spacious", "big", "bigger", "huge"), "large"),
}
_FOOTPRINTS = {"small": (0.0, 0.8), "medium": (0.8, 1.25), "large": (1.25, np.inf)}
"""As a share of the family's usual footprint."""
_SIZED_FAMILIES = ("bed", "sofa")
"""Their kinds are one thing in several sizes. A small side table, though, is no answer to "a smaller dining table"."""


def structural_bonus(entity: QueryEntity, text: str, columns: PaperColumns, settings: PaperSettings) -> Floats:
    """B for each room, from the branches that the router picks."""
    axis = {"none": None, "bbox": "GEO", "axis": entity.axis, "oracle": settings.true_axis}[settings.router]
    if settings.router == "oracle" and axis is None:
        raise InputError('the oracle router follows the true axis; give one, as in true_axis="SPA"')
    bonus = np.zeros(len(columns))
    if entity.category and axis in ("GEO", "CMP") and (size := size_asked(text, settings)):
        bonus += _size_bonus(entity.category, size, columns, settings)
    if entity.category and axis in ("SPA", "CMP") and entity.spatial:
        bonus += settings.direction_bonus * _direction_agrees(entity.category, entity.spatial, text, columns)
    return bonus


def size_asked(text: str, settings: PaperSettings) -> str | None:
    """Small, medium or large, by the size words of `text`."""
    named = [_SIZE_CLASSES[word] for word in words_of(text) if word in _SIZE_CLASSES]
    if named and settings.size_words != "last":
        counts = Counter(named)
        named = [size for size in named if counts[size] == max(counts.values())]
    if not named or (settings.size_words == "most_or_none" and len(set(named)) > 1):
        return None
    return named[0] if settings.size_words == "most_then_first" else named[-1]


def _size_in_label(label: str) -> str | None:
    return next((_SIZE_CLASSES[word] for word in words_of(label) if word in _SIZE_CLASSES), None)


def _size_bonus(category: str, size: str, columns: PaperColumns, settings: PaperSettings) -> Floats:
    vocabulary = columns.vocabulary
    kind = kind_label(vocabulary, category)
    family = root if (root := vocabulary.kinds.root(kind)) in _SIZED_FAMILIES else kind
    classed = columns.categories.where(_size_in_label)
    right = columns.categories.where(lambda label: _size_in_label(label) == size)
    if settings.size_from == "label_or_box" and (usual := vocabulary.usual_size(family)):
        measured = ~classed & (columns.footprints > 0)
        least, most = (share * usual[0] * usual[2] for share in _FOOTPRINTS[size])
        right |= measured & (least <= columns.footprints) & (columns.footprints < most)
        classed |= measured
    members = of_category(family, columns)
    penalty = np.where(columns.any_per_room(members & classed), -settings.size_penalty, 0.0)
    return np.where(columns.any_per_room(members & right), settings.size_bonus, penalty)


def _direction_agrees(category: str, direction: Direction, text: str, columns: PaperColumns) -> Floats:
    words = set(words_of(text))
    is_subject = of_category(category, columns)
    is_named = columns.categories.where(lambda label: words.intersection(words_of(label)[:1]))
    subjects, anchors = columns.first_per_room(is_subject), columns.first_per_room(is_named & ~is_subject)
    anchors = np.where(anchors >= 0, anchors, columns.first_per_room(~is_subject))
    paired = (subjects >= 0) & (anchors >= 0)
    agrees = np.zeros(len(columns))
    agrees[paired] = points(columns.positions[subjects[paired]] - columns.positions[anchors[paired]], direction)
    return agrees
