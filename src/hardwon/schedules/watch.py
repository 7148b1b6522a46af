"""Serves one workspace's schedules, alerts and write-back, through any fault of that workspace."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Event, Thread
from typing import Any

from hardwon.inbox import alerts
from hardwon.plan.unattended import Unattended
from hardwon.progress import say
from hardwon.schedules.scheduler import Scheduler
from hardwon.workspace import Workspace
from hardwon.write_back.courier import Courier

_SECONDS_TO_STOP = 10


def watch(
    workspace: Workspace, stop: Event, clock: alerts.Clock = alerts.utc_now, seconds: float = 1
) -> None:
    """Until `stop` is set. The runs that it has started go on after that."""
    seen: set[tuple[Any, ...]] = set()

    def post() -> None:
        Courier.of(workspace._ledger).look()
        if Unattended.read(workspace.root).targets:
            alerts.sweep(workspace._ledger, seen, clock)
        alerts.deliver(workspace._ledger, clock)

    # In a thread of its own, so that a slow target holds up no slot.
    name = workspace.root.name
    posting = Thread(target=_repeat, args=(post, f"{name}: alerts", stop, 3 * seconds), daemon=True)
    posting.start()
    _repeat(Scheduler(workspace, clock).tick, f"{name}: schedules", stop, seconds)
    posting.join()
    stop_delivering(workspace)


def stop_delivering(workspace: Workspace) -> None:
    """A server that is asked to stop does not wait for a long outbox."""
    if "_ledger" in vars(workspace):
        Courier.of(workspace._ledger).stop()


@contextmanager
def watching(folders: Iterable[Path]) -> Iterator[Callable[[Path], None]]:
    """Watches each in a thread, and gives the way to add one. One that does not open is tried again."""

    def serve(folder: Path) -> None:
        with Workspace(folder) as workspace:
            watch(workspace, stop)

    def add(folder: Path) -> None:
        thread = Thread(target=serve, args=(folder,), daemon=True)
        thread.start()
        threads.append(thread)

    stop, threads = Event(), list[Thread]()
    for folder in folders:
        add(folder)
    try:
        yield add
    finally:
        stop.set()
        for thread in threads:
            thread.join(_SECONDS_TO_STOP)


def _repeat(work: Callable[[], None], label: str, stop: Event, seconds: float) -> None:
    told = None
    while not stop.is_set():
        try:
            work()
            told = None
        except Exception as error:
            if told != (told := alerts.cause(error)):
                say(f"{label} are held up: {told}")
        stop.wait(seconds * (5 if told else 1))
