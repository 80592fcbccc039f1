"""A fixed catalogue of made-up products, and the schemes by which a room chooses among them."""

import tomllib
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from random import Random
from typing import TypeVar

import msgspec
from msgspec import Struct

from cr_refiner.rooms.vocabulary import Tree, default_vocabulary

Chance = Callable[[], float]
T = TypeVar("T")

_PRODUCTS_PER_STYLE = 11
_OFF_STYLE = 0.13
_OFF_FINISH = 0.3


class Product(Struct, frozen=True, gc=False):
    """Its lengths are even numbers of centimetres, so that the centre of its box is a whole one."""

    category: str
    style: str | None
    material: str | None
    color: str
    description: str
    width: int
    height: int
    depth: int
    size: tuple[float, float, float]


class _Finish(Struct):
    label: str
    colors: list[str]


class _Style(Struct):
    weight: int
    hard: list[str]
    soft: list[str]
    colors: list[str]


class _Kind(Struct):
    width: tuple[int, int]
    height: tuple[int, int]
    depth: tuple[int, int]
    finishes: list[str]
    """Names of finishes, where `hard` and `soft` stand for the style's own."""
    details: list[str]
    shapes: list[str] = []
    colors: list[str] = []


class _Range(Struct):
    finishes: dict[str, _Finish]
    styles: dict[str, _Style]
    kinds: dict[str, _Kind]


def one_of(choices: Sequence[T], chance: Chance) -> T:
    return choices[int(chance() * len(choices))]


def between(least: int, most: int, chance: Chance, step: int = 2) -> int:
    return least + step * int(chance() * ((most - least) // step + 1))


class _Catalogue:
    def __init__(self) -> None:
        text = Path(__file__).with_name("range.toml").read_text(encoding="utf-8")
        self._range = msgspec.convert(tomllib.loads(text), _Range)
        self._chance = Random(0).random
        self.styles = self._range.styles
        self.weighted_styles = [name for name, style in self.styles.items() for _ in range(style.weight)]
        self.shelves: dict[tuple[str, ...], list[Product]] = defaultdict(list)
        """Products by (kind), (kind, style) and (kind, style, finish)."""
        for kind in self._range.kinds:
            for style in self._range.styles:
                for _ in range(_PRODUCTS_PER_STYLE):
                    finish, product = self._design(kind, style)
                    for shelf in ((kind,), (kind, style), (kind, style, finish)):
                        self.shelves[shelf].append(product)

    def _design(self, kind_name: str, style_name: str) -> tuple[str, Product]:
        chance, vocabulary = self._chance, default_vocabulary()
        kind, style = self._range.kinds[kind_name], self._range.styles[style_name]
        finish = one_of(kind.finishes, chance)
        finish = one_of({"hard": style.hard, "soft": style.soft}.get(finish, [finish]), chance)
        color = one_of(kind.colors or self._range.finishes[finish].colors or style.colors, chance)
        shape = one_of(kind.shapes or [""], chance)
        width, height, depth = (between(*span, chance) for span in (kind.width, kind.height, kind.depth))
        if shape in ("round", "square"):
            width = depth = (width + 3 * depth) // 8 * 2
        name = " ".join(filter(None, (shape, color if color != "brown" else "", finish, kind_name)))
        description = f"{'An' if name[0] in 'aeiou' else 'A'} {name} with {one_of(kind.details, chance)}."
        labels = _label(vocabulary.kinds, kind_name), _label(vocabulary.styles, style_name)
        material = self._range.finishes[finish].label or None
        size = (width / 100, height / 100, depth / 100)
        return finish, Product(*labels, material, color, description, width, height, depth, size)


def _label(tree: Tree, name: str) -> str:
    return tree[name].labels[0] if name in tree and tree[name].labels else name


_catalogue = cache(_Catalogue)


class Scheme:
    """A room's style and main finish. Most of its furniture follows them, as in a room that someone chose for."""

    def __init__(self, chance: Chance, style_name: str | None = None) -> None:
        catalogue = _catalogue()
        self.chance = chance
        self._shelves = catalogue.shelves
        self._style = style_name or one_of(catalogue.weighted_styles, chance)
        self._finish = one_of(catalogue.styles[self._style].hard, chance)

    def choose(self, kind: str) -> Product:
        roll = self.chance()
        if roll < _OFF_STYLE:
            return one_of(self._shelves[kind,], self.chance)
        in_finish = self._shelves.get((kind, self._style, self._finish)) if roll > _OFF_FINISH else None
        return one_of(in_finish or self._shelves[kind, self._style], self.chance)

    def choose_in(self, kind: str, material: str) -> Product:
        """A product with this material label, in the scheme's style where there is one."""
        shelves = (self._shelves[kind, self._style], self._shelves[kind,])
        fitting = ([product for product in shelf if product.material == material] for shelf in shelves)
        return one_of(next(filter(None, fitting)), self.chance)
