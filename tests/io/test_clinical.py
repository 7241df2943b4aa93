import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from ssnkit import InputError, load_cohort
from ssnkit.io import read_expression

pytestmark = pytest.mark.filterwarnings("ignore::ssnkit.notes.InputNote")

RNG = np.random.default_rng(0)
NAMES = [f"K{i}" for i in range(12)]
GENES = pd.DataFrame(RNG.normal(8, 1, (12, 5)).round(3), NAMES, ["TP53", "MYC", "EGFR", "KRAS", "PTEN"])
CLINICAL = pd.DataFrame(
    {
        "arm": ["a", "b"] * 6,
        "Age": RNG.integers(35, 80, 12),
        "batch": [1, 1, 2] * 4,
        "OS.time": RNG.uniform(9, 900, 12),
    },
    NAMES,
)


def written(save, table, turned=False):
    return str(save("a.csv", (table.T if turned else table).to_csv(index_label="id")))


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize("first", [False, True])
@pytest.mark.parametrize("genes", [GENES, (2**GENES).round(), GENES.add_prefix("novel")], ids=["log", "counts", "new"])
def test_a_table_is_its_own_sample_table(genes, first, turned, save):
    path = written(save, pd.concat([CLINICAL, genes] if first else [genes, CLINICAL], axis=1), turned)
    loaded = load_cohort(genes=path, samples=path, group="arm", covariates=["Age"])
    pd.testing.assert_frame_equal(loaded.genes, load_cohort(genes=genes).genes)
    assert list(loaded.samples.drop(columns=list(genes.filter(like="novel")), errors="ignore")) == list(CLINICAL)
    assert loaded.samples["Age"].tolist() == CLINICAL["Age"].tolist()
    alone = read_expression(path, orientation="samples_in_columns" if turned else "samples_in_rows")
    assert list(alone) == list(genes)


def test_unusual_names_are_told_by_values_or_by_the_sample_table():
    genes = GENES.assign(nodes=RNG.integers(0, 9, 12), albumin=RNG.normal(size=12), ldl=RNG.normal(size=12))
    loaded = load_cohort(genes=genes, samples=genes[["albumin"]])
    assert list(loaded.genes) == [*GENES, "ldl"]
    assert "Kept as features: ldl." in loaded.account.what.tolist()
    assert list(load_cohort(genes=genes, samples=genes, covariates=["albumin", "ldl"]).genes) == list(GENES)


def test_an_unknown_column_does_not_decide_the_scale():
    with pytest.raises(InputError, match=r"look logged, but for ferritin.*transform"):
        load_cohort(genes=GENES.assign(ferritin=RNG.uniform(20, 300, 12)))


def test_genes_with_odd_names_stay():
    names = ["AGE", "AGER", "OS9", "age-1", "Trp53", "Xist", "Rest", "eGFP", "1007_s_at", "MSTRG.7", "CPM", "SET"]
    genes = pd.concat([GENES, pd.DataFrame(RNG.normal(8, 1, (12, 12)), NAMES, names)], axis=1)
    genes["SET"] = genes["SET"].round()
    assert_allclose(load_cohort(genes=genes).genes, genes)
    assert "AGE" not in load_cohort(genes=genes.assign(AGE=CLINICAL["Age"])).genes


def test_a_genes_row_of_text_is_still_an_error(save):
    with pytest.raises(InputError, match="in row BRAF"):
        read_expression(written(save, GENES.assign(BRAF="low"), turned=True))


def test_a_chip_file_is_a_gene_map(save):
    lines = [f"{gene}_at\t{gene}\tA title, of {gene}\n" for gene in GENES]
    chip = save("array.chip", "Probe Set ID\tGene Symbol\tGene Title\n" + "".join(lines) + "x_at\t---\t---\n")
    assert list(load_cohort(genes=GENES.assign(x=GENES.MYC).add_suffix("_at"), gene_map=chip).genes) == list(GENES)


def test_groups_may_stand_above_the_samples_names(save):
    read = read_expression(save("a.csv", "group" + ",a,b" * 6 + "\n" + GENES.T.to_csv(index_label="gene")))
    assert list(read.index) == NAMES
    assert_allclose(read, GENES)


def test_proteins_and_metabolites_may_have_clinical_words_in_their_names():
    names = ["Tissue factor", "Collagen type IV", "HDL size", "glucose", "urea", "Protein kinase 2"]
    features = pd.DataFrame(RNG.normal(8, 1, (12, 6)), NAMES, names).round({"glucose": 0})
    assert list(load_cohort(genes=features.join(CLINICAL[["Age", "OS.time"]])).genes) == names


def test_a_word_in_the_midst_of_the_genes_is_a_gene():
    names = [f"CG{i}" for i in range(1000, 1300)]
    names[150:152] = ["run", "rin"]
    loaded = load_cohort(genes=pd.DataFrame(RNG.poisson(500, (12, 300)), NAMES, names).join(CLINICAL["Age"]))
    assert list(loaded.genes) == names
    assert "Kept as features: run, rin." in loaded.account.what.tolist()
