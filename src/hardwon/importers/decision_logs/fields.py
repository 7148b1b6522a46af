"""Turns the body of another project's entry into fields, whatever its style, and finds its status."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from textwrap import dedent

from hardwon.memory.registry.entries import DATE, KINDS, OTHER_NAMES, RETIRED, STATUS, Kind
from hardwon.text.markdown import Block, plain_title

NOTES, ORIGIN = "Notes", "Imported from"
_ONE_LINE = "status|state|date|deciders|decision makers|author|authors|owner|tags|id|title|category|area"
SHORT = {*_ONE_LINE.split("|"), "supersedes", "superseded by", "recorded by", *OTHER_NAMES["area"]}
_PROSE = """context and problem statement|problem statement|background|decision drivers|considered options
options|options considered|alternatives|alternatives considered|rationale|reason|reasoning|why|cause|fix
root cause|solution|implications|trade offs|tradeoffs"""
KNOWN = SHORT.union(
    re.split(r"[|\n]", _PROSE),
    *OTHER_NAMES.values(),
    (plain_title(name) for kind in KINDS.values() for name in kind.fields),
)
_MARKER = re.compile(r"^\s*(?:[-*+]|\d+[.)])\s+")
_NAME = re.compile(
    r"(\*\*|__|\*|_)(?P<bold>[^\W_][^\n:*]{0,59}?)(?::\1|\1 ?:)\s*"
    r"|(?:\*\*|__)(?P<bare>[\w -]{1,40}?)(?:\.(?:\*\*|__)\s*|(?:\*\*|__)\s*(?:$|[\u2013\u2014-]\s+))"
    r"|(?P<plain>[^\W\d_][\w/-]{0,19}(?: [\w/-]{1,15}){0,2}):(?:\s+|$)"
)
_NEXT_ON_LINE = re.compile(r" [\u00b7\u2022|] +(?=\**[\w ]{1,20}\**:)| (?=\*\*[\w ]{1,20}(?::\*\*|\*\*:))")
_NO_VALUE = re.compile(r"\W*(?:none|null|n/a|na|no|nothing|tbd)?\W*", re.IGNORECASE)


def named_parts(body: Sequence[Block]) -> list[tuple[str, str]]:
    """(name, text) in order, with all of the text. What stands under no name has the name ""."""
    parts: list[tuple[str, list[str]]] = [("", [])]
    section, opened_by, end = 0, "", 0
    while body and body[-1].kind == "rule":
        body = body[:-1]
    for block in body:
        gap = [""] if block.start > end else []
        end = block.end
        name, lines = parts[-1]
        title = plain_title(block.headings[-1]) if block.level else ""
        if block.level and (not section or block.level <= section or title == "status"):
            parts.append(_heading(block.headings[-1]))
            section = 0 if title in ("metadata", "meta") else block.level
            opened_by = "heading"
        elif section and not (block is body[-1] and _status_line(block) and plain_title(name) != "status"):
            lines += [*gap, block.source]
        elif block.kind == "table" and (pairs := _pairs(block)):
            parts += [*((key, [value]) for key, value in pairs), (ORIGIN, [block.source]), ("", [])]
        else:
            is_full = any(lines) and (opened_by == "item" or plain_title(name) in SHORT)
            # Under "**Decision:**", a list of "**Cache:** ..." is that field's text.
            found = _fields_in(block, any_name=is_full or not name or opened_by == block.kind)
            if found:
                parts += found
                opened_by = block.kind
            elif is_full and name:
                parts.append(("", [block.source]))
                opened_by = ""
            else:
                lines += [*gap, block.source]
    return [(name, "\n".join(lines).strip("\n").rstrip()) for name, lines in parts if name or lines]


def arranged(parts: Iterable[tuple[str, str]], kind: Kind) -> dict[str, str]:
    """One field for each name. Text with no name is the entry's gist if it has none, and else a note."""
    parts, gist = list(parts), kind.gist[0]
    leading = [(usual, *OTHER_NAMES[usual]) for usual in ("area", gist.casefold())]
    has_gist = any(name.casefold() in leading[1] for name, _ in parts)
    spelled, fields = {name.casefold(): name for name in (STATUS, DATE, ORIGIN)}, dict[str, str]()
    for given, text in parts:
        name = given or (NOTES if has_gist else gist)
        name = spelled.setdefault(name.casefold(), name)
        if text != fields.get(name):
            fields[name] = f"{fields.get(name, '')}\n\n{text}".strip("\n")
    fields |= _status(fields, next((text for name, text in parts if not name), ""))
    # A briefing cuts a long entry short, and knows the area and the gist by their usual names only.
    first = [name for name in fields if any(name.casefold() in names[1:] for names in leading)]
    if not first:
        return fields
    return {name: fields[name] for name in (DATE, STATUS, *first) if name in fields} | fields


def table_rows(table: Block) -> list[list[str]]:
    """The header, then each row."""
    head, _, *rest = table.source.split("\n")
    lines = (line.strip().removeprefix("|").removesuffix("|") for line in (head, *rest))
    return [[cell.strip() for cell in re.split(r"(?<!\\)\|", line)] for line in lines]


def item_text(item: Block) -> str:
    first, _, rest = _MARKER.sub("", item.source, count=1).partition("\n")
    return f"{first.rstrip()}\n{dedent(rest)}".strip()


def field_name(text: str) -> str:
    """As much of it as can name a field."""
    return " ".join(re.sub(r"[:*]|__", " ", text).split())[:60].strip("_ ") or NOTES


def _heading(title: str) -> tuple[str, list[str]]:
    if (found := _named(title)) and plain_title(found[0]) in KNOWN:
        return found[0], [found[1]]
    if plain_title(title) in KNOWN and not re.search(r"\d", bare := re.sub(r"^[\W\d]+", "", title)):
        return field_name(bare), []
    name = field_name(title)
    return name, [] if name == title.strip("*_: ") else [title]


def _named(line: str) -> tuple[str, str] | None:
    if not (found := _NAME.match(line)):
        # As in "**Status: Accepted**".
        whole = re.fullmatch(r"\*\*(status|date): ([^*]+)\*\*(.*)", line, re.IGNORECASE)
        return (whole[1], whole[2] + whole[3]) if whole else None
    if found["bare"] and plain_title(found["bare"]) not in KNOWN:
        return None
    return field_name(found["bold"] or found["bare"] or found["plain"]), line[found.end() :].rstrip()


def _fields_in(block: Block, *, any_name: bool) -> list[tuple[str, list[str]]]:
    if block.kind not in ("item", "paragraph", "quote"):
        return []
    text = item_text(block) if block.kind == "item" else block.source
    text = re.sub(r"(?m)^> ?", "", text) if block.kind == "quote" else text
    parts: list[tuple[str, list[str]]] = []
    for number, line in enumerate(text.split("\n")):
        for piece in _pieces(line):
            found = _named(piece) if not number or block.kind != "item" else None
            is_bold = piece.startswith(("**", "__")) and block.kind != "quote"
            is_free = (any_name and (is_bold or block.kind == "item")) or (
                is_bold and block.kind == "paragraph"
            )
            if found and (is_free or plain_title(found[0]) in KNOWN):
                parts.append((found[0], [found[1]]))
            elif parts:
                parts[-1][1].append(piece)
            else:
                parts.append(("", [piece]))
    return parts if parts and (parts[0][0] or (block.kind == "paragraph" and len(parts) > 1)) else []


def _pieces(line: str) -> list[str]:
    """Several short fields may share a line."""
    found = _named(line)
    return _NEXT_ON_LINE.split(line) if found and plain_title(found[0]) in SHORT else [line]


def _status_line(block: Block) -> bool:
    found = _fields_in(block, any_name=False)
    return len(block.headings) < 4 and any(name.casefold() == "status" for name, _ in found)


def _pairs(table: Block) -> list[tuple[str, str]]:
    """The fields in a table of names and values, whether it runs down or across."""
    found = table_rows(table)
    across = list(zip(*found, strict=False)) if len(found) == 2 else []
    known_in_header = [one for one in found[0] if plain_title(one) in KNOWN]
    readings = (across, found) if len(known_in_header) > 1 else (found,)
    for pairs in readings:
        if all(len(one) == 2 for one in pairs) and any(plain_title(one[0]) in KNOWN for one in pairs):
            return [(field_name(name), value) for name, value in pairs if plain_title(name) in KNOWN]
    return []


def _status(fields: Mapping[str, str], unnamed: str) -> dict[str, str]:
    """One line, since its first word says whether the entry is in force. Any more is kept beside it."""
    given = fields.get(STATUS) or next((text for name, text in fields.items() if name.lower() == "state"), "")
    lines = [_MARKER.sub("", line, count=1).strip() for line in given.split("\n") if re.search(r"\w", line)]
    lines = [line for line in lines if not line.startswith(("<!--", "#"))]
    ended = [line for line in lines if RETIRED.match(line)] or list(_successors(fields, unnamed))
    if len(dated := sorted((one for one in lines if re.match(r"\W*\d{4}-", one)), key=_day)) > 1:
        lines, ended = dated[-1:], []
    if not (status := next(iter(ended or lines), "")):
        return {}
    status = re.sub(r"^(\*\*|[*_`])([^*_`]+)\1", r"\2", status)
    more = {"Status notes": given} if set(re.findall(r"\w+", given)) - set(re.findall(r"\w+", status)) else {}
    return {STATUS: status, **more}


def _day(line: str) -> str:
    return re.sub(r"\D", "", line)[:8]


def _successors(fields: Mapping[str, str], unnamed: str) -> Iterator[str]:
    for name, text in fields.items():
        if plain_title(name) == "superseded by" and not _NO_VALUE.fullmatch(text):
            yield f"Superseded by {' '.join(text.split())}"
    if found := re.match(r"\W*(super[sc]eded\W+by\b.*)", unnamed, re.IGNORECASE):
        yield found[1].replace("**", "")
