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

_SIZE_WORDS = frozenset({*get_args(Change), "bigger", "longer", "shorter", "slimmer", "higher"})


class EntityForm(Form, title="entity"):
    wanted: str = ""
    category: str | None
    style: str | None = None
    material: str | None = None
    spatial: Direction | None = None
    axis: Axis

    def to_entity(self, text: str, reference: Room | None, vocabulary: Vocabulary) -> QueryEntity:
        """With canonical names."""
        entity = QueryEntity(
            category=_name(self.category, vocabulary.kinds),
            style=_name(self.style, vocabulary.styles),
            material=_name(self.material, vocabulary.materials),
            spatial=self.spatial,
            axis=self.axis,
        )
        if self.wanted:
            entity = _Summary(self.wanted, text, reference, vocabulary).corrected(entity)
        # The built-in reading takes "the bed" for the reference's own kind of bed, and so must a model's.
        subject = Edit(operations=(SetLooks(subject=Subject(kind=entity.category), looks=Looks()),))
        return entity.model_copy(update={"category": entity_of(subject, reference, vocabulary).category})


def _name(label: str | None, tree: Tree) -> str | None:
    return tree.resolve(label) if label and words_of(label) not in ((), ("null",), ("none",)) else None


class _Summary:
    def __init__(self, summary: str, text: str, reference: Room | None, vocabulary: Vocabulary) -> None:
        self._words = words_of(summary)
        self._names: dict[str, list[str]] = {}
        for mention in mentions(summary, vocabulary):
            self._names.setdefault(mention.facet, []).append(mention.name)
        self._kinds = vocabulary.kinds
        self._kinds_in_text = [each.name for each in mentions(text, vocabulary) if each.facet == "kind"]
        self._objects = [trait_reader(vocabulary)(thing).tags for thing in (reference.objects if reference else ())]

    def corrected(self, entity: QueryEntity) -> QueryEntity:
        kind = self._kind(entity)
        has_anchor = any(each != kind for each in self._names.get("kind", ()))
        spatial = next((each for each in get_args(Direction) if each in self._words), None)
        spatial = spatial or (entity.spatial if has_anchor else None)
        resized = not _SIZE_WORDS.isdisjoint(self._words)
        swapped = not (spatial or self._tags(kind)) and any(map(self._tags, self._kinds_in_text))
        style = self._look("style", entity.style, kind, resized)
        material = self._look("material", entity.material, kind, resized)
        touched: dict[Axis, object] = {"STY": style, "MAT": material, "SPA": spatial, "GEO": resized or swapped}
        axes = [axis for axis, value in touched.items() if value]
        axis = "CMP" if len(axes) > 1 else axes[0] if axes else "GEO" if set(self._names) == {"kind"} else entity.axis
        return QueryEntity(category=kind, style=style, material=material, spatial=spatial, axis=axis)

    def _kind(self, entity: QueryEntity) -> str | None:
        summarised = self._names.get("kind", [])
        # Where the vocabulary lacks the category, the summary's first kind is only its anchor.
        if not summarised or entity.category not in self._kinds:
            return entity.category
        named = [each for each in (summarised[0], entity.category) if each and self._is_in_text(each)]
        # A new kind may be implied ("something to sleep on"), but what moves is named.
        moved = [each for each in self._kinds_in_text if entity.spatial and summarised[1:] and each not in summarised]
        return (named + moved + summarised)[0]

    def _is_in_text(self, kind: str) -> bool:
        return any(self._kinds.is_a(kind, each) or self._kinds.is_a(each, kind) for each in self._kinds_in_text)

    def _look(self, facet: str, given: str | None, kind: str | None, resized: bool) -> str | None:
        """A look that the object has already only describes it: "a smaller wooden table"."""
        present = self._tags(kind)
        wanted = sorted(self._names.get(facet, []), key=lambda name: (f"{facet}:{name}" in present, name != given))
        name = wanted[0] if wanted else given
        return None if f"{facet}:{name}" in present and (resized or not wanted) else name

    def _tags(self, kind: str | None) -> frozenset[str]:
        """Those of the reference's first object of this kind."""
        return next((tags for tags in self._objects if f"kind:{kind}" in tags), frozenset())
