import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ssnkit.errors import InputError
from ssnkit.io import gene_table, go_processes, match_genes, read_gmt, read_targets
from ssnkit.io.identifiers import display_names, gene_types
from ssnkit.io.mirnas import merged_names, mirna_key

pytestmark = pytest.mark.filterwarnings("ignore::ssnkit.notes.InputNote")

FAMILIES = """miR family\tSeed+m8\tSpecies ID\tMiRBase ID\tMiRBase Accession
miR-1-3p/2\tAAACCCG\t9606\thsa-miR-1-3p.1\tMIMAT01
miR-1-3p/2\tAAACCCG\t9606\thsa-miR-2\t
miR-1-3p/2\tAAACCCG\t10090\tmmu-miR-2\tMIMAT03
"""
SITES = "miR Family\tGene Symbol\tTranscript ID\tSpecies ID\tUTR start\n" + "".join(
    f"miR-1-3p/2\tPTEN\t{transcript}\t{species}\t{start}\n"
    for transcript, species, start in [("T1", 9606, 5), ("T1", 9606, 50), ("T2", 9606, 5), ("T1", 10090, 5)]
)
COUNTS = "Transcript ID\tGene Symbol\tmiRNA family\tSpecies ID\tTotal num conserved sites\n"
COUNTS += "T1\tPTEN\tAAACCCG\t9606\t2\nT3\tMYC\tAAACCCG\t9606\t0\n"


def rows(table):
    return table.to_numpy().tolist()


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.integers(0, 3), min_size=6, max_size=6).filter(any), st.sampled_from(["wide", "turned", "long"]))
def test_matrix_and_list_agree(tmp_path_factory, scores, layout):
    matrix = pd.DataFrame([scores[:3], scores[3:]], index=["A", "NAN"], columns=["MIMAT1", "hsa-let-7", "miR-3"])
    pairs = matrix.stack().rename_axis(["gene", "mirna"]).rename("score")
    {"wide": matrix, "turned": matrix.T, "long": pairs}[layout].to_csv(path := tmp_path_factory.getbasetemp() / "t.csv")
    assert rows(read_targets(path)) == rows(pairs[pairs > 0].reset_index())


@pytest.mark.parametrize("text", [SITES, COUNTS], ids=["sites", "counts"])
def test_targetscan(text, save):
    found = read_targets(path := save("a.txt", text), families=save("f.txt", FAMILIES))
    assert rows(found) == [["PTEN", "hsa-miR-1-3p", 2], ["PTEN", "hsa-miR-2", 2]]
    with pytest.raises(InputError, match="miR_Family_Info"):
        read_targets(path)


def test_one_species_at_a_time(save):
    path = save(
        "a.csv",
        "ID,miRNA,Species (miRNA),Target Gene,Species (Target Gene)\n"
        "1,hsa-miR-1,Homo sapiens,MET,Homo sapiens\n2,hsa-miR-1,Homo sapiens,MET,Homo sapiens\n"
        "3,hsa-miR-1,Homo sapiens,Met,Mus musculus\n4,mmu-miR-1,Mus musculus,Hand2,Mus musculus\n",
    )
    assert rows(read_targets(path)) == [["MET", "hsa-miR-1", 1]]
    assert rows(read_targets(path, species="mouse")) == [["Hand2", "mmu-miR-1", 1]]
    with pytest.raises(InputError, match="only for Homo sapiens, Mus musculus"):
        read_targets(path, species="rat")


def test_lists_with_other_columns(save):
    bare = save("a.txt", "hsa-miR-1\tNM_1\t80.5\nhsa-miR-1\tNM_2\t60\ncfa-miR-1\tXM_1\t70\n")
    assert rows(read_targets(bare)) == [["NM_1", "hsa-miR-1", 1], ["NM_2", "hsa-miR-1", 1]]
    assert read_targets(bare, score_column="3")["score"].tolist() == [80.5, 60]
    encori = save("b.txt", "#cite us\n#please\nmiRNAid\tmiRNAname\tgeneID\tgeneName\nMIMAT1\thsa-miR-1\tENSG1\tMET\n")
    assert rows(read_targets(encori)) == [["MET", "hsa-miR-1", 1]]
    assert rows(read_targets(encori, gene_column="geneID", mirna_column="miRNAid")) == [["ENSG1", "MIMAT1", 1]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("gene,mirna,score\nA,miR-1,-0.3\n", "A and miR-1 score -0.3"),
        ("gene,mirna,score\nA,miR-1,inf\n", "finite"),
        ("mirna,score\nmiR-1,2\n", "gene_column"),
        ("mirna,entrez,weight\nmiR-1,7157,2\nmiR-1,4609,3\n", "gene_column"),
        ("tf,site,locus\nA,B,C\n", "tf, site, locus"),
    ],
)
def test_bad_priors(text, message, save):
    with pytest.raises(InputError, match=message):
        read_targets(save("a.csv", text))


def test_genes_meet_across_kinds_but_never_borrow():
    tp53, h19, h19_twin = "ENSG00000141510", "ENSG00000130600", "ENSG00000288237"
    assert match_genes(["TP53", "7157", f"{tp53}.9", "Tp53"], [tp53]) == dict.fromkeys(
        ["TP53", "7157", f"{tp53}.9"], tp53
    )
    assert match_genes([tp53, "TP53"], ["TP53|7157"]) == {tp53: "TP53|7157", "TP53": "TP53|7157"}
    assert match_genes([h19], [h19_twin]) == match_genes(["AC1.1"], ["AC1.2"]) == {}
    assert display_names([h19, h19_twin, tp53, "x"]).tolist() == [f"H19 ({h19})", f"H19 ({h19_twin})", "TP53", "x"]
    assert gene_types([h19, tp53, "MIR21", "x"]).tolist() == ["lncRNA", "protein-coding", "miRNA", "unknown"]
    assert gene_table()["ensembl"].dropna().is_unique


def test_mirna_spellings():
    assert len({mirna_key(n, "human") for n in ["hsa-miR-21-5p", "hsa.miR.21.5p", "mir-21-5p", "miR-21-5p.1"]}) == 1
    assert len({mirna_key(n, "human") for n in ["hsa-miR-21", "hsa-mir-21", "mmu-miR-21"]}) == 3


def test_gene_sets(save):
    assert read_gmt(save("a.gmt", "one\t\tA\tB\tA\t\t\r\n\r\ntwo\tx\tNAN\r\n")) == {"one": ["A", "B"], "two": ["NAN"]}
    with pytest.raises(InputError, match="Line 1"):
        read_gmt(save("a.gmt", "one,x,A,B\n"))
    processes = go_processes()
    assert {"BGLAP", "SOST", *processes["osteoblast differentiation"]} <= set(processes["ossification"])


@pytest.mark.parametrize(
    ("column", "yes", "no"),
    [("Support Type", "Functional MTI (Weak)", "Non-Functional MTI (Weak)"), ("positive_negative", "", "NEGATIVE")],
)
def test_a_pair_needs_a_row_that_does_not_refute_it(column, yes, no, save):
    path = save("a.csv", f"gene,mirna,{column}\nA,miR-1,{yes}\nB,miR-1,{no}\nC,miR-1,{no}\nC,miR-1,{yes}\n")
    with pytest.warns(UserWarning, match="2 rows.*support 1 of these"):
        assert read_targets(path)["gene"].tolist() == ["A", "C"]


@pytest.mark.parametrize("joint", [",", "; ", "|", " /// ", " ", "/"])
def test_lists_of_mirnas(joint):
    found = read_targets(pd.DataFrame({"gene": ["A"], "miRNAs": [f"hsa-miR-1-3p{joint}hsa-let-7a-5p"]}))
    assert rows(found) == [["A", "hsa-let-7a-5p", 1], ["A", "hsa-miR-1-3p", 1]]


@pytest.mark.parametrize(
    ("cell", "genes"),
    [("A, B;", ["A", "B"]), ("A|B", ["A", "B"]), ("A /// B", ["A", "B"]), ("A|11,B (12)", ["A|11", "B (12)"])],
)
def test_lists_of_genes(cell, genes):
    assert read_targets(pd.DataFrame({"mirna": ["miR-1"], "targets": [cell]}))["gene"].tolist() == genes


def test_lists_on_both_sides_are_refused():
    with pytest.raises(InputError, match="which go together"):
        read_targets(pd.DataFrame({"mirna": ["miR-1,miR-2"], "gene": ["A,B"]}))


def test_pairs_without_a_conserved_site_are_counted(save):
    with pytest.warns(UserWarning, match="1 row.*Total num conserved sites is 0"):
        read_targets(save("a.txt", COUNTS), families=save("f.txt", FAMILIES))


@pytest.mark.parametrize(
    ("family", "members"),
    [
        ("miR-5", ["5-3p"]),  # the conserved arm
        ("miR-5-5p/900", ["5-5p"]),
        ("miR-6abc/7/5/900", ["6a-5p", "6b-5p", "7-5p", "8"]),  # the seed of most, with all who have it
        ("miR-6a-5p/7-5p", ["6a-5p", "7-5p"]),
        ("miR-9", []),  # either arm
    ],
)
def test_families_as_mircode_names_them(family, members, save):
    listed = [("A", "5-5p", -1), ("B", "5-3p", 2), ("D", "9-5p", 0), ("E", "9-3p", 0), ("F", "6a-3p", -1)]
    listed += [("C", name, 2) for name in ("6a-5p", "6b-5p", "7-5p", "8")]
    table = "miR family,Seed+m8,Species ID,MiRBase ID,Family Conservation?,MiRBase Accession\n"
    table += "".join(f"of/{seed},{seed},9606,hsa-miR-{name},{rank},M\n" for seed, name, rank in listed)
    prior = pd.DataFrame({"gene_symbol": ["A", "B"], "microrna": [family, "of/A"]})
    found = read_targets(prior, families=save("f.csv", table))
    assert found["mirna"][found["gene"] == "A"].tolist() == [f"hsa-miR-{name}" for name in members]


def test_merged_names():
    assert merged_names("hsa-let-7a-5p/7c-5p/98-5p") == ["hsa-let-7a-5p", "hsa-let-7c-5p", "hsa-miR-98-5p"]
    assert merged_names("hsa-miR-1-3p/miR-206+hsa-miR-7-5p") == ["hsa-miR-1-3p", "hsa-miR-206", "hsa-miR-7-5p"]


def test_two_names_of_a_gene_in_one():
    forms = ["TP53 (7157)", "ENSG00000141510.9|TP53", "TP53|ENSG00000141510", "TP53|7157"]
    for own in forms:
        names = [*forms, "TP53", "7157", "ENSG00000141510"]
        assert match_genes(names, [own, "MYC"]) == dict.fromkeys(names, own)
        assert match_genes([own], ["TP53"]) == {own: "TP53"}
    assert match_genes(["IL8", "CXCL8"], ["IL8|3576"]) == {"IL8": "IL8|3576", "CXCL8": "IL8|3576"}
    assert match_genes(["ENSG00000130600"], ["ENSG00000288237|H19"]) == {}
    shown = {"ENSG00000000001|NEW": "NEW", "?|99999999999": "?|99999999999", "MYC (2)": "MYC (2)", "A2M (2)": "A2M"}
    assert display_names([*shown, forms[0]]).tolist() == [*shown.values(), "TP53"]


def test_a_matrix_has_no_totals_and_no_infinite_scores(save):
    text = "gene,hsa-miR-21-5p,hsa-miR-34a-5p\nPTEN,1,0\nMYC,0,3\nTotal,1,3\n"
    assert list(read_targets(save("a.csv", text)).gene) == ["MYC", "PTEN"]
    with pytest.raises(InputError, match="finite"):
        read_targets(save("a.csv", text.replace("PTEN,1", "PTEN,inf")))
