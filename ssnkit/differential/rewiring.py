"""Networks from which all but rewiring has been removed.

A sample's weights respond to its distance from the cohort's mean, to stray values and to counting noise. So counts are
thinned, each gene's residuals are made normal within each group, and the networks are built again from those.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

from ssnkit import normal
from ssnkit.columns import centred, lengths, residuals, span, unit
from ssnkit.differential.dependence import excess_variance, margin
from ssnkit.differential.design import SMALLEST_GROUP, Design, members_of, unit_means
from ssnkit.differential.edge_model import EdgeData
from ssnkit.differential.fisher_z import FisherNetworks, Group
from ssnkit.differential.thinning import thinned
from ssnkit.differential.units import by_unit
from ssnkit.errors import InputError, examples
from ssnkit.networks.base import Recipe, SampleNetworks
from ssnkit.networks.pearson import PEARSON
from ssnkit.notes import note
from ssnkit.parallel import slices


class Rewiring:
    """Adjusts the tables behind a set of networks to a design. Each group is adjusted by itself, slopes included."""

    def __init__(self, recipe: Recipe, design: Design, seed: int) -> None:
        self.recipe, self.design = recipe, design
        self.is_pearson = recipe.method == PEARSON
        earlier = [] if recipe.covariates is None else [recipe.covariates.loc[design.samples].to_numpy()]
        self.terms = np.hstack([design.gene_terms, design.curves, *earlier])
        self.members = members_of(design.groups[design.units])
        self.bases = [self.gene_model(rows) for rows in self.members]
        self.removed = self._removed(design.units, self.members, self.bases)
        self.n_fitted = np.rint(np.bincount(design.groups, (self.removed**2).sum(axis=1)))
        self._require_samples()
        tables = [table if table.index.equals(design.samples) else table.loc[design.samples] for table in recipe.tables]
        self.strata = members_of(design.strata[design.units])
        strata_bases = [self.gene_model(rows) for rows in self.strata]
        counted = [thinned(table, self.strata, strata_bases, seed) for table in tables]
        self.counts_known = all(table is not None for table in counted)
        tables = [table if own is None else own for table, own in zip(tables, counted, strict=True)]
        self.tables, shares = zip(*(self._made_normal(table, seed) for table in tables), strict=True)
        self.normality = np.min(shares, axis=0)

    def data(self, order: np.ndarray | None = None) -> EdgeData:
        """Build the networks, a row for each unit. With `order`, units first change places, covariates and all."""
        design = self.design
        if order is None:
            nets = self._networks(self.recipe.build, list(self.tables), design.units, self.members)
            return EdgeData(nets, design, excess_variance(self.removed, design) * margin(design, self.n_fitted))
        units = np.argsort(order)[design.units]
        members = members_of(design.groups[units])
        bases = [self.gene_model(rows) for rows in members]
        tables = [self._regrouped(table, members, bases) for table in self.tables]
        nets = self._networks(self.recipe.in_memory or self.recipe.build, tables, units, members)
        removed = self._removed(units, members, bases)
        removed = np.hstack([removed, residuals(self.removed[order], removed)])
        return EdgeData(nets, design, excess_variance(removed, design))

    def _networks(
        self, build: Callable, tables: list[pd.DataFrame], units: np.ndarray, members: list[np.ndarray]
    ) -> SampleNetworks:
        if not self.design.levels:
            tables = [_even_spread(table, self.design.strata[units]) for table in tables]
        if not self.is_pearson:
            rows = np.argsort(units, kind="stable")
            return by_unit(build(*(table.iloc[rows] for table in tables)), units[rows])
        groups = zip(members, self.n_fitted, self.normality, strict=True)
        return FisherNetworks(tables, [Group(rows, units[rows], k, share) for rows, k, share in groups])

    def gene_model(self, rows: np.ndarray, *, ranked: bool = False) -> np.ndarray:
        """What is regressed out of one group's genes. Small blocks are not: they would leave nothing."""
        terms = self.terms[rows]
        if ranked:  # ranks have no long tail, so a covariate's long tail would flatten their slope
            measured = self.design.gene_terms.shape[1]
            terms[:, :measured] = normal.rank_scores(terms[:, :measured])
        codes = self.design.block_codes[self.design.units[rows]]
        blocks, sizes = np.unique(codes, return_counts=True)
        if len(blocks) > 1 and np.quantile(sizes, 0.5, method="lower") >= 3:
            terms = np.hstack([terms, codes[:, None] == blocks])
        return span(terms)

    def _removed(self, units: np.ndarray, members: list[np.ndarray], bases: list[np.ndarray]) -> np.ndarray:
        """Return the groups' gene models side by side, as orthonormal columns with a row for each unit."""
        columns = []
        for rows, basis in zip(members, bases, strict=True):
            places, own = np.unique(units[rows], return_inverse=True)
            if len(places) < len(rows):  # a patient's own mean costs nothing, as it leaves with the patient
                basis = span(unit_means(own) @ self.terms[rows])
            else:
                places = units[rows]
            columns.append(np.zeros((len(self.design.groups), basis.shape[1])))
            columns[-1][places] = basis
        return np.hstack(columns)

    def _require_samples(self) -> None:
        design = self.design
        worth = np.bincount(design.groups) - self.n_fitted + 1
        if small := [name for name, n in zip(design.levels or ["all"], worth, strict=True) if n < SMALLEST_GROUP]:
            noun = "patients (blocks)" if len(design.groups) < len(design.samples) else "samples"
            raise InputError(
                f"Correlations cannot be compared in groups of fewer than {SMALLEST_GROUP} {noun}: {examples(small)}. "
                "Each coefficient of a covariate costs one. Leave these groups out, or use fewer covariates."
            )

    def _made_normal(self, table: pd.DataFrame, seed: int) -> tuple[pd.DataFrame, list[float]]:
        """Return the table made normal, and for each group the share of its values' own spacing that was kept."""
        values = table.to_numpy()
        silent = np.any([np.ptp(values[rows], axis=0) == 0 for rows in self.members], axis=0)
        if names := examples(table.columns[silent]):
            note(f"Constant within a group, or hardly read there, so their edges count as unchanged: {names}.")
        result = np.empty(table.shape, order="F")
        shares = []
        for rows, basis in zip(self.members, self.bases, strict=True):
            parts = slices(table.shape[1], 2**20 / len(table))  # bounds the memory that sorting takes
            departed = np.empty((len(rows), table.shape[1]), order="F")
            ranked_basis = self.gene_model(rows, ranked=True)
            for part in parts:
                # A gene that is tied throughout gets a random order in every group, so none of its edges differs.
                own = table.iloc[:, part].iloc[rows] * ~silent[part]
                left, scores = normal.scored_residuals(own, basis, ranked_basis, seed)
                result[rows, part] = scores
                departed[:, part] = normal.departures(left, scores) * ~silent[part]
            # Ranks alone cost a small group much of its power. Only Fisher's z is calibrated for anything else.
            share = normal.normality(normal.misfit(departed)[~silent], len(rows)) if self.is_pearson else 0.0
            for part in parts:
                result[rows, part] = normal.blended(result[rows, part], departed[:, part], share)
            shares.append(share)
        return self._scaled_like(table, result), shares

    def _regrouped(self, table: pd.DataFrame, members: list[np.ndarray], bases: list[np.ndarray]) -> pd.DataFrame:
        """Treat permuted groups as the real ones were.

        Ranking weakens a small group's correlations. Fisher's z undoes that, and ranking again would only tame its
        permuted groups. The other methods learn of it from these permutations.
        """
        result = np.empty(table.shape, order="F")
        for rows, basis in zip(members, bases, strict=True):
            left = residuals(table.to_numpy()[rows], basis)
            if not self.is_pearson:
                left = normal.normal_scores(left)
            result[rows] = unit(left) * np.sqrt(len(rows))
        return self._scaled_like(table, result)

    def _scaled_like(self, table: pd.DataFrame, scores: np.ndarray) -> pd.DataFrame:
        """Give each gene its own mean and spread, which SWEET and BONOBO depend on."""
        if not self.is_pearson:
            values = table.to_numpy()
            spread = lengths(centred(values)) / np.sqrt(len(values))
            scores = values.mean(axis=0) + scores * np.where(spread > 0, spread, 1.0)
        return pd.DataFrame(scores, index=table.index, columns=table.columns, copy=False)


def _even_spread(table: pd.DataFrame, strata: np.ndarray) -> pd.DataFrame:
    """Give a gene one spread all along a continuous outcome, as it has in all groups."""
    values = centred(table.to_numpy())
    spread = lengths(values) / np.sqrt(len(values))
    for rows in members_of(strata):
        values[rows] *= spread * np.sqrt(len(rows)) / np.maximum(lengths(values[rows]), 1e-300)
    return pd.DataFrame(values + table.to_numpy().mean(axis=0), *table.axes)
