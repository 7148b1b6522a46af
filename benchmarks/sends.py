"""Sends 200 messages through a real MCP server while the run is killed at random moments."""

import argparse
import json
import random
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
SERVER = """
import anyio
from mcp.server.mcpserver import MCPServer

server = MCPServer("mail", log_level="ERROR")

@server.tool()
async def send(to: str) -> str:
    await anyio.sleep(0.03)
    with open("outbox", "a") as outbox:
        outbox.write(to + "\\n")
    await anyio.sleep(0.03)
    return "Sent."

server.run()
"""


def reply(request: dict) -> dict:
    last = request["messages"][-1]
    if last["role"] == "tool":
        return {"content": "{}"}
    to = json.loads(last["content"].split("\n")[-1])["to"]
    function = {"name": "mail__send", "arguments": json.dumps({"to": to})}
    return {"content": None, "tool_calls": [{"id": "1", "type": "function", "function": function}]}


def make(root: Path, count: int) -> None:
    each = {"source": "leads.json", "key": "to", "concurrency": 4}
    config = {"tools": ["mail:send"], "once": {"mail:send": ["to"]}}
    files = {
        "workflow.json": {"mcp_servers": {"mail": {"command": sys.executable, "args": ["server.py"]}}},
        "planning/plan.json": {
            "steps": [{"id": "send", "description": "Send.", "for_each": each, "save_to": "sent"}]
        },
        "planning/step_config.json": {"steps": [{"step_id": "send", "agent_configs": config}]},
        "db/schema.json": {"tables": {"sent": {"key": ["to"]}}},
        "leads.json": [{"to": f"lead{number}@example.test"} for number in range(count)],
    }
    for path, content in files.items():
        (root / path).parent.mkdir(exist_ok=True)
        (root / path).write_text(json.dumps(content))
    (root / "server.py").write_text(SERVER)
    (root / "outbox").touch()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    chance, kills = random.Random(arguments.seed), 0
    with tempfile.TemporaryDirectory() as scratch, Model(reply):
        make(root := Path(scratch), arguments.count)

        def sent() -> list[str]:
            return (root / "outbox").read_text().split()

        while True:
            command = [sys.executable, "-m", "hardwon", "resume" if kills else "run", "-w", scratch]
            enough = len(sent()) + chance.randint(1, 20)
            with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
                while run.poll() is None and len(sent()) < enough:
                    time.sleep(0.005)
                time.sleep(chance.uniform(0, 0.2))
                run.kill()
            if run.returncode != -signal.SIGKILL:
                break
            kills += 1
        with Workspace.open(root) as workspace:
            asked = {one["arguments"]["to"]: one["id"] for one in workspace.inbox()}
            saved = {row["to"] for row in workspace.tables.query("sent")}
            print(
                f"{kills} kills; {len(saved)} items saved;"
                f" {len(asked)} uncertain, {len(asked.keys() & sent())} of them sent"
            )
            print(f"Neither saved nor in the inbox: {arguments.count - len(saved | asked.keys())}")
            happened = {*sent()}
            for answer, wanted in (("happened", True), ("retry", False)):
                if ids := [str(one) for to, one in asked.items() if (to in happened) == wanted]:
                    workspace.answer(",".join(ids), answer)
            times = Counter(sent())
            print(
                f"After truthful answers: {len(times)} recipients, at most {max(times.values())} message each"
            )


if __name__ == "__main__":
    main()
