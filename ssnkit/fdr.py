"""False discovery rates by Benjamini and Hochberg (1995)."""

import numpy as np

FDR_LEVEL = 0.05
"""The false discovery rate at which findings are counted, unless another is asked for."""


def benjamini_hochberg(p_values: np.ndarray) -> np.ndarray:
    from statsmodels.stats.multitest import fdrcorrection

    return fdrcorrection(p_values)[1]


def adjusted_from_ranks(p_values: np.ndarray, ranks: np.ndarray, n_tests: float | np.ndarray) -> np.ndarray:
    """The same for tests that were counted and not kept: `ranks` tests reach each of the ascending `p_values`."""
    ratios = np.where(ranks > 0, p_values * n_tests / np.maximum(ranks, 1), 1.0)
    return np.minimum(np.minimum.accumulate(ratios[::-1])[::-1], 1.0)
