"""Sends 200 messages through a real MCP server, with random kills, errors after delivery and a restore."""

import argparse
import itertools
import json
import math
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from loopback import Model

from hardwon import Workspace

# It takes a moment before and after each send, so that kills land on both sides of it.
# One call in ten fails after its delivery, and one in twenty before, with the same error.
SERVER = """
import random, sys
import anyio
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

server = MCPServer("mail", log_level="ERROR")

@server.tool()
async def send(to: str) -> str:
    await anyio.sleep(0.03)
    if (draw := random.random()) > 0.05:
        with open(sys.argv[1], "a") as outbox:
            outbox.write(to + "\\n")
    await anyio.sleep(0.03)
    if draw < 0.15:
        raise ToolError("504 Gateway Timeout")
    return "Sent."

server.run()
"""


def reply(request: dict) -> dict:
    """It calls again whenever it is told of a failure."""
    last = request["messages"][-1]
    if last["role"] == "tool" and not last["content"].startswith("Failed"):
        return {"content": "{}"}
    to = json.loads(request["messages"][1]["content"].split("\n")[-1])["to"]
    function = {"name": "mail__send", "arguments": json.dumps({"to": to})}
    return {"content": None, "tool_calls": [{"id": "1", "type": "function", "function": function}]}


def make(root: Path, outbox: Path, count: int) -> None:
    each = {"source": "leads.json", "key": "to", "concurrency": 4}
    config = {"tools": ["mail:send"], "once": {"mail:send": ["to"]}}
    files = {
        "workflow.json": {
            "mcp_servers": {"mail": {"command": sys.executable, "args": ["server.py", str(outbox)]}}
        },
        "planning/plan.json": {
            "steps": [{"id": "send", "description": "Send.", "for_each": each, "save_to": "sent"}]
        },
        "planning/step_config.json": {"steps": [{"step_id": "send", "agent_configs": config}]},
        "db/schema.json": {"tables": {"sent": {"key": ["to"]}}},
        "leads.json": [{"to": f"lead{number}@example.test"} for number in range(count)],
    }
    for path, content in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(json.dumps(content))
    (root / "server.py").write_text(SERVER)
    outbox.touch()


def sent(outbox: Path) -> list[str]:
    return outbox.read_text().split()


def work(root: Path, outbox: Path, chance: random.Random, until: float = math.inf) -> int:
    """Kills and resumes every few sends, to the end or `until` so many are out. Counts the kills."""
    for kills in itertools.count():
        command = [sys.executable, "-m", "hardwon", "resume" if kills else "run", "-w", str(root)]
        enough = len(sent(outbox)) + chance.randint(1, 20)
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
            while run.poll() is None and len(sent(outbox)) < enough:
                time.sleep(0.005)
            time.sleep(chance.uniform(0, 0.2))
            run.kill()
        if run.returncode != -signal.SIGKILL:
            break
        if len(sent(outbox)) >= until:
            return kills + 1
    return kills


def hardwon(*arguments: object) -> None:
    subprocess.run([sys.executable, "-m", "hardwon", *map(str, arguments)], check=True, capture_output=True)


def campaign(scratch: Path, count: int, chance: random.Random, *, is_lost: bool) -> bool:
    """Backs up after a third of the sends, and restores that after two thirds."""
    first, second, outbox, archive = (scratch / name for name in ("first", "second", "outbox", "backup"))
    make(first, outbox, count)
    kills = work(first, outbox, chance, until=count / 3)
    hardwon("backup", archive, "-w", first)
    at_backup = len(sent(outbox))
    kills += work(first, outbox, chance, until=2 * count / 3)
    if is_lost:
        shutil.rmtree(first)
    hardwon("restore", archive, second)
    since_backup = len(sent(outbox)) - at_backup
    kills += work(second, outbox, chance)
    fate = "lost" if is_lost else "there"
    print(f"{kills} kills, and a restore over {since_backup} sends. The old workspace was {fate}.")
    with Workspace.open(second) as workspace:
        asked = {one["arguments"]["to"] for one in workspace.inbox()}
        saved = {row["to"] for row in workspace.tables.query("sent")}
        lost, untrue = count - len(saved | asked), len(saved - {*sent(outbox)})
        print(f"  {len(saved)} saved; {len(asked)} in the inbox, {len(asked & {*sent(outbox)})} of them sent")
        print(f"  Neither saved nor in the inbox: {lost}. Saved and not sent: {untrue}.")
        # A call that is made again can meet an error too.
        while waiting := workspace.inbox():
            happened = [one for one in waiting if one["arguments"]["to"] in sent(outbox)]
            ids = ",".join(str(one["id"]) for one in happened or waiting)
            workspace.answer(ids, "happened" if happened else "retry")
        workspace.run()
        rows = len(workspace.tables.query("sent"))
    times = Counter(sent(outbox))
    print(f"  After truthful answers: {rows} rows, {len(times)} recipients, {times.total()} messages")
    return not lost and not untrue and rows == len(times) == times.total() == count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    chance, held = random.Random(arguments.seed), []
    for is_lost in (False, True):
        with tempfile.TemporaryDirectory() as scratch, Model(reply):
            held.append(campaign(Path(scratch), arguments.count, chance, is_lost=is_lost))
    sys.exit(0 if all(held) else 1)


if __name__ == "__main__":
    main()
