"""Puts a new value into a JSON text, and leaves each part that has not changed as its author wrote it."""

import json
import re
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

_WIDTH = 110
_GAP = re.compile(r"[ \t\r\n,:]*")
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"')
_DECODER = json.JSONDecoder()


def rewritten(text: str, value: Any) -> str:
    """`text` is sound JSON, or blank for a new file. What is added follows the style around it."""
    if not text.strip():
        return json.dumps(value, indent=2, ensure_ascii=False) + "\n"
    start = len(text) - len(text.lstrip())
    old, end = _DECODER.raw_decode(text, start)
    whole = _Part("", start, start, end, old)
    return text[:start] + _Layout(text).changed(whole, value, is_inline=False) + text[end:]


@dataclass(frozen=True)
class _Part:
    """A value in the text. In an object, `start` is where its key begins."""

    key: str
    start: int
    value_start: int
    end: int
    value: Any


class _Layout:
    def __init__(self, text: str) -> None:
        self._text = text
        skeleton = _STRING.sub('""', text)
        indented = re.search(r"\n([ \t]+)\S", skeleton)
        self._unit = indented[1] if indented else "  "
        is_tight = ":" in skeleton and not re.search(r":\s", skeleton)
        self._comma, self._colon = (",", ":") if is_tight else (", ", ": ")
        # Whether its author writes a short list or object on one line.
        self._joins_lines = bool(re.search(r"[\[{] *[^\s\]}]", skeleton))

    def changed(self, old: _Part, value: Any, is_inline: bool) -> str:
        if _dumped(old.value) == _dumped(value):
            return self._text[old.value_start : old.end]
        if isinstance(value, dict | list) and type(value) is type(old.value) and value and old.value:
            return self._refilled(old, value)
        return self._fresh(value, None if is_inline else self._indent_at(old.start))

    def _refilled(self, old: _Part, value: dict[str, Any] | list[Any]) -> str:
        text, parts = self._text, self._parts(old)
        opening, closing = text[old.value_start : parts[0].start], text[parts[-1].end : old.end]
        gaps = [text[one.end : following.start] for one, following in pairwise(parts)]
        usual_gap = gaps[-1] if gaps else (f",{opening[1:]}" if "\n" in opening else self._comma)
        indent = usual_gap.rpartition("\n")[2].replace(",", " ") if "\n" in usual_gap else None
        if isinstance(value, dict):
            places = {part.key: place for place, part in enumerate(parts)}
            members = [(_dumped(key) + self._colon, one, places.get(key)) for key, one in value.items()]
        else:
            members = [("", one, place) for one, place in zip(value, _paired(parts, value), strict=True)]
        pieces = []
        for label, member, place in members:
            if place is None:
                pieces += [usual_gap, label + self._fresh(member, indent)]
            else:
                part = parts[place]
                kept = text[part.start : part.value_start]
                gap = gaps[place - 1] if place else usual_gap
                pieces += [gap, kept + self.changed(part, member, is_inline=indent is None)]
        return opening + "".join(pieces[1:]) + closing

    def _parts(self, container: _Part) -> list[_Part]:
        parts, position = [], container.value_start + 1
        for _ in container.value:
            key, start = "", self._past_gap(position)
            value_start = start
            if isinstance(container.value, dict):
                key, position = _DECODER.raw_decode(self._text, start)
                value_start = self._past_gap(position)
            value, position = _DECODER.raw_decode(self._text, value_start)
            parts.append(_Part(key, start, value_start, position, value))
        return parts

    def _fresh(self, value: Any, indent: str | None) -> str:
        """With no indent, on one line."""
        line = json.dumps(value, ensure_ascii=False, separators=(self._comma, self._colon))
        if indent is None or not isinstance(value, dict | list) or not value:
            return line
        if self._joins_lines and len(indent + line) <= _WIDTH:
            return line
        inner = indent + self._unit
        if isinstance(value, dict):
            members = [_dumped(key) + self._colon + self._fresh(one, inner) for key, one in value.items()]
        else:
            members = [self._fresh(one, inner) for one in value]
        return f"{line[0]}\n{inner}" + f",\n{inner}".join(members) + f"\n{indent}{line[-1]}"

    def _indent_at(self, position: int) -> str:
        line = self._text[self._text.rfind("\n", 0, position) + 1 : position]
        return line[: len(line) - len(line.lstrip())]

    def _past_gap(self, position: int) -> int:
        gap = _GAP.match(self._text, position)
        return gap.end() if gap else position


def _paired(parts: list[_Part], values: list[Any]) -> list[int | None]:
    """For each value, the place of the old item that it is, or else that it is most like."""
    by_text: dict[str, list[int]] = {}
    for place, part in enumerate(parts):
        by_text.setdefault(_dumped(part.value), []).append(place)
    places = [same.pop(0) if (same := by_text.get(_dumped(value))) else None for value in values]
    free = sorted(place for same in by_text.values() for place in same)
    for number, value in enumerate(values):
        if places[number] is None and free:
            likest = max(free, key=lambda place: _likeness(parts[place].value, value))
            places[number] = likest
            free.remove(likest)
    return places


def _likeness(old: Any, new: Any) -> int:
    if isinstance(old, dict) and isinstance(new, dict):
        return sum(key in new and new[key] == value for key, value in old.items())
    return 0


def _dumped(value: Any) -> str:
    """Unlike ==, this tells 1 from true, and one order of fields from another."""
    return json.dumps(value, ensure_ascii=False)
