"""Time whole-genome jobs and take their peak memory, each in a process of its own (Linux or macOS).

python tests/benchmarks/scale.py [JOB...] prints the table of docs/performance.md.
"""

import multiprocessing
import resource
import sys
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from harness import duration, regulation, show

import ssnkit
from ssnkit import datasets, sponge


def cerna(n_genes, n_mirnas, n_samples, **options):
    model = datasets.simulate_regulation(n_genes=n_genes, n_mirnas=n_mirnas, hubs=0.01, regulated=0.7, **options)
    return model.cohort(n_samples)


def genome():
    return datasets.simulate_rewiring(sizes=(600, 400), n_genes=25_000, module_cor=0.5)


def whole_network(cohort, folder):
    found = sponge.network(cohort.genes, cohort.mirnas, cohort.targets, out=folder / "edges.parquet")
    return f"{found.n_tested:,} pairs tested, {found.n_edges:,} edges"


def edge_test(method):
    def job(cohort, _):
        nets = ssnkit.lioness(cohort.genes)
        found = ssnkit.differential_edges(
            nets, cohort.samples.iloc[:, 0], contrast=cohort.samples.iloc[:, 0].unique(), method=method
        )
        return f"{found.attrs['n_tested']:,} edges"

    return job


def permutations(cohort, _):
    groups = cohort.samples.iloc[:, 0]
    found = ssnkit.permutation_test(
        ssnkit.lioness(cohort.genes), groups, contrast=groups.unique(), n_edge_permutations=0
    )
    return f"{found.n_permutations:,} permutations"


def modules(cohort, _):
    return f"{len(ssnkit.rewired_modules(cohort.genes, cohort.samples.group, contrast=('A', 'B')).modules)} modules"


def tumours():
    return datasets.simulate_rewiring(sizes=(300, 200), n_genes=20_000, module_cor=0.5)


def patients():
    cohort = cerna(3000, 100, 1000, n_regulators=4)
    regulators = sponge.select_mirnas(cohort.genes, cohort.mirnas, cohort.targets)
    return cohort, regulators, sponge.interactions(cohort.genes, cohort.mirnas, regulators).nlargest(50_000, "mscor")


def million_edges():
    a, b = np.sort(np.random.default_rng(0).integers(15_000, size=(2, 1_010_000)), axis=0)
    return (
        pd.DataFrame({"gene_a": a, "gene_b": b, "mscor": 1 / (1 + a % 7)}).query("gene_a != gene_b").drop_duplicates()
    )


def shape(table):
    return " x ".join(f"{size:,}" for size in table.shape)


JOBS = {
    "`differential_edges`, osteosarcoma, 10,000 x 53": (datasets.osteosarcoma, edge_test("rewiring")),
    "`differential_edges`, 25,000 x 1,000": (genome, edge_test("rewiring")),
    'The same with `method="limma"`': (genome, edge_test("limma")),
    "`permutation_test` without `p_family`, osteosarcoma, 10,000 x 53": (datasets.osteosarcoma, permutations),
    "`permutation_test` without `p_family`, 20,000 x 500": (tumours, permutations),
    "`rewired_modules`, 20,000 x 500": (tumours, modules),
    "`strength`, 25,000 x 1,000": (genome, lambda cohort, _: shape(ssnkit.lioness(cohort.genes).strength())),
    "`panda`, 650 regulators x 20,000 genes x 100": (
        lambda: regulation(650, 20_000, 100),
        lambda given, _: shape(ssnkit.panda(*given)),
    ),
    "`sponge.network`, 12,000 genes x 350 miRNAs x 364, 18 candidates a gene": (
        lambda: cerna(12_000, 350, 364, n_candidates=18, n_regulators=3),
        whole_network,
    ),
    "`sponge.network`, 20,000 genes x 200 miRNAs x 1,000, 50 candidates a gene": (
        lambda: cerna(20_000, 200, 1000, n_candidates=50, n_regulators=6, explained=0.5),
        whole_network,
    ),
    "Step A with no prior, 200 genes x 500 miRNAs x 364": (
        lambda: cerna(200, 500, 364),
        lambda cohort, _: f"{len(sponge.select_mirnas(cohort.genes, cohort.mirnas, None)):,} regulators",
    ),
    "`sample_networks`, 50,000 edges x 1,000": (
        patients,
        lambda given, _: shape(sponge.sample_networks(given[0].genes, given[0].mirnas, *given[1:]).edges()),
    ),
    "Weighted centralities of a million edges": (
        million_edges,
        lambda edges, _: f"paths from {ssnkit.node_centralities(edges, weight='mscor').attrs['sources']} genes",
    ),
}


def prepare(name, folder):
    pd.to_pickle(JOBS[name][0](), folder / "input.pkl")


def measure(name, folder):
    warnings.simplefilter("ignore")
    given, start = pd.read_pickle(folder / "input.pkl"), time.perf_counter()
    result = JOBS[name][1](given, folder)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**30 if sys.platform == "darwin" else 2**20)
    return duration(time.perf_counter() - start), f"{peak:.2f} GiB", result


if __name__ == "__main__":
    show("Job", "Time", "Peak memory", "Result")
    show(*["---"] * 4)
    for name in JOBS:
        if any(word in name for word in sys.argv[1:] or [""]):
            context = multiprocessing.get_context("spawn")
            with TemporaryDirectory() as folder, ProcessPoolExecutor(1, context, max_tasks_per_child=1) as pool:
                pool.submit(prepare, name, Path(folder)).result()
                show(name, *pool.submit(measure, name, Path(folder)).result())
