"""Finds, for each rule of one side, the rules of the other side that are equal to it."""

from collections import defaultdict
from collections.abc import Hashable

from hardwon.no_loss.rules import Rule
from hardwon.no_loss.scope import Scope

# These bound the work for each rule. Giving up refuses a rewrite, and never passes one.
_MOST_SCOPES = 30
_MOST_PIECES = 12
_SEPARATORS = {",", ";", ":", "-", ".", "!", "\u3002", "\u3001"}

Matches = dict[Rule, list[Rule]]


def match(old: list[Rule], new: list[Rule]) -> tuple[Matches, Matches, set[Rule]]:
    """Each side's rules with their equals in order, and the rules that are equal only when joined."""
    forward, backward = _equals(old, new), _equals(new, old)
    joined = _joined(old, new, forward, backward) | _joined(new, old, backward, forward)
    return forward, backward, joined


def _equals(rules: list[Rule], others: list[Rule]) -> Matches:
    groups = defaultdict[tuple[str, Scope], list[Rule]](list)
    for other in others:
        groups[other.key, other.scope].append(other)
    scopes = defaultdict[Hashable, list[Scope]](list)
    for key, scope in groups:
        for probe in {key, (key, scope.firm), (key, scope.possible)}:
            scopes[probe].append(scope)
    known: dict[tuple[str, Scope], list[Rule]] = {}
    for key, scope in {(rule.key, rule.scope) for rule in rules}:
        probes = (key, (key, scope.firm), (key, scope.possible))
        near = {scope, *(other for probe in probes for other in scopes.get(probe, [])[:_MOST_SCOPES])}
        fitting = [groups[key, other] for other in near if (key, other) in groups and scope.fits(other)]
        if len(fitting) == 1:
            known[key, scope] = fitting[0]
        elif fitting:
            own = groups.get((key, scope), [])
            equals = {*own, *(rule for group in fitting for rule in group[:_MOST_SCOPES])}
            known[key, scope] = sorted(equals, key=lambda rule: rule.position)
    return {rule: known[rule.key, rule.scope] for rule in rules if (rule.key, rule.scope) in known}


def _joined(wholes: list[Rule], pieces: list[Rule], matched: Matches, used: Matches) -> set[Rule]:
    """A sentence on one side may be several in a row on the other, cut by a list or a line break."""
    waiting = defaultdict[str, list[Rule]](list)
    for whole in wholes:
        if whole not in matched and whole.kind == "sentence":
            waiting[_run_on(whole.key)].append(whole)
    found = set[Rule]()
    if not waiting:
        return found
    run_on, longest = [_run_on(piece.key) for piece in pieces], max(map(len, waiting))
    for start, first in enumerate(pieces):
        run = pieces[start : start + _MOST_PIECES]
        if all(piece in used for piece in run):
            continue
        plain = marked = run_on[start]
        for length, piece in enumerate(run[1:], 2):
            if piece.kind != "sentence" or piece.section != first.section or len(plain) > longest:
                break
            marker = _run_on(piece.marker.rstrip("."))
            # A sentence's closing number may have become the marker of the next.
            endings = {marked + marker: length - 1} if marker[:1].isdecimal() else {}
            plain, marked = plain + run_on[piece.position], marked + marker + run_on[piece.position]
            for form, count in (endings | {plain: length, marked: length}).items():
                for whole in waiting.get(form, [])[:_MOST_SCOPES]:
                    if _holds(whole, run[:count]):
                        found.update([whole, *run[:count]])
    return found


def _run_on(key: str) -> str:
    """Each piece has lost its closing punctuation and its opening capital."""
    forms = (form for form in key.split() if form not in _SEPARATORS)
    return "".join((form.lower() if form.istitle() else form) + " " for form in forms)


def _holds(whole: Rule, pieces: list[Rule]) -> bool:
    allowed = whole.scope.possible | {piece.key for piece in pieces}
    return whole.scope.fits(pieces[0].scope) and all(piece.scope.firm <= allowed for piece in pieces)
