# The general notebook on the cohort of the lionessR paper, with that paper's pre-selection of edges as an extra.
notebook: lioness
title: Osteosarcoma, with and without metastasis
question: >-
  Do bone tumours that spread within five years (metastases, or “mets”) differ from those that do not?
  A paper picked the genes STAT1 and BGLAP from these very data, so testing them apart only shows how that is done.
cohort: osteosarcoma
group: mets
contrast: [yes, no]
n_genes: 500
adjust_clusters: false  # the paper pools all samples
preselect: 0.5
focus: [STAT1, BGLAP]
