"""How far a ceRNA network can be trusted: chance calls, stability, replication, and what the miRNAs follow."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from ssnkit.checks import as_table, require_share
from ssnkit.columns import unit
from ssnkit.covariates import is_continuous, model_columns, regress_out
from ssnkit.errors import InputError, quietly, warn
from ssnkit.fdr import benjamini_hochberg
from ssnkit.networks.layout import pair_labels
from ssnkit.sponge.expression import Expression, paired
from ssnkit.sponge.null import null_model
from ssnkit.sponge.pairs import Scan
from ssnkit.sponge.pipeline import Network

WORK_BUDGET = 4e11


def affordable_reruns(network: Network, *, budget: float = WORK_BUDGET) -> int:
    """Return how many reruns of the pipeline, from 1 to 20, the work budget allows (about 15 s on two cores)."""
    n_samples, n_genes = network.data.genes.shape
    step_a = 8e3 * network.regulators.attrs["n_candidates"] ** 2 / n_genes + 5e6 * n_genes
    step_b = network.regulators.gene.nunique() ** 2 * n_samples + 5e3 * network.n_tested
    return int(np.clip(budget / (step_a + step_b), 1, 20))


def shuffle_control(network: Network, *, n_shuffles: int = 20, seed: int = 0, **run: Any) -> np.ndarray:
    """Return the number of edges that steps A to D call in each shuffle of the miRNAs' samples."""
    data, pipeline, rng, calls = network.data, network.pipeline, np.random.default_rng(seed), []
    for _ in range(n_shuffles):
        mirnas = regress_out(data.mirnas.iloc[rng.permutation(len(data.mirnas))].set_axis(data.genes.index), data.basis)
        tally = quietly(pipeline.count, Expression(data.genes, mirnas, data.basis), network.null, **run)[-1]
        calls.append(tally.n_called(pipeline.fdr))
    return np.array(calls, dtype=int)


def stability(
    network: Network,
    edges: pd.DataFrame | None = None,
    *,
    n_subsamples: int = 20,
    share: float = 0.8,
    seed: int = 0,
    **run: Any,
) -> pd.DataFrame:
    """Rerun steps A to D on random subsets of the samples.

    Returns `edges` (by default all) with `stability`, the share of reruns that call each again, and `mscor_sd`,
    its spread over those reruns.
    """
    data, full, rng = network.data, network.null, np.random.default_rng(seed)
    size, edges = round(require_share(share, "share") * len(data.genes)), network.edges if edges is None else edges
    if n_subsamples < 1:
        raise InputError(f"n_subsamples must be at least 1, not {n_subsamples}.")
    keys = _keys(edges, data)
    nulls, found = {}, np.full((len(edges), n_subsamples), np.nan)
    for column in found.T:
        rows = np.sort(rng.choice(len(data.genes), size, replace=False))
        directions, lengths, _ = np.linalg.svd(data.basis[rows] - data.basis[rows].mean(axis=0), full_matrices=False)
        covariates = pd.DataFrame(directions[:, lengths > 1e-8], index=data.genes.index[rows])  # a level may be gone
        part = quietly(paired, data.genes.iloc[rows], data.mirnas.iloc[rows], covariates)
        if (n := part.n_samples) not in nulls:
            nulls[n] = null_model(n_samples=n, n_draws=full.n_draws, covariances=full.covariances, seed=full.seed)
        for again in network.pipeline.edges(*quietly(network.pipeline.count, part, nulls[n], **run)[1:]):
            places = keys.get_indexer(_keys(again, data))
            column[places[places >= 0]] = again.mscor[places >= 0]
    return edges.assign(
        stability=np.isfinite(found).mean(axis=1), mscor_sd=pd.DataFrame(found, edges.index).std(axis=1)
    )


def replicate(
    edges: pd.DataFrame,
    regulators: pd.DataFrame,
    genes: Any,
    mirnas: Any,
    *,
    covariates: pd.DataFrame | pd.Series | None = None,
    level: float = 0.95,
) -> pd.DataFrame:
    """Test a network's edges in a second cohort, with their miRNAs fixed, by the delta method.

    Returns the second cohort's n_mirnas, cor, pcor, mscor, se, its interval (low, high), the one-sided p_value and
    p_adj, under the index of `edges`. The test is not valid in the cohort that chose the miRNAs.
    """
    data, each_mirna = paired(genes, mirnas, covariates), "mirna" in edges
    a, b = pair_labels(edges)
    measured = edges[a.isin(data.genes.columns) & b.isin(data.genes.columns)]
    scan = Scan(data, regulators.assign(p_association=1.0), -1, each_mirna, pairs=measured)
    table = scan.table([scan.pairs(tile) for tile in scan.tiles]).drop(columns="p_shared")
    rows = _keys(table, data).get_indexer(_keys(measured, data))
    table = table.iloc[rows[rows >= 0]].set_axis(measured.index[rows >= 0])
    if len(table) < len(edges):
        warn(f"Left out {len(edges) - len(table):,} edges whose genes or miRNAs the second cohort lacks.")
    p_values = special.ndtr(-table.mscor / table.se)
    return confidence_intervals(table, level=level).assign(p_value=p_values, p_adj=benjamini_hochberg(p_values))


def confidence_intervals(pairs: pd.DataFrame, *, level: float = 0.95) -> pd.DataFrame:
    """Add `low` and `high` for mscor. They hold for a pair fixed in advance; a selected edge's mscor is too high."""
    half = special.ndtri(0.5 + require_share(level, "level") / 2) * pairs.se
    return pairs.assign(low=pairs.mscor - half, high=pairs.mscor + half)


def component_associations(mirnas: Any, samples: pd.DataFrame, *, n_components: int = 5) -> pd.DataFrame:
    """Return how much of each principal component of the miRNAs each column of the sample table explains.

    Columns: column, component, variance_share, r2 (adjusted), p_value, p_adj. Identifiers and constants are skipped.
    """
    table = as_table(mirnas, "miRNAs")
    components, sizes, _ = np.linalg.svd(table.to_numpy() - table.to_numpy().mean(axis=0), full_matrices=False)
    rows = []
    for name, column in samples.reindex(table.index).items():
        known = (column.notna() & ~column.isin([np.inf, -np.inf])).to_numpy()
        n, levels = known.sum(), column[known].nunique()
        if levels < 2 or n < 10 or (not is_continuous(column) and levels > n / 3):
            continue
        basis = np.linalg.qr(unit(model_columns(column[known])))[0]
        k, df = basis.shape[1], n - basis.shape[1] - 1
        for i, r2 in enumerate(((basis.T @ unit(components[known, :n_components])) ** 2).sum(axis=0)):
            p_value = special.betainc(df / 2, k / 2, max(1 - r2, 0))
            rows.append((name, i + 1, sizes[i] ** 2 / (sizes @ sizes), max(0, 1 - (1 - r2) * (n - 1) / df), p_value))
    found = pd.DataFrame(rows, columns=["column", "component", "variance_share", "r2", "p_value"])
    return found.assign(p_adj=benjamini_hochberg(found.p_value.to_numpy(dtype=float)))


def _keys(table: pd.DataFrame, data: Expression) -> pd.Index:
    """One number for each edge, whichever way round its genes stand."""
    a, b = (data.genes.columns.get_indexer(end) for end in pair_labels(table))
    mirna = data.mirnas.columns.get_indexer(table.mirna) + 1 if "mirna" in table else 0
    return pd.Index((np.minimum(a, b) * data.genes.shape[1] + np.maximum(a, b)) * (data.mirnas.shape[1] + 1) + mirna)
