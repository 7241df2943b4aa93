"""Make a cohort's features ready: one column each, no gaps, on a log scale."""

import numpy as np
import pandas as pd

from ssnkit.cohort.options import CohortOptions
from ssnkit.errors import InputError, counted, examples
from ssnkit.io.clinical import is_stranger
from ssnkit.io.files import Source, reading
from ssnkit.io.identifiers import without_version
from ssnkit.io.numbers import MISSING
from ssnkit.io.scale import LARGEST_LOG, is_mixed, scale_of
from ssnkit.io.tables import plain_name, read_cells
from ssnkit.io.transform import collapse, impute, log_cpm, log_values
from ssnkit.notes import note, note_dropped


def read_map(source: Source) -> pd.DataFrame:
    """Read a mapping table as the columns `old` and `new`. The header counts as a row, as there may be none."""
    with reading(source) as file:
        cells = read_cells(file)
        if list(map(plain_name, cells.columns[:2])) == ["probesetid", "genesymbol"]:  # Broad's .chip
            cells = cells.iloc[:, :2]
        if cells.shape[1] != 2:
            raise InputError(f"A mapping table has two columns, and this has: {examples(cells.columns, 8)}.")
    table = pd.DataFrame([list(cells.columns), *cells.to_numpy().tolist()], columns=["old", "new"])
    return table[~table.isin([*MISSING, "---"]).any(axis=1)].drop_duplicates()


def gene_of(mapping: pd.DataFrame) -> dict[str, str]:
    """Return the gene of each probe or transcript that has exactly one."""
    pairs = mapping.map(without_version).drop_duplicates().drop_duplicates("old", keep=False)
    return {old: new for old, new in pairs.to_numpy().tolist() if "///" not in new}


def prepared(
    table: pd.DataFrame,
    options: CohortOptions,
    transform: str,
    noun: str,
    mapping: dict[str, str] | None = None,
    *,
    keep_constant: bool = False,
) -> pd.DataFrame:
    table = _plain_names(table)
    table = _without_gaps(table, options.impute)
    if mapping:
        table = _mapped(table, mapping)
    if table.columns.has_duplicates:
        table = merge_repeats(table, options.collapse, noun)
    if transform == "counts":
        # Division by library size would make a constant count vary.
        varies = table.columns[(table.max() > table.min()) | (table.max() == 0) | keep_constant]
        logged = log_cpm(table, min_count=options.min_count, min_share=options.min_share)
        note_dropped(logged.columns.difference(varies, sort=False), noun, "Their counts are constant.")
        table = logged.loc[:, logged.columns.isin(varies)]
        note("Took log2(1,000,000 × count / library size + 1).", "The values are counts.")
    elif transform == "log":
        table = log_values(table, min_value=options.min_value, min_share=options.min_share)
        note("Took log2(value + 1).", "The values are on a linear scale, like TPM, FPKM or intensities.")
    elif options.genes is not None:
        note("Left the values as they are.", "They are on a log scale already, or the parameters say so.")
    return table


def merge_repeats(table: pd.DataFrame, rule: str | None, noun: str) -> pd.DataFrame:
    repeated = table.columns[table.columns.duplicated()].unique()
    if rule is None:
        raise InputError(
            f"Some {noun}s occur more than once: {examples(repeated)}. Say how to merge them, with collapse: "
            "sum (for counts and transcripts), mean, or highest (the one with the highest mean)."
        )
    note(f"Merged the repeats of {counted(len(repeated), noun)}: {examples(repeated)}.", f"collapse is {rule}.")
    return collapse(table, rule)


def _plain_names(table: pd.DataFrame) -> pd.DataFrame:
    twins = [name for name in table.columns if str(name).endswith("_PAR_Y")]
    note_dropped(twins, "feature", "They are the Y chromosome's copies of genes on X.")
    table = table.drop(columns=twins) if twins else table
    plain = pd.Index([without_version(name) for name in table.columns])
    if (changed := table.columns[plain != table.columns]).size:
        note(f"Took the version off {counted(len(changed), 'identifier')}, such as {changed[0]}.")
    return table.set_axis(plain, axis=1)


def _without_gaps(table: pd.DataFrame, share: float | None) -> pd.DataFrame:
    gaps = ~np.isfinite(table.to_numpy())
    if not gaps.any():
        return table
    partly = gaps & ~gaps.all(axis=0)
    if share is None and partly.any():
        row, column = np.argwhere(partly)[0]
        raise InputError(
            f"Values are missing or infinite for {counted(partly.any(axis=0).sum(), 'feature')} of {table.shape[1]:,}, "
            f"first for {table.columns[column]} in {table.index[row]}. Set impute: 0.2 to fill the features that lack "
            "up to a fifth of their values and drop the others, or impute: 0 to drop them all."
        )
    table = impute(table, max_share=share or 0)
    if table.empty:
        raise InputError("Every feature has too many gaps. Raise impute, or leave out the samples that lack most.")
    return table


def settled_transform(
    table: pd.DataFrame, used: pd.Index, asked: str, options: CohortOptions, mapping: dict[str, str] | None = None
) -> str:
    """Judge the values as they were read: merging and imputing make fractions of counts.

    Samples that `keep` sets aside from those `used` have a say too, so that all parts of a file are treated alike,
    unless they are plainly on another scale.
    """
    if asked != "auto":
        return asked
    if options.cohort:  # shipped cohorts are logged already
        return "none"
    table = _features_in_use(table, mapping or {}, options.impute)
    if not table.index.isin(used).all() and is_mixed(table):
        table = table[table.index.isin(used)]
    scale = scale_of(table)
    if doubt := _doubt(table, scale):
        raise InputError(
            f"{doubt} Set transform (for miRNAs, mirna_transform) to counts, log (to take logarithms) or none."
        )
    return {"counts": "counts", "linear": "log", "log": "none"}[str(scale)]


def _features_in_use(table: pd.DataFrame, mapping: dict[str, str], share: float | None) -> pd.DataFrame:
    mapped = np.array([without_version(name) in mapping for name in table.columns])
    filled = table.isna().mean().to_numpy() <= (1 if share is None else share)
    used = filled & (mapped if mapped.any() else True)
    return table.loc[:, used] if used.any() and not used.all() else table


def _doubt(table: pd.DataFrame, scale: str | None) -> str:
    if scale is None and is_mixed(table):
        peaks = table.max(axis=1).sort_values()
        return f"Its samples are not all on one scale: compare {examples(peaks.index[[0, -1]])}. Remove the odd ones."
    if scale is None:
        sums = table.sum(axis=1)
        return (
            f"Values from {table.min().min():g} to {table.max().max():g}, whose sums per sample run from "
            f"{sums.min():,.0f} to {sums.max():,.0f}, do not tell their scale."
        )
    large = table.columns[table.max() > LARGEST_LOG]
    if scale == "linear" and 2 * len(large) < table.shape[1] and all(map(is_stranger, large)):
        return f"The values look logged, but for {examples(large)}. Remove these if they are not genes."
    return ""


def _mapped(table: pd.DataFrame, mapping: dict[str, str]) -> pd.DataFrame:
    known = table.columns.isin(mapping)
    if not known.any():  # then it is the prior that lists transcripts
        note(
            f"gene_map renames none of the features ({examples(table.columns, 3)}).", f"It has {examples(mapping, 3)}."
        )
        return table
    note(f"Named {counted(known.sum(), 'feature')} by their genes.", "Through gene_map.")
    note_dropped(table.columns[~known], "feature", "gene_map gives them no gene, or several.")
    return table.loc[:, known].rename(columns=mapping)
