"""Each shipped notebook's parameters, in a module of the notebook's name."""
