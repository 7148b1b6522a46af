"""The sources on disk that a schedule can watch, and a mark of their present state."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from hardwon.errors import InputError
from hardwon.guard.paths import readable_path, writable_path
from hardwon.layout import STORES
from hardwon.plan.fetch import is_address
from hardwon.plan.steps import STDIN, AgentStep
from hardwon.plan.workflow import Plan, Workflow, fingerprint
from hardwon.sources.documents.listing import Folder


def watched_sources(plan: Plan) -> Iterator[str]:
    """Not those that the workflow itself writes, or each run would start the next."""
    for step in plan.steps.values():
        source = step.for_each.source if isinstance(step, AgentStep) and step.for_each else None
        if not source or source == STDIN or source in plan.steps or plan.table(source) or is_address(source):
            continue
        if not any(map(readable_path(plan, source).is_relative_to, _written(plan))):
            yield source


def state_of_sources(workflow: Workflow, groups: list[str]) -> str | None:
    """It changes when any of their files does. None while there is no file."""
    files: set[tuple[str, int, int]] = set()
    for plan in (workflow.plan(group, {}) for group in workflow.groups(groups)):
        written = _written(plan)
        for source in watched_sources(plan):
            # A source that is away, as a file is while some programs save it, has no files.
            with suppress(InputError, OSError):
                if folder := Folder.of(plan, source):
                    listed = (
                        one
                        for one in folder.listing().files
                        if not any(map(one.path.is_relative_to, written))
                    )
                    files |= {(one.name, one.size, one.modified) for one in listed}
                else:
                    status = readable_path(plan, source).stat()
                    files.add((source, status.st_size, status.st_mtime_ns))
    return fingerprint(sorted(files)) if files else None


def _written(plan: Plan) -> list[Path]:
    named = (writable_path(plan, text) for config in plan.configs.values() for text in config.write_paths)
    return [*named, *(plan.workflow.root / name for name in (*STORES, "runs"))]
