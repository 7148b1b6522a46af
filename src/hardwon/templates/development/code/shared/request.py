"""The first step's output: what is asked, and either the files that it concerns or those to choose from."""

import os
import re
import sys

import repository
import step

_MOST_LISTED = 400


def begin(request, files=()):
    """FILES adds to `files`. It has a name a line, or names between commas."""
    named = step.variable("FILES")
    is_one = os.path.isfile(repository.ROOT / named)
    given = [name.strip() for name in ([named] if is_one else re.split("[\n,]", named)) if name.strip()]
    given = [repository.tidy(name) for name in given]
    if given or files:
        return step.give(next="read", request=request, files=[*files], required=given)
    words = _words(request)
    names = [name for name in repository.names("--cached", "--others") if name.isprintable()]
    names.sort(key=lambda name: (name not in request, -len(_words(name) & words), name.count("/")))
    more = {"not_listed": len(names) - _MOST_LISTED} if names[_MOST_LISTED:] else {}
    return step.give(next="choose", request=request, repository=sorted(names[:_MOST_LISTED]), **more)


def document(variable, published):
    """The text of the file in a variable, or of what the workspace in it has published. None for "none"."""
    if step.variable(variable) == "none":
        return None
    path = step.path_in(variable)
    path = path / "out" / published if path.is_dir() else path
    try:
        if not path.is_file():
            raise repository.UnfitError("there is no such file. Name one, or a workspace that has been run")
        repository.check_size(path.stat().st_size)
        return repository.plain(path.read_bytes()).strip() or sys.exit(f"{variable}, {path}, is empty.")
    except (repository.UnfitError, OSError) as error:
        sys.exit(f"{variable}, {path}, cannot be used: {error}.")


def _words(text):
    return set(re.findall(r"[^\W_]{3,}", text.casefold()))
