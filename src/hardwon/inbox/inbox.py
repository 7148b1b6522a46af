"""Lists and answers all that waits for a person: questions, calls, proposals, decisions and deliveries."""

from hardwon.inbox import decisions, deliveries, proposals, questions
from hardwon.inbox.entry import Answered, Entry
from hardwon.ledger.ledger import Ledger


def waiting(ledger: Ledger) -> list[Entry]:
    questions.take_in_orphans(ledger)
    with ledger.database.read() as connection:
        kinds = (questions, proposals, decisions, deliveries)
        entries = [entry for kind in kinds for entry in kind.waiting(connection)]
        outdated = proposals.outdated(connection, ledger.root)
    for entry in entries:
        if entry.kind == "proposal":
            entry.details["outdated"] = entry.id in outdated
    return entries


def answer(ledger: Ledger, name: str, text: str) -> Answered:
    """Raises InputError, and changes nothing, if nothing of that name waits or the answer does not fit.

    A decision is answered through Pulse, which applies it.
    """
    if deliveries.is_id(name):
        return deliveries.answer(ledger, name, text)
    if proposals.is_id(name):
        return proposals.answer(ledger, name, text)
    return questions.answer(ledger, name, text)
