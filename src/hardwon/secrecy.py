"""Keeps the values of secrets out of what this process records, shows or sends."""

import base64
import json
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote, quote_plus

# A shorter value would be found in ordinary text, and is no secret to speak of.
_SHORTEST = 4
_hidden: dict[str, str] = {}


def hide(secrets: Mapping[str, str]) -> None:
    """By name. Each is also known as it looks inside JSON, in a URL and in base64."""
    global _hidden
    forms = dict(_hidden)
    for name, value in secrets.items():
        if len(value := value.strip()) >= _SHORTEST:
            raw = value.encode(errors="replace")
            spelt = (
                json.dumps(value)[1:-1],
                json.dumps(value)[1:-1].replace("/", "\\/"),
                json.dumps(value, ensure_ascii=False)[1:-1],
                quote(raw),
                quote(raw, safe=""),
                quote_plus(raw),
                base64.b64encode(raw).decode(),
                base64.urlsafe_b64encode(raw).decode(),
            )
            forms |= dict.fromkeys((value, *spelt), f"[secret {name}]")
    # The longest first, since one secret may hold another.
    _hidden = dict(sorted(forms.items(), key=lambda pair: -len(pair[0])))


def redacted(value: Any) -> Any:
    """Text, or JSON with text in it."""
    if not _hidden:
        return value
    if isinstance(value, str):
        for secret, stand_in in _hidden.items():
            value = value.replace(secret, stand_in)
    elif isinstance(value, dict):
        return {redacted(name): redacted(part) for name, part in value.items()}
    elif isinstance(value, list):
        return [redacted(part) for part in value]
    return value
