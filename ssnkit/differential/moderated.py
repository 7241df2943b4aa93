"""The moderated t and F of limma (Smyth 2004), from each feature's projections and sum of squares."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from ssnkit.checks import Table, as_table
from ssnkit.differential.design import Design, make_design, unit_means
from ssnkit.differential.variance_prior import VariancePrior, fit_variance_prior, floored, log_moments
from ssnkit.fdr import benjamini_hochberg
from ssnkit.networks.base import table_moments


def moderated_t(
    table: Table,
    outcome: pd.Series,
    *,
    contrast: Sequence[Hashable] | None = None,
    covariates: pd.DataFrame | pd.Series | None = None,
    blocks: pd.Series | None = None,
) -> pd.DataFrame:
    """Test each column of a table for a difference between groups, or a trend, by limma's moderated t.

    Each column's variance is drawn towards a variance prior that is fitted to all columns, which helps in small
    studies: t = effect / √(v·(d₀s₀² + d·s²)/(d₀ + d)). Here s² is the residual variance on d degrees of freedom, v
    is the effect's unscaled variance, and d₀ and s₀² are the variance prior.

    Parameters
    ----------
    table
        Samples x features, such as expression, `nets.strength()` or `nets.edges(pairs)`.
    outcome
        Each sample's group, indexed by sample. A numeric outcome with no `contrast` is continuous. Samples with no
        value are left out.
    contrast
        The groups to compare: `(a, b)` tests a − b, among the samples of those groups. Two groups need a contrast.
        Three or more groups (by default all) give F in place of t, and the range of the groups as the effect.
    covariates
        What to adjust for, such as age or batch, indexed by sample.
    blocks
        Each sample's pair, matched set or patient. Where each patient is in one group, the means of the patients
        are tested.

    Returns
    -------
    DataFrame
        A row for each feature, in the order given: `effect`, the difference between the groups or the slope;
        `mean`, over the tested samples; `t` (or `F`); `p_value`; and `p_adj`, by Benjamini-Hochberg. `.attrs` has
        d₀ and s₀² as `prior_df` and `prior_variance`.

    Examples
    --------
    >>> import ssnkit
    >>> from ssnkit import datasets
    >>> cohort = datasets.simulate_rewiring(n_genes=30, n_pairs=1, cor=0.9)
    >>> nets = ssnkit.lioness(cohort.genes)
    >>> table = ssnkit.moderated_t(nets.edges(), cohort.samples["group"], contrast=("A", "B"))
    >>> table["p_value"].idxmin()
    ('GENE01', 'GENE02')
    """
    if isinstance(table, pd.DataFrame) and table.columns.empty:
        return pd.DataFrame(index=table.columns, columns=["effect", "mean", "t", "p_value", "p_adj"], dtype=float)
    features = as_table(table, "features")
    design = make_design(features.index, outcome, contrast=contrast, covariates=covariates, blocks=blocks)
    values = unit_means(design.units) @ features.to_numpy()[features.index.get_indexer(design.samples)]
    mean = values.mean(axis=0)
    sums, squares = table_moments(values - mean, design.basis, design.blocks)
    variances = residual_variances(sums, squares, design)
    model = Moderated.fit(design, log_moments(floored(variances)), design.df)
    result = model.table(sums, model.statistic(sums, squares)).assign(mean=mean).set_axis(features.columns)
    result["p_adj"] = benjamini_hochberg(result.p_value.to_numpy())
    result.attrs = model.attrs
    return result


def residual_variances(sums: np.ndarray, squares: np.ndarray, design: Design) -> np.ndarray:
    return np.maximum(squares - np.einsum("ke,ke->e", sums, sums), 0) / design.df


@dataclass(frozen=True)
class Moderated:
    """A design with its fitted variance prior."""

    design: Design
    variance_prior: VariancePrior
    variance_df: float
    """What a feature's own variance is worth, beside the variance prior."""
    df: float
    """The degrees of freedom of t."""
    tails: tuple[Callable[[np.ndarray], np.ndarray], ...] = ()
    """Maps from nominal p-values to ones found by permutation; the largest counts."""

    @classmethod
    def fit(cls, design: Design, moments: np.ndarray, variance_df: float) -> "Moderated":
        """Fit the variance prior to the `log_moments` of all features, which start with their number."""
        variance_prior = fit_variance_prior(moments, variance_df)
        return cls(design, variance_prior, variance_df, min(variance_df + variance_prior.df, variance_df * moments[0]))

    @property
    def attrs(self) -> dict:
        return {"prior_df": float(self.variance_prior.df), "prior_variance": float(self.variance_prior.variance)}

    def statistic(self, sums: np.ndarray, squares: np.ndarray, whiten: np.ndarray | None = None) -> np.ndarray:
        """Return F, which is t² when one column is tested. `whiten` corrects for samples of unequal variance."""
        tested = sums[-self.design.n_tested :]
        if whiten is not None:
            tested = np.einsum("jk,ke->je", whiten, tested)
        variances = self.variance_prior.shrink(residual_variances(sums, squares, self.design), self.variance_df)
        return np.einsum("ke,ke->e", tested, tested) / (len(tested) * variances + 1e-300)

    def p_values(self, f: np.ndarray) -> np.ndarray:
        p_values = special.fdtrc(self.design.n_tested, self.df, f)
        return np.max([p_values, *(tail(p_values) for tail in self.tails)], axis=0)

    def table(self, sums: np.ndarray, f: np.ndarray) -> pd.DataFrame:
        design = self.design
        effect = design.effects(sums[-design.n_tested :])
        statistic = {"t": np.sign(effect) * np.sqrt(f)} if design.n_tested == 1 else {"F": f}
        mean = sums[0] * design.basis[0, 0]
        return pd.DataFrame({"effect": effect, "mean": mean, **statistic, "p_value": self.p_values(f)})
