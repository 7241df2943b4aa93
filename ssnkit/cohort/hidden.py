"""What can be found out about the samples unasked: gross outliers, repeated patients and clear clusters."""

from dataclasses import dataclass

import pandas as pd

from ssnkit.clusters import sample_clusters
from ssnkit.cohort.options import CohortOptions
from ssnkit.covariates import is_categorical
from ssnkit.differential.design import SMALLEST_GROUP, is_trend
from ssnkit.errors import InputError, counted, examples, joined
from ssnkit.io.labels import match_labels
from ssnkit.io.matching import patients_of
from ssnkit.io.tables import as_text
from ssnkit.notes import note, quietly
from ssnkit.screening import note_left_out, screen

PAIRED_SHARE = 2 / 3
"""A paired test passes over unmatched samples, so it is chosen only if this share of the samples is matched."""
EVEN = 1.2
"""A cluster is shared evenly if its share of one group is at most this many times its share of another."""


@dataclass
class Found:
    """The samples to analyse, and what a test of them must allow for. `PreparedCohort` explains each field."""

    samples: pd.Index
    covariates: pd.DataFrame | None
    groups: pd.Series | None = None
    contrast: list[str] | None = None
    blocks: pd.Series | None = None
    clusters: pd.Series | None = None


def inspect(options: CohortOptions, tables: list[pd.DataFrame], sheet: pd.DataFrame) -> Found:
    named, group = options.covariates, options.group
    patients = sheet[options.blocks] if options.blocks else _unadjusted_patients(sheet, named, group)
    outliers = screen(tables, groups=sheet.filter([*named, group, "sample_type"]), blocks=patients)
    found = Found(sheet.index.drop(_left_out(outliers, options)), sheet[named] if named else None)
    if options.priors:
        _for_cerna(found, options, tables, sheet, patients)
    if group:
        found.groups, found.contrast = outcome(sheet[group].loc[found.samples], options.contrast)
        tested = found.groups if found.contrast is None else found.groups[found.groups.isin(found.contrast)]
        if not options.priors:
            found.blocks = patients if options.blocks else _as_blocks(patients, tested)
            if (clusters := _clusters(found, options, tables, patients)) is not None:
                _adjust_within_groups(found, clusters.loc[tested.index], tested)
    if found.covariates is not None:
        found.covariates = found.covariates.loc[found.samples]
    return found


def outcome(column: pd.Series, contrast: list | None) -> tuple[pd.Series, list[str] | None]:
    """Return each sample's group as text, and the groups to compare; or, for a trend, the numbers and None."""
    if contrast is None and is_trend(column):
        return column, None
    labels = as_text(column)
    return labels, sorted(labels.unique()) if contrast is None else match_labels(contrast, labels)


def _left_out(outliers: pd.Index, options: CohortOptions) -> pd.Index:
    if not options.keep_outliers:
        note_left_out(outliers)
        return outliers
    if len(outliers):
        what = f"The analysis includes gross outliers, which can fake edges or hide them: {examples(outliers, 20)}."
        note(what, "The published methods take every sample, and so does keep_outliers.")
    return outliers[:0]


def _unadjusted_patients(sheet: pd.DataFrame, covariates: list[str], group: str | None) -> pd.Series | None:
    """Each sample's patient, if some patient repeats and no covariate stands for the patients."""
    patients = patients_of(sheet.drop(columns=[group], errors="ignore"))
    if patients.is_unique:
        return None
    categories = [sheet[name] for name in covariates if is_categorical(sheet[name])]
    return None if any(patients.groupby(column).nunique().max() == 1 for column in categories) else patients


def _as_blocks(patients: pd.Series | None, groups: pd.Series) -> pd.Series | None:
    if patients is None or (patients := patients.loc[groups.index]).is_unique:
        return None
    opening = f"The {len(patients):,} samples come from {counted(patients.nunique(), 'patient')}"
    if (groups.groupby(patients).transform("nunique") > 1).mean() >= PAIRED_SHARE:
        note(f"{opening}, so the tests compare samples within each patient.")
        return patients
    units = (patients + ", " + as_text(groups)).rename(patients.name)
    if units.is_unique:
        note(f"{opening}. Too few are matched for a paired test, so the groups count as separate.")
        return None
    note(f"{opening}, so the tests count each patient once in a group.")
    return units


def _for_cerna(
    found: Found, options: CohortOptions, tables: list[pd.DataFrame], sheet: pd.DataFrame, patients: pd.Series | None
) -> None:
    types = options.keep.get("sample_type")
    pooled_on_purpose = isinstance(types, list) and len(types) > 1 and "sample_type" not in options.covariates
    clusters = None if pooled_on_purpose else _clusters(found, options, tables, patients)
    if clusters is not None:
        found.covariates = pd.concat([found.covariates, clusters.rename("(cluster)")], axis=1)
    if patients is not None:
        _one_sample_each(found, sheet, patients)
    if clusters is not None:
        _note_adjusted(found, clusters.loc[found.samples])


def _one_sample_each(found: Found, sheet: pd.DataFrame, patients: pd.Series) -> None:
    """SPONGE has no blocks. A patient's tumour and normal both stay, if the analysis tells them apart."""
    kinds = pd.concat([pd.DataFrame(found.covariates), sheet.filter(["sample_type"])], axis=1)
    kinds = [column for _, column in kinds.items() if is_categorical(column)]
    repeated = pd.concat([patients, *kinds], axis=1).loc[found.samples].sort_index().duplicated()
    if len(extra := repeated.index[repeated]):
        found.samples = found.samples.drop(extra)
        why = "A patient who counts twice gives false edges, so each keeps their first sample."
        note(f"Left out {counted(len(extra), 'sample')} of repeated patients.", why)


def _clusters(
    found: Found, options: CohortOptions, tables: list[pd.DataFrame], patients: pd.Series | None
) -> pd.Series | None:
    """Each sample's cluster, if there are several and they are to be adjusted for."""
    kept = [table.loc[found.samples] for table in tables]
    clusters = quietly(sample_clusters, *kept, covariates=found.covariates, blocks=patients)
    if clusters.nunique() == 1:
        return None
    if not options.adjust_clusters:
        note(_in_words(clusters), "They are pooled, since adjust_clusters is false.")
        return None
    return clusters


def _in_words(clusters: pd.Series) -> str:
    sizes = joined(f"{size:,}" for size in clusters.value_counts())
    return f"The samples fall into clear clusters (of {sizes}), as tissues or batches do."


def _note_adjusted(found: Found, clusters: pd.Series, where: str = "") -> None:
    found.clusters = clusters
    note(
        _in_words(clusters),
        f"Pooling them can give false edges, so the analysis adjusts for them{where}. "
        "To turn this off, set adjust_clusters to false.",
    )


def _adjust_within_groups(found: Found, clusters: pd.Series, groups: pd.Series) -> None:
    """Add indicators that are centred within each group, so that they take nothing from the groups' own difference."""
    trend, columns = found.contrast is None, {}
    for group, own in clusters.groupby(groups * 0 if trend else groups):
        size = len(own) if found.blocks is None else found.blocks.loc[own.index].nunique()
        if size >= SMALLEST_GROUP > size - own.nunique() + 1:
            raise InputError(
                f"{_in_words(clusters)} Pooling them can give false edges, and the group {group} is too small to "
                "adjust for them. Choose samples of one kind with keep, or set adjust_clusters: false."
            )
        for cluster in own.value_counts().index[1:]:
            member = own == cluster
            columns[f"({cluster} in {group})"] = (member - member.mean()).reindex(found.samples, fill_value=0.0)
    if not columns:  # the clusters are the groups
        return
    shares = pd.crosstab(clusters, groups, normalize="columns")
    if not trend and (shares.max(axis=1) <= EVEN * shares.min(axis=1)).all():
        note(_in_words(clusters), "The groups share them evenly, so they are not adjusted for.")
        return
    found.covariates = pd.concat([found.covariates, pd.DataFrame(columns)], axis=1)
    _note_adjusted(found, clusters, "" if trend else " within each group")
