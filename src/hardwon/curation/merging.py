"""Keeps a fact once, however it is worded, and puts a newer value in the place of the older.

Code settles which entries could be the same fact, by their names, numbers and negations. The model is asked
only whether two such wordings mean the same, so it cannot merge facts that differ in any of those. Where a
fact and one entry say different things of the same attribute, it is asked whether both can hold.
"""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from hardwon.agent.assistant import Assistant
from hardwon.agent.session import UnfitError
from hardwon.curation import outdating
from hardwon.errors import ConflictError, InputError
from hardwon.ledger.rows import to_json
from hardwon.memory import entries, knowledge
from hardwon.memory.stage import Stage
from hardwon.no_loss import cues
from hardwon.search.keywords import COMMON
from hardwon.text.json_schema import form_of
from hardwon.text.rendering import render


@dataclass(frozen=True)
class _Question:
    """About a noted statement and a found one. `yes` is the answer on which the notes are changed."""

    prompt: str
    field: str
    yes: str
    no: str
    examples: list[tuple[str, str, bool]]

    def ask(self, assistant: Assistant, noted: str, found: str) -> bool:
        form = form_of(**{self.field: {"enum": [self.yes, self.no]}})
        told = render(PROMPTS / self.prompt, form=form if assistant.profile.reads_schemas else None)
        examples = [
            [f"A: {one}\nB: {other}", to_json({self.field: self.yes if is_so else self.no})]
            for one, other, is_so in self.examples
        ]
        with suppress(UnfitError):
            return bool(
                assistant.fill(told, f"A: {noted}\nB: {found}", form, examples)[self.field] == self.yes
            )
        return False


PROMPTS = Path(__file__).with_name("prompts")
_IS_SAME = _Question(
    "merging.md",
    "facts",
    "same",
    "different",
    [
        ("Port Elva has 3 ferries.", "Port Elva runs 3 ferries, they say.", True),
        ("Mira lives in Lyon.", "Mira was born in Lyon.", False),
        ("Mira teaches maths.", "Mira is a maths teacher.", True),
        ("Port Elva imports salt.", "Port Elva exports salt.", False),
    ],
)
_CONTRADICT = _Question(
    "outdating.md",
    "facts",
    "contradictory",
    "compatible",
    [
        ("Mira speaks Dutch.", "Mira speaks Greek.", False),
        ("Mira lives in Lyon.", "Mira lives in Ghent.", True),
        ("Port Elva opens at dawn.", "Port Elva opens at noon.", True),
        ("Port Elva exports salt.", "Port Elva exports wine.", False),
    ],
)
_MOST_ASKED, _MOST_NEW_WORDS, _LONGEST = 2, 4, 300
_YEAR = re.compile(r"(19|20)\d\d")
_TOKEN = re.compile(r"[-+$€£¥]*\w+(?:[.,:/-]\w+)*[%+#]*|[<>≤≥=≠]")
_LISTING = {"and", "or", "also", "plus", "but"}
_PAST_OR_FUTURE = {"was", "were", "had", "used", "formerly", "will", "would", "plans"}


@dataclass(frozen=True)
class _Statement:
    text: str
    # Its names and numbers in order, less those of its topic.
    values: tuple[str, ...]
    # The words that limit it: negations, force and tense.
    limits: frozenset[str]
    # Its other words in order, cut to their first letters so that "maker" meets "makes".
    stems: tuple[str, ...]
    lists: bool

    @classmethod
    def of(cls, text: str, topic: str) -> "_Statement":
        subject = knowledge.slug(topic).split("-")
        plain = re.sub(r"['\u2019]s\b", "", re.sub(r"n['\u2019]t\b", " not", text))
        values, limits, stems = [], set(), []
        tokens = _TOKEN.findall(plain)
        for token in tokens:
            word = token.casefold()
            if cues.NEGATION.fullmatch(word) or cues.FORCE.fullmatch(word) or word in _PAST_OR_FUTURE:
                limits.add(word)
            elif word in subject or (word in COMMON and (len(token) > 1 or token == word)):
                continue
            elif token != word or not token.replace("-", "").isalpha():
                values.append(token)
            else:
                stems.append(word[:4])
        return cls(text, tuple(values), frozenset(limits), tuple(stems), bool(_LISTING & {*tokens}))


def merge(assistant: Assistant, stage: Stage, root: Path, since: int) -> list[str]:
    """Weighs each fact that the stage's edits add, from this one on. Gives notices of the repeats."""
    waiting, notices = stage.take_back(since), []
    # An entry that a later edit goes on from must stay as it was added.
    needed = {edit.get("old", edit["text"]) for edit in waiting if edit["op"] != "add"}
    for edit in waiting:
        if edit["op"] == "add" and "brain" not in edit and edit["text"] not in needed:
            with suppress(ConflictError, InputError):
                merged = _merged(stage.draft(root), edit, assistant)
                if merged["text"] != edit["text"]:
                    notices.append(f'Took "{edit["text"]}" for a repeat of "{merged["text"]}"')
                edit = merged
        stage.edits.append(edit)
    return notices


def _merged(draft: knowledge.Draft, edit: knowledge.Edit, assistant: Assistant) -> knowledge.Edit:
    """The edit as it is, or one that adds the wording which is there already, or one that replaces it."""
    text, own = edit["text"], knowledge.path_of(draft, "notes", edit["topic"])
    named = [one for one in knowledge.paths(draft, "notes") if knowledge.mentions(text, Path(one).stem)]
    notes = {path: knowledge.readable(draft, path) for path in (own, *named)}
    for path, note in notes.items():
        if entries.find(note, text):
            return edit | {"topic": edit["topic"] if path == own else knowledge.topic_of(path)}
    candidates = []
    for path, note in notes.items():
        topic = knowledge.topic_of(path)
        found = _Statement.of(text, Path(path).stem)
        for noted in (_Statement.of(one, Path(path).stem) for one in _plain_entries(note)):
            shared = len({*noted.stems, *noted.values} & {*found.stems, *found.values})
            if _may_repeat(noted, found):
                repeat = edit | {"topic": topic, "text": noted.text}
                candidates.append((shared, noted.text, repeat))
            elif (renewed := _with_new_value(noted, found)) and _may_repeat(
                _Statement.of(renewed, Path(path).stem), found
            ):
                candidates.append((shared, renewed, edit | {"op": "edit", "topic": topic, "old": noted.text}))
    for _, wording, merged in sorted(candidates, key=lambda one: -one[0])[:_MOST_ASKED]:
        if entries.signature(wording) == entries.signature(text) or _IS_SAME.ask(assistant, wording, text):
            return merged
    for path, note in notes.items():
        if old := _ended_entry(assistant, _plain_entries(note), text):
            return edit | {"op": "edit", "topic": knowledge.topic_of(path), "old": old}
    return edit


def _plain_entries(note: str) -> list[str]:
    """Under a heading of its own, an entry may be about something that its words do not name."""
    return [one.text for one in entries.entries(note) if len(one.headings) < 2 and len(one.text) < _LONGEST]


def _ended_entry(assistant: Assistant, noted: list[str], text: str) -> str | None:
    rival = outdating.rival_of(text, noted)
    if rival and _CONTRADICT.ask(assistant, rival, outdating.timeless(text)):
        return rival
    return outdating.denied_by(text, noted)


def _may_repeat(noted: _Statement, found: _Statement) -> bool:
    """Whether the found one could say no more than the noted one."""
    if found.limits != noted.limits or (found.lists and not noted.lists):
        return False
    if len({*found.stems} - {*noted.stems}) > _MOST_NEW_WORDS:
        return False
    if found.values:
        return tuple(value for value in noted.values if value in found.values) == found.values
    # With no name or number to go by, both must come down to the same thing.
    return bool(found.stems and noted.stems) and (
        found.stems[-1] in noted.stems or noted.stems[-1] in found.stems
    )


def _with_new_value(noted: _Statement, found: _Statement) -> str | None:
    """The noted one with the found one's value, if a wording of it leaves room for only one value."""
    if not (entries.has_one_value(noted.text) or entries.has_one_value(found.text)):
        return None
    old = " ".join(value for value in noted.values if value not in found.values)
    new = " ".join(value for value in found.values if value not in noted.values)
    if not old or not new or noted.text.count(old) != 1 or _YEAR.fullmatch(old) or _YEAR.fullmatch(new):
        return None
    is_one_kind = any(map(str.isdigit, old)) == any(map(str.isdigit, new))
    # A subject that differs is another thing, and no other value of the same.
    is_subject = noted.text.startswith(old) and found.text.startswith(new)
    return noted.text.replace(old, new) if is_one_kind and not is_subject else None
