# The general notebook on the cohort of the lionessR paper, with that paper's pre-selection of edges as an extra.
notebook: lioness
title: Osteosarcoma, with and without metastasis
cohort: osteosarcoma
group: mets
contrast: [yes, no]
n_genes: 500
adjust_clusters: false  # the paper pools all samples
preselect: 0.5
focus: [STAT1, BGLAP]
