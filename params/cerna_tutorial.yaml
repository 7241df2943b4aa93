# The SPONGE tutorial, with its own null matrices and its published rule.
notebook: sponge
title: The SPONGE tutorial, on liver cancer
cohort: liver
targets: targetscan
null_matrices: sponge
test: sponge
fdr: 0.2
