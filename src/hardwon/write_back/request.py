"""Makes a delivery's request from a target's templates. A row's values stay text in the address and the body.

`${ENV}` and `{field}` are filled in one pass, so neither is ever read out of the other's value.
"""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from html import escape
from typing import Any, NamedTuple
from urllib.parse import quote, quote_plus, urlencode

from hardwon.errors import InputError, did_you_mean
from hardwon.ledger.outbox import Delivery
from hardwon.ledger.rows import to_json
from hardwon.plan.servers import expanded
from hardwon.plan.write_back import WriteBack
from hardwon.text.json_schema import text_of

# A field beside the row's own, which says whether the row is gone.
DELETED = "_deleted"
_JSON, _FORM = "application/json", "application/x-www-form-urlencoded"
_PLACEHOLDER = re.compile(r'\$\{[^}]*\}|\{(?P<field>[^\s{}"](?:[^{}"\n]*[^\s{}"])?)\}')
_UP_TO_THE_PATH = re.compile(r"\s*https?://[^/?#]+[/?]", re.IGNORECASE)
# Given a value and the template up to its place, the text that stands there.
Escape = Callable[[Any, str], str]


class Request(NamedTuple):
    url: str
    headers: dict[str, str]
    body: bytes


def request_for(target: WriteBack, delivery: Delivery, environ: Mapping[str, str]) -> Request:
    """Raises InputError for a row that does not fit the templates."""
    values = {**delivery.values, DELETED: delivery.is_removal}
    for name in fields_named(target):
        if name not in values:
            raise InputError(f'The row has no field "{name}".' + did_you_mean(name, delivery.values))
    filler = _Filler(values, environ)
    headers = {name.lower(): value for name, value in expanded(target.headers, environ).items()}
    kind = headers.setdefault("content-type", _usual_type(target.body)).partition(";")[0].strip().lower()
    headers.setdefault("idempotency-key", delivery.key)
    if isinstance(target.body, str):
        body = filler.text(target.body, _escape_for(kind))
    else:
        row = values if delivery.is_removal else delivery.values
        value = row if target.body is None else filler.json(target.body)
        body = _as_form(value) if kind == _FORM else to_json(value)
    return Request(filler.address(target.url), headers, body.encode())


def fields_named(target: WriteBack) -> list[str]:
    found = (
        one["field"] for text in _texts([target.url, target.body]) for one in _PLACEHOLDER.finditer(text)
    )
    return list(dict.fromkeys(filter(None, found)))


def require_fixed_host(target: WriteBack, environ: Mapping[str, str]) -> None:
    """Else a row could choose who is sent the headers."""
    first = next((one for one in _PLACEHOLDER.finditer(target.url) if one["field"]), None)
    fixed = expanded(target.url[: first.start()] if first else f"{target.url}/", environ)
    if not _UP_TO_THE_PATH.match(fixed):
        raise InputError("The address should be of the form https://host/path, with no {field} in its host.")


class _Filler:
    def __init__(self, values: Mapping[str, Any], environ: Mapping[str, str]) -> None:
        self._values, self._environ = values, environ

    def address(self, template: str) -> str:
        def filled(found: re.Match[str]) -> str:
            if not found["field"]:
                return str(expanded(found[0], self._environ))
            text = _plain(self._values[found["field"]])
            is_in_path = "?" not in expanded(template[: found.start()], self._environ)
            # No escaping keeps these from naming another resource, such as the whole collection.
            if is_in_path and text in ("", ".", ".."):
                raise InputError(
                    f'The row\'s "{found["field"]}" is "{text}", which cannot be part of a path.'
                )
            return quote(text, safe="")

        return _PLACEHOLDER.sub(filled, template)

    def text(self, template: str, escaped: Escape) -> str:
        def filled(found: re.Match[str]) -> str:
            value = self._values[found["field"]] if found["field"] else expanded(found[0], self._environ)
            return escaped(value, template[: found.start()])

        return _PLACEHOLDER.sub(filled, template)

    def json(self, template: Any) -> Any:
        """A string that is one `{field}` and no more takes that value's type."""
        if isinstance(template, dict):
            return {self.text(name, _unescaped): self.json(part) for name, part in template.items()}
        if isinstance(template, list):
            return [self.json(part) for part in template]
        if not isinstance(template, str):
            return template
        whole = _PLACEHOLDER.fullmatch(template)
        return self._values[whole["field"]] if whole and whole["field"] else self.text(template, _unescaped)


def _usual_type(body: Any) -> str:
    """Text is JSON if it is that with a value in each place."""
    if isinstance(body, str):
        try:
            if not isinstance(json.loads(_PLACEHOLDER.sub("0", body)), dict | list):
                return "text/plain; charset=utf-8"
        except ValueError:
            return "text/plain; charset=utf-8"
    return _JSON


def _escape_for(content_type: str) -> Escape:
    if content_type.endswith("json"):
        return _in_json
    if content_type == _FORM:
        return lambda value, _: quote_plus(_plain(value))
    if content_type.endswith(("xml", "html")):
        return lambda value, _: escape(_plain(value))
    return _unescaped


def _in_json(value: Any, before: str) -> str:
    is_in_a_string = re.sub(r"\\.", "", before).count('"') % 2 == 1
    return to_json(_plain(value))[1:-1] if is_in_a_string else to_json(value)


def _unescaped(value: Any, _: str) -> str:
    return _plain(value)


def _plain(value: Any) -> str:
    return "" if value is None else text_of(value)


def _as_form(value: Any) -> str:
    if not isinstance(value, dict):
        raise InputError('A form\'s "body" should be an object, or text.')
    lists = {name: part if isinstance(part, list) else [part] for name, part in value.items()}
    return urlencode([(name, _plain(one)) for name, members in lists.items() for one in members])


def _texts(template: Any) -> Iterator[str]:
    if isinstance(template, str):
        yield template
    elif isinstance(template, dict | list):
        for part in [*template, *template.values()] if isinstance(template, dict) else template:
            yield from _texts(part)
