"""Step B: how much of two genes' correlation their shared miRNAs explain."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ssnkit.checks import Table, positions, require_fit
from ssnkit.columns import pair_dots, unit
from ssnkit.fdr import benjamini_hochberg
from ssnkit.networks.layout import LabelledPairs, Listed, Rectangle, Tile, pair_labels
from ssnkit.notes import note
from ssnkit.parallel import Runner, Workers, one_blas_thread, slices
from ssnkit.sponge import mscor
from ssnkit.sponge.association import association_p
from ssnkit.sponge.candidates import locate
from ssnkit.sponge.paired import Expression, paired
from ssnkit.sponge.scope import MIN_COR, Scope
from ssnkit.sponge.sharing import as_bits


def interactions(
    genes: Table,
    mirnas: Table,
    regulators: pd.DataFrame,
    *,
    min_cor: float = MIN_COR,
    each_mirna: bool = False,
    among: Iterable[Hashable] | None = None,
    pairs: LabelledPairs | None = None,
    anchors: Iterable[Hashable] | None = None,
    covariates: pd.DataFrame | pd.Series | None = None,
    executor: Workers = None,
    progress: bool = False,
) -> pd.DataFrame:
    """Measure how much of two genes' correlation their shared miRNAs explain (step B of SPONGE).

    For each pair of genes with cor ≥ `min_cor` that share regulators, mscor = cor − pcor(a, b | shared miRNAs).

    Parameters
    ----------
    genes
        Gene expression as samples x genes, on a log scale.
    mirnas
        miRNA expression as samples x miRNAs. Samples are matched to those of `genes` by name.
    regulators
        Each gene's miRNAs (gene, mirna), as from `select_mirnas`.
    min_cor
        Pairs that correlate less than this are left out.
    each_mirna
        Give a row for each shared miRNA, and not one for all of them together.
    among
        Only pairs of these genes.
    pairs
        Only these pairs: a list of them, or a table with gene_a and gene_b.
    anchors
        Only pairs of one of these genes, which is `gene_a`, with any other gene; or with one of `among`.
    covariates
        Values for each sample, such as batch or tumour purity, that are regressed out of both tables first.
    executor, progress
        Where the work runs (a `concurrent.futures` executor or a Dask client; by default, a thread on each CPU), and
        whether to show a progress bar.

    Returns
    -------
    DataFrame
        A row for each pair, `gene_a` and `gene_b` (and each `mirna`, with `each_mirna`). `n_mirnas` counts the
        independent shared miRNAs. `cor` is the genes' correlation, `pcor` their partial correlation given those miRNAs,
        `mscor` the difference, and `se` its standard error. `p_shared` is the lowest false discovery rate of links at
        which some shared miRNA is linked to both genes.

    Examples
    --------
    >>> from ssnkit import datasets, sponge
    >>> cohort = datasets.simulate_regulation(n_genes=40, n_mirnas=12, n_candidates=4).cohort(100)
    >>> regulators = sponge.select_mirnas(cohort.genes, cohort.mirnas, cohort.targets)
    >>> pairs = sponge.interactions(cohort.genes, cohort.mirnas, regulators)
    >>> list(pairs.columns)
    ['gene_a', 'gene_b', 'n_mirnas', 'cor', 'pcor', 'mscor', 'se', 'p_shared']
    >>> round(float(pairs.mscor.max()), 1)
    0.5
    """
    data = paired(genes, mirnas, covariates)
    scan = Scan(data, regulators, Scope(min_cor, each_mirna, among, pairs, anchors))
    parts, count = [], 0
    for part in Runner(scan, executor=executor, progress=progress).map(Scan.pairs, scan.tiles, "Gene pairs"):
        parts.append(part)
        count += len(part.a)
        require_fit(14 * count, f"The first {count:,} pairs", "Call sponge.network(), which keeps only the edges.")
    note_undefined(sum(part.n_undefined for part in parts))
    return scan.table(parts)


@dataclass(frozen=True)
class Found:
    """The pairs of one tile, by position."""

    a: np.ndarray
    b: np.ndarray
    mirna: np.ndarray
    n_mirnas: np.ndarray
    statistics: np.ndarray
    n_undefined: int = 0

    def __getitem__(self, kept: np.ndarray) -> "Found":
        by_pair = self.a[kept], self.b[kept], self.mirna[kept], self.n_mirnas[kept]
        return Found(*by_pair, self.statistics[:, kept], self.n_undefined)

    def column(self, name: str) -> np.ndarray:
        return self.statistics[mscor.STATISTICS.index(name)]


class Scan:
    """What all tiles of gene pairs share."""

    def __init__(self, data: Expression, regulators: pd.DataFrame, scope: Scope) -> None:
        self.min_cor, self.each_mirna, self.n_samples = scope.min_cor, scope.each_mirna, data.n_samples
        self.measured = data.raw_genes.columns
        genes, mirnas, p_links = _links(data, regulators, scope)
        is_anchor, is_partner = scope.is_anchor(data), scope.is_partner(data)
        kept = (is_anchor | is_partner)[genes]
        # Anchors come first and partners last, so that the pairs to test form one rectangle.
        used_genes = np.unique(genes[kept])
        used_genes = used_genes[np.lexsort((is_partner[used_genes], ~is_anchor[used_genes]))]
        genes = pd.Index(used_genes).get_indexer(genes[kept])
        used_mirnas, mirnas = np.unique(mirnas[kept], return_inverse=True)
        self.genes, self.mirnas = data.genes.columns[used_genes], data.mirnas.columns[used_mirnas]
        self.bits = as_bits(genes, mirnas, len(self.genes), len(self.mirnas))
        self.p_link = np.ones((len(self.genes), len(self.mirnas)), dtype=np.float32)
        self.p_link[genes, mirnas] = p_links[kept]
        self.z = np.ascontiguousarray(unit(data.genes.to_numpy()[:, used_genes]).T)
        self.x = np.ascontiguousarray(unit(data.mirnas.to_numpy()[:, used_mirnas]).T)
        with one_blas_thread():
            self.gene_mirna, self.mirna_mirna = self.z @ self.x.T, self.x @ self.x.T
        self.kurtosis = data.kurtosis
        if scope.pairs is None:
            self.tiles = self._rectangles(is_anchor[used_genes].sum(), is_partner[used_genes].sum())
        else:
            self.tiles = self.listed(scope.pairs)

    def pairs(self, tile: Tile) -> Found:
        if isinstance(tile, Rectangle):
            cor = self.z[tile.rows] @ self.z[tile.columns].T
            a, b, cor = mscor.eligible(cor, tile.rows.start, tile.columns.start, self.bits, self.min_cor)
        else:
            cor = pair_dots(self.z, self.z, tile.a, tile.b)
            kept = (cor >= self.min_cor) & (self.bits[tile.a] & self.bits[tile.b]).any(axis=1)
            a, b, cor = tile.a[kept], tile.b[kept], cor[kept]
        starts, mirnas = mscor.list_shared(self.bits, a, b)
        if self.each_mirna:
            a, b, cor = (np.repeat(column, np.diff(starts)) for column in (a, b, cor))
            starts = np.arange(len(a) + 1)
        ranks, explained = mscor.explained(a, b, starts, mirnas, self.gene_mirna, self.mirna_mirna, self.p_link)
        statistics = mscor.statistics(cor, ranks, explained, self.n_samples, self.kurtosis)
        found = Found(a, b, mirnas[starts[:-1]], ranks, statistics)
        undefined = np.isnan(found.column("pcor"))
        return replace(found[~undefined], n_undefined=int(undefined.sum())) if undefined.any() else found

    def table(self, parts: list[Found]) -> pd.DataFrame:
        """Label the pairs. Names are categorical, which keeps millions of rows small."""

        def joined(name: str) -> np.ndarray:
            return np.concatenate([getattr(part, name) for part in parts], axis=-1)

        genes = pd.CategoricalDtype(self.genes)
        columns = {f"gene_{end}": pd.Categorical.from_codes(joined(end), dtype=genes, validate=False) for end in "ab"}
        if self.each_mirna:
            columns["mirna"] = pd.Categorical.from_codes(joined("mirna"), self.mirnas)
        columns |= {"n_mirnas": joined("n_mirnas"), **dict(zip(mscor.STATISTICS, joined("statistics"), strict=True))}
        table = pd.DataFrame(columns, copy=False)
        table.attrs["n_samples"] = self.n_samples
        return table

    def _rectangles(self, n_anchors: int, n_partners: int) -> list[Tile]:
        # Tiles shrink as genes share more miRNAs, whose cost is cubic, so that an interrupt stays prompt.
        typical = (np.bitwise_count(self.bits).sum() / max(len(self.genes), 1)) ** 2 / max(len(self.mirnas), 1)
        size, first = np.clip(2e4 / (typical + 1) ** 1.5, 16, 256), len(self.genes) - n_partners
        partners = [slice(first + part.start, first + part.stop) for part in slices(n_partners, size)]
        tiles: list[Tile] = [
            Rectangle(rows, columns, False)
            for rows in slices(n_anchors, size)
            for columns in partners
            if columns.stop > rows.start
        ]
        return tiles or [Rectangle(slice(0, 0), slice(0, 0), False)]

    def listed(self, pairs: LabelledPairs) -> list[Tile]:
        """Each pair once, as first given. Genes with no regulators have no pairs."""
        measured = self.measured
        a, b = (self.genes.get_indexer(measured)[positions(measured, end, "genes")] for end in pair_labels(pairs))
        fresh = ~pd.Index(np.minimum(a, b) * len(measured) + np.maximum(a, b)).duplicated()
        a, b = (end[fresh & (a != b) & (a >= 0) & (b >= 0)].astype(np.int32) for end in (a, b))
        return [Listed(a[part], b[part]) for part in slices(len(a), 2**14) or [slice(0, 0)]]


def scan_chosen(
    data: Expression, regulators: pd.DataFrame, pairs: LabelledPairs, *, each_mirna: bool = False
) -> tuple[Scan, pd.DataFrame]:
    """Return the scan and the table of pairs that were chosen elsewhere: of any correlation, and with no p_shared."""
    scan = Scan(data, regulators.assign(p_link=1.0), Scope(min_cor=-1, each_mirna=each_mirna, pairs=pairs))
    return scan, scan.table([scan.pairs(tile) for tile in scan.tiles]).drop(columns="p_shared")


def edge_keys(table: pd.DataFrame, data: Expression) -> pd.Index:
    """One number for each edge, whichever way round its genes stand."""
    a, b = (data.genes.columns.get_indexer(end) for end in pair_labels(table))
    mirna = data.mirnas.columns.get_indexer(table.mirna) + 1 if "mirna" in table else 0
    return pd.Index((np.minimum(a, b) * data.genes.shape[1] + np.maximum(a, b)) * (data.mirnas.shape[1] + 1) + mirna)


def note_undefined(count: int) -> None:
    if count:
        note(
            f"Left out {count:,} pairs with no partial correlation: they share more miRNAs than the samples can carry "
            "(samples − 3), or the miRNAs explain one gene entirely."
        )


def _links(data: Expression, regulators: pd.DataFrame, scope: Scope) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the positions of the links' genes and miRNAs, and their adjusted p-values."""
    genes, mirnas, known = locate(regulators, data.genes.columns, data.mirnas.columns, "table of regulators")
    if "p_link" in regulators:
        return genes, mirnas, regulators.p_link.to_numpy(dtype=float)[known]
    if "p_association" in regulators:
        p_values = regulators.p_association.to_numpy(dtype=float)[known]
    else:  # nothing tells how these were chosen, so every miRNA counts as tried
        p_values = association_p(data, genes, mirnas, n_tried=data.genes.shape[1] * data.mirnas.shape[1])
    families, adjusted = scope.families(data)[genes], np.ones(len(genes))
    for family in np.unique(families[families > 0]):
        adjusted[families == family] = benjamini_hochberg(p_values[families == family])
    return genes, mirnas, adjusted
