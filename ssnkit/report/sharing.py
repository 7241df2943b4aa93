"""What of a study's tables goes into its page, and under which names."""

from collections.abc import Iterable

import pandas as pd
from markupsafe import Markup

from ssnkit.cohort import PreparedCohort
from ssnkit.report import downloads, tables
from ssnkit.report.privacy import Pseudonyms, is_by_sample


class Sharing:
    """Genes go by their symbols and samples by their pseudonyms. Values of single samples stay in the folder."""

    def __init__(self) -> None:
        self.symbols: dict[str, str] = {}
        self.pseudonyms = Pseudonyms()
        self._labels: set[str] = set()
        self._renamed: set[str] = set()
        self._samples: set[str] = set()

    def learn(self, cohort: PreparedCohort, *, show_samples: bool) -> None:
        self._samples |= {*cohort.genes.index, *cohort.people}
        self.symbols |= {gene: symbol for gene, symbol in cohort.labels.items() if gene != symbol}
        self._labels |= {*cohort.labels.index, *cohort.labels, *(cohort.contrast or [])}
        for kind, names in (("gene", cohort.symbols), ("mirna", cohort.mirna_names)):
            if names is not None and (names != names.index).any():
                self._renamed.add(kind)
        if not show_samples:
            self.pseudonyms.add(cohort.genes.index, cohort.people)

    def result(self, text: str) -> str:
        """A result's sentence. If a sample is called M4 or 12, these still mean a module and a count there."""
        return self.pseudonyms.for_results(self._labels).in_text(text)

    def setting(self, text: str) -> str:
        """A parameter's value, which may name a sample, but also a gene or a group."""
        return self.pseudonyms.without(self._labels).in_text(text)

    def with_symbols(self, table: pd.DataFrame | pd.Series) -> pd.DataFrame:
        """A table as it is saved: genes that are shown by symbol get a column of symbols too."""
        frame = table.to_frame() if isinstance(table, pd.Series) else table
        return tables.with_symbol_columns(frame, self.symbols, self._renamed)

    def offer(self, table: pd.DataFrame | pd.Series, file: str, number: int | None = None) -> downloads.Offer | None:
        """The download of a saved table, unless it is of single samples."""
        first = tables.flat(self.with_symbols(table.head(downloads.MOST_ROWS)))
        if is_by_sample(first, self._samples):
            return None
        return downloads.offer(
            downloads.portion(self.pseudonyms.in_table(first, self._labels)), file, len(table), number
        )

    def rows(
        self, table: pd.DataFrame | pd.Series, n_shown: int, columns: Iterable[str] | None = None
    ) -> tuple[Markup, int]:
        """Return a table's HTML, and how many rows it holds. Of single samples, it holds only the rows shown."""
        by_sample = is_by_sample(tables.flat(table.head(downloads.MOST_ROWS)), self._samples)
        first = table.head(n_shown if by_sample else downloads.MOST_ROWS)
        chosen = first if columns is None else first.filter(list(columns))
        held = downloads.portion(tables.flat(tables.by_symbol(chosen, self.symbols)))
        return tables.html(self.pseudonyms.in_table(held, self._labels), rows=n_shown, total=len(table)), len(held)
