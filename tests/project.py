"""Builds a workspace for a test, and runs commands in it."""

import json
import os
import subprocess
import sys
import textwrap
from dataclasses import dataclass

from forked import Forked
from typer.testing import CliRunner

from hardwon import Workspace
from hardwon.cli import app

LABEL = {"type": "object", "properties": {"label": {"enum": ["a", "b"]}}, "required": ["label"]}


@dataclass
class Done:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


class Project:
    def __init__(self, root):
        self.root, self._children = root, []
        self.plan({"id": "work"})
        self.workspace = Workspace.open(root)

    def close(self):
        self.workspace.close()
        for child in self._children:
            child.kill()
            child.communicate()

    def write(self, path, content):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        content = content if isinstance(content, str | bytes) else json.dumps(content)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    def read(self, path):
        return (self.root / path).read_text()

    def plan(self, *steps):
        """A step's "config" goes to step_config.json, and its "script" to code/."""
        configs = [
            {"step_id": step["id"], "agent_configs": step["config"]} for step in steps if "config" in step
        ]
        plain = []
        for step in steps:
            kind = {"type": "scripted"} if "script" in step else {"description": "Do the work."}
            plain.append(
                kind | {name: value for name, value in step.items() if name not in ("config", "script")}
            )
            if "script" in step:
                start = (
                    "import json, os\nout = lambda value: open('output.json', 'w').write(json.dumps(value))\n"
                )
                self.write(f"code/{step['id']}/main.py", start + textwrap.dedent(step["script"]))
        self.write("planning/plan.json", {"steps": plain})
        self.write("planning/step_config.json", {"steps": configs})

    def tables(self, **declared):
        self.write(
            "db/schema.json", {"tables": {name: {"key": ["id"], **one} for name, one in declared.items()}}
        )

    def triage(self, count=3, table=None, for_each=None, **step):
        """A for_each with no tools, from inbox.csv into the table "rows"."""
        self.tables(rows=table or {})
        self.write("inbox.csv", "id,text\n" + "".join(f"{n:03},message {n}\n" for n in range(1, count + 1)))
        items = {"source": "inbox.csv", "key": "id", **(for_each or {})}
        usual = {"for_each": items, "validation_schema": LABEL, "save_to": "rows", "config": {"tools": []}}
        self.plan({"id": "work", **usual, **step})

    def rows(self, table="rows", **options):
        return self.workspace.tables.query(table, **options)

    def cli(self, *arguments):
        result = CliRunner().invoke(app, [*map(str, arguments), "-w", str(self.root)], catch_exceptions=False)
        return Done(result.exit_code, result.stdout, result.stderr)

    def run(self, *arguments, code=0, command="run"):
        done = self.cli(command, *arguments, "--json")
        assert done.code == code, done.out + done.err
        return done.json

    def start(self, *arguments, **environment):
        """The real command, in a process of its own."""
        command = [sys.executable, "-m", "hardwon", *map(str, arguments), "-w", str(self.root)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        self._children.append(Forked(command, env=os.environ | environment, **pipes))
        return self._children[-1]

    def folder(self, run, step="work", group="default"):
        return self.root / "runs" / run["run_id"] / group / "execution" / step

    def output(self, run, step="work", group="default"):
        return json.loads((self.folder(run, step, group) / "output.json").read_text())
