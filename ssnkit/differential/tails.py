"""p-values by pooled permutations, for networks whose weights are not on Fisher's scale.

Their statistic has a longer tail than t, for two reasons: the weights are skewed, and so is a small group's
correlation. Permuting the weights shows the first; building networks again from permuted samples shows the second.
"""

from dataclasses import dataclass, replace
from functools import partial
from typing import Unpack

import numpy as np

from ssnkit.differential.edge_model import EdgeData, EdgeModel, pilot_size, rewiring_model
from ssnkit.differential.rewiring import Rewiring
from ssnkit.networks.base import Recipe, table_moments
from ssnkit.networks.layout import Listed, Pairs
from ssnkit.networks.pearson import lioness_pearson
from ssnkit.parallel import Runner, RunOptions

N_PERMUTATIONS, TAIL_DRAWS, STAND_IN_GENES = 100, 100, 90


def with_permuted_tails(
    model: EdgeModel, data: EdgeData, rewiring: Rewiring, pilot: Pairs, seed: int, **run: Unpack[RunOptions]
) -> EdgeModel:
    """Let no p-value fall below what either kind of permutation gives."""
    rng = np.random.default_rng([seed, 1])
    orders = [data.design.shuffle(rng) for _ in range(N_PERMUTATIONS)]
    permuted = np.concatenate(list(model.permuted(partial(table_moments, data.nets.weights(*pilot)), orders)))
    if data.nets.layout.listed is None:
        # A few genes are enough. For a method that refits, Pearson networks stand in: they are skewed alike.
        genes = rewiring.tables[-1]
        genes = genes.iloc[:, np.sort(rng.permutation(genes.shape[1])[:STAND_IN_GENES])]
        build = lioness_pearson if rewiring.recipe.in_memory else rewiring.recipe.build
        rewiring = Rewiring(Recipe("stand-in", build, (genes,)), data.design, seed)
        pilot = rewiring.data().nets.layout.some(pilot_size(len(genes)))
    models, rebuilt = zip(*Runner((rewiring, pilot), **run).map(_rebuilt, orders, "Null tails"), strict=True)
    tails = PooledTail.fit(permuted, model), PooledTail.fit(np.concatenate(rebuilt), models[-1])
    return replace(model, moderated=replace(model.moderated, tails=tails))


def _rebuilt(job: tuple[Rewiring, Pairs], order: np.ndarray) -> tuple[EdgeModel, np.ndarray]:
    rewiring, pilot = job
    data = rewiring.data(order)
    model = rewiring_model(data, pilot)
    return model, model.statistic(*data.moments(Listed(*pilot)))


@dataclass(frozen=True)
class PooledTail:
    """Maps nominal p-values to the share of null draws that reach them, both as −log p.

    Past the last knot the map goes on straight, with the slope of an exponential fit to the most extreme draws.
    """

    nominal: np.ndarray
    actual: np.ndarray
    slope: float

    @classmethod
    def fit(cls, null: np.ndarray, model: EdgeModel) -> "PooledTail":
        descending = np.sort(null)[::-1]
        count = min(TAIL_DRAWS, len(null) // 10)
        ranks = np.geomspace(len(null), count, 30).round().astype(int)
        nominal, extreme = (_surprise(model.moderated.p_values(descending[at])) for at in (ranks - 1, slice(count - 1)))
        return cls(nominal, np.log(len(null) / ranks), 1 / max(float(extreme.mean() - nominal[-1]), 1e-9))

    def __call__(self, nominal: np.ndarray) -> np.ndarray:
        surprise = _surprise(nominal)
        beyond = self.slope * np.maximum(surprise - self.nominal[-1], 0)
        return np.exp(-np.interp(surprise, self.nominal, self.actual) - beyond)


def _surprise(p_values: np.ndarray) -> np.ndarray:
    return -np.log(np.maximum(p_values, 1e-300))
