"""Time a Python peer, in an environment of its own: python peers.py JOB FOLDER.

The job reads its input from the folder, and leaves result.npy and seconds.txt there.
"""

import contextlib
import os
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

SOME = 6
"""netZooPy's LIONESS is timed on so many samples, and scaled to all."""


def isn_tractor(genes):
    from isn_tractor.ibisn import dense_isn

    for network in dense_isn(genes):  # noqa: B007  Only the last is kept.
        pass
    return network.numpy()[: 50 * genes.shape[1]].reshape(50, -1).copy(), 1


def zoo_lioness(genes, motif=None, ppi=None):
    from netZooPy.lioness import Lioness
    from netZooPy.panda import Panda

    start = time.perf_counter()
    panda = Panda(genes.T, motif, ppi, save_memory=False, keep_expression_matrix=True, modeProcess="legacy")
    middle = time.perf_counter()
    count = SOME if motif is None else len(genes)
    nets = Lioness(panda, start=len(genes) - count + 1, end=len(genes))
    end = time.perf_counter()
    last = np.asarray(nets.total_lioness_network)[:, -1].reshape(genes.shape[1], -1).T
    return last[:50], (middle - start + (end - middle) * len(genes) / count) / (end - start)


def zoo_panda(genes):
    return zoo_lioness(genes, *(pd.read_csv(name, header=None) for name in ("motif.csv", "ppi.csv")))


def zoo_bonobo(genes):
    from netZooPy.bonobo.bonobo import compute_bonobo

    values = genes.T.to_numpy()
    for q in range(len(genes)):
        network = compute_bonobo(values, values.mean(axis=1, keepdims=True), q)[0]
    return network[:50], 1


if __name__ == "__main__":
    job = globals()[sys.argv[1]]
    os.chdir(sys.argv[2])
    table, times = pd.read_csv("genes.csv", index_col=0, float_precision="round_trip"), []
    while len(times) < 4 and sum(times) < 15:  # the best of several, as for ours; long jobs need no warming
        start = time.perf_counter()
        with contextlib.redirect_stdout(None):
            result, scale = job(table)
        times.append((time.perf_counter() - start) * scale)
    np.save("result.npy", result)
    Path("seconds.txt").write_text(str(min(times)))
