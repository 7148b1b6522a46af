"""Keeps the references within an imported log pointing at the entries that they meant."""

import posixpath
import re
from collections.abc import Mapping
from urllib.parse import unquote

from hardwon.importers.decision_logs.logs import Record
from hardwon.importers.decision_logs.names import PREFIXES

_ID = r"(?<![\w/-])(?P<prefix>[A-Za-z]{1,9}(?:-[A-Z]{1,9})?)[-\u2010-\u2013 ]?#?(?P<number>\d{1,6})"
_REFERENCE = re.compile(
    r"\[(?P<text>[^\[\]\n]{0,300})\]\((?P<target>[^()\s]{1,500})\)|\b\w{1,10}://\S+"
    r"|(?i:(?<=eded by )|(?<=supersedes )|(?<=replaced by ))#?(?P<bare>\d{1,6})(?![\w-]|\.\d)"
    rf"|{_ID}(?!\w|[.-]\d|[\w-]*\.md)"
)


class References:
    def __init__(self, numbers: Mapping[Record, int]) -> None:
        self._numbers = numbers
        self._by_number: dict[int | None, list[Record]] = {}
        self._by_file: dict[str, list[Record]] = {}
        for record in numbers:
            self._by_number.setdefault(record.name.number, []).append(record)
            self._by_file.setdefault(str(record.file), []).append(record)

    def mended(self, text: str, within: Record, changes: dict[str, str]) -> str:
        """An id that moved is replaced, and noted in `changes`. A link to such an entry gains its id."""

        def mend(found: re.Match[str]) -> str:
            if found["target"]:
                path = posixpath.normpath(within.file.parent / unquote(found["target"].partition("#")[0]))
                if len(linked := self._by_file.get(path, [])) != 1:
                    is_elsewhere = not linked and not found["target"].startswith("#")
                    label = found["text"] if is_elsewhere else self.mended(found["text"], within, changes)
                    return f"[{label}]({found['target']})"
                if not (now := self._moved(linked[0])):
                    return found[0]
                label = self.mended(found["text"], linked[0], changes)
                link = f"[{label}]({found['target']})"
                return link if now in label else f"{link} ({now})"
            number = found["number"] or found["bare"]
            if not number:
                return found[0]
            meant = self._meant((found["prefix"] or "").casefold(), int(number), within)
            if meant and (now := self._moved(meant)):
                changes[found[0]] = now
                return now
            return found[0]

        return _REFERENCE.sub(mend, text)

    def _moved(self, record: Record) -> str:
        return "" if self._numbers[record] == record.name.number else record.kind.id(self._numbers[record])

    def _meant(self, prefix: str, number: int, within: Record) -> Record | None:
        """Of several with that id, the nearest."""
        kind = PREFIXES.get(prefix) if prefix else within.kind
        is_general = prefix in ("", "adr", "decision", "p", "pattern", "pf", "pitfall")
        fitting = [
            one
            for one in self._by_number.get(number, [])
            if (prefix and one.name.prefix == prefix) or (is_general and one.kind == kind)
        ]
        return min(
            fitting,
            key=lambda one: (
                one.name.prefix not in (prefix, ""),
                one.file != within.file,
                one.file.parent != within.file.parent,
                one is not within,
            ),
            default=None,
        )
