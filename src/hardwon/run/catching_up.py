"""Brings history and the derived files up to date with what was done outside Hardwon."""

from hardwon.layout import files_with_history
from hardwon.ledger.ledger import Ledger
from hardwon.memory.learnings import lessons
from hardwon.memory.notes import refresh_index
from hardwon.plan.facts import Facts
from hardwon.progress import say
from hardwon.tables import copies
from hardwon.tables.tables import Tables


def take_in_edits(ledger: Ledger) -> None:
    if ledger.take_in_edits(files_with_history(ledger.root), ignored=copies.derived_files(ledger)):
        refresh_index(ledger)


def catch_up(ledger: Ledger) -> None:
    """Comes before any work of a model's."""
    take_in_edits(ledger)
    Tables(ledger, Facts(ledger.root)).refresh_copies()
    with ledger.database.read() as connection:
        stale = sum(lesson["stale"] for lesson in lessons(connection, ledger.root, learned_only=True))
    if stale:
        say(f"Stale lessons are up for review ({stale:,}): `hardwon learning list --stale`.")
