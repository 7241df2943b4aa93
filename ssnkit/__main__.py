"""`python -m ssnkit` is the `ssnkit` command."""

from ssnkit.report.cli import app

app(prog_name="ssnkit")
