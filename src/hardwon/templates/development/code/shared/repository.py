"""Reads the git repository in REPO. Every file name goes through `locate`, which keeps it inside."""

import codecs
import os
import re
import subprocess
import sys
from pathlib import Path, PurePosixPath

import step

ROOT = step.path_in("REPO")
MAX_FILE_BYTES = 500_000
_REGISTRY = Path(os.environ.get("REGISTRY_DIR", ROOT / ".memory/knowledge"))
_MARKS = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_QUOTED = 3_000


class UnfitError(Exception):
    """Why a file cannot be worked on."""


def git(*arguments, folder=ROOT, passes=(0,)):
    """What git printed, or None if it ends with a code in `passes` other than 0."""
    command = ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", "-C", folder, *arguments]
    environment = os.environ | {"GIT_CEILING_DIRECTORIES": str(folder.parent)}
    try:
        done = subprocess.run(command, capture_output=True, env=environment)
    except FileNotFoundError:
        sys.exit("This workflow needs git, which is not on PATH.")
    if done.returncode not in passes:
        sys.exit(f"git {arguments[0]} failed in {folder}: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout or (None if done.returncode else b"")


def require():
    """Ends the step unless REPO is a repository that this workflow can work on."""
    if not (ROOT / ".git").exists():
        fault = "is not the top folder of a git repository" if ROOT.exists() else "does not exist"
        sys.exit(f"REPO, {ROOT}, {fault}. Set it in variables/variables.json, or with --var REPO=PATH.")
    if step.WORKSPACE.is_relative_to(ROOT):
        sys.exit(f"This workspace lies inside REPO, {ROOT}. Move it out.")
    if not git("rev-parse", "--git-dir", passes=(0, 128)) and (ROOT / ".git").is_file():
        sys.exit(
            f"{ROOT} is a linked worktree or a submodule. Add its main repository's .git folder to each"
            " script's read_paths in planning/step_config.json."
        )


def names(*options):
    """From `git ls-files`, less what is ignored and the registry."""
    listed = git("ls-files", "-z", "--exclude-standard", *options).split(b"\0")[:-1]
    return [name for name in dict.fromkeys(map(os.fsdecode, listed)) if not in_registry(name)]


def in_registry(name):
    return Path(str(ROOT / name).casefold()).is_relative_to(str(_REGISTRY).casefold())


def shown(name):
    return name if name.isprintable() else ascii(name)


def tidy(name):
    """A name as git writes it. People and models add "./", or give the whole path."""
    return str(PurePosixPath(name.removeprefix(f"{ROOT}/")))


def locate(name):
    parts = PurePosixPath(name).parts
    if not name.isprintable():
        raise UnfitError("its name holds control characters, or is not UTF-8")
    if not parts or name.startswith("/") or ".." in parts:
        raise UnfitError("it is not a path inside the repository")
    if len(name) > 500 or any(len(part.encode()) > 255 for part in parts):
        raise UnfitError("its name is too long")
    if ".git" in map(str.casefold, parts) or in_registry(name):
        raise UnfitError("it belongs to git or to the registry")
    if re.fullmatch(r"\.env([.-].*)?", parts[-1], re.IGNORECASE):
        raise UnfitError("it may hold secrets")
    if os.path.realpath(ROOT / name) != str(ROOT / name):
        raise UnfitError("it is a symbolic link, or lies behind one")
    return ROOT / name


def content(name):
    """The file's bytes, or None if there is no such file."""
    path = locate(name)
    try:
        if path.exists() and not path.is_file():
            raise UnfitError("it is a folder, a submodule or a device")
        check_size(path.stat().st_size)
        return path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise UnfitError(f"it cannot be read ({error.strerror})") from None


def check_size(size):
    if size > MAX_FILE_BYTES:
        raise UnfitError(f"it has {size:,} bytes, over the limit of {MAX_FILE_BYTES:,}")


def decode(data):
    """The text, with its mark and line ends, and the encoding that gives the same bytes back."""
    for encoding in [_MARKS[data[:2]]] if data[:2] in _MARKS else ["utf-8", "cp1252"]:
        try:
            if "\0" not in (text := data.decode(encoding)):
                return text, encoding
        except UnicodeDecodeError:
            continue
    raise UnfitError("it is binary")


def plain(data):
    return re.sub(r"\r\n?", "\n", decode(data)[0].removeprefix("\ufeff"))


def run_tests():
    """Whether TEST passed, and the end of what it printed."""
    seconds = step.number("TEST_SECONDS")
    with (step.FOLDER / "test.log").open("w+b") as log:
        # Hardwon ends whatever it leaves running, with the step.
        command = subprocess.Popen(step.variable("TEST"), shell=True, cwd=ROOT, stdout=log, stderr=log)
        try:
            ending = f"ended with exit code {command.wait(seconds)}"
        except subprocess.TimeoutExpired:
            command.kill()
            ending = f"was stopped after {seconds} seconds (TEST_SECONDS)"
        log.seek(max(0, log.seek(0, os.SEEK_END) - _QUOTED))
        told = f"The test command {ending}.\n{log.read(_QUOTED).decode(errors='replace')}".strip()
    if command.returncode in (126, 127):
        sys.exit(f"TEST could not be started. A program outside the repository may need read_paths.\n{told}")
    return command.returncode == 0, told
