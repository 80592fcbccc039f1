"""The paper compares 3D-FUTURE labels as strings. Here any other name first becomes the label that covers it."""

from functools import lru_cache

from cr_refiner.rooms.vocabulary import Tree, Vocabulary
from cr_refiner.scoring.paper.columns import Mask, PaperColumns


def look_label(tree: Tree, name: str) -> str:
    """Gives wood for oak, and Nordic for Scandinavian."""
    return _labelled(tree, tree.lineage(tree.resolve(name)))


@lru_cache(maxsize=65_536)
def kind_label(vocabulary: Vocabulary, name: str) -> str:
    """Gives pendant lamp for chandelier. No kind is widened to its root: a floor lamp is not every lamp."""
    lineage = vocabulary.kinds.lineage(vocabulary.kinds.resolve(name))
    return _labelled(vocabulary.kinds, lineage[1:] or lineage)


def of_category(category: str, columns: PaperColumns) -> Mask:
    """Which objects have this category. A root such as bed, which is no 3D-FUTURE label, covers all its kinds."""
    vocabulary = columns.vocabulary
    wanted = kind_label(vocabulary, category)
    return columns.categories.where(
        lambda label: wanted in (kind := kind_label(vocabulary, label), vocabulary.kinds.root(kind))
    )


def _labelled(tree: Tree, lineage: tuple[str, ...]) -> str:
    return next((name for name in reversed(lineage) if name in tree and tree[name].labels), lineage[-1])
