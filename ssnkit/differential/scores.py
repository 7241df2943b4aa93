"""What permutations say of genes, gene sets and the whole network."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import special

from ssnkit.differential.edges import EdgeTest
from ssnkit.enrichment import LARGEST_SET, N_LEADING, SMALLEST_SET, set_members
from ssnkit.fdr import FDR_LEVEL, benjamini_hochberg
from ssnkit.normal import rank_scores

N_ERRORS = 50
ALIKE = 0.5
"""Two gene sets are near-duplicates if they share this part of their joint members."""


@dataclass(frozen=True, repr=False)
class PermutationResult:
    """What `permutation_test` found for edges, genes, gene sets and the whole network.

    The observed labels count as one of the permutations, and come first.

    Attributes
    ----------
    edges
        The table of `differential_edges`, with two more columns. `p_family` (by max-t) controls the chance of even
        one false edge, and `fdr_permutation` is the false discovery rate that the permutations give.
    genes
        Each gene's rewiring, best first: `score`, the mean t² (or F) of its edges, which for Pearson networks
        comes from the correlations themselves; `z`, how far that lies above its permuted scores; `p_value`;
        `p_adj`, by Benjamini-Hochberg; and `p_family`, which controls the chance of even one false gene.
    p_network
        The p-value for any rewiring in the network as a whole; NaN without permutations.
    n_permutations
        The number of permutations, without the observed labels.
    gene_scores
        Permutations x genes: the mean t² (or F) of a gene's edges.
    network_scores
        For each permutation, the mean t² (or F) of all edges.
    draw_errors
        A function that returns draws x genes: errors that the observed scores might have.
    test
        The fitted test of the edges. `test.chosen(pairs, level)` and `test.weights(pairs)` give what
        `differential_edges(pairs=...)` and `rewiring_weights` do, without building any network again.
    """

    edges: pd.DataFrame
    gene_scores: pd.DataFrame
    network_scores: np.ndarray
    draw_errors: Callable[[], np.ndarray]
    test: EdgeTest | None = None

    @classmethod
    def untested(cls, edges: pd.DataFrame, test: EdgeTest) -> "PermutationResult":
        """The result of no permutations: it has no genes and no gene sets, and `p_network` is NaN."""
        return cls(edges, pd.DataFrame(index=[0, 1], dtype=float), np.array([np.nan]), lambda: np.empty((0, 0)), test)

    @property
    def n_permutations(self) -> int:
        return len(self.network_scores) - 1

    @property
    def p_network(self) -> float:
        """The p-value for any rewiring in the network as a whole."""
        if not self.n_permutations:
            return np.nan
        return float(share_reaching(self.network_scores[:1], self.network_scores)[0])

    @property
    def genes(self) -> pd.DataFrame:
        """Each gene's rewiring, best first: score, z, p_value, p_adj, p_family."""
        return score_table(self.gene_scores).sort_values("z", ascending=False, kind="stable").rename_axis("gene")

    def gene_sets(
        self, sets: Mapping[str, Collection], *, min_size: int = SMALLEST_SET, max_size: int = LARGEST_SET
    ) -> pd.DataFrame:
        """Find the gene sets that are more rewired than other genes.

        A set must pass two tests. `p_rewired` asks whether it is rewired at all, which every set is once the groups
        really differ. `p_enriched` asks whether its genes rank above the others, given how they correlate.

        Parameters
        ----------
        sets
            Each set's name, and the names of its genes.
        min_size, max_size
            Only sets with at least `min_size` and at most `max_size` members in the networks are tested.

        Returns
        -------
        DataFrame
            A row for each tested set, best first: `size`, its members in the networks; `score`, the mean of its
            genes' scores; `z`, how far that lies above its permuted scores; `p_value`, the larger of `p_rewired`
            and `p_enriched`; `p_adj`, by Benjamini-Hochberg; `p_family`, which controls the chance of even one
            false set; `p_rewired` and `p_enriched` themselves; `leading_genes`, up to ten of its most rewired; and
            `same_as`, a better set of which it is a near-duplicate, or else empty text.

        Examples
        --------
        >>> import ssnkit
        >>> from ssnkit import datasets
        >>> cohort = datasets.simulate_rewiring(sizes=(40, 40), n_genes=30, n_pairs=0, hub_size=8)
        >>> nets = ssnkit.lioness(cohort.genes)
        >>> result = ssnkit.permutation_test(nets, cohort.samples["group"], contrast=("A", "B"), n_permutations=39)
        >>> names = cohort.genes.columns
        >>> result.gene_sets({"other": names[20:], "hub": names[:9]}).index.tolist()
        ['hub', 'other']
        """
        members = set_members(sets, self.gene_scores.columns, range(min_size, max_size + 1))
        scores = self.gene_scores.to_numpy()
        table = score_table(pd.DataFrame(_set_means(scores, members.values()), columns=list(members)))
        table.insert(0, "size", [len(found) for found in members.values()])
        p_enriched = self._p_enriched(members.values()) if members else np.empty(0)
        p_values = np.maximum(table.p_value.to_numpy(), p_enriched)
        table = table.assign(
            p_rewired=table.p_value,
            p_enriched=p_enriched,
            p_value=p_values,
            p_adj=benjamini_hochberg(p_values),
            p_family=np.maximum(table.p_family, np.minimum(len(table) * p_enriched, 1)),
        )
        table = table.sort_values(["p_value", "p_enriched"], kind="stable").rename_axis("set")
        ranked = {name: np.array(members[name]) for name in table.index}
        z, genes = _standardised(scores[:1], scores)[0], self.gene_scores.columns.astype(str).to_numpy()
        leaders = (own[z[own] > 0][np.argsort(-z[own][z[own] > 0])[:N_LEADING]] for own in ranked.values())
        return table.assign(leading_genes=[", ".join(genes[own]) for own in leaders], same_as=_same_as(ranked, len(z)))

    @cached_property
    def _errors(self) -> np.ndarray:
        return self.draw_errors()

    def _p_enriched(self, members: Collection[list[int]]) -> np.ndarray:
        """Return the larger of two p-values for a set's lead over the other genes.

        It must lead by more than a random set would. Genes that correlate rise and fall together, so it must also lead
        by more than its own standard error.
        """
        scores = self.gene_scores.to_numpy()
        z = _standardised(scores[:1], scores)
        of_random_sets = np.array([1 / len(found) - 1 / z.shape[1] for found in members])
        p_random = special.ndtr(-_set_means(rank_scores(z.T).T, members)[0] / np.sqrt(of_random_sets + 1e-12))
        drawn = np.vstack([z, _standardised(scores[0] + self._errors, scores) - z])
        lead, *errors = _set_means(drawn - drawn.mean(axis=1, keepdims=True), members)
        p_own = special.stdtr(len(errors), -lead / np.sqrt(np.mean(np.square(errors), axis=0) + 1e-12))
        return np.maximum(p_random, p_own)

    def __repr__(self) -> str:
        if not self.n_permutations:
            return "PermutationResult of no permutations: only the edges were tested"
        edges = (self.edges.p_family <= 0.05).sum()
        genes = (self.genes.p_adj < FDR_LEVEL).sum()
        return (
            f"PermutationResult of {self.n_permutations:,} permutations: whole network p = {self.p_network:.2g}; "
            f"{edges:,} edges at a family-wise 0.05; {genes:,} genes at FDR {FDR_LEVEL}"
        )


def share_reaching(values: np.ndarray, null: np.ndarray) -> np.ndarray:
    """Ties count as reaching, also where rounding has split them."""
    return (null.size - np.searchsorted(np.sort(null, axis=None), values - 1e-9 * np.abs(values))) / null.size


def score_table(scores: pd.DataFrame) -> pd.DataFrame:
    """Standardised, the scores of all columns form one null, which resolves p-values below 1/permutations."""
    z = _standardised(scores.to_numpy(), scores.to_numpy())
    p_values = share_reaching(z[0], z)
    return pd.DataFrame(
        {
            "score": scores.iloc[0],
            "z": z[0],
            "p_value": p_values,
            "p_adj": benjamini_hochberg(p_values),
            "p_family": share_reaching(z[0], z.max(axis=1, initial=-np.inf)),
        }
    )


def _same_as(members: Mapping[str, np.ndarray], n_genes: int) -> list[str]:
    """Given sets best first, name for each the first earlier one that is alike and is not itself a duplicate."""
    sizes = np.array([len(own) for own in members.values()], dtype=int)
    names, found = list(members), []
    holders: list[list[int]] = [[] for _ in range(n_genes)]
    for place, own in enumerate(members.values()):
        shared = np.bincount([holder for gene in own for holder in holders[gene]], minlength=len(sizes))
        alike = np.flatnonzero(shared >= ALIKE * (sizes + len(own) - shared))
        found.append(names[alike[0]] if len(alike) else "")
        for gene in () if len(alike) else own:
            holders[gene].append(place)
    return found


def _standardised(scores: np.ndarray, null: np.ndarray) -> np.ndarray:
    roots = np.cbrt(null)  # means of χ² are nearly normal on this scale
    return (np.cbrt(np.maximum(scores, 0)) - roots.mean(axis=0)) / np.maximum(roots.std(axis=0), 1e-12)


def _set_means(scores: np.ndarray, members: Iterable[list[int]]) -> np.ndarray:
    return np.reshape([scores[:, found].mean(axis=1) for found in members], (-1, len(scores))).T
