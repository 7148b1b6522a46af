"""The tools for files and the shell."""

import os
from pathlib import Path

from pydantic import Field

from hardwon.agent import commands
from hardwon.agent.tools.context import Result, StepContext, Tool, ToolContext
from hardwon.errors import RefusedError
from hardwon.guard import nofollow
from hardwon.layout import shown
from hardwon.ledger.disk import digest
from hardwon.memory import brain
from hardwon.text.reading import decode

MAX_READ_BYTES = 32 * 2**20
_HOW_TO_CHANGE = {
    "db": "Tables change through db_upsert(table, rows), and documents through the step's save_to.",
    "knowledgebase": "Notes change through note_add and note_edit, never as whole files.",
    "learnings": "Learnings change through learning_add and learning_edit, never as whole files.",
}


class ReadFile(Tool):
    """Read a text file. Pass an offset only where a result says to go on with one."""

    name = "read_file"
    read_only = True
    when_told = ("offset",)
    path: str
    offset: int = Field(default=0, ge=0)

    def run(self, context: ToolContext) -> Result:
        meant = _in_read_paths(context, self.path)
        path = _readable(context, meant or self.path)
        drafts = {name: text for guide in context.grant.guides for name, text in guide.drafts.items()}
        drafted = drafts.get(shown(context.root, path))
        content = nofollow.read_bytes(path, MAX_READ_BYTES) if drafted is None else drafted.encode()
        text, end = decode(content, self.path), self.offset + context.longest - 200
        more = f"\n[{len(text) - end:,} more characters. Go on with offset={end}.]" if len(text) > end else ""
        seen = {str(path): digest(content)}
        opened = self.path if brain.is_reference(self.path) else shown(context.root, path)
        where = f"[This is {opened}.]\n" if meant else ""
        return {"text": where + text[self.offset : end] + more, "seen": seen, "opened": [opened]}


class ListFiles(Tool):
    """List a folder. "." is the workspace, and "" is your own folder."""

    name = "list_files"
    read_only = True
    path: str = ""

    def run(self, context: ToolContext) -> Result:
        named = _in_read_paths(context, self.path) or self.path
        folder = _located(context, named)
        nofollow.make_folder(context.grant.folder)
        if not context.grant.leads_somewhere(folder):
            _readable(context, named)
        lines = [
            f"{shown(context.root, folder / name)}/"
            if is_folder
            else f"{shown(context.root, folder / name)} ({size:,} bytes)"
            for name, is_folder, size in sorted(nofollow.list_folder(_as_written(context, folder)))
            if context.grant.leads_somewhere(folder / name)
        ]
        empty = "The folder is empty." if self.path else 'Your own folder is empty. "." is the workspace.'
        return {"text": "\n".join(lines) or empty}


class WriteFile(Tool):
    """Create or replace a text file."""

    name = "write_file"
    path: str
    content: str

    def run(self, context: ToolContext) -> Result:
        grant = context.grant
        named = _located(context, self.path)
        path = grant.written_at(named)
        in_git = ".git" in map(str.casefold, named.parts) and not named.is_relative_to(grant.folder)
        # In a test the write goes to scratch, which has none of the real path's closed places.
        is_closed = in_git or any(map(named.is_relative_to, context.places.shared.values()))
        if is_closed or not grant.files.may_write(path):
            places = ", ".join(["a bare file name", *(shown(context.root, one) for one in grant.write_paths)])
            top = shown(context.root, named).split("/")[0]
            how = _HOW_TO_CHANGE.get(top, f"write_file takes {places}.")
            if top in grant.writable_tables and "db_upsert" in grant.tools:
                how = f'"{top}" is a table: use db_upsert.'
            raise RefusedError(f'Step "{context.step_id}" may not write {shown(context.root, named)}. {how}')
        if str(path) in context.seen and path.exists():
            current = nofollow.read_bytes(path, MAX_READ_BYTES)
            if digest(current) != context.seen[str(path)] and current != self.content.encode():
                raise RefusedError(
                    f"{self.path} has changed since you read it. Read it again, and keep that change."
                )
        nofollow.write_bytes(path, self.content.encode())
        written = {str(path): digest(self.content.encode())}
        return {
            "text": f"Wrote {len(self.content):,} characters to {shown(context.root, named)}.",
            "seen": written,
        }


class Shell(Tool):
    """Run a command with sh, in your own folder. $WORKSPACE_DIR is the workspace."""

    name = "shell"
    command: str

    def run(self, context: StepContext) -> Result:
        if "\0" in self.command:
            raise RefusedError("A command cannot hold a NUL character.")
        done = commands.run(context.task, ["/bin/sh", "-c", self.command], context.deadline.seconds_left())
        context.deadline.seconds_left()
        # The kernel does not report what a command opened, so naming a guide counts.
        named = [one["path"] for one in context.stage.handed if Path(one["path"]).name in self.command]
        ending = f"Exit code {done.exit_code}."
        if done.passed_limit:
            ending = f"The command passed its limit of {done.passed_limit}."
        return {
            "text": f"{ending}\n{done.output}".strip(),
            "opened": named,
            "failed": bool(done.exit_code or done.passed_limit),
        }


def _located(context: ToolContext, text: str) -> Path:
    """A bare name is in the step's folder, unless only the workspace has it and the step may read that."""
    if not text.isprintable():
        raise RefusedError("A path cannot hold control characters.")
    if brain.is_reference(text):
        return context.places.file(text)
    grant, in_root = context.grant, Path(os.path.normpath(context.root / text))
    if "/" in text or text in (".", ".."):
        return in_root
    granted = (*grant.files.read, *grant.write_paths)
    named = text and (in_root in grant.write_paths or (in_root.exists() and in_root in granted))
    return in_root if named and not (grant.folder / text).exists() else grant.folder / text


def _in_read_paths(context: ToolContext, text: str) -> str | None:
    """The path that is meant by one that leads nowhere, and is inside just one folder of read_paths.

    A diff or a link names a file from the top of its own project, and a model asks for it by that name.
    """

    def is_there(path: Path) -> bool:
        return context.grant.leads_somewhere(path) and os.path.lexists(_as_written(context, path))

    if not text or brain.is_reference(text) or is_there(_located(context, text)):
        return None
    inside = {folder: Path(os.path.normpath(folder / text)) for folder in context.grant.read_paths}
    found = {path for folder, path in inside.items() if folder in path.parents and is_there(path)}
    return str(found.pop()) if len(found) == 1 else None


def _readable(context: ToolContext, text: str) -> Path:
    path = _located(context, text)
    if not context.grant.files.may_read(path):
        store = shown(context.root, path).split("/")[0]
        if context.grant.files.allows(str(path), write=False, is_secret=lambda _: False):
            how = "It may hold secrets, so it is open only if read_paths names it exactly."
        elif store in _HOW_TO_CHANGE and store not in context.grant.stores:
            how = 'Name it under "## Guides", or set' if store != "db" else "Set"
            how += f' {store}_access to "read".'
        else:
            how = "Rows are read with db_query." if store == "db" else "It is outside this step's read_paths."
        raise RefusedError(f'Step "{context.step_id}" may not read {shown(context.root, path)}. {how}')
    return _as_written(context, path)


def _as_written(context: ToolContext, path: Path) -> Path:
    """A test run reads back what it wrote to scratch."""
    written = context.grant.written_at(path)
    return written if written.exists() else path
