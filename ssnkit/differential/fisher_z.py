"""Pseudo-values of Fisher's z, made within each group: what the rewiring test compares for Pearson networks.

A group's LIONESS weights e scatter around its correlation r. They are moved to the scale on which the error of
a correlation no longer depends on its size: z(r) + z′(r)·(e − mean e), with z(r) = atanh(λ·(r + c·r·√(1 − r²))).

Ranks weaken a correlation, the more so in a small group; c = 0.4·ln(n)/n undoes that on average (fitted by
simulation, for n from 6 to 300). λ = 1 − 1/(smallest n), as n ranks cannot resolve correlations closer to 1.
"""

from typing import Any

import numpy as np
import pandas as pd

from ssnkit.kernels import kernel
from ssnkit.networks.base import SampleNetworks
from ssnkit.networks.layout import Rectangle, Tile
from ssnkit.networks.pearson import lioness_pearson


class FisherNetworks(SampleNetworks):
    def __init__(self, tables: list[pd.DataFrame], members: list[np.ndarray], n_fitted: list[int]) -> None:
        """`members` are each group's rows, and `n_fitted` the coefficients that adjusting them took."""
        self.members = members
        self.parts = [lioness_pearson(*(table.iloc[rows] for table in tables)) for rows in self.members]
        super().__init__(tables[0].index, self.parts[0].layout, self.parts[0].recipe)
        self.damping = 1 - 1 / min(map(len, self.members))
        # The jackknife takes residuals for independent samples, so it overlooks what covariates have used up.
        self.inflation = [
            np.sqrt((len(rows) - 3) / (len(rows) - 2 - k)) for rows, k in zip(members, n_fitted, strict=True)
        ]

    def weights(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        weights = np.empty((len(a), len(self)))
        for rows, part, inflation in zip(self.members, self.parts, self.inflation, strict=True):
            own = part.weights(a, b)
            z, slope = self._scale(part.pair_correlation(a, b), len(rows), inflation)
            own *= slope
            own += z - own.mean(axis=0)
            weights[:, rows] = own.T
        return weights.T

    def moments(self, tile: Tile, basis: np.ndarray, blocks: Any = None) -> tuple[np.ndarray, np.ndarray]:
        if not all(part.suits_products(tile, basis, blocks) for part in self.parts):
            return super().moments(tile, basis, blocks)
        assert isinstance(tile, Rectangle)
        sums = squares = None
        for rows, part, inflation in zip(self.members, self.parts, self.inflation, strict=True):
            own = basis[rows] - basis[rows].mean(axis=0)
            varying = np.flatnonzero(np.abs(own).max(axis=0) > 1e-12)  # the other columns need no product
            columns = np.column_stack([np.ones(len(rows)), own[:, varying]])
            r, own_sums, own_squares = map(tile.flat, part.product_moments(tile, columns))
            if sums is None or squares is None:
                sums, squares = np.zeros((basis.shape[1], len(r))), np.zeros(len(r))
            z, slope = self._scale(r, len(rows), inflation)
            _add_group(sums, squares, z, slope, own_sums, own_squares, basis[rows].sum(axis=0), varying, len(rows))
        assert sums is not None and squares is not None
        return sums, squares

    def _scale(self, r: np.ndarray, n: int, inflation: float) -> tuple[np.ndarray, np.ndarray]:
        """Return z(r) and z′(r)."""
        corrected, slope = _corrected(r, 0.4 * np.log(n) / n, self.damping, inflation)
        return np.arctanh(corrected, out=corrected), slope


@kernel()
def _corrected(r: np.ndarray, c: float, damping: float, inflation: float) -> tuple[np.ndarray, np.ndarray]:
    corrected, slope = np.empty(len(r)), np.empty(len(r))
    for e in range(len(r)):
        corrected[e] = damping * r[e] * (1 + c * np.sqrt(abs(1 - r[e] * r[e])))
        slope[e] = inflation * damping * (1 + c) / (1 - corrected[e] ** 2)
    return corrected, slope


@kernel()
def _add_group(
    sums: np.ndarray,
    squares: np.ndarray,
    z: np.ndarray,
    slope: np.ndarray,
    own_sums: np.ndarray,
    own_squares: np.ndarray,
    totals: np.ndarray,
    varying: np.ndarray,
    n: int,
) -> None:
    total = own_sums[0]
    for e in range(len(z)):
        squares[e] += n * z[e] ** 2 + slope[e] ** 2 * (own_squares[e] - total[e] ** 2 * (1 / n))
    for k in range(len(totals)):
        row, weight = sums[k], totals[k]
        for e in range(len(z)):
            row[e] += weight * z[e]
    for place, k in enumerate(varying):
        row, own = sums[k], own_sums[place + 1]
        for e in range(len(z)):
            row[e] += slope[e] * own[e]
