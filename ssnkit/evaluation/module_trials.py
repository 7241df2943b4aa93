"""Trials of the test of modules, and of how many genes a study should take."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

import ssnkit
from ssnkit.datasets import published
from ssnkit.datasets.noise import distorted
from ssnkit.evaluation.edge_trials import CONTRAST, LEVEL
from ssnkit.evaluation.nuisances import untidy
from ssnkit.evaluation.trials import Outcome
from ssnkit.evaluation.untidy_trials import source_genes

N_PERMUTATIONS, MODULE_SIZE = 199, 50


def module_trial(
    *, seed: int, full: bool, sizes: tuple[int, int], loading: float = 0.6, distribution: str = "gaussian"
) -> Outcome:
    """Ten modules of 50 genes, whose means differ between the groups.

    The error is taken where nothing else differs. For the power, two modules correlate at 0.8 in one group and at −0.2
    in the other; or the genes of one module load on it half as much in the second group.
    """
    rng = np.random.default_rng(seed)
    groups = pd.Series(np.repeat(CONTRAST, sizes))
    second = (groups == CONTRAST[1]).to_numpy()

    def cohort(couplings: tuple[float, float], loosening: float = 1) -> pd.DataFrame:
        factors, r = rng.normal(size=(len(groups), 10)), np.repeat(couplings, sizes)
        factors[:, 1] = r * factors[:, 0] + np.sqrt(1 - r * r) * factors[:, 1]
        loadings = np.full(factors.shape, loading)
        loadings[second, 0] *= loosening
        shared, own = (np.repeat(part, MODULE_SIZE, axis=1) for part in (loadings * factors, np.sqrt(1 - loadings**2)))
        values = shared + own * rng.normal(size=own.shape) + np.outer(second, rng.normal(size=own.shape[1]))
        return pd.DataFrame(distorted(values, distribution, rng))

    def tested(genes: pd.DataFrame) -> ssnkit.RewiredModules:
        return ssnkit.rewired_modules(genes, groups, contrast=CONTRAST, n_permutations=N_PERMUTATIONS, seed=seed)

    errors = _any_calls(tested(cohort((0.3, 0.3))))
    if not full:
        return {test: (error, np.nan) for test, error in errors.items()}
    uncoupled = cohort((0.8, -0.2))
    found, loosened = tested(uncoupled), tested(cohort((0.3, 0.3), 0.5))
    first, other = (set(found.members[genes]) for genes in np.arange(2 * MODULE_SIZE).reshape(2, -1))
    called = found.pairs.loc[found.pairs.p_adj < LEVEL, ["module_a", "module_b"]]
    coupled = (called.isin(first).any(axis=1) & called.isin(other).any(axis=1)).any()
    loose = loosened.modules.p_adj[loosened.members[np.arange(MODULE_SIZE)].mode()[0]] < LEVEL
    edges = ssnkit.differential_edges(ssnkit.lioness(uncoupled), groups, contrast=CONTRAST, top=1)
    return {
        "coupling": (errors["coupling"], float(coupled)),
        "cohesion": (errors["cohesion"], float(loose)),
        "single edges": (np.nan, float(edges.attrs["n_called"] > 0)),
    }


def untidy_module_trial(*, seed: int, full: bool, sources: Sequence[str], **options: Any) -> Outcome:
    """Modules of 200 genes from one of the `sources`, under random labels and with nuisances."""
    rng = np.random.default_rng([seed, 5])
    null = untidy(source_genes(rng.choice(sources), 200, rng), seed=seed, **options)
    found = ssnkit.rewired_modules(null.genes, null.outcome, n_permutations=N_PERMUTATIONS, seed=seed, **null.design)
    return {test: (error, np.nan) for test, error in _any_calls(found).items()}


def gene_number_trial(*, seed: int, full: bool, source: str, n_genes: Sequence[int], among: int) -> Outcome:
    """How often a study of so many genes finds a module that has dissolved in one group of a real cohort.

    The module is the 200 genes that correlate best with one gene, drawn from the `among` most variable. The power is
    that of calling a module or pair which holds ten of them. No error is measured.
    """
    rng = np.random.default_rng(seed)
    genes = published.by_name(source).genes
    groups = pd.Series(rng.permutation(np.resize(CONTRAST, len(genes))), genes.index)
    centre = rng.choice(ssnkit.most_variable(genes, among).columns)
    planted = genes.corrwith(genes[centre]).nlargest(200).index
    genes = genes.copy()
    genes.loc[groups == CONTRAST[1], planted] = rng.permuted(genes.loc[groups == CONTRAST[1], planted], axis=0)
    found = {}
    for count in n_genes:
        chosen = ssnkit.most_variable(genes, count)
        result = ssnkit.rewired_modules(chosen, groups, contrast=CONTRAST, n_permutations=N_PERMUTATIONS, seed=seed)
        called = {*result.modules.index[result.modules.p_adj < LEVEL]}
        called |= {*result.pairs.loc[result.pairs.p_adj < LEVEL, ["module_a", "module_b"]].to_numpy().ravel()}
        held = result.members.reindex(planted).value_counts()
        found[f"{count:,} genes"] = (np.nan, float(bool(called & set(held.index[held >= 10]))))
    return found


def _any_calls(found: ssnkit.RewiredModules) -> dict[str, float]:
    tables = {"coupling": found.pairs, "cohesion": found.modules}
    return {test: float((table.p_adj < LEVEL).any()) for test, table in tables.items()}
