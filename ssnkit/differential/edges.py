"""The test of all edges. It runs tile by tile and keeps only the best."""

from collections.abc import Hashable, Sequence
from functools import partial
from typing import Unpack

import numpy as np
import pandas as pd

from ssnkit.checks import require_choice, require_fit, require_share
from ssnkit.columns import some_features
from ssnkit.covariates import annotation
from ssnkit.differential import histogram
from ssnkit.differential.design import Design, make_design, unit_means
from ssnkit.differential.edge_model import EdgeData, EdgeModel, limma_model, pilot_size, rewiring_model
from ssnkit.differential.fisher_z import FisherNetworks
from ssnkit.differential.kinds import described
from ssnkit.differential.lost_reads import lost_reads
from ssnkit.differential.rewiring import Rewiring
from ssnkit.differential.tails import with_permuted_tails
from ssnkit.differential.units import by_unit, matched_samples
from ssnkit.errors import InputError
from ssnkit.fdr import FDR_LEVEL, adjusted_from_ranks, benjamini_hochberg
from ssnkit.memory import give_back
from ssnkit.networks.base import SampleNetworks
from ssnkit.networks.layout import LabelledPairs, Listed, Pairs, Tile
from ssnkit.notes import quietly
from ssnkit.parallel import Runner, RunOptions, Workers, one_blas_thread
from ssnkit.screening import Labels, note_left_out, screen

DEFAULT_METHOD = "rewiring"
TOP_EDGES = 1000


def differential_edges(
    nets: SampleNetworks,
    outcome: pd.Series,
    *,
    contrast: Sequence[Hashable] | None = None,
    covariates: pd.DataFrame | pd.Series | None = None,
    blocks: pd.Series | None = None,
    pairs: LabelledPairs | None = None,
    top: int | None = None,
    fdr: float | None = None,
    level: float = FDR_LEVEL,
    method: str = DEFAULT_METHOD,
    keep_outliers: bool = False,
    seed: int = 0,
    executor: Workers = None,
    progress: bool = False,
) -> pd.DataFrame:
    """Test every edge for a difference between groups, or a trend along an outcome, and return the best.

    The rewiring test refuses copies of a sample, and leaves out gross outliers. Given networks of counts or of
    `io.log_cpm`, it matches the groups' counting noise. A continuous outcome enters it by rank, from 0 to 1.

    Parameters
    ----------
    nets
        The samples' networks, such as those of `lioness`.
    outcome
        Each sample's group, indexed by sample. A numeric outcome with no `contrast` is continuous. Samples with no
        value are left out.
    contrast
        The groups to compare: `(a, b)` tests a − b, among the samples of those groups. Two groups need a contrast.
        Three or more groups (by default all) give F in place of t, and the range of the groups as the effect.
    covariates
        What to adjust for, such as age or batch, indexed by sample.
    blocks
        Each sample's pair, matched set or patient. Where each patient is in one group, the means of the patients
        are tested.
    pairs
        Test only these edges: a list of (gene_a, gene_b), a MultiIndex such as `nets.pairs_of(genes)`, or a table
        with the columns gene_a and gene_b. Each gets the p-value that it has in the test of all edges, and p_adj is
        over these alone. It is a false discovery rate only if they were chosen without these samples' labels.
    top
        How many of the best edges to return. If neither `top` nor `fdr` is given, it is 1,000, or all of `pairs`.
    fdr
        Return all edges with p_adj below this, or at most `top` of them if both are given.
    level
        The false discovery rate at which `n_called` is counted, unless `fdr` is given.
    method
        "rewiring" asks whether co-expression differs, whatever the genes' means, spreads and distributions do.
        "limma" is the published test of the weights themselves, which also responds to expression.
    keep_outliers
        Whether the rewiring test keeps the gross `outliers`, which it otherwise leaves out.
    seed
        Seeds all that is random in the test, such as the breaking of ties and the thinning of counts.
    executor, progress
        Where the work runs (a `concurrent.futures.Executor` or a Dask client; by default, a thread on each CPU),
        and whether to show a progress bar.

    Returns
    -------
    DataFrame
        A row for each edge, best first: `gene_a`, `gene_b`; `effect`, the difference between the groups or the
        slope; `mean`, the mean weight; `t` (or `F`); `p_value`; and `p_adj`, by Benjamini-Hochberg over all edges.
        In the rewiring test of Pearson networks, effect and mean are on the scale of Fisher's z. Where the counts
        are not known, the rewiring test adds `lost_reads`, which marks the edges that fewer reads in one group
        could explain.

        The rewiring test of correlation networks adds each group's correlation as the test sees it, such as `r_yes`
        and `r_no`; along a continuous outcome, Pearson networks have `r_high` and `r_low`. With two of these,
        `kind` says whether the first has "gained", "lost" or "reversed" the correlation of the second.

        `.attrs` has `n_tested`; `n_called`, among all edges; `fdr`, the rate at which they were called; `outliers`,
        the samples left out; and the variance prior, as `prior_df` and `prior_variance`.

    Examples
    --------
    >>> import ssnkit
    >>> from ssnkit import datasets
    >>> cohort = datasets.simulate_rewiring(n_genes=30, n_pairs=1, cor=0.9)
    >>> nets = ssnkit.lioness(cohort.genes)
    >>> edges = ssnkit.differential_edges(nets, cohort.samples["group"], contrast=("A", "B"), fdr=0.01)
    >>> edges[["gene_a", "gene_b"]].to_numpy().tolist()
    [['GENE01', 'GENE02']]
    >>> edges.attrs["n_tested"]
    435
    """
    level = require_share(level, "level") if fdr is None else require_share(fdr, "fdr")
    if top is not None:
        _require_top(top)
    test = EdgeTest(
        nets,
        outcome,
        contrast=contrast,
        covariates=covariates,
        blocks=blocks,
        method=method,
        keep_outliers=keep_outliers,
        seed=seed,
        executor=executor,
        progress=progress,
    )
    if pairs is not None:
        table = test.chosen(pairs, level).iloc[:top]
        return table if fdr is None else table[table.p_adj < fdr]
    if fdr is None:
        return test.best(TOP_EDGES if top is None else top, level)
    table = test.best(10_000 if top is None else top, fdr)
    if top is None and table.attrs["n_called"] > len(table):
        table = test.best(table.attrs["n_called"] + int(test.counts.max()), fdr)  # the count may be short by a bin
    return table[table.p_adj < fdr]


class EdgeTest:
    """A fitted test of all edges."""

    def __init__(
        self,
        nets: SampleNetworks,
        outcome: pd.Series,
        *,
        contrast: Sequence[Hashable] | None,
        covariates: pd.DataFrame | pd.Series | None,
        blocks: pd.Series | None,
        method: str,
        keep_outliers: bool,
        seed: int,
        **run: Unpack[RunOptions],
    ) -> None:
        require_choice(method, ("rewiring", "limma"), "method")
        if not isinstance(nets, SampleNetworks):
            raise InputError(
                "Edges are tested on SampleNetworks, such as lioness(genes). For a table, use moderated_t."
            )
        rewiring = method == "rewiring"
        if rewiring:  # it builds networks of its own
            nets.forget()
            give_back(nets.recipe.tables[-1].size)
        design_of = partial(make_design, contrast=contrast, covariates=covariates, blocks=blocks, ranked=rewiring)
        same = partial(EdgeTest, nets, contrast=contrast, covariates=covariates, blocks=blocks, method=method)
        self._on = partial(same, keep_outliers=True, seed=seed, executor=run.get("executor"))
        self._outcome, self.samples = outcome, nets.samples
        self.design = design_of(nets.samples, outcome)
        self.outliers = nets.samples[:0]
        if rewiring:
            self.outliers = design_outliers(nets.recipe.tables, self.design, covariates, blocks, keep=keep_outliers)
        if len(self.outliers):
            self.design = quietly(design_of, self.design.samples.drop(self.outliers), outcome)
        self.pilot = nets.layout.some(pilot_size(len(self.design.basis)), seed)
        with one_blas_thread():
            self.rewiring = Rewiring(nets.recipe, self.design, seed) if rewiring else None
            give_back(nets.recipe.tables[-1].size)
            self.data = (
                self.rewiring.data()
                if self.rewiring
                else EdgeData(by_unit(nets.select(self.design.samples), self.design.units), self.design)
            )
            self.runner = Runner(self.data, **run)
            if self.rewiring is None:
                self.model = limma_model(self.data, self.pilot, self.runner)
            else:
                self.model = rewiring_model(self.data, self.pilot)
                if not isinstance(self.data.nets, FisherNetworks):
                    self.model = with_permuted_tails(self.model, self.data, self.rewiring, self.pilot, seed, **run)

    def for_permuting(self) -> "EdgeTest":
        """Return the test of the samples that can change places. Patients can only if they are measured alike."""
        matched = matched_samples(self.design)
        if self.rewiring is None or len(matched) == len(self.design.samples):
            return self
        return quietly(self._on, self._outcome.loc[matched])

    def best(self, top: int, level: float) -> pd.DataFrame:
        """Return the best edges. Their BH adjustment sees the rest through the histogram."""
        _require_top(top)
        layout, moderated = self.data.nets.layout, self.model.moderated
        top = min(top, layout.n_edges)
        require_fit(top * (20 + 3 * self.design.basis.shape[1]), f"A table of {top:,} edges", "Pass a smaller top=.")
        (f, a, b, *sums), self.counts = self._scan(top)
        reached = histogram.at_least(self.counts)
        rest = np.flatnonzero((self.counts > 0) & (reached > top))[::-1]
        p_values = np.concatenate([moderated.p_values(f), moderated.p_values(histogram.LOWER_EDGES[rest])])
        ranks = np.concatenate([np.arange(1, top + 1), reached[rest]])
        adjusted = adjusted_from_ranks(p_values, ranks, layout.n_edges)
        table = self._table((a.astype(int), b.astype(int)), np.array(sums), f, adjusted[:top])
        table.attrs = self._attrs(layout.n_edges, int(ranks[adjusted < level].max(initial=0)), level)
        return table

    def chosen(self, pairs: LabelledPairs, level: float) -> pd.DataFrame:
        """Return these edges, best first, adjusted among themselves. The model is that of all edges."""
        a, b = self.data.nets.layout.distinct(pairs)
        with one_blas_thread():
            sums, squares = self.data.moments(Listed(a, b))
        f = self.model.statistic(sums, squares)
        order = np.lexsort((b, a, -f))
        adjusted = benjamini_hochberg(self.model.moderated.p_values(f[order]))
        table = self._table((a[order], b[order]), sums[:, order], f[order], adjusted)
        table.attrs = self._attrs(len(table), int((adjusted < level).sum()), level)
        return table

    def weights(self, pairs: LabelledPairs) -> pd.DataFrame:
        """Return the tested weights as samples x edges, with the groups' means where the model puts them."""
        design, table = self.design, self.data.nets.edges(pairs)
        self.data.nets.layout.distinct(table.columns)  # refuses a gene paired with itself, as the test does
        values = table.to_numpy()
        if design.levels:
            shifts = design.fitted_levels(design.basis.T @ values) - unit_means(design.groups) @ values
            values = values + shifts[design.groups]
        samples = self.samples[self.samples.isin(design.samples)]
        return pd.DataFrame(values[design.units[design.samples.get_indexer(samples)]], samples, table.columns)

    def _table(self, pairs: Pairs, sums: np.ndarray, f: np.ndarray, adjusted: np.ndarray) -> pd.DataFrame:
        nets, rewiring = self.data.nets, self.rewiring
        table = self.model.moderated.table(sums, f).assign(p_adj=adjusted)
        table.insert(0, "gene_a", nets.layout.rows[pairs[0]])
        table.insert(1, "gene_b", nets.layout.columns[pairs[1]])
        if rewiring is None:
            return table
        if not rewiring.counts_known:
            table["lost_reads"] = lost_reads(table, rewiring.recipe.tables, self.design.samples, rewiring.strata)
        return table.join(described(nets, rewiring, pairs, sums))

    def _attrs(self, n_tested: int, n_called: int, level: float) -> dict:
        counts = {"n_tested": n_tested, "n_called": n_called, "fdr": level}
        return {**counts, **self.model.moderated.attrs, "outliers": self.outliers.tolist()}

    def _scan(self, top: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the best edges as rows (F, a, b, sums…), and the histogram of all."""
        tiles = self.data.nets.layout.tiles
        counts = np.zeros(histogram.BINS, dtype=np.int64)
        kept = []
        floor = 0.0
        chunks = ((tile, self.model, top, floor) for tile in tiles)  # lazy, so later tiles see the raised floor
        for best, bins in self.runner.map(_test_tile, chunks, "Testing edges", total=len(tiles)):
            histogram.add_counts(counts, bins)
            kept.append(best)
            if sum(part.shape[1] for part in kept) > 2 * top:
                rows = np.hstack(kept)
                kept = [rows[:, _best_places(rows[0], top)]]
                floor = kept[0][0].min()
        rows = np.hstack(kept)
        return rows[:, np.lexsort((rows[2], rows[1], -rows[0]))[:top]], counts


def _require_top(top: int) -> None:
    if top < 1:
        raise InputError(f"top must be at least 1, not {top}.")


def design_outliers(
    tables: Sequence[pd.DataFrame], design: Design, covariates: Labels, blocks: pd.Series | None, *, keep: bool
) -> pd.Index:
    """Screen the samples of a design, and return those to leave out."""
    samples = design.samples
    groups = pd.DataFrame(covariates).reindex(samples).assign(**{"(group)": design.strata[design.units].astype(str)})
    if blocks is not None:
        blocks = annotation(blocks, samples, "blocks").iloc[:, 0]
    found = screen([some_features(table).loc[samples] for table in tables], groups=groups, blocks=blocks, keep=keep)
    note_left_out(found)
    return found


def _test_tile(data: EdgeData, chunk: tuple[Tile, EdgeModel, int, float]) -> tuple[np.ndarray, np.ndarray]:
    tile, model, top, floor = chunk
    sums, squares = data.moments(tile)
    f = model.statistic(sums, squares)
    chosen = np.flatnonzero(f >= floor)
    chosen = chosen[_best_places(f[chosen], top)]
    return np.vstack([f[chosen], *tile.pairs(chosen), sums[:, chosen]]), histogram.bins_of(f)


def _best_places(f: np.ndarray, top: int) -> np.ndarray | slice:
    """Ties with the last place are all kept, so that the result does not depend on the order of the tiles."""
    return f >= np.partition(f, -top)[-top] if len(f) > top else slice(None)
