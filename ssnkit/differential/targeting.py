"""Differential targeting: PANDA is fitted to each group, and to permuted groups.

The samples' own targeting scores follow their expression, and a permutation of them would cost a refit for every
sample. A permutation of the groups' networks costs one fit for each group, however large the cohort is.
"""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from ssnkit.checks import Table, usable_genes
from ssnkit.differential.design import make_design
from ssnkit.differential.edges import design_outliers
from ssnkit.differential.few_permutations import against_permuted, best_first, ranked_sets
from ssnkit.differential.group_fits import GroupFits
from ssnkit.differential.units import matched_samples
from ssnkit.enrichment import LARGEST_SET, SMALLEST_SET
from ssnkit.errors import InputError
from ssnkit.networks.panda_model import PandaModel
from ssnkit.networks.refit import in_turn
from ssnkit.notes import quietly
from ssnkit.parallel import Runner, Workers, one_blas_thread

N_PERMUTATIONS, FEWEST_PERMUTATIONS = 30, 10


@dataclass(frozen=True, repr=False)
class Targeting:
    """What `differential_targeting` returns.

    Attributes
    ----------
    genes, regulators
        A row for each, best first. `effect` is the difference between the groups' targeting scores, less its mean
        under permutation. Then come `t` (or `F`), `p_value`, and `p_adj`, by Benjamini-Hochberg within the table.
    outliers
        The samples that were left out.
    n_permutations
        How often the groups were permuted.
    """

    genes: pd.DataFrame
    regulators: pd.DataFrame
    outliers: list
    n_permutations: int
    _test_sets: Callable[[Mapping[str, Iterable[str]], range], pd.DataFrame]

    def __repr__(self) -> str:
        return f"Targeting: {len(self.genes):,} genes, {len(self.regulators):,} regulators"

    def gene_sets(
        self, sets: Mapping[str, Iterable[str]], *, min_size: int = SMALLEST_SET, max_size: int = LARGEST_SET
    ) -> pd.DataFrame:
        """Test which gene sets gain or lose more targeting than the other genes.

        Genes are ranked by t, with no threshold. A set must lead further than a random set would, and further than it
        does itself under the permutations, where its correlated genes rise and fall together. Its p-value is the
        larger of the two. With three or more groups, genes are ranked by F, and only a high rank counts.

        Parameters
        ----------
        sets
            Each set's name, and the names of its genes.
        min_size, max_size
            Only sets with at least `min_size` and at most `max_size` of the network's genes are tested.

        Returns
        -------
        DataFrame
            A row for each tested set, best first: `size`; `effect`, its genes' mean t less that of the others; `t`
            (or `F`), from the permutations; `z`, from the ranks; `p_value`; `p_adj`, by Benjamini-Hochberg;
            and `leading_genes`, up to ten that lie furthest in the set's direction.

        Examples
        --------
        >>> import ssnkit
        >>> from ssnkit import datasets
        >>> cohort, motif = datasets.simulate_targeting(sizes=(60, 60))
        >>> found = ssnkit.differential_targeting(cohort.genes, cohort.samples.group, motif=motif, contrast=("A", "B"))
        >>> names = cohort.genes.columns
        >>> found.gene_sets({"first": names[:30], "last": names[-30:]}).index[0]
        'first'
        """
        return self._test_sets(sets, range(min_size, max_size + 1))


def differential_targeting(
    genes: Table,
    outcome: pd.Series,
    *,
    motif: pd.DataFrame,
    ppi: pd.DataFrame | None = None,
    contrast: Sequence[Hashable] | None = None,
    covariates: pd.DataFrame | pd.Series | None = None,
    blocks: pd.Series | None = None,
    n_permutations: int = N_PERMUTATIONS,
    keep_outliers: bool = False,
    precision: str = "auto",
    seed: int = 0,
    out: str | Path | None = None,
    executor: Workers = None,
    progress: bool = False,
) -> Targeting:
    """Test which genes and regulators differ between groups in their targeting, the sum of their PANDA edges.

    Expression is first adjusted as for the rewiring test, so that only co-expression can differ. PANDA is then fitted
    to each group, and to the groups of each permutation. No single-sample networks are needed.

    Parameters
    ----------
    genes
        Expression, samples x genes: a DataFrame, an array or AnnData.
    outcome
        Each sample's group, indexed by sample. A numeric outcome with no `contrast` is continuous: it is cut into
        two to five intervals, and the effect is the slope over their ranks, from 0 to 1.
    motif, ppi
        The priors, as for `panda`.
    contrast
        The groups to compare: `(a, b)` tests a − b. Two groups need a contrast. Three or more groups (by default all)
        give F in place of t, and the range of the groups as the effect.
    covariates
        What to adjust for, such as age or batch, indexed by sample.
    blocks
        Each sample's pair, matched set or patient.
    n_permutations
        The permutations give each score's mean and SD by chance, so p-values can be far below one over their number.
        More of them give more power, and cost a fit for each group.
    keep_outliers
        Whether to keep the gross `outliers`, which are otherwise left out.
    precision
        The precision of matrix products, as for `panda`.
    seed
        Seeds the permutations, the breaking of ties and the thinning of counts.
    out
        A folder that keeps each fit's scores, so that an interrupted run resumes.
    executor, progress
        Where the work runs (a `concurrent.futures.Executor` or a Dask client; by default, a thread on each CPU),
        and whether to show a progress bar.

    Returns
    -------
    Targeting
        `.genes` and `.regulators` are tables, best first, and `.gene_sets(sets)` tests gene sets.

    Examples
    --------
    >>> import ssnkit
    >>> from ssnkit import datasets
    >>> cohort, motif = datasets.simulate_targeting(sizes=(60, 60))
    >>> found = ssnkit.differential_targeting(cohort.genes, cohort.samples.group, motif=motif, contrast=("A", "B"))
    >>> list(found.regulators)
    ['effect', 't', 'p_value', 'p_adj']
    """
    table = usable_genes(genes)
    table = table.iloc[np.argsort(table.index.astype(str))]  # the order of the rows must not choose the permutations
    design_of = partial(make_design, contrast=contrast, covariates=covariates, blocks=blocks, ranked=True)
    design = design_of(table.index, outcome)
    if n_permutations < (fewest := FEWEST_PERMUTATIONS + design.n_tested - 1):
        raise InputError(f"Differential targeting needs at least {fewest} permutations, not {n_permutations}.")
    outliers = design_outliers([table], design, covariates, blocks, keep=keep_outliers)
    if len(outliers):
        design = quietly(design_of, design.samples.drop(outliers), outcome)
    if len(matched := matched_samples(design)) < len(design.samples):  # patients change places only if sampled alike
        design = quietly(design_of, matched, outcome)
    model = PandaModel(motif, ppi, table.columns, precision)
    with one_blas_thread():
        fits = GroupFits(model, table, design, seed, out)
    rng = np.random.default_rng(seed)
    orders = [np.arange(len(design.groups)), *(design.shuffle(rng) for _ in range(n_permutations))]
    if model.size.takes_turns(executor):
        found = in_turn(partial(fits.contrasts, threads=executor), orders, "Targeting", progress=progress)
    else:
        found = Runner(fits, executor=executor, progress=progress).map(GroupFits.contrasts, orders, "Targeting")
    by_gene, by_regulator = np.split(np.array(list(found)), [len(model.genes)], axis=2)
    names = model.genes.rename("gene")
    return Targeting(
        best_first(against_permuted(by_gene, names)),
        best_first(against_permuted(by_regulator, model.regulators.rename("regulator"))),
        outliers.tolist(),
        n_permutations,
        partial(ranked_sets, by_gene, names),
    )
