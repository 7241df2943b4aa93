"""Samples that would pass for co-expression: gross outliers, and one sample under two names.

Both are found from the distances between samples. Ranks do not tame them, as they act on every gene at once.
"""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd

from ssnkit.checks import Table, as_table
from ssnkit.columns import some_features, some_labels
from ssnkit.covariates import is_categorical
from ssnkit.errors import InputError, examples
from ssnkit.notes import note
from ssnkit.parallel import slices
from ssnkit.reads import counts_of, logged

FEWEST_FEATURES, FEWEST_SAMPLES = 10, 8
NEIGHBOURS = 5
"""Six samples that are near each other may be a group of their own."""
REMOTE, APART = 2.0, 1.25
"""An outlier's least distance from its neighbours, alone and in a knot. Few features raise both, by their noise."""
MOST_DISTANCES = 25_000_000
"""Beyond 5,000 samples, each is compared with only some of the others."""
DISTANCES_PER_CHUNK = 2**20
LARGEST_SCORE = 6.0
"""No single feature counts for more than so many standard deviations."""
SKEWED = 0.58
"""The share of the typical feature's middle half that lies above its median, in a table that is not logged."""
LEAST_DEPTH = 1 / 20
"""A library with less than this share of the median one's reads has failed."""

Labels: TypeAlias = pd.DataFrame | pd.Series | None


def outliers(genes: Table, *, groups: Labels = None, blocks: pd.Series | None = None) -> pd.Series:
    """Find the samples that lie grossly far from all others, such as failed libraries.

    They are found without labels, from the distances between samples. Where the counts are known, a library with
    less than a twentieth of the typical depth is an outlier too. A table of fewer than 8 samples or 10 varying
    genes has none.

    Parameters
    ----------
    genes
        Expression, samples x genes: a DataFrame, an array or AnnData.
    groups
        One or more columns of the sample table. They can only spare samples: a group that is unusual as a whole
        sets its own standard.
    blocks
        Each sample's patient. A patient's other samples do not count as neighbours.

    Returns
    -------
    Series
        The outliers, worst first, each with its distance from its neighbours (1 is typical).

    Examples
    --------
    >>> import ssnkit
    >>> from ssnkit import datasets
    >>> cohort = datasets.simulate_rewiring(n_genes=30)
    >>> genes = cohort.genes.copy()
    >>> genes.loc["S07"] -= 10
    >>> ssnkit.outliers(genes).index.tolist()
    ['S07']
    """
    return _Distances(as_table(genes), blocks).outliers(groups)


def screen(
    tables: Sequence[pd.DataFrame], *, groups: Labels = None, blocks: pd.Series | None = None, keep: bool = False
) -> pd.Index:
    """Refuse copies of a sample, and return the outliers of any table that are to be left out: none, with `keep`."""
    found = np.zeros(len(tables[0]), dtype=bool)
    for table in tables:
        distances = _Distances(table, blocks)
        distances.refuse_copies()
        found |= table.index.isin(distances.outliers(groups).index)
    return tables[0].index[:0] if keep else tables[0].index[found]


def note_left_out(names: pd.Index) -> None:
    if len(names):
        note(f"Left out gross outliers, such as failed libraries: {examples(names, 20)}. keep_outliers keeps them.")


class _Distances:
    def __init__(self, table: pd.DataFrame, blocks: pd.Series | None) -> None:
        self.samples = table.index
        table = some_features(table)
        self.values, self.depths = table.to_numpy(), None
        if (found := counts_of(table)) is not None:  # a deep library is no outlier
            self.values, self.depths = logged(found[0], found[1][:, None]), found[1]
        self.codes = np.arange(len(table)) if blocks is None else pd.factorize(blocks.loc[self.samples])[0]
        self.others = some_labels(self.samples, max(MOST_DISTANCES // len(table), 100))
        scores = _robust_scores(self.values)
        self.usable = scores.shape[1] >= FEWEST_FEATURES and len(table) >= FEWEST_SAMPLES
        self.noise = 1 / np.sqrt(max(scores.shape[1], 1))
        self.between = self._distances(scores)

    def outliers(self, groups: Labels) -> pd.Series:
        if not self.usable:
            return pd.Series(index=self.samples[:0], dtype=float, name="distance")
        members = _large_groups(groups, self.samples)
        distance = _against_typical(_reach(self.between, len(self.others) // 10), members)
        failed = distance > REMOTE + 3 * self.noise
        # A few samples that stray the same way do harm sooner than one alone.
        reach = _reach(self.between, NEIGHBOURS)
        apart = _against_typical(reach, members) > APART + 3 * self.noise
        failed |= apart & (self.between[:, apart[self.others]] < 0.75 * reach[:, None]).any(axis=1)
        if self.depths is not None:
            failed |= _against_typical(1 / self.depths, members) > 1 / LEAST_DEPTH
        return pd.Series(distance, self.samples, name="distance")[failed].sort_values(ascending=False, kind="stable")

    def refuse_copies(self) -> None:
        """Copies within a block do no harm. Outliers are passed over, as capped scores make them look alike."""
        if not self.usable or not (close := self._close(self.between)).any():
            return
        # Skewed values crowd together at one end, and their ranks do not.
        close &= self._close(self._distances(pd.DataFrame(self.values).rank().to_numpy()))
        close[self.samples.isin(self.outliers(None).index)] = False
        places = sorted({tuple(sorted((a, self.others[b]))) for a, b in np.argwhere(close)})
        if pairs := [f"{self.samples[a]} and {self.samples[b]}" for a, b in places]:
            raise InputError(
                f"Some samples have the same values, or nearly so: {examples(pairs)}. A sample that counts twice "
                "gives false findings. Keep one of each; or, in a comparison of groups, give replicates one name "
                "in a column of the sample table and pass it as blocks."
            )

    def _close(self, between: np.ndarray) -> np.ndarray:
        reach = _reach(between, NEIGHBOURS)
        limits = max(0.02, 0.35 - 1.5 * self.noise) * reach + 1e-4
        close = between <= limits[:, None]
        close &= between <= limits[self.others]
        return close

    def _distances(self, rows: np.ndarray) -> np.ndarray:
        """A sample is infinitely far from itself and its own block, unless that is too large to be a patient."""
        squares = np.einsum("qi,qi->q", rows, rows)
        others = rows[self.others].T
        between = np.empty((len(rows), len(self.others)), dtype=np.float32)  # the largest array of a large study
        for part in slices(len(rows), DISTANCES_PER_CHUNK / len(self.others)):
            between[part] = np.sqrt(np.maximum(squares[part, None] + squares[self.others] - 2 * rows[part] @ others, 0))
            own = self.codes[part, None] == self.codes[self.others]
            between[part][own & (own.mean(axis=1, keepdims=True) <= 0.25)] = np.inf
        between[self.others, np.arange(len(self.others))] = np.inf
        return between


def _robust_scores(values: np.ndarray) -> np.ndarray:
    """Standardise by quartiles. A skewed feature's long side has a scale of its own."""
    quartiles = np.quantile(np.sort(values, axis=0), [0.25, 0.5, 0.75], axis=0)
    varying = quartiles[2] > quartiles[0]
    values, quartiles = values[:, varying], quartiles[:, varying]
    low, middle, high = quartiles
    if varying.any() and values.min() >= 0 and np.median((high - middle) / (high - low)) > SKEWED:
        # Unlogged values leave a failed library no room to be far below the rest.
        least = values.min(axis=0, where=values > 0, initial=np.inf)
        values = np.log(values + least)
        low, middle, high = np.log(quartiles + least)
    scale = np.maximum(np.where(values > middle, high - middle, middle - low), (high - low) / 2) / 0.6745
    return np.clip((values - middle) / scale, -LARGEST_SCORE, LARGEST_SCORE)


def _reach(between: np.ndarray, count: int) -> np.ndarray:
    """How far each sample must reach to find so many neighbours."""
    place = min(max(count, NEIGHBOURS), between.shape[1] // 2) - 1
    parts = slices(len(between), DISTANCES_PER_CHUNK / between.shape[1])
    return np.concatenate([np.partition(between[part], place, axis=1)[:, place].astype(float) for part in parts])


def _against_typical(values: np.ndarray, groups: list[np.ndarray]) -> np.ndarray:
    """Divide by the cohort's median; or by a group's own, where that is clearly larger."""
    middle = np.median(values) or np.inf
    typical = np.full(len(values), middle)
    for rows in groups:
        if (own := np.quantile(values[rows], 0.5, method="lower")) > APART * middle:
            typical[rows] = np.maximum(typical[rows], own)
    return values / typical


def _large_groups(groups: Labels, samples: pd.Index) -> list[np.ndarray]:
    return [
        rows
        for _, column in pd.DataFrame(groups).reindex(samples).items()
        if is_categorical(column)
        for rows in column.groupby(column, observed=True).indices.values()
        if len(rows) > NEIGHBOURS
    ]
