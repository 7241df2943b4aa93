import os
import shutil
import warnings

import matplotlib as mpl
import nbformat
import pytest
from playwright.sync_api import sync_playwright

from ssnkit.report import Study
from ssnkit.report.page import ReportExporter

FLAGS = ["--no-first-run"] + [
    f"--disable-{part}" for part in ("gpu", "quic", "background-networking", "component-update", "sync")
]
PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not chromium:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("Chromium is not on the PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture
def visit(browser):
    """Open a page. Whatever a test does with it must cause no request, no error and no script of a gene's."""
    opened = []

    def open_page(file, *, phone=False):
        context = browser.new_context(permissions=["clipboard-read", "clipboard-write"], **PHONE if phone else {})
        page, trouble = context.new_page(), []
        page.on(
            "request", lambda request: request.url.startswith(("data:", "blob:", "file:")) or trouble.append(request)
        )
        page.on("pageerror", lambda error: trouble.append(error.message))
        page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
        page.goto(file.as_uri())
        page.evaluate("Promise.all([...document.querySelectorAll('[data-packed]')].map((own) => own.ready))")
        opened.append((page, trouble))
        return page

    yield open_page
    for page, trouble in opened:
        assert trouble == []
        assert page.locator("img[src=x]").count() == 0 and page.evaluate("window.hacked") is None
        page.context.close()


@pytest.fixture
def write_page(tmp_path, monkeypatch):
    """Make the page of whatever a function shows through a Study, with no kernel. It lies apart from the folder."""
    outputs = []

    def display(data, *, raw, metadata):
        outputs.append(nbformat.v4.new_output("display_data", data, metadata=metadata))

    def write(show, **parameters):
        with mpl.rc_context({"backend": "agg"}), warnings.catch_warnings():
            show(Study({"out": str(tmp_path / "folder"), **parameters}))
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("show(study)", outputs=outputs)])
        (tmp_path / "page.html").write_text(ReportExporter().from_notebook_node(notebook)[0], encoding="utf-8")
        return tmp_path / "page.html"

    monkeypatch.setattr("ssnkit.report.study.display", display)
    return write
