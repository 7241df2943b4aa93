notebook: comparison
cohort: osteosarcoma
