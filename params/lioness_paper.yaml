# The defaults are the paper's own choices.
notebook: lioness_paper
