"""Watches whether the model differs from the student more often than the student expects it to."""

import math
from dataclasses import dataclass

USUAL_AUDITS = 0.04
# It tests for this share of answers having changed, beyond the misses that were expected.
_CHANGED = 0.1
# In natural logarithms of the odds. It starts wary, so that a student's first answers are audited more.
_AT_FIRST, _CALM, _ALARM = 2.0, 0.5, 9.0
# So that no single miss counts for more than a third of an alarm.
_LEAST_DOUBT = 0.005


@dataclass
class Drift:
    """Page's cumulative sum test. It reads stored answers, so every process comes to the same state."""

    suspicion: float = _AT_FIRST
    # How many answers came since it last had no suspicion at all.
    suspect_answers: int = 0

    def is_shown_by(self, doubt: float | None, differed: bool) -> bool:
        """Takes the model's next answer in. True at an alarm, after which it starts afresh."""
        if doubt is not None:
            expected = max(doubt, _LEAST_DOUBT)
            drifted = expected + (1 - expected) * _CHANGED
            odds = drifted / expected if differed else 1 - _CHANGED
            self.suspicion = max(0.0, self.suspicion + math.log(odds))
        self.suspect_answers = self.suspect_answers + 1 if self.suspicion > _AT_FIRST else 0
        if self.suspicion < _ALARM:
            return False
        self.suspicion, self.suspect_answers = _AT_FIRST, 0
        return True

    @property
    def audit_chance(self) -> float:
        """Suspicion brings more audits, up to every item, until they settle it."""
        return min(1.0, USUAL_AUDITS * math.exp(max(0.0, self.suspicion - _CALM)))
