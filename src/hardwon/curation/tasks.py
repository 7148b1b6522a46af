"""Turns a job into a curator's task: whose step it was, what it found, and who the author is."""

import threading
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from hardwon import progress
from hardwon.agent.assistant import Assistant
from hardwon.curation import jobs, loss, replacing, sources
from hardwon.curation.curator import NO_STEP, Curator, key_for
from hardwon.curation.jobs import Job
from hardwon.curation.result import Curated
from hardwon.errors import InputError, some
from hardwon.layout import DEFAULT_GROUP
from hardwon.ledger import outcomes, runs
from hardwon.ledger.change import Author
from hardwon.ledger.journal import TaskKey
from hardwon.ledger.leases import Lease
from hardwon.ledger.ledger import Ledger
from hardwon.memory.stage import Stage
from hardwon.plan.options import Options
from hardwon.plan.workflow import load, places_of
from hardwon.tables.declarations import item_name
from hardwon.text.json_schema import text_of

_AUTHOR = Author("curator:knowledgebase")


def work_out(ledger: Ledger, lease: Lease, batch: Sequence[Job], stop: threading.Event) -> Curated:
    head = batch[0]
    if head.kind == "step":
        return _after_step(ledger, lease, batch, stop)
    return _update(ledger, head, stop) if head.kind == "update" else _reorganize(ledger, head, stop)


def _after_step(ledger: Ledger, lease: Lease, batch: Sequence[Job], stop: threading.Event) -> Curated:
    """It follows the workflow as the run had it."""
    head, stage = batch[0], Stage()
    visit = TaskKey(head.run, head.group_name, head.step, head.visit)
    with ledger.database.read() as connection:
        run = runs.find(connection, head.run)
        passed = [outcomes.stored(connection, visit.of_item(job.item)) for job in batch]
    workflow, options = load(ledger.root, run.snapshot), Options(**run.options)
    plan = options.plans(workflow, run.id)[head.group_name]
    config, name = plan.configs[head.step], f"{plan.group}/{head.step}" if options.groups[1:] else head.step
    assistant = Assistant(
        ledger,
        workflow.settings,
        options,
        key_for(visit, head.queue),
        job=head.id,
        about=config,
        stop=stop,
        segment=runs.Segment(run.id, None, lease),
    )
    curator = Curator(assistant, plan.places, head.queue, stage, head.step)
    with progress.task(f"{name}: curating the {head.queue}"):
        if head.queue == "learnings":
            # Where nothing went wrong, a model that cannot weigh evidence only makes lessons up.
            accounts = [
                _account(plan.steps[head.step].description, job, outcome)
                for job, outcome in zip(batch, passed, strict=True)
                if job.request["trail"] or assistant.profile.weighs_evidence
            ]
            curator.extract(config.learning_objective, accounts)
        else:
            _extract_facts(curator, sources.of_outcomes(plan, head.step, passed))
    if len(batch) > 1:
        name += f" ({len(batch)} items: {some((item_name(job.item) for job in batch), jobs.BATCH)})"
    elif head.item:
        name += f" [{item_name(head.item)}]"
    return Curated(
        Author(f"curator:{head.queue}", run.id, head.step),
        f"Learned from step {name}",
        stage,
        curator.notices,
        on_loss="proposed" if loss.takes_away(stage.edits) else None,
    )


def _update(ledger: Ledger, job: Job, stop: threading.Event) -> Curated:
    """The owner's requests belong to no run, and follow the workflow as it is now."""
    workflow, run, replaces = load(ledger.root), runs.read(ledger, job.request["run"]), job.request["replace"]
    found = (sources.of_saved_work if replaces else sources.of_run)(ledger, workflow, run)
    forgotten = replacing.forgetting(ledger, _AUTHOR.actor) if replaces else []
    stage, notices, options = Stage([*forgotten]), list[str](), Options(model=job.request["model"])
    origin = "all the saved work" if replaces else f"run {run.id}"
    with progress.task(f"Extracting notes from {origin}", len(found)) as advance:
        for done, contribution in enumerate(found):
            plan, step = contribution.plan, contribution.step
            jobs.tell_progress(ledger, job.id, done, len(found))
            key, config = key_for(TaskKey(f"kb-{job.id}", plan.group, step), job.queue), plan.configs[step]
            assistant = Assistant(
                ledger, workflow.settings, options, key, job=job.id, about=config, stop=stop
            )
            # A request is one change of the workspace's, so it only reads Brain.
            curator = Curator(assistant, replace(plan.places, writes_brain=False), job.queue, stage, step)
            _extract_facts(curator, contribution)
            notices += curator.notices
            advance(1)
    if replaces and len(stage.edits) == len(forgotten):
        raise InputError("The curator found no facts in the saved work, so the old notes stay.")
    if replaces:
        notices += replacing.spare_kept_entries(ledger, stage, len(forgotten))
        replacing.leave_in_place(ledger, stage, len(forgotten))
    reason = f"{'Replaced' if replaces else 'Updated'} the notes from {origin}"
    on_loss = "proposed" if replaces or loss.takes_away(stage.edits) else None
    return Curated(_AUTHOR, reason, stage, notices, whole=True, on_loss=on_loss)


def _reorganize(ledger: Ledger, job: Job, stop: threading.Event) -> Curated:
    instruction, stage = job.request["instruction"], Stage()
    key = key_for(TaskKey(f"kb-{job.id}", DEFAULT_GROUP, NO_STEP), job.queue)
    options = Options(model=job.request["model"])
    assistant = Assistant(ledger, load(ledger.root).settings, options, key, job=job.id, stop=stop)
    curator = Curator(assistant, replace(places_of(ledger.root), writes_brain=False), job.queue, stage)
    with progress.task("Reorganizing the notes"):
        curator.reorganize(instruction)
    on_loss = "proposed" if job.request["allow_loss"] or loss.asks_for_loss(instruction) else "rejected"
    reason = f"Reorganized the notes: {instruction}"
    return Curated(
        _AUTHOR, reason, Stage(stage.edits), curator.notices, whole=True, on_loss=on_loss, may_add=False
    )


def _extract_facts(curator: Curator, given: sources.Contribution) -> None:
    curator.stage.opened.update(given.seen)
    wanted = given.plan.configs[given.step].knowledgebase_contribution
    curator.extract(wanted, [_told(value) for value in given.values])


def _account(description: str, job: Job, outcome: Any) -> str:
    lines = [f"The task: {description.strip():.600}", *job.request["trail"]]
    return "\n".join([*lines, f"It passed, with this output: {text_of(outcome.output):.600}"])


def _told(value: Any) -> str:
    if isinstance(value, dict):
        return "\n".join(f"{name}: {text_of(part)}" for name, part in value.items())
    return text_of(value)
