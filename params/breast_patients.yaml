# The network only supplies candidate edges here, so the published rule is used at a lenient level.
notebook: patient_cerna
title: Patients' ceRNA networks in breast cancer
cohort: breast_train
second_cohort: breast_test
targets: mircode
group: SUBTYPE
test: sponge
fdr: 0.2
