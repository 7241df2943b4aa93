"""Names of genes and miRNAs, and how one kind of name meets another."""

import re
from collections.abc import Iterable
from datetime import date, timedelta
from functools import cache

import numpy as np
import pandas as pd

from ssnkit import shipped

MIRNA = re.compile(r"(?i)(?:([a-z]{3,4}\d?)[-._])?(?:mir|let|lin|bantam)(?:[-._]\w|\d|$)|MIMAT\d+")
"""Matches the start of a miRNA's name; the group is its species."""
_MONTH = r"(jan|feb|mar|mär|mrz|apr|ma[iy]|jun|jul|aug|sept?|o[ck]t|nov|de[cz])"
DATE = re.compile(
    rf"(?i)\d\d?[-/. ]+{_MONTH}[a-z]*\.?([-/. ]+\d+)?|{_MONTH}[-/ ]\d\d"
    r"|(\d{4}-\d\d-\d\d|\d\d?[/.]\d\d?[/.](\d\d){1,2})([ T][\d:]+)?"
)


def gene_table() -> pd.DataFrame:
    """Return the table of human genes that comes with the kit.

    Returns
    -------
    DataFrame
        Each gene's `ensembl` identifier (missing for a few), `symbol`, `entrez` identifier and `type`
        ("protein-coding", "lncRNA", ...), all as text.

    Examples
    --------
    >>> from ssnkit import io
    >>> io.gene_table().set_index("symbol").loc["TP53"].tolist()
    ['ENSG00000141510', '7157', 'protein-coding']
    """
    return _genes().copy()


def without_version(name: str) -> str:
    """Drop the version of an Ensembl or RefSeq identifier. Other names, such as AC004556.1, keep their dot."""
    return re.sub(r"^(ENS[A-Z]*\d{6,}|[NX][MR]_\d+)\.\d+(_\d+)?(?=$|_PAR_Y)", r"\1", name)


def gene_kind(name: str) -> str:
    return "ensembl" if re.match(r"ENS[A-Z]*G\d{6}", name) else "entrez" if name.isdigit() else "symbol"


def is_gene(name: str) -> bool:
    """Tell whether a name is an Ensembl identifier, an Affymetrix or Illumina probe, or a human or mouse symbol."""
    return bool(re.match(r"ENS[A-Z]*\d{6}|ILMN_\d|.*_at$", name)) or name.partition("|")[0].upper() in _all_symbols()


def symbols(genes: Iterable[str]) -> pd.Series:
    """Translate gene identifiers to human gene symbols.

    Parameters
    ----------
    genes
        Ensembl identifiers, with or without a version, or Entrez identifiers as text. TCGA's "TP53|7157" is TP53.

    Returns
    -------
    Series
        Each gene's symbol, or its own name where none is known, indexed by the names given.

    Examples
    --------
    >>> from ssnkit import io
    >>> io.symbols(["ENSG00000141510.17", "5728", "unknown"]).tolist()
    ['TP53', 'PTEN', 'unknown']
    """
    genes = list(genes)
    found = [_symbol_of().get(without_version(re.sub(r"^.*\|(?=\d+$)", "", gene)), gene) for gene in genes]
    return pd.Series(found, index=genes, name="symbol")


def display_names(genes: Iterable[str]) -> pd.Series:
    """Return a unique name for each gene: its symbol, with the identifier added where two genes share one."""
    names = symbols(genes)
    shared = names.duplicated(keep=False) & (names != names.index)
    return names.mask(shared, names + " (" + names.index + ")")


def lncrnas(genes: Iterable[str]) -> set[str]:
    names = symbols(genes)
    table = _genes()
    return set(names.index[names.isin(table["symbol"][table["type"] == "lncRNA"])])


def match_genes(names: Iterable[str], data: Iterable[str]) -> dict[str, str]:
    """Find named genes in the data, even where the two use different kinds of identifier.

    Names meet as they are, whatever their version, or through the symbol where the two are of different kinds. Two
    Ensembl genes that share a symbol never stand in for each other, and that symbol meets neither.

    Parameters
    ----------
    names
        The genes to look for.
    data
        The data's genes, such as the columns of an expression table.

    Returns
    -------
    dict
        The data's gene for each name that was found.

    Examples
    --------
    >>> from ssnkit import io
    >>> io.match_genes(["TP53", "MYC"], ["ENSG00000141510.17", "ENSG00000171862.11"])
    {'TP53': 'ENSG00000141510.17'}
    """
    data = list(data)
    direct = {without_version(gene): gene for gene in data} | {gene: gene for gene in data}
    by_symbol = {symbol: gene for gene, symbol in symbols(data).drop_duplicates(keep=False).items()}
    found = {}
    for name, symbol in symbols(names).items():
        other = by_symbol.get(symbol)
        translated = other if other and (gene_kind(other) != gene_kind(name) or "|" in other) else None
        if gene := direct.get(name) or direct.get(without_version(name)) or translated:
            found[name] = gene
    return found


def excel_dates(names: pd.Index) -> np.ndarray:
    """Mark names that a spreadsheet made of symbols such as SEPT2: dates, or their serial numbers among symbols."""
    digits = np.array([name.isdigit() for name in names])
    dates = np.array([bool(DATE.fullmatch(name)) for name in names])
    if digits.mean() < 0.5:
        for i in np.flatnonzero(digits):
            day = date(1899, 12, 30) + timedelta(min(int(names[i]), 10**5))
            dates[i] = 2000 <= day.year < 2040 and day.month in (2, 3, 4, 9, 10, 11, 12) and day.day <= 15
    return dates


@cache
def _genes() -> pd.DataFrame:
    path = shipped.path("data", "human_genes.tsv.gz")
    return pd.read_csv(path, sep="\t", dtype=str, keep_default_na=False, na_values=[""])


@cache
def _symbol_of() -> dict[str, str]:
    long = _genes().melt("symbol", ["ensembl", "entrez"]).dropna()
    return dict(zip(long["value"].tolist(), long["symbol"].tolist(), strict=True))


@cache
def _all_symbols() -> frozenset[str]:
    return frozenset(_genes()["symbol"].str.upper())
