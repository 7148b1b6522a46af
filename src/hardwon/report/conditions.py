"""Reads a filter as people type one, in a report plan or above a table."""

import json
import re
from collections.abc import Iterator

from hardwon.errors import InputError

_TEST = re.compile(
    r"""(?P<field>[^=<>;]+?) (?P<sign>==|!=|<>|>=|<=|=|>|<) \s*
    (?: (?P<quoted>"[^"]*"|'[^']*'|“[^”]*”|\u2018[^\u2019]*\u2019)\s*? | (?P<bare>\{.*?\}|\[.*?\]|.*?) )
    (?: $ | ; | (?:,|&&|\sand\s|(?P<either>\sor\s)) (?=\s*[\w.-]+\s*(?:!=|[=<>])) )""",
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)
_SPELLINGS = {"==": "=", "<>": "!="}


def arguments(text: str) -> Iterator[str]:
    """Each condition, as `filters.from_arguments` takes it."""
    while text := text.strip().lstrip("; "):
        if text.startswith("{"):
            yield text
            return
        if not (test := _TEST.match(text)):
            raise InputError(
                f'A filter is FIELD=VALUE, FIELD>=VALUE and the like, or JSON, not "{text:.100}".'
            )
        field, sign = test["field"].strip(), _SPELLINGS.get(test["sign"], test["sign"])
        if test["either"]:
            raise InputError(f'A filter has no "or". For either value: {field}={{"in": ["a", "b"]}}.')
        if not test["quoted"]:
            yield field + sign + test["bare"].strip()
        elif sign == "=":
            yield json.dumps({field: test["quoted"][1:-1]})
        else:
            yield field + sign + test["quoted"][1:-1]
        text = text[test.end() :]
