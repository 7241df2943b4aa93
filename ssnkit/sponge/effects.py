"""spongEffects (Boniolo et al. 2023): modules around central sponges, scored in samples that need no miRNA data."""

from collections.abc import Collection, Hashable, Mapping

import numpy as np
import pandas as pd

from ssnkit.checks import Table, as_table, positions, require_columns
from ssnkit.errors import InputError

Modules = Mapping[Hashable, Collection[Hashable]]


def modules(
    edges: pd.DataFrame,
    *,
    n_central: int = 50,
    min_mscor: float = 0.0,
    sizes: tuple[int, int] = (10, 200),
    among: Collection[Hashable] | None = None,
) -> dict[Hashable, list]:
    """Group a ceRNA network into modules, each made of the neighbours of one central gene.

    The central genes are those of highest summed mscor. No module holds a central gene.

    Parameters
    ----------
    edges
        The network's edges: gene_a, gene_b and mscor.
    n_central
        How many central genes to take.
    min_mscor
        Only edges with a higher mscor count.
    sizes
        The least and the greatest number of genes in a module. Other modules are left out.
    among
        The genes that may be central, say lncRNAs; by default, all.

    Returns
    -------
    dict
        Each central gene's list of neighbours, the most central gene first.

    Examples
    --------
    >>> import pandas as pd
    >>> from ssnkit import sponge
    >>> edges = pd.DataFrame({"gene_a": ["H19", "H19"], "gene_b": ["PTEN", "IGF2"], "mscor": [0.3, 0.2]})
    >>> sponge.modules(edges, n_central=1, sizes=(2, 10))
    {'H19': ['IGF2', 'PTEN']}
    """
    require_columns(edges, ["gene_a", "gene_b", "mscor"], "edges")
    edges = edges[edges.mscor > min_mscor]
    a, b = edges.gene_a.to_numpy(dtype=object), edges.gene_b.to_numpy(dtype=object)
    ends = pd.DataFrame({"gene": np.r_[a, b], "partner": np.r_[b, a], "mscor": np.tile(edges.mscor, 2)})
    strength = (ends if among is None else ends[ends.gene.isin(among)]).groupby("gene").mscor.sum()
    central = strength.nlargest(n_central).index
    partners = ends[ends.gene.isin(central) & ~ends.partner.isin(central)].groupby("gene").partner.unique()
    found = {gene: sorted(partners.get(gene, ()), key=str) for gene in central}
    return {gene: members for gene, members in found.items() if sizes[0] <= len(members) <= sizes[1]}


def module_scores(genes: Table, modules: Modules, *, training: Table | None = None, n_bins: int = 25) -> pd.DataFrame:
    """Score how highly each sample expresses each module. No miRNA data are needed.

    A score is the mean centred expression of a module, less that expected of random genes. Random genes are matched by
    bins of mean expression, and their expectation is exact.

    Parameters
    ----------
    genes
        Gene expression as samples x genes, on a log scale.
    modules
        The genes of each module, by its name, as from `modules`.
    training
        The samples x genes from which centres and bins come; by default, `genes`. With it, a new sample's score does
        not depend on the other new samples.
    n_bins
        The greatest number of bins. There are fewer if they would hold under 20 genes each.

    Returns
    -------
    DataFrame
        The scores, as samples x modules.

    Examples
    --------
    >>> from ssnkit import datasets, sponge
    >>> genes = datasets.simulate_rewiring(n_genes=40).genes
    >>> sponge.module_scores(genes, {"GENE01": ["GENE02", "GENE03", "GENE04"]}).shape
    (53, 1)
    """
    table = as_table(genes)
    known = table if training is None else as_table(training, "training genes")
    means = known.mean()[known.columns.isin(table.columns)]
    if means.empty or not all(len(members) for members in modules.values()):
        raise InputError("The training table must share genes with the table that is scored, and no module be empty.")
    if training is not None and _lost_centres(known, table):
        raise InputError(
            "The training genes are centred, but those to be scored are not, so their scores cannot be compared. "
            "Use uncentred training data, or centre the new cohort: genes - genes.mean()."
        )
    # Rounded, so that means which are 0 but for rounding error fall in one bin. A bin holds 20 genes or more.
    ranks = means.round(8).rank(method="min").to_numpy() - 1
    bins = (ranks * min(n_bins, max(len(means) // 20, 1)) // len(means)).astype(int)
    values = (table[means.index] - means).T
    excess = (values - values.groupby(bins).transform("mean")).to_numpy()
    scores = {name: excess[positions(means.index, list(own), "genes")].mean(axis=0) for name, own in modules.items()}
    return pd.DataFrame(scores, index=table.index)


def _lost_centres(training: pd.DataFrame, new: pd.DataFrame) -> bool:
    """Were the training genes centred, while the new ones lie far from zero? Then no training mean fits them."""
    return bool(training.mean().abs().max() < 1e-6 and new.mean().abs().median() > 1.5 * training.std().median())


def random_modules(modules: Modules, genes: Collection[Hashable], *, seed: int = 0) -> dict[Hashable, list]:
    """Draw modules of the same sizes from random genes, to compare the real ones with.

    Parameters
    ----------
    modules
        The genes of each module, by its name.
    genes
        The names of the genes to draw from.
    seed
        Fixes the draws.

    Returns
    -------
    dict
        A list of random genes under each module's name. No gene is twice in one module.

    Examples
    --------
    >>> from ssnkit import sponge
    >>> drawn = sponge.random_modules({"H19": ["IGF2", "PTEN"]}, ["EGFR", "IGF2", "MYC", "PTEN", "TP53"])
    >>> list(drawn), len(drawn["H19"])
    (['H19'], 2)
    """
    rng, pool = np.random.default_rng(seed), list(genes)
    return {name: [pool[i] for i in rng.choice(len(pool), len(own), replace=False)] for name, own in modules.items()}
