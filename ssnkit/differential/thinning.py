"""Give all groups the same counting noise. Fewer reads weaken a correlation, which would pass for rewiring.

Reads are dropped at random, from each gene in the groups that measure it best, until no group measures it better.
"""

import numpy as np
import pandas as pd

from ssnkit import reads
from ssnkit.columns import as_names, lengths, residuals
from ssnkit.parallel import slices


def thinned(table: pd.DataFrame, strata: list[np.ndarray], bases: list[np.ndarray], seed: int) -> pd.DataFrame | None:
    """Return log-CPM with the same noise in each stratum of rows; None if the table's counts are not known.

    `bases` hold each stratum's covariates, whose effects are no part of a gene's signal.
    """
    if (found := reads.counts_of(table)) is None:
        return None
    rivals = rivals_of(found[1], strata)
    depths = found[1][:, None]
    # Draws follow the names, so that the order of samples and genes does not matter.
    rows, columns = (np.argsort(as_names(axis)) for axis in table.axes)
    rng = np.random.default_rng([seed, 2])
    result = np.empty(table.shape)
    for part in slices(len(columns), 2**20 / len(table)):
        counts = found[0][:, columns[part]]
        signals = np.array([_signal(counts[own], depths[own], basis) for own, basis in zip(strata, bases, strict=True)])
        kept = _shares_kept(signals, rivals, depths, strata)
        counts[rows] = rng.binomial(np.rint(counts[rows]).astype(np.int64), kept[rows])
        result[:, columns[part]] = reads.logged(counts, depths * kept)
    return pd.DataFrame(result, table.index, table.columns, copy=False)


def rivals_of(sizes: np.ndarray, strata: list[np.ndarray]) -> np.ndarray:
    """Return strata x rows: the size that a row of the same rank has in each stratum."""
    places = np.empty(len(sizes))
    for rows in strata:
        places[rows] = (pd.Series(sizes[rows]).rank() - 0.5) / len(rows)
    return np.array([np.quantile(sizes[rows], places, method="hazen") for rows in strata])


def _signal(counts: np.ndarray, depths: np.ndarray, basis: np.ndarray) -> np.ndarray:
    """Each gene's ratio of true variance to counting noise, for each read of depth.

    On a log scale, Poisson noise has the variance 1/count. A log-normal gene's true variance and median follow from its
    mean and from the variance that Poisson noise does not explain.
    """
    rates = counts / depths
    df = max(len(counts) - basis.shape[1], 1)
    mean = rates.mean(axis=0) + 0.5 / depths.sum()
    noise = mean * (1 / depths).mean()
    excess = lengths(residuals(rates, basis)) ** 2 / df - noise
    least = noise * np.sqrt(2 / df)  # less cannot be told from none
    variance = np.log1p(np.maximum(excess, least) / mean**2)
    return variance * mean * np.exp(-variance / 2)


def _shares_kept(signals: np.ndarray, rivals: np.ndarray, depths: np.ndarray, strata: list[np.ndarray]) -> np.ndarray:
    weakest = np.min([np.outer(rival, signal) for rival, signal in zip(rivals, signals, strict=True)], axis=0)
    kept = np.empty(weakest.shape)
    for rows, signal in zip(strata, signals, strict=True):
        kept[rows] = weakest[rows] / (depths[rows] * signal)
    return np.minimum(kept, 1.0)
