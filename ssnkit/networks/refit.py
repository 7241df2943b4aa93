"""LIONESS for any network function: the network is fitted again without each sample, and the weights are stored."""

import shutil
import tempfile
import threading
import weakref
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import DTypeLike

from ssnkit.checks import positions, require_fit, require_unique
from ssnkit.errors import InputError
from ssnkit.networks.base import Recipe, SampleNetworks
from ssnkit.networks.layout import Layout
from ssnkit.networks.store import Rows, Store, fingerprint
from ssnkit.parallel import Runner, RunOptions, one_blas_thread

Matrix: TypeAlias = pd.DataFrame | np.ndarray
"""What a network function returns: a labelled matrix, or an array of genes x genes."""
Fit = Callable[[int | None], Matrix]
"""Returns the labelled network without the sample at this position, or of all samples."""
_TURN = threading.Lock()  # permutations build networks on several threads at once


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
    dtype: type = np.float64
    in_turn: bool = False
    """Whether fits are so large that they run one by one. Each is then given the threads, as a second argument."""
    most_in_memory: float = np.inf
    """With no `out`, weights of more bytes than this go to a temporary folder."""

    def __call__(self, table: pd.DataFrame, samples: Iterable[Hashable] | None = None) -> "StoredNetworks":
        wanted = np.arange(len(table)) if samples is None else positions(table.index, list(samples), "samples")
        require_unique(table.index[wanted], "samples")
        fit: Callable = self.make_fit(table)
        with _TURN if self.in_turn else nullcontext():
            with one_blas_thread():
                refits = _Refits(partial(fit, threads=self.run.get("executor")) if self.in_turn else fit, table)
            n_bytes = len(wanted) * len(refits.whole) * np.dtype(self.dtype).itemsize
            if self.out is None and n_bytes <= self.most_in_memory:
                weights: np.ndarray | Rows = self._in_memory(refits, wanted)
            else:
                weights = self._on_disk(refits, wanted, inputs_of(table, wanted))
        n, n_genes = table.shape
        cost = n * (1e7 + n_genes**2 * (self.cost_per_pair or (n + 100 + n_genes / 4) / 2))
        recipe = Recipe(self.method, self._adjusted, (table,), cost, replace(self, out=None, run={}))
        return StoredNetworks(table.index[wanted], refits.layout, recipe, weights)

    def __getstate__(self) -> dict:
        return self.__dict__ | {"run": {}}  # an executor does not travel to workers

    def _adjusted(self, table: pd.DataFrame) -> "StoredNetworks":
        return replace(self, out=self.out and Path(self.out, f"adjusted-{fingerprint(table)[:12]}"))(table)

    def _weights(self, refits: "_Refits", places: np.ndarray) -> Iterator[np.ndarray]:
        if self.in_turn:
            return in_turn(refits.weights, places, "Refitting", progress=self.run.get("progress", False))
        return Runner(refits, **self.run).map(_Refits.weights, places, "Refitting")

    def _in_memory(self, refits: "_Refits", wanted: np.ndarray) -> np.ndarray:
        require_fit(
            len(wanted) * len(refits.whole),
            f"{len(wanted):,} refitted networks of {refits.layout.n_edges:,} edges",
            "Pass out=<folder> to keep them on disk, or use fewer genes.",
        )
        weights: np.ndarray = np.empty((len(wanted), len(refits.whole)), self.dtype)
        for row, found in enumerate(self._weights(refits, wanted)):
            weights[row] = found
        return weights

    def _on_disk(self, refits: "_Refits", wanted: np.ndarray, inputs: str) -> np.ndarray | Rows:
        temporary = _Temporary() if self.out is None else None
        store = Store(temporary.path if temporary else str(self.out), inputs, refits.whole, len(wanted), self.dtype)
        rows = np.concatenate([np.flatnonzero(store.done)[:1], np.flatnonzero(~store.done)])
        for row, found in zip(rows, self._weights(refits, wanted[rows]), strict=True):
            if store.done[row]:  # two functions may agree on the whole cohort, so one refit is compared too
                store.require_same(store.rows()[row], found, len(refits.samples))
            else:
                store.write(row, found)
        return store.rows(temporary)


def inputs_of(table: pd.DataFrame, wanted: np.ndarray | slice = slice(None)) -> str:
    """The hash by which a folder knows its expression table, and the samples that have networks."""
    return fingerprint(table, table.iloc[wanted, :0])


def in_turn(function: Callable, items: Collection, label: str, *, progress: bool) -> Iterator:
    """Like `Runner.map`, in the calling thread, so that each call can have all threads to itself."""
    from tqdm.auto import tqdm

    return map(function, tqdm(items, label, leave=False, delay=1, disable=not progress))


class _Temporary:
    """A folder that is removed with this object."""

    def __init__(self) -> None:
        self.path = tempfile.mkdtemp(prefix="ssnkit-")
        weakref.finalize(self, shutil.rmtree, self.path, ignore_errors=True)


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

    def __init__(self, samples: pd.Index, layout: Layout, recipe: Recipe, stored: np.ndarray | Rows) -> None:
        super().__init__(samples, layout, recipe)
        self.stored = stored

    def weights(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        a, b = a.astype(np.int64), b.astype(np.int64)
        if self.layout.undirected:
            a, b = np.minimum(a, b), np.maximum(a, b)
            b -= a * (a + 1) // 2
        cells = a * len(self.layout.columns) + b
        if isinstance(self.stored, Rows):
            return self.stored.cells(self.chosen, cells)
        return self.stored.take(self.chosen[:, None] * self.stored.shape[1] + cells).astype(float, copy=False)

    def _strength(self, by_row: bool) -> np.ndarray:
        if self.layout.rows.equals(self.layout.columns):
            return super()._strength(by_row)
        return np.array([self._matrix(int(q), float).sum(axis=int(by_row)) for q in self.chosen])

    def _matrix(self, q: int, dtype: DTypeLike) -> np.ndarray:
        shape = len(self.layout.rows), len(self.layout.columns)
        if not self.layout.undirected:
            return self.stored[q].astype(dtype).reshape(shape)
        matrix = np.empty(shape, dtype)
        upper = ~np.tri(shape[0], k=-1, dtype=bool)
        matrix[upper] = matrix.T[upper] = self.stored[q]
        return matrix
