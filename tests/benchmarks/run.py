"""Time ssnkit beside its peers, check that the results agree, and print the table of docs/performance.md.

python tests/benchmarks/run.py [GROUP...] needs the published data, and Rscript with glmnet and ppcor.
"""

import os
import sys
import time
import warnings
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
from harness import duration, python_peer, r_peer, regulation, show, timed
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.linear_model import ElasticNetCV

import ssnkit
from ssnkit import datasets, sponge
from ssnkit.parallel import cpu_count, one_blas_thread

ONE_THREAD = {"executor": ThreadPoolExecutor(1)}


def row(job, peer, ours, theirs, target, check, threads=None):
    verdict = ""
    if target:
        wanted = f"{target:,}x" if target > 1 else f"at most {1 / target:g}x slower"
        verdict = f"{wanted}, {'met' if theirs / ours >= target else 'MISSED'}"
    ratio = f"{theirs / ours:,.0f}x" if theirs > 10 * ours else f"{theirs / ours:.2f}x"
    show(job, peer, threads or cpu_count(), duration(ours), duration(theirs), ratio, verdict, check)


def equal(ours, theirs, tolerance=1e-8):
    assert_allclose(ours, theirs, atol=tolerance, rtol=0)
    return f"equal to {np.abs(np.asarray(ours) - theirs).max():.0e}"


def last_network(nets):
    """Make every sample's matrix, and keep part of the last."""
    return deque(nets.items(), maxlen=1)[0][1].to_numpy()[:50]


def osteosarcoma(n_genes):
    return ssnkit.most_variable(datasets.osteosarcoma().genes, n_genes).sort_index(axis=1)


def dense():
    for genes in (osteosarcoma(500), osteosarcoma(2000), datasets.simulate_rewiring(sizes=(400,), n_genes=1000).genes):
        ours, seconds = timed(lambda genes=genes: last_network(ssnkit.lioness(genes)))
        for peer, job, target in (("ISN-tractor", "isn_tractor", 3), ("netZooPy", "zoo_lioness", None)):
            theirs, their_seconds = python_peer(job, genes=genes)
            name = f"Every dense network, {genes.shape[1]:,} genes x {len(genes)}"
            row(name, peer, seconds, their_seconds, target, equal(ours, theirs))


def all_edges():
    cohort = datasets.osteosarcoma()
    theirs, their_seconds = python_peer("isn_tractor", genes=cohort.genes)
    check = equal(ssnkit.lioness(cohort.genes).sample(cohort.genes.index[-1])[:50], theirs)
    for method in ("rewiring", "limma"):
        design = {"contrast": ("yes", "no"), "method": method}
        _, seconds = timed(
            lambda d=design: ssnkit.differential_edges(ssnkit.lioness(cohort.genes), cohort.samples.mets, **d)
        )
        row(
            f"Test 50 million edges, `{method}`",
            "ISN-tractor, weights only",
            seconds,
            their_seconds,
            10,
            f"weights {check}",
        )


def step_a():
    cohort = datasets.breast("train")
    for name, n_genes in (("targetscan", 120), ("mircode", 50)):
        prior = datasets.targets(name, ids="ensembl")
        prior = prior[prior.gene.isin(cohort.genes.columns) & prior.mirna.isin(cohort.mirnas.columns)]
        names = (
            prior.gene.value_counts().loc[lambda counts: counts > 1].sort_index().sample(n_genes, random_state=0).index
        )
        genes, prior = cohort.genes[names], prior[prior.gene.isin(names)].astype({"gene": str, "mirna": str})
        with one_blas_thread():
            ours, seconds = timed(lambda g=genes, p=prior: sponge.select_mirnas(g, cohort.mirnas, p, **ONE_THREAD))
            start = time.perf_counter()
            for gene in names[:10]:
                x = stats.zscore(cohort.mirnas[prior.mirna[prior.gene == gene]])
                ElasticNetCV(l1_ratio=[0.001, *np.arange(1, 11) / 10], cv=10).fit(x, genes[gene])
            scikit_seconds = (time.perf_counter() - start) / 10
        theirs, their_seconds = r_peer("step_a", genes=genes, mirnas=cohort.mirnas, targets=prior)
        kept = [ours, *(run for _, run in theirs[theirs.coefficient < -0.05].groupby("seed"))]
        own, first, second = (set(zip(table.gene, table.mirna, strict=True)) for table in kept)
        with_r, within_r = (jaccard(own, first) + jaccard(own, second)) / 2, jaccard(first, second)
        check = f"Jaccard {with_r:.2f} with R; {within_r:.2f} between R's seeds"
        row(
            f"Step A, {name}, a gene", "`cv.glmnet` stand-in", seconds / n_genes, their_seconds / n_genes, 100, check, 1
        )
        row(f"Step A, {name}, a gene", "`ElasticNetCV`", seconds / n_genes, scikit_seconds, None, "timed only", 1)


def jaccard(first, second):
    return len(first & second) / len(first | second)


def step_b():
    cohort = datasets.breast("train")
    regulators = sponge.select_mirnas(cohort.genes, cohort.mirnas, datasets.targets("mircode", ids="ensembl"))
    with one_blas_thread():
        ours, seconds = timed(lambda: sponge.interactions(cohort.genes, cohort.mirnas, regulators, **ONE_THREAD))
    some = ours.sample(10_000, random_state=0)
    some["mirnas"] = sponge.shared_mirnas(some, regulators)
    theirs, their_seconds = r_peer("step_b", genes=cohort.genes, mirnas=cohort.mirnas, pairs=some)
    check = equal(some.mscor, theirs.mscor.to_numpy())
    row("Step B, a tested pair", "`pcor.test` stand-in", seconds / len(ours), their_seconds / len(some), 5000, check, 1)


def null_draws():
    for m in (1, 4, 8):
        matrix = sponge.null_covariances(n_mirnas=m, cor=0.5, n_matrices=1)[0]
        ours, seconds = timed(lambda c=matrix: sponge.null_mscor(c, n_samples=364, n_draws=10**6, **ONE_THREAD))
        theirs, their_seconds = r_peer("null_draws", covariance=pd.DataFrame(matrix))
        p_value = stats.ks_2samp(ours, theirs.mscor).pvalue
        assert p_value > 1e-3
        job, peer = f"A null draw, 364 samples, m = {m}", "`mvrnorm` and `pcor` stand-in"
        row(job, peer, seconds / len(ours), their_seconds / len(theirs), 5000, f"KS p = {p_value:.2f}", 1)


def methods():
    genes = osteosarcoma(2000)
    ours, seconds = timed(lambda: last_network(ssnkit.bonobo(genes)))
    theirs, their_seconds = python_peer("zoo_bonobo", genes=genes)
    row("BONOBO, 2,000 genes x 53", "netZooPy", seconds, their_seconds, 20, equal(ours, theirs))
    _, lioness_seconds = timed(lambda: last_network(ssnkit.lioness(genes)))
    for name, build in (
        ("SSN", lambda: ssnkit.ssn(genes, reference=genes[:30])),
        ("SWEET", lambda: ssnkit.sweet(genes)),
    ):
        _, seconds = timed(lambda build=build: last_network(build()))
        row(f"{name}, 2,000 genes x 53", "our LIONESS", seconds, lioness_seconds, 1 / 1.5, "timed only")


def panda():
    """A problem of the size of netZooPy's toy data; give that data's folder as PANDA_DATA to use it instead."""
    if folder := os.environ.get("PANDA_DATA"):
        genes = pd.read_csv(Path(folder, "ToyExpressionData.txt"), sep="\t", header=None, index_col=0).T
        genes = genes.rename(index="s{}".format).sort_index(axis=1)
        motif, ppi = (
            pd.read_csv(Path(folder, f"Toy{name}Data.txt"), sep="\t", header=None) for name in ("Motif", "PPI")
        )
    else:
        genes, rng = (
            datasets.simulate_rewiring(sizes=(50,), n_genes=1000, module_cor=0.4).genes,
            np.random.default_rng(0),
        )
        names = genes.columns.to_numpy()
        motif = pd.DataFrame({0: rng.choice(names[:87], 15_000), 1: rng.choice(names, 15_000), 2: 1}).drop_duplicates()
        ppi = pd.DataFrame({0: rng.choice(names[:87], 240), 1: rng.choice(names[:87], 240), 2: 1})
    ours, seconds = timed(lambda: last_network(ssnkit.lioness_panda(genes, motif, ppi)))
    theirs, their_seconds = python_peer("zoo_panda", genes=genes, motif=motif, ppi=ppi)
    job = f"LIONESS-PANDA, {'toy data' if folder else 'simulated'}, 87 x 1,000 x 50"
    row(job, "netZooPy", seconds, their_seconds, 3, equal(ours, theirs, 1e-6))


def large_panda():
    genes, motif, ppi = regulation(640, 5000, 50)
    ours, seconds = timed(lambda: ssnkit.panda(genes, motif, ppi))
    theirs, their_seconds = python_peer("zoo_single", genes=genes, motif=motif, ppi=ppi)
    check = equal(ours[:50], theirs, 1e-3)
    row("PANDA, 640 x 5,000 x 50", "netZooPy, single precision", seconds, their_seconds, 2, check)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    show("Job", "Peer", "Threads", "ssnkit", "Peer's time", "Ratio", "Target", "Results")
    show(*["---"] * 8)
    for group in (dense, all_edges, step_a, step_b, null_draws, methods, panda, large_panda):
        if group.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            group()
