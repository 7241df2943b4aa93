import hashlib
import socket
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pandas as pd
import pytest
import xarray

from ssnkit.datasets import download, published

CONTENT = b"stands for a published file"


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """An empty cache, with a closed port for a mirror."""
    monkeypatch.setitem(download.FILES, "tiny", {"tiny.RData": hashlib.sha256(CONTENT).hexdigest()})
    monkeypatch.setenv("SSNKIT_DATA", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("SSNKIT_DATA_URL", f"http://127.0.0.1:{closed.getsockname()[1]}")
        yield tmp_path / "cache"


@pytest.fixture
def mirror(cache, tmp_path, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        monkeypatch.setenv("SSNKIT_DATA_URL", f"http://127.0.0.1:{server.server_port}/")
        yield tmp_path
        server.shutdown()


def test_downloads_once(cache, mirror):
    (mirror / "tiny.RData").write_bytes(CONTENT)
    assert download.ensure("tiny") == [cache / "tiny.RData"]
    (mirror / "tiny.RData").unlink()
    assert download.ensure("tiny")[0].read_bytes() == CONTENT


def test_wrong_download_is_not_kept(cache, mirror):
    (mirror / "tiny.RData").write_bytes(b"a login page")
    with pytest.raises(download.DataUnavailable, match="wrong hash"):
        download.ensure("tiny")
    assert not list(cache.iterdir())


def test_without_a_network(cache):
    with pytest.raises(download.DataUnavailable, match=r"tiny\.RData .*not in the cache.*SSNKIT_DATA"):
        download.ensure("tiny")
    (cache / "tiny.RData").write_bytes(CONTENT[:5])
    with pytest.raises(download.DataUnavailable, match="does not match its hash"):
        download.ensure("tiny")
    (cache / "tiny.RData").write_bytes(CONTENT)
    cache.chmod(0o555)
    assert download.ensure("tiny") == [cache / "tiny.RData"]


def serve(monkeypatch, *files):
    monkeypatch.setattr(published, "ensure", lambda name: files)
    monkeypatch.setattr(published, "read_objects", lambda objects: objects)


def matrix(values, rows, columns):
    return xarray.DataArray(np.array(values, float), coords={"dim_0": rows, "dim_1": columns})


def test_breast_tables_are_turned_and_aligned(monkeypatch):
    clinical = pd.DataFrame({"sampleID": ["t", "s"], "RACE": ["", "White"]}, index=[108, 125])
    serve(
        monkeypatch,
        {"g": matrix([[1, 2]], ["G"], ["s", "t"])},
        {"m": matrix([[4, 3]], ["M"], ["t", "s"])},
        {"c": clinical},
    )
    cohort = published.breast("test")
    assert (cohort.genes["G"].tolist(), cohort.mirnas["M"].tolist()) == ([1, 2], [3, 4])
    assert cohort.samples["RACE"].isna().tolist() == [False, True]
    assert type(cohort.genes.columns[0]) is str


def test_targets_are_the_positive_named_entries(monkeypatch):
    serve(monkeypatch, {"targetscan_ensg": matrix([[0, 2], [1, 1]], ["G", None], ["M", "N"])})
    assert published.targets("targetscan", ids="ensembl").to_numpy().tolist() == [["G", "N", 2]]
