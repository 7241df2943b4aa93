# The general notebook on the cohort of the SPONGE tutorial, with its null matrices and its published rule.
notebook: sponge
title: Liver cancer, by the published rule
cohort: liver
targets: targetscan
null_matrices: sponge
test: sponge
fdr: 0.2
