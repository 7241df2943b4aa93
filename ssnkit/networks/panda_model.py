"""PANDA's priors as matrices, with what a fit to them costs."""

import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ssnkit.checks import require_choice, require_fit
from ssnkit.columns import unit
from ssnkit.errors import InputError, examples
from ssnkit.networks.message_passing import band_height, normalised, pass_messages
from ssnkit.notes import note
from ssnkit.parallel import Runner, Workers, cpu_count, one_blas_thread

MANY_GENES = 2000
"""Above this, products are in single precision by default, and threads can share a fit."""
FITS_MEMORY = 2**30
"""Fits run side by side only while they take fewer bytes than this together."""
USUAL_STEPS = 30


class PandaModel:
    """What all fits to some genes share."""

    def __init__(self, motif: pd.DataFrame, ppi: pd.DataFrame | None, genes: pd.Index, precision: str) -> None:
        motif = edge_table(motif, "motif")
        self.genes, self.regulators = genes, pd.Index(sorted(motif.source.unique(), key=str))
        self.size = FitSize.of(len(genes), len(self.regulators), precision)
        require_fit(self.size.n_bytes / 8, f"PANDA on {len(genes):,} genes", "Use most_variable().")
        targets = motif.target.unique()
        absent = ~genes.isin(targets)
        if absent.all():
            raise no_shared_gene(targets, genes)
        if absent.any():
            note(f"Genes with no motif get prior weights of 0: {examples(genes[absent])}.")
        self.motif = normalised(edge_matrix(motif, self.regulators, genes).T)
        self.interaction = normalised(_interactions(ppi, self.regulators))

    def network(self, values: np.ndarray, threads: Workers = None) -> pd.DataFrame:
        """Fit samples x genes. Threads share a large fit, unless it already runs on a worker."""

        def shared(function: Callable, bands: range) -> Iterator:
            return Runner(None, executor=threads).map(lambda _, k: function(k), bands, "PANDA")

        each = shared if len(self.genes) > MANY_GENES else map
        with one_blas_thread():
            weights = pass_messages(self.motif, self.interaction, unit(values), self.size.dtype, each)
        return pd.DataFrame(weights.T, index=self.regulators, columns=self.genes, copy=False)


@dataclass(frozen=True)
class FitSize:
    n_genes: int
    n_regulators: int
    dtype: type

    @classmethod
    def of(cls, n_genes: int, n_regulators: int, precision: str = "auto") -> "FitSize":
        require_choice(precision, ("auto", "single", "double"), "precision")
        single = precision == "single" or (precision == "auto" and n_genes > MANY_GENES)
        return cls(n_genes, n_regulators, np.float32 if single else np.float64)

    @property
    def n_bytes(self) -> float:
        """Half the co-expression matrix, and a few copies of the network."""
        return self.n_genes * (np.dtype(self.dtype).itemsize * self.n_genes / 2 + 32 * self.n_regulators)

    def takes_turns(self, executor: Workers) -> bool:
        """Must fits run one by one, with all threads on each? Other processes have memory of their own."""
        on_threads = executor is None or isinstance(executor, ThreadPoolExecutor)
        return on_threads and self.n_genes > MANY_GENES and max(2, cpu_count()) * self.n_bytes > FITS_MEMORY

    def seconds(self) -> float:
        """Estimate one thread's time for a fit, by timing a product of the kind that takes most of it."""
        height, width = band_height(self.n_genes), self.n_regulators
        left: np.ndarray = np.ones((height, 1024), self.dtype)
        right: np.ndarray = np.ones((1024, width), self.dtype)
        times = []
        with one_blas_thread():
            for _ in range(5):
                start = time.perf_counter()
                left @ right
                times.append(time.perf_counter() - start)
        products = 1.5 * self.n_genes * (self.n_genes + width) * min(times) / left.size
        cells = self.n_genes * (self.n_genes / 2 + 3 * width)
        return USUAL_STEPS * (1.1 * products + 1.5e-9 * cells + 1e-4)


def no_shared_gene(targets: Iterable, genes: pd.Index) -> InputError:
    return InputError(
        f"No gene of the motif table ({examples(targets, 3)}) is in the expression table "
        f"({examples(genes, 3)}). Its columns must be regulator, gene, weight, named alike."
    )


def edge_table(table: pd.DataFrame, what: str) -> pd.DataFrame:
    if not isinstance(table, pd.DataFrame) or table.shape[1] != 3:
        raise InputError(f"The {what} table must have three columns: two names and a weight.")
    table = table.set_axis(["source", "target", "weight"], axis=1)
    table = table.assign(weight=pd.to_numeric(table.weight, errors="coerce"))
    if (bad := table.isna().any(axis=1) | np.isinf(table.weight)).any():
        raise InputError(f"Row {bad.to_numpy().argmax() + 1} of the {what} table lacks a name or a finite weight.")
    return table


def edge_matrix(edges: pd.DataFrame, rows: pd.Index, columns: pd.Index) -> np.ndarray:
    """An edge that is listed more than once takes its highest weight, and one that is not listed takes 0."""
    matrix = np.full((len(rows) + 1, len(columns) + 1), -np.inf)  # unknown names, at −1, fall in the margin
    np.maximum.at(matrix, (_places(edges.source, rows), _places(edges.target, columns)), edges.weight.to_numpy(float))
    matrix[np.isinf(matrix)] = 0
    return matrix[:-1, :-1]


def _places(names: pd.Series, labels: pd.Index) -> np.ndarray:
    """A genome's prior has millions of rows, so each name is looked up once."""
    codes, distinct = pd.factorize(names)
    return labels.get_indexer(distinct).astype(np.int32)[codes]


def _interactions(ppi: pd.DataFrame | None, regulators: pd.Index) -> np.ndarray:
    if ppi is None:
        return np.eye(len(regulators))
    ppi = edge_table(ppi, "interaction")
    if not (ppi.source.isin(regulators) & ppi.target.isin(regulators)).any():
        raise InputError(
            f"No interaction ({examples(ppi.source.unique(), 3)}) joins two regulators of the motif table "
            f"({examples(regulators, 3)}). Use the same kind of names."
        )
    mirrored = ppi.rename(columns={"source": "target", "target": "source"})
    matrix = edge_matrix(pd.concat([ppi, mirrored]), regulators, regulators)
    np.fill_diagonal(matrix, 1)
    return matrix
