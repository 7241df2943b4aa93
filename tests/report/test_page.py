"""One study is rendered, and its page is read as text and used in a browser."""

import os
import re
import shutil

import nbformat
import pytest
from playwright.sync_api import expect, sync_playwright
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
study.close(f"We used {name}.", cite=["lioness"])
""",
]
FLAGS = ["--no-first-run"] + [
    f"--disable-{part}" for part in ("gpu", "quic", "background-networking", "component-update", "sync")
]
WHERE = """([renderer, row]) => {
    const model = Bokeh.documents.map((d) => d.get_model_by_name(renderer)).find(Boolean);
    const plot = Bokeh.index.find_one(model).plot_view, data = model.data_source.data;
    const middle = (ends) => (ends[0] + ends[1]) / 2;
    const [x, y] = data.x ? [data.x[row], data.y[row]] : [middle(data.xs[row]), middle(data.ys[row])];
    plot.el.scrollIntoView({block: "center"});
    const box = plot.el.getBoundingClientRect();
    return [box.x + plot.frame.x_scale.compute(x), box.y + plot.frame.y_scale.compute(y), plot.model.x_range.span];
}"""


@pytest.fixture(scope="module")
def reports(tmp_path_factory, write_study):
    folder = tmp_path_factory.mktemp("page")
    file = write_study(folder, "one", *CELLS, threads=2)
    twin = shutil.copy(file, folder / "two.yaml")
    result = CliRunner().invoke(app, ["run", str(file), str(twin), "--jobs", "2", "--out", str(folder / "reports")])
    assert result.exit_code == 0, result.output
    return folder / "reports"


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not chromium:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("Chromium is not on the PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture
def page(browser, reports):
    """The open page. Whatever a test does with it must cause no request, no error and no script of a gene's."""
    page, trouble = browser.new_page(), []
    page.on("request", lambda request: request.url.startswith(("data:", "blob:")) or trouble.append(request.url))
    page.on("pageerror", lambda error: trouble.append(error.message))
    page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
    page.goto(address := (reports / "one/report.html").as_uri())
    page.wait_for_function("() => window.Bokeh?.documents.filter((d) => d.is_idle).length == 2")
    yield page
    assert trouble == [address]
    assert page.locator("img[src=x]").count() == 0 and page.evaluate("window.hacked") is None
    page.close()


def test_two_runs_give_the_same_bytes(reports):
    for name in ("report.html", "edges.csv", "figures/network.svg", "figures/samples.svg"):
        assert (reports / "one" / name).read_bytes() == (reports / "two" / name).read_bytes(), name


def test_the_page_is_small_and_holds_nothing_of_the_machine(reports):
    text = (reports / "one/report.html").read_text(encoding="utf-8")
    assert len(text) < 1_200_000
    assert reports.parent.name not in text and "countingbar" not in text
    assert text.count("data:image/png") == text.count("data:image/svg") == 1
    for words in ("abc123", "iScience", "first 25 of 30 rows"):
        assert words in text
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
    write_index(tmp_path)
    text = (tmp_path / "index.html").read_text(encoding="utf-8")
    assert "old%20%231/report.html" in text and "edges called" in text and "12,345" in text
    assert "<img" not in text


def test_findings_contents_formulas_and_folded_code(page):
    expect(page.locator("h1")).to_have_text(MARKUP)
    expect(page.locator("#findings li")).to_have_text(f"The hub is {MARKUP}.")
    expect(page.locator(".note")).to_have_text(f"Note. Dropped {MARKUP} from x.csv.")
    expect(page.locator("nav a")).to_have_text(["Edges", "Methods", "Provenance"])
    above, below = (part.bounding_box() for part in page.locator("mfrac mi").all())
    assert above["y"] < below["y"] and above["x"] == pytest.approx(below["x"], abs=3)
    expect(page.locator(".code pre").first).to_be_hidden()
    page.get_by_label("Show all code").check()
    expect(page.locator(".code pre").first).to_be_visible()


def test_the_table_sorts_by_value_and_filters(page):
    top = page.locator('.slick-row:is([style*="top:0px"], [style*="top: 0px"]) .slick-cell')
    for first in ("-4", "20"):  # as text, 9 would come last
        page.locator(".slick-header-column", has_text="effect").click()
        expect(top.nth(2)).to_have_text(first)
    page.get_by_placeholder("Filter rows").press_sequentially("g1 @X")
    expect(page.locator(".slick-row")).to_have_count(11)
    expect(top.nth(1)).to_have_text("G19")
    expect(top.nth(3)).to_have_text(f"miR-21, {MARKUP}")
    page.get_by_placeholder("Filter rows").press_sequentially("absent")
    expect(page.locator(".slick-row")).to_have_count(0)


def test_the_network_hovers_finds_and_zooms(page):
    x, y, whole = page.evaluate(WHERE, ["edges", 0])
    page.mouse.move(x, y, steps=3)
    expect(page.locator(".bk-tooltip-row-value", has_text=f"miR-21, {MARKUP}")).to_be_visible()
    page.mouse.move(*page.evaluate(WHERE, ["genes", 1])[:2], steps=3)
    expect(page.locator(".bk-tooltip-row-value").get_by_text("G0", exact=True)).to_be_visible()
    box = page.get_by_placeholder("Find a gene")
    box.press_sequentially("g0")
    box.press("Enter")
    expect(page.get_by_text(f"Partners of G0: {MARKUP}")).to_be_visible()
    x, y, near = page.evaluate(WHERE, ["edges", 0])
    assert near < whole / 2
    page.mouse.move(x, y)
    page.keyboard.down("Control")
    page.mouse.wheel(0, -300)
    page.wait_for_function(f"(near) => ({WHERE})(['edges', 0])[2] < near", arg=near)


def test_a_narrow_window_needs_no_sideways_scrolling(page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.evaluate("document.querySelectorAll('details').forEach((part) => part.open = true)")
    page.wait_for_function("() => document.documentElement.scrollWidth <= 360")
    assert page.locator(".bk-Figure").bounding_box()["width"] <= 360
