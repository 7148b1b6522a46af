"""Reads a registry file's entries, and writes an entry so that no text in it can pass for another."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from textwrap import dedent

from hardwon.errors import InputError, did_you_mean
from hardwon.text.markdown import Block, blocks


@dataclass(frozen=True)
class Kind:
    name: str
    prefix: str
    heading: str
    level: int
    # In the order written. `gist` are those that say what an entry is, beside its title.
    fields: tuple[str, ...]
    gist: tuple[str, ...]
    first_status: str

    @property
    def file(self) -> str:
        return f"{self.name}s.md"

    def id(self, number: int) -> str:
        return f"{self.prefix}-{number:03}"


DECISION = Kind(
    "decision",
    "ADR",
    "Architectural Decision Records",
    2,
    ("Context", "Decision", "Consequences"),
    ("Decision",),
    "Accepted",
)
PATTERN = Kind(
    "pattern", "P", "Patterns", 3, ("Category", "Rule", "Example", "Counter-example"), ("Rule",), "Active"
)
PITFALL = Kind(
    "pitfall",
    "PF",
    "Pitfalls",
    3,
    ("Area", "Issue", "Impact", "Resolution", "Prevention"),
    ("Issue",),
    "Active",
)
KINDS = {kind.name: kind for kind in (DECISION, PATTERN, PITFALL)}
STATUS, DATE, RECORDED_BY = "Status", "Date", "Recorded by"

_ID = re.compile(r"(ADR|PF|P)[-\u2010-\u2013 ]?(\d{1,9})", re.IGNORECASE)
_TITLE = re.compile(
    rf"[*_\[]*{_ID.pattern}[*_\]]*(?:\s*[:.\u2013\u2014-]\s*|\s+|$)(.*)", re.IGNORECASE | re.DOTALL
)
_BEFORE_AN_ENTRY = re.compile(r"(?<=\n\n)(?=#{1,6} (?:ADR|PF|P)-\d)")
_MEANT_AS_ONE = re.compile(r"\s*#{1,6}\s*[*_\[]*(?:ADR|PF|P)-\w", re.IGNORECASE)
_FIELD = re.compile(
    r"(?:[-*+][ \t\xa0]+)?(?:(\*\*|__)(?P<bold>[^\n:*]{1,60}?)(?::\1|\1[ \t\xa0]*:)"
    r"|(?P<plain>\w[\w /-]{0,39}):(?!\S))[ \t\xa0]*"
)
# Marks, a date or a struck-out status may come first, and so may "Accepted" before what ended it.
_LEAD = r"(?:~~[^~]*~~|[^a-z])*+"
RETIRED = re.compile(
    rf"{_LEAD}(?:accepted{_LEAD}(?:(?:later|now|then) )?(?=\w+(?: by| in| on|[^a-z]*$)))?"
    r"(super[sc]ee?ded|deprecated|rejected|retired|obsoleted?|withdrawn|replaced|reversed|reverted|abandoned)"
    r"(?![a-z]| in part)",
    re.IGNORECASE,
)
UNDECIDED = re.compile(rf"{_LEAD}(proposed|draft|on hold|pending|deferred)(?![a-z])", re.IGNORECASE)
# What other logs call the fields by which an entry is matched and delivered.
OTHER_NAMES = {
    "area": ("areas", "file", "files", "affected files", "path", "paths", "location", "where", "module"),
    "decision": ("decision outcome", "decision made", "the decision", "choice", "chosen", "outcome"),
    "rule": ("pattern", "convention", "guideline"),
    "issue": ("problem", "symptom", "symptoms", "pitfall", "gotcha"),
}


@dataclass(frozen=True)
class Entry:
    """Lines `start` up to `end`, from 0. `places` has the same for each field."""

    kind: Kind
    number: int
    title: str
    fields: dict[str, str]
    source: str
    start: int
    end: int
    places: dict[str, tuple[int, int]]

    @property
    def id(self) -> str:
        return self.kind.id(self.number)

    @property
    def status(self) -> str:
        return self.field(STATUS) or self.kind.first_status

    @property
    def in_force(self) -> bool:
        return not RETIRED.match(self.status) and not UNDECIDED.match(self.status)

    def field(self, name: str) -> str:
        names = (name.casefold(), *OTHER_NAMES.get(name.casefold(), ()))
        return next((self._folded[one] for one in names if one in self._folded), "")

    @cached_property
    def _folded(self) -> dict[str, str]:
        return {name.casefold(): text for name, text in reversed(self.fields.items())}


@dataclass(frozen=True)
class Read:
    entries: list[Entry]
    # (line, what is wrong), for text that is kept as it is.
    faults: list[tuple[int, str]]
    level: int


def kind_named(name: str) -> Kind:
    if (kind := KINDS.get(name.strip().lower().removesuffix("s"))) is None:
        raise InputError(f'"{name:.40}" is no kind of entry.' + did_you_mean(name, KINDS))
    return kind


def parse_id(text: str) -> tuple[Kind, int]:
    if not (found := _ID.fullmatch(text.strip())):
        raise InputError(f'"{text:.40}" is not an id, such as ADR-001, P-001 or PF-001.')
    return next(kind for kind in KINDS.values() if kind.prefix == found[1].upper()), int(found[2])


def number_in(heading: str, kind: Kind) -> int | None:
    """The number in a line that is one of this kind's headings."""
    found = (
        _TITLE.match(heading.lstrip("\ufeff").lstrip("#").strip())
        if heading.lstrip("\ufeff")[:1] == "#"
        else None
    )
    return int(found[2]) if found and found[1].upper() == kind.prefix else None


@lru_cache(maxsize=12)
def read(text: str, kind: Kind) -> Read:
    """An entry runs from a heading with an id to the next such, or to any other that is no deeper."""
    lines, faults = text.split("\n"), list[tuple[int, str]]()
    groups: list[tuple[re.Match[str], list[Block]]] = []
    is_open = False
    for block in _blocks(text):
        title = _TITLE.match(block.headings[-1]) if block.level else None
        if title and title[1].upper() == kind.prefix:
            groups.append((title, [block]))
            is_open = True
            continue
        if block.level and is_open and block.level <= groups[-1][1][0].level:
            is_open = False
        if is_open:
            groups[-1][1].append(block)
        faults += _faults_in(block, kind, is_open)
    found = [_entry(kind, title, own, lines) for title, own in groups]
    first: dict[int, Entry] = {}
    for entry in found:
        if not entry.title or entry.end == entry.start + 1:
            faults.append((entry.start + 1, f"{entry.id} has no {'text' if entry.title else 'title'}."))
        if (earlier := first.setdefault(entry.number, entry)) is not entry:
            cure = "as when two branches each took it. `hardwon registry fix` gives this one a new id."
            faults.append((entry.start + 1, f"{entry.id} is also at line {earlier.start + 1}, {cure}"))
    return Read(found, sorted(faults), groups[-1][1][0].level if groups else kind.level)


def written(entry_id: str, title: str, fields: Mapping[str, str], level: int) -> str:
    # A closing run of # would not be read back as part of the title.
    closed = " #" if title.endswith("#") else ""
    return "\n".join(
        [f"{'#' * level} {entry_id}: {title}{closed}", "", *map(field_item, fields, fields.values())]
    )


def quoted(heading: str, text: str, level: int) -> str:
    """Prose between entries. The heading ends the entry above, and the quotation holds all else in."""
    return "\n".join([f"{'#' * level} {heading}", "", *(f"> {line}".rstrip() for line in text.split("\n"))])


def field_item(name: str, text: str) -> str:
    """Indented under its item, no line of the text is at the file's own level."""
    if "\n" not in text:
        return f"- **{name}**: {text}".rstrip()
    return f"- **{name}**:\n\n" + "\n".join(f"  {line}" if line else "" for line in text.split("\n"))


def _blocks(text: str) -> Iterator[Block]:
    """Read entry by entry, so that after an addition only the new one is parsed."""
    pieces, line = _BEFORE_AN_ENTRY.split(text), 0
    for position, piece in enumerate(pieces):
        *own, last = _with_a_heading_after(piece)
        # A fence or comment that runs on past the piece makes what follows no heading.
        runs_on = last.start != piece.count("\n") + 1
        for block in blocks("".join(pieces[position:])) if runs_on else own:
            yield Block(
                block.kind, block.source, block.start + line, block.end + line, block.headings, block.level
            )
        if runs_on:
            return
        line += piece.count("\n")


@lru_cache(maxsize=20_000)
def _with_a_heading_after(piece: str) -> list[Block]:
    return blocks(f"{piece}\n# End")


def _entry(kind: Kind, title: re.Match[str], own: list[Block], lines: list[str]) -> Entry:
    fields: dict[str, str] = {}
    places: dict[str, tuple[int, int]] = {}

    def add(name: str, text: str, start: int, end: int) -> None:
        fields[name] = f"{fields[name]}\n\n{text}".strip() if name in fields else text
        places.setdefault(name, (start, end))

    section, last = "", ""
    for block in own[1:]:
        starts = _field_starts(block) if not section else []
        for start, end in zip(starts, [*starts[1:], block.end], strict=False):
            named = _FIELD.match(lines[start].lstrip())
            assert named
            rest = dedent("\n".join(lines[start + 1 : end]))
            last = (named["bold"] or named["plain"]).strip()
            add(
                last,
                f"{lines[start].lstrip()[named.end() :].rstrip()}\n{rest}".strip("\n").rstrip(),
                start,
                end,
            )
        if block.level:
            section = block.headings[-1].strip("*_: ")
        elif not starts and block.kind != "rule" and (section or (last and not fields[last])):
            add(section or last, block.source, block.start, block.end)
            if not section:
                places[last] = (places[last][0], block.end)
    start, end = own[0].start, own[-1].end
    source = "\n".join(lines[start:end])
    return Entry(kind, int(title[2]), " ".join(title[3].split()), fields, source, start, end, places)


def _field_starts(block: Block) -> list[int]:
    """An item is one field. A paragraph has one on each line that begins with a name."""
    own = block.source.split("\n")
    if block.kind not in ("item", "paragraph") or not _FIELD.match(own[0].lstrip()):
        return []
    return [
        block.start + number
        for number, line in enumerate(own)
        if not number or (block.kind == "paragraph" and _FIELD.match(line))
    ]


def _faults_in(block: Block, kind: Kind, in_entry: bool) -> list[tuple[int, str]]:
    lines, found = block.source.split("\n"), []
    if block.kind == "code" and (fence := re.match(r"\s*(`{3,}|~{3,})", lines[0])):
        if len(lines) == 1 or not lines[-1].strip().startswith(fence[1]):
            found.append((block.start + 1, "this code fence is never closed, so no entry below it is read."))
    elif block.kind != "code":
        for number, line in enumerate(lines, block.start + 1):
            if line.startswith("<<<<<<< "):
                found.append(
                    (number, "git left a merge conflict here. `hardwon registry fix` keeps both sides.")
                )
            elif line.startswith("#") and _MEANT_AS_ONE.match(line) and not (block.level and in_entry):
                form = f"{'#' * kind.level} {kind.id(1)}: Title"
                found.append((number, f'this is no entry of {kind.file}. A heading is like "{form}".'))
    return found
