"""Tells whether an added rule looks like an exception to an old one, or a contradiction of it."""

from hardwon.no_loss import cues
from hardwon.no_loss.resemblance import Lookalikes, terms, topic
from hardwon.no_loss.rules import Rule
from hardwon.no_loss.signs import SIGNS

EXCEPTION = "looks like an exception"
CONTRADICTION = "looks like a contradiction"


def conflicts(added: list[Rule], old: list[Rule]) -> dict[Rule, str]:
    prose = [rule for rule in old if rule.kind != "code"] if added else []
    index = Lookalikes({rule: topic(rule) for rule in prose})
    stances = {rule: _stance(rule) for rule in prose}
    found = {}
    for rule in (rule for rule in added if rule.kind != "code"):
        about, stance, excepts = topic(rule), _stance(rule), cues.EXCEPTION.search(rule.key)
        if excepts and (cues.BACK_REFERENCE.search(rule.key) or (not rule.opens_block and len(about) < 4)):
            found[rule] = EXCEPTION
        for other in index.near(about):
            shared, fewer = len(about & index.terms[other]), min(len(about), len(index.terms[other]))
            same = shared == len(about) == len(index.terms[other]) or (shared > 1 and shared >= 0.7 * fewer)
            if same and stance != stances[other]:
                found[rule] = CONTRADICTION
            elif excepts and (same or shared > 1 or (shared and fewer < 4)):
                found.setdefault(rule, EXCEPTION)
    return found


def _stance(rule: Rule) -> tuple[int, frozenset[str]]:
    """How often it negates, counting what it stands under, and its numbers, signs and words of force."""
    forbids = any(cues.NEGATION.search(key[:200]) for key in rule.scope.firm)
    marks = [term for term in terms(rule) if term[0].isdigit() or cues.FORCE.fullmatch(term)]
    marks += SIGNS.intersection(word.form for word in rule.words)
    return forbids + len(cues.NEGATION.findall(rule.key)), frozenset(marks) - {"always", "must", "shall"}
