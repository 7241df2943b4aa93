"""`load_cohort`: read and match the tables, then prepare them for analysis."""

import inspect
from dataclasses import dataclass, replace

import pandas as pd

from ssnkit.checks import drop_flat, require_printable
from ssnkit.cohort import choosing, embedded, features, hidden, people, sources
from ssnkit.cohort.account import FINDING, Account
from ssnkit.cohort.options import CohortOptions
from ssnkit.cohort.prepared import PreparedCohort
from ssnkit.cohort.prior import mirna_names, summed_prior
from ssnkit.datasets.cohort import Cohort
from ssnkit.io.aliquots import replicates
from ssnkit.io.identifiers import display_names
from ssnkit.io.matching import match_samples
from ssnkit.io.samples import upright
from ssnkit.notes import note, quietly


def load_cohort(**options: object) -> PreparedCohort:
    """Turn files or tables into a cohort that is ready to analyse, just as a study does.

    The tables are read, and matched by sample name. Samples are chosen, genes are filtered, and the values are put on
    a log scale. Gross outliers, repeated patients and clear clusters of samples are found and dealt with.
    Wherever a file is asked for, a pandas table will do too, with its samples in rows. The miRNAs and their prior
    are loaded if `targets` is given.

    Parameters
    ----------
    {options}

    Returns
    -------
    PreparedCohort
        It has `.genes`, `.mirnas`, `.samples`, `.targets` and `.symbols`. Its `.account` says what was done and why,
        and its `.groups` and `.design` are the arguments of a test.

    Examples
    --------
    >>> import ssnkit
    >>> given = ssnkit.datasets.simulate_rewiring(n_genes=30)
    >>> cohort = ssnkit.load_cohort(genes=given.genes, samples=given.samples, group="group")
    >>> cohort.genes.shape, cohort.contrast
    ((53, 30), ['A', 'B'])
    >>> edges = ssnkit.differential_edges(ssnkit.lioness(cohort.genes), cohort.groups, **cohort.design)
    """
    return prepare(match(CohortOptions.checked(options)))


@dataclass(frozen=True)
class Matched:
    """Tables with the same samples in the same order, and with their values as they were read."""

    options: CohortOptions
    cohort: Cohort
    samples: pd.DataFrame
    """The rows of the samples that are to be used."""
    transforms: dict[str, str]
    gene_of: dict[str, str]
    account: Account
    names: set[str]
    """Of all samples and patients in the files."""
    n_read: int


def match(options: CohortOptions, *, fewest: int = 3) -> Matched:
    """Read the tables, and choose the samples that are in all of them and have what the analysis needs."""
    account = Account()
    turned = embedded.with_rows_as_sheet(options)
    read, sheets = sources.read(turned or options, account)
    options = _with_group(options, read.samples, [sheet.cells for sheet in sheets])
    needs = list(dict.fromkeys(filter(None, [options.group, options.blocks, *options.covariates])))
    asked = [*needs, *options.keep]
    if options.genes is not None:
        with account.step("Read"):
            tables = [sheet.cells for sheet in sheets]
            read = replace(read, genes=embedded.without_clinical(read.genes, tables, asked, own=bool(turned)))
    genes, mirnas = read.genes, read.mirnas
    if options.genes is not None:
        with account.step("Samples", options.genes):
            genes = choosing.one_row_each(genes, options.collapse)
        if mirnas is not None:
            with account.step("Samples", options.mirnas):
                genes, mirnas = choosing.in_both(genes, choosing.one_row_each(mirnas, options.collapse))
    samples = pd.DataFrame(index=genes.index) if read.samples is None else read.samples
    first = next((place for place, sheet in enumerate(sheets) if not sheet.of_cart), 0)
    for place, (source, cells, _) in enumerate(sheets):
        key = options.sample_column if place == first or options.sample_column in cells else None
        with account.step("Samples", source):
            samples = choosing.joined(samples, embedded.without_features(cells, genes, asked), key, asked, options.keep)
    with account.step("Samples"):
        listed = choosing.with_sample_type(samples)
        samples = choosing.chosen(listed, options, needs, fewest)
    described = listed.index[listed.filter(asked).notna().all(axis=1)].union(samples.index, sort=False)
    gene_of = {}
    if options.gene_map is not None:
        with account.step("Read"):
            gene_of = features.gene_of(features.read_map(options.gene_map))
        account.add_file(options.gene_map)
    with account.step("Genes", options.genes):
        as_read = read.genes[read.genes.index.isin(described)]
        transforms = {"gene": features.settled_transform(as_read, samples.index, options.transform, options, gene_of)}
    if read.mirnas is not None:
        with account.step("miRNAs", options.mirnas):
            as_read = _rows_of(read.mirnas, described)
            used = _rows_of(as_read, samples.index).index
            transforms["miRNA"] = features.settled_transform(as_read, used, options.mirna_transform, options)
    turned_sheets = [quietly(upright, sheet.cells, genes.index) for sheet in sheets]
    names = people.possible_names([read.genes, read.mirnas], turned_sheets, options.blocks)
    tables_read = replace(read, genes=genes, mirnas=mirnas)
    return Matched(options, tables_read, samples, transforms, gene_of, account, names, read.genes.index.nunique())


def prepare(matched: Matched) -> PreparedCohort:
    """Filter and transform the tables, look into the samples, and translate the prior."""
    options, cohort = matched.options, matched.cohort
    account = Account(list(matched.account.rows), dict(matched.account.files))
    tables, steps = transformed(matched, matched.samples.index)
    with account.step(FINDING):
        found = hidden.inspect(options, tables, matched.samples)
    if len(found.samples) < len(matched.samples):  # those that are left out have no say in filtering and imputing
        tables, steps = transformed(matched, found.samples)
    account.rows += steps.rows
    with account.step("Genes", options.genes):
        cohort = replace(cohort, genes=drop_flat(tables[0]), samples=matched.samples.loc[found.samples])
    if options.priors:
        with account.step("miRNAs", options.mirnas):
            cohort = replace(cohort, mirnas=drop_flat(tables[1], "miRNAs"))
        cohort = replace(cohort, targets=summed_prior(options, cohort, matched.gene_of, account))
    names = None if cohort.mirnas is None else mirna_names(cohort.mirnas.columns, options, account)
    with account.step("Result"):
        for table in tables:
            require_printable([*table.index, *table.columns])
        require_printable([] if found.groups is None else found.groups.unique())
        note(f"{sources.size(cohort)}.")
    return PreparedCohort(
        **vars(cohort),
        symbols=display_names(cohort.genes.columns),
        mirna_names=names,
        account=account.table(),
        files=account.files,
        people=people.mentioned(matched.names, account.table(), matched.samples.columns),
        transforms=matched.transforms,
        sample_counts={"read": matched.n_read, "chosen": len(matched.samples), "kept": len(found.samples)},
        groups=found.groups,
        contrast=found.contrast,
        covariates=found.covariates,
        blocks=found.blocks,
        clusters=found.clusters,
        constant_genes=tables[0].drop(columns=cohort.genes.columns),
    )


def _with_group(options: CohortOptions, shipped: pd.DataFrame | None, sheets: list[pd.DataFrame]) -> CohortOptions:
    if options.group != "auto":
        return options
    headings = [name for cells in sheets for name in (*cells, *cells.iloc[:, 0])]  # a table may yet be turned round
    is_needed = options.contrast or "group" in headings or (shipped is not None and "group" in shipped)
    return options.model_copy(update={"group": "group" if is_needed else None})


def _rows_of(table: pd.DataFrame, samples: pd.Index) -> pd.DataFrame:
    """Return the rows of these samples, as they were read: with any repeats, and under the table's own names."""
    names = table.index.difference(replicates(table.index.unique()), sort=False)
    return table[table.index.isin(match_samples(samples, names).values())]


def transformed(matched: Matched, samples: pd.Index) -> tuple[list[pd.DataFrame], Account]:
    options, transforms, steps = matched.options, matched.transforms, Account()
    with steps.step("Genes", options.genes):
        genes = matched.cohort.genes.loc[samples]
        tables = [features.prepared(genes, options, transforms["gene"], "gene", matched.gene_of)]
    if matched.cohort.mirnas is not None:
        with steps.step("miRNAs", options.mirnas):
            tables.append(features.prepared(matched.cohort.mirnas.loc[samples], options, transforms["miRNA"], "miRNA"))
    return tables, steps


def _describe_options() -> None:
    """Let help() and JupyterLab show each option, from the one place where it is defined."""
    defaults = CohortOptions.defaults()
    keywords = [inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=defaults[name]) for name in defaults]
    vars(load_cohort)["__signature__"] = inspect.signature(load_cohort).replace(parameters=keywords)
    listed = "\n".join(f"{name}\n    {CohortOptions.model_fields[name].description}" for name in defaults)
    load_cohort.__doc__ = str(inspect.getdoc(load_cohort)).replace("{options}", listed)


_describe_options()
