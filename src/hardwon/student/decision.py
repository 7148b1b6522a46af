"""What the student made of one item."""

from dataclasses import dataclass
from typing import Any

from hardwon.student.form import Answer

_ANSWERED = ("identical", "agreement", "confirmed rows", "repeats")


@dataclass(frozen=True)
class Decision:
    """`reason` is the way in which the student earned the item, or else why the model is asked."""

    reason: str
    guess: Answer | None = None
    margin: float | None = None
    # The rows or items that are nearest among those with that answer.
    alike: tuple[str, ...] = ()
    # How often held-out guesses with this margin were right.
    confidence: float | None = None
    # The chance that the item had of going to the model, and that the model will differ from the guess.
    chance: float = 1.0
    doubt: float | None = None

    def to_keep(self) -> dict[str, Any]:
        """What a ModelAnswer records of it."""
        return {"chance": self.chance, "guess": self.guess, "margin": self.margin, "doubt": self.doubt}

    @property
    def is_answered(self) -> bool:
        return self.reason in _ANSWERED
