"""Reads `write_back` alone, so that a fault elsewhere in the workflow holds up no delivery."""

from pathlib import Path

from hardwon.errors import InputError
from hardwon.layout import SETTINGS
from hardwon.plan.write_back import WriteBack
from hardwon.tables.filters import matcher
from hardwon.text.formats import parse
from hardwon.text.reading import read_json


def read_targets(root: Path) -> list[WriteBack]:
    raw = read_json(root / SETTINGS, SETTINGS) if (root / SETTINGS).exists() else {}
    listed = raw.get("write_back", []) if isinstance(raw, dict) else None
    if not isinstance(listed, list):
        raise InputError(f"{SETTINGS}, write_back: should be a list of objects.")
    targets = [
        parse(WriteBack, one, f"{SETTINGS}, write_back[{number}]") for number, one in enumerate(listed)
    ]
    for target in targets:
        matcher(target.where)
    return targets
