"""Finds the entries in one file of another project's log, and the prose around them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import PurePosixPath
from textwrap import shorten

from hardwon.errors import InputError
from hardwon.importers.decision_logs.blocks import as_meant
from hardwon.importers.decision_logs.fields import (
    KNOWN,
    ORIGIN,
    SHORT,
    arranged,
    field_name,
    item_text,
    named_parts,
    table_rows,
)
from hardwon.importers.decision_logs.names import (
    PREFIXES,
    Name,
    is_placeholder,
    kind_of_many,
    name_of,
    name_of_file,
    repeated_prefixes,
)
from hardwon.memory.registry.entries import DATE, DECISION, PATTERN, PITFALL, RETIRED, STATUS, UNDECIDED, Kind
from hardwon.text import front_matter
from hardwon.text.json_schema import text_of
from hardwon.text.markdown import Block, fenced, plain_title

_ABOUT_THE_LOG = re.compile(
    r"(?:entry |adr |decision )?(?:format|template|index)|(?:table of )?contents|legend|about|introduction"
    r"|overview|references|see also|status values|how to (?:use|read|add|write)\b.*|open questions"
)
_LINK_ONLY = re.compile(r"[^\[]{0,20}\[[^\]]*\]\((?!\w+:)[^)]*\)")
_TELLING = {"decision", "decision outcome", "status"}
Parts = list[tuple[str, str]]


@dataclass(frozen=True, eq=False)
class Record:
    kind: Kind
    name: Name
    fields: dict[str, str]
    file: PurePosixPath
    line: int


@dataclass(frozen=True)
class Log:
    records: list[Record]
    # What belongs to no entry.
    prose: list[Block]
    unclosed: list[int]


@dataclass
class _Section:
    heading: Block
    name: Name
    level: float
    body: list[Block] = field(default_factory=list)
    under: list["_Section"] = field(default_factory=list)

    @property
    def content(self) -> list[Block]:
        return [*self.body, *(block for one in self.under for block in (one.heading, *one.content))]

    @property
    def is_field(self) -> bool:
        return not self.name.prefix and plain_title(self.name.title.partition(":")[0]) in KNOWN

    @property
    def is_aside(self) -> bool:
        is_about = self.name.number is None and _ABOUT_THE_LOG.fullmatch(plain_title(self.name.title))
        return bool(is_about or is_placeholder(self.name))

    @cached_property
    def holds_ids(self) -> bool:
        return any(one.name.prefix or one.holds_ids for one in self.under if not one.is_aside)

    @property
    def has_sections(self) -> bool:
        names = [plain_title(one.name.title) for one in self.under if one.is_field and not one.name.date]
        return len(names) > 1 or bool({*names} & _TELLING)

    @property
    def has_fields(self) -> bool:
        """A list of patterns may well have one called "Files" or "Location"."""
        names = {plain_title(name) for name, _ in named_parts(self.body)} & KNOWN
        return bool(names & _TELLING) or (len(names) > 1 and not names <= SHORT)


def read(text: str, file: PurePosixPath, kind: Kind | None, *, is_named: bool) -> Log:
    """Raises InputError, with the reason, for a file that is a template.

    Plain sections, bullets and rows are entries only in a file that `is_named`, or whose name says so.
    """
    found, unclosed = as_meant(text, "it")
    reader = _Reader(text, file, kind, found)
    records = reader.records(is_named or bool(kind or kind_of_many(file.stem)))
    prose = [block for block in found if block.start not in reader.used and block.kind != "rule"]
    if reader.header and -1 not in reader.used:
        prose.insert(0, Block("code", fenced(reader.header), 0, reader.header.count("\n") + 1, ()))
    return Log(records, prose, unclosed)


class _Reader:
    def __init__(self, text: str, file: PurePosixPath, kind: Kind | None, found: list[Block]) -> None:
        self._file, self._kind, self._blocks = file, kind, found
        self.header = "\n".join(text.split("\n")[: front_matter.header_length(text)]).strip()
        # The first lines of the blocks that are in an entry, and -1 for the front matter.
        self.used: set[int] = set()
        self._prefixes = repeated_prefixes(found)
        self._root = self._tree()

    def records(self, is_loose: bool) -> list[Record]:
        root, named = self._root, name_of_file(self._file)
        top = root.under[0] if root.under and not root.under[0].is_field else root
        is_alone = top is root or (top.heading.level == 1 and len(root.under) == 1)
        of_many = kind_of_many(top.name.title) or (
            (top.holds_ids or top is root) and not named.label and kind_of_many(named.title)
        )
        is_record = top.has_sections or (top.has_fields and not top.under) or STATUS in dict(self._front())
        if named.label or named.date:
            is_one = top.has_sections or not (of_many or sum(bool(one.name.prefix) for one in root.under) > 1)
        else:
            is_one = is_alone and (bool(top.name.prefix) or (is_record and not top.holds_ids and not of_many))
        if is_one:
            return [self._whole(top, named)]
        if sections := list(self._entries(root, root.holds_ids)):
            return [self._of_section(one) for one in sections]
        if not is_loose:
            return []
        is_note = is_alone and top is not root and not (top.under or of_many or kind_of_many(named.title))
        if is_note and top.body and top.body[-1].kind == "paragraph":
            return [self._whole(top, named)]
        return list(self._plain(top if is_alone and not root.body else root, is_top=True))

    def _tree(self) -> _Section:
        path = [_Section(Block("heading", "", -1, -1, ("",)), Name(""), 0)]
        for block in self._blocks:
            if not block.level:
                path[-1].body.append(block)
                continue
            new = _Section(block, name_of(block.headings[-1], self._prefixes), block.level)
            peer = next((one for one in path if one.level == new.level), None)
            if new.is_field and peer and not peer.is_field and not new.name.label:
                # "## Context" belongs to the "## ADR-1" above it.
                if peer.name.label or peer is path[0].under[0]:
                    new.level += 0.5
            elif new.name.prefix and (owner := next((one for one in path if one.name.prefix), None)):
                # "### ADR-2" below "## ADR-1" is the next entry, unless it is in one of its sections.
                is_like = new.name.prefix == owner.name.prefix or new.name.prefix in ("adr", "pf")
                if is_like and new.name.label != owner.name.label and owner is path[-1]:
                    new.level = min(new.level, owner.level)
            while path[-1].level >= new.level:
                path.pop()
            path[-1].under.append(new)
            path.append(new)
        return path[0]

    def _entries(self, parent: _Section, has_ids: bool) -> Iterator[_Section]:
        """The sections that an id, a date or their fields show to be entries."""
        found: list[tuple[_Section, list[_Section]]] = []
        for one in parent.under:
            is_marked = bool(one.name.title) and bool(one.name.label or one.name.date) and not has_ids
            if one.is_aside and not one.holds_ids:
                continue
            if one.name.prefix and not (one.name.prefix not in PREFIXES and one.holds_ids):
                found.append((one, [one]))
            elif one.holds_ids or (kind_of_many(one.name.title) and not one.name.label):
                found.append((one, list(self._entries(one, has_ids))))
            elif one.has_sections:
                found.append((one, [one]))
            else:
                inner = [] if is_marked and one.has_fields else list(self._entries(one, has_ids))
                is_entry = is_marked or (one.has_fields and not one.is_field and bool(one.name.title))
                if is_entry and not inner:
                    inner = [one]
                found.append((one, inner))
        # Beside entries that have no id or date, a plain section is one more.
        own = [one for one, inner in found if inner and inner[0] is one]
        are_plain = bool(own) and not has_ids and not any(one.name.label or one.name.date for one in own)
        for one, inner in found:
            if inner:
                yield from inner
            elif are_plain and one.body and not one.is_field:
                yield one

    def _plain(self, section: _Section, *, is_top: bool = False) -> Iterator[Record]:
        """With no such section: the rows of a table, the bullets of a list, or else each section."""
        kinds = [block.kind for block in section.body if block.kind not in ("rule", "html")]
        is_group = is_top or bool(section.under) or not section.name.title
        is_group = is_group or bool(kind_of_many(section.name.title))
        is_list = kinds[:1] == ["item"] or (
            kinds[1:2] == ["item"] and self._kind_for(section.heading, section.name, []) == PATTERN
        )
        rows = [one for block in section.body if block.kind == "table" for one in self._of_table(block)]
        if rows:
            yield from rows
        elif is_group or is_list:
            for block in section.body:
                if block.kind == "item" and block.text and not _LINK_ONLY.match(block.text):
                    yield self._of_item(block, "" if is_top or section.name.date else section.name.title)
        elif kinds:
            yield self._of_section(section)
        for one in section.under:
            if not one.is_aside:
                yield from self._plain(one)

    def _front(self) -> Parts:
        given: dict[str, object] = dict(re.findall(r"(?m)^([\w-]+):[ \t]+(.*\S)", self.header))
        # Where the header is not valid YAML, its plain lines still say what they say.
        with suppress(InputError):
            given = front_matter.split(f"{self.header}\n", "")[0]
        values = {name: one if isinstance(one, list) else [one] for name, one in given.items()}
        texts = {plain_title(name): ", ".join(map(text_of, one)).strip() for name, one in values.items()}
        return [(name.capitalize(), text) for name, text in texts.items() if name in KNOWN and text]

    def _whole(self, top: _Section, named: Name) -> Record:
        front = dict(self._front())
        titled, given = name_of(front.pop("Title", "")), name_of(front.pop("Id", ""), is_file=True)
        title = top.name.title or titled.title or re.sub(r"[-_]+", " ", named.title)
        own = next((one for one in (named, top.name, given, titled) if one.label), named)
        if is_placeholder(replace(own, title=title)):
            raise InputError("it is a template.")
        name = replace(own, title=title, date=top.name.date or named.date)
        parts = named_parts([block for block in self._blocks if block is not top.heading])
        if top.name.label and top.name.number != own.number:
            parts.append((ORIGIN, f"Its heading has the id {top.name.label}."))
        elif top.name.label:
            name = replace(name, label=top.name.label, prefix=top.name.prefix or own.prefix)
        parts = [*front.items(), *parts]
        if self.header:
            parts.append((ORIGIN, fenced(self.header)))
        self.used |= {-1, *(block.start for block in self._blocks)}
        return self._record(replace(top.heading, start=0, headings=()), name, parts)

    def _of_section(self, section: _Section) -> Record:
        self.used |= {block.start for block in (section.heading, *section.content)}
        heading = replace(section.heading, headings=section.heading.headings[:-1])
        return self._record(heading, section.name, named_parts(section.content))

    def _of_item(self, item: Block, category: str) -> Record:
        self.used.add(item.start)
        text = item_text(item)
        name = name_of(text.partition("\n")[0], self._prefixes)
        if not name.prefix:
            name = Name(name.title, date=name.date) if name.date else Name(text)
        bold = re.match(r"\*\*(.{1,120}?)[:.]?\*\*", name.title)
        name = replace(name, title=bold[1] if bold else _first_words(name.title))
        parts = [("Category", category), ("", text)] if category else [("", text)]
        return self._record(item, name, parts)

    def _of_table(self, table: Block) -> Iterator[Record]:
        head, *rows = table_rows(table)
        names = [plain_title(cell) for cell in head]
        titles = [names.index(one) for one in ("title", "decision", "pattern", "pitfall") if one in names]
        if not titles or all(any(_LINK_ONLY.fullmatch(cell) for cell in row) for row in rows):
            return
        self.used.add(table.start)
        for line, row in enumerate(rows, table.start + 2):
            columns = [*map(field_name, head), *[""] * len(row)]
            name = name_of(row[0], self._prefixes, is_file=True)
            name = name if name.label and not name.title else Name("")
            cells = list(zip(columns, row, strict=False))
            if name.label:
                cells = cells[1:]
            parts = [(column, text) for column, text in cells if text]
            if parts:
                title = _first_words("".join(row[titles[0] : titles[0] + 1]))
                yield self._record(replace(table, start=line), replace(name, title=title), parts)

    def _record(self, at: Block, name: Name, parts: Parts) -> Record:
        kind = self._kind_for(at, name, parts)
        above = [name_of(heading) for heading in reversed(at.headings)]
        if date := name.date or next((one.date for one in above if one.date), ""):
            date = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", date)
            is_dated = any(plain_title(one) == "date" for one, _ in parts)
            parts = [*parts, (ORIGIN, f"Dated {date}.")] if is_dated else [(DATE, date), *parts]
        fields = arranged(parts, kind)
        # With no status of its own: "Use X (superseded by D-4)", or its place under "## Rejected".
        marks = re.findall(r"[(\[]((?:\w+|\w+ by [^)\]]+))[)\]]", name.title)
        marks += [re.sub(r"(?i) (?:decisions|patterns|pitfalls|adrs)$", "", one.title) for one in above[:1]]
        marks = [one for one in marks if (" " not in one or " by " in one)]
        if not fields.get(STATUS) and (ended := [x for x in marks if RETIRED.match(x) or UNDECIDED.match(x)]):
            fields[STATUS] = ended[0]
        said = (text for one, text in fields.items() if one.casefold() in ("title", kind.gist[0].casefold()))
        title = name.title or _first_words(next(said, "")) or name.label or date or "Untitled"
        return Record(kind, replace(name, title=title), fields, self._file, at.start + 1)

    def _kind_for(self, at: Block, name: Name, parts: Parts) -> Kind:
        names = {plain_title(one) for one, _ in parts}
        places = [*reversed(at.headings), self._file.stem, self._file.parent.name]
        by_place = next(filter(None, map(kind_of_many, places)), None)
        by_fields = None
        if names & {"decision", "decision outcome"}:
            by_fields = DECISION
        elif {"area", "issue"} <= names:
            by_fields = PITFALL
        elif "rule" in names:
            by_fields = PATTERN
        if name.prefix == "p" and by_place == PITFALL and "rule" not in names:
            return PITFALL
        return PREFIXES.get(name.prefix) or self._kind or by_fields or by_place or DECISION


def _first_words(text: str) -> str:
    sentence = re.split(r"(?<=\w{3})\.\s| [\u2013\u2014] |\n", text.strip(), maxsplit=1)[0]
    return shorten(sentence, 100, placeholder="\u2026").rstrip(".:")
