"""The symbol for each kind of furniture, as SVG paths in centimetres about its centre, with its front downward."""

import math
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Literal

Tone = Literal["body", "light", "dark", "linen", "line", "faint", "dashed"]
"""How a path is painted: the first four are filled, from the piece's colour."""
Stroke = tuple[Tone, str]
Symbol = Callable[[float, float], Iterator[Stroke]]


def _rect(x: float, y: float, w: float, h: float, radius: float = 0) -> str:
    """By its centre."""
    r = min(radius, w / 2, h / 2)
    if r <= 0:
        return f"M{x - w / 2:.1f} {y - h / 2:.1f}h{w:.1f}v{h:.1f}h{-w:.1f}z"
    across, down, n, arc = f"{w - 2 * r:.1f}", f"{h - 2 * r:.1f}", f"{r:.1f}", f"a{r:.1f} {r:.1f} 0 0 1 "
    return (
        f"M{x - w / 2 + r:.1f} {y - h / 2:.1f}h{across}{arc}{n} {n}v{down}{arc}-{n} {n}"
        f"h-{across}{arc}-{n}-{n}v-{down}{arc}{n}-{n}z"
    )


def _oval(x: float, y: float, w: float, h: float) -> str:
    arc = f"a{w / 2:.1f} {h / 2:.1f} 0 0 1 "
    return f"M{x - w / 2:.1f} {y:.1f}{arc}{w:.1f} 0{arc}{-w:.1f} 0z"


def _line(x0: float, y0: float, x1: float, y1: float) -> str:
    return f"M{x0:.1f} {y0:.1f}L{x1:.1f} {y1:.1f}"


def _parts(length: float, each: float, most: int = 40) -> list[tuple[float, float]]:
    """The centres and lengths of equal parts about `each` long."""
    count = max(1, min(most, round(length / each)))
    return [((n + 0.5) * length / count - length / 2, length / count) for n in range(count)]


def _bed(w: float, d: float) -> Iterator[Stroke]:
    head, fold = -d / 2, -d / 2 + d * 0.3
    yield "body", _rect(0, 0, w, d, 4)
    yield "dark", _rect(0, head + d * 0.022, w, d * 0.044, 2)
    yield "linen", _rect(0, d * 0.02, w * 0.93, d * 0.91, 5)
    pillows = _parts(w * 0.88, 78, most=2)
    yield "linen", "".join(_rect(x, head + d * 0.165, wide * 0.86, d * 0.15, 9) for x, wide in pillows)
    yield "body", _rect(0, fold + d * 0.345, w * 0.97, d * 0.69, 5)
    yield "light", _rect(0, fold + d * 0.055, w * 0.97, d * 0.11, 3)


def _sofa(w: float, d: float) -> Iterator[Stroke]:
    arm, back = min(17, w * 0.16), min(22, d * 0.25)
    yield "body", _rect(0, -d * 0.02, w, d * 0.96, 10)
    seats = _parts(w - 2 * arm, 68)
    yield "light", "".join(_rect(x, back / 2, wide, d - back, 6) for x, wide in seats)
    yield "body", "".join(_rect(x, -d / 2 + back, wide * 0.94, back * 0.7, 7) for x, wide in seats)


def _corner_sofa(w: float, d: float) -> Iterator[Stroke]:
    if d < 125 or w < 170:
        yield from _sofa(w, d)
        return
    run, arm, back = 92, 16, 22
    (first, wide), *others = _parts(w - 2 * arm, 78)
    yield "body", _rect(0, (run - d) / 2 - 2, w, run - 4, 10)
    seats = "".join(_rect(x, (run + back - d) / 2, wide, run - back, 6) for x, _ in others)
    yield "light", seats + _rect(first, back / 2, wide, d - back, 6)
    yield "body", "".join(_rect(x, -d / 2 + back, wide * 0.94, 15, 7) for x in (first, *(x for x, _ in others)))


def _chair(w: float, d: float) -> Iterator[Stroke]:
    yield "light", _rect(0, d * 0.04, w * 0.94, d * 0.92, w * 0.22)
    yield "body", _rect(0, -d * 0.4, w, d * 0.2, d * 0.1)


def _cushion(w: float, d: float) -> Iterator[Stroke]:
    yield "body", _rect(0, 0, w, d, min(w, d) * 0.25)
    yield "faint", _rect(0, 0, w - min(w, d) * 0.25, d - min(w, d) * 0.25, min(w, d) * 0.15)


def _slab(w: float, d: float) -> Iterator[Stroke]:
    yield "body", _rect(0, 0, w, d, 2.5)


def _disc(w: float, d: float) -> Iterator[Stroke]:
    yield "body", _oval(0, 0, w, d)
    yield "faint", _oval(0, 0, w - min(8, w / 4), d - min(8, d / 4))


def _cabinet(w: float, d: float) -> Iterator[Stroke]:
    front = min(5, d / 5)
    yield "body", _rect(0, 0, w, d)
    yield "light", "".join(_rect(x, (d - front) / 2, wide, front) for x, wide in _parts(w, 52))


def _wardrobe(w: float, d: float) -> Iterator[Stroke]:
    yield from _cabinet(w, d)
    lean = [3 * (n % 3 - 1) for n in range(40)]
    hangers = (
        _line(x + tilt, -d * 0.36, x - tilt, d * 0.26) for (x, _), tilt in zip(_parts(w * 0.9, 13), lean, strict=False)
    )
    yield "faint", _line(-w / 2, -d * 0.05, w / 2, -d * 0.05) + "".join(hangers)


def _shelves(w: float, d: float) -> Iterator[Stroke]:
    yield "body", _rect(0, 0, w, d)
    yield "light", "".join(_rect(x, d * 0.05, wide * 0.9, d * 0.74) for x, wide in _parts(w * 0.97, 42))


def _rug(w: float, d: float) -> Iterator[Stroke]:
    yield "light", _rect(0, 0, w, d, 1)
    yield "faint", _rect(0, 0, w - min(w, d) * 0.12, d - min(w, d) * 0.12)


def _plant(w: float, d: float) -> Iterator[Stroke]:
    whorls: tuple[tuple[Tone, float, float], ...] = (("body", 0.5, 0.0), ("light", 0.36, math.pi / 7))
    for tone, reach, first in whorls:
        leaves = []
        for n in range(7):
            angle = first + n * 2 * math.pi / 7
            left, tip, right = (
                f"{w * reach * far * math.cos(angle + aside):.1f} {d * reach * far * math.sin(angle + aside):.1f}"
                for aside, far in ((-0.55, 0.75), (0, 1), (0.55, 0.75))
            )
            leaves.append(f"M0 0Q{left} {tip}Q{right} 0 0z")
        yield tone, "".join(leaves)


def _lamp(w: float, d: float) -> Iterator[Stroke]:
    across = min(w, d)
    yield "light", _oval(0, 0, across, across)
    yield "line", _bulb(across * 0.2)


def _ceiling_light(w: float, d: float) -> Iterator[Stroke]:
    yield "dashed", _oval(0, 0, w, d) if max(w, d) < 1.4 * min(w, d) else _rect(0, 0, w, d, min(w, d) / 2)
    yield "line", _bulb(5)


def _bulb(radius: float) -> str:
    ray = radius * 1.7
    return _oval(0, 0, 2 * radius, 2 * radius) + _line(-ray, 0, ray, 0) + _line(0, -ray, 0, ray)


def _basin(w: float, d: float) -> Iterator[Stroke]:
    rim = min(w, d) * 0.2
    yield "body", _rect(0, 0, w, d, 4)
    yield "linen", _rect(0, 0, w - rim, d - rim, min(w, d) * 0.35)


def _toilet(w: float, d: float) -> Iterator[Stroke]:
    yield "linen", _oval(0, d * 0.12, w * 0.9, d * 0.76)
    yield "body", _rect(0, -d * 0.36, w, d * 0.28, 4)


def _crossed(w: float, d: float) -> Iterator[Stroke]:
    yield "body", _rect(0, 0, w, d, 2)
    yield "faint", _line(-w / 2, -d / 2, w / 2, d / 2) + _line(w / 2, -d / 2, -w / 2, d / 2)


def _veins(w: float, d: float) -> str:
    def at(x: float, y: float) -> str:
        return f"{x * w:.1f} {y * d:.1f}"

    return (
        f"M{at(-0.38, 0.16)}Q{at(-0.2, 0.14)} {at(-0.1, -0.04)}T{at(0.2, -0.34)}M{at(-0.1, -0.04)}"
        f"Q{at(0.1, 0.06)} {at(0.36, -0.08)}M{at(-0.08, 0.33)}Q{at(0.06, 0.2)} {at(0.26, 0.2)}"
    )


def _glints(w: float, d: float) -> str:
    step = min(w, d) * 0.09
    return "".join(
        _line(n * step - w * 0.3, step - d * 0.15, (n + 2) * step - w * 0.3, -step - d * 0.15) for n in (0, 1)
    )


_SYMBOLS: dict[str, Symbol] = {
    "bed": _bed, "daybed": _sofa, "sofa": _sofa, "L-shaped sofa": _corner_sofa, "armchair": _sofa, "chair": _chair,
    "bean bag": _disc, "stool": _cushion, "bar stool": _disc, "bench": _cushion, "round end table": _disc,
    "storage": _cabinet, "counter": _cabinet, "wardrobe": _wardrobe, "bookcase": _shelves, "shelf": _shelves,
    "rug": _rug, "plant": _plant, "planter": _disc, "vase": _disc, "lamp": _lamp, "bathtub": _basin, "sink": _basin,
    "toilet": _toilet, "shower": _crossed, "appliance": _crossed,
}  # fmt: skip
_MAY_BE_ROUND = frozenset({_slab, _cushion, _cabinet})
_TEXTURES = {"material:marble": _veins, "material:glass": _glints}
_TELLING_TAGS = frozenset({"word:round", "word:oval", *_TEXTURES})


def symbol(lineage: tuple[str, ...], tags: frozenset[str], width: float, depth: float, overhead: bool) -> list[Stroke]:
    """The strokes for a piece `width` by `depth` metres, whose kind has this line of ancestors."""
    return _strokes(lineage, tags & _TELLING_TAGS, max(2, round(width * 100)), max(2, round(depth * 100)), overhead)


@lru_cache(maxsize=4_096)
def _strokes(lineage: tuple[str, ...], tags: frozenset[str], w: int, d: int, overhead: bool) -> list[Stroke]:
    if overhead:
        return list(_ceiling_light(w, d)) if "lamp" in lineage else [("dashed", _rect(0, 0, w, d))]
    draw = next((_SYMBOLS[kind] for kind in reversed(lineage) if kind in _SYMBOLS), _slab)
    # A description may call a long sideboard's knobs round, so the box must agree.
    is_round = "word:round" in tags and max(w, d) < 1.2 * min(w, d)
    if draw in _MAY_BE_ROUND and (is_round or ("word:oval" in tags and draw is _slab)):
        draw = _disc
    strokes = list(draw(w, d))
    if draw in _MAY_BE_ROUND or draw is _disc:
        strokes += [("faint", texture(w, d)) for tag, texture in _TEXTURES.items() if tag in tags]
    return strokes
