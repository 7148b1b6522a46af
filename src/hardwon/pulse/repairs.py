"""Makes a repair that is safe and passes its test, asks about any other, and applies what was approved."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import sqlalchemy as sa

from hardwon.authoring.consolidate import Consolidation
from hardwon.errors import ConflictError, HaltError, HardwonError, InputError, StepError, some
from hardwon.inbox import decisions, proposals
from hardwon.ledger import runs, shared
from hardwon.ledger.change import Author
from hardwon.ledger.history import file_diffs
from hardwon.ledger.schema import now, units
from hardwon.ledger.undo import changes_of_run
from hardwon.memory.notes import refresh_index
from hardwon.pulse import records, shared_folders
from hardwon.pulse.edits import Drafted, Edit, drafted, worked_out
from hardwon.pulse.findings import Finding, Pass, Repair, Try, bullets
from hardwon.pulse.records import Question
from hardwon.pulse.rejected import made_up_values
from hardwon.run import trial
from hardwon.run.exchanges import exchanges_in
from hardwon.scoring import gate
from hardwon.upkeep import brain_folders, health
from hardwon.upkeep.brain_curation import Curation
from hardwon.upkeep.measures import Trigger

ACTOR = "pulse"
_MOST_TRIES = 3


@dataclass(frozen=True)
class Outcome:
    """The `action` that closes an issue, a `question` for the owner, or a `remark` on why it stays open."""

    action: str = ""
    question: Question | None = None
    remark: str = ""
    # What a reviewer is told of a repair that another might better.
    feedback: str = ""


def attempt(current: Pass, finding: Finding, issue: dict[str, Any]) -> Outcome:
    """Tries the finding's repair and, while the tests fail, those that its reviewer thinks of next."""
    tries: list[Try] = []
    question, remarks = Question(finding.question) if finding.question else None, []
    repair = finding.repair
    while len(tries) < _MOST_TRIES:
        try:
            if not repair and finding.rethink and finding.reproduce:
                repair = finding.rethink(finding, tries)
        except (StepError, HaltError) as error:
            remarks.append(f"No further repair was thought of. {error}")
        if not repair or repair in (one.repair for one in tries):
            break
        outcome = _tried(current, finding, repair, issue)
        if outcome.action:
            return outcome
        question = outcome.question or question
        remarks.append(outcome.remark)
        if not outcome.feedback:
            break
        tries.append(Try(repair, outcome.feedback))
        repair = None
    return Outcome(question=question, remark="\n".join(filter(None, remarks)))


def _tried(current: Pass, finding: Finding, repair: Repair, issue: dict[str, Any]) -> Outcome:
    try:
        # The owner may have edited the plan while a model was at work.
        current.reload()
        if repair.kind == "consolidate":
            return _consolidate(current, repair)
        if repair.kind == "curate":
            return _curate(current, repair.subject)
        reason = f"Pulse repaired {issue['id']}: {finding.problem}\n\n{finding.evidence}"
        edit = worked_out(current, repair, reason)
        draft = drafted(current, edit)
        if not draft.files:
            raise InputError("It changes nothing.")
        edit.doubts += draft.widenings + _untried(current, finding)
        if f"Added {_what(repair)}" in issue["action_taken"] + issue["evidence"]:
            edit.doubts.append("Pulse made this repair before, and it was taken out.")
        if edit.doubts:
            return Outcome(question=_question(finding.problem, edit, draft))
        return _tested(current, finding, edit, draft, issue["id"])
    except (InputError, ConflictError) as error:
        return Outcome(remark=f"A repair ({repair.kind}) was not made: {error}", feedback=str(error))


def intent(current: Pass, repair: Repair) -> dict[str, Any]:
    """What `recovered` needs, should the pass die in a repair that cannot commit with Pulse's tables."""
    mark = shared_folders.mark(current, repair.subject) if repair.kind == "curate" else None
    return {"repair": asdict(repair), "earlier": _changes_by(current, current.id, repair), "mark": mark}


def recovered(current: Pass, killed: str, intended: dict[str, Any]) -> str:
    """The action of a repair that a killed pass had committed, or "" if it had not."""
    repair = Repair(**intended["repair"])
    made = sorted({*_changes_by(current, killed, repair)} - {*intended["earlier"]})
    if not made:
        return ""
    _changed(current, repair)
    if repair.kind == "curate":
        current.seen.setdefault("curated", {})[repair.subject] = [intended["mark"]]
        return _curated(repair.subject, made)
    done = "Consolidated the description" if repair.kind == "consolidate" else f"Added {_what(repair)}"
    return f"{done}, as change {made[0]}. Its log entry says how it was tested."


def apply_approved(current: Pass, decision: dict[str, Any], edit: Edit) -> Outcome:
    """Its diff is scored, and applied in the transaction that closes its issue, or asked about again."""
    issue_id, repair, problem = (
        decision["issue_id"],
        Repair(**edit.repair),
        decision["question"].split("\n")[0],
    )
    again = "What you approved was worked out from files that have changed since. "
    try:
        current.reload()
        draft = drafted(current, edit)
        if draft.base == edit.base:
            verdict = (
                None
                if edit.is_scored
                else gate.judge(current.ledger, current.workflow, draft.snapshot, current.options)
            )
            if verdict and not verdict.may_apply:
                doubted = replace(edit, doubts=[*edit.doubts, verdict.told], is_scored=True)
                return _asked_again(current, issue_id, _question(problem, doubted, draft), verdict.told)
            score = f" {verdict.told}" if verdict else ""
            reason = f"{edit.reason}\n\nApproved by the owner ({decision['id']}).{score}"
            with current.ledger.change(_author(current, edit), reason) as change:
                if issue_id not in records.open_ids(change.connection):
                    return Outcome(remark="It was closed meanwhile, so nothing was applied.")
                proposals.apply_files(change, draft.files)
                change.record()
                action = f"Applied the approved diff of {decision['id']}, as change {change.id}.{score}"
                decisions.close_issue(change.connection, issue_id, action, applied=decision["id"])
            _changed(current, repair)
            return Outcome(action)
        if repair.kind == "consolidate":
            outcome = _consolidate(current, repair, untested=True)
        else:
            edit = worked_out(current, repair, edit.reason)
            draft = drafted(current, edit)
            edit.doubts += draft.widenings
            outcome = Outcome(question=_question(problem, edit, draft))
        if not outcome.question or not outcome.question.files:
            raise InputError(outcome.remark or "It would now change nothing.")
        question = replace(outcome.question, text=again + outcome.question.text.removeprefix(again))
    except (InputError, ConflictError) as error:
        question = Question(f"{again}It no longer fits: {error}\nShould the issue stay open?")
    return _asked_again(current, issue_id, question, again.strip())


def _asked_again(current: Pass, issue_id: str, question: Question, why: str) -> Outcome:
    with current.ledger.database.write() as connection:
        records.ask(connection, issue_id, question)
    return Outcome(question=question, remark=f"It was not applied, and you are asked again. {why}")


def _changes_by(current: Pass, pass_id: str, repair: Repair) -> list[int]:
    ledger = current.ledger
    if repair.kind == "curate":
        root = health.brain_of(current.workflow).brain
        if not (root and root.is_dir()):
            return []
        ledger = shared.ledger_at(root)
    # Under the lock, which first puts in place any files that the kill left.
    with ledger.rehearsal(Author(ACTOR)) as change:
        return changes_of_run(change.connection, pass_id)


def _untried(current: Pass, finding: Finding) -> list[str]:
    """Why no test may settle it."""
    if finding.subject in current.flagged():
        return ["Plan Drift has flagged this step."]
    if finding.reproduce is None:
        return ["No failure can be reproduced, so a test cannot show that it helps."]
    options = replace(current.options, **finding.reproduce)
    return trial.obstacles(
        current.ledger, options.plans(current.workflow)[options.groups[0]], finding.subject
    )


def _tested(current: Pass, finding: Finding, edit: Edit, draft: Drafted, issue_id: str) -> Outcome:
    options = replace(current.options, step=finding.subject, **(finding.reproduce or {}))
    tried, repair = trial.run(current.ledger, draft.snapshot, options), Repair(**edit.repair)
    outcomes = trial.outcomes_of_items(current.ledger, tried).values()
    exchanges = exchanges_in(current.ledger, runs.read(current.ledger, tried.run_id), outcomes)
    not_kept = f"Tried {_what(repair)}, and did not keep it."

    def asked(doubt: str, feedback: str = "") -> Outcome:
        edit.doubts.append(doubt)
        return Outcome(question=_question(finding.problem, edit, draft), feedback=feedback)

    # A step may have come through by being shown its mistake, as it would have without the repair.
    if tried.status != "completed" or tried.needed_retries:
        why = tried.error or "It needed retries."
        shown = next((str(one) for one in exchanges if one.verdict), why)
        can_improve = not tried.is_halted and tried.status in ("completed", "failed")
        return Outcome(
            remark=f"{not_kept} The test {tried.run_id}: {why}", feedback=shown if can_improve else ""
        )
    if not tried.model_calls:
        return asked("The step cannot be tested, because it has no items.")
    if options.first_items and not _answered_any(current, tried.run_id, options.first_items):
        return asked("The items that failed are no longer there to test it on.")
    verdict = gate.judge(current.ledger, current.workflow, draft.snapshot, options)
    assert verdict
    edit.is_scored = True
    if verdict.status == "refused":
        return Outcome(remark=f"{not_kept} {verdict.told}", feedback=verdict.told)
    if not verdict.may_apply:
        return asked(verdict.told)
    if verdict.status == gate.FORM_ONLY:
        schema = current.plan.steps[finding.subject].output_schema
        if doubt := next(made_up_values(schema, finding.rejected, exchanges), None):
            return asked(doubt, feedback=doubt)
    with current.ledger.change(_author(current, edit), f"{edit.reason}\n\n{verdict.told}") as change:
        proposals.apply_files(change, draft.files)
        change.record()
        action = f"Added {_what(repair)} ({', '.join(draft.files)}), as change {change.id}. {verdict.told}"
        decisions.close_issue(change.connection, issue_id, action)
    _changed(current, repair)
    return Outcome(action)


def _answered_any(current: Pass, run_id: str, items: Sequence[str]) -> bool:
    answered = (
        sa.select(units.c.id).filter_by(run=run_id).where(units.c.item.in_(items), units.c.attempts > 0)
    )
    with current.ledger.database.read() as connection:
        return connection.execute(answered).first() is not None


def _what(repair: Repair) -> str:
    return f'the {repair.kind} "{repair.text}"'


def _curated(subject: str, changes: Sequence[int]) -> str:
    return f"Curated {subject}, as Brain's change {' and '.join(map(str, changes))}." if changes else ""


def _consolidate(current: Pass, repair: Repair, untested: bool = False) -> Outcome:
    consolidation = Consolidation(current.ledger, repair.subject, current.options)
    told, moves = consolidation.run(dry_run=untested, again=False), consolidation.moves
    if told["status"] == "applied":
        _changed(current, repair)
        sizes = f"from {told['sizes']['before']:,} to {told['sizes']['after']:,} characters"
        return Outcome(
            f"Consolidated the description {sizes}, as change {told['change']}."
            f" No rule is lost. {told['score']}"
        )
    if told["status"] not in ("proposed", "preview") or not moves.moved or consolidation.faults:
        why = " ".join(told["why"]) or "Nothing in it can be moved safely."
        return Outcome(remark=f"Consolidation is {told['status']}. {why}")
    edit = Edit(asdict(repair), consolidation.reason, {"description": moves.description}, {}, moves.created)
    edit.doubts += told["why"]
    problem = f'The description of "{repair.subject}" can be consolidated with no rule lost.'
    return Outcome(question=_question(problem, edit, drafted(current, edit)))


def _curate(current: Pass, subject: str) -> Outcome:
    root, folder = health.brain_of(current.workflow).brain, brain_folders.folder_named(subject)
    if root is None:
        raise InputError("This workflow no longer has access to Brain.")

    def curable() -> list[Trigger]:
        found = brain_folders.triggers(root, folder)
        return [one for one in found if one.subject == subject and one.kind in brain_folders.CURABLE]

    marks = [shared_folders.mark(current, subject)]
    curation = Curation(current.ledger, root, Author(ACTOR, current.id), current.options)
    told = curation.of_folder(folder, curable())
    if told["status"] == "failed":
        raise HardwonError(f"{subject}: {told['why'][0]}")
    # Neither what it has left, nor what the owner's undo brings back, is curated again.
    current.seen.setdefault("curated", {})[subject] = [*marks, shared_folders.mark(current, subject)]
    made = _curated(subject, told["changes"])
    if not curable():
        return Outcome(made or "Its triggers are gone.")
    why = (
        f"A regrouping was rejected: {some(told['why'], 3, ' ')}" if told["why"] else "It is still too large."
    )
    return Outcome(remark=f"{made} {why}".strip())


def _question(problem: str, edit: Edit, draft: Drafted) -> Question:
    text = f"{problem}\nApply this diff? Pulse did not apply it by itself:\n{bullets(edit.doubts)}"
    return Question(text, asdict(replace(edit, base=draft.base)), file_diffs(draft.files))


def _author(current: Pass, edit: Edit) -> Author:
    return Author(ACTOR, current.id, edit.step if edit.step in current.plan.steps else None)


def _changed(current: Pass, repair: Repair) -> None:
    refresh_index(current.ledger)
    current.reload()
    if repair.kind == "consolidate":
        current.consolidated += 1
        current.seen.setdefault("consolidated", {})[repair.subject] = now()
