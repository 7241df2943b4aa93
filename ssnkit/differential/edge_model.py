"""The moderated linear model of every edge of a set of networks, evaluated tile by tile."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ssnkit.columns import residuals
from ssnkit.differential import histogram
from ssnkit.differential.design import Design
from ssnkit.differential.fisher_z import FisherNetworks
from ssnkit.differential.moderated import Moderated, residual_variances
from ssnkit.differential.variance_prior import floored, log_moments, variance_floor
from ssnkit.networks.base import WEIGHTS_PER_CHUNK, SampleNetworks
from ssnkit.networks.layout import Pairs, Tile
from ssnkit.parallel import Runner, slices

PILOT_EDGES, PILOT_WEIGHTS = 4096, 2**22
"""So many random edges fix the rewiring test's variance prior and the samples' variances, which saves a pass.

Both matter less as a cohort grows, so a large one takes only as many edges as give these weights.
"""


def pilot_size(n_samples: int) -> int:
    return int(np.clip(PILOT_WEIGHTS / n_samples, 256, PILOT_EDGES))


@dataclass(frozen=True)
class EdgeData:
    nets: SampleNetworks
    design: Design
    excess: np.ndarray | None = None
    """For networks of residuals, their `excess_variance`."""

    def moments(self, tile: Tile) -> tuple[np.ndarray, np.ndarray]:
        return self.nets.moments(tile, self.design.basis, self.design.blocks)


@dataclass(frozen=True)
class EdgeModel:
    moderated: Moderated
    sample_variances: np.ndarray | None = None
    """How widely each sample's weights scatter, relative to the others; None takes them as equal, as limma does."""
    excess: np.ndarray | None = None

    def statistic(self, sums: np.ndarray, squares: np.ndarray, tested: np.ndarray | None = None) -> np.ndarray:
        """Return F (or t²). `tested` are the columns that gave the last sums, if not the design's own."""
        if self.sample_variances is None:
            return self.moderated.statistic(sums, squares)
        design = self.moderated.design
        columns = design.basis[:, -design.n_tested :] if tested is None else tested
        root = np.linalg.cholesky((columns.T * self.sample_variances) @ columns + 1e-12 * np.eye(design.n_tested))
        if tested is None and self.excess is not None:
            root = root @ np.linalg.cholesky(self.excess)
        return self.moderated.statistic(sums, squares, np.linalg.inv(root))

    def permuted(self, moments: Callable, orders: list) -> Iterator[np.ndarray]:
        """Yield the statistic for each order of the samples (None is the real one), by Freedman and Lane (1983).

        Permuting the weights' residuals is the same as projecting the weights on permuted columns,
        so one call of `moments(basis, blocks)` serves all orders.
        """
        design = self.moderated.design
        nuisance = design.basis[:, : -design.n_tested]
        moved = [residuals(design.basis[slice(None) if order is None else order, 1:], nuisance) for order in orders]
        sums, squares = moments(np.hstack([nuisance, *moved]), design.blocks)
        fixed, sums = np.split(sums, [nuisance.shape[1]])
        squares = squares - np.einsum("ke,ke->e", fixed, fixed)
        for own, columns in zip(np.split(sums, len(orders)), moved, strict=True):
            yield self.statistic(own, squares, columns[:, -design.n_tested :])


def limma_model(data: EdgeData, pilot: Pairs, runner: Runner) -> EdgeModel:
    """Fit the variance prior to all edges. Its floor needs their median, so variances near it are set aside."""
    design = data.design
    guess = float(np.median((design.residuals(data.nets.weights(*pilot)) ** 2).sum(axis=0) / design.df)) or 1.0
    moments = np.zeros(4)
    counts = np.zeros(histogram.BINS, dtype=np.int64)
    small = []
    for own, bins, own_small in runner.map(partial(_variances, guess=guess), data.nets.layout.tiles, "Variance prior"):
        moments += own
        histogram.add_counts(counts, bins)
        small.append(own_small)
    floor = variance_floor(guess * histogram.median(counts) / histogram.MIDDLE)
    moments += log_moments(np.maximum(np.concatenate(small), floor))
    return EdgeModel(Moderated.fit(design, moments, design.df))


def rewiring_model(data: EdgeData, pilot: Pairs) -> EdgeModel:
    """Fit the variance prior and the samples' variances to the pilot edges.

    Like Welch's test, this allows for groups that scatter unequally; but pooled over edges, it costs no power.
    """
    design, (a, b) = data.design, pilot
    variances, relative = np.empty(len(a)), np.zeros(len(design.basis))
    for part in slices(len(a), max(32, 2 * WEIGHTS_PER_CHUNK / len(design.basis))):
        squared = design.residuals(data.nets.weights(a[part], b[part]))
        squared *= squared
        variances[part] = squared.sum(axis=0) / design.df
        relative += squared @ (1 / floored(variances[part]))
    relative /= np.maximum(1 - design.leverage, 1e-9)
    even = 5  # edges' worth of belief in equal variances, for very small networks
    return EdgeModel(_moderated(data, floored(variances)), (relative + even) / (len(variances) + even), data.excess)


def _moderated(data: EdgeData, variances: np.ndarray) -> Moderated:
    """A correlation from few samples has longer tails than the normal, however well its variance is known."""
    design, nets = data.design, data.nets
    variance_df = design.df * nets.df_share if isinstance(nets, FisherNetworks) else design.df
    model = Moderated.fit(design, log_moments(variances), variance_df)
    if isinstance(nets, FisherNetworks):
        return replace(model, df=1 / (1 / model.df + 1 / nets.tail_df))
    return replace(model, df=min(model.df, 6 * np.bincount(design.groups).min()))


def _variances(data: EdgeData, tile: Tile, guess: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    variances = residual_variances(*data.moments(tile), data.design)
    small = variances < 10 * variance_floor(guess)
    return log_moments(variances[~small]), histogram.bins_of(variances * (histogram.MIDDLE / guess)), variances[small]
