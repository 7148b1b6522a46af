"""Rewrites the lines that a Markdown parser would take otherwise than their writer meant them."""

import re

from hardwon.no_loss import cues

# Opens the text of a heading that stands for a tag.
TAG = "\x01"
_TAG = re.compile(r"[ \t]*<(/?)([A-Za-z][\w-]*)(?: [^<>]*)?>[ \t]*")
_BULLET = re.compile("^([ \t]*)[•◦▪‣●](?=[ \t])")
_BOLD_NUMBER = re.compile(r"^([ \t]*)(?:\*\*(\d+[.)])\*\* |(\*\*|__)(\d+[.)]) )")
_ITEM = re.compile(r"( *)((?:[-*+]|\d+[.)]) {1,4})(?=\S)")
_BLOCK_MARK = re.compile(r"^([ \t]*)(?=[-*+>#]|\d+[.)] )")
_MORE_THAN = re.compile(r"^([ \t]*(?:(?:[-*+]|\d+[.)]) +)?)(?=>=|> ?[$€£¥]?\d(?!\d*[.)] ))")


def repaired(lines: list[str]) -> list[str]:
    """Each line keeps its number."""
    lines = [_BOLD_NUMBER.sub(r"\1\2\4 \3", _BULLET.sub(r"\1-", line)) for line in lines]
    _keep_code_spans_whole(lines)
    _keep_signs(lines)
    _nest_items(lines)
    _separate_tags(lines)
    return lines


def _keep_code_spans_whole(lines: list[str]) -> None:
    """Wrapping may put the ">" of `a > b` at the start of a line."""
    opened = False
    for at, line in enumerate(lines):
        odd = line.count("`") % 2 == 1 and "```" not in line
        if opened and odd:
            lines[at] = _BLOCK_MARK.sub("\\1\u200b", line)
        opened = odd and not opened


def _keep_signs(lines: list[str]) -> None:
    """The ">" of "- > 4 retries" is no quotation mark, unless a line beside it is quoted too."""
    quoted = [False, *(line.lstrip().startswith(">") and not _MORE_THAN.match(line) for line in lines), False]
    for at, line in enumerate(lines):
        if not quoted[at] and not quoted[at + 2]:
            lines[at] = _MORE_THAN.sub("\\1\u200b", line)


def _nest_items(lines: list[str]) -> None:
    """An item that is indented more than the one above is its child, by however much."""
    # For each open item: its indent as written, its indent now, and where its text starts now.
    above: list[tuple[int, int, int]] = []
    for at, line in enumerate(lines):
        if not (item := _ITEM.match(line)):
            above = above if line[:1] in " \t" else []
            continue
        written = indent = len(item[1])
        while above and above[-1][0] + 2 > written:
            was, now, _ = above.pop()
            indent = now if was == written else indent
        if above and not 0 <= indent - above[-1][2] < 4:
            indent = above[-1][2]
        above.append((written, indent, indent + len(item[2])))
        lines[at] = " " * indent + line[written:]


def _separate_tags(lines: list[str]) -> None:
    """A paired tag on a line of its own becomes a heading, so that it ends the block before it."""
    opened: dict[str, list[int]] = {}
    for at, line in enumerate(lines):
        if not (tag := _TAG.fullmatch(line)):
            continue
        if " " not in line.strip() and cues.role(tag[2]) == "":
            lines[at] = line.replace(line.strip(), "***")
        elif not tag[1]:
            opened.setdefault(tag[2], []).append(at)
        elif opened.get(tag[2]):
            for paired in (opened[tag[2]].pop(), at):
                lines[paired] = lines[paired].replace("<", f"###### {TAG}<", 1)
