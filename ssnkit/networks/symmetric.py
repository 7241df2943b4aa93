"""PANDA's two square matrices. They are symmetric, so only their lower triangles are held."""

from collections.abc import Callable, Iterable
from functools import partial

import numpy as np

from ssnkit.compiled import compiled

RATE = 0.1
Map = Callable[[Callable, range], Iterable]
"""Like `map`, but perhaps on several threads."""


class Symmetric:
    """Bands of the lower triangle, each with its whole square on the diagonal.

    The diagonal itself grows until it would swamp the other cells' digits. So it is held apart, in double precision,
    and the bands have zeros there.
    """

    def __init__(self, parts: list[slice], bands: Iterable[np.ndarray], dtype: type) -> None:
        self.parts = parts
        self.bands: list[np.ndarray] = []
        self.diagonal, self.squares = np.empty(parts[-1].stop), np.zeros(parts[-1].stop)
        for part, band in zip(parts, bands, strict=True):
            self.squares[part] += np.einsum("ij,ij->i", band, band)
            self.squares[: part.start] += np.einsum("ij,ij->j", band, band)[: part.start]
            self.diagonal[part] = band[:, part].diagonal()
            self.bands.append(band.astype(dtype))
            np.fill_diagonal(self.bands[-1][:, part], 0)

    def rows_times(self, k: int, right: np.ndarray) -> np.ndarray:
        """Multiply the rows of band k by a matrix, leaving out the diagonal."""
        own = self.parts[k]
        product = self.bands[k] @ right[: own.stop]
        for part, band in zip(self.parts[k + 1 :], self.bands[k + 1 :], strict=True):
            product += band[:, own].T @ right[part]
        return product

    def blend(self, profiles: np.ndarray, profile_squares: np.ndarray, growth: float, each: Map = map) -> None:
        """Move towards the profiles' similarity, whose diagonal is the others' SD x dimension x `growth`."""
        n = len(profiles)
        widest_first = range(len(self.parts))[::-1]
        totals = sum(each(partial(self._blend, profiles, profile_squares), widest_first), np.zeros((3, n)))
        mean, mean_square = totals[:2] / max(n - 1, 1)
        self.diagonal += RATE * (np.sqrt(np.maximum(mean_square - mean**2, 0)) * n * growth - self.diagonal)
        self.squares = totals[2] + self.diagonal**2

    def _blend(self, profiles: np.ndarray, profile_squares: np.ndarray, k: int) -> np.ndarray:
        part, totals = self.parts[k], np.zeros((3, len(profiles)))
        _blend_band(self.bands[k], profiles[part] @ profiles[: part.stop].T, profile_squares, part.start, totals)
        return totals


@compiled(fastmath=True)
def _blend_band(band: np.ndarray, dots: np.ndarray, lengths: np.ndarray, start: int, totals: np.ndarray) -> None:
    """Blend the cells below the diagonal, and add each to the totals of both its row and its column."""
    sums, squares, band_squares = totals[0], totals[1], totals[2]
    for row in range(len(band)):
        i, cells, similarity = start + row, band[row], dots[row]
        own = lengths[i] + 1e-300
        total = square = band_square = 0.0
        for j in range(i):
            similarity[j] /= np.sqrt(own + lengths[j] - abs(similarity[j]))
            cells[j] += RATE * (similarity[j] - cells[j])
        for j in range(i):
            value = np.float64(similarity[j])
            sums[j] += value
            squares[j] += value * value
            total += value
            square += value * value
        for j in range(i):
            value = np.float64(cells[j])
            band_squares[j] += value * value
            band_square += value * value
        sums[i], squares[i], band_squares[i] = total, square, band_square
        for above in range(row):
            band[above, i] = cells[start + above]
