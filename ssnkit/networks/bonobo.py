"""BONOBO (Saha et al. 2024): each sample's posterior correlations, which start from the other samples' covariance."""

from collections.abc import Hashable
from functools import partial

import numpy as np
import pandas as pd

from ssnkit.checks import Table, usable_genes
from ssnkit.columns import centred, unit
from ssnkit.errors import InputError
from ssnkit.networks.base import Recipe, SampleNetworks
from ssnkit.networks.rank_one import RankOneNetworks, Side
from ssnkit.notes import note

TWICE = 1.0
"""The κ at which a sample counts twice."""


def bonobo(genes: Table, *, delta: float | None = None) -> SampleNetworks:
    """Estimate each sample's correlations by updating the other samples' covariance with its own values (BONOBO).

    A sample's weights are the correlations of δ·ddᵀ + (1 − δ)·S, where d is the sample less the cohort's mean, and
    S the covariance without it. `.scores()` gives each posterior covariance over its standard deviation.

    Parameters
    ----------
    genes
        Expression, samples x genes: a DataFrame, an array or AnnData.
    delta
        The sample's own share δ, between 0 and 1/3. Unless given, δ = 1/(3 + 2·mean(√S_ii)/var(S_ii)). Where that
        is below about 1/N for N samples, as for scaled genes, a sample would count for less than the others in its
        own network, and δ is set so that it counts twice.

    Returns
    -------
    SampleNetworks
        One network for each sample.

    Examples
    --------
    >>> import ssnkit
    >>> from ssnkit import datasets
    >>> cohort = datasets.simulate_rewiring(n_genes=30)
    >>> ssnkit.bonobo(cohort.genes)
    SampleNetworks (BONOBO): 53 samples, 30 genes, 435 edges each
    """
    if delta is not None and not 0 < delta < 1 / 3:
        raise InputError(f"delta must lie between 0 and 1/3, not {delta}.")
    table = usable_genes(genes)
    n = len(table)
    squares = centred(table.to_numpy()) ** 2
    variances = (squares.sum(axis=0) - n / (n - 1) * squares) / (n - 2)
    spread = variances.var(axis=1)
    deltas = np.full(n, delta) if delta else spread / (3 * spread + 2 * np.sqrt(variances).mean(axis=1))
    if (_kappa(deltas, n) <= 0).any():
        problem = f"With δ = {deltas.min():.2g} and {n} samples, a sample's own network would move away from it."
        sound = _delta(TWICE, n)
        if delta is not None:
            note(f"{problem} Pass a delta above {_delta(0, n):.2g}.")
        elif sound >= 1 / 3:
            raise InputError(f"{problem} BONOBO needs more samples, or genes that are not scaled.")
        else:
            note(f"{problem} The genes' variances are too alike to set δ, so δ = {sound:.2g} is used.")
            deltas = np.full(n, sound)
    return Bonobo(table, deltas)


def _kappa(delta: np.ndarray, n: int) -> np.ndarray:
    """How much more than the others a sample counts in its own network."""
    return delta * (n - 2) / (1 - delta) - n / (n - 1)


def _delta(kappa: float, n: int) -> float:
    weight = kappa + n / (n - 1)
    return weight / (weight + n - 2)


def _adjusted(kappa: float, genes: pd.DataFrame) -> "Bonobo":
    return Bonobo(genes, np.full(len(genes), _delta(kappa, len(genes))))


class Bonobo(RankOneNetworks):
    def __init__(self, genes: pd.DataFrame, deltas: np.ndarray) -> None:
        self.deltas = pd.Series(deltas, index=genes.index)
        kappa = _kappa(deltas, len(genes))
        # δ follows from the genes' variances, which adjusting disturbs; so adjusted networks keep the mean κ.
        recipe = Recipe("BONOBO", partial(_adjusted, max(kappa.mean(), TWICE)), (genes,))
        super().__init__(recipe, [Side(unit(genes.to_numpy()), kappa)], base=1.0, gain=np.ones(len(genes)))

    def scores(self, name: Hashable) -> pd.DataFrame:
        r = self.sample(name)
        nu = 1 / self.deltas.loc[name]
        return r / np.sqrt(((nu + 1) * r**2 + nu - 1) / (nu * (nu - 3)))
