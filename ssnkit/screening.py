"""Samples that would pass for co-expression: gross outliers, and one sample under two names.

Both are found from the distances between samples. Ranks do not tame them, as they act on every gene at once.
"""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from ssnkit.checks import as_table
from ssnkit.columns import some_features
from ssnkit.covariates import is_categorical
from ssnkit.errors import InputError, examples, warn
from ssnkit.reads import library_sizes

FEWEST_FEATURES, FEWEST_SAMPLES = 10, 8
NEIGHBOURS = 5
"""Six samples that are near each other may be a group of their own."""
REMOTE, APART = 2.0, 1.25
"""An outlier's least distance from its neighbours, alone and in a knot. Few features raise both, by their noise."""
LARGEST_SCORE = 6.0
"""No single feature counts for more than so many standard deviations."""
SKEWED = 0.58
"""The share of the typical feature's middle half that lies above its median, in a table that is not logged."""
LEAST_DEPTH = 1 / 20
"""A library with less than this share of the median one's reads has failed."""

Labels: TypeAlias = pd.DataFrame | pd.Series | None


def outliers(genes: Any, *, groups: Labels = None) -> pd.Series:
    """Return the gross outliers, worst first, each with its distance from its neighbours (1 is typical).

    They are found without labels. `groups`, one or more columns of the sample table, can only spare a sample:
    one that is typical of its own group is no outlier, however unusual that group is.
    """
    return _Distances(as_table(genes)).outliers(groups)


def screen(
    tables: Sequence[pd.DataFrame], *, groups: Labels = None, blocks: pd.Series | None = None, keep: bool = False
) -> pd.Index:
    """Refuse copies of a sample, and return the outliers of any table that are to be left out: none, with `keep`."""
    found = tables[0].index[:0]
    for table in tables:
        distances = _Distances(table)
        distances.refuse_copies(blocks)
        found = found.append(distances.outliers(groups).index).unique()
    return found[:0] if keep else found


def warn_left_out(names: pd.Index) -> None:
    if len(names):
        warn(f"Left out gross outliers, such as failed libraries: {examples(names, 20)}. keep_outliers keeps them.")


class _Distances:
    def __init__(self, table: pd.DataFrame) -> None:
        self.samples, self.libraries = table.index, library_sizes(table)
        self.values = some_features(table).to_numpy()
        scores = _robust_scores(self.values)
        self.n_features = scores.shape[1]
        self.usable = self.n_features >= FEWEST_FEATURES and len(table) >= FEWEST_SAMPLES
        self.between = _distances(scores)

    def outliers(self, groups: Labels) -> pd.Series:
        if not self.usable:
            return pd.Series(index=self.samples[:0], dtype=float, name="distance")
        distance = pd.Series(_remoteness(self.between, len(self.samples) // 10), self.samples, name="distance")
        failed = self._failed(np.arange(len(self.samples)))
        for rows in _large_groups(groups, self.samples):
            if failed[rows].any():
                failed[rows] &= self._failed(rows)
        return distance[failed].sort_values(ascending=False, kind="stable")

    def _failed(self, rows: np.ndarray) -> np.ndarray:
        between, noise = self.between[np.ix_(rows, rows)], 3 / np.sqrt(self.n_features)
        failed = (_remoteness(between, len(rows) // 10) > REMOTE + noise) | _in_knot(between, APART + noise)
        if self.libraries is not None:
            sizes = self.libraries[0][rows]
            failed |= sizes < LEAST_DEPTH * np.median(sizes)
        return failed

    def refuse_copies(self, blocks: pd.Series | None) -> None:
        """Copies within a block do no harm. Outliers are passed over, as capped scores make them look alike."""
        if not self.usable:
            return
        close = self._close(self.between)
        if close.any():  # skewed values crowd together at one end, and their ranks do not
            close &= self._close(_distances(pd.DataFrame(self.values).rank().to_numpy()))
            close[self.samples.isin(self.outliers(None).index)] = False
        if blocks is not None:
            codes = pd.factorize(blocks.loc[self.samples])[0]
            close &= codes[:, None] != codes
        if pairs := [f"{self.samples[a]} and {self.samples[b]}" for a, b in np.argwhere(close)]:
            raise InputError(
                f"Some samples have the same values, or nearly so: {examples(pairs)}. A sample that counts twice "
                "gives false findings. Keep one of each; or, in a comparison of groups, give replicates one name "
                "in a column of the sample table and pass it as blocks."
            )

    def _close(self, between: np.ndarray) -> np.ndarray:
        usual = _reach(between, NEIGHBOURS)
        limit = max(0.02, 0.35 - 1.5 / np.sqrt(self.n_features))
        return np.triu(between <= limit * np.minimum.outer(usual, usual) + 1e-4, k=1)


def _distances(rows: np.ndarray) -> np.ndarray:
    products = rows @ rows.T
    squares = products.diagonal()
    return np.sqrt(np.maximum(squares[:, None] + squares - 2 * products, 0))


def _robust_scores(values: np.ndarray) -> np.ndarray:
    """Standardise by quartiles. A skewed feature's long side has a scale of its own."""
    quartiles = np.quantile(np.sort(values, axis=0), [0.25, 0.5, 0.75], axis=0)
    varying = quartiles[2] > quartiles[0]
    values, quartiles = values[:, varying], quartiles[:, varying]
    low, middle, high = quartiles
    if varying.any() and values.min() >= 0 and np.median((high - middle) / (high - low)) > SKEWED:
        # Unlogged values leave a failed library no room to be far below the rest.
        values, (low, middle, high) = np.log(values + high / 100), np.log(quartiles + high / 100)
    scale = np.maximum(np.where(values > middle, high - middle, middle - low), (high - low) / 2) / 0.6745
    return np.clip((values - middle) / scale, -LARGEST_SCORE, LARGEST_SCORE)


def _reach(between: np.ndarray, count: int) -> np.ndarray:
    """How far each sample must reach to find so many neighbours."""
    count = min(max(count, NEIGHBOURS), len(between) // 2)
    return np.partition(between, count, axis=1)[:, count]


def _remoteness(between: np.ndarray, count: int) -> np.ndarray:
    reach = _reach(between, count)
    return reach / (np.median(reach) or np.inf)


def _in_knot(between: np.ndarray, limit: float) -> np.ndarray:
    """A few samples that stray the same way do harm sooner than one alone."""
    apart = _remoteness(between, NEIGHBOURS) > limit
    near = between < 0.75 * _reach(between, NEIGHBOURS)[:, None]
    return apart & (near[:, apart].sum(axis=1) > 1)


def _large_groups(groups: Labels, samples: pd.Index) -> list[np.ndarray]:
    columns = pd.DataFrame(groups).reindex(samples)
    found = [
        rows
        for _, column in columns.items()
        if is_categorical(column)
        for rows in column.groupby(column, observed=True).indices.values()
    ]
    return [rows for rows in found if len(rows) > NEIGHBOURS]
