"""What a tool is, and what the tools of one conversation share."""

import time
from collections import Counter
from dataclasses import dataclass, field
from typing import Any, ClassVar

from hardwon.agent.task import StepError, Unit
from hardwon.errors import StoppedError
from hardwon.plan.steps import Step
from hardwon.run.commit import Work
from hardwon.text.formats import Strict

_LONGEST_RESULT = 20_000
Result = dict[str, Any]


@dataclass
class Bench:
    """What the tools of one conversation share. Replay rebuilds it from their recorded results."""

    unit: Unit[Step]
    work: Work
    deadline: float
    room: int
    # The hash of each file as the step last saw it.
    seen: dict[str, str | None] = field(default_factory=dict)
    # How often each call has been made.
    made: Counter[str] = field(default_factory=Counter)

    def take(self, result: Result) -> None:
        self.made[result.get("made", "")] += 1
        self.work.stage += result.get("edits", [])
        self.seen |= result.get("seen", {})
        if opened := result.get("opened"):
            self.work.details["opened"] = sorted({*self.work.details.get("opened", ()), *opened})

    def seconds_left(self) -> float:
        if self.unit.run.stop.is_set():
            raise StoppedError("Cancelled.")
        if (left := self.deadline - time.monotonic()) <= 0:
            raise StepError(
                f"The step passed its time limit of {self.unit.seconds:g} seconds (limits.seconds)."
            )
        return left

    @property
    def longest(self) -> int:
        return min(self.room, _LONGEST_RESULT)


class Tool(Strict):
    """A tool is its arguments. Its docstring is what the model is told."""

    name: ClassVar[str]

    def run(self, bench: Bench) -> Result:
        raise NotImplementedError
