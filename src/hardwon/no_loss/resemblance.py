"""Finds the rule that is most like another, and the words in which two differ, in bounded time."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from difflib import SequenceMatcher

from hardwon.no_loss import cues
from hardwon.no_loss.rules import Rule
from hardwon.no_loss.signs import Word

_RAREST = 6
_MOST_PER_WORD = 4
_LARGEST_DIFF = 10_000


def terms(rule: Rule) -> frozenset[str]:
    return frozenset(word.form.strip("`").lower() for word in rule.words if any(map(str.isalnum, word.form)))


def topic(rule: Rule) -> frozenset[str]:
    """What a rule is about, whichever way it rules."""
    signals = (cues.STOP_WORDS, cues.NEGATION, cues.FORCE, cues.EXCEPTION)
    return frozenset(
        term.removesuffix("s") if len(term) > 3 else term
        for term in terms(rule)
        if not term[0].isdigit() and not any(cue.fullmatch(term) for cue in signals)
    )


class Lookalikes:
    """An index of rules by their terms."""

    def __init__(self, rules: dict[Rule, frozenset[str]]) -> None:
        self.terms = rules
        # Last to first, so that the earliest rules are the cheap ones to take out.
        self._holders = defaultdict[str, list[Rule]](list)
        for rule in reversed(rules):
            for term in rules[rule]:
                self._holders[term].append(rule)

    def near(self, wanted: Iterable[str]) -> list[Rule]:
        """A few of the rules that hold the rarest of these terms, in order."""
        found = set[Rule]()
        known = sorted((len(self._holders[term]), term) for term in wanted if self._holders.get(term))
        for _, term in known[:_RAREST]:
            holders = self._holders[term]
            while holders and holders[-1] not in self.terms:
                holders.pop()
            found.update(rule for rule in holders[-_MOST_PER_WORD:] if rule in self.terms)
        return sorted(found, key=lambda rule: rule.position)


def difference(old: list[Word], new: list[Word]) -> tuple[list[Word], list[Word]]:
    """The words that only the old has, and those that only the new has."""
    start, end, shorter = 0, 0, min(len(old), len(new))
    while start < shorter and old[start].form == new[start].form:
        start += 1
    while start + end < shorter and old[-1 - end].form == new[-1 - end].form:
        end += 1
    old, new = old[start : len(old) - end], new[start : len(new) - end]
    was, now = [word.form for word in old], [word.form for word in new]
    if len(old) * len(new) > _LARGEST_DIFF:
        gone, come = Counter(was) - Counter(now), Counter(now) - Counter(was)
        return [word for word in old if word.form in gone], [word for word in new if word.form in come]
    edits = [edit for edit in SequenceMatcher(None, was, now, False).get_opcodes() if edit[0] != "equal"]
    return (
        [word for _, low, high, _, _ in edits for word in old[low:high]],
        [word for _, _, _, low, high in edits for word in new[low:high]],
    )
