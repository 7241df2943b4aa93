"""The network explorer and the figures, with a mouse, a keyboard and a finger."""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

MARKUP = "</script><img src=x onerror=window.hacked=1>"
MIRNAS = ", ".join(f"hsa-miR-{number}-5p" for number in range(40))
EDGES = pd.DataFrame({"gene_a": ["CXCL10"] * 6 + [MARKUP] * 2 + ["CXCL10", "LATE"], "gene_b": [*"ABCDEFGHIJ"]}).assign(
    effect=np.arange(10) - 2.5, mirnas=MIRNAS
)


@pytest.fixture
def file(write_page):
    def show(study):
        study.network(EDGES, "Edges.", weight="effect", node_values=pd.Series({"CXCL10": 2.5}, name="t"), max_edges=8)
        with study.figure("line", "A line.") as ax:
            ax.plot([0, 1])
        for _ in range(40):
            study.say("More to scroll to.")

    return write_page(show)


def listed(page):
    return ["".join(row.locator("td").all_text_contents()[1:3]) for row in page.locator("tbody tr").all()]


def swipe(page, x, y, *, across=0, up=0):
    session = page.context.new_cdp_session(page)
    for step in range(11):
        point = {"x": x - across * step / 10, "y": y - up * step / 10}
        session.send(
            "Input.dispatchTouchEvent", {"type": "touchMove" if step else "touchStart", "touchPoints": [point]}
        )
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_finding_a_gene_lists_all_its_edges_drawn_or_not(file, visit):
    page = visit(file)
    box = page.get_by_label("Find a gene")
    box.fill("cxcl10")
    expect(page.locator(".picked")).to_contain_text("CXCL10 has 7 edges in this network. The drawing shows 6,")
    expect(page.locator(".picked")).to_contain_text("t = 2.5")
    assert listed(page) == ["A-2.5", "B-1.5", "C-0.5", "D0.5", "E1.5", "F2.5", "I5.5"]
    expect(page.locator("line:not(.faint)")).to_have_count(6)
    box.fill("late")
    assert listed(page) == ["J6.5"]
    box.fill("CXCL10-B")
    assert listed(page) == ["B-1.5"]
    box.fill(MARKUP)
    assert listed(page) == ["G3.5", "H4.5"]


def test_a_gene_that_is_absent_is_not_taken_for_another(file, visit):
    page = visit(file)
    box = page.get_by_label("Find a gene")
    box.press_sequentially("CXCL1")
    box.press("Enter")
    expect(page.locator(".picked")).to_have_text(
        "CXCL1 is absent: it has no edge in this network. Other names contain it: CXCL10."
    )
    expect(box).to_have_value("CXCL1")
    assert listed(page) == [] and page.locator(".faint").count() == 0


def test_a_mouse_picks_an_edge_zooms_and_drags(file, visit):
    page = visit(file)
    view, line = page.locator(".view"), page.locator("line").nth(5)
    view.scroll_into_view_if_needed()
    assert "effect: 2.5" in line.locator("title").text_content()
    page.mouse.click(*centre(line))
    assert listed(page) == ["F2.5"]
    page.keyboard.down("Control")
    page.mouse.wheel(0, -300)
    page.keyboard.up("Control")
    page.wait_for_function("view => view.scrollWidth > 1.5 * view.clientWidth", arg=view.element_handle())
    before, (x, y) = view.evaluate("view => view.scrollLeft"), centre(view)
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x - 40, y, steps=4)
    page.mouse.up()
    assert view.evaluate("view => view.scrollLeft") == pytest.approx(before + 40, abs=3) and listed(page) == ["F2.5"]
    page.get_by_role("button", name="Reset").press("Enter")
    assert view.evaluate("view => view.scrollWidth == view.clientWidth") and len(listed(page)) == 3


def test_on_a_phone_a_tap_lists_edges_and_a_swipe_scrolls_the_page(file, visit):
    page = visit(file, phone=True)
    page.locator(".view").scroll_into_view_if_needed()
    x, y = centre(page.locator("circle").first)  # the gene with most edges
    page.touchscreen.tap(x + 8, y)
    expect(page.locator(".picked")).to_contain_text("CXCL10 has 7 edges")
    assert page.locator("td.prose").last.bounding_box()["width"] < 300  # forty miRNAs wrap
    expect(page.get_by_text("Scroll sideways for more columns")).to_be_visible()
    page.locator(".scroll.cut").evaluate("table => table.scrollTo(9999, 0)")
    expect(page.locator(".cut")).to_have_count(0)
    before = page.evaluate("scrollY")
    swipe(page, x, y, up=150)
    page.wait_for_function(f"() => scrollY > {before} + 100")
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_on_a_phone_a_figure_keeps_its_text_legible(file, visit):
    page = visit(file, phone=True)
    image, points_of_text, points_across = page.locator("figure img"), 9, 7.5 * 72
    assert image.bounding_box()["width"] * points_of_text / points_across >= 11
    assert page.locator(".view text", has_text="CXCL10").bounding_box()["height"] >= 11
    page.get_by_label("fit it to the screen").tap()
    assert image.bounding_box()["width"] <= 390
    page.get_by_label("fit it to the screen").tap()
    image.scroll_into_view_if_needed()
    swipe(page, 300, centre(image)[1], across=150)
    page.wait_for_function("image => image.parentElement.scrollLeft > 100", arg=image.element_handle())
