"""Simulated genes under miRNA regulation, from a linear model whose true mscor is known."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from ssnkit.datasets.cohort import Cohort
from ssnkit.datasets.noise import distorted, names

FAMILY_SIZE, FAMILY_COR, MODULE_SIZE = 3, 0.5, 25


@dataclass(frozen=True)
class Regulation:
    """Each gene and miRNA is a weighted sum of independent normal sources."""

    gene_loadings: sparse.csr_array
    mirna_loadings: sparse.csr_array
    effects: sparse.csr_array
    """Genes x miRNAs: the true coefficients."""
    targets: pd.DataFrame

    def cohort(self, n_samples: int, *, distribution: str = "gaussian", seed: int = 0) -> Cohort:
        """Draw samples."""
        rng = np.random.default_rng(seed)
        genes, mirnas = self._tables(rng.normal(size=(n_samples, self.gene_loadings.shape[1])))
        values = distorted(np.hstack([genes, mirnas]), distribution, rng)
        genes[:], mirnas[:] = np.hsplit(values, [genes.shape[1]])
        return Cohort("simulated", genes, mirnas, pd.DataFrame(index=genes.index), self.targets)

    def population(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Return genes and miRNAs whose sample correlations are exactly the true ones."""
        sources = np.eye(self.gene_loadings.shape[1])
        return self._tables(np.vstack([sources, -sources]))

    def cerna_pairs(self) -> pd.DataFrame:
        """Return the gene pairs that truly share a regulator."""
        a, b = sparse.triu(self.effects @ self.effects.T, k=1).nonzero()
        genes = names("GENE", self.effects.shape[0])
        return pd.DataFrame({"gene_a": genes[a], "gene_b": genes[b]})

    def _tables(self, sources: np.ndarray) -> tuple[pd.DataFrame, pd.DataFrame]:
        samples = names("S", len(sources)).rename("sample")
        genes, mirnas = (
            pd.DataFrame((loadings @ sources.T).T, index=samples, columns=names(prefix, loadings.shape[0]))
            for loadings, prefix in ((self.gene_loadings, "GENE"), (self.mirna_loadings, "miR-"))
        )
        return genes, mirnas


def simulate_regulation(
    *,
    n_genes: int = 200,
    n_mirnas: int = 60,
    n_candidates: float = 11,
    n_regulators: float = 1.5,
    regulated: float = 0.5,
    explained: float = 0.4,
    module_share: float = 0.2,
    hubs: float = 0.0,
    seed: int = 0,
) -> Regulation:
    """Make a model of genes that miRNAs repress, from which cohorts with known ceRNA pairs can be drawn.

    It has correlated miRNA families, co-expression modules, and a prior that is mostly wrong.

    Parameters
    ----------
    n_genes, n_mirnas
        The numbers of genes and of miRNAs.
    n_candidates
        About how many miRNAs a gene has in the prior.
    n_regulators
        About how many of those truly repress a regulated gene.
    regulated
        The share of genes that are regulated.
    explained
        The share of a regulated gene's variance that its miRNAs explain.
    module_share
        The share of a gene's remaining variance that it has in common with its module of 25 genes.
    hubs
        The share of genes that have 200 miRNAs in the prior (or all, if there are fewer).
    seed
        Fixes the model. Each cohort has a seed of its own.

    Returns
    -------
    Regulation
        `.cohort(n_samples)` draws a Cohort, `.cerna_pairs()` lists the gene pairs that truly share a regulator, and
        `.targets` is the prior.

    Examples
    --------
    >>> from ssnkit import datasets
    >>> cohort = datasets.simulate_regulation(n_genes=40, n_mirnas=12).cohort(100)
    >>> cohort.genes.shape, cohort.mirnas.shape
    ((100, 40), (100, 12))
    """
    rng = np.random.default_rng(seed)
    popularity = rng.gamma(3, size=n_mirnas)
    counts = np.where(rng.random(n_genes) < hubs, 200, 1 + rng.negative_binomial(3, 3 / (2 + n_candidates), n_genes))
    order = np.argsort(rng.exponential(size=(n_genes, n_mirnas)) / popularity, axis=1)  # a weighted draw
    genes, places = np.nonzero(np.arange(n_mirnas) < counts[:, None])
    mirnas = order[genes, places]
    active = np.where(rng.random(n_genes) < regulated, 1 + rng.poisson(n_regulators - 1, n_genes), 0)
    true = (places < active[genes]) & (explained > 0)
    effects = sparse.csr_array((-rng.uniform(0.6, 1, true.sum()), (genes[true], mirnas[true])), (n_genes, n_mirnas))
    of_mirnas = _group_loadings(np.arange(n_mirnas) // FAMILY_SIZE, FAMILY_COR)
    variance = ((effects @ of_mirnas) ** 2).sum(axis=1)
    effects = sparse.diags_array(np.sqrt(explained / np.maximum(variance, 1e-12))) @ effects
    unexplained = np.where(variance > 0, 1 - explained, 1.0)
    own = sparse.diags_array(np.sqrt(unexplained)) @ _group_loadings(np.arange(n_genes) // MODULE_SIZE, module_share)
    return Regulation(
        sparse.hstack([effects @ of_mirnas, own], format="csr"),
        sparse.hstack([of_mirnas, sparse.csr_array((n_mirnas, own.shape[1]))], format="csr"),
        effects,
        pd.DataFrame({"gene": names("GENE", n_genes)[genes], "mirna": names("miR-", n_mirnas)[mirnas], "score": 1.0}),
    )


def _group_loadings(group: np.ndarray, share: float) -> sparse.csr_array:
    """Loadings of variables that take `share` of their variance from their group, and the rest from themselves."""
    together = sparse.csr_array((np.full(len(group), np.sqrt(share)), (np.arange(len(group)), group)))
    return sparse.hstack([together, np.sqrt(1 - share) * sparse.eye_array(len(group))], format="csr")
