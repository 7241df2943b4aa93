"""Permutation tests of Pearson networks that never visit an edge.

With the genes standardised within each group as X, and a tested column b of the design, the tested differences of all
correlations are T = Xᵀ·diag(b)·X. A gene's Σ T² needs only X·T, which is (X·Xᵀ)·diag(b)·X: samples² x genes.
"""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import Unpack

import numpy as np

from ssnkit.columns import span, unit
from ssnkit.differential.design import Design, members_of
from ssnkit.differential.rewiring import Rewiring
from ssnkit.memory import give_back
from ssnkit.parallel import Runner, RunOptions, one_blas_thread, slices

Order = np.ndarray | None


def work(n_samples: int, n_genes: int) -> float:
    """The work of one permutation, in the units of the budget."""
    return n_samples * n_genes * (min(n_samples, n_genes) / 10 + 15)


class Regrouping:
    """The rewiring test's normal scores, dealt into groups again. Single precision is ample for sums of squares."""

    def __init__(self, rewiring: Rewiring, genes: Sequence[Hashable] | None = None) -> None:
        self.design, self.gene_model = rewiring.design, rewiring.gene_model
        table = rewiring.tables[0] if genes is None else rewiring.tables[0][genes]
        self.values = np.ascontiguousarray(table.to_numpy(), dtype=np.float32)
        self.shares = 1 / np.bincount(self.design.units)[self.design.units]
        """Each sample's share of its unit, so that every patient weighs the same."""
        self.removed = self._models(self.design.units)
        self.likeness = _likeness(self.values, self.design.units)

    def arranged(self, order: Order) -> tuple[np.ndarray, np.ndarray]:
        """Return X, and the tested columns by sample, after the units have changed places by `order`."""
        design = self.design
        units = design.units if order is None else np.argsort(order)[design.units]
        removed = self._models(units)
        single = removed.astype(np.float32)
        x = self.values - single @ (single.T @ self.values)
        strata = members_of(design.strata[units])
        for rows in strata:
            own, weights = x[rows], (self.shares[rows] / self.shares[rows].sum()).astype(np.float32)
            own /= np.sqrt(np.maximum(np.einsum("q,qi,qi->i", weights, own, own), 1e-20))
            x[rows] = own
        tested = design.basis[units, -design.n_tested :] * self.shares[:, None]
        if not design.levels:  # a spread that grows along the outcome would make every covariance grow
            trend = design.basis[units, -1].astype(np.float32)
            x /= np.sqrt(np.maximum(1 + np.outer(trend, trend @ x**2 / (trend @ trend)), 0.2))
        noise = _noise(tested, span(np.hstack([removed, self.removed])), strata)
        noise *= self.likeness * (_margin(design) if order is None else 1)
        return x, (tested / np.sqrt(noise)).astype(np.float32)

    def _models(self, units: np.ndarray) -> np.ndarray:
        """Return what is regressed out of each group, side by side."""
        columns = []
        for rows in members_of(self.design.groups[units]):
            basis = self.gene_model(rows)
            columns.append(np.zeros((len(units), basis.shape[1])))
            columns[-1][rows] = basis
        return np.hstack(columns)

    def repeated(
        self, statistic: Callable, orders: Sequence[Order], label: str, **run: Unpack[RunOptions]
    ) -> np.ndarray:
        """Return a row of `statistic(x, tested)` for each order."""
        chunks = [orders[part] for part in slices(len(orders), min(50, 1e9 / work(*self.values.shape)))]
        give_back(self.values.size)
        found = np.vstack(list(Runner(self, **run).map(partial(_repeated, statistic=statistic), chunks, label)))
        give_back(self.values.size)
        return found


def _noise(tested: np.ndarray, removed: np.ndarray, strata: list[np.ndarray]) -> np.ndarray:
    """Return the variance of T for independent genes, from which the orthonormal columns `removed` were taken.

    Permuted groups lose other directions than the real ones. That changes T² only a little, but alike in every edge.
    """
    left = 1 - np.einsum("qk,qk->q", removed, removed)
    scaled = tested.copy()
    for rows in strata:
        scaled[rows] /= left[rows].mean()
    shared = [(((removed.T * column) @ removed) ** 2).sum() for column in scaled.T]
    return (2 * left - 1) @ scaled**2 + shared


def _likeness(values: np.ndarray, units: np.ndarray) -> float:
    """How much more T varies because a unit's samples are alike. It sets the scores' scale, and changes no p-value."""
    if units.max() + 1 == len(units):
        return 1.0
    x = unit(values.astype(float))
    squares = [(x[rows] @ x[rows].T / len(rows)) ** 2 for rows in members_of(units)]
    return float(sum(own.sum() for own in squares) / sum(own.trace() for own in squares))


def _margin(design: Design) -> float:
    """In simulations, pairs, ties and heavy tails add up to 0.6/n to the real T². So the real labels pay for that."""
    sizes = np.bincount(design.groups)
    return 1 + 0.6 * float(np.average(1 / sizes, weights=1 / sizes))


def _repeated(regrouping: Regrouping, orders: Sequence[Order], statistic: Callable) -> list[np.ndarray]:
    return [statistic(*regrouping.arranged(order)) for order in orders]


def gene_scores(x: np.ndarray, tested: np.ndarray) -> np.ndarray:
    """Return each gene's mean T² over its edges. It is about 1 for genes that are independent in all groups."""
    total = sum(column @ _influences(x, column) for column in tested.T)
    return np.asarray(total, dtype=float) / (tested.shape[1] * (x.shape[1] - 1))


def score_errors(regrouping: Regrouping, signs: np.ndarray, permuted: np.ndarray) -> np.ndarray:
    """Draw errors that the genes' scores might have, by giving each unit's residual a sign (a wild bootstrap).

    The draws count the variance that noise alone gives twice, so that of the `permuted` scores is taken off once.
    """
    design = regrouping.design
    errors = np.zeros((signs.shape[1], regrouping.values.shape[1]))
    with one_blas_thread():
        x, tested = regrouping.arranged(None)
        for by_unit, by_sample in zip(design.basis.T[-design.n_tested :], tested.T, strict=True):
            columns = design.residuals(signs * by_unit[:, None])[design.units] * regrouping.shares[:, None]
            errors += 2 * columns.T.astype(np.float32) @ _influences(x, by_sample)
    errors /= tested.shape[1] * (x.shape[1] - 1)
    return errors * np.sqrt(np.maximum(1 - permuted.var(axis=0) / np.maximum(errors.var(axis=0), 1e-300), 0.5))


def _influences(x: np.ndarray, column: np.ndarray) -> np.ndarray:
    """Return samples x genes: Σ x_qi·x_qj·T_ij over the other genes j."""
    is_wide = len(x) < x.shape[1]
    found = ((x @ x.T) * column) @ x if is_wide else x @ ((x.T * column) @ x)
    found -= x * np.einsum("q,qi,qi->i", column, x, x)
    found *= x
    return found
