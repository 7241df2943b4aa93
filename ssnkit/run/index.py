"""The page that lists a folder's reports, and compares their headline numbers."""

import html
import json
import re
from collections import Counter
from collections.abc import Collection
from pathlib import Path
from urllib.parse import quote

from ssnkit.atomic import whole
from ssnkit.folder.ledger import Folder
from ssnkit.parameters import MODELS
from ssnkit.report.text import TEMPLATES

_SUMMARY = re.compile(rb'<meta name="ssnkit-summary" content="([^"]*)">')


def write_index(out: Path, *, failed: Collection[str] = ()) -> None:
    """List every report in `out`, from the pages alone. The reproductions come first."""
    studies = []
    for page in sorted(out.glob("*/report.html")):
        if found := _SUMMARY.search(page.read_bytes()):
            link = {"name": page.parent.name, "link": f"{quote(page.parent.name)}/report.html"}
            studies.append(json.loads(html.unescape(found[1].decode())) | link)
    titles = Counter(study["title"] for study in studies)
    for study in studies:
        if titles[study["title"]] > 1:
            study["title"] += f" ({study['name']})"
    places = {model: place for place, model in enumerate(MODELS)}
    grouped: dict[str, list[dict]] = {}
    for study in sorted(studies, key=lambda own: ("section" not in own, places.get(own["model"], len(places)))):
        grouped.setdefault(study.get("section", "Other studies"), []).append(study)
    sections = [(heading, own, _shared_labels(own)) for heading, own in grouped.items()]
    text = TEMPLATES.get_template("index.html").render(title="Studies", sections=sections, failed=sorted(failed))
    with Folder(out).writing("index.html") as path, whole(path) as partial:
        partial.write_bytes(text.encode())


def _shared_labels(studies: list[dict]) -> list[str]:
    """Only several studies of one notebook can be compared."""
    if len(studies) < 2 or len({study["model"] for study in studies}) > 1:
        return []
    return list(dict.fromkeys(label for study in studies for label in study["numbers"]))
