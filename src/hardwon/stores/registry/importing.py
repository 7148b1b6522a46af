"""Takes in other projects' logs of decisions, patterns and pitfalls."""

from pathlib import Path
from typing import Any

from hardwon.ledger.change import Change
from hardwon.stores.registry.entries import Kind


def import_log(change: Change, folder: str, path: Path, kind: Kind | None) -> dict[str, Any]:
    raise NotImplementedError
