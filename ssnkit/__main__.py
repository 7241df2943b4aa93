"""`python -m ssnkit` is the `ssnkit` command."""

from ssnkit.run.cli import app

app(prog_name="ssnkit")
