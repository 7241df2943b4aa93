"""Make each feature's values normal, so that skew, ties and stray values cannot pass for correlation."""

import numpy as np
import pandas as pd
from scipy import special

from ssnkit.columns import as_names, centred, lengths, residuals

GROSS_MISFIT = 0.15
"""Beyond this, a few values carry the fit. Log-normal values are at about 0.35, and logged expression below 0.1."""


def normal_scores(values: np.ndarray, breaks: np.ndarray | None = None) -> np.ndarray:
    """Replace each column by Blom's normal scores of its ranks. Ties follow `breaks`, else the row order."""
    order = np.argsort(values.T, axis=1) if breaks is None else np.lexsort((breaks.T, values.T), axis=1)
    scores = np.empty(order.shape)
    np.put_along_axis(scores, order, _blom(np.arange(1, len(values) + 1)), axis=1)
    return scores.T


def rank_scores(values: np.ndarray) -> np.ndarray:
    """The same, but tied values stay tied."""
    return _blom(pd.DataFrame(values).rank().to_numpy())


def _blom(ranks: np.ndarray) -> np.ndarray:
    return special.ndtri((ranks - 0.375) / (len(ranks) + 0.25))


def tie_breaks(table: pd.DataFrame, seed: int) -> np.ndarray:
    """Random numbers that follow from the labels, so that the order of samples and genes does not matter."""
    rows, columns = (pd.util.hash_array(as_names(axis)) for axis in table.axes)
    mixed = rows[:, None] * np.uint64(2 * seed + 3) + columns
    return pd.util.hash_array(mixed.ravel()).reshape(mixed.shape)


def scored_residuals(
    table: pd.DataFrame, basis: np.ndarray, ranked_basis: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return each column's residuals from a basis that spans the constant, and their normal scores.

    A slope fitted to skewed or tied values orders the bulk of them by the covariate, alike in every column. So such a
    column becomes normal scores first and is regressed on `ranked_basis`, unless its own scale clearly fits better.
    """
    values = centred(table.to_numpy())
    n = len(table)
    ordered = np.sort(values, axis=0)
    tied = (np.diff(ordered, axis=0) == 0).mean(axis=0)
    breaks = tie_breaks(table, seed) if tied.any() else None
    if basis.shape[1] == 1:
        return values, normal_scores(values, breaks)
    left = residuals(values, basis)
    scores = normal_scores(left, breaks)
    misfits = np.where(tied > 0.1, np.inf, misfit(departures(left, scores)))
    skewed = misfit(departures(ordered, _blom(np.arange(1, n + 1))[:, None])) > GROSS_MISFIT
    odd = np.flatnonzero(skewed | (misfits > normal_misfit(n)[1]))
    ranked = normal_scores(values[:, odd], None if breaks is None else breaks[:, odd])
    ranked_left = residuals(ranked, ranked_basis)

    luck = np.exp((basis.shape[1] + 6) / (2 * n))
    explains_more = lengths(ranked_left) * lengths(values[:, odd]) > luck * lengths(left[:, odd]) * lengths(ranked)
    leaves_no_order = lengths(ranked_basis.T @ scores[:, odd]) ** 2 < 2
    changed = ~(explains_more & leaves_no_order & (misfits[odd] < GROSS_MISFIT))
    left[:, odd[changed]] = ranked_left[:, changed]
    scores[:, odd[changed]] = normal_scores(ranked_left[:, changed])
    return left, scores


def departures(values: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Return how far the centred values lie from their normal scores, once both have a spread of 1."""
    root = np.sqrt(len(values))
    return values * (root / np.maximum(lengths(values), 1e-300)) - scores * (root / lengths(scores))


def misfit(departed: np.ndarray) -> np.ndarray:
    """Each column's mean squared departure, which is nearly 1 − W′ of the Shapiro-Francia test."""
    return np.einsum("qi,qi->i", departed, departed) / len(departed)


def normal_misfit(n: int) -> tuple[float, float]:
    """Return the mean and the 99th percentile of the misfit of n normal values, by Royston's (1993) approximation."""
    u = np.log(n)
    v = np.log(u)
    mean = -1.2725 + 1.0521 * (v - u)
    sd = 1.0308 - 0.26758 * (v + 2 / u)
    return float(np.exp(mean + sd**2 / 2)), float(np.exp(mean + 2.326 * sd))


def normality(misfits: np.ndarray, n: int) -> float:
    """From 0 to 1: how much of the features' misfit is no more than normal values would show."""
    return min(1.0, normal_misfit(n)[0] / max(float(misfits.mean()), 1e-300)) ** 2 if len(misfits) else 0.0


def blended(scores: np.ndarray, departed: np.ndarray, share: float) -> np.ndarray:
    """Move scores back towards the values by this share, but no column further than normal values would lie."""
    limit = np.sqrt(normal_misfit(len(scores))[1] / np.maximum(misfit(departed), 1e-300))
    return scores * (np.sqrt(len(scores)) / lengths(scores)) + departed * np.minimum(share, limit)
