"""Trials of the differential tests, each on one simulated cohort."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

import ssnkit
from ssnkit.datasets import Cohort, simulate_rewiring
from ssnkit.differential.fisher_z import tail_df
from ssnkit.evaluation.trials import Outcome, recovered, shares
from ssnkit.fdr import benjamini_hochberg
from ssnkit.networks.layout import pair_labels

LEVEL, CONTRAST = 0.05, ("A", "B")
UNEQUAL: dict = {"shift": 2, "spread": 2, "module_cor": 0.5}


def edge_trial(*, seed: int, full: bool, **options: Any) -> Outcome:
    """The default test beside others. The error is taken where no edge differs, and the power where ten do."""
    null, planted = (simulate_rewiring(n_pairs=n_pairs, seed=seed, **options) for n_pairs in (0, 10))
    if not full:
        return {"rewiring": _error_and_power(_default, null)}
    tests = {"rewiring": _default, "limma": _limma, "pre-selection": _preselected, "Fisher's z": _fisher}
    return {name: _error_and_power(test, null, planted) for name, test in tests.items()}


def power_trial(*, seed: int, full: bool, sizes: tuple[int, int], effect: float) -> Outcome:
    """Gaussian groups, with ten edges whose Fisher's z differs by `effect` standard errors."""
    cor = np.tanh(effect * np.sqrt(sum(1 / (n - 3) for n in sizes)) / 2)
    null, planted = (simulate_rewiring(sizes=sizes, n_pairs=n_pairs, cor=cor, seed=seed) for n_pairs in (0, 10))
    df = tail_df([n - 3 for n in sizes])
    tests: dict = {"rewiring": _default, "Fisher's z": _fisher, "Fisher's z, true tails": partial(_fisher, df=df)}
    return {name: _error_and_power(test, null, planted) for name, test in tests.items()}


def design_trial(
    *, seed: int, full: bool, design: str, hub_size: int = 5, n_permutations: int = 39, **options: Any
) -> Outcome:
    """Every test of `permutation_test`, likewise. The planted edges are pairs and a hub; gene sets are runs of ten."""
    found = []
    for planted_edges in ({"n_pairs": 0}, {"n_pairs": 2, "hub_size": hub_size})[: 1 + full]:
        settings: dict = UNEQUAL | options | planted_edges
        cohort = simulate_rewiring(n_genes=60, seed=seed, **settings)
        genes, outcome, model = _designed(cohort, design, np.random.default_rng(seed + 1))
        result = ssnkit.permutation_test(ssnkit.lioness(genes), outcome, n_permutations=n_permutations, **model)
        sets = {str(start): genes.columns[start : start + 10] for start in range(0, 60, 10)}
        rewired, edges = _planted_genes(cohort), result.edges
        hub = genes.columns[4]  # the power of the gene test is that of finding the hub
        found.append(
            {
                "edges, FDR": recovered(edges[edges.p_adj < LEVEL], cohort.truth),
                "edges, permutation FDR": recovered(edges[edges.fdr_permutation < LEVEL], cohort.truth),
                "edges, family-wise": recovered(edges[edges.p_family <= LEVEL], cohort.truth),
                "genes": (shares(_called(result.genes), rewired)[0], float(hub in _called(result.genes))),
                "gene sets": shares(_called(result.gene_sets(sets)), {k for k in sets if rewired & set(sets[k])}),
                "whole network": shares({0} if result.p_network <= LEVEL else set(), {0} if rewired else set()),
            }
        )
    if not full:
        return {test: (error, np.nan) for test, (error, _) in found[0].items()}
    null, planted = found
    mixed = {f"{test}, beside true ones": planted[test] for test in ("edges, FDR", "genes")}
    return {test: (null[test][0], planted[test][1]) for test in null} | mixed


def survival_trial(*, seed: int, full: bool, **options: Any) -> Outcome:
    """Cox models of gene strength, against survival times that have been dealt out at random."""
    cohort = simulate_rewiring(n_genes=20, n_pairs=0, module_cor=0.5, seed=seed, **options)
    assert cohort.samples is not None
    survival = cohort.samples[["OS_MONTHS", "OS_STATUS"]].set_axis(["time", "event"], axis=1)
    survival = survival.sample(frac=1, random_state=seed).set_axis(survival.index)
    return {"Cox": shares(_called(ssnkit.cox(ssnkit.lioness(cohort.genes).strength(), survival, top=1)), set())}


def _error_and_power(test: Callable, null: Cohort, planted: Cohort | None = None) -> tuple[float, float]:
    def tested(cohort: Cohort) -> tuple[float, float]:
        assert cohort.samples is not None
        return recovered(test(cohort.genes, cohort.samples["group"]), cohort.truth)

    return tested(null)[0], tested(planted)[1] if planted else np.nan


def _planted_genes(cohort: Cohort) -> set:
    return set().union(*pair_labels(cohort.truth))


def _called(table: pd.DataFrame) -> set:
    return set(table.index[table.p_adj < LEVEL])


def _default(genes: pd.DataFrame, groups: pd.Series, method: str = "rewiring") -> pd.DataFrame:
    return ssnkit.differential_edges(ssnkit.lioness(genes), groups, contrast=CONTRAST, fdr=LEVEL, method=method)


def _limma(genes: pd.DataFrame, groups: pd.Series) -> pd.DataFrame:
    return _default(genes, groups, "limma")


def _preselected(genes: pd.DataFrame, groups: pd.Series) -> pd.DataFrame:
    table = ssnkit.preselected_edges(ssnkit.lioness(genes), groups, contrast=CONTRAST)
    return table[table.p_adj < LEVEL]


def _fisher(genes: pd.DataFrame, groups: pd.Series, df: float = np.inf) -> pd.DataFrame:
    """The textbook test of two correlations, for scale."""
    a, b = np.triu_indices(genes.shape[1], 1)
    parts = [genes[groups == level] for level in CONTRAST]
    first, second = (
        np.arctanh(np.nan_to_num(part.corr().to_numpy()[a, b]).clip(-0.999999, 0.999999)) for part in parts
    )
    z = (first - second) / np.sqrt(sum(1 / (len(part) - 3) for part in parts))
    called = benjamini_hochberg(2 * special.stdtr(df, -np.abs(z))) < LEVEL
    return pd.DataFrame({"gene_a": genes.columns[a[called]], "gene_b": genes.columns[b[called]]})


def _designed(cohort: Cohort, design: str, rng: np.random.Generator) -> tuple[pd.DataFrame, pd.Series, dict]:
    """Add the design's nuisance to the genes; return them, the outcome, and the test's options."""
    assert cohort.samples is not None
    genes, groups = cohort.genes, cohort.samples["group"]
    n, n_genes = genes.shape
    if design == "covariates":
        nuisance = {"batch": rng.random(n) < np.where(groups == "A", 0.75, 0.35), "age": rng.normal(size=n)}
        table = pd.DataFrame(nuisance, index=genes.index)
        # The nuisance scales with each group's spread, as it would on an unlogged scale.
        spread = genes.groupby(groups).transform("std") / genes[groups == "A"].std()
        genes = genes + spread * (table.to_numpy(float) @ rng.normal(size=(2, n_genes)))
        return genes, groups, {"contrast": CONTRAST, "covariates": table}
    if design == "pairs":
        # A patient's two samples share a third of their variation, in the same co-expression pattern.
        patients = groups.groupby(groups).cumcount()
        first = genes[groups == "A"].to_numpy()
        genes = genes.copy()
        scale = genes[groups == "B"].std().to_numpy() / first.std(axis=0)
        genes.loc[groups == "B"] += (
            0.7 * scale * (first - first.mean(axis=0)) * ~genes.columns.isin(_planted_genes(cohort))
        )
        return genes, groups, {"contrast": CONTRAST, "blocks": patients}
    if design == "continuous":
        # Means and spreads follow the outcome and its rank; the planted correlations turn over at its middle.
        outcome = pd.Series(np.sort(rng.lognormal(size=n)), index=genes.index)
        by_group, rank = genes.groupby(groups), outcome.rank(pct=True).to_numpy()[:, None]
        standard = (genes - by_group.transform("mean")) / by_group.transform("std")
        trend = np.column_stack([2 * rank, outcome / outcome.std()]) @ rng.normal(size=(2, n_genes))
        return standard * (1 + rank) + trend, outcome, {}
    return genes, groups, {"contrast": CONTRAST} if design == "plain" else {}
