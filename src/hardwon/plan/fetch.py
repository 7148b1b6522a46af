"""`for_each.fetch`: how a source that is an address is read."""

from datetime import date
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field

from hardwon.plan.servers import secret_names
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
    seconds: float = Field(default=30, gt=0, le=3600)


def is_address(source: str) -> bool:
    """A variable at the start holds the address, or the first part of it."""
    scheme, divider, _ = source.partition("://")
    return source.startswith("${") or bool(divider and scheme.isalnum())


def credentials_named(source: str, fetch: Fetch) -> set[str]:
    """The variables that let a request in, unlike those that only say where it goes."""
    parts: list[Any] = [*fetch.headers.values(), fetch.password or "", source.partition("?")[2]]
    return secret_names(" ".join([*parts, written_password(source) or ""]))


def written_password(source: str) -> str | None:
    try:
        return urlsplit(source).password
    except ValueError:
        return None
