"""Pseudo-values of Fisher's z, made within each group: what the rewiring test compares for Pearson networks.

A group's LIONESS weights e scatter around its correlation r. They are moved to the scale on which the error of
a correlation no longer depends on its size: z(r) + z′(r)·(e − mean e), with z(r) = atanh(λ·(r + c·r·√(1 − r²))).

Ranks weaken a correlation, the more so in a small group; c = 0.4·ln(n)/n undoes that on average (fitted by
simulation, for n from 6 to 300). λ = 1 − 1/(smallest n), as n ranks cannot resolve correlations closer to 1.
Both corrections fade as far as the values have kept their own spacing, which a group's `normality` says.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse

from ssnkit.compiled import compiled
from ssnkit.differential.block_sums import BlockSums, GroupTile, block_sums, take_products
from ssnkit.differential.units import UnitPearson
from ssnkit.networks.base import SampleNetworks
from ssnkit.networks.layout import Rectangle, Tile
from ssnkit.networks.pearson import lioness_pearson
from ssnkit.networks.rank_one import RankOneNetworks


@dataclass(frozen=True)
class Group:
    rows: np.ndarray
    units: np.ndarray
    """The unit of each of these rows."""
    n_fitted: int
    """The coefficients that adjusting the genes took, the mean included."""
    normality: float


class FisherNetworks(SampleNetworks):
    def __init__(self, tables: list[pd.DataFrame], groups: list[Group]) -> None:
        self.members = [np.unique(group.units) for group in groups]
        self.scales = []
        self.parts: list[RankOneNetworks | UnitPearson] = []
        sizes = [len(members) for members in self.members]
        damping = 1 - max(0.002, *((1 - group.normality) / n for group, n in zip(groups, sizes, strict=True)))
        self.damping = damping
        self._planned: tuple[sparse.csr_array, BlockSums | None] | None = None
        for group, n in zip(groups, sizes, strict=True):
            units = np.unique(group.units, return_inverse=True)[1]
            if n < len(units):
                self.parts.append(UnitPearson([table.iloc[group.rows] for table in tables], units))
            else:
                self.parts.append(lioness_pearson(*(table.iloc[group.rows[np.argsort(units)]] for table in tables)))
            self.parts[-1].recipe = replace(self.parts[-1].recipe, tables=())  # frees the group's copy of the data
            correction = rank_correction(n, group.normality)
            # The jackknife overstates a small group's variance.
            variance = (1 - 1.75 / n) * (n - 2) / (n - 1)
            self.scales.append((correction, damping, np.sqrt(variance)))
        self.df_share = 0.7 - 0.2 * np.mean([group.normality for group in groups])
        """Products scatter more than normal values, so their variance is worth only this share of its usual df."""
        self.tail_df = tail_df([max(n - 2 - group.n_fitted, 1) for group, n in zip(groups, sizes, strict=True)])
        super().__init__(pd.RangeIndex(sum(sizes)), self.parts[0].layout, self.parts[0].recipe)

    def correlations(self, z: np.ndarray) -> np.ndarray:
        """Turn mean weights back into correlations. They keep the correction for ranking."""
        return np.clip(np.tanh(z) / self.damping, -1, 1)

    def weights(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        weights = np.empty((len(a), len(self)))
        for rows, part, scale in zip(self.members, self.parts, self.scales, strict=True):
            own = part.weights(a, b)
            z, slope = _fisher(part.pair_correlation(a, b), scale)
            own *= slope
            own += z - own.mean(axis=0)
            weights[:, rows] = own.T
        return weights.T

    def moments(
        self, tile: Tile, basis: np.ndarray, blocks: sparse.csr_array | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        plan = None if blocks is None else self._plan(blocks)
        if not (
            isinstance(tile, Rectangle)
            and (blocks is None or plan is not None)
            and all(part.suits_products(tile, basis, None) for part in self.parts)
        ):
            return super().moments(tile, basis, blocks)
        width = basis.shape[1]
        if plan is not None:
            basis = np.hstack([basis, plan.columns[:, : plan.n_large]])
        sums, squares = np.zeros((basis.shape[1], tile.n_edges)), np.zeros(tile.n_edges)
        groups = []
        for rows, part, scale in zip(self.members, self.parts, self.scales, strict=True):
            own = basis[rows] if plan is None else np.hstack([basis[rows], plan.columns[rows, plan.n_large :]])
            own = own - own.mean(axis=0)
            varying = np.flatnonzero(np.abs(own).max(axis=0) > 1e-12)  # the other columns need no product
            columns = np.column_stack([np.ones(len(rows)), own[:, varying]])
            r, own_sums, own_squares = map(tile.flat, part.product_moments(tile, columns))
            z, slope = _fisher(r, scale)
            _add_group(
                sums,
                squares,
                z=z,
                slope=slope,
                own_sums=own_sums,
                own_squares=own_squares,
                totals=basis[rows].sum(axis=0),
                varying=varying[varying < len(sums)],
                n=len(rows),
            )
            if plan is not None and isinstance(part, RankOneNetworks):
                projections = dict(zip(varying - len(sums), own_sums[1:], strict=True))
                groups.append(GroupTile(part, r, z, slope, own_sums[0], projections))
        if plan is not None:
            squares *= 1 - plan.own
            squares += sums[0] ** 2
            for large in sums[width:]:
                squares -= large**2
            take_products(squares, tile, plan, groups)
        return sums[:width], squares

    def forget(self) -> None:
        for part in self.parts:
            part.forget()

    def _plan(self, blocks: sparse.csr_array) -> BlockSums | None:
        """Every tile comes with the same blocks."""
        if not all(isinstance(part, RankOneNetworks) for part in self.parts):
            return None
        planned = self._planned
        if planned is None or planned[0] is not blocks:
            self._planned = planned = blocks, block_sums(blocks, self.members)
        return planned[1]


def rank_correction(n: int, normality: float) -> float:
    """The c by which a correlation of n normal scores is too weak."""
    return 0.4 * (1 - normality) ** 2 * np.log(n) / n


def tail_df(spare: list[int]) -> float:
    """Return the df at which t has the kurtosis of a difference of z. `spare` is each group's size less three."""
    df = np.array(spare, dtype=float)
    return 4 + 3 * (1 / df).sum() ** 2 / (1 / df**3).sum()


def _fisher(r: np.ndarray, scale: tuple[float, float, float]) -> tuple[np.ndarray, np.ndarray]:
    """Return z(r) and z′(r)."""
    corrected, slope = _corrected(r, *scale)
    return np.arctanh(corrected, out=corrected), slope


@compiled()
def _corrected(r: np.ndarray, c: float, damping: float, inflation: float) -> tuple[np.ndarray, np.ndarray]:
    corrected, slope = np.empty(len(r)), np.empty(len(r))
    for e in range(len(r)):
        corrected[e] = damping * r[e] * (1 + c * np.sqrt(abs(1 - r[e] * r[e])))
        slope[e] = inflation * damping * (1 + c) / (1 - corrected[e] ** 2)
    return corrected, slope


@compiled()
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
