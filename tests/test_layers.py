"""The layout is as docs/architecture.md says."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGE = (ROOT / "docs/architecture.md").read_text("utf-8")
PACKAGES = re.findall(r"^\| `(\w+)/` \|", PAGE, re.MULTILINE)


def test_every_package_and_module_is_listed():
    modules = re.findall(r"`(\w+)\.py`", " ".join(re.findall(r"^\| (`\w+\.py`.*?) \|", PAGE, re.MULTILINE)))
    assert set(PACKAGES) == {file.parent.name for file in ROOT.glob("ssnkit/*/__init__.py")}
    assert set(modules) == {file.stem for file in ROOT.glob("ssnkit/[a-z]*.py")}


def test_a_package_imports_only_from_those_below_it():
    for file in ROOT.glob("ssnkit/**/[a-z]*.py"):
        above = PACKAGES[: PACKAGES.index(file.parent.name)] if file.parent.name in PACKAGES else PACKAGES
        lines = re.findall(r"^ *from ssnkit(?:\.(\w+).*| import (.*))", file.read_text("utf-8"), re.MULTILINE)
        imported = {name for line in lines for name in re.findall(r"\w+", " ".join(line))}
        assert not imported & set(above), file
