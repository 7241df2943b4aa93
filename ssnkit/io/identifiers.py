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


def gene_parts(name: str) -> dict[str, str]:
    """Return a gene's names by their kind. "TP53 (7157)", "TP53|7157" and "ENSG00000141510|TP53" have two each."""
    both = re.fullmatch(r"([^|]+?) *\| *([^|]+)", name) or re.fullmatch(r"(\S+) \((\S+)\)", name)
    if re.search(r" \(\d\)$", name) and both and _symbol_of().get(both[2]) != both[1]:
        both = None  # "MYC (2)" numbers a copy, whereas "A2M (2)" gives the Entrez identifier
    if both and "_PAR_Y" not in name:  # the copy on Y must not compete with the gene for its symbol
        parts = {gene_kind(part): without_version(part) for part in both.groups()}
        if len(parts) == 2:
            return {kind: part for kind, part in parts.items() if part not in ("?", "NA")}
    return {gene_kind(name): without_version(name)}


def is_gene(name: str) -> bool:
    """Tell whether a name is an Ensembl identifier, an Affymetrix or Illumina probe, or a human or mouse symbol."""
    parts = [name.partition("|")[0], *gene_parts(name).values()]
    return any(re.match(r"ENS[A-Z]*\d{6}|ILMN_\d|.*_at$", part) or part.upper() in _all_symbols() for part in parts)


def symbols(genes: Iterable[str]) -> pd.Series:
    """Translate gene identifiers to human gene symbols.

    Parameters
    ----------
    genes
        Ensembl identifiers, with or without a version, or Entrez identifiers as text. "TP53|7157", "TP53 (7157)" and
        "ENSG00000141510|TP53" are TP53.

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
    return pd.Series([_symbol(gene) for gene in genes], index=genes, name="symbol")


def display_names(genes: Iterable[str]) -> pd.Series:
    """Return a unique name for each gene: its symbol, with the identifier added where two genes share one."""
    names = symbols(genes)
    shared = names.duplicated(keep=False) & (names != names.index)
    return names.mask(shared, names + " (" + names.index + ")")


def gene_types(genes: Iterable[str]) -> pd.Series:
    """Return each gene's type in the gene table, or "unknown"."""
    table = _genes().drop_duplicates("symbol").set_index("symbol")
    return symbols(genes).map(table["type"]).fillna("unknown").rename("type")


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
    by_symbol = _unshared((_symbol(gene), gene) for gene in data)
    by_part = _unshared((part, gene) for gene in data for part in gene_parts(gene).values())
    found = {}
    for name in names:
        parts = gene_parts(name)
        identifiers = {kind: part for kind, part in parts.items() if kind != "symbol"}
        candidates = [*map(by_part.get, identifiers.values()), by_symbol.get(_symbol(name))]
        candidates.append(by_part.get(parts.get("symbol", "")))  # as it is written, which may be an older symbol
        fitting = (gene for gene in candidates if gene and _agree(identifiers, gene_parts(gene)))
        if gene := direct.get(name) or direct.get(without_version(name)) or next(fitting, None):
            found[name] = gene
    return found


def _agree(identifiers: dict[str, str], others: dict[str, str]) -> bool:
    return all(others.get(kind, identifier) == identifier for kind, identifier in identifiers.items())


def _unshared(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Return the gene of each name that only one gene has."""
    genes: dict[str, list[str]] = {}
    for name, gene in pairs:
        genes.setdefault(name, []).append(gene)
    return {name: found[0] for name, found in genes.items() if len(found) == 1}


def _symbol(gene: str) -> str:
    parts = gene_parts(gene)
    written = parts.pop("symbol", None) if len(parts) > 1 else None
    known = (_symbol_of()[part] for part in parts.values() if part in _symbol_of())
    return next(known, written or gene)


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
