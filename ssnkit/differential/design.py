"""A study's design, as the orthonormal columns that every test projects on."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from ssnkit.checks import require_unique, shared_samples
from ssnkit.columns import lengths, name_order, span, unit
from ssnkit.covariates import annotation, covariate_terms, is_continuous, orthonormal
from ssnkit.errors import InputError, examples
from ssnkit.notes import note

MOST_GROUPS = 5
"""A numeric outcome with no more values than this holds the codes of groups."""
SMALLEST_GROUP = 6
"""Correlations cannot be compared in fewer samples, or patients."""


@dataclass(frozen=True)
class Design:
    """A linear model for each feature: intercept, blocks and covariates, and then the columns that are tested.

    The model has a row for each unit. A unit is a sample, or all the samples that a patient has in one group.
    """

    samples: pd.Index
    """In the order of their names, so that nothing random depends on the order of the rows."""
    units: np.ndarray
    """Each sample's unit."""
    strata: np.ndarray
    """Each unit's group or, for a continuous outcome, its stretch of the outcome's range."""
    gene_terms: np.ndarray
    """By sample, what a gene's level may follow within a group: the covariates, and a continuous outcome."""
    curves: np.ndarray
    """By sample, curves in a continuous outcome's rank, which a gene's level may follow too."""
    levels: tuple
    """The groups, the last being the baseline; empty for a continuous outcome."""
    groups: np.ndarray
    """Each unit's place in `levels`; all 0 for a continuous outcome."""
    basis: np.ndarray
    """Orthonormal columns: the constant, covariates, tested columns. All but the first sum to 0 in each block."""
    to_effects: np.ndarray
    """Turns projections on the tested columns into coefficients."""
    block_codes: np.ndarray
    blocks: sparse.csr_array | None
    """Sparse orthonormal indicators of the blocks (blocks x units), or None."""

    @property
    def n_tested(self) -> int:
        return len(self.to_effects)

    @property
    def df(self) -> int:
        return len(self.groups) - self.basis.shape[1] - int(self.block_codes.max())

    @property
    def compared(self) -> pd.Index:
        """The samples that have something to be compared with."""
        return self.samples[self._is_compared[self.units]]

    @property
    def smallest_group(self) -> int:
        """The number of units that are compared, in the group with fewest."""
        return int(np.bincount(self.groups[self._is_compared]).min())

    @property
    def _is_compared(self) -> np.ndarray:
        """For each unit: does its block hold another group, or for a continuous outcome, another unit?"""
        differing = pd.Series(self.groups if self.levels else np.arange(len(self.groups)))
        return (differing.groupby(self.block_codes).transform("nunique") > 1).to_numpy()

    @property
    def leverage(self) -> np.ndarray:
        return (self.basis[:, 1:] ** 2).sum(axis=1) + 1 / np.bincount(self.block_codes)[self.block_codes]

    def residuals(self, values: np.ndarray) -> np.ndarray:
        if self.blocks is not None:
            values = values - self.blocks.T @ (self.blocks @ values)
        return (values.T - (values.T @ self.basis) @ self.basis.T).T  # weights lie in memory edge by edge

    def effects(self, tested: np.ndarray) -> np.ndarray:
        """The coefficient; for three or more groups, the highest group's less the lowest's."""
        coefficients = self.to_effects @ tested
        if self.n_tested == 1:
            return coefficients[0]
        return coefficients.max(axis=0, initial=0) - coefficients.min(axis=0, initial=0)

    def fitted_levels(self, sums: np.ndarray) -> np.ndarray:
        """Return each group's mean at the average covariates; or the fit at the two ends of a rank, high end first."""
        mean, coefficients = sums[0] * self.basis[0, 0], self.to_effects @ sums[-self.n_tested :]
        if not self.levels:
            return mean + np.array([[0.5], [-0.5]]) * coefficients
        offsets = np.vstack([coefficients, np.zeros_like(mean)])
        return mean + offsets - np.bincount(self.groups) @ offsets / len(self.groups)

    def shuffle(self, rng: np.random.Generator) -> np.ndarray:
        """Draw an order of the units in which each stays in its block."""
        order = np.empty(len(self.groups), dtype=np.int32)  # a thousand of these are kept
        order[np.argsort(self.block_codes, kind="stable")] = np.lexsort((rng.random(len(order)), self.block_codes))
        return order


def make_design(
    samples: pd.Index,
    outcome: pd.Series,
    *,
    contrast: Sequence[Hashable] | None = None,
    covariates: pd.DataFrame | pd.Series | None = None,
    blocks: pd.Series | None = None,
    ranked: bool = False,
) -> Design:
    """Match annotation to samples by name, and refuse a design that cannot be estimated.

    `ranked` marks the rewiring test, in which a continuous outcome is replaced by its rank, from 0 to 1.
    """
    outcome, levels = _outcome(samples, outcome, contrast)
    outcome = outcome.iloc[name_order(outcome.index)]
    samples = outcome.index
    name = str(outcome.name or "the outcome")
    if ranked and not levels and not is_trend(outcome):
        found = tuple(sorted(outcome.unique().tolist(), reverse=True))
        raise InputError(f"{name!r} has so few values that they must be compared as groups: pass contrast={found}.")
    terms = covariate_terms(covariates, samples)
    if name in terms:
        raise InputError(f"{name!r} is what is tested, so it cannot be a covariate as well.")
    if levels:
        strata = groups = pd.Index(levels).get_indexer(outcome)
        terms[name] = (groups[:, None] == np.arange(len(levels) - 1)).astype(float)
    else:
        strata = _stretches(outcome)
        groups = np.zeros(len(samples), dtype=int)
        values = (outcome.rank(pct=True) if ranked else outcome).astype(float)
        terms[name] = (values - values.mean()).to_numpy()[:, None]
    q, r = orthonormal(terms)
    tested = terms[name].shape[1]
    gene_terms = np.hstack(list(terms.values()))[:, 1:-tested]
    if not levels:
        gene_terms = np.column_stack([gene_terms, outcome.to_numpy(dtype=float)])
    units = np.arange(len(samples))
    codes = np.zeros(len(samples), dtype=int)
    if blocks is not None:
        blocks = annotation(blocks, samples, "blocks").iloc[:, 0]
        units, codes = _units(pd.factorize(blocks)[0], pd.factorize(outcome)[0], groups, ranked)
        firsts = np.unique(units, return_index=True)[1]
        groups, strata = groups[firsts], strata[firsts]
        within = unit_means(units) @ np.hstack([q[:, 1:-tested], terms[name]])
        within -= (unit_means(codes) @ within)[codes]
        estimable = np.linalg.matrix_rank(within[:, -tested:] / lengths(terms[name]), tol=1e-8) == tested
        if not estimable or np.bincount(groups).min() < 2:
            raise InputError(
                f"{name!r} is confounded with {blocks.name!r}. Blocks must join all its groups, as pairs do, "
                "or each group must have several blocks of its own, as with patients."
            )
        nuisance = span(within[:, :-tested])  # the blocks themselves take care of a patient's age or sex
        q, r = orthonormal({"(intercept)": nuisance[:, :1], "covariates": nuisance[:, 1:], name: within[:, -tested:]})
    design = Design(
        samples=samples,
        units=units,
        strata=strata,
        gene_terms=unit(gene_terms),
        curves=np.empty((len(samples), 0)) if levels else _curves(outcome),
        levels=levels,
        groups=groups,
        basis=q,
        to_effects=np.linalg.inv(r[-tested:, -tested:]),
        block_codes=codes,
        blocks=_indicators(codes, np.bincount(codes) ** -0.5) if codes.any() else None,
    )
    if design.df < 1:
        raise InputError(f"{len(groups)} samples or blocks leave no degrees of freedom for this design. Simplify it.")
    return design


def members_of(codes: np.ndarray) -> list[np.ndarray]:
    return [np.flatnonzero(codes == code) for code in np.unique(codes)]


def is_trend(outcome: pd.Series) -> bool:
    return is_continuous(outcome) and outcome.nunique() > MOST_GROUPS


def unit_means(units: np.ndarray) -> sparse.csr_array:
    """Return the matrix that averages the rows of each unit."""
    return _indicators(units, 1 / np.bincount(units))


def _indicators(codes: np.ndarray, weights: np.ndarray) -> sparse.csr_array:
    """Return a row for each code, which holds its weight wherever the code stands."""
    return sparse.csr_array((weights[codes], (codes, np.arange(len(codes)))))


def _outcome(samples: pd.Index, outcome: pd.Series, contrast: Sequence[Hashable] | None) -> tuple[pd.Series, tuple]:
    """Return the outcome of the samples that take part, and the groups that are compared."""
    if not isinstance(outcome, pd.Series):
        raise InputError(f"The groups or outcome must be a pandas Series indexed by sample, not {type(outcome)}.")
    require_unique(outcome.index, "samples of the outcome")
    if samples.isin(outcome.index).any():  # labels for further samples are no cause for a warning
        outcome = outcome[outcome.index.isin(samples)]
    outcome = outcome.loc[shared_samples(samples, outcome.index, ("data", "group labels"))]
    missing = outcome.isna() | outcome.isin([np.inf, -np.inf])
    if missing.any():
        note(f"Left out samples with no value of {outcome.name or 'the outcome'}: {examples(outcome.index[missing])}.")
        outcome = outcome[~missing]
    if contrast is None and is_continuous(outcome):
        return outcome, ()
    known = sorted(outcome.unique(), key=str)
    if contrast is None and len(known) == 2:
        raise InputError(f"Say which way the two groups are compared: contrast=({known[0]!r}, {known[1]!r}).")
    levels = tuple(known if contrast is None else [contrast] if isinstance(contrast, str) else contrast)
    if len(set(levels)) < max(2, len(levels)) or not set(levels) <= set(known):
        raise InputError(f"contrast={levels!r} must name two or more different groups of: {examples(known, 12)}.")
    outcome = outcome[outcome.isin(levels)]
    if alone := [level for level in levels if (outcome == level).sum() < 2]:
        raise InputError(f"A group of one sample cannot be tested: {examples(alone)}. Leave it out of the contrast.")
    return outcome, levels


def _curves(outcome: pd.Series) -> np.ndarray:
    """The outcome's rank and, given samples enough, its powers."""
    rank = outcome.rank(pct=True).to_numpy()
    return unit(rank[:, None] ** np.arange(1, 2 + min(len(rank) // 20, 3)))


def _stretches(outcome: pd.Series) -> np.ndarray:
    """Cut a continuous outcome into two to five parts, of twenty samples or more if there are enough."""
    count = np.clip(len(outcome) // 20, 2, 5)
    return (count * (outcome.rank().to_numpy() - 0.5) / len(outcome)).astype(int)


def _units(blocks: np.ndarray, outcomes: np.ndarray, groups: np.ndarray, ranked: bool) -> tuple[np.ndarray, np.ndarray]:
    """Return each sample's unit, and each unit's block.

    The samples that share a block and an outcome form a unit. A block of one unit has nothing to compare within
    itself, so all such units share one block. Blocks that join groups stay plain fixed effects for limma, and where
    they are too few to be patients.
    """
    units = pd.factorize(blocks * len(outcomes) + outcomes)[0]
    firsts = np.unique(units, return_index=True)[1]
    alone = np.bincount(blocks[firsts])[blocks[firsts]] == 1
    if alone.all() or (ranked and np.bincount(groups[firsts]).min() >= SMALLEST_GROUP):
        return units, pd.factorize(np.where(alone, -1, blocks[firsts]))[0]
    return np.arange(len(blocks)), blocks
