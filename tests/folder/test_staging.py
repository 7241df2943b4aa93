import os
import subprocess
import sys
from pathlib import Path

import pytest

from ssnkit import InputError
from ssnkit.folder.ledger import Folder
from ssnkit.folder.staging import staging


def put(folder, text, names=("a.csv", "figures/b.svg", "c.csv"), inputs=()):
    with staging(Folder(folder, inputs)) as stage:
        for name in names:
            (stage / name).parent.mkdir(exist_ok=True)
            (stage / name).write_text(text)


def contents(folder):
    return {file.relative_to(folder).as_posix(): file.read_text() for file in folder.rglob("[!.]*.*")}


@pytest.mark.parametrize("failing_move", range(6))
def test_a_locked_file_leaves_the_old_results_whole_and_keeps_the_new(tmp_path, monkeypatch, failing_move):
    put(tmp_path, "old")
    old, rename, moves = contents(tmp_path), Path.rename, iter(range(99))

    def locked_once(source, target):
        if next(moves) == failing_move:
            raise PermissionError(13, "In use", str(source))
        return rename(source, target)

    monkeypatch.setattr(Path, "rename", locked_once)
    with pytest.raises(InputError, match=r"open in another program.*new-1"):
        put(tmp_path, "new")
    assert contents(tmp_path) == old | {f"new-1/{name}": "new" for name in old}
    put(tmp_path, "again")
    assert contents(tmp_path) == dict.fromkeys(old, "again") | {f"new-1/{name}": "new" for name in old}


def test_an_input_is_neither_replaced_nor_removed_even_if_we_wrote_it(tmp_path):
    put(tmp_path, "old")
    inputs = [str(tmp_path / "figures/../c.csv")]
    with pytest.raises(InputError, match=r"c\.csv would replace an input"):
        put(tmp_path, "new", inputs=inputs)
    put(tmp_path, "newer", names=["a.csv"], inputs=inputs)
    assert {name: text for name, text in contents(tmp_path).items() if "/" not in name} == {
        "a.csv": "newer",
        "c.csv": "old",
    }


def test_the_stage_is_on_the_folders_own_file_system(tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "link").symlink_to(tmp_path / "elsewhere")
    with staging(Folder(tmp_path / "link")) as stage:
        assert stage.resolve().is_relative_to(tmp_path / "elsewhere")


def test_the_leftovers_of_a_killed_run_go_and_those_of_a_live_one_stay(tmp_path):
    killed = "import os, sys, pathlib; from ssnkit.folder import staging as s\n"
    killed += "with s.staging(s.Folder(pathlib.Path(sys.argv[1]))) as stage: (stage / 'a').touch(); os._exit(9)"
    subprocess.run([sys.executable, "-c", killed, tmp_path], check=False)
    live = tmp_path / f".staging-{os.getpid()}-live"
    live.mkdir()
    assert len(list(tmp_path.glob(".staging-*"))) == 2
    put(tmp_path, "new")
    assert list(tmp_path.glob(".staging-*")) == [live]


@pytest.mark.parametrize("damage", [b"", b"{", b"[1]", b"null", b"\xff\xfe\x00", b'{"../outside.csv": "x"}'])
def test_a_damaged_ledger_loses_nothing(tmp_path, damage):
    put(tmp_path, "old", names=["a.csv"])
    (tmp_path / ".ssnkit.json").write_bytes(damage)
    with pytest.warns(UserWarning, match="kept-1-a.csv"):
        put(tmp_path, "new", names=["a.csv"])
    assert contents(tmp_path) == {"a.csv": "new", "kept-1-a.csv": "old"}
