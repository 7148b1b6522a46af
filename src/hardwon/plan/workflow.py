"""Loads a workspace's files into a workflow, and from that the plan that one group runs."""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hardwon.errors import InputError, did_you_mean
from hardwon.layout import DEFAULT_GROUP, PLAN, SETTINGS, STATE_FOLDER, STEP_CONFIG, TABLES, VARIABLES
from hardwon.ledger.stand_ins import revealed_snapshot
from hardwon.plan.places import Places
from hardwon.plan.settings import Settings
from hardwon.plan.steps import END, STEP_TYPES, AgentConfig, ConfigEntry, HumanStep, RoutingStep, Step
from hardwon.plan.variables import BUILT_IN, NEVER, Variables, expand, listing_choices, names_in
from hardwon.progress import say
from hardwon.tables.declarations import Table, parse_tables, table_name
from hardwon.text.formats import Strict, parse
from hardwon.text.json_schema import value_of
from hardwon.text.lists import list_in
from hardwon.text.reading import read_json, read_text

if TYPE_CHECKING:
    from hardwon.search.index import Index

# The parsed files by path. A run stores this, so an edit in mid-run cannot change its course.
Snapshot = dict[str, Any]
_RETIRED = ("disable_knowledgebase", "learning_after_loop_iteration", "kb_shape")
_STEP_ID = re.compile(r"\w[\w.-]{0,79}")
_in_one_form = json.JSONEncoder(sort_keys=True).encode
_DIVIDER = "\0"


class _StepList(Strict):
    steps: list[dict[str, Any]]


@dataclass(frozen=True)
class Plan:
    """The steps with one group's variables in place."""

    workflow: "Workflow"
    group: str
    values: dict[str, Any]
    steps: dict[str, Step]
    configs: dict[str, AgentConfig]

    @cached_property
    def places(self) -> Places:
        return Places.of(self.workflow.root, self.workflow.settings, self.values)

    def saves_to_registry(self, step: Step) -> bool:
        return step.save_to == "registry" and not self.table(step.save_to)

    def step(self, step_id: str) -> Step:
        if step_id not in self.steps:
            raise InputError(f'The plan has no step "{step_id}".' + did_you_mean(step_id, self.steps))
        return self.steps[step_id]

    def after(self, step: Step) -> str:
        order = [*self.steps, END]
        return step.next_step_id or order[order.index(step.id) + 1]

    def successors(self, step: Step) -> list[str]:
        if isinstance(step, RoutingStep):
            return [*step.routes.values(), *filter(None, [step.default])]
        return [self.after(step)]

    def reached(self, *, past_people: bool = True) -> list[str]:
        """The steps that a run can come to, or can come to without a person's answer."""
        reached = list(self.steps)[:1]
        for step in (self.steps[step_id] for step_id in reached):
            onward = (
                dict.fromkeys(self.successors(step)) if past_people or not isinstance(step, HumanStep) else {}
            )
            reached += [name for name in onward if name in self.steps and name not in reached]
        return reached

    def table(self, reference: str | None) -> Table | None:
        return self.workflow.tables.get(table_name(reference or ""))

    def values_used_by(self, step: Step) -> dict[str, Any]:
        """The user's variables that can change the model's answers. Those in for_each and rules cannot."""
        return {name: self.values[name] for name in self.workflow.variables_by_step[step.id]}

    def instructions_version(self, step: Step) -> str:
        raw = self.workflow.raw_steps[step.id]
        return fingerprint([raw.get("description"), raw.get("items")])


@dataclass(frozen=True)
class Workflow:
    root: Path
    snapshot: Snapshot
    settings: Settings
    tables: dict[str, Table]
    variables: Variables
    raw_steps: dict[str, dict[str, Any]]
    raw_configs: dict[str, dict[str, Any]]
    warnings: list[str]

    @cached_property
    def variables_by_step(self) -> dict[str, list[str]]:
        """The names for `Plan.values_used_by`, which every item asks for."""
        found = {}
        for step_id, step in self.raw_steps.items():
            raw = {**step, "for_each": None, "rules": None}
            config = {**self.raw_configs.get(step_id, {}).get("agent_configs", {}), "limits": None}
            found[step_id] = sorted({*names_in([raw, config])} - {*BUILT_IN})
        return found

    @cached_property
    def choice_variables(self) -> set[str]:
        return {*listing_choices([step.get("validation_schema") for step in self.raw_steps.values()])}

    def groups(self, chosen: list[str]) -> list[str]:
        """The chosen groups, which must exist, or else the enabled ones."""
        known = {group.name: group.enabled for group in self.variables.groups} or {DEFAULT_GROUP: True}
        for name in chosen:
            if name not in known:
                raise InputError(f'{VARIABLES} has no group "{name}".' + did_you_mean(name, known))
        if not chosen and not any(known.values()):
            raise InputError(f"{VARIABLES}: no group is enabled. Enable one, or name one with --group.")
        return list(dict.fromkeys(chosen)) or [name for name, enabled in known.items() if enabled]

    def variable_names(self) -> set[str]:
        """Those that the user declares or uses."""
        declared = {one.name for one in self.variables.variables}
        return declared.union(names_in([self.raw_steps, self.raw_configs])) - {*BUILT_IN}

    def open_variables(self, group: str) -> set[str]:
        """Those that have no value until a run is given one."""
        return self.variable_names() - self.variables.values_for(group).keys()

    def plan(
        self, group: str, given: Mapping[str, Any], run_id: str = "RUN_ID", last_success: str = NEVER
    ) -> Plan:
        values = self.variables.values_for(group)
        values |= self._overrides(given, values)
        values |= {"GROUP": group, "RUN_ID": run_id, "LAST_SUCCESS_AT": last_success}
        faults: list[str] = []
        steps, configs = {}, {}
        for step_id, raw in self.raw_steps.items():
            with _collecting(faults):
                place = f'{PLAN}, step "{step_id}"'
                expanded, kind = _expanded(raw, values, place), str(raw.get("type", "agent"))
                if kind not in STEP_TYPES:
                    raise InputError(f'{place}: unknown type "{kind}".' + did_you_mean(kind, STEP_TYPES))
                steps[step_id] = parse(STEP_TYPES[kind], expanded, place)
            with _collecting(faults):
                place = f'{STEP_CONFIG}, step "{step_id}"'
                expanded = _expanded(self.raw_configs.get(step_id, {}), values, place)
                configs[step_id] = parse(ConfigEntry, expanded, place).agent_configs
        _raise(faults)
        return Plan(self, group, values, steps, configs)

    def _overrides(self, given: Mapping[str, Any], values: Mapping[str, Any]) -> dict[str, Any]:
        """Typed text takes the type of the value that it replaces, and choices may be a plain list."""
        known, typed = {*values, *self.variable_names()}, {}
        for name, value in given.items():
            if name not in known:
                raise InputError(
                    f'This workflow has no variable "{name}" to set.' + did_you_mean(name, known)
                )
            if isinstance(value, str) and name in self.choice_variables:
                usual = values.get(name)
                value = list_in(value, usual if isinstance(usual, list) else ())
            stays = not isinstance(value, str) or isinstance(values.get(name), str | None)
            typed[name] = value if stays else value_of(value)
        return typed


def read_snapshot(root: Path) -> Snapshot:
    snapshot: Snapshot = {}
    faults: list[str] = []
    for path in (SETTINGS, PLAN, STEP_CONFIG, VARIABLES, TABLES):
        if path == PLAN or (root / path).exists():
            with _collecting(faults):
                snapshot[path] = read_json(root / path, path)
    for file in sorted((root / "planning/steps").glob("[!.]*.md")):
        with _collecting(faults):
            path = f"planning/steps/{file.name}"
            snapshot[path] = read_text(file, path)
    _raise(faults)
    return snapshot


def load(root: Path, snapshot: Snapshot | None = None) -> Workflow:
    """Raises an InputError with a line for each fault."""
    snapshot = read_snapshot(root) if snapshot is None else revealed_snapshot(root, snapshot)
    faults: list[str] = []
    warnings: list[str] = []
    with _collecting(faults):
        settings = parse(Settings, _without_retired(snapshot.get(SETTINGS, {}), SETTINGS, warnings), SETTINGS)
    with _collecting(faults):
        tables = parse_tables(snapshot.get(TABLES, {}))
    with _collecting(faults):
        variables = parse(Variables, snapshot.get(VARIABLES, {}), VARIABLES)
    with _collecting(faults):
        steps = _by_id(snapshot, PLAN, warnings)
        configs = _by_id(snapshot, STEP_CONFIG, warnings)
        for step_id in sorted(configs.keys() - steps.keys()):
            faults.append(f'{STEP_CONFIG}: the plan has no step "{step_id}".' + did_you_mean(step_id, steps))
    _raise(faults)
    for step_id, step in steps.items():
        if (path := f"planning/steps/{step_id}.md") in snapshot:
            if step.get("description"):
                warnings.append(f'{path} is not used, because step "{step_id}" has a description in {PLAN}.')
            else:
                step["description"] = snapshot[path]
    return Workflow(root, snapshot, settings, tables, variables, steps, configs, warnings)


def places_of(root: Path) -> Places:
    """By the settings alone, and the variables' usual values, so that a fault in the plan is no obstacle."""
    raw: Snapshot = {
        path: read_json(root / path, path) if (root / path).exists() else {} for path in (SETTINGS, VARIABLES)
    }
    settings = parse(Settings, _without_retired(raw[SETTINGS], SETTINGS, []), SETTINGS)
    variables = parse(Variables, raw[VARIABLES], VARIABLES)
    return Places.of(
        root, settings, variables.values_for(variables.groups[0].name if variables.groups else "")
    )


def open_index(root: Path) -> "Index":
    """Of the workspace's notes and learnings, and those of the folders that it shares."""
    from hardwon.search.index import Index

    try:
        shared = places_of(root).shared
    except InputError as error:
        shared = {}
        say(f"Only this workspace's own files are searched. {error}")
    return Index(root, ("knowledgebase", "learnings"), root / STATE_FOLDER / "search", shared)


def fingerprint(value: Any) -> str:
    return _hashed(_in_one_form(value))


def fingerprints(rows: list[dict[str, Any]], paired_with: Mapping[str, Any] | None = None) -> list[str]:
    """The `fingerprint` of each row, or of each `[row, paired_with]`, in a fraction of the time.

    Starting the encoder costs more than a row does, so the rows are encoded as one list and cut apart.
    """
    divided: list[Any] = [_DIVIDER] * (2 * len(rows) - 1)
    divided[::2] = rows
    texts = _in_one_form(divided)[1:-1].split(f", {_in_one_form(_DIVIDER)}, ")
    if len(texts) != len(rows):
        # A row has the divider in a list of its own, or there is no row.
        texts = [_in_one_form(row) for row in rows]
    before, after = ("", "") if paired_with is None else ("[", f", {_in_one_form(paired_with)}]")
    return [_hashed(f"{before}{text}{after}") for text in texts]


def _hashed(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:24]


def variable_form(step_id: str) -> str:
    """A step's id as it appears in the name of an environment variable."""
    return re.sub(r"\W", "_", step_id).upper()


def _by_id(snapshot: Snapshot, path: str, warnings: list[str]) -> dict[str, dict[str, Any]]:
    found: dict[str, dict[str, Any]] = {}
    for number, raw in enumerate(parse(_StepList, snapshot.get(path, {"steps": []}), path).steps, start=1):
        step_id = raw.get("id") if path == PLAN else raw.get("step_id", raw.get("id"))
        if not isinstance(step_id, str) or not _STEP_ID.fullmatch(step_id) or step_id == END:
            raise InputError(
                f'{path}, step {number}: needs an "{"id" if path == PLAN else "step_id"}" of up to 80'
                f' letters, digits, "_", "-" and ".", but not "{END}"; it has {json.dumps(step_id):.100}.'
            )
        if twins := [other for other in found if variable_form(other) == variable_form(step_id)]:
            raise InputError(
                f'{path}, step {number}: duplicate id "{step_id}", as "{twins[0]}" is used already.'
            )
        place = f'{path}, step "{step_id}"'
        found[step_id] = _without_retired(raw, place, warnings)
        if "agent_configs" in raw:
            found[step_id]["agent_configs"] = _without_retired(raw["agent_configs"], place, warnings)
    return found


def _without_retired(raw: Any, place: str, warnings: list[str]) -> Any:
    if not isinstance(raw, dict):
        return raw
    warnings += [
        f'{place}: "{name}" is retired and has no effect. Remove it.' for name in raw if name in _RETIRED
    ]
    return {name: value for name, value in raw.items() if name not in _RETIRED}


def _expanded(raw: Any, values: Mapping[str, Any], place: str) -> Any:
    _raise(
        [
            f'{place}: the variable {{{{{name}}}}} is undefined for the group "{values["GROUP"]}".'
            f" Give it a value in {VARIABLES} or with --var.{did_you_mean(name, values)}"
            for name in sorted({*names_in(raw)} - values.keys())
        ]
    )
    return expand(raw, values)


@contextmanager
def _collecting(faults: list[str]) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        faults.append(str(error))


def _raise(faults: list[str]) -> None:
    if faults:
        raise InputError("\n".join(faults))
