import ast
import shutil
import subprocess
import sys
import tarfile
import tomllib
import zipfile
from importlib.metadata import packages_distributions
from pathlib import Path

import nbformat
import pytest
import yaml

ROOT = Path(__file__).parents[1]
CONDA_NAMES = {"python-igraph": "igraph", "matplotlib-base": "matplotlib", "jupyter_client": "jupyter-client"}


def python(*arguments, cwd):
    return subprocess.run([sys.executable, *arguments], cwd=cwd, check=True, capture_output=True, text=True).stdout


def files(folder, pattern):
    return {file.relative_to(folder).as_posix() for file in folder.glob(pattern) if file.is_file()}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """An sdist of a checkout with private files in data/, and the unpacked wheel made from that sdist."""
    work = tmp_path_factory.mktemp("with space")
    skip = shutil.ignore_patterns(".*", "__pycache__", "published", "reports", "results")
    source = shutil.copytree(ROOT, work / "source", ignore=skip)
    for name in ("data/published/OSdata.RData", "data/patients.tsv.gz", "notebooks/new.ipynb", "params/slow/new.yaml"):
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        (source / name).write_text("added")
    python("-m", "hatchling", "build", "-t", "sdist", "-d", work, cwd=source)
    with tarfile.open(next(work.glob("*.tar.gz"))) as sdist:
        sdist.extractall(work / "sdist", filter="data")
    python("-m", "hatchling", "build", "-t", "wheel", "-d", work, cwd=next((work / "sdist").iterdir()))
    with zipfile.ZipFile(next(work.glob("*.whl"))) as wheel:
        wheel.extractall(work / "site")
    return work


def test_the_wheel_carries_what_studies_need_and_nothing_private(built):
    for pattern in ("notebooks/*.ipynb", "params/**/*.yaml"):
        assert files(built / "site/ssnkit/_shipped", pattern) == files(built / "source", pattern) != set()
    assert files(built / "site/ssnkit/_shipped/data", "*.gz") == {"go_processes.gmt.gz", "human_genes.tsv.gz"}
    assert files(built / "site", "ssnkit/report/assets/*") == files(ROOT, "ssnkit/report/assets/*")
    assert {
        file.relative_to(built).parts[0] for file in built.rglob("*") if file.stem in ("OSdata", "patients.tsv")
    } == {"source"}


def test_the_wheel_finds_its_own_files(built):
    code = "from ssnkit import shipped; print(shipped.checkout(), shipped.path().parent.parent.name)"
    assert python("-c", code, cwd=built / "site").split() == ["None", "site"]
    python("-m", "ssnkit", "init", built / "mine", cwd=built / "site")
    assert files(built / "mine", "notebooks/*") == files(built / "source", "notebooks/*.ipynb")


def test_conda_and_pip_ask_for_the_same():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    wanted = [*project["dependencies"], *project["optional-dependencies"]["lab"], "python" + project["requires-python"]]
    listed = yaml.safe_load((ROOT / "environment.yml").read_bytes())["dependencies"]
    listed += listed.pop()["pip"][:-1]  # the last is the kit itself
    bounds = [entry.split(">=") for entry in listed if entry != "pip"]
    assert {f"{CONDA_NAMES.get(name, name)}>={version}" for name, version in bounds} == set(wanted)


def test_every_imported_package_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    wanted = [*project["dependencies"], *(project["optional-dependencies"][extra][0] for extra in ("anndata", "dask"))]
    declared = {entry.partition(">=")[0] for entry in wanted}
    sources = [file.read_text("utf-8") for file in (ROOT / "ssnkit").rglob("*.py")]
    for file in (ROOT / "notebooks").glob("*.ipynb"):
        sources += [cell.source for cell in nbformat.read(file, 4).cells if cell.cell_type == "code"]
    imported = set()
    for node in (node for source in sources for node in ast.walk(ast.parse(source))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            imported |= {getattr(node, "module", name.name).partition(".")[0] for name in node.names}
    providers = packages_distributions()
    foreign = imported - sys.stdlib_module_names - {"ssnkit"}
    assert {name for name in foreign if providers[name][0].lower().replace("_", "-") not in declared} == set()


def test_importing_loads_neither_jupyter_nor_matplotlib():
    loaded = python("-c", "import sys, ssnkit; print(*sys.modules)", cwd=ROOT).split()
    assert not {"matplotlib", "IPython", "jupyter_client", "nbformat", "papermill"} & set(loaded)
