"""What the student learns from: the owner's confirmed rows and the model's answers, never its own."""

import hashlib
import json
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from hardwon.student.form import Answer
from hardwon.text.json_schema import text_of

# An item as the model is shown it.
Fields = Mapping[str, Any]


@dataclass(frozen=True)
class Confirmed:
    """A row in which the owner has pinned some or all of the answer."""

    name: str
    fields: Fields
    # Its answer's pinned values, and the others.
    answer: Answer
    rest: Answer = field(default_factory=dict)
    # All that the owner reviews is pinned, and none of the rest is the student's own.
    is_whole: bool = True
    # False for a correction that would make the reviewed rows an unfair sample.
    is_fair: bool = True
    # It came in with its answer, so how the owner chose it is unknown.
    is_imported: bool = True
    # The ledger's change that last touched it.
    change: int = 0
    reason: str = ""

    @cached_property
    def mark(self) -> str:
        return mark_of(self.fields)


@dataclass(frozen=True)
class ModelAnswer:
    """What the model said of one item, under the present instructions."""

    name: str
    fields: Fields
    answer: Answer
    # The chance that the item had of being sent to the model.
    chance: float = 1.0
    # What the student had guessed, and by what margin, and how likely it thought the model to differ.
    guess: Answer | None = None
    margin: float | None = None
    doubt: float | None = None
    # It also wrote to a store, by tool.
    has_written: bool = False
    # The item is a confirmed row, which was asked with its answer hidden to learn the model's record.
    is_record: bool = False
    # The ledger's newest change when it was asked.
    change: int = 0

    @cached_property
    def mark(self) -> str:
        return mark_of(self.fields)


def cells_of(fields: Fields) -> dict[str, str]:
    """The fields that hold anything, as text. 25 from JSON and "25" from a sheet are the same."""
    cells = {}
    for name, value in fields.items():
        whole = int(value) if isinstance(value, float) and value.is_integer() else value
        text = "" if value is None else " ".join(unicodedata.normalize("NFC", text_of(whole)).split())
        if text:
            cells[name] = text
    return cells


def mark_of(fields: Fields) -> str:
    """The same for items that differ only in spacing and letter case."""
    folded = {name: text.casefold() for name, text in cells_of(fields).items()}
    return hashlib.sha256(json.dumps(folded, sort_keys=True).encode()).hexdigest()[:24]


def draw(*seed: str) -> float:
    """A random number from 0 to 1 that is the same whenever the work is done again."""
    return int.from_bytes(hashlib.sha256(json.dumps(seed).encode()).digest()[:6]) / 2**48
