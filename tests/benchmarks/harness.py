"""Timing, and the peers' environments."""

import os
import subprocess
import sys
import time
import venv
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from ssnkit import datasets
from ssnkit.parallel import cpu_count

HERE = Path(__file__).parent
ENVIRONMENTS = {
    "isn": ["torch==2.13.0", "isn-tractor==0.3.6"],
    "zoo": ["torch==2.13.0", "netzoopy==0.11.0", "numpy<2", "setuptools<80"],
}


def regulation(n_regulators, n_genes, n_samples):
    """Expression, motifs and interactions for PANDA."""
    cohort, motif = datasets.simulate_targeting(sizes=(n_samples,), n_genes=n_genes, n_regulators=n_regulators)
    ends = np.random.default_rng(0).choice(np.asarray(motif.regulator.unique()), (2, 20 * n_regulators))
    return cohort.genes, motif, pd.DataFrame({0: ends[0], 1: ends[1], 2: 1})


def timed(work, patience=8):
    """Return the result, and the best time of up to four warm runs, begun within `patience` seconds."""
    result, times = work(), []
    while len(times) < 4 and sum(times) < patience:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return result, min(times)


def python_peer(job, **tables):
    name = job.partition("_")[0]
    folder = Path(sys.prefix, "peers", name)
    python = folder / ("Scripts" if os.name == "nt" else "bin") / "python"
    if not (folder / "ready").exists():
        venv.create(folder, with_pip=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *ENVIRONMENTS[name]], check=True)
        (folder / "ready").touch()
    return _run([python, HERE / "peers.py", job], tables, cpu_count(), lambda folder: np.load(folder / "result.npy"))


def r_peer(job, **tables):
    return _run(["Rscript", HERE / "stand_ins.R", job], tables, 1, lambda folder: pd.read_csv(folder / "result.csv"))


def _run(command, tables, threads, read):
    limits = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], str(threads))
    with TemporaryDirectory() as name:
        for key, table in tables.items():
            plain = key in ("motif", "ppi")
            table.to_csv(Path(name, f"{key}.csv"), index=not plain, header=not plain)
        done = subprocess.run([*command, name], env=os.environ | limits, capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"{command[-1]} failed:\n{done.stderr[-2000:]}")
        return read(Path(name)), float(Path(name, "seconds.txt").read_text())


def show(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def duration(seconds):
    unit, size = next((pair for pair in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)) if seconds >= pair[1]), ("ns", 1e-9))
    return f"{seconds / size:.3g} {unit}"
