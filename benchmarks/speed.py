"""Hardwon beside a peer or an ideal, on the same work in the same run. Install the "bench" extra first."""

import argparse
import compileall
import importlib.resources
import json
import math
import operator
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, TypedDict

from loopback import Model

ROUNDS = 3
LABEL = {"type": "object", "properties": {"label": {"enum": ["a", "b"]}}, "required": ["label"]}


def answer(_: dict[str, Any]) -> dict[str, Any]:
    return {"content": '{"label": "a"}'}


def timed(work: Callable[[], object], times: int = 1) -> float:
    seconds = []
    for _ in range(times):
        began = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - began)
    return statistics.median(seconds)


def python(*arguments: object) -> None:
    subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)


def make(root: Path, count: int, concurrency: int) -> Path:
    each = {"source": "inbox.csv", "key": "id", "concurrency": concurrency}
    step = {
        "id": "work",
        "description": "Label it.",
        "for_each": each,
        "validation_schema": LABEL,
        "save_to": "rows",
    }
    files = {
        "workflow.json": {"limits": {"tokens": 10**9}},
        "planning/plan.json": {"steps": [step]},
        "planning/step_config.json": {"steps": [{"step_id": "work", "agent_configs": {"tools": []}}]},
        "db/schema.json": {"tables": {"rows": {"key": ["id"]}}},
    }
    for path, content in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(json.dumps(content))
    write_inbox(root, count)
    return root


def write_inbox(root: Path, count: int) -> None:
    (root / "inbox.csv").write_text("id,text\n" + "".join(f"{n},Message {n}\n" for n in range(count)))


def with_langgraph(folder: str, count: int, concurrency: int) -> None:
    """A fan-out with Send, each task's result checkpointed in SQLite before the graph goes on."""
    from langgraph.checkpoint.sqlite import SqliteSaver
    from langgraph.graph import START, StateGraph
    from langgraph.types import Send
    from openai import OpenAI

    class State(TypedDict):
        items: list[str]
        rows: Annotated[list[Any], operator.add]

    client = OpenAI(base_url=os.environ["HARDWON_BASE_URL"], api_key="none")

    def label(item: str) -> dict[str, Any]:
        messages: Any = [{"role": "system", "content": "Label it."}, {"role": "user", "content": item}]
        reply = client.chat.completions.create(model="loopback", messages=messages)
        return {"rows": [{"text": item, **json.loads(reply.choices[0].message.content or "")}]}

    graph = StateGraph(State).add_node("label", label)
    graph.add_conditional_edges(START, lambda state: [Send("label", item) for item in state["items"]])
    with SqliteSaver.from_conn_string(f"{folder}/checkpoints.sqlite") as saver:
        options: Any = {"configurable": {"thread_id": "1"}, "max_concurrency": concurrency}
        items = [f"Message {n}" for n in range(count)]
        done = graph.compile(saver).invoke({"items": items, "rows": []}, options, durability="sync")
    assert len(done["rows"]) == count


def with_calls_alone(count: int, concurrency: int) -> None:
    """The same calls through pydantic-ai, with nothing checked or stored: the least that Hardwon can take."""
    from pydantic_ai.messages import ModelRequest, SystemPromptPart, UserPromptPart

    from hardwon.models.client import Request, call_model

    def label(number: int) -> None:
        turn = ModelRequest([SystemPromptPart("Label it."), UserPromptPart(f"Message {number}")])
        call_model(Request("compat:loopback", [turn], schema=LABEL), threading.Event())

    with ThreadPoolExecutor(concurrency) as lanes:
        list(lanes.map(label, range(count)))


def items(folder: Path, count: int, seconds: float) -> None:
    """Each in a process of its own. "Working" is from the first call to the last answer."""
    print(
        f"{count:,} items of {seconds * 1000:.0f} ms, 16 at a time; ideal {math.ceil(count / 16) * seconds} s"
    )
    # Installing a package compiles it. A checkout may not be, and would then be compiled at every start.
    compileall.compile_dir(str(importlib.resources.files("hardwon")), quiet=1)
    taken: dict[str, list[tuple[float, float]]] = {"Hardwon": [], "LangGraph": [], "Calls alone": []}
    for turn in range(ROUNDS):
        root = make(folder / str(turn), count, 16)
        ways = (("-m", "hardwon", "run", "-w", root), (__file__, "--langgraph", root, count))
        for name, command in zip(taken, (*ways, (__file__, "--calls", count)), strict=True):
            with Model(answer, seconds) as model:
                whole = timed(lambda command=command: python(*command))
            assert len(model.times) == count
            taken[name].append((whole, model.times[-1] + seconds - model.times[0]))
    for name, rounds in taken.items():
        whole, working = map(statistics.median, zip(*rounds, strict=True))
        print(f"  {name:12} {whole:.2f} s in all, {working:.2f} s working")


def commands(folder: Path) -> None:
    root = make(folder, 10, 1)
    with Model(answer):
        python("-m", "hardwon", "run", "-w", root)
    print(f"import pydantic_ai: {timed(lambda: python('-c', 'import pydantic_ai'), 5):.2f} s")
    for command in ("check", "db query rows", "log"):
        seconds = timed(lambda command=command: python("-m", "hardwon", *command.split(), "-w", root), 5)
        print(f"  {command}: {seconds:.2f} s")


def embedded(folder: Path, count: int = 20) -> None:
    """The same prompts and grammar, sent straight to llama.cpp. Each side's first item is left out."""
    import httpx2
    import xllamacpp
    from pydantic_ai.messages import ModelRequest, SystemPromptPart, UserPromptPart

    import hardwon
    from hardwon.models import model_files, plain_chat
    from hardwon.models.call import Request
    from hardwon.models.names import DEFAULT_MODEL, split_name

    with hardwon.Workspace.open(make(folder, count + 1, 1)) as workspace:
        prompts = [
            workspace.prompt("work", item=str(n), model=DEFAULT_MODEL)["messages"] for n in range(count + 1)
        ]
        run = workspace.run(model=DEFAULT_MODEL).run_id
        ends = sorted(one["time"] for one in workspace.log() if one["run"] == run)
    own = (datetime.fromisoformat(ends[-1]) - datetime.fromisoformat(ends[0])).total_seconds() / count
    parameters = xllamacpp.CommonParams()
    parameters.model.path = str(model_files.gguf_path(model_files.parse_source(split_name(DEFAULT_MODEL)[1])))
    parameters.hostnames, parameters.verbosity, parameters.n_ctx = ["127.0.0.1"], -1, 8192
    server, seconds = xllamacpp.Server(parameters), []
    with httpx2.Client(base_url=server.listening_address, timeout=None, trust_env=False) as http:
        for system, user in prompts:
            parts = [SystemPromptPart(system["content"]), UserPromptPart(user["content"])]
            request = Request(DEFAULT_MODEL, [ModelRequest(parts)], schema=LABEL)
            body = plain_chat.chat_fields(request, http.get("/props").json()["chat_template"])
            body |= {"grammar": plain_chat.grammar(request, (), None), "temperature": 0, "cache_prompt": True}
            seconds.append(
                timed(lambda body=body: http.post("/v1/chat/completions", json=body).raise_for_status())
            )
    direct = statistics.mean(seconds[1:])
    print(f"The embedded model, an item: {own:.2f} s; directly: {direct:.2f} s; {own / direct:.2f} times")


PARTS: dict[str, Callable[[Path], None]] = {
    "instant": lambda folder: items(folder, 1000, 0),
    "slow": lambda folder: items(folder, 200, 0.5),
    "commands": commands,
    "embedded": embedded,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default all")
    parser.add_argument("--langgraph", nargs=2, help=argparse.SUPPRESS)
    parser.add_argument("--calls", type=int, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.calls:
        return with_calls_alone(arguments.calls, 16)
    if arguments.langgraph:
        return with_langgraph(arguments.langgraph[0], int(arguments.langgraph[1]), 16)
    for part in arguments.parts or PARTS:
        with tempfile.TemporaryDirectory() as scratch:
            PARTS[part](Path(scratch).resolve())
    return None


if __name__ == "__main__":
    main()
