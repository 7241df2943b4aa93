"""Sample annotation as orthonormal columns of a linear model."""

import re

import numpy as np
import pandas as pd

from ssnkit.checks import require_unique
from ssnkit.columns import lengths, residuals
from ssnkit.errors import InputError, examples
from ssnkit.notes import note

MOST_CODES = 12
CODED = re.compile(
    r"(?i)([a-z]+[-_ .])?([a-z]*batch|plate|run|lane|flowcell|chip|slide|pool|site|cent(re|er)|cluster|patient|subject"
    r"|donor)[-_ .]?(id|no|number|\d*)"
)
"""Names of columns whose whole numbers are codes, however many there are."""


def annotation(table: pd.DataFrame | pd.Series, samples: pd.Index, what: str) -> pd.DataFrame:
    """Return the rows of `table` for these samples; none may be missing."""
    if not isinstance(table, pd.DataFrame | pd.Series):
        raise InputError(f"{what} must be a pandas Series or DataFrame indexed by sample, not {type(table).__name__}.")
    require_unique(table.index, f"samples of the {what}")
    frame = table.to_frame(table.name or what) if isinstance(table, pd.Series) else table
    require_unique(frame.columns, what)
    frame = frame.reindex(samples)
    for name, column in frame.items():
        missing = column.isna() | column.isin([np.inf, -np.inf])
        if missing.any():
            raise InputError(f"{name!r} has no value for {examples(samples[missing])}. Leave these samples out.")
    return frame


def is_continuous(column: pd.Series) -> bool:
    return pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_bool_dtype(column)


def is_categorical(column: pd.Series) -> bool:
    """Text is, and so are whole numbers that repeat and are few, or stand under a name such as batch."""
    if not is_continuous(column):
        return True
    known = column.dropna()
    few = known.nunique() <= MOST_CODES or CODED.fullmatch(str(column.name)) is not None
    return few and 2 * known.nunique() <= len(known) and bool((known % 1 == 0).all())


def model_columns(column: pd.Series) -> np.ndarray:
    """A measurement as it is; categories as an indicator for each level but the first."""
    if not is_categorical(column):
        values = column.to_numpy(dtype=float)
        return (values - values.mean())[:, None]
    return pd.get_dummies(column.astype(str), drop_first=True).to_numpy(dtype=float)


def orthonormal(terms: dict[str, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Return Q and R of the terms side by side, or refuse terms that are confounded, naming them."""
    matrix = np.hstack(list(terms.values()))
    owners = np.repeat(list(terms), [term.shape[1] for term in terms.values()])
    if matrix.shape[1] >= len(matrix):
        raise InputError(
            f"The model ({', '.join(list(terms)[1:])}) has {matrix.shape[1]} coefficients for {len(matrix)} samples. "
            "Use fewer covariates, or merge rare levels."
        )
    q, r = np.linalg.qr(matrix)
    size = lengths(matrix)
    for j in np.flatnonzero(np.abs(r.diagonal()) <= 1e-8 * size)[:1]:
        parts = np.abs(np.linalg.solve(r[:j, :j], r[:j, j])) * size[:j] > 1e-6 * size[j]
        others = [str(name) for name in dict.fromkeys(owners[:j][parts]) if name not in (owners[0], owners[j])]
        cause = f"is confounded with {', '.join(map(repr, others))}" if others else "does not vary"
        raise InputError(f"{str(owners[j])!r} {cause}, so its effect cannot be told apart. Remove it from the design.")
    signs = np.sign(r.diagonal())
    return q * signs, r * signs[:, None]


def covariate_terms(covariates: pd.DataFrame | pd.Series | None, samples: pd.Index) -> dict[str, np.ndarray]:
    """The intercept, then each covariate's columns."""
    terms = {"(intercept)": np.ones((len(samples), 1))}
    if covariates is not None:
        for name, column in annotation(covariates, samples, "covariates").items():
            if column.nunique() == 1:
                note(f"{name!r} is the same in every sample, so there is nothing to adjust for.")
                continue
            terms[str(name)] = model_columns(column)
            if is_continuous(column) and terms[str(name)].shape[1] > 1:
                note(f"Took the whole numbers of {name!r} for categories. For a trend, divide them by their SD.")
    return terms


def regress_out(table: pd.DataFrame, basis: np.ndarray) -> pd.DataFrame:
    """Return residuals; a column that the basis explains entirely becomes exactly zero."""
    values = table.to_numpy() - table.to_numpy().mean(axis=0)
    left = residuals(values, basis)
    left[:, lengths(left) <= 1e-9 * lengths(values)] = 0
    return pd.DataFrame(left, index=table.index, columns=table.columns)
