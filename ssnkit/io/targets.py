"""Priors: which miRNAs may bind which genes."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from ssnkit.errors import InputError, counted, examples
from ssnkit.io.expression import SUMMARY, as_matrix
from ssnkit.io.families import expanded
from ssnkit.io.files import Source, reading, require_column
from ssnkit.io.identifiers import MIRNA, excel_dates, gene_parts
from ssnkit.io.mirnas import DEFAULT_SPECIES, family_table, find_species, merged_names
from ssnkit.io.numbers import NUMBER, mostly_text, to_numbers
from ssnkit.io.sheet import Sheet
from ssnkit.io.tables import plain_name, read_table, tidy_cells
from ssnkit.notes import note, note_dropped

# Usual column names, in lower case and without signs; the first that is there is taken.
GENE = ["gene", "targetgene", "genesymbol", "genename", "targetsymbol", "symbol", "target", "mrna", "geneid"]
REGULATOR = ["mirna", "mirnaname", "maturemirnaid", "microrna", "mirfamily", "mirnafamily", "mirnaid", "regulator"]
SCORE = ["score", "totalnumconservedsites"]
ORGANISM = ["speciesid", "speciesmirna", "speciestargetgene"]
VERDICT = ["supporttype", "positivenegative"]  # miRTarBase's and TarBase's


def read_targets(
    path: Source,
    *,
    species: str = DEFAULT_SPECIES,
    families: str | Path | Callable[[], str] | None = None,
    gene_column: str | None = None,
    mirna_column: str | None = None,
    score_column: str | None = None,
    decimal: str | None = None,
) -> pd.DataFrame:
    r"""Read a prior: which miRNAs are predicted, or known, to bind which genes.

    A pair that is listed again keeps its highest score, and scores 1 if the file has none. TargetScan's pairs score
    their number of sites. Rows that refute a pair, as some of miRTarBase's and TarBase's do, are left out. A cell may
    list several miRNAs, or several genes.

    Parameters
    ----------
    path
        A matrix of genes and miRNAs, or a list of pairs such as miRTarBase's or TargetScan's; a file or a DataFrame.
    species
        The one species to keep, such as "human" or "mouse". "any" keeps every row.
    families
        TargetScan's miR_Family_Info.txt. Its lists name families, and need this file to expand them. A function that
        returns the file's path is called only for such a list.
    gene_column, mirna_column, score_column
        The names of unusual columns. Those of a list without a header are "1", "2", ...
    decimal
        The decimal mark, "." or ",". It settles numbers such as 1,234, and is needed only for those.

    Returns
    -------
    DataFrame
        One row for each pair with a positive score: `gene`, `mirna` and `score`.

    Examples
    --------
    >>> from pathlib import Path
    >>> from ssnkit import io
    >>> _ = Path("prior.csv").write_text("miRNA,Target Gene\nhsa-miR-21-5p,PTEN\nhsa-miR-34a-5p,MYC\n")
    >>> io.read_targets("prior.csv").to_numpy().tolist()
    [['MYC', 'hsa-miR-34a-5p', 1.0], ['PTEN', 'hsa-miR-21-5p', 1.0]]
    """
    with reading(path) as file:
        found = read_table(file, likely=lambda table: True)
        named = gene_column or mirna_column or score_column
        if not named and _is_matrix(found):
            pairs = _melted(as_matrix(found.cells() if isinstance(found, Sheet) else found, decimal=decimal))
        else:
            cells = _of_species(_cells(found), species)
            pairs = _listed(cells, gene_column, mirna_column, score_column, decimal)
        pairs = _positive(_own_mirnas(_expanded(pairs, families, species), species))
    return pairs.groupby(["gene", "mirna"], as_index=False)["score"].max()


def _is_matrix(found: Sheet | pd.DataFrame) -> bool:
    names = found.names if isinstance(found, Sheet) else list(found.columns)
    rows = found.head if isinstance(found, Sheet) else found.head(100).astype(str).to_numpy().tolist()
    repeats = len({row[0] for row in rows}) < 0.9 * len(rows)
    if repeats or _usual(names[1:], GENE + REGULATOR) or all(NUMBER.fullmatch(name) for name in names[1:]):
        return False
    return len(names) > 2 and not any(
        mostly_text([row[i] for row in rows if len(row) > i]) for i in (1, -1 % len(names))
    )


def _melted(matrix: pd.DataFrame) -> pd.DataFrame:
    if _mirna_share(matrix.index) > _mirna_share(matrix.columns):
        matrix = matrix.T
    totals = [name for side in matrix.axes for name in side if SUMMARY.fullmatch(name)]
    note_dropped(totals, "row", "They are totals, not genes or miRNAs.")
    matrix = matrix.drop(index=totals, columns=totals, errors="ignore")
    scores = matrix.fillna(0).to_numpy()
    rows, columns = np.nonzero(scores)
    pairs = {"gene": matrix.index[rows], "mirna": matrix.columns[columns], "score": scores[rows, columns]}
    return _one_pair_each(pd.DataFrame(pairs))


def _cells(found: Sheet | pd.DataFrame) -> pd.DataFrame:
    table = found.cells() if isinstance(found, Sheet) else found
    if any(MIRNA.match(name) and re.search(r"\d", name) for name in table.columns):  # the first pair, not a header
        table = pd.DataFrame(np.vstack([table.columns, table.to_numpy(dtype=object)])).rename(columns=lambda i: i + 1)
    return tidy_cells(table)


def _of_species(cells: pd.DataFrame, species: str) -> pd.DataFrame:
    for kind in ORGANISM if species != "any" else []:
        if column := _usual(cells.columns, [kind]):
            own = find_species(species).named_in(cells[column])
            cells = _keep_species(cells, own, cells[column], species)
    return cells


def _listed(
    cells: pd.DataFrame, gene: str | None, mirna: str | None, score: str | None, decimal: str | None
) -> pd.DataFrame:
    names = list(cells.columns)
    mirna = mirna or _usual(names, REGULATOR) or next((n for n in names if _mirna_share(cells[n][:100]) > 0.5), None)
    rest = [name for name in names if name not in (mirna, score, _usual(names, SCORE))]
    gene = gene or _usual(rest, GENE) or (rest[0] if len(rest) == 1 or rest[:1] in (["1"], ["2"]) else None)
    if gene is None or mirna is None:
        raise InputError(f"Say which is the gene_column and which the mirna_column, among: {examples(names, 12)}.")
    score = score or _usual(names, SCORE)
    for name in filter(None, (gene, mirna, score)):
        require_column(name, names)
        if names.count(name) > 1:
            raise InputError(f"Two columns are called {name!r}. Rename one.")
    blank = cells[[gene, mirna]].isin(["", "NA", "NULL"]).any(axis=1)  # "nan" and "na" are genes of the fly
    if blank.any():
        note(f"Left out {counted(blank.sum(), 'row')} of the prior.", "They lack a gene or a miRNA.")
    cells = _unrefuted(cells[~blank], gene, mirna)
    pairs = pd.DataFrame({"gene": cells[gene], "mirna": cells[mirna], "score": 1.0})
    if score and len(cells):
        pairs["score"] = to_numbers(cells[[score]].set_axis(cells[gene] + " / " + cells[mirna]), decimal)[:, 0]
        if zeros := int((pairs["score"] == 0).sum()):
            note(f"Left out {counted(zeros, 'row')} of the prior.", f"Their {score} is 0. score_column names another.")
    elif _usual(names, ["utrstart"]) and (transcript := _usual(names, ["transcriptid"])):  # a row per site
        pairs["score"] = pairs.groupby(["gene", "mirna", cells[transcript]])["score"].transform("sum")
    pairs = _one_pair_each(pairs)
    pairs.attrs["families"] = "family" in mirna.lower()
    return pairs


def _unrefuted(cells: pd.DataFrame, gene: str, mirna: str) -> pd.DataFrame:
    """A prior lists candidates, so one experiment that supports a pair is enough, whatever others found."""
    verdict = _usual(cells.columns, VERDICT)
    if verdict is None:
        return cells
    refuted = cells[verdict].str.match(r"(?i)non.?functional|negative")
    if refuted.any():
        disputed = cells.loc[refuted, [gene, mirna]].merge(cells.loc[~refuted, [gene, mirna]]).drop_duplicates()
        why = f"By {verdict}, they refute their pair."
        if len(disputed):
            why += f" Other rows support {len(disputed):,} of these pairs, which stay."
        note(f"Left out {counted(refuted.sum(), 'row')} of the prior.", why)
    return cells[~refuted]


def _one_pair_each(pairs: pd.DataFrame) -> pd.DataFrame:
    """Give a row of its own to each name in a cell that lists several."""
    genes = {cell: names for cell in pairs["gene"].unique() if (names := _genes_in(cell)) != [cell]}
    mirnas = {cell: names for cell in pairs["mirna"].unique() if (names := _mirnas_in(cell)) != [cell]}
    if not genes and not mirnas:
        return pairs
    lists = pairs.assign(
        gene=[genes.get(cell, [cell]) for cell in pairs["gene"]],
        mirna=[mirnas.get(cell, [cell]) for cell in pairs["mirna"]],
    )
    if (both := (lists["gene"].map(len) > 1) & (lists["mirna"].map(len) > 1)).any():
        gene, mirna, _ = pairs[both].iloc[0]
        raise InputError(
            f"A row lists several genes ({gene}) and several miRNAs ({mirna}), so it is unclear which go together. "
            "Give each gene, or each miRNA, a row of its own."
        )
    note(f"Split the prior's lists of names, such as {next(iter(genes | mirnas))[:60]!r}.", "Each name gives a pair.")
    return lists.explode("gene").explode("mirna").dropna(subset=["gene", "mirna"]).reset_index(drop=True)


def _genes_in(cell: str) -> list[str]:
    entries = [entry.strip() for entry in re.split(r"[,;]|///", cell)]
    # A bar may also join two names of one gene.
    single = [entry.split("|") if entry in gene_parts(entry).values() else [entry] for entry in entries]
    return [name.strip() for names in single for name in names if name.strip()]


def _mirnas_in(cell: str) -> list[str]:
    names: list[str] = []
    for entry in filter(None, re.split(r"\s*(?:[,;|]|///)\s*|\s+(?=\w+-|MIMAT)", cell)):
        # A family's name has no species, so with one, the slashes join single miRNAs.
        start = MIRNA.match(entry)
        names += merged_names(entry) if start and (start[1] or start[0].startswith("MIMAT")) else [entry]
    return names


def _expanded(pairs: pd.DataFrame, families: str | Path | Callable[[], str] | None, species: str) -> pd.DataFrame:
    only_families = pairs.attrs.pop("families", False)
    # In a list of single miRNAs, miR-21-5p means itself, though a family may bear its name.
    listed = [name for name in pairs["mirna"].unique() if only_families or "/" in name]
    if not listed:
        return pairs
    if families is None:
        raise InputError(
            f"It lists miRNA families ({examples(listed, 3)}). "
            "Give TargetScan's miR_Family_Info.txt as families, to expand them."
        )
    members = family_table(families() if callable(families) else families, species)
    return expanded(pairs, members, only_families=only_families)


def _own_mirnas(pairs: pd.DataFrame, species: str) -> pd.DataFrame:
    if species == "any" or pairs.empty:
        return pairs
    own = find_species(species).prefix
    prefixes = {name: ((match := MIRNA.match(name)) and match[1]) or own for name in pairs["mirna"].unique()}
    prefix = pairs["mirna"].map(prefixes).str.lower()
    return _keep_species(pairs, prefix == own, prefix, species)


def _keep_species(table: pd.DataFrame, own: pd.Series, found: pd.Series, species: str) -> pd.DataFrame:
    others = examples(found[~own].value_counts().index, 3)
    if not own.any():
        raise InputError(f"It has no rows for the species {species}, only for {others}. Set species.")
    if not own.all():
        note(f"Left out {counted((~own).sum(), 'row')} of the prior, for {others}.", f"The species is {species}.")
    return table[own]


def _positive(pairs: pd.DataFrame) -> pd.DataFrame:
    if (wrong := (pairs["score"] < 0) | np.isinf(pairs["score"])).any():
        gene, mirna, score = pairs[wrong].iloc[0]
        raise InputError(f"{gene} and {mirna} score {score:g}. Scores must be finite, and zero or more.")
    if unscored := int(pairs["score"].isna().sum()):
        note(f"Left out {counted(unscored, 'row')} of the prior.", "Their score is missing.")
    pairs = pairs[pairs["score"] > 0]
    if pairs.empty:
        raise InputError("It holds no pair of a gene and a miRNA with a positive score.")
    genes = pd.Index(pairs["gene"].unique())
    dates = genes[excel_dates(genes)]
    note_dropped(dates, "target gene", "A spreadsheet turned their names into dates.")
    return pairs[~pairs["gene"].isin(dates)]


def _usual(names: Iterable[str], usual: list[str]) -> str | None:
    plain = {plain_name(name): name for name in names}
    return next((plain[name] for name in usual if name in plain), None)


def _mirna_share(names: Iterable[str]) -> float:
    return float(np.mean([bool(MIRNA.match(name)) for name in names] or [False]))
