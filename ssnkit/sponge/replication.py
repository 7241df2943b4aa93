"""The delta method's test and interval, for edges that were chosen elsewhere."""

import pandas as pd
from scipy import special

from ssnkit.checks import Table, require_share
from ssnkit.fdr import benjamini_hochberg
from ssnkit.networks.layout import pair_labels
from ssnkit.notes import note
from ssnkit.sponge.paired import paired
from ssnkit.sponge.pairs import edge_keys, scan_chosen
from ssnkit.sponge.sharing import shared_mirnas

LEVEL = 0.95


def replicate(
    edges: pd.DataFrame,
    regulators: pd.DataFrame,
    genes: Table,
    mirnas: Table,
    *,
    covariates: pd.DataFrame | pd.Series | None = None,
    level: float = LEVEL,
    keep_outliers: bool = False,
) -> pd.DataFrame:
    """Test a network's edges in a second cohort, with their miRNAs fixed, by the delta method.

    Returns the second cohort's n_mirnas, cor, pcor, mscor, se, its interval (low, high), the one-sided p_value and
    p_adj, under the index of `edges`. The test is not valid in the cohort that chose the miRNAs.
    Gross outliers are left out, unless `keep_outliers`.
    """
    data = paired(genes, mirnas, covariates, keep_outliers=keep_outliers)
    each_mirna = "mirna" in edges
    a, b = pair_labels(edges)
    lacking = regulators[~regulators.mirna.isin(data.mirnas.columns)]
    whole = each_mirna | (shared_mirnas(edges, lacking) == "").to_numpy(dtype=bool)
    measured = edges[a.isin(data.genes.columns) & b.isin(data.genes.columns) & whole]
    _, table = scan_chosen(data, regulators, measured, each_mirna=each_mirna)
    rows = edge_keys(table, data).get_indexer(edge_keys(measured, data))
    table = table.iloc[rows[rows >= 0]].set_axis(measured.index[rows >= 0])
    if len(table) < len(edges):
        note(f"Left out {len(edges) - len(table):,} edges of which the second cohort lacks a gene or a miRNA.")
    p_values = special.ndtr(-table.mscor / table.se)
    return confidence_intervals(table, level=level).assign(p_value=p_values, p_adj=benjamini_hochberg(p_values))


def confidence_intervals(pairs: pd.DataFrame, *, level: float = LEVEL) -> pd.DataFrame:
    """Add `low` and `high` for mscor. They hold for a pair fixed in advance; a selected edge's mscor is too high."""
    half = special.ndtri(0.5 + require_share(level, "level") / 2) * pairs.se
    return pairs.assign(low=pairs.mscor - half, high=pairs.mscor + half)
