"""Networks from which all but rewiring has been removed.

A sample's weights respond to its distance from the cohort's mean, and to outliers. So each gene is replaced by the
normal scores of its residuals within each group, and the networks are built again from those.
"""

import numpy as np
import pandas as pd

from ssnkit.blocks import slices
from ssnkit.columns import centred, lengths, normal_scores, residual_scores, residuals, span
from ssnkit.differential.design import Design
from ssnkit.differential.fisher_z import FisherNetworks
from ssnkit.errors import InputError, examples, warn
from ssnkit.networks.base import Recipe, SampleNetworks
from ssnkit.networks.pearson import PEARSON

SMALLEST_GROUP = 6


class Rewiring:
    """Adjusts the tables behind a set of networks to a design. Each group is adjusted by itself, slopes included."""

    def __init__(self, recipe: Recipe, design: Design, seed: int) -> None:
        self.recipe, self.design = recipe, design
        self.members = [np.flatnonzero(design.groups == group) for group in range(design.groups.max() + 1)]
        self.bases = [self._gene_model(rows) for rows in self.members]
        worth = [len(basis) - basis.shape[1] + 1 for basis in self.bases]
        if small := [name for name, n in zip(design.levels or ["all"], worth, strict=True) if n < SMALLEST_GROUP]:
            raise InputError(
                f"Correlations cannot be compared in groups of fewer than {SMALLEST_GROUP} samples: {examples(small)}. "
                "Each coefficient of a covariate costs one. Leave these groups out, or use fewer covariates."
            )
        self.tables = [self._adjusted(table, seed) for table in recipe.tables]

    def networks(self, order: np.ndarray | None = None) -> SampleNetworks:
        """Build the networks; with `order`, from residuals that are permuted first (Freedman and Lane 1983)."""
        tables = self.tables if order is None else [self._permuted(table, order) for table in self.tables]
        if self.recipe.method == PEARSON:
            return FisherNetworks(tables, self.members, [basis.shape[1] for basis in self.bases])
        build = self.recipe.build if order is None else self.recipe.in_memory or self.recipe.build
        return build(*tables)

    def _gene_model(self, rows: np.ndarray) -> np.ndarray:
        """What is regressed out of one group's genes. Small blocks are not: they would leave nothing."""
        design = self.design
        terms, blocks = [design.gene_terms[rows]], np.unique(design.block_codes[rows])
        if 3 * len(blocks) <= len(rows):
            terms.append(design.block_codes[rows, None] == blocks)
        if self.recipe.covariates is not None:
            terms.append(self.recipe.covariates.loc[design.samples[rows]].to_numpy())
        return span(np.hstack(terms))

    def _adjusted(self, table: pd.DataFrame, seed: int) -> pd.DataFrame:
        if not table.index.equals(self.design.samples):
            table = table.loc[self.design.samples]
        scores, silent = np.empty(table.shape, order="F"), np.zeros(table.shape[1], dtype=bool)
        for part in slices(table.shape[1], 2**20 / len(table)):  # bounds the memory that sorting takes
            groups = [table.iloc[:, part].iloc[rows] for rows in self.members]
            silent[part] = np.any([np.ptp(own.to_numpy(), axis=0) == 0 for own in groups], axis=0)
            for rows, basis, own in zip(self.members, self.bases, groups, strict=True):
                # A gene that is tied throughout gets a random order in every group, so none of its edges differs.
                scores[rows, part] = residual_scores(own * ~silent[part], basis, seed)
        if silent.any():
            warn(f"Constant within a group, so their edges count as unchanged: {examples(table.columns[silent])}.")
        return self._scaled_like(table, scores)

    def _permuted(self, table: pd.DataFrame, order: np.ndarray) -> pd.DataFrame:
        values, scores = table.to_numpy(), np.empty(table.shape)
        for rows, basis in zip(self.members, self.bases, strict=True):
            own = values[order[rows]]
            scores[rows] = normal_scores(residuals(own, basis) if basis.shape[1] > 1 else own)
        return self._scaled_like(table, scores)

    def _scaled_like(self, table: pd.DataFrame, scores: np.ndarray) -> pd.DataFrame:
        """Give all groups one spread; and each gene its own mean and spread, which SWEET and BONOBO depend on."""
        if self.recipe.method != PEARSON:
            for rows in self.members:
                scores[rows] /= scores[rows, 0].std()
            values = table.to_numpy()
            spread = lengths(centred(values)) / np.sqrt(len(values))
            scores = values.mean(axis=0) + scores * np.where(spread > 0, spread, 1.0)
        return pd.DataFrame(scores, index=table.index, columns=table.columns, copy=False)
