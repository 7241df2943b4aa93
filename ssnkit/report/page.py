"""Turn an executed notebook into one page that needs nothing else."""

import base64
import json
import re
from collections.abc import Iterator
from typing import Any

from markupsafe import Markup
from nbconvert.exporters import Exporter
from nbconvert.filters import strip_ansi
from nbformat import NotebookNode
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from ssnkit.report.privacy import Pseudonyms
from ssnkit.report.provenance import without_folders
from ssnkit.report.text import PIECES, TEMPLATES, markdown

_HEADING = re.compile(r"<h([23])>(.*?)</h\1>", re.DOTALL)
_FOLD = '<details class="code"><summary>code</summary><pre>'
_WARNING = re.compile(r"^.*?:\d+: (?:InputNote|UserWarning|RuntimeWarning|ConvergenceWarning): (.*)$", re.MULTILINE)
"""The warnings that concern a reader, as Python prints them. Others are for programmers."""
_UNSHOWN = {"parameters", "injected-parameters", "notebook-only"}  # the provenance gives the values, without paths


class ReportExporter(Exporter):
    """The page as an nbconvert format: `jupyter nbconvert --to ssnkit executed.ipynb`."""

    export_from_notebook = "ssnkit report"  # its name in JupyterLab's export menu
    output_mimetype = "text/html"

    def _file_extension_default(self) -> str:
        return ".html"

    def from_notebook_node(self, nb: NotebookNode, resources: Any = None, **options: object) -> Any:
        nb, resources = super().from_notebook_node(nb, resources, **options)
        return _render(nb, resources["metadata"]["name"]), resources


def _render(notebook: NotebookNode, name: str) -> str:
    """Return the page: title, summary, contents, findings, and then the notebook with its code folded."""
    facts: dict[str, list[dict[str, Any]]] = {kind: [] for kind in ("title", "summary", "finding", "headline", "note")}
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    known = [output.get("metadata", {}).get("ssnkit", {}).get("pseudonyms", {}) for output in outputs]
    pseudonyms = Pseudonyms(max(known, key=len, default={}))
    body = "\n".join(part for cell in _used(notebook.cells) for part in _cell(cell, facts, pseudonyms) if part)
    body = body.replace(f"</pre></details>\n{_FOLD}", "\n")  # cells that show nothing share the next one's fold
    body, contents = _anchored(body.replace("</pre>\n<pre>", ""))  # timing decides how a stream is cut up
    title = facts["title"][-1]["title"] if facts["title"] else name
    findings = [fact["text"] for fact in sorted(facts["finding"], key=lambda fact: bool(fact.get("aside")))]
    summary = facts["summary"][-1] if facts["summary"] else {}
    about = notebook.metadata.get("ssnkit", {})
    numbers = {label: value for fact in facts["headline"] for label, value in fact["numbers"]}
    for_index = {
        "title": title,
        "model": about.get("model", ""),
        "section": about.get("section", "Other studies"),
        "asked": summary.get("asked", ""),
        "finding": summary.get("found", " ".join(findings)),
        "trust": summary.get("trust", ""),
        "numbers": numbers,
    }
    return TEMPLATES.get_template("page.html").render(
        title=title,
        for_index=json.dumps(for_index),
        index=about.get("index"),
        summary=summary,
        findings=findings,
        numbers=numbers.items(),
        contents=contents,
        body=Markup(body),
    )


def _used(cells: list[NotebookNode]) -> Iterator[NotebookNode]:
    """Leave out what follows an early end, and the text of each `optional` section that has nothing to show."""
    sections: list[list[NotebookNode]] = [[]]
    for cell in cells:
        if cell.cell_type == "markdown" and cell.source.startswith("## "):
            sections.append([])
        sections[-1].append(cell)
        if any(output.get("ename") == "SystemExit" for output in cell.get("outputs", [])):
            break
    for section in filter(None, sections):
        shows = any(output.get("name") != "stderr" for cell in section for output in cell.get("outputs", []))
        unused = "optional" in section[0].metadata.get("tags", []) and not shows
        yield from (cell for cell in section if not unused or cell.cell_type == "code")


def _cell(cell: NotebookNode, facts: dict[str, list[dict[str, Any]]], pseudonyms: Pseudonyms) -> Iterator[str]:
    if _UNSHOWN & set(cell.metadata.get("tags", [])):
        return
    if cell.cell_type == "markdown":
        html = markdown(cell.source, html=True)
        for name, bundle in cell.get("attachments", {}).items():
            html = html.replace(f"attachment:{name}", "data:{};base64,{}".format(*next(iter(bundle.items()))))
        yield re.sub(r"<h1>.*?</h1>", "", html) if not facts["title"] else html  # the page has a title of its own
    if cell.cell_type != "code" or not cell.source.strip():
        return
    code = highlight(cell.source, PythonLexer(), HtmlFormatter(nowrap=True))
    yield f"{_FOLD}{code}</pre></details>"
    errors = "".join(output.text for output in cell.outputs if output.get("name") == "stderr")
    for text in _WARNING.findall(errors):
        if {"text": text} not in facts["note"]:
            facts["note"].append({"text": text})
            yield PIECES.output(PIECES.note(pseudonyms.in_text(without_folders(text))))
    for output in cell.outputs:
        fact = output.get("metadata", {}).get("ssnkit", {})
        if fact.get("kind") in facts:
            facts[fact["kind"]].append(fact)
        if fact.get("kind") not in ("title", "summary", "headline", "setup", "folder"):
            yield _output(output, pseudonyms)


def _output(output: NotebookNode, pseudonyms: Pseudonyms) -> str:
    """Progress bars and library chatter go to stderr or to widgets, and are left out."""
    data = {"text/plain": output.text} if output.get("name") == "stdout" else output.get("data", {})
    if "ssnkit" not in output.get("metadata", {}):  # whatever a cell prints may name samples too
        data = {kind: pseudonyms.in_text(value) if kind.startswith("text/") else value for kind, value in data.items()}
    if "application/vnd.jupyter.widget-view+json" in data:
        return ""
    if "text/html" in data:
        return data["text/html"] if "ssnkit" in output.metadata else f'<div class="scroll">{data["text/html"]}</div>'
    for kind in ("image/svg+xml", "image/png", "image/jpeg"):
        if kind in data:
            encoded = base64.b64encode(data[kind].encode()).decode() if "svg" in kind else data[kind]
            return Markup('<img src="data:{};base64,{}" alt="A figure">').format(kind, encoded.strip())
    for kind in ("text/markdown", "text/latex"):
        if kind in data:
            return markdown(data[kind])
    return Markup("<pre>{}</pre>").format(strip_ansi(data["text/plain"])) if "text/plain" in data else ""


def _anchored(body: str) -> tuple[str, list[tuple[str, Markup]]]:
    """Give each heading an id, and list those of the second level."""
    contents: list[tuple[str, Markup]] = []
    used = {"findings"}

    def anchor(heading: re.Match) -> str:
        level, text = heading.groups()
        slug = re.sub(r"\W+", "-", Markup(text).striptags().lower()).strip("-")
        while slug in used:
            slug += "-"
        used.add(slug)
        if level == "2":
            contents.append((slug, Markup(text)))
        return f'<h{level} id="{slug}">{text}</h{level}>'

    return _HEADING.sub(anchor, body), contents
