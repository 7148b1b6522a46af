"""Strategic: do the outcomes meet the soul's success criteria? It only proposes."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

from hardwon.errors import HardwonError
from hardwon.ledger import history
from hardwon.ledger.reviews import reviews
from hardwon.memory.soul import read_soul
from hardwon.plan.workflow import fingerprint
from hardwon.pulse import evidence
from hardwon.pulse.findings import Due, Finding, Pass, Review, bullets
from hardwon.run.summary import summary
from hardwon.tables import query
from hardwon.text.json_schema import text_of
from hardwon.text.markdown import blocks
from hardwon.text.wording import counted

NAME = "strategic_review"
RUNS_BETWEEN, DAYS_BETWEEN, REVIEWED_BETWEEN = 5, 7, 20
# With this many answers reviewed and this share of them corrected, a step is not doing its job.
_FEWEST_REVIEWED, _CORRECTED_SHARE = 10, 0.25
_MOST_CRITERIA_SINGLY = 4
_EXAMPLES = [
    (
        "Figures: 4 of 40 reviewed answers were corrected.\nCriterion: Eight in ten are right.",
        "Met: 36 of 40 were right.",
    ),
    (
        "Figures: 3 runs, 0 failed.\nCriterion: Customers reply within a day.",
        "Cannot be told: replies are not recorded.",
    ),
]


def due(current: Pass, forced: bool) -> Due:
    soul, seen = read_soul(current.ledger.root), {"ended": "", "change": 0, **current.seen.get(NAME, {})}
    if "Success Criteria" not in soul:
        return Due("quiet", "The soul has no success criteria to compare outcomes with.")
    with current.ledger.database.read() as connection:
        runs = evidence.runs_since(connection, "" if forced else seen["ended"])
        reviewed = reviews(connection, since=0 if forced else seen["change"])
        unread = reviews(connection, since=seen["change"]) if forced else reviewed
        newest = history.newest_change(connection)
    long_ago = (datetime.now(UTC) - timedelta(DAYS_BETWEEN)).isoformat()
    reasons = {
        "It was asked for.": forced,
        f"{len(runs)} runs have not been reviewed.": len(runs) >= RUNS_BETWEEN
        or (runs and runs[0].ended < long_ago),
        f"The owner has reviewed {counted(len(reviewed), 'answer')}.": len(reviewed) >= REVIEWED_BETWEEN,
        "The soul has changed.": runs and seen.get("soul", fingerprint(soul)) != fingerprint(soul),
    }
    after = {"ended": runs[-1].ended if runs else seen["ended"], "change": newest, "soul": fingerprint(soul)}
    matter = {
        "runs": runs[-evidence.MOST_RUNS :],
        "reviewed": reviewed,
        # Corrections that it has read already cannot show that a fault came back.
        "past": current.closed_causes().keys() - {f"outcome:{one.origin.get('step')}:" for one in unread},
        "criteria": soul["Success Criteria"],
        "seen": after,
    }
    why = next((text for text, holds in reasons.items() if holds), None)
    return (
        Due("due", why, matter)
        if why
        else Due("quiet", f"{len(runs)} of {RUNS_BETWEEN} runs since its last review.")
    )


def review(current: Pass, due: Due) -> Review:
    from hardwon.pulse.asking import Reviewer

    matter, reviewer = due.matter, Reviewer(current, NAME, "strategy")
    summaries = [summary(current.ledger, run.id) for run in matter["runs"]]
    corrected, total = evidence.tally(matter["reviewed"])
    figures = (
        f"{counted(len(summaries), 'run')}, {sum(told['status'] == 'failed' for told in summaries)} failed."
    )
    figures += (
        f" {corrected.total()} of {total.total()} reviewed answers were corrected."
        if total
        else " No answer was reviewed."
    )
    findings, cleared = [], {}
    for step, number in total.items():
        if number >= _FEWEST_REVIEWED and step in current.plan.steps:
            seen, cause = (
                f"{corrected[step]} of {number} reviewed answers were corrected.",
                f"outcome:{step}:",
            )
            if corrected[step] < _CORRECTED_SHARE * number:
                cleared[cause] = f"Pulse made no repair. The step now does better: {seen}"
            elif cause not in matter["past"]:
                question = (
                    f'"{step}" is often wrong: {seen}\nShould it get a stronger model or clearer rules?'
                )
                findings.append(
                    Finding(step, "Its answers often need correcting.", seen, cause, True, question=question)
                )
    runs = bullets(map(evidence.run_line, summaries))
    if not reviewer.weighs_evidence:
        criteria = [block.text for block in blocks(matter["criteria"]) if not block.level]
        asked = {
            one: f"Figures: {figures}\nCriterion: {one:.200}" for one in criteria[:_MOST_CRITERIA_SINGLY]
        }
        try:
            opinions = bullets(
                f"{one} {reviewer.sentence('verdict', asked[one], _EXAMPLES)}" for one in asked
            )
        except HardwonError as error:
            return Review(figures, f"{figures}\n{runs}", matter["seen"], findings, fault=str(error))
        told = f"{figures}\nThe embedded model's view of the first criteria, which is unreliable:\n{opinions}"
    else:
        with current.ledger.database.read() as connection:
            samples = {
                f"Oldest and newest rows of {name}": bullets(
                    dict.fromkeys(f"{row.data:.400}" for row in query.sample(connection, table))
                )
                for name, table in current.workflow.tables.items()
            }
        outline = bullets(
            f"{step.id}: {step.title} {text_of(step.description):.400}"
            for step in current.plan.steps.values()
        )
        sections = {
            "Runs": f"{figures}\n{runs}",
            "Corrections": evidence.corrections(matter["reviewed"]),
            "The plan": outline,
        }
        answer = reviewer.ask(sections | samples, findings)
        told, findings = answer.summary, [replace(one, reproduce=None) for one in answer.findings]
    return Review(told, f"{figures}\n{runs}", matter["seen"], findings, cleared, reviewer.fault)
