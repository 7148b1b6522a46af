"""Says whether this machine, and a workspace on it, are ready to run."""

import math
import os
import platform
import shutil
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from hardwon.errors import HardwonError
from hardwon.guard.sandbox import sandbox_problem
from hardwon.machine import cache_folder
from hardwon.models.download_notice import GB_CONVERTED, GB_TO_DOWNLOAD, download_notice
from hardwon.models.names import DEFAULT_MODEL, PROVIDERS, check_name, is_cached, missing_setting
from hardwon.plan.settings import Settings, environment
from hardwon.plan.workflow import load
from hardwon.workspace import Workspace

_GB_TO_CONVERT = math.ceil(GB_TO_DOWNLOAD + GB_CONVERTED)


def examine(workspace: Workspace | None, model: str | None = None) -> list[dict[str, str]]:
    """Findings, each with a status of "ok", "warning" or "error". Only a `model` is downloaded or called."""
    if model:
        check_name(model)
    findings = [
        *_machine(workspace.root if workspace else None),
        *(_workspace(workspace) if workspace else ()),
        *(_model(model, workspace.root if workspace else None) if model else ()),
    ]
    return [dict(zip(("name", "status", "detail"), finding, strict=True)) for finding in findings]


def _machine(root: Path | None) -> Iterator[tuple[str, str, str]]:
    yield (
        "python",
        "ok",
        f"{platform.python_version()} on {platform.system()}, SQLite {sqlite3.sqlite_version}",
    )
    problem = sandbox_problem()
    yield "sandbox", "warning" if problem else "ok", problem or "a test command was held to its grant"
    cache = cache_folder()
    free = (
        shutil.disk_usage(next(folder for folder in (cache, *cache.parents) if folder.exists())).free / 2**30
    )
    if is_cached(DEFAULT_MODEL):
        yield "embedded model", "ok", f"{DEFAULT_MODEL} is ready in {cache}"
    else:
        detail = " ".join([*download_notice(), f"{free:.0f} GB are free."])
        yield "embedded model", "ok" if free > _GB_TO_CONVERT else "warning", detail
    environ = environment(root)
    ready = [
        name
        for name, kind in PROVIDERS.items()
        if (kind.needs_key or kind.place_variables or environ.get(kind.url_variable))
        and not missing_setting(f"{name}:any", environ)
    ]
    yield (
        "providers",
        "ok",
        f"set up: {', '.join(ready)}" if ready else "none set up; the embedded model needs no key",
    )


def _model(model: str, root: Path | None) -> Iterator[tuple[str, str, str]]:
    from hardwon.agent.probe import Probe

    os.environ.update(environment(root))
    try:
        settings = load(root).settings if root else Settings()
    except HardwonError:
        # The workflow's own finding says what is wrong with it.
        settings = Settings()
    yield from Probe(model, settings.stated(model)).findings()


def _workspace(workspace: Workspace) -> Iterator[tuple[str, str, str]]:
    found = workspace.check()
    yield from (("workflow", "error", line) for line in found["errors"])
    yield from (("workflow", "warning", line) for line in found["warnings"])
    if found["ok"]:
        yield "workflow", "ok", f"{workspace.root} passes `hardwon check`"
    try:
        stalled = [run["run_id"] for run in workspace.runs() if run["status"] == "interrupted"]
    except HardwonError as error:
        yield "database", "error", str(error)
        return
    yield "database", "ok", "opens, at the current format"
    yield from (("runs", "warning", f"{run} was interrupted: `hardwon resume {run}`") for run in stalled)
