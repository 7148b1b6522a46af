"""The command that works unattended: worker."""

import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import Annotated

import typer

from hardwon.cli.command import Call, Output, command, line
from hardwon.errors import InputError
from hardwon.progress import say
from hardwon.signals import interrupted
from hardwon.workspace import Workspace

_SECONDS_BEFORE_A_RESTART = 10
_SIGNALS = (signal.SIGINT, signal.SIGTERM)


@command()
def worker(
    call: Call,
    folders: Annotated[
        list[Path] | None, typer.Argument(metavar="[DIR]...", help="Workspaces, in place of the usual one.")
    ] = None,
    lanes: Annotated[
        int, typer.Option(min=1, max=256, help="The most lanes that a worker has at once.")
    ] = 16,
    supervised: Annotated[bool, typer.Option("--supervised", hidden=True)] = False,
) -> Output:
    """Serve schedules and alerts, and with PostgreSQL, share runs with other workers."""
    roots = list(dict.fromkeys(one.expanduser().resolve() for one in folders or [call.folder.root]))
    stop = threading.Event()

    def on_signal(*_: object) -> None:
        (interrupted if stop.is_set() else stop).set()

    earlier = {number: signal.signal(number, on_signal) for number in _SIGNALS}
    try:
        if len(roots) > 1:
            _supervise(roots, lanes, stop)
        else:
            if supervised:
                threading.Thread(target=_until_orphaned, args=[stop], daemon=True).start()
            with Workspace.open(roots[0]) as workspace:
                _work(workspace, lanes, stop)
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
    return Output({"status": "stopped"}, lambda: line("Stopped."))


def _work(workspace: Workspace, lanes: int, stop: threading.Event) -> None:
    from hardwon.schedules.watch import watch

    def watched() -> None:
        with Workspace(workspace.root) as own:
            watch(own, stop)

    watching = threading.Thread(target=watched, daemon=True)
    try:
        if workspace._ledger.database.schema:
            from hardwon.fleet import worker as fleet

            fleet.work(workspace._ledger, stop, lanes, watching.start)
        else:
            say(f"Serving the schedules and alerts of {workspace.root}.")
            say("Sharing runs needs HARDWON_DATABASE_URL.")
            watching.start()
            stop.wait()
    finally:
        stop.set()
    while watching.is_alive() and not interrupted.is_set():
        watching.join(0.1)


def _until_orphaned(stop: threading.Event) -> None:
    """The supervisor holds the other end of standard input, and closes it to ask for a drain."""
    os.read(sys.stdin.fileno(), 1)
    stop.set()


def _supervise(roots: list[Path], lanes: int, stop: threading.Event) -> None:
    """DBOS is one instance a process, so each workspace gets its own. One that ends is started again."""
    children: dict[Path, subprocess.Popen[bytes]] = {}
    due, refused = dict.fromkeys(roots, 0.0), set[Path]()
    try:
        while not stop.is_set():
            for root in roots:
                if root not in children and time.monotonic() >= due[root]:
                    own = [sys.executable, "-P", "-m", "hardwon", "worker", str(root), "--supervised"]
                    children[root] = subprocess.Popen(
                        [*own, f"--lanes={lanes}"],
                        stdin=subprocess.PIPE,
                        stdout=subprocess.DEVNULL,
                        start_new_session=True,
                    )
                elif root in children and (code := children[root].poll()) is not None:
                    children.pop(root).communicate()
                    if code == InputError.exit_code and not due[root]:
                        refused.add(root)
                    if len(refused) == len(roots):
                        raise InputError("There is no workspace to work for.")
                    due[root] = time.monotonic() + _SECONDS_BEFORE_A_RESTART
                    say(f"The worker for {root} ended. It starts again in {_SECONDS_BEFORE_A_RESTART} s.")
            time.sleep(0.1)
    finally:
        for child in children.values():
            assert child.stdin
            child.stdin.close()
        while any(child.poll() is None for child in children.values()) and not interrupted.is_set():
            time.sleep(0.1)
        for child in children.values():
            child.terminate()
        for child in children.values():
            child.wait()
