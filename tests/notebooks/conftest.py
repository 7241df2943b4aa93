import re

import pytest
import yaml
from bs4 import BeautifulSoup
from typer.testing import CliRunner

from ssnkit.run.cli import app


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Render a study into reports/study in the test's folder, and return its findings."""
    monkeypatch.chdir(tmp_path)

    def render(**values):
        (tmp_path / "study.yaml").write_text(yaml.safe_dump(values))
        result = CliRunner().invoke(app, ["run", "study.yaml"])
        assert result.exit_code == 0, result.output
        page = (tmp_path / "reports/study/report.html").read_text(encoding="utf-8")
        assert str(tmp_path) not in page and "Run All" not in page
        parsed = BeautifulSoup(page, "html.parser")
        assert not [own for own in parsed.select("p, li, dd, figcaption") if re.search(r"\bnan\b", own.get_text())]
        return " ".join(parsed.select_one("#findings").get_text().split())

    return render
