"""Step C: the p-values of a table of pairs."""

import numpy as np
import pandas as pd

from ssnkit.checks import require_choice, require_columns
from ssnkit.errors import InputError
from ssnkit.sponge.null import NullModel
from ssnkit.sponge.tallies import TwoStages, WithinCells

DEFAULT_RULE = "calibrated"
RULES = (DEFAULT_RULE, "sponge")


def p_values(pairs: pd.DataFrame, null: NullModel | None = None, *, method: str = DEFAULT_RULE) -> pd.DataFrame:
    """Test whether each pair's mscor is larger than chance would make it.

    Parameters
    ----------
    pairs
        The table of `interactions`.
    null
        A `null_model` for the same number of samples. Only the published rule draws from it.
    method
        "sponge" is the published rule: p = (1 + draws ≥ mscor)/(1 + draws), and Benjamini and Hochberg's adjustment
        (BH) within each cell. "calibrated" has two stages: some shared miRNA must be linked to both genes
        (`p_shared`), and mscor must be large beside its standard error. Its p is the larger of the two. It holds the
        false discovery rate of the whole pipeline, which the published rule does not.

    Returns
    -------
    DataFrame
        `pairs` with two more columns: `p_value`, and `p_adj`, which is adjusted for the number of pairs.

    Examples
    --------
    >>> from ssnkit import datasets, sponge
    >>> cohort = datasets.simulate_regulation(n_genes=40, n_mirnas=12, n_candidates=4).cohort(100)
    >>> regulators = sponge.select_mirnas(cohort.genes, cohort.mirnas, cohort.targets)
    >>> pairs = sponge.interactions(cohort.genes, cohort.mirnas, regulators)
    >>> tested = sponge.p_values(pairs)
    >>> list(tested.columns[-2:]), bool(tested.p_adj.min() < 0.05)
    (['p_value', 'p_adj'], True)
    """
    require_choice(method, RULES, "method")
    require_columns(pairs, ["n_mirnas", "cor", "mscor"], "pairs")
    if method == "calibrated" and not {"se", "p_shared"} <= set(pairs.columns):
        raise InputError(
            "The default rule needs the columns se and p_shared of sponge.interactions(), or method='sponge'."
        )
    n_samples = pairs.attrs.get("n_samples", null and null.n_samples)
    if null and n_samples != null.n_samples:
        raise InputError(
            f"The null model is for {null.n_samples} samples, but the pairs rest on {n_samples}. "
            "Pass that as n_samples; each coefficient of a covariate costs one sample."
        )
    n_mirnas, cor, mscor = (pairs[name].to_numpy(dtype=float) for name in ("n_mirnas", "cor", "mscor"))
    if not (np.isfinite(cor + mscor) & (n_mirnas >= 1)).all():
        raise InputError("Every pair needs a finite cor and mscor, and at least one miRNA.")
    if method == "sponge" and null is None:
        raise InputError("The published rule needs a null_model.")
    if n_samples is None:
        raise InputError("This table has lost its number of samples. Pass a null_model, which states it.")
    tally = WithinCells(null) if null and method == "sponge" else TwoStages(n_samples)
    tally.add(pairs)
    return pairs.assign(**tally.p_values(pairs))
