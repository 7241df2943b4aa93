"""Ways in which real expression values depart from the normal distribution."""

import numpy as np
import pandas as pd

from ssnkit.checks import require_choice

DISTRIBUTIONS = ("gaussian", "log-normal", "heavy-tailed", "counts")


def distorted(normal: np.ndarray, distribution: str, rng: np.random.Generator) -> np.ndarray:
    """Turn standard normal samples x features into another distribution with the same dependence.

    "heavy-tailed" is multivariate t on 4 degrees of freedom, so a sample is extreme in all features at once.
    "counts" is log2(1 + Poisson), from features that are mostly zero to ones in the hundreds.
    """
    require_choice(distribution, DISTRIBUTIONS, "distribution")
    if distribution == "log-normal":
        return np.exp(normal)
    if distribution == "heavy-tailed":
        return normal / np.sqrt(rng.chisquare(4, (len(normal), 1)) / 4)
    if distribution == "counts":
        return np.log2(1 + rng.poisson(np.exp(normal + rng.uniform(-1, 6, normal.shape[1]))))
    return normal


def names(prefix: str, count: int) -> pd.Index:
    return pd.Index([f"{prefix}{i + 1:0{len(str(count))}}" for i in range(count)])
