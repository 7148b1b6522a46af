"""Reads the id, date, title and kind of entry that a log's heading or a file's name gives."""

import re
from dataclasses import dataclass
from pathlib import PurePosixPath

from hardwon.memory.registry.entries import DECISION, PATTERN, PITFALL, Kind
from hardwon.text.markdown import Block, plain_title

PREFIXES = {
    **dict.fromkeys(("adr", "madr", "ad", "d", "dd", "dec", "dr", "decision"), DECISION),
    **dict.fromkeys(("p", "pat", "pattern"), PATTERN),
    **dict.fromkeys(("pf", "pit", "pitfall", "gotcha"), PITFALL),
}
_DAY = r"(?:19|20)\d\d([-./]?)[01]\d\2[0-3]\d(?!\d)"
_DATED = re.compile(rf"[\[(*]*({_DAY})[\])*]*[\s:.|_\u00b7\u2013\u2014-]*")
_ID = re.compile(
    r"[^\w(]*+(?P<label>(?:(?P<prefix>[A-Za-z]{1,9}(?:-[A-Z]{1,9})?)(?P<joint>[-_\u2010-\u2013 ]?)#?)?"
    r"(?P<number>\d{1,6}))(?![^\W_]|[.-]\d{1,2}\b|[.-]\d{3,}[:\s])[*\]`]*"
    r"(?P<mark>\s*[:.)|_\u00b7\u2013\u2014\uff1a-]\**)?\s*"
)
_PLACEHOLDER = re.compile(
    r"\W*(?:(?:short |decision )?title(?: of .*| here)?|(?:adr |decision |entry )?template)\W*"
    r"|\{[^}]*\}(?: \(.*\))?|<[^>]*>|\[[^\]]*\b(?:title|name)\b[^\]]*\]|\.\.\.|\u2026"
    r"|\W*(?:[a-z]+[- ])?(?:n{3,}|x{3,}|number\.|yyyy)(?![a-z]).*",
    re.IGNORECASE,
)
_OF_MANY = re.compile(
    r"(?:\w+ ){0,2}?(?:(?P<pitfall>pitfalls|gotchas|anti ?patterns)|(?P<pattern>patterns|conventions)"
    r"|(?P<decision>decisions|adrs|(?:decisions?|adr) (?:log|records)))(?: log)?"
)


@dataclass(frozen=True)
class Name:
    """What a heading or a file's name says. `label` is the id as it was written."""

    title: str
    label: str = ""
    prefix: str = ""
    number: int | None = None
    date: str = ""


def name_of(text: str, prefixes: frozenset[str] = frozenset(), *, is_file: bool = False) -> Name:
    """An unusual prefix must be one of `prefixes` or have a padded number: "UTF-8 only" has no id."""
    text, date = " ".join(re.sub(r"</?a\b[^>]*>", "", text).split()), ""
    text = text[2:-2] if re.fullmatch(r"\*\*[^*]+\*\*", text) else text
    if dated := _DATED.match(text):
        text, date = text[dated.end() :], dated[1]
    if found := _ID.match(text):
        prefix, is_padded = (found["prefix"] or "").casefold(), found["number"].startswith("0")
        is_known = prefix in PREFIXES and (found["joint"] or found["mark"] or len(found["number"]) == 1)
        is_bare = not prefix and not date and (found["mark"] or (is_file and found.end() == len(text)))
        if (
            is_known
            or is_bare
            or prefix in prefixes
            or (is_padded and (found["joint"] != " " or not prefix) and len(found["number"]) > 1)
        ):
            rest = text[found.end() :]
            if dated := _DATED.match(rest):
                rest, date = rest[dated.end() :], f"{date} {dated[1]}".strip()
            opened = "~~" if text.startswith("~~") else ""
            return Name(opened + rest, found["label"], prefix, int(found["number"]), date)
    return Name(text, date=date)


def name_of_file(file: PurePosixPath) -> Name:
    """A README or an index in a numbered folder is that folder's record."""
    is_inner = file.stem.casefold() in ("readme", "index", "_index")
    inner = name_of(file.parent.name, is_file=True)
    return inner if is_inner and (inner.label or inner.date) else name_of(file.stem, is_file=True)


def repeated_prefixes(found: list[Block]) -> frozenset[str]:
    """Those such as ARCH in ARCH-1 and ARCH-2. Q1 and V2 name a quarter and a version."""
    numbers: dict[str, set[str]] = {}
    for block in found:
        one = _ID.match(block.headings[-1] if block.level else block.text[:40])
        if not one or not (one["prefix"] or "").isupper():
            continue
        if one["joint"].strip() or (one["mark"] and one["prefix"] not in ("Q", "V", "M")):
            numbers.setdefault(one["prefix"].casefold(), set()).add(one["number"])
    return frozenset(prefix for prefix, own in numbers.items() if len(own) > 1)


def is_placeholder(name: Name) -> bool:
    """A numbered decision may well be called "ADR template"."""
    is_real = name.number and re.fullmatch(r"[\w ]*template", name.title, re.IGNORECASE)
    return not is_real and bool(_PLACEHOLDER.fullmatch(name.title))


def kind_of_many(title: str) -> Kind | None:
    found = _OF_MANY.fullmatch(plain_title(title))
    if not found:
        return None
    if found["pitfall"]:
        return PITFALL
    return PATTERN if found["pattern"] else DECISION
