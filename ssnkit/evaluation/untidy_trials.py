"""Trials on untidy cohorts, real and simulated: of the rewiring tests, of gene sets, and of ceRNA networks."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

import ssnkit
from ssnkit import sponge
from ssnkit.datasets import published, simulate_regulation, simulate_rewiring
from ssnkit.evaluation.cerna_trials import false_share
from ssnkit.evaluation.edge_trials import CONTRAST, LEVEL
from ssnkit.evaluation.nuisances import Untidy, untidy
from ssnkit.evaluation.trials import Outcome, recovered, shares
from ssnkit.fdr import benjamini_hochberg
from ssnkit.networks.base import SampleNetworks
from ssnkit.networks.methods import by_name

SIMULATED = {"independent": 0.0, "modules": 0.7}
"""The correlation within modules, in the simulated sources."""
MODULE_SIZE = 10


def untidy_trial(
    *, seed: int, full: bool, sources: Sequence[str], method: str = "pearson", n_genes: int = 50, **options: Any
) -> Outcome:
    """Every level of test, on one of the `sources` under random labels. The power is that for five planted edges."""
    rng = np.random.default_rng([seed, 5])
    genes = source_genes(rng.choice(sources), n_genes, rng)

    def networks(cohort: Untidy) -> SampleNetworks:
        read = cohort.genes[cohort.genes.any(axis=1)]  # SWEET refuses a library with no read of these genes
        return by_name(method, read, reference=read.iloc[: len(read) // 2])

    null = untidy(genes, seed=seed, **options)
    result = ssnkit.permutation_test(networks(null), null.outcome, n_permutations=19, seed=seed, **null.design)
    sets = result.gene_sets(_runs(null.genes.columns))
    level = LEVEL + 1e-9  # nineteen permutations can reach the level, but not pass it
    calls = {
        "edges, FDR": result.edges.attrs["n_called"] > 0,
        "edges, family-wise": result.edges.p_family.min() <= LEVEL,
        "genes": result.genes.p_adj.min() <= level,
        "gene sets": sets.p_adj.min() <= level,
        "whole network": result.p_network <= LEVEL,
    }
    found = {test: (float(called), np.nan) for test, called in calls.items()}
    if full:
        planted = untidy(genes, cor=0.75, seed=seed, **options)
        edges = ssnkit.differential_edges(networks(planted), planted.outcome, fdr=LEVEL, **planted.design)
        found["edges, FDR"] = found["edges, FDR"][0], recovered(edges, planted.truth)[1]
    return found


def set_trial(
    *, seed: int, full: bool, cors: tuple[float, float], first: tuple[float, float] | None = None, random: bool = False
) -> Outcome:
    """Eight modules, whose genes correlate at `cors` in the two groups; the first module's at `first`, if given.

    The sets are the modules, or else `random` ones. Only a first module that stands out is a true call.
    """
    rng, n, module = np.random.default_rng(seed), 40, np.arange(8 * MODULE_SIZE) // MODULE_SIZE
    cor = np.where(module == 0, np.repeat(first or cors, n)[:, None], np.repeat(cors, n)[:, None])
    shared, own = rng.normal(size=(2 * n, 8))[:, module], rng.normal(size=cor.shape)
    genes = pd.DataFrame(np.sqrt(cor) * shared + np.sqrt(1 - cor) * own)
    groups = pd.Series(np.repeat(CONTRAST, n))
    result = ssnkit.permutation_test(ssnkit.lioness(genes), groups, contrast=CONTRAST, n_permutations=39, seed=seed)
    drawn = {str(i): rng.choice(genes.columns, 20, replace=False) for i in range(100)}
    table = result.gene_sets(drawn if random else _runs(genes.columns))
    truth = {"0"} if first and not random else set()
    adjusted = {"more than other genes": table.p_adj, "rewired at all": benjamini_hochberg(table.p_rewired.to_numpy())}
    return {test: shares(set(table.index[p_adj < LEVEL]), truth) for test, p_adj in adjusted.items()}


def cerna_trial(*, seed: int, full: bool, n_failed: int = 0, tissues: bool = False, **options: Any) -> Outcome:
    """ceRNA networks as a study makes them, beside ones that keep the outliers and pool the tissues."""
    model, rng = simulate_regulation(n_genes=60, n_mirnas=30, seed=seed, **options), np.random.default_rng([seed, 5])
    cohort = model.cohort(150, seed=seed + 1)
    assert cohort.mirnas is not None
    tables = [cohort.genes, cohort.mirnas]
    for table in tables:
        spread = table.std().to_numpy()
        table.iloc[100:] += 2 * tissues * spread * rng.normal(size=len(spread))
        table.iloc[:n_failed] -= spread * rng.normal(8, 2, (n_failed, len(spread)))

    def outcome(**settings: Any) -> tuple[float, float]:
        network = sponge.network(tables[0], tables[1], model.targets, n_draws=5000, **settings)
        return false_share(network.edges, network.regulators, model), recovered(network.edges, model.cerna_pairs())[1]

    failed = ssnkit.outliers(tables[0]).index.union(ssnkit.outliers(tables[1]).index)
    clusters = ssnkit.sample_clusters(*(table.drop(failed) for table in tables))
    found = {"as a study does": outcome(covariates=clusters.reindex(cohort.genes.index, fill_value="cluster 1"))}
    return found | ({"all samples, pooled": outcome(keep_outliers=True)} if full else {})


def _runs(genes: pd.Index) -> dict[str, pd.Index]:
    return {str(i): genes[start : start + MODULE_SIZE] for i, start in enumerate(range(0, len(genes), MODULE_SIZE))}


def source_genes(name: str, n_genes: int, rng: np.random.Generator) -> pd.DataFrame:
    if name not in SIMULATED:
        return _variable_genes(name).sample(n_genes, axis=1, random_state=rng)
    seed = int(rng.integers(2**31))
    return simulate_rewiring(sizes=(80,), n_genes=n_genes, n_pairs=0, module_cor=SIMULATED[name], seed=seed).genes


@cache
def _variable_genes(name: str) -> pd.DataFrame:
    return ssnkit.most_variable(published.by_name(name).genes, 500)
