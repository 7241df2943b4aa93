"""One study is rendered, and its page is read as text and used in a browser."""

import re
import shutil

import nbformat
import pytest
from playwright.sync_api import expect
from typer.testing import CliRunner

from ssnkit.report.page import ReportExporter
from ssnkit.run.cli import app
from ssnkit.run.index import write_index

MARKUP = "</script><img src=x onerror=window.hacked=1>$$a$$*b*@x"
CELLS = [
    f"name = {MARKUP!r}",
    "## Edges\nThe weight is $\\frac{a}{b}$.",
    """
from dataclasses import replace
from tqdm.auto import tqdm
study.title(name)
account = pd.DataFrame({"step": ["read"], "what": [out + "/x.csv"], "why": [name]})
study.account(replace(load_cohort(cohort="simulated_rewiring"), account=account, files={"x.csv": "abc123"}))
study.finding(f"The hub is {name}.")
study.say(name)
study.headline(edges_called=12345, **{name: name})
warnings.warn(f"Dropped {name} from {out}/x.csv.")
sum(tqdm(range(3), desc="counting" + "bar"))
edges = pd.DataFrame({"gene_a": [name] * 3 + ["P"] * 27, "gene_b": [f"G{i}" for i in range(30)]})
edges = edges.assign(effect=np.arange(30.0) - 4, **{name: "miR-21, " + name})
study.network(edges, f"Around {name}.", weight="effect")
study.network(edges[:0], "None.", weight="effect")
study.table(edges, "All.", file="edges.csv", rows=25)
study.table(edges[:2], "Short.")
study.table(edges[:0], "Empty.")
with study.figure("network", f"Of {name}.") as ax:
    plot.network(edges[:3], weight="effect", ax=ax)
with study.figure("samples", "Dots.", raster=True) as ax:
    plot.by_group(edges.effect, edges.gene_a, ax=ax)
study.method("step", "An earlier run.", cite=["ssn"])
study.method("step", "A later run.")
study.summary(asked="Does it differ?", found=[f"{name} does.", ""], trust="Chance does too.")
study.close(f"We used {name}.", cite=["lioness"])
""",
]


@pytest.fixture(scope="module")
def reports(tmp_path_factory, write_study):
    folder = tmp_path_factory.mktemp("page")
    file = write_study(folder, "one", *CELLS, threads=2, question="Mine?")
    twin = shutil.copy(file, folder / "two.yaml")
    result = CliRunner().invoke(app, ["run", str(file), str(twin), "--jobs", "2", "--out", str(folder / "reports")])
    assert result.exit_code == 0, result.output
    return folder / "reports"


@pytest.fixture
def page(visit, reports):
    return visit(reports / "one/report.html")


def test_two_runs_give_the_same_bytes(reports):
    for name in ("report.html", "edges.csv", "figures/network.svg", "figures/samples.svg"):
        assert (reports / "one" / name).read_bytes() == (reports / "two" / name).read_bytes(), name


def test_the_page_is_small_and_holds_nothing_of_the_machine(reports):
    text = (reports / "one/report.html").read_text(encoding="utf-8")
    assert len(text) < 200_000
    assert reports.parent.name not in text and "countingbar" not in text
    assert text.count("data:image/png") == text.count("data:image/svg") == 1
    for words in ("abc123", "iScience", "Showing 25 of 30 rows", "<p>A later run. We used"):
        assert words in text
    assert "Personalized characterization" not in text
    assert "</b> Empty." not in text and "</b> None." not in text and "</b> Short." in text
    assert len((reports / "one/edges.csv").read_text().splitlines()) == 31


def test_nbconvert_gives_the_same_page(reports):
    html, resources = ReportExporter().from_filename(str(reports / "one/notebook.ipynb"))
    assert html.encode() == (reports / "one/report.html").read_bytes()
    assert resources["output_extension"] == ".html"


def test_the_timing_of_streams_does_not_change_the_page():
    def page_of(*streams):
        outputs = [nbformat.v4.new_output("stream", name=name, text=text) for name, text in streams]
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("work()", outputs=outputs)])
        return ReportExporter().from_notebook_node(notebook)[0]

    assert page_of(("stdout", "a"), ("stderr", "50%|"), ("stdout", "b")) == page_of(("stdout", "ab"))


def test_optional_sections_show_only_if_used_and_nothing_after_an_early_end():
    new = nbformat.v4
    cells = [
        new.new_markdown_cell("## Unused", metadata={"tags": ["optional"]}),
        new.new_code_cell("pass"),
        new.new_markdown_cell("## Used", metadata={"tags": ["optional"]}),
        new.new_code_cell("print(1)", outputs=[new.new_output("stream", text="1")]),
        new.new_markdown_cell("## Silent"),
        new.new_code_cell("stop()", outputs=[new.new_output("error", ename="SystemExit", evalue="0", traceback=[])]),
        new.new_markdown_cell("## Unreached"),
    ]
    page = ReportExporter().from_notebook_node(new.new_notebook(cells=cells))[0]
    assert re.findall(r"<h2 id=.*?>(.*?)<", page) == ["Used", "Silent"]


def test_the_index_needs_only_the_pages(reports, tmp_path):
    (tmp_path / "old #1").mkdir()
    shutil.copy(reports / "one/report.html", tmp_path / "old #1")
    shutil.copytree(tmp_path / "old #1", tmp_path / "twin")
    write_index(tmp_path)
    text = (tmp_path / "index.html").read_text(encoding="utf-8")
    assert "old%20%231/report.html" in text and "edges called" in text and "12,345" in text
    assert "<img" not in text


def test_findings_contents_formulas_and_folded_code(page):
    expect(page.locator("h1")).to_have_text(MARKUP)
    expect(page.locator("#findings li")).to_have_text(f"The hub is {MARKUP}.")
    expect(page.locator(".note")).to_have_text(f"Note. Dropped {MARKUP} from x.csv.")
    expect(page.locator("nav a")).to_have_text(["Findings", "Edges", "Results to take away", "Methods", "Provenance"])
    above, below = (part.bounding_box() for part in page.locator("mfrac mi").all())
    assert above["y"] < below["y"] and above["x"] == pytest.approx(below["x"], abs=3)
    expect(page.locator(".code pre").first).to_be_hidden()
    page.get_by_label("Show all code").check()
    expect(page.locator(".code pre").first).to_be_visible()


def test_the_first_screen_has_the_summary_and_leads_to_the_index_and_back(page):
    expect(page.locator(".summary dd")).to_have_text(["Mine? Does it differ?", f"{MARKUP} does.", "Chance does too."])
    assert page.locator(".summary").bounding_box()["y"] < 300
    page.get_by_role("link", name="All studies").click()
    expect(page.locator("p")).to_have_text(
        ["Mine? Does it differ?", f"Found: {MARKUP} does.", "Trust: Chance does too."] * 2
    )
    page.locator("h3").get_by_role("link", name=f"{MARKUP} (two)").click()
    assert page.url.endswith("two/report.html")


def test_a_narrow_window_needs_no_sideways_scrolling(page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.evaluate("document.querySelectorAll('details').forEach((part) => part.open = true)")
    page.wait_for_function("() => document.documentElement.scrollWidth <= 360")
    assert page.locator(".view").bounding_box()["width"] <= 360
