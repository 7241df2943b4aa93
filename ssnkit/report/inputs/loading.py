"""From a study's parameters to its clean, matched tables."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from ssnkit.checks import drop_flat
from ssnkit.datasets.cohort import Cohort
from ssnkit.errors import InputError, examples
from ssnkit.io import identifiers
from ssnkit.notes import note, note_dropped
from ssnkit.report.inputs import features, selection, sources
from ssnkit.report.inputs.account import Account
from ssnkit.report.inputs.hidden import Hidden, inspect
from ssnkit.report.inputs.models import CernaInputs, ExpressionInputs, listed
from ssnkit.report.inputs.prior import summed_prior


@dataclass(frozen=True)
class Inputs:
    cohort: Cohort
    """Tables with the same rows, and no gaps, repeats or constant features. `samples` may have no columns."""
    targets: pd.DataFrame | None
    """The summed prior (gene, mirna, score), in the cohort's own identifiers."""
    account: pd.DataFrame
    """What was read, matched, transformed and dropped: step, what, why."""
    files: dict[str, str]
    """The SHA-256 of each file that was read."""
    symbols: pd.Series
    """A unique name to show for each gene."""
    lncrnas: set[str]
    hidden: Hidden
    """The covariates and blocks that the tests must allow for, and the findings about the samples."""
    all_genes: pd.DataFrame
    """The cohort's genes with the constant ones, which count towards SWEET's weights."""


def load(
    parameters: ExpressionInputs, *, needs: Sequence[str] = (), labels: Sequence[str] = (), only: pd.Index | None = None
) -> Inputs:
    """Read and prepare a study's input.

    `needs` are columns of the sample table that every sample must have a value in, as are the parameters'
    `covariates`, if any. `labels` are those that hold groups, and become text. `only` limits the samples, before
    anything is filtered or imputed.
    """
    account = Account()
    covariates = list(getattr(parameters, "covariates", None) or ())
    needs = list(dict.fromkeys([*needs, *labels, *covariates]))
    cohort, sheets = _read(parameters, account)
    genes, mirnas, samples = _matched(cohort, sheets, parameters, needs, account)
    with account.step("Samples"):
        samples = selection.chosen(samples, parameters.keep, needs, labels, parameters.decimal)
        if isinstance(parameters, CernaInputs) and "sample_type" not in (*parameters.keep, *covariates):
            selection.refuse_mix(samples)
        if only is not None:
            samples = samples[samples.index.isin(only)]
            note(f"Kept {len(samples)} samples.", "Training and test samples are prepared apart.")

    gene_of = {}
    if parameters.gene_map:
        with account.step("Read"):
            gene_of = features.gene_of(features.read_map(parameters.gene_map))
        account.add_file(parameters.gene_map)
    read = cohort

    def prepare(kept: pd.Index, steps: Account) -> list[pd.DataFrame]:
        shipped = not parameters.genes
        with steps.step("Genes", parameters.genes):
            transform = features.settled_transform(read.genes, parameters.transform, shipped=shipped)
            tables = [features.prepared(genes.loc[kept], parameters, transform, "gene", gene_of)]
        if isinstance(parameters, CernaInputs) and mirnas is not None:
            with steps.step("miRNAs", parameters.mirnas):
                transform = features.settled_transform(read.mirnas, parameters.mirna_transform, shipped=shipped)
                tables.append(features.prepared(mirnas.loc[kept], parameters, transform, "miRNA"))
        return tables

    tables = prepare(samples.index, steps := Account())
    with account.step("Samples"):
        hidden = inspect(parameters, tables, samples)
        note_dropped(samples.index.drop(hidden.samples), "sample", "They are gross outliers, or repeat a patient.")
    if len(hidden.samples) < len(samples):  # those that are left out have no say in filtering and imputing
        tables = prepare(hidden.samples, steps := Account())
    account.rows += steps.rows
    with account.step("Genes", parameters.genes):
        cohort = replace(cohort, genes=drop_flat(tables[0]), samples=samples.loc[hidden.samples])
    if isinstance(parameters, CernaInputs) and mirnas is not None:
        with account.step("miRNAs", parameters.mirnas):
            varying = drop_flat(tables[1], "miRNAs")
        targets = summed_prior(parameters, cohort, varying.columns, gene_of, account)
        cohort = replace(cohort, mirnas=varying, targets=targets)
    for name in parameters.paths():  # such as gene sets, which the notebook reads
        if not any(read.startswith(name) for read in account.files):
            account.add_file(name)
    with account.step("Result"):
        note(f"{sources.size(cohort)}.")
    names = cohort.genes.columns
    return Inputs(
        cohort,
        cohort.targets,
        account.table(),
        account.files,
        identifiers.display_names(names),
        identifiers.lncrnas(names),
        hidden,
        tables[0],
    )


def load_second(parameters: Any, first: Inputs, *, labels: Sequence[str] = ()) -> Inputs | None:
    """Read a ceRNA study's second cohort, if it has one, in the same way. It needs no prior."""
    if (second := parameters.second()) is None:
        return None
    inputs = load(second, labels=labels)
    if len(twice := inputs.cohort.genes.index.intersection(first.cohort.genes.index)):
        raise InputError(
            f"A second cohort must be new, but both have the samples {examples(twice)}. Remove or rename them."
        )
    return replace(inputs, account=inputs.account[inputs.account.step != "Prior"])


def _read(parameters: ExpressionInputs, account: Account) -> tuple[Cohort, dict[str, pd.DataFrame]]:
    parameters.check_source()  # again, as model_copy checks nothing
    if not (parameters.cohort or parameters.genes) and (parameters.samples or getattr(parameters, "targets", None)):
        raise InputError("The other files need their expression data: give genes or cohort.")
    sheets = sources.read_sheets(parameters, account)
    if parameters.genes:
        cohort = sources.own_cohort(parameters, sheets, account)
    else:
        name = parameters.cohort or parameters.example
        cohort = sources.shipped_cohort(name, account, with_mirnas=isinstance(parameters, CernaInputs))
    for name in listed(parameters.samples):
        if name not in sheets:
            sheets[name] = sources.read_sheet(name, account, list(cohort.genes.index))
    return cohort, sheets


def _matched(
    cohort: Cohort, sheets: dict[str, pd.DataFrame], parameters: ExpressionInputs, needs: list[str], account: Account
) -> tuple[pd.DataFrame, pd.DataFrame | None, pd.DataFrame]:
    genes, mirnas = cohort.genes, cohort.mirnas
    if parameters.genes:
        with account.step("Samples", parameters.genes):
            genes = selection.one_row_each(genes, parameters.collapse)
        if mirnas is not None:
            with account.step("Samples", getattr(parameters, "mirnas", None)):
                genes, mirnas = selection.paired(genes, selection.one_row_each(mirnas, parameters.collapse))
    samples = pd.DataFrame(index=genes.index) if cohort.samples is None else cohort.samples
    for i, (name, cells) in enumerate(sheets.items()):
        key = parameters.sample_column if i == 0 or parameters.sample_column in cells else None
        with account.step("Samples", name):
            samples = selection.joined(samples, cells, key, [*needs, *parameters.keep])
    with account.step("Samples"):
        return genes, mirnas, selection.with_sample_type(samples)
