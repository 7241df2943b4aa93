notebook: sponge
title: The ceRNA network of a simulated cohort
cohort: simulated_cerna
n_subsamples: 10
