import os
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import pandas as pd
import pytest
from distributed import Client, LocalCluster
from threadpoolctl import threadpool_info, threadpool_limits

import ssnkit
from ssnkit import parallel, sponge
from ssnkit.compiled import compiled


def blas_threads(*_):
    return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}


def test_blas_is_held_to_one_thread_and_released():
    before = blas_threads()
    first, second = (parallel.Runner(None).map(blas_threads, range(3), "") for _ in range(2))
    assert next(first) == next(second) == {1}
    list(first), list(second)
    assert blas_threads() == before


def test_a_map_that_is_abandoned_while_a_chunk_runs_releases_blas():
    started, abandoned = threading.Event(), threading.Event()

    def chunk(_, place):
        with parallel.one_blas_thread():
            if place == 1:
                started.set()
                abandoned.wait(60)
            return blas_threads()

    with threadpool_limits(2, "blas"):
        with ThreadPoolExecutor(1) as pool:
            results = parallel.Runner(None, executor=pool).map(chunk, range(50), "")
            assert next(results) == {1} and started.wait(60)
            results.close()
            abandoned.set()
        assert blas_threads() == {2}


def test_a_kernel_runs_where_numba_can_keep_no_cache():
    assert compiled()(eval("lambda x: 2 * x"))(3) == 6  # with no source file, there is no place for a cache


def test_the_schedulers_grant_is_respected(monkeypatch):
    monkeypatch.setenv("SLURM_CPUS_PER_TASK", "1")
    assert (
        len(set(parallel.Runner(None).map(lambda *_: threading.get_ident(), range(50), "")))
        == parallel.cpu_count()
        == 1
    )


def test_an_interrupt_leaves_the_other_chunks_unstarted(monkeypatch):
    monkeypatch.setenv("SSNKIT_THREADS", "2")
    started = []

    def chunk(_, place):
        started.append(place)
        if place == 3:
            raise KeyboardInterrupt

    with ThreadPoolExecutor(2) as pool, pytest.raises(KeyboardInterrupt):
        list(parallel.Runner(None, executor=pool).map(chunk, range(1000), ""))
    assert len(started) < 10


def test_an_executor_with_many_more_workers_than_cpus_is_kept_busy(monkeypatch):
    monkeypatch.setenv("SSNKIT_THREADS", "1")
    all_at_work = threading.Barrier(24, timeout=60)

    def chunk(barrier, place):
        barrier.wait()
        return place

    with ThreadPoolExecutor(24) as pool:
        assert list(parallel.Runner(all_at_work, executor=pool).map(chunk, range(72), "")) == list(range(72))


def test_chunks_are_taken_only_a_little_ahead_of_the_results(monkeypatch):
    monkeypatch.setenv("SSNKIT_THREADS", "1")
    chunks = iter(range(1000))
    with ThreadPoolExecutor(3) as pool:
        results = parallel.Runner(1, executor=pool).map(max, chunks, "", total=1000)
        assert list(islice(results, 500))[-1] == 499
        assert next(chunks) <= 500 + 2 * 3
        results.close()


@pytest.fixture(scope="module")
def client():
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options) as cluster, Client(cluster, set_as_default=False) as client:
        yield client


def test_every_executor_gives_identical_results(client, cerna, random_table):
    genes = random_table(30, 300)
    nets, groups = ssnkit.lioness(genes), pd.Series(list("ab") * 15, index=genes.index)

    def results(executor):
        permuted = ssnkit.permutation_test(nets, groups, contrast=("a", "b"), n_permutations=45, executor=executor)
        network = sponge.network(cerna.genes, cerna.mirnas, None, n_draws=5000, executor=executor)
        return permuted.edges, permuted.gene_scores, network.regulators, network.edges

    with ThreadPoolExecutor(1) as one, ThreadPoolExecutor(5) as five:
        for first, *others in zip(*map(results, (one, five, client)), strict=True):
            for other in others:
                pd.testing.assert_frame_equal(first, other, check_exact=True)


def test_a_worker_may_die_midway(client, random_table, tmp_path):
    genes, marker, parent = random_table(40, 6), tmp_path / "died", os.getpid()

    def fatal_once(table):
        if "s20" not in table.index and os.getpid() != parent and not marker.exists():
            marker.touch()
            os._exit(1)
        return table.corr()

    found = ssnkit.lioness(genes, network=fatal_once, executor=client).edges()
    assert marker.exists()
    pd.testing.assert_frame_equal(found, ssnkit.lioness(genes, network=fatal_once).edges(), check_exact=True)


def test_the_data_leave_this_process_once(client):
    sent = []

    class Data:
        def __reduce__(self):
            sent.append(1)
            return int, (7,)

    runner = parallel.Runner(Data(), executor=client)
    before = len(sent)
    assert [*runner.map(pow, range(30), ""), *runner.map(pow, [1, 2], "")][-2:] == [7, 49]
    assert len(sent) == before > 0
