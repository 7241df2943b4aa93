"""LIONESS for any network function: the network is fitted again without each sample, and the weights are stored."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import DTypeLike

from ssnkit.checks import positions, require_fit, require_unique
from ssnkit.errors import InputError
from ssnkit.networks.base import Recipe, SampleNetworks
from ssnkit.networks.layout import Layout
from ssnkit.networks.store import Store, fingerprint
from ssnkit.parallel import Runner, RunOptions, one_blas_thread

Matrix: TypeAlias = pd.DataFrame | np.ndarray
"""What a network function returns: a labelled matrix, or an array of genes x genes."""
Fit = Callable[[int | None], Matrix]
"""Returns the labelled network without the sample at this position, or of all samples."""


@dataclass(frozen=True)
class Without:
    """The `Fit` of a function of a table."""

    function: Callable[[pd.DataFrame], Matrix]
    table: pd.DataFrame

    def __call__(self, q: int | None) -> Matrix:
        return self.function(self.table.copy() if q is None else self.table.drop(self.table.index[q]))


@dataclass(frozen=True)
class Refit:
    """Builds refitted networks from a checked table."""

    method: str
    make_fit: Callable[[pd.DataFrame], Fit]
    out: str | Path | None
    run: RunOptions
    cost_per_pair: float | None = None
    """The work of one fit, for each pair of genes; by default, that of a correlation matrix and its inverse."""

    def __call__(self, table: pd.DataFrame, samples: Iterable[Hashable] | None = None) -> "StoredNetworks":
        wanted = np.arange(len(table)) if samples is None else positions(table.index, list(samples), "samples")
        require_unique(table.index[wanted], "samples")
        with one_blas_thread():
            refits = _Refits(self.make_fit(table), table)
        if self.out is None:
            require_fit(
                len(wanted) * len(refits.whole),
                f"{len(wanted):,} refitted networks of {refits.layout.n_edges:,} edges",
                "Pass out=<folder> to keep them on disk, or use fewer genes.",
            )
            weights = np.empty((len(wanted), len(refits.whole)))
            for row, found in enumerate(Runner(refits, **self.run).map(_Refits.weights, wanted, "Refitting")):
                weights[row] = found
        else:
            store = Store(self.out, fingerprint(table, table.iloc[wanted, :0]), refits.whole, len(wanted))
            weights = self._on_disk(refits, wanted, store)
        n, n_genes = table.shape
        cost = n * (1e7 + n_genes**2 * (self.cost_per_pair or (n + 100 + n_genes / 4) / 2))
        recipe = Recipe(self.method, self._adjusted, (table,), cost, replace(self, out=None, run={}))
        return StoredNetworks(table.index[wanted], refits.layout, recipe, weights)

    def __getstate__(self) -> dict:
        return self.__dict__ | {"run": {}}  # an executor does not travel to workers

    def _adjusted(self, table: pd.DataFrame) -> "StoredNetworks":
        return replace(self, out=self.out and Path(self.out, f"adjusted-{fingerprint(table)[:12]}"))(table)

    def _on_disk(self, refits: "_Refits", wanted: np.ndarray, store: Store) -> np.ndarray:
        rows = np.concatenate([np.flatnonzero(store.done)[:1], np.flatnonzero(~store.done)])
        results = Runner(refits, **self.run).map(_Refits.weights, wanted[rows], "Refitting")
        for row, found in zip(rows, results, strict=True):
            if store.done[row]:  # two functions may agree on the whole cohort, so one refit is compared too
                store.require_same(store.weights[row], found)
            else:
                store.write(row, found)
        return np.asarray(store.weights)


class _Refits:
    def __init__(self, fit: Fit, table: pd.DataFrame) -> None:
        self.fit, self.samples, self.features = fit, table.index, table.columns
        network = self._labelled(fit(None))
        for axis in network.axes:
            require_unique(axis, "labels of the network")
        values = network.to_numpy(dtype=float)
        undirected = network.index.equals(network.columns) and np.allclose(values, values.T, 1e-9, 1e-12, True)
        self.layout = Layout(network.index, network.columns, undirected)
        self.stored = ~np.tri(len(values), k=-1, dtype=bool) if undirected else np.ones(values.shape, dtype=bool)
        self.whole = self._stored_cells(network, "of all samples")

    def weights(self, q: int) -> np.ndarray:
        n = len(self.samples)
        return n * self.whole - (n - 1) * self._stored_cells(self._labelled(self.fit(q)), f"without {self.samples[q]}")

    def _labelled(self, network: Matrix) -> pd.DataFrame:
        if isinstance(network, np.ndarray) and network.shape == (len(self.features),) * 2:
            return pd.DataFrame(network, index=self.features, columns=self.features, copy=False)
        if not isinstance(network, pd.DataFrame):
            raise InputError("The network function must return a labelled DataFrame, or an array of genes x genes.")
        return network

    def _stored_cells(self, network: pd.DataFrame, which: str) -> np.ndarray:
        rows, columns = self.layout.rows, self.layout.columns
        if not (network.index.equals(rows) and network.columns.equals(columns)):
            network = network.reindex(index=rows, columns=columns)
        cells = network.to_numpy(dtype=float)[self.stored]
        if not np.isfinite(cells).all():
            i, j = np.argwhere(self.stored)[np.isfinite(cells).argmin()]
            raise InputError(
                f"The network {which} has no finite weight for {rows[i]} and {columns[j]}. "
                "The function must return a complete matrix, with the same labels every time."
            )
        return cells


class StoredNetworks(SampleNetworks):
    """Weights in memory or on disk: a row per sample, holding its matrix (the upper triangle, if undirected)."""

    def __init__(self, samples: pd.Index, layout: Layout, recipe: Recipe, stored: np.ndarray) -> None:
        super().__init__(samples, layout, recipe)
        self.stored = stored

    def weights(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        a, b = a.astype(np.int64), b.astype(np.int64)
        if self.layout.undirected:
            a, b = np.minimum(a, b), np.maximum(a, b)
            b -= a * (a + 1) // 2
        return self.stored.take(self.chosen[:, None] * self.stored.shape[1] + (a * len(self.layout.columns) + b))

    def _matrix(self, q: int, dtype: DTypeLike) -> np.ndarray:
        shape = len(self.layout.rows), len(self.layout.columns)
        if not self.layout.undirected:
            return self.stored[q].astype(dtype).reshape(shape)
        matrix = np.empty(shape, dtype)
        upper = ~np.tri(shape[0], k=-1, dtype=bool)
        matrix[upper] = matrix.T[upper] = self.stored[q]
        return matrix
