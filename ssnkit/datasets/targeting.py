"""A simulated cohort with a motif prior, in which one regulator's targets differ between groups."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ssnkit.datasets.cohort import Cohort
from ssnkit.datasets.noise import distorted, names
from ssnkit.errors import InputError


def simulate_targeting(
    *,
    sizes: Sequence[int] = (30, 30),
    n_genes: int = 100,
    n_regulators: int = 10,
    n_changed: int = 10,
    cor: float = 0.5,
    distribution: str = "gaussian",
    shift: float = 0.0,
    spread: float = 1.0,
    seed: int = 0,
) -> tuple[Cohort, pd.DataFrame]:
    """Simulate genes that follow their regulators, and a motif prior that knows most of them.

    The genes are dealt out in equal runs to the regulators, and the prior has four fifths of these edges. The first
    three regulators act as one, and their genes' promoters also have half of all other motifs, where other genes have a
    tenth. The first `n_changed` genes follow their regulator in group A, and oppose it in the other groups.

    Parameters
    ----------
    sizes
        The number of samples in each group. The groups are called "A", "B", …
    n_genes, n_regulators
        The size of the network.
    n_changed
        The number of genes whose regulation differs.
    cor
        The correlation of two genes that follow the same regulator.
    distribution, shift, spread
        The shape of the values, and changes of mean and SD outside A, as for `simulate_rewiring`.
    seed
        Fixes the draws.

    Returns
    -------
    Cohort
        `.genes`; `.samples` with `group`; and the changed edges in `.truth` (gene_a, gene_b).
    DataFrame
        The motif prior: regulator, gene, weight.

    Examples
    --------
    >>> from ssnkit import datasets
    >>> cohort, motif = datasets.simulate_targeting()
    >>> cohort.genes.shape, list(motif), len(cohort.truth)
    ((60, 100), ['regulator', 'gene', 'weight'], 10)
    """
    if not (0 <= n_changed <= n_genes and 1 <= n_regulators <= n_genes):
        raise InputError(f"n_changed and n_regulators cannot exceed n_genes, which is {n_genes}.")
    rng, n = np.random.default_rng(seed), sum(sizes)
    group = np.repeat([chr(ord("A") + i) for i in range(len(sizes))], sizes)
    owner = np.arange(n_genes) * n_regulators // n_genes
    signal = rng.normal(size=(n, n_regulators))[:, np.where(owner < 3, 0, owner)]
    signal[group != "A", :n_changed] *= -1
    values = distorted(np.sqrt(cor) * signal + np.sqrt(1 - cor) * rng.normal(size=signal.shape), distribution, rng)
    values[group != "A"] = spread * values[group != "A"] + shift * rng.normal(size=n_genes)
    values = rng.uniform(6, 12, n_genes) + values * rng.uniform(0.6, 2.0, n_genes)
    samples, genes, regulators = names("S", n).rename("sample"), names("GENE", n_genes), names("TF", n_regulators)
    chance = np.where(np.arange(n_regulators)[:, None] == owner, 0.8, np.where(owner < 3, 0.5, 0.1))
    a, b = np.nonzero(rng.random(chance.shape) < chance)
    cohort = Cohort(
        "simulated",
        pd.DataFrame(values, samples, genes),
        samples=pd.DataFrame({"group": group}, samples),
        truth=pd.DataFrame({"gene_a": regulators[owner[:n_changed]], "gene_b": genes[:n_changed]}),
    )
    return cohort, pd.DataFrame({"regulator": regulators[a], "gene": genes[b], "weight": 1.0})
