"""Networks from which all but rewiring has been removed.

A sample's weights respond to its distance from the cohort's mean, and to outliers. So each gene is replaced by the
normal scores of its residuals within each group, and the networks are built again from those.
"""

import numpy as np
import pandas as pd

from ssnkit.blocks import slices
from ssnkit.columns import centred, lengths, normal_scores, residuals, tie_breaks, tied_share
from ssnkit.differential.design import Design
from ssnkit.differential.fisher_z import FisherNetworks
from ssnkit.errors import InputError, examples
from ssnkit.networks.base import Recipe, SampleNetworks
from ssnkit.networks.pearson import PEARSON

SMALLEST_GROUP = 6


class Rewiring:
    """Adjusts the tables behind a set of networks to a design."""

    def __init__(self, recipe: Recipe, design: Design, seed: int) -> None:
        self.recipe, self.design = recipe, design
        self.members = [np.flatnonzero(design.groups == group) for group in range(design.groups.max() + 1)]
        names = design.levels or ("the cohort",)
        if small := [name for name, rows in zip(names, self.members, strict=True) if len(rows) < SMALLEST_GROUP]:
            raise InputError(
                f"Correlations cannot be compared in groups of fewer than {SMALLEST_GROUP} samples: "
                f"{examples(small)}. Leave these out of the contrast."
            )
        self.basis = _gene_model(design)
        self.only_groups = self.basis.shape[1] == len(self.members)
        self.tables = [self._in_parts(table, seed) for table in recipe.tables]

    def networks(self, order: np.ndarray | None = None) -> SampleNetworks:
        """Build the networks; with `order`, from residuals that are permuted first (Freedman and Lane 1983)."""
        tables = self.tables
        if order is not None:
            tables = [self._scaled_like(t, self._scores(centred(t.to_numpy())[order], None)) for t in tables]
        if self.recipe.method == PEARSON:
            return FisherNetworks(tables, self.design, (self.basis**2).sum(axis=1))
        build = self.recipe.build if order is None else self.recipe.in_memory or self.recipe.build
        return build(*tables)

    def _in_parts(self, table: pd.DataFrame, seed: int) -> pd.DataFrame:
        """Adjust a few genes at a time, which bounds the memory that sorting takes."""
        rows = table.index.get_indexer(self.design.samples)
        parts = slices(table.shape[1], 2**20 / len(rows))
        return pd.concat([self._first_scores(table.iloc[:, part].iloc[rows], seed) for part in parts], axis=1).copy()

    def _first_scores(self, table: pd.DataFrame, seed: int) -> pd.DataFrame:
        values = centred(table.to_numpy())
        tied = tied_share(values)
        breaks = tie_breaks(table, seed) if tied.any() else None
        if breaks is not None and not self.only_groups:
            # Regression would order tied values (zero counts, say) by the covariates, alike in every gene.
            many = tied > 0.1
            values[:, many] = self._ranked(values[:, many], breaks[:, many])
        return self._scaled_like(table, self._scores(values, breaks))

    def _scores(self, values: np.ndarray, breaks: np.ndarray | None) -> np.ndarray:
        return self._ranked(values if self.only_groups else residuals(values, self.basis), breaks)

    def _ranked(self, values: np.ndarray, breaks: np.ndarray | None) -> np.ndarray:
        scores = np.empty(values.shape)
        for rows in self.members:
            own = normal_scores(values[rows], None if breaks is None else breaks[rows])
            scores[rows] = own / own[:, :1].std()
        return scores

    def _scaled_like(self, table: pd.DataFrame, scores: np.ndarray) -> pd.DataFrame:
        """Give the scores each gene's mean and spread, which SWEET and BONOBO depend on."""
        if self.recipe.method != PEARSON:
            values = table.to_numpy()
            spread = lengths(centred(values)) / np.sqrt(len(values))
            scores = values.mean(axis=0) + scores * np.where(spread > 0, spread, 1.0)
        return pd.DataFrame(scores, index=table.index, columns=table.columns, copy=False)


def _gene_model(design: Design) -> np.ndarray:
    """What is regressed out of the genes. Small blocks are not: a pair's two residuals would mirror each other."""
    n_blocks = design.block_codes.max() + 1
    if design.blocks is None:
        return design.basis
    if 5 * n_blocks <= len(design.samples):
        return np.column_stack([design.blocks.T.toarray(), design.basis[:, 1:]])
    return design.unblocked_basis
