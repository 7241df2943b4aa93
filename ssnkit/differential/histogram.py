"""A fine histogram of F (or t²), which stands in for the statistics of edges that are not kept."""

import numpy as np

from ssnkit.compiled import compiled

BINS = 2**16
MIDDLE = 16.0
"""Half of the bins lie below this value; the rest reach to infinity."""
_LOWER = np.arange(BINS) / BINS
LOWER_EDGES = MIDDLE * _LOWER / (1 - _LOWER)


@compiled()
def bins_of(f: np.ndarray) -> np.ndarray:
    bins = np.empty(len(f), np.uint16)
    for e in range(len(f)):
        bins[e] = np.int32(min(BINS * f[e] / (f[e] + MIDDLE), BINS - 1))
    return bins


@compiled()
def add_counts(counts: np.ndarray, bins: np.ndarray) -> None:
    for place in bins:
        counts[place] += 1


def at_least(counts: np.ndarray) -> np.ndarray:
    """For each bin, the count in it and above."""
    return counts[::-1].cumsum()[::-1]


def median(counts: np.ndarray) -> float:
    return float(LOWER_EDGES[np.searchsorted(counts.cumsum(), counts.sum() / 2 + np.array([0, 0.5]))].mean())
