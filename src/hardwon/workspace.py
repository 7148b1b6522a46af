"""The Python API, which the command line uses too."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, Self

from hardwon.agent.task import Run
from hardwon.authoring.brain import Brain
from hardwon.authoring.check import check
from hardwon.authoring.documents import Documents
from hardwon.authoring.edits import PlanEdits
from hardwon.authoring.knowledge_base import KnowledgeBase
from hardwon.authoring.registry import Registry
from hardwon.authoring.step_settings import StepSettings
from hardwon.authoring.undoing import undone
from hardwon.errors import ConflictError, InputError
from hardwon.importers.older_database.opening import open_with_older_tables
from hardwon.inbox import inbox, proposals, questions
from hardwon.layout import NOTES, PLAN, STATE_FOLDER, copy_of
from hardwon.ledger import history, log, outcomes, provenance, runs
from hardwon.ledger.change import OWNER
from hardwon.ledger.ledger import Ledger
from hardwon.ledger.log import Filter
from hardwon.memory.knowledge import slug
from hardwon.memory.learnings import Learnings
from hardwon.memory.notes import Notes, refresh_index
from hardwon.models.names import check_name
from hardwon.plan.facts import Facts
from hardwon.plan.options import Options
from hardwon.plan.workflow import load, open_index, places_of, read_snapshot
from hardwon.progress import say
from hardwon.pulse.pulse import Pulse
from hardwon.run import accuracy, asks, inspection, standard_input, start, trial
from hardwon.run.ask_tokens import AskTokens
from hardwon.run.asks import Answered, Ask, as_json
from hardwon.run.catching_up import catch_up, take_in_edits
from hardwon.run.check import require_sound
from hardwon.run.launcher import Launcher
from hardwon.run.reading import leave_for_run
from hardwon.run.summary import summary
from hardwon.search.hit import Hit
from hardwon.tables import copies
from hardwon.tables.declarations import table_name
from hardwon.tables.tables import Tables
from hardwon.text.reading import read_text
from hardwon.upkeep import health, tidy
from hardwon.write_back.courier import Courier
from hardwon.write_back.owner import Outbox

if TYPE_CHECKING:
    from hardwon.builder.builder import Builder
    from hardwon.run.resident import Resident
    from hardwon.search.index import Index


@dataclass(frozen=True)
class RunResult:
    """`status` is "completed", "failed", "waiting", "cancelled" or "interrupted"."""

    run_id: str
    status: str
    model_calls: int
    summary: dict[str, Any] = field(repr=False)


class Workspace:
    """A workflow's folder. Its database is opened when first needed."""

    _works_in_process = False

    def __init__(self, root: Path) -> None:
        self.root = root

    @classmethod
    def open(cls, path: str | Path | None = None) -> Self:
        """The workspace at this path, or else the nearest one that encloses the current folder."""
        first = Path(path or ".").expanduser().resolve()
        for folder in [first] if path else [first, *first.parents]:
            if (folder / PLAN).is_file():
                return cls(folder)
        where = (
            f"{first} is not a workspace: it has no {PLAN}"
            if path
            else f"No {PLAN} is here or in a folder above"
        )
        raise InputError(f"{where}. Name a workspace with -w, or make one with `hardwon init DIR`.")

    def close(self) -> None:
        opened, self.__dict__ = self.__dict__, {"root": self.root}
        for name in opened.keys() & {"_ledger", "_index", "_resident"}:
            opened[name].close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @cached_property
    def tables(self) -> Tables:
        return Tables(self._ledger, Facts(self.root))

    @property
    def notes(self) -> Notes:
        return Notes(self._ledger, self.brain)

    @property
    def brain(self) -> Brain:
        return Brain(self._launcher)

    @property
    def learnings(self) -> Learnings:
        return Learnings(self._ledger)

    @property
    def kb(self) -> KnowledgeBase:
        return KnowledgeBase(self._launcher)

    @property
    def registry(self) -> Registry:
        """The one that workflow.json names, or else this workflow's own."""
        places = places_of(self.root)
        is_shared = places.registry in places.shared.values()
        return Registry.at(places.registry) if is_shared else Registry(places.registry, lambda: self._ledger)

    @property
    def plan(self) -> PlanEdits:
        return PlanEdits(self._ledger)

    @property
    def documents(self) -> Documents:
        return Documents(self._ledger)

    @property
    def steps(self) -> StepSettings:
        return StepSettings(self._ledger)

    @property
    def builder(self) -> "Builder":
        from hardwon.builder.builder import Builder

        return Builder(self._launcher)

    @property
    def pulse(self) -> Pulse:
        return Pulse(self._launcher)

    @property
    def write_back(self) -> Outbox:
        return Outbox(self._ledger)

    @property
    def tokens(self) -> AskTokens:
        return AskTokens(self._ledger)

    def report(self, *, whole: bool = False) -> dict[str, Any] | None:
        """The report plan's widgets over the stores as they are now. With no data there is none.

        In the `whole` report, which is for export, a table has every row.
        """
        from hardwon.report.build import build

        take_in_edits(self._ledger)
        return build(self._ledger, whole=whole)

    def version(self) -> int:
        """The newest change, hand edits included: while it stays the same, so do the stores."""
        take_in_edits(self._ledger)
        with self._ledger.database.read() as connection:
            return history.newest_change(connection)

    def health(self) -> dict[str, Any]:
        """Sizes, and the triggers for tidying, found with no model."""
        take_in_edits(self._ledger)
        with self._ledger.database.read() as connection:
            return health.of_workspace(connection, load(self.root))

    def consolidate(
        self, step: str, *, dry_run: bool = False, model: str | None = None, again: bool = False
    ) -> dict[str, Any]:
        """Its "status" is "applied", "proposed", "rejected", "declined", "unchanged" or "preview"."""
        from hardwon.authoring.consolidate import consolidate

        catch_up(self._ledger)
        killed = "The consolidation was killed. It changed all that it was to change, or nothing."
        return self._launcher.result_of(consolidate, step, model, dry_run, again, if_killed=killed)

    def score(
        self,
        step: str | None = None,
        *,
        models: Sequence[str] = (),
        descriptions: Sequence[str | Path] | Mapping[str, str] = (),
        before: int | str | None = None,
        limit: int | None = None,
        group: str | None = None,
        variables: Mapping[str, Any] | None = None,
    ) -> dict[str, Any]:
        """How the step, and each other candidate, does on the confirmed rows. Nothing is saved.

        `descriptions` are files, or else texts by name. `before` is a change, such as an edit of yours.
        """
        from hardwon.scoring.score import Request, score

        if limit is not None and limit < 1:
            raise InputError(f"The limit must be at least 1, and is {limit}.")
        if not isinstance(descriptions, Mapping):
            files = [descriptions] if isinstance(descriptions, str | Path) else descriptions
            descriptions = {str(path): read_text(Path(path)) for path in files}
        asked = Request(
            step=step,
            models=[models] if isinstance(models, str) else list(models),
            descriptions=dict(descriptions),
            before=None if before is None else str(before),
            limit=limit,
            group=group,
            variables=dict(variables or {}),
        )
        catch_up(self._ledger)
        return self._launcher.result_of(
            score, asked, if_killed="The score was killed. Its answers so far are kept."
        )

    def learn(
        self,
        step: str | None = None,
        *,
        model: str | None = None,
        code_only: bool = False,
        group: str | None = None,
        variables: Mapping[str, Any] | None = None,
    ) -> dict[str, Any]:
        """Turn corrections into rules: in words they are "applied", and in code "proposed"."""
        from hardwon.learning.learn import learn

        if model:
            check_name(model)
        catch_up(self._ledger)
        asked = (step, group, dict(variables or {}), model, not code_only)
        return self._launcher.result_of(
            learn, *asked, if_killed="The learning was killed. `hardwon inbox` has what it proposed."
        )

    def accuracy(self, step: str | None = None, *, group: str | None = None) -> list[dict[str, Any]]:
        """For each step: its "weeks", a sentence if it "fell", and the "spot_checks" that wait for review."""
        workflow = load(self.root)
        options = trial.usual_options(self._ledger, workflow, group)
        return accuracy.of_steps(self._ledger, options.plans(workflow)[options.groups[0]], step)

    def tidy(self, *, dry_run: bool = False) -> dict[str, Any]:
        ledger = self._ledger
        with ledger.rehearsal(OWNER) if dry_run else ledger.change(OWNER, "Tidied retired places") as change:
            told = tidy.tidy(change)
        if change.id:
            tidy.remove_emptied_folders(self.root, list(change.files))
            refresh_index(ledger)
        return {"change": change.id, **vars(told), "files": history.file_diffs(change.files)}

    def search(self, query: str, *, limit: int = 5) -> list[Hit]:
        """The best passage of each matching note or learning, best first."""
        hits, notices = self._index.search(query, limit)
        for notice in notices:
            say(notice)
        return hits

    def check(
        self, *, groups: Sequence[str] = (), variables: Mapping[str, Any] | None = None
    ) -> dict[str, Any]:
        """{"ok", "errors", "warnings"}, found with no model call and no write."""
        found = check(self.root, Options(list(groups), variables=dict(variables or {})))
        return {"ok": not found.errors, "errors": found.errors, "warnings": found.warnings + found.unready}

    def run(
        self,
        *,
        groups: Sequence[str] = (),
        step: str | None = None,
        variables: Mapping[str, Any] | None = None,
        model: str | None = None,
        test: bool = False,
        redo: bool = False,
        wait: bool = True,
        stdin: BinaryIO | None = None,
    ) -> RunResult:
        """Check the workflow, then run it until it ends or waits. Raises InputError if the check fails.

        Without `wait` this returns at once, and `show` follows the run. `stdin` is read for the source "-".
        """
        # A new workspace that fails its check is left untouched.
        if (self.root / STATE_FOLDER).is_dir():
            self._ledger.put_in_place()
        snapshot = read_snapshot(self.root)
        options = Options(list(groups), step, dict(variables or {}), model, test, redo)
        with standard_input.taken_in(self.root, snapshot, options, stdin) as options:
            checked = require_sound(self.root, snapshot, options)
            run_id = runs.new_id()
            options = standard_input.kept_for_run(self.root, run_id, options)
        catch_up(self._ledger)
        leave_for_run(self.root, run_id, checked)
        start.begin(self._launcher, run_id, snapshot, options, wait=wait)
        return self._result(run_id)

    def ask(
        self,
        step: str,
        item: Mapping[str, Any],
        *,
        group: str | None = None,
        variables: Mapping[str, Any] | None = None,
        model: str | None = None,
    ) -> Any:
        """Answer one item now, and give its saved row, or its rows if the step's answer is a list.

        Any number of threads may ask at once. Raises WaitingError if a call waits for approval.
        """
        given = as_json(variables or {}, "The variables")
        return self._answer(Ask(step, as_json(item, "The item"), group, given, model)).row

    def asks(self, days: int = 7) -> list[dict[str, Any]]:
        """For each day and step, newest first: how many asks there were, and what they cost."""
        return asks.by_day(self._ledger, days)

    def estimate(
        self,
        *,
        groups: Sequence[str] = (),
        step: str | None = None,
        variables: Mapping[str, Any] | None = None,
        model: str | None = None,
        redo: bool = False,
        stdin: BinaryIO | None = None,
    ) -> dict[str, Any]:
        """The "items", "model_calls", "tokens" and "usd" that such a run would take. It makes no call."""
        from hardwon.run.estimate import estimate

        options = Options(list(groups), step, dict(variables or {}), model, redo=redo)
        with standard_input.taken_in(self.root, read_snapshot(self.root), options, stdin) as options:
            return estimate(self._unstarted(options))

    def resume(self, run: str | None = None, *, model: str | None = None, wait: bool = True) -> RunResult:
        """Go on with a run that was interrupted, failed or waits: by default the latest."""
        run_id = runs.read(self._ledger, run).id if run else runs.latest_unfinished(self._ledger)
        in_turn = runs.status_of(self._ledger, run_id) != "running"
        start.go_on(self._launcher, run_id, model, in_turn=in_turn, wait=wait)
        return self._result(run_id)

    def cancel(self, run: str) -> dict[str, Any]:
        return self.show(runs.cancel(self._ledger, run))

    def inbox(self) -> list[dict[str, Any]]:
        """Questions that runs wait on, then proposals, Pulse's decisions and failed deliveries."""
        return [entry.as_json() for entry in inbox.waiting(self._ledger)]

    def decide(self, proposal: str, *, approve: bool) -> dict[str, Any]:
        """Apply a proposal from the inbox as one change, or decline it for good."""
        return proposals.decide(self._ledger, proposal, approve)

    def proposal(self, proposal: str) -> dict[str, Any]:
        with self._ledger.database.read() as connection:
            return proposals.find(connection, proposal)

    def answer(self, question: int | str, value: str, *, wait: bool = True) -> RunResult:
        """Answer from the inbox, and go on with the run. "1,2" names several, and "all" every approval.

        Where several runs asked, each goes on, and this gives the last.
        """
        return self._go_on(questions.answer(self._ledger, str(question), value).runs, wait)

    def respond(self, item: int | str, value: str, *, wait: bool = False) -> dict[str, Any]:
        """Answer a question, a proposal or a decision from the inbox. By default it waits for no run."""
        if self.pulse.find_decision(str(item)):
            return self.pulse.decide(str(item), value)
        answered = inbox.answer(self._ledger, str(item), value)
        if "write_back" in answered.outcome:
            return answered.outcome | {"targets": self.write_back.send()}
        return self._go_on(answered.runs, wait).summary if answered.runs else answered.outcome

    def runs(self, limit: int | None = 20) -> list[dict[str, Any]]:
        with self._ledger.database.read() as connection:
            return [self.show(run_id) for run_id in runs.recent(connection, limit)]

    def running(self) -> list[dict[str, Any]]:
        """The runs that are at work now, newest first."""
        with self._ledger.database.read() as connection:
            return [self.show(run_id) for run_id in runs.under_way(connection, self.root)]

    def show(self, run: str) -> dict[str, Any]:
        return summary(self._ledger, run)

    def output(self, run: str, step: str) -> dict[str, Any]:
        """A step's latest output in a run, for each group in which it has passed."""
        with self._ledger.database.read() as connection:
            return outcomes.outputs_by_group(connection, runs.find(connection, run).id, step)

    def inspect(
        self,
        run: str,
        step: str,
        *,
        group: str | None = None,
        visit: int = 1,
        item: str | None = None,
        offset: int = 0,
    ) -> dict[str, Any]:
        """One step of a run: a page of its items, the attempts at one of them, and its changes."""
        return inspection.of_step(self._ledger, run, step, group, visit, item, offset)

    def trend(self, limit: int = 30) -> list[dict[str, Any]]:
        """Cost, calls, the share answered from precedents, and corrections, by run, oldest first."""
        return inspection.trend(self._ledger, limit)

    def prompt(
        self,
        step: str,
        *,
        group: str | None = None,
        variables: Mapping[str, Any] | None = None,
        model: str | None = None,
        item: str | None = None,
    ) -> dict[str, Any]:
        """What the model would be sent. The outputs of other steps come from the latest runs."""
        from hardwon.run.preview import preview

        run = self._unstarted(Options([group] if group else [], step, dict(variables or {}), model))
        return preview(run.task(run.options.groups[0], step, 1), item)

    def log(
        self,
        path: str | None = None,
        *,
        limit: int | None = None,
        before: int | None = None,
        run: str | None = None,
        search: str | None = None,
    ) -> list[dict[str, Any]]:
        """Changes, newest first: all, or those to a file, a folder or a table. `search` takes words."""
        wanted = self._changes(path, run, search)
        with self._ledger.database.read() as connection:
            return log.entries(connection, wanted, limit, before)

    def log_by_run(
        self,
        path: str | None = None,
        *,
        run: str | None = None,
        search: str | None = None,
        offset: int = 0,
        limit: int = 50,
    ) -> dict[str, Any]:
        """A page of the log's "entries", and their "total". A run is one entry, with its "count"."""
        wanted = self._changes(path, run, search)
        with self._ledger.database.read() as connection:
            return log.by_run(connection, wanted, offset, limit)

    def why(self, path: str, text: str | None = None) -> list[dict[str, Any]]:
        """Who wrote each line of a file. With `text`: the lines that have it, removed ones included."""
        take_in_edits(self._ledger)
        with self._ledger.database.read() as connection:
            for candidate in (self._relative(path), f"{NOTES}/{slug(path.removesuffix('.md'))}.md"):
                current, removed = provenance.lines_of(connection, candidate)
                if current or removed:
                    wanted = " ".join((text or "").casefold().split())
                    lines = current + removed if text else current
                    return [one for one in lines if wanted in " ".join(one["text"].casefold().split())]
        raise InputError(f"No text of {path} is in history. For a table, use `hardwon log {path}`.")

    def diff(self, change: int | str) -> dict[str, Any]:
        with self._ledger.database.read() as connection:
            return history.diff(connection, str(change))

    def undo(self, change_or_run: int | str) -> dict[str, Any]:
        """Reverse a change, or those of a run, a pass or a builder's turn.

        Raises ConflictError where later changes overlap.
        """
        name = str(change_or_run)
        if name.startswith("build-") and any(
            (one["turn"], one["status"]) == (name, "running") for one in self.builder.history(1)
        ):
            raise ConflictError(f"The turn {name} is still under way.")
        return undone(self._ledger, name)

    @cached_property
    def _ledger(self) -> Ledger:
        """For Hardwon's own layers too. The underscore keeps it out of the promised API."""
        ledger = open_with_older_tables(self.root)
        take_in_edits(ledger)
        Courier.of(ledger)
        return ledger

    def _changes(self, path: str | None, run: str | None, search: str | None) -> Filter:
        take_in_edits(self._ledger)
        path = path and self._relative(path)
        is_table = path and copy_of(table_name(path)) in copies.derived_files(self._ledger)
        return Filter(path, table_name(path) if path and is_table else None, run, search=search)

    def _relative(self, path: str) -> str:
        return (self.root / path).as_posix().removeprefix(f"{self.root}/")

    @cached_property
    def _index(self) -> "Index":
        return open_index(self.root)

    def _unstarted(self, options: Options) -> Run:
        """A run to look at."""
        workflow = load(self.root)
        options = replace(options, groups=workflow.groups(options.groups))
        require_sound(self.root, workflow.snapshot, options, to_run=False)
        take_in_edits(self._ledger)
        with self._ledger.database.read() as connection:
            options = replace(options, last_success=runs.last_successes(connection, options.groups))
        return Run("RUN_ID", self._ledger, workflow, options)

    def _result(self, run_id: str) -> RunResult:
        told = self.show(run_id)
        return RunResult(run_id, told["status"], told["model_calls"], told)

    @property
    def _launcher(self) -> Launcher:
        return Launcher(self._ledger, self._works_in_process)

    @cached_property
    def _resident(self) -> "Resident":
        from hardwon.run.resident import Resident

        return Resident(self._ledger.root)

    def _answer(self, ask: Ask) -> Answered:
        if not self._works_in_process:
            return self._resident.ask(ask)
        from hardwon.run.asking import ask_once

        answered: Answered = self._launcher.call(ask_once, ask)
        return answered

    def _go_on(self, asking: dict[str, bool], wait: bool) -> RunResult:
        for run_id, goes_on in asking.items():
            if goes_on:
                start.go_on(self._launcher, run_id, None, in_turn=True, wait=wait)
        return self._result([*asking][-1])
