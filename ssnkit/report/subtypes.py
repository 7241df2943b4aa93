"""The training and test samples of a study of subtypes."""

from dataclasses import replace
from typing import Any

import pandas as pd

from ssnkit import io
from ssnkit.datasets import Cohort
from ssnkit.differential.design import SMALLEST_GROUP
from ssnkit.errors import InputError, examples
from ssnkit.notes import note
from ssnkit.report import inputs
from ssnkit.sponge.effects import lost_centres


def load(parameters: Any) -> tuple[inputs.Inputs, inputs.Inputs]:
    """Read the two cohorts; or else split one by subtype, and filter and impute each part by itself."""
    group = [parameters.group]
    first = inputs.load(parameters, labels=group)
    if second := inputs.load_second(parameters, first, labels=group):
        return first, second
    labels = _labels(first.cohort, parameters.group)
    held_out = labels.groupby(labels).sample(frac=parameters.test_share, random_state=parameters.seed).index
    training, test = (
        inputs.load(parameters, labels=group, only=part) for part in (labels.index.drop(held_out), held_out)
    )
    training.hidden.left_out[:0] = first.hidden.left_out
    return training, replace(test, account=test.account[~test.account.what.isin(training.account.what)])


def matched(first: Cohort, second: Cohort, parameters: Any) -> tuple[Cohort, Cohort]:
    """Keep the subtypes that can be tested, in both cohorts."""
    labels = _labels(first, parameters.group)
    sizes = labels.value_counts()
    levels = (
        io.match_labels(parameters.contrast, labels) if parameters.contrast else sizes.index[sizes >= SMALLEST_GROUP]
    )
    if len(levels) < 2:
        raise InputError(f"Fewer than two groups of {parameters.group} have {SMALLEST_GROUP} training samples.")
    if left_out := sorted(set(labels) - set(levels)):
        note(f"Left out subtypes that are too small to test, or not in the contrast: {examples(left_out)}.")
    labels = labels[labels.isin(levels)]
    if lost_centres(first.genes, second.genes):
        note("The first cohort's genes come centred, and their means are lost. So the second is centred by itself.")
        second = replace(second, genes=second.genes - second.genes.mean())
    others = _labels(second, parameters.group)
    if not others.isin(levels).any():
        raise InputError(
            f"The second cohort's groups ({examples(others.unique())}) are not the first's ({examples(levels)})."
        )
    return _rows(first, labels.index), _rows(second, others.index[others.isin(levels)])


def _labels(cohort: Cohort, group: str) -> pd.Series:
    assert cohort.samples is not None
    return cohort.samples[group]


def _rows(cohort: Cohort, samples: pd.Index) -> Cohort:
    kept = cohort.genes.index.isin(samples)
    return replace(cohort, **{name: getattr(cohort, name)[kept] for name in ("genes", "mirnas", "samples")})
