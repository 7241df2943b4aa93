# All 10,000 genes: 50 million edges, each also under permuted labels.
notebook: lioness
title: Osteosarcoma, all 50 million edges
cohort: osteosarcoma
group: mets
contrast: [yes, no]
n_genes: null
adjust_clusters: false  # as in the study of 500 genes
focus: [STAT1, BGLAP]
