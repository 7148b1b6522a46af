"""Architecture: consolidates what has grown, puts stale knowledge up for review, and proposes redesigns."""

from collections.abc import Iterator
from typing import Any

from hardwon.errors import some
from hardwon.memory import brain, knowledge
from hardwon.memory.learnings import lessons
from hardwon.plan.workflow import fingerprint
from hardwon.pulse import evidence, shared_folders
from hardwon.pulse.findings import Due, Finding, Pass, Repair, Review, bullets, subject_in
from hardwon.text.wording import counted
from hardwon.upkeep import health

NAME = "architecture_review"
MOST_DEFERRALS = 2
_MOST_SUBJECTS = 10
# A description shorter than this has nothing to move, whatever sections it lacks.
_WORTH_LAYING_OUT = 2_000
_PROBLEMS = {
    "oversized": "it is over its size budget",
    "dated": "it has dated or incident text",
    "duplicated": "it repeats another step's text",
    "layout": "it lacks the usual sections",
    "stale": "it has gone stale",
    "defers_to_step": "it names a step as its authority",
    "unreadable": "it is not text",
    "repeated": "it repeats itself",
    "decided_twice": "it has a decision twice",
}


def due(current: Pass, forced: bool) -> Due:
    """A trigger that has been reviewed is left alone until its text changes. Counts its own deferrals."""
    memory = current.seen.setdefault(NAME, {})
    triggers, marks = _triggers(current)
    fresh = [name for name in triggers if forced or memory.get("marks", {}).get(name) != marks[name]]
    flagged = current.flagged()
    held = [name for name in fresh if name in flagged]
    scope = [name for name in fresh if name not in held]
    shared = {shared_folders.cause_of(one) for ones in triggers.values() for one in ones}
    cleared = {
        cause: "It was changed, and health no longer has this trigger."
        for cause in current.open_causes("health")
        if subject_in(cause) not in triggers
        or (brain.is_reference(subject_in(cause)) and cause not in shared)
    }
    focus = sorted({one["focus"] for name in scope or held for one in triggers[name]})
    deferred, memory["deferred"] = memory.get("deferred", 0), 0
    if held and not scope and deferred < MOST_DEFERRALS and not forced:
        memory["deferred"] = deferred + 1
        return Due("deferred", f"Plan Drift has flagged {some(held)}.", focus=focus)
    matter = {
        "scope": scope[:_MOST_SUBJECTS],
        "held": held,
        "later": scope[_MOST_SUBJECTS:],
        "cleared": cleared,
    }
    if fresh or cleared or forced:
        if fresh:
            why = f"Health triggers in {some(fresh)}."
        elif cleared:
            why = "A trigger is gone."
        else:
            why = "It was asked for."
        return Due("due", why, matter | {"triggers": triggers, "marks": marks, "forced": forced}, focus)
    return Due(
        "quiet",
        f"Nothing has changed since the review of {counted(len(triggers), 'subject')} with triggers."
        if triggers
        else "Health has no trigger.",
    )


def review(current: Pass, due: Due) -> Review:
    from hardwon.pulse.asking import Reviewer

    matter, reviewer = due.matter, Reviewer(current, NAME, "design")
    triggers = {name: matter["triggers"][name] for name in matter["scope"]}
    own = [name for name in triggers if not brain.is_reference(name)]
    findings = [finding for name in own for finding in _findings(current, name, triggers[name])]
    shared = [
        finding
        for name in triggers
        if name not in own
        for finding in shared_folders.findings(current, name, triggers[name], matter["forced"])
    ]
    seen = bullets(
        f"{one['subject']}: {one['kind']}: {one['detail']}" for ones in triggers.values() for one in ones[:10]
    )
    summary = (
        f"Triggers in {counted(len(triggers), 'subject')}. Calling for action: {len(findings + shared)}."
    )
    if (findings or matter["forced"]) and reviewer.weighs_evidence:
        draft = knowledge.Draft(current.ledger.root)
        files = {name: knowledge.readable(draft, name) for name in own if "/" in name}
        steps = [name for name in (own or current.plan.steps) if name not in matter["held"]]
        answer = reviewer.ask({"Health": seen, **evidence.steps(current, steps), **files}, findings)
        summary, findings = answer.summary, answer.findings
    lines = [f"Focus: {', '.join(due.focus) or 'none'}. {summary}"]
    if matter["held"]:
        lines.append(f"It kept away from {some(matter['held'])}, which Plan Drift has flagged.")
    if matter["later"]:
        lines.append(
            f"{counted(len(matter['later']), 'more subject waits', 'more subjects wait')} for the next pass."
        )
    earlier = current.seen[NAME].get("marks", {})
    marks = {
        name: mark for name, mark in matter["marks"].items() if name in triggers or earlier.get(name) == mark
    }
    return Review(
        "\n".join(lines), seen, {"marks": marks}, findings + shared, matter["cleared"], reviewer.fault
    )


def _triggers(current: Pass) -> tuple[dict[str, list[dict[str, Any]]], dict[str, str]]:
    """By subject, the gravest first, with a mark of the state that each is in."""
    with current.ledger.database.read() as connection:
        found = health.of_workspace(connection, current.workflow)["triggers"]
    triggers: dict[str, list[dict[str, Any]]] = {}
    for trigger in sorted(found, key=lambda one: list(_PROBLEMS).index(one["kind"])):
        triggers.setdefault(trigger["subject"], []).append(trigger)
    texts = health.descriptions(current.workflow)
    marks = {
        name: fingerprint([texts[name], sorted({one["kind"] for one in ones})] if name in texts else ones)
        for name, ones in triggers.items()
    }
    for name in filter(brain.is_reference, triggers):
        marks[name] += shared_folders.mark(current, name)
    return triggers, marks


def _findings(current: Pass, subject: str, triggers: list[dict[str, Any]]) -> Iterator[Finding]:
    kinds = list(dict.fromkeys(one["kind"] for one in triggers))
    details, cause = bullets(one["detail"] for one in triggers[:10]), f"health:{subject}:"
    if subject in current.plan.steps:
        is_long = len(current.plan.steps[subject].description) >= _WORTH_LAYING_OUT
        if kinds != ["layout"] or (is_long and subject not in current.seen.get("consolidated", {})):
            problem = f"Its description needs consolidating: {'; '.join(map(_PROBLEMS.__getitem__, kinds))}."
            yield Finding(
                subject, problem, details, cause, by_code=True, repair=Repair("consolidate", subject)
            )
        return
    if "stale" in kinds and subject.startswith("learnings/"):
        kinds.remove("stale")
        with current.ledger.database.read() as connection:
            learned = lessons(connection, current.ledger.root, learned_only=True)
        for lesson in (one for one in learned if one["stale"] and one["path"] == subject):
            repair, text = Repair("forget", subject, replaces=lesson["text"]), lesson["text"]
            seen = f"It was last confirmed on {lesson['confirmed'][:10]}."
            yield Finding(
                subject,
                f'The lesson "{text:.200}" is stale.',
                seen,
                cause + fingerprint(text),
                True,
                repair=repair,
            )
    if kinds:
        problem = f"It needs a look: {'; '.join(map(_PROBLEMS.__getitem__, kinds))}."
        yield Finding(
            subject,
            problem,
            details,
            cause,
            by_code=True,
            question=f"{subject}: {problem}\nShould this be pursued?",
        )
