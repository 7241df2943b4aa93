"""PANDA's iteration (Glass et al. 2013), on plain arrays.

The network is held as genes x regulators, in double precision. `dtype` is the precision of the matrix products.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ssnkit.compiled import compiled
from ssnkit.errors import InputError
from ssnkit.networks.symmetric import RATE, Map, Symmetric
from ssnkit.parallel import slices

TOLERANCE, MAX_STEPS = 1e-3, 200


def normalised(matrix: np.ndarray) -> np.ndarray:
    """Return (row z + column z)/√2. Where a row or column is constant, the whole matrix's z stands in."""
    scales = []
    for axis in (1, 0):
        mean, spread = matrix.mean(axis=axis), matrix.std(axis=axis)
        if (flat := spread <= 1e-12 * np.abs(mean)).any():
            mean[flat], spread[flat] = matrix.mean(), (matrix.std(ddof=1) if np.ptp(matrix) else 1.0)
        scales += [mean, 1 / (np.sqrt(2) * spread)]
    return _add_scores(np.ascontiguousarray(matrix), *scales)


def band_height(n_genes: int) -> int:
    """Tall bands multiply faster, but their squares on the diagonal are computed twice over."""
    return int(np.clip(n_genes // 1024 * 64, 128, 512))


def pass_messages(
    motif: np.ndarray, interaction: np.ndarray, z: np.ndarray, dtype: type, each: Map = map
) -> np.ndarray:
    """Return the network, from the normalised motifs and interactions, and expression in columns of unit length."""
    w = motif.copy()
    rounded: np.ndarray = motif.astype(dtype)
    parts = slices(len(w), band_height(len(w)))
    p = Symmetric([slice(0, len(interaction))], [interaction], dtype)
    c = Symmetric(parts, _coexpression(z, parts), dtype)
    of_genes, of_regulators = np.einsum("ji,ji->j", w, w), np.einsum("ji,ji->i", w, w)

    def update(before: np.ndarray, k: int) -> np.ndarray:
        part, totals = parts[k], np.zeros(len(before) + 1)
        by_regulators = rounded[part] @ p.bands[0], p.diagonal, p.squares, of_genes[part]
        by_genes = c.rows_times(k, rounded), c.diagonal[part], c.squares[part], before
        _blend_network(w[part], by_regulators, by_genes, totals)
        return totals

    for step in range(MAX_STEPS):
        totals = sum(each(partial(update, of_regulators), range(len(parts))), np.zeros(w.shape[1] + 1))
        gap, of_regulators = totals[-1] / w.size, totals[:-1]
        if gap <= TOLERANCE:
            return w
        rounded[:] = w
        p.blend(rounded.T, of_regulators, np.exp(2 * RATE * step))
        c.blend(rounded, of_genes, np.exp(2 * RATE * step), each)
    raise InputError(f"PANDA did not converge in {MAX_STEPS} steps. Check that the motif prior is not constant.")


def _coexpression(z: np.ndarray, parts: list[slice]) -> Iterator[np.ndarray]:
    """Yield the bands of the `normalised` correlations. Each row's mean and SD follow from z, with no whole matrix."""
    centre = z.mean(axis=1)
    apart = z - centre[:, None]
    variance = np.einsum("qj,qj->j", z, np.linalg.multi_dot([apart, apart.T, z])) / z.shape[1]
    mean, scale = centre @ z, (2 * np.where(variance > 1e-24, variance, 1.0)) ** -0.5
    for part in parts:
        yield _add_scores(z[:, part].T @ z[:, : part.stop], mean[part], scale[part], mean, scale)


@compiled(fastmath=True)
def _tanimoto(dot: float, first: float, second: float) -> float:
    return dot / np.sqrt(first + second - abs(dot) + 1e-300)


@compiled(fastmath=True)
def _blend_network(w: np.ndarray, by_regulators: tuple, by_genes: tuple, totals: np.ndarray) -> None:
    """Update some genes' weights and squared lengths. `totals` gets the regulators' squared lengths, then the gap."""
    pw, p_diagonal, p_squares, of_genes = by_regulators
    cw, c_diagonal, c_squares, of_regulators = by_genes
    gap = 0.0
    for j in range(len(w)):
        row, length, diagonal, square = w[j], of_genes[j], c_diagonal[j], c_squares[j]
        for i in range(len(row)):
            responsibility = _tanimoto(pw[j, i] + p_diagonal[i] * row[i], p_squares[i], length)
            availability = _tanimoto(cw[j, i] + diagonal * row[i], of_regulators[i], square)
            change = (responsibility + availability) / 2 - row[i]
            gap += abs(change)
            row[i] += RATE * change
        length = 0.0
        for i in range(len(row)):
            totals[i] += row[i] ** 2
            length += row[i] ** 2
        of_genes[j] = length
    totals[-1] = gap


@compiled()
def _add_scores(
    matrix: np.ndarray, row_mean: np.ndarray, row_scale: np.ndarray, column_mean: np.ndarray, column_scale: np.ndarray
) -> np.ndarray:
    scores = np.empty_like(matrix)
    for i in range(matrix.shape[0]):
        for j in range(matrix.shape[1]):
            value = matrix[i, j]
            scores[i, j] = (value - row_mean[i]) * row_scale[i] + (value - column_mean[j]) * column_scale[j]
    return scores
