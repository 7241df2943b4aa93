"""Clear clusters of samples, such as tissues or batches that no column names. Pooled, they make genes correlate."""

import numpy as np
import pandas as pd

from ssnkit.checks import Table, as_table, shared_samples
from ssnkit.columns import as_names, lengths, name_order, some_features, unit
from ssnkit.covariates import annotation, covariate_terms, orthonormal, regress_out

FEWEST_PATIENTS, SMALLEST_CLUSTER, FEWEST_FEATURES = 12, 3, 10
LEAST_GAP, LEAST_SHARE = 4.5, 0.1
"""Two clusters are clear if they lie so many of their own SDs apart, and explain this share of all variance."""


def sample_clusters(
    genes: Table,
    mirnas: Table | None = None,
    *,
    covariates: pd.DataFrame | pd.Series | None = None,
    blocks: pd.Series | None = None,
) -> pd.Series:
    """Find clear clusters of samples, such as tissues or batches that no column names.

    Pooled, such clusters make genes correlate. Pass the result to an analysis as a covariate.

    Parameters
    ----------
    genes
        Expression, samples x genes: a DataFrame, an array or AnnData.
    mirnas
        A second table, samples x miRNAs, to use beside the genes. Only samples in both tables are clustered.
    covariates
        These are regressed out first, so only clusters that they do not explain are found.
    blocks
        Each sample's patient. A cluster then needs several patients.

    Returns
    -------
    Series
        Each sample's cluster: "cluster 1" is the largest, "cluster 2" the next, and so on. If there are no clear
        clusters, all samples are in "cluster 1".

    Examples
    --------
    >>> import ssnkit
    >>> from ssnkit import datasets
    >>> cohort = datasets.simulate_rewiring(sizes=(34, 19), n_genes=30, shift=3)
    >>> ssnkit.sample_clusters(cohort.genes).value_counts().tolist()
    [34, 19]
    >>> ssnkit.sample_clusters(cohort.genes, covariates=cohort.samples["group"]).nunique()
    1
    """
    tables = [as_table(genes), *([] if mirnas is None else [as_table(mirnas, "miRNAs")])]
    samples = shared_samples(tables[0].index, tables[-1].index, ("genes", "miRNAs"))
    basis = orthonormal(covariate_terms(covariates, samples))[0]
    values = np.hstack([regress_out(some_features(table).loc[samples], basis) for table in tables])
    patients = as_names(samples if blocks is None else pd.Index(annotation(blocks, samples, "blocks").iloc[:, 0]))
    found = _clusters(values, patients, name_order(samples))
    labels = np.empty(len(samples), dtype=object)
    for number, rows in enumerate(sorted(found, key=lambda rows: (-len(rows), str(samples[rows[0]]))), 1):
        labels[rows] = f"cluster {number}"
    return pd.Series(labels, samples, name="cluster")


def _clusters(values: np.ndarray, patients: np.ndarray, rows: np.ndarray) -> list[np.ndarray]:
    side = _clearest_split(values[rows], len(set(patients[rows])))
    if side is None or min(len(set(patients[rows[own]])) for own in (side, ~side)) < SMALLEST_CLUSTER:
        return [rows]
    return _clusters(values, patients, rows[side]) + _clusters(values, patients, rows[~side])


def _clearest_split(values: np.ndarray, n_patients: int) -> np.ndarray | None:
    from sklearn.utils.extmath import randomized_svd

    values = values[:, np.ptp(values, axis=0) > 0]
    if n_patients < FEWEST_PATIENTS or values.shape[1] < FEWEST_FEATURES:
        return None
    values = unit(values)
    # More components than this would let any cloud be cut cleanly.
    components = randomized_svd(values, int(np.clip(n_patients // 15, 1, 5)), random_state=0)[0]
    starts = [own > np.quantile(own, share) for own in components.T[:2] for share in (0.1, 0.5, 0.9)]
    splits = [_refined(components, side) for side in starts]
    clear = [(gap, side) for gap, side in splits if gap >= LEAST_GAP and _explained(values, side) >= LEAST_SHARE]
    return max(clear, key=lambda split: split[0])[1] if clear else None


def _refined(components: np.ndarray, side: np.ndarray) -> tuple[float, np.ndarray]:
    """Take turns at finding the direction that best parts the sides, and the best cut along it."""
    for _ in range(10):
        position = components @ (components.T @ (side - side.mean()))
        side = _best_cut(position)
    if min(side.sum(), (~side).sum()) < SMALLEST_CLUSTER:
        return 0.0, side
    spread = np.sqrt((position[side].var(ddof=1) + position[~side].var(ddof=1)) / 2)
    return (position[side].mean() - position[~side].mean()) / max(spread, 1e-12), side


def _best_cut(position: np.ndarray) -> np.ndarray:
    ordered = np.sort(position)
    n = len(position)
    below = np.arange(SMALLEST_CLUSTER, n - SMALLEST_CLUSTER + 1)
    between = np.cumsum(ordered - ordered.mean())[below - 1] ** 2 / (below * (n - below))
    return position > ordered[below[between.argmax()] - 1]


def _explained(values: np.ndarray, side: np.ndarray) -> float:
    return float(lengths(values.T @ unit(side[:, None].astype(float)))[0] ** 2 / values.shape[1])
