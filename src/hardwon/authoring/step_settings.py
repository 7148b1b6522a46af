"""`Workspace.steps`: the plan's outline, each step's access, and what a change of access would allow."""

from collections.abc import Callable, Mapping
from copy import deepcopy
from pathlib import Path
from typing import Any

from hardwon.authoring.edits import configure, draft_of, review
from hardwon.errors import ConflictError
from hardwon.guard.grant import grant_for
from hardwon.inbox.proposals import apply_files
from hardwon.layout import SETTINGS
from hardwon.ledger import runs
from hardwon.ledger.change import OWNER
from hardwon.ledger.ledger import Ledger
from hardwon.plan.steps import AgentStep, RoutingStep, Step
from hardwon.plan.workflow import Plan, Snapshot, Workflow, fingerprint, load
from hardwon.tables.declarations import table_name
from hardwon.upkeep import health
from hardwon.upkeep.measures import size_budget


class StepSettings:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def outline(self, run: str | None = None) -> dict[str, Any]:
        """The steps and the ways between them, and what a run can be given: today's, or those of a run."""
        with self._ledger.database.read() as connection:
            workflow = load(self._ledger.root, runs.find(connection, run).snapshot if run else None)
        plan, defaults = _plan(workflow), {one.name: one for one in workflow.variables.variables}
        return {
            "steps": [_outlined(plan, step) for step in plan.steps.values()],
            "groups": {group.name: group.enabled for group in workflow.variables.groups},
            "variables": [
                {"name": name, "value": one and one.value, "description": one.description if one else ""}
                for name in sorted(workflow.variable_names())
                for one in [defaults.get(name)]
            ],
            "use_knowledgebase": workflow.settings.use_knowledgebase,
        }

    def view(self, step: str, config: Mapping[str, Any] | None = None) -> dict[str, Any]:
        """A step's settings, grant and health: as they are, or as they would be with this `config`."""
        stored = load(self._ledger.root)
        _plan(stored).step(step)
        configure(edited := deepcopy(stored.snapshot), step, config or {})
        plan, texts = _plan(load(stored.root, edited)), health.descriptions(stored)
        grant = grant_for(plan, plan.steps[step], stored.root / "runs/<run>" / step)

        def shown(paths: tuple[Path, ...]) -> list[str]:
            return [str(path).removeprefix(f"{stored.root}/") for path in paths]

        registry_access = []
        if grant.registry:
            registry_access.append("reads")
        if grant.records_in:
            registry_access.append("adds")
        return {
            **_outlined(plan, plan.steps[step]),
            "version": _version(stored, step),
            "description": plan.steps[step].description,
            "config": plan.configs[step].model_dump(),
            "grant": {
                "tools": list(grant.tools),
                "reads_stores": list(grant.stores),
                "reads_tables": list(grant.readable_tables),
                "writes_tables": list(grant.writable_tables),
                "curated": list(grant.curated),
                "registry": registry_access,
                "guides": [
                    f"{one.path} ({one.refusal})" if one.refusal else one.path for one in grant.guides
                ],
                "read_paths": shown(grant.read_paths),
                "write_paths": shown(grant.write_paths),
                "secrets": list(grant.secrets),
                "network": grant.files.network,
            },
            "size": len(texts.get(step, "")),
            "budget": size_budget(texts),
            "triggers": [vars(one) for one in health.of_plan(stored) if one.subject == step],
        }

    def save(self, step: str, config: Mapping[str, Any], *, version: str) -> dict[str, Any]:
        """Raises ConflictError if the step's settings have changed since that version."""

        def edit(workflow: Workflow, files: Snapshot) -> None:
            if _version(workflow, step) != version:
                raise ConflictError(f'The settings of "{step}" have changed since you opened them.')
            configure(files, step, config)

        return self._commit(edit, f"Set {', '.join(config)} of step {step}")

    def use_knowledgebase(self, on: bool) -> dict[str, Any]:
        return self._commit(
            lambda _, files: files.setdefault(SETTINGS, {}).update(use_knowledgebase=on),
            f"Switched the notes {'on' if on else 'off'}",
        )

    def _commit(self, edit: Callable[[Workflow, Snapshot], None], reason: str) -> dict[str, Any]:
        with self._ledger.change(OWNER, reason) as change:
            before = load(change.root)
            edit(before, edited := deepcopy(before.snapshot))
            _, told = review(before, edited)
            apply_files(change, draft_of(change.root, before.snapshot, edited).files)
        return {"change": change.id, "warnings": told["warnings"]}


def _plan(workflow: Workflow) -> Plan:
    """For the first group, with stand-ins for the variables that are given only for a run."""
    group = workflow.groups([one.name for one in workflow.variables.groups])[0]
    unset = workflow.open_variables(group)
    return workflow.plan(group, {name: name for name in unset})


def _version(workflow: Workflow, step: str) -> str:
    return fingerprint([step in workflow.raw_steps, workflow.raw_configs.get(step)])


def _outlined(plan: Plan, step: Step) -> dict[str, Any]:
    ways = [("", plan.after(step))]
    if isinstance(step, RoutingStep):
        ways = [*step.routes.items(), *([("otherwise", step.default)] if step.default else [])]
    return {
        "id": step.id,
        "title": step.title,
        "type": getattr(step, "type", "agent"),
        "for_each": step.for_each.source if isinstance(step, AgentStep) and step.for_each else None,
        "save_to": step.save_to,
        "table": name if (name := table_name(step.save_to or "")) in plan.workflow.tables else None,
        "next": [{"when": when, "step": target} for when, target in ways],
    }
