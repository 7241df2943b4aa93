"""Small operations on the columns of a table of samples x features."""

import numpy as np
import pandas as pd

from ssnkit.checks import Table, as_table
from ssnkit.compiled import compiled
from ssnkit.errors import InputError
from ssnkit.memory import give_back


def most_variable(genes: Table, n: int) -> pd.DataFrame:
    """Keep the genes that vary most between samples.

    Parameters
    ----------
    genes
        Expression, samples x genes: a DataFrame, an array or AnnData.
    n
        How many genes to keep. If there are fewer, all are kept.

    Returns
    -------
    DataFrame
        Samples x the `n` genes of highest standard deviation, highest first.

    Examples
    --------
    >>> import ssnkit
    >>> from ssnkit import datasets
    >>> cohort = datasets.simulate_rewiring(n_genes=30)
    >>> ssnkit.most_variable(cohort.genes, 10).shape
    (53, 10)
    """
    if n < 1:
        raise InputError(f"The number of genes to keep must be at least 1, not {n}.")
    table = as_table(genes)
    return table.iloc[:, np.argsort(-table.to_numpy().std(axis=0), kind="stable")[:n]]


def principal_components(table: Table, *, seed: int = 0) -> pd.DataFrame:
    """Place each sample on the first two principal components, to see which samples are alike.

    Parameters
    ----------
    table
        Samples x features, such as expression or `nets.random_edges()`. Features are centred, but not scaled.
    seed
        Seeds the randomised solver that large tables get.

    Returns
    -------
    DataFrame
        Samples x 2. The columns' names give their shares of the variance, as in "PC1 (13%)".

    Examples
    --------
    >>> import ssnkit
    >>> from ssnkit import datasets
    >>> cohort = datasets.simulate_rewiring(n_genes=30)
    >>> nets = ssnkit.lioness(cohort.genes)
    >>> ssnkit.principal_components(nets.random_edges()).shape
    (53, 2)
    """
    from sklearn.decomposition import PCA

    samples = as_table(table)
    give_back(samples.size)
    places = name_order(samples.index).argsort()
    values = np.zeros((len(samples), samples.shape[1] + 1))  # even a single column then has two components
    values[places, :-1] = samples.to_numpy()
    values -= values.mean(axis=0)  # so that the solver, which centres in place, needs no copy
    fitted = PCA(2, copy=False, random_state=seed).fit(values)
    names = [f"PC{number} ({share:.0%})" for number, share in enumerate(fitted.explained_variance_ratio_, 1)]
    return pd.DataFrame(fitted.transform(values)[places], samples.index, names)


def some_features(table: pd.DataFrame, n: int = 2000) -> pd.DataFrame:
    """Enough columns to compare samples by."""
    return table if table.shape[1] <= n else table.iloc[:, some_labels(table.columns, n)]


def some_labels(labels: pd.Index, n: int) -> np.ndarray:
    """Return the places of up to n labels. They follow a hash of the names, so their order does not matter."""
    return np.argsort(pd.util.hash_array(as_names(labels)))[:n]


def as_names(labels: pd.Index) -> np.ndarray:
    return np.array([str(label) for label in labels], dtype=object)


def name_order(labels: pd.Index) -> np.ndarray:
    """Return the places of the labels, sorted as text. Random draws made in this order ignore the order of rows."""
    return np.argsort(as_names(labels), kind="stable")


def centred(values: np.ndarray) -> np.ndarray:
    once = values - values.mean(axis=0)
    once -= once.mean(axis=0)  # a large offset leaves rounding error in the first mean
    return once


def lengths(values: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("qi,qi->i", values, values))


def unit(values: np.ndarray) -> np.ndarray:
    """Centre each column and scale it to length 1, so that correlations are dot products."""
    values = centred(values)
    values /= lengths(values)
    return values


def residuals(values: np.ndarray, basis: np.ndarray) -> np.ndarray:
    """Remove from each column its projection on an orthonormal basis."""
    return values - basis @ (basis.T @ values)


def span(columns: np.ndarray) -> np.ndarray:
    """Return an orthonormal basis of the constant and these columns, of which some may be redundant."""
    directions, sizes, _ = np.linalg.svd(centred(columns), full_matrices=False)
    return np.column_stack([np.full(len(columns), len(columns) ** -0.5), directions[:, sizes > 1e-8]])


def pair_correlations(values: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Return the correlations of columns a and b; NaN where one is constant."""
    with np.errstate(invalid="ignore"):
        profiles = np.ascontiguousarray(unit(values).T)
    return pair_dots(profiles, profiles, a, b)


@compiled(fastmath=True)
def pair_dots(left: np.ndarray, right: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Return the dot products of rows left[a] and right[b]."""
    dots = np.empty(len(a))
    for e in range(len(a)):
        x, y, total = left[a[e]], right[b[e]], 0.0
        for q in range(len(x)):
            total += x[q] * y[q]
        dots[e] = total
    return dots
