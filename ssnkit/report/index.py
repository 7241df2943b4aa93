"""The page that lists a folder's reports, and compares their headline figures."""

import html
import json
import re
from collections.abc import Collection
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

from ssnkit.report.folder import Folder
from ssnkit.report.text import TEMPLATES

_SUMMARY = re.compile(rb'<meta name="ssnkit-summary" content="([^"]*)">')


def write_index(out: Path, *, failed: Collection[str] = ()) -> Path | None:
    """List every report in `out`, from the pages alone. If a user's index.html is moved aside, return where."""
    groups: dict[str, list[dict]] = {}
    for page in sorted(out.glob("*/report.html")):
        if found := _SUMMARY.search(page.read_bytes()):
            name = page.parent.name
            study = json.loads(html.unescape(found[1].decode())) | {"name": name, "link": f"{quote(name)}/report.html"}
            groups.setdefault(study["model"], []).append(study)
    sections = [
        (model, studies, list(dict.fromkeys(label for study in studies for label in study["numbers"])))
        for model, studies in sorted(groups.items(), key=lambda group: (-len(group[1]), group[0]))
    ]
    text = TEMPLATES.get_template("index.html").render(title="Studies", sections=sections, failed=sorted(failed))
    with TemporaryDirectory(prefix=".", dir=out) as scratch:
        draft = Path(scratch, "index.html")
        draft.write_bytes(text.encode())
        return Folder(out).put(draft, draft.name)
