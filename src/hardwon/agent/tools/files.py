"""The tools for files and the shell."""

import os
from pathlib import Path

from pydantic import Field

from hardwon.agent import commands
from hardwon.agent.task import Unit
from hardwon.agent.tools.bench import Bench, Result, Tool
from hardwon.errors import RefusedError
from hardwon.guard import nofollow
from hardwon.guard.grant import LOGS
from hardwon.ledger.disk import digest
from hardwon.memory import brain
from hardwon.plan.steps import Step
from hardwon.text.reading import decode

MAX_READ_BYTES = 32 * 2**20
_HOW_TO_CHANGE = {
    "db": "Tables change through db_upsert(table, rows), and documents through the step's save_to.",
    "knowledgebase": "Notes change through note_add and note_edit, never as whole files.",
    "learnings": "Learnings change through learning_add and learning_edit, never as whole files.",
}


class ReadFile(Tool):
    """Read a text file. A long one comes in parts: pass the offset that the last part names."""

    name = "read_file"
    path: str
    offset: int = Field(default=0, ge=0)

    def run(self, bench: Bench) -> Result:
        path = _readable(bench.unit, self.path)
        drafts = {name: text for guide in bench.unit.grant.guides for name, text in guide.drafts.items()}
        drafted = drafts.get(bench.unit.shown(path))
        content = nofollow.read_bytes(path, MAX_READ_BYTES) if drafted is None else drafted.encode()
        text, end = decode(content, self.path), self.offset + bench.longest - 200
        more = f"\n[{len(text) - end:,} more characters. Go on with offset={end}.]" if len(text) > end else ""
        seen = {str(path): digest(content)}
        opened = self.path if brain.is_reference(self.path) else bench.unit.shown(path)
        return {"text": text[self.offset : end] + more, "seen": seen, "opened": [opened]}


class ListFiles(Tool):
    """List a folder. "." is the workspace, and "" is your own folder."""

    name = "list_files"
    path: str = ""

    def run(self, bench: Bench) -> Result:
        unit = bench.unit
        folder = _located(unit, self.path)
        nofollow.make_folder(unit.grant.folder)
        if not unit.grant.leads_somewhere(folder):
            _readable(unit, self.path)
        lines = [
            f"{unit.shown(folder / name)}/" if is_folder else f"{unit.shown(folder / name)} ({size:,} bytes)"
            for name, is_folder, size in sorted(nofollow.list_folder(_as_written(unit, folder)))
            if unit.grant.leads_somewhere(folder / name)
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
        in_git = ".git" in map(str.casefold, named.parts) and not named.is_relative_to(grant.folder)
        # In a test the write goes to scratch, which has none of the real path's closed places.
        is_closed = in_git or any(map(named.is_relative_to, unit.plan.places.shared.values()))
        if is_closed or not grant.files.may_write(path) or path.is_relative_to(grant.folder / LOGS):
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
        # The kernel does not report what a command opened, so naming a guide counts.
        named = [
            one["path"]
            for one in bench.work.details.get("handed", ())
            if Path(one["path"]).name in self.command
        ]
        return {
            "text": f"Exit code {done.exit_code}.\n{done.output}".strip(),
            "opened": named,
            "failed": bool(done.exit_code),
        }


def _located(unit: Unit[Step], text: str) -> Path:
    """A bare name is in the step's folder, unless only the workspace has it and the step may read that."""
    if not text.isprintable():
        raise RefusedError("A path cannot hold control characters.")
    if brain.is_reference(text):
        return unit.plan.places.file(text)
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
            how = 'Name it under "## Guides", or set' if store != "db" else "Set"
            how += f' {store}_access to "read".'
        else:
            how = "Rows are read with db_query." if store == "db" else "It is outside this step's read_paths."
        raise RefusedError(f'Step "{unit.step.id}" may not read {unit.shown(path)}. {how}')
    return _as_written(unit, path)


def _as_written(unit: Unit[Step], path: Path) -> Path:
    """A test run reads back what it wrote to scratch."""
    written = unit.grant.written_at(path)
    return written if written.exists() else path
