"""The only edits to a registry: an entry is added, or its status changes. All other text stays."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

from hardwon.errors import InputError
from hardwon.ledger import history
from hardwon.ledger.change import Change
from hardwon.memory import knowledge
from hardwon.memory.entries import words
from hardwon.memory.registry import entries
from hardwon.memory.registry.entries import DATE, DECISION, RECORDED_BY, STATUS, Entry, Kind
from hardwon.text.json_schema import text_of

LONGEST_TITLE, LONGEST_FIELD, MOST_FIELDS = 300, 20_000, 30
_NAME = re.compile(r"[^\W_][\w /-]{0,39}")
_BY_CODE = {name.casefold() for name in (DATE, RECORDED_BY, "Supersedes", "id")}
UNFIT = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff]")


@dataclass(frozen=True)
class New:
    kind: Kind
    title: str
    fields: dict[str, str]
    supersedes: str | None = None

    @classmethod
    def of(cls, kind: str, title: str, fields: Mapping[str, Any], supersedes: str | None = None) -> "New":
        """Raises InputError for an entry that could not be stored. A date or an author in it is left out."""
        found, title = entries.kind_named(kind), " ".join(title.split())
        if not title or len(title) > LONGEST_TITLE or len(fields) > MOST_FIELDS or UNFIT.search(title):
            raise InputError(
                f"An entry needs a plain title of up to {LONGEST_TITLE} characters,"
                f" and at most {MOST_FIELDS} fields."
            )
        usual = {name.casefold().replace("-", " "): name for name in (STATUS, *found.fields, "Area")}
        given: dict[str, str] = {}
        for raw, value in fields.items():
            spaced = " ".join(raw.replace("_", " ").split())
            name = usual.get(spaced.casefold().replace("-", " "), spaced)
            if isinstance(value, list):
                parts = value
            elif value is None:
                parts = []
            else:
                parts = [value]
            text = re.sub(r"\r\n?", "\n", ", ".join(map(text_of, parts))).strip("\n").rstrip()
            if not _NAME.fullmatch(name):
                raise InputError(f'"{raw:.50}" cannot name a field. Use a few plain words, such as "Impact".')
            if len(text) > LONGEST_FIELD or UNFIT.search(text):
                raise InputError(
                    f'"{name}" may have {LONGEST_FIELD:,} characters, and no control characters.'
                )
            if text and name.casefold() not in _BY_CODE:
                given[name] = text if "\n" in text else text.strip()
        if supersedes and entries.parse_id(supersedes)[0] != found:
            raise InputError(f"A {found.name} can supersede only another {found.name}, not {supersedes}.")
        ordered = {name: given[name] for name in found.fields if name in given}
        return cls(found, title, ordered | given, supersedes or None)


class File:
    """One kind's file, within a change."""

    def __init__(self, change: Change, folder: str, kind: Kind) -> None:
        self._change, self.kind, self.path = change, kind, folder + kind.file

    @property
    def text(self) -> str:
        return knowledge.read(self._change, self.path) or ""

    @property
    def entries(self) -> list[Entry]:
        return entries.read(self.text, self.kind).entries

    def write(self, text: str) -> None:
        knowledge.write(self._change, self.path, text)

    def find(self, number: int) -> Entry:
        found = [entry for entry in self.entries if entry.number == number]
        if len(found) != 1:
            cure = (
                "`hardwon registry fix` parts them."
                if found
                else "`hardwon registry list` lists the entries."
            )
            raise InputError(f"{self.kind.file} has {len(found) or 'no'} {self.kind.id(number)}. {cure}")
        return found[0]

    def taken(self) -> set[int]:
        """The numbers in the file, and those that an undo or a hand has ever removed from it."""
        return {entry.number for entry in self.entries}.union(self.removed())

    def removed(self) -> dict[int, str]:
        """The headings that were ever taken out, by number."""
        lines = history.removed_lines(self._change.connection, self.path)
        return {number: line for line in lines if (number := entries.number_in(line, self.kind)) is not None}

    def append(self, new: Sequence[tuple[int, str, Mapping[str, str]] | tuple[str, str]]) -> None:
        """Entries as (number, title, fields), and prose as (heading, text).

        Raises InputError unless the file then has just those entries more.
        """
        before = entries.read(self.text, self.kind)
        texts = [
            entries.written(self.kind.id(one[0]), one[1], one[2], before.level)
            if len(one) == 3
            else entries.quoted(*one, before.level)
            for one in new
        ]
        start = self.text.rstrip("\n") if self.text.strip() else f"# {self.kind.heading}"
        self.write("\n\n".join([start, *texts]) + "\n")
        if [one.number for one in self.entries] != [
            *(one.number for one in before.entries),
            *(one[0] for one in new if len(one) == 3),
        ]:
            raise InputError(
                f"{self.kind.file} ends in a code fence or a comment that is never closed. Close it."
            )


def add(change: Change, folder: str, new: New, recorded_by: str) -> tuple[Entry, bool]:
    """The entry, and whether it is a repeat of one that was there."""
    file = File(change, folder, new.kind)
    old = file.find(entries.parse_id(new.supersedes)[1]) if new.supersedes else None
    entry = repeated(new, [one for one in file.entries if one.in_force or not old])
    if is_new := entry is None:
        number = max(file.taken(), default=0) + 1
        status = {STATUS: new.kind.first_status} if new.kind == DECISION else {}
        dated = {DATE: f"{datetime.now(UTC):%Y-%m-%d}"}
        fields = {**dated, **status, **new.fields} if status else {**new.fields, **dated}
        fields |= {"Supersedes": old.id} if old else {}
        file.append([(number, new.title, fields | {RECORDED_BY: " ".join(recorded_by.split())})])
        entry = file.entries[-1]
    assert entry
    if old and old.number != entry.number:
        if is_new and not old.in_force and "superseded" in old.status.lower():
            raise InputError(f'{old.id} is "{old.status}" already. Supersede that one.')
        set_status(change, folder, old.id, f"Superseded by {entry.id}")
    return entry, not is_new


def repeated(new: New, known: list[Entry]) -> Entry | None:
    """One on the same area that says the same, or has the same title and nothing that this contradicts."""
    given = {name.casefold(): text for name, text in new.fields.items()}
    title, area = words(new.title), _areas(given.get("area", ""))
    gist = [words(given.get(name.casefold(), "")) for name in new.kind.gist]
    for entry in reversed(known):
        if area != _areas(entry.field("Area")):
            continue
        theirs = [words(entry.field(name)) for name in new.kind.gist]
        if all(gist) and gist == theirs and (len(gist[0]) > 3 or title == words(entry.title)):
            return entry
        if title == words(entry.title) and all(map(_agree, gist, theirs)):
            return entry
    return None


def set_status(change: Change, folder: str, entry_id: str, status: str) -> Entry:
    kind, number = entries.parse_id(entry_id)
    file, status = File(change, folder, kind), " ".join(status.split())
    entry = file.find(number)
    if not status or len(status) > LONGEST_TITLE or UNFIT.search(status):
        raise InputError('A status is a few words, such as "Accepted" or "Superseded by ADR-002".')
    if successor := re.fullmatch(r"superseded by (\S+)", status, re.IGNORECASE):
        later_kind, later = entries.parse_id(successor[1])
        if (later_kind, later) == (kind, number):
            raise InputError(f"{entry.id} cannot supersede itself.")
        status = f"Superseded by {File(change, folder, later_kind).find(later).id}"
    lines = file.text.split("\n")
    name = next((one for one in entry.fields if one.casefold() == STATUS.casefold()), None)
    if name and (first := entry.fields[name].split("\n")[0]):
        at = next(n for n in range(*entry.places[name]) if lines[n].rstrip().endswith(first.rstrip()))
        head, _, tail = lines[at].rpartition(first.rstrip())
        lines[at] = head + status + tail
    elif name:
        lines[entry.places[name][0]] = f"{lines[entry.places[name][0]].rstrip()} {status}"
    else:
        at = entry.start + 1
        if at < len(lines) and lines[at] == "":
            at += 1
        is_list = at < len(lines) and lines[at].startswith("- ")
        item = entries.field_item(STATUS, status)
        lines[at:at] = [item] if is_list else [item, ""]
    file.write("\n".join(lines))
    return replace(entry, fields=file.find(number).fields)


def _areas(text: str) -> set[str]:
    return {word.strip("`").removeprefix("./") for word in words(text)}


def _agree(one: list[str], other: list[str]) -> bool:
    """Two wordings under one title differ if a number, a name in code or a negation does, or most words."""
    differing = {*one} ^ {*other}
    telling = any(not word.isalpha() or word in ("not", "no", "never", "always") for word in differing)
    return not one or not other or (not telling and len(differing) <= len({*one} & {*other}) // 2)
