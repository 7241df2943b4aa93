"""A test and an interval of mscor, for edges that were chosen elsewhere."""

import pandas as pd
from scipy import special

from ssnkit.checks import Table, require_share
from ssnkit.fdr import benjamini_hochberg
from ssnkit.networks.layout import pair_labels
from ssnkit.notes import note
from ssnkit.sponge.paired import paired
from ssnkit.sponge.pairs import edge_keys, scan_chosen
from ssnkit.sponge.sharing import shared_mirnas
from ssnkit.sponge.tallies import own_p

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
    """Test a network's edges in a second cohort, with their miRNAs fixed.

    The test is not valid in the cohort that chose the miRNAs. Edges of which the second cohort lacks a gene or a miRNA
    are left out.

    Parameters
    ----------
    edges
        The edges to test: gene_a and gene_b, and mirna if each has a row of its own.
    regulators
        Each gene's miRNAs (gene, mirna), as chosen in the first cohort.
    genes, mirnas
        The second cohort's expression, as samples x genes and samples x miRNAs.
    covariates
        Values for each sample, such as batch or tumour purity, that are regressed out of both tables first.
    level
        The confidence level of the intervals.
    keep_outliers
        Keep gross outliers, which are otherwise left out.

    Returns
    -------
    DataFrame
        Under the index of `edges`: `gene_a`, `gene_b`, and the second cohort's `n_mirnas`, `cor`, `pcor`, `mscor` and
        `se`, as in `interactions`; the interval of mscor (`low`, `high`); the one-sided `p_value`; and `p_adj`,
        adjusted over these edges.

    Examples
    --------
    >>> from ssnkit import datasets, sponge
    >>> model = datasets.simulate_regulation(n_genes=40, n_mirnas=12, n_candidates=4)
    >>> first, second = model.cohort(100), model.cohort(100, seed=1)
    >>> network = sponge.network(first.genes, first.mirnas, first.targets, n_draws=10_000)
    >>> again = sponge.replicate(network.best(3), network.regulators, second.genes, second.mirnas)
    >>> (again.p_adj < 0.05).tolist()
    [True, True, True]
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
    p_values = own_p(table, data.n_samples)
    return confidence_intervals(table, level=level).assign(p_value=p_values, p_adj=benjamini_hochberg(p_values))


def confidence_intervals(pairs: pd.DataFrame, *, level: float = LEVEL) -> pd.DataFrame:
    """Add a confidence interval for each pair's mscor.

    The interval holds for a pair that was fixed in advance. The mscor of an edge that was selected is too high.

    Parameters
    ----------
    pairs
        A table with mscor and its standard error, se, as from `interactions`.
    level
        The confidence level.

    Returns
    -------
    DataFrame
        `pairs` with the ends of the interval, `low` and `high`.

    Examples
    --------
    >>> import pandas as pd
    >>> from ssnkit import sponge
    >>> found = sponge.confidence_intervals(pd.DataFrame({"mscor": [0.3], "se": [0.05]}))
    >>> found[["low", "high"]].round(3).to_numpy().tolist()
    [[0.202, 0.398]]
    """
    half = special.ndtri(0.5 + require_share(level, "level") / 2) * pairs.se
    return pairs.assign(low=pairs.mscor - half, high=pairs.mscor + half)
