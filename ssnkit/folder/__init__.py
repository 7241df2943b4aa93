"""A study's folder: how files get into it, what it records, and how it opens again."""

from ssnkit.folder.opening import Results, load_results

__all__ = ["Results", "load_results"]
