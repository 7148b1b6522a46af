"""Turns a job into a curator's task: whose step it was, what it found, and who the author is."""

import threading
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from hardwon.agent import outputs as records
from hardwon.agent.task import Options, Run, Unit
from hardwon.curation import jobs, loss
from hardwon.curation.curator import Curator
from hardwon.curation.jobs import Job
from hardwon.curation.placement import kinds_of
from hardwon.curation.queue import Wanted
from hardwon.curation.seat import Seat
from hardwon.curation.sources import contributions
from hardwon.errors import InputError
from hardwon.ledger import runs
from hardwon.ledger.change import Author
from hardwon.ledger.ledger import Ledger
from hardwon.memory import knowledge
from hardwon.memory import staged as learned
from hardwon.plan.settings import BrainSettings
from hardwon.plan.workflow import Workflow, load
from hardwon.progress import task
from hardwon.run.commit import Work
from hardwon.tables.declarations import item_name
from hardwon.text.json_schema import text_of


def work_out(ledger: Ledger, batch: Sequence[Job], stop: threading.Event) -> Wanted:
    head = batch[0]
    if head.kind == "step":
        return _after_step(ledger, batch, stop)
    # The owner's requests belong to no run, and follow the workflow as it is now.
    workflow = _for_request(load(ledger.root), head)
    if head.kind == "update":
        with ledger.database.read() as connection:
            options = Options(**runs.find(connection, head.request["run"]).options)
    else:
        # A variable that is given only for a run has a stand-in here.
        group = workflow.groups([])[0]
        unset = {name: name for name in workflow.open_variables(group)}
        options = Options(**head.request.get("options", {"groups": [group], "variables": unset}))
    run = Run(
        options.payer or f"kb-{head.id}",
        ledger,
        workflow,
        replace(options, model=head.request["model"]),
        stop,
    )
    if head.kind == "place":
        seat = Seat.beside(run.unit(run.options.groups[0], head.request["step"], 1), head.queue, head.id)
        return Wanted(Author("consolidator"), "", [], result={"kinds": kinds_of(seat, head.request["texts"])})
    return {"update": _update, "regroup": _regroup}.get(head.kind, _reorganize)(run, head)


def _for_request(workflow: Workflow, job: Job) -> Workflow:
    """A `kb` request is one change of the workspace's, so it only reads Brain. A regrouping has leave."""
    given = workflow.settings.brain
    if job.kind == "regroup":
        given = BrainSettings(path=job.request["brain"], access="write")
    elif given and given.access == "write":
        given = BrainSettings(path=given.path, access="read")
    return replace(workflow, settings=workflow.settings.model_copy(update={"brain": given}))


def _regroup(run: Run, job: Job) -> Wanted:
    """Changes nothing: whoever asked checks the edits and applies them, under Brain's lock."""
    plan, work = next(iter(run.plans.values())), Work()
    curator = Curator(Unit(run, plan, Curator.NO_STEP, 1), "knowledgebase", job.id, work)
    with task(f"Regrouping brain:{job.request['folder']}"):
        curator.regroup(Path(job.request["brain"]), job.request["folder"], job.request["triggers"])
    return Wanted(Author("curator:brain"), "", [], notices=curator.notices, result={"stage": work.stage})


def _after_step(ledger: Ledger, batch: Sequence[Job], stop: threading.Event) -> Wanted:
    head, work = batch[0], Work()
    with ledger.database.read() as connection:
        stored = runs.find(connection, head.run)
        run = Run(stored.id, ledger, load(ledger.root, stored.snapshot), Options(**stored.options), stop)
        unit = run.unit(head.group_name, head.step, head.visit)
        outcomes = [records.stored(connection, unit.for_item(job.item)) for job in batch]
    curator = Curator(unit, head.queue, head.id, work)
    with task(f"{unit.name}: curating the {head.queue}"):
        if head.queue == "learnings":
            # Where nothing went wrong, a small model only makes lessons up.
            told = [
                pair
                for pair in zip(batch, outcomes, strict=True)
                if pair[0].request["trail"] or not curator.is_small
            ]
            curator.extract(unit.config.learning_objective, [_account(unit, *pair) for pair in told])
        else:
            _extract_facts(curator, outcomes)
    items = f" ({len(batch)} items)" if len(batch) > 1 else f" [{item_name(head.item)}]" if head.item else ""
    author = Author(f"curator:{head.queue}", run.id, unit.step.id)
    return Wanted(
        author,
        f"Learned from step {unit.name}{items}",
        work.stage,
        learned.handed(work.details),
        curator.notices,
        on_loss="proposed" if loss.takes_away(work.stage) else None,
    )


def _update(run: Run, job: Job) -> Wanted:
    source, replacing = job.request["run"], job.request["replace"]
    work, notices = (
        Work(stage=knowledge.forgetting(run.workflow.root) if replacing else []),
        list[str](),
    )
    found = list(contributions(run, source))
    if not found:
        raise InputError(
            f"No step that passed in run {source} has write access and a knowledgebase_contribution."
        )
    with task(f"Extracting notes from run {source}", len(found)) as advance:
        for done, (unit, outcomes) in enumerate(found):
            jobs.tell_progress(run.ledger, job.id, done, len(found))
            curator = Curator(unit, "knowledgebase", job.id, work)
            _extract_facts(curator, outcomes)
            notices += curator.notices
            advance(1)
    if replacing and all(edit["op"] == "forget" for edit in work.stage):
        raise InputError(f"The curator found no facts in run {source}, so the old notes stay.")
    reason = f"{'Replaced' if replacing else 'Updated'} the notes from run {source}"
    return Wanted(
        Author("curator:knowledgebase"),
        reason,
        work.stage,
        learned.handed(work.details),
        notices,
        whole=True,
        on_loss="proposed" if loss.takes_away(work.stage) and not replacing else None,
    )


def _reorganize(run: Run, job: Job) -> Wanted:
    plan, work = next(iter(run.plans.values())), Work()
    curator = Curator(Unit(run, plan, Curator.NO_STEP, 1), "knowledgebase", job.id, work)
    with task("Reorganizing the notes"):
        curator.reorganize(job.request["instruction"])
    asked = job.request["allow_loss"] or loss.asks_for_loss(job.request["instruction"])
    on_loss = "proposed" if asked else "rejected"
    reason = f"Reorganized the notes: {job.request['instruction']}"
    return Wanted(
        Author("curator:knowledgebase"),
        reason,
        work.stage,
        notices=curator.notices,
        whole=True,
        on_loss=on_loss,
    )


def _extract_facts(curator: Curator, outcomes: Sequence[Any]) -> None:
    opened = {path for outcome in outcomes for path in learned.handed(outcome.details)}
    curator.work.details["opened"] = sorted(opened.union(curator.work.details.get("opened", ())))
    values = [
        row for one in outcomes for row in (one.output if isinstance(one.output, list) else [one.output])
    ]
    curator.extract(
        curator.unit.config.knowledgebase_contribution, [_told(value) for value in values if value]
    )


def _account(unit: Unit[Any], job: Job, outcome: Any) -> str:
    lines = [f"The task: {unit.step.description.strip():.600}", *job.request["trail"]]
    return "\n".join([*lines, f"It passed, with this output: {text_of(outcome.output):.600}"])


def _told(value: Any) -> str:
    if isinstance(value, dict):
        return "\n".join(f"{name}: {text_of(part)}" for name, part in value.items())
    return text_of(value)
