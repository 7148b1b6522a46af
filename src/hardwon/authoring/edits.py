"""`Workspace.plan`: typed edits to the plan, each with a reason, and checked before it commits."""

from collections.abc import Callable, Collection, Mapping
from copy import deepcopy
from pathlib import Path
from typing import Any

from hardwon.authoring.check import check
from hardwon.errors import InputError, did_you_mean
from hardwon.guard.widening import widenings
from hardwon.inbox import proposals
from hardwon.layout import PLAN, SETTINGS, STEP_CONFIG, TABLES, VARIABLES
from hardwon.ledger.change import OWNER, Author, Change
from hardwon.ledger.history import file_diffs
from hardwon.ledger.ledger import Ledger
from hardwon.ledger.rows import to_json
from hardwon.memory import knowledge
from hardwon.plan.guides import guides_of
from hardwon.plan.json_files import write_json
from hardwon.plan.options import Options
from hardwon.plan.variables import Variables
from hardwon.plan.workflow import Plan, Snapshot, Workflow, fingerprint, load, read_snapshot
from hardwon.text.formats import parse
from hardwon.text.reading import parse_json
from hardwon.upkeep import health

Fields = Mapping[str, Any]


class PlanEdits:
    """A field set to None is removed. A widening by anyone but the owner becomes a proposal in the inbox."""

    def __init__(self, ledger: Ledger, author: Author = OWNER) -> None:
        self._ledger, self._author = ledger, author

    def acting_as(self, actor: str) -> "PlanEdits":
        return PlanEdits(self._ledger, Author(actor))

    def add_step(
        self,
        step: Fields,
        *,
        reason: str,
        after: str | None = None,
        config: Fields | None = None,
        script: str | None = None,
    ) -> dict[str, Any]:
        """Add a step after another, or at the end."""

        def edit(files: Snapshot) -> None:
            steps = files[PLAN]["steps"]
            steps.insert(_index(files, after) + 1 if after else len(steps), dict(step))
            configure(files, str(step.get("id")), config or {})
            if script is not None:
                path = f"code/{step.get('id')}/main.py"
                if (
                    step.get("type") != "scripted"
                    or step.get("id") == "shared"
                    or (self._ledger.root / path).exists()
                ):
                    raise InputError(
                        f"A script can be given only for a scripted step that has no {path} yet."
                    )
                files[path] = script

        return self._commit(edit, reason, dict(step), config, script)

    def change_step(self, step: str, fields: Fields, *, reason: str) -> dict[str, Any]:
        if fields.get("id", step) != step:
            raise InputError(
                "A step's id cannot change, because its saved items and history go by it. Add a new step."
            )
        return self._commit(lambda files: set_fields(files, step, fields), reason, step, dict(fields))

    def remove_step(self, step: str, *, reason: str) -> dict[str, Any]:
        """Its description and config go with it. Its script and rows stay."""

        def edit(files: Snapshot) -> None:
            del files[PLAN]["steps"][_index(files, step)]
            files.pop(f"planning/steps/{step}.md", None)
            if entry := _config_entry(files, step):
                files[STEP_CONFIG]["steps"].remove(entry)
            for table in files.get(TABLES, {}).get("tables", {}).values():
                if step in (writers := table.get("writers") or ()):
                    table["writers"] = [name for name in writers if name != step] if writers != step else []

        return self._commit(edit, reason, step)

    def move_step(self, step: str, *, after: str | None, reason: str) -> dict[str, Any]:
        """Put a step after another, or with None, first."""

        def edit(files: Snapshot) -> None:
            position = _index(files, step)
            if after != step:
                moved = files[PLAN]["steps"].pop(position)
                files[PLAN]["steps"].insert(_index(files, after) + 1 if after else 0, moved)

        return self._commit(edit, reason, step, after)

    def set_config(self, step: str, config: Fields, *, reason: str) -> dict[str, Any]:
        def edit(files: Snapshot) -> None:
            _index(files, step)
            configure(files, step, config)

        return self._commit(edit, reason, step, dict(config))

    def declare_table(self, name: str, declaration: Fields, *, reason: str) -> dict[str, Any]:
        """Declare a table, or change these fields of its declaration."""

        def edit(files: Snapshot) -> None:
            _update(files.setdefault(TABLES, {}).setdefault("tables", {}).setdefault(name, {}), declaration)

        return self._commit(edit, reason, name, dict(declaration))

    def _commit(self, edit: Callable[[Snapshot], None], reason: str, *request: object) -> dict[str, Any]:
        if not reason.strip():
            raise InputError("A plan edit needs a reason, which is where its history goes.")
        root = self._ledger.root
        with self._ledger.change(self._author, reason) as change:
            before = load(root, read_snapshot(root))
            edited = deepcopy(before.snapshot)
            edit(edited)
            try:
                edited = parse_json(to_json(edited), "The edit")
            except (TypeError, ValueError) as error:
                raise InputError(f"An edit takes JSON values: {error}.") from None
            after, told = self._review(before, edited)
            draft, mark = draft_of(root, before.snapshot, edited), self._mark(change, told, request)
            status, proposal = "applied", None
            if told["widenings"] and self._author.actor != OWNER.actor:
                # The widenings were worked out from these, and would be others if they changed.
                named = (step for step in after.raw_steps if f'"{step}"' in "".join(told["widenings"]))
                for path in (
                    SETTINGS,
                    PLAN,
                    STEP_CONFIG,
                    VARIABLES,
                    *(f"code/{step}/main.py" for step in named),
                ):
                    draft.write(path, draft.read(path))
                proposal = proposals.add(
                    change, self._author, reason, draft.files, told["widenings"], mark=mark
                )
                status = proposals.find(change.connection, proposal)["status"]
            else:
                proposals.apply_files(change, draft.files)
        return {
            "status": status,
            "change": change.id,
            "proposal": proposal,
            "files": file_diffs(draft.files),
            **told,
        }

    def _review(self, before: Workflow, edited: Snapshot) -> tuple[Workflow, dict[str, Any]]:
        return review(before, edited)

    def _mark(self, change: Change, told: Fields, request: object) -> str:
        """What the same proposal is known by, should it be made again."""
        return fingerprint([told["widenings"], repr(request)])


def review(
    before: Workflow, edited: Snapshot, own_guides: Collection[str] = ()
) -> tuple[Workflow, dict[str, Any]]:
    """Raises InputError for a fault that the edit brings. Faults that were there do not stand in its way."""
    root = before.root
    old, new = (check(root, _everyone(files), files, read_items=False) for files in (before.snapshot, edited))
    if errors := [error for error in new.errors if error not in old.errors]:
        raise InputError("\n".join([*errors, "Nothing was changed."]))
    after, wider, missing = load(root, edited), list[str](), list[str]()
    known = before.groups(_everyone(before.snapshot).groups)
    running = [group.name for group in before.variables.groups if group.enabled] or known
    woken = {group.name for group in after.variables.groups if group.enabled} - {*running}
    for group in after.groups(_everyone(edited).groups):
        # A group that did not run before is held to one that did.
        earlier = group if group in known and group not in woken else running[0]
        try:
            plan = plan_of(after, group)
            named = (guide for step in plan.steps.values() for guide in guides_of(plan, step))
            missing += [
                guide.path
                for guide in named
                if not guide.refusal and not guide.drafts and not guide.file.exists()
            ]
            wider += widenings(plan_of(before, earlier), plan, own_guides)
        except InputError:
            wider.append("The plan has faults, so what its steps may do cannot be compared.")
    return after, {
        "widenings": list(dict.fromkeys(wider)),
        "missing_guides": list(dict.fromkeys(missing)),
        "warnings": [warning for warning in new.warnings if warning not in old.warnings],
        "health": health.caused(before, after),
    }


def plan_of(workflow: Workflow, group: str) -> Plan:
    """A variable that is given only for a run has a stand-in here."""
    values = workflow.variables.values_for(group)
    unset = {one.name: one.name for one in workflow.variables.variables if one.name not in values}
    return workflow.plan(group, unset)


def _everyone(files: Snapshot) -> Options:
    return Options([group.name for group in parse(Variables, files.get(VARIABLES, {}), VARIABLES).groups])


def draft_of(root: Path, before: Snapshot, after: Snapshot) -> knowledge.Draft:
    """The files that differ, and no others."""
    draft = knowledge.Draft(root)
    for path in {**before, **after}:
        if path not in after:
            draft.write(path, None)
        elif to_json(before.get(path)) != to_json(after[path]):
            write = write_json if path.endswith(".json") else knowledge.write
            write(draft, path, after[path])
    return draft


def set_fields(files: Snapshot, step: str, fields: Fields) -> None:
    """A description is changed where it is kept."""
    raw, path, fields = files[PLAN]["steps"][_index(files, step)], f"planning/steps/{step}.md", dict(fields)
    if isinstance(fields.get("description"), str) and path in files and not raw.get("description"):
        files[path] = fields.pop("description")
    _update(raw, fields)


def _index(files: Snapshot, step: str) -> int:
    ids = [str(raw.get("id")) for raw in files[PLAN]["steps"]]
    if step not in ids:
        raise InputError(f'The plan has no step "{step}".' + did_you_mean(step, ids))
    return ids.index(step)


def _config_entry(files: Snapshot, step: str) -> dict[str, Any] | None:
    entries = files.get(STEP_CONFIG, {}).get("steps", ())
    return next((entry for entry in entries if entry.get("step_id", entry.get("id")) == step), None)


def configure(files: Snapshot, step: str, config: Fields) -> None:
    if config:
        if (entry := _config_entry(files, step)) is None:
            files.setdefault(STEP_CONFIG, {"steps": []})["steps"].append(entry := {"step_id": step})
        _update(entry.setdefault("agent_configs", {}), config)


def _update(target: dict[str, Any], fields: Fields) -> None:
    target.update(fields)
    for name in (name for name, value in fields.items() if value is None):
        del target[name]
