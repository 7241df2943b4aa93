"""Trials of the tests that ask whether binding sites matter."""

from typing import Any

import numpy as np
import pandas as pd

from ssnkit import sponge
from ssnkit.datasets import published, simulate_regulation
from ssnkit.evaluation.trials import Outcome, shares
from ssnkit.sponge.candidates import candidates
from ssnkit.sponge.decoys import dealt_again

LEVEL, N_MODULES, N_ACTIVE = 0.05, 20, 5


def activity_trial(
    *, seed: int, full: bool, source: str | None = None, n_samples: int = 100, crowding: float = 1, effect: float = 0
) -> Outcome:
    """Each miRNA's targets are `crowding` times as common in one random co-expression module.

    Five miRNAs lower half of their targets by `effect` standard deviations. `source` names a real cohort.
    """
    rng = np.random.default_rng(seed)
    genes, mirnas, modules = _real(source, rng) if source else _modular(n_samples, rng)
    genes, mirnas = ((table - table.mean()) / table.std() for table in (genes, mirnas))
    crowded = modules[:, None] == rng.integers(N_MODULES, size=mirnas.shape[1])
    sites = rng.random(crowded.shape) < 0.08 * np.where(crowded, crowding, 1)
    repressed = sites[:, :N_ACTIVE] & (rng.random((len(sites), N_ACTIVE)) < 0.5)
    genes -= effect * mirnas.to_numpy()[:, :N_ACTIVE] @ repressed.T
    active = sponge.active_mirnas(genes, mirnas, _listed(sites, genes, mirnas))
    truth = set(mirnas.columns[:N_ACTIVE]) if effect else set()
    return {"active miRNAs": shares(set(active.index[active.p_adj < LEVEL]), truth)}


def decoy_trial(*, seed: int, full: bool, n_decoys: int, **options: Any) -> Outcome:
    """The error is how often a decoy prior beats its own decoys, and the power how often the true prior does."""
    model = simulate_regulation(n_genes=100, n_mirnas=30, n_candidates=6, seed=seed, **options)
    cohort = model.cohort(100, seed=seed + 1)
    assert cohort.mirnas is not None
    genes, mirnas = cohort.genes, cohort.mirnas

    def wins(prior: pd.DataFrame) -> float:
        network = sponge.network(genes, mirnas, prior)
        return float(sponge.decoy_control(network, n_decoys=n_decoys, seed=seed + 2).p_value < LEVEL)

    sites = dealt_again(candidates(model.targets, genes.columns, mirnas.columns), np.random.default_rng(seed + 3))
    return {"beats decoys": (wins(_listed(sites, genes, mirnas)), wins(model.targets) if full else np.nan)}


def _modular(n_samples: int, rng: np.random.Generator) -> tuple[pd.DataFrame, pd.DataFrame, np.ndarray]:
    """Each of 1,000 genes follows a module, and so does each of 60 miRNAs, which represses nothing."""
    factors = rng.normal(size=(n_samples, N_MODULES))
    modules, followed = rng.integers(N_MODULES, size=1000), rng.integers(N_MODULES, size=60)
    genes = rng.uniform(0.2, 1, 1000) * factors[:, modules] + 0.8 * rng.normal(size=(n_samples, 1000))
    mirnas = rng.choice([-0.6, 0.6], 60) * factors[:, followed] + 0.8 * rng.normal(size=(n_samples, 60))
    return pd.DataFrame(genes).add_prefix("GENE"), pd.DataFrame(mirnas).add_prefix("miR-"), modules


def _real(source: str, rng: np.random.Generator) -> tuple[pd.DataFrame, pd.DataFrame, np.ndarray]:
    """A gene's module is the one of twenty random genes with which it correlates best."""
    cohort = published.by_name(source)
    assert cohort.mirnas is not None
    genes, mirnas = cohort.genes, cohort.mirnas.sample(frac=1, axis=1, random_state=rng)
    centres = genes.sample(N_MODULES, axis=1, random_state=rng)
    return genes, mirnas, np.corrcoef(centres.T, genes.T)[:N_MODULES, N_MODULES:].argmax(axis=0)


def _listed(sites: np.ndarray, genes: pd.DataFrame, mirnas: pd.DataFrame) -> pd.DataFrame:
    rows, columns = np.nonzero(sites)
    return pd.DataFrame({"gene": genes.columns[rows], "mirna": mirnas.columns[columns]})
