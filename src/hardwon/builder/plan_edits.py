"""A turn's edits to the plan: the builder's own rules, and one proposal for all that must wait."""

from collections.abc import Callable, Iterator, Mapping
from copy import deepcopy
from dataclasses import replace
from typing import Any

from hardwon.authoring.edits import Fields, PlanEdits, configure, plan_of, review
from hardwon.errors import InputError, did_you_mean
from hardwon.guard.grant import grant_for
from hardwon.guard.paths import readable_path
from hardwon.inbox import proposals
from hardwon.layout import PLAN, REPORT, SETTINGS, TABLES, VARIABLES
from hardwon.ledger.change import Author, Change
from hardwon.ledger.ledger import Ledger
from hardwon.memory import knowledge
from hardwon.plan.workflow import Plan, Snapshot, Workflow, fingerprint, load, read_snapshot
from hardwon.report.faults import faults as report_faults
from hardwon.run import trial
from hardwon.scoring import gate

_DECLARED = ("key", "per_group", "merge")
_DECLARE = "Call set_db_schema with its key, per_group and merge first."


class TurnEdits(PlanEdits):
    """Once an edit waits, the later ones build on it and wait with it. Alone, each would spoil the other."""

    def __init__(self, ledger: Ledger, author: Author) -> None:
        super().__init__(ledger, author)
        self.proposal: str | None = None
        # Notes and lessons that this turn began, which hold nothing that a description could not.
        self.own_guides: set[str] = set()
        self._verdict: gate.Verdict | None = None
        self._held: list[tuple[Callable[[Snapshot], None], str]] = []

    def workflow(self) -> Workflow:
        """As it would be if the owner said yes."""
        files = read_snapshot(self._ledger.root)
        for edit, _ in self.held():
            edit(files)
        return load(self._ledger.root, files)

    def held(self) -> list[tuple[Callable[[Snapshot], None], str]]:
        with self._ledger.database.read() as connection:
            # The owner may answer while the turn goes on.
            if self.proposal and proposals.find(connection, self.proposal)["status"] != "proposed":
                self._held, self.proposal = [], None
        return self._held

    def add_step_with_table(self, step: Fields, table: Fields, *, reason: str) -> dict[str, Any]:
        """A step with no tools, and the new table that it saves to, as one edit."""

        def edit(files: Snapshot) -> None:
            tables = files.setdefault(TABLES, {}).setdefault("tables", {})
            if step["save_to"] in tables:
                raise InputError(f'There is a table "{step["save_to"]}" already. Give the step another id.')
            tables[step["save_to"]] = dict(table)
            files[PLAN]["steps"].append(dict(step))
            configure(files, step["id"], {"tools": []})

        return self._commit(edit, reason)

    def write_script(self, step: str, code: str, *, reason: str) -> dict[str, Any]:
        scripted = [name for name, raw in self.workflow().raw_steps.items() if raw.get("type") == "scripted"]
        if step not in scripted:
            raise InputError(
                f'There is no scripted step "{step}".{did_you_mean(step, scripted)}'
                " add_step takes a new step's script."
            )
        return self._commit(lambda files: files.update({f"code/{step}/main.py": code}), reason)

    def write_report(self, text: str, *, reason: str) -> dict[str, Any]:
        # Even a fault that the old plan had too.
        root = self._ledger.root
        errors, _ = report_faults(root, load(root, self.workflow().snapshot | {REPORT: text}))
        if errors:
            raise InputError("\n".join([*errors, "Nothing was changed."]))
        return self._commit(lambda files: files.update({REPORT: text}), reason)

    def set_entry(self, kind: str, name: str, fields: Fields | None, *, reason: str) -> dict[str, Any]:
        """Set these fields of one of the "variables" or "groups", or with None, remove it."""

        def edit(files: Snapshot) -> None:
            entries = files.setdefault(VARIABLES, {}).setdefault(kind, [])
            known = {entry["name"]: entry for entry in entries}
            if name in known:
                if fields is None:
                    entries.remove(known[name])
                else:
                    known[name].update(fields)
            elif fields is None:
                raise InputError(f'"{name}" is not among the {kind}.' + did_you_mean(name, known))
            else:
                entries.append({"name": name, **fields})

        return self._commit(edit, reason)

    def edit_settings(self, edit: Callable[[dict[str, Any]], None], *, reason: str) -> dict[str, Any]:
        return self._commit(lambda files: edit(files.setdefault(SETTINGS, {})), reason)

    def _commit(self, edit: Callable[[Snapshot], None], reason: str, *request: object) -> dict[str, Any]:
        edits = [*self.held(), (edit, reason)]

        def in_order(files: Snapshot) -> None:
            for one, _ in edits:
                one(files)

        self._verdict = self.judged(in_order)
        done = super()._commit(in_order, " ".join(dict.fromkeys(why for _, why in edits)))
        done["score"] = self._verdict.told if self._verdict else None
        self._held, self.proposal = edits if done["proposal"] else [], done["proposal"]
        return done

    def judged(self, edit: Callable[[Snapshot], None]) -> gate.Verdict | None:
        """The score of an edit that could be applied at once. It is taken outside the ledger's lock."""
        before = load(self._ledger.root)
        edited = deepcopy(before.snapshot)
        edit(edited)
        try:
            if review(before, edited, self.own_guides)[1]["widenings"]:
                # Nothing is tried with more than the owner has granted.
                return None
            usual = trial.usual_options(self._ledger, before)
            return gate.judge(self._ledger, before, edited, replace(usual, turn=self._author.run))
        except InputError:
            # The edit is refused for its own faults, or is mending a plan that cannot run.
            return None

    def _mark(self, change: Change, told: Fields, request: object) -> str:
        # By the turn, so that an owner who once declined something can ask for it after all.
        mark = fingerprint(["plan", self._author.run])
        proposals.forget(change.connection, mark)
        return mark

    def _review(self, before: Workflow, edited: Snapshot) -> tuple[Workflow, dict[str, Any]]:
        after, told = review(before, edited, self.own_guides)
        old = {fault for plan in plans_of(before) for fault in _undeclared(plan)}
        if faults := {fault for plan in plans_of(after) for fault in _undeclared(plan)} - old:
            raise InputError("\n".join([*sorted(faults), "Nothing was changed."]))
        told["widenings"] += dict.fromkeys(_reaching_scripts(after))
        if self._verdict and not self._verdict.may_apply:
            told["widenings"].append(self._verdict.told)
        return after, told


def plans_of(workflow: Workflow) -> Iterator[Plan]:
    """That of each group, where it has no faults."""
    for group in workflow.groups([group.name for group in workflow.variables.groups]):
        try:
            yield plan_of(workflow, group)
        except InputError:
            continue


def _undeclared(plan: Plan) -> Iterator[str]:
    """Steps that save rows to a table whose key, groups or merge rule is left to a default."""
    stated: Mapping[str, Fields] = plan.workflow.snapshot.get(TABLES, {}).get("tables", {})
    for step in plan.steps.values():
        target = plan.table(step.save_to)
        saved = {target.name} if target else set()
        if step.save_to and not target and step.output_schema.definition.get("type") == "array":
            yield f'Step "{step.id}" saves rows to {step.save_to}, which is no declared table. {_DECLARE}'
        try:
            grant = grant_for(plan, step, plan.workflow.root / "runs" / step.id)
        except InputError:
            continue
        # The default tools can write any table, so this takes the ones that the step is pointed at.
        told = f"{step.description} {plan.workflow.raw_steps[step.id].get('items', '')}"
        is_asked = "db_upsert" in plan.configs[step.id].tools or "db_upsert" in told
        for name in grant.writable_tables if "db_upsert" in grant.tools else ():
            if is_asked or stated[name].get("writers") or knowledge.mentions(told, name):
                saved.add(name)
        for name in saved:
            if lacking := [field for field in _DECLARED if field not in stated[name]]:
                yield (
                    f'Step "{step.id}" saves rows to "{name}", which does not declare'
                    f" {', '.join(lacking)}. {_DECLARE}"
                )


def _reaching_scripts(after: Workflow) -> Iterator[str]:
    """Code cannot tell what a script does, so a new one waits wherever undo could not reverse it."""
    for plan in plans_of(after):
        for step, config in plan.configs.items():
            path = f"code/{step}/main.py"
            if path not in after.snapshot or after.snapshot[path] == knowledge.readable(
                knowledge.Draft(after.root), path
            ):
                continue
            reach = {
                "the network": config.network,
                "secrets": config.secrets,
                "files outside the workspace": any(
                    not readable_path(plan, one).is_relative_to(after.root) for one in config.read_paths
                ),
                "write_paths": config.write_paths,
                "the owner's say over rows": getattr(plan.steps[step], "save_as", None),
                "no sandbox": after.settings.sandbox == "off",
            }
            if has := [name for name, given in reach.items() if given]:
                yield f'Step "{step}" would run new code, with {", ".join(has)}.'
