"""The no-loss check: whatever cannot be shown equal between an old and a new text is a finding."""

from collections import defaultdict, deque
from collections.abc import Collection, Iterator, Sequence

from hardwon.errors import InputError
from hardwon.no_loss import cues
from hardwon.no_loss.additions import conflicts
from hardwon.no_loss.document import Document, Titles
from hardwon.no_loss.findings import REWORDED, Finding, Kind, NoLossReport, report_of
from hardwon.no_loss.matching import match
from hardwon.no_loss.order import misplaced_sequels, misplaced_steps
from hardwon.no_loss.pointers import is_opener
from hardwon.no_loss.resemblance import Lookalikes, difference, terms
from hardwon.no_loss.rules import HIDDEN, Reader, Rule
from hardwon.no_loss.signs import Word

MAX_CHARACTERS = 2_000_000
_ALIKE = 0.5
_LONGEST_SCOPE = 200


def check_no_loss(
    old: str | Sequence[str],
    new: str | Sequence[str],
    *,
    allow_added: bool = False,
    accept: Collection[str] = (),
) -> NoLossReport:
    """Compares Markdown or plain text rule by rule. Each side may be several texts.

    Any lost, changed or added rule fails. With `allow_added`, an added rule fails only if it looks like
    an exception to an old rule or a contradiction of one. `accept` has the ids of findings to leave out.
    Raises InputError if a side is too long, or if no finding has such an id.
    """
    sides = [_texts(old, "old"), _texts(new, "new")]
    documents = [[Document(text) for text in side] for side in sides]
    titles = Titles(*documents)
    was, now = (Reader(side, titles) for side in documents)
    old_rules, new_rules = was.rules, now.rules
    forward, backward, joined = match(old_rules, new_rules)
    gone = [rule for rule in old_rules if rule not in forward and rule not in joined]
    come = [rule for rule in new_rules if rule not in backward and rule not in joined]
    gone = [rule for rule in gone if not (rule.kind in ("heading", "title") and rule.key[2:] in now.headings)]

    pairs = dict(_pairs(gone, come))
    reworded = {rule.key for pair in pairs.items() if pair[0].key != pair[1].key for rule in pair}
    changed = {}
    for rule, other in pairs.items():
        if rule.key != other.key:
            finding = _reworded(rule, other)
            # A top title is free to change, unless it is the same title with another number or force.
            if rule.kind != "title" or finding.why in cues.CHANGES:
                changed[rule] = finding
        # The rules under a reworded lead-in are not reported one by one.
        elif not frozenset() < rule.scope.possible ^ other.scope.possible <= reworded:
            changed[rule] = _moved(rule, other, was, now)
    misplaced = [*misplaced_steps(old_rules, forward), *misplaced_sequels(old_rules, forward, backward)]
    if not misplaced:
        steps = [rule for rule in new_rules if rule in backward and backward[rule][0].step]
        misplaced = [(rule, other, why) for other, rule, why in misplaced_steps(steps, backward)]
    for rule, other, why in misplaced:
        changed.setdefault(rule, _change(rule, other, why, [], []))

    taken = set(pairs.values())
    lost = [rule for rule in gone if rule not in pairs and rule.kind != "title"]
    added = [rule for rule in come if rule not in taken and _is_addition(rule)]
    suspect, kept = conflicts(added, old_rules), {rule.key for rule in new_rules}
    found: dict[Kind, list[Finding]] = {
        "lost": [
            Finding(rule.line, rule.source, rule.text, why, removed_words=_written(rule, rule.words))
            for rule in _once(lost)
            for why in ["kept only in another scope" if rule.key in kept else "not in the new text"]
        ],
        "changed": [changed[rule] for rule in sorted(changed, key=lambda rule: rule.position)],
        "added": [
            Finding(rule.line, rule.source, rule.text, why, added_words=_written(rule, rule.words))
            for rule in _once(added, first=suspect)
            for why in [suspect.get(rule, "not in the old text")]
        ],
    }
    return report_of(found, allow_added, accept)


def _texts(side: str | Sequence[str], name: str) -> list[str]:
    texts = [side] if isinstance(side, str) else list(side)
    if (size := sum(map(len, texts))) > MAX_CHARACTERS:
        raise InputError(
            f"The {name} text has {size:,} characters, over the no-loss check's limit of "
            f"{MAX_CHARACTERS:,}. Check it in parts."
        )
    return texts


def _is_addition(rule: Rule) -> bool:
    if rule.pointer:
        # Under "Never edit:", a path is a rule.
        return any(cues.NEGATION.search(key[:_LONGEST_SCOPE]) for key in rule.scope.firm)
    return rule.kind not in ("heading", "title") and not is_opener(rule.text)


def _once(rules: list[Rule], first: dict[Rule, str] | None = None) -> list[Rule]:
    """A label and the rest of its sentence are two rules, but one finding."""
    found: dict[tuple[int, int, str], Rule] = {}
    for rule in rules:
        labelled = rule.before and rule.before.text is rule.text
        position = rule.position - 1 if labelled else rule.position
        place = (rule.source, position, rule.text)
        if place not in found or (first and rule in first):
            found[place] = rule
    return list(found.values())


def _pairs(gone: list[Rule], come: list[Rule]) -> Iterator[tuple[Rule, Rule]]:
    """Which new rule each old one has become. This shapes the report, and never excuses a rule."""
    same = defaultdict[tuple[str, str], deque[Rule]](deque)
    for rule in come:
        same[rule.kind, rule.key].append(rule)
    index, reworded = Lookalikes({rule: terms(rule) for rule in come} if gone else {}), []
    for rule in gone:
        if same[rule.kind, rule.key]:
            del index.terms[other := same[rule.kind, rule.key].popleft()]
            yield rule, other
        else:
            reworded.append(rule)
    for rule in reworded:
        own, best, likeness = terms(rule), None, _ALIKE - 0.01
        for other in index.near(own):
            score = 2 * len(own & index.terms[other]) / (len(own) + len(index.terms[other]))
            if score > likeness and (rule.kind == "title") == (other.kind == "title"):
                best, likeness = other, score
        if best:
            del index.terms[best]
            yield rule, best


def _reworded(old: Rule, new: Rule) -> Finding:
    removed, added = difference(old.words, new.words)
    forms = " ".join(word.form for word in (*removed, *added))
    why = next((name for name, cue in cues.CHANGES.items() if cue.search(forms)), REWORDED)
    if old.kind == "code":
        why = "the code changed"
    elif removed and sorted(word.form for word in removed) == sorted(word.form for word in added):
        why = "words changed places"
    return _change(old, new, why, _written(old, removed), _written(new, added))


def _moved(old: Rule, new: Rule, was: Reader, now: Reader) -> Finding:
    left, entered = old.scope.possible - new.scope.possible, new.scope.possible - old.scope.possible
    if HIDDEN in entered:
        return _change(old, new, "commented or struck out", [], [])
    heading = left & was.headings or entered & now.headings or not (left or entered)
    removed, added = (
        [side.written.get(key, key)[:_LONGEST_SCOPE] for key in sorted(keys)]
        for side, keys in ((was, left), (now, entered))
    )
    return _change(old, new, f"moved under another {'heading' if heading else 'lead-in'}", removed, added)


def _change(old: Rule, new: Rule, why: str, removed: list[str], added: list[str]) -> Finding:
    return Finding(old.line, old.source, old.text, why, removed, added, new.line, new.source, new.text)


def _written(rule: Rule, found: list[Word]) -> list[str]:
    """Parts that touch, such as a sign and its number, are shown as one."""
    spans: list[tuple[int, int]] = []
    for word in found:
        start = spans.pop()[0] if spans and word.start <= spans[-1][1] else word.start
        spans.append((start, word.end))
    return [rule.block[start:end] for start, end in spans]
