"""What a study over PANDA will cost, before it starts."""

import numpy as np
import pandas as pd

from ssnkit.differential.design import make_design
from ssnkit.differential.targeting import N_PERMUTATIONS
from ssnkit.networks.panda_model import FitSize
from ssnkit.notes import quietly
from ssnkit.parallel import cpu_count


def panda_cost(
    genes: pd.DataFrame,
    motif: pd.DataFrame,
    outcome: pd.Series | None = None,
    *,
    contrast: list[str] | None = None,
    n_permutations: int | None = None,
    threads: int | None = None,
) -> dict[str, float]:
    """Estimate what a study over PANDA will cost on this machine, without fitting anything.

    The study fits PANDA without each sample. With an outcome, it does so again for the test of the edges and for each
    permutation of that test, and it fits the groups for `differential_targeting`.

    Parameters
    ----------
    genes, motif
        Expression and the motif prior, as for `lioness_panda`.
    outcome, contrast
        What is to be compared, as for `differential_edges`. By default, only the networks are made.
    n_permutations
        The number of permutations for `permutation_test`, if you ask for more than its budget allows.
    threads
        The number of threads; by default, one for each CPU.

    Returns
    -------
    dict
        The number of `fits`; the `seconds` that they take, which is a rough guide; and the `bytes` of the networks.

    Examples
    --------
    >>> import ssnkit
    >>> from ssnkit import datasets
    >>> cohort, motif = datasets.simulate_targeting(sizes=(30, 30))
    >>> ssnkit.panda_cost(cohort.genes, motif, cohort.samples.group, contrast=["A", "B"])["fits"]
    184
    """
    size = FitSize.of(genes.shape[1], motif.iloc[:, 0].nunique())
    fits, networks = len(genes) + 1, len(genes)
    if outcome is not None:
        design = quietly(make_design, genes.index, outcome, contrast=contrast)
        rounds = 2 + n_permutations if n_permutations else 1
        fits += rounds * (len(design.samples) + 1) + len(np.unique(design.strata)) * (N_PERMUTATIONS + 1)
        networks += len(design.samples)
    return {
        "fits": fits,
        "seconds": fits * size.seconds() / (threads or cpu_count()),
        "bytes": networks * size.n_genes * size.n_regulators * np.dtype(size.dtype).itemsize,
    }
