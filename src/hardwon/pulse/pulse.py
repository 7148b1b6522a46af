"""`Workspace.pulse`: runs a pass, and reads and answers what passes have found."""

from collections.abc import Callable, Sequence
from typing import Any

from hardwon.errors import HardwonError, InputError, did_you_mean
from hardwon.ledger.ledger import Ledger
from hardwon.ledger.schema import REVIEWERS
from hardwon.llm.names import check_name
from hardwon.pulse import metrics, records


class Pulse:
    """Lists are newest first."""

    def __init__(self, ledger: Ledger, engine: Callable[..., Any], catch_up: Callable[[], None]) -> None:
        self._ledger, self._engine, self._catch_up = ledger, engine, catch_up

    def run(self, *, model: str | None = None, reviewers: Sequence[str] = ()) -> dict[str, Any]:
        """One pass. The `reviewers` named run whether or not they are due."""
        from hardwon.pulse.passes import run_pass

        forced = [name if name in REVIEWERS else f"{name}_review" for name in reviewers]
        for name in set(forced) - {*REVIEWERS}:
            raise InputError(f'There is no reviewer "{name}".' + did_you_mean(name, REVIEWERS))
        if model:
            check_name(model)
        self._catch_up()
        told: dict[str, Any] | None = self._engine(run_pass, model, forced)
        if told is None:
            raise HardwonError("The pass was killed. The next one takes up what it left.")
        return told

    def gate(self) -> list[dict[str, Any]]:
        """Which reviewers are due, and why."""
        from hardwon.pulse.passes import gate

        self._catch_up()
        return gate(self._ledger)

    def reviews(self, limit: int | None = None) -> list[dict[str, Any]]:
        with self._ledger.database.read() as connection:
            return records.reviews(connection, limit)

    def issues(self, status: str | None = None) -> list[dict[str, Any]]:
        with self._ledger.database.read() as connection:
            return records.issues(connection, status)

    def decisions(self, status: str | None = None) -> list[dict[str, Any]]:
        with self._ledger.database.read() as connection:
            return records.decisions(connection, status)

    def metrics(self, limit: int | None = None) -> list[dict[str, Any]]:
        with self._ledger.database.read() as connection:
            return metrics.over_time(connection, limit)

    def decide(self, decision: str, answer: str) -> dict[str, Any]:
        """A rejection closes the issue. An approved diff is applied at the start of the next pass."""
        with self._ledger.database.write() as connection:
            return records.decide(connection, decision, answer)

    def close(self, issue: str, action: str) -> dict[str, Any]:
        """Close an issue that you have dealt with yourself."""
        if not action.strip():
            raise InputError("Say what was done about it.")
        issue = issue.strip().upper()
        with self._ledger.database.write() as connection:
            if all(one["id"] != issue for one in records.issues(connection, "open")):
                raise InputError(f'No issue "{issue}" is open. `hardwon pulse issues` lists them.')
            records.close(connection, issue, action.strip())
            return next(one for one in records.issues(connection, "closed") if one["id"] == issue)

    def waiting(self) -> list[dict[str, Any]]:
        """The pending decisions, oldest first, as the inbox shows them."""
        return [
            {
                "id": one["id"],
                "kind": "decision",
                **dict.fromkeys(["step", "run_id", "group"]),
                "issue_id": one["issue_id"],
                "question": one["question"],
                "options": [option["id"] for option in one["options"]],
                "asked": one["created_at"],
                "files": records.files_of(one),
            }
            for one in reversed(self.decisions("pending"))
        ]
