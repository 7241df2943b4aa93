"""Rewiring at the level of co-expression modules: between one edge and the whole network."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from ssnkit.checks import Table
from ssnkit.columns import unit
from ssnkit.differential.coexpression import find_modules, leading_sets
from ssnkit.differential.design import Design
from ssnkit.differential.edges import EdgeTest
from ssnkit.differential.fisher_z import rank_correction
from ssnkit.differential.gram import Regrouping
from ssnkit.differential.rewiring import Rewiring
from ssnkit.differential.scores import score_table
from ssnkit.errors import InputError
from ssnkit.fdr import FDR_LEVEL
from ssnkit.graph import ENDS
from ssnkit.networks.lioness import lioness
from ssnkit.notes import quietly
from ssnkit.parallel import RunOptions, Workers, one_blas_thread

N_CENTRAL = 5
N_COHESIVE = 100
"""A module's cohesion is measured on at most so many of its genes, spread evenly from its centre to its edge."""


@dataclass(frozen=True, repr=False)
class RewiredModules:
    """What `rewired_modules` found. Modules are named M1, M2 and so on, from the largest.

    Attributes
    ----------
    members
        Each gene's module, with the most central genes of a module first.
    modules
        A row for each module: its `size`, its five `central_genes`, and its *cohesion* (the mean correlation of its
        genes) in each group. `p_value` tests whether that differs, and `p_adj` is adjusted over the modules.
    pairs
        A row for each `module_a` and `module_b`, best first, with the columns of `differential_edges`. It tests their
        *coupling*: the correlation of the two modules' mean profiles.
    scores
        Samples x pairs: each sample's LIONESS weight for that correlation.
    correlations
        For each group, the correlations of the modules' profiles, with the cohesions on the diagonal, and alike
        modules side by side. A continuous outcome is cut into two to five parts, from the lowest.
    """

    members: pd.Series
    modules: pd.DataFrame
    pairs: pd.DataFrame
    scores: pd.DataFrame
    correlations: dict[Hashable, pd.DataFrame]

    def gene_sets(self, sets: Mapping[str, Collection]) -> pd.DataFrame:
        """Describe each module by the gene sets that it is richest in.

        Parameters
        ----------
        sets
            Each set's name, and the names of its genes.

        Returns
        -------
        DataFrame
            Each `module` and `set` with `p_adj` below 0.05, best first. `size` counts the set's genes in all modules,
            and `overlap` those in this one. `p_value` is Fisher's, and `p_adj` is adjusted over all modules and sets.

        Examples
        --------
        >>> import ssnkit
        >>> cohort = ssnkit.datasets.simulate_rewiring(n_genes=60, n_pairs=0, module_cor=0.6)
        >>> found = ssnkit.rewired_modules(cohort.genes, cohort.samples.group, contrast=("A", "B"))
        >>> found.gene_sets({"first": cohort.genes.columns[:10]})["set"].tolist()
        ['first']
        """
        table = leading_sets(self.members, sets)
        return table[table.p_adj < FDR_LEVEL]

    def map_edges(self, fdr: float = FDR_LEVEL) -> pd.DataFrame:
        """Return the edges of a map of the modules, for `plot.network`.

        Parameters
        ----------
        fdr
            The false discovery rate at which a pair's coupling is said to differ.

        Returns
        -------
        DataFrame
            The pairs that differ, and each module's most correlated one, as `gene_a` and `gene_b`. `effect` is the
            change in their coupling, and `coupling` is "differs" or "no clear difference".

        Examples
        --------
        >>> import ssnkit
        >>> cohort = ssnkit.datasets.simulate_rewiring(n_genes=60, n_pairs=0, module_cor=0.6)
        >>> found = ssnkit.rewired_modules(cohort.genes, cohort.samples.group, contrast=("A", "B"))
        >>> set(found.map_edges().coupling)
        {'no clear difference'}
        """
        mean = pd.concat(self.correlations).groupby(level=1).mean()
        ends = self.pairs[["module_a", "module_b"]].set_axis(ENDS, axis=1)
        table, cor = ends.assign(effect=self.pairs.effect), pd.Series([mean.loc[a, b] for a, b in ends.to_numpy()])
        closest = pd.concat([cor.set_axis([table[end], table.index]) for end in ENDS]).groupby(level=0)
        differs = self.pairs.p_adj < fdr
        table["coupling"] = pd.Categorical.from_codes(differs.astype(int), ["no clear difference", "differs"], True)
        return table[differs | table.index.isin([row for _, row in closest.idxmax()])]

    def __repr__(self) -> str:
        cohesion, coupling = ((table.p_adj < FDR_LEVEL).sum() for table in (self.modules, self.pairs))
        return (
            f"{len(self.modules)} modules of {len(self.members):,} genes. At FDR {FDR_LEVEL}, {cohesion} differ in "
            f"cohesion, and {coupling} of {len(self.pairs)} pairs in coupling"
        )


def rewired_modules(
    genes: Table,
    outcome: pd.Series,
    *,
    contrast: Sequence[Hashable] | None = None,
    covariates: pd.DataFrame | pd.Series | None = None,
    blocks: pd.Series | None = None,
    n_modules: int | None = None,
    n_permutations: int = 1000,
    keep_outliers: bool = False,
    seed: int = 0,
    executor: Workers = None,
    progress: bool = False,
) -> RewiredModules:
    """Find co-expression modules, and test whether each one's cohesion and each pair's coupling differ between groups.

    A module pools many weak edges, so this needs fewer samples than a test of single edges. The genes are first made
    normal within each group, as for that test. The modules are then found in all samples together, so neither the
    groups' means nor their differences choose them.

    Parameters
    ----------
    genes
        Expression, samples x genes: a DataFrame, an array or AnnData.
    outcome
        Each sample's group, or a continuous outcome, indexed by sample.
    contrast, covariates, blocks
        The design, as in `differential_edges`.
    n_modules
        By default, half the square root of the number of genes, and from 2 to 30; modules that then correlate above
        0.85 are joined. Do not choose the number by the result.
    n_permutations
        The number of permutations in the test of cohesion.
    keep_outliers
        Keep the gross `outliers`, which are otherwise left out.
    seed
        Seeds the clustering and the permutations.
    executor, progress
        Where the work runs (a `concurrent.futures.Executor` or a Dask client; by default, a thread on each CPU),
        and whether to show a progress bar.

    Returns
    -------
    RewiredModules
        `.modules` and `.pairs` are the tests, `.members` gives each gene's module, and `.scores` each sample's weights.

    Examples
    --------
    >>> import ssnkit
    >>> cohort = ssnkit.datasets.simulate_rewiring(n_genes=60, n_pairs=0, module_cor=0.6)
    >>> ssnkit.rewired_modules(cohort.genes, cohort.samples.group, contrast=("A", "B"))
    4 modules of 60 genes. At FDR 0.05, 0 differ in cohesion, and 0 of 6 pairs in coupling
    """
    if n_permutations < 1:
        raise InputError(f"n_permutations must be at least 1, not {n_permutations}.")
    run = RunOptions(executor=executor, progress=progress)
    test_of = partial(EdgeTest, contrast=contrast, covariates=covariates, blocks=blocks, method="rewiring", seed=seed)
    test = test_of(lioness(genes), outcome, keep_outliers=keep_outliers)
    rewiring, alike, outliers = test.rewiring, test.for_permuting().rewiring, test.outliers
    assert rewiring is not None and alike is not None
    del test  # its networks are several times the size of the data
    scores = rewiring.tables[0]
    members = find_modules(scores, n_modules, seed)
    by_module = {name: own.index for name, own in members.groupby(members, sort=False)}
    means = pd.DataFrame({name: scores[own].mean(axis=1) for name, own in by_module.items()})
    profiles = _standardised(means, rewiring.design)

    of_profiles = lioness(profiles)
    coupling = quietly(test_of, of_profiles, outcome, keep_outliers=True, **run)
    pairs = coupling.best(of_profiles.layout.n_edges, FDR_LEVEL).drop(columns="lost_reads", errors="ignore")
    weights = of_profiles.edges(pairs).rename_axis(columns=["module_a", "module_b"])

    measured = {name: own[:: -(-len(own) // N_COHESIVE)] for name, own in by_module.items()}
    tested = _cohesion_test(alike, measured, n_permutations, seed, run)
    correlations = _correlations(rewiring, profiles, measured)
    modules = pd.DataFrame(
        {
            "size": {name: len(own) for name, own in by_module.items()},
            "central_genes": {name: ", ".join(map(str, own[:N_CENTRAL])) for name, own in by_module.items()},
            **{f"cohesion_{group}": pd.Series(np.diag(own), own.index) for group, own in correlations.items()},
        },
        index=list(by_module),
    ).join(tested[["z", "p_value", "p_adj"]])
    pairs = pairs.rename(columns={"gene_a": "module_a", "gene_b": "module_b"})
    modules.attrs["n_permutations"] = n_permutations
    pairs.attrs["outliers"] = outliers.tolist()
    return RewiredModules(members, modules.rename_axis("module"), pairs, weights, correlations)


def _standardised(profiles: pd.DataFrame, design: Design) -> pd.DataFrame:
    """A looser module has a flatter profile, which must not pass for a weaker coupling."""
    return profiles / profiles.groupby(design.groups[design.units]).transform("std")


def _cohesion_test(
    rewiring: Rewiring, modules: Mapping[str, pd.Index], n_permutations: int, seed: int, run: RunOptions
) -> pd.DataFrame:
    design, rng = rewiring.design, np.random.default_rng(seed)
    regrouping = Regrouping(rewiring, [gene for own in modules.values() for gene in own])
    sizes = np.array([len(own) for own in modules.values()])
    orders = [design.shuffle(rng) for _ in range(n_permutations)]
    permuted = regrouping.repeated(partial(_cohesion_scores, sizes=sizes), orders, "Permuting modules", **run)
    with one_blas_thread():
        x, tested = regrouping.arranged(None)
        products = _mean_products(x, sizes)
    # Ranks weaken a small group's correlations. Permuted groups share that loss evenly, but the real ones do not.
    for rows, normality in zip(rewiring.members, rewiring.normality, strict=True):
        weakening = rank_correction(len(np.unique(design.units[rows])), normality)
        cohesion = products[rows].mean(axis=0)
        products[rows] += weakening * cohesion * np.sqrt(np.abs(1 - cohesion**2))
    observed = ((tested.T @ products) ** 2).mean(axis=0)
    return score_table(pd.DataFrame(np.vstack([observed, permuted]).astype(float), columns=list(modules)))


def _cohesion_scores(x: np.ndarray, tested: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    return ((tested.T @ _mean_products(x, sizes)) ** 2).mean(axis=0)


def _mean_products(x: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Return samples x modules: the mean product of two different genes, whose mean over samples is the cohesion."""
    starts = sizes.cumsum() - sizes
    sums, squares = (np.add.reduceat(values, starts, axis=1) for values in (x, x * x))
    return (sums**2 - squares) / np.maximum(sizes * (sizes - 1), 1)


def _correlations(
    rewiring: Rewiring, profiles: pd.DataFrame, modules: Mapping[str, pd.Index]
) -> dict[Hashable, pd.DataFrame]:
    from scipy.cluster import hierarchy

    strata = rewiring.strata
    names = rewiring.design.levels or [f"part {number}" for number in range(1, len(strata) + 1)]
    genes = rewiring.tables[0][[gene for own in modules.values() for gene in own]].to_numpy()
    sizes = np.array([len(own) for own in modules.values()])
    found = {}
    for name, rows in zip(names, strata, strict=True):
        matrix = np.corrcoef(profiles.to_numpy()[rows], rowvar=False)
        np.fill_diagonal(matrix, _mean_products(unit(genes[rows]), sizes).sum(axis=0))
        found[name] = pd.DataFrame(matrix, profiles.columns, profiles.columns)
    order = profiles.columns[hierarchy.leaves_list(hierarchy.linkage(profiles.T, "average", "correlation"))]
    return {name: matrix.loc[order, order] for name, matrix in found.items()}
