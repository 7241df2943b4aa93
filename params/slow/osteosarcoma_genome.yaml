# All 10,000 genes: their modules, 1,000 permutations of the genes, and a test of each of 50 million edges.
notebook: lioness
title: Osteosarcoma, all 50 million pairs of genes
question: >-
  Do bone tumours that spread within five years (metastases, or “mets”) differ from those that do not?
  A paper picked the genes STAT1 and BGLAP from these very data, so testing them apart only shows how that is done.
cohort: osteosarcoma
group: mets
contrast: [yes, no]
n_genes: null
adjust_clusters: false  # as in the study of 500 genes
focus: [STAT1, BGLAP]
