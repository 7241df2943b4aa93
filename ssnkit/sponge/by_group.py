"""mscor within each group of samples."""

import numpy as np
import pandas as pd

from ssnkit.covariates import annotation
from ssnkit.notes import quietly
from ssnkit.sponge.paired import FEWEST_SAMPLES, paired
from ssnkit.sponge.pairs import edge_keys, scan_chosen
from ssnkit.sponge.pipeline import Network


def group_mscor(edges: pd.DataFrame, network: Network, groups: pd.Series) -> pd.DataFrame:
    """Measure each edge's mscor within each group, with the whole cohort's regulators.

    Parameters
    ----------
    edges
        A table with gene_a and gene_b.
    network
        The result of `network`. Its covariates stay regressed out.
    groups
        Each sample's group.

    Returns
    -------
    DataFrame
        Under the index of `edges`, a column for each group. It is empty for a group of fewer than ten samples.

    Examples
    --------
    >>> from ssnkit import datasets, sponge
    >>> cohort = datasets.simulated_subtypes()
    >>> network = sponge.network(cohort.genes, cohort.mirnas, cohort.targets)
    >>> list(sponge.group_mscor(network.best(3), network, cohort.samples.subtype))
    ['A', 'B', 'C']
    """
    data = network.data
    labels = annotation(groups, data.genes.index, "groups").iloc[:, 0]
    keys = edge_keys(edges, data)
    table = pd.DataFrame(np.nan, edges.index, sorted(labels.unique()))
    for group, own in labels.groupby(labels, observed=True):
        if len(own) >= FEWEST_SAMPLES:
            part = quietly(paired, data.genes.loc[own.index], data.mirnas.loc[own.index])
            _, found = scan_chosen(part, network.regulators, edges, each_mirna="mirna" in edges)
            table[group] = found.mscor.set_axis(edge_keys(found, data)).reindex(keys).to_numpy()
    return table
