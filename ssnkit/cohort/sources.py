"""Read a cohort's tables: a shipped cohort, or the user's own, turned so that samples are in rows."""

import re
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from ssnkit.cohort.account import Account, name_of
from ssnkit.cohort.joining import join_genes
from ssnkit.cohort.options import CohortOptions, as_list
from ssnkit.datasets import published, simulated
from ssnkit.datasets.cohort import Cohort
from ssnkit.errors import InputError, counted, examples
from ssnkit.io import geo
from ssnkit.io.expression import ORIENTATIONS, fixed_orientation, orient, read_matrix
from ssnkit.io.files import File, reading
from ssnkit.io.identifiers import MIRNA, is_gene
from ssnkit.io.matching import BARCODE, match_samples
from ssnkit.io.samples import is_cls, sample_cells
from ssnkit.notes import note


class SampleTable(NamedTuple):
    source: str | pd.DataFrame
    cells: pd.DataFrame
    of_cart: bool = False


def read(options: CohortOptions, account: Account) -> tuple[Cohort, list[SampleTable]]:
    """Return the expression tables, and the sample tables as text."""
    sources = as_list(options.samples)
    nameless = [source for source in sources if isinstance(source, str) and is_cls(File.named(source))]
    named = [source for source in sources if not (isinstance(source, str) and source in nameless)]
    sheets = [_sample_table(source, account) for source in named]
    if options.genes is None:
        cohort = _shipped(str(options.cohort), account, with_mirnas=bool(options.priors))
    else:
        cohort = _own(as_list(options.genes), options, sheets, account)
    return cohort, sheets + [_sample_table(source, account, list(cohort.genes.index)) for source in nameless]


def size(cohort: Cohort) -> str:
    mirnas = "" if cohort.mirnas is None else f", {counted(cohort.mirnas.shape[1], 'miRNA')}"
    return f"{counted(len(cohort.genes), 'sample')}, {counted(cohort.genes.shape[1], 'gene')}{mirnas}"


def _shipped(name: str, account: Account, *, with_mirnas: bool) -> Cohort:
    if name.startswith("simulated"):
        cohort, why = getattr(simulated, name)(), "A simulated cohort."
    else:
        cohort, why = published.by_name(name), "Published data."
        account.add_published(name)
    if with_mirnas and cohort.mirnas is None:
        raise InputError(
            f"The cohort {name} has no miRNAs. Choose liver, breast_train, breast_test or simulated_cerna."
        )
    cohort = cohort if with_mirnas else replace(cohort, mirnas=None, targets=None)
    with account.step("Read"):
        note(f"{name}: {size(cohort)}.", why)
    return cohort


def _sample_table(source: str | pd.DataFrame, account: Account, order: list[str] | None = None) -> SampleTable:
    with account.step("Read"), reading(source) as file:
        cells = sample_cells(file, order)
        columns = examples(cells.columns, 8)
        note(f"{name_of(source)}: {counted(len(cells), 'row')} about samples, with the columns {columns}.")
    account.add_file(source)
    return SampleTable(source, cells)


def _own(
    sources: list[str | pd.DataFrame], options: CohortOptions, sheets: list[SampleTable], account: Account
) -> Cohort:
    """Read the expression tables. A sample table that comes with the genes is added to `sheets`."""
    known = [cell for sheet in sheets for _, column in sheet.cells.items() for cell in column.dropna().unique()]
    parts = [_Matrix.read(source, "genes", options, account) for source in sources]
    of_mirnas = None if options.mirnas is None else _Matrix.read(options.mirnas, "mirnas", options, account)
    if of_mirnas:  # its samples, whichever side they are on
        known += [name for side in of_mirnas.values.axes for name in side]
    genes = _genes(parts, known, options, account)
    mirnas = of_mirnas.turned(options.mirna_orientation, list(genes.index), options, account) if of_mirnas else None
    for part in parts:
        if part.carries_samples and part.source not in [name_of(sheet.source) for sheet in sheets]:
            sheets.append(_sample_table(part.source, account)._replace(of_cart=part.is_cart))
    sheets.sort(key=lambda sheet: not sheet.of_cart)  # it names the patients, by whom clinical tables are joined
    if isinstance(sources[0], str):
        return Cohort(File.named(sources[0]).path.absolute().name.partition(".")[0], genes, mirnas)
    if len(sources) == 1:
        genes.attrs = sources[0].attrs  # the library sizes behind log-CPM values
    return Cohort("own", genes, mirnas)


def _genes(parts: list["_Matrix"], known: list[str], options: CohortOptions, account: Account) -> pd.DataFrame:
    first, *later = parts
    their_names = [name for part in later for side in part.values.axes for name in side]
    genes = first.turned(options.orientation, known + their_names, options, account)
    if not later:
        return genes
    tables = [genes, *(part.turned(options.orientation, list(genes.index), options, account) for part in later)]
    names = [part.source if isinstance(part.source, str) else f"table {i}" for i, part in enumerate(parts, 1)]
    with account.step("Read"):
        return join_genes(dict(zip(names, tables, strict=True)), options.transform)


class _Matrix(NamedTuple):
    """An expression table as it is laid out, before it is known on which side the samples are."""

    source: str | pd.DataFrame
    values: pd.DataFrame
    fixed: str | None
    carries_samples: bool
    is_cart: bool

    @classmethod
    def read(cls, source: str | pd.DataFrame, wanted: str, options: CohortOptions, account: Account) -> "_Matrix":
        id_column = options.id_column if wanted == "genes" else None
        with account.step("Read"), reading(source, wanted) as file:
            values = read_matrix(file, id_column=id_column, decimal=options.decimal)
            fixed = "samples_in_columns" if file.members else fixed_orientation(file)
            is_cart = bool(file.members) and file.format != "folder"
            matrix = cls(source, values, fixed, is_cart or file.format == "h5ad" or geo.is_series(file), is_cart)
        account.add_file(source)
        if file.members:
            account.add_members(str(source), file)
        return matrix

    def turned(self, asked: str, known: list[str], options: CohortOptions, account: Account) -> pd.DataFrame:
        with account.step("Read", self.source):
            if asked != "auto":
                orientation, why = asked, "As the parameters say."
            elif self.fixed:
                orientation, why = self.fixed, "As the format has it."
            else:
                orientation, why = _settle(self.values, known, in_memory=not isinstance(self.source, str))
            table = orient(self.values, orientation, drop_dates=options.drop_dates)
            samples = f"{counted(len(table), 'sample')} in {orientation.removeprefix('samples_in_')}"
            note(f"{name_of(self.source)}: {samples}, {counted(table.shape[1], 'feature')}.", why)
        return table


def _settle(matrix: pd.DataFrame, known: list[str], *, in_memory: bool) -> tuple[str, str]:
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
    if in_memory:
        return "samples_in_rows", "As in all of the library's tables."
    raise InputError(
        f"Are the samples its columns ({examples(sides[0], 3)}) or its rows ({examples(sides[1], 3)})? No other file "
        "settles it. Set orientation (for miRNAs, mirna_orientation) to samples_in_columns or samples_in_rows."
    )


def _looks_like_sample(name: str) -> int:
    if BARCODE.fullmatch(name) or re.fullmatch(r"(GSM|[SED]R[RSX])\d+|GTEX[-.].*", name):
        return 1
    return -1 if MIRNA.match(name) or is_gene(name) else 0
