"""Hand freed memory back to the system."""

import ctypes
import sys

LARGE_TABLE = 2**21
"""Work on fewer values than this leaves too little behind to be worth the time."""


def give_back(n_values: int) -> None:
    """After work on a table of this size, glibc and Arrow keep hundreds of megabytes that other threads cannot use."""
    if n_values < LARGE_TABLE:
        return
    if arrow := sys.modules.get("pyarrow"):
        arrow.default_memory_pool().release_unused()
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
