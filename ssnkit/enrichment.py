"""Over-representation of gene sets, by Fisher's exact test."""

from collections.abc import Iterable, Mapping
from functools import cache

import numpy as np
import pandas as pd

from ssnkit.errors import InputError, examples
from ssnkit.fdr import benjamini_hochberg
from ssnkit.notes import note

SMALLEST_SET, LARGEST_SET = 5, 500
N_LEADING = 10
"""A tested set names so many of its genes."""
"""By default, only gene sets of these sizes are tested."""


def enrichment(
    genes: Iterable[str],
    universe: Iterable[str],
    gene_sets: Mapping[str, Iterable[str]],
    *,
    min_size: int = SMALLEST_SET,
    max_size: int = LARGEST_SET,
) -> pd.DataFrame:
    """Test which gene sets hold more of the chosen genes than a random draw would, by Fisher's exact test.

    Parameters
    ----------
    genes
        The names of the chosen genes. Those outside the universe are left out.
    universe
        The names of all genes that could have been chosen.
    gene_sets
        Each set's name, and the names of its genes.
    min_size, max_size
        Only sets with at least `min_size` and at most `max_size` members in the universe are tested.

    Returns
    -------
    DataFrame
        A row for each tested set, best first: `set`; `size`, its members in the universe; `overlap`, how many of
        them were chosen; `odds_ratio`, the conditional maximum-likelihood estimate, as in R's `fisher.test`;
        `p_value`, one-sided; `p_adj`, by Benjamini-Hochberg over the tested sets; and `genes`, the overlap as text.

    Examples
    --------
    >>> import ssnkit
    >>> universe = [f"G{number}" for number in range(100)]
    >>> sets = {"repair": universe[:10], "growth": universe[50:70]}
    >>> best = ssnkit.enrichment(["G1", "G2", "G3", "G60"], universe, sets).iloc[0]
    >>> print(best["set"], best["genes"], round(best["p_value"], 4))
    repair G1, G2, G3 0.0028
    """
    from scipy import stats

    if isinstance(genes, str) or isinstance(universe, str):
        raise InputError("genes and universe must each be a list of names, not one string.")
    chosen, known = set(genes), set(universe)
    if outside := sorted(chosen - known, key=str):
        if len(outside) == len(chosen):
            raise InputError(f"No gene is in the universe: {examples(outside)} against {_some(known)}.")
        note(f"Left out genes that are not in the universe: {examples(outside)}.")
        chosen &= known
    members = {name: known.intersection(listed) for name, listed in gene_sets.items()}
    if members and not any(members.values()):
        listed = _some(next(iter(gene_sets.values())))
        note(f"The gene sets ({listed}) share no name with the universe ({_some(known)}), so none was tested.")
    members = {name: found for name, found in members.items() if max(min_size, 1) <= len(found) <= max_size}
    hits = [sorted(map(str, found & chosen)) for found in members.values()]
    sizes = np.array([len(found) for found in members.values()], int)
    overlaps = np.array([len(hit) for hit in hits], int)

    @cache  # many sets share one table
    def odds_ratio(overlap: int, size: int) -> float:
        rest = len(chosen) - overlap
        return stats.contingency.odds_ratio([[overlap, rest], [size - overlap, len(known) - size - rest]]).statistic

    p_value = stats.hypergeom.sf(overlaps - 1, len(known), sizes, len(chosen)).clip(0, 1)
    return pd.DataFrame(
        {
            "set": list(members),
            "size": sizes,
            "overlap": overlaps,
            "odds_ratio": np.array(list(map(odds_ratio, overlaps, sizes)), float),
            "p_value": p_value,
            "p_adj": benjamini_hochberg(p_value),
            "genes": [", ".join(hit) for hit in hits],
        }
    ).sort_values(["p_value", "set"], ignore_index=True)


def _some(names: Iterable[str]) -> str:
    return examples(sorted(map(str, names)), 3)


def set_members(sets: Mapping[str, Iterable], genes: pd.Index, sizes: range) -> dict[str, list[int]]:
    """Return the places of each set's members among the genes, for the sets that have a fitting number of them."""
    place = {gene: number for number, gene in enumerate(genes)}
    members = {name: sorted({place[gene] for gene in listed if gene in place}) for name, listed in sets.items()}
    return {name: own for name, own in members.items() if len(own) in sizes}
