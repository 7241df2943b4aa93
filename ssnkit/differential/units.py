"""Networks with one row for each patient, where a patient has several samples."""

from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import sparse

from ssnkit.columns import as_names, lengths, pair_dots
from ssnkit.compiled import compiled
from ssnkit.differential.design import Design, members_of, unit_means
from ssnkit.differential.thinning import rivals_of
from ssnkit.networks.base import Recipe, SampleNetworks
from ssnkit.networks.layout import Layout, Rectangle
from ssnkit.networks.pearson import PEARSON, lioness_pearson
from ssnkit.networks.rank_one import LARGEST_SAFE_W, MOST_COLUMNS, weighted_products

MOST_PRODUCTS = 6
"""The products of a patient's samples with each other, per sample, beyond which forming the weights is cheaper."""


class UnitPearson(SampleNetworks):
    """LIONESS that leaves out a whole patient. Each patient weighs the same, however many samples they gave."""

    def __init__(self, tables: list[pd.DataFrame], units: np.ndarray) -> None:
        sizes = np.bincount(units)
        super().__init__(pd.RangeIndex(len(sizes)), Layout.of(*tables), Recipe(PEARSON, lioness_pearson, tuple(tables)))
        self.starts = np.concatenate([[0], sizes.cumsum()])
        order = np.argsort(units, kind="stable")
        sides = [self._side(table.to_numpy()[order], np.repeat(1 / (len(sizes) * sizes), sizes)) for table in tables]
        self.left, self.right = sides[0], sides[-1]

    def pair_correlation(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return pair_dots(self.left[0], self.right[0], a, b)

    def weights(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return _pseudo_values(self.left, self.right, self.starts, a, b, self.pair_correlation(a, b)).T

    def suits_products(self, tile: Rectangle, basis: np.ndarray, blocks: sparse.csr_array | None) -> bool:
        sizes = np.diff(self.starts)
        return (
            blocks is None
            and basis.shape[1] <= MOST_COLUMNS
            and sizes @ (sizes + 1) / 2 <= MOST_PRODUCTS * sizes.sum()
            and max(self.left[2][tile.rows].max(), self.right[2][tile.columns].max()) <= LARGEST_SAFE_W
        )

    def product_moments(self, tile: Rectangle, basis: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return r, basisᵀ·e and Σe² as matrices, without forming e. The basis starts with a column of ones.

        As in `rank_one.py`, e = r + (n − 1)·(s − r·t) with t = w_i·w_j − 1. Here s sums u_i·u_j within a patient.
        """
        n, sizes = len(self), np.diff(self.starts)
        (d_i, u_i, wu_i, uu_i), (d_j, u_j, wu_j, uu_j) = (
            self._factors(self.left, tile.rows),
            self._factors(self.right, tile.columns),
        )
        r = self.left[0][tile.rows] @ self.right[0][tile.columns].T
        t = _sums_of_t(d_i, d_j, basis)
        s = weighted_products(u_i, u_j, np.repeat(basis, sizes, axis=0).T)
        tt = _sums_of_t(d_i * (d_i + 2), d_j * (d_j + 2), basis[:, :1])[0] - 2 * t[0]
        squares = (n - 1) ** 2 * (uu_i @ uu_j.T + r * (r * tt - 2 * (wu_i @ wu_j.T - s[0])))
        sums = (n - 1) * (s - r * t)
        squares += r * (n * r + 2 * sums[0])
        return r, sums + r * basis.sum(axis=0)[:, None, None], squares

    @cached_property
    def _partners(self) -> tuple[np.ndarray, np.ndarray]:
        """Every two samples of one patient, and each sample with itself."""
        within = [np.add(np.triu_indices(stop - start), start) for start, stop in pairwise(self.starts)]
        first, second = np.hstack(within)
        return first, second

    def _factors(self, side: tuple[np.ndarray, ...], genes: slice) -> tuple[np.ndarray, ...]:
        """Return w − 1, u, w·u and the products of partners' u. The shift in mean is spread over a patient's u."""
        z, shift, w = (part[genes] for part in side)
        n, sizes = len(self), np.diff(self.starts)
        spread = (np.sqrt(n) - np.sqrt(n - 1)) / np.sqrt(sizes)
        by_sample = np.repeat(w, sizes, axis=1)
        u = (z + np.repeat(shift * spread, sizes, axis=1)) * by_sample
        first, second = self._partners
        return w - 1, u, u * by_sample, u[:, first] * u[:, second] * np.where(first == second, 1, np.sqrt(2))

    def _side(self, values: np.ndarray, shares: np.ndarray) -> tuple[np.ndarray, ...]:
        """Genes in rows: their weighted values; and without each patient, the shift in mean and 1/length."""
        roots = np.sqrt(shares)[:, None]
        z = (values - shares @ values) * roots
        z /= lengths(z)
        shift = np.add.reduceat(z * roots, self.starts[:-1]) / np.sqrt(1 - 1 / len(self))
        left = 1 - np.add.reduceat(z * z, self.starts[:-1]) - shift**2
        return tuple(np.ascontiguousarray(part.T) for part in (z, shift, left**-0.5))


class UnitMeans(SampleNetworks):
    """The mean of each patient's networks, for methods that cannot leave out a patient."""

    def __init__(self, nets: SampleNetworks, units: np.ndarray) -> None:
        super().__init__(pd.RangeIndex(units.max() + 1), nets.layout, nets.recipe)
        self.nets, self.means = nets, unit_means(units)

    def weights(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return self.means @ self.nets.weights(a, b)


def matched_samples(design: Design) -> pd.Index:
    """Return samples such that no group has more of them for each patient than another."""
    most = np.rint(rivals_of(np.bincount(design.units), members_of(design.strata)).min(axis=0))
    place = pd.Series(as_names(design.samples).argsort().argsort()).groupby(design.units).rank().to_numpy()
    return design.samples[place <= most[design.units]]


def by_unit(nets: SampleNetworks, units: np.ndarray) -> SampleNetworks:
    return nets if units.max() + 1 == len(units) else UnitMeans(nets, units)


def _sums_of_t(d_i: np.ndarray, d_j: np.ndarray, basis: np.ndarray) -> np.ndarray:
    """For each column of the basis, sum (1 + d_i)·(1 + d_j) − 1 over the patients."""
    sums = weighted_products(d_i, d_j, basis.T)
    sums += (d_i @ basis).T[:, :, None]
    sums += (d_j @ basis).T[:, None]
    return sums


@compiled(fastmath=True)
def _pseudo_values(
    left: tuple, right: tuple, starts: np.ndarray, a: np.ndarray, b: np.ndarray, r: np.ndarray
) -> np.ndarray:
    n = len(starts) - 1
    weights = np.empty((len(a), n))
    for e in range(len(a)):
        x, x_shift, x_scale = left[0][a[e]], left[1][a[e]], left[2][a[e]]
        y, y_shift, y_scale = right[0][b[e]], right[1][b[e]], right[2][b[e]]
        for patient in range(n):
            without = r[e] - x_shift[patient] * y_shift[patient]
            for q in range(starts[patient], starts[patient + 1]):
                without -= x[q] * y[q]
            weights[e, patient] = n * r[e] - (n - 1) * without * x_scale[patient] * y_scale[patient]
    return weights
