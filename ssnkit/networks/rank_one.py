"""The closed form behind LIONESS-Pearson, SSN, SWEET and BONOBO.

Adding or removing one sample changes a covariance matrix by rank one. With z the centred genes at unit length,
r their correlations, w = 1/√(1 + κz²) and u = z·w, the changed correlation is r_ij·w_i·w_j + κ·u_i·u_j, and

    e(q) = base·r + gain_q·(changed correlation − r)
"""

from functools import cached_property

import numpy as np
from numpy.typing import DTypeLike
from scipy import sparse

from ssnkit.columns import pair_dots
from ssnkit.compiled import compiled
from ssnkit.errors import InputError
from ssnkit.networks.base import Recipe, SampleNetworks
from ssnkit.networks.layout import Layout, Rectangle, Tile

LARGEST_SAFE_W = 30.0
"""Beyond this, one sample carries nearly all of a gene's variance, and expanded squares would lose digits."""
MOST_COLUMNS = 24


class Side:
    """The factors of the rows, or of the columns, as genes x samples. They are made when first needed."""

    def __init__(self, z: np.ndarray, kappa: np.ndarray, background: np.ndarray | None = None) -> None:
        self.z, self.kappa = np.ascontiguousarray(z.T), kappa
        self.background = self.z if background is None else np.ascontiguousarray(background.T)

    @cached_property
    def d(self) -> np.ndarray:
        """w − 1, with its small digits kept."""
        return _excess(self.z, self.kappa)

    @cached_property
    def u(self) -> np.ndarray:
        return self.z * self.d + self.z

    @cached_property
    def unsafe(self) -> np.ndarray:
        return self.d.max(axis=1) > LARGEST_SAFE_W - 1


class RankOneNetworks(SampleNetworks):
    """Networks that keep only the data, and compute the weights that are asked for."""

    def __init__(self, recipe: Recipe, sides: list[Side], *, base: float, gain: np.ndarray) -> None:
        super().__init__(recipe.tables[0].index, Layout.of(*recipe.tables), recipe)
        if self.layout.n_edges == 0:
            raise InputError("A network needs at least 2 genes that vary.")
        self.left, self.right = sides[0], sides[-1]
        self.base, self.gain, self.kappa = base, gain, sides[0].kappa
        self._correlations: dict[DTypeLike, np.ndarray] = {}

    def pair_correlation(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return pair_dots(self.left.background, self.right.background, a, b)

    def weights(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return _pair_weights(
            self.pair_correlation(a, b),
            a,
            b,
            d_left=self.left.d,
            u_left=self.left.u,
            d_right=self.right.d,
            u_right=self.right.u,
            base=self.base,
            gain=self.gain,
            kappa=self.kappa,
        )[:, self._chosen].T

    def moments(
        self, tile: Tile, basis: np.ndarray, blocks: sparse.csr_array | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        if not (isinstance(tile, Rectangle) and self.suits_products(tile, basis, blocks)):
            return super().moments(tile, basis, blocks)
        _, sums, squares = self.product_moments(tile, basis)
        return tile.flat(sums), tile.flat(squares)

    def suits_products(self, tile: Rectangle, basis: np.ndarray, blocks: sparse.csr_array | None) -> bool:
        """Matrix products cost two for each column of the basis, so wide ones are better served by the weights."""
        return (
            blocks is None
            and basis.shape[1] <= MOST_COLUMNS
            and not (self.left.unsafe[tile.rows].any() or self.right.unsafe[tile.columns].any())
        )

    def product_moments(self, tile: Rectangle, basis: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return r, basisᵀ·e and Σe² as matrices, without forming e.

        With t = gain·(d_i·d_j + d_i + d_j) and s = gain·κ·u_i·u_j, e = base·r + r·t + s. All of these are
        of order 1, so nothing of order N² cancels.
        """
        q = self._chosen
        gain, kappa = self.gain[q], self.kappa[q]
        d_i, u_i = self.left.d[tile.rows][:, q], self.left.u[tile.rows][:, q]
        d_j, u_j = self.right.d[tile.columns][:, q], self.right.u[tile.columns][:, q]
        even = bool((gain == gain[0]).all())  # then sums weighted by the gain are the first column's, rescaled
        columns = basis.T * gain if even else np.vstack([basis.T, gain]) * gain
        s = weighted_products(u_i, u_j, columns * kappa)
        ss = ((u_i * gain * kappa) ** 2) @ (u_j * u_j).T
        margins_i, margins_j = (np.vstack([columns @ d.T, (gain * gain) @ (d * d).T]) for d in (d_i, d_j))
        r = self.left.background[tile.rows] @ self.right.background[tile.columns].T
        _combine(
            r,
            s,
            ss,
            dd=weighted_products(d_i, d_j, columns),
            wuwu=((u_i + d_i * u_i) * (gain * gain * kappa)) @ (u_j + d_j * u_j).T,
            margins_i=margins_i,
            margins_j=margins_j,
            g=0 if even else len(columns) - 1,
            scale=gain[0] / basis[0, 0] if even else 1.0,
            totals=basis.sum(axis=0),
            constant=basis[0, 0],
            base=self.base,
            n=len(gain),
        )
        return r, s[: basis.shape[1]], ss

    def forget(self) -> None:
        for side in (self.left, self.right):
            for factor in ("d", "u"):
                vars(side).pop(factor, None)

    @property
    def _chosen(self) -> np.ndarray | slice:
        return slice(None) if np.array_equal(self.chosen, np.arange(len(self.gain))) else self.chosen

    def _matrix(self, q: int, dtype: DTypeLike) -> np.ndarray:
        left, right = self.left, self.right
        if (r := self._correlations.get(dtype)) is None:
            r = (left.background @ right.background.T).astype(dtype, copy=False)
            if r.size <= 2**25:
                self._correlations[dtype] = r
        gain = self.gain[q]
        vectors = (gain * (1 + left.d[:, q]), self.base + gain * left.d[:, q], gain * self.kappa[q] * left.u[:, q])
        matrix = np.empty_like(r)
        _fill_matrix(matrix, r, *(v.astype(dtype) for v in (*vectors, right.d[:, q], right.u[:, q])))
        return matrix

    def _strength(self, by_row: bool) -> np.ndarray:
        """Row sums need no genes x genes matrix, since r = ZᵀZ can be applied one factor at a time."""
        own, other = (self.left, self.right) if by_row else (self.right, self.left)
        r_sum = (own.background @ other.background.sum(axis=0))[:, None]
        r_d = np.linalg.multi_dot([own.background, other.background.T, other.d])
        total = r_d + r_sum  # in place from here, as each term is as large as the data
        total *= own.d
        total += r_d
        total += np.multiply(own.u, self.kappa * other.u.sum(axis=0), out=r_d)
        total *= self.gain
        total += self.base * (r_sum - 1 if self.layout.undirected else r_sum)  # a loop's weight is `base`
        return total[:, self._chosen].T


def weighted_products(left: np.ndarray, right: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return left·diag(w)·rightᵀ for each row w of the weights. One at a time, they need little memory."""
    products = np.empty((len(weights), len(left), len(right)))
    for product, own in zip(products, weights, strict=True):
        np.matmul(left * own, right.T, out=product)
    return products


@compiled()
def _excess(z: np.ndarray, kappa: np.ndarray) -> np.ndarray:
    d = np.empty_like(z)
    for i in range(len(z)):
        for q in range(len(kappa)):
            change = kappa[q] * z[i, q] ** 2
            root = np.sqrt(1 + change)
            d[i, q] = -change / (root * (1 + root))
    return d


@compiled()
def _pair_weights(
    r: np.ndarray,
    a: np.ndarray,
    b: np.ndarray,
    d_left: np.ndarray,
    u_left: np.ndarray,
    d_right: np.ndarray,
    u_right: np.ndarray,
    base: float,
    gain: np.ndarray,
    kappa: np.ndarray,
) -> np.ndarray:
    weights = np.empty((len(r), len(gain)))
    for e in range(len(r)):
        d_i, u_i = d_left[a[e]], u_left[a[e]]
        d_j, u_j = d_right[b[e]], u_right[b[e]]
        out, r_e = weights[e], r[e]
        for q in range(len(gain)):
            out[q] = base * r_e + gain[q] * (r_e * (d_i[q] * d_j[q] + d_i[q] + d_j[q]) + kappa[q] * u_i[q] * u_j[q])
    return weights


@compiled()
def _fill_matrix(
    matrix: np.ndarray,
    r: np.ndarray,
    slope: np.ndarray,
    offset: np.ndarray,
    u_i: np.ndarray,
    d_j: np.ndarray,
    u_j: np.ndarray,
) -> None:
    for i in range(len(r)):
        out, r_i, slope_i, offset_i, u = matrix[i], r[i], slope[i], offset[i], u_i[i]
        for j in range(len(out)):
            out[j] = r_i[j] * (slope_i * d_j[j] + offset_i) + u * u_j[j]


@compiled()
def _combine(
    r: np.ndarray,
    s: np.ndarray,
    ss: np.ndarray,
    dd: np.ndarray,
    wuwu: np.ndarray,
    margins_i: np.ndarray,
    margins_j: np.ndarray,
    g: int,
    scale: float,
    totals: np.ndarray,
    constant: float,
    base: float,
    n: int,
) -> None:
    """Turn `s` into the sums and `ss` into the squares, in place. Column g times `scale` is weighted by the gain.

    `totals` are the sums of the basis's columns, and `constant` is the value of its first. Rows are named before
    each inner loop so that it vectorises.
    """
    for i in range(r.shape[0]):
        r_i, squares, dd_g, s_g, wuwu_i = r[i], ss[i], dd[g, i], s[g, i], wuwu[i]
        own, others = margins_i[-1, i], margins_j[-1]
        for j in range(len(r_i)):
            tt = squares[j] - 2 * scale * dd_g[j] + own + others[j]  # as w² − 1 = −κu²
            squares[j] += r_i[j] * (r_i[j] * tt + 2 * (wuwu_i[j] - scale * s_g[j]))
        for k in range(len(totals)):
            sums, dd_k, own, others, total = s[k, i], dd[k, i], margins_i[k, i], margins_j[k], base * totals[k]
            for j in range(len(r_i)):
                sums[j] += r_i[j] * (dd_k[j] + own + others[j] + total)
        sums, twice = s[0, i], 2 / constant
        for j in range(len(r_i)):
            squares[j] += base * r_i[j] * (twice * sums[j] - n * base * r_i[j])
