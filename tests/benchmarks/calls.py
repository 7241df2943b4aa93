"""Time import, compilation, reading, and each public call on a small and a large input.

python tests/benchmarks/calls.py prints the tables of docs/performance.md.
"""

import os
import subprocess
import sys
import time
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from harness import duration, show, timed

import ssnkit
from ssnkit import datasets, io, sponge

FIRST_CALLS = {
    "`import ssnkit`": "",
    "… and a first edge test": "c = d.simulated_rewiring(); "
    "s.differential_edges(s.lioness(c.genes), c.samples.group, contrast=['A', 'B'])",
    "… and a first ceRNA network": "c = d.simulated_cerna(); sponge.network(c.genes, c.mirnas, c.targets)",
}


def start_up():
    show("A new process", "First time, compiling", "Afterwards")
    show(*["---"] * 3)
    for name, code in FIRST_CALLS.items():
        with TemporaryDirectory() as cache:
            times = []
            for _ in range(2):
                start, source = (
                    time.perf_counter(),
                    f"import ssnkit as s; from ssnkit import datasets as d, sponge; {code}",
                )
                subprocess.run([sys.executable, "-c", source], env=os.environ | {"NUMBA_CACHE_DIR": cache}, check=True)
                times.append(duration(time.perf_counter() - start))
        show(name, *times)


def reading():
    with TemporaryDirectory() as folder:
        path = Path(folder, "genes.tsv")
        datasets.simulate_rewiring(sizes=(1000,), n_genes=20_000).genes.T.round(4).to_csv(path, sep="\t")
        ours = timed(lambda: ssnkit.read_expression(path))[1]
        theirs = min(
            timed(lambda e=engine: pd.read_csv(path, sep="\t", index_col=0, engine=e))[1] for engine in ("c", "pyarrow")
        )
    print(f"\nA TSV of 20,000 x 1,000: read_expression {duration(ours)}, pandas' fastest engine {duration(theirs)}.\n")


def calls(n_genes, n_samples):
    cohort = datasets.simulate_rewiring(sizes=(n_samples // 2,) * 2, n_genes=n_genes, module_cor=0.4, seed=7)
    genes, design = cohort.genes, {"outcome": cohort.samples.group, "contrast": ("A", "B")}
    nets, survival = ssnkit.lioness(genes), io.survival(cohort.samples)
    paired = datasets.simulate_regulation(n_genes=n_genes, n_mirnas=150, n_regulators=3, seed=7).cohort(n_samples)
    tables = paired.genes, paired.mirnas
    network = sponge.network(*tables, paired.targets)
    regulators, pairs = network.regulators, sponge.interactions(*tables, network.regulators)
    return {
        "`lioness`, `strength`": lambda: ssnkit.lioness(genes).strength(),
        "`moderated_t`": lambda: ssnkit.moderated_t(genes, **design),
        "`differential_edges`": lambda: ssnkit.differential_edges(nets, **design),
        "… on SWEET": lambda: ssnkit.differential_edges(ssnkit.sweet(genes), **design),
        "… with pairs": lambda: ssnkit.differential_edges(
            nets, **design, blocks=cohort.samples.groupby("group").cumcount()
        ),
        "`permutation_test`, 19": lambda: ssnkit.permutation_test(nets, **design, n_permutations=19),
        "… 1,000, without `p_family`": lambda: ssnkit.permutation_test(nets, **design, n_edge_permutations=0),
        "`rewired_modules`": lambda: ssnkit.rewired_modules(genes, **design),
        "`preselected_edges`": lambda: ssnkit.preselected_edges(nets, cohort.samples.group, contrast=("A", "B")),
        "`sample_influence`": lambda: ssnkit.sample_influence(nets),
        "`cox`": lambda: ssnkit.cox(genes, survival),
        "`select_mirnas`": lambda: sponge.select_mirnas(*tables, paired.targets),
        "`interactions`": lambda: sponge.interactions(*tables, regulators),
        "`p_values`": lambda: sponge.p_values(pairs),
        "… by the published rule": lambda: sponge.p_values(
            pairs, sponge.null_model(n_samples=n_samples), method="sponge"
        ),
        "`network`": lambda: sponge.network(*tables, paired.targets),
        "`active_mirnas`": lambda: sponge.active_mirnas(*tables, paired.targets),
        "`replicate`": lambda: sponge.replicate(pairs, regulators, *tables),
        "`sample_networks`, `strength`": lambda: sponge.sample_networks(*tables, regulators, pairs).strength(),
        "`node_centralities`": lambda: ssnkit.node_centralities(pairs),
    }


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    start_up()
    reading()
    show("Call", "300 genes x 70", "3,000 genes x 700")
    show(*["---"] * 3)
    small, large = calls(300, 70), calls(3000, 700)
    for name in small:
        show(name, *(duration(timed(work[name], patience=1)[1]) for work in (small, large)))
