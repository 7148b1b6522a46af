"""What went wrong in recent runs, by root cause: failures, retries, costs and guides left unread."""

import re
import statistics
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import sqlalchemy as sa

from hardwon.agent.task import Run
from hardwon.errors import HardwonError, some
from hardwon.guard import nofollow
from hardwon.ledger.runs import IS_NO_ASK
from hardwon.ledger.runs import read as read_run
from hardwon.ledger.schema import calls, runs, units
from hardwon.plan.workflow import fingerprint
from hardwon.pulse.findings import Finding, Pass
from hardwon.run.choosing import TEST_ITEMS
from hardwon.run.exchanges import exchanges_in
from hardwon.tables.declarations import item_name
from hardwon.text.demands import BUT
from hardwon.text.reading import decode, parse_json

_TIMES_THE_USUAL_COST, _FEWEST_TO_COMPARE, _LEAST_TOKENS = 2, 3, 1000
_RETRIED_SHARE, _MOST_LOGS_READ, _MOST_CAUSES_A_STEP = 0.2, 20, 3
_PARTICULARS = re.compile(r"'[^']*'|\"[^\"]*\"|\{.*\}|\[.*\]|\d+(?:\.\d+)?")


def rejections(connection: sa.Connection, current: Pass, recent: Sequence[sa.Row[Any]]) -> list[Finding]:
    """Failures that have not passed since, and steps in which retries are a habit."""
    columns = (column for column in units.c if column.name != "output")
    query = sa.select(*columns).where(
        units.c.run.in_([run.id for run in recent]), units.c.step.in_(current.plan.steps)
    )
    latest = {(u.group_name, u.step, u.item): u for u in connection.execute(query.order_by(units.c.id))}
    by_step: dict[str, list[Any]] = {}
    for unit in latest.values():
        by_step.setdefault(unit.step, []).append(unit)
    found = []
    for step, outcomes in by_step.items():
        failed = [unit for unit in outcomes if unit.status == "failed"]
        # A for_each fails because its items do.
        failed = [unit for unit in failed if unit.item] or failed
        tried = [unit for unit in outcomes if unit.attempts]
        retried = [unit for unit in tried if unit.status == "completed" and unit.attempts > 1]
        retried = retried[-_MOST_LOGS_READ:] if len(retried) >= _RETRIED_SHARE * len(tried) else []
        verdicts = [(unit, unit.details.get("verdict") or unit.error or "") for unit in failed]
        verdicts += [(unit, verdict) for unit in retried if (verdict := _first_verdict(current, unit))]
        causes: dict[str, list[tuple[Any, str]]] = {}
        for unit, verdict in verdicts:
            causes.setdefault(_gist(verdict), []).append((unit, verdict))
        commonest = sorted(causes.items(), key=lambda pair: -len(pair[1]))
        found += [_finding(current, step, *cause, recent) for cause in commonest[:_MOST_CAUSES_A_STEP]]
        if rarer := [f"{_last_line(alike[-1][1]):.300}" for _, alike in commonest[_MOST_CAUSES_A_STEP:]]:
            evidence = some(rarer, 20, "\n")
            found.append(
                Finding(step, "It has rarer faults too.", evidence, f"failure:{step}:", by_code=True)
            )
    return found


def passed_since(connection: sa.Connection, step: str, recent: Sequence[sa.Row[Any]]) -> str | None:
    """The latest of these runs in which the step was worked, if it had no failure there."""
    for run in reversed(recent):
        outcomes = connection.execute(
            sa.select(units.c.status, units.c.attempts).filter_by(run=run.id, step=step)
        ).all()
        if outcomes and any(one.attempts or one.status != "completed" for one in outcomes):
            return run.id if all(one.status == "completed" for one in outcomes) else None
    return None


def costs(connection: sa.Connection, current: Pass, recent: Sequence[sa.Row[Any]]) -> Iterator[Finding]:
    """Steps whose tokens for each answer have jumped. Their curators' calls count as theirs."""
    known = (
        sa.select(runs.c.id).filter_by(test=False).where(IS_NO_ASK).order_by(runs.c.started.desc()).limit(20)
    )
    tokens = sa.func.sum(calls.c.input_tokens + calls.c.output_tokens)
    query = sa.select(calls.c.step, calls.c.run, tokens, sa.func.count(calls.c.item.distinct()))
    query = query.where(calls.c.run.in_(list(connection.scalars(known)))).group_by(calls.c.step, calls.c.run)
    series: dict[str, list[tuple[str, float]]] = {}
    for step, run, spent, answers in connection.execute(query.order_by(sa.func.min(calls.c.id))):
        series.setdefault(step, []).extend([(run, float(spent) / answers)] if spent else [])
    for step, figures in series.items():
        if (
            step in current.plan.steps
            and len(figures) > _FEWEST_TO_COMPARE
            and figures[-1][0] in [r.id for r in recent]
        ):
            (run, last), usual = figures[-1], statistics.median(each for _, each in figures[:-1])
            if last > max(_LEAST_TOKENS, _TIMES_THE_USUAL_COST * usual):
                evidence = (
                    f"Run {run} took {last:,.0f} tokens an answer. The median before it was {usual:,.0f}."
                )
                yield Finding(
                    step, "An answer costs far more than it did.", evidence, f"cost:{step}:", by_code=True
                )


def _finding(
    current: Pass,
    step: str,
    gist: str,
    alike: list[tuple[Any, str]],
    recent: Sequence[sa.Row[Any]],
) -> Finding:
    failed = [pair for pair in alike if pair[0].status == "failed"]
    last, verdict = (failed or alike)[-1]
    items = [unit.item for unit, _ in reversed(alike) if unit.item and unit.group_name == last.group_name]
    in_runs = some(dict.fromkeys(unit.run for unit, _ in alike), 3)
    lines = [
        f"{len(failed)} failed and {len(alike) - len(failed)} needed retries, in {in_runs}.",
        *([f"Items: {some(map(item_name, items), 5)}."] if items else []),
        *dict.fromkeys(f"Verdict: {text:.1500}" for _, text in [(last, verdict), *alike[:2]]),
    ]
    latest = [
        unit for unit, _ in reversed(alike) if (unit.run, unit.group_name) == (last.run, last.group_name)
    ]
    rejected = exchanges_in(current.ledger, read_run(current.ledger, last.run), latest[:TEST_ITEMS])
    lines += map(str, rejected[:1])
    asked = next(run.options for run in recent if run.id == last.run)
    variables = {
        name: value for name, value in asked["variables"].items() if name in current.workflow.variable_names()
    }
    reproduce = {
        "groups": [last.group_name],
        "variables": current.options.variables | variables,
        "model": asked["model"] or current.model,
        "first_items": items[:TEST_ITEMS],
    }
    problem = f"It {'fails' if failed else 'needs retries'}: {_last_line(verdict):.300}"
    # Only a rejected answer can be met again by a test, and only in a group that is still there.
    can_meet = last.group_name in current.options.groups and (
        last.status == "completed" or "verdict" in last.details
    )
    cause = f"failure:{step}:{fingerprint(gist)}"
    return Finding(
        step,
        problem,
        "\n".join(lines),
        cause,
        by_code=True,
        reproduce=reproduce if can_meet else None,
        rejected=rejected,
    )


def _gist(verdict: str) -> str:
    """A verdict without what differs from one item to the next."""
    return _PARTICULARS.sub("", _last_line(verdict).partition(BUT)[0].split("; ")[0])[:200]


def _last_line(verdict: str) -> str:
    """A script's verdict ends in its traceback's point."""
    return verdict.strip().split("\n")[-1]


def _first_verdict(current: Pass, outcome: Any) -> str | None:
    """A unit that passed in the end keeps its rejections only in its logs, which may have been removed."""
    with suppress(OSError, HardwonError, KeyError):
        run = Run.of(current.ledger, read_run(current.ledger, outcome.run))
        task = run.task(outcome.group_name, outcome.step, outcome.visit).for_item(outcome.item)
        path = task.log_of(outcome.attempts - 1)
        verdict = str(parse_json(decode(nofollow.read_bytes(path, 2**26), path.name), path.name)["verdict"])
        return None if verdict == "interrupted" else verdict
    return None
