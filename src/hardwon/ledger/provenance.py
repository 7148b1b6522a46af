"""Which change wrote each line of a file, and which removed the lines that are gone.

A line keeps its author when it is moved, to another Markdown file too, and when an undo brings it back.
"""

import re
from typing import Any

import sqlalchemy as sa

from hardwon.ledger.hunks import Hunk
from hardwon.ledger.schema import changes, file_edits

Line = dict[str, Any]
_SOURCE = ("time", "actor", "run", "step", "reason")
_UNDO = re.compile(r"Undo (?:change|run) \S+")
_BULLET = re.compile(r"\A\s*[-*+]\s+")


def lines_of(connection: sa.Connection, path: str) -> tuple[list[Line], list[Line]]:
    """The lines there now, and those that were removed, newest first. Blank lines are left out."""
    return Authors(connection).lines_of(path)


class Authors:
    """For many files, since it reads the history of each only once."""

    def __init__(self, connection: sa.Connection) -> None:
        self._connection = connection
        self._files: dict[str, tuple[list[Line], list[Line]]] = {}
        self._left: dict[int, dict[str, list[str]]] = {}

    def lines_of(self, path: str) -> tuple[list[Line], list[Line]]:
        current, removed = self._replayed(path)
        numbered = [(number, line) for number, line in enumerate(current, 1) if line["text"]]
        return (
            [{"line": number, **self._traced(path, line)} for number, line in numbered],
            [{"line": None, **self._traced(path, line)} for line in reversed(removed) if "back" not in line],
        )

    def _traced(self, path: str, line: Line) -> Line:
        """Follows a line back through the files that it was moved from."""
        origin, said = line, _said(line["text"])
        while path.endswith(".md"):
            earlier = (
                (other, gone)
                for other in self._left_in(origin["change"]).get(said, ())
                for gone in self._replayed(other)[1]
                if gone["removed_by"]["change"] == origin["change"] and _said(gone["text"]) == said
            )
            if (found := next(earlier, None)) is None:
                break
            path, origin = found
        return line | {name: origin[name] for name in ("change", *_SOURCE)}

    def _left_in(self, change: int) -> dict[str, list[str]]:
        """For each line that a change took out of Markdown files, those files."""
        if change not in self._left:
            left = self._left[change] = dict[str, list[str]]()
            query = sa.select(file_edits.c.path, file_edits.c.hunks).filter_by(change_id=change)
            query = query.where(file_edits.c.before_hash.is_not(None), file_edits.c.path.endswith(".md"))
            for path, hunks in self._connection.execute(query.order_by(file_edits.c.path)).all():
                for said in {_said(_plain(line)) for hunk in hunks for line in Hunk(*hunk).old}:
                    left.setdefault(said, []).append(path)
        return self._left[change]

    def _replayed(self, path: str) -> tuple[list[Line], list[Line]]:
        """The file's own history: its lines, and all that ever left it, oldest first."""
        if path not in self._files:
            self._files[path] = current, removed = list[Line](), list[Line]()
            edits = sa.select(changes, file_edits.c.hunks).where(file_edits.c.path == path)
            edits = edits.join(file_edits, file_edits.c.change_id == changes.c.id).order_by(changes.c.id)
            for edit in self._connection.execute(edits).all():
                _apply(edit, current, removed)
        return self._files[path]


def _apply(edit: sa.Row[Any], current: list[Line], removed: list[Line]) -> None:
    source = {"change": edit.id, **{name: getattr(edit, name) for name in _SOURCE}}
    hunks = [Hunk(*hunk) for hunk in edit.hunks]
    gone = _by_words([line for hunk in hunks for line in current[hunk.start : hunk.end]])
    restorable = _by_words(
        [one for one in removed if "back" not in one] if _UNDO.fullmatch(edit.reason) else []
    )

    def written(text: str) -> Line:
        if moved := gone.get(_said(text)):
            return moved.pop() | {"text": text}
        if earlier := restorable.get(_said(text)):
            line = earlier.pop()
            line["back"] = True
            return {"text": text, **{name: line[name] for name in source}}
        return {"text": text, **source}

    for hunk in reversed(hunks):
        current[hunk.start : hunk.end] = [written(_plain(line)) for line in hunk.new]
    removed += [line | {"removed_by": source} for lines in gone.values() for line in lines if line["text"]]


def _by_words(lines: list[Line]) -> dict[str, list[Line]]:
    found: dict[str, list[Line]] = {}
    for line in lines:
        found.setdefault(_said(line["text"]), []).append(line)
    return found


def _said(text: str) -> str:
    return _BULLET.sub("", text)


def _plain(line: str) -> str:
    return line.encode(errors="surrogateescape").decode(errors="replace").lstrip("\ufeff").rstrip()
