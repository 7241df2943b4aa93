"""Permutations that visit every edge. They give the edges' own p-values, and genes' scores under any method."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Unpack

import numpy as np
import pandas as pd

from ssnkit.compiled import compiled
from ssnkit.differential import histogram
from ssnkit.differential.edge_model import EdgeData, EdgeModel, rewiring_model
from ssnkit.differential.edges import EdgeTest
from ssnkit.differential.rewiring import Rewiring
from ssnkit.differential.scores import N_ERRORS, share_reaching
from ssnkit.memory import give_back
from ssnkit.networks.base import SampleNetworks
from ssnkit.networks.layout import Layout, Pairs, Tile
from ssnkit.parallel import Runner, RunOptions, slices

REGROUPING, FEW_SAMPLES = 150, 1000
"""The work of adjusting one value to permuted groups. It counts only in the samples beyond so many."""


def work(nets: SampleNetworks, *, rebuilds: bool) -> float:
    """The work of one permutation, in the units of the budget."""
    n_values = max(len(nets) - FEW_SAMPLES, 0) * len(nets.layout.columns) if rebuilds else 0
    return nets.layout.n_edges * (len(nets) + 100) + REGROUPING * n_values + nets.recipe.cost


class EdgePass:
    """What a pass over all edges finds under each order of the units. The first order is the real one."""

    def __init__(self, test: EdgeTest, nets: SampleNetworks, orders: list, **run: Unpack[RunOptions]) -> None:
        nodes, self.degrees = _nodes(nets.layout)
        first_column = len(nodes) - len(nets.layout.columns)
        self.job = _Permutations(test.data, test.model, test.rewiring, test.pilot, len(nodes), first_column)
        self.largest, sums = np.zeros(len(orders)), np.zeros((len(orders), len(nodes)))
        counts = np.zeros(histogram.BINS, dtype=np.int64)
        parts = _chunks(nets, len(orders), rebuilds=test.rewiring is not None)
        chunks = [(orders[part], tiles) for part, tiles in parts]
        if test.rewiring is not None:
            test.data.nets.forget()
        give_back(nets.recipe.tables[-1].size)
        results = Runner(self.job, **run).map(_Permutations.summaries, chunks, "Permuting edges")
        for (part, _), (own_largest, own_sums, own_counts) in zip(parts, results, strict=True):
            self.largest[part] = np.maximum(self.largest[part], own_largest)
            sums[part] += own_sums
            counts += own_counts
        self.fdr = _permutation_fdr(counts / len(orders), test.counts)
        self.scores = pd.DataFrame(sums / self.degrees, columns=nodes)

    def p_values(self, f: np.ndarray) -> dict[str, np.ndarray]:
        return {"p_family": share_reaching(f, self.largest), "fdr_permutation": self.fdr[histogram.bins_of(f)]}

    def score_errors(self, signs: np.ndarray) -> np.ndarray:
        """Draw errors that the genes' scores might have, by giving each unit's residual a sign (a wild bootstrap)."""
        design = self.job.data.design
        signed = signs[:, :, None] * design.basis[:, None, -design.n_tested :]
        columns = np.hstack([design.basis, design.residuals(signed.reshape(len(signs), -1))])
        errors = partial(_Permutations.errors, columns=columns)
        return sum(Runner(self.job).map(errors, self.job.data.nets.layout.tiles, "Gene sets")) / self.degrees


@dataclass(frozen=True)
class _Permutations:
    data: EdgeData
    model: EdgeModel
    rewiring: Rewiring | None
    """If given, the networks are built again for every permutation; else their weights are permuted."""
    pilot: Pairs
    n_nodes: int
    first_column: int
    """Where the columns start among the nodes: after the regulators, if there are any."""

    def summaries(self, chunk: tuple[list, slice]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        orders, tiles = chunk
        largest, sums = np.zeros(len(orders)), np.zeros((len(orders), self.n_nodes))
        counts = np.zeros(histogram.BINS, dtype=np.int64)
        permuted = partial(self._rebuilt, self.rewiring) if self.rewiring else self._projected
        for place, (a, b), f in permuted(orders, self.data.nets.layout.tiles[tiles]):
            largest[place] = max(largest[place], f.max())
            _add_to_ends(sums[place], a, b, self.first_column, f)
            histogram.add_counts(counts, histogram.bins_of(f))
        return largest, sums, counts

    def errors(self, tile: Tile, columns: np.ndarray) -> np.ndarray:
        design = self.data.design
        sums, squares = self.data.nets.moments(tile, columns, design.blocks)
        sums, noise = np.split(sums, [design.basis.shape[1]])
        tested = sums[-design.n_tested :]
        f = self.model.statistic(sums, squares)
        # The error of F grows with the root of its true part, and noise alone makes up 1 of it.
        slopes = 2 * tested * np.sqrt(f * np.maximum(f - 1, 0)) / np.maximum((tested**2).sum(axis=0), 1e-300)
        totals = np.zeros((N_ERRORS, self.n_nodes))
        a, b = tile.pairs()
        for total, own in zip(totals, np.split(noise, N_ERRORS), strict=True):
            _add_to_ends(total, a, b, self.first_column, (slopes * own).sum(axis=0))
        return totals

    def _rebuilt(self, rewiring: Rewiring, orders: list, tiles: list[Tile]) -> Iterator[tuple[int, Pairs, np.ndarray]]:
        for place, order in enumerate(orders):
            data = rewiring.data(order)
            model = rewiring_model(data, self.pilot)
            for tile in tiles:
                yield place, tile.pairs(), model.statistic(*data.moments(tile))
            del data  # or it would stay while the next is built

    def _projected(self, orders: list, tiles: list[Tile]) -> Iterator[tuple[int, Pairs, np.ndarray]]:
        for tile in tiles:
            ends = tile.pairs()
            for place, f in enumerate(self.model.permuted(partial(self.data.nets.moments, tile), orders)):
                yield place, ends, f


def _chunks(nets: SampleNetworks, n_orders: int, *, rebuilds: bool) -> list[tuple[slice, slice]]:
    """Cut orders x tiles into chunks of about a second; but each must outweigh the rebuilding that it starts with."""
    n_tiles = len(nets.layout.tiles)
    each = work(nets, rebuilds=rebuilds)
    least = each if rebuilds and nets.recipe.in_memory else max(5e9, 2000 * nets.recipe.tables[-1].size)
    orders = slices(n_orders, np.clip(1e9 / each, 1, 20) if rebuilds else 20)
    return [(part, tiles) for part in orders for tiles in slices(n_tiles, n_tiles * (least / each))]


@compiled()
def _add_to_ends(sums: np.ndarray, a: np.ndarray, b: np.ndarray, offset: int, f: np.ndarray) -> None:
    run = 0.0  # edges come row by row, so a row's total can stay in a register
    for e in range(len(f)):
        sums[offset + b[e]] += f[e]
        run += f[e]
        if e + 1 == len(f) or a[e + 1] != a[e]:
            sums[a[e]] += run
            run = 0.0


def _nodes(layout: Layout) -> tuple[pd.Index, np.ndarray]:
    """Return the nodes and their numbers of edges. A regulator that is also a gene is a node of its own."""
    rows, columns = layout.rows, layout.columns
    if layout.listed is not None:
        return rows, np.bincount(np.concatenate(layout.listed), minlength=len(rows))
    if layout.undirected:
        return rows, np.full(len(rows), len(rows) - 1)
    regulators = pd.Index([f"{name} (regulator)" if name in columns else name for name in rows])
    return regulators.append(columns), np.repeat([len(columns), len(rows)], [len(rows), len(columns)])


def _permutation_fdr(expected: np.ndarray, observed: np.ndarray) -> np.ndarray:
    """For each bin, the least ratio of chance calls to calls over all thresholds that would call it."""
    return np.minimum.accumulate(np.minimum(histogram.at_least(expected) / histogram.at_least(observed).clip(1), 1))
