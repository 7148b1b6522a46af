"""`hardwon score`: the step as it is, and any other candidates beside it, on the owner's confirmed rows."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import replace
from typing import Any, NamedTuple, TypedDict

from hardwon.errors import InputError, some
from hardwon.layout import PLAN
from hardwon.ledger import history, runs
from hardwon.ledger.ledger import Ledger
from hardwon.ledger.reviews import reviews
from hardwon.ledger.rows import to_json
from hardwon.plan.steps import AgentStep
from hardwon.plan.workflow import Plan, Snapshot, load
from hardwon.run import trial
from hardwon.run.check import require_sound
from hardwon.scoring.marking import Difference, Sheet, mark, sample
from hardwon.scoring.matching import WAYS, kind_of
from hardwon.sources.confirmed import Case, cases_of, steps_with_cases, table_of
from hardwon.text.reading import decode, parse_json

_FEWEST_NEIGHBOURS = 3


class Request(TypedDict):
    step: str | None
    models: list[str]
    # Each description's text, by the name of its candidate.
    descriptions: dict[str, str]
    # A change, to compare with how things were before it.
    before: str | None
    limit: int | None
    group: str | None
    variables: dict[str, Any]


class _Candidate(NamedTuple):
    name: str
    snapshot: Snapshot
    model: str | None = None


def score(ledger: Ledger, asked: Request) -> dict[str, Any]:
    workflow = load(ledger.root)
    options = trial.usual_options(ledger, workflow, asked["group"], asked["variables"])
    # All the candidates share the allowance of one run.
    options = replace(options, turn=f"{runs.SCORE}{runs.new_id()}")
    plan = options.plans(workflow)[options.groups[0]]
    step = _only_step(plan, asked["step"])
    candidates = list(_candidates(ledger, workflow.snapshot, step.id, asked))
    for one in candidates:
        require_sound(
            ledger.root,
            one.snapshot,
            replace(options, step=step.id, test=True, model=one.model),
            read_items=False,
            warn=False,
        )
    if obstacles := trial.obstacles(ledger, plan, step.id, has_items=True):
        raise InputError(" ".join([f'Step "{step.id}" cannot be scored.', *obstacles]))
    every, notices = _require_cases(ledger, plan, step)
    cases, sheets = sample(every, asked["limit"]), list[Sheet]()
    for one in candidates:
        sheets.append(mark(ledger, one.snapshot, replace(options, model=one.model), step, cases))
    told = [_told(one.name, sheet, sheets[0]) for one, sheet in zip(candidates, sheets, strict=True)]
    schema, judged = step.output_schema, dict.fromkeys(name for case in cases for name in case.truth)
    return {
        "step": step.id,
        "rows": len(cases),
        "candidates": told,
        "compared": {name: WAYS[kind_of(schema, schema.fields[name])] for name in judged},
        "suspects": list(_suspects(every, sheets)),
        "stopped": next((sheet.trial.error for sheet in sheets if sheet.trial.is_halted), None),
        "notices": [*notices, *_on_bias(ledger, plan, step, cases)],
    }


def _only_step(plan: Plan, step_id: str | None) -> AgentStep:
    steps = steps_with_cases(plan, step_id)
    if len(steps) > 1:
        raise InputError(f"Name the step to score: {some(step.id for step in steps)}.")
    return steps[0]


def _require_cases(ledger: Ledger, plan: Plan, step: AgentStep) -> tuple[list[Case], list[str]]:
    with ledger.database.read() as connection:
        cases, notices = cases_of(connection, plan, step)
    if not cases:
        table = table_of(plan, step)
        assert table
        cure = f"Confirm some with `hardwon db upsert {table.name} FILE --confirm`, or in `hardwon serve`."
        raise InputError(
            " ".join([f'Step "{step.id}" has no confirmed rows to be scored on.', *notices, cure])
        )
    return cases, notices


def _candidates(ledger: Ledger, files: Snapshot, step: str, asked: Request) -> Iterator[_Candidate]:
    yield _Candidate("current", files)
    for model in dict.fromkeys(asked["models"]):
        yield _Candidate(model, files, model)
    for name, text in asked["descriptions"].items():
        edited = deepcopy(files)
        edited.pop(f"planning/steps/{step}.md", None)
        next(one for one in edited[PLAN]["steps"] if one["id"] == step)["description"] = text
        yield _Candidate(name, edited)
    if asked["before"]:
        yield _Candidate(f"before change {asked['before']}", _as_before(ledger, files, asked["before"]))


def _as_before(ledger: Ledger, files: Snapshot, change: str) -> Snapshot:
    """The files that the change touched, as they were just before it."""
    earlier = dict(files)
    with ledger.database.read() as connection:
        number = history.entry(connection, change)["id"]
        paths = history.paths_of(connection, number)
        for path in paths:
            *_, edit = history.edits_since(connection, path, number)
            if edit.before is None:
                earlier.pop(path, None)
            else:
                text = decode(edit.before, path)
                earlier[path] = parse_json(text, path) if path.endswith(".json") else text
    if not paths:
        raise InputError(
            f"Change {number} edited no file. `hardwon log planning` lists the edits of the plan."
        )
    return earlier


def _told(name: str, sheet: Sheet, current: Sheet) -> dict[str, Any]:
    difference = Difference.between(current, sheet)
    within_chance = None if sheet is current else difference.is_within_chance
    return {"name": name, **sheet.figures(), **vars(difference), "within_chance": within_chance}


def _suspects(cases: Sequence[Case], sheets: Sequence[Sheet]) -> Iterator[dict[str, str]]:
    """Confirmed rows that look mislabelled. A row that has a reason is taken to be meant."""
    by_name, twins = {case.name: case for case in cases}, defaultdict[str, list[Case]](list)
    for case in cases:
        twins[case.likeness].append(case)
    for case in (case for case in cases if not case.reason):
        marks = [sheet.marks[case.item.key] for sheet in sheets if case.item.key in sheet.marks]
        if others := [one.name for one in twins[case.likeness] if _differ(one.truth, case.truth)]:
            yield {"key": case.name, "why": f"The same item has another confirmed answer in {some(others)}."}
        elif marks and marks[0].answer and marks[0].wrong_fields:
            said = {name: marks[0].answer.get(name) for name in sorted(marks[0].wrong_fields)}
            near = [by_name[name].truth for name in marks[0].examples if name in by_name]
            is_unanimous = all(one.answer and not _differ(said, one.answer) for one in marks)
            is_backed = len(near) >= _FEWEST_NEIGHBOURS and all(
                said.keys() <= one.keys() and not _differ(said, one) for one in near
            )
            if is_unanimous and is_backed:
                yield {
                    "key": case.name,
                    "why": f"The model and its {len(near)} nearest confirmed rows say {to_json(said):.200}.",
                }
            elif is_unanimous and not near and len(marks) > 1:
                yield {"key": case.name, "why": f"Every candidate says {to_json(said):.200}."}


def _differ(one: dict[str, Any], other: dict[str, Any]) -> bool:
    return any(to_json(value) != to_json(other[name]) for name, value in one.items() if name in other)


def _on_bias(ledger: Ledger, plan: Plan, step: AgentStep, cases: Sequence[Case]) -> Iterator[str]:
    table, keys = table_of(plan, step), {case.item.key for case in cases}
    assert table
    with ledger.database.read() as connection:
        corrected = sum(1 for one in reviews(connection, table.name) if one.key in keys and one.corrected)
    if corrected:
        yield (
            f"{corrected:,} of these rows {'is a correction' if corrected == 1 else 'are corrections'}."
            " If you reviewed only rows that looked wrong,"
            " new items will do better than this. `hardwon accuracy` goes by spot checks."
        )
    if step.rules:
        yield "Rules that were learned from these rows do a little better on them than on new items."
