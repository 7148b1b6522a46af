"""Lists and answers all that waits for a person: questions, calls, proposals and Pulse's decisions."""

from hardwon.inbox import decisions, proposals, questions
from hardwon.inbox.entry import Answered, Entry
from hardwon.ledger.ledger import Ledger


def waiting(ledger: Ledger) -> list[Entry]:
    questions.take_in_orphans(ledger)
    with ledger.database.read() as connection:
        return [entry for kind in (questions, proposals, decisions) for entry in kind.waiting(connection)]


def answer(ledger: Ledger, name: str, text: str) -> Answered:
    """Raises InputError, and changes nothing, if nothing of that name waits or the answer does not fit."""
    with ledger.database.read() as connection:
        is_decision = decisions.find(connection, name) is not None
    if is_decision:
        return decisions.answer(ledger, name, text)
    if proposals.is_id(name):
        return proposals.answer(ledger, name, text)
    return questions.answer(ledger, name, text)
