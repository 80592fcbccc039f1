"""Eq. 1: what it costs to take each object of a candidate for the edited one."""

import numpy as np

from cr_refiner.rooms.vocabulary import Tree
from cr_refiner.scoring.paper.columns import Floats, Labels, Mask, PaperColumns
from cr_refiner.scoring.paper.entity import Direction, QueryEntity
from cr_refiner.scoring.paper.labels import look_label, of_category
from cr_refiner.scoring.paper.settings import PaperSettings

CATEGORY_WEIGHT, STYLE_WEIGHT, MATERIAL_WEIGHT, DIRECTION_WEIGHT = 0.4, 0.3, 0.2, 0.1
NEAR, FAR = 1.5, 3.0
_UNKNOWN = 0.5
_SIGNED_AXES = {"left": (0, -1), "right": (0, 1), "front": (2, 1), "behind": (2, -1)}


def mismatch_costs(entity: QueryEntity, columns: PaperColumns, settings: PaperSettings) -> Floats:
    """One cost in [0, 1] for each object. A null field of the entity has no term."""
    terms: list[tuple[float, Floats | Mask]] = []
    if entity.category:
        terms.append((CATEGORY_WEIGHT, ~of_category(entity.category, columns)))
    if entity.style:
        terms.append((STYLE_WEIGHT, _style_mismatch(entity.style, columns, settings)))
    if entity.material:
        same = _with_look(entity.material, columns.materials, columns.vocabulary.materials)
        terms.append((MATERIAL_WEIGHT, np.where(columns.materials.where(bool), ~same, _UNKNOWN)))
    if entity.spatial:
        terms.append((DIRECTION_WEIGHT, ~points(_places(entity.spatial, columns), entity.spatial)))
    total = sum((weight * indicator for weight, indicator in terms), np.zeros(len(columns.room_of)))
    return total / (sum(weight for weight, _ in terms) or 1.0)


def points(offsets: Floats, direction: Direction) -> Mask:
    """Which (x, y, z) offsets point that way, or are that long. One that is not known never does."""
    if direction in _SIGNED_AXES:
        axis, sign = _SIGNED_AXES[direction]
        return sign * offsets[:, axis] > 0
    distances: Floats = np.sqrt(np.einsum("ij,ij->i", offsets, offsets))
    return distances < NEAR if direction == "near" else distances > FAR


def _with_look(name: str, labels: Labels, tree: Tree) -> Mask:
    wanted = look_label(tree, name)
    is_family = wanted in tree and not tree[wanted].labels
    return labels.where(
        lambda label: (its := look_label(tree, label)) == wanted or (is_family and tree.is_a(its, wanted))
    )


def _style_mismatch(style: str, columns: PaperColumns, settings: PaperSettings) -> Floats:
    labelled = columns.styles.where(bool)
    room_has_it = columns.any_per_room(_with_look(style, columns.styles, columns.vocabulary.styles))
    if_unlabelled = np.where(columns.any_per_room(labelled), settings.unlabelled_style, _UNKNOWN)
    return np.where(room_has_it[columns.room_of], 0.0, np.where(labelled, 1.0, if_unlabelled[columns.room_of]))


def _places(direction: Direction, columns: PaperColumns) -> Floats:
    """Sides are read in the world's frame, and distances from the centroid of the room's objects."""
    if direction in _SIGNED_AXES:
        return columns.positions
    placed = np.maximum(columns.sum_per_room(~np.isnan(columns.positions[:, 0])), 1)
    sums = np.column_stack([columns.sum_per_room(each) for each in np.nan_to_num(columns.positions).T])
    places: Floats = columns.positions - (sums / placed[:, None])[columns.room_of]
    return places
