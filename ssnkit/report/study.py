"""What a notebook calls to tell its story: prose, findings, figures, tables and networks."""

import hashlib
import sys
import warnings
from collections.abc import Collection, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from IPython.display import display
from markupsafe import Markup

from ssnkit.checks import require_choice
from ssnkit.errors import InputError
from ssnkit.io.write import write_table
from ssnkit.report import figures, provenance, tables, widgets
from ssnkit.report.cells import from_namespace
from ssnkit.report.citations import CITATIONS
from ssnkit.report.explorer import explorer
from ssnkit.report.folder import Folder
from ssnkit.report.inputs.hidden import outlier_finding
from ssnkit.report.parameters import Parameters
from ssnkit.report.text import TEMPLATES, prose, readable

_BLOCKS: Any = TEMPLATES.get_template("pieces.html").module


class Study:
    """Check a notebook's parameters, and show its results alike in JupyterLab and in the saved page.

    Templates and captions are Markdown with $formulas$. They are filled by `str.format`, and the values stay text.
    """

    def __init__(self, model: type[Parameters], namespace: Mapping[str, Any]) -> None:
        parameters, own = from_namespace(model, namespace)
        self.parameters: Any = parameters
        self._settings = provenance.settings(parameters, own)
        fingerprint = hashlib.sha256(repr((parameters, own)).encode()).hexdigest()[:6]
        default = f"results/{model.__module__.rpartition('.')[2]}-{fingerprint}"
        self.out = Path(parameters.out or default).expanduser()
        self.out.mkdir(parents=True, exist_ok=True)
        self.run = {"executor": _executor(parameters), "progress": True}
        self._namespace = namespace
        self._files: dict[str, str] = {}
        self._symbols: dict = {}
        self._numbers: dict[str, dict[str, int]] = {"Figure": {}, "Table": {}}
        self._noted: set[tuple[int, str]] = set()
        figures.use_style(parameters)
        warnings.filterwarnings("always", category=UserWarning)  # else a cell that is run again loses its notes
        warnings.filterwarnings("ignore", "IProgress not found")  # tqdm draws its bars as text instead
        warnings.showwarning = self._note
        _show(_BLOCKS.setup(widgets.library()), kind="setup")

    def title(self, default: str) -> None:
        """Show the `title` parameter, or else `default`."""
        title = self.parameters.title or default
        _show(_BLOCKS.title(title), kind="title", title=title)

    def say(self, template: str, /, **values: Any) -> None:
        """Show prose."""
        _show(prose(template, values))

    def finding(self, template: str, /, **values: Any) -> None:
        """Show a result in a sentence or two. The page repeats all findings at its top."""
        html = prose(template, values, inline=True)
        _show(_BLOCKS.finding(html), kind="finding", html=str(html))

    def headline(self, **numbers: Any) -> None:
        """Give the figures by which the index compares studies."""
        shown = [(label, readable(value, column=label)) for label, value in numbers.items()]
        _show(_BLOCKS.headline(shown), kind="headline", numbers=shown)

    def account(self, inputs: Any, *, part: str = "") -> None:
        """Show what was read, matched, transformed, dropped and found, and note the files' hashes for `close`."""
        for name, digest in inputs.files.items():
            name = self._tidy(name)
            self._files[name if self._files.get(name, digest) == digest else f"{name} ({len(self._files)})"] = digest
        self._symbols |= {gene: name for gene, name in getattr(inputs, "symbols", {}).items() if gene != name}
        _show(tables.plain(inputs.account.map(self._tidy)))
        if (hidden := getattr(inputs, "hidden", None)) is not None:
            for sentence in (*hidden.left_out, *hidden.findings):
                _show_about_samples(f"In the {part} cohort: {sentence}" if part else sentence)
            if hidden.clusters is not None:
                self.save(hidden.clusters, f"{part}_clusters.csv" if part else "clusters.csv")

    def outliers(self, names: Collection) -> None:
        """Name any further outliers that a test found among the genes that it was given."""
        if len(names):
            _show_about_samples(outlier_finding(names))

    @contextmanager
    def figure(
        self,
        name: str,
        caption: str,
        /,
        *,
        ncols: int = 1,
        nrows: int = 1,
        height: float | None = None,
        raster: bool = False,
        **values: Any,
    ) -> Iterator[Any]:
        """Yield axes to draw on; then show the figure and save it in `figures/`.

        `height` is in inches at the default width, and scales with it. Use `raster` for values of single samples.
        """
        width = self.parameters.figure_width
        height = height or nrows * (3.8 if ncols == nrows == 1 else 3.0)
        size = (width, height * width / Parameters.defaults()["figure_width"])
        figure, axes = plt.subplots(nrows, ncols, figsize=size, layout="constrained")
        try:
            yield axes
            with self.writing(f"figures/{name}.{self.parameters.figure_format}") as path:
                image = figures.save(figure, path, raster=raster)
        finally:
            plt.close(figure)
        text = prose(caption, values, inline=True)
        _show(_BLOCKS.figure(_BLOCKS.image(image, text.striptags()), self._number("Figure", name), text))

    def table(
        self,
        frame: pd.DataFrame | pd.Series,
        caption: str,
        /,
        *,
        file: str | None = None,
        rows: int = 200,
        **values: Any,
    ) -> None:
        """Show the first `rows` rows; a long table sorts and filters. All rows are saved as `file`, if given."""
        if file:
            self.save(frame, file)
        text, shown = prose(caption, values, inline=True), tables.flat(frame.head(rows))
        body = widgets.embed(tables.sortable(shown)) if len(shown) > tables.PLAIN_ROWS else tables.plain(shown)
        _show(_BLOCKS.table(body, self._number("Table", text), text, len(shown), len(frame), file))

    def save(self, frame: pd.DataFrame | pd.Series, file: str) -> None:
        """Write a table into the study's folder. Genes that the page shows by symbol get that symbol too."""
        frame = pd.DataFrame(frame)
        if self._symbols:
            genes = {"gene": frame.index} if frame.index.name == "gene" else frame.filter(regex="^gene(_[ab])?$")
            for name, column in genes.items():
                frame = frame.assign(**{name.replace("gene", "symbol"): column.map(lambda g: self._symbols.get(g, g))})
        with self.writing(file) as path:
            write_table(frame, path)

    def network(
        self,
        edges: pd.DataFrame,
        caption: str,
        /,
        *,
        weight: str,
        node_values: pd.Series | None = None,
        labels: Mapping | pd.Series | None = None,
        max_edges: int = 300,
        **values: Any,
    ) -> None:
        """Show the first `max_edges` edges as a network to explore. Hovering over an edge gives all its columns."""
        if edges.empty:
            self.say("The network has no edges, so there is nothing to explore.")
            return
        shown = edges.head(max_edges)
        body = widgets.embed(explorer(shown, weight=weight, node_values=node_values, labels=labels))
        text = prose(caption, values, inline=True)
        _show(_BLOCKS.figure(body, self._number("Figure", text), _BLOCKS.network(text, weight, len(shown), len(edges))))

    def close(self, methods: str, /, *, cite: Iterable[str] = (), **values: Any) -> None:
        """End with the methods paragraph, references (keys of `CITATIONS`) and provenance."""
        references = []
        for key in dict.fromkeys(cite):
            require_choice(key, tuple(CITATIONS), "A citation")
            references.append(prose(CITATIONS[key], {}, inline=True))
        _show(_BLOCKS.close(prose(methods, values), references, self._settings, self._files, provenance.versions()))

    def _number(self, kind: str, key: str) -> int:
        """A cell that is run again keeps its number."""
        return self._numbers[kind].setdefault(key, len(self._numbers[kind]) + 1)

    @contextmanager
    def writing(self, name: str) -> Iterator[Path]:
        """Yield a path to write to, which then becomes this file of the study's folder."""
        if Path(name).is_absolute() or ".." in Path(name).parts:
            raise InputError(f"Cannot save {name!r}: the name must lie inside the study's folder.")
        with TemporaryDirectory(prefix=".", dir=self.out) as scratch:
            path = Path(scratch, Path(name).name)
            yield path
            if kept := Folder(self.out).put(path, name):
                self.say("Your own {name} was in the way, and is now {kept}.", name=name, kept=kept.name)

    def _tidy(self, text: object) -> str:
        return provenance.without_folders(str(text), [*self.parameters.paths(), str(self.out / "file")])

    def _note(self, message: Warning | str, category: type[Warning], *_: Any, **__: Any) -> None:
        text = self._tidy(message)
        if not issubclass(category, UserWarning | RuntimeWarning) and not category.__module__.startswith(
            ("sklearn", "statsm")
        ):
            print(f"{category.__name__}: {text}", file=sys.stderr)  # for programmers; the page leaves it out
        elif (key := (len(self._namespace.get("In", [])), text)) not in self._noted:
            self._noted.add(key)
            _show(_BLOCKS.note(text))


def _executor(parameters: Parameters) -> Any:
    if parameters.scheduler is None:
        return ThreadPoolExecutor(parameters.threads) if parameters.threads else None
    try:
        from distributed import Client

        return Client(parameters.scheduler, set_as_default=False)
    except ImportError as error:
        raise InputError("The scheduler parameter needs Dask: pip install distributed") from error
    except OSError as error:
        raise InputError(f"No Dask scheduler answers at {parameters.scheduler}.") from error


def _show_about_samples(sentence: str) -> None:
    html = prose("{text}", {"text": sentence}, inline=True)
    _show(_BLOCKS.finding(html), kind="finding", html=str(html), about_samples=True)


def _show(body: Markup, /, **facts: Any) -> None:
    """Display HTML. The page reads `facts` from the output's metadata."""
    display({"text/html": str(_BLOCKS.output(body))}, raw=True, metadata={"ssnkit": facts})
