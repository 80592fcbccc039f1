"""Which products have a tag."""

from array import array
from collections import defaultdict
from collections.abc import Iterable
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

Mask = NDArray[np.bool_]


class Tags(Protocol):
    def having_any(self, tags: frozenset[str]) -> Mask:
        """A new array, with an entry for each product."""


class TagList(list[frozenset[str]]):
    """Each product's tags as they are: nothing to build, for the few rooms of one rerank."""

    def having_any(self, tags: frozenset[str]) -> Mask:
        return ~np.fromiter(map(tags.isdisjoint, self), np.bool_, len(self))


class Postings:
    """An inverted index in flat arrays, which a library maps from disk."""

    def __init__(
        self, hashes: NDArray[np.uint64], starts: NDArray[np.int64], products: NDArray[np.int32], count: int
    ) -> None:
        self.hashes, self.starts, self.products, self._count = hashes, starts, products, count

    def having_any(self, tags: frozenset[str]) -> Mask:
        mask = np.zeros(self._count, np.bool_)
        for tag in tags:
            wanted = np.uint64(_hashed(tag))
            at = self.hashes.searchsorted(wanted)
            if at < len(self.hashes) and self.hashes[at] == wanted:
                mask.put(self.products[self.starts[at] : self.starts[at + 1]], True)
        return mask


class PostingsBuilder:
    def __init__(self) -> None:
        self._products: defaultdict[str, array[int]] = defaultdict(lambda: array("i"))
        self._count = 0

    def append(self, tags: Iterable[str]) -> None:
        products, product = self._products, self._count
        for tag in tags:
            products[tag].append(product)
        self._count += 1

    def build(self) -> Postings:
        hashes = np.fromiter(map(_hashed, self._products), np.uint64, len(self._products))
        order, lists = hashes.argsort(), list(self._products.values())
        lists = [lists[i] for i in order.tolist()]
        starts = np.cumsum([0, *map(len, lists)], dtype=np.int64)
        return Postings(hashes[order], starts, np.frombuffer(b"".join(lists), np.int32), self._count)


def _hashed(tag: str) -> int:
    return xxh3_64_intdigest(tag.encode(errors="replace"))
