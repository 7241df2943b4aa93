"""Simulated cohorts whose groups differ in co-expression at known edges."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ssnkit.datasets.cohort import Cohort
from ssnkit.datasets.noise import distorted, names
from ssnkit.errors import InputError


def simulate_rewiring(
    *,
    sizes: Sequence[int] = (34, 19),
    n_genes: int = 200,
    n_pairs: int = 10,
    hub_size: int = 0,
    cor: float = 0.7,
    module_cor: float = 0.0,
    distribution: str = "gaussian",
    shift: float = 0.0,
    spread: float = 1.0,
    seed: int = 0,
) -> Cohort:
    """Simulate groups of samples that differ in the co-expression of known pairs of genes.

    The planted edges correlate at +`cor` in group A and at −`cor` in the others. The other genes form modules of ten,
    alike in all groups.

    Parameters
    ----------
    sizes
        The number of samples in each group. The groups are called "A", "B", …
    n_genes
        The number of genes.
    n_pairs
        The number of planted edges that are separate pairs of genes.
    hub_size
        The number of further planted edges that all meet in one hub gene.
    cor
        The correlation of a planted edge in group A.
    module_cor
        The correlation of two genes in the same module.
    distribution
        "gaussian", "log-normal", "heavy-tailed" (multivariate t on 4 degrees of freedom) or "counts" (logged Poisson
        counts). The correlations above are those of the normal values behind them.
    shift, spread
        Outside A, each gene's mean moves by `shift` x N(0, 1) standard deviations and its SD is multiplied by `spread`,
        which changes no correlation.
    seed
        Fixes the draws.

    Returns
    -------
    Cohort
        `.genes`; `.samples` with `group` and a survival that is shorter in A (`OS_MONTHS`, `OS_STATUS`); and the
        planted edges in `.truth` (gene_a, gene_b).

    Examples
    --------
    >>> from ssnkit import datasets
    >>> cohort = datasets.simulate_rewiring(sizes=(30, 20), n_genes=50, n_pairs=2)
    >>> cohort.genes.shape, cohort.truth.to_numpy().tolist()
    ((50, 50), [['GENE01', 'GENE02'], ['GENE03', 'GENE04']])
    """
    rng = np.random.default_rng(seed)
    n = sum(sizes)
    group = np.repeat([chr(ord("A") + i) for i in range(len(sizes))], sizes)
    leaders = np.concatenate([2 * np.arange(n_pairs), np.full(hub_size, 2 * n_pairs)])
    followers = np.concatenate([2 * np.arange(n_pairs) + 1, 2 * n_pairs + 1 + np.arange(hub_size)])
    planted = followers.max(initial=-1) + 1
    if planted > n_genes:
        raise InputError(f"The planted edges need {planted} genes, but n_genes is {n_genes}.")
    values = rng.normal(size=(n, n_genes))
    modules = rng.normal(size=(n, n_genes // 10 + 1))[:, np.arange(n_genes - planted) // 10]
    values[:, planted:] = np.sqrt(module_cor) * modules + np.sqrt(1 - module_cor) * values[:, planted:]
    signed = np.where(group == "A", cor, -cor)[:, None]
    values[:, followers] = signed * values[:, leaders] + np.sqrt(1 - cor**2) * values[:, followers]
    values = distorted(values, distribution, rng)
    values[group != "A"] = spread * values[group != "A"] + shift * rng.normal(size=n_genes)
    values = rng.uniform(6, 12, n_genes) + values * rng.uniform(0.6, 2.0, n_genes)
    samples, genes = names("S", n).rename("sample"), names("GENE", n_genes)
    death, censoring = rng.exponential(np.where(group == "A", 25, 75)), rng.uniform(20, 120, n)
    table = {
        "group": group,
        "OS_MONTHS": np.minimum(death, censoring).round(1),
        "OS_STATUS": (death <= censoring).astype(int),
    }
    return Cohort(
        "simulated",
        pd.DataFrame(values, index=samples, columns=genes),
        samples=pd.DataFrame(table, index=samples),
        truth=pd.DataFrame({"gene_a": genes[leaders], "gene_b": genes[followers]}),
    )


def simulate_individuals(
    *, n_samples: int = 100, n_genes: int = 40, individuality: float = 0.5, seed: int = 0
) -> tuple[pd.DataFrame, np.ndarray]:
    """Simulate a cohort in which each sample has a known network of its own.

    Genes form modules of ten. In each sample, each gene follows its module with a loading of ±0.9.

    Parameters
    ----------
    n_samples, n_genes
        The size of the table.
    individuality
        How much the networks differ: a loading takes the unusual sign with probability `individuality`/2.
    seed
        Fixes the draws.

    Returns
    -------
    DataFrame
        The expression, as samples x genes.
    ndarray
        Each sample's true correlations, as samples x genes x genes.

    Examples
    --------
    >>> from ssnkit import datasets
    >>> genes, networks = datasets.simulate_individuals(n_samples=30, n_genes=20)
    >>> genes.shape, networks.shape
    ((30, 20), (30, 20, 20))
    """
    rng = np.random.default_rng(seed)
    module = np.arange(n_genes) // 10
    loadings = np.where(rng.random((n_samples, n_genes)) < individuality / 2, -0.9, 0.9)
    values = loadings * rng.normal(size=(n_samples, n_genes))[:, module]
    values += np.sqrt(1 - 0.9**2) * rng.normal(size=values.shape)
    networks = loadings[:, :, None] * loadings[:, None, :] * (module[:, None] == module)
    networks[:, np.arange(n_genes), np.arange(n_genes)] = 1
    values = rng.uniform(6, 12, n_genes) + values * rng.uniform(0.6, 2.0, n_genes)
    return pd.DataFrame(values, index=names("S", n_samples), columns=names("GENE", n_genes)), networks
