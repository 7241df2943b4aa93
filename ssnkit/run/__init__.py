"""From a parameter file to a report: the command line, papermill, and the index."""
