"""`for_each.fetch`: how a source that is an address is read."""

import json
import re
from collections.abc import Mapping
from datetime import date
from typing import Annotated

from pydantic import AfterValidator, Field

from hardwon.layout import PLAN
from hardwon.ledger.stand_ins import stood_in
from hardwon.plan.servers import secret_names
from hardwon.text.credentials import credentials_in
from hardwon.text.formats import Strict, Text


def _day(text: str) -> str:
    try:
        date.fromisoformat(text)
    except ValueError:
        raise ValueError('should be a day, such as "2026-01-31".') from None
    return text


class Fetch(Strict):
    headers: dict[str, str] = {}
    # Dotted paths in a page of JSON: to its list, and to the next page's address or cursor.
    items: str | None = None
    next: Text | None = None
    # The query parameter that takes a cursor.
    cursor: Text | None = None
    password: Text | None = None
    since: Annotated[str, AfterValidator(_day)] | None = None
    # For a field that the step names, what the source calls it.
    names: dict[Text, Text] = {}
    seconds: float = Field(default=30, gt=0, le=3600)


def is_address(source: str) -> bool:
    """A variable at the start holds the address, or the first part of it."""
    scheme, divider, _ = source.partition("://")
    return source.startswith("${") or bool(divider and scheme.isalnum())


def shown_address(address: str) -> str:
    """As it may be stored or said: with its variables unfilled, and no written-out credential."""
    text = json.dumps({"url": address})
    for start, end in reversed(credentials_in(text)):
        text = f"{text[:start]}...{text[end:]}"
    return str(json.loads(text)["url"])


def credentials_of(source: str, fetch: Fetch, environ: Mapping[str, str]) -> dict[str, str]:
    """By name, the values that let a request in, unlike those that only say where it goes."""
    before, _, query = source.partition("?")
    password = re.search(r"://[^/:]*:([^/]+)@", before)
    parts = [*fetch.headers.values(), fetch.password or "", query, password[1] if password else ""]
    named = {name: environ.get(name, "").strip() for name in secret_names(" ".join(parts))}
    settings = json.dumps({"source": f"https://host?{query}", **fetch.model_dump()})
    written = stood_in(PLAN, settings.encode())[1]
    # A header's plain word, such as a tenant's name, is common in ordinary text.
    return named | {name: value for name, value in written.items() if re.search(r"\d", value)}
