"""The tools that a model may call, each held to the step's grant."""

import hashlib
import os
import time
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, ClassVar

from pydantic import Field

from hardwon.errors import InputError, RefusedError, StoppedError, did_you_mean
from hardwon.formats import Strict, parse
from hardwon.guard import nofollow
from hardwon.guard.grant import LOGS, Grant
from hardwon.ledger.disk import digest
from hardwon.ledger.rows import to_json
from hardwon.plan.steps import Step
from hardwon.runtime import commands
from hardwon.runtime.commit import Work, apply_stage, author
from hardwon.runtime.saved_items import for_each_of
from hardwon.runtime.unit import StepError, Unit
from hardwon.stores.declarations import Table, find_table
from hardwon.stores.query import select
from hardwon.text import decode, parse_json

MAX_READ_BYTES = 32 * 2**20
_LONGEST_RESULT = 20_000
Result = dict[str, Any]
_HOW_TO_CHANGE = {
    "db": "Tables change through db_upsert(table, rows), and documents through the step's save_to.",
    "knowledgebase": "Notes change through note_add and note_edit, never as whole files.",
    "learnings": "Learnings change through learning_add and learning_edit, never as whole files.",
}


@dataclass
class Bench:
    """What the tools of one conversation share. Replay rebuilds it from their recorded results."""

    unit: Unit[Step]
    work: Work
    deadline: float
    room: int
    # The hash of each file as the step last saw it.
    seen: dict[str, str | None] = field(default_factory=dict)

    def take(self, result: Result) -> None:
        self.work.stage += result.get("edits", [])
        self.seen |= result.get("seen", {})

    def seconds_left(self) -> float:
        if self.unit.run.stop.is_set():
            raise StoppedError("Cancelled.")
        if (left := self.deadline - time.monotonic()) <= 0:
            raise StepError(
                f"The step passed its time limit of {self.unit.seconds:g} seconds (limits.seconds)."
            )
        return left

    @property
    def longest(self) -> int:
        return min(self.room, _LONGEST_RESULT)


class Tool(Strict):
    """A tool is its arguments. Its docstring is what the model is told."""

    name: ClassVar[str]

    def run(self, bench: Bench) -> Result:
        raise NotImplementedError


class ReadFile(Tool):
    """Read a text file. A long one comes in parts: pass the offset that the last part names."""

    name = "read_file"
    path: str
    offset: int = Field(default=0, ge=0)

    def run(self, bench: Bench) -> Result:
        path = _readable(bench.unit, self.path)
        content = nofollow.read_bytes(path, MAX_READ_BYTES)
        text, end = decode(content, self.path), self.offset + bench.longest - 200
        more = f"\n[{len(text) - end:,} more characters. Go on with offset={end}.]" if len(text) > end else ""
        return {"text": text[self.offset : end] + more, "seen": {str(path): digest(content)}}


class ListFiles(Tool):
    """List a folder. "." is the workspace, and "" is your own folder."""

    name = "list_files"
    path: str = ""

    def run(self, bench: Bench) -> Result:
        unit, files = bench.unit, bench.unit.grant.files
        folder = _located(unit, self.path)
        nofollow.make_folder(unit.grant.folder)

        def leads_somewhere(path: Path) -> bool:
            return files.may_read(path) or any(
                path in granted.parents for granted in (*files.read, *files.write)
            )

        if not leads_somewhere(folder):
            _readable(unit, self.path)
        lines = [
            f"{unit.shown(folder / name)}/" if is_folder else f"{unit.shown(folder / name)} ({size:,} bytes)"
            for name, is_folder, size in sorted(nofollow.list_folder(_as_written(unit, folder)))
            if leads_somewhere(folder / name)
        ]
        return {"text": "\n".join(lines) or "The folder is empty."}


class WriteFile(Tool):
    """Create or replace a text file."""

    name = "write_file"
    path: str
    content: str

    def run(self, bench: Bench) -> Result:
        unit, grant = bench.unit, bench.unit.grant
        named = _located(unit, self.path)
        path = grant.written_at(named)
        if not grant.files.may_write(path) or path.is_relative_to(grant.folder / LOGS):
            places = ", ".join(["a bare file name", *map(unit.shown, grant.write_paths)])
            how = _HOW_TO_CHANGE.get(unit.shown(named).split("/")[0], f"write_file takes {places}.")
            raise RefusedError(f'Step "{unit.step.id}" may not write {unit.shown(named)}. {how}')
        if str(path) in bench.seen and path.exists():
            current = nofollow.read_bytes(path, MAX_READ_BYTES)
            if digest(current) != bench.seen[str(path)] and current != self.content.encode():
                raise RefusedError(
                    f"{self.path} has changed since you read it. Read it again, and keep that change."
                )
        nofollow.write_bytes(path, self.content.encode())
        written = {str(path): digest(self.content.encode())}
        return {"text": f"Wrote {len(self.content):,} characters to {unit.shown(named)}.", "seen": written}


class Shell(Tool):
    """Run a command with sh, in your own folder. $WORKSPACE_DIR is the workspace."""

    name = "shell"
    command: str

    def run(self, bench: Bench) -> Result:
        if "\0" in self.command:
            raise RefusedError("A command cannot hold a NUL character.")
        done = commands.run(bench.unit, ["/bin/sh", "-c", self.command], bench.seconds_left())
        bench.seconds_left()
        return {"text": f"Exit code {done.exit_code}.\n{done.output}".strip()}


class DbQuery(Tool):
    """Read rows. where is {field: value} or {field: {"ne"|"gt"|"gte"|"lt"|"lte"|"in"|"missing": value}}.
    order_by is "field", or "-field" for largest first."""

    name = "db_query"
    table: str
    where: dict[str, Any] | None = None
    order_by: str | None = None
    limit: int | None = Field(default=None, ge=1)

    def run(self, bench: Bench) -> Result:
        unit, ledger = bench.unit, bench.unit.run.ledger
        table, limit = _table(unit, self.table), self.limit or 100
        asked = (table, self.where, self.order_by, limit + 1, unit.plan.group)
        if staged := _staged(bench, table):
            with ledger.rehearsal(author(unit)) as change:
                apply_stage(change, unit, staged, bench.work)
                rows = select(change.connection, *asked)
        else:
            with ledger.database.read() as connection:
                rows = select(connection, *asked)
        more = (
            f"\nMore than these {limit} rows match. Narrow the filter, or raise limit."
            if rows[limit:]
            else ""
        )
        return {"text": to_json([row.data for row in rows[:limit]]) + more}


class DbUpsert(Tool):
    """Save rows to a table, merged by its key. They are kept if the step passes."""

    name = "db_upsert"
    table: str
    rows: list[dict[str, Any]]

    def run(self, bench: Bench) -> Result:
        unit = bench.unit
        table = _table(unit, self.table)
        if table.name not in unit.grant.writable_tables:
            raise RefusedError(
                f'Step "{unit.step.id}" may write only {", ".join(unit.grant.writable_tables)}.'
            )
        if table.declared.merge == "replace" and for_each_of(unit.step):
            raise RefusedError(f'"{table.name}" is replaced as a whole, which one item cannot do.')
        edit = {"table": table.name, "rows": self.rows}
        with unit.run.ledger.rehearsal(author(unit)) as change:
            apply_stage(change, unit, _staged(bench, table), bench.work)
            try:
                notices = apply_stage(change, unit, [edit], bench.work)
            except InputError:
                if table.name in unit.grant.readable_tables:
                    raise
                # A verdict on the merged row could quote stored values, which this step may not read.
                raise RefusedError(
                    f'The rows do not fit the key or the row_schema of "{table.name}".'
                ) from None
        return {
            "text": " ".join([f'Staged {len(self.rows):,} rows for "{table.name}".', *notices]),
            "edits": [edit],
        }


_TOOLS = {tool.name: tool for tool in (ReadFile, ListFiles, WriteFile, Shell, DbQuery, DbUpsert)}


def definitions(grant: Grant) -> list[dict[str, Any]]:
    return [_definition(name) for name in grant.tools]


def call(bench: Bench, name: str, arguments: str | dict[str, Any] | None) -> Result:
    """A refusal is a result too: it goes back to the model."""
    bench.seconds_left()
    given: Any = arguments
    try:
        if name not in bench.unit.grant.tools:
            raise RefusedError(
                f'This step has no tool "{name}".' + did_you_mean(name, bench.unit.grant.tools)
            )
        given = parse_json(
            arguments if isinstance(arguments, str) and arguments else to_json(arguments or {}),
            "The arguments",
        )
        result = _parsed(name, given).run(bench)
    except (InputError, RefusedError) as error:
        result = {"text": f"Refused: {error}"}
    except FileNotFoundError:
        result = {"text": "There is no such file or folder. list_files shows what there is."}
    except OSError as error:
        result = {"text": f"Failed: {error.strerror}."}
    if len(text := result["text"]) > bench.longest:
        note = f"\n[Cut here. All {len(text):,} characters are in {spill(bench.unit, text)}.]"
        result["text"] = text[: bench.longest // 2] + note
    return {**result, "arguments": given}


def spill(unit: Unit[Step], text: str) -> str:
    """Keep a long result in the step's folder. The name comes from the text, so replay gives the same."""
    content = text.encode(errors="backslashreplace")
    path = unit.grant.folder / f"result-{hashlib.sha256(content).hexdigest()[:8]}.txt"
    nofollow.write_bytes(path, content)
    return unit.shown(path)


def _parsed(name: str, given: Any) -> Tool:
    try:
        return parse(_TOOLS[name], given, name)
    except InputError as error:
        raise RefusedError(
            f"{error} Nothing was done. Call {name}({', '.join(_TOOLS[name].model_fields)})."
        ) from None


@cache
def _definition(name: str) -> dict[str, Any]:
    schema = _TOOLS[name].model_json_schema()
    for part in (schema, *schema["properties"].values()):
        part.pop("title")
    return {
        "name": name,
        "description": " ".join(schema.pop("description").split()),
        "parameters_json_schema": schema,
    }


def _located(unit: Unit[Step], text: str) -> Path:
    """A bare name is in the step's folder, unless only the workspace has it and the step may read that."""
    if not text.isprintable():
        raise RefusedError("A path cannot hold control characters.")
    grant, shared = unit.grant, Path(os.path.normpath(unit.run.workflow.root / text))
    if "/" in text or text in (".", ".."):
        return shared
    granted = (*grant.files.read, *grant.write_paths)
    named = text and (shared in grant.write_paths or (shared.exists() and shared in granted))
    return shared if named and not (grant.folder / text).exists() else grant.folder / text


def _readable(unit: Unit[Step], text: str) -> Path:
    path = _located(unit, text)
    if not unit.grant.files.may_read(path):
        store = unit.shown(path).split("/")[0]
        if store in _HOW_TO_CHANGE and store not in unit.grant.stores:
            how = f'The owner can set {store}_access to "read".'
        else:
            how = "Rows are read with db_query." if store == "db" else "It is outside this step's read_paths."
        raise RefusedError(f'Step "{unit.step.id}" may not read {unit.shown(path)}. {how}')
    return _as_written(unit, path)


def _as_written(unit: Unit[Step], path: Path) -> Path:
    """A test run reads back what it wrote to scratch."""
    written = unit.grant.written_at(path)
    return written if written.exists() else path


def _table(unit: Unit[Step], name: str) -> Table:
    return find_table(unit.plan.workflow.tables, name)


def _staged(bench: Bench, table: Table) -> list[dict[str, Any]]:
    return [edit for edit in bench.work.stage if edit["table"] == table.name]
