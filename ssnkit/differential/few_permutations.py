"""p-values from a few dozen costly permutations, which give each statistic's mean and spread but not its tail."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd
from scipy import sparse, special

from ssnkit.enrichment import N_LEADING, set_members
from ssnkit.fdr import benjamini_hochberg
from ssnkit.normal import rank_scores

ROUNDING = 1e-9
"""The least spread, for a score that never moves."""


def against_permuted(contrasts: np.ndarray, names: pd.Index) -> pd.DataFrame:
    """Test whether the real contrasts are one more draw of the permuted ones, by Student's t or Hotelling's T².

    `contrasts` is labellings x contrasts x features, the real labelling first.
    """
    count, k = len(contrasts) - 1, contrasts.shape[1]
    apart = contrasts - contrasts[1:].mean(axis=0)
    real = apart[0]
    covariance = np.einsum("bif,bjf->fij", apart[1:], apart[1:]) * (1 + 1 / count) / (count - 1)
    covariance += ROUNDING**2 * np.eye(k)
    f = np.einsum("if,fij,jf->f", real, np.linalg.inv(covariance), real) * (count - k) / (k * (count - 1))
    if k == 1:
        columns = {"effect": real[0], "t": np.sign(real[0]) * np.sqrt(f)}
    else:
        columns = {"effect": real.max(axis=0, initial=0) - real.min(axis=0, initial=0), "F": f}
    return pd.DataFrame(columns | {"p_value": special.fdtrc(k, count - k, f)}, names)


def ranked_sets(
    contrasts: np.ndarray, genes: pd.Index, sets: Mapping[str, Iterable[str]], sizes: range
) -> pd.DataFrame:
    """Test each set's lead over the other genes twice, and take the larger p-value.

    The permutations know how the set's genes correlate. The ranks know how far a random set would lead, now that the
    groups may really differ.
    """
    members = set_members(sets, genes, range(max(sizes.start, 1), min(sizes.stop, len(genes))))
    size = np.array([len(own) for own in members.values()], int)
    columns = np.array([gene for own in members.values() for gene in own], int)
    averaging = sparse.csr_array((np.repeat(1 / size, size), columns, np.r_[0, size.cumsum()]), (len(size), len(genes)))
    rest = 1 - size / len(genes)
    scaled = contrasts / (np.sqrt(contrasts[1:].var(axis=0, ddof=1).mean(axis=0)) + ROUNDING)
    leads = np.array([(averaging @ (own.T - own.mean(axis=1))).T / rest for own in scaled])
    table = against_permuted(leads, pd.Index(members, name="set"))

    signed = "t" in table
    scores = rank_scores(against_permuted(contrasts, genes)[["t" if signed else "F"]].to_numpy())[:, 0]
    z, direction = averaging @ scores / np.sqrt(rest / size), np.where(table.effect < 0, -1, 1)
    table.insert(2, "z", z)
    table.insert(0, "size", size)
    table["p_value"] = np.maximum(table.p_value, np.minimum((1 + signed) * special.ndtr(-direction * z), 1))
    leading = [
        ", ".join(map(str, genes[own][np.argsort(-sign * scores[own], kind="stable")[:N_LEADING]]))
        for own, sign in zip(members.values(), direction, strict=True)
    ]
    return best_first(table).assign(leading_genes=pd.Series(leading, table.index, dtype=str))


def best_first(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(p_adj=benjamini_hochberg(table.p_value.to_numpy())).sort_values("p_value", kind="stable")
