"""Goes past the stated limits with real commands, under caps on memory and time. Each must hold."""

import json
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import httpx2
from loopback import Model

from hardwon.authoring.init import init

MOST_BYTES, MOST_SECONDS = 2**30, 30
# What is too large, the files to write (a number is a size), and the command.
Files = dict[str, str | int]
Case = tuple[str, Files, list[str]]
# What is too large, the files, the model's one call of a tool, and the most that it may then be sent.
StepCase = tuple[str, Files, tuple[str, dict[str, str]] | None, int]


def plan(**fields: object) -> Files:
    return {"planning/plan.json": json.dumps({"steps": [{"id": "work", "description": "Work.", **fields}]})}


def configured(description: str = "Work.", **config: object) -> Files:
    configs = {"steps": [{"step_id": "work", "agent_configs": config}]}
    return {**plan(description=description), "planning/step_config.json": json.dumps(configs)}


def cases() -> Iterator[Case]:
    upsert, deep = ["db", "upsert", "rows"], "[" * 10**6 + "]" * 10**6
    yield "a file", {"rows.csv": 2**32}, [*upsert, "rows.csv"]
    yield "nesting in rows", {"rows.json": deep}, [*upsert, "rows.json"]
    yield "nesting in settings", {"workflow.json": deep}, ["check"]
    yield "a key", {"rows.csv": "id\n" + "x" * 10**7}, [*upsert, "rows.csv"]
    yield "a note", {"knowledgebase/notes/a.md": "- A fact.\n" * 10**6}, ["note", "add", "a", "More."]
    yield "concurrency", plan(for_each={"source": "db/schema.json", "concurrency": 65}), ["check"]
    yield "retries", configured(retries=21), ["check"]
    yield "visits", plan(max_visits=10_001), ["check"]
    yield (
        "precedents",
        plan(precedents={"table": "rows", "match": "a", "answer": "b", "count": 51}),
        ["check"],
    )
    script = {"code/work/main.py": "open('output.json', 'w').truncate(2**32)"}
    yield "a script's output", {**plan(type="scripted"), **script}, ["run"]
    schedule = {"cron": "* * * * *", "catch_up": "all", "catch_up_limit": 101}
    yield "missed slots", {"workflow.json": json.dumps({"schedules": [schedule]})}, ["check"]
    yield "no-loss", {"a.md": "Do it.\n" * 10**6}, ["no-loss", "a.md", "a.md"]
    yield "health", {"a.md": "Do it.\n" * 10**6}, ["health", "a.md"]
    yield "a description", plan(description="Do it. " * 10**5), ["consolidate", "work"]
    yield "a report", {"reports/report_plan.md": "## A\n" * 10**6}, ["check"]
    yield "widgets", {"reports/report_plan.md": "```widget:table\nsource: rows\n```\n" * 101}, ["check"]
    row = "```widget:row\n" + "- stat | source: rows | aggregate: count\n" * 7 + "```\n"
    yield "side by side", {"reports/report_plan.md": row}, ["check"]
    yield "a field", {}, ["registry", "add", "pitfall", "A", "--field=Issue=" + "x" * 20_001]
    yield "a title", {}, ["registry", "add", "pitfall", "x" * 301]
    yield "fields", {}, ["registry", "add", "pitfall", "A", *(f"--field=F{n}=x" for n in range(31))]
    yield "an import's size", {"log.md": 2**30}, ["registry", "import", "log.md"]
    yield "an import's files", {f"log/{n}.md": "# A" for n in range(5001)}, ["registry", "import", "log"]
    entries = "".join(f"## ADR-{n}: Choice {n}\n\nStatus: Accepted\n\n" for n in range(1, 5002))
    yield "an import's entries", {"log.md": entries}, ["registry", "import", "log.md"]
    yield "a builder's message", {}, ["build", "x" * 20_001]
    yield "a pad's message", {}, ["pad", "x" * 20_001]


def step_cases() -> Iterator[StepCase]:
    reading, large = configured(read_paths=["a.txt"]), "- Do it.\n" * 500_000
    yield "a file for a tool", {**reading, "a.txt": 2**32}, ("read_file", {"path": "a.txt"}), 300
    yield "a tool's result", {**reading, "a.txt": large}, ("read_file", {"path": "a.txt"}), 21_000
    shell = ("shell", {"command": "yes | head -c 2000000000"})
    yield "a command's output", configured(tools=["shell"]), shell, 21_000
    noting = configured(knowledgebase_access="read-write", knowledgebase_write_method="direct")
    yield "a step's note", noting, ("note_add", {"topic": "a", "text": "x" * 10**6}), 300
    many = configured(tools=["shell"], once={"shell": ["command"]})
    yield "once", many, ("shell", {"command": " ".join(f"{n}@example.org" for n in range(10**5))}), 300
    guide = "knowledgebase/notes/a.md"
    yield "a guide", {**configured(f"Work.\n\n## Guides\n- `{guide}`"), guide: large}, None, 6000
    search = {**configured(knowledgebase_access="read"), guide: "- Do it.\n"}
    yield "a query", search, ("search", {"query": "Do it " * 10**4}), 1000
    yield "a searched file", {**search, guide: large}, ("search", {"query": "Do it"}), 1000
    yield "a skill", {**configured(learnings_access="read"), "learnings/_global/SKILL.md": large}, None, 6000
    entries = "".join(f"## PF-{n}: Slow part {n}\n\n- **Area**: src/a.py\n\n" for n in range(1, 5001))
    about = configured("Work.\n\n## Inputs\n- `src/a.py`", registry_access="read")
    yield "registry entries", {**about, "knowledgebase/pitfalls.md": entries}, None, 12_000


def started(root: Path, files: Files, command: list[str]) -> subprocess.Popen[str]:
    init(root, "blank")
    for path, content in ({"db/schema.json": '{"tables": {"rows": {"key": ["id"]}}}'} | files).items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        with (root / path).open("w") as file:
            file.truncate(content) if isinstance(content, int) else file.write(content)
    return subprocess.Popen(
        [sys.executable, "-m", "hardwon", *command],
        cwd=root,
        env=os.environ | {"HARDWON_TOKEN": "sesame"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (MOST_BYTES, MOST_BYTES)),
    )


def ended(process: subprocess.Popen[str]) -> tuple[int, str, float]:
    began = time.perf_counter()
    try:
        told = process.communicate(timeout=MOST_SECONDS)[0]
    finally:
        process.kill()
    return process.returncode, told, time.perf_counter() - began


def tell(name: str, seconds: float, outcome: str, holds: bool) -> bool:
    print(f"{name:20} {seconds:4.1f} s  {'' if holds else 'FAILED '}{' '.join(outcome.split())[:130]}")
    return holds


def refused(root: Path, case: Case) -> bool:
    code, told, seconds = ended(started(root, *case[1:]))
    return tell(case[0], seconds, told, code in (1, 2) and not re.search("Traceback|MemoryError", told))


def bounded(root: Path, case: StepCase) -> bool:
    name, files, call, most = case
    sent = []

    def reply(request: dict[str, Any]) -> dict[str, Any]:
        if call and len(request["messages"]) == 2:
            function = {"name": call[0], "arguments": json.dumps(call[1])}
            return {"tool_calls": [{"id": "1", "type": "function", "function": function}]}
        sent.append("".join(one["content"] for one in request["messages"][-1 if call else 0 :]))
        return {"content": "Done."}

    with Model(reply):
        _, told, seconds = ended(started(root, files, ["run"]))
    if not sent:
        return tell(name, seconds, told, False)
    holds = len(sent[0]) <= most and "MemoryError" not in sent[0]
    return tell(name, seconds, f"sent {len(sent[0]):,} characters: ...{sent[0][-95:]}", holds)


def served(root: Path) -> Iterator[bool]:
    with started(root, {}, ["serve", "--port", "0"]) as server:
        origin = next(found[0] for line in server.stdout or () if (found := re.search("http://[^/]+", line)))
        rows = f"{origin}/api/workspaces/{root.name}/tables/rows/rows"
        requests: dict[str, tuple[str, dict[str, Any]]] = {
            "a body": ("POST", {"content": b" " * 11 * 2**20}),
            "a streamed body": ("POST", {"content": (b" " * 2**20 for _ in range(2048))}),
            "a page": ("GET", {"params": {"limit": 10**9}}),
            "a search": ("GET", {"params": {"search": "x" * 201}}),
        }
        headers = {"Authorization": "Bearer sesame", "Content-Type": "application/json"}
        try:
            for name, (method, options) in requests.items():
                answer = httpx2.request(method, rows, headers=headers, timeout=MOST_SECONDS, **options)
                is_refusal = answer.status_code in (400, 413, 422)
                yield tell(name, answer.elapsed.total_seconds(), answer.text, is_refusal)
        finally:
            server.terminate()


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        held = [refused(Path(scratch, f"command{n}"), case) for n, case in enumerate(cases())]
        held += [bounded(Path(scratch, f"step{n}"), case) for n, case in enumerate(step_cases())]
        held += served(Path(scratch, "served"))
    print(f"{sum(held)} of {len(held)} limits held.")
    sys.exit(not all(held))


if __name__ == "__main__":
    main()
