"""The tools that measure, consolidate and try the workflow."""

from hardwon.agent.task import Options
from hardwon.authoring.check import check, require_sound
from hardwon.authoring.consolidate import Consolidation
from hardwon.builder.desk import Desk, Outcome, Tool, changed
from hardwon.builder.tools.reading import account
from hardwon.errors import InputError
from hardwon.ledger import runs
from hardwon.plan.workflow import load
from hardwon.run import trial
from hardwon.text.formats import Text
from hardwon.upkeep import health


class Health(Tool):
    """The workflow's faults and warnings, and the descriptions, notes and lessons that need tidying."""

    name = "health"

    def run(self, desk: Desk) -> Outcome:
        found = check(desk.root, Options())
        with desk.ledger.database.read() as connection:
            measured = health.of_workspace(connection, load(desk.root))
        lines = [
            *(f"Fault: {text}" for text in found.errors),
            *(f"Warning: {text}" for text in found.warnings + found.unready),
            *(f"{one['subject']}: {one['kind']}: {one['detail']}" for one in measured["triggers"]),
        ]
        sizes = f"Descriptions: {measured['total']:,} characters, the largest {measured['largest']:,}."
        count = f"{len(lines):,} thing{'s' * (len(lines) > 1)} to look at" if lines else "nothing wrong"
        return Outcome(f"Checked the workflow's health, and found {count}.", "\n".join([*lines, sizes]))


class Consolidate(Tool):
    """Move a long description's techniques, facts and history to where they belong. It is applied only if no
    rule is lost and a test run passes."""

    name = "consolidate"
    step: Text

    def run(self, desk: Desk) -> Outcome:
        if desk.plan.held():
            raise InputError(
                f"Consolidating would spoil proposal {desk.plan.proposal}. Let the owner answer first."
            )
        consolidation = Consolidation(desk.ledger, desk.drive, self.step, Options(turn=desk.turn))
        done = consolidation.run(dry_run=False, again=True)
        if done["status"] == "rejected":
            raise InputError(" ".join([f'Step "{self.step}" stays as it is.', *done["why"]]))
        done["proposal"] = done["proposal"] if done["status"] == "proposed" else None
        return changed(done, "Consolidated", "consolidate", f'the step "{self.step}"', done["why"])


class TestRun(Tool):
    """Try the workflow, or one step, in one group. It saves nothing, has no network or secrets, and takes
    three items of a for_each."""

    name = "test_run"
    step: str | None = None
    group: str | None = None

    def run(self, desk: Desk) -> Outcome:
        if desk.plan.held():
            raise InputError(
                f"The edits in proposal {desk.plan.proposal} cannot be tested before the owner's yes."
            )
        workflow = load(desk.root)
        groups = workflow.groups([self.group] if self.group else [])[:1]
        options = Options(groups, self.step or None, test=True, turn=desk.turn)
        require_sound(desk.root, workflow.snapshot, options, warn=False)
        told = trial.run(desk.ledger, desk.drive, workflow.snapshot, options)
        ending = {"completed": "passed", "waiting": "got as far as a question for a person"}
        if told["status"] == "waiting":
            runs.cancel(desk.ledger, told["run_id"])
        what = f'step "{self.step}"' if self.step else "the workflow"
        return Outcome(
            f"The test run of {what} {ending.get(told['status'], 'failed')} ({told['run_id']}).",
            account(desk, told),
        )
