"""Without counts, the groups' noise cannot be matched. So mark the edges that fewer reads could explain."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ssnkit.columns import pair_correlations, some_features

LOWER = 0.5
"""A gene whose mean is lower by this much, on a log₂ scale, has lost about a third of its reads."""
NARROWER = 0.75


def lost_reads(
    edges: pd.DataFrame, tables: Sequence[pd.DataFrame], samples: pd.Index, strata: list[np.ndarray]
) -> np.ndarray:
    """Is an edge merely weaker, and not reversed, in a stratum of samples that measures one of its genes worse?

    Worse is a lower mean, or a narrower spread beside the same noise. Zeros betray shallow libraries, and where they
    are more common, all but the strongest quarter of the genes count as worse.
    """
    ends = pd.Index(edges.gene_a).append(pd.Index(edges.gene_b)).unique()
    parts = [table.loc[samples, table.columns.isin(ends.append(some_features(table).columns))] for table in tables]
    genes = parts[0]
    if len(parts) > 1:
        genes = pd.concat(parts, axis=1)
        genes = genes.loc[:, ~genes.columns.duplicated()]
    values = genes.to_numpy()
    a, b = (genes.columns.get_indexer(edges[end]) for end in ("gene_a", "gene_b"))
    r = np.nan_to_num([pair_correlations(values[rows], a, b) for rows in strata])
    strong = np.abs(r).argmax(axis=0)
    along = r * np.sign(r[strong, np.arange(len(edges))])
    weak = along.argmin(axis=0)
    faded = along.min(axis=0) > -2 / np.sqrt(np.array([len(rows) for rows in strata]))[weak]

    means = np.array([values[rows].mean(axis=0) for rows in strata])
    spreads = np.array([values[rows].std(axis=0) for rows in strata])
    zeros = np.array([(values[rows] == 0).mean() for rows in strata])
    faint = means < np.quantile(means, 0.75, axis=1, keepdims=True)

    def worse(gene: np.ndarray) -> np.ndarray:
        lower = means[weak, gene] < means[strong, gene] - LOWER
        narrower = spreads[weak, gene] < NARROWER * spreads[strong, gene]
        shallower = faint[weak, gene] & (zeros[weak] > 1.25 * zeros[strong])
        return lower | narrower | shallower

    return faded & (worse(a) | worse(b)) & (a >= 0) & (b >= 0)
