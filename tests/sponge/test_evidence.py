"""Active miRNAs, decoy priors, grades and triplets."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import ssnkit
from ssnkit import datasets, sponge
from ssnkit.sponge.decoys import dealt_again


@pytest.fixture(scope="module")
def network(cerna):
    return sponge.network(cerna.genes, cerna.mirnas, cerna.targets)


def test_activity_matches_a_loop_over_regressions():
    cohort = datasets.simulate_regulation(n_genes=300, n_mirnas=15, n_candidates=4).cohort(60)
    found = sponge.active_mirnas(cohort.genes, cohort.mirnas, cohort.targets)
    sites = pd.crosstab(cohort.targets.gene, cohort.targets.mirna)
    genes, mirnas = (stats.norm.ppf((table.rank() - 0.375) / 60.25) for table in (cohort.genes, cohort.mirnas))
    size = np.log(sites.sum(axis=1))

    def left(values):
        return values - np.polyval(np.polyfit(size, values, 2), size)

    for place, mirna in enumerate(cohort.mirnas):
        repression = left(np.array([np.corrcoef(gene, mirnas[:, place])[0, 1] for gene in genes.T]))
        scores = sites.apply(lambda own, of=repression: np.corrcoef(left(own), of)[0, 1] * np.sqrt(297))
        spread = np.sqrt(max((scores.drop(mirna) ** 2).mean(), 1))
        assert_allclose(found.z[mirna], scores[mirna] / spread, atol=1e-9)
        assert found.p_value[mirna] >= stats.t.cdf(found.z[mirna], 14) * (1 - 1e-9)
    drawn = sponge.target_correlations(sponge.network(cohort.genes, cohort.mirnas, cohort.targets), mirna)
    assert_allclose(drawn.correlation, repression, atol=1e-9)
    assert drawn.is_target.tolist() == (sites[mirna] > 0).tolist()
    turned = sponge.active_mirnas(cohort.genes.iloc[::-1, ::-1], cohort.mirnas, cohort.targets)
    assert_allclose(turned.p_adj[found.index], found.p_adj)


def test_too_few_mirnas_or_no_prior_cannot_show_activity(cerna):
    assert sponge.active_mirnas(cerna.genes, cerna.mirnas.iloc[:, :4], cerna.targets).empty
    everything = pd.MultiIndex.from_product([cerna.genes, cerna.mirnas], names=["gene", "mirna"]).to_frame()
    assert sponge.active_mirnas(cerna.genes, cerna.mirnas, everything).empty
    with pytest.raises(ssnkit.InputError, match="need a prior"):
        sponge.active_mirnas(cerna.genes, cerna.mirnas, None)


@pytest.mark.parametrize("n_mirnas", [7, 40])
def test_a_decoy_keeps_every_degree_and_nothing_else(n_mirnas):
    rng = np.random.default_rng(0)
    prior = rng.random((500, n_mirnas)) < np.outer(rng.uniform(0.1, 0.8, 500), rng.uniform(0.1, 0.8, n_mirnas))
    decoy, other = dealt_again(prior, rng), dealt_again(prior, rng)
    assert (decoy.sum(axis=0) == prior.sum(axis=0)).all() and (decoy.sum(axis=1) == prior.sum(axis=1)).all()
    assert (decoy & prior).sum() == pytest.approx((decoy & other).sum(), rel=0.15)
    assert (decoy & prior).sum() < 0.6 * prior.sum()


def test_the_true_prior_beats_its_decoys(network, cerna):
    decoys = sponge.decoy_control(network, n_decoys=5)
    assert decoys.p_value < 0.01 and 0 < decoys.n_edges.max() < network.n_edges
    with pytest.raises(ssnkit.InputError, match="with a prior"):
        sponge.decoy_control(sponge.network(cerna.genes, cerna.mirnas, None))


@pytest.mark.parametrize("anchors", [None, slice(10)])
def test_a_rerun_that_skips_genes_calls_the_same_edges(cerna, anchors):
    found = sponge.network(cerna.genes, cerna.mirnas, cerna.targets, anchors=anchors and cerna.genes.columns[anchors])
    scan, _, tally = found.pipeline.rerun(found.data, found.null)
    assert tally.n_called(0.05) == found.n_edges > 0 and len(scan.genes) < found.regulators.gene.nunique()


@pytest.mark.parametrize("each_mirna", [False, True])
def test_grades_follow_the_evidence(cerna, each_mirna):
    network = sponge.network(cerna.genes, cerna.mirnas, cerna.targets, each_mirna=each_mirna)
    edges, links = network.edges, network.regulators
    active = links.mirna.value_counts().index[:2]
    known = [(edges.gene_b.iloc[-1], edges.gene_a.iloc[-1]), ("TP53", "MYC")]
    replicated = pd.Series([True, False], edges.index[[-5, 0]])
    found = sponge.graded(edges, network, active=active, replicated=replicated, validated=known)
    clear = links[links.p_link <= 0.05].groupby("gene").mirna.agg(set)
    for row in found.itertuples():
        carriers = clear[row.gene_a] & clear[row.gene_b] & set(active)
        carriers &= {row.mirna} if each_mirna else carriers
        confirmed = row.Index == edges.index[-5] or (row.gene_b, row.gene_a) in known
        assert row.grade == (3 if confirmed else 2 if carriers else 1)
        assert set(row.active_mirnas.split(", ")) - {""} == carriers
    assert found.grade.is_monotonic_decreasing and set(found.grade) == {1, 2, 3}
    assert found.p_adj[found.grade == 1].is_monotonic_increasing


def test_triplets_give_each_shared_mirna_with_its_links(network, cerna):
    found = sponge.triplets(network.edges, network)
    expected = [(e.gene_a, mirna, e.gene_b) for e in network.edges.itertuples() for mirna in e.mirnas.split(", ")]
    assert sorted(zip(found.gene_a, found.mirna, found.gene_b, strict=True)) == sorted(expected)
    for row in found.iloc[::9].itertuples():
        mirna = cerna.mirnas[row.mirna]
        assert_allclose([row.cor_a, row.cor_b], cerna.genes[[row.gene_a, row.gene_b]].corrwith(mirna))
    edges, nodes = sponge.triplet_graph(found)
    assert (edges.kind == "ceRNA").sum() == network.n_edges and set(nodes.index) == {*edges.gene_a, *edges.gene_b}
    hubs = sponge.hubs(found, top=3)
    assert hubs.n_partners.tolist() == ssnkit.node_centralities(network.edges).degree.nlargest(3).tolist()
    assert set(hubs.partners.iloc[0]) == set(ssnkit.partners(network.edges, hubs.index[0]))


def test_each_groups_mscor_is_that_of_its_own_samples(network, cerna):
    groups = pd.Series(["a"] * 70 + ["b"] * 44 + ["few"] * 6, cerna.genes.index)
    edges = network.edges.iloc[::-3]
    found = sponge.group_mscor(edges, network, groups)
    own = sponge.replicate(edges, network.regulators, cerna.genes[:70], cerna.mirnas[:70])
    assert_allclose(found.a, own.mscor)
    assert found.few.isna().all() and found.b.notna().all()
