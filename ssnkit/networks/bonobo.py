"""BONOBO (Saha et al. 2024): each sample's posterior correlations, with the other samples as the prior."""

from collections.abc import Hashable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ssnkit.checks import usable_genes
from ssnkit.columns import centred, unit
from ssnkit.errors import InputError, warn
from ssnkit.networks.base import Recipe, SampleNetworks
from ssnkit.networks.layout import Layout
from ssnkit.networks.rank_one import RankOneNetworks, Side


def bonobo(genes: Any, *, delta: float | None = None) -> SampleNetworks:
    """Return the correlations of δ·ddᵀ + (1 − δ)·S for each sample.

    d is the sample less the cohort's mean, and S the covariance without it. Unless given,
    δ = 1/(3 + 2·mean(√S_ii)/var(S_ii)). `.scores()` gives each posterior covariance over its standard deviation.
    """
    if delta is not None and not 0 < delta < 1 / 3:
        raise InputError(f"delta must lie between 0 and 1/3, not {delta}.")
    table = usable_genes(genes)
    squares, n = centred(table.to_numpy()) ** 2, len(table)
    variances = (squares.sum(axis=0) - n / (n - 1) * squares) / (n - 2)
    spread = variances.var(axis=1)
    nets = Bonobo(table, delta or spread / (3 * spread + 2 * np.sqrt(variances).mean(axis=1)))
    if delta is None and nets.kappa.mean() <= 0:
        warn(
            f"The genes' variances are so alike that δ is only {nets.deltas.mean():.2g}. Each sample then counts for "
            "less than the others in its own network. Pass unscaled expression, or delta=."
        )
    return nets


class Bonobo(RankOneNetworks):
    def __init__(self, genes: pd.DataFrame, deltas: np.ndarray | float) -> None:
        self.deltas = pd.Series(deltas, index=genes.index)
        delta, n = self.deltas.to_numpy(), len(genes)
        kappa = delta * (n - 2) / (1 - delta) - n / (n - 1)
        layout = Layout(genes.columns, genes.columns, undirected=True)
        # δ follows from the genes' variances, which adjusting disturbs; so adjusted networks keep the mean δ.
        recipe = Recipe("BONOBO", partial(Bonobo, deltas=delta.mean()), (genes,))
        side = Side(unit(genes.to_numpy()), kappa)
        super().__init__(genes.index, layout, recipe, [side], base=1.0, gain=np.ones(n), kappa=kappa)

    def scores(self, name: Hashable) -> pd.DataFrame:
        r, nu = self.sample(name), 1 / self.deltas.loc[name]
        return r / np.sqrt(((nu + 1) * r**2 + nu - 1) / (nu * (nu - 3)))
