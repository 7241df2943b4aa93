"""From a table as it was read to one that can be correlated: repeats, gaps and scale."""

import numpy as np
import pandas as pd

from ssnkit import reads
from ssnkit.checks import as_table, require_choice
from ssnkit.errors import InputError, counted, examples
from ssnkit.io.scale import scale_of as scale_of
from ssnkit.notes import note, note_dropped

MIN_COUNT, MIN_VALUE, MIN_SHARE = 10, 1, 0.2
"""A feature is expressed if it reaches this count, or this TPM, in this share of the samples."""


def log_cpm(counts: pd.DataFrame, *, min_count: float = MIN_COUNT, min_share: float = MIN_SHARE) -> pd.DataFrame:
    """Turn read counts into log counts per million, and leave out features that are barely expressed.

    A value is log2(1e6 * count / library size + 1), where a sample's library size is its sum over all features. A count
    of zero gives zero, whatever the library size.

    Parameters
    ----------
    counts
        Read counts, as samples x features.
    min_count, min_share
        A feature is kept if it reaches `min_count` in the share `min_share` of the samples.

    Returns
    -------
    DataFrame
        Samples x the features that were kept. The table remembers the library sizes, by which the rewiring test matches
        the groups' counting noise.

    Examples
    --------
    >>> import pandas as pd
    >>> from ssnkit import io
    >>> counts = pd.DataFrame({"TP53": [255, 0], "ACTB": [999_745, 500_000]})
    >>> io.log_cpm(counts).TP53.round(2).tolist()
    [8.0, 0.0]
    """
    counts = as_table(counts, "counts")
    sizes = counts.sum(axis=1)
    if (sizes == 0).any():
        raise InputError(f"These samples have no reads: {examples(sizes.index[sizes == 0])}. Remove them.")
    expressed = _expressed(counts, min_count, min_share)
    table = pd.DataFrame(reads.logged(expressed.to_numpy(), sizes.to_numpy()[:, None]), *expressed.axes)
    reads.note_libraries(table, expressed.to_numpy(), sizes.to_numpy())
    return table


def log_values(values: pd.DataFrame, *, min_value: float = MIN_VALUE, min_share: float = MIN_SHARE) -> pd.DataFrame:
    """Take log2(value + 1) of measurements such as TPM, and leave out features that are barely expressed.

    Parameters
    ----------
    values
        Measurements on a linear scale, as samples x features.
    min_value, min_share
        A feature is kept if it reaches `min_value` in the share `min_share` of the samples.

    Returns
    -------
    DataFrame
        The logarithms, as samples x the features that were kept.

    Examples
    --------
    >>> import pandas as pd
    >>> from ssnkit import io
    >>> io.log_values(pd.DataFrame({"TP53": [0.0, 7.0, 31.0]})).TP53.round(2).tolist()
    [0.0, 3.0, 5.0]
    """
    return np.log2(_expressed(as_table(values, "values"), min_value, min_share) + 1)


def collapse(table: pd.DataFrame, rule: str) -> pd.DataFrame:
    """Merge columns of the same name, such as several probes of one gene.

    Parameters
    ----------
    table
        Samples x features.
    rule
        "mean" or "sum" merges the columns, and "highest" keeps the one with the highest mean. The mean skips missing
        values; a sum with one of them is missing.

    Returns
    -------
    DataFrame
        Samples x features, with each name once.

    Examples
    --------
    >>> import pandas as pd
    >>> from ssnkit import io
    >>> probes = pd.DataFrame([[2.0, 4.0, 9.0]], columns=["TP53", "TP53", "MYC"])
    >>> io.collapse(probes, "mean").iloc[0].to_dict()
    {'TP53': 3.0, 'MYC': 9.0}
    """
    require_choice(rule, ("mean", "sum", "highest"), "The rule")
    if rule == "highest":
        means = table.mean().fillna(-np.inf).reset_index(drop=True)
        return table.iloc[:, means.groupby(table.columns.to_numpy(), sort=False).idxmax()]
    repeats = table.T.groupby(level=0, sort=False)
    return (repeats.mean() if rule == "mean" else repeats.sum().where(repeats.count().eq(repeats.size(), axis=0))).T


def impute(table: pd.DataFrame, *, max_share: float = 0.2) -> pd.DataFrame:
    """Fill each missing or infinite value with the median of its feature.

    Parameters
    ----------
    table
        Samples x features.
    max_share
        Features that lack more than this share of their values are left out.

    Returns
    -------
    DataFrame
        Samples x the features that were kept, with no gaps.

    Examples
    --------
    >>> import pandas as pd
    >>> from ssnkit import io
    >>> io.impute(pd.DataFrame({"TP53": [1.0, 2.0, None, 4.0, 9.0]})).TP53.tolist()
    [1.0, 2.0, 3.0, 4.0, 9.0]
    """
    values = table.to_numpy(dtype=float, copy=True)
    gaps = ~np.isfinite(values)
    sparse = (gaps.mean(axis=0) <= max_share) & ~gaps.all(axis=0)
    why = f"More than {max_share:.0%} of their values are missing or infinite."
    note_dropped(table.columns[~sparse], "feature", why)
    if (filled := sparse & gaps.any(axis=0)).any():
        known = np.where(gaps, np.nan, values)[:, filled]
        values[:, filled] = np.where(gaps[:, filled], np.nanmedian(known, axis=0), known)
        what = f"Filled {counted(gaps[:, filled].sum(), 'gap')} in {examples(table.columns[filled])}."
        note(what, "Each takes the median of its feature.")
    return pd.DataFrame(values[:, sparse], index=table.index, columns=table.columns[sparse])


def _expressed(table: pd.DataFrame, least: float, share: float) -> pd.DataFrame:
    if (negative := (table < 0).any()).any():
        raise InputError(
            f"Negative values have no logarithm: {examples(table.columns[negative])}. Is it logged already?"
        )
    kept = (table >= least).mean() >= share
    if not kept.any():
        raise InputError(f"No feature reaches {least:g} in {share:.0%} of the samples. Lower these thresholds.")
    note_dropped(table.columns[~kept], "feature", f"They reach {least:g} in fewer than {share:.0%} of the samples.")
    return table.loc[:, kept]
