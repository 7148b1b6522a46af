"""Runs a step's script or shell command in the sandbox, with the environment that its grant gives."""

import os
import re
import shutil
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from hardwon.agent import outputs
from hardwon.agent.task import Task
from hardwon.errors import InputError
from hardwon.guard import nofollow
from hardwon.guard.grant import Grant
from hardwon.guard.interpreter import interpreter_paths
from hardwon.guard.quota import Quota
from hardwon.guard.sandbox import CommandResult, run_command
from hardwon.plan.steps import Step
from hardwon.plan.workflow import Workflow, variable_form
from hardwon.secrecy import redacted
from hardwon.secret_files import is_secret_entry
from hardwon.tables import copies
from hardwon.text.json_schema import text_of


def python_of(workflow: Workflow) -> str:
    """The scripts' interpreter: a name on PATH, or a path from the workspace."""
    named = workflow.settings.python
    if named is None:
        return sys.executable
    found = shutil.which(str(workflow.root / os.path.expanduser(named)) if "/" in named else named)
    if not found:
        raise InputError(f'workflow.json: the "python" interpreter {named} was not found.')
    return found


def run(task: Task[Step], argv: Sequence[str], seconds: float) -> CommandResult:
    workflow, grant = task.run.workflow, task.grant
    if "db" in grant.stores:
        copies.refresh(task.run.ledger, workflow.tables)
    _make_writable_places(task)
    with tempfile.TemporaryDirectory(prefix="hardwon-", ignore_cleanup_errors=True) as made:
        private, home = Path(made).resolve(), Path(made, "home").resolve()
        home.mkdir()
        read = (private, *grant.files.read, *interpreter_paths(python_of(workflow), workflow.root))
        files = replace(
            grant.files, read=read, write=(*grant.files.write, home), own=(*grant.files.own, home)
        )
        limits = workflow.settings.limits
        quota = Quota(limits.memory_mb, limits.processes, limits.disk_mb)
        env = _environment(task, home, private)
        with copies.kept_in_place(workflow.root):
            confinement = None if workflow.settings.sandbox == "off" else files
            done = run_command(
                argv,
                confinement=confinement,
                cwd=grant.folder,
                env=env,
                seconds=seconds,
                quota=quota,
                stop=task.run.stop,
            )
    return replace(done, output=redacted(done.output))


def _environment(task: Task[Step], home: Path, private: Path) -> dict[str, str]:
    root, grant = task.run.workflow.root, task.grant
    env = {
        name: value
        for name, value in os.environ.items()
        if re.fullmatch("PATH|LANG|LANGUAGE|LC_[A-Z]+", name)
    }
    env |= {f"VAR_{name}": text_of(value) for name, value in task.plan.values.items()}
    env |= {f"SECRET_{name}": task.run.environ[name] for name in grant.secrets if name in task.run.environ}
    for step in outputs.as_inputs(task, task.step.inputs):
        env[f"INPUT_{variable_form(step)}"] = str(task.input_from(step))
    redirected = {path: grant.written_at(path) for path in grant.write_paths if grant.scratch}
    redirected |= _copies_of_guides(grant, private / "guides")
    if os.path.exists("/etc/gitconfig"):
        # Git gives up when that file is there and cannot be read.
        env["GIT_CONFIG_NOSYSTEM"] = "1"
    for prefix, folder in task.plan.places.shared.items():
        env[f"{prefix.rstrip(':').upper()}_DIR"] = str(folder)
    return env | {
        "STEP_OUTPUT_DIR": str(grant.folder),
        "WORKSPACE_DIR": str(_view(grant, root, private / "workspace", redirected) if redirected else root),
        "PYTHONPATH": str(root / "code/shared"),
        "HOME": str(home),
        "TMPDIR": str(home),
    }


def _make_writable_places(task: Task[Step]) -> None:
    """The kernel can grant only what exists. A new path with a suffix is taken for a file."""
    grant = task.grant
    nofollow.make_folder(grant.folder)
    for path, named in zip(grant.write_paths, task.config.write_paths, strict=True):
        target = grant.written_at(path)
        if os.path.lexists(target):
            continue
        if path.is_file() or (not path.exists() and path.suffix and not named.endswith("/")):
            nofollow.write_bytes(target, path.read_bytes() if path.exists() else b"")
            continue
        nofollow.make_folder(target)
        if target != path and path.is_dir() and path.is_relative_to(task.run.workflow.root):
            shutil.copytree(path, target, symlinks=True, ignore=_secret_names, dirs_exist_ok=True)


def _secret_names(folder: str, names: list[str]) -> list[str]:
    return [name for name in names if is_secret_entry(os.path.join(folder, name))]


def _copies_of_guides(grant: Grant, folder: Path) -> dict[Path, Path]:
    """The kernel grants a lone file by inode, and a curator may replace it while the command runs."""
    root, contents = grant.files.workspace, {}
    for guide in (guide for guide in grant.guides if guide.file.is_relative_to(root)):
        path = guide.file
        if not guide.refusal and path.is_file() and not grant.files.may_read(path.parent):
            contents[path] = path.read_bytes()
        contents |= {root / name: text.encode() for name, text in guide.drafts.items()}
    made = {path: folder / str(number) for number, path in enumerate(contents)}
    for path, copy in made.items():
        nofollow.write_bytes(copy, contents[path])
    return made


def _view(grant: Grant, real: Path, view: Path, redirected: Mapping[Path, Path]) -> Path:
    """A folder of links to what the step may see of the workspace, with some paths redirected."""
    view.mkdir()
    inside = {path.relative_to(real).parts[0] for path in redirected if real in path.parents}
    seen = [
        name for name in (os.listdir(real) if real.is_dir() else ()) if grant.leads_somewhere(real / name)
    ]
    for name in inside.union(seen):
        if name in inside and real / name not in redirected:
            _view(grant, real / name, view / name, redirected)
        else:
            (view / name).symlink_to(redirected.get(real / name, real / name))
    return view
