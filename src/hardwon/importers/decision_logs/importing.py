"""Adds the entries of another project's log that the registry lacks, under their own ids where it can."""

import hashlib
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

from hardwon.errors import InputError
from hardwon.importers.decision_logs import logs
from hardwon.importers.decision_logs.fields import NOTES, ORIGIN
from hardwon.importers.decision_logs.files import files_in, text_in
from hardwon.importers.decision_logs.logs import Log, Record
from hardwon.importers.decision_logs.references import References
from hardwon.ledger.change import Change
from hardwon.memory.entries import words
from hardwon.memory.registry.entries import DATE, DECISION, KINDS, RECORDED_BY, STATUS, Entry, Kind
from hardwon.memory.registry.writing import UNFIT, File
from hardwon.text.markdown import Block

MOST_ENTRIES = 5_000
FORMER_ID = "Original id"
# The first line of an imported entry's ORIGIN. The fingerprint is of the source, so edits here keep it.
_ORIGIN = re.compile(r"(?P<file>.*?)(?:, as \D*(?P<number>\d{1,6}))? \(fingerprint (?P<print>\w{12})\)")
_NOT_SAID = {name.casefold() for name in (DATE, STATUS, RECORDED_BY, ORIGIN, FORMER_ID, "Category")}
_Written = tuple[int, str, Mapping[str, str]] | tuple[str, str]


@dataclass
class _Told:
    added: list[str] = field(default_factory=list)
    known: list[str] = field(default_factory=list)
    skipped: list[dict[str, str]] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)


def import_log(change: Change, folder: str, path: Path, kind: Kind | None) -> dict[str, Any]:
    files, told = {one: File(change, folder, one) for one in KINDS.values()}, _Told()
    found = _read(path.expanduser(), kind, files, told)
    numbers, new = dict[Record, int](), set[Record]()
    for one, file in files.items():
        records = [record for log in found for record in log.records if record.kind == one]
        known = _known(records, file.entries, told)
        given = _numbered([record for record in records if record not in known], file, told)
        firsts = {number: record for record, number in reversed(given.items())}
        numbers |= {record: known[record] if record in known else given[record] for record in records}
        new |= {*firsts.values()}
    references = References(numbers)
    queued: dict[Kind, list[_Written]] = {one: [] for one in files}
    held = {_bare(line) for file in files.values() for line in file.text.split("\n")}
    for log in found:
        for near, blocks in _in_order(log, held, references):
            if blocks:
                queued[near.kind].append(_prose(blocks, near, references, told))
                continue
            entry_id = near.kind.id(numbers[near])
            if near in new:
                told.added.append(entry_id)
                queued[near.kind].append(_entry(near, numbers[near], references, change.author.actor))
            else:
                told.known.append(entry_id)
    if noted := [one.kind.id(n) for one, n in numbers.items() if one in new and NOTES in one.fields]:
        told.notices.append(f'Text under no field\'s name is kept in "{NOTES}" of {", ".join(noted)}.')
    if unset := sum(one.kind == DECISION and not one.fields.get(STATUS) for one in new):
        told.notices.append(
            f"Decisions in which no status was found, and which count as accepted: {unset:,}."
        )
    for one, written in queued.items():
        if written:
            files[one].append(written)
    return vars(told)


def _read(path: Path, kind: Kind | None, files: Mapping[Kind, File], told: _Told) -> list[Log]:
    found, total = list[Log](), 0
    own = {file.text: file for file in files.values() if file.text}
    for source, name in files_in(path):
        try:
            text = text_in(source, name, is_named=source == path)
            if text in own:
                told.known += [entry.id for entry in own[text].entries]
                told.notices.append(f"{name} is the registry's own {own[text].kind.file}.")
                continue
            if UNFIT.search(str(name)) or "\n" in str(name):
                raise InputError("its name has a control character, or is not UTF-8. Rename it.")
            log = logs.read(_cleaned(text), name, kind, is_named=source == path)
            if not log.records:
                raise InputError("no entry was found in it: it is empty, an index, a template or prose.")
        except InputError as error:
            if source == path and not str(error).startswith(("it is a template", "no entry")):
                raise InputError(f"{path} cannot be imported: {error}") from None
            told.skipped.append({"path": str(name).encode(errors="replace").decode(), "why": str(error)})
            continue
        if (total := total + len(log.records)) > MOST_ENTRIES:
            raise InputError(f"{path} is over the limit of {MOST_ENTRIES:,} entries. Import it in parts.")
        found.append(log)
        if UNFIT.search(text):
            told.notices.append(f"{name}: colour codes are dropped, and other control characters are \ufffd.")
        told.notices += [
            f"{name}, line {line}: a code fence or comment is never closed. It ends at the next heading."
            for line in log.unclosed
        ]
    return found


def _cleaned(text: str) -> str:
    """As pasted from a terminal or a page. After a no-break space, "#" and "-" would mark nothing."""
    text = re.sub(r"\x1b\[[\d;]*m", "", text)
    return UNFIT.sub("\ufffd", re.sub(r"(?m)^([ \t]*(?:#+|[-*+]|\d+\.))\xa0", r"\1 ", text))


def _known(records: list[Record], present: list[Entry], told: _Told) -> dict[Record, int]:
    """The number of each record that is here: as it was imported, in the same words, or as it once was."""
    origins = [(entry, _ORIGIN.match(entry.field(ORIGIN))) for entry in present]
    prints = {origin["print"]: entry.number for entry, origin in origins if origin}
    known = {one: prints[mark] for one in records if (mark := _fingerprint(one)) in prints}
    claimed, candidates = {*known.values()}, dict[object, list[tuple[Entry, str, int | None]]]()
    for entry, origin in origins:
        was: int | None = entry.number
        if origin:
            was = int(origin["number"]) if origin["number"] else None
        for key in (was, entry.title.casefold(), tuple(words(entry.field(entry.kind.gist[0])))):
            candidates.setdefault(key, []).append((entry, Path(origin["file"]).name if origin else "", was))
    for record in (one for one in records if one not in known):
        gist = tuple(words(record.fields.get(record.kind.gist[0], "")))
        for key in (record.name.number, record.name.title.casefold(), gist):
            if key in (None, ()):
                continue
            for entry, file, was in candidates.get(key, []):
                if record in known:
                    break
                if _is_repeat(record, entry):
                    known[record] = entry.number
                    if record.name.number not in (None, entry.number):
                        told.notices.append(f"{_where(record)} is here as {entry.id}.")
                elif entry.number not in claimed and _is_earlier_form(record, entry, file, was):
                    known[record] = entry.number
                    claimed.add(entry.number)
                    told.notices.append(
                        f"{_where(record)} has changed, and differs from {entry.id}, which is left as it is."
                    )
    return known


def _is_repeat(record: Record, entry: Entry) -> bool:
    """The entry has all that the record says. A bullet has no title of its own to compare."""
    said, status = _said(record.fields), record.fields.get(STATUS, record.kind.first_status)
    if status.casefold() != entry.status.casefold():
        return False
    if record.name.title.casefold() == entry.title.casefold():
        is_same_day = record.fields.get(DATE, entry.field(DATE)) == entry.field(DATE)
        return is_same_day and said == _said(entry.fields)
    is_all_said = {*words(record.name.title)} <= {*said} and said == words(entry.field(entry.kind.gist[0]))
    return record.name.number is None and len(said) > 3 and is_all_said


def _is_earlier_form(record: Record, entry: Entry, file: str, was: int | None) -> bool:
    """Of the file, the title and most of the words, two are the same, and so is the id or the date."""
    ours, theirs = {*_said(entry.fields)}, {*_said(record.fields)}
    is_alike = len(ours & theirs) > max(0.7 * len(ours | theirs), 4) or (ours == theirs and bool(ours))
    is_same_title = entry.title.casefold() == record.name.title.casefold()
    are_two_same = [file == record.file.name, is_same_title, is_alike].count(True) >= 2
    if record.name.number is None:
        return was is None and is_same_title and are_two_same and (is_alike or _same_day(record, entry))
    return record.name.number in (was, entry.number) and are_two_same


def _same_day(record: Record, entry: Entry) -> bool:
    return record.fields.get(DATE, "") == entry.field(DATE)


def _numbered(records: list[Record], file: File, told: _Told) -> dict[Record, int]:
    """Records keep their numbers before any is given a new one. Two that are the same share one."""
    removed, used = file.removed() if records else {}, {entry.number for entry in file.entries}
    firsts, numbers = dict[str, Record](), dict[Record, int]()
    same = {record: firsts.setdefault(_fingerprint(record), record) for record in records}
    for record in firsts.values():
        if (number := record.name.number) is None or number in used:
            continue
        # An entry that an undo took out may have its id back. No other may.
        if number not in removed or removed[number].strip().partition(": ")[2] == record.name.title:
            numbers[record] = number
            used.add(number)
    free = count(max([*used, *removed], default=0) + 1)
    for record in (one for one in firsts.values() if one not in numbers):
        numbers[record] = next(free)
        if record.name.number is not None:
            told.notices.append(
                f"{_where(record)} is now {file.kind.id(numbers[record])},"
                f" as {file.kind.id(record.name.number)} was taken. References to it in the import follow."
            )
    return {record: numbers[first] for record, first in same.items()}


def _in_order(log: Log, held: set[str], references: References) -> list[tuple[Record, list[Block]]]:
    """Each record alone, and each run of prose that the registry lacks with the record next to it."""
    forms = {one: (one.source, references.mended(one.source, log.records[0], {})) for one in log.prose}
    prose = [
        one for one in log.prose if not any(held >= {*map(_bare, text.split("\n"))} for text in forms[one])
    ]
    items: list[Record | Block] = [*prose, *log.records]
    items.sort(key=lambda one: one.line if isinstance(one, Record) else one.start + 1)
    found, run = list[tuple[Record, list[Block]]](), list[Block]()
    for one in items:
        if isinstance(one, Block):
            run.append(one)
        else:
            if run:
                found.append((one, run))
            found.append((one, []))
            run = []
    if run:
        found.append((log.records[-1], run))
    return found


def _prose(blocks: list[Block], near: Record, references: References, told: _Told) -> _Written:
    text, end = "", blocks[0].start
    for block in blocks:
        gap = "\n\n" if block.start > end else "\n"
        text += gap + block.source
        end = block.end
    heading = f"From {near.file}, line {blocks[0].start + 1}"
    told.notices.append(f'Text that is in no entry is quoted in {near.kind.file} under "{heading}".')
    changes: dict[str, str] = {}
    text = references.mended(text, near, changes)
    return heading, f"{text}\n\n{_renamed(changes)}".strip("\n")


def _entry(record: Record, number: int, references: References, actor: str) -> _Written:
    name, changes = record.name, dict[str, str]()
    fields = {
        one: text if one in (ORIGIN, FORMER_ID) else references.mended(text, record, changes)
        for one, text in record.fields.items()
    }
    title = references.mended(name.title, record, changes)
    if name.label and name.number != number:
        fields[FORMER_ID] = ", ".join(filter(None, [name.label, fields.get(FORMER_ID)]))
    if not any(one.casefold() == RECORDED_BY.casefold() for one in fields):
        fields[RECORDED_BY] = f"{actor} (import)"
    label = f", as {name.label}" if name.label else ""
    origin = f"{record.file}{label} (fingerprint {_fingerprint(record)})"
    fields[ORIGIN] = "\n\n".join(filter(None, [origin, _renamed(changes), fields.pop(ORIGIN, "")]))
    return number, title, fields


def _renamed(changes: Mapping[str, str]) -> str:
    return " ".join(f"The source's {was} is {now} here." for was, now in changes.items())


def _fingerprint(record: Record) -> str:
    fields = (f"{name} {text}" for name, text in record.fields.items() if name not in (ORIGIN, "Category"))
    text = " ".join(" ".join([str(record.name.number), record.name.title, *fields]).split())
    return hashlib.sha256(unicodedata.normalize("NFC", text).encode()).hexdigest()[:12]


def _said(fields: Mapping[str, str]) -> list[str]:
    return [
        word for name in sorted(fields) if name.casefold() not in _NOT_SAID for word in words(fields[name])
    ]


def _bare(line: str) -> str:
    return " ".join(line.lstrip("> \t").split())


def _where(record: Record) -> str:
    return f'{record.name.label or "The entry"} "{record.name.title:.60}" ({record.file}, line {record.line})'
