"""What a tool is, what a session is offered, and what the tools of one session share."""

import hashlib
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

from hardwon.agent.deadline import Deadline
from hardwon.agent.task import Task
from hardwon.guard import nofollow
from hardwon.guard.grant import LOGS, Grant
from hardwon.layout import shown
from hardwon.memory.stage import Stage
from hardwon.plan.places import Places
from hardwon.plan.steps import AgentStep, Step
from hardwon.sources import confirmed
from hardwon.sources.items import Item
from hardwon.tables.declarations import Table
from hardwon.text.formats import Strict

if TYPE_CHECKING:
    from hardwon.search.index import Index

_LONGEST_RESULT = 20_000
Arguments = str | dict[str, Any] | None
# JSON, so that the journal can hold it. The model is given its "text". The rest is for `take`.
Result = dict[str, Any]


class Toolbox(Protocol):
    @property
    def deadline(self) -> Deadline: ...

    def definitions(self) -> list[dict[str, Any]]: ...

    def call(self, name: str, arguments: Arguments) -> Result:
        """A refusal is a result too: it goes back to the model."""

    def take(self, result: Result) -> None:
        """Is given each result, whether it is new or replayed from the journal."""

    def spill(self, text: str) -> str:
        """Keeps a long result in a file, and gives the name by which the model can read it."""


@dataclass(kw_only=True)
class ToolContext:
    """Enough for the tools that read files and edit knowledge. Replay rebuilds it from their results."""

    # The step that a refusal names.
    step_id: str
    grant: Grant
    places: Places
    stage: Stage
    deadline: Deadline
    index: Callable[[], "Index"]
    # How many characters of the model's context one result may take.
    room: int
    # The hash of each file as the model last saw it.
    seen: dict[str, str | None] = field(default_factory=dict)

    @property
    def root(self) -> Path:
        return self.places.root

    @property
    def longest(self) -> int:
        return min(self.room, _LONGEST_RESULT)

    def take(self, result: Result) -> None:
        self.stage.edits += result.get("edits", [])
        self.stage.opened.update(result.get("opened", ()))
        self.seen |= result.get("seen", {})


@dataclass(kw_only=True)
class StepContext(ToolContext):
    """For the tools that only a step has: tables, commands, the registry and MCP servers."""

    task: Task[Step]
    item: Item | None = None
    attempt: int = 0
    # How often each call has been made, and the effects whose results the model has been given.
    made: Counter[str] = field(default_factory=Counter)
    effects_seen: set[int] = field(default_factory=set)

    def take(self, result: Result) -> None:
        super().take(result)
        self.made[result.get("made", "")] += 1
        if "effect" in result:
            self.effects_seen.add(result["effect"])

    def is_hidden(self, table: Table, row: dict[str, Any]) -> bool:
        """A score shows a step neither the row that it is answering, nor any repeat of it."""
        plan, step = self.task.plan, self.task.step
        if not (self.task.run.options.is_scored and self.item and isinstance(step, AgentStep)):
            return False
        if table is not confirmed.table_of(plan, step):
            return False
        own = {name: row[name] for name in self.item.fields if name in row}
        return confirmed.likeness(plan, step, own) == confirmed.likeness(plan, step, self.item.fields)


class Tool(Strict):
    """A tool is its arguments. Its docstring is what the model is told."""

    name: ClassVar[str]
    read_only: ClassVar[bool] = False
    # Arguments that are of use only once a result has named them.
    when_told: ClassVar[tuple[str, ...]] = ()

    def run(self, context: Any) -> Result:
        """Is given a ToolContext, or a StepContext if only steps have this tool."""
        raise NotImplementedError


def cut(text: str, most: int, root: Path, folder: Path) -> str:
    if len(text) <= most:
        return text
    return (
        f"{text[: most // 2]}\n[Cut here. All {len(text):,} characters are in {spill(text, root, folder)}.]"
    )


def spill(text: str, root: Path, folder: Path) -> str:
    """The file's name comes from the text, so replay gives the same."""
    content = text.encode(errors="backslashreplace")
    path = folder / LOGS / f"result-{hashlib.sha256(content).hexdigest()[:8]}.txt"
    nofollow.write_bytes(path, content)
    return shown(root, path)
