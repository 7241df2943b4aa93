"""Permutation inference for single edges, genes, gene sets and the whole network."""

from collections.abc import Hashable, Sequence
from functools import partial

import numpy as np
import pandas as pd

from ssnkit.checks import require_share
from ssnkit.differential import edge_permutations, gram
from ssnkit.differential.edges import DEFAULT_METHOD, TOP_EDGES, EdgeTest
from ssnkit.differential.scores import N_ERRORS, PermutationResult
from ssnkit.errors import InputError
from ssnkit.fdr import FDR_LEVEL
from ssnkit.networks.base import SampleNetworks
from ssnkit.networks.layout import Listed
from ssnkit.networks.pearson import PEARSON
from ssnkit.parallel import RunOptions, Workers

WORK_BUDGET = 3e11
"""By default, permutations x edges x (samples + 100), and any refits, stay below this: 30 s or so on two cores."""
FEWEST_PERMUTATIONS = 19
"""Fewer cannot give a p-value of 0.05."""
MOST_PERMUTATIONS = 1000
GRAM_BUDGETS = 40
"""Genes are the main result of a whole genome, so their permutations may take so many times the budget."""


def affordable_permutations(nets: SampleNetworks, *, budget: float = WORK_BUDGET) -> int:
    """Say how many permutations of these networks a budget of work allows.

    Parameters
    ----------
    nets
        The samples' networks, such as those of `lioness`.
    budget
        The limit on permutations x edges x (samples + 100), plus the work of any refits, and of regrouping more
        than 1,000 samples. The default takes 30 seconds or so on two cores. Pearson networks' genes are tested
        without visiting the edges, so they get all 1,000 permutations unless that would take more than forty times
        as long.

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
    >>> ssnkit.affordable_permutations(nets, budget=1e4)
    0
    """
    if _has_gram_form(nets, DEFAULT_METHOD):
        return _within(GRAM_BUDGETS * budget, gram.work(len(nets), len(nets.layout.columns)))
    return _within(budget, edge_permutations.work(nets, rebuilds=True))


def permutation_test(
    nets: SampleNetworks,
    outcome: pd.Series,
    *,
    contrast: Sequence[Hashable] | None = None,
    covariates: pd.DataFrame | pd.Series | None = None,
    blocks: pd.Series | None = None,
    n_permutations: int | None = None,
    n_edge_permutations: int | None = None,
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
    n_edge_permutations
        For Pearson networks, how many of these also visit every edge, which only `p_family` and `fdr_permutation`
        need. By default as many as the budget allows; if that is under 19, these two columns are empty.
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
    count, of_edges = _counts(nets, method, n_permutations, n_edge_permutations)
    run = RunOptions(executor=executor, progress=progress)
    whole = EdgeTest(
        nets,
        outcome,
        contrast=contrast,
        covariates=covariates,
        blocks=blocks,
        method=method,
        keep_outliers=keep_outliers,
        seed=seed,
        **run,
    )
    edges = whole.best(top, require_share(level, "level"))
    if count == 0:
        return PermutationResult.untested(edges, whole)
    f = (edges.t**2 if "t" in edges else edges.F).to_numpy()
    test = whole.for_permuting()
    if test is not whole:
        test.best(1, level)  # counts the edges' statistics
        f = test.model.statistic(*test.data.moments(Listed(*nets.layout.find(edges))))
    rng = np.random.default_rng(seed)
    orders = [None, *(test.design.shuffle(rng) for _ in range(count))]
    signs = np.random.default_rng([seed, 4]).choice([-1.0, 1.0], (len(test.design.basis), N_ERRORS))
    edges = edges.assign(p_family=np.nan, fdr_permutation=np.nan)
    edges.attrs["n_permutations"] = of_edges
    if of_edges:
        passed = edge_permutations.EdgePass(test, nets, orders[: of_edges + 1], **run)
        edges = edges.assign(**passed.p_values(f))
    if test.rewiring is None or not _has_gram_form(nets, method):
        network_scores = np.average(passed.scores, 1, passed.degrees)
        return PermutationResult(edges, passed.scores, network_scores, partial(passed.score_errors, signs), whole)
    regrouping = gram.Regrouping(test.rewiring)
    scores = regrouping.repeated(gram.gene_scores, orders, "Permuting genes", **run)
    errors = partial(gram.score_errors, regrouping, signs, scores)
    by_gene = pd.DataFrame(scores, columns=nets.layout.columns)
    return PermutationResult(edges, by_gene, scores.mean(axis=1), errors, whole)


def _has_gram_form(nets: SampleNetworks, method: str) -> bool:
    return method == "rewiring" and nets.recipe.method == PEARSON and nets.layout.undirected


def _counts(nets: SampleNetworks, method: str, asked: int | None, of_edges: int | None) -> tuple[int, int]:
    """Return the number of permutations, and how many of them visit the edges."""
    if min(asked or 0, of_edges or 0) < 0:
        raise InputError(f"A number of permutations cannot be negative: {min(asked or 0, of_edges or 0)}.")
    allowed = _within(WORK_BUDGET, edge_permutations.work(nets, rebuilds=method == "rewiring"))
    if not _has_gram_form(nets, method):
        count = max(FEWEST_PERMUTATIONS, allowed) if asked is None else asked
        return count, count
    count = affordable_permutations(nets) if asked is None else asked
    return count, min(count, allowed if of_edges is None else of_edges)


def _within(budget: float, work: float) -> int:
    count = int(min(MOST_PERMUTATIONS, budget / work))
    return count if count >= FEWEST_PERMUTATIONS else 0
