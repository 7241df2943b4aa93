"""Permutation inference over all edges: for single edges, genes, gene sets and the whole network."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from ssnkit.checks import require_share
from ssnkit.compiled import compiled
from ssnkit.differential import histogram
from ssnkit.differential.edge_model import EdgeData, EdgeModel, rewiring_model
from ssnkit.differential.edges import DEFAULT_METHOD, TOP_EDGES, EdgeTest
from ssnkit.differential.rewiring import Rewiring
from ssnkit.differential.scores import PermutationResult, share_reaching
from ssnkit.differential.units import matched_samples
from ssnkit.errors import InputError
from ssnkit.fdr import FDR_LEVEL
from ssnkit.networks.base import SampleNetworks
from ssnkit.networks.layout import Layout, Listed, Pairs, Tile
from ssnkit.notes import quietly
from ssnkit.parallel import Runner, Workers, slices

WORK_BUDGET = 3e11
"""By default, permutations x edges x (samples + 100), and any refits, stay below this: 30 s or so on two cores."""
FEWEST_PERMUTATIONS = 19
"""Fewer cannot give a p-value of 0.05."""
N_ERRORS = 50


def affordable_permutations(nets: SampleNetworks, *, budget: float = WORK_BUDGET) -> int:
    """Say how many permutations of these networks a budget of work allows.

    Parameters
    ----------
    nets
        The samples' networks, such as those of `lioness`.
    budget
        The limit on permutations x edges x (samples + 100), plus the work of any refits. The default takes 30
        seconds or so on two cores.

    Returns
    -------
    int
        The number of permutations, at most 1,000. It is 0 if they would be fewer than 19, which cannot give a
        p-value of 0.05.

    Examples
    --------
    >>> import ssnkit
    >>> from ssnkit import datasets
    >>> cohort = datasets.simulate_rewiring(n_genes=30)
    >>> nets = ssnkit.lioness(cohort.genes)
    >>> ssnkit.affordable_permutations(nets)
    1000
    >>> ssnkit.affordable_permutations(nets, budget=1e6)
    0
    """
    count = int(min(1000, budget / _work(nets)))
    return count if count >= FEWEST_PERMUTATIONS else 0


def _work(nets: SampleNetworks) -> float:
    return nets.layout.n_edges * (len(nets) + 100) + nets.recipe.cost


def permutation_test(
    nets: SampleNetworks,
    outcome: pd.Series,
    *,
    contrast: Sequence[Hashable] | None = None,
    covariates: pd.DataFrame | pd.Series | None = None,
    blocks: pd.Series | None = None,
    n_permutations: int | None = None,
    top: int = TOP_EDGES,
    level: float = FDR_LEVEL,
    method: str = DEFAULT_METHOD,
    keep_outliers: bool = False,
    seed: int = 0,
    executor: Workers = None,
    progress: bool = False,
) -> PermutationResult:
    """Test edges, genes, gene sets and the whole network for rewiring, by permutation.

    This repeats `differential_edges` on permuted residuals: within pairs or matched sets, and by whole patients.
    The rewiring test builds the networks again for each permutation, which for a refitted method means a refit for
    every sample.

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
    n_permutations
        By default as many as `affordable_permutations` allows, and at least 19. With 0, only the edges are tested.
    top
        How many of the best edges the result holds.
    level
        The false discovery rate at which calls are counted.
    method
        "rewiring" asks whether co-expression differs, whatever the genes' means, spreads and distributions do.
        "limma" is the published test of the weights themselves, which also responds to expression.
    keep_outliers
        Whether the rewiring test keeps the gross `outliers`, which it otherwise leaves out.
    seed
        Seeds the permutations, and all that is random in the test of the edges.
    executor, progress
        Where the work runs (a `concurrent.futures.Executor` or a Dask client; by default, a thread on each CPU),
        and whether to show a progress bar.

    Returns
    -------
    PermutationResult
        `.edges` and `.genes` are tables, best first; `.gene_sets(sets)` tests gene sets; and `.p_network` is the
        p-value for any rewiring at all.

    Examples
    --------
    >>> import ssnkit
    >>> from ssnkit import datasets
    >>> cohort = datasets.simulate_rewiring(sizes=(40, 40), n_genes=30, n_pairs=0, hub_size=8)
    >>> nets = ssnkit.lioness(cohort.genes)
    >>> result = ssnkit.permutation_test(nets, cohort.samples["group"], contrast=("A", "B"), n_permutations=39)
    >>> result.genes.index[0], result.p_network
    ('GENE01', 0.025)
    """
    count = max(FEWEST_PERMUTATIONS, affordable_permutations(nets)) if n_permutations is None else n_permutations
    if count < 0:
        raise InputError(f"n_permutations cannot be negative: {count}.")
    test_of = partial(
        EdgeTest,
        nets,
        contrast=contrast,
        covariates=covariates,
        blocks=blocks,
        method=method,
        seed=seed,
        executor=executor,
    )
    test = test_of(outcome, keep_outliers=keep_outliers, progress=progress)
    edges = test.best(top, require_share(level, "level"))
    if count == 0:
        return PermutationResult.untested(edges)
    f = (edges.t**2 if "t" in edges else edges.F).to_numpy()
    # Patients can change places only if they are measured alike.
    if test.rewiring and len(matched := matched_samples(test.design)) < len(test.design.samples):
        test = quietly(test_of, outcome.loc[matched], keep_outliers=True)
        test.best(1, level)  # counts the edges' statistics
        f = test.model.statistic(*test.data.moments(Listed(*nets.layout.find(edges))))
    rng = np.random.default_rng(seed)
    orders = [None, *(test.design.shuffle(rng) for _ in range(count))]
    nodes, degrees = _nodes(nets.layout)
    largest, sums = np.zeros(len(orders)), np.zeros((len(orders), len(nodes)))
    counts = np.zeros(histogram.BINS, dtype=np.int64)
    permutations = _Permutations(
        test.data,
        test.model,
        test.rewiring,
        test.pilot,
        n_nodes=len(nodes),
        first_column=len(nodes) - len(nets.layout.columns),
    )
    work = _chunks(nets, len(orders), rebuilds=test.rewiring is not None)
    chunks = [(orders[part], tiles) for part, tiles in work]
    results = Runner(permutations, executor=executor, progress=progress).map(
        _Permutations.summaries, chunks, "Permutations"
    )
    for (part, _), (own_largest, own_sums, own_counts) in zip(work, results, strict=True):
        largest[part] = np.maximum(largest[part], own_largest)
        sums[part] += own_sums
        counts += own_counts
    edges["p_family"] = share_reaching(f, largest)
    edges["fdr_permutation"] = _permutation_fdr(counts / len(orders), test.counts)[histogram.bins_of(f)]
    scores = pd.DataFrame(sums / degrees, columns=nodes)
    return PermutationResult(
        edges, scores, np.average(scores, 1, degrees), partial(_score_errors, permutations, degrees, seed)
    )


def _score_errors(permutations: "_Permutations", degrees: np.ndarray, seed: int) -> np.ndarray:
    """Draw errors that the genes' scores might have, by giving each residual a random sign (a wild bootstrap)."""
    design = permutations.data.design
    signs = np.random.default_rng([seed, 4]).choice([-1.0, 1.0], (len(design.basis), N_ERRORS, 1))
    columns = design.residuals((signs * design.basis[:, None, -design.n_tested :]).reshape(len(signs), -1))
    errors = partial(_Permutations.errors, columns=np.hstack([design.basis, columns]))
    return sum(Runner(permutations).map(errors, permutations.data.nets.layout.tiles, "Gene sets")) / degrees


@dataclass(frozen=True)
class _Permutations:
    data: EdgeData
    model: EdgeModel
    rewiring: Rewiring | None
    """If given, the networks are built again for every permutation; else their weights are permuted."""
    pilot: Pairs
    n_nodes: int
    first_column: int
    """Where the columns start among the nodes: after the regulators, if there are any."""

    def summaries(self, chunk: tuple[list, slice]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        orders, tiles = chunk
        largest, sums = np.zeros(len(orders)), np.zeros((len(orders), self.n_nodes))
        counts = np.zeros(histogram.BINS, dtype=np.int64)
        permuted = partial(self._rebuilt, self.rewiring) if self.rewiring else self._projected
        for place, (a, b), f in permuted(orders, self.data.nets.layout.tiles[tiles]):
            largest[place] = max(largest[place], f.max())
            _add_to_ends(sums[place], a, b, self.first_column, f)
            histogram.add_counts(counts, histogram.bins_of(f))
        return largest, sums, counts

    def errors(self, tile: Tile, columns: np.ndarray) -> np.ndarray:
        design = self.data.design
        sums, squares = self.data.nets.moments(tile, columns, design.blocks)
        sums, noise = np.split(sums, [design.basis.shape[1]])
        tested = sums[-design.n_tested :]
        f = self.model.statistic(sums, squares)
        # The error of F grows with the root of its true part, and noise alone makes up 1 of it.
        slopes = 2 * tested * np.sqrt(f * np.maximum(f - 1, 0)) / np.maximum((tested**2).sum(axis=0), 1e-300)
        totals = np.zeros((N_ERRORS, self.n_nodes))
        a, b = tile.pairs()
        for total, own in zip(totals, np.split(noise, N_ERRORS), strict=True):
            _add_to_ends(total, a, b, self.first_column, (slopes * own).sum(axis=0))
        return totals

    def _rebuilt(self, rewiring: Rewiring, orders: list, tiles: list[Tile]) -> Iterator[tuple[int, Pairs, np.ndarray]]:
        for place, order in enumerate(orders):
            data = rewiring.data(order)
            model = rewiring_model(data, self.pilot)
            for tile in tiles:
                yield place, tile.pairs(), model.statistic(*data.moments(tile))

    def _projected(self, orders: list, tiles: list[Tile]) -> Iterator[tuple[int, Pairs, np.ndarray]]:
        for tile in tiles:
            ends = tile.pairs()
            for place, f in enumerate(self.model.permuted(partial(self.data.nets.moments, tile), orders)):
                yield place, ends, f


def _chunks(nets: SampleNetworks, n_orders: int, *, rebuilds: bool) -> list[tuple[slice, slice]]:
    """Cut orders x tiles into chunks of about a second; but each must outweigh the rebuilding that it starts with."""
    n_tiles = len(nets.layout.tiles)
    work = _work(nets)
    least = work if rebuilds and nets.recipe.in_memory else max(5e9, 2000 * nets.recipe.tables[-1].size)
    orders = slices(n_orders, np.clip(1e9 / work, 1, 20) if rebuilds else 20)
    return [(part, tiles) for part in orders for tiles in slices(n_tiles, n_tiles * (least / work))]


@compiled()
def _add_to_ends(sums: np.ndarray, a: np.ndarray, b: np.ndarray, offset: int, f: np.ndarray) -> None:
    run = 0.0  # edges come row by row, so a row's total can stay in a register
    for e in range(len(f)):
        sums[offset + b[e]] += f[e]
        run += f[e]
        if e + 1 == len(f) or a[e + 1] != a[e]:
            sums[a[e]] += run
            run = 0.0


def _nodes(layout: Layout) -> tuple[pd.Index, np.ndarray]:
    """Return the nodes and their numbers of edges. A regulator that is also a gene is a node of its own."""
    rows, columns = layout.rows, layout.columns
    if layout.listed is not None:
        return rows, np.bincount(np.concatenate(layout.listed), minlength=len(rows))
    if layout.undirected:
        return rows, np.full(len(rows), len(rows) - 1)
    regulators = pd.Index([f"{name} (regulator)" if name in columns else name for name in rows])
    return regulators.append(columns), np.repeat([len(columns), len(rows)], [len(rows), len(columns)])


def _permutation_fdr(expected: np.ndarray, observed: np.ndarray) -> np.ndarray:
    """For each bin, the least ratio of chance calls to calls over all thresholds that would call it."""
    return np.minimum.accumulate(np.minimum(histogram.at_least(expected) / histogram.at_least(observed).clip(1), 1))
