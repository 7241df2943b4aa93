"""Trials of differential targeting."""

from typing import Any

import numpy as np
import pandas as pd

import ssnkit
from ssnkit.datasets import simulate_targeting
from ssnkit.evaluation.edge_trials import LEVEL
from ssnkit.evaluation.trials import Outcome

N_GENES, RUN = 80, 8
"""Each regulator has a run of correlated genes, which is also a gene set."""


def targeting_trial(*, seed: int, full: bool, design: str = "groups", **options: Any) -> Outcome:
    """Each test's error where no regulation differs, and its power where the first regulator's genes are reversed.

    Message passing spreads a change over the whole network, so no call is plainly false once there is one.
    """
    null = _calls(0, seed, design, options)
    power = dict.fromkeys(null, np.nan)
    if full:
        planted = _calls(RUN, seed, design, options)
        power = {name: called.iloc[: RUN if name == "genes" else 1].mean() for name, called in planted.items()}
    return {name: (float(called.any()), power[name]) for name, called in null.items()}


def _calls(n_changed: int, seed: int, design: str, options: dict) -> dict[str, pd.Series]:
    """Say which genes, regulators and sets are called, in the order of their names."""
    cohort, motif = simulate_targeting(n_genes=N_GENES, n_changed=n_changed, seed=seed, **options)
    assert cohort.samples is not None
    genes, arguments = _arranged(cohort.genes, cohort.samples["group"], design, np.random.default_rng([seed, 1]))
    found = ssnkit.differential_targeting(genes, **arguments, motif=motif, seed=seed)
    sets = {f"set {run}": genes.columns[RUN * run : RUN * (run + 1)] for run in range(N_GENES // RUN)}
    tables = {"genes": found.genes, "regulators": found.regulators, "gene sets": found.gene_sets(sets)}
    return {name: table.p_adj.sort_index() < LEVEL for name, table in tables.items()}


def _arranged(
    genes: pd.DataFrame, groups: pd.Series, design: str, rng: np.random.Generator
) -> tuple[pd.DataFrame, dict]:
    """Add what the design must allow for: "groups", "covariate", "trend", "pairs", "batches" or "patients"."""
    arguments = {"outcome": groups, "contrast": sorted(set(groups))}
    if design in ("covariate", "trend"):
        age = ((groups == "A") + rng.normal(0, 0.7 if design == "covariate" else 0.1, len(groups))).rename("age")
        genes = genes + np.outer(age, rng.normal(size=genes.shape[1]))
        arguments = arguments | {"covariates": age} if design == "covariate" else {"outcome": age}
    if design in ("pairs", "batches", "patients"):
        place = groups.groupby(groups).cumcount()
        blocks = {"pairs": place, "batches": place % 4, "patients": groups + (place // 2).astype(str)}[design]
        codes = pd.factorize(blocks)[0]
        genes = genes + 0.8 * rng.normal(size=(codes.max() + 1, genes.shape[1]))[codes]
        arguments["blocks"] = blocks
    return genes, arguments
