import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path
from threading import Event

import psutil
import pytest
from typer.testing import CliRunner

from ssnkit import shipped
from ssnkit.parameters import Parameters
from ssnkit.run.cli import app
from ssnkit.run.execution import execute
from ssnkit.run.plan import read_notebook

WRITE = "from pathlib import Path\nfor name in names: Path(out, name).write_text(str(seed))"


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def ssnkit(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir() if file.is_file()}


def test_a_batch_goes_on_and_keeps_the_last_good_report(tmp_path, write_study):
    first = write_study(tmp_path, "first", WRITE, own="names = ['a.csv']", bare=True)
    assert ssnkit("run", first).exit_code == 0
    good = contents(tmp_path / "reports/first")
    write_study(tmp_path, "first", WRITE, "## Testing", "1 / 0", own="names = ['a.csv']", bare=True, seed=1)
    write_study(tmp_path, "dies", "import os; os._exit(1)", bare=True)
    write_study(tmp_path, "typo", bare=True, sed=1)
    write_study(tmp_path, "works", "1", bare=True)
    result = ssnkit("run", tmp_path, "--jobs", 2)
    assert result.exit_code == 1
    assert "ZeroDivisionError: division by zero (under 'Testing')" in result.output
    assert "kernel died" in result.output and "Did you mean 'seed'?" in result.output
    assert "Traceback" not in result.output
    after = contents(tmp_path / "reports/first")
    assert all(after[name] == good[name] for name in ("report.html", "notebook.ipynb", "a.csv"))
    assert b"ZeroDivisionError" in after["failed.ipynb"]
    index = (tmp_path / "reports/index.html").read_text(encoding="utf-8")
    assert "works/report.html" in index and "first/report.html" in index and "dies, first, typo failed" in index


def test_only_our_own_files_are_replaced_or_removed(tmp_path, write_study):
    folder, own = tmp_path / "reports/a", "names = []"
    ssnkit("run", write_study(tmp_path, "a", WRITE, own=own, bare=True, names=["stale", "edited", "old", "same"]))
    for file in (folder / "edited", folder / "old", folder / "notes", folder / "new", folder.parent / "index.html"):
        file.write_text("mine")
    result = ssnkit(
        "run", write_study(tmp_path, "a", WRITE, own=own, bare=True, names=["edited", "new", "same"], seed=1)
    )
    found = {name: text for name, text in contents(folder).items() if "." not in name}
    assert found == dict.fromkeys(["edited", "new", "same"], b"1") | dict.fromkeys(
        ["kept-1-edited", "kept-1-new", "notes", "old"], b"mine"
    )
    assert (folder.parent / "kept-1-index.html").read_text() == "mine"
    assert "kept-1-edited" in result.output
    assert b".staging-" not in (folder / "notebook.ipynb").read_bytes()


def test_a_users_kernelspec_is_ignored_and_paths_may_be_odd(tmp_path, write_study, monkeypatch):
    spec = tmp_path / "jupyter/kernels/python3"
    spec.mkdir(parents=True)
    (spec / "kernel.json").write_text('{"argv": ["no-such-python"], "display_name": "x", "language": "python"}')
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path / "jupyter"))
    assert ssnkit("run", write_study(tmp_path, "a {b} é", "print(6 * 7)", bare=True), "--out", "o {x}").exit_code == 0
    assert b"<pre>42" in (tmp_path / "o {x}/a {b} é/report.html").read_bytes()


def test_the_state_of_a_progress_bar_leaves_the_kernel(tmp_path, write_study):
    write_study(
        tmp_path, "a", "from tqdm import tqdm\nbar = tqdm(desc='Edges', total=4, initial=1, nrows=9)", bare=True
    )
    heard = []
    execute(
        read_notebook("a.ipynb"),
        tmp_path / "b.ipynb",
        {},
        tell=lambda detail="", **_: heard.append(detail),
        stop=Event(),
    )
    assert any(detail.startswith("Edges: 25% 1/4") for detail in heard)


def test_two_files_of_one_name_do_not_share_a_report(tmp_path, write_study):
    file = write_study(tmp_path, "a", bare=True)
    result = ssnkit("run", file, shutil.copy(file, tmp_path / "a.yml"))
    assert result.exit_code == 1 and "would replace" in result.output


def test_another_study_of_the_same_name_is_refused_but_an_edited_or_moved_one_is_not(tmp_path, write_study):
    for name in "ab":
        (tmp_path / name).mkdir()
    first = write_study(tmp_path / "a", "my", bare=True)
    assert ssnkit("run", first).exit_code == 0
    refused = ssnkit("run", write_study(tmp_path / "b", "my", bare=True))
    assert refused.exit_code == 1 and f"another study, {Path('a/my.yaml')}" in refused.output
    assert ssnkit("run", write_study(tmp_path / "a", "my", bare=True, seed=1)).exit_code == 0
    assert ssnkit("run", shutil.move(first, "my.yaml")).exit_code == 0


def test_missing_data_fail_unless_skipped(tmp_path, write_study, monkeypatch):
    monkeypatch.setenv("SSNKIT_DATA", str(tmp_path / "cache"))
    file = write_study(tmp_path, "a", "import ssnkit; ssnkit.datasets.osteosarcoma()", bare=True)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("SSNKIT_DATA_URL", f"http://127.0.0.1:{closed.getsockname()[1]}")
        by_name, skipping = ssnkit("run", file), ssnkit("run", file, "--skip-missing-data")
    assert (by_name.exit_code, skipping.exit_code) == (1, 0)
    assert "SSNKIT_DATA" in skipping.output and "Skipped for lack of data: a." in skipping.output
    assert not list((tmp_path / "reports").iterdir())


def test_a_missing_input_file_is_found_before_the_kernel(tmp_path, write_study, monkeypatch):
    monkeypatch.setattr(Parameters, "paths", lambda self: ["absent.csv"])
    result = ssnkit("run", write_study(tmp_path, "a", bare=True))
    assert result.exit_code == 1 and "no file absent.csv" in result.output
    assert not (tmp_path / "reports").exists()


@pytest.mark.skipif(os.name == "nt", reason="sends SIGINT")
def test_ctrl_c_ends_the_kernel_and_leaves_nothing(tmp_path, write_study):
    wait = "import os, time\nopen('p', 'w').write(str(os.getpid())); os.rename('p', 'pid'); time.sleep(600)"
    files = write_study(tmp_path, "a", wait, bare=True), write_study(tmp_path, "b", bare=True)
    with subprocess.Popen(
        [sys.executable, "-m", "ssnkit", "run", *files],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job inherits "ignore"
    ) as process:
        while not (tmp_path / "pid").exists() and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        try:
            errors = process.communicate(timeout=60)[1]
        finally:
            process.kill()
    assert (process.returncode, errors) == (130, "Interrupted. Earlier reports are as they were.\n")
    assert not psutil.pid_exists(int((tmp_path / "pid").read_text()))
    assert not list((tmp_path / "reports").iterdir())


def test_init_writes_the_shipped_files_and_overwrites_none(tmp_path, monkeypatch):
    for name in ("notebooks/a.ipynb", "params/a.yaml", "params/slow/b.yaml"):
        (tmp_path / "kit" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "kit" / name).write_text("shipped")
    monkeypatch.setattr(shipped, "checkout", lambda: tmp_path / "kit")
    ssnkit("init", "my study")
    (tmp_path / "my study/params/a.yaml").write_text("mine")
    assert "Kept" in ssnkit("init", "my study").output
    found = {file.name: file.read_text() for file in (tmp_path / "my study").rglob("*.*")}
    assert found == {"a.ipynb": "shipped", "a.yaml": "mine", "b.yaml": "shipped"}
