# All 10,000 genes: their modules, 1,000 permutations of the genes, and a test of each of 50 million edges.
notebook: lioness
title: Osteosarcoma, all 50 million edges
cohort: osteosarcoma
group: mets
contrast: [yes, no]
n_genes: null
adjust_clusters: false  # as in the study of 500 genes
focus: [STAT1, BGLAP]
