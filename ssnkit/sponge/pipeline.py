"""Steps A to D in bounded memory. One pass over the pairs counts their p-values, and a second keeps the edges."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pandas as pd

from ssnkit.atomic import whole
from ssnkit.checks import Table, require_choice, require_fit, require_share
from ssnkit.errors import InputError, examples
from ssnkit.networks.layout import LabelledPairs, Tile
from ssnkit.parallel import Runner, RunOptions, Workers
from ssnkit.sponge.candidates import Targets
from ssnkit.sponge.null import CELLS, N_DRAWS, Covariances, NullModel, cell_of, null_model
from ssnkit.sponge.paired import Expression, paired
from ssnkit.sponge.pairs import MIN_COR, Found, Scan, note_undefined
from ssnkit.sponge.regulators import Selection
from ssnkit.sponge.sharing import joined_names
from ssnkit.sponge.significance import DEFAULT_RULE, RULES, Tally, own_p

BATCH = 2**18
"""Pairs that are looked up in the null model, and written, at a time."""


def network(
    genes: Table,
    mirnas: Table,
    targets: Targets,
    *,
    fdr: float = 0.05,
    n_draws: int = N_DRAWS,
    method: str = DEFAULT_RULE,
    selection: Mapping[str, Any] | None = None,
    min_cor: float = MIN_COR,
    each_mirna: bool = False,
    among: Iterable[Hashable] | None = None,
    pairs: LabelledPairs | None = None,
    covariances: Covariances | None = None,
    covariates: pd.DataFrame | pd.Series | None = None,
    keep_outliers: bool = False,
    out: str | Path | None = None,
    seed: int = 0,
    executor: Workers = None,
    progress: bool = False,
) -> "Network":
    """Find the pairs of genes that compete for the same miRNAs: all of SPONGE in one call.

    It selects each gene's miRNAs, measures mscor for the pairs that share some, tests them, and keeps those with p_adj
    < `fdr`. No list of all pairs is held. Copies of a sample are refused. Gross outliers are left out and listed in
    `.outliers`, unless `keep_outliers`; the published rule, `method="sponge"`, takes every sample.

    Parameters
    ----------
    genes
        Gene expression as samples x genes, on a log scale.
    mirnas
        miRNA expression as samples x miRNAs. Samples are matched to those of `genes` by name.
    targets
        The candidates: a prior (gene, mirna, score), a list of priors to be summed, or None for all miRNAs.
    fdr
        The false discovery rate of the edges.
    n_draws
        The number of draws in each cell of the `null_model`.
    method
        The rule of `p_values`: "calibrated", or "sponge" for the published one.
    selection
        Options of `select_mirnas`, such as `{"threshold": -0.1}`.
    min_cor, each_mirna, among, pairs
        Which pairs are tested, as in `interactions`.
    covariances
        The matrices of the `null_model`, if not its own.
    covariates
        Values for each sample, such as batch or tumour purity, that are regressed out of both tables first.
    keep_outliers
        Keep samples that are gross outliers.
    out
        A Parquet file to which the edges stream. `.edges` then reads it when asked.
    seed
        Fixes the folds and the null model.
    executor, progress
        Where the work runs (a `concurrent.futures` executor or a Dask client; by default, a thread on each CPU), and
        whether to show a progress bar.

    Returns
    -------
    Network
        Its `.edges` are the significant pairs, best first, and its `.regulators` each gene's miRNAs.

    Examples
    --------
    >>> from ssnkit import datasets, sponge
    >>> cohort = datasets.simulate_regulation(n_genes=40, n_mirnas=12, n_candidates=4).cohort(100)
    >>> network = sponge.network(cohort.genes, cohort.mirnas, cohort.targets, n_draws=10_000)
    >>> list(network.edges.columns)
    ['gene_a', 'gene_b', 'n_mirnas', 'cor', 'pcor', 'mscor', 'se', 'p_shared', 'p_value', 'p_adj', 'mirnas']
    >>> 0 < network.n_edges < network.n_tested
    True
    """
    require_choice(method, RULES, "method")
    known = [option.name for option in fields(Selection)]
    if unknown := set(selection or ()) - set(known):
        raise InputError(f"selection has no option {examples(unknown)}; it takes {', '.join(known)}.")
    if out is not None and Path(out).is_dir():
        raise InputError(f"out= names the Parquet file to write, but {out} is a folder.")
    data = paired(genes, mirnas, covariates, keep_outliers=None if method == "sponge" else keep_outliers)
    null = null_model(n_samples=data.n_samples, n_draws=n_draws, covariances=covariances, seed=seed)
    among, pairs = (list(given) if isinstance(given, Iterator) else given for given in (among, pairs))
    scope = {"min_cor": min_cor, "each_mirna": each_mirna, "among": among, "pairs": pairs}
    step_a = Selection(**{"seed": seed, **(selection or {})})
    if not isinstance(step_a.folds, int | np.integer | pd.Series) and len(step_a.folds) == len(data.given):
        step_a = replace(step_a, folds=pd.Series(list(step_a.folds), index=data.given))  # so that subsets match
    pipeline = Pipeline(targets, step_a, scope, method, require_share(fdr, "fdr"))
    return pipeline.run(data, null, out, executor=executor, progress=progress)


@dataclass(frozen=True, repr=False)
class Network:
    """A ceRNA network, with what is needed to run its pipeline again. `network` makes it.

    Attributes
    ----------
    edges
        The significant pairs, best first, with the columns of `p_values` and `mirnas`, the shared miRNAs' names. With
        `each_mirna`, a row has its one `mirna` instead.
    regulators
        Each gene's miRNAs, as from `select_mirnas`.
    n_tested, n_edges
        How many pairs were tested, and how many of them are edges.
    null
        The null model that they were tested against.
    outliers
        The samples that were left out as gross outliers.
    data
        The tables as analysed, `.genes` and `.mirnas`, with any covariates regressed out.
    pipeline
        The prior and the options, for `shuffle_control` and `stability`.
    stored
        The edges in no particular order, or the path of the Parquet file that holds them.
    """

    regulators: pd.DataFrame
    n_tested: int
    n_edges: int
    null: NullModel
    data: Expression
    pipeline: "Pipeline"
    stored: pd.DataFrame | Path = field(compare=False)

    @property
    def outliers(self) -> pd.Index:
        """The samples that were left out as gross outliers."""
        return self.data.given.drop(self.data.genes.index)

    @cached_property
    def edges(self) -> pd.DataFrame:
        """The columns of `p_values`, and `mirnas`, the names of the shared miRNAs; best first."""
        return self.best(self.n_edges)

    def best(self, top: int) -> pd.DataFrame:
        """Return the best edges, without holding the others in memory if they are in a file.

        Parameters
        ----------
        top
            How many edges to return, at most.

        Returns
        -------
        DataFrame
            The first rows of `.edges`: by lowest `p_adj`, then lowest `p_value`, then highest `mscor`.

        Examples
        --------
        >>> from ssnkit import datasets, sponge
        >>> cohort = datasets.simulate_regulation(n_genes=40, n_mirnas=12, n_candidates=4).cohort(100)
        >>> network = sponge.network(cohort.genes, cohort.mirnas, cohort.targets, n_draws=10_000)
        >>> network.best(3).shape
        (3, 11)
        """
        if isinstance(self.stored, Path):
            from pyarrow.parquet import ParquetFile

            _require_room(min(top, self.n_edges), f"Call .best(n), or read {self.stored} in parts.")
            with ParquetFile(self.stored) as file:
                table = file.schema_arrow.empty_table().to_pandas()
                for batch in file.iter_batches(max(top, BATCH)):
                    table = _best(pd.concat([table, batch.to_pandas()]) if len(table) else batch.to_pandas(), top)
        else:
            table = _best(self.stored, top)
        table.attrs = {"n_samples": self.data.n_samples}
        return table

    def __repr__(self) -> str:
        return (
            f"ceRNA network: {self.n_edges:,} edges at FDR {self.pipeline.fdr:g} ({self.pipeline.method} rule) of "
            f"{self.n_tested:,} pairs tested in {len(self.data.genes):,} samples"
        )


@dataclass(frozen=True)
class Pipeline:
    targets: Targets
    selection: Selection
    scope: dict
    method: str
    fdr: float

    def run(
        self, data: Expression, null: NullModel, out: str | Path | None = None, **run: Unpack[RunOptions]
    ) -> Network:
        regulators, scan, runner, tally = self.count(data, null, **run)
        n_edges = tally.n_called(self.fdr)
        tables = self.edges(scan, runner, tally)
        if out is None:
            _require_room(n_edges, "Pass out=<file>.parquet, or a lower fdr.")
            stored: pd.DataFrame | Path = pd.concat(tables, ignore_index=True)
        else:
            stored = _stream(tables, Path(out))
        return Network(regulators, int(tally.n_pairs.sum()), n_edges, null, data, self, stored)

    def count(
        self, data: Expression, null: NullModel, **run: Unpack[RunOptions]
    ) -> tuple[pd.DataFrame, Scan, Runner, Tally]:
        regulators = self.selection.apply(data, self.targets, **run)
        scan = Scan(data, regulators, **self.scope)
        runner = Runner(scan, **run)
        tally = Tally(null, self.method, self.fdr)
        undefined = 0
        for n_pairs, parts, cells, steps in self._batches(scan, runner, tally, "Testing pairs"):
            tally.add(n_pairs, cells, steps)
            undefined += sum(part.n_undefined for part in parts)
        note_undefined(undefined)
        return regulators, scan, runner, tally

    def edges(self, scan: Scan, runner: Runner, tally: Tally) -> Iterator[pd.DataFrame]:
        for _, parts, cells, steps in self._batches(scan, runner, tally, "Keeping edges"):
            table = scan.table(parts).assign(**tally.p_values(cells, steps))
            table = table[table.p_adj < self.fdr]
            if not scan.each_mirna:
                a, b = (table[end].cat.codes.to_numpy(np.int32) for end in ("gene_a", "gene_b"))
                table = table.assign(mirnas=joined_names(scan.bits, a, b, scan.mirnas))
            yield table

    def _batches(self, scan: Scan, runner: Runner, tally: Tally, label: str) -> Iterator[tuple]:
        """Yield the pairs counted in each cell, and those that may be edges, with their cells and steps."""
        promising = partial(_promising, method=self.method, fdr=self.fdr)
        batch, size = [], 0
        for done, result in enumerate(runner.map(promising, scan.tiles, label), 1):
            batch.append(result)
            size += len(result[2])
            if size >= BATCH or done == len(scan.tiles):
                n_pairs, parts, cells, own = zip(*batch, strict=True)
                cell, mscor = np.concatenate(cells), np.concatenate([part.column("mscor") for part in parts])
                yield sum(n_pairs), list(parts), cell, tally.steps(cell, mscor, np.concatenate(own))
                batch, size = [], 0


def _promising(scan: Scan, tile: Tile, *, method: str, fdr: float) -> tuple[np.ndarray, Found, np.ndarray, np.ndarray]:
    found = scan.pairs(tile)
    cells = cell_of(found.n_mirnas, found.column("cor"))
    n_pairs = np.bincount(cells, minlength=len(CELLS))
    if method == "sponge":
        return n_pairs, found, cells, np.zeros(len(cells))
    rows = np.flatnonzero(found.column("p_shared") <= fdr)
    own = own_p(*(found.column(name)[rows] for name in ("mscor", "se", "p_shared")))
    rows = rows[own <= fdr]
    return n_pairs, found[rows], cells[rows], own[own <= fdr]


def _best(table: pd.DataFrame, top: int) -> pd.DataFrame:
    return table.iloc[np.lexsort((-table.mscor, table.p_value, table.p_adj))[:top]].reset_index(drop=True)


def _require_room(n_edges: int, instead: str) -> None:
    require_fit(40 * n_edges, f"A table of {n_edges:,} edges, with a sorted copy,", instead)


def _stream(tables: Iterator[pd.DataFrame], path: Path) -> Path:
    import pyarrow as pa
    from pyarrow.parquet import ParquetWriter

    parts = (pa.Table.from_pandas(table, preserve_index=False) for table in tables)
    first = next(parts)
    names = [name for name in ("gene_a", "gene_b", "mirna") if name in first.column_names]
    with whole(path) as unfinished, ParquetWriter(unfinished, first.schema, use_dictionary=names) as writer:
        for part in chain([first], parts):
            writer.write_table(part)
    return path.resolve()
