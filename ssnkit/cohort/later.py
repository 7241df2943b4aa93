"""Samples that arrive after an analysis, and are judged by its cohort."""

from collections.abc import Mapping

import pandas as pd

from ssnkit.cohort import features
from ssnkit.cohort.account import Account
from ssnkit.cohort.loading import match
from ssnkit.cohort.options import CohortOptions
from ssnkit.errors import InputError, examples
from ssnkit.io.identifiers import match_genes
from ssnkit.notes import note

FAR = 1.5
"""A sample, or a cohort's mean, is far off if the median gene is so many SDs from its mean. About 0.7 is usual."""
FEWEST_TO_CENTRE = 10


def load_later_genes(first: pd.DataFrame, options: Mapping[str, object]) -> pd.DataFrame:
    """Return the new samples' expression of those genes of `first` that they have, under the same names and scale.

    Nothing is filtered or left out by the new samples' own values, so a single patient will do.
    """
    matched = match(CohortOptions.checked({"min_share": 0, **options}), fewest=1)
    with Account().step("Genes", matched.options.genes):
        read, transform = matched.cohort.genes.loc[matched.samples.index], matched.transforms["gene"]
        new = features.prepared(read, matched.options, transform, "gene", matched.gene_of, keep_constant=True)
    own = match_genes(first.columns, new.columns)
    if not own:
        raise InputError(f"The new genes ({examples(new.columns, 3)}) are not the study's ({examples(first, 3)}).")
    new = on_same_footing(first, new[list(own.values())].set_axis(list(own), axis=1))
    far = _distance(first, new) > FAR
    if far.all():
        raise InputError(
            "The new samples are not on the scale of the study's. Give the same kind of values, or at least "
            f"{FEWEST_TO_CENTRE} samples, which can be centred."
        )
    if far.any():
        note(f"These samples are unlike any of the study's, so distrust their scores: {examples(new.index[far], 20)}.")
    return new


def on_same_footing(first: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    """Move the new genes' means to the first cohort's, if they are far off, as on another platform."""
    if len(new) < FEWEST_TO_CENTRE or not _distance(first, new.mean().to_frame().T).iloc[0] > FAR:
        return new
    note(
        "Centred the new samples on the training cohort's means.",
        "Their own means are far off, as on another scale. This assumes a like mix of patients in both.",
    )
    return new - new.mean() + first.mean().reindex(new.columns, fill_value=0)


def _distance(first: pd.DataFrame, new: pd.DataFrame) -> pd.Series:
    return ((new - first.mean()) / first.std()).abs().median(axis=1)
