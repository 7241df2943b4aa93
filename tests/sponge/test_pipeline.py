import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import ssnkit
from ssnkit import datasets, sponge
from ssnkit.sponge import pipeline


@pytest.fixture(scope="module")
def network(cerna):
    return sponge.network(cerna.genes, cerna.mirnas, cerna.targets, n_draws=20_000)


@pytest.mark.parametrize("each_mirna", [False, True])
@pytest.mark.parametrize("method", ["calibrated", "sponge"])
def test_streamed_network_equals_its_steps(method, each_mirna, tmp_path, monkeypatch):
    monkeypatch.setattr(pipeline, "BATCH", 100)
    cohort = datasets.simulate_regulation(n_genes=400, n_mirnas=30, n_candidates=4, regulated=0.8).cohort(90)
    tables, options = (cohort.genes, cohort.mirnas, cohort.targets), {"method": method, "each_mirna": each_mirna}
    found = sponge.network(*tables, n_draws=5000, out=tmp_path / "edges.parquet", **options)
    pairs = sponge.interactions(*tables[:2], sponge.select_mirnas(*tables), each_mirna=each_mirna)
    tested = sponge.p_values(pairs, sponge.null_model(n_samples=90, n_draws=5000), method=method)
    expected = tested[tested.p_adj < 0.05].sort_values(["p_adj", "p_value", "mscor"], ascending=[True, True, False])
    assert (found.n_tested, found.n_edges) == (len(pairs), len(expected)) and len(expected) > 200
    assert found.edges[list(expected)].to_numpy().tolist() == expected.to_numpy().tolist()
    pd.testing.assert_frame_equal(found.best(7), found.edges.head(7))


@pytest.mark.parametrize("stream", [False, True])
def test_an_empty_network_goes_through_everything(stream, cerna, tmp_path):
    out = tmp_path / "edges.parquet" if stream else None
    found = sponge.network(cerna.genes, cerna.mirnas, cerna.targets, selection={"threshold": -99}, out=out)
    assert found.n_tested == 0 and found.edges.empty and "mirnas" in found.edges
    assert ssnkit.node_centralities(found.edges).empty and sponge.modules(found.edges) == {}
    assert sponge.replicate(found.edges, found.regulators, cerna.genes, cerna.mirnas).empty
    triplets = sponge.triplets(sponge.graded(found.edges, found, validated=[("GENE01", "GENE02")]), found)
    assert sponge.hubs(triplets).empty and sponge.triplet_graph(triplets)[0].empty
    assert found.steps.tolist() == [len(cerna.targets), 0, 0, 0, 0] and found.count("sponge") == 0


def test_either_rule_is_counted_as_its_own_network_has_it(network, cerna):
    published = sponge.network(cerna.genes, cerna.mirnas, cerna.targets, n_draws=20_000, method="sponge")
    assert (network.count("sponge"), published.count("calibrated")) == (published.n_edges, network.n_edges)
    assert published.n_edges != network.n_edges


def test_edges_name_their_mirnas(network):
    expected = sponge.shared_mirnas(network.edges, network.regulators)
    assert [set(names.split(", ")) for names in network.edges.mirnas] == [set(names.split(", ")) for names in expected]


def test_shuffles_call_nothing_and_strong_edges_are_stable(network):
    assert network.n_edges > 50 and sponge.shuffle_control(network, n_shuffles=3).max() == 0
    stable = sponge.stability(network, n_subsamples=4).stability
    assert stable.head(10).min() == 1 and stable.tail(10).mean() < 0.9


def test_a_confounder_is_seen_and_adjusted_away():
    cohort = datasets.simulate_regulation(n_genes=30, n_mirnas=10, n_candidates=4, explained=0).cohort(150)
    samples = pd.DataFrame({"batch": np.resize(list("pq"), 150), "name": cohort.genes.index}, index=cohort.genes.index)
    genes, mirnas = (
        cohort.genes.add(3 * (samples.batch == "p"), axis=0),
        cohort.mirnas.sub(3 * (samples.batch == "p"), axis=0),
    )
    follows = sponge.component_associations(mirnas, samples)
    assert set(follows.column) == {"batch"} and follows.r2[0] > 0.8 > 0.1 > follows.r2[1:].max()
    plain, adjusted = (
        sponge.network(genes, mirnas, cohort.targets, n_draws=9999, covariates=c) for c in (None, samples.batch)
    )
    assert plain.n_edges > 50 and adjusted.n_edges == 0 and adjusted.null.n_samples == 149


def test_replication_keeps_rows_aligned(network, cerna):
    edges = network.edges.iloc[::-2]
    with pytest.warns(UserWarning, match="Left out"):
        found = sponge.replicate(
            edges, network.regulators, cerna.genes.drop(columns=edges.gene_a.iloc[0]), cerna.mirnas
        )
    assert 0 < len(found) < len(edges)
    assert_allclose(found.mscor, edges.mscor[found.index])
    assert_allclose(found.high - found.mscor, 1.959964 * found.se, rtol=1e-6)


def test_an_edge_is_not_replicated_with_fewer_mirnas(network, cerna):
    gone = network.edges.mirnas[network.edges.n_mirnas > 1].iloc[0].split(", ")[0]
    with pytest.warns(UserWarning, match="lacks a gene or a miRNA"):
        found = sponge.replicate(network.edges, network.regulators, cerna.genes, cerna.mirnas.drop(columns=gone))
    assert list(found.index) == list(network.edges.index[~network.edges.mirnas.str.contains(gone)])


def test_subsamples_keep_given_folds_and_genes_that_fall_constant(cerna):
    genes = cerna.genes.assign(rare=np.eye(120)[0])
    options = {"selection": {"folds": np.arange(120) % 5}, "among": list(genes), "n_draws": 2000}
    found = sponge.network(genes, cerna.mirnas, cerna.targets, **options)
    assert sponge.stability(found, n_subsamples=5, share=0.5).stability.max() == 1


def test_zeros_and_a_covariate_make_no_association():
    rng = np.random.default_rng(0)
    genes, mirnas = (pd.DataFrame(rng.poisson(0.2, (100, 20))).add_prefix(prefix) for prefix in "gm")
    found = sponge.select_mirnas(genes, mirnas, None, method="prior", covariates=pd.Series(rng.normal(size=100)))
    assert (found.p_association < 0.01).mean() < 0.025


def test_a_batch_that_follows_the_subtype_does_not_rewire_patients(network, cerna):
    rng, subtype = np.random.default_rng(0), pd.Series(list("ab") * 60, index=cerna.genes.index)
    batch = (subtype == "b") & (rng.random(120) < 0.6)

    def tested(size):
        tables = (
            table + size * np.outer(subtype == "b", rng.normal(size=table.shape[1]))
            for table in (cerna.genes, cerna.mirnas)
        )
        nets = sponge.sample_networks(*tables, network.regulators, network.edges, covariates=batch)
        return ssnkit.differential_edges(nets, subtype, contrast=("a", "b")).t

    assert_allclose(tested(0), tested(3), atol=1e-6)


def test_unknown_options_and_few_samples_are_refused(cerna):
    with pytest.raises(ssnkit.InputError, match="no option treshold"):
        sponge.network(cerna.genes, cerna.mirnas, None, selection={"treshold": 1})
    with pytest.raises(ssnkit.InputError, match="at least 10 samples"):
        sponge.network(cerna.genes[:6], cerna.mirnas[:6], None)
