"""The paired gene and miRNA tables that every step of SPONGE starts from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ssnkit.checks import Table, as_table, drop_flat, shared_samples
from ssnkit.columns import some_features, unit
from ssnkit.covariates import covariate_terms, orthonormal, regress_out
from ssnkit.errors import InputError
from ssnkit.notes import note
from ssnkit.parallel import one_blas_thread
from ssnkit.screening import note_left_out, screen

FEWEST_SAMPLES, ADVISED_SAMPLES = 10, 50


@dataclass(frozen=True)
class Expression:
    """Checked tables with the same samples, and with any covariates regressed out."""

    genes: pd.DataFrame
    mirnas: pd.DataFrame
    basis: np.ndarray
    """Orthonormal columns of the intercept and the covariates."""
    raw_genes: pd.DataFrame
    raw_mirnas: pd.DataFrame
    """The tables before covariates and constant columns were taken out."""
    given: pd.Index
    """The samples of both tables, before gross outliers were left out."""

    @property
    def n_samples(self) -> int:
        """The sample size that is left: each coefficient of a covariate costs one."""
        return len(self.genes) - self.basis.shape[1] + 1

    @cached_property
    def kurtosis(self) -> float:
        """How much correlations vary beyond normal theory, because some samples are extreme in genes and miRNAs alike.

        In normal data, the mean of x²y² is 1 + 2r².
        """
        genes, mirnas = (unit(some_features(table).to_numpy()) for table in (self.genes, self.mirnas))
        with one_blas_thread():
            cor = genes.T @ mirnas
            squares = (genes**2).sum(axis=1) @ (mirnas**2).sum(axis=1) * len(genes)
        return max(1.0, float(squares / (cor.size + 2 * (cor**2).sum())))


def paired(
    genes: Table,
    mirnas: Table,
    covariates: pd.DataFrame | pd.Series | None = None,
    *,
    keep_outliers: bool | None = None,
) -> Expression:
    """Match and adjust the tables. With `keep_outliers=None`, the samples are not screened at all."""
    genes, mirnas = as_table(genes), as_table(mirnas, "miRNAs")
    samples = given = shared_samples(genes.index, mirnas.index, ("genes", "miRNAs"))
    if keep_outliers is not None:
        outliers = screen([genes.loc[samples], mirnas.loc[samples]], groups=covariates, keep=keep_outliers)
        note_left_out(outliers)
        samples = samples.drop(outliers)
    if len(samples) < FEWEST_SAMPLES:
        raise InputError(f"SPONGE needs at least {FEWEST_SAMPLES} samples with genes and miRNAs, not {len(samples)}.")
    genes, mirnas = (table if table.index.equals(samples) else table.loc[samples] for table in (genes, mirnas))
    basis = orthonormal(covariate_terms(covariates, samples))[0]
    adjusted = [regress_out(table, basis) if basis.shape[1] > 1 else table for table in (genes, mirnas)]
    data = Expression(drop_flat(adjusted[0]), drop_flat(adjusted[1], "miRNAs"), basis, genes, mirnas, given)
    if data.n_samples < FEWEST_SAMPLES:
        raise InputError(f"The covariates leave the worth of {data.n_samples} samples; SPONGE needs {FEWEST_SAMPLES}.")
    if data.n_samples < ADVISED_SAMPLES:
        note(f"With fewer than {ADVISED_SAMPLES} samples, less any covariates, SPONGE finds only very strong edges.")
    return data
