"""The training and test samples of a study of subtypes."""

from dataclasses import replace
from typing import Any

import pandas as pd
from sklearn.model_selection import train_test_split

from ssnkit import io
from ssnkit.datasets import Cohort
from ssnkit.differential.rewiring import SMALLEST_GROUP
from ssnkit.errors import InputError, examples, warn
from ssnkit.sponge.effects import lost_centres


def split(first: Cohort, second: Cohort | None, parameters: Any) -> tuple[Cohort, Cohort]:
    """Test on the second cohort, or else on a stratified share of the first. Both keep the same subtypes."""
    labels = _labels(first, parameters.group)
    sizes = labels.value_counts() * (1 if second else 1 - parameters.test_share)
    levels = (
        io.match_labels(parameters.contrast, labels) if parameters.contrast else sizes.index[sizes >= SMALLEST_GROUP]
    )
    if len(levels) < 2:
        raise InputError(f"Fewer than two groups of {parameters.group} have {SMALLEST_GROUP} training samples.")
    if left_out := sorted(set(labels) - set(levels)):
        warn(f"Left out subtypes that are too small to test, or not in the contrast: {examples(left_out)}.")
    labels = labels[labels.isin(levels)]
    if second is None:
        parts = train_test_split(
            labels.index, test_size=parameters.test_share, stratify=labels, random_state=parameters.seed
        )
        return _rows(first, parts[0]), _rows(first, parts[1])
    if lost_centres(first.genes, second.genes):
        warn("The first cohort's genes come centred, and their means are lost. So the second is centred by itself.")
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
