"""The entries of an RSS or Atom feed."""

import io
import time
from collections.abc import Iterator
from typing import Any
from urllib.parse import urljoin
from xml.sax import SAXParseException

import feedparser

from hardwon.errors import InputError
from hardwon.network import Reply
from hardwon.plan.workflow import fingerprint
from hardwon.tables.row_stream import PlacedRow
from hardwon.text.html import html_to_text
from hardwon.text.wording import counted

_LONGEST_ID = 400


def entries_in(reply: Reply, url: str, label: str, notices: list[str]) -> Iterator[PlacedRow]:
    # It is not told the address, against which it would resolve ids too: 42 would become https://host/42.
    headers = {"content-type": reply.headers.get("content-type", "application/xml")}
    feed = feedparser.parse(io.BytesIO(reply.content), response_headers=headers, sanitize_html=False)
    if not feed.get("version"):
        what = "a login page" if reply.is_login_page else "a web page (HTML) or other markup"
        raise InputError(f"{label} sent {what}, not a feed or JSON. Check the address and fetch.headers.")
    fault = feed.get("bozo_exception")
    if isinstance(fault, SAXParseException):
        if not any(end in reply.content[-2000:].lower() for end in (b"</rss", b"feed>", b"rdf>")):
            raise InputError(f"{label} is cut short or damaged: {fault.getMessage()}.")
        notices.append(f"{label} is not well-formed XML ({fault.getMessage()}), and was read leniently.")
    seen: dict[str, dict[str, Any]] = {}
    for number, entry in enumerate(feed.entries, start=1):
        row = _row(entry, url)
        if seen.get(row["id"], row) != row:
            # Some feeds give several entries one id or link.
            row["id"] += f"#{fingerprint([row['title'], row['link'], row['published']])[:8]}"
        if row["id"] not in seen:
            seen[row["id"]] = row
            yield f"entry {number}", row
    if repeats := len(feed.entries) - len(seen):
        notices.append(f"{label} repeats {counted(repeats, 'entry', 'entries')}. Each is taken once.")


def _row(entry: Any, url: str) -> dict[str, Any]:
    contents = [*entry.get("content", ()), entry.get("summary_detail")]
    text = next(filter(None, map(_text, contents)), "")
    title, link = " ".join(_text(entry.get("title_detail")).split()), entry.get("link", "")
    moment = entry.get("published_parsed") or dict(entry).get("updated_parsed")
    name = entry.get("id") or link or fingerprint([title, text])
    return {
        "id": name if len(name) <= _LONGEST_ID else fingerprint(name),
        "title": title,
        "link": _absolute(url, link) if link else "",
        "published": time.strftime("%Y-%m-%dT%H:%M:%SZ", moment) if moment else entry.get("published", ""),
        "text": text,
    }


def _absolute(url: str, link: str) -> str:
    try:
        return urljoin(url, link)
    except ValueError:
        return link


def _text(detail: Any) -> str:
    if not detail:
        return ""
    return html_to_text(detail["value"]) if "html" in detail["type"] else str(detail["value"]).strip()
