"""PANDA's iteration (Glass et al. 2013), on plain arrays.

The two square matrices are symmetric, so only their lower triangles are updated and read.
"""

import numpy as np

from ssnkit.compiled import compiled
from ssnkit.errors import InputError
from ssnkit.parallel import slices

RATE, TOLERANCE, MAX_STEPS = 0.1, 1e-3, 200
BAND = 128


def normalised(matrix: np.ndarray) -> np.ndarray:
    """Return (row z + column z)/√2. Where a row or column is constant, the whole matrix's z stands in."""
    scales = []
    for axis in (1, 0):
        mean, spread = matrix.mean(axis=axis), matrix.std(axis=axis)
        if (flat := spread <= 1e-12 * np.abs(mean)).any():
            mean[flat], spread[flat] = matrix.mean(), (matrix.std(ddof=1) if np.ptp(matrix) else 1.0)
        scales += [mean, 1 / (np.sqrt(2) * spread)]
    return _add_scores(np.ascontiguousarray(matrix), *scales)


def pass_messages(motif: np.ndarray, interaction: np.ndarray, coexpression: np.ndarray) -> np.ndarray:
    """Return the regulators x genes network, from three normalised matrices."""
    w = motif.copy()
    p, c = _Symmetric(interaction), _Symmetric(coexpression)
    for step in range(MAX_STEPS):
        gap = _blend_network(w, p.times(w), c.times(w.T), p.squares, c.squares, *_squared_lengths(w))
        if gap <= TOLERANCE:
            return w
        for matrix, profiles, squares in zip((p, c), (w, w.T), _squared_lengths(w), strict=True):
            matrix.blend(profiles, squares, np.exp(2 * RATE * step))
    raise InputError(f"PANDA did not converge in {MAX_STEPS} steps. Check that the motif prior is not constant.")


class _Symmetric:
    """A symmetric matrix as bands of its lower triangle, each with its whole square on the diagonal."""

    def __init__(self, matrix: np.ndarray) -> None:
        self.parts = slices(len(matrix), BAND)
        self.bands = [matrix[part, : part.stop].copy() for part in self.parts]
        self.squares = np.einsum("ij,ij->i", matrix, matrix)

    def times(self, right: np.ndarray) -> np.ndarray:
        right = np.ascontiguousarray(right)
        product = np.empty(right.shape)
        for part, band in zip(self.parts, self.bands, strict=True):
            np.matmul(band, right[: part.stop], out=product[part])
            product[: part.start] += band[:, : part.start].T @ right[part]
        return product

    def blend(self, profiles: np.ndarray, profile_squares: np.ndarray, growth: float) -> None:
        """Move towards the profiles' similarity, whose diagonal is the others' SD x dimension x `growth`."""
        n = len(profiles)
        profiles = np.ascontiguousarray(profiles)
        totals = np.zeros((3, n))
        for part, band in zip(self.parts, self.bands, strict=True):
            _blend_band(band, profiles[part] @ profiles[: part.stop].T, profile_squares, part.start, *totals)
        mean, mean_square = totals[:2] / max(n - 1, 1)
        target = np.sqrt(np.maximum(mean_square - mean**2, 0)) * n * growth
        self.squares = totals[2]
        for part, band in zip(self.parts, self.bands, strict=True):
            diagonal = np.einsum("ii->i", band[:, part])
            diagonal += RATE * (target[part] - diagonal)
            self.squares[part] += diagonal**2


def _squared_lengths(w: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return np.einsum("ij,ij->i", w, w), np.einsum("ij,ij->j", w, w)


@compiled(fastmath=True)
def _tanimoto(dot: float, first: float, second: float) -> float:
    return dot / np.sqrt(first + second - abs(dot) + 1e-300)


@compiled(fastmath=True)
def _blend_network(
    w: np.ndarray,
    pw: np.ndarray,
    cw: np.ndarray,
    p_squares: np.ndarray,
    c_squares: np.ndarray,
    row_squares: np.ndarray,
    column_squares: np.ndarray,
) -> float:
    gap = 0.0
    wc = np.ascontiguousarray(cw.T)
    for i in range(w.shape[0]):
        for j in range(w.shape[1]):
            responsibility = _tanimoto(pw[i, j], p_squares[i], column_squares[j])
            availability = _tanimoto(wc[i, j], row_squares[i], c_squares[j])
            change = (responsibility + availability) / 2 - w[i, j]
            gap += abs(change)
            w[i, j] += RATE * change
    return gap / w.size


@compiled(fastmath=True)
def _blend_band(
    band: np.ndarray,
    dots: np.ndarray,
    profile_squares: np.ndarray,
    start: int,
    sums: np.ndarray,
    squares: np.ndarray,
    band_squares: np.ndarray,
) -> None:
    """Blend the cells below the diagonal, and add each to the totals of both its row and its column."""
    for row in range(len(band)):
        i, cells, similarity = start + row, band[row], dots[row]
        own = profile_squares[i]
        total = square = band_square = 0.0
        for j in range(i):
            similarity[j] = _tanimoto(similarity[j], own, profile_squares[j])
            cells[j] += RATE * (similarity[j] - cells[j])
        for j in range(i):
            sums[j] += similarity[j]
            squares[j] += similarity[j] ** 2
            total += similarity[j]
            square += similarity[j] ** 2
        for j in range(i):
            band_squares[j] += cells[j] ** 2
            band_square += cells[j] ** 2
        sums[i], squares[i], band_squares[i] = total, square, band_square
        for above in range(row):
            band[above, i] = cells[start + above]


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
