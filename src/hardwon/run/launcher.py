"""The process that does a caller's model work: a run, the curators' queues, or a pass of Pulse."""

import json
import os
import pkgutil
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

from hardwon.agent.task import interrupted
from hardwon.curation import queue
from hardwon.errors import ConflictError, HardwonError, InputError
from hardwon.garbage import collect_rarely
from hardwon.ledger.ledger import Ledger
from hardwon.plan.settings import environment, open_ledger
from hardwon.progress import say
from hardwon.run import following as submission

_KINDS = (InputError, ConflictError, HardwonError)


def work(ledger: Ledger, run_id: str | None) -> None:
    """Follow or drive a run, or with None, drain the queues."""
    if run_id:
        if submission.followed(ledger, run_id):
            return
        from hardwon.run.driver import drive

        drive(ledger, run_id)
    else:
        with queue.served(ledger, threading.Event()):
            pass


def here(ledger: Ledger, task: Callable[..., Any], *arguments: Any) -> Any:
    """Lets the task take this process over: its environment, its signals and its one DBOS."""
    os.environ.update(environment(ledger.root))
    return task(ledger, *arguments)


def apart(root: Path, task: Callable[..., Any], *arguments: Any) -> Any:
    """The same in a child process. The arguments and the result are JSON. One that is killed gives None."""
    command = [sys.executable, "-P", "-m", __name__, str(root), f"{task.__module__}:{task.__name__}"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as child:
        try:
            printed, _ = child.communicate(json.dumps(arguments))
        except BaseException:
            child.terminate()
            raise
    if child.returncode > 0:
        raise HardwonError("The engine's process failed.")
    outcome: dict[str, Any] = (
        json.loads(printed.splitlines()[-1]) if child.returncode == 0 else {"value": None}
    )
    if "error" in outcome:
        raise _KINDS[int(outcome["kind"])](outcome["error"])
    return outcome["value"]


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


def _serve(root: str, task: str) -> dict[str, Any]:
    try:
        with closing(open_ledger(Path(root))) as ledger:
            return {"value": here(ledger, pkgutil.resolve_name(task), *json.load(sys.stdin))}
    except (HardwonError, OSError) as error:
        kind = next((number for number, one in enumerate(_KINDS) if isinstance(error, one)), -1)
        return {"error": str(error), "kind": kind}


if __name__ == "__main__":
    collect_rarely()
    outcome = json.dumps(_serve(*sys.argv[1:]))
    try:
        print(f"\n{outcome}", flush=True)
    except BrokenPipeError:
        # Whoever started this has gone, and Python would try the pipe again on its way out.
        os._exit(0)
    leave_if_interrupted(0)
