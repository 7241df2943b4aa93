"""Trials of the single-sample methods: how well they estimate a sample's network, and how their tests behave."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

import ssnkit
from ssnkit import sponge
from ssnkit.columns import centred, unit
from ssnkit.datasets import simulate_individuals, simulate_regulation, simulate_rewiring
from ssnkit.evaluation.edge_trials import COHORTS, CONTRAST, LEVEL
from ssnkit.evaluation.trials import Outcome, recovered
from ssnkit.networks.base import SampleNetworks
from ssnkit.networks.methods import METHODS, by_name

COEXPRESSION = [method for method in METHODS if method != "panda"]
HARD_COHORTS = {name: COHORTS[name] for name in ("34 + 19, Gaussian", "100 + 20, heavy-tailed", "36 + 9, counts")} | {
    "100 + 15, tight modules": {"sizes": (100, 15), "module_cor": 0.9, "shift": 2, "spread": 2},
}


PERMUTED = {
    METHODS.get(method, method): {"method": method, "sizes": (40, 10), "module_cor": 0.8, "shift": 2, "spread": 2}
    for method in (*COEXPRESSION[1:], "mscor")
}


def method_trial(*, seed: int, full: bool, methods: tuple[str, ...] = (*METHODS, "mscor"), **options: Any) -> Outcome:
    """The default test on each method's networks: its error where no edge differs, and its power where five do."""
    null, planted = (simulate_rewiring(n_genes=40, n_pairs=n_pairs, seed=seed, **options) for n_pairs in (0, 5))
    assert null.samples is not None
    reference = simulate_rewiring(**{**options, "sizes": (60,)}, n_genes=40, n_pairs=0, seed=seed + 1).genes
    rng, groups = np.random.default_rng(seed), null.samples["group"]
    motif = pd.DataFrame(
        {"regulator": rng.integers(6, size=60), "gene": rng.choice(null.genes.columns, 60), "weight": 1}
    )

    def tested(nets: SampleNetworks, truth: Any) -> tuple[float, float]:
        return recovered(ssnkit.differential_edges(nets, groups, contrast=CONTRAST, fdr=LEVEL), truth)

    found = {}
    for method in methods:
        if method == "mscor":
            found["mscor"] = tested(_patients(groups, seed, **options), [])
            continue
        error = tested(by_name(method, null.genes, reference=reference, motif=motif), [])[0]
        # PANDA's edges join regulators to genes, so the planted ones are not among them.
        power = (
            np.nan
            if method == "panda" or not full
            else tested(by_name(method, planted.genes, reference=reference), planted.truth)[1]
        )
        found[METHODS[method]] = error, power
        if method == "ssn":
            own = [tested(ssnkit.ssn(c.genes, reference=c.genes[groups == "B"]), c.truth) for c in (null, planted)]
            found["SSN, one group as reference"] = own[0][0], own[1][1]
    return found


def permutation_trial(*, seed: int, full: bool, method: str, **options: Any) -> Outcome:
    """The permutation tests on one method's networks, where no edge differs."""
    cohort = simulate_rewiring(n_genes=20, n_pairs=0, seed=seed, **options)
    assert cohort.samples is not None
    groups = cohort.samples["group"]
    nets = (
        _patients(groups, seed, **options)
        if method == "mscor"
        else by_name(method, cohort.genes, reference=cohort.genes[groups == "A"])
    )
    result = ssnkit.permutation_test(nets, groups, contrast=CONTRAST, n_permutations=19, seed=seed)
    least = {
        "edges, family-wise": result.edges.p_family.min(),
        "genes": result.genes.p_adj.min(),
        "whole network": result.p_network,
    }
    return {name: (float(p_value <= LEVEL), np.nan) for name, p_value in least.items()}


def _patients(
    groups: pd.Series, seed: int, distribution: str = "gaussian", shift: float = 0, spread: float = 1, **_: Any
) -> SampleNetworks:
    """ceRNA networks, selected on the same samples, of groups that differ in nothing but means and spreads."""
    model = simulate_regulation(n_genes=40, n_mirnas=12, n_candidates=4, regulated=0.8, explained=0.6, seed=seed)
    cohort, rng, other = (
        model.cohort(len(groups), distribution=distribution, seed=seed + 1),
        np.random.default_rng(seed),
        groups != "A",
    )
    assert cohort.mirnas is not None
    genes, mirnas = cohort.genes, cohort.mirnas
    for table in (genes, mirnas):
        table[other] = spread * table[other] + shift * rng.normal(size=table.shape[1])
    regulators = sponge.select_mirnas(genes, mirnas, model.targets, covariates=groups)
    pairs = sponge.interactions(genes, mirnas, regulators, covariates=groups)
    return sponge.sample_networks(genes, mirnas, regulators, pairs)


def accuracy(*, n_samples: int, seed: int, **options: Any) -> pd.DataFrame:
    """Score each method against the true networks of one simulated cohort, beside the cohort's own correlations.

    `accuracy` is a network's correlation with the truth. `specificity` is the same for the departures from the cohort's
    mean network, and `identified` is the share of samples whose departure is closest to their own true one.
    """
    genes, networks = simulate_individuals(n_samples=n_samples + 100, seed=seed, **options)
    genes, reference = genes.iloc[:n_samples], genes.iloc[n_samples:]
    a, b = np.triu_indices(genes.shape[1], 1)
    truth, rows = networks[:n_samples, a, b], {}
    for method in COEXPRESSION:
        weights = by_name(method, genes, reference=reference).edges().to_numpy()
        likeness = unit(centred(weights).T).T @ unit(centred(truth).T)
        overall = (unit(weights.T) * unit(truth.T)).sum(axis=0).mean()
        rows[METHODS[method]] = (
            overall,
            likeness.diagonal().mean(),
            (likeness.argmax(axis=1) == np.arange(n_samples)).mean(),
        )
    shared = (unit(genes.corr().to_numpy()[a, b, None]) * unit(truth.T)).sum(axis=0).mean()
    rows["One network for all"] = shared, 0.0, 1 / n_samples  # it has no departures, so it can only guess
    return pd.DataFrame.from_dict(rows, "index", columns=["accuracy", "specificity", "identified"]).rename_axis(
        "method"
    )


def agreement(networks: Mapping[str, SampleNetworks], samples: pd.Index) -> pd.DataFrame:
    """Correlate the methods' weights for these samples, once each edge's mean is taken away."""
    departures = {name: centred(nets.select(samples).edges().to_numpy()).ravel() for name, nets in networks.items()}
    return pd.DataFrame(departures).corr()


def ssn_tails(*, n_reference: int = 50, seed: int = 0) -> pd.DataFrame:
    """Return the share of SSN's z-scores past two-sided normal thresholds, in samples like those of the reference."""
    genes = simulate_rewiring(sizes=(n_reference + 100,), n_genes=60, n_pairs=0, module_cor=0.5, seed=seed).genes
    nets, levels = (
        ssnkit.ssn(genes.iloc[n_reference:], reference=genes.iloc[:n_reference]),
        np.array([0.05, 0.01, 0.001]),
    )
    z = np.abs([nets.scores(name).to_numpy()[np.triu_indices(60, 1)] for name in nets.samples])
    return pd.DataFrame(
        {"nominal p": levels, "share called": [(z > limit).mean() for limit in -special.ndtri(levels / 2)]}
    )
