"""Users' files in, results out."""

from ssnkit.io.write import write_graphml, write_table

__all__ = ["write_graphml", "write_table"]
