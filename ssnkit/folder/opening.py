"""Open a finished study."""

import json
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from ssnkit.cohort import PreparedCohort
from ssnkit.errors import InputError, did_you_mean
from ssnkit.folder import scoring
from ssnkit.folder.format import FORMAT, RECORD, open_cohort, open_table
from ssnkit.folder.ledger import Folder
from ssnkit.io.files import sha256
from ssnkit.notes import note

UNNUMBERED = (
    "was written before result folders had a format number. Its tables open, but the cohort was not stored then. "
    "Run the study again to get it."
)


def load_results(folder: str | Path) -> "Results":
    """Open a finished study, to look up a gene, test another edge or redraw a figure without running it again.

    Parameters
    ----------
    folder
        The folder that holds the study's `report.html`, or that a notebook printed at its end.

    Returns
    -------
    Results
        It has the `.cohort` as it was analysed, the `.parameters`, and the `.tables` by name.

    Examples
    --------
    >>> import ssnkit
    >>> results = ssnkit.load_results("reports/simulated_rewiring")  # doctest: +SKIP
    >>> edges = results.tables["edges"]  # doctest: +SKIP
    >>> ssnkit.partners(edges[edges.p_adj < 0.05], "GENE001")  # doctest: +SKIP
    ['GENE002']
    """
    path = Path(folder).expanduser().absolute()
    path = path.parent if path.name == "report.html" else path
    if (path / RECORD).is_file():
        try:
            record = dict(json.loads((path / RECORD).read_bytes()))
        except (ValueError, TypeError):
            raise InputError(
                f"{path / RECORD} is damaged. Run the study again, or read its CSV files directly."
            ) from None
        if record.get("format") != FORMAT:
            raise InputError(f"{folder} has format {record.get('format')}, and this ssnkit reads {FORMAT}. Upgrade it.")
        if not record.get("finished"):
            note(f"The notebook that wrote {folder} did not reach study.close(), so some results may be missing.")
        return Results(path, record)
    if (path / "notebook.ipynb").is_file() or any(name.endswith(".csv") for name in Folder(path).ledger()):
        note(f"{folder} {UNNUMBERED}")
        return Results(path, _unnumbered(path))
    if (path / "report.html").is_file():
        raise InputError(f"{folder} holds the page of a study, but not its results. Run the study to get them.")
    studies = [found.parent.name for found in path.parent.glob(f"*/{RECORD}")]
    raise InputError(
        f"{folder} is not the folder of a study, seen from {Path.cwd()}.{did_you_mean(path.name, studies)}"
    )


class Results:
    """A finished study. Each part is read when it is first used.

    Attributes
    ----------
    cohort
        The cohort as it was analysed, as `load_cohort` returns it.
    second_cohort
        The cohort in which results were replicated or tested, or None.
    parameters
        Each parameter's value, by its name.
    tables
        The saved tables by name: "edges" for edges.csv. Any other kind of file keeps its ending, as "edges.parquet".
    """

    def __init__(self, folder: Path, record: dict[str, Any]) -> None:
        self.folder = folder
        self.parameters: dict[str, Any] = record["parameters"]
        self.tables = Tables(folder, record["tables"])
        self._cohorts = record.get("cohorts")

    @cached_property
    def cohort(self) -> PreparedCohort:
        if self._cohorts is None:
            raise InputError(f"{self.folder} {UNNUMBERED}")
        if "cohort" not in self._cohorts:
            raise InputError(f"The study in {self.folder} analysed no cohort.")
        return open_cohort(self.folder / "cohort", self._cohorts["cohort"])

    @cached_property
    def second_cohort(self) -> PreparedCohort | None:
        about = (self._cohorts or {}).get("second_cohort")
        return about and open_cohort(self.folder / "second_cohort", about)

    def score(self, **options: object) -> pd.DataFrame:
        """Score new samples by this study, without running it again. A single sample will do.

        Parameters
        ----------
        options
            `genes`, and any other options of `load_cohort` that it takes to read them.

        Returns
        -------
        DataFrame
            A row for each new sample. A `patient_cerna` study gives the `predicted` subtype, each subtype's share of
            the votes, and the modules' scores. A `lioness` study gives the table of `against_cohort` for its genes.

        Examples
        --------
        >>> import ssnkit
        >>> ssnkit.load_results("reports/breast_patients").score(genes="later.tsv")  # doctest: +SKIP
        """
        return scoring.score(self, options)

    def __repr__(self) -> str:
        return f"Results in {self.folder.name}, with the tables {', '.join(self.tables)}"


class Tables(Mapping[str, pd.DataFrame]):
    """A study's tables. Each is read afresh, so changing one changes nothing that is stored."""

    def __init__(self, folder: Path, about: dict[str, dict]) -> None:
        self._folder, self._about = folder, about
        self._files = {file.removesuffix(".csv"): file for file in sorted(about)}

    def __getitem__(self, name: str) -> pd.DataFrame:
        if name not in self._files:
            raise KeyError(f"The study has no table {name!r}. It has: {', '.join(self)}.")
        file = self._files[name]
        digest = sha256(self._folder / file)
        if Folder(self._folder).ledger().get(file, digest) != digest:
            note(f"{file} has been changed since the study wrote it.")
        return open_table(self._folder / file, self._about[file])

    def __contains__(self, name: object) -> bool:
        return name in self._files

    def __iter__(self) -> Iterator[str]:
        return iter(self._files)

    def __len__(self) -> int:
        return len(self._files)

    def __repr__(self) -> str:
        return f"Tables: {', '.join(self)}"


def _unnumbered(folder: Path) -> dict[str, Any]:
    """Such a folder has its tables, and in its notebook the parameters that were given."""
    tables = {}
    for file in [*folder.glob("*.csv"), *folder.glob("*.parquet")]:
        header = list(pd.read_csv(file, nrows=0)) if file.suffix == ".csv" else []
        labels = [place for place, name in enumerate(header) if name.partition("_")[0] in _LABELS]
        indexed = header[:1] in (["sample"], ["set"], ["feature"]) or file.stem in _BY_GENE
        tables[file.name] = {"text": labels, "index": header[:1] if indexed else []}
    notebook = folder / "notebook.ipynb"
    metadata = json.loads(notebook.read_bytes())["metadata"] if notebook.is_file() else {}
    return {"parameters": metadata.get("papermill", {}).get("parameters", {}), "tables": tables}


_LABELS = ("gene", "mirna", "sample", "symbol", "reg", "tar")
_BY_GENE = ("genes", "expression", "centralities", "sponges")
