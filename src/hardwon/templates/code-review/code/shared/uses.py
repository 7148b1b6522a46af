"""Finds the lines elsewhere in the repository that name what a diff changes, by words alone."""

import os
import re
from pathlib import PurePosixPath

import repository
from repository import UnfitError, git

MOST_NAMES, LINES_A_NAME, LINE_CHARACTERS, ALL_CHARACTERS = 20, 8, 200, 3_000
_KEYWORDS = "def|class|function|func|fun|fn|sub|struct|interface|enum|trait|type|module"
_MODIFIERS = (
    r"(?:(?:export|default|pub(?:\(\w+\))?|public|private|protected|static|async|abstract|final)\s+)*"
)
_STATEMENTS = "if|else|for|while|switch|catch|return|try|do|with|match|new"
_DEFINITIONS = [
    re.compile(rf"\s*{_MODIFIERS}(?:{_KEYWORDS})\s+(?:\([^()]*\)\s*)?(?:self\.)?(\w+)"),
    # A constant or variable at the top level.
    re.compile(rf"{_MODIFIERS}(?:(?:const|let|var|val)\s+)?(\w+)\s*(?::[^=]+)?=(?!=)"),
    # A function or method with no keyword, as in C, Java and JavaScript's classes.
    re.compile(
        rf"\s*(?!(?:{_STATEMENTS})\b)(?:[\w<>\[\],:*&]+[ *&]+)*+(\w+)\([^;{{}}]*\)[^;={{}}()]*\{{\s*$"
    ),
]


def changed_names(old, start, end, added):
    """What the old lines from start to end define, and the definitions that hold the change."""
    names = [_defined(line) for line in old[start:end]]
    depth = min((_depth(line) for line in (*old[start:end], *added) if line.strip()), default=0)
    for line in reversed(old[:start]):
        if not depth:
            break
        # A closing bracket ends a long signature, whose name is further up.
        if line.strip() and _depth(line) < depth and line.strip()[0] not in ")]{":
            names.append(_defined(line))
            depth = _depth(line)
    return [name for name in names if name and not name.startswith("__")]


def module_name(path):
    file = PurePosixPath(path)
    return file.parent.name if file.stem in ("__init__", "index", "mod") else file.stem


def of(names, path, diff):
    """As "path:line: text", less the lines that the diff of `path` shows. Files of its kind come first."""
    shown = {(path, int(number[0])) for line in diff if (number := re.match(r"\d+", line))}
    lines, suffix = [], PurePosixPath(path).suffix
    for name in [name for name in dict.fromkeys(names) if name][:MOST_NAMES]:
        found = [one for one in _naming(name) if one[:2] not in shown]
        found.sort(key=lambda one: not one[0].endswith(suffix))
        shown |= {one[:2] for one in found[:LINES_A_NAME]}
        lines += [
            f"{file}:{number}: {text.strip()[:LINE_CHARACTERS]}"
            for file, number, text in found[:LINES_A_NAME]
        ]
        if len(found) > LINES_A_NAME:
            lines.append(f"({len(found) - LINES_A_NAME} more lines name {name})")
    text = "\n".join(lines)
    if len(text) > ALL_CHARACTERS:
        return text[:ALL_CHARACTERS].rpartition("\n")[0] + "\n(more are left out)"
    return text


def _naming(name):
    options = ("--untracked", "--no-color", "--no-column", "-I", "-z", "-n", "-w", "-F")
    # A file that the sandbox hides makes git complain, and go on.
    printed = git("grep", *options, "-e", name, passes=(0, 1)) or b""
    for path, number, text in re.findall(rb"([^\0]*)\0(\d+)\0([^\n]*)\n", printed):
        try:
            repository.locate(file := os.fsdecode(path))
        except UnfitError:
            continue
        yield file, int(number), text.decode(errors="replace").replace("\0", "")


def _defined(line):
    found = (pattern.match(line[:LINE_CHARACTERS]) for pattern in _DEFINITIONS)
    return next((one[1] for one in found if one), None)


def _depth(line):
    return len(line) - len(line.lstrip())
