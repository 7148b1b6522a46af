"""The tools that only look: at a step, the workspace's files, the knowledge and a run."""

from contextlib import closing
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from pydantic import Field

from hardwon.builder.turn import Outcome, Tool, Turn
from hardwon.errors import InputError, RefusedError, did_you_mean, some
from hardwon.guard import nofollow
from hardwon.guard.paths import readable_path
from hardwon.layout import SECRETS
from hardwon.ledger.rows import to_json
from hardwon.ledger.schema import units
from hardwon.memory import knowledge
from hardwon.plan.workflow import open_index
from hardwon.run.summary import summary
from hardwon.secret_files import is_secret
from hardwon.text.formats import Text
from hardwon.text.json_schema import text_of
from hardwon.text.reading import MAX_FILE_BYTES, decode

_MOST_LISTED, _LONGEST_OUTPUT = 200, 1500


class ReadStep(Tool):
    """A step's fields, description, settings and script."""

    name = "read_step"
    step: Text

    def run(self, turn: Turn) -> Outcome:
        workflow = turn.plan.workflow()
        if self.step not in workflow.raw_steps:
            raise InputError(
                f'The plan has no step "{self.step}".' + did_you_mean(self.step, workflow.raw_steps)
            )
        raw, path = dict(workflow.raw_steps[self.step]), f"code/{self.step}/main.py"
        texts = {"Description": raw.pop("description", "")}
        if raw.get("type") == "scripted":
            texts["Script"] = workflow.snapshot.get(path) or knowledge.read(knowledge.Draft(turn.root), path)
        config = workflow.raw_configs.get(self.step, {}).get("agent_configs", {})
        parts = [f"Fields: {to_json(raw)}", f"Settings: {to_json(config)}"]
        parts += [f"{title}:\n{text}" for title, text in texts.items() if text]
        return Outcome(f'Read the step "{self.step}".', "\n".join(parts))


class ReadFile(Tool):
    """Part of a text file in the workspace, from a character `offset`. Of data, the start is enough."""

    name = "read_file"
    path: Text
    offset: int = Field(default=0, ge=0)
    length: int = Field(default=8000, ge=1, le=50_000)

    def run(self, turn: Turn) -> Outcome:
        text = decode(nofollow.read_bytes(_open_to_builder(turn, self.path), MAX_FILE_BYTES), self.path)
        end = self.offset + min(self.length, turn.assistant.context_characters // 8)
        more = f"\n[It has {len(text):,} characters. Read on from offset {end}.]" if end < len(text) else ""
        return Outcome(f"Read {self.path}.", text[self.offset : end] + more)


class ListFiles(Tool):
    """The files in a folder of the workspace."""

    name = "list_files"
    path: str = "."

    def run(self, turn: Turn) -> Outcome:
        return Outcome(
            f"Listed {'the workspace' if self.path in '.' else self.path}.", listing(turn, self.path)
        )


class Search(Tool):
    """Find notes and learnings by their words and meaning."""

    name = "search"
    query: Text

    def run(self, turn: Turn) -> Outcome:
        with closing(open_index(turn.root)) as index:
            hits, notices = index.search(self.query, 5)
        found = [f"{hit.path}: {hit.text}" for hit in hits] or ["Nothing matches."]
        return Outcome(f'Searched for "{self.query:.80}".', "\n".join([*found, *notices]))


class ShowRun(Tool):
    """How a run went, step by step, with errors and the start of each output."""

    name = "show_run"
    run_id: Text = "last"

    def run(self, turn: Turn) -> Outcome:
        told = summary(turn.ledger, self.run_id)
        return Outcome(f"Read the run {told['run_id']}, which is {told['status']}.", account(turn, told))


def account(turn: Turn, run: dict[str, Any]) -> str:
    query = sa.select(units).filter_by(run=run["run_id"], item="", status="completed")
    with turn.ledger.database.read() as connection:
        outputs = {(one.group_name, one.step, one.visit): one.output for one in connection.execute(query)}
    lines = [run["error"]] if run["error"] else []
    for step in run["steps"]:
        items = f", {step['items']:,} items, {step['failed']:,} failed" if step["items"] else ""
        lines += [
            f"{step['id']}: {step['status']}{items}. Its files are in {step['folder']}.",
            *step["notices"],
        ]
        lines += [f"Item {one['item']}: {one['error']}" for one in step["failures"][:3]]
        if output := outputs.get((step["group"], step["id"], step["visit"])):
            text = text_of(output)
            if len(text) > _LONGEST_OUTPUT:
                text = f"{text[:_LONGEST_OUTPUT]} [...]"
            lines.append(f"Output: {text}")
    return "\n".join(lines)


def listing(turn: Turn, folder: str) -> str:
    path = _open_to_builder(turn, folder)
    found = (one for one in nofollow.list_folder(path) if not one[0].startswith("."))
    names = [f"{name}/" if is_folder else f"{name} ({size:,} bytes)" for name, is_folder, size in found]
    return some(names, _MOST_LISTED) or "It is empty."


def _open_to_builder(turn: Turn, text: str) -> Path:
    """What no step may read is closed, and so is whatever is hidden or lies outside."""
    if not text.isprintable():
        raise RefusedError("A path cannot hold control characters.")
    path, secrets = readable_path(turn.bare_plan, text), turn.root / SECRETS
    if not path.is_relative_to(turn.root):
        raise RefusedError(f'"{text}" lies outside the workspace.')
    is_hidden = any(
        part.startswith(".") or part.endswith(SECRETS) for part in path.relative_to(turn.root).parts
    )
    if (
        is_hidden
        or is_secret(path, turn.root)
        or (secrets.exists() and path.exists() and path.samefile(secrets))
    ):
        raise RefusedError(f'"{text}" is hidden from the builder.')
    return path
