"""Finds what is wrong with a workflow before any money is spent."""

import ast
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from hardwon.agent.commands import python_of
from hardwon.agent.delivery import shortfalls
from hardwon.errors import InputError, did_you_mean
from hardwon.guard.grant import Grant, grant_of, registry_access_of
from hardwon.guard.paths import readable_path
from hardwon.guard.sandbox import sandbox_problem
from hardwon.layout import AUTHORED, PLAN, SETTINGS, SKILL, STEP_CONFIG, STORES, TABLES, copy_of
from hardwon.memory import soul
from hardwon.memory.learnings import load_skill, skill_paths
from hardwon.memory.registry import registry
from hardwon.models.names import check_name, missing_setting
from hardwon.plan import rule_faults
from hardwon.plan.fetch import is_address
from hardwon.plan.options import Options
from hardwon.plan.servers import expanded
from hardwon.plan.settings import environment
from hardwon.plan.steps import END, STDIN, AgentStep, RoutingStep, ScriptedStep, Step
from hardwon.plan.workflow import Plan, Snapshot, Workflow, load
from hardwon.progress import say
from hardwon.run.reading import Checked
from hardwon.sources import addresses
from hardwon.sources.documents.listing import Folder
from hardwon.sources.files import documents_in, rows_in_file, rows_piped_in
from hardwon.sources.items import Items, emptiness, keyed
from hardwon.tables.declarations import find_table
from hardwon.tables.filters import matcher
from hardwon.write_back import faults as write_back_faults

_DOCUMENT = re.compile(r"db(/[^./][^/]*)+\.json")


@dataclass
class Findings:
    errors: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    # What this machine lacks. The workflow may be sound, yet it cannot run here.
    unready: list[str] = field(default_factory=list)
    # The items that were read, by group and step, so that a run need not read them again.
    checked: dict[tuple[str, str], Items] = field(default_factory=dict)

    def distinct(self) -> "Findings":
        errors, warnings, unready = (
            list(dict.fromkeys(lines)) for lines in (self.errors, self.warnings, self.unready)
        )
        return Findings(errors, warnings, unready, self.checked)

    @contextmanager
    def at(self, place: str = "") -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.errors += [f"{place}: {line}" if place else line for line in str(error).split("\n")]


def check_run(
    root: Path, options: Options, snapshot: Snapshot | None = None, *, read_items: bool = True
) -> tuple[Findings, Workflow | None]:
    """No step depends on the report, a schedule or an alert, so a fault in those is not looked for."""
    found, workflow = Findings(), None
    with found.at():
        workflow = load(root, snapshot)
        found.warnings += workflow.warnings
        if not workflow.raw_steps:
            raise InputError(f"{PLAN} has no steps.")
        for table in workflow.tables.values():
            for writer in set(table.declared.writers or ()) - workflow.raw_steps.keys():
                found.errors.append(
                    f'{TABLES}, table "{table.name}", writers: the plan has no step "{writer}".'
                    + did_you_mean(writer, workflow.raw_steps)
                )
        with found.at():
            found.warnings += soul.faults(root)
        if (root / SKILL).resolve() != root / SKILL:
            found.warnings.append(f"{SKILL} is reached through a link, so steps are not told it.")
        for path in skill_paths(root):
            with found.at():
                if not load_skill(root, path).description:
                    found.warnings.append(f'{path}, line 1: a skill needs a header with a "description".')
        _check_write_back(workflow, options, found)
        groups = workflow.groups(options.groups)
        for group in groups:
            with found.at():
                plan = workflow.plan(group, options.variables)
                _check_plan(plan, options, found, read_items)
                found.warnings += _shared_by_groups(plan) if len(groups) > 1 else []
    return found.distinct(), workflow


def require_sound(
    root: Path,
    snapshot: Snapshot,
    options: Options,
    *,
    to_run: bool = True,
    read_items: bool = True,
    warn: bool = True,
) -> Checked:
    found, _ = check_run(root, options, snapshot, read_items=read_items)
    if faults := found.errors + found.unready if to_run else found.errors:
        raise InputError("\n".join(faults))
    if warn:
        for warning in found.warnings:
            say(f"Warning: {warning}")
    return found.checked


def _check_write_back(workflow: Workflow, options: Options, found: Findings) -> None:
    for number, target in enumerate(workflow.settings.write_back):
        place, environ = f"{SETTINGS}, write_back[{number}]", environment(workflow.root)
        with found.at(place):
            write_back_faults.require_sound(workflow, target, environ)
        if not options.test:
            # Rows are saved all the same, and wait in the outbox.
            found.warnings += [
                f"{place}: {one}" for one in write_back_faults.unset_variables(target, environ)
            ]


def _check_plan(plan: Plan, options: Options, found: Findings, read_items: bool) -> None:
    if options.step:
        plan.step(options.step)
    found.warnings += registry.read_all(plan.places.registry)[1]
    grants = {}
    for step in plan.steps.values():
        with found.at(f'{STEP_CONFIG}, step "{step.id}"'):
            grants[step.id] = grant_of(plan, step.id)
    written = [path for grant in grants.values() for path in grant.write_paths]
    for step in plan.steps.values():
        place, grant = f'{PLAN}, step "{step.id}"', grants.get(step.id)
        faults = [
            *_dangling(plan, step),
            *(f"validation_schema: {fault}" for fault in step.output_schema.faults()),
        ]
        if isinstance(step, AgentStep) and not faults:
            faults += rule_faults.faults(step)
        found.errors += [f"{place}, {fault}" for fault in faults]
        if faults or not grant:
            continue
        will_run = options.step in (None, step.id)
        with found.at(f"{place}, save_to"):
            _check_save_to(plan, step)
        if isinstance(step, ScriptedStep):
            with found.at(place):
                _check_script(plan, step)
        if isinstance(step, AgentStep):
            if not (step.description.strip() or step.items):
                found.errors.append(f'{place}: needs a "description", or one in planning/steps/{step.id}.md.')
            with found.at(f"{place}, for_each"):
                items = _check_for_each(plan, step, grant, written, read_items and will_run, options.stdin)
                if items is not None:
                    found.warnings += [*items.notices, *emptiness(step, items)]
                    found.checked[plan.group, step.id] = items
            is_piped = step.for_each and step.for_each.source == STDIN and not options.is_scored
            if is_piped and read_items and will_run and not options.stdin:
                found.unready.append(
                    f'Step "{step.id}" reads its items from standard input: `hardwon run < FILE`.'
                )
            found.warnings += [f"{place}, for_each: {doubt}" for doubt in _hidden_folder(plan, step)]
            with found.at(f"{place}, precedents"):
                _check_precedents(plan, step, grant)
        found.warnings += [f"{place}: {fault}" for fault in _knowledge_faults(plan, step, grant)]
        if will_run:
            with found.at(place):
                found.unready += _lacking(plan, step, grant, options)
    reached = plan.reached()
    for step_id in (step_id for step_id in plan.steps if step_id not in reached):
        found.warnings.append(f'{PLAN}, step "{step_id}": no step leads here, so it runs only with --step.')


def _knowledge_faults(plan: Plan, step: Step, grant: Grant) -> Iterator[str]:
    config = plan.configs[step.id]
    yield from shortfalls(grant, isinstance(step, AgentStep))
    if isinstance(step, AgentStep) and step.rules and grant.has_effects:
        yield "Its rules change the answer that is saved, not what the model has done with its tools by then."
    if config.learning_objective and "learnings" not in grant.curated:
        yield "Its learning_objective has no effect without learnings_access that can write."
    asks = config.knowledgebase_contribution or config.knowledgebase_write_method == "direct"
    writes = "knowledgebase" in grant.curated or "note_add" in grant.tools
    if (
        plan.workflow.settings.use_knowledgebase
        and not writes
        and (asks or "write" in config.knowledgebase_access)
    ):
        yield (
            "It will write no notes. That takes knowledgebase_access that can write, and either a"
            ' knowledgebase_contribution or, for an agent step, the knowledgebase_write_method "direct".'
        )


def _shared_by_groups(plan: Plan) -> list[str]:
    tables = filter(None, (plan.table(step.save_to) for step in plan.steps.values()))
    return [
        f'{TABLES}, table "{table.name}": the groups share its rows, so on equal keys the last group wins.'
        ' Set "per_group" to keep them apart.'
        for table in tables
        if not table.declared.per_group and table.declared.merge != "append" and "group" not in table.key
    ]


def _dangling(plan: Plan, step: Step) -> Iterator[str]:
    named = [("context_dependencies", name) for name in step.context_dependencies]
    leads = [("next_step_id", step.next_step_id)]
    if isinstance(step, RoutingStep):
        named.append(("source", step.source))
        leads += [("routes", name) for name in step.routes.values()] + [("default", step.default)]
    for field_name, name in [*named, *(lead for lead in leads if lead[1] != END)]:
        if name is not None and name not in plan.steps:
            yield f'{field_name}: the plan has no step "{name}".' + did_you_mean(name, plan.steps)


def _check_save_to(plan: Plan, step: Step) -> None:
    if not step.save_to:
        if isinstance(step, ScriptedStep) and step.save_as:
            raise InputError('is missing, and "save_as" needs it.')
        return
    if plan.saves_to_registry(step):
        if "write" not in registry_access_of(plan, step):
            raise InputError(
                'needs registry_access "write" or "read-write", and use_knowledgebase or a shared registry.'
            )
        return
    if "write" not in plan.configs[step.id].db_access:
        raise InputError('needs db_access "write" or "read-write".')
    for_each = isinstance(step, AgentStep) and step.for_each
    taken = {path.lower() for path in (TABLES, *map(copy_of, plan.workflow.tables))}
    if not plan.table(step.save_to) and not for_each and ("/" in step.save_to or "." in step.save_to):
        if not _DOCUMENT.fullmatch(step.save_to) or step.save_to.lower() in taken:
            raise InputError(
                f'"{step.save_to}" should be a declared table, or a document such as db/summary.json.'
            )
        return
    table = find_table(plan.workflow.tables, step.save_to)
    if not table.is_written_by(step.id):
        raise InputError(f'the step is not among the "writers" of "{table.name}" in {TABLES}.')
    if for_each and table.declared.merge == "replace":
        raise InputError(f'the merge rule "replace" of "{table.name}" does not go with for_each.')


def _check_script(plan: Plan, step: ScriptedStep) -> None:
    path = plan.workflow.root / step.script
    drafted = plan.workflow.snapshot.get(step.script)
    if drafted is None and not path.is_file():
        raise InputError(f"its script {step.script} is missing.")
    try:
        # Another interpreter may know syntax that this one does not.
        if plan.workflow.settings.python is None:
            ast.parse(path.read_bytes() if drafted is None else drafted)
    except (SyntaxError, ValueError) as error:
        raise InputError(f"{step.script} is not valid Python: {error}".replace("<unknown>, ", "")) from None


def _check_for_each(
    plan: Plan, step: AgentStep, grant: Grant, written: list[Path], read_items: bool, stdin: str | None
) -> Items | None:
    """Gives the items, if it has read them."""
    if not step.for_each:
        return None
    source = step.for_each.source
    matcher(step.for_each.where)
    if is_address(source):
        # A check makes no fetch. A variable that is not set is among what this machine lacks.
        environ = environment(plan.workflow.root)
        if not addresses.unset_variable(step.for_each, environ):
            addresses.Address.of(step.for_each, environ)
        return None
    if step.for_each.fetch:
        raise InputError('"fetch" goes only with a source that is an address.')
    if source in plan.steps:
        return None
    if (plan.table(source) or source.startswith("db/")) and "db" not in grant.stores:
        raise InputError(f'reading {source} needs db_access "read" or "read-write".')
    if plan.table(source):
        return None
    if source == STDIN:
        return keyed(plan, step, rows_piped_in(plan, step, stdin)) if read_items and stdin else None
    folder = Folder.of(plan, source)
    path = folder.path if folder else readable_path(plan, source)
    # What an earlier step writes need not be there, or be right, until that step has run.
    if (
        not read_items
        or any(map(path.is_relative_to, written))
        or source in (s.save_to for s in plan.steps.values())
    ):
        return None
    if not path.exists():
        hint = did_you_mean(source, [*plan.steps, *map(copy_of, plan.workflow.tables)])
        raise InputError(
            f'the source "{source}" is no file, folder, step or declared table.'
            + (hint if "mean" in hint else "")
        )
    items = keyed(
        plan, step, documents_in(plan, step, folder) if folder else rows_in_file(plan, step, path, source)
    )
    first, table = next(iter(items), None), plan.table(step.save_to)
    if first and step.rules:
        names = {name for item in items for name in item.fields}
        if unknown := list(rule_faults.unknown_fields(step, names)):
            raise InputError("\n".join(unknown))
    if first and table and step.output_schema.fields:
        for name in table.declared.key:
            if name not in first.fields and name not in step.output_schema.fields:
                raise InputError(
                    f'neither the items nor the answer have "{name}", the key of "{table.name}".'
                )
    return items


def _hidden_folder(plan: Plan, step: AgentStep) -> Iterator[str]:
    """People name a table after the folder that fills it."""
    source = step.for_each.source if step.for_each else ""
    if plan.table(source) and source not in (*AUTHORED, *STORES) and (plan.workflow.root / source).is_dir():
        yield f'"{source}" is read as the table. For the folder of that name, write "./{source}".'


def _check_precedents(plan: Plan, step: AgentStep, grant: Grant) -> None:
    if not step.precedents:
        return
    if not step.for_each:
        raise InputError('needs "for_each", because it is items that are matched.')
    find_table(plan.workflow.tables, step.precedents.table)
    if "db" not in grant.stores:
        raise InputError('needs db_access "read" or "read-write".')
    fields = step.output_schema.fields
    for name in step.precedents.answer:
        if fields and name not in fields:
            raise InputError(
                f'the answer field "{name}" is not in validation_schema.' + did_you_mean(name, fields)
            )
    if step.output_schema.definition.get("type") == "array":
        raise InputError("needs one object as the answer, not a list.")
    if step.precedents.reuse and grant.has_effects:
        raise InputError(
            'an item answered by "reuse" never reaches this step\'s tools, which have effects (shell, an MCP'
            ' server\'s, or write_file with write_paths). Set "reuse" to false, or give them to another step.'
        )


def _lacking(plan: Plan, step: Step, grant: Grant, options: Options) -> list[str]:
    environ = environment(plan.workflow.root)
    lacking: list[str] = []
    if isinstance(step, AgentStep) or grant.curated:
        model = options.model_for(plan.workflow.settings, plan.configs[step.id].model, environ)
        check_name(model)
        lacking += filter(None, [missing_setting(model, environ)])
    for_each = step.for_each if isinstance(step, AgentStep) and not options.is_scored else None
    if for_each and is_address(for_each.source) and (unset := addresses.unset_variable(for_each, environ)):
        lacking.append(f'The source of step "{step.id}": {unset}')
    for server in dict.fromkeys(name.partition(":")[0] for name in grant.tools if ":" in name):
        try:
            expanded(plan.workflow.settings.mcp_servers[server].model_dump(), environ)
        except InputError as error:
            lacking.append(f'The MCP server "{server}": {error}')
    if isinstance(step, ScriptedStep) or "shell" in grant.tools:
        python_of(plan.workflow)
        if plan.workflow.settings.sandbox == "on" and (problem := sandbox_problem()):
            lacking.append(
                f'Commands need a sandbox: {problem}. To do without, set "sandbox": "off" in workflow.json.'
            )
        for name in () if options.test else grant.secrets:
            if name not in environ:
                lacking.append(
                    f'Step "{step.id}" needs the secret {name}: set it in the environment or in .env.'
                )
    return lacking
