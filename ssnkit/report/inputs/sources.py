"""Get a study's tables: a shipped cohort, or the user's files turned so that samples are in rows."""

import re
from dataclasses import replace

import pandas as pd

from ssnkit.datasets import published
from ssnkit.datasets.cohort import Cohort
from ssnkit.errors import InputError, counted, examples
from ssnkit.io import geo
from ssnkit.io.expression import ORIENTATIONS, fixed_orientation, orient, read_matrix
from ssnkit.io.files import File, reading
from ssnkit.io.identifiers import MIRNA, is_gene
from ssnkit.io.matching import BARCODE, match_samples
from ssnkit.io.samples import is_cls, sample_cells
from ssnkit.notes import note
from ssnkit.report.inputs.account import Account
from ssnkit.report.inputs.models import CernaInputs, ExpressionInputs, listed


def shipped_cohort(name: str, account: Account, *, with_mirnas: bool) -> Cohort:
    if name.startswith("simulated"):
        from ssnkit.datasets import simulated

        cohort = getattr(simulated, name)()
    else:
        cohort = published.by_name(name)
        account.add_published(name)
    if with_mirnas and cohort.mirnas is None:
        raise InputError(
            f"The cohort {name} has no miRNAs. Choose liver, breast_train, breast_test or simulated_cerna."
        )
    cohort = cohort if with_mirnas else replace(cohort, mirnas=None, targets=None)
    with account.step("Read"):
        note(f"{name}: {size(cohort)}.", "A simulated cohort." if name.startswith("simulated") else "Published data.")
    return cohort


def read_sheets(parameters: ExpressionInputs, account: Account) -> dict[str, pd.DataFrame]:
    """Read the sample tables that name their samples: all but CLS files."""
    return {name: read_sheet(name, account) for name in listed(parameters.samples) if not is_cls(File.named(name))}


def read_sheet(name: str, account: Account, order: list[str] | None = None) -> pd.DataFrame:
    with account.step("Read"), reading(name) as file:
        cells = sample_cells(file, order)
        note(f"{name}: {counted(len(cells), 'row')} about samples, with the columns {examples(cells.columns, 8)}.")
    account.add_file(name)
    return cells


def own_cohort(parameters: ExpressionInputs, sheets: dict[str, pd.DataFrame], account: Account) -> Cohort:
    """Read the expression files. A sample table inside the genes' file is added to `sheets`."""
    path = str(parameters.genes)
    known = [cell for cells in sheets.values() for name in cells for cell in cells[name].dropna().unique()]
    if isinstance(parameters, CernaInputs) and parameters.orientation == "auto":
        with account.step("Read"), reading(str(parameters.mirnas)) as file:  # its samples, whichever side they are on
            known += [name for side in read_matrix(file, decimal=parameters.decimal).axes for name in side]
    genes, carries_samples = _read(path, parameters.orientation, parameters.id_column, known, parameters, account)
    if carries_samples and path not in sheets:
        sheets[path] = read_sheet(path, account)
    mirnas = None
    if isinstance(parameters, CernaInputs):
        known = list(genes.index)
        mirnas, _ = _read(str(parameters.mirnas), parameters.mirna_orientation, None, known, parameters, account)
    return Cohort(File.named(path).path.name.partition(".")[0], genes, mirnas)


def size(cohort: Cohort) -> str:
    mirnas = "" if cohort.mirnas is None else f", {counted(cohort.mirnas.shape[1], 'miRNA')}"
    return f"{counted(len(cohort.genes), 'sample')}, {counted(cohort.genes.shape[1], 'gene')}{mirnas}"


def _read(
    name: str, asked: str, id_column: str | None, known: list[str], parameters: ExpressionInputs, account: Account
) -> tuple[pd.DataFrame, bool]:
    with account.step("Read"), reading(name) as file:
        matrix = read_matrix(file, id_column=id_column, decimal=parameters.decimal)
        if asked != "auto":
            orientation, why = asked, "As the parameters say."
        elif fixed := fixed_orientation(file):
            orientation, why = fixed, "As the format has it."
        else:
            orientation, why = _settle(matrix, known)
        table = orient(matrix, orientation, drop_dates=parameters.drop_dates)
        where = orientation.removeprefix("samples_in_")
        note(f"{name}: {counted(len(table), 'sample')} in {where}, {counted(table.shape[1], 'feature')}.", why)
        carries_samples = file.format == "h5ad" or geo.is_series(file)
    account.add_file(name)
    return table, carries_samples


def _settle(matrix: pd.DataFrame, known: list[str]) -> tuple[str, str]:
    """Find the samples by their names in other files; failing that, by what the names on each side look like."""
    sides = [list(matrix.columns), list(matrix.index)]
    # Row numbers and numeric gene identifiers meet any column of numbers, so words are heard first.
    for evidence in ([name for name in known if not name.isdigit()], known):
        met = [len(match_samples(side, evidence, per_patient=True)) / len(side) for side in sides]
        if max(met) > 2 * min(met):
            return ORIENTATIONS[met[1] > met[0]], "The same sample names stand in the study's other files."
    looks = [sum(map(_looks_like_sample, side[:500])) / len(side[:500]) for side in sides]
    if abs(looks[0] - looks[1]) > 0.3:
        return ORIENTATIONS[looks[1] > looks[0]], "Judged by the names of samples and features."
    raise InputError(
        f"Are the samples its columns ({examples(sides[0], 3)}) or its rows ({examples(sides[1], 3)})? No other file "
        "settles it. Set orientation (for miRNAs, mirna_orientation) to samples_in_columns or samples_in_rows."
    )


def _looks_like_sample(name: str) -> int:
    if BARCODE.fullmatch(name) or re.fullmatch(r"(GSM|[SED]R[RSX])\d+|GTEX[-.].*", name):
        return 1
    return -1 if MIRNA.match(name) or is_gene(name) else 0
