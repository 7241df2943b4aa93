notebook: sponge
title: ceRNA pairs of breast cancer, replicated in a second cohort
cohort: breast_train
second_cohort: breast_test
targets: mircode
