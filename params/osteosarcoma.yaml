# The analysis of Kuijjer et al. (2019), with its pre-selection of edges, beside the test of all edges.
notebook: lioness
title: Osteosarcoma, with and without metastasis
cohort: osteosarcoma
group: mets
contrast: [yes, no]
n_genes: 500
adjust_clusters: false  # the paper pools all samples
preselect: 0.5
focus: [STAT1, BGLAP]
