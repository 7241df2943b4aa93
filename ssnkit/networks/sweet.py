"""SWEET (Chen et al. 2023): the cohort's correlations, moved by counting one sample twice."""

from collections.abc import Hashable
from copy import copy
from functools import cached_property, partial

import numpy as np
import pandas as pd

from ssnkit.checks import Table, as_table, positions, require_share, usable_genes
from ssnkit.columns import unit
from ssnkit.errors import InputError, examples
from ssnkit.networks.base import Recipe, SampleNetworks
from ssnkit.networks.layout import Tile
from ssnkit.networks.rank_one import RankOneNetworks, Side
from ssnkit.parallel import Runner


def sweet(genes: Table, *, balance: float = 0.1, all_genes: Table | None = None) -> SampleNetworks:
    """Estimate each sample's network from what counting the sample twice does to the cohort's correlations (SWEET).

    With N samples and their correlations r, sample q has the weights e(q) = r + balance·N·w_q·(r with q counted
    twice − r). Here w_q = (μ_q − min μ + 0.01)/(max μ − min μ + 0.01), where μ_q is the sample's mean correlation
    with the others over all genes given. `.scores()` standardises the weights by one mean and SD over all edges and
    samples.

    Parameters
    ----------
    genes
        Expression, samples x genes: a DataFrame, an array or AnnData.
    balance
        How far a sample's network moves from the cohort's: above 0, and at most 1.
    all_genes
        The whole table, if `genes` are a selection from it. The authors use all genes for μ.

    Returns
    -------
    SampleNetworks
        One network for each sample.

    Examples
    --------
    >>> import ssnkit
    >>> from ssnkit import datasets
    >>> cohort = datasets.simulate_rewiring(n_genes=30)
    >>> ssnkit.sweet(ssnkit.most_variable(cohort.genes, 10), all_genes=cohort.genes)
    SampleNetworks (SWEET): 53 samples, 10 genes, 45 edges each
    """
    usable = usable_genes(genes, leave_one_out=False)
    table = as_table(genes if all_genes is None else all_genes)
    table = table.iloc[positions(table.index, usable.index, "samples")]
    if (flat := np.ptp(table.to_numpy(), axis=1) == 0).any():
        raise InputError(
            f"SWEET correlates samples, but these have one value for all genes: {examples(table.index[flat])}."
        )
    profiles = unit(table.to_numpy().T)
    likeness = (profiles.sum(axis=1) @ profiles - 1) / (len(table) - 1)
    weights = (likeness - likeness.min() + 0.01) / (np.ptp(likeness) + 0.01)
    return Sweet(usable, weights, require_share(balance, "balance"))


class Sweet(RankOneNetworks):
    def __init__(self, genes: pd.DataFrame, sample_weights: np.ndarray, balance: float) -> None:
        n = len(genes)
        recipe = Recipe("SWEET", partial(sweet, balance=balance), (genes,))
        side = Side(unit(genes.to_numpy()), kappa=np.full(n, n / (n + 1)))
        super().__init__(recipe, [side], base=1.0, gain=balance * n * sample_weights)

    def scores(self, name: Hashable) -> pd.DataFrame:
        mean, spread = self._scale
        return (self.sample(name) - mean) / spread

    @cached_property
    def _scale(self) -> tuple[float, float]:
        everyone = copy(self)
        everyone.samples, everyone.chosen = self.recipe.tables[0].index, np.arange(len(self.gain))
        totals = sum(Runner(everyone).map(_totals, self.layout.tiles, "Scale"), np.zeros(2))
        mean, mean_square = totals / (len(everyone) * self.layout.n_edges)
        return mean, np.sqrt(mean_square - mean**2)


def _totals(nets: SampleNetworks, tile: Tile) -> np.ndarray:
    return np.array([part.sum() for part in nets.moments(tile, np.ones((len(nets), 1)))])
