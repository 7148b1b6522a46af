"""Checks the model's edits, and makes all of them or none. The files as they were stay in a/."""

import ast
import difflib
import json
import re
import sys
from contextlib import suppress

import repository
import step
from repository import UnfitError

PARSERS = {"py": ast.parse, "json": json.loads}
PATCH = step.FOLDER / "changes.patch"
SHOWN_OF_A_PATCH = 12_000


def places(old, text):
    """Where `old` is. Failing that, where it is but for blank lines and trailing spaces."""
    exact = r"\r?\n".join(map(re.escape, old.split("\n")))
    loose = r"(?:[ \t]*\r?\n)+".join(map(re.escape, re.split(r"(?:[ \t]*\n)+", old)))
    return list(re.finditer(exact, text)) or list(re.finditer(loose, text))


def miscopied_line(old, text):
    """The line that was probably meant. Shown only its own wrong copy, a model makes the same one again."""
    lines = text.splitlines()
    for copied in old.split("\n"):
        if copied not in lines and (close := difflib.get_close_matches(copied, lines, n=1, cutoff=0.8)):
            return close[0]
    return None


def edited(data, edits):
    """The file's encoding, and every line end outside the edits, stay as they are."""
    text, encoding = repository.decode(data)
    line_end = "\r\n" if 2 * text.count("\r\n") > text.count("\n") else "\n"
    for edit in edits:
        old, new = (edit[side].replace("\r\n", "\n") for side in ("old", "new"))
        new = new.replace("\n", line_end)
        if not old:
            content = text.strip("\ufeff")
            if content and not content.endswith("\n"):
                text += line_end
            text += new
            continue
        found = places(old, text)
        if not found and (meant := miscopied_line(old, text)):
            raise UnfitError(f'"old" is not an exact copy. The file has the line {meant[:200]!r}')
        if len(found) != 1:
            raise UnfitError(f'"old" must be in the file once, but {old[:80]!r} is there {len(found)} times')
        text = text[: found[0].start()] + new + text[found[0].end() :]
    try:
        return text.encode(encoding)
    except UnicodeEncodeError:
        raise UnfitError(f"the new text cannot be written in the file's encoding, {encoding}") from None


def syntax_fault(name, data):
    try:
        PARSERS.get(name.rpartition(".")[2], str)(repository.plain(data))
    except (SyntaxError, ValueError, RecursionError) as error:
        return str(error).replace("<unknown>, ", "")
    return None


def change(name, edits, seen):
    """The file's bytes before, None for a new file, and after."""
    before = repository.content(name)
    if before and name not in seen:
        raise UnfitError("it exists, and is not among the files that were read")
    if before is None and repository.git("check-ignore", "--", f"./{name}", passes=(0, 1, 128)):
        raise UnfitError("git ignores it")
    after = edited(before or b"", edits)
    if (fault := syntax_fault(name, after)) and not (before and syntax_fault(name, before)):
        raise UnfitError(f"the edits would break its syntax: {fault}")
    return before, after


def put(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)


def save_patch(changes):
    """It covers every attempt of this run."""
    for side in "ab":
        (step.FOLDER / side).mkdir(exist_ok=True)
    for name, (before, after) in changes.items():
        if before is not None and not (step.FOLDER / "b" / name).exists():
            put(step.FOLDER / "a" / name, before)
        put(step.FOLDER / "b" / name, after)
    options = ["--no-index", "--no-prefix", "--no-renames", "--binary"]
    PATCH.write_bytes(repository.git("diff", *options, "a", "b", folder=step.FOLDER, passes=(0, 1)))


def write(changes):
    done = []
    for name in changes:
        try:
            done.append(name)
            put(repository.ROOT / name, changes[name][1])
        except OSError as error:
            for one in done:
                path, before = repository.ROOT / one, changes[one][0]
                with suppress(OSError):
                    if before is None:
                        path.unlink()
                    else:
                        path.write_bytes(before)
            sys.exit(
                f"{name} cannot be written ({error.strerror}), so none of these edits was made."
                " Mend that, then resume the run."
            )


def main():
    given, answer, earlier = (step.output_of(name) for name in ("read", "edit", "apply"))
    seen, by_file, changes, faults = {file["path"] for file in given["files"]}, {}, {}, []
    for edit in answer["edits"]:
        by_file.setdefault(repository.tidy(edit["path"]), []).append(edit)
    for name, edits in by_file.items():
        try:
            if any(other.startswith(f"{name}/") for other in by_file):
                raise UnfitError("another edit takes it for a folder")
            changes[name] = change(name, edits, seen)
        except UnfitError as error:
            faults.append(f"{repository.shown(name)}: {error}.")
    changes = {} if faults else {name: sides for name, sides in changes.items() if sides[0] != sides[1]}
    save_patch(changes)
    if not step.is_test():
        write(changes)
    patch = PATCH.read_bytes().decode(errors="replace")
    if len(patch) > SHOWN_OF_A_PATCH:
        patch = patch[:SHOWN_OF_A_PATCH] + "\n(cut)"
    step.give(
        request=given["request"],
        summary=answer["summary"],
        changed=sorted({*changes, *(earlier["changed"] if earlier else ())}),
        patch=patch,
        faults=faults,
    )


main()
