import hashlib
import socket

import numpy as np
import pandas as pd
import pytest

from ssnkit import load_cohort
from ssnkit.cohort.account import Account
from ssnkit.cohort.options import CohortOptions
from ssnkit.cohort.prior import mirna_names
from ssnkit.datasets import download, published

ONE, TWO, THREE = "MIMAT9000001", "MIMAT9000002", "MIMAT9000003"
FAMILIES = f"""miR family\tSeed+m8\tSpecies ID\tMiRBase ID\tMiRBase Accession
miR-1-5p/2-5p\tAAACCCG\t9606\thsa-miR-1-5p\t{ONE}
miR-1-5p/2-5p\tAAACCCG\t9606\thsa-miR-2-5p\t{TWO}
""".encode()
CXCL8, TP53 = "ENSG00000169429", "ENSG00000141510"


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    """An empty cache, with a closed port for a mirror."""
    monkeypatch.setitem(download.FILES, "mirna_families", {"families.txt": hashlib.sha256(FAMILIES).hexdigest()})
    monkeypatch.setenv("SSNKIT_DATA", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("SSNKIT_DATA_URL", f"http://127.0.0.1:{closed.getsockname()[1]}")
        yield tmp_path


@pytest.fixture
def cached(cache):
    (cache / "families.txt").write_bytes(FAMILIES)


def pairs(*rows):
    return pd.DataFrame(rows, columns=["gene", "mirna", "score"])


def load(genes, mirnas, targets, **options):
    values = pd.DataFrame(np.random.default_rng(0).normal(8, 1, (8, 9))).rename(index="s{}".format)
    genes = values.iloc[:, : len(genes) + 1].set_axis([*genes, "MYC"], axis=1)
    mirnas = values.iloc[:, -len(mirnas) - 1 :].set_axis([*mirnas, "other"], axis=1)
    return load_cohort(genes=genes, mirnas=mirnas, targets=targets, **options)


def rows(cohort):
    return cohort.targets.to_numpy().tolist()


def story(cohort):
    return " ".join(cohort.account.to_numpy().ravel())


@pytest.mark.parametrize(
    ("gene", "score"), [("CXCL8", 2), ("IL8", 1), (CXCL8, 2), ("TP53", 3), (TP53, 4), ("TP53 (7157)", 4), ("5728", 5)]
)
def test_a_gene_takes_its_sites_from_one_shipped_table(gene, score, monkeypatch):
    by_symbol = pairs(("IL8", ONE, 1), ("TP53", ONE, 3), ("PTEN", ONE, 5))
    by_identifier = pairs((CXCL8, ONE, 2), (TP53, ONE, 4))
    monkeypatch.setattr(published, "target_tables", lambda source, ids: [by_symbol, by_identifier])
    assert rows(load([gene], [ONE], "mircode")) == [[gene, ONE, score]]


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [("hsa-miR-1-5p", ONE), (ONE, "hsa-miR-1-5p"), (TWO, "miR-1-5p/2-5p"), ("miR-3-5p/2-5p", TWO)],
)
def test_names_accessions_and_families_meet(ours, theirs, cached):
    cohort = load(["TP53"], [ours], pairs(("TP53", theirs, 2)))
    assert rows(cohort) == [["TP53", ours, 2]]
    assert "families.txt" in cohort.files


def test_a_merged_name_scores_once_and_needs_no_table():
    cohort = load(["TP53"], ["hsa-miR-1-5p/2-5p"], pairs(("TP53", "hsa-miR-1-5p", 2), ("TP53", "hsa-miR-2-5p", 3)))
    assert rows(cohort) == [["TP53", "hsa-miR-1-5p/2-5p", 3]]
    assert "downloaded" not in story(cohort)


def test_without_a_network():
    prior = pairs(("TP53", ONE, 1))
    with pytest.raises(download.DataUnavailable, match=r"mirna_map.*families\.txt"):
        load(["TP53"], ["hsa-miR-1-5p"], prior)
    own_map = pd.DataFrame({"name": ["hsa-miR-1-5p"], "accession": [ONE]})
    assert "downloaded" not in story(load(["TP53"], ["hsa-miR-1-5p"], prior, mirna_map=own_map))
    partly = load(["TP53"], ["hsa-miR-1-5p", "hsa-miR-2-5p"], prior, mirna_map=own_map)
    assert len(partly.targets) == 1 and "could not be downloaded" in story(partly)


def shown(labels, **options):
    account = Account()
    return mirna_names(pd.Index(labels), CohortOptions(cohort="liver", **options), account).tolist(), account


def test_names_to_show(cached):
    names, _ = shown([ONE, TWO, THREE, "hsa-miR-2-5p"])
    assert names == ["hsa-miR-1-5p", f"hsa-miR-2-5p ({TWO})", THREE, "hsa-miR-2-5p"]


def test_names_to_show_without_a_network(cache):
    names, account = shown([ONE])
    assert names == [ONE] and "by their accessions" in account.rows[0][1]
    assert shown(["hsa-miR-1-5p", "probe"]) == (["hsa-miR-1-5p", "probe"], Account())
    assert shown([ONE], mirna_map=pd.DataFrame({"a": [ONE], "b": ["miR-9-5p"]})) == (["miR-9-5p"], Account())
    (own := cache / "own.txt").write_bytes(FAMILIES)
    assert shown([ONE], families=own)[0] == ["hsa-miR-1-5p"]
