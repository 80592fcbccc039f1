"""The names of kinds, styles, materials, colours, features and room types, as trees read from TOML files."""

import hashlib
import tomllib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal

import msgspec

from cr_refiner.errors import InputError
from cr_refiner.rooms.words import words_of

Role = Literal["furniture", "accessory", "opening"]
_FOLDER = Path(__file__).with_name("names")


class Term(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """One entry of a tree, under its canonical name."""

    parent: str | None = None
    names: tuple[str, ...] = ()
    """What people call it: read in edits, labels and descriptions."""
    labels: tuple[str, ...] = ()
    """What data sets call it: read only in labels. The first is its 3D-FUTURE label, where it has one."""
    role: Role | None = None
    """Of a root kind. Accessories and openings weigh little in resemblance."""
    size: tuple[float, float, float] | None = None
    """Of a kind or a room type: its usual width, height and depth."""
    widths: dict[str, float] = {}
    """Of a kind: the least width of each size class, for objects whose label gives none."""
    hex: str | None = None
    """Of a colour or material: how to draw it."""
    furniture: tuple[str, ...] = ()
    """Of a room type: the kinds that it usually holds, which stand in for a reference when a brief has none."""


class Mood(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The looks that give a mood; an object with any of them suits it."""

    names: tuple[str, ...] = ()
    colors: tuple[str, ...] = ()
    materials: tuple[str, ...] = ()
    styles: tuple[str, ...] = ()


class _File(msgspec.Struct, forbid_unknown_fields=True):
    kinds: dict[str, Term] = {}
    styles: dict[str, Term] = {}
    materials: dict[str, Term] = {}
    colors: dict[str, Term] = {}
    features: dict[str, Term] = {}
    room_types: dict[str, Term] = {}
    moods: dict[str, Mood] = {}
    parts: tuple[str, ...] = ()
    unlabelled: tuple[str, ...] = ()


class Tree(Mapping[str, Term]):
    """Terms by canonical name. A name outside the tree behaves as a root of its own, so any library works."""

    def __init__(self, title: str, layers: Iterable[Mapping[str, Term]]) -> None:
        self._terms: dict[str, Term] = {}
        self.phrases: dict[tuple[str, ...], str] = {}
        """The words of every everyday name, and the term that they name."""
        self._labels: dict[tuple[str, ...], str] = {}
        for layer in layers:
            for name, term in layer.items():
                self._terms[name] = _merged(self._terms[name], term) if name in self._terms else term
                everyday = dict.fromkeys(map(words_of, (name, *term.names)), name)
                self.phrases |= everyday
                self._labels |= everyday | dict.fromkeys(map(words_of, term.labels), name)
        self.longest = max(map(len, self._labels), default=0)
        self._lineages = {name: self._climb(title, name) for name in self._terms}
        self.resolve = lru_cache(maxsize=65_536)(self._resolve)

    def __getitem__(self, name: str) -> Term:
        return self._terms[name]

    def __contains__(self, name: object) -> bool:
        return name in self._terms

    def __iter__(self) -> Iterator[str]:
        return iter(self._terms)

    def __len__(self) -> int:
        return len(self._terms)

    def lineage(self, name: str) -> tuple[str, ...]:
        """From the root down to `name`: ("sofa", "loveseat")."""
        return self._lineages.get(name) or (name,)

    def root(self, name: str) -> str:
        return self.lineage(name)[0]

    def is_a(self, name: str, ancestor: str) -> bool:
        return ancestor in self.lineage(name)

    def nearest(self, name: str) -> Iterator[Term]:
        """The term and then its ancestors, for a fact that children inherit."""
        return (self._terms[each] for each in reversed(self._lineages.get(name, ())))

    def find(self, label: str) -> str | None:
        """The term that the whole of `label` names."""
        return self._labels.get(words_of(label))

    def _resolve(self, label: str) -> str:
        """The term that `label` names or ends in ("Oak dining table 180"); failing that, its own plain words."""
        words = words_of(label)
        if found := self._labels.get(words):
            return found
        head = words[: next((i for i, word in enumerate(words) if i and word in ("with", "for", "w")), len(words))]
        for end in range(len(head), 0, -1):
            for start in range(max(0, end - self.longest), end):
                if found := self._labels.get(head[start:end]):
                    return found
        return " ".join(words) or label

    def _climb(self, title: str, name: str) -> tuple[str, ...]:
        line = [name]
        while (parent := self._terms[line[0]].parent) is not None:
            if parent not in self._terms or parent in line:
                fault = "is its own ancestor" if parent in line else f"is not one of the {title}"
                raise InputError(f'vocabulary, {title}."{line[0]}": its parent "{parent}" {fault}')
            line.insert(0, parent)
        return tuple(line)


class Vocabulary:
    """The built-in names, with any of the user's own laid over them. `extensions` are the texts of TOML files."""

    def __init__(self, extensions: Sequence[str] = ()) -> None:
        self.extensions = tuple(extensions)
        texts = [path.read_text(encoding="utf-8") for path in sorted(_FOLDER.glob("*.toml"))] + list(extensions)
        files = [_read(text, "vocabulary") for text in texts]
        self.fingerprint = hashlib.sha256("\0".join(texts).encode()).hexdigest()[:16]
        self.kinds = Tree("kinds", (file.kinds for file in files))
        self.styles = Tree("styles", (file.styles for file in files))
        self.materials = Tree("materials", (file.materials for file in files))
        self.colors = Tree("colors", (file.colors for file in files))
        self.features = Tree("features", (file.features for file in files))
        self.room_types = Tree("room_types", (file.room_types for file in files))
        self.moods = {name: mood for file in files for name, mood in file.moods.items()}
        self.parts = frozenset(word for file in files for part in file.parts for word in words_of(part))
        """Minor parts, whose material, colour or shape is not the object's."""
        self.unlabelled = frozenset(words_of(label) for file in files for label in file.unlabelled) | {()}
        """Labels that say nothing."""

    @staticmethod
    def load(*paths: str | Path) -> "Vocabulary":
        """The built-in vocabulary, extended by TOML files."""
        texts = []
        for path in paths:
            try:
                texts.append(Path(path).read_text(encoding="utf-8-sig"))
            except (OSError, UnicodeError) as error:
                raise InputError(f"{path}: cannot read this vocabulary: {error}") from None
            _read(texts[-1], str(path))
        return vocabulary_with(tuple(texts))

    def role(self, kind: str) -> Role:
        root = self.kinds.get(self.kinds.root(kind))
        return (root and root.role) or "furniture"

    def usual_size(self, kind: str) -> tuple[float, float, float] | None:
        return next((term.size for term in self.kinds.nearest(kind) if term.size), None)

    def room_type(self, label: str | None) -> str | None:
        return self.room_types.resolve(label) if label and words_of(label) not in self.unlabelled else None


@cache
def vocabulary_with(extensions: tuple[str, ...]) -> Vocabulary:
    """One shared instance for each set of extensions, so that what is cached about it is shared too."""
    return Vocabulary(extensions)


def default_vocabulary() -> Vocabulary:
    return vocabulary_with(())


def _read(text: str, place: str) -> _File:
    try:
        return msgspec.convert(tomllib.loads(text), _File)
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise InputError(f"{place}: {error}") from None


def _merged(old: Term, new: Term) -> Term:
    stated = {field: value for field in Term.__struct_fields__ if (value := getattr(new, field))}
    return msgspec.structs.replace(old, **stated | {"names": old.names + new.names, "labels": old.labels + new.labels})
