"""What a study finds out about its samples by itself: gross outliers, repeated patients and clear clusters."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from ssnkit.clusters import sample_clusters
from ssnkit.covariates import is_categorical
from ssnkit.differential.design import SMALLEST_GROUP, is_trend
from ssnkit.errors import InputError, counted, examples
from ssnkit.io.labels import match_labels
from ssnkit.io.matching import patients_of
from ssnkit.io.tables import as_text
from ssnkit.notes import quietly
from ssnkit.report.inputs.models import CernaInputs
from ssnkit.screening import screen

PAIRED_SHARE = 2 / 3
"""A paired test passes over unmatched samples, so it is chosen only if this share of the samples is matched."""
EVEN = 1.2
"""A cluster is shared evenly if its share of one group is at most this many times its share of another."""


@dataclass
class Hidden:
    """The samples that a study analyses, and what its tests must allow for."""

    samples: pd.Index
    covariates: pd.DataFrame | None = None
    """The study's own covariates, and any clusters."""
    blocks: pd.Series | None = None
    clusters: pd.Series | None = None
    """Each sample's cluster, if the study adjusts for them."""
    left_out: list[str] = field(default_factory=list)
    findings: list[str] = field(default_factory=list)
    """Sentences for the report: on the samples that are left out, and on all else."""


def inspect(parameters: Any, tables: list[pd.DataFrame], sheet: pd.DataFrame) -> Hidden:
    named = list(getattr(parameters, "covariates", ()))
    hidden = Hidden(sheet.index, sheet[named] if named else None)
    group, asked = getattr(parameters, "group", None), getattr(parameters, "blocks", None)
    patients = sheet[asked] if asked else _unadjusted_patients(sheet, named, group)
    _screen(hidden, parameters, tables, sheet.filter([*named, group, "sample_type"]), patients)
    if isinstance(parameters, CernaInputs):
        types = parameters.keep.get("sample_type")
        pooled = isinstance(types, list) and len(types) > 1 and "sample_type" not in named  # on purpose
        if (clusters := None if pooled else _clusters(hidden, parameters, tables, patients)) is not None:
            hidden.covariates = pd.concat([hidden.covariates, clusters.rename("(cluster)")], axis=1)
        _one_sample_each(hidden, sheet, patients)
        if clusters is not None:
            _say_adjusted(hidden, clusters.loc[hidden.samples])
    elif group:
        outcome = _compared(sheet[group].loc[hidden.samples], parameters.contrast)
        hidden.blocks = patients if asked else _as_blocks(hidden, patients, outcome)
        if (clusters := _clusters(hidden, parameters, tables, patients)) is not None:
            _adjust_within_groups(hidden, clusters.loc[outcome.index], outcome)
    return hidden


def outlier_finding(names: Any) -> str:
    return (
        f"Left out of the tests as gross outliers, such as failed libraries: {examples(names, 20)}. "
        "The parameter keep_outliers keeps them."
    )


def _screen(hidden: Hidden, parameters: Any, tables: list[pd.DataFrame], groups: pd.DataFrame, patients: Any) -> None:
    found = screen(tables, groups=groups, blocks=patients)
    if found.empty:
        return
    if parameters.keep_outliers or getattr(parameters, "test", None) == "sponge":
        why = "keep_outliers is set" if parameters.keep_outliers else "The published rule takes every sample"
        hidden.findings.append(
            f"{why}, so the network includes gross outliers, which can fake edges or hide them: {examples(found, 20)}."
        )
    else:
        hidden.samples = hidden.samples.drop(found)
        hidden.left_out.append(outlier_finding(found))


def _unadjusted_patients(sheet: pd.DataFrame, covariates: list[str], group: str | None) -> pd.Series | None:
    """Each sample's patient, if some patient repeats and no covariate stands for the patients."""
    patients = patients_of(sheet.drop(columns=[group], errors="ignore"))
    if patients.is_unique:
        return None
    categories = [sheet[name] for name in covariates if is_categorical(sheet[name])]
    return None if any(patients.groupby(column).nunique().max() == 1 for column in categories) else patients


def _as_blocks(hidden: Hidden, patients: pd.Series | None, outcome: pd.Series) -> pd.Series | None:
    if patients is None or (patients := patients.loc[outcome.index]).is_unique:
        return None
    opening = f"The {len(patients):,} samples come from {counted(patients.nunique(), 'patient')}"
    if (outcome.groupby(patients).transform("nunique") > 1).mean() >= PAIRED_SHARE:
        hidden.findings.append(f"{opening}, so the tests compare samples within each patient.")
        return patients
    units = (patients + ", " + as_text(outcome)).rename(patients.name)
    if units.is_unique:
        hidden.findings.append(f"{opening}. Too few are matched for a paired test, so the groups count as separate.")
        return None
    hidden.findings.append(f"{opening}, so the tests count each patient once in a group.")
    return units


def _one_sample_each(hidden: Hidden, sheet: pd.DataFrame, patients: pd.Series | None) -> None:
    """SPONGE has no blocks. A patient's tumour and normal both stay, if the study tells them apart."""
    if patients is None:
        return
    kinds = pd.concat([pd.DataFrame(hidden.covariates), sheet.filter(["sample_type"])], axis=1)
    kinds = [column for _, column in kinds.items() if is_categorical(column)]
    repeated = pd.concat([patients, *kinds], axis=1).loc[hidden.samples].sort_index().duplicated()
    if len(extra := repeated.index[repeated]):
        hidden.samples = hidden.samples.drop(extra)
        hidden.left_out.append(
            "A patient who counts twice gives false edges, so each keeps their first sample. "
            f"Left out: {counted(len(extra), 'sample')}."
        )


def _clusters(hidden: Hidden, parameters: Any, tables: list[pd.DataFrame], patients: Any) -> pd.Series | None:
    kept = [table.loc[hidden.samples] for table in tables]
    clusters = quietly(sample_clusters, *kept, covariates=hidden.covariates, blocks=patients)
    if clusters.nunique() > 1 and not parameters.adjust_clusters:
        hidden.findings.append(f"{_in_words(clusters)} They are pooled, since adjust_clusters is false.")
    return clusters if clusters.nunique() > 1 and parameters.adjust_clusters else None


def _in_words(clusters: pd.Series) -> str:
    *first, last = (f"{size:,}" for size in clusters.value_counts())
    return f"The samples fall into clear clusters (of {', '.join(first)} and {last}), as tissues or batches do."


def _say_adjusted(hidden: Hidden, clusters: pd.Series, where: str = "") -> None:
    hidden.clusters = clusters
    hidden.findings.append(
        f"{_in_words(clusters)} Pooling them can give false edges, so the analysis adjusts for them{where}. "
        "To turn this off, set adjust_clusters to false."
    )


def _compared(column: pd.Series, contrast: list | None) -> pd.Series:
    """The outcome of the samples that are tested: numbers for a trend, and otherwise text."""
    if contrast is None:
        return column if is_trend(column) else as_text(column)
    return as_text(column)[lambda labels: labels.isin(match_labels(contrast, labels))]


def _adjust_within_groups(hidden: Hidden, clusters: pd.Series, outcome: pd.Series) -> None:
    """Add indicators that are centred within each group, so that they take nothing from the groups' own difference."""
    columns = {}
    for group, own in clusters.groupby(outcome * 0 if is_trend(outcome) else outcome):
        size = len(own) if hidden.blocks is None else hidden.blocks.loc[own.index].nunique()
        if size >= SMALLEST_GROUP > size - own.nunique() + 1:
            raise InputError(
                f"{_in_words(clusters)} Pooling them can give false edges, and the group {group} is too small to "
                "adjust for them. Choose samples of one kind with keep, or set adjust_clusters: false."
            )
        for cluster in own.value_counts().index[1:]:
            member = own == cluster
            columns[f"({cluster} in {group})"] = (member - member.mean()).reindex(hidden.samples, fill_value=0.0)
    if not columns:  # the clusters are the groups
        return
    shares = pd.crosstab(clusters, outcome, normalize="columns")
    if not is_trend(outcome) and (shares.max(axis=1) <= EVEN * shares.min(axis=1)).all():
        hidden.findings.append(f"{_in_words(clusters)} The groups share them evenly, so they are not adjusted for.")
        return
    hidden.covariates = pd.concat([hidden.covariates, pd.DataFrame(columns)], axis=1)
    _say_adjusted(hidden, clusters, " within each group" if not is_trend(outcome) else "")
