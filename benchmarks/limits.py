"""Goes past the stated limits with real commands, under caps on memory and time. Each must be refused."""

import json
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from hardwon.authoring.init import init

MOST_BYTES, MOST_SECONDS = 2**30, 30
# What is too large, the files to write (a number is a size), and the command.
Case = tuple[str, dict[str, str | int], list[str]]


def plan(**fields: object) -> dict[str, str | int]:
    return {"planning/plan.json": json.dumps({"steps": [{"id": "work", "description": "Work.", **fields}]})}


def cases() -> Iterator[Case]:
    upsert, deep = ["db", "upsert", "rows"], "[" * 10**6 + "]" * 10**6
    yield "a file", {"rows.csv": 2**32}, [*upsert, "rows.csv"]
    yield "nesting in rows", {"rows.json": deep}, [*upsert, "rows.json"]
    yield "nesting in settings", {"workflow.json": deep}, ["check"]
    yield "a key", {"rows.csv": "id\n" + "x" * 10**7}, [*upsert, "rows.csv"]
    yield "a note", {"knowledgebase/notes/a.md": "- A fact.\n" * 10**6}, ["note", "add", "a", "More."]
    yield "concurrency", plan(for_each={"source": "db/schema.json", "concurrency": 65}), ["check"]
    config = {"steps": [{"step_id": "work", "agent_configs": {"retries": 21}}]}
    yield "retries", {**plan(), "planning/step_config.json": json.dumps(config)}, ["check"]
    yield "no-loss", {"a.md": "Do it.\n" * 10**6}, ["no-loss", "a.md", "a.md"]
    yield "health", {"a.md": "Do it.\n" * 10**6}, ["health", "a.md"]
    yield "a description", plan(description="Do it. " * 10**5), ["consolidate", "work"]
    yield "a report", {"reports/report_plan.md": "## A\n" * 10**6}, ["check"]
    yield "widgets", {"reports/report_plan.md": "```widget:table\nsource: rows\n```\n" * 101}, ["check"]
    yield "a title", {}, ["registry", "add", "pitfall", "x" * 301]
    yield "fields", {}, ["registry", "add", "pitfall", "A", *(f"--field=F{n}=x" for n in range(31))]
    yield "an import's size", {"log.md": 2**30}, ["registry", "import", "log.md"]
    yield "an import's files", {f"log/{n}.md": "# A" for n in range(5001)}, ["registry", "import", "log"]
    entries = "".join(f"## ADR-{n}: Choice {n}\n\nStatus: Accepted\n\n" for n in range(1, 5002))
    yield "an import's entries", {"log.md": entries}, ["registry", "import", "log.md"]
    yield "a builder's message", {}, ["build", "x" * 20_001]
    yield "a pad's message", {}, ["pad", "x" * 20_001]


def cap() -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (MOST_BYTES, MOST_BYTES))


def refused(root: Path, case: Case) -> bool:
    name, files, command = case
    init(root, "blank")
    for path, content in ({"db/schema.json": '{"tables": {"rows": {"key": ["id"]}}}'} | files).items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        with (root / path).open("w") as file:
            file.truncate(content) if isinstance(content, int) else file.write(content)
    began = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-m", "hardwon", *command],
        cwd=root,
        capture_output=True,
        text=True,
        timeout=MOST_SECONDS,
        preexec_fn=cap,
    )
    told = " ".join((done.stderr + done.stdout).split())
    print(f"{name:20} {time.perf_counter() - began:4.1f} s  exit {done.returncode}  {told[:130]}")
    return done.returncode in (1, 2) and "Traceback" not in told and "MemoryError" not in told


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        failed = [case[0] for n, case in enumerate(cases()) if not refused(Path(scratch, str(n)), case)]
    sys.exit(f"Not refused cleanly: {', '.join(failed)}" if failed else None)


if __name__ == "__main__":
    main()
