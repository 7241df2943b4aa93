notebook: patient_cerna
title: Patients' ceRNA networks in a simulated cohort
cohort: simulated_subtypes
group: subtype
n_central: 12
