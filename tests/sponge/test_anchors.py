"""Some genes against the others, and why a pair is or is not an edge."""

from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import ssnkit
from ssnkit import datasets, sponge
from ssnkit.sponge import elastic_net
from ssnkit.sponge.links import _adjusted


def keys(table):
    return set(map(frozenset, zip(table.gene_a, table.gene_b, strict=True)))


@pytest.fixture(scope="module")
def cohort():
    return datasets.simulate_regulation(n_genes=600, n_mirnas=20, n_candidates=3, regulated=0.8).cohort(80)


@pytest.fixture(scope="module")
def regulators(cohort):
    return sponge.select_mirnas(cohort.genes, cohort.mirnas, cohort.targets)


@pytest.mark.parametrize(("n_anchors", "partners"), [(1, None), (400, None), (400, slice(100, 250)), (5, slice(300))])
def test_anchored_pairs_are_those_of_the_whole_table(cohort, regulators, n_anchors, partners):
    names = list(regulators.gene.unique())
    anchors, among = names[-n_anchors:], partners and names[partners]
    whole = sponge.interactions(cohort.genes, cohort.mirnas, regulators)
    a, b = whole.gene_a, whole.gene_b
    expected = whole[(a.isin(anchors) & b.isin(among or names)) | (b.isin(anchors) & a.isin(among or names))]
    found = sponge.interactions(cohort.genes, cohort.mirnas, regulators, anchors=anchors, among=among)
    assert len(found) == len(expected) > 0 and keys(found) == keys(expected) and found.gene_a.isin(anchors).all()
    assert_allclose(np.sort(found.mscor), np.sort(expected.mscor), atol=1e-12)
    network = sponge.network(cohort.genes, cohort.mirnas, cohort.targets, anchors=anchors, among=among)
    assert network.n_tested == len(expected) and keys(network.edges) <= keys(expected)


def test_one_anchor_costs_only_the_genes_that_could_be_its_partners(cohort, regulators, monkeypatch):
    fitted, fit = [], elastic_net.fit
    monkeypatch.setattr(elastic_net, "fit", lambda *given: fitted.append(1) or fit(*given))
    hub = regulators.gene[regulators.p_association.idxmin()]
    assert sponge.network(cohort.genes, cohort.mirnas, cohort.targets, anchors=hub).n_edges > 5
    assert len(fitted) < 150


def test_a_scope_that_makes_no_pair_is_refused(cerna):
    for options, message in [
        ({"among": ["GENE01"]}, "name it in anchors"),
        ({"anchors": []}, "at least one gene"),
        ({"anchors": ["GENE01"], "pairs": [("GENE01", "GENE02")]}, "either anchors or pairs"),
        ({"anchors": ["TP53"]}, "TP53"),
    ]:
        with pytest.raises(ssnkit.InputError, match=message):
            sponge.network(cerna.genes, cerna.mirnas, cerna.targets, **options)


def test_a_weight_counts_as_so_many_copies_of_a_test():
    rng = np.random.default_rng(0)
    p_values, weights = rng.random(50) ** 4, rng.integers(4, size=50)
    copies = stats.false_discovery_control(np.append(np.repeat(p_values, weights), np.ones(7)))
    found = _adjusted(p_values, weights, weights.sum() + 7)
    assert_allclose(np.repeat(found, weights), copies[:-7])
    assert (found[weights == 0] == 1).all()


@pytest.mark.parametrize("options", [{}, {"anchors": ["GENE01", "GENE02", "GENE03"]}, {"method": "sponge"}])
def test_every_pair_is_explained_as_the_network_has_it(options):
    cohort = datasets.simulate_regulation(n_genes=24, n_mirnas=6, n_candidates=2, regulated=0.8).cohort(40)
    with pytest.warns(UserWarning, match="fewer than 50"):
        network = sponge.network(cohort.genes, cohort.mirnas, cohort.targets, n_draws=2000, **options)
    found = sponge.explain(network, [*combinations(cohort.genes, 2), ("GENE01", "TP53")])
    edges = found[found.outcome == "edge"]
    assert keys(edges) == keys(network.edges) and len(edges)
    assert_allclose(np.sort(edges.p_adj), network.edges.p_adj)
    assert found.outcome.isin(["edge", "not significant"]).sum() == network.n_tested
    assert found.outcome.iloc[-1] == "not measured"
    sites = cohort.targets.groupby("gene").mirna.agg(set)
    for row in found.iloc[:-1].itertuples():
        asked = "anchors" not in options or row.gene_a in options["anchors"]
        assert (row.outcome == "not asked for") == (not asked)
        assert (row.outcome == "not in the prior") == (asked and not sites[row.gene_a] & sites[row.gene_b])
    assert (found.cor[found.outcome == "too weakly correlated"] < 0.1).all()
    lost = found[found.outcome == "lost in step A"]
    assert (lost.mirnas == "").all() and (lost.cor >= 0.1).all()


def test_a_rerun_tries_the_same_links_although_some_anchors_have_no_clear_one():
    weak = datasets.simulate_regulation(n_genes=120, n_mirnas=20, n_candidates=4, regulated=0.6, explained=0.25)
    cohort = weak.cohort(60)
    network = sponge.network(cohort.genes, cohort.mirnas, cohort.targets, anchors=cohort.genes.columns[:10])
    again = network.pipeline._links(network.data, {}, only_clear=True)
    whole, part = (links.query("p_link <= 0.025").p_link for links in (network.regulators, again))
    assert len(whole) > 5
    assert_allclose(part, whole)
