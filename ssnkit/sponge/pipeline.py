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
from ssnkit.notes import quietly
from ssnkit.parallel import Runner, RunOptions, Workers
from ssnkit.sponge.candidates import Targets
from ssnkit.sponge.links import Links
from ssnkit.sponge.null import N_DRAWS, Covariances, NullModel, null_model
from ssnkit.sponge.paired import Expression, paired
from ssnkit.sponge.pairs import Found, Scan, note_undefined
from ssnkit.sponge.regulators import Selection
from ssnkit.sponge.scope import MIN_COR, Scope
from ssnkit.sponge.sharing import joined_names
from ssnkit.sponge.significance import DEFAULT_RULE, RULES
from ssnkit.sponge.tallies import N_STAGES, Tally, TwoStages, WithinCells

BATCH = 2**18
"""Pairs that are tested, and written, at a time."""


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
    anchors: Iterable[Hashable] | None = None,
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
        The number of draws in each cell of the `null_model`, which only the published rule draws from.
    method
        The rule of `p_values`: "calibrated", or "sponge" for the published one.
    selection
        Options of `select_mirnas`, such as `{"threshold": -0.1}`.
    min_cor, each_mirna, among, pairs, anchors
        Which pairs are tested, as in `interactions`. Regulators are chosen only where they could make one of these.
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
    scope = Scope(min_cor, each_mirna, among, pairs, anchors)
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
        Each gene's miRNAs, as from `select_mirnas`. `p_link` is each link's p-value, adjusted for the links tested.
    n_tested, n_edges
        How many pairs were tested, and how many of them are edges.
    steps
        How many candidate links, regulators, pairs and edges are left after each step.
    null
        The null model of the published rule.
    outliers
        The samples that were left out as gross outliers.
    data
        The tables as analysed, `.genes` and `.mirnas`, with any covariates regressed out.
    pipeline, tally
        The prior, the options and the counts of p-values, for the controls and for `explain`.
    stored
        The edges in no particular order, or the path of the Parquet file that holds them.
    """

    regulators: pd.DataFrame
    n_tested: int
    n_edges: int
    null: NullModel
    data: Expression
    pipeline: "Pipeline"
    tally: Tally
    stored: pd.DataFrame | Path = field(compare=False)

    @property
    def outliers(self) -> pd.Index:
        """The samples that were left out as gross outliers."""
        return self.data.given.drop(self.data.genes.index)

    @property
    def steps(self) -> pd.Series:
        """How many links, and then pairs, are left after each step."""
        left = {"candidate links": self.regulators.attrs["n_candidates"], "regulators": len(self.regulators)}
        left["pairs"] = self.n_tested
        if isinstance(self.tally, TwoStages):
            left["pairs with clear links"] = self.tally.tested.sum()
        return pd.Series(left | {"edges": self.n_edges}, name="left").rename_axis("step")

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

    def count(self, method: str, **run: Unpack[RunOptions]) -> int:
        """Count the edges that a rule calls among this network's pairs.

        Parameters
        ----------
        method
            "calibrated", or "sponge" for the published rule.
        executor, progress
            Where the work runs, and whether a bar shows its progress.

        Returns
        -------
        int
            The number of edges, at the network's own `fdr`.

        Examples
        --------
        >>> from ssnkit import datasets, sponge
        >>> cohort = datasets.simulate_regulation(n_genes=40, n_mirnas=12, n_candidates=4).cohort(100)
        >>> network = sponge.network(cohort.genes, cohort.mirnas, cohort.targets, n_draws=10_000)
        >>> network.count("sponge") > 0
        True
        """
        require_choice(method, RULES, "method")
        if method == self.pipeline.method:
            return self.n_edges
        scan = Scan(self.data, self.regulators, self.pipeline.scope)
        tally, _ = quietly(replace(self.pipeline, method=method).count, scan, Runner(scan, **run), self.null)
        return tally.n_called(self.pipeline.fdr)

    def __repr__(self) -> str:
        return (
            f"ceRNA network: {self.n_edges:,} edges at FDR {self.pipeline.fdr:g} ({self.pipeline.method} rule) of "
            f"{self.n_tested:,} pairs tested in {len(self.data.genes):,} samples"
        )


@dataclass(frozen=True)
class Pipeline:
    targets: Targets
    selection: Selection
    scope: Scope
    method: str
    fdr: float

    def run(
        self, data: Expression, null: NullModel, out: str | Path | None = None, **run: Unpack[RunOptions]
    ) -> Network:
        regulators = self._links(data, run)
        scan = Scan(data, regulators, self.scope)
        runner = Runner(scan, **run)
        tally, n_tested = self.count(scan, runner, null)
        n_edges = tally.n_called(self.fdr)
        tables = self.edges(scan, runner, tally)
        if out is None:
            _require_room(n_edges, "Pass out=<file>.parquet, or a lower fdr.")
            stored: pd.DataFrame | Path = pd.concat(tables, ignore_index=True)
        else:
            stored = _stream(tables, Path(out))
        return Network(regulators, n_tested, n_edges, null, data, self, tally, stored)

    def rerun(self, data: Expression, null: NullModel, **run: Unpack[RunOptions]) -> tuple[Scan, Runner, Tally]:
        """Do only as much as it takes to know the edges."""
        scan = Scan(data, self._links(data, run, only_clear=self.method != "sponge"), self.scope)
        runner = Runner(scan, **run)
        return scan, runner, self.count(scan, runner, null)[0]

    def count(self, scan: Scan, runner: Runner, null: NullModel) -> tuple[Tally, int]:
        """Return the tally of the pairs' p-values, and how many pairs there are."""
        tally = WithinCells(null, self.fdr) if self.method == "sponge" else TwoStages(scan.n_samples)
        n_tested = n_undefined = 0
        for n_pairs, parts in self._batches(scan, runner, "Testing pairs"):
            tally.add(scan.table(parts))
            n_tested += n_pairs
            n_undefined += sum(part.n_undefined for part in parts)
        note_undefined(n_undefined)
        return tally, n_tested

    def edges(self, scan: Scan, runner: Runner, tally: Tally) -> Iterator[pd.DataFrame]:
        for _, parts in self._batches(scan, runner, "Keeping edges"):
            table = scan.table(parts)
            table = table.assign(**tally.p_values(table))
            table = table[table.p_adj < self.fdr]
            if not scan.each_mirna:
                a, b = (table[end].cat.codes.to_numpy(np.int32) for end in ("gene_a", "gene_b"))
                table = table.assign(mirnas=joined_names(scan.bits, a, b, scan.mirnas))
            yield table

    def _links(self, data: Expression, run: RunOptions, *, only_clear: bool = False) -> pd.DataFrame:
        links = Links(self.selection.varying(data), self.selection, self.fdr / N_STAGES, only_clear)
        return links.in_scope(self.targets, self.scope, **run)

    def _batches(self, scan: Scan, runner: Runner, label: str) -> Iterator[tuple[int, list[Found]]]:
        """Yield the number of pairs in some tiles, and those of them that bear on the calls."""
        promising = partial(_promising, largest_p=1.0 if self.method == "sponge" else self.fdr / N_STAGES)
        parts, n_pairs, size = [], 0, 0
        for done, (n_own, part) in enumerate(runner.map(promising, scan.tiles, label), 1):
            parts.append(part)
            n_pairs, size = n_pairs + n_own, size + len(part.a)
            if size >= BATCH or done == len(scan.tiles):
                yield n_pairs, parts
                parts, n_pairs, size = [], 0, 0


def _promising(scan: Scan, tile: Tile, *, largest_p: float) -> tuple[int, Found]:
    found = scan.pairs(tile)
    return len(found.a), found if largest_p == 1 else found[found.column("p_shared") <= largest_p]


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
