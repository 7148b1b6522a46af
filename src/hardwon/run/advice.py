"""What the student has to say about one item."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from hardwon.sources.items import ReadyAnswer


class Advice(NamedTuple):
    """A tuple, so that the journal holds it as it is."""

    # Confirmed rows to show the model, each as its fields, its answer and the owner's reason.
    examples: Sequence[Sequence[Any]] = ()
    # The student's own answer, if it is trusted with this item.
    ready: ReadyAnswer | None = None
    # What the row keeps of this, beside the model's answer.
    origin: dict[str, Any] | None = None
    # The hidden "table" in which the model's answer teaches the student, and what is kept with that "answer".
    lesson: dict[str, Any] | None = None
    # For a confirmed row that is asked to learn the model's record, the key under which a score asks it.
    scored_as: str | None = None
