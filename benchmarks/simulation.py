"""The real student and embedder, with a simulated model in place of calls and no engine around them."""

import random
import tempfile
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hardwon.search import embedder
from hardwon.student.decision import Decision
from hardwon.student.evidence import Confirmed, ModelAnswer, draw
from hardwon.student.form import Form
from hardwon.student.student import Student
from hardwon.text.json_schema import Schema, form_of

VECTORS = Path(tempfile.gettempdir(), "hardwon-benchmark-vectors")
_vectors: dict[str, np.ndarray] = {}


@dataclass(frozen=True)
class Item:
    name: str
    fields: dict[str, str]
    label: str


def embed(texts: Sequence[str]) -> np.ndarray:
    if new := [text for text in texts if text not in _vectors]:
        _vectors.update(zip(new, embedder.embed(new, VECTORS), strict=True))
    return np.array([_vectors[text] for text in texts])


def model_of(accuracy: float, labels: Sequence[str], seed: int) -> Callable[[Item], str]:
    """Its mistakes fall at random, and it always gives one item the same answer."""

    def answer(item: Item) -> str:
        chance = random.Random(f"{seed} {item.name}")
        wrong = [label for label in labels if label != item.label]
        return item.label if chance.random() < accuracy else chance.choice(wrong)

    return answer


class Workflow:
    """One step over several runs. Each run has a new student, which knows only what would be stored."""

    def __init__(self, labels: Sequence[str], confirmed: Sequence[Item], max_error: float, seed: int) -> None:
        self._form = Form(Schema(form_of(label={"enum": list(labels)})), ["label"])
        self._items = {item.name: item for item in confirmed}
        self._confirmed = [Confirmed(item.name, item.fields, {"label": item.label}) for item in confirmed]
        self._max_error, self._seed, self._folder = max_error, seed, tempfile.TemporaryDirectory()
        self._answers: list[ModelAnswer] = []
        self.decisions: list[tuple[Item, Decision]] = []

    def run(self, items: Sequence[Item], model: Callable[[Item], str]) -> Counter[str]:
        """Counts of "calls", of "record" calls among them, of items "answered", and the net items "lost"."""
        path, counts = Path(self._folder.name, "step"), Counter[str]()
        self.student = student = Student(self._form, self._confirmed, self._max_error, embed, path)
        student.hear(self._answers)
        student.expect(item.fields for item in items)

        def ask(item: Item, decision: Decision | None = None) -> None:
            answer = {"label": model(item)}
            about = decision.to_keep() if decision else {"is_record": True}
            self._answers.append(ModelAnswer(item.name, item.fields, answer, change=1, **about))
            student.hear(self._answers[-1:])
            counts.update(calls=1, record=not decision)

        while rows := student.record_wanted(len(items), counts["record"]):
            for row in rows:
                ask(self._items[row.name])
        for item in items:
            decision = student.decide(item.fields, draw(str(self._seed), item.name))
            self.decisions.append((item, decision))
            counts[decision.reason] += 1
            if decision.is_answered:
                lost = (model(item) == item.label) - (decision.guess == {"label": item.label})
                counts.update(answered=1, lost=lost)
            else:
                ask(item, decision)
        return counts
