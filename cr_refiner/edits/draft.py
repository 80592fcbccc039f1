"""The room while an edit is being made to it, and what the edit has demanded so far."""

import math
from collections.abc import Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from cr_refiner.edits.operations import Placement, Subject
from cr_refiner.edits.phrasing import being, counted, looks_phrase, subject_phrase
from cr_refiner.edits.requirements import Requirement, Selector, Shown, canonical, having, kind_selector, look_clauses
from cr_refiner.rooms.geometry import axes
from cr_refiner.rooms.room import Room, RoomObject
from cr_refiner.rooms.traits import Traits, trait_reader
from cr_refiner.rooms.vocabulary import Tree, Vocabulary

UNSAID = frozenset({"style", "material", "color", "product", "size"})


class Piece(Struct):
    """One object of the edited room."""

    thing: RoomObject
    traits: Traits
    origin: int | None = None
    """Its index in the reference."""
    open: frozenset[str] = frozenset()
    """Of kind, style, material, color, product, size and place: those that the edit leaves to the library."""
    edited: bool = False
    assumed: bool = False
    """Usual in this type of room, and not asked for."""
    emphasis: float = 1.0
    wish: Selector | None = None
    """Looks that are preferred but not required."""
    features: tuple[str, ...] = ()
    """Those that the edit has given it."""

    @property
    def footprint(self) -> float:
        return self.thing.size[0] * self.thing.size[2] if self.thing.size else 0.0


class Chosen(Struct, frozen=True):
    """The pieces that a subject means. `others` are those of its kind that it does not."""

    kind: str | None
    pieces: list[Piece]
    others: list[Piece]

    @property
    def name(self) -> str:
        return self.kind or "piece of furniture"


class Draft:
    def __init__(self, reference: Room | None, vocabulary: Vocabulary) -> None:
        self.reference, self.vocabulary = reference, vocabulary
        self.read = trait_reader(vocabulary)
        self.pieces = [Piece(o, self.read(o), i) for i, o in enumerate(reference.objects if reference else ())]
        self.requirements: list[Requirement] = []
        self.notes: list[str] = []
        self.unresolved: list[str] = []
        self.operation, self.soft = 0, False
        self.room_type: str | None = None
        self.several: set[int] = set()
        """The operations whose subject was more than one object."""

    def kind(self, name: str) -> str:
        return canonical(self.vocabulary.kinds, name)

    def fitting(self, selector: Selector, among: Iterable[Piece] | None = None) -> list[Piece]:
        return [piece for piece in (self.pieces if among is None else among) if selector.fits_tags(piece.traits.tags)]

    def of_kind(self, kind: str | None) -> list[Piece]:
        tag = f"kind:{kind}" if kind else "role:furniture"
        return [piece for piece in self.pieces if tag in piece.traits.tags]

    def choose(self, subject: Subject, *, supply: bool = True) -> Chosen:
        """With `supply`, a subject that the room lacks is put in: "a white desk" needs no desk in the reference."""
        kind = subject.kind and self.kind(subject.kind)
        everyone = self.of_kind(kind)
        if kind and not everyone:
            if self.reference:
                self.notes.append(f"The reference has no {kind}.")
            everyone = [self.put_in(kind) for _ in range(min(subject.count or 1, MOST_PUT_IN) if supply else 0)]
            return Chosen(kind, everyone, [])
        pieces = everyone
        if subject.looks:
            pieces = self.fitting(having(Selector(), look_clauses(subject.looks, self.vocabulary)), everyone)
            if not pieces:
                missing = f"The reference has no {looks_phrase(subject.looks, name=kind or 'furniture')}"
                if len({piece.traits.identity for piece in everyone}) > 1 and not supply:
                    self.notes.append(f"{missing}.")
                    return Chosen(kind, [], everyone)
                pieces = everyone  # What a person calls cream, a label may call beige.
                self.notes += [f"{missing}, so this is about what it has."] if kind and self.reference else []
        if subject.place and len(pieces) > 1:
            pieces = self._standing(pieces, subject.place) or self._cannot_tell(subject, pieces)
        if subject.pick and len(pieces) > 1:
            pieces = self._picked(pieces, subject.pick) or self._cannot_tell(subject, pieces)
        if subject.count and subject.count < len(pieces):
            pieces = self.any_of(pieces, subject.count)
        if len(pieces) > 1:
            self.several.add(self.operation)
        chosen = set(map(id, pieces))
        return Chosen(kind, pieces, [piece for piece in everyone if id(piece) not in chosen])

    def any_of(self, pieces: list[Piece], count: int) -> list[Piece]:
        """Some of several. The edit does not say which, so where each stands is left open."""
        for piece in pieces:
            piece.open |= {"place"}
        return sorted(pieces, key=lambda piece: (piece.footprint, piece.traits.identity, piece.thing.size or ()))[
            :count
        ]

    def put_in(self, kind: str, like: Piece | None = None) -> Piece:
        """A new piece of this kind, standing where `like` does."""
        size, position = self.vocabulary.usual_size(kind), like.thing.position if like else None
        if like and position and size and like.thing.size and not self.vocabulary.kinds.is_a(kind, "lamp"):
            position = (position[0], position[1] + (size[1] - like.thing.size[1]) / 2, position[2])
        thing = RoomObject(label_of(self.vocabulary.kinds, kind), position=position, size=size)
        if like:
            thing = replace(thing, yaw=like.thing.yaw)
        unsaid = UNSAID | {"kind"} if position else UNSAID | {"kind", "place"}
        traits = self.read(replace(thing, size=None))
        if f"kind:{kind}" not in traits.tags or kind not in self.vocabulary.kinds:
            traits = replace(traits, tags=traits.tags | {f"kind:{kind}"})
        piece = Piece(thing, traits, like.origin if like else None, unsaid, edited=True)
        self.pieces.append(piece)
        return piece

    def take_out(self, pieces: Iterable[Piece]) -> None:
        gone = set(map(id, pieces))
        self.pieces = [piece for piece in self.pieces if id(piece) not in gone]

    def require(self, requirement: Requirement) -> None:
        if not self.soft:
            self.requirements.append(requirement)

    def require_number(
        self, text: str, kind: str | None, selector: Selector, low: float, high: float = math.inf
    ) -> None:
        before = sum(selector.fits_tags(self.read(o).tags) for o in self.reference.objects) if self.reference else None
        was = "" if before is None else str(before or "none")
        self.require(Requirement(text, self.operation, selector, low, high, kind=kind, was=was))

    def of_each(
        self, chosen: Chosen, selector: Selector, state: str, shown: Sequence[Shown], was: str = ""
    ) -> Requirement:
        """That the chosen are in `state`: every one of their kind, or as many as were picked."""
        about = {"kind": chosen.kind, "shown": tuple(shown), "was": was}
        if not chosen.others:
            text = f"{'every' if len(chosen.pieces) > 1 else 'the'} {chosen.name} {being(state)}"
            return Requirement(text, self.operation, selector, 1.0, among=kind_selector(chosen.kind), **about)  # type: ignore[arg-type]
        count = len(chosen.pieces)
        if not selector.measure and not selector.relation:
            count += len(self.fitting(selector, chosen.others))
        text = f"at least {counted(count, chosen.name)} {being(state, count > 1)}"
        return Requirement(text, self.operation, selector, count, **about)  # type: ignore[arg-type]

    def _cannot_tell(self, subject: Subject, pieces: list[Piece]) -> list[Piece]:
        self.notes.append(f"The reference does not show which is {subject_phrase(subject)}, so any one will do.")
        return self.any_of(pieces, 1)

    def _picked(self, pieces: list[Piece], pick: str) -> list[Piece]:
        if pick in ("largest", "smallest"):
            extreme = (max if pick == "largest" else min)(piece.footprint for piece in pieces)
            return [piece for piece in pieces if piece.footprint == extreme > 0]
        # Left and right are as seen by someone facing the room's main piece.
        placed = [piece for piece in self.of_kind(None) if piece.thing.position]
        if not placed or not all(piece.thing.position for piece in pieces):
            return []
        (x, z), _ = axes(max(placed, key=lambda piece: (piece.footprint, piece.traits.identity)).thing)
        sides = [(at[0] * x + at[2] * z, i) for i, piece in enumerate(pieces) if (at := piece.thing.position)]
        return [pieces[(min if pick == "left" else max)(sides)[1]]]

    def _standing(self, pieces: list[Piece], place: Placement) -> list[Piece]:
        from cr_refiner.edits.placing import standing

        anchors = self.of_kind(self.kind(place.anchor)) if place.anchor else []
        outline = self.reference.outline if self.reference else None
        return [pieces[i] for i in standing([p.thing for p in pieces], place, [a.thing for a in anchors], outline)]


MOST_PUT_IN = 100
"""A request for more still demands them all; only the ranking stops counting."""


def label_of(tree: Tree, name: str) -> str:
    """The data set's label where there is one, so that an edited room reads like its neighbours."""
    term = tree.get(name)
    return term.labels[0] if term and term.labels and term.labels[0][0].isupper() else name
