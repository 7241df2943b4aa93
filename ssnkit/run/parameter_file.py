"""Read a parameter file. Whatever could be a label stays text, and its parameter's type decides what it means."""

import re
from pathlib import Path

import yaml

from ssnkit.errors import InputError

_UNAMBIGUOUS = {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?(0|[1-9][\d_]*)",
    "float": r"[-+]?(\d+\.\d*|\.\d+)",
    "merge": r"<<",
}


def read_yaml(file: Path) -> dict[str, object]:
    """Read `name: value` lines. Labels such as yes, 007 and 2024-01-31 stay text, and a repeated name is refused."""
    try:
        values = yaml.load(file.read_bytes(), _Loader)
    except yaml.YAMLError as error:
        cause = " ".join(str(error).replace('in "<byte string>",', "at").split())
        raise InputError(f"Not valid YAML: {cause}") from None
    if not isinstance(values, dict):
        raise InputError("A parameter file holds lines of the form 'name: value'.")
    return values


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict:
        names = [str(key.value) for key, _ in node.value]
        for i, (key, _) in enumerate(node.value):
            if names[i] in names[:i]:
                raise InputError(f"{names[i]!r} is given twice, the second time on line {key.start_mark.line + 1}.")
        return super().construct_mapping(node, deep)


_Loader.yaml_implicit_resolvers = {}
for _tag, _pattern in _UNAMBIGUOUS.items():
    _Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(f"(?:{_pattern})$"), None)
