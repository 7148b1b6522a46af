"""Reads people's files as text and as JSON, or says what is wrong with them and where."""

import codecs
import json
import math
import re
import stat
from pathlib import Path
from typing import Any

from hardwon.errors import InputError

MAX_FILE_BYTES = 256 * 2**20
MAX_JSON_DEPTH = 100
_BLOCK_BYTES = 2**16
# What Windows and mail programs save. Among all encodings, a short text is often taken for a rare one.
_USUAL_ENCODINGS = [
    *(f"cp{number}" for number in (*range(1250, 1259), 874, 932, 949)),
    *(
        "utf-8",
        "utf-8-sig",
        "utf-16",
        "utf-16-le",
        "utf-16-be",
        "utf-32",
        "gb18030",
        "big5",
        "euc-jp",
        "koi8-r",
    ),
]


def read_text(path: Path, label: str | None = None) -> str:
    """The file's text, as `decode` gives it. Errors name `label`, or else the path."""
    label = label or str(path)
    return decode(read_bytes(path, label), label)


def as_utf8(data: bytes, label: str, encoding: str | None = None) -> tuple[bytes, list[str]]:
    """What `decode_noting` gives, in UTF-8. As a string, one emoji would make it four times the size."""
    if encoding or b"\0" in data or not _is_utf8(data):
        text, notices = decode_noting(data, label, encoding)
        return text.encode(), notices
    while data.startswith(codecs.BOM_UTF8):
        data = data.removeprefix(codecs.BOM_UTF8)
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n"), []


def _is_utf8(data: bytes) -> bool:
    blocks = (data[start : start + _BLOCK_BYTES] for start in range(0, len(data), _BLOCK_BYTES))
    try:
        for _ in codecs.iterdecode(blocks, "utf-8"):
            pass
    except UnicodeDecodeError:
        return False
    return True


def read_bytes(path: Path, label: str) -> bytes:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            kind = "a folder" if stat.S_ISDIR(status.st_mode) else "a pipe or device"
            raise InputError(f"{label} is {kind}, not a file.")
        if status.st_size > MAX_FILE_BYTES:
            raise InputError(
                f"{label} is {status.st_size:,} bytes, over the limit of {MAX_FILE_BYTES // 2**20} MiB. "
                "Split it into smaller files."
            )
        return path.read_bytes()
    except FileNotFoundError:
        raise InputError(f"{label} does not exist.") from None
    except OSError as error:
        raise InputError(f"{label} cannot be read: {error.strerror}.") from None


def decode(data: bytes, label: str) -> str:
    """The text, in whatever encoding it has, with no byte-order mark and with "\\n" line ends."""
    return decode_noting(data, label)[0]


def decode_noting(data: bytes, label: str, encoding: str | None = None) -> tuple[str, list[str]]:
    """The same, and a notice of the encoding if that was guessed. Valid UTF-8 is never taken for another."""
    notices = []
    if b"\0" not in data and _is_utf8(data) and not (encoding and data.isascii()):
        encoding = "utf-8"
    elif encoding is None:
        import chardet  # Slow to import, and most files are UTF-8.

        encoding = chardet.detect(data, prefer_superset=True, include_encodings=_USUAL_ENCODINGS)["encoding"]
        if encoding is None:
            raise _binary(label)
        if not encoding.lower().startswith("utf"):
            notices.append(f"{label} is not UTF-8, and was read as {encoding}.")
    try:
        text = data.decode(encoding)
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(f"{label}, line {line}: this is not {encoding} text. Save it as UTF-8.") from None
    if "\0" in text:
        raise _binary(label)
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n"), notices


def _binary(label: str) -> InputError:
    return InputError(f"{label} is binary, or text in an unknown encoding. Save it as UTF-8 text.")


def read_json(path: Path, label: str | None = None) -> Any:
    """The value in a JSON file, as `parse_json` gives it."""
    return parse_json(read_text(path, label), label or str(path))


def parse_json(text: str, label: str, *, first_line: int = 1) -> Any:
    """Strict JSON: only values that can be stored and written back without loss.

    `first_line` is the line of the file on which `text` starts.
    """
    try:
        value = _DECODER.decode(text)
        if _SURROGATE.search(text):
            json.dumps(value, ensure_ascii=False).encode()
        if text.count("[") + text.count("{") > MAX_JSON_DEPTH:
            _check_depth(value)
    except json.JSONDecodeError as error:
        offset, problem = error.pos, _syntax_problem(error)
    except (ValueError, RecursionError):
        offset, problem = _first_unsafe_value(text)
    else:
        return value
    line, column = first_line + text.count("\n", 0, offset), offset - text.rfind("\n", 0, offset)
    raise InputError(f"{label}, line {line}, column {column}: {problem}.")


def _finite(number: str) -> float:
    if not math.isfinite(value := float(number)):
        raise ValueError(number)
    return value


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(value := dict(pairs)) < len(pairs):
        raise ValueError("repeated key")
    return value


def _check_depth(value: Any) -> None:
    level = [value]
    for _ in range(MAX_JSON_DEPTH + 1):
        if not (nests := [item for item in level if isinstance(item, (dict, list))]):
            return
        level = [item for nest in nests for item in (nest.values() if isinstance(nest, dict) else nest)]
    raise ValueError("too deep")


_DECODER = json.JSONDecoder(object_pairs_hook=_without_repeats, parse_float=_finite, parse_constant=_finite)
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]|[\ud800-\udfff]")
_TOKEN = re.compile(
    r'(?P<string>"(?:[^"\\]++|\\.)*+")(?P<colon>\s*:)?|[\[\]{}]|NaN|-?(?:Infinity|\d[\d.eE+-]*)'
)


def _syntax_problem(error: json.JSONDecodeError) -> str:
    before, rest = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    if not before and not rest:
        return "there is no JSON here, only blank space"
    if before.endswith(",") and rest.startswith(("]", "}")):
        return f'JSON allows no comma before "{rest[0]}"'
    if rest.startswith(("//", "/*", "#")):
        return "JSON allows no comments"
    if rest.startswith("```"):
        return "JSON allows no ``` lines around it"
    if rest.startswith("\xa0"):
        return "JSON needs plain spaces, and this is a no-break space, as in text pasted from a web page"
    if rest.startswith(("'", "\u201c", "\u201d", "\u2018")):
        return f'JSON needs straight double quotes ("), not {rest[0]}'
    cause = error.msg.removesuffix(" at").removesuffix(" starting")
    found = f"at {rest[:20]!r}" if rest else "but the text ends"
    return f"not valid JSON: {cause[0].lower()}{cause[1:]}, {found}"


def _first_unsafe_value(text: str) -> tuple[int, str]:
    """The offset and cause of a refusal, since the decoder's hooks are not told where they are."""
    open_keys: list[set[str]] = []
    for match in _TOKEN.finditer(text):
        token = match["string"] or match[0]
        if token in ("[", "{"):
            open_keys.append(set())
            if len(open_keys) > MAX_JSON_DEPTH:
                return match.start(), f"values are nested more than {MAX_JSON_DEPTH} deep"
        elif token in ("]", "}"):
            open_keys.pop()
        elif match["string"]:
            string = json.loads(token)
            if half := re.search(r"[\ud800-\udfff]", string):
                return match.start(), f"the text holds half of a surrogate pair (\\u{ord(half[0]):x})"
            if match["colon"]:
                if string in open_keys[-1]:
                    return match.start(), f"the key {token} appears twice in one object"
                open_keys[-1].add(string)
        else:
            try:
                _DECODER.decode(token)
            except ValueError:
                return match.start(), f"{token[:20]} is not a number that JSON can hold. Use null or text"
    return 0, "values are nested too deeply"
