"""Keeps a credential that is written out in the settings or the plan from being stored.

History, runs, proposals and backups hold `${HARDWON_SECRET_...}` in its place. The value stays in a file of
the workspace's private folder, from which an undo or a resumed run takes it.
"""

import hashlib
import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

from hardwon.layout import PLAN, SETTINGS, STATE_FOLDER
from hardwon.ledger.disk import place, read_or_none
from hardwon.text.credentials import credentials_in

WITH_CREDENTIALS = (SETTINGS, PLAN)
_FOLDER, _PREFIX = f"{STATE_FOLDER}/credentials", "HARDWON_SECRET_"
_STAND_IN = re.compile(rf"\$\{{({_PREFIX}[0-9A-F]{{12}})\}}")
Content = TypeVar("Content", bytes, bytes | None)


def stood_in(path: str, content: Content) -> tuple[Content, dict[str, str]]:
    """The content with its stand-ins, and the value of each by name. Every other byte stays."""
    if content is None or path not in WITH_CREDENTIALS:
        return content, {}
    text, values = _text(content), {}
    for start, end in reversed(credentials_in(text)):
        name = _PREFIX + hashlib.sha256(_bytes(text[start:end])).hexdigest()[:12].upper()
        values[name] = text[start:end]
        text = f"{text[:start]}${{{name}}}{text[end:]}"
    return (_bytes(text, like=content) if values else content), values


def concealed(root: Path, path: str, content: Content) -> Content:
    """Ready to be stored. The caller holds the ledger's lock."""
    stored, values = stood_in(path, content)
    for name, value in values.items():
        if not (root / _FOLDER / name).exists():
            place(root / _FOLDER / name, _bytes(value))
    return stored


def revealed(root: Path, path: str, content: Content) -> Content:
    """A stand-in whose value is gone stays, and is then a variable like any other."""
    if content is None or path not in WITH_CREDENTIALS or not _STAND_IN.search(text := _text(content)):
        return content

    def value_of(found: re.Match[str]) -> str:
        kept = read_or_none(root / _FOLDER / found[1])
        return found[0] if kept is None else kept.decode(errors="surrogateescape")

    return _bytes(_STAND_IN.sub(value_of, text), like=content)


def concealed_snapshot(root: Path, snapshot: Mapping[str, Any]) -> dict[str, Any]:
    texts = {path: json.dumps(snapshot[path]).encode() for path in WITH_CREDENTIALS if path in snapshot}
    return {**snapshot, **{path: json.loads(concealed(root, path, text)) for path, text in texts.items()}}


def revealed_snapshot(root: Path, snapshot: dict[str, Any]) -> dict[str, Any]:
    texts = {path: json.dumps(snapshot[path]).encode() for path in WITH_CREDENTIALS if path in snapshot}
    with_stand_ins = {path: text for path, text in texts.items() if _PREFIX.encode() in text}
    if not with_stand_ins:
        return snapshot
    return snapshot | {path: json.loads(revealed(root, path, text)) for path, text in with_stand_ins.items()}


def _text(content: bytes) -> str:
    return content.decode(_encoding(content), errors="surrogateescape")


def _bytes(text: str, like: bytes = b"") -> bytes:
    return text.encode(_encoding(like), errors="surrogateescape")


def _encoding(content: bytes) -> str:
    """One that gives the same bytes back, with their byte order mark. Any code page passes as UTF-8."""
    marks = {b"\xff\xfe": "utf-16-le", b"\xfe\xff": "utf-16-be"}
    return marks.get(content[:2], "utf-8") if len(content) % 2 == 0 else "utf-8"
