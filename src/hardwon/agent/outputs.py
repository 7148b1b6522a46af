"""The outputs of other steps as a task is handed them, and the files that it leaves in the run's folder."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from pydantic_core import PydanticSerializationError, to_json

from hardwon.agent.task import Task
from hardwon.guard import nofollow
from hardwon.ledger import outcomes
from hardwon.ledger.spool import Spool, in_pages
from hardwon.plan.steps import Step


def of_steps(connection: sa.Connection, task: Task[Step], steps: list[str]) -> dict[str, Any]:
    """The latest output of each step that has one. A run of a single step looks in earlier runs."""
    return outcomes.outputs(
        connection, None if task.run.options.step else task.run.id, task.plan.group, steps
    )


def as_inputs(task: Task[Step], steps: list[str]) -> dict[str, Any]:
    """Those outputs, each also in its file in this run's folder."""
    if not steps:
        return {}
    with task.run.ledger.database.read() as connection:
        found = of_steps(connection, task, steps)
    for step, output in found.items():
        if step == task.step.id or not task.input_from(step).exists():
            write_output(task.input_from(step), output)
    return found


def write_output(path: Path, output: Any) -> None:
    if isinstance(output, list | Spool):
        nofollow.write_bytes(path, _list_in_parts(output))
    elif path.suffix.lower() != ".json" and isinstance(output, str | None):
        nofollow.write_bytes(path, (output or "").encode())
    else:
        nofollow.write_bytes(path, json_bytes(output))


def _list_in_parts(values: Iterable[Any]) -> Iterator[bytes]:
    """What `json_bytes` would give, made a page at a time."""
    before, ending = b"[\n", b"[]\n"
    for page in in_pages(values):
        yield before + json_bytes(page).removeprefix(b"[\n").removesuffix(b"\n]\n")
        before, ending = b",\n", b"\n]\n"
    yield ending


def write_log(task: Task[Step], attempt: int, log: dict[str, Any]) -> None:
    heading = {
        "step": task.step.id,
        "visit": task.visit,
        "item": json.loads(task.item or "null"),
        "attempt": attempt,
    }
    whole = {**heading, **log}
    try:
        # Every item leaves a log, and the standard library indents JSON ten times as slowly.
        content = to_json(whole, indent=2) + b"\n"
    except PydanticSerializationError:
        # Half a surrogate pair has no UTF-8, and is spelled out.
        content = json_bytes(whole)
    nofollow.write_bytes(task.log_of(attempt), content)


def json_bytes(value: Any) -> bytes:
    return (json.dumps(value, indent=2, ensure_ascii=False) + "\n").encode(errors="backslashreplace")
