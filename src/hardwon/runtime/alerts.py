"""Alerts: queued once for each target, and delivered through Apprise."""

from hardwon.ledger.ledger import Ledger


def run_ended(ledger: Ledger, run_id: str) -> None:
    """Queues the run's alerts and tries them once. Never raises."""
