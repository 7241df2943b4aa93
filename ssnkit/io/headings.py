"""Find a sample table's column by its plain name, where the GDC or Xena has added the record that it comes from."""

import re
from collections.abc import Iterable

from ssnkit.errors import InputError, examples

# Not any word beside a dot will do: OS.time is not OS, and R writes a dot for each space.
RECORD = (
    "(cases|project|program|demographic|diagnoses|treatments|exposures|follow_ups|samples|annotations"
    "|family_histories|pathology_details|molecular_tests|other_clinical_attributes|tissue_source_site)"
)


def bare(column: object) -> str:
    """Return vital_status for the GDC's demographic.vital_status, and for Xena's vital_status.demographic."""
    return re.sub(rf"^({RECORD}\.)+|(\.{RECORD})+$", "", str(column))


def find_column(name: str, columns: Iterable[str]) -> str:
    """Return the column that a name stands for, or the name itself if there is none."""
    columns = list(columns)
    if name in columns:
        return name
    found = [column for column in columns if bare(column) == name or column == bare(name)]
    if len(found) > 1:
        raise InputError(f"Several columns could be {name}: {examples(found)}. Name one of them in full.")
    return found[0] if found else name
