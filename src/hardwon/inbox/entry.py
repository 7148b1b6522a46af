"""One thing that waits for a person, whatever asked it, and what came of answering one."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Entry:
    """`kind` is "question", "approval", "uncertain", "proposal", "decision" or "write_back"."""

    id: int | str
    kind: str
    question: str
    options: list[str]
    asked: str
    step: str | None = None
    run_id: str | None = None
    group: str | None = None
    # What only this kind has, such as a call's arguments or a proposal's diff.
    details: dict[str, Any] = field(default_factory=dict)

    def as_json(self) -> dict[str, Any]:
        common = {name: value for name, value in vars(self).items() if name != "details"}
        return common | self.details


@dataclass(frozen=True)
class Answered:
    # For a proposal, a decision or a delivery: what was done.
    outcome: dict[str, Any] = field(default_factory=dict)
    # For what runs had asked: each of them, and whether it is to go on. One that is over is not.
    runs: dict[str, bool] = field(default_factory=dict)
