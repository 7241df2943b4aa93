import re
from pathlib import Path

import pytest
from typer.testing import CliRunner

import ssnkit
from ssnkit import datasets, io, plot, sponge
from ssnkit.evaluation.trials import recovered
from ssnkit.run.cli import app
from ssnkit.run.parameter_file import read_yaml
from ssnkit.run.plan import make_plan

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
def test_parameter_files_are_valid(source, tmp_path):
    (tmp_path / "my.yaml").write_text(source, encoding="utf-8")
    values = read_yaml(tmp_path / "my.yaml")
    assert make_plan(values).parameters.notebook == values["notebook"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("module", [ssnkit, sponge, datasets, io, plot])
def test_every_public_name_is_documented(module):
    sections = re.split(r"^## ", (ROOT / "docs" / "api.md").read_text("utf-8"), flags=re.MULTILINE)
    (section,) = [text for text in sections if text.startswith(f"`{module.__name__}`\n")]
    assert set(module.__all__) - set(re.findall(r"`(\w+)`", section)) == set()


def test_the_walkthrough_can_be_followed(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    steps = re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / "docs/walkthrough.md").read_text("utf-8"), re.DOTALL | re.M)
    variables = {}
    for language, source in steps[:-1]:  # the last is about a ceRNA study
        if language == "yaml":
            Path("my.yaml").write_text(source)
            assert CliRunner().invoke(app, ["run", "my.yaml"]).exit_code == 0
        else:
            exec(source, variables)
    assert variables["genes"].p_adj["GENE021"] < 0.05 and "GENE102" in capsys.readouterr().out
    assert Path("my_network.pdf").exists()
    called = variables["called"]
    assert len(called) == 25 and recovered(called, variables["practice"].truth)[0] == 6 / 25
    assert recovered(called[called.p_family < 0.05], variables["practice"].truth)[0] == 0
    Path("simulated_cerna.yaml").write_text("{notebook: sponge, cohort: simulated_cerna, n_shuffles: 1, n_draws: 9999}")
    assert CliRunner().invoke(app, ["run", "simulated_cerna.yaml"]).exit_code == 0
    exec(steps[-1][1], variables)
    assert "GENE007" in capsys.readouterr().out and ssnkit.partners(variables["edges"], variables["gene"])
