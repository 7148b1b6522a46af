"""What the tools of one turn share: its author, its limits, and the record of what it has done."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

from hardwon.agent.assistant import Assistant
from hardwon.authoring.looking import View
from hardwon.builder import turns
from hardwon.builder.plan_edits import TurnEdits
from hardwon.curation.curator import NO_STEP, key_for
from hardwon.errors import HardwonError, InputError, StoppedError
from hardwon.layout import DEFAULT_GROUP
from hardwon.ledger import runs
from hardwon.ledger.change import Author
from hardwon.ledger.journal import TaskKey
from hardwon.ledger.ledger import Ledger
from hardwon.plan.options import Options
from hardwon.plan.workflow import Plan, load
from hardwon.progress import say
from hardwon.text.formats import Strict

PROMPTS = Path(__file__).parent / "prompts"
_LONGEST_REASON = 300
_SECONDS_BETWEEN_LOOKS = 0.2


@dataclass
class Outcome:
    """`told` is a sentence for the owner. The model is given `detail` after it."""

    told: str
    detail: str = ""
    files: list[dict[str, str]] = field(default_factory=list)
    proposal: str | None = None
    change: int | None = None
    refused: bool = False


class Turn:
    def __init__(self, ledger: Ledger, turn_id: str, message: str, model: str | None) -> None:
        self.ledger, self.root, self.id, self.message = ledger, ledger.root, turn_id, message
        self.author, self.workflow = Author("builder", turn_id), load(self.root)
        self.plan = TurnEdits(ledger, self.author)
        # With no steps, so that a plan with faults can be talked about and mended.
        self.bare_plan = Plan(self.workflow, DEFAULT_GROUP, {}, {}, {})
        # The soul as this turn has proposed it.
        self.soul: tuple[str, str] | None = None
        self.actions: list[dict[str, Any]] = []
        self.stop, self._options = threading.Event(), Options(model=model, turn=turn_id)
        key = TaskKey(turn_id, DEFAULT_GROUP, "(builder)")
        self.assistant = Assistant(ledger, self.workflow.settings, self._options, key, stop=self.stop)

    def curators_assistant(self) -> Assistant:
        key, job = key_for(TaskKey(self.id, DEFAULT_GROUP, NO_STEP), "knowledgebase"), len(self.actions) + 1
        return Assistant(self.ledger, self.workflow.settings, self._options, key, job=job, stop=self.stop)

    def view(self) -> View:
        """Of the workflow as it would be with the owner's yes. A score uses each step's own model."""
        return View(
            self.ledger, self.plan.workflow(), Options(turn=self.id), self.assistant.context_characters
        )

    def reason(self, given: str) -> str:
        asked = " ".join(self.message.split())
        if len(asked) > _LONGEST_REASON:
            asked = f"{asked[:_LONGEST_REASON]}..."
        return given.replace("\0", "").strip() or asked

    def record(self, tool: str, outcome: Outcome) -> None:
        told = {name: value for name, value in vars(outcome).items() if name != "detail"}
        self.actions.append({"tool": tool, **told})
        turns.save(self.ledger, self.id, actions=self.actions)
        say(outcome.told)

    def supersede(self, proposal: str | None) -> None:
        """The action that takes a proposal's place carries the whole diff."""
        for action in self.actions:
            if proposal and action["proposal"] == proposal:
                action.update(proposal=None, files=[])

    @contextmanager
    def timed(self) -> Iterator[None]:
        seconds, ended = self.workflow.settings.limits.seconds, threading.Event()
        threading.Thread(target=self._stop_after, args=[seconds, ended], daemon=True).start()
        try:
            yield
        except HardwonError:
            if self.stop.is_set():
                raise StoppedError(
                    f"The turn passed its time limit of {seconds:g} seconds (limits.seconds)."
                ) from None
            raise
        finally:
            ended.set()

    def _stop_after(self, seconds: float, ended: threading.Event) -> None:
        """Goes on cancelling the turn's trials, since one may be just about to start."""
        while not ended.wait(seconds):
            self.stop.set()
            seconds = _SECONDS_BETWEEN_LOOKS
            with self.ledger.database.read() as connection:
                trials = turns.trials(connection, status="running").get(self.id, ())
            for run_id in trials:
                with suppress(InputError):
                    runs.cancel(self.ledger, run_id)


class Tool(Strict):
    """A tool is its arguments. Its docstring is what the model is told."""

    name: ClassVar[str]

    def run(self, turn: Turn) -> Outcome:
        raise NotImplementedError


def changed(done: dict[str, Any], past: str, verb: str, what: str, remarks: Sequence[str] = ()) -> Outcome:
    """The outcome of an edit that was applied or proposed."""
    if not done["files"]:
        return Outcome(f"Nothing had to change in {what}.", "\n".join(remarks))
    if not done.get("proposal"):
        told = f"{past} {what}. {done['score']}" if done.get("score") else f"{past} {what}."
        return Outcome(told, "\n".join(remarks), done["files"], None, done["change"])
    waits = f"It is not applied. Only the owner can approve proposal {done['proposal']}, outside this chat."
    return Outcome(
        f"Proposed to {verb} {what}.", "\n".join([waits, *remarks]), done["files"], done["proposal"]
    )
