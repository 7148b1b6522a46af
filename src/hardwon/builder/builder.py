"""`Workspace.builder`: takes a turn of the chat, and reads the turns so far."""

from typing import Any

from hardwon.builder import turns
from hardwon.errors import InputError
from hardwon.inbox import proposals
from hardwon.ledger.ledger import Ledger
from hardwon.models.names import check_name
from hardwon.run.catching_up import catch_up
from hardwon.run.launcher import Launcher

LONGEST_MESSAGE = 20_000


class Builder:
    """A turn's "status" is "running", "completed", "waiting", "failed" or "interrupted"."""

    def __init__(self, launcher: Launcher) -> None:
        self._ledger, self._launcher = launcher.ledger, launcher

    def say(self, message: str, *, model: str | None = None) -> dict[str, Any]:
        """One turn, which is given back even if it fails. Raises ConflictError while another is under way."""
        message = message.strip().encode(errors="replace").decode().replace("\0", "")
        if not message:
            raise InputError("Say what to build or change.")
        if len(message) > LONGEST_MESSAGE:
            raise InputError(
                f"A message may have {LONGEST_MESSAGE:,} characters. Save longer text in the workspace,"
                " and name its file."
            )
        if model:
            check_name(model)
        catch_up(self._ledger)
        with turns.begun(self._ledger, message) as (turn, holder):
            self._launcher.call(_take, turn, model, holder)
        return turns.read(self._ledger, turn=turn)[0]

    def history(self, limit: int | None = None) -> list[dict[str, Any]]:
        """The latest turns, oldest first. One that is under way has the actions made so far."""
        return turns.read(self._ledger, limit=limit)

    def clear(self) -> None:
        """Forget the chat. Its changes stay in history, and its proposals in the inbox."""
        turns.clear(self._ledger)

    def waiting(self, turn: str) -> list[dict[str, Any]]:
        """The turn's proposals that wait for an answer."""
        with self._ledger.database.read() as connection:
            return [one.as_json() for one in proposals.waiting(connection) if one.run_id == turn]


def _take(ledger: Ledger, turn: str, model: str | None, handed_by: str) -> None:
    # Imported here, so that only the engine's process loads a model library.
    from hardwon.builder.chat import take

    take(ledger, turn, model, handed_by)
