"""The blocks' share of an edge's sum of squares, in a form that matrix products can give.

That share is Σ_blocks (Σ w)²/size. For a pair it is half of the two squares, which are known already, plus the product
of the partners' weights. A large block is served better as one more column of the basis.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy import sparse

from ssnkit.compiled import compiled
from ssnkit.networks.layout import Rectangle
from ssnkit.networks.rank_one import RankOneNetworks, Side

LARGEST_SMALL, MOST_LARGE = 4, 16


@dataclass(frozen=True)
class Products:
    """Σ factor·w·w′, between the units at `places` within two `groups`."""

    groups: tuple[int, int]
    places: tuple[np.ndarray, np.ndarray]
    factors: np.ndarray


@dataclass(frozen=True)
class BlockSums:
    """The share is `own`·Σw², plus the `products`, plus the squared projections on the first `n_large` columns."""

    own: float
    products: list[Products]
    n_large: int
    columns: np.ndarray
    """By unit: the large blocks' indicators; then, for each of the products, its factors on either side."""


@dataclass(frozen=True)
class GroupTile:
    """One group's edges in a tile. Their weights are z + slope·(e − mean e), with e those of LIONESS."""

    nets: RankOneNetworks
    r: np.ndarray
    z: np.ndarray
    slope: np.ndarray
    total: np.ndarray
    """Σe."""
    projections: dict[int, np.ndarray]
    """Σ factor·(e − mean e), by the number of the side in the plan; absent where all factors are equal."""


def block_sums(blocks: sparse.csr_array, members: list[np.ndarray]) -> BlockSums | None:
    """Plan the sums for groups with these units; None if forming the weights would be cheaper."""
    sizes, n_units = np.diff(blocks.indptr), blocks.shape[1]
    small, large = (blocks[np.flatnonzero(kept)] for kept in (sizes <= LARGEST_SMALL, sizes > LARGEST_SMALL))
    if large.shape[0] > MOST_LARGE:
        return None
    together = sparse.csr_array(small.T @ small)
    shares, counts = np.unique(together.diagonal(), return_counts=True)
    own = float(shares[counts.argmax()])
    together = 2 * sparse.triu(together, 1, "csr") + sparse.diags_array(together.diagonal() - own)
    products, columns = [], list(large.toarray())
    for first, second in [*combinations(range(len(members)), 2), *((g, g) for g in range(len(members)))]:
        found = sparse.coo_array(
            (together if first == second else together + together.T)[members[first]][:, members[second]]
        )
        found.eliminate_zeros()
        if found.nnz:
            products.append(Products((first, second), (found.row, found.col), found.data))
            sides = members[first][found.row], members[second][found.col]
            columns += [np.bincount(units, found.data, n_units) for units in sides]
    return BlockSums(own, products, large.shape[0], np.array(columns).reshape(-1, n_units).T)


def take_products(squares: np.ndarray, tile: Rectangle, plan: BlockSums, groups: list[GroupTile]) -> None:
    """Subtract the plan's products from the squares, in place."""
    zeros = np.zeros(len(squares))
    for number, products in enumerate(plan.products):
        pair = [groups[group] for group in products.groups]
        first, second = (
            (own.r, own.z, own.slope, own.total, own.projections.get(2 * number + side, zeros), float(len(own.nets)))
            for side, own in enumerate(pair)
        )
        rows = _factors(pair[0].nets.left, pair[1].nets.left, tile.rows, products.places)
        columns = _factors(pair[0].nets.right, pair[1].nets.right, tile.columns, products.places)
        crossed = (rows * products.factors) @ columns.transpose(0, 2, 1)
        crossed[0] += (rows[0] @ products.factors)[:, None]
        crossed[0] += columns[0] @ products.factors
        _subtract(squares, tile.flat(crossed), first, second, products.factors.sum())


def _factors(first: Side, second: Side, genes: slice, places: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
    """Return ww′ − 1, wu′, uw′ and uu′, in the terms of `rank_one.py`. A prime marks the partner."""
    return _multiplied(first.d[genes], first.u[genes], second.d[genes], second.u[genes], *places)


@compiled()
def _multiplied(
    d: np.ndarray, u: np.ndarray, d2: np.ndarray, u2: np.ndarray, places: np.ndarray, places2: np.ndarray
) -> np.ndarray:
    factors = np.empty((4, len(d), len(places)))
    for i in range(len(d)):
        for k in range(len(places)):
            p, q = places[k], places2[k]
            factors[0, i, k] = d[i, p] * d2[i, q] + d[i, p] + d2[i, q]
            factors[1, i, k] = (1 + d[i, p]) * u2[i, q]
            factors[2, i, k] = u[i, p] * (1 + d2[i, q])
            factors[3, i, k] = u[i, p] * u2[i, q]
    return factors


@compiled()
def _subtract(squares: np.ndarray, crossed: np.ndarray, first: tuple, second: tuple, count: float) -> None:
    """With x = e − r = (1 − n)·r·(w_i·w_j − 1) + n·u_i·u_j, Σ x·x′ follows from the four products, Σx and Σx′."""
    r, z, slope, total, projection, n = first
    r2, z2, slope2, total2, projection2, n2 = second
    ww, wu, uw, uu = crossed[0], crossed[1], crossed[2], crossed[3]
    gain, gain2, share, share2 = 1 - n, 1 - n2, 1 / n, 1 / n2
    for e in range(len(squares)):
        mean, mean2 = total[e] * share - r[e], total2[e] * share2 - r2[e]
        t, t2 = gain * r[e], gain2 * r2[e]
        x, x2 = projection[e] + count * mean, projection2[e] + count * mean2
        xx = t * (t2 * ww[e] + n2 * wu[e] - x2) + t2 * (n * uw[e] - x) + n * n2 * uu[e]
        centred = xx - mean * x2 - mean2 * projection[e]
        own, other = slope[e], slope2[e]
        squares[e] -= z[e] * (count * z2[e] + other * projection2[e]) + own * (z2[e] * projection[e] + other * centred)
