"""p-values from a few dozen costly permutations, which give each statistic's mean and spread but not its tail."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd
from scipy import sparse, special

from ssnkit.fdr import benjamini_hochberg
from ssnkit.normal import rank_scores

N_LEADING = 10


def against_permuted(contrasts: np.ndarray, names: pd.Index) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Test whether the real contrasts are one more draw of the permuted ones, by Student's t or Hotelling's T².

    `contrasts` is labellings x contrasts x features, the real labelling first. Returns the table of tests, and the
    statistic of every labelling.
    """
    count, k = len(contrasts) - 1, contrasts.shape[1]
    apart = contrasts - contrasts[1:].mean(axis=0)
    covariance = np.einsum("bif,bjf->fij", apart[1:], apart[1:]) * (1 + 1 / count) / (count - 1)
    covariance += 1e-18 * np.eye(k)  # a score that never moves has only rounding to show
    f = np.einsum("bif,fij,bjf->bf", apart, np.linalg.inv(covariance), apart) * (count - k) / (k * (count - 1))
    if k == 1:
        name, effect, statistics = "t", apart[0, 0], np.sign(apart[:, 0]) * np.sqrt(f)
    else:
        name, effect, statistics = "F", apart[0].max(axis=0, initial=0) - apart[0].min(axis=0, initial=0), f
    table = pd.DataFrame({"effect": effect, name: statistics[0], "p_value": special.fdtrc(k, count - k, f[0])}, names)
    return _best_first(table), pd.DataFrame(statistics, columns=names)


def ranked_sets(
    statistics: pd.DataFrame, sets: Mapping[str, Iterable[str]], *, signed: bool, sizes: tuple[int, int]
) -> pd.DataFrame:
    """Test each set's lead over the other genes twice, and take the larger p-value.

    The permutations know how the set's genes correlate. The ranks know how far a random set would lead, now that the
    groups may really differ.
    """
    genes, count = statistics.columns, len(statistics) - 1
    members = _members(sets, genes, range(max(sizes[0], 1), min(sizes[1] + 1, len(genes))))
    size = np.array([len(own) for own in members.values()], int)
    columns = np.array([gene for own in members.values() for gene in own], int)
    averaging = sparse.csr_array((np.repeat(1 / size, size), columns, np.r_[0, size.cumsum()]), (len(size), len(genes)))
    scores = (statistics if signed else np.sqrt(statistics)).to_numpy().T
    rest = 1 - size / len(genes)
    leads = averaging @ (scores - scores.mean(axis=0)) / rest[:, None]
    t = leads[:, 0] / np.sqrt(leads[:, 1:].var(axis=1, ddof=1) * (1 + 1 / count) + 1e-18)
    z = averaging @ rank_scores(scores[:, :1])[:, 0] / np.sqrt(rest / size)
    direction = np.where(signed & (t < 0), -1, 1)
    one_sided = np.maximum(special.stdtr(count - 1, -direction * t), special.ndtr(-direction * z))
    tests = {"size": size, "effect": leads[:, 0], "t": t, "z": z, "p_value": np.minimum((1 + signed) * one_sided, 1)}
    leading = [
        ", ".join(map(str, genes[own][np.argsort(-sign * scores[own, 0], kind="stable")[:N_LEADING]]))
        for own, sign in zip(members.values(), direction, strict=True)
    ]
    table = pd.DataFrame(tests, pd.Index(members, name="set"))
    return _best_first(table).assign(leading_genes=pd.Series(leading, table.index, dtype=str))


def _members(sets: Mapping[str, Iterable[str]], genes: pd.Index, sizes: range) -> dict[str, list[int]]:
    place = {gene: number for number, gene in enumerate(genes)}
    members = {name: sorted({place[gene] for gene in listed if gene in place}) for name, listed in sets.items()}
    return {name: own for name, own in members.items() if len(own) in sizes}


def _best_first(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(p_adj=benjamini_hochberg(table.p_value.to_numpy())).sort_values("p_value", kind="stable")
