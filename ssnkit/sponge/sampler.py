"""Exact draws of the sample mscor, at a cost that depends on neither the samples nor the miRNAs."""

from collections.abc import Sequence
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from ssnkit.checks import require_fit
from ssnkit.compiled import compiled
from ssnkit.errors import InputError
from ssnkit.parallel import Runner, RunOptions, slices
from ssnkit.sponge.variates import fill_normal, to_chi

CHUNK = 2**15
"""Draws in one piece of work, which has its own stream of random numbers."""


def null_mscor(
    covariances: ArrayLike, *, n_samples: int, n_draws: int, seed: int | Sequence[int] = 0, **run: Unpack[RunOptions]
) -> np.ndarray:
    """Draw the mscor that cohorts of a given size would show, without simulating their samples.

    The draws are exact. mscor sees a matrix only through the genes' explained and residual 2 x 2 covariances, H and Σ.
    With N samples and m miRNAs, the residual cross-products are E ~ Wishart(N − 1 − m, Σ). With TᵀT ~ Wishart(N − 1, H)
    and T̃ = T + N(0, Σ) noise, the total ones are T̃ᵀT̃ + Wishart(m − 2, Σ) + E.

    Parameters
    ----------
    covariances
        One covariance matrix of two genes and their miRNAs (genes first), or several, which are used in turn.
    n_samples
        The size of each cohort, at least m + 3.
    n_draws
        How many cohorts to draw.
    seed
        Fixes the draws.
    executor, progress
        Where the work runs (a `concurrent.futures` executor or a Dask client; by default, a thread on each CPU), and
        whether to show a progress bar.

    Returns
    -------
    ndarray
        `n_draws` values of mscor.

    Examples
    --------
    >>> from ssnkit import sponge
    >>> matrices = sponge.null_covariances(n_mirnas=3, cor=0.5)
    >>> draws = sponge.null_mscor(matrices, n_samples=100, n_draws=10_000)
    >>> draws.shape, round(float(draws.std()), 2)
    ((10000,), 0.06)
    """
    matrices = np.asarray(covariances, dtype=float)
    matrices = matrices[None] if matrices.ndim == 2 else matrices
    if matrices.ndim != 3 or not len(matrices) or not matrices.shape[1] == matrices.shape[2] >= 3:
        raise InputError(f"Covariance matrices must have the shape (k, m + 2, m + 2), not {matrices.shape}.")
    m = matrices.shape[1] - 2
    if n_samples < m + 3 or n_draws < 1:
        raise InputError(f"With {m} miRNAs, n_samples must be at least {m + 3}, and n_draws at least 1.")
    require_fit(n_draws, f"{n_draws:,} draws", "Ask for fewer.")
    parts = slices(n_draws, CHUNK)
    chunks = list(zip(parts, np.random.SeedSequence(seed).spawn(len(parts)), strict=True))
    in_turn = np.tile(_factors(matrices), min(n_draws, CHUNK) // len(matrices) + 3)
    runner = Runner((in_turn, len(matrices), int(n_samples), m), **run)
    draws = np.empty(n_draws)
    for part, found in zip(parts, runner.map(_draw, chunks, "Null draws"), strict=True):
        draws[part] = found
    return draws


def _factors(matrices: np.ndarray) -> np.ndarray:
    """Return each matrix's lower Cholesky factors of H and of Σ, as rows (l11, l21, l22) twice."""
    try:
        if not np.allclose(matrices, matrices.mT):
            raise np.linalg.LinAlgError
        whitened = np.linalg.solve(np.linalg.cholesky(matrices[:, 2:, 2:]), matrices[:, 2:, :2])
        explained = whitened.mT @ whitened
        residual = np.linalg.cholesky(matrices[:, :2, :2] - explained)
    except np.linalg.LinAlgError:
        raise InputError("Covariance matrices must be symmetric and positive definite.") from None
    first = np.sqrt(explained[:, 0, 0])
    below = explained[:, 0, 1] / np.where(first > 0, first, np.inf)
    second = np.sqrt(np.maximum(explained[:, 1, 1] - below**2, 0))
    if matrices.shape[1] == 3:  # one miRNA gives H rank one, and T a single row
        below, second = np.where(first > 0, below, second), np.zeros_like(second)
    return np.array([first, below, second, residual[:, 0, 0], residual[:, 1, 0], residual[:, 1, 1]])


def _draw(data: tuple[np.ndarray, int, int, int], chunk: tuple[slice, np.random.SeedSequence]) -> np.ndarray:
    factors, n_matrices, n, m = data
    part, seed = chunk
    rng = np.random.Generator(np.random.SFC64(seed))
    count = part.stop - part.start
    # Bartlett's factor of Wishart(df) has √χ²(df) and √χ²(df − 1) on its diagonal, and a normal below.
    degrees = [n - 1 - m, n - 2 - m, n - 1, n - 2 if m > 1 else 0, m - 2, m - 3]
    variates = np.empty((13, count + count % 2), dtype=np.float32)
    normal, chi = variates[:7], variates[7:]
    n_normal = {1: 3, 2: 6}.get(m, 7)  # fewer miRNAs leave some rows at zero
    needed = [row < n_normal for row in range(7)] + [df > 0 for df in degrees]
    for row, is_needed in zip(variates, needed, strict=True):
        if is_needed:
            fill_normal(rng, row)
        else:
            row.fill(0)
    for row, df in zip(chi, degrees, strict=True):
        if df > 0:
            to_chi(rng, df, row)
    return _mscor(factors, np.uint64(part.start % n_matrices), chi, normal)[:count]


@compiled()
def _mscor(factors: np.ndarray, first: np.uint64, chi: np.ndarray, normal: np.ndarray) -> np.ndarray:
    """Each step adds the cross-products of two rows, (x1, y1) and (x2, y2)."""
    draws = np.empty(chi.shape[1])
    for i in range(len(draws)):
        k = first + np.uint64(i)  # unsigned, so that numba need not allow for a negative index
        h11, h21, h22 = factors[0, k], factors[1, k], factors[2, k]
        s11, s21, s22 = factors[3, k], factors[4, k], factors[5, k]
        x1, y1, y2 = s11 * chi[0, i], s21 * chi[0, i] + s22 * normal[0, i], s22 * chi[1, i]
        xx, xy, yy = x1 * x1, x1 * y1, y1 * y1 + y2 * y2
        pcor = xy / np.sqrt(xx * yy)
        x1 = h11 * chi[2, i] + s11 * normal[1, i]
        y1 = h21 * chi[2, i] + h22 * normal[3, i] + s21 * normal[1, i] + s22 * normal[2, i]
        x2, y2 = s11 * normal[4, i], h22 * chi[3, i] + s21 * normal[4, i] + s22 * normal[5, i]
        xx, xy, yy = xx + x1 * x1 + x2 * x2, xy + x1 * y1 + x2 * y2, yy + y1 * y1 + y2 * y2
        x1, y1, y2 = s11 * chi[4, i], s21 * chi[4, i] + s22 * normal[6, i], s22 * chi[5, i]
        xx, xy, yy = xx + x1 * x1, xy + x1 * y1, yy + y1 * y1 + y2 * y2
        draws[i] = xy / np.sqrt(xx * yy) - pcor
    return draws
