"""The empirical Bayes variance prior (Smyth 2004)."""

from dataclasses import dataclass

import numpy as np
from scipy import special


@dataclass(frozen=True)
class VariancePrior:
    """The features' variances are taken to scatter like `variance` x df / χ²(df)."""

    df: float
    variance: float

    def shrink(self, variances: np.ndarray, df: float) -> np.ndarray:
        own = df / (self.df + df)
        return own * variances + (1 - own) * self.variance


def variance_floor(median: float) -> float:
    """Variances of zero would dominate the fit on the log scale."""
    return 1e-5 * (median or 1.0)


def floored(variances: np.ndarray) -> np.ndarray:
    return np.maximum(variances, variance_floor(float(np.median(variances))))


def log_moments(variances: np.ndarray) -> np.ndarray:
    """Return the sums that `fit_variance_prior` needs, from floored variances. Those of several tiles can be added."""
    logs = np.log(variances)
    return np.array([len(logs), logs.sum(), logs @ logs, variances.sum()])


def fit_variance_prior(moments: np.ndarray, df: float) -> VariancePrior:
    """Match the mean and variance of the log variances."""
    n, total, squares, variances = moments
    if n < 2:
        return VariancePrior(0.0, variances)
    excess = (squares - total**2 / n) / (n - 1) - special.polygamma(1, df / 2)
    if excess <= 0:
        return VariancePrior(np.inf, variances / n)
    half = _inverse_trigamma(excess)
    mean = total / n - special.digamma(df / 2) + np.log(df / 2)
    return VariancePrior(2 * half, float(np.exp(mean + special.digamma(half) - np.log(half))))


def _inverse_trigamma(value: float) -> float:
    """Newton's method on 1/ψ′, which is almost linear."""
    x = 0.5 + 1 / value
    for _ in range(100):
        trigamma = special.zeta(2, x)
        step = trigamma * (1 - trigamma / value) / (-2 * special.zeta(3, x))
        x += step
        if abs(step) < 1e-12 * x:
            break
    return float(x)
