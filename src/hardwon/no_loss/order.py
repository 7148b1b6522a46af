"""Finds rules that are all still there, but no longer follow what they depend on."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator

from hardwon.no_loss import cues
from hardwon.no_loss.matching import Matches
from hardwon.no_loss.rules import Rule

_MOST_TRIES = 8

Misplaced = tuple[Rule, Rule, str]


def misplaced_steps(rules: list[Rule], matches: Matches) -> Iterator[Misplaced]:
    lists = defaultdict[int, list[Rule]](list)
    for rule in rules:
        if rule.step and rule in matches:
            steps = lists[rule.step[0]]
            if not steps or steps[-1].key != rule.key:
                steps.append(rule)
    for steps in lists.values():
        starts = matches[steps[0]][:_MOST_TRIES]
        yield from min((list(_follow(steps, start, matches)) for start in starts), key=len)


def _follow(steps: list[Rule], last: Rule, matches: Matches) -> Iterator[Misplaced]:
    """Steps that stay together keep their order. Steps that are moved apart keep their numbers."""
    reached, previous = {last.section: last.position}, steps[0]
    for step in steps[1:]:
        equals = matches[step]
        at = bisect(equals, last.position, key=lambda rule: rule.position)
        found = next((rule for rule in equals[at : at + 1] if rule.section == last.section), None)
        if found and _descends(last, found) and not _descends(previous, step):
            yield step, found, "steps reordered"
        if not found and _number(previous) == _number(last):
            apart = (rule for rule in equals[:_MOST_TRIES] if rule.position > reached.get(rule.section, -1))
            found = next((rule for rule in apart if _number(rule) == _number(step)), None)
        if found:
            last, previous, reached[found.section] = found, step, found.position
        else:
            yield step, equals[0], "steps reordered"


def _number(rule: Rule) -> int:
    return int(rule.step[1] or 0) if rule.step else 0


def _descends(first: Rule, second: Rule) -> bool:
    return _number(first) > _number(second) > 0


def misplaced_sequels(rules: list[Rule], forward: Matches, backward: Matches) -> Iterator[Misplaced]:
    for rule in rules:
        # When the rule before is lost or changed, that is the finding.
        if rule in forward and (rule.before is None or rule.before in forward):
            equals = forward[rule]
            tried = equals[:_MOST_TRIES]
            if len(equals) > _MOST_TRIES or any(_in_place(rule, new, forward, backward) for new in tried):
                continue
            yield rule, equals[0], "follows another rule"


def _in_place(old: Rule, new: Rule, forward: Matches, backward: Matches) -> bool:
    was, now = old.before, new.before
    while now and now.pointer and now not in backward:
        now = now.before
    if (was and was.key) == (now and now.key):
        return True
    sequel, pronoun = cues.SEQUEL.search(old.key), cues.PRONOUN.search(old.key)
    if was is None:
        return not sequel
    # What follows a label is tied to it by its scope, and lists of such parts may be reordered.
    if was.key in old.scope.firm:
        return True
    if sequel or (pronoun and not old.opens_block):
        return False
    if (now and now not in backward) or any(_lost_a_copy(rule, forward, backward) for rule in (old, was)):
        return True
    if not old.opens_block:
        # A sentence may become an item of its own, but not go ahead of its old neighbour or join another.
        return new.opens_block and any(
            rule.block is not new.block or rule.position < new.position for rule in forward[was][:_MOST_TRIES]
        )
    if old.kind == "code" or (pronoun and not old.marker):
        # A block may move out alone, but beside its old neighbour it keeps its place.
        return all(rule.section != new.section for rule in forward[was][:_MOST_TRIES])
    return True


def _lost_a_copy(rule: Rule, forward: Matches, backward: Matches) -> bool:
    return len(backward.get(forward[rule][0], ())) > len(forward[rule])
