"""The two rules that call edges. Both count p-values on a grid, so that no list of all pairs is ever needed."""

from collections import defaultdict
from functools import partial

import numpy as np
import pandas as pd
from scipy import special

from ssnkit.fdr import adjusted_from_ranks
from ssnkit.sponge.null import NullModel, cell_of

N_STAGES = 2
"""The links and the pairs each get half of the false discovery rate."""
SMALLEST_P, STEP = 1e-300, 1e-3
"""The default rule's grid: each p-value on it is a thousandth larger than the one before."""


def own_p(pairs: pd.DataFrame, n_samples: float) -> np.ndarray:
    """Return one-sided p-values for mscor > 0, which hold for miRNAs that were chosen elsewhere.

    A small mscor is κ(u² − v²)/2, where u and v are the z-scores with which the miRNAs explain the genes' sum and
    their difference, and κ = (1 − cor²)/N. The delta method divides by se = κ√(u² + v²), and so is as weak as
    Sobel's test of a product. The likelihood ratio gives (u − v)/√2, which is up to √2 times as large.
    """
    cor, mscor, se = (pairs[name].to_numpy(dtype=float) for name in ("cor", "mscor", "se"))
    z = mscor / se
    contrast = np.minimum(2 * np.abs(z) * (1 - cor**2) / (n_samples * se), 1)  # |u² − v²|/(u² + v²)
    return special.ndtr(-z * np.sqrt(2 / (1 + np.sqrt(1 - contrast**2))))


class TwoStages:
    """The default rule. At a level t, the pairs whose links pass t are tested, and those whose own p does are called.

    Each stage lets through about t false calls for each pair that is tested, which estimates the FDR.
    """

    def __init__(self, n_samples: float) -> None:
        self.n_samples = n_samples
        self.grid = np.exp(STEP * np.arange(np.floor(np.log(SMALLEST_P) / STEP), 1))
        self.tested, self.called = np.zeros((2, len(self.grid)), dtype=np.int64)

    def add(self, pairs: pd.DataFrame) -> None:
        """Count some pairs. Those whose p_shared is above FDR/2 may be left out, as they bear on no call."""
        np.add.at(self.tested, self._steps(pairs.p_shared.to_numpy(dtype=float)), 1)
        np.add.at(self.called, self._steps(self._p_value(pairs)), 1)

    def p_values(self, pairs: pd.DataFrame) -> dict[str, np.ndarray]:
        """Call this only once all pairs are counted."""
        p_value = self._p_value(pairs)
        return {"p_value": p_value, "p_adj": self._adjusted()[self._steps(p_value)]}

    def n_called(self, fdr: float) -> int:
        return int(self.called[self._adjusted() < fdr].sum())

    def _p_value(self, pairs: pd.DataFrame) -> np.ndarray:
        return np.maximum(own_p(pairs, self.n_samples), pairs.p_shared.to_numpy(dtype=float))

    def _steps(self, p_values: np.ndarray) -> np.ndarray:
        return np.ceil(np.log(np.maximum(p_values, SMALLEST_P)) / STEP).astype(np.int64) + len(self.grid) - 1

    def _adjusted(self) -> np.ndarray:
        return adjusted_from_ranks(self.grid, self.called.cumsum(), N_STAGES * self.tested.cumsum())


class WithinCells:
    """The published rule. Its p-values are (1 + k)/(1 + draws), so counts of k are enough for an exact BH."""

    def __init__(self, null: NullModel, largest_p: float = 1.0) -> None:
        self.null, self.grid = null, null.n_draws + 1
        self.n_steps = min(int(largest_p * self.grid) + 1, self.grid)
        self._n_pairs: dict[int, int] = defaultdict(int)
        self._counts: dict[int, np.ndarray] = defaultdict(partial(np.zeros, self.n_steps, dtype=np.int64))
        self._adjusted: dict[int, tuple[np.ndarray, np.ndarray]] = {}

    def add(self, pairs: pd.DataFrame) -> None:
        cells, steps = self._places(pairs)
        for cell in np.flatnonzero(np.bincount(cells)).tolist():
            own = steps[cells == cell]
            self._n_pairs[cell] += len(own)
            np.add.at(self._counts[cell], own[own < self.n_steps], 1)

    def p_values(self, pairs: pd.DataFrame) -> dict[str, np.ndarray]:
        """Call this only once all pairs are counted."""
        cells, steps = self._places(pairs)
        adjusted = np.ones(len(steps))
        for cell in np.flatnonzero(np.bincount(cells)).tolist():
            occupied, values = self._bh(cell)
            adjusted[cells == cell] = values[occupied.searchsorted(steps[cells == cell])]
        return {"p_value": (steps + 1) / self.grid, "p_adj": adjusted}

    def n_called(self, fdr: float) -> int:
        called = ((counts, *self._bh(cell)) for cell, counts in self._counts.items())
        return sum(int(counts[occupied[values[:-1] < fdr]].sum()) for counts, occupied, values in called)

    def _places(self, pairs: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        cells = cell_of(pairs.n_mirnas.to_numpy(), pairs.cor.to_numpy(dtype=float))
        return cells, self.null.reaching(cells, pairs.mscor.to_numpy(dtype=float))

    def _bh(self, cell: int) -> tuple[np.ndarray, np.ndarray]:
        if cell not in self._adjusted:
            occupied = np.flatnonzero(self._counts[cell])
            ranks = self._counts[cell][occupied].cumsum()
            values = adjusted_from_ranks((occupied + 1) / self.grid, ranks, self._n_pairs[cell])
            self._adjusted[cell] = occupied, np.append(values, 1)  # for steps beyond those counted
        return self._adjusted[cell]


Tally = TwoStages | WithinCells
