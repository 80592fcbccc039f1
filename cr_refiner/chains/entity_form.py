"""The paper's five fields, as a model fills them in."""

from typing import Literal

from cr_refiner.chains.replies import Form
from cr_refiner.edits.operations import Edit, Looks, SetLooks, Subject
from cr_refiner.rooms.room import Room
from cr_refiner.rooms.vocabulary import Tree, Vocabulary
from cr_refiner.rooms.words import words_of
from cr_refiner.scoring.paper.entity import Axis, Direction, QueryEntity, entity_of


class EntityForm(Form, title="entity"):
    # A small model that first says what is wanted stops copying what the sentence wants rid of.
    wanted: str = ""
    category: str | None
    style: str | None = None
    material: str | None = None
    spatial: Direction | None = None
    size: Literal["larger", "smaller"] | None = None
    axis: Axis

    def to_entity(self, reference: Room | None, vocabulary: Vocabulary) -> QueryEntity:
        """With canonical names, and an axis that agrees with the other fields."""
        style, material = _name(self.style, vocabulary.styles), _name(self.material, vocabulary.materials)
        touched: dict[Axis, object] = {"STY": style, "MAT": material, "SPA": self.spatial, "GEO": self.size}
        axes = [axis for axis, value in touched.items() if value]
        axis = "CMP" if len(axes) > 1 or self.axis == "CMP" else axes[0] if axes else self.axis
        # The built-in reading takes "the bed" for the reference's own kind of bed, and so must a model's.
        named = SetLooks(subject=Subject(kind=_name(self.category, vocabulary.kinds)), looks=Looks())
        category = entity_of(Edit(operations=(named,)), reference, vocabulary).category
        return QueryEntity(category=category, style=style, material=material, spatial=self.spatial, axis=axis)


def _name(label: str | None, tree: Tree) -> str | None:
    return tree.resolve(label) if label and words_of(label) not in ((), ("null",), ("none",)) else None
