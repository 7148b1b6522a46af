"""Finds the credentials that are written out in a JSON text of settings, even in one that does not parse."""

import re
from collections.abc import Iterator, Sequence

Span = tuple[int, int]
_TOKEN = re.compile(r'"((?:[^"\\\n]|\\.)*)"(\s*:)?|[\[\]{}]')
_REFERENCE = re.compile(r"\$\{(?:env:)?\w+(?::-)?\}|\{\{\s*\w+\s*\}\}")
_SECRET_NAME = re.compile(r"key|token|secret|pass|pwd|auth|credential|cookie|signature|^sig$|^code$", re.I)
_HARMLESS_HEADER = re.compile(r"accept(-.*)?|content-.*|user-agent|prefer|.*-version", re.I)
_SCHEME = re.compile(r"\s*[a-z][\w+.-]*:(?:\\?/){2}", re.I)
_AUTH_SCHEME = re.compile(r"(?:(?:bearer|basic|token|bot|apikey) +)?", re.I)
_PASSWORD = re.compile(r"[^/:@]*:([^/]+)@")
_PARAMETER = re.compile(r"[?&;]([\w.-]+)=([^&;#]+)")
_NAMED_VALUE = re.compile(r"-*([\w.-]+)(?:=|: +)")
# A whole value, or a whole part of an address, that is too long and too mixed to be a word.
_OPAQUE = re.compile(r"(?<![^/=:])(?=[\w-]*\d)(?=[\w-]*[A-Za-z])[A-Za-z0-9_-]{20,}(?![^/\\?&#@])")
_ADDRESSES = ("url", "source")
# The values under these are the user's own data, whatever their names.
_DATA = {"validation_schema", "rules", "where", "routes"}


def credentials_in(text: str) -> list[Span]:
    """Where they are, in order. What only refers to a variable is none."""
    found: list[Span] = []
    for path, earlier, value in _values(text):
        for start, end in sorted(_in_value(path, earlier, value[1]), key=lambda span: (span[0], -span[1])):
            span = (value.start(1) + start, value.start(1) + end)
            is_written_out = sum(map(str.isalnum, _REFERENCE.sub("", value[1][start:end]))) >= 4
            if is_written_out and not (found and span[0] < found[-1][1]):
                found.append(span)
    return found


def _values(text: str) -> Iterator[tuple[list[str], str, re.Match[str]]]:
    """Each string that is a value, with the names that lead to it, and the string before it."""
    names, earlier = [""], ""
    for token in _TOKEN.finditer(text):
        if token[0] in "[{":
            names.append("")
        elif token[0] in "]}":
            names = names[:-1] or [""]
        elif token[2]:
            names[-1] = token[1]
        else:
            yield [name for name in names if name], earlier, token
        earlier = token[1] or ""


def _in_value(path: Sequence[str], earlier: str, value: str) -> Iterator[Span]:
    *_, parent, name = ["", "", *path]
    scheme = _SCHEME.match(value)
    if _DATA.intersection(path):
        return
    if path[:1] == ["notify"] and name != "on":
        # Most services take their tokens in place of a host.
        yield scheme.end() if scheme else 0, len(value)
    elif parent == "headers":
        if not _HARMLESS_HEADER.fullmatch(name):
            yield _after_auth_scheme(value, 0)
    elif name in ("password", "client_secret") or (parent == "env" and _SECRET_NAME.search(name)):
        yield _after_auth_scheme(value, 0)
    elif parent == "env" or name == "args":
        yield from _in_argument(earlier if name == "args" else "", value)
    elif name in _ADDRESSES and scheme:
        yield from _in_address(value, scheme.end())


def _in_argument(earlier: str, value: str) -> Iterator[Span]:
    if scheme := _SCHEME.match(value):
        yield from _in_address(value, scheme.end())
    elif (named := _NAMED_VALUE.match(value)) and _SECRET_NAME.search(named[1]):
        yield _after_auth_scheme(value, named.end())
    elif re.fullmatch(r"--?[\w-]+", earlier) and _SECRET_NAME.search(earlier) and not value.startswith("-"):
        yield _after_auth_scheme(value, 0)
    elif scheme := _SCHEME.search(value):
        yield from _in_address(value, scheme.end())
    elif _OPAQUE.fullmatch(value):
        yield 0, len(value)


def _in_address(address: str, start: int) -> Iterator[Span]:
    if password := _PASSWORD.match(address, start):
        yield password.span(1)
    yield from (one.span(2) for one in _PARAMETER.finditer(address, start) if _SECRET_NAME.search(one[1]))
    yield from (one.span() for one in _OPAQUE.finditer(address, start))


def _after_auth_scheme(value: str, start: int) -> Span:
    scheme = _AUTH_SCHEME.match(value, start)
    return scheme.end() if scheme else start, len(value)
