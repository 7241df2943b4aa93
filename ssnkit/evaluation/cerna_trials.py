"""Trials of SPONGE's tests. An edge is false if its true mscor, given the miRNAs chosen for it, is not positive."""

from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from ssnkit import sponge
from ssnkit.datasets import published, simulate_regulation
from ssnkit.datasets.noise import names
from ssnkit.datasets.regulation import Regulation
from ssnkit.evaluation.trials import Outcome, recovered
from ssnkit.fdr import benjamini_hochberg

LEVEL, N_DRAWS = 0.05, 50_000
RULES = {"calibrated": "calibrated", "published": "sponge"}


def pipeline_trial(*, seed: int, full: bool, n_samples: int, distribution: str = "gaussian", **options: Any) -> Outcome:
    """Steps A to D under each rule; then `replicate`, on the published rule's edges, in a second cohort."""
    model = simulate_regulation(seed=seed, **{"n_genes": 100} | options)
    first, second = (model.cohort(n_samples, distribution=distribution, seed=seed + i) for i in (1, 2))
    regulators = sponge.select_mirnas(first.genes, first.mirnas, model.targets)
    pairs = sponge.interactions(first.genes, first.mirnas, regulators)

    def outcome(table: pd.DataFrame) -> tuple[float, float]:
        called = table[table.p_adj < LEVEL]
        return false_share(called, regulators, model), recovered(called, model.cerna_pairs())[1]

    tested = {name: sponge.p_values(pairs, _null(n_samples), method=rule) for name, rule in RULES.items()}
    lenient = tested["published"]
    tested["published, one BH"] = lenient.assign(p_adj=benjamini_hochberg(lenient.p_value.to_numpy()))
    tested["replicated"] = sponge.replicate(lenient[lenient.p_adj < LEVEL], regulators, second.genes, second.mirnas)
    return {name: outcome(table) for name, table in tested.items()}


def anchor_trial(*, seed: int, full: bool, n_anchors: int, regulated: bool, distribution: str = "gaussian") -> Outcome:
    """Some genes against all others, of which half are regulated. The anchors are all regulated, or none is."""
    model = simulate_regulation(n_genes=300, n_mirnas=30, n_candidates=10, explained=0.3, module_share=0.4, seed=seed)
    cohort = model.cohort(100, distribution=distribution, seed=seed + 1)
    anchors = cohort.genes.columns[((model.effects != 0).sum(axis=1) > 0) == regulated][:n_anchors]
    planted = model.cerna_pairs()
    planted = planted[planted.isin(list(anchors)).any(axis=1)]
    network = sponge.network(cohort.genes, cohort.mirnas, model.targets, anchors=anchors)
    return {"calibrated": (false_share(network.edges, network.regulators, model), recovered(network.edges, planted)[1])}


def real_trial(*, seed: int, full: bool, source: str, effect: float, regulated: float = 0.3) -> Outcome:
    """Real genes, and the real miRNAs of other patients, which are made to repress some genes by `effect` SDs.

    Real miRNAs correlate, so only an edge of a gene that none represses is surely false.
    """
    cohort, rng = published.by_name(source), np.random.default_rng(seed)
    assert cohort.mirnas is not None
    model = simulate_regulation(n_genes=300, n_regulators=1, regulated=regulated, seed=seed)
    genes, mirnas = (
        table.sample(size, axis=1, random_state=rng).set_axis(names(prefix, size), axis=1)
        for table, size, prefix in ((cohort.genes, 300, "GENE"), (cohort.mirnas, 60, "miR-"))
    )
    mirnas = mirnas.set_axis(rng.permutation(mirnas.index)).loc[genes.index]
    represses = (model.effects != 0).toarray() & (effect > 0)
    genes = genes - effect * (mirnas / mirnas.std()).to_numpy() @ represses.T * genes.std().to_numpy()
    found = {}
    for name, rule in RULES.items() if full else [("calibrated", "calibrated")]:
        edges = sponge.network(genes, mirnas, model.targets, method=rule, n_draws=N_DRAWS).edges
        false = edges[["gene_a", "gene_b"]].isin(list(genes.columns[~represses.any(axis=1)])).any(axis=1)
        found[name] = false.sum() / max(len(false), 1), recovered(edges, model.cerna_pairs())[1] if effect else np.nan
    return found


def pair_trial(
    *, seed: int, full: bool, n_mirnas: int, r2: float | None, n_samples: int = 364, n_pairs: int = 200
) -> Outcome:
    """Pairs that correlate at 0.5, with miRNAs that do regulate them, and an mscor of exactly 0.

    Gives the share of pairs with p ≤ 0.01 under each rule and in `replicate`, and of 99% intervals that miss.
    """
    rng = np.random.default_rng(seed)
    matrices = sponge.null_covariances(n_mirnas=n_mirnas, cor=0.5, n_matrices=n_pairs * (50 if r2 else 1), seed=seed)
    order = np.roll(np.arange(n_mirnas + 2), -2)  # miRNAs first, so that the factor's last rows load on whitened ones
    loadings = np.linalg.cholesky(matrices[:, order][:, :, order])[:, -2:]
    loadings /= np.linalg.norm(loadings, axis=2, keepdims=True)
    loadings = loadings[np.argsort(np.abs((loadings[:, :, :-2] ** 2).sum(axis=2).max(axis=1) - (r2 or 0)))[:n_pairs]]
    mirnas = pd.DataFrame(rng.normal(size=(n_samples, n_mirnas)), columns=names("miR-", n_mirnas))
    values = loadings[:, :, :-2] @ mirnas.to_numpy().T + loadings[:, :, -2:] @ rng.normal(size=(n_pairs, 2, n_samples))
    genes = pd.DataFrame(values.reshape(-1, n_samples).T, columns=names("GENE", 2 * n_pairs))
    regulators = sponge.select_mirnas(genes, mirnas, None, method="prior")
    pairs = sponge.interactions(genes, mirnas, regulators, pairs=np.reshape(list(genes), (-1, 2)))
    found = {
        name: sponge.p_values(pairs, _null(n_samples), method=rule).p_value <= 0.01 for name, rule in RULES.items()
    }
    intervals = sponge.replicate(pairs, regulators, genes, mirnas, level=0.99, keep_outliers=True)
    found["replicated"] = intervals.p_value <= 0.01
    found["interval misses"] = (intervals.low > 0) | (intervals.high < 0)
    return {name: (wrong.mean(), np.nan) for name, wrong in found.items()}


def false_share(edges: pd.DataFrame, regulators: pd.DataFrame, model: Regulation) -> float:
    truth = sponge.replicate(edges, regulators, *model.population()).mscor
    return (truth < 1e-9).sum() / max(len(truth), 1)


@lru_cache(maxsize=8)
def _null(n_samples: int) -> sponge.NullModel:
    return sponge.null_model(n_samples=n_samples, n_draws=N_DRAWS)
