"""What permutations say of genes, gene sets and the whole network."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ssnkit.fdr import benjamini_hochberg


@dataclass(frozen=True, repr=False)
class PermutationResult:
    """The observed labels count as one of the permutations, and come first."""

    edges: pd.DataFrame
    """As from `differential_edges`, with `p_family` (by max-t) and `fdr_permutation`."""
    gene_scores: pd.DataFrame
    """Permutations x genes: the mean t² (or F) of a gene's edges."""
    network_scores: np.ndarray
    """For each permutation, the mean t² of all edges."""

    @property
    def n_permutations(self) -> int:
        return len(self.network_scores) - 1

    @property
    def p_network(self) -> float:
        """The p-value for any rewiring in the network as a whole."""
        return float(share_reaching(self.network_scores[:1], self.network_scores)[0])

    @property
    def genes(self) -> pd.DataFrame:
        """Each gene's rewiring, best first: score, z, p_value, p_adj, p_family."""
        return _score_table(self.gene_scores).rename_axis("gene")

    def gene_sets(self, sets: Mapping[str, Collection], *, min_size: int = 5, max_size: int = 500) -> pd.DataFrame:
        """The same for gene sets, with their size. A set's score is the mean of its genes' scores."""
        scores, known = self.gene_scores.to_numpy(), {gene: i for i, gene in enumerate(self.gene_scores.columns)}
        members = {name: sorted({known[gene] for gene in genes if gene in known}) for name, genes in sets.items()}
        members = {name: found for name, found in members.items() if min_size <= len(found) <= max_size}
        means = np.reshape([scores[:, found].mean(axis=1) for found in members.values()], (-1, len(scores)))
        table = _score_table(pd.DataFrame(means.T, columns=list(members))).rename_axis("set")
        table.insert(0, "size", [len(members[name]) for name in table.index])
        return table

    def __repr__(self) -> str:
        edges, genes = (self.edges.p_family <= 0.05).sum(), (self.genes.p_adj < 0.05).sum()
        return (
            f"PermutationResult of {self.n_permutations:,} permutations: whole network p = {self.p_network:.2g}; "
            f"{edges:,} edges at a family-wise 0.05; {genes:,} genes at FDR 0.05"
        )


def share_reaching(values: np.ndarray, null: np.ndarray) -> np.ndarray:
    """Ties count as reaching, also where rounding has split them."""
    return (null.size - np.searchsorted(np.sort(null, axis=None), values - 1e-9 * np.abs(values))) / null.size


def _score_table(scores: pd.DataFrame) -> pd.DataFrame:
    """Standardised, the scores of all columns form one null, which resolves p-values below 1/permutations."""
    roots = np.cbrt(scores.to_numpy())  # means of χ² are nearly normal on this scale
    z = (roots - roots.mean(axis=0)) / np.maximum(roots.std(axis=0), 1e-12)
    p_values = share_reaching(z[0], z)
    table = pd.DataFrame({"score": scores.iloc[0], "z": z[0], "p_value": p_values})
    table["p_adj"] = benjamini_hochberg(p_values)
    table["p_family"] = share_reaching(z[0], z.max(axis=1, initial=-np.inf))
    return table.sort_values("z", ascending=False, kind="stable")
