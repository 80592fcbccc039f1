"""How the inner loops are compiled."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast
from zlib import crc32

import numba

_F = TypeVar("_F", bound=Callable[..., Any])

# Callers hand in every array, scratch space too. With no allocation there is no reference counting, which would cost
# more than the loops' own work and double the time to compile.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_STEPS: set[int] = set()


def kernel(function: _F) -> _F:
    """A loop that Python calls. It is compiled on first use, kept on disk if it can be, and frees the GIL."""
    # Numba renews its cache only when the kernel's own file changes, so the name carries its steps' files too.
    function.__qualname__ += f"_{crc32(b''.join(Path(name).read_bytes() for name in sorted(_files_of(function)))):x}"
    try:
        return cast(_F, numba.njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:  # Neither the install nor the user's cache folder can be written.
        return cast(_F, numba.njit(**_OPTIONS)(function))


def step(function: _F) -> _F:
    """A part of a kernel. Called from Python, it runs as the plain function that it is."""
    _STEPS.add(id(function))
    return cast(_F, numba.extending.register_jitable(forceinline=True, error_model="numpy", _nrt=False)(function))


def _files_of(function: Callable[..., Any]) -> set[str]:
    imported = (f for f in function.__globals__.values() if id(f) in _STEPS and f.__module__ != function.__module__)
    return {function.__globals__["__file__"]}.union(*map(_files_of, imported))
