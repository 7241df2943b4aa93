"""A cart from the GDC's portal: its sample sheet, and the files that the sheet lists."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from ssnkit.errors import InputError, counted, examples
from ssnkit.io.files import File, require_column
from ssnkit.io.matching import sample_type
from ssnkit.io.sample_files import Column, Layout, gather, read_column, read_each, with_names
from ssnkit.notes import note

COLUMNS = ["File ID", "File Name", "Data Type", "Sample ID"]
DATA_TYPES = {"genes": "Gene Expression Quantification", "mirnas": "Isoform Expression Quantification"}
PRECURSORS = "miRNA Expression Quantification"
RPM = "reads_per_million_miRNA_mapped"


def is_sheet(names: Iterable[str]) -> bool:
    return set(COLUMNS) <= set(names)


def samples(cells: pd.DataFrame) -> pd.DataFrame:
    """Return what the sheet says of the samples that have expression, rather than of their files."""
    used = cells["Data Type"].isin(DATA_TYPES.values())
    rows = cells[used] if used.any() else cells
    about_files = ["File ID", "File Name", "Data Type", "Data Category"]
    columns = ["Sample ID", *(name for name in cells if name not in (*about_files, "Sample ID"))]
    return _with_sample_type(rows[columns].map(_once).drop_duplicates().reset_index(drop=True))


def _with_sample_type(rows: pd.DataFrame) -> pd.DataFrame:
    """Only TCGA's names tell tumours from normals. For other projects the sheet does."""
    stated = rows.filter(["Tissue Type", "Sample Type"])
    if stated.empty or "sample_type" in rows or any(map(sample_type, rows["Sample ID"])):
        return rows
    types = stated.iloc[:, 0].str.lower()
    types = types.mask(types.str.contains(r"\btumor\b|cancer|metasta"), "tumour")
    return rows.assign(sample_type=types.mask(types.str.contains(r"\bnormal\b"), "normal"))


def values(sheet: File, cells: pd.DataFrame) -> pd.DataFrame:
    """Return the cart's genes or mature miRNAs x samples, as counts."""
    part = _part(sheet, set(cells["Data Type"]))
    rows = cells.loc[cells["Data Type"] == DATA_TYPES[part], COLUMNS].drop_duplicates()
    if (gaps := (rows == "").any(axis=1)).any():
        raise InputError(f"The row of {examples(filter(None, rows[gaps].iloc[0]))} lacks one of {examples(COLUMNS)}.")
    paths = _find(sheet.path.parent, rows)
    if part == "genes":
        table = gather(sheet, paths, _star_counts)
        note(f"Took the unstranded STAR counts from {counted(len(paths), 'file')} of the GDC cart.")
    else:
        table = _mature_counts(sheet, paths)
        note(
            f"Summed the isoforms in {counted(len(paths), 'file')} of the GDC cart to mature miRNAs, by accession.",
            "A miRNA that a file lacks has no reads there. Reads outside mature miRNAs are left out.",
        )
    return _one_each(table, [_once(name) for name in rows["Sample ID"]])


def _once(cell: str) -> str:
    """A file that was made from pooled samples lists them all, in any order, and repeats what they share."""
    return ", ".join(sorted(set(cell.split(", "))))


def _part(sheet: File, listed: set[str]) -> str:
    if sheet.part not in (None, *DATA_TYPES):
        raise InputError(f"A GDC cart has no part {sheet.part!r}. Write #genes or #mirnas.")
    only_mirnas = DATA_TYPES["genes"] not in listed and listed & {DATA_TYPES["mirnas"], PRECURSORS}
    part = sheet.part or sheet.wanted or ("mirnas" if only_mirnas else "genes")
    if DATA_TYPES[part] in listed:
        return part
    found = f"It lists only {examples(sorted(listed))}."
    if part == "mirnas" and PRECURSORS in listed:
        found = f"Its {PRECURSORS} files count precursors, which do not tell a miRNA's 5p and 3p arms apart."
    raise InputError(
        f"{found} In the GDC's portal, add the files of the data type {DATA_TYPES[part]} to the cart, "
        "and download the cart and its sample sheet again."
    )


def _find(folder: Path, rows: pd.DataFrame) -> list[Path]:
    """Look beside the sheet and one level down, each time in the folder of the File ID and without one."""
    ids = set(rows["File ID"])
    places = [folder, *sorted(path for path in folder.iterdir() if path.name not in ids and path.is_dir())]
    # A cart has thousands of folders, so each place is listed once, rather than asked for each file.
    holders = defaultdict(list)
    for place in places:
        for path in place.glob("*"):
            holders[path.name.removesuffix(".gz")].append(path)
    shared = set(rows["File Name"][rows["File Name"].duplicated()])
    paths, missing = [], []
    for file_id, name in zip(rows["File ID"], rows["File Name"], strict=True):
        plain = name.removesuffix(".gz")
        candidates = [own / (plain + ending) for own in holders[file_id] for ending in ("", ".gz")]
        candidates += [] if name in shared else holders[plain]
        if found := next(filter(Path.is_file, candidates), None):
            paths.append(found)
        else:
            missing.append(f"{file_id}/{name}")
    if missing:
        raise InputError(
            f"{len(missing):,} of its {counted(len(rows), 'file')} cannot be found: {examples(missing, 2)}. Unpack the "
            "cart's archive beside the sheet. To go on without some samples, delete their rows from the sheet."
        )
    return paths


def _star_counts(file: File) -> Column:
    if "unstranded" not in Layout.of(file).names:
        raise InputError("It holds no STAR counts. Fill the cart with files of the workflow type STAR - Counts.")
    return read_column(file, "unstranded")


def _isoforms(file: File) -> tuple[pd.Series, float]:
    """Return the reads of each accession, and the reads per million of all rows."""
    layout = Layout.of(file)
    names = ["miRNA_region", "read_count", RPM]
    for name in names:
        require_column(name, layout.names, "This isoform file")
    region, *numbers = map(layout.names.index, names)
    regions, reads, shares = (column.to_pandas() for column in layout.read(file, [region], numbers))
    accessions = regions.str.extract(r"(MIMAT\d+)", expand=False)
    if reads.isna().any() or accessions.isna().all():
        raise InputError("It lacks read counts, or the MIMAT accessions of mature miRNAs. Download it again.")
    return reads.groupby(accessions).sum(), shares.sum()


def _mature_counts(sheet: File, paths: list[Path]) -> pd.DataFrame:
    counts, totals = zip(*read_each(sheet, paths, _isoforms), strict=True)
    # Files list only the isoforms that they saw, so a short one shows only in that its shares do not add up.
    if np.isclose(np.median(totals), 1e6, rtol=1e-3) and min(totals) < 0.99e6:
        raise InputError(
            f"{paths[np.argmin(totals)]} seems cut off: its reads per million add up to {min(totals):,.0f}, and those "
            "of the other files to a million. Download it again, or delete its row from the sheet."
        )
    return pd.concat(counts, axis=1, ignore_index=True).fillna(0).sort_index()


def _one_each(table: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """The sheet names no aliquots, so the barcodes cannot choose among a sample's files."""
    repeated = pd.Index(names)[pd.Index(names).duplicated()].unique()
    if repeated.empty:
        return with_names(table, names)
    counted_rows = ~table.index.str.startswith("N_")  # STAR's tallies of reads that it gave to no gene
    depths = pd.Series([column[counted_rows].sum() for _, column in table.items()])
    deepest = depths.groupby(np.array(names), sort=False).idxmax()
    note(
        f"Kept one of several files for {counted(len(repeated), 'sample')}: {examples(repeated)}.",
        "Of replicate aliquots, the one with the most reads is used. To choose, delete rows from the sample sheet.",
    )
    return with_names(table.take(deepest.to_numpy(), axis=1), list(deepest.index))
