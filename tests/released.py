"""Restores what release f023979 wrote, and asks a workspace what that release was asked.

Each folder in stored/f023979 was written by that commit's own code, once on SQLite and once on PostgreSQL,
with fake_model.py as its model and mail_server.py as its mail. Do not write them again with later code.

- `X.sqlite.sql` is the SQLite file `X.sqlite`, from `iterdump`.
- `postgresql.sql` is the workspace's schema, from `pg_dump --inserts`, less its comments and settings.
- `reported.json` is what `reported` gave under the release, once the files had been copied.

The machine's name is replaced by "host". Lock files, search indexes and a shared folder's .gitignore are
left out.
"""

import json
import shutil
import socket
import sqlite3
import uuid
from contextlib import closing
from pathlib import Path

import psycopg

STORED = Path(__file__).with_name("stored")


def restore(name, folder, database_url):
    """Puts the files in `folder` and the databases in place, with no code of Hardwon's. Gives the report."""
    shutil.copytree(STORED / "f023979" / f"{name}-{'postgresql' if database_url else 'sqlite'}", folder)
    for dump in list(folder.rglob("*.sqlite.sql")):
        load(dump, dump.with_suffix(""))
        dump.unlink()
    if database_url:
        # The tests share one server, so each copy has a schema of its own.
        named, schema = folder / "workspace/db/.postgres-schema", f"hardwon_{uuid.uuid4().hex[:16]}"
        dump = (folder / "postgresql.sql").read_text("utf-8").replace(named.read_text().strip(), schema)
        # A killed engine on another machine would count as running until its lease ran out.
        dump = dump.replace('"host": "host"', f'"host": "{socket.gethostname()}"')
        with psycopg.connect(database_url) as connection:
            connection.execute(dump)
        named.write_text(f"{schema}\n")
    return json.loads((folder / "reported.json").read_text())


def load(dump, database):
    with closing(sqlite3.connect(database)) as connection:
        connection.executescript(f"PRAGMA synchronous=OFF; {dump.read_text('utf-8')}")


def reported(workspace):
    """All that the public API tells of a workspace's stores and runs."""
    runs, log, inbox = workspace.runs(None), workspace.log(), workspace.inbox()
    tables, notes, pulse = workspace.tables.list(), workspace.notes.list(), workspace.pulse
    steps = [(run["run_id"], step["id"]) for run in runs for step in run["steps"]]
    told = {
        "tables": tables,
        "rows": {one["name"]: workspace.tables.query(one["name"], explain=True) for one in tables},
        "log": log,
        "diffs": [workspace.diff(change["id"]) for change in log],
        "runs": runs,
        "outputs": {f"{run} {step}": workspace.output(run, step) for run, step in steps},
        "inspected": {f"{run} {step}": workspace.inspect(run, step) for run, step in steps},
        "trend": workspace.trend(),
        "inbox": inbox,
        "proposals": [workspace.proposal(one["id"]) for one in inbox if one["kind"] == "proposal"],
        "notes": notes,
        "note_texts": {one["topic"]: workspace.notes.read(one["topic"]) for one in notes},
        "why": {one["topic"]: workspace.why(one["topic"]) for one in notes},
        "learnings": workspace.learnings.list(),
        "entries": workspace.registry.list(),
        "registry_log": workspace.registry.log(),
        "reviews": pulse.reviews(),
        "issues": pulse.issues(),
        "decisions": pulse.decisions(),
        "metrics": pulse.metrics(),
    }
    return json.loads(json.dumps(told))


def without_additions(now, then):
    """`now`, less the keys that `then` lacks. It equals `then` unless something is lost or changed."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: without_additions(value, then[key]) for key, value in now.items() if key in then}
    if isinstance(now, list) and isinstance(then, list):
        return [*map(without_additions, now, then), *now[len(then) :]]
    return now
