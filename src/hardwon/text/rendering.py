"""Renders the Markdown templates that lie beside the code."""

import json
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hardwon.text.markdown import fenced

if TYPE_CHECKING:
    from jinja2 import Template


def render(template: Path, /, **values: Any) -> str:
    return _compiled(template).render(values).strip()


@cache
def _compiled(template: Path) -> "Template":
    from jinja2 import Environment, StrictUndefined

    environment = Environment(undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters["json"] = lambda value: json.dumps(value, ensure_ascii=False)
    environment.filters["fenced"] = fenced
    return environment.from_string(template.read_text(encoding="utf-8"))
