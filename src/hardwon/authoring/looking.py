"""The tools with which the builder and Pulse's reviewers look at steps, files, runs, rows and scores."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import sqlalchemy as sa
from pydantic import Field

from hardwon.errors import InputError, RefusedError, did_you_mean, some
from hardwon.guard import nofollow
from hardwon.guard.paths import readable_path
from hardwon.layout import DEFAULT_GROUP, SECRETS
from hardwon.ledger import runs
from hardwon.ledger.ledger import Ledger
from hardwon.ledger.rows import to_json
from hardwon.ledger.schema import units
from hardwon.ledger.stand_ins import stood_in
from hardwon.memory import knowledge
from hardwon.plan.options import Options
from hardwon.plan.workflow import Plan, Workflow
from hardwon.run import trial
from hardwon.run.check import require_sound
from hardwon.run.exchanges import exchanges_in
from hardwon.run.summary import summary
from hardwon.scoring.marking import mark, sample
from hardwon.secret_files import is_secret
from hardwon.sources.confirmed import cases_of, steps_with_cases
from hardwon.sources.items import shown
from hardwon.tables.declarations import find_table
from hardwon.tables.query import select
from hardwon.text.formats import Strict, Text
from hardwon.text.json_schema import text_of
from hardwon.text.reading import MAX_FILE_BYTES, decode
from hardwon.text.wording import counted

_MOST_LISTED, _LONGEST_OUTPUT, _ITEMS_SHOWN, _MISSES_SHOWN = 200, 1500, 3, 5


@dataclass(frozen=True)
class View:
    """`payer` is the pass or turn that pays for a score. `room` is the model's context, in characters."""

    ledger: Ledger
    workflow: Workflow
    payer: Options
    room: int


class Seen(NamedTuple):
    """`told` is a sentence for the owner. The model is given `detail` after it."""

    told: str
    detail: str


class Look(Strict):
    """A tool is its arguments. Its docstring is what the model is told."""

    name: ClassVar[str]

    def look(self, view: View) -> Seen:
        raise NotImplementedError


class ReadStep(Look):
    """A step's fields, description, settings and script."""

    name = "read_step"
    step: Text

    def look(self, view: View) -> Seen:
        workflow = view.workflow
        if self.step not in workflow.raw_steps:
            raise InputError(
                f'The plan has no step "{self.step}".' + did_you_mean(self.step, workflow.raw_steps)
            )
        raw, path = dict(workflow.raw_steps[self.step]), f"code/{self.step}/main.py"
        texts = {"Description": raw.pop("description", "")}
        if raw.get("type") == "scripted":
            texts["Script"] = workflow.snapshot.get(path) or knowledge.read(
                knowledge.Draft(workflow.root), path
            )
        config = workflow.raw_configs.get(self.step, {}).get("agent_configs", {})
        parts = [f"Fields: {to_json(raw)}", f"Settings: {to_json(config)}"]
        parts += [f"{title}:\n{text}" for title, text in texts.items() if text]
        return Seen(f'Read the step "{self.step}".', "\n".join(parts))


class ReadFile(Look):
    """Part of a text file in the workspace, from a character `offset`."""

    name = "read_file"
    path: Text
    offset: int = Field(default=0, ge=0)
    length: int = Field(default=8000, ge=1, le=50_000)

    def look(self, view: View) -> Seen:
        file = open_path(view.workflow, self.path)
        name = file.relative_to(view.workflow.root).as_posix()
        text = decode(stood_in(name, nofollow.read_bytes(file, MAX_FILE_BYTES))[0], self.path)
        end = self.offset + min(self.length, view.room // 8)
        more = f"\n[It has {len(text):,} characters. Read on from offset {end}.]" if end < len(text) else ""
        return Seen(f"Read {self.path}.", text[self.offset : end] + more)


class ListFiles(Look):
    """The files in a folder of the workspace."""

    name = "list_files"
    path: str = "."

    def look(self, view: View) -> Seen:
        place = "the workspace" if self.path in "." else self.path
        return Seen(f"Listed {place}.", listing(view.workflow, self.path))


class ShowRun(Look):
    """How a run went, with its errors and some of its answers."""

    name = "show_run"
    run_id: Text = "last"

    def look(self, view: View) -> Seen:
        told = summary(view.ledger, self.run_id)
        return Seen(f"Read the run {told['run_id']}, which is {told['status']}.", account(view.ledger, told))


class ReadRows(Look):
    """Rows of a table. where is {field: value}, or
    {field: {"ne"|"gt"|"lt"|"in"|"missing"|"contains": value}}. order_by is "field" or "-field"."""

    name = "read_rows"
    table: Text
    where: dict[str, Any] | None = None
    order_by: str | None = None
    limit: int = Field(default=10, ge=1, le=200)

    def look(self, view: View) -> Seen:
        table = find_table(view.workflow.tables, self.table)
        with view.ledger.database.read() as connection:
            found = select(connection, table, self.where, self.order_by, self.limit + 1)
        lines = [
            to_json(row.data) + (f" The owner confirmed {some(sorted(row.pinned))}." if row.pinned else "")
            for row in found[: self.limit]
        ]
        told = f'Read {counted(len(lines), "row")} of "{table.name}".'
        return Seen(told, "\n".join([*lines, *(["More rows match."] if found[self.limit :] else [])]))


class Score(Look):
    """How often a step is right on the rows that the owner confirmed, and which it gets wrong."""

    name = "score"
    step: Text

    def look(self, view: View) -> Seen:
        ledger, workflow = view.ledger, view.workflow
        usual = trial.usual_options(ledger, workflow)
        options = replace(usual, pulse=view.payer.pulse, turn=view.payer.turn, model=view.payer.model)
        plan = options.plans(workflow)[options.groups[0]]
        (step,) = steps_with_cases(plan, self.step)
        with ledger.database.read() as connection:
            cases = sample(cases_of(connection, plan, step)[0], workflow.settings.limits.gate_rows)
        if not cases:
            raise InputError(f'The owner has confirmed no row of step "{step.id}" yet, so it has no score.')
        if obstacles := trial.obstacles(ledger, plan, step.id, has_items=True):
            raise InputError(" ".join(obstacles))
        as_test = replace(options, step=step.id, test=True)
        require_sound(ledger.root, workflow.snapshot, as_test, read_items=False, warn=False)
        sheet = mark(ledger, workflow.snapshot, options, step, cases)
        lines = [
            f"Item: {to_json(shown(step, one.case.item.fields)):.400}\n"
            f"Expected {to_json(one.case.truth):.300}, but it answered {to_json(one.answer):.300}"
            for one in sheet.missed[:_MISSES_SHOWN]
        ]
        if sheet.errors:
            lines.append(
                f"{counted(len(sheet.errors), 'row')} got no answer: {next(iter(sheet.errors.values()))}"
            )
        right = len(sheet.marks) - len(sheet.missed)
        told = f'Step "{step.id}" is right on {right} of {counted(len(sheet.marks), "confirmed row")}.'
        return Seen(told, "\n".join(lines))


LOOKS: tuple[type[Look], ...] = (ReadStep, ReadFile, ListFiles, ShowRun, ReadRows, Score)


def account(ledger: Ledger, run: dict[str, Any]) -> str:
    """A run step by step. Of a step's items, the failed ones come first."""
    lines = [run["error"]] if run["error"] else []
    for step in run["steps"]:
        items = f", {counted(step['items'], 'item')}, {step['failed']:,} failed" if step["items"] else ""
        lines += [
            f"{step['id']}: {step['status']}{items}. Its files are in {step['folder']}.",
            *step["notices"],
        ]
        place = {
            "run": run["run_id"],
            "group_name": step["group"],
            "step": step["id"],
            "visit": step["visit"],
        }
        query = sa.select(units).filter_by(**place).order_by(units.c.status == "completed", units.c.id)
        with ledger.database.read() as connection:
            answered = connection.execute(query.where(units.c.item != "").limit(_ITEMS_SHOWN)).all()
            whole = connection.execute(query.filter_by(item="", status="completed")).first()
            stored = runs.find(connection, run["run_id"])
        if exchanges := exchanges_in(ledger, stored, answered):
            lines += map(str, exchanges)
        elif whole and whole.output:
            text = text_of(whole.output)
            lines.append(f"Output: {text[:_LONGEST_OUTPUT]}{' [...]' if text[_LONGEST_OUTPUT:] else ''}")
        told = {one.key for one in exchanges if one.verdict}
        lines += [f"Item {one.item}: {one.error}" for one in answered if one.error and one.item not in told]
    return "\n".join(lines)


def listing(workflow: Workflow, folder: str) -> str:
    found = (one for one in nofollow.list_folder(open_path(workflow, folder)) if not one[0].startswith("."))
    names = [f"{name}/" if is_folder else f"{name} ({size:,} bytes)" for name, is_folder, size in found]
    return some(names, _MOST_LISTED) or "It is empty."


def open_path(workflow: Workflow, text: str) -> Path:
    """What no step may read is closed, and so is whatever is hidden or lies outside."""
    if not text.isprintable():
        raise RefusedError("A path cannot hold control characters.")
    # With no steps, so that a plan with faults can be looked at.
    path, root = readable_path(Plan(workflow, DEFAULT_GROUP, {}, {}, {}), text), workflow.root
    if not path.is_relative_to(root):
        raise RefusedError(f'"{text}" lies outside the workspace.')
    is_hidden = any(part.startswith(".") or part.endswith(SECRETS) for part in path.relative_to(root).parts)
    secrets = root / SECRETS
    if is_hidden or is_secret(path, root) or (secrets.exists() and path.exists() and path.samefile(secrets)):
        raise RefusedError(f'"{text}" is hidden, and cannot be read.')
    return path
