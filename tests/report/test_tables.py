"""Tables in a browser: copied, walked by keyboard, filtered and downloaded."""

import base64
import gzip
import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from ssnkit import datasets, load_cohort
from ssnkit.report import downloads

MARKUP = "<img src=x onerror=window.hacked=1>"
EDGES = pd.DataFrame(
    {
        "gene_a": ["HOMER2", MARKUP, "=SUM(1)", "HLA-A", *["CXCL10"] * 260, *["CXCL1"] * 36],
        "gene_b": ["STAT1", *(f"G{i}" for i in range(299))],
        "effect": [0.123456789, np.nan, -1200, *np.arange(297.0)],
        "p_value": np.geomspace(1e-12, 1, 300),
    }
)


@pytest.fixture
def page(write_page, visit):
    def show(study):
        study.table(EDGES.assign(hidden=1), "Edges.", file="edges.csv", rows=10, columns=EDGES.columns)
        study.table(EDGES[:2], "Short.")
        study.close()

    return visit(write_page(show))


def first_cells(page, column):
    return page.locator(f"#table-1 tbody td:nth-child({column})")


def download(page, name):
    with page.expect_download() as started:
        page.get_by_role("button", name=f"Download {name}").click()
    assert started.value.suggested_filename == name
    return pd.read_csv(started.value.path())


def unpacked(file):
    """All that a page holds, the compressed parts too."""
    text = file.read_text("utf-8")
    parts = re.findall(r'data-packed="([^"]+)"', text)
    return text + " ".join(gzip.decompress(base64.b64decode(part)).decode() for part in parts)


def test_a_row_that_is_selected_with_the_mouse_is_copied_as_it_reads(page):
    header, row = (page.locator("#table-1 tr").nth(i) for i in (0, 1))
    row.scroll_into_view_if_needed()
    box = row.bounding_box()
    page.mouse.move(box["x"] + 2, box["y"] + 10)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] - 2, box["y"] + 10, steps=3)
    page.mouse.up()
    page.keyboard.press("Control+C")
    assert page.evaluate("navigator.clipboard.readText()").strip() == "HOMER2\tSTAT1\t0.123\t1e-12"
    header.select_text()
    page.keyboard.press("Control+C")
    assert page.evaluate("navigator.clipboard.readText()").strip().split("\t") == list(EDGES)


def test_the_keyboard_sorts_by_value_and_leaves_the_table(page):
    page.get_by_role("button", name="Download edges.csv").focus()
    stops = []
    for _ in range(7):
        page.keyboard.press("Tab")
        stops.append(page.evaluate("document.activeElement.ariaLabel ?? document.activeElement.textContent"))
    assert stops == ["Filter rows", *EDGES, "Show more rows", "gene_a"]
    assert page.evaluate("document.activeElement.closest('figure').id") == "table-2"
    page.locator("#table-1").get_by_role("button", name="effect").focus()
    for key, order, first in (("Enter", "ascending", "-1,200"), ("Space", "descending", "296")):
        page.keyboard.press(key)
        expect(first_cells(page, 3).first).to_have_text(first)  # of all rows; and as text, 99 would come last
        expect(page.locator(f"th[aria-sort={order}]")).to_have_text("effect")
    page.keyboard.press("Enter")
    expect(first_cells(page, 1).first).to_have_text("HOMER2")


def test_every_table_says_how_many_rows_it_shows(page):
    expect(page.get_by_role("status")).to_have_text(["Showing 10 of 300 rows.", "Showing 2 of 2 rows."])
    expect(page.locator("#table-1")).to_contain_text("p_value are not adjusted")
    for shown in (110, 210, 300):
        page.get_by_role("button", name="Show more rows").click()
        expect(page.get_by_role("status").first).to_have_text(f"Showing {shown} of 300 rows.")
    expect(first_cells(page, 1)).to_have_count(300)
    expect(page.get_by_role("button", name="Show more rows")).to_have_count(0)


@pytest.mark.parametrize(
    ("query", "genes", "status"),
    [
        ("cxcl1", ["CXCL1"] * 36, "Showing 36 of 36 rows with “cxcl1”, among 300 rows."),
        ("HOMER2, STAT1", ["HOMER2"], "Showing 1 of 1 row with “HOMER2, STAT1”, among 300 rows."),
        ("homer2-stat1", ["HOMER2"], "Showing 1 of 1 row with “homer2-stat1”, among 300 rows."),
        ("HLA-A-G2", ["HLA-A"], "Showing 1 of 1 row with “HLA-A-G2”, among 300 rows."),
        ("HOMER", ["HOMER2"], "Showing 1 of 1 row with “HOMER” only as part of a longer word, among 300 rows."),
        ("<img", [MARKUP], "Showing 1 of 1 row with “<img”, among 300 rows."),
        ("TP53", [], "There is no row with “TP53”, among 300 rows."),
    ],
)
def test_the_filter_searches_all_rows_and_says_what_it_found(page, query, genes, status):
    page.get_by_label("Filter rows").fill(query)
    expect(page.get_by_role("status").first).to_have_text(status)
    assert first_cells(page, 1).all_text_contents() == genes


def test_a_page_that_travels_alone_gives_its_results(page):
    table = download(page, "edges.csv")
    assert list(table) == [*EDGES, "hidden"] and table.gene_a[2] == "'=SUM(1)"
    pd.testing.assert_frame_equal(table[["effect", "p_value"]], EDGES[["effect", "p_value"]], rtol=1e-5, atol=0)
    expect(page.locator(".files")).to_have_text("edges.csv, with Table 1 (300 of 300 rows)")


@pytest.mark.parametrize(("limit", "value"), [("MOST_ROWS", 50), ("MOST_BYTES", 2000)])
def test_a_table_beyond_the_limit_is_cut_and_says_so(write_page, visit, monkeypatch, limit, value):
    monkeypatch.setattr(downloads, limit, value)
    page = visit(write_page(lambda study: study.table(EDGES, "Edges.", file="edges.csv")))
    name = page.locator("ssnkit-download").get_attribute("data-name")
    rows = len(download(page, name))
    assert name == f"edges_first_{rows}_rows.csv" and 40 <= rows <= 70
    expect(page.locator("#table-1")).to_contain_text(
        f"Showing 20 of 300 rows. Show more rows This page holds only the first {rows},"
    )
    expect(page.locator("figcaption")).to_contain_text("The whole table is edges.csv, in the study's folder.")


@pytest.mark.parametrize("show_samples", [False, True])
def test_values_of_single_samples_stay_in_the_folder(write_page, show_samples):
    cohort = load_cohort(cohort="simulated_rewiring")
    secret = pd.DataFrame({"value": 777_000 + np.arange(len(cohort.genes))}, cohort.genes.index.rename(None))

    def show(study):
        study.account(cohort)
        study.table(secret, "By sample.", file="rows.csv", rows=1)
        study.table(secret.reset_index(names="who"), "Without the names.", rows=1, columns=["value"])
        study.save(secret.T, "columns.csv", on_page=True)
        study.save(secret.reset_index(names="who"), "long.csv", on_page=True)
        study.save(secret.reset_index(drop=True), "unasked.csv")
        study.table(EDGES.assign(top_sample=cohort.genes.index[50]), "Edges.", file="edges.csv")
        study.close()

    text = unpacked(write_page(show, show_samples=show_samples))
    assert set(re.findall(r"\b777,?0\d\d\b", text)) == {"777,000"}
    assert re.findall(r'data-name="(.+?)"', text) == ["edges.csv"]
    assert (cohort.genes.index[50] in text) == show_samples
    assert re.search("only there.*rows.csv.*columns.csv.*long.csv.*unasked.csv", text, re.DOTALL)


def test_a_result_is_not_taken_for_a_sample_of_the_same_name(write_page):
    given = datasets.simulate_rewiring(sizes=(20, 20), n_genes=30)
    names = [*(f"M{i}" for i in range(1, 21)), *map(str, range(1, 20)), "KING77"]
    samples = pd.DataFrame({"grade": ["1", "3"] * 20}, names)
    cohort = load_cohort(genes=given.genes.set_axis(names), samples=samples, group="grade", contrast=["1", "3"])

    def show(study):
        study.account(cohort)
        study.finding("These differ: M4 (TP53), M12. The sizes: 3, 7, 12. KING77 is odd.")
        modules = pd.DataFrame({"module": ["M12"], "central_genes": ["5, 7, 9"], "top_sample": ["M12"]})
        study.table(modules, "Modules.", file="modules.csv")
        study.close()

    text = unpacked(write_page(show, levels=["1", "3"], patient="M7"))
    assert "These differ: M4 (TP53), M12. The sizes: 3, 7, 12. sample #40 is odd." in text
    assert 'M12,"5, 7, 9",sample #12' in text and "[&#34;1&#34;, &#34;3&#34;]" in text and "&#34;M7" not in text
