"""What an ask over HTTP costs beyond the model's time, beside a bare route, and 50 asks at once.

python benchmarks/ask.py [--asks 300] [--at-once 50]
"""

import argparse
import http.client
import json
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from loopback import Model

from hardwon import Workspace

WORDS = {
    "billing": ["invoice", "receipt", "charge", "payment", "tax", "bill"],
    "shipping": ["parcel", "courier", "delivery", "tracking", "shipment", "address"],
    "returns": ["refund", "exchange", "return", "swap", "size", "faulty"],
}
MODEL_SECONDS = 0.5


def reply(request: dict[str, Any]) -> dict[str, Any]:
    last = request["messages"][-1]["content"]
    label = max(WORDS, key=lambda one: sum(word in last for word in WORDS[one]))
    return {"content": json.dumps({"label": label})}


def items(seed: int) -> Iterator[dict[str, str]]:
    chance = random.Random(seed)
    for number in range(10**9):
        words = chance.sample(chance.choice([*WORDS.values()]), 4)
        text = f"Hello, about order {chance.randrange(10**5)}: please see to the {', '.join(words)}."
        yield {"id": f"{seed}-{number}", "text": text}


def make(root: Path, *, has_student: bool) -> str:
    """The triage template. Gives a token for its step."""
    command = [sys.executable, "-m", "hardwon", "init", str(root), "--template", "triage"]
    subprocess.run(command, check=True, capture_output=True)
    if not has_student:
        plan = json.loads((root / "planning/plan.json").read_text())
        del plan["steps"][0]["precedents"]
        (root / "planning/plan.json").write_text(json.dumps(plan))
    with Workspace.open(root) as workspace:
        return str(workspace.tokens.create("triage")["token"])


@contextmanager
def serving(*roots: Path) -> Iterator[tuple[int, int]]:
    """Gives the port and the process's id."""
    command = [sys.executable, "-m", "hardwon", "serve", "--port", "0", *map(str, roots)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True) as server:
        assert server.stderr
        try:
            port = next(found[1] for line in server.stderr if (found := re.search(r":(\d+)/", line)))
            threading.Thread(target=server.stderr.read, daemon=True).start()
            yield int(port), server.pid
        finally:
            server.terminate()


def cpu_seconds(pid: int) -> float:
    """Of a process and its children, on Linux."""
    times = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    children = (
        one for path in Path(f"/proc/{pid}/task").glob("*/children") for one in path.read_text().split()
    )
    return sum(map(int, times)) / os.sysconf("SC_CLK_TCK") + sum(cpu_seconds(int(one)) for one in children)


class Client(http.client.HTTPConnection):
    def timed(self, path: str, body: Any = None, token: str = "") -> tuple[float, str, Any]:
        """The milliseconds, who answered, and the reply."""
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        began = time.perf_counter()
        self.request("POST" if body else "GET", path, body and json.dumps(body).encode(), headers)
        response = self.getresponse()
        given = json.loads(response.read())
        assert response.status == 200, given
        return 1000 * (time.perf_counter() - began), response.headers["Hardwon-Answered-By"], given


def tell(what: str, times: list[float], bare: list[float]) -> None:
    median, tail = statistics.median(times), sorted(times)[int(0.95 * len(times))]
    ratio = median / statistics.median(bare)
    print(f"{what:44} {len(times):5} times: median {median:5.1f} ms, 95% {tail:6.1f} ms, {ratio:4.1f}x bare")


def one_by_one(model: Model, port: int, pid: int, root: Path, token: str, count: int) -> None:
    """Each ask is timed beside the bare route, and beside a call straight to the model."""
    path, coming = f"/api/workspaces/{root.name}/steps/triage/ask", items(1)
    times: dict[str, list[float]] = {}
    with (
        closing(Client("127.0.0.1", port)) as client,
        closing(Client("127.0.0.1", model.server_port)) as direct,
    ):
        print(f"{root.name}: the first ask took {client.timed(path, next(coming), token)[0] / 1000:.1f} s")
        client.close()
        sent, bare, cpu = [next(coming) for _ in range(count)], [], {}
        for kind in ("a new item", "a repeat"):
            before = cpu_seconds(pid)
            for item in sent:
                bare.append(client.timed("/healthz")[0])
                call = direct.timed("/", {"model": "", "messages": [{"content": item["text"]}]})[0]
                took, by, _ = client.timed(path, item, token)
                times.setdefault(by, []).append(took - call if by == "model" else took)
            cpu[kind] = 1000 * (cpu_seconds(pid) - before) / count
    tell("  the bare route", bare, bare)
    for by, taken in times.items():
        tell(f"  by {by}", taken, bare)
    print("  CPU, with a bare route's: " + ", ".join(f"{ms:.1f} ms {kind}" for kind, ms in cpu.items()))


def at_once(model: Model, port: int, root: Path, token: str, count: int) -> None:
    def ask(item: dict[str, str]) -> Any:
        with closing(Client("127.0.0.1", port)) as client:
            return client.timed(f"/api/workspaces/{root.name}/steps/triage/ask", item, token)[2]

    model.seconds, coming = MODEL_SECONDS, items(2)
    for what, sent in (
        ("different", [next(coming) for _ in range(count)]),
        ("equal", [next(coming)] * count),
    ):
        calls, began = len(model.times), time.perf_counter()
        with ThreadPoolExecutor(count) as threads:
            given = list(threads.map(ask, sent))
        took = time.perf_counter() - began
        with Workspace.open(root) as workspace:
            saved = {row["id"]: row for row in workspace.tables.query("tickets")}
        right = sum(row == saved.get(item["id"]) for item, row in zip(sent, given, strict=True))
        print(
            f"{count} {what} at once, with a model of {MODEL_SECONDS} s: {took:.1f} s,"
            f" {len(model.times) - calls} calls, {right} replies equal to their saved rows"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--asks", type=int, default=300)
    parser.add_argument("--at-once", type=int, default=50)
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Model(reply) as model:
        os.environ["HARDWON_TOKEN"] = "benchmark"
        plain, student = Path(folder, "plain"), Path(folder, "student")
        tokens = make(plain, has_student=False), make(student, has_student=True)
        with serving(plain, student) as (port, pid):
            one_by_one(model, port, pid, plain, tokens[0], asked.asks)
            one_by_one(model, port, pid, student, tokens[1], 2 * asked.asks)
            at_once(model, port, plain, tokens[0], asked.at_once)


if __name__ == "__main__":
    main()
