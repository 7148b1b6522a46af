"""`Workspace.write_back`: how the deliveries stand, and the ways to ask for more."""

from typing import Any

from hardwon.errors import InputError
from hardwon.inbox import deliveries
from hardwon.layout import SETTINGS
from hardwon.ledger import outbox
from hardwon.ledger.ledger import Ledger
from hardwon.ledger.outbox import Queue
from hardwon.plan.write_back import WriteBack
from hardwon.write_back import collecting
from hardwon.write_back.courier import Courier
from hardwon.write_back.targets import read_targets


class Outbox:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def status(self) -> list[dict[str, Any]]:
        """For each target: how many changes are "sent" and "waiting", and of those, how many "failed"."""
        told = []
        for queue, target in self._targets():
            collecting.collect(self._ledger, queue, target)
        with self._ledger.database.read() as connection:
            for queue in outbox.queues(connection):
                failures = outbox.failures(connection, queue)
                if queue.cursor is not None:
                    told.append(
                        {
                            "target": queue.number,
                            "table": queue.table,
                            "sent": queue.sent,
                            "waiting": outbox.size(connection, queue),
                            "failed": len(failures),
                            "errors": list(deliveries.by_cause(failures)),
                        }
                    )
        return told

    def send(self) -> list[dict[str, Any]]:
        """Tries now all that waits, but for what was refused. Gives the status after that."""
        Courier.of(self._ledger).flush()
        return self.status()

    def send_all_rows(self, target: int | None = None) -> list[dict[str, Any]]:
        """Sends each row as it is now, old ones too. `target` is a place in `write_back`, from 0."""
        chosen = [pair for pair in self._targets() if target in (None, pair[0].number)]
        if not chosen:
            raise InputError(f"{SETTINGS} has no write_back{'' if target is None else f'[{target}]'}.")
        for queue, settings in chosen:
            collecting.queue_all_rows(self._ledger, queue, settings)
        return self.send()

    def _targets(self) -> list[tuple[Queue, WriteBack]]:
        targets = read_targets(self._ledger.root)
        return list(zip(collecting.enlist(self._ledger, targets), targets, strict=True))
