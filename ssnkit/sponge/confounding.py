"""Whatever moves both genes and miRNAs produces mscor, and shuffling cannot show it."""

import numpy as np
import pandas as pd
from scipy import special

from ssnkit.checks import Table, as_table
from ssnkit.columns import unit
from ssnkit.covariates import is_categorical, model_columns
from ssnkit.fdr import benjamini_hochberg


def component_associations(mirnas: Table, samples: pd.DataFrame, *, n_components: int = 5) -> pd.DataFrame:
    """Return how much of each principal component of the miRNAs each column of the sample table explains.

    Columns: column, component, variance_share, r2 (adjusted), p_value, p_adj. Identifiers and constants are skipped.
    """
    table = as_table(mirnas, "miRNAs")
    components, sizes, _ = np.linalg.svd(table.to_numpy() - table.to_numpy().mean(axis=0), full_matrices=False)
    rows = []
    for name, column in samples.reindex(table.index).items():
        known = (column.notna() & ~column.isin([np.inf, -np.inf])).to_numpy()
        n, levels = known.sum(), column[known].nunique()
        if levels < 2 or n < 10 or (is_categorical(column) and levels > n / 3):
            continue
        basis = np.linalg.qr(unit(model_columns(column[known])))[0]
        k, df = basis.shape[1], n - basis.shape[1] - 1
        for i, r2 in enumerate(((basis.T @ unit(components[known, :n_components])) ** 2).sum(axis=0)):
            p_value = special.betainc(df / 2, k / 2, max(1 - r2, 0))
            rows.append((name, i + 1, sizes[i] ** 2 / (sizes @ sizes), max(0, 1 - (1 - r2) * (n - 1) / df), p_value))
    found = pd.DataFrame(rows, columns=["column", "component", "variance_share", "r2", "p_value"])
    return found.assign(p_adj=benjamini_hochberg(found.p_value.to_numpy(dtype=float)))
