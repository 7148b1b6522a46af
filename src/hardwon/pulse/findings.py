"""What passes between the parts of Pulse: the pass itself, a verdict of the Gate, and a review."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from hardwon.ledger.ledger import Ledger
from hardwon.plan.workflow import Plan, Workflow, load
from hardwon.pulse import records
from hardwon.run import trial
from hardwon.run.exchanges import Exchange

WORKFLOW = "The workflow"


@dataclass
class Pass:
    """`seen` is the Gate's memory: how far each reviewer has read, and the issue of each cause."""

    id: str
    ledger: Ledger
    model: str | None
    seen: dict[str, Any]
    consolidated: int = 0

    def __post_init__(self) -> None:
        self.reload()

    def reload(self) -> None:
        """Raises InputError for a plan that cannot be read."""
        self.workflow: Workflow = load(self.ledger.root)
        groups, usual = self.workflow.groups([]), trial.usual_options(self.ledger, self.workflow)
        self.options = replace(usual, groups=groups, model=self.model, pulse=self.id)
        self.plan: Plan = self.options.plans(self.workflow, self.id)[groups[0]]

    def open_causes(self, kind: str) -> list[str]:
        """The causes of one kind whose issues are open. A cause reads "kind:subject:detail"."""
        with self.ledger.database.read() as connection:
            still_open = records.open_ids(connection)
        causes = self.seen.get("causes", {}).items()
        return [cause for cause, issue in causes if issue in still_open and cause.startswith(f"{kind}:")]

    def closed_causes(self) -> dict[str, str]:
        """The causes whose issues are closed, with the time at which each was last touched."""
        with self.ledger.database.read() as connection:
            times = records.closing_times(connection)
        return {cause: times[issue] for cause, issue in self.seen.get("causes", {}).items() if issue in times}

    def flagged(self) -> set[str]:
        """The steps that Plan Drift holds back."""
        return {subject_in(cause) for cause in self.open_causes("drift")}


@dataclass(frozen=True)
class Due:
    """`state` is "due", "quiet" or "deferred". `matter` is what the reviewer has to look at."""

    state: str
    why: str
    matter: Any = None
    focus: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Repair:
    """A typed edit. `text` is new; `moves` goes along with it, and `replaces` is dropped."""

    kind: Literal["technique", "rule", "fact", "change", "script", "soul", "forget", "consolidate", "curate"]
    subject: str
    text: str = ""
    moves: str = ""
    replaces: str = ""


@dataclass(frozen=True)
class Try:
    """A repair that was not kept, and what its test showed."""

    repair: Repair
    result: str


@dataclass
class Finding:
    """`subject` is a step's id, a file's path or WORKFLOW. `by_code` ones rest on no model's word."""

    subject: str
    problem: str
    evidence: str
    cause: str
    by_code: bool = False
    same_as: str = ""
    repair: Repair | None = None
    # How to run the step so that it meets the failure again. Without this, no test can judge a repair.
    reproduce: dict[str, Any] | None = None
    # What to ask the owner, where there is no diff to show.
    question: str = ""
    # Some of the answers that were rejected.
    rejected: Sequence[Exchange] = ()
    # Gives another repair, once those so far have failed.
    rethink: Callable[["Finding", Sequence[Try]], Repair | None] | None = None


@dataclass
class Review:
    summary: str
    evidence: str
    seen: dict[str, Any]
    findings: list[Finding] = field(default_factory=list)
    # Causes that are gone, with what happened.
    cleared: dict[str, str] = field(default_factory=dict)
    # Why its model failed. What code found is among the findings all the same.
    fault: str = ""


def subject_in(cause: str) -> str:
    kind, _, rest = cause.partition(":")
    # Only health has files for subjects, and a file's name may hold a colon.
    return rest.rpartition(":")[0] if kind == "health" else rest.partition(":")[0]


def bullets(lines: Iterable[str]) -> str:
    return "\n".join("- " + line.replace("\n", "\n  ") for line in lines)
