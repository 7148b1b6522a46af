"""Reads the files that the request concerns, as they are now."""

import sys

import repository
import step

start, chosen, tried = (step.output_of(name) for name in ("start", "choose", "test"))
required, room = start.get("required", []), step.number("MAX_CHARACTERS") - len(start["request"])
named = [*required, *(chosen or start)["files"], *(tried["changed"] if tried else ())]
known = set(repository.names("--cached", "--others"))
files, left_out = [], {}
if room < 0:
    sys.exit(f"The request has {len(start['request']):,} characters, which is over MAX_CHARACTERS.")
for name in dict.fromkeys(map(repository.tidy, named)):
    try:
        data = repository.content(name)
        if data is None and not step.variable("ATTEMPTS"):
            # Only a workflow that edits can have a use for a file that is not there yet.
            raise repository.UnfitError("there is no such file")
        if data is not None and name not in known and name not in required:
            raise repository.UnfitError("git ignores it, or it belongs to another repository")
        text = repository.plain(data or b"")
        if len(text) > room:
            raise repository.UnfitError(f"its {len(text):,} characters would pass MAX_CHARACTERS")
        room -= len(text)
        files.append({"path": name, "text": text} if data is not None else {"path": name, "is_new": True})
    except repository.UnfitError as error:
        if name in required:
            sys.exit(f"FILES names {repository.shown(name)}, but {error}.")
        left_out[repository.shown(name)] = str(error)
if left_out and not files and not chosen:
    sys.exit("No file can be read. " + " ".join(f"{name}: {why}." for name, why in left_out.items()))
more = {"left_out": left_out, "last_attempt": tried and tried["failure"]}
step.give(request=start["request"], files=files, **{name: value for name, value in more.items() if value})
