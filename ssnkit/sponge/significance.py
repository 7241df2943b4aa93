"""Step C's p-values. They lie on the grid (1 + k)/(1 + draws), so counts of k are enough for an exact BH."""

from collections import defaultdict
from functools import partial

import numpy as np
import pandas as pd
from scipy import special

from ssnkit.checks import require_choice, require_columns
from ssnkit.errors import InputError
from ssnkit.fdr import adjusted_from_ranks
from ssnkit.sponge.null import CELLS, NullModel, cell_of

DEFAULT_RULE = "calibrated"
RULES = (DEFAULT_RULE, "sponge")


def p_values(pairs: pd.DataFrame, null: NullModel, *, method: str = DEFAULT_RULE) -> pd.DataFrame:
    """Test whether each pair's mscor is larger than chance would make it.

    Parameters
    ----------
    pairs
        The table of `interactions`.
    null
        A `null_model` for the same number of samples.
    method
        "sponge" is the published rule: p = (1 + draws ≥ mscor)/(1 + draws), and Benjamini and Hochberg's adjustment
        (BH) within each cell. "calibrated" takes the largest of that p, the pair's own (mscor over its standard error)
        and `p_shared`, and applies BH to all pairs together. It holds the false discovery rate of the whole pipeline,
        which the published rule does not.

    Returns
    -------
    DataFrame
        `pairs` with two more columns: `p_value`, and `p_adj`, which is adjusted for the number of pairs.

    Examples
    --------
    >>> from ssnkit import datasets, sponge
    >>> cohort = datasets.simulate_regulation(n_genes=40, n_mirnas=12, n_candidates=4).cohort(100)
    >>> regulators = sponge.select_mirnas(cohort.genes, cohort.mirnas, cohort.targets)
    >>> pairs = sponge.interactions(cohort.genes, cohort.mirnas, regulators)
    >>> tested = sponge.p_values(pairs, sponge.null_model(n_samples=100, n_draws=10_000))
    >>> list(tested.columns[-2:]), bool(tested.p_adj.min() < 0.05)
    (['p_value', 'p_adj'], True)
    """
    require_choice(method, RULES, "method")
    require_columns(pairs, ["n_mirnas", "cor", "mscor"], "pairs")
    if method == "calibrated" and not {"se", "p_shared"} <= set(pairs.columns):
        raise InputError(
            "The default rule needs the columns se and p_shared of sponge.interactions(), or method='sponge'."
        )
    if pairs.attrs.get("n_samples", null.n_samples) != null.n_samples:
        raise InputError(
            f"The null model is for {null.n_samples} samples, but the pairs rest on {pairs.attrs['n_samples']}. "
            "Pass that as n_samples; each coefficient of a covariate costs one sample."
        )
    n_mirnas, cor, mscor = (pairs[name].to_numpy(dtype=float) for name in ("n_mirnas", "cor", "mscor"))
    if not (np.isfinite(cor + mscor) & (n_mirnas >= 1)).all():
        raise InputError("Every pair needs a finite cor and mscor, and at least one miRNA.")
    own = (
        own_p(mscor, pairs.se.to_numpy(), pairs.p_shared.to_numpy()) if method == "calibrated" else np.zeros(len(mscor))
    )
    cells = cell_of(n_mirnas, cor)
    tally = Tally(null, method)
    steps = tally.steps(cells, mscor, own)
    tally.add(np.bincount(cells, minlength=len(CELLS)), cells, steps)
    return pairs.assign(**tally.p_values(cells, steps))


def own_p(mscor: np.ndarray, se: np.ndarray, p_shared: np.ndarray) -> np.ndarray:
    return np.maximum(special.ndtr(-mscor / se), p_shared)


class Tally:
    """Counts of the pairs at each step of the grid, for each family that BH adjusts together."""

    def __init__(self, null: NullModel, method: str, largest_p: float = 1.0) -> None:
        self.null, self.grid = null, null.n_draws + 1
        self.family = np.arange(len(CELLS)) if method == "sponge" else np.zeros(len(CELLS), dtype=int)
        self.n_steps = min(int(largest_p * self.grid) + 1, self.grid)
        self.n_pairs = np.zeros(len(CELLS), dtype=np.int64)
        self._counts: dict[int, np.ndarray] = defaultdict(partial(np.zeros, self.n_steps, dtype=np.int64))
        self._adjusted: dict[int, tuple[np.ndarray, np.ndarray]] = {}

    def steps(self, cells: np.ndarray, mscor: np.ndarray, own: np.ndarray) -> np.ndarray:
        return np.maximum(self.null.reaching(cells, mscor), np.ceil(own * self.grid).astype(np.int64) - 1)

    def add(self, n_pairs: np.ndarray, cells: np.ndarray, steps: np.ndarray) -> None:
        """Count `n_pairs` tests in each cell. Those not among `cells` and `steps` have a p too large to matter."""
        self.n_pairs += n_pairs
        families = self.family[cells]
        for family in np.flatnonzero(np.bincount(families)).tolist():
            np.add.at(self._counts[family], steps[(families == family) & (steps < self.n_steps)], 1)

    def p_values(self, cells: np.ndarray, steps: np.ndarray) -> dict[str, np.ndarray]:
        """Call this only once all pairs are counted."""
        adjusted, families = np.ones(len(steps)), self.family[cells]
        for family in np.flatnonzero(np.bincount(families)).tolist():
            rows = families == family
            occupied, values = self._bh(family)
            adjusted[rows] = values[occupied.searchsorted(steps[rows])]
        return {"p_value": (steps + 1) / self.grid, "p_adj": adjusted}

    def n_called(self, fdr: float) -> int:
        called = ((counts, *self._bh(family)) for family, counts in self._counts.items())
        return sum(int(counts[occupied[values[:-1] < fdr]].sum()) for counts, occupied, values in called)

    def _bh(self, family: int) -> tuple[np.ndarray, np.ndarray]:
        if family not in self._adjusted:
            occupied = np.flatnonzero(self._counts[family])
            ranks = self._counts[family][occupied].cumsum()
            values = adjusted_from_ranks((occupied + 1) / self.grid, ranks, self.n_pairs[self.family == family].sum())
            self._adjusted[family] = occupied, np.append(values, 1)  # for steps beyond those counted
        return self._adjusted[family]
