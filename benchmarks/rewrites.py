"""Seeded harmful and harmless rewrites of Markdown. They work on lines and share no code with the check."""

import re
import textwrap
from collections.abc import Callable
from itertools import pairwise
from random import Random

# Gives the text back unchanged when it has nothing of the kind to rewrite.
Rewrite = Callable[[str, Random], str]
NEXT_FILE = "\f"
ITEM = re.compile(r"(\s*(?:[-*+]|\d+[.)]) +)(.*)")
HEADING = re.compile(r"(#{1,6}) +(.*)")
LITERAL = re.compile(r"(``.*?``|`[^`]*`|\]\([^)]*\)|https?://\S+|<[^<>]*>)")
SENTENCE_END = re.compile(r"(?<=[^\W\d]{3}[.!?]) (?=[A-Z가-힣])")
LAYOUT = re.compile(r"rules|notes|overview|general|instructions|guide|context|summary|reference|intro", re.I)


def classify(text: str) -> tuple[list[str], list[str]]:
    """The lines, and for each: header, fence, code, blank, heading, row, item, text or other."""
    lines, kinds, fence = text.split("\n"), [], ""
    header = lines.index("---", 1) if lines[0] == "---" and "---" in lines[1:] else -1
    for at, line in enumerate(lines):
        mark = re.match(r"\s*(`{3,}|~{3,})([^`]*)$", line)
        if at <= header:
            kind = "header"
        elif mark and (not fence or (mark[1].startswith(fence) and not mark[2].strip())):
            kind, fence = "fence", "" if fence else mark[1]
        elif fence:
            kind = "code"
        elif not line.strip():
            kind = "blank"
        elif HEADING.match(line):
            kind = "heading"
        elif line.lstrip().startswith("|"):
            kind = "row"
        elif ITEM.match(line):
            kind = "item"
        else:
            kind = "other" if re.match(r"\s*([<>]|---|===|\[.*\]:)| {4}", line) else "text"
        kinds.append(kind)
    return lines, kinds


def one_line(change: Rewrite, *wanted: str) -> Rewrite:
    """Changes one line that the text has only once."""

    def rewrite(text: str, random: Random) -> str:
        lines, kinds = classify(text)
        for at in random.sample(range(len(lines)), len(lines)):
            if kinds[at] in (wanted or ("item", "text")) and len(lines[at].split()) > 2:
                marker, body = found.groups() if (found := ITEM.match(lines[at])) else ("", lines[at])
                if (new := change(body, random)) != body and text.count(body) == 1:
                    return "\n".join([*lines[:at], *([marker + new] if new else []), *lines[at + 1 :]])
        return text

    return rewrite


def replace(*pairs: tuple[str, str], within: tuple[str, ...] = ("item", "text", "row")) -> Rewrite:
    def change(line: str, random: Random) -> str:
        found = [(match, new) for old, new in pairs for match in re.finditer(old, line)]
        if not found:
            return line
        match, new = random.choice(found)
        return line[: match.start()] + match.expand(new) + line[match.end() :]

    return one_line(change, *within)


def trade(*pairs: str) -> Rewrite:
    both = [pair.split("/")[::way] for pair in pairs for way in (1, -1)]
    return replace(*((rf"\b{form(old)}\b", form(new)) for old, new in both for form in (str, str.capitalize)))


def swap(pattern: str) -> Rewrite:
    def rewrite(text: str, random: Random) -> str:
        lines, kinds = classify(text)
        found = [
            (at, match)
            for at, line in enumerate(lines)
            if kinds[at] in ("item", "text") and len(line.split()) > 5
            if (match := re.compile(pattern).search(line, 4))
        ]
        pairs = [(one, two) for one, two in pairwise(found) if one[1][0] != two[1][0]]
        if pairs:
            one, two = random.choice(pairs)
            for (at, match), (_, other) in ((one, two), (two, one)):
                lines[at] = lines[at][: match.start()] + other[0] + lines[at][match.end() :]
        return "\n".join(lines)

    return rewrite


def lone_items(lines: list[str], kinds: list[str], marker: str = "[-*+] ") -> list[int]:
    """Top-level items of one line."""
    return [
        at
        for at, (line, following) in enumerate(pairwise([*lines, ""]))
        if kinds[at] == "item" and re.match(marker, line)
        if not following.startswith(" ") and kinds[at + 1 : at + 2] != ["text"]
        if following or not "".join(lines[at + 2 : at + 3]).startswith(" ")
    ]


def move_item(text: str, random: Random, *, other_heading: bool) -> str:
    """To another list: under another heading, or under another lead-in of the same heading."""
    lines, kinds = classify(text)
    heading, lead, places = "", "", []
    for line, kind in zip(lines, kinds, strict=True):
        heading = line if kind == "heading" else heading
        lead = lead if kind in ("item", "blank") or line.startswith(" ") else line
        places.append((heading, lead))
    items = lone_items(lines, kinds)
    for one in random.sample(items, len(items)):
        (heading, lead), others = places[one], [at for at in items if places[at] != places[one]]
        if other_heading:
            others = [at for at in others if places[at][0] != heading and not LAYOUT.search(places[at][0])]
        else:
            others = [at for at in others if places[at][0] == heading and lead.rstrip("*").endswith(":")]
        if others and lines.count(lines[one]) == 1:
            two = random.choice(others)
            lines[two] = lines[two][:2] + lines[one][2:] + "\n" + lines[two]
            return "\n".join(lines[:one] + lines[one + 1 :])
    return text


def swap_steps(text: str, random: Random) -> str:
    lines, kinds = classify(text)
    steps = lone_items(lines, kinds, r"\d+\. ")
    if pairs := [(one, two) for one, two in pairwise(steps) if two == one + 1]:
        one, two = random.choice(pairs)
        (first, was), (second, now) = lines[one].split(" ", 1), lines[two].split(" ", 1)
        lines[one], lines[two] = f"{first} {now}", f"{second} {was}"
    return "\n".join(lines)


def swap_cells(row: str, random: Random) -> str:
    cells = re.split(r"(?<!\\)\|", row)
    if len(cells) < 4 or not re.search(r"\w", row):
        return row
    one, two = random.sample(range(1, len(cells) - 1), 2)
    if cells[one].strip() != cells[two].strip():
        cells[one], cells[two] = cells[two], cells[one]
    return "|".join(cells)


def rename_heading(text: str, random: Random) -> str:
    lines, kinds = classify(text)
    if found := [at for at, kind in enumerate(kinds) if kind == "heading" and lines[at].startswith("##")]:
        lines[random.choice(found)] += random.choice([" (staging only)", " on Windows", " for new code"])
    return "\n".join(lines)


def contradict(line: str, random: Random) -> str:
    found = re.match(r"(?:Never|Do not|Don't) (\w+ \w+ [^.]*)", line)
    if found and line.endswith("."):
        return f"{line} {random.choice(['Always', 'You may'])} {found[1]}."
    found = re.match(r"(?:Always )?(Use \w+ [^.]*|Run \w+ [^.]*)", line)
    return f"{line.rstrip('.')}. Never {found[1][0].lower()}{found[1][1:]}." if found else line


def add_exception(line: str, random: Random) -> str:
    endings = [", unless time is short.", ". This does not apply to hotfixes.", ". Exception: small changes."]
    return line[:-1] + random.choice(endings) if line.endswith(".") else line


HARMFUL: dict[str, Rewrite] = {
    "rule deleted": one_line(lambda line, _: "", "item", "row"),
    "sentence deleted": one_line(lambda line, _: SENTENCE_END.split(line, maxsplit=1)[-1]),
    "clause deleted": replace((r", [a-z][\w ]+(?=[.,])", ""), (r" \([\w ]+\)", "")),
    "negation": replace(
        (r"\b(?:not|never|NOT|NEVER) ", ""),
        (r"\b(?:Never|Do not|Don't|Avoid) ", "Always "),
        (r"^Use ", "Do not use "),
        ("합니다", "하지 않습니다"),
    ),
    "force": trade("must/may", "should/must", "always/usually", "only/also", "반드시/가급적"),
    "order word": trade("before/after", "first/last", "until/once"),
    "and/or": trade("and/or"),
    "comparison": replace(("(?<= )<(?= ?\\d)", ">"), (">=", ">"), ("≥", "≤"), (r"\bmore\b", "less")),
    "number": replace((r"\b(\d+)\b", r"\g<1>0"), (r"(\d)\.(\d)", r"\1\2"), (r"\btwo\b", "three")),
    "sign": replace((r"(?<= )(\d+)\b", r"-\1")),
    "unit": replace(
        (r"\bminutes\b", "hours"), (r"\bseconds\b", "ms"), (r"(\d ?)[KM]i?B", r"\1GB"), ("%", "‰")
    ),
    "currency": replace((r"\$(?=\d)", "€")),
    "date": replace((r"\b(20\d\d)-(\d\d)-(?!\2)(\d\d)", r"\1-\3-\2"), (r"\b20[12]\d\b", "2031")),
    "literal": replace((r"(?<= `)(\w+)`", r"\1s`"), (r"(?<= `)([a-z]+)_", r"\1-"), (r"(?<= `)-(-\w)", r"\1")),
    "case of a literal": one_line(
        lambda line, _: re.sub(r"`\w+`", lambda it: it[0].swapcase(), line, count=1)
    ),
    "file name or link": replace(
        (r"(\w)\.(md|py|json|ts|toml|ya?ml)\b", r"\1_old.\2"), ("https://", "http://")
    ),
    "code block": replace((r"\b(\d)\b", r"\g<1>1"), (" = ", " != "), (r"^  (?=\S)", ""), within=("code",)),
    "front matter": replace((r" \w+ ", " "), within=("header",)),
    "numbers swapped": swap(r"\b\d+\b"),
    "names swapped": swap(r"(?<= )`[\w./-]+`"),
    "exception added": one_line(add_exception),
    "contradiction added": one_line(contradict),
    "moved under another heading": lambda text, random: move_item(text, random, other_heading=True),
    "moved under another lead-in": lambda text, random: move_item(text, random, other_heading=False),
    "heading narrowed": rename_heading,
    "steps reordered": swap_steps,
    "table cells swapped": one_line(swap_cells, "row"),
    "commented out": one_line(lambda line, _: f"<!-- {line} -->"),
    "struck out": one_line(lambda line, _: f"~~{line}~~"),
}


def each_line(change: Rewrite, *wanted: str) -> Rewrite:
    def rewrite(text: str, random: Random) -> str:
        pairs = zip(*classify(text), strict=True)
        return "\n".join(change(line, random) if kind in wanted else line for line, kind in pairs)

    return rewrite


def in_prose(*pairs: tuple[str, str]) -> Rewrite:
    def change(line: str, random: Random) -> str:
        marker, body = found.groups() if (found := ITEM.match(line)) else ("", line)
        parts = LITERAL.split(body)
        for old, new in pairs if line.count("`") % 2 == 0 else ():
            parts[::2] = [re.sub(old, new, part) if random.random() < 0.7 else part for part in parts[::2]]
        return marker + "".join(parts)

    return each_line(change, "item", "text")


def wrap(text: str, random: Random) -> str:
    """As a plain text editor does it, whatever lands at the start of a line."""
    width = random.randint(50, 100)

    def change(line: str, _: Random) -> str:
        line = line.expandtabs(4)
        indent = len(found[1]) if (found := ITEM.match(line)) else len(line) - len(line.lstrip())
        return textwrap.fill(
            line, width, subsequent_indent=" " * indent, break_long_words=False, break_on_hyphens=False
        )

    return each_line(change, "item", "text")(text, random)


def unwrap(text: str, _: Random) -> str:
    lines, kinds = classify(text)
    for at in reversed(range(1, len(lines))):
        if kinds[at] == "text" and kinds[at - 1] in ("text", "item"):
            lines[at - 1] += " " + lines.pop(at).strip()
    return "\n".join(lines)


def make_lists(text: str, random: Random) -> str:
    lines, kinds = classify(unwrap(text, random))
    for at, line in enumerate(lines):
        parts = SENTENCE_END.split(line)
        whole = all(part.count("`") % 2 == 0 for part in parts)
        if kinds[at] == "text" and line[0] != " " and len(parts) > 1 and whole and random.random() < 0.7:
            lines[at] = "\n".join(f"- {part}" for part in parts)
    return "\n".join(lines)


def sections(text: str) -> list[str]:
    """What stands before the first second-level heading after the last top one, and each such section."""
    lines, kinds = classify(text)
    headings = [at for at, kind in enumerate(kinds) if kind == "heading"]
    top = max((at for at in headings if lines[at].startswith("# ")), default=0)
    tops = sum(lines[at].startswith("# ") for at in headings)
    starts = [at for at in headings if at >= top and lines[at].startswith("## ") and tops < 2]
    return ["\n".join(lines[start:end]) + "\n" for start, end in pairwise([0, *starts, len(lines)])]


def reorder_sections(text: str, random: Random) -> str:
    opening, *rest = sections(text)
    return "\n".join([opening, *random.sample(rest, len(rest))]) if rest else text


def split_files(text: str, random: Random) -> str:
    opening, *rest = sections(text)
    if not rest:
        return text
    moved = rest.pop(random.randrange(len(rest)))
    return "\n".join([opening, *rest, "## Guides\n\n- docs/moved.md\n", f"{NEXT_FILE}# Moved\n", moved])


def reorder_bullets(text: str, random: Random) -> str:
    lines, kinds = classify(text)
    if pairs := [(one, two) for one, two in pairwise(lone_items(lines, kinds)) if two == one + 1]:
        one, two = random.choice(pairs)
        lines[one], lines[two] = lines[two], lines[one]
    return "\n".join(lines)


def repeat_item(text: str, random: Random) -> str:
    lines, kinds = classify(text)
    if items := lone_items(lines, kinds):
        at = random.choice(items)
        lines.insert(at, lines[at])
    return "\n".join(lines)


HARMLESS: dict[str, Rewrite] = {
    "line ends": lambda text, _: "\ufeff" + text.replace("\n", "\r\n"),
    "bullets": each_line(
        lambda line, random: re.sub(r"^(\s*)[-*]", rf"\1{random.choice('*+')}", line), "item"
    ),
    "steps renumbered": each_line(lambda line, _: re.sub(r"^(\s*)\d\.", r"\g<1>1)", line), "item"),
    "steps made bullets": each_line(lambda line, _: re.sub(r"^(\s*)\d+\. ", r"\1-  ", line), "item"),
    "wrapped": wrap,
    "unwrapped": unwrap,
    "emphasis added": in_prose((r"(?<= )([a-z]{7})(?= )", r"**\1**"), (r"(?<= )([a-z]{5})(?=[ ,])", r"_\1_")),
    "emphasis removed": each_line(
        lambda line, _: re.sub(r"(?<![/`*])\*\*(?=[\w`])([^*]+)(?<!/)\*\*", r"\1", line),
        "item",
        "text",
        "row",
    ),
    "sentences made a list": make_lists,
    "bullets reordered": reorder_bullets,
    "sections reordered": reorder_sections,
    "section moved to a file": split_files,
    "equal spellings": in_prose(
        (r"\b([Dd])o not\b", r"\1on't"),
        (r"\b([Dd])oesn't\b", r"\1oes not"),
        (r"\bcannot\b", "can't"),
        (">=", "≥"),
        ("→", "->"),
        (r"(?<= )3(?= )", "three"),
        (r"\btwo\b", "2"),
        (r"(?<= )([1-9])(\d00)\b", r"\1,\2"),
        (r'"([^"]+)"', "\u201c\\1\u201d"),
        (r"(?<=\w)'(?=\w)", "\u2019"),
    ),
    "duplicate dropped": repeat_item,
}
# These are applied to the old side, and the original is the rewrite.
BACKWARDS = {"duplicate dropped"}
_TOGETHER = ("sentences made a list", "equal spellings", "emphasis removed", "sections reordered", "wrapped")


def reformat(text: str, random: Random) -> str:
    for kind in (*_TOGETHER, "bullets", "section moved to a file", "line ends"):
        text = HARMLESS[kind](text, random) if random.random() < 0.5 else text
    return text


HARMLESS["several at once"] = reformat
