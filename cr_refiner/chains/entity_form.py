"""The paper's five fields, as a model fills them in.

A small model that first says what is wanted ("marble coffee table") mostly gets that right, and may still copy
"glass" from the sentence into a field. So where a field contradicts that summary, the summary wins.
"""

from typing import get_args

from cr_refiner.chains.mentions import mentions
from cr_refiner.chains.replies import Form
from cr_refiner.edits.operations import Change, Edit, Looks, SetLooks, Subject
from cr_refiner.rooms.room import Room
from cr_refiner.rooms.traits import trait_reader
from cr_refiner.rooms.vocabulary import Tree, Vocabulary
from cr_refiner.rooms.words import words_of
from cr_refiner.scoring.paper.entity import Axis, Direction, QueryEntity, entity_of


class EntityForm(Form, title="entity"):
    wanted: str = ""
    category: str | None
    style: str | None = None
    material: str | None = None
    spatial: Direction | None = None
    axis: Axis

    def to_entity(self, reference: Room | None, vocabulary: Vocabulary) -> QueryEntity:
        """With canonical names."""
        entity = QueryEntity(
            category=_name(self.category, vocabulary.kinds),
            style=_name(self.style, vocabulary.styles),
            material=_name(self.material, vocabulary.materials),
            spatial=self.spatial,
            axis=self.axis,
        )
        if self.wanted:
            entity = _as_summarised(entity, self.wanted, reference, vocabulary)
        # The built-in reading takes "the bed" for the reference's own kind of bed, and so must a model's.
        subject = Edit(operations=(SetLooks(subject=Subject(kind=entity.category), looks=Looks()),))
        return entity.model_copy(update={"category": entity_of(subject, reference, vocabulary).category})


def _name(label: str | None, tree: Tree) -> str | None:
    return tree.resolve(label) if label and words_of(label) not in ((), ("null",), ("none",)) else None


def _as_summarised(entity: QueryEntity, summary: str, reference: Room | None, vocabulary: Vocabulary) -> QueryEntity:
    words = words_of(summary)
    named: dict[str, list[str]] = {}
    for mention in mentions(summary, vocabulary):
        named.setdefault(mention.facet, []).append(mention.name)
    # Where the vocabulary lacks the category, the summary's first kind is only its anchor.
    kind = named["kind"][0] if "kind" in named and entity.category in vocabulary.kinds else entity.category
    tags = (trait_reader(vocabulary)(thing).tags for thing in (reference.objects if reference else ()))
    present = next((each for each in tags if f"kind:{kind}" in each), frozenset())
    resized = not {*get_args(Change), "bigger"}.isdisjoint(words)

    def look(facet: str, given: str | None) -> str | None:
        wanted = named.get(facet, [])
        name = wanted[0] if wanted and given not in wanted else given
        only_describes = f"{facet}:{name}" in present and (resized or not wanted)
        return None if only_describes else name

    style, material = look("style", entity.style), look("material", entity.material)
    spatial = next((each for each in get_args(Direction) if each in words), entity.spatial)
    touched: dict[Axis, object] = {"STY": style, "MAT": material, "SPA": spatial, "GEO": resized}
    axes = [axis for axis, value in touched.items() if value] or ["GEO" if set(named) == {"kind"} else entity.axis]
    axis = axes[0] if len(axes) == 1 else "CMP"
    return QueryEntity(category=kind, style=style, material=material, spatial=spatial, axis=axis)
