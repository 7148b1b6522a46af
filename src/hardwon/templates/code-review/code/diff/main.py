"""Gives what the working tree has changed since BASE, new files included, in parts that fit a prompt."""

import difflib
import os
import sys

import repository
import step
import uses
from repository import UnfitError, git

PART_CHARACTERS, LONGEST_LINE, CONTEXT_LINES = 10_000, 2_000, 10


def base():
    """Where this branch left BASE. Before the first commit, the empty tree."""
    named = step.variable("BASE") or "HEAD"
    verify = ("rev-parse", "--verify", "--quiet", "--end-of-options")
    if named == "HEAD" and not git(*verify, "HEAD", passes=(0, 1)):
        return git("hash-object", "-t", "tree", os.devnull).decode().strip()
    commit = git(*verify, f"{named}^{{commit}}", passes=(0, 1, 128))
    if not commit or not commit.strip().isalnum():
        sys.exit(f'BASE, "{named}", is not a branch, tag or commit of {repository.ROOT}.')
    shared = git("merge-base", commit.strip(), "HEAD", passes=(0, 1))
    return shared.decode().strip() if shared else sys.exit(f'BASE, "{named}", shares no history with HEAD.')


def changed_files(since):
    """By name: its blob in the base, a remark, and any former name. Some may prove unchanged."""
    found = dict.fromkeys(repository.names("--others"), (None, "", None))
    words = iter(map(os.fsdecode, git("diff-index", "-z", "-M", since, "--").split(b"\0")[:-1]))
    for record in words:
        old_mode, new_mode, blob, _, status = record[1:].split()
        name, remarks, former = next(words), [], None
        if status.startswith("R"):
            remarks.append(f"renamed from {repository.shown(name)}")
            former, name = name, next(words)
        if old_mode != new_mode and int(old_mode) and int(new_mode):
            remarks.append(f"mode changed from {old_mode} to {new_mode}")
        if not repository.in_registry(name):
            found[name] = (blob if old_mode.startswith("100") else None, ", ".join(remarks), former)
    return found


def lines_of(name, blob, remark, former):
    """The diff, each line after its number in the new file, and the names whose meaning it may change."""
    after = repository.content(name)
    if blob:
        repository.check_size(int(git("cat-file", "-s", blob)))
    before = git("cat-file", "blob", blob) if blob else None
    if before == after and not remark:
        return [], []
    texts = (repository.plain(data or b"") for data in (before, after))
    old, new = (text.removesuffix("\n").split("\n") if text else [] for text in texts)
    lines, names = [], []
    for group in difflib.SequenceMatcher(None, old, new).get_grouped_opcodes(CONTEXT_LINES):
        if lines:
            lines.append("...")
        for kind, old_start, old_end, start, end in group:
            names += uses.changed_names(old, old_start, old_end, new[start:end]) if kind != "equal" else []
            lines += [f"- {line}" for line in old[old_start:old_end] if kind != "equal"]
            lines += [f"{n + 1}{' ' if kind == 'equal' else '+'} {new[n]}" for n in range(start, end)]
    # Those who import a file that is gone are broken, though no line of theirs or of its has changed.
    gone = name if after is None else former
    names = [uses.module_name(gone), *names] if gone else names
    if not lines and not (former and uses.of(names, name, [])):
        detail = f" ({remark})" if remark else ""
        raise UnfitError(f"no line of it has changed{detail}")
    if max(map(len, lines), default=0) > LONGEST_LINE:
        raise UnfitError(f"it has a line of over {LONGEST_LINE:,} characters, as generated files do")
    if after is None:
        remark = "deleted"
    elif before is None:
        remark = "new file"
    return [f"({remark})", *lines] if remark else lines, names


def in_parts(lines):
    parts = []
    for line in lines:
        if not parts or len(parts[-1]) + len(line) > PART_CHARACTERS:
            parts.append("")
        parts[-1] += f"{line}\n"
    return parts


repository.require()
since, most, changes, left_out = base(), step.number("MAX_PARTS"), [], {}
for name, found in sorted(changed_files(since).items()):
    try:
        lines, names = lines_of(name, *found)
        used = uses.of(names, name, lines)
        changes += [
            {"path": name, "part": n, "diff": part, "uses": used}
            for n, part in enumerate(in_parts(lines), start=1)
        ]
    except UnfitError as error:
        left_out[repository.shown(name)] = str(error)
    if len(changes) > most:
        sys.exit(f"The diff has over {most} parts, at {name}. Choose a nearer BASE, or raise MAX_PARTS.")
step.give(
    next="correctness" if changes else "nothing-to-review", base=since, changes=changes, left_out=left_out
)
