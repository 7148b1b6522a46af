"""What a plan lets its steps do that it did not before an edit."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path

from hardwon.guard.grant import Grant, grant_for
from hardwon.guard.paths import readable_path
from hardwon.models.names import DEFAULT_MODEL, split_name
from hardwon.plan.fetch import Fetch, is_address, shown_address
from hardwon.plan.servers import secret_names
from hardwon.plan.settings import Settings
from hardwon.plan.steps import STDIN, AgentConfig, AgentStep, ScriptedStep, Step
from hardwon.plan.workflow import Plan
from hardwon.tables.declarations import table_name

_IDLE_IN_A_TRIAL = re.compile(
    r'Rows of "|The workflow may now run unattended|Step "[^"]*" may now'
    r" (write |have a curator |have its rows sent |add to the registry|use (?!shell)\w+\.$)"
)


def widenings(before: Plan, after: Plan, own_guides: Collection[str] = ()) -> list[str]:
    """`own_guides` hold only what the step was told already. A new step is held to the default grant."""
    # Declaring a table opens nothing that was closed.
    tables = after.workflow.tables | before.workflow.tables
    before = replace(before, workflow=replace(before.workflow, tables=tables))
    found = []
    for step in after.steps.values():
        earlier = before
        if step.id not in before.steps:
            bare = AgentStep(id=step.id, context_dependencies=step.context_dependencies)
            workflow = replace(before.workflow, raw_steps={**before.workflow.raw_steps, step.id: {}})
            earlier = replace(
                before, workflow=workflow, steps={step.id: bare}, configs={step.id: AgentConfig()}
            )
        gains = _gains(earlier, after, step, {after.workflow.root / path for path in own_guides})
        found += [f'Step "{step.id}" may now {gain}.' for gain in dict.fromkeys(gains)]
    found += _of_settings(before.workflow.settings, after.workflow.settings)
    guarded = {*before.reached()} - {*before.reached(past_people=False)}
    unasked = (name for name in after.reached(past_people=False) if name in guarded)
    return found + [f'Step "{name}" may now run without waiting for a person.' for name in unasked]


def is_idle_in_a_trial(widening: str) -> bool:
    """Whether a test run makes no use of it, since that saves nothing, sends nothing and has no schedule."""
    return bool(_IDLE_IN_A_TRIAL.match(widening))


def _of_settings(before: Settings, after: Settings) -> Iterator[str]:
    for target in after.write_back:
        if target not in before.write_back:
            address = shown_address(target.url)
            yield f'Rows of "{target.table}" may now be sent to {address}{_secrets_in(target)}.'
    for name, server in after.mcp_servers.items():
        if server != before.mcp_servers.get(name):
            how = (
                f"reached at {shown_address(server.url)}"
                if server.url
                else f"run outside the sandbox, by {server.command}"
            )
            yield f'The MCP server "{name}" may now be {how}{_secrets_in(server)}.'
    for schedule in after.schedules:
        if schedule not in before.schedules:
            when = (
                "when a source changes" if schedule.watch else f'at "{schedule.line}" ({schedule.timezone})'
            )
            yield f"The workflow may now run unattended, {when}."


def _secrets_in(value: object) -> str:
    names = ", ".join(sorted(secret_names(repr(value))))
    return f", with the secret {names}" if names else ""


def _gains(before: Plan, after: Plan, step: Step, own_guides: set[Path]) -> Iterator[str]:
    root, old_step = after.workflow.root, before.steps[step.id]
    old, new = _grant(before, old_step), _grant(after, step)

    def shown(path: Path) -> str:
        return str(path.relative_to(root) if path.is_relative_to(root) else path)

    # A hidden path that is hidden no longer is a gain too, although nothing new is named.
    opened = [path for path in old.files.hidden if new.files.may_read(path)]
    sources = {*_source(after, step)} - {*_source(before, old_step)}
    for path in (*new.files.read, *opened, *sources):
        if not old.files.may_read(path) and path not in own_guides and path != root / "code" / step.id:
            yield f"read {shown(path)}"
    yield from (f"write {shown(path)}" for path in new.write_paths if not old.files.may_write(path))
    # Search finds only what may be read.
    yield from (f"use {tool}" for tool in new.tools if tool not in (*old.tools, "search", "registry_add"))
    yield from (
        f'write the table "{name}"' for name in new.writable_tables if name not in old.writable_tables
    )
    yield from (f"have a curator write the {store}" for store in new.curated if store not in old.curated)
    was, now = (plan.configs[step.id] for plan in (before, after))
    yield from (f"call {tool} with no approval" for tool in was.approve if not now.approves(tool))
    yield from (
        f"call {tool} more than once" for tool, names in was.once.items() if now.once.get(tool) != names
    )
    yield from (f"repeat {tool} unasked" for tool in now.safe_to_repeat if tool not in was.safe_to_repeat)
    if new.records_in not in (None, old.records_in):
        yield "add to the registry"
    yield from (f"read the secret {name}" for name in new.secrets if name not in old.secrets)
    if (request := _request(step)) and request != _request(old_step):
        yield f"fetch {shown_address(request[0])}{_secrets_in(request)}"
    saved, saved_before = (table_name(one.save_to or "") for one in (step, old_step))
    for target in after.workflow.settings.write_back:
        if table_name(target.table) == saved != saved_before:
            yield f"have its rows sent to {shown_address(target.url)}"
    if new.files.network and not old.files.network:
        yield "reach the network"
    if isinstance(step, ScriptedStep) and not isinstance(old_step, ScriptedStep):
        yield "run a script"
    if getattr(step, "save_as", None) and (
        not getattr(old_step, "save_as", None) or step.save_to != old_step.save_to
    ):
        yield f"save to {step.save_to} as the owner"
    provider, new_provider = (
        split_name(plan.configs[step.id].model or plan.workflow.settings.model or DEFAULT_MODEL)[0]
        for plan in (before, after)
    )
    if new_provider not in (provider, "local"):
        yield f"send what it reads to {new_provider}"


def _grant(plan: Plan, step: Step) -> Grant:
    folder = plan.workflow.root / "runs/<run>"
    return grant_for(
        plan, step, folder / step.id, tuple(folder / name for name in step.inputs if name != step.id)
    )


def _request(step: Step) -> tuple[str, dict[str, str], str | None] | None:
    """The address that Hardwon fetches on the step's behalf, and what it sends there."""
    if not (isinstance(step, AgentStep) and step.for_each and is_address(step.for_each.source)):
        return None
    fetch = step.for_each.fetch or Fetch()
    return step.for_each.source, fetch.headers, fetch.password


def _source(plan: Plan, step: Step) -> list[Path]:
    """Hardwon reads a file of items on the step's behalf."""
    source = step.for_each.source if isinstance(step, AgentStep) and step.for_each else None
    return (
        [readable_path(plan, source)]
        if source and source not in (*plan.steps, STDIN) and not plan.table(source) and not is_address(source)
        else []
    )
