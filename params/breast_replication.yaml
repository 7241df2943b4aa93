# 96 samples are too few for the calibrated rule. So the published rule screens, and the second cohort tests.
notebook: sponge
title: ceRNA edges of breast cancer, replicated in a second cohort
cohort: breast_train
second_cohort: breast_test
targets: mircode
test: sponge
fdr: 0.05
