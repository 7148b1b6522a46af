"""The YAML header of a Markdown file."""

import json
import re
from typing import Any

from hardwon.errors import InputError

_OPENING = re.compile(r"\s*---[ \t]*\n")
_HEADER = re.compile(
    r"(\s*---[ \t]*\n)((?:[ \t]*(?:#.*)?\n)*[\w\"'-]+[ \t]*:(?s:.*?)\n|)(?:---|\.\.\.)[ \t]*(?:\n|\Z)"
)
# People write `description: Use when: ...` unquoted, and other skill loaders take it.
_UNQUOTED_COLON = re.compile(r"^([\w-]+:[ \t]+)([^\s\"'|>\[{].*:(?:[ \t].*)?)$", re.MULTILINE)
_LONGEST_HEADER = 50_000


def header_length(text: str) -> int:
    """How many lines the header takes."""
    found = _HEADER.match(text)
    return found[0].rstrip("\n").count("\n") + 1 if found else 0


def split(text: str, label: str) -> tuple[dict[str, Any], str]:
    """The header's fields and the body. Raises InputError, with the line, for a broken header."""
    import yaml

    opening, found = _OPENING.match(text), _HEADER.match(text)
    if not opening:
        return {}, text
    first = opening[0].count("\n")
    if not found or len(found[2]) > _LONGEST_HEADER:
        raise InputError(
            f'{label}, line {first}: the header should be "field: value" lines, closed by "---".'
        )
    header = found[2].replace("\xa0", " ")
    header = _UNQUOTED_COLON.sub(lambda line: line[1] + json.dumps(line[2].rstrip()), header)
    try:
        # The base loader builds text, lists and mappings, and nothing else.
        fields = yaml.load(header, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "context_mark", None) or getattr(error, "problem_mark", None)
        line, problem = (
            first + 1 + (mark.line if mark else 0),
            getattr(error, "problem", None) or "it cannot be read",
        )
        raise InputError(f"{label}, line {line}: the header is not valid YAML: {problem}.") from None
    if not isinstance(fields, dict | None):
        raise InputError(
            f'{label}, line {first + 1}: a header line is "field: value", with a space after the colon.'
        )
    return fields or {}, text[found.end() :]
