"""The one way to edit a workspace's JSON file: its layout, line ends and byte-order mark stay."""

from typing import Any

from hardwon.memory import knowledge
from hardwon.text.json_layout import rewritten
from hardwon.text.reading import parse_json


def write_json(files: knowledge.Files, path: str, value: Any) -> None:
    """`files` is a change or a draft. Raises InputError if what is there now is not JSON."""
    text = knowledge.read(files, path) or ""
    if text.strip():
        parse_json(text, path)
    knowledge.write(files, path, rewritten(text, value))
