"""Samples that take no part in an analysis, and so can check it: a second cohort, or a part that is held out."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from ssnkit.cohort.account import FINDING, Account
from ssnkit.cohort.later import on_same_footing
from ssnkit.cohort.loading import load_cohort, match, prepare
from ssnkit.cohort.options import CohortOptions
from ssnkit.cohort.prepared import PreparedCohort
from ssnkit.columns import name_order
from ssnkit.differential.design import SMALLEST_GROUP
from ssnkit.errors import InputError, counted, examples
from ssnkit.io.identifiers import match_genes
from ssnkit.io.labels import match_labels
from ssnkit.io.mirnas import mirna_key
from ssnkit.notes import note, note_dropped


def load_second_cohort(first: PreparedCohort, options: Mapping[str, object] | None) -> PreparedCohort | None:
    """Load a cohort by `load_cohort`'s options, if there are any. It may share no sample with the first.

    Its genes and miRNAs take the first's names, since the two may use different kinds of identifier.
    """
    if options is None:
        return None
    second = load_cohort(**options)
    if len(twice := second.genes.index.intersection(first.genes.index)):
        raise InputError(
            f"A second cohort must be new, but both have the samples {examples(twice)}. Remove or rename them."
        )
    if not (same_genes := match_genes(first.genes.columns, second.genes.columns)):
        raise InputError(
            f"The second cohort's genes ({examples(second.genes, 3)}) are not the first's ({examples(first.genes, 3)})."
        )
    account = Account(list(second.account[second.account.step != "Prior"].itertuples(index=False, name=None)))
    with account.step("Result"):
        names = _renaming(same_genes, "gene")
        second = replace(second, genes=second.genes.rename(columns=names), symbols=second.symbols.rename(names))
        if first.mirna_names is not None and second.mirna_names is not None and second.mirnas is not None:
            species = CohortOptions.checked(options).species
            names = _renaming(_same_mirnas(first.mirna_names, second.mirna_names, species), "miRNA")
            mirnas, shown = second.mirnas.rename(columns=names), second.mirna_names.rename(names)
            second = replace(second, mirnas=mirnas, mirna_names=shown)
    return replace(second, account=account.table())


def _same_mirnas(first: pd.Series, second: pd.Series, species: str) -> dict[str, str]:
    """Return the second cohort's label for each miRNA of the first, given each cohort's mature names by label."""
    keys = second.map(lambda name: mirna_key(name, species)).drop_duplicates(keep=False)
    labels = dict(zip(keys, keys.index, strict=True))
    found = {own: own if own in second else labels.get(mirna_key(name, species)) for own, name in first.items()}
    return {own: other for own, other in found.items() if other is not None}


def _renaming(same: dict[str, str], noun: str) -> dict[str, str]:
    """Return the first cohort's name for each feature that the second spells otherwise, and that only one claims."""
    claims = Counter(same.values())
    names = {other: own for own, other in same.items() if other != own and claims[other] == 1}
    if names:
        example = " = ".join(next(iter(names.items())))
        note(f"Gave {counted(len(names), noun)} the first cohort's names, as in {example}.")
    return names


def load_training_and_test(
    options: Mapping[str, object], second: Mapping[str, object] | None, *, test_share: float, seed: int = 0
) -> tuple[PreparedCohort, PreparedCohort]:
    """Load two cohorts, or else split one within each group. Both keep only the groups that can be compared."""
    checked = CohortOptions.checked(options)
    matched = match(checked.model_copy(update={"contrast": None}))
    whole = prepare(matched)
    if test := load_second_cohort(whole, second and {**second, "contrast": None}):
        return comparable(whole, test, checked.contrast)
    groups = _groups(whole)
    by_name = groups.iloc[name_order(groups.index)]
    held_out = by_name.groupby(by_name).sample(frac=test_share, random_state=seed).index
    with matched.account.step(FINDING):
        left_out = matched.samples.index.drop(groups.index)
        note_dropped(left_out, "sample", "They are gross outliers, or repeat a patient.")
    with matched.account.step("Samples"):
        note(f"Held out {len(held_out)} samples as a test.", "Training and test samples are prepared apart.")
    training, test = (
        prepare(replace(matched, samples=matched.samples[matched.samples.index.isin(part)]))
        for part in (groups.index.drop(held_out), held_out)
    )
    test = replace(test, account=test.account[~test.account.what.isin(training.account.what)], sample_counts={})
    return comparable(replace(training, sample_counts=whole.sample_counts), test, checked.contrast)


def comparable(
    training: PreparedCohort, test: PreparedCohort, contrast: list | None
) -> tuple[PreparedCohort, PreparedCohort]:
    """Keep the groups of the contrast, or else those that are large enough, and put both cohorts on one footing."""
    groups, others = _groups(training), _groups(test)
    sizes = groups.value_counts()
    levels = sorted(match_labels(contrast, groups) if contrast else sizes.index[sizes >= SMALLEST_GROUP])
    if len(levels) < 2:
        raise InputError(f"Fewer than two groups of {groups.name} have {SMALLEST_GROUP} training samples.")
    if not others.isin(levels).any():
        raise InputError(
            f"The second cohort's groups ({examples(others.unique())}) are not the first's ({examples(levels)})."
        )
    account = Account(list(training.account.itertuples(index=False, name=None)))
    with account.step("Groups"):
        note_dropped(sorted(set(groups) - set(levels)), "group", "They are too small to test, or not in the contrast.")
        test = replace(test, genes=on_same_footing(training.genes, test.genes))
    training = replace(training.select(groups.index[groups.isin(levels)]), contrast=levels, account=account.table())
    return training, replace(test.select(others.index[others.isin(levels)]), contrast=levels)


def _groups(cohort: PreparedCohort) -> pd.Series:
    if cohort.groups is None:
        raise InputError("Training and test samples need a group.")
    return cohort.groups
