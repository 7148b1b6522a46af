"""Keeps a classifier fitted to its examples: from its file where that will do, and anew as they grow."""

import io
import json
import os
import zipfile
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import astuple
from pathlib import Path
from tempfile import NamedTemporaryFile

import numpy as np
import scipy
import sklearn

from hardwon.student.classifier import Classifier, Example, Fitted, Guess
from hardwon.student.features import Cells, Embed

# Fitting takes memory by the square of this. Further examples still serve as held-out evidence.
MOST_TRAINED = 6000
_GROWTH, _LEAST_GROWTH = 0.1, 25
# Stored coefficients fit only the features that they were made with. Raise the number when those change.
_MADE_BY = [1, sklearn.__version__, scipy.__version__]


class Training:
    """`path` is a derived file of plain arrays and JSON, which may be deleted at any time."""

    def __init__(self, path: Path, sizes: Sequence[int], embed: Embed, key_columns: Collection[str]) -> None:
        self._path, self._sizes, self._embed, self._key_columns = path, sizes, embed, key_columns
        self._classifier: Classifier | None = None
        self._trained: list[Example] = []
        # By mark: each example's guess, held out, and the guesses at other items so far.
        self._held_out: dict[str, Guess] = {}
        self._others: dict[str, Guess] = {}
        self.notices: list[str] = []

    def update(self, examples: Mapping[str, Example]) -> None:
        """`examples` are by mark, the oldest first."""
        if not self._classifier and self._path.exists():
            try:
                self._load(examples)
            except (OSError, ValueError, LookupError, TypeError, EOFError, zipfile.BadZipFile):
                self._classifier = None
                self.notices.append("The student's training file was damaged, so it was trained again.")
        if not self._classifier or _is_stale(self._trained, self._held_out, examples):
            self._fit(examples)

    def guesses(self, items: Mapping[str, Cells]) -> dict[str, Guess]:
        """By mark. No example's own answer has a part in its guess."""
        assert self._classifier
        new = [mark for mark in items if not self.has_guessed(mark)]
        self._others |= zip(new, self._classifier.guess([items[mark] for mark in new]), strict=True)
        return {mark: self._held_out.get(mark) or self._others[mark] for mark in items}

    def has_guessed(self, mark: str) -> bool:
        return mark in self._held_out or mark in self._others

    def _fit(self, examples: Mapping[str, Example]) -> None:
        trained = sorted(examples.values(), key=lambda example: example.is_confirmed)[-MOST_TRAINED:]
        classifier = Classifier(trained, self._sizes, self._embed, self._key_columns)
        held_out = dict(zip((example.mark for example in trained), classifier.fit(), strict=True))
        rest = {mark: example.cells for mark, example in examples.items() if mark not in held_out}
        held_out |= zip(rest, classifier.guess(list(rest.values())), strict=True)
        self._classifier, self._trained, self._held_out, self._others = classifier, trained, held_out, {}
        # It only saves time, so a folder that cannot be written is no reason to stop.
        with suppress(OSError):
            self._save(classifier.fitted)

    def _save(self, fitted: Fitted) -> None:
        about = {
            "made_by": _MADE_BY,
            "sizes": list(self._sizes),
            "trained": [[one.mark, one.label, one.is_confirmed] for one in self._trained],
            "weights": fitted.weights,
            "held_out": {mark: astuple(guess) for mark, guess in self._held_out.items()},
        }
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with NamedTemporaryFile(dir=self._path.parent, delete=False) as file:
            text = np.frombuffer(json.dumps(about).encode(), np.uint8)
            np.savez(file, about=text, coefficients=fitted.coefficients)
        os.replace(file.name, self._path)

    def _load(self, examples: Mapping[str, Example]) -> None:
        with np.load(io.BytesIO(self._path.read_bytes()), allow_pickle=False) as stored:
            about, coefficients = json.loads(stored["about"].tobytes()), stored["coefficients"]
        if about["made_by"] != _MADE_BY or about["sizes"] != list(self._sizes):
            return
        trained = []
        for mark, label, is_confirmed in about["trained"]:
            example = examples.get(mark)
            if not example or (example.label, example.is_confirmed) != (tuple(label), is_confirmed):
                return
            trained.append(example)
        held_out = {
            mark: Guess(tuple(label), margin, closeness, rival, oddity, tuple(alike))
            for mark, (label, margin, closeness, rival, oddity, alike) in about["held_out"].items()
        }
        if not _is_stale(trained, held_out, examples):
            self._classifier = Classifier(trained, self._sizes, self._embed, self._key_columns)
            self._classifier.fitted = Fitted(about["weights"], coefficients)
            self._trained, self._held_out = trained, held_out


def _is_stale(trained: Sequence[Example], seen: Collection[str], examples: Mapping[str, Example]) -> bool:
    """What the owner confirms counts at once, and the model's answers once there are enough new ones."""
    if any(one.mark not in examples for one in trained):
        return True
    new = [example for mark, example in examples.items() if mark not in seen]
    return any(one.is_confirmed for one in new) or len(new) >= max(_LEAST_GROWTH, _GROWTH * len(seen))
