"""How hot loops are compiled."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from numba import njit

Kernel = TypeVar("Kernel", bound=Callable)


def compiled(*, fastmath: bool = False) -> Callable[[Kernel], Kernel]:
    """Compile serially and without the GIL, for `Runner`. NumPy's rule of division lets loops vectorise."""
    jit: Callable = partial(njit, nogil=True, error_model="numpy", fastmath=fastmath)

    def compile_(function: Kernel) -> Kernel:
        try:
            return jit(function, cache=True)
        except RuntimeError:  # neither the package's folder nor the user's can be written to
            return jit(function)

    return compile_
