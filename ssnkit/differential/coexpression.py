"""Modules of co-expressed genes, and the gene sets that describe them."""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from ssnkit.columns import as_names, unit
from ssnkit.enrichment import LARGEST_SET, SMALLEST_SET
from ssnkit.errors import InputError
from ssnkit.fdr import benjamini_hochberg

MOST_MODULES, N_COMPONENTS = 30, 60
SAME_MODULE = 0.85
"""Modules whose mean profiles correlate more than this are parts of one."""


def find_modules(scores: pd.DataFrame, n_modules: int | None, seed: int) -> pd.Series:
    """Return each gene's module by k-means: the largest module first, and within each the most central gene."""
    from sklearn.cluster import KMeans
    from sklearn.utils.extmath import randomized_svd

    count = int(np.clip(round(scores.shape[1] ** 0.5 / 2), 2, MOST_MODULES)) if n_modules is None else n_modules
    if not 2 <= count <= scores.shape[1] / 2:
        raise InputError(f"{scores.shape[1]:,} genes cannot form {count} modules. It takes at least two, of two genes.")
    scores = scores.iloc[tuple(np.argsort(as_names(axis)) for axis in scores.axes)]  # their order must not matter
    values = unit(scores.to_numpy())
    with threadpool_limits(1):  # sums in another order could tip a gene into another module
        _, sizes, directions = randomized_svd(values, min(N_COMPONENTS, *values.shape), random_state=seed)
        labels = KMeans(count, n_init=10, random_state=seed).fit_predict(directions.T * sizes)
        found, centres = _merged(values, labels, fewest=n_modules or 2)
    centrality = np.einsum("qi,qi->i", values, centres[:, found])
    rank = np.argsort(np.argsort(-np.bincount(found), kind="stable"))[found]
    order = np.lexsort((-centrality, rank))
    return pd.Series([f"M{place + 1}" for place in rank[order]], scores.columns[order].rename("gene"), name="module")


def _merged(values: np.ndarray, labels: np.ndarray, fewest: int) -> tuple[np.ndarray, np.ndarray]:
    """Join the two most alike modules while they are parts of one. Return the genes' modules and their profiles."""
    while True:
        labels = np.unique(labels, return_inverse=True)[1]
        centres = unit(values @ np.eye(labels.max() + 1)[labels])
        alike = np.triu(centres.T @ centres, 1)
        if len(alike) <= fewest or alike.max() <= SAME_MODULE:
            return labels, centres
        first, second = np.unravel_index(alike.argmax(), alike.shape)
        labels[labels == second] = first


def leading_sets(members: pd.Series, sets: Mapping[str, Collection]) -> pd.DataFrame:
    """Test every set in every module by Fisher's test, with the genes of all modules as the universe."""
    from scipy import stats

    listed = [(name, gene) for name, genes in sets.items() for gene in set(genes) if gene in members.index]
    long = pd.DataFrame(listed, columns=["set", "gene"])
    long = long.assign(module=long.gene.map(members), size=long.groupby("set").gene.transform("size"))
    long = long[long["size"].between(SMALLEST_SET, LARGEST_SET)]
    table = long.groupby(["module", "set", "size"]).size().rename("overlap").reset_index()
    in_module = table.module.map(members.value_counts()).to_numpy(dtype=int)
    p_values = stats.hypergeom.sf(table.overlap - 1, len(members), table["size"].to_numpy(dtype=int), in_module)
    n_tested = long["set"].nunique() * members.nunique()  # sets that miss a module have a p of 1
    adjusted = np.minimum(benjamini_hochberg(p_values) * n_tested / max(len(table), 1), 1)
    return table.assign(p_value=p_values, p_adj=adjusted).sort_values(["p_value", "set"], ignore_index=True)
