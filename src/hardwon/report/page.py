"""The report as HTML with no script: a fragment for the console, and a page that stands alone."""

import base64
import hashlib
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hardwon.report import charts, prose
from hardwon.text.json_schema import text_of

if TYPE_CHECKING:
    from jinja2 import Environment

_HERE = Path(__file__).parent
_LONGEST_CELL = 1000
STYLE = (_HERE / "report.css").read_text(encoding="utf-8")


def fragment(report: dict[str, Any], longest: int | None = _LONGEST_CELL) -> str:
    """The sections, with no title. It needs `STYLE`, and the colours that `page.css` names.

    A table's cells are cut at `longest` characters.
    """
    return _templates().get_template("report.html").render(report, longest=longest).replace("\0", "\ufffd")


def page(report: dict[str, Any]) -> str:
    style = (_HERE / "page.css").read_text(encoding="utf-8") + STYLE
    return (
        _templates()
        .get_template("page.html")
        .render(
            title=report["title"],
            time=datetime.now().astimezone().strftime("%Y-%m-%d %H:%M %Z"),
            style=style,
            style_hash=base64.b64encode(hashlib.sha256(style.encode()).digest()).decode(),
            fragment=fragment(report, longest=None),
        )
    )


def cell(value: Any, longest: int | None = _LONGEST_CELL) -> str:
    """A whole number stays as it is, since it may be a year or an id."""
    if isinstance(value, list) and not any(isinstance(one, dict | list) for one in value):
        value = ", ".join(map(text_of, value))
    if value is None:
        return ""
    text = f"{value:.12g}" if isinstance(value, float) else text_of(value)
    return text if longest is None or len(text) <= longest else f"{text[:longest]}…"


def _numeric(table: dict[str, Any]) -> set[str]:
    kinds = {name: {type(row[name]) for row in table["rows"]} - {type(None)} for name in table["columns"]}
    return {name for name, found in kinds.items() if found and found <= {int, float}}


@cache
def _templates() -> "Environment":
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    environment = Environment(
        loader=FileSystemLoader(_HERE),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"markdown": prose.html, "cell": cell, "numeric": _numeric}
    environment.filters |= {"figure": charts.figure, "bars": charts.bars, "line": charts.line}
    return environment
