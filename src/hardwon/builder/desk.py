"""What the tools of one turn share: its author, its limits, and the record of what it has done."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any, ClassVar

from hardwon.agent.task import Options, Run, interrupted
from hardwon.builder import turns
from hardwon.builder.plan_edits import TurnEdits
from hardwon.curation import queue
from hardwon.curation.seat import Seat
from hardwon.errors import HardwonError, InputError, StoppedError
from hardwon.layout import DEFAULT_GROUP
from hardwon.ledger import runs
from hardwon.ledger.change import Author
from hardwon.ledger.ledger import Ledger
from hardwon.plan.steps import Step
from hardwon.plan.workflow import Plan, load
from hardwon.progress import say
from hardwon.run import launcher as child
from hardwon.run.commit import Work
from hardwon.text.formats import Strict

_LONGEST_REASON = 300


@dataclass
class Outcome:
    """`told` is a sentence for the owner. The model is given `detail` after it."""

    told: str
    detail: str = ""
    files: list[dict[str, str]] = field(default_factory=list)
    proposal: str | None = None
    change: int | None = None
    refused: bool = False


class Desk:
    def __init__(self, ledger: Ledger, turn: str, message: str, model: str | None) -> None:
        self.ledger, self.root, self.turn, self.message = ledger, ledger.root, turn, message
        self.author, self.work = Author("builder", turn), Work()
        self.plan = TurnEdits(ledger, self.author)
        # The soul as this turn has proposed it.
        self.soul: tuple[str, str] | None = None
        self.actions: list[dict[str, Any]] = []
        self._runs: list[str] = []
        workflow = load(self.root)
        self.run = Run(turn, ledger, workflow, Options([DEFAULT_GROUP], model=model, turn=turn))
        # With no steps, so that a plan with faults can be talked about and mended.
        bare = Plan(workflow, DEFAULT_GROUP, {}, {}, {})
        self.seat = Seat(self.run, bare, Step(id="(builder)"), 1, store="planning")

    def reason(self, given: str) -> str:
        asked = " ".join(self.message.split())
        return given.replace("\0", "").strip() or asked[:_LONGEST_REASON] + "..." * (
            len(asked) > _LONGEST_REASON
        )

    def record(self, tool: str, outcome: Outcome) -> None:
        told = {name: value for name, value in vars(outcome).items() if name != "detail"}
        self.actions.append({"tool": tool, **told})
        turns.save(self.ledger, self.turn, actions=self.actions)
        say(outcome.told)

    def supersede(self, proposal: str | None) -> None:
        """The action that takes a proposal's place carries the whole diff."""
        for action in self.actions:
            if proposal and action["proposal"] == proposal:
                action.update(proposal=None, files=[])

    def drive(self, run_id: str | None) -> None:
        """Work a test run, or with None the curators' queues, within the turn's time."""
        if run_id:
            self._runs.append(run_id)
            turns.save(self.ledger, self.turn, runs=self._runs)
            if self.run.stop.is_set():
                self._stop()
            child.work(self.ledger, run_id)
        else:
            with queue.served(self.ledger, self.run.stop):
                pass
        if interrupted.is_set():
            raise KeyboardInterrupt

    @contextmanager
    def timed(self) -> Iterator[None]:
        seconds = self.run.workflow.settings.limits.seconds
        timer = threading.Timer(seconds, self._stop)
        timer.start()
        try:
            yield
        except HardwonError:
            if self.run.stop.is_set():
                raise StoppedError(
                    f"The turn passed its time limit of {seconds:g} seconds (limits.seconds)."
                ) from None
            raise
        finally:
            timer.cancel()

    def _stop(self) -> None:
        self.run.stop.set()
        for run_id in self._runs[-1:]:
            with suppress(InputError):
                runs.cancel(self.ledger, run_id)


class Tool(Strict):
    """A tool is its arguments. Its docstring is what the model is told."""

    name: ClassVar[str]

    def run(self, desk: Desk) -> Outcome:
        raise NotImplementedError


def changed(done: dict[str, Any], past: str, verb: str, what: str, remarks: Sequence[str] = ()) -> Outcome:
    """The outcome of an edit that was applied or proposed."""
    if not done["files"]:
        return Outcome(f"Nothing had to change in {what}.", "\n".join(remarks))
    if not done.get("proposal"):
        return Outcome(f"{past} {what}.", "\n".join(remarks), done["files"], None, done["change"])
    waits = f"It is not applied. Only the owner can approve proposal {done['proposal']}, outside this chat."
    return Outcome(
        f"Proposed to {verb} {what}.", "\n".join([waits, *remarks]), done["files"], done["proposal"]
    )
