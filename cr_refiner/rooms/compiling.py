"""How the inner loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

_F = TypeVar("_F", bound=Callable[..., Any])

# Callers hand in every array, scratch space too. With no allocation there is no reference counting, which would cost
# more than the loops' own work and double the time to compile.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def kernel(function: _F) -> _F:
    """A loop that Python calls. It is compiled on first use, kept on disk where any folder allows, and frees the GIL."""
    try:
        return cast(_F, numba.njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:  # Neither the install nor the user's cache folder can be written.
        return cast(_F, numba.njit(**_OPTIONS)(function))


def step(function: _F) -> _F:
    """A part of a kernel. Called from Python, it runs as the plain function that it is."""
    return cast(_F, numba.extending.register_jitable(forceinline=True, error_model="numpy", _nrt=False)(function))
