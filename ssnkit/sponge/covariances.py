"""Covariance matrices of two genes and their miRNAs in which mscor is exactly zero."""

import numpy as np

from ssnkit.checks import require_fit
from ssnkit.errors import InputError


def null_covariances(*, n_mirnas: int, cor: float, n_matrices: int = 100, seed: int = 0) -> np.ndarray:
    """Draw covariance matrices of two genes and m miRNAs in which mscor is exactly zero.

    The genes' correlation and their partial correlation both equal k = `cor`. In whitened miRNAs, the genes' loadings
    are vectors g_a and g_b. R²_a = |g_a|² ~ Beta(m/2, 2) and their cosine θ ~ Uniform(|k|, 1) are drawn; then

    |g_b| = |k|·|g_a|·(|θ| − √((θ² − k²)(1 − R²_a))) / (k²(1 − R²_a) + θ²R²_a).

    With a single miRNA, θ is 1, R²_a ~ Beta(1/2, 1), and the root takes either sign.

    Parameters
    ----------
    n_mirnas
        The number of miRNAs, m.
    cor
        The correlation of the two genes, between −1 and 1.
    n_matrices
        How many matrices to draw.
    seed
        Fixes the draws.

    Returns
    -------
    ndarray
        The matrices, of shape (n_matrices, m + 2, m + 2). The two genes come first.

    Examples
    --------
    >>> from ssnkit import sponge
    >>> matrices = sponge.null_covariances(n_mirnas=3, cor=0.5, n_matrices=10)
    >>> first = matrices[0]
    >>> matrices.shape, round(float(first[0, 1] / (first[0, 0] * first[1, 1]) ** 0.5), 6)
    ((10, 5, 5), 0.5)
    """
    if n_mirnas < 1 or n_matrices < 1 or not -1 < cor < 1:
        raise InputError("n_mirnas and n_matrices must be at least 1, and cor between -1 and 1.")
    m = n_mirnas
    rng = np.random.default_rng(seed)
    require_fit(4 * n_matrices * (m + 2) ** 2, f"{n_matrices:,} matrices for {m} miRNAs", "Ask for fewer.")
    a, b, cosine = _loadings(rng, m, abs(cor), n_matrices)
    loadings = np.zeros((n_matrices, 2, max(m, 2)))
    loadings[:, 0, 0] = a
    loadings[:, 1, :2] = np.column_stack([np.copysign(b * cosine, cor), b * np.sqrt(1 - cosine**2)])
    noise = rng.normal(size=(n_matrices, m, 2 * m + 2))
    mirnas = noise @ noise.mT / (2 * m + 2)
    orientation = np.linalg.qr(rng.normal(size=(n_matrices, m, m)))[0] * rng.choice([-1, 1], (n_matrices, 1, m))
    cross = loadings[:, :, :m] @ (np.linalg.cholesky(mirnas) @ orientation).mT
    genes = np.broadcast_to([[1, cor], [cor, 1]], (n_matrices, 2, 2))
    scale = rng.uniform(0.5, 2, (n_matrices, m + 2))
    return np.block([[genes, cross], [cross.mT, mirnas]]) * (scale[:, :, None] * scale[:, None, :])


def _loadings(rng: np.random.Generator, m: int, k: float, count: int) -> np.ndarray:
    """Return rows of |g_a|, |g_b| and |θ|."""
    found = np.empty((3, 0))
    while found.shape[1] < count:
        r2 = rng.beta(m / 2, 2 if m > 1 else 1, count)
        cosine, sign = (rng.uniform(k, 1, count), 1) if m > 1 else (np.ones(count), rng.choice([-1, 1], count))
        root = sign * np.sqrt((cosine**2 - k**2) * (1 - r2))
        b = k * np.sqrt(r2) * (cosine - root) / (k**2 * (1 - r2) + cosine**2 * r2)
        # The other root can give pcor = −k; and a gene must keep some variance of its own.
        valid = (k >= np.sqrt(r2) * b * cosine) & (np.maximum(r2, b * b) < 1 - 1e-6)
        found = np.hstack([found, np.array([np.sqrt(r2), b, cosine])[:, valid]])
    return found[:, :count]
