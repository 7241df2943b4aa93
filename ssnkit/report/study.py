"""What a notebook calls to tell its story: findings, figures, tables and networks."""

import json
import sys
import warnings
from collections.abc import Collection, Iterable, Iterator, MutableMapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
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
from ssnkit.graph import ENDS
from ssnkit.io.files import sha256
from ssnkit.notes import ANNOUNCEMENT
from ssnkit.parallel import RunOptions, Workers
from ssnkit.parameters import Parameters, model_named
from ssnkit.plot.networks import kind_colours
from ssnkit.report import citations, figures, provenance, tables, widgets
from ssnkit.report.explorer import explorer
from ssnkit.report.privacy import Pseudonyms
from ssnkit.report.text import TEMPLATES, readable
from ssnkit.report.variables import checked_parameters

_PIECES: Any = TEMPLATES.get_template("pieces.html").module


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
        self._symbols: dict[str, str] = {}
        self._renamed: set[str] = set()
        self._pseudonyms = Pseudonyms()
        self._numbers: dict[str, dict[str, int]] = {"Figure": {}, "Table": {}}
        figures.use_style(parameters)
        warnings.filterwarnings("ignore", "IProgress not found")  # tqdm draws its bars as text instead
        _show(_PIECES.setup(widgets.library()), kind="setup")

    def title(self, default: str) -> None:
        """Show the `title` parameter, or else `default`."""
        title = self.parameters.title or default
        _show(_PIECES.title(title), kind="title", title=title)

    def say(self, *sentences: str) -> None:
        """Show a paragraph."""
        _show(_PIECES.paragraph(self._shown(*sentences)))

    def announce(self, sentence: str) -> None:
        """Tell whoever runs the study, in the notebook or on the terminal. The page leaves it out, so it may vary."""
        print(ANNOUNCEMENT + sentence, file=sys.stderr, flush=True)

    def finding(self, *sentences: str) -> None:
        """Show a result. The page repeats all findings at its top, and the index shows the first."""
        text = self._shown(*sentences)
        _show(_PIECES.finding(text), kind="finding", text=text)

    def headline(self, **numbers: object) -> None:
        """Give the numbers by which the index compares studies. An underscore in a name shows as a space."""
        shown = [(name.replace("_", " "), readable(value, column=name)) for name, value in numbers.items()]
        _show(_PIECES.headline(shown), kind="headline", numbers=shown)

    def account(self, cohort: PreparedCohort, *, part: str = "") -> None:
        """Show what was done to a cohort and found in it, and store it. From here on, genes show by their symbols.

        `part`, such as "second" or "test", names a cohort that serves to check the first.
        """
        self._files |= cohort.files
        self._symbols |= {gene: symbol for gene, symbol in cohort.labels.items() if gene != symbol}
        for kind, names in (("gene", cohort.symbols), ("mirna", cohort.mirna_names)):
            if names is not None and (names != names.index).any():
                self._renamed.add(kind)
        prefix = f"{part}_" if part else ""
        self.save(cohort.account, f"{prefix}account.csv")
        if not self.parameters.show_samples:
            self._pseudonyms.add(cohort.genes.index, cohort.people)
            self.save(self._pseudonyms.numbers(), "sample_numbers.csv")
            _show(_PIECES.numbered(f"{prefix}account.csv"), pseudonyms=self._pseudonyms.of)
        rows = cohort.account.map(lambda text: self._shown(provenance.without_folders(text, cohort.files)))
        _show(tables.plain(rows[rows.step != FINDING]))
        for row in rows[rows.step == FINDING].itertuples():
            _show_about_samples((f"In the {part} cohort: " if part else "") + f"{row.what} {row.why}".strip())
        name = "second_cohort" if part else "cohort"
        self._record["cohorts"][name] = store_cohort(cohort, self._folder, name)
        self._write_record()
        if cohort.clusters is not None:
            self.save(cohort.clusters, f"{prefix}clusters.csv")

    def outliers(self, names: Collection[str]) -> None:
        """Name among the findings any further outliers that a test found in the genes that it was given."""
        if len(names):
            _show_about_samples(
                f"Left out of the test as gross outliers in its genes: {examples(map(self.sample, names), 20)}."
            )

    def sample(self, name: str) -> str:
        """What the page calls a sample. Use it for the labels of a figure; sentences and tables need no help."""
        return self._pseudonyms.of.get(name, name)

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
                _show(_PIECES.figure(_PIECES.image(image, caption), self._number("Figure", name), caption))
        finally:
            plt.close(figure)

    def table(self, table: pd.DataFrame | pd.Series, caption: str, *, file: str | None = None, rows: int = 200) -> None:
        """Show the first `rows` rows, if there are any. With `file`, all rows are saved under that name."""
        if file:
            self.save(table, file)
        if len(table):
            caption = self._shown(caption)
            shown = self._pseudonyms.in_table(tables.flat(tables.by_symbol(table.head(rows), self._symbols)))
            body = widgets.embed(tables.sortable(shown)) if len(shown) > tables.PLAIN_ROWS else tables.plain(shown)
            _show(_PIECES.table(body, self._number("Table", caption), caption, len(shown), len(table), file))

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
        """Show the first `max_edges` edges, if there are any, as a network to zoom, search and hover over."""
        if len(edges):
            caption, first = self._shown(caption), edges.head(max_edges)
            details = self._pseudonyms.in_table(tables.by_symbol(first.drop(columns=ENDS), self._symbols))
            shown = pd.concat([first[ENDS], details], axis=1).astype({kind: first[kind].dtype} if kind else {})
            drawn = explorer(
                shown,
                weight=weight,
                kind=kind,
                node_values=node_values,
                labels=self._symbols or None,
                directed=directed,
            )
            body = widgets.embed(drawn)
            colours = kind_colours(first[kind]) if kind else {}
            legend = _PIECES.network(caption, weight, len(shown), len(edges), colours)
            _show(_PIECES.figure(body, self._number("Figure", caption), legend))

    def save(self, table: pd.DataFrame | pd.Series, file: str) -> None:
        """Write a table into the study's folder. Genes that are shown by symbol get a column of symbols too."""
        table = tables.with_symbol_columns(
            table.to_frame() if isinstance(table, pd.Series) else table, self._symbols, self._renamed
        )
        with self.writing(file) as path:
            self._record["tables"][file] = store_table(table, path)

    @contextmanager
    def writing(self, name: str) -> Iterator[Path]:
        """Yield the path of a file in the study's folder, to write to. A user's file of that name is set aside."""
        if not is_inside(name):
            raise InputError(f"Cannot save {name!r}: the name must lie inside the study's folder.")
        with self._folder.writing(name) as path:
            yield path
        if name.endswith(".parquet"):
            self._record["tables"].setdefault(name, {})
        self._write_record()

    def close(self, *methods: str, cite: Iterable[str] = ()) -> None:
        """End with the sentences of the methods, the references and the provenance. Shipped data cite themselves."""
        files = self._files | {name: sha256(Path(name).expanduser()) for name in self._unread()}
        references = citations.references(cite, files)
        settings, hashes, versions = provenance.shareable(self._values, files)
        settings = {name: self._shown(value) if '"' in value else value for name, value in settings.items()}
        _show(_PIECES.close(self._shown(*methods), references, settings, hashes, versions))
        self._record["finished"] = True
        self._write_record()
        _show(_PIECES.saved(self.out.absolute().as_posix()), kind="folder")

    def stop(self) -> NoReturn:
        """End the notebook early, as a success: there is nothing left to analyse. Call `close` first."""
        warnings.filterwarnings("ignore", "To exit: use")  # IPython's advice
        sys.exit(0)

    def _shown(self, *sentences: str) -> str:
        return self._pseudonyms.in_text(" ".join(sentences))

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


def _show_about_samples(text: str) -> None:
    _show(_PIECES.finding(text), kind="finding", text=text, about_samples=True)


def _show(body: Markup, /, **facts: object) -> None:
    """Display HTML. The page reads `facts` from the output's metadata."""
    display({"text/html": str(_PIECES.output(body))}, raw=True, metadata={"ssnkit": facts})
