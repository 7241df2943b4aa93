notebook: patient_cerna
title: Patients' ceRNA networks in breast cancer
cohort: breast_train
second_cohort: breast_test
targets: mircode
group: SUBTYPE
