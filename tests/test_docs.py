import re
from pathlib import Path

import pytest
import yaml

import ssnkit
from ssnkit import datasets, plot, sponge
from ssnkit.report import plan

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language):
    pattern = re.compile(rf"^```{language}\n(.*?)^```", re.DOTALL | re.MULTILINE)
    return [pytest.param(text, id=page.stem) for page in PAGES for text in pattern.findall(page.read_text("utf-8"))]


@pytest.mark.parametrize("source", blocks("python"))
def test_examples_run(source, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(source, {})


@pytest.mark.parametrize("source", blocks("yaml"))
def test_parameter_files_are_valid(source):
    values = yaml.safe_load(source)
    plan.model_of(plan.read_notebook(plan.find_notebook(values["notebook"]))).checked(values).check_file()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("module", [ssnkit, sponge, datasets, plot])
def test_every_public_name_is_documented(module):
    text = (ROOT / "docs" / "api.md").read_text("utf-8")
    assert [name for name in module.__all__ if f"{name}`" not in text] == []
