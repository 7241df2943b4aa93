"""Which samples an analysis uses: those in all its files, that it keeps, and that have what it needs."""

from collections.abc import Collection, Mapping, Sequence

import pandas as pd

from ssnkit.cohort.features import merge_repeats
from ssnkit.cohort.options import CohortOptions
from ssnkit.errors import InputError, counted, examples
from ssnkit.io import aliquots
from ssnkit.io.files import require_column
from ssnkit.io.headings import find_column
from ssnkit.io.labels import as_labels, match_labels
from ssnkit.io.matching import PATIENT_COLUMN, match_samples, patients_of, sample_type
from ssnkit.io.numbers import NUMBER
from ssnkit.io.samples import as_numbers, default_key, index_by, upright
from ssnkit.notes import note, note_dropped


def one_row_each(table: pd.DataFrame, rule: str | None) -> pd.DataFrame:
    empty = table.isna().all(axis=1)
    note_dropped(table.index[empty], "sample", "They have no values.")
    table = table[~empty] if empty.any() else table
    if table.index.has_duplicates:
        table = merge_repeats(table.T, rule, "sample").T
    extra = aliquots.replicates(table.index)
    note_dropped(extra, "replicate aliquot", aliquots.RULE)
    return table.drop(index=extra) if extra else table


def in_both(genes: pd.DataFrame, mirnas: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return both tables for the samples that they share, under the genes' names and in their order."""
    found = match_samples(genes.index, mirnas.index)
    if not found:
        raise _no_overlap("genes", genes.index, "miRNAs", mirnas.index)
    _note_matches(found, "the miRNAs")
    note_dropped(genes.index.difference(list(found), sort=False), "sample", "They have genes but no miRNAs.")
    note_dropped(mirnas.index.difference(list(found.values()), sort=False), "sample", "They have miRNAs but no genes.")
    genes = genes.loc[list(found)]
    return genes, mirnas.loc[list(found.values())].set_axis(genes.index)


def joined(
    samples: pd.DataFrame,
    cells: pd.DataFrame,
    key: str | None,
    needed: Collection[str],
    keep: Mapping[str, object] | None = None,
) -> pd.DataFrame:
    """Add a sheet's columns: by sample name, or else through a column that an earlier sheet has too (a patient's)."""
    names = pd.Series(samples.index, index=samples.index)
    # An earlier sheet, or a barcode, has the first claim to a name.
    taken = [*samples, "sample_type"] if any(map(sample_type, names)) else list(samples)
    cells = _as_named(upright(cells, samples.index), [name for name in needed if name not in taken])
    key, found = _join_column(samples, cells, key and find_column(key, cells))
    of_rows = {name: wanted for name, wanted in (keep or {}).items() if name in cells and name not in (key, *taken)}
    rows = index_by(cells[cells[key].isin(found.values())], key, needed, of_rows)
    _note_matches(found, f"the column {key} of the sample table")
    if absent := [name for name in names if name not in found]:
        note(f"The sample table lacks {counted(len(absent), 'sample')}: {examples(absent)}.")
    unmatched = cells[key].dropna()[lambda listed: ~listed.isin(rows.index)].unique()
    note_dropped(unmatched, "listed sample", "They are in the sample table, but have no expression.")
    if key in needed and key not in samples:  # a patient, say, to pair samples by
        rows[key] = rows.index
    rows = rows.reindex(names.map(found).to_numpy()).set_axis(samples.index)
    if again := [name for name in rows if name in samples]:
        note(f"Renamed the columns {examples(again)}, to end in _2.", "An earlier sample table has them too.")
    return pd.concat([samples, rows.rename(columns={name: f"{name}_2" for name in again})], axis=1)


def with_sample_type(samples: pd.DataFrame) -> pd.DataFrame:
    types = pd.Series([sample_type(str(name)) for name in samples.index], index=samples.index)
    if types.isna().all():
        return samples
    moved = " The sample table's own column is now sample_type_given." if "sample_type" in samples else ""
    note(f"sample_type: {_tally(types)}.", f"From characters 14 and 15 of the TCGA barcodes.{moved}")
    return samples.rename(columns={"sample_type": "sample_type_given"}).assign(sample_type=types)


def chosen(samples: pd.DataFrame, options: CohortOptions, needs: Sequence[str], fewest: int) -> pd.DataFrame:
    """Return the samples that are kept, and have a value in each column of `needs`. Numbers become numeric."""
    keep = options.keep
    subtypes = options.group if options.priors else None  # beside miRNAs, groups are never a trend
    for name in (*keep, *needs):
        if not len(samples.columns):
            raise InputError(f"The column {name!r} is needed, but there is no sample table. Give one as samples.")
        require_column(name, list(samples.columns), "The sample table")
    for name, wanted in keep.items():
        column = as_labels(samples[name])
        values = match_labels(wanted, column)
        note_dropped(samples.index[~column.isin(values)], "sample", f"Their {name} is not {' or '.join(values)}.")
        samples = samples[column.isin(values)]
    columns = {name: _typed(samples[name], name in needs, name == subtypes, options.decimal) for name in samples}
    samples = pd.DataFrame(columns, index=samples.index)
    for name in needs:
        note_dropped(samples.index[samples[name].isna()], "sample", f"Their value of {name} is missing.")
        samples = samples[samples[name].notna()]
    if len(samples) < fewest:
        asked = examples(dict.fromkeys([*keep, *needs])) or "their names"
        raise InputError(f"Too few samples are left for any network: {len(samples)}. Check {asked}.")
    if subtypes:
        note(f"{subtypes}: {_tally(samples[subtypes])}.")
    if options.priors and "sample_type" not in (*keep, *options.covariates):
        _refuse_mix(samples)
    return samples


def _refuse_mix(samples: pd.DataFrame) -> None:
    types = samples.get("sample_type", pd.Series()).dropna().astype(str)
    normal = types.str.contains(r"(?i)normal|non.?tumou?r")
    if normal.any() and types[~normal].str.contains(r"(?i)tumou?r|cancer|metasta").any():
        raise InputError(
            f"The samples mix tumours and normals ({_tally(types)}), and pooling them manufactures correlations. "
            f"Choose one with keep: {{sample_type: {types[~normal].iloc[0]}}}, adjust with covariates: [sample_type], "
            "or list both types under keep to pool them all the same."
        )


def _as_named(cells: pd.DataFrame, names: Collection[str]) -> pd.DataFrame:
    """Give columns the names by which the parameters ask for them."""
    found = {name: column for name in names if (column := find_column(name, cells)) != name}
    for name, column in found.items():
        note(f"{name} is the column {column}.")
    cells = cells.assign(**{name: cells[column] for name, column in found.items()})
    return cells.drop(columns=[column for column in found.values() if column not in names])


def _join_column(samples: pd.DataFrame, cells: pd.DataFrame, asked: str | None) -> tuple[str, dict[str, str]]:
    """Return the sheet's column that accounts for most samples, and each sample's value in it."""
    if asked:
        require_column(asked, list(cells.columns))
    columns, usual = [asked] if asked else list(cells.columns), asked or default_key(cells)
    fits = {name: match_samples(samples.index, cells[name].dropna(), per_patient=True) for name in columns}
    for name in columns:
        if name in samples and not fits[name] and cells[name].is_unique:
            fits[name] = samples[name][samples[name].isin(cells[name].dropna())].to_dict()
    if not any(fits.values()):  # each table may have its own heading for the patients
        patients = patients_of(samples)
        for name in [asked] if asked else filter(PATIENT_COLUMN.fullmatch, columns):
            fits[name] = patients[patients.isin(cells[name].dropna())].to_dict()
    key = max(fits, key=lambda name: (len(fits[name]), len(set(fits[name].values())), name == usual))
    if not fits[key]:
        raise _no_overlap("expression table", samples.index, "sample table", cells[key].dropna())
    if key != usual and all(map(str.isdigit, fits[key])):  # row numbers and ages fit them too
        raise InputError(f"The samples are numbered, and fit the column {key} best. Name theirs in sample_column.")
    return key, fits[key]


def _typed(column: pd.Series, needed: bool, label: bool, decimal: str | None) -> pd.Series:
    if label:
        return as_labels(column)
    try:
        column = as_numbers(column, decimal)
    except InputError:
        if needed:
            raise
    if not needed or pd.api.types.is_numeric_dtype(column):
        return column
    text = as_labels(column)
    words = text.dropna()[lambda cells: ~cells.map(NUMBER.fullmatch).astype(bool)]
    if 0 < 4 * words.nunique() < text.nunique():
        raise InputError(
            f"The column {column.name} holds numbers, but {words.iloc[0]!r} for {words.index[0]}. "
            "Correct it, or leave the cell empty."
        )
    return text


def _note_matches(found: dict[str, str], other: str) -> None:
    respelt = [f"{name} = {theirs}" for name, theirs in found.items() if name != theirs]
    how = f"{len(respelt):,} under another form of the name: {examples(respelt, 2)}." if respelt else "By name."
    note(f"Matched {counted(len(found), 'sample')} to {other}.", how)


def _no_overlap(first: str, names: Collection[str], second: str, others: Collection[str]) -> InputError:
    return InputError(
        f"No sample of the {first} ({examples(names, 3)}) is among those of the {second} ({examples(others, 3)}). "
        "Give them the same names, or check the orientation."
    )


def _tally(labels: pd.Series) -> str:
    return examples((f"{n:,} {label}" for label, n in labels.value_counts().items()), 10)
