"""Step A for the pairs that were asked for. A *link* joins a gene to one of its miRNAs."""

from dataclasses import dataclass, replace
from typing import Unpack

import numpy as np
import pandas as pd

from ssnkit.columns import unit
from ssnkit.fdr import adjusted_from_ranks
from ssnkit.parallel import RunOptions, slices
from ssnkit.sponge.association import association_p
from ssnkit.sponge.candidates import Targets, candidates, locate
from ssnkit.sponge.paired import Expression
from ssnkit.sponge.regulators import Selection
from ssnkit.sponge.scope import Scope


@dataclass(frozen=True)
class Links:
    """Chooses the regulators that could make an edge, and fits no gene that could have none.

    Sets of links are masks of genes x miRNAs.
    """

    data: Expression
    selection: Selection
    fdr: float
    """The false discovery rate at which a link is clear."""
    only_clear: bool = False
    """Fit only the genes that have a clear link. The default rule tests the same pairs without the others."""

    def in_scope(self, targets: Targets, scope: Scope, **run: Unpack[RunOptions]) -> pd.DataFrame:
        prior = candidates(targets, self.data.genes.columns, self.data.mirnas.columns)
        family = scope.families(self.data)[:, None]
        tried = prior & (family == 1)
        if scope.anchors is None:
            return self._select(prior, tried, tried, run)
        # An anchor's link counts for as many edges as it could make: one with each gene that is clearly linked too.
        clear = self._clear(prior & scope.is_partner(self.data)[:, None])
        weights = tried * (clear.sum(axis=0, dtype=np.int32) - clear)
        # The anchors' regulators decide how many of the partners' links are tried, so fit all anchors or none.
        hopeless = self.only_clear and not self._clear(weights).any()
        first = replace(self, only_clear=hopeless)._select(prior, tried, weights, run)
        if first.empty:
            return first
        tried = prior & (family == 2) & self.data.mirnas.columns.isin(first.mirna)
        close = self._largest_cor(first.gene.unique()) >= scope.min_cor - 1e-9
        second = self._select(prior & close[:, None], tried, tried, run)
        n_candidates = sum(table.attrs.pop("n_candidates") for table in (first, second))
        links = pd.concat([first, second], ignore_index=True) if len(second) else first
        links.attrs["n_candidates"] = n_candidates
        return links

    def _select(self, prior: np.ndarray, tried: np.ndarray, weights: np.ndarray, run: RunOptions) -> pd.DataFrame:
        """Return the regulators among `tried`, with their `p_link`."""
        needed = (self._clear(weights) if self.only_clear else tried).any(axis=1, keepdims=True)
        links = self.selection.apply(self.data, prior & needed, tried, **run)
        genes, mirnas, _ = locate(links, self.data.genes.columns, self.data.mirnas.columns, "table of regulators")
        p_association = links.p_association.to_numpy()
        p_values = np.where(p_association < 1, p_association * len(links) / max(tried.sum(), 1), 1)
        return links.assign(p_link=_adjusted(p_values, weights[genes, mirnas], weights.sum()))

    def _clear(self, weights: np.ndarray) -> np.ndarray:
        tested = np.nonzero(weights)
        clear = np.zeros(weights.shape, dtype=bool)
        p_values = association_p(self.data, *tested, sign=self.selection.sign)
        clear[tested] = _adjusted(p_values, weights[tested], weights.sum()) <= self.fdr
        return clear

    def _largest_cor(self, anchors: np.ndarray) -> np.ndarray:
        profiles, values = unit(self.data.genes[anchors].to_numpy()).T, self.data.genes.to_numpy()
        parts = slices(values.shape[1], 1024)
        return np.concatenate([(profiles @ unit(values[:, part])).max(axis=0) for part in parts])


def _adjusted(p_values: np.ndarray, weights: np.ndarray, total: float) -> np.ndarray:
    """The FDR in which each test counts by its weight (Benjamini and Hochberg 1997), out of a `total` weight."""
    order = np.flatnonzero(weights)[np.argsort(p_values[weights > 0])]
    adjusted = np.ones(len(p_values))
    adjusted[order] = adjusted_from_ranks(p_values[order], weights[order].cumsum(), total)
    return adjusted
