"""The tools that measure, consolidate and try the workflow."""

from hardwon.authoring.check import check
from hardwon.authoring.consolidate import Consolidation
from hardwon.authoring.looking import account
from hardwon.builder.turn import Outcome, Tool, Turn, changed
from hardwon.builder.untried import require_triable
from hardwon.errors import InputError
from hardwon.ledger import runs
from hardwon.plan.options import Options
from hardwon.plan.workflow import load
from hardwon.run import trial
from hardwon.run.check import require_sound
from hardwon.text.formats import Text
from hardwon.text.wording import counted
from hardwon.upkeep import health


class Health(Tool):
    """The workflow's faults and warnings, and the descriptions, notes and lessons that need tidying."""

    name = "health"

    def run(self, turn: Turn) -> Outcome:
        found = check(turn.root, Options())
        with turn.ledger.database.read() as connection:
            measured = health.of_workspace(connection, load(turn.root))
        lines = [
            *(f"Fault: {text}" for text in found.errors),
            *(f"Warning: {text}" for text in found.warnings + found.unready),
            *(f"{one['subject']}: {one['kind']}: {one['detail']}" for one in measured["triggers"]),
        ]
        sizes = f"Descriptions: {measured['total']:,} characters, the largest {measured['largest']:,}."
        count = f"{counted(len(lines), 'thing')} to look at" if lines else "nothing wrong"
        return Outcome(f"Checked the workflow's health, and found {count}.", "\n".join([*lines, sizes]))


class Consolidate(Tool):
    """Move a long description's techniques, facts and history to where they belong. It is applied only if no
    rule is lost and a test run passes."""

    name = "consolidate"
    step: Text

    def run(self, turn: Turn) -> Outcome:
        if turn.plan.held():
            raise InputError(
                f"Consolidating would spoil proposal {turn.plan.proposal}. Let the owner answer first."
            )
        consolidation = Consolidation(turn.ledger, self.step, Options(turn=turn.id), turn.stop)
        done = consolidation.run(dry_run=False, again=True)
        if done["status"] == "rejected":
            raise InputError(" ".join([f'Step "{self.step}" stays as it is.', *done["why"]]))
        done["proposal"] = done["proposal"] if done["status"] == "proposed" else None
        return changed(done, "Consolidated", "consolidate", f'the step "{self.step}"', done["why"])


class TestRun(Tool):
    """Try the workflow, or one step, on three items. It saves nothing, and scripts get no network."""

    name = "test_run"
    step: str | None = None
    group: str | None = None

    def run(self, turn: Turn) -> Outcome:
        require_triable(turn.plan)
        workflow = turn.plan.workflow()
        groups = workflow.groups([self.group] if self.group else [])[:1]
        options = Options(groups, self.step or None, test=True, turn=turn.id)
        require_sound(turn.root, workflow.snapshot, options, warn=False)
        tried = trial.run(turn.ledger, workflow.snapshot, options)
        ending = {"completed": "passed", "waiting": "got as far as a question for a person"}
        if tried.status == "waiting":
            runs.cancel(turn.ledger, tried.run_id)
        what = f'step "{self.step}"' if self.step else "the workflow"
        return Outcome(
            f"The test run of {what} {ending.get(tried.status, 'failed')} ({tried.run_id}).",
            account(turn.ledger, tried.summary),
        )
