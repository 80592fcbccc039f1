"""Lists of strings in flat arrays, which can be mapped from disk and are decoded only when asked for."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Generic, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

_T = TypeVar("_T")


def pack(texts: Iterable[bytes]) -> tuple[NDArray[np.uint8], NDArray[np.int64]]:
    """Their bytes end to end, and where each starts, with the end last."""
    parts = list(texts)
    return np.frombuffer(b"".join(parts), np.uint8), np.cumsum([0, *map(len, parts)], dtype=np.int64)


class Packed(Sequence[_T], Generic[_T]):
    def __init__(self, data: NDArray[np.uint8], starts: NDArray[np.int64], decode: Callable[[bytes], _T]) -> None:
        view, offsets = data.data, starts.data
        self._count = len(starts) - 1
        self.at: Callable[[int], _T] = lru_cache(maxsize=32_768)(
            lambda at: decode(view[offsets[at] : offsets[at + 1]].tobytes())
        )

    def __len__(self) -> int:
        return self._count

    @overload
    def __getitem__(self, at: int) -> _T: ...
    @overload
    def __getitem__(self, at: slice) -> list[_T]: ...
    def __getitem__(self, at: int | slice) -> _T | list[_T]:
        return [self.at(each) for each in range(self._count)[at]] if isinstance(at, slice) else self.at(at)
