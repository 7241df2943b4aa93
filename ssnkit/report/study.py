"""What a notebook calls to tell its story: findings, figures, tables and networks."""

import json
import sys
import warnings
from collections.abc import Collection, Iterable, Iterator, MutableMapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any, NoReturn

import matplotlib.pyplot as plt
import pandas as pd
from IPython.display import display
from markupsafe import Markup

from ssnkit.atomic import whole
from ssnkit.cohort import PreparedCohort
from ssnkit.cohort.account import FINDING
from ssnkit.errors import InputError, examples
from ssnkit.folder.format import FORMAT, RECORD, store_cohort, store_table
from ssnkit.folder.ledger import Folder, is_inside, new_folder
from ssnkit.io.files import sha256
from ssnkit.notes import ANNOUNCEMENT
from ssnkit.parallel import RunOptions, Workers
from ssnkit.parameters import Parameters, model_named
from ssnkit.report import citations, downloads, explorer, figures, provenance, tables
from ssnkit.report.sharing import Sharing
from ssnkit.report.text import PIECES, packed, readable
from ssnkit.report.variables import checked_parameters

Sentences = str | Iterable[str]


class Study:
    """Shows a notebook's results alike in JupyterLab and on the saved page, and keeps them in a folder.

    All sentences and captions are plain text, so a gene's name is never taken for markup.
    `Study(globals(), "lioness")` checks the notebook's variables as the parameters of that shipped notebook, and
    `Study()` serves a notebook that has no parameters.

    Attributes
    ----------
    parameters
        The checked parameters. `parameters.inputs()` gives the arguments of `load_cohort`.
    out
        The folder of the results, which `load_results` opens.
    run
        `executor` and `progress`, to pass to a long call as `**study.run`.
    """

    def __init__(self, variables: MutableMapping[str, object] | None = None, notebook: str | None = None) -> None:
        parameters, own = checked_parameters(model_named(notebook), {} if variables is None else variables)
        self.parameters = parameters
        self._values = provenance.values(parameters, own)
        self.out = (
            Path(parameters.out).expanduser() if parameters.out else new_folder(Path("results"), notebook or "study")
        )
        self._folder = Folder(self.out, parameters.paths())
        self.run = RunOptions(executor=_executor(parameters), progress=True)
        self._record: dict[str, Any] = {"format": FORMAT, "parameters": self._values, "cohorts": {}, "tables": {}}
        self._files: dict[str, str] = {}
        self._sharing = Sharing()
        self._saved: dict[str, downloads.Offer | None] = {}
        self._methods: dict[str, tuple[str, list[str]]] = {}
        self._numbers: dict[str, dict[str, int]] = {"Figure": {}, "Table": {}}
        figures.use_style(parameters)
        warnings.filterwarnings("ignore", "IProgress not found")  # tqdm draws its bars as text instead
        _show(PIECES.setup(), kind="setup")

    def title(self, default: str) -> None:
        """Show the `title` parameter, or else `default`."""
        title = self.parameters.title or default
        _show(PIECES.title(title), kind="title", title=title)

    def say(self, *sentences: str) -> None:
        """Show a paragraph."""
        _show(PIECES.paragraph(self._shown(*sentences)))

    def announce(self, sentence: str) -> None:
        """Tell whoever runs the study, in the notebook or on the terminal. The page leaves it out, so it may vary."""
        print(ANNOUNCEMENT + sentence, file=sys.stderr, flush=True)

    def summary(self, *, asked: Sentences, found: Sentences, trust: Sentences) -> None:
        """Give the page's first screen, in words for someone who has read nothing else. The index repeats it."""
        given = {"asked": asked, "found": found, "trust": trust}
        parts = {name: self._shown(*([own] if isinstance(own, str) else own)) for name, own in given.items()}
        parts["asked"] = self._shown(self.parameters.question or "", parts["asked"])
        _show(PIECES.summary(parts), kind="summary", **parts)

    def finding(self, *sentences: str, aside: bool = False) -> None:
        """Show a result. The page repeats all findings near its top, and an `aside` after the others."""
        text = self._shown(*sentences)
        _show(PIECES.finding(text), kind="finding", text=text, aside=aside)

    def method(self, step: str, *sentences: str, cite: Iterable[str] = ()) -> None:
        """Add to the closing methods, from the cell that runs the `step`. Running it again replaces its sentences."""
        self._methods[step] = (self._shown(*sentences), list(cite))

    def headline(self, **numbers: object) -> None:
        """Give the numbers by which the index compares studies. An underscore in a name shows as a space."""
        shown = [(name.replace("_", " "), readable(value, column=name)) for name, value in numbers.items()]
        _show(PIECES.headline(shown), kind="headline", numbers=shown)

    def account(self, cohort: PreparedCohort, *, part: str = "") -> None:
        """Show what was done to a cohort and found in it, and store it. From here on, genes show by their symbols.

        `part`, such as "second" or "test", names a cohort that serves to check the first.
        """
        self._files |= cohort.files
        self._sharing.learn(cohort, show_samples=self.parameters.show_samples)
        prefix = f"{part}_" if part else ""
        self.save(cohort.account, f"{prefix}account.csv")
        if not self.parameters.show_samples:
            self.save(self._sharing.pseudonyms.numbers(), "sample_numbers.csv")
            _show(PIECES.numbered(f"{prefix}account.csv"), pseudonyms=self._sharing.pseudonyms.of)
        hide = self._sharing.pseudonyms.in_text
        rows = cohort.account.map(lambda text: hide(provenance.without_folders(text, cohort.files)))
        steps = rows[rows.step != FINDING]
        _show(tables.html(steps, rows=len(steps), total=len(steps)))
        for row in rows[rows.step == FINDING].itertuples():
            self.finding(f"In the {part} cohort:" if part else "", row.what, row.why, aside=True)
        name = "second_cohort" if part else "cohort"
        self._record["cohorts"][name] = store_cohort(cohort, self._folder, name)
        self._write_record()
        if cohort.clusters is not None:
            self.save(cohort.clusters, f"{prefix}clusters.csv")

    def outliers(self, names: Collection[str]) -> None:
        """Name among the findings any further outliers that a test found in the genes that it was given."""
        if len(names):
            shown = examples(map(self.sample, names), 20)
            self.finding(f"Left out of the test as gross outliers in its genes: {shown}.", aside=True)

    def sample(self, name: str) -> str:
        """What the page calls a sample. Use it for the labels of a figure; sentences and tables need no help."""
        return self._sharing.pseudonyms.of.get(name, name)

    @contextmanager
    def figure(
        self,
        name: str,
        caption: str,
        *,
        ncols: int = 1,
        nrows: int = 1,
        height: float | None = None,
        raster: bool = False,
    ) -> Iterator[Any]:
        """Yield axes to draw on; then show the figure, and save it in `figures/`. An empty figure is left out.

        `height` is in inches at the default width. With `raster`, the page gets a picture from which no single
        sample's values can be read.
        """
        caption = self._shown(caption)
        size = figures.size(self.parameters, ncols=ncols, nrows=nrows, height=height)
        figure, axes = plt.subplots(nrows, ncols, figsize=size, layout="constrained")
        try:
            yield axes
            if figures.drop_empty_axes(figure):
                with self.writing(f"figures/{name}.{self.parameters.figure_format}") as path:
                    image = figures.save(figure, path, raster=raster)
                body = PIECES.image(image, caption, figures.least_width(self.parameters))
                _show(PIECES.figure(body, self._number("Figure", name), caption))
        finally:
            plt.close(figure)

    def table(
        self,
        table: pd.DataFrame | pd.Series,
        caption: str,
        *,
        file: str | None = None,
        rows: int = 20,
        columns: Iterable[str] | None = None,
    ) -> None:
        """Show the first `rows` rows, if there are any, in those of the `columns` that the table has.

        The reader can sort, filter and unfold the others. With `file`, all of it is saved and offered for download.
        """
        if file:
            self.save(table, file)
        if len(table):
            caption = self._shown(caption)
            number = self._number("Table", caption)
            if file:
                self._saved[file] = self._sharing.offer(table, file, number)
            body, _ = self._sharing.rows(table, rows, columns)
            _show(PIECES.table(body, number, caption, file, self._saved[file] if file else None))

    def network(
        self,
        edges: pd.DataFrame,
        caption: str,
        *,
        weight: str,
        kind: str | None = None,
        node_values: pd.Series | None = None,
        max_edges: int = 300,
        directed: bool = False,
    ) -> None:
        """Draw the first `max_edges` edges, if there are any. The reader can list any gene's edges, drawn or not."""
        if len(edges):
            caption = self._shown(caption)
            listing, held = self._sharing.rows(edges, 3)
            n_drawn = min(max_edges, held)
            look = explorer.drawing(
                edges.head(held),
                n_drawn,
                weight=weight,
                kind=kind,
                node_values=node_values,
                labels=self._sharing.symbols,
                directed=directed,
            )
            colours = explorer.legend(edges.head(n_drawn), weight, kind)
            number, data = self._number("Figure", caption), packed(json.dumps(look))
            _show(PIECES.network(number, caption, data, listing, weight, n_drawn, len(edges), colours))

    def save(self, table: pd.DataFrame | pd.Series, file: str, *, on_page: bool = False) -> None:
        """Write a table into the study's folder. With `on_page`, the page offers it for download too."""
        with self.writing(file) as path:
            self._record["tables"][file] = store_table(self._sharing.with_symbols(table), path)
        if on_page and len(table):
            self._saved[file] = self._sharing.offer(table, file)

    @contextmanager
    def writing(self, name: str) -> Iterator[Path]:
        """Yield the path of a file in the study's folder, to write to. A user's file of that name is set aside."""
        if not is_inside(name):
            raise InputError(f"Cannot save {name!r}: the name must lie inside the study's folder.")
        with self._folder.writing(name) as path:
            yield path
        if not name.startswith("figures/"):
            self._saved[name] = None
        if name.endswith(".parquet"):
            self._record["tables"].setdefault(name, {})
        self._write_record()

    def close(self, *methods: str, cite: Iterable[str] = ()) -> None:
        """End with the files, the methods, the references and the provenance. Shipped data cite themselves."""
        self.method("closing", *methods, cite=cite)
        sentences, keys = zip(*self._methods.values(), strict=True)
        offers = {file: offer for file, offer in self._saved.items() if offer}
        _show(PIECES.files(offers, [file for file in self._saved if file not in offers], downloads.LIMIT))
        files = self._files | {name: sha256(Path(name).expanduser()) for name in self._unread()}
        references = citations.references(chain(*keys), files)
        settings, hashes, versions = provenance.shareable(self._values, files)
        settings = {name: self._sharing.setting(value) if '"' in value else value for name, value in settings.items()}
        _show(PIECES.close(" ".join(filter(None, sentences)), references, settings, hashes, versions))
        self._record["finished"] = True
        self._write_record()
        _show(PIECES.saved(self.out.absolute().as_posix()), kind="folder")

    def stop(self) -> NoReturn:
        """End the notebook early, as a success: there is nothing left to analyse. Call `close` first."""
        warnings.filterwarnings("ignore", "To exit: use")  # IPython's advice
        sys.exit(0)

    def _shown(self, *sentences: str) -> str:
        return self._sharing.result(" ".join(filter(None, sentences)))

    def _write_record(self) -> None:
        with self._folder.writing(RECORD) as path, whole(path) as partial:
            partial.write_text(json.dumps(self._record, indent=1, default=provenance.as_json), encoding="utf-8")

    def _unread(self) -> list[str]:
        """The user's files that are no part of a cohort, such as gene sets."""
        return [name for name in self.parameters.paths() if not any(read.startswith(name) for read in self._files)]

    def _number(self, kind: str, key: str) -> int:
        """A cell that is run again keeps its number."""
        return self._numbers[kind].setdefault(key, len(self._numbers[kind]) + 1)


def _executor(parameters: Parameters) -> Workers:
    if parameters.scheduler is None:
        return ThreadPoolExecutor(parameters.threads) if parameters.threads else None
    try:
        from distributed import Client

        return Client(parameters.scheduler, set_as_default=False, timeout=10)
    except ImportError as error:
        raise InputError("The scheduler parameter needs Dask: pip install distributed") from error
    except Exception as error:  # Dask has an error of another kind for each way in which an address can be wrong
        raise InputError(
            f"No Dask scheduler answers at {parameters.scheduler}. Its address is like tcp://host:8786."
        ) from error


def _show(body: Markup, /, **facts: object) -> None:
    """Display HTML. The page reads `facts` from the output's metadata."""
    display({"text/html": str(PIECES.output(body))}, raw=True, metadata={"ssnkit": facts})
