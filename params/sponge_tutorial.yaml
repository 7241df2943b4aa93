# The defaults are the tutorial's own choices.
notebook: sponge_tutorial
