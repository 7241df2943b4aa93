"""Priors: which miRNAs may bind which genes."""

import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from ssnkit.errors import InputError, counted, examples
from ssnkit.io.expression import as_matrix
from ssnkit.io.files import Source, reading, require_column
from ssnkit.io.identifiers import MIRNA, excel_dates
from ssnkit.io.mirnas import DEFAULT_SPECIES, find_species, read_families
from ssnkit.io.numbers import NUMBER, mostly_text, to_numbers
from ssnkit.io.sheet import Sheet
from ssnkit.io.tables import plain_name, read_table, tidy_cells
from ssnkit.notes import note, note_dropped

# Usual column names, in lower case and without signs; the first that is there is taken.
GENE = ["gene", "targetgene", "genesymbol", "genename", "targetsymbol", "symbol", "target", "mrna", "geneid"]
REGULATOR = ["mirna", "mirnaname", "maturemirnaid", "microrna", "mirfamily", "mirnafamily", "mirnaid", "regulator"]
SCORE = ["score", "totalnumconservedsites"]
ORGANISM = ["speciesid", "speciesmirna", "speciestargetgene"]


def read_targets(
    path: Source,
    *,
    species: str = DEFAULT_SPECIES,
    families: str | Path | None = None,
    gene_column: str | None = None,
    mirna_column: str | None = None,
    score_column: str | None = None,
    decimal: str | None = None,
) -> pd.DataFrame:
    r"""Read a prior: which miRNAs are predicted, or known, to bind which genes.

    A pair that is listed again keeps its highest score, and scores 1 if the file has none. TargetScan's pairs score
    their number of sites.

    Parameters
    ----------
    path
        A matrix of genes and miRNAs, or a list of pairs such as miRTarBase's or TargetScan's; a file or a DataFrame.
    species
        The one species to keep, such as "human" or "mouse". "any" keeps every row.
    families
        TargetScan's miR_Family_Info.txt. Its lists name families, and need this file to expand them.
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
    members = None if families is None else read_families(families, species=species)
    with reading(path) as file:
        found = read_table(file, likely=lambda table: True)
        named = gene_column or mirna_column or score_column
        if not named and _is_matrix(found):
            pairs = _melted(as_matrix(found.cells() if isinstance(found, Sheet) else found, decimal=decimal))
        else:
            cells = _of_species(_cells(found), species)
            pairs = _listed(cells, gene_column, mirna_column, score_column, decimal)
        pairs = _positive(_own_mirnas(_expanded(pairs, members), species))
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
    scores = np.nan_to_num(matrix.to_numpy())
    rows, columns = np.nonzero(scores)
    return pd.DataFrame({"gene": matrix.index[rows], "mirna": matrix.columns[columns], "score": scores[rows, columns]})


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
    cells = cells[~blank]
    pairs = pd.DataFrame({"gene": cells[gene], "mirna": cells[mirna], "score": 1.0})
    if score and len(cells):
        pairs["score"] = to_numbers(cells[[score]].set_axis(cells[gene] + " / " + cells[mirna]), decimal)[:, 0]
    elif _usual(names, ["utrstart"]) and (transcript := _usual(names, ["transcriptid"])):  # a row per site
        pairs["score"] = pairs.groupby(["gene", "mirna", cells[transcript]])["score"].transform("sum")
    pairs.attrs["families"] = "family" in mirna.lower()
    return pairs


def _expanded(pairs: pd.DataFrame, members: pd.DataFrame | None) -> pd.DataFrame:
    """Replace each family, named or given by its seed, with its members."""
    family = pairs["mirna"].str.contains("/", regex=False) | pairs.attrs.pop("families", False)
    if members is None:
        if family.any():
            raise InputError(
                f"It lists miRNA families ({examples(pairs['mirna'][family].unique(), 3)}). "
                "Give TargetScan's miR_Family_Info.txt as families, to expand them."
            )
        return pairs
    lookup = members.melt("mirna", ["family", "seed"], value_name="key").drop_duplicates(["key", "mirna"])
    # In a list of single miRNAs, miR-21-5p means itself, though a family may bear its name.
    known = pairs["mirna"].isin(lookup["key"]) & family.any()
    note_dropped(pairs["mirna"][family & ~known].unique(), "family name", "The family file does not list them.")
    grown = pairs[known].rename(columns={"mirna": "key"}).merge(lookup, on="key")[list(pairs.columns)]
    return pd.concat([pairs[~family & ~known], grown], ignore_index=True)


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
