"""What an assistant can do. Each method is a tool, and its docstring is what the assistant is told."""

from dataclasses import asdict, dataclass
from typing import Annotated, Any, Literal

from pydantic import Field

from hardwon.authoring.registry import Registry
from hardwon.no_loss.check import check_no_loss
from hardwon.workspace import Workspace

ACTOR = "assistant"
RUNNING = ("start_run", "ask")
WRITING = ("registry_add", "registry_set_status", "note_add", *RUNNING)
Json = dict[str, Any]
Kind = Literal["decision", "pattern", "pitfall"]
Limit = Annotated[int, Field(ge=1, le=200)]


@dataclass(frozen=True)
class RegistryTools:
    """These need no workflow."""

    registry: Registry

    def pitfalls_for_files(self, files: list[str]) -> Json:
        """Known pitfalls and patterns in these files, the closest first. Call it before you change or
        review them. Paths are relative to the repository."""
        return {f"{kind}s": self.registry.for_files(files, kind) for kind in ("pitfall", "pattern")}

    def registry_list(
        self, kind: Kind | None = None, offset: Annotated[int, Field(ge=0)] = 0, limit: Limit = 50
    ) -> Json:
        """The project's decisions, patterns and pitfalls, newest first within each kind. Heed each
        one's status: a superseded entry no longer holds."""
        found = self.registry.list(kind)[::-1]
        return {
            "total": len(found),
            "entries": found[offset : offset + limit],
            "faults": self.registry.faults(),
        }

    def registry_search(self, query: str, limit: Limit = 5) -> Json:
        """Entries in force by their words or files, or any entry by its id, such as ADR-004."""
        return {"entries": self.registry.search(query, limit=limit)}

    def registry_add(
        self, kind: Kind, title: str, fields: dict[str, str], supersedes: str | None = None
    ) -> Json:
        """Record a decision (fields: Context, Decision, Consequences), a pattern (Category, Rule, Example,
        Counter-example) or a pitfall (Area, which is its files' paths, Issue, Impact, Resolution,
        Prevention). The id and date are assigned, and a repeat is not added. `supersedes` is the id of
        an entry that this one replaces."""
        return self.registry.acting_as(ACTOR).add(kind, title, fields, supersedes=supersedes)

    def registry_set_status(self, entry_id: str, status: str) -> Json:
        """Change an entry's status, such as to "Deprecated" or "Superseded by ADR-007"."""
        return self.registry.acting_as(ACTOR).set_status(entry_id, status)

    def check_no_loss(self, old: str, new: list[str]) -> Json:
        """Whether the new texts, together, keep every rule of the old one. Call it before you shorten or
        split an instruction file. It takes texts, not paths."""
        return asdict(check_no_loss(old, new))


@dataclass(frozen=True)
class WorkflowTools:
    workspace: Workspace

    def search(self, query: str, limit: Limit = 5) -> Json:
        """The best passage of each matching note, learning or file of the registry, Brain included."""
        return {"hits": [asdict(hit) for hit in self.workspace.search(query, limit=limit)]}

    def note_list(self) -> Json:
        """The workflow's notes, with the opening words of each."""
        return {"notes": self.workspace.notes.list()}

    def note_read(self, topic: str) -> Json:
        """One note. A topic like brain:company/pricing is in Brain."""
        return {"topic": topic, "text": self.workspace.notes.read(topic)}

    def note_add(self, topic: str, text: str, replaces: str | None = None) -> Json:
        """Add one fact to the note on a topic. `replaces` is the fact that it outdates."""
        return self.workspace.notes.acting_as(ACTOR).add(topic, " ".join(text.split()), replaces=replaces)

    def health(self) -> Json:
        """The sizes of the workflow's instructions, and what is oversized, dated, repeated or stale."""
        return self.workspace.health()

    def start_run(self, variables: Json | None = None, step: str | None = None, test: bool = False) -> Json:
        """Start the workflow, which may cost money, and return at once. Follow it with show_run. A test
        run takes three items and saves nothing."""
        return self.workspace.run(variables=variables, step=step, test=test, wait=False).summary

    def ask(self, step: str, item: Json, group: str | None = None) -> Json:
        """Have a for_each step answer one item now, which may cost money. It saves the row and gives it.
        `item` has the fields that an item of the step's source has. The same item again costs nothing."""
        saved = self.workspace.ask(step, item, group=group)
        return {"rows": saved} if isinstance(saved, list) else dict(saved)

    def list_runs(self, limit: Limit = 10) -> Json:
        """The latest runs, newest first."""
        return {
            "runs": [
                {name: value for name, value in run.items() if name != "steps"}
                for run in self.workspace.runs(limit)
            ]
        }

    def show_run(self, run: str = "last", step: str | None = None) -> Json:
        """A run's status, steps and cost. With `step`, that step's output too."""
        told = self.workspace.show(run)
        return told | {"output": self.workspace.output(told["run_id"], step)} if step else told
