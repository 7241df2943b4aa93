"""Trials of the default test on each single-sample method's networks."""

from typing import Any

import numpy as np
import pandas as pd

import ssnkit
from ssnkit import sponge
from ssnkit.datasets import simulate_regulation, simulate_rewiring
from ssnkit.evaluation.edge_trials import CONTRAST, LEVEL
from ssnkit.evaluation.trials import Outcome, recovered
from ssnkit.networks.base import SampleNetworks
from ssnkit.networks.methods import METHODS, by_name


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
