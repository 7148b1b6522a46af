"""Work on confirmed rows that takes a model and minutes. It goes on in the server when its page is left."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace

from nicegui import ui

from hardwon.errors import ConflictError, HardwonError, InputError
from hardwon.learning.trust import Trust
from hardwon.ledger.schema import now
from hardwon.text.wording import counted
from hardwon.web.console import parts
from hardwon.web.console.frame import Live, View


@dataclass
class _Job:
    kind: str
    # How many answers it needs, if that is known, and how many it has.
    total: int | None
    done: int = 0
    started: str = field(default_factory=now)
    is_running: bool = True
    is_stopping: bool = False
    # How it ended.
    told: str = ""
    has_failed: bool = False


# The latest for each workspace and step.
_jobs: dict[tuple[str, str], _Job] = {}
_starting = threading.Lock()


def start(view: View, step: str, kind: str, total: int | None, work: Callable[[], str]) -> bool:
    """`work` gives what to tell her. Raises ConflictError while another job of the step is under way."""
    with _starting:
        if (other := _jobs.get((view.name, step))) and other.is_running:
            raise ConflictError(f"{other.kind} is under way. Wait for it, or stop it.")
        job = _jobs[view.name, step] = _Job(kind, total)

    def carry_out() -> None:
        try:
            job.told = work()
        except (HardwonError, OSError) as error:
            job.told, job.has_failed = str(error), not job.is_stopping
        finally:
            job.is_running = False

    threading.Thread(target=carry_out, daemon=True).start()
    return True


def progress(view: View, record: Trust, step: str, kind: str) -> None:
    """Shows the step's latest job, if it is of this kind."""

    def read() -> _Job | None:
        job = _jobs.get((view.name, step))
        if not job or job.kind != kind:
            return None
        return replace(job, done=record.rows_scored(step, job.started) if job.is_running else 0)

    def draw(job: _Job | None) -> None:
        running.visible = bool(job and job.is_running)
        told.text = job.told if job else ""
        told.classes(replace="notice bad" if job and job.has_failed else "notice")
        if job and job.is_stopping:
            label.text = "Stopping…"
        elif job and job.total:
            label.text = f"{kind} is under way: {job.done:,} of {counted(job.total, 'answer')}."
        elif job:
            label.text = f"{kind} is under way: {counted(job.done, 'answer')} so far."

    def stop() -> None:
        job = _jobs[view.name, step]
        if not job.is_stopping:
            job.is_stopping = True
            threading.Thread(target=_stop, args=(record, step, job), daemon=True).start()

    with parts.line().classes("notice") as running:
        ui.spinner()
        label = ui.label().classes("grow")
        parts.small_button("Stop", stop)
    told = parts.notice("")
    draw(None)
    Live(read, draw, seconds=0.5, in_place=True)


def _stop(record: Trust, step: str, job: _Job) -> None:
    """A job is several trials, and may be between two just now."""
    while job.is_running:
        with suppress(InputError):
            record.stop_scoring(step, job.started)
        time.sleep(0.2)
