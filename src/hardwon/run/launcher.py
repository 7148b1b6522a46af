"""Launches work that calls a model, in a process that it may take over: its environment and its signals."""

import json
import os
import pkgutil
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hardwon.errors import ConflictError, HardwonError, InputError, RejectedError, WaitingError, message_of
from hardwon.garbage import collect_rarely
from hardwon.ledger.ledger import Ledger
from hardwon.plan.settings import environment, open_ledger
from hardwon.progress import say
from hardwon.signals import interrupted
from hardwon.write_back.courier import Courier

_KINDS = (InputError, ConflictError, WaitingError, RejectedError, HardwonError)


@dataclass(frozen=True)
class Launcher:
    """A command has one workspace, so it works `in_process`. A program may have many, and uses children."""

    ledger: Ledger
    in_process: bool = False

    def call(self, work: Callable[..., Any], *arguments: Any) -> Any:
        """`work` is given the ledger and the arguments, which are JSON like its result. A kill gives None."""
        if self.in_process:
            os.environ.update(environment(self.ledger.root))
            return work(self.ledger, *arguments)
        return _in_a_child(self.ledger.root, work, arguments)

    def result_of(self, work: Callable[..., Any], *arguments: Any, if_killed: str) -> dict[str, Any]:
        result: dict[str, Any] | None = self.call(work, *arguments)
        if result is None:
            raise HardwonError(if_killed)
        return result


def child(module: str, *arguments: str) -> "subprocess.Popen[str]":
    command = [sys.executable, "-P", "-m", module, *arguments]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def failure_of(error: Exception) -> dict[str, Any]:
    """An error as a child sends it. `value_of` raises it again."""
    kind = next((number for number, one in enumerate(_KINDS) if isinstance(error, one)), -1)
    return {"error": str(error) if isinstance(error, OSError) else message_of(error), "kind": kind}


def value_of(outcome: dict[str, Any]) -> Any:
    if "error" in outcome:
        raise _KINDS[int(outcome["kind"])](outcome["error"])
    return outcome["value"]


def _in_a_child(root: Path, work: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    with child(__name__, str(root), f"{work.__module__}:{work.__name__}") as process:
        try:
            printed, _ = process.communicate(json.dumps(arguments))
        except BaseException:
            process.terminate()
            raise
    if process.returncode > 0:
        raise HardwonError("The engine's process failed.")
    return value_of(json.loads(printed.splitlines()[-1])) if process.returncode == 0 else None


def behind(work: Callable[[], object]) -> None:
    """Goes on with work that nobody waits for. Its child process outlives this one."""

    def told() -> None:
        try:
            work()
        except HardwonError as error:
            say(str(error))

    threading.Thread(target=told, daemon=True).start()


def leave_if_interrupted(code: int) -> None:
    """Python would wait for a thread that cannot be stopped, such as one that downloads a model."""
    if interrupted.is_set():
        sys.stdout.flush()
        os._exit(code)


def _serve(root: str, work: str) -> dict[str, Any]:
    try:
        with closing(open_ledger(Path(root))) as ledger:
            Courier.of(ledger)
            return {
                "value": Launcher(ledger, in_process=True).call(
                    pkgutil.resolve_name(work), *json.load(sys.stdin)
                )
            }
    except (HardwonError, OSError) as error:
        return failure_of(error)


if __name__ == "__main__":
    collect_rarely()
    outcome = json.dumps(_serve(*sys.argv[1:]))
    try:
        print(f"\n{outcome}", flush=True)
    except BrokenPipeError:
        # Whoever started this has gone, and Python would try the pipe again on its way out.
        os._exit(0)
    leave_if_interrupted(0)
