"""`Workspace.pulse`: runs a pass, and reads and answers what passes have found."""

from collections.abc import Sequence
from typing import Any

from hardwon.errors import InputError, did_you_mean
from hardwon.inbox import decisions
from hardwon.ledger.schema import REVIEWERS
from hardwon.models.names import check_name
from hardwon.pulse import metrics, records
from hardwon.run.catching_up import catch_up
from hardwon.run.launcher import Launcher


class Pulse:
    """Lists are newest first."""

    def __init__(self, launcher: Launcher) -> None:
        self._ledger, self._launcher = launcher.ledger, launcher

    def run(self, *, model: str | None = None, reviewers: Sequence[str] = ()) -> dict[str, Any]:
        """One pass. The `reviewers` named run whether or not they are due."""
        from hardwon.pulse.passes import run_pass

        forced = _named(reviewers)
        if model:
            check_name(model)
        catch_up(self._ledger)
        killed = "The pass was killed. The next one takes up what it left."
        return self._launcher.result_of(run_pass, model, forced, if_killed=killed)

    def gate(self, *, reviewers: Sequence[str] = ()) -> list[dict[str, Any]]:
        """Which reviewers are due, and why, in a pass that asks for these `reviewers`."""
        from hardwon.pulse.passes import gate

        forced = _named(reviewers)
        catch_up(self._ledger)
        return gate(self._ledger, forced)

    def reviews(self, limit: int | None = None) -> list[dict[str, Any]]:
        with self._ledger.database.read() as connection:
            return records.reviews(connection, limit)

    def issues(self, status: str | None = None) -> list[dict[str, Any]]:
        with self._ledger.database.read() as connection:
            return records.issues(connection, status)

    def decisions(self, status: str | None = None) -> list[dict[str, Any]]:
        with self._ledger.database.read() as connection:
            return records.decisions(connection, status)

    def find_decision(self, name: str) -> dict[str, Any] | None:
        """By its id, or by the id of the issue that waits on it."""
        with self._ledger.database.read() as connection:
            return decisions.find(connection, name)

    def metrics(self, limit: int | None = None) -> list[dict[str, Any]]:
        with self._ledger.database.read() as connection:
            return metrics.over_time(connection, limit)

    def decide(self, decision: str, answer: str) -> dict[str, Any]:
        """A rejection closes the issue. An approved diff is applied now, and "outcome" says how that went."""
        from hardwon.pulse.passes import apply_now

        done = decisions.answer(self._ledger, decision, answer).outcome
        if not decisions.waits_to_apply(done):
            return done | {"outcome": ""}
        catch_up(self._ledger)
        killed = "Applying it was cut short. `hardwon pulse run` takes it up."
        outcomes = self._launcher.result_of(apply_now, if_killed=killed)
        with self._ledger.database.read() as connection:
            done = decisions.find(connection, done["id"]) or done
            issue = records.find_issue(connection, done["issue_id"]) or {}
        later = "A pass of Pulse is under way, and applies it before it ends."
        outcome = outcomes.get(issue["id"]) or issue["action_taken"] or later
        return done | {"issue_status": issue["status"], "outcome": outcome}

    def close(self, issue: str, action: str) -> dict[str, Any]:
        """Close an issue that you have dealt with yourself."""
        if not action.strip():
            raise InputError("Say what was done about it.")
        with self._ledger.database.write() as connection:
            found = records.find_issue(connection, issue)
            if found is None:
                raise InputError(f'There is no issue "{issue}". `hardwon pulse issues` lists them.')
            if found["status"] != "open":
                raise InputError(f"{found['id']} is closed already: {found['action_taken']}")
            decisions.close_issue(connection, found["id"], action.strip())
            return records.find_issue(connection, found["id"]) or found

    def waiting(self) -> list[dict[str, Any]]:
        """The pending decisions, oldest first, as the inbox shows them."""
        with self._ledger.database.read() as connection:
            return [entry.as_json() for entry in decisions.waiting(connection)]


def _named(reviewers: Sequence[str]) -> list[str]:
    """Their full names. The ending "_review" may be left off."""
    given = [reviewers] if isinstance(reviewers, str) else reviewers
    for name in given:
        if name not in REVIEWERS and f"{name}_review" not in REVIEWERS:
            raise InputError(f'There is no reviewer "{name}".' + did_you_mean(name, REVIEWERS))
    return [name if name in REVIEWERS else f"{name}_review" for name in given]
