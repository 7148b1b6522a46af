"""Holds a curator's removals and merges to the no-loss check."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from hardwon.errors import ConflictError, InputError
from hardwon.memory import brain, entries
from hardwon.memory.knowledge import Draft
from hardwon.no_loss.check import check_no_loss
from hardwon.no_loss.telling import described
from hardwon.text.front_matter import header_length
from hardwon.text.reading import decode

_ASKS_FOR_LOSS = re.compile(
    r"\b(remov|delet|drop|forget|purg|discard|eras|prun|trim|shorten|condens|summari[sz]|reword|rewrit|rephras"
    r"|replac|correct|translat|get rid|keep only|only keep)",
    re.IGNORECASE,
)
_MOST_WORDS_IN_A_VALUE = 4
_BINDING = {"not", "never", "always", "must", "only", "unless", "except"}


def asks_for_loss(instruction: str) -> bool:
    """What follows a "not" in its sentence is what is not wanted."""
    wanted = re.sub(r"(?i)(?:\b(?:not|never|without|no)\b|n['\u2019]t\b)[^.;,]*", "", instruction)
    return bool(_ASKS_FOR_LOSS.search(wanted))


def takes_away(stage: Sequence[Any]) -> bool:
    """Whether any edit does more than put one statement, or one value, in the place of another."""
    pairs = [(edit["old"], edit["text"]) for edit in stage if edit["op"] == "edit"]
    for edit in (edit for edit in stage if edit["op"] == "add" and "brain" in edit):
        # A decision takes the place of the one on its subject.
        pairs += [(was, edit["text"]) for was in brain.overruled(Draft(Path(edit["brain"])), edit["text"])]
    for was, text in pairs:
        old, new = entries.words(was), entries.words(text)
        gone = {*old} - {*new}
        if (
            not new
            or {*new} < {*old}
            or len(gone) > _MOST_WORDS_IN_A_VALUE
            or gone & _BINDING
            or re.search(r"[.!?]\s+[A-Z]\w* \w|\n\s*[-*] ", was.strip())
        ):
            return True
    return False


def in_brain(stage: Sequence[Any], decided_by: str) -> dict[str, tuple[bytes | None, bytes | None]]:
    """Brain's notes as the stage would leave them, by their references."""
    drafts: dict[str, Draft] = {}
    for edit in (edit for edit in stage if "brain" in edit):
        with suppress(ConflictError, InputError):
            brain.apply(drafts.setdefault(edit["brain"], Draft(Path(edit["brain"]))), edit, decided_by)
    return {brain.PREFIX + path: sides for draft in drafts.values() for path, sides in draft.files.items()}


def losses(draft: Draft, stage: Sequence[Any], *, allow_added: bool) -> list[str]:
    """What the draft loses or bends, a line each."""
    paths = list(draft.files)
    before, after = ([_body(draft.files[path][side], path) for path in paths] for side in (0, 1))
    found = described(check_no_loss(before, after), paths, paths, with_added=not allow_added)
    for edit in (edit for edit in stage if edit["op"] == "move"):
        # A note's title is no scope to the check, yet it is all that says whom "The CEO is Ann" is about.
        texts = (edit["topic"].rpartition("/")[2], edit["to"].rpartition("/")[2], edit["text"])
        topic, target, said = ({*entries.words(text.replace("-", " "))} for text in texts)
        if (
            not topic & (target | said)
            and not target & said
            and re.match(r"(?i)(the|its?|they|their|he|she)\b", edit["text"])
        ):
            found.append(
                f'changed: "{edit["text"]}" leaves "{edit["topic"]}" without naming what it is about'
            )
    return found


def _body(content: bytes | None, path: str) -> str:
    lines = decode(content or b"", path).split("\n")
    skipped = header_length("\n".join(lines))
    return "\n".join([""] * skipped + lines[skipped:])
