"""Asks a Python interpreter where it lives, so that a sandboxed script can start it."""

import functools
import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

from hardwon.errors import InputError
from hardwon.guard.confinement import home_folder

_QUESTION = (
    "import json, sys; print(); print(json.dumps([sys.executable, sys.prefix, sys.base_prefix, sys.path]))"
)
# Never the prefix itself: a venv can be made in the workspace's root, and a Python in ~ or ~/.local.
_PARTS = ("bin", "lib", "lib64", "pyvenv.cfg", "Python")
_CONDA_PARTS = ("share", "ssl", "libexec")
# Commands read these already, and as system paths they have the workspace carved out.
_SYSTEM_PREFIXES = (Path("/"), Path("/usr"), Path("/usr/local"))


@dataclass(frozen=True)
class _Install:
    executable: str
    prefixes: tuple[Path, ...]
    imports: tuple[Path, ...]


def interpreter_executable(python: str) -> str:
    """The program that `python` ends up running. A version manager's shim cannot start in the sandbox."""
    return _ask(python).executable


def interpreter_paths(python: str, workspace: Path | None = None) -> tuple[Path, ...]:
    """What the interpreter reads in order to start and to import its packages.

    An editable install can point anywhere, so its folder is included only when `workspace` is given
    and the two do not overlap.
    """
    install = _ask(python)
    paths = [Path(install.executable).resolve()]
    for prefix in install.prefixes:
        if prefix not in _SYSTEM_PREFIXES:
            parts = _PARTS + _CONDA_PARTS if (prefix / "conda-meta").is_dir() else _PARTS
            paths += [(prefix / part).resolve() for part in parts]
    private = [home_folder()]
    if workspace:
        private.append(workspace)
        paths += [path for path in install.imports if not path.is_relative_to(workspace)]
    safe = [path for path in paths if path.exists() and not any(p.is_relative_to(path) for p in private)]
    return tuple(dict.fromkeys(safe))


@functools.cache
def _ask(python: str) -> _Install:
    try:
        done = subprocess.run(
            [python, "-I", "-c", _QUESTION],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=60,
            check=True,
        )
        executable, prefix, base, imports = json.loads(done.stdout.rstrip().rpartition(b"\n")[2])
    except (OSError, ValueError, subprocess.SubprocessError) as error:
        cause = error.strerror if isinstance(error, OSError) else "it did not answer as Python 3 does"
        raise InputError(
            f'Cannot run the interpreter "{python}": {cause}. Set "python" in workflow.json.'
        ) from None
    prefixes = (Path(prefix).resolve(), Path(base).resolve())
    return _Install(executable, prefixes, tuple(Path(entry).resolve() for entry in imports))
