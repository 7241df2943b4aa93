"""Judge what a table's values are: counts, linear measurements or logarithms."""

import numpy as np
import pandas as pd

LARGEST_LOG = 30
"""No measurement reaches 2**30, so a table with larger values is not on a log scale."""
LARGEST_TPM_SUM, LARGEST_FPKM_SUM = 1.01e6, 5e6
"""A sample's TPM, CPM or RPM sum to a million at most. Its FPKM would need transcripts of 200 bases to reach five."""
LARGEST_LIBRARY = 5e9
"""No sample has more reads. A mass spectrometer's intensities, which may be whole, do sum to more."""
EVEN, UNEVEN = 0.1, 0.2
"""Standard deviations of the samples' log depth: too small to matter, and more than is usual for TPM or FPKM."""


def scale_of(table: pd.DataFrame) -> str | None:
    """Judge from its values whether a table holds counts, linear measurements or logarithms.

    Counts need not be whole. Fractions are counts if the samples' sums are too large for TPM, and rise and fall with
    their typical gene, as sequencing depth makes them do.

    Parameters
    ----------
    table
        The expression table, as samples x features.

    Returns
    -------
    str or None
        "counts", "linear" (TPM, FPKM, intensities) or "log"; None where the values do not tell.

    Examples
    --------
    >>> import pandas as pd
    >>> from ssnkit import io
    >>> io.scale_of(pd.DataFrame({"TP53": [1520, 0, 873]})), io.scale_of(pd.DataFrame({"TP53": [7.2, 6.9, 8.1]}))
    ('counts', 'log')
    """
    values = table.to_numpy(dtype=float)
    values = np.where(np.isfinite(values), values, 0)
    filled = values[values != 0]
    if not filled.size:
        return "log"
    if filled.max() <= LARGEST_LOG:
        return None if filled.min() > 0 and (filled == np.rint(filled)).all() else "log"
    if filled.min() < 0 or is_mixed(table):
        return None
    if np.median(values.sum(axis=1)) > LARGEST_LIBRARY:
        return "linear"
    # Estimated counts (RSEM, Salmon) are fractions only where reads are shared between genes.
    whole = _nearly_whole(filled).mean()
    return "counts" if whole > 0.5 else _scale_of_fractions(values, often_whole=whole > 0.25)


def is_mixed(table: pd.DataFrame) -> bool:
    """Tell whether the samples are plainly on different scales: some logged and some not, or only some counted."""
    values = table.to_numpy(dtype=float)
    values = np.where(np.isfinite(values), values, 0)
    filled, whole = (values != 0).sum(axis=1), _nearly_whole(values).sum(axis=1)
    if filled.max(initial=0) < 5:
        return False
    counted, fractional = (whole == filled) & (filled >= 5), whole < 0.2 * filled
    peaks = values.max(axis=1)
    logged = (peaks <= LARGEST_LOG) & (whole < filled)
    unlogged = peaks[peaks > LARGEST_LOG]
    if logged.mean() > 0.1 and unlogged.size and unlogged.min() > 3 * peaks[logged].max():
        return True
    return bool(counted.mean() > 0.1 and fractional.mean() > 0.1)


def _nearly_whole(values: np.ndarray) -> np.ndarray:
    """Salmon writes 212 reads as 211.999."""
    return (np.abs(values - np.rint(values)) < 0.005) & (values > 0.5)


def _scale_of_fractions(values: np.ndarray, *, often_whole: bool) -> str | None:
    """Depth moves both a sample's sum and its typical gene. Normalising steadies at least one of the two."""
    values = values[values.any(axis=1)]
    seen = values[:, (values > 0).mean(axis=0) > 0.9]
    if min(seen.shape) < 2:
        return "linear"
    sums = values.sum(axis=1)
    logs = pd.DataFrame(np.log(np.where(seen > 0, seen, np.nan)))
    logs -= logs.mean()
    level = logs.mean(axis=1)
    # The mean of a few genes varies by chance.
    chance = logs.var(axis=1).mean() / logs.shape[1]
    depth = np.sqrt(np.clip(level.var() - 3 * chance, 0, np.log(sums).var(ddof=1)))
    if depth < EVEN:
        return "linear"
    less_than_a_read = (values[values > 0] < 0.5).mean() > 0.05
    if np.median(sums) < LARGEST_FPKM_SUM and (depth < UNEVEN or less_than_a_read) and not often_whole:
        return "linear"
    steadied = (level - np.log(sums)).var() < level.var()
    return "counts" if sums.max() > LARGEST_TPM_SUM and steadied else None
