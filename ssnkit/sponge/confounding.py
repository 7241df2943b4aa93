"""Whatever moves both genes and miRNAs produces mscor, and shuffling cannot show it."""

import numpy as np
import pandas as pd
from scipy import special

from ssnkit.checks import Table, as_table
from ssnkit.columns import unit
from ssnkit.covariates import is_categorical, model_columns
from ssnkit.fdr import benjamini_hochberg


def component_associations(mirnas: Table, samples: pd.DataFrame, *, n_components: int = 5) -> pd.DataFrame:
    """Find out which columns of the sample table, such as a batch, go with the miRNAs' main patterns.

    Whatever moves both genes and miRNAs produces mscor, so such a column may be worth using as a covariate.

    Parameters
    ----------
    mirnas
        miRNA expression as samples x miRNAs.
    samples
        The sample table. Identifiers, constants and columns with fewer than ten values are skipped.
    n_components
        How many principal components of the miRNAs to look at.

    Returns
    -------
    DataFrame
        A row for each `column` and `component` (numbered from 1). `variance_share` is the component's share of the
        miRNAs' variance, and `r2` how much of the component the column explains (adjusted R²). `p_value` is that of the
        F-test, and `p_adj` is adjusted over all rows.

    Examples
    --------
    >>> from ssnkit import datasets, sponge
    >>> cohort = datasets.simulated_subtypes()
    >>> found = sponge.component_associations(cohort.mirnas, cohort.samples, n_components=2)
    >>> found.column.tolist(), bool(found.p_adj.min() < 0.001)
    (['subtype', 'subtype'], True)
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
