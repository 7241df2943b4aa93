notebook: lioness
title: Rewiring in a simulated cohort
cohort: simulated_rewiring
group: group
contrast: [A, B]
survival: true
