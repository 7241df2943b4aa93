"""Time a Python peer, in an environment of its own: python peers.py JOB FOLDER.

The job reads its input from the folder, and leaves result.npy and seconds.txt there.
Each returns a function that gives part of the last sample's network, which is called outside the timing.
"""

import contextlib
import os
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd


def isn_tractor(genes):
    from isn_tractor.ibisn import dense_isn

    for network in dense_isn(genes):  # noqa: B007  Only the last is kept.
        pass
    return lambda: network.numpy().reshape(genes.shape[1], -1)[:50]


def zoo_lioness(genes, motif=None, ppi=None):
    from netZooPy.lioness import Lioness
    from netZooPy.panda import Panda

    panda = Panda(genes.T, motif, ppi, save_memory=False, keep_expression_matrix=True, modeProcess="legacy")
    Lioness(panda, ignore_final=True, save_single=True, save_dir="nets")  # its fastest: a file per sample, no table
    return lambda: np.load(next(Path("nets").glob(f"*.{len(genes) - 1}.npy")))[:50]


def zoo_panda(genes):
    return zoo_lioness(genes, *(pd.read_csv(name, header=None) for name in ("motif.csv", "ppi.csv")))


def zoo_single(genes):
    from netZooPy.panda import Panda

    motif, ppi = (pd.read_csv(name, header=None) for name in ("motif.csv", "ppi.csv"))
    panda = Panda(genes.T, motif, ppi, save_memory=True, save_tmp=False, modeProcess="legacy", precision="single")
    return lambda: np.asarray(panda.panda_network)[:50]


def zoo_bonobo(genes):
    from netZooPy.bonobo.bonobo import compute_bonobo

    values = genes.T.to_numpy()
    for q in range(len(genes)):
        network = compute_bonobo(values, values.mean(axis=1, keepdims=True), q)[0]
    return lambda: network[:50]


if __name__ == "__main__":
    job = globals()[sys.argv[1]]
    os.chdir(sys.argv[2])
    table, times = pd.read_csv("genes.csv", index_col=0, float_precision="round_trip"), []
    while len(times) < 4 and sum(times) < 8:  # the best of several, as for ours; long jobs need no warming
        start = time.perf_counter()
        with contextlib.redirect_stdout(None):
            result = job(table)
        times.append(time.perf_counter() - start)
    np.save("result.npy", result())
    Path("seconds.txt").write_text(str(min(times)))
