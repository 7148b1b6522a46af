"""Technical: why did steps fail, retry, cost too much or get corrected, and what repairs it?"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, Any

import sqlalchemy as sa

from hardwon.errors import some
from hardwon.ledger import history
from hardwon.ledger.reviews import reviews
from hardwon.plan.steps import AgentStep
from hardwon.pulse import evidence, troubles
from hardwon.pulse.findings import Due, Finding, Pass, Repair, Review, Try, bullets, subject_in
from hardwon.pulse.rejected import broken_rule
from hardwon.run.commit import UNFIT
from hardwon.run.summary import summary
from hardwon.text.wording import counted

if TYPE_CHECKING:
    from hardwon.pulse.asking import Reviewer

NAME = "technical_review"
_CORRECTIONS_TO_LOOK = 3
_EXAMPLES = [
    (
        'Item: {"text": "Due 3 May 2021"}\nAnswer: {"due": "3 May 2021"}\n'
        'Rejected: due must match the regular expression ^\\d{4}-\\d\\d-\\d\\d$, but it is "3 May 2021"',
        'Write due as year-month-day. For example, "9 June 2020" becomes "2020-06-09".',
    ),
    (
        'Item: {"text": "A big coat"}\nAnswer: {"size": "big"}\n'
        'Rejected: size must be one of "S", "L", but it is "big"\nThis rule did not help: Give a valid size.',
        'Turn the size into "S" for small or "L" for large. For example, "tiny" becomes "S".',
    ),
]


def due(current: Pass, forced: bool) -> Due:
    seen = {"ended": "", "change": 0, **current.seen.get(NAME, {})}
    with current.ledger.database.read() as connection:
        recent = evidence.runs_since(connection, "" if forced else seen["ended"])[-evidence.MOST_RUNS :]
        signals = _signals(connection, current, recent)
        reviewed = reviews(connection, since=seen["change"])
        newest, cleared = history.newest_change(connection), {}
        for cause in {*current.open_causes("failure"), *current.open_causes("cost")} - {
            one.cause for one in signals
        }:
            if subject_in(cause) not in current.plan.steps:
                cleared[cause] = "The step was removed."
            elif run := troubles.passed_since(connection, subject_in(cause), recent):
                cleared[cause] = f"Pulse made no repair. The step ran without this fault in run {run}."
    corrected, _ = evidence.tally(reviewed)
    hints = [
        Finding(
            step, "The owner corrects its answers.", f"{counted(number, 'correction')}.", f"corrected:{step}:"
        )
        for step, number in corrected.items()
        if number >= _CORRECTIONS_TO_LOOK and step in current.plan.steps
    ]
    matter = {
        "signals": signals,
        "hints": hints,
        "cleared": cleared,
        "reviewed": reviewed,
        "runs": recent[-3:],
    }
    matter["seen"] = {
        "ended": recent[-1].ended if recent else seen["ended"],
        "change": newest if hints else seen["change"],
    }
    if troubled := some(dict.fromkeys(one.subject for one in (*signals, *hints))):
        return Due(
            "due",
            f"Failures, retries, costs or corrections in {troubled}.",
            matter,
        )
    if cleared or forced:
        return Due(
            "due",
            "A step with an open issue has passed." if cleared else "It was asked for.",
            matter | {"forced": forced},
        )
    return Due("quiet", "No new run has had a failure, retries or a jump in cost.")


def review(current: Pass, due: Due) -> Review:
    from hardwon.pulse.asking import Reviewer

    matter, reviewer = due.matter, Reviewer(current, NAME, "technical")
    findings, hints = matter["signals"], matter["hints"]
    summaries = [summary(current.ledger, run.id) for run in matter["runs"]]
    runs = bullets(map(evidence.run_line, summaries))
    unopened = {
        f'Step "{step["id"]}" never opened {path}.'
        for told in summaries
        for step in told["steps"]
        for path in step["unopened"]
    }
    told = f"Code found {counted(len(findings), 'cause')} of trouble, and {len(matter['cleared'])} gone."
    if not reviewer.weighs_evidence:
        findings = [_with_a_rule(current, reviewer, finding) for finding in findings]
    elif findings or hints or matter["forced"]:
        steps = [one.subject for one in (*findings, *hints)] or list(current.plan.steps)
        sections = {
            "Runs": runs,
            "Unopened guides": bullets(sorted(unopened)),
            "Corrections": evidence.corrections(matter["reviewed"]),
        }
        answer = reviewer.ask(sections | evidence.steps(current, steps), findings, hints)
        told, findings = (
            answer.summary,
            [replace(one, rethink=reviewer.another_repair) if one.repair else one for one in answer.findings],
        )
    seen = bullets(
        [
            *(f"{one.subject}: {one.problem}\n{one.evidence}" for one in (*matter["signals"], *hints)),
            *sorted(unopened),
        ]
    )
    return Review(
        told, f"{runs}\n{seen}".strip(), matter["seen"], findings, matter["cleared"], reviewer.fault
    )


def _signals(connection: sa.Connection, current: Pass, runs: list[sa.Row[Any]]) -> list[Finding]:
    """A run from before an issue was closed cannot show that its fault came back."""

    @cache
    def found_after(time: str) -> dict[str, Finding]:
        later = [run for run in runs if run.ended > time]
        found = [
            *troubles.rejections(connection, current, later),
            *troubles.costs(connection, current, later),
        ]
        return {one.cause: one for one in found}

    closed = current.closed_causes()
    return [one for cause in found_after("") if (one := found_after(closed.get(cause, "")).get(cause))]


def _with_a_rule(current: Pass, reviewer: "Reviewer", finding: Finding) -> Finding:
    """First the demand that was missed, in code's words. If that is not enough, the model words a rule."""
    step = current.plan.steps[finding.subject]
    if not (finding.reproduce and isinstance(step, AgentStep)):
        return finding

    def worded(finding: Finding, tries: Sequence[Try]) -> Repair:
        lines = [str(finding.rejected[0]) if finding.rejected else finding.problem]
        for one in tries:
            lines.append(f"This rule did not help: {one.repair.text}")
            if one.result not in lines:
                lines.append(one.result)
        request = "\n".join(lines).replace(UNFIT, "")
        return Repair("rule", step.id, reviewer.sentence("rule", request, _EXAMPLES))

    rule = broken_rule(step.output_schema, finding.rejected)
    return replace(finding, repair=Repair("rule", step.id, rule) if rule else None, rethink=worded)
