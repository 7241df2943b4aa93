"""A study's design, as the orthonormal columns that every test projects on."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ssnkit.checks import require_unique, shared_samples
from ssnkit.columns import lengths, unit
from ssnkit.covariates import annotation, covariate_terms, is_continuous, orthonormal
from ssnkit.errors import InputError, examples, warn

MOST_GROUPS = 5
"""A numeric outcome with no more values than this holds the codes of groups."""


@dataclass(frozen=True)
class Design:
    """A linear model for each feature: intercept, blocks and covariates, and then the columns that are tested."""

    samples: pd.Index
    levels: tuple
    """The groups, the last being the baseline; empty for a continuous outcome."""
    groups: np.ndarray
    """Each sample's place in `levels`; all 0 for a continuous outcome."""
    basis: np.ndarray
    """Orthonormal columns: the constant, covariates, tested columns. All but the first sum to 0 in each block."""
    gene_terms: np.ndarray
    """What a gene's level may follow within a group: the covariates, and the shapes of a continuous outcome."""
    to_effects: np.ndarray
    """Turns projections on the tested columns into coefficients."""
    block_codes: np.ndarray
    blocks: Any
    """Sparse orthonormal indicators of the blocks (blocks x samples), or None."""

    @property
    def n_tested(self) -> int:
        return len(self.to_effects)

    @property
    def df(self) -> int:
        return len(self.samples) - self.basis.shape[1] - int(self.block_codes.max())

    @property
    def leverage(self) -> np.ndarray:
        return (self.basis[:, 1:] ** 2).sum(axis=1) + 1 / np.bincount(self.block_codes)[self.block_codes]

    def residuals(self, values: np.ndarray) -> np.ndarray:
        if self.blocks is not None:
            values = values - self.blocks.T @ (self.blocks @ values)
        return values - self.basis @ (self.basis.T @ values)

    def effects(self, tested: np.ndarray) -> np.ndarray:
        """The coefficient; for three or more groups, the highest group's less the lowest's."""
        coefficients = self.to_effects @ tested
        if self.n_tested == 1:
            return coefficients[0]
        return coefficients.max(axis=0, initial=0) - coefficients.min(axis=0, initial=0)

    def shuffle(self, rng: np.random.Generator) -> np.ndarray:
        """Draw an order of the samples in which each stays in its block."""
        order = np.empty(len(self.samples), dtype=int)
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

    With `ranked`, a continuous outcome is replaced by its rank, from 0 to 1.
    """
    outcome, levels = _outcome(samples, outcome, contrast)
    samples, name = outcome.index, str(outcome.name or "the outcome")
    if ranked and not levels and outcome.nunique() <= MOST_GROUPS:
        found = tuple(sorted(outcome.unique().tolist(), reverse=True))
        raise InputError(f"{name!r} has so few values that they must be compared as groups: pass contrast={found}.")
    terms = covariate_terms(covariates, samples)
    if name in terms:
        raise InputError(f"{name!r} is what is tested, so it cannot be a covariate as well.")
    if levels:
        groups = pd.Index(levels).get_indexer(outcome)
        terms[name] = (groups[:, None] == np.arange(len(levels) - 1)).astype(float)
    else:
        groups, values = (
            np.zeros(len(samples), dtype=int),
            (outcome.rank(pct=True) if ranked else outcome).astype(float),
        )
        terms[name] = (values - values.mean()).to_numpy()[:, None]
    codes, indicators = np.zeros(len(samples), dtype=int), None
    q, r = orthonormal(terms)
    tested = terms[name].shape[1]
    gene_terms = q[:, 1:-tested] if levels else np.column_stack([q[:, 1:], _shapes(outcome)])
    if blocks is not None:
        blocks = annotation(blocks, samples, "blocks").iloc[:, 0]
        codes = pd.factorize(blocks)[0]
        indicators = sparse.csr_array((np.bincount(codes)[codes] ** -0.5, (codes, np.arange(len(codes)))))
        q, r = orthonormal(_within_blocks(terms, indicators, str(blocks.name)))
    design = Design(samples, levels, groups, q, gene_terms, np.linalg.inv(r[-tested:, -tested:]), codes, indicators)
    if design.df < 1:
        raise InputError(f"{len(samples)} samples leave no degrees of freedom for this design. Simplify it.")
    return design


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
        warn(f"Left out samples with no value of {outcome.name or 'the outcome'}: {examples(outcome.index[missing])}.")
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


def _shapes(outcome: pd.Series) -> np.ndarray:
    """The outcome itself and, given samples enough, curves in its rank."""
    rank = outcome.rank(pct=True).to_numpy()
    powers = [rank**power for power in range(2, 2 + min(len(rank) // 20, 3))]
    return unit(np.column_stack([outcome.to_numpy(dtype=float), *powers]))


def _within_blocks(terms: dict[str, np.ndarray], indicators: Any, blocks_name: str) -> dict[str, np.ndarray]:
    intercept, *others = terms
    within = {intercept: terms[intercept]}
    for name in others:
        within[name] = terms[name] - indicators.T @ (indicators @ terms[name])
        if np.linalg.matrix_rank(within[name] / lengths(terms[name]), tol=1e-8) < terms[name].shape[1]:
            raise InputError(
                f"{name!r} is confounded with {blocks_name!r}: it does not vary within blocks. Remove one."
            )
    return within
