"""SSN (Liu et al. 2016): what each sample does to the correlations of a reference cohort."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ssnkit.checks import Table, as_table, usable_genes
from ssnkit.columns import centred, lengths, unit
from ssnkit.errors import InputError, examples
from ssnkit.networks.base import Recipe, SampleNetworks
from ssnkit.networks.rank_one import RankOneNetworks, Side
from ssnkit.normal import normal_scores, tie_breaks
from ssnkit.notes import note


def ssn(genes: Table, *, reference: Table) -> SampleNetworks:
    """Measure what adding each sample does to the correlations of a reference cohort (SSN).

    A sample's weights are Δ = r(reference + sample) − r(reference). With n reference samples, `.scores()` gives z =
    Δ·(n − 1)/(1 − r²). z is the product of two normal variables rather than one, so no p-value is offered.

    Parameters
    ----------
    genes
        Expression, samples x genes: a DataFrame, an array or AnnData.
    reference
        Expression of the reference cohort, such as healthy tissue, samples x genes. Genes that it lacks, or that
        are constant in it, are dropped.

    Returns
    -------
    SampleNetworks
        One network for each sample of `genes`.

    Examples
    --------
    >>> import ssnkit
    >>> from ssnkit import datasets
    >>> cohort = datasets.simulate_rewiring(n_genes=30)
    >>> healthy = cohort.samples["group"] == "A"
    >>> ssnkit.ssn(cohort.genes[~healthy], reference=cohort.genes[healthy])
    SampleNetworks (SSN): 19 samples, 30 genes, 435 edges each
    """
    table = as_table(genes)
    background = usable_genes(reference, "reference genes", leave_one_out=False)
    shared = table.columns[table.columns.isin(background.columns)]
    if shared.empty:
        raise InputError(
            f"No gene is in the reference: {examples(table.columns)} against {examples(background.columns)}."
        )
    if len(shared) < table.shape[1]:
        note(f"Dropped genes that the reference lacks: {examples(table.columns.difference(shared, sort=False))}.")
    return SSN(table[shared], background[shared])


class SSN(RankOneNetworks):
    def __init__(self, genes: pd.DataFrame, reference: pd.DataFrame) -> None:
        background, n = reference.to_numpy(), len(reference)
        z = (genes.to_numpy() - background.mean(axis=0)) / lengths(centred(background))
        side = Side(z, kappa=np.full(len(genes), n / (n + 1)), background=unit(background))
        super().__init__(Recipe("SSN", _Adjusted(reference), (genes,)), [side], base=0.0, gain=np.ones(len(genes)))

    def scores(self, name: Hashable) -> pd.DataFrame:
        background = self.left.background
        spread = 1 - (background @ background.T) ** 2
        return self.sample(name) * (background.shape[1] - 1) / np.where(spread > 1e-12, spread, np.inf)


@dataclass(frozen=True)
class _Adjusted:
    """Builds the networks of adjusted samples, which need a reference that is adjusted alike."""

    reference: pd.DataFrame

    @cached_property
    def scores(self) -> np.ndarray:
        return normal_scores(self.reference.to_numpy(), tie_breaks(self.reference, 0))

    def __call__(self, genes: pd.DataFrame) -> SSN:
        values = genes.to_numpy()
        scores = self.scores[:, self.reference.columns.get_indexer(genes.columns)]
        return SSN(genes, pd.DataFrame(values.mean(axis=0) + scores * values.std(axis=0), columns=genes.columns))
