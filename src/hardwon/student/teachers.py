"""Sorts the confirmed rows and the model's answers into examples to train on and evidence to go by."""

from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from hardwon.student.classifier import Example
from hardwon.student.drift import Drift
from hardwon.student.evidence import Confirmed, Fields, ModelAnswer, cells_of, mark_of
from hardwon.student.features import Cells
from hardwon.student.form import Answer, Form, Label

MOST_ANSWERS = 20_000
_RECENT = 50


@dataclass(frozen=True)
class Heard:
    """A model's answer, read once."""

    said: ModelAnswer
    cells: Cells
    label: Label


class Owner:
    """The confirmed rows. Those of one item that contradict each other teach nothing."""

    def __init__(self, form: Form, confirmed: Sequence[Confirmed]) -> None:
        self._form = form
        self._by_mark: dict[str, list[Confirmed]] = defaultdict(list)
        for row in confirmed:
            self._by_mark[row.mark].append(row)
        self.contradicted = {mark: rows for mark, rows in self._by_mark.items() if self._disagree(rows)}
        self.rows: dict[str, Confirmed] = {}
        self.examples: dict[str, Example] = {}
        for row in confirmed:
            cells, label = cells_of(row.fields), form.label(row.answer)
            is_whole = row.is_whole and not row.rest.keys() & form.names
            if cells and label is not None and is_whole and row.mark not in self.contradicted:
                self.rows[row.mark] = row
                self.examples[row.mark] = Example(row.mark, row.name, cells, label, True, row.change)

    def pins(self, mark: str) -> Answer:
        return {name: value for row in self._by_mark.get(mark, ()) for name, value in row.answer.items()}

    def twin(self, fields: Fields) -> Confirmed | None:
        """A row that is this very item, with a whole answer. A value read out of it keeps its letter case."""
        mark, cells = mark_of(fields), cells_of(fields)
        rows = self._by_mark.get(mark, ()) if cells and mark not in self.contradicted else ()
        for row in rows:
            is_same = not self._form.open_fields or cells_of(row.fields) == cells
            if row.is_whole and is_same and not self._form.schema.violations(row.rest | row.answer):
                return row
        return None

    def _disagree(self, rows: Sequence[Confirmed]) -> bool:
        if len(rows) == 1:
            return False
        together = self.pins(rows[0].mark)
        return any(self._plain(together | row.answer) != self._plain(together) for row in rows)

    def _plain(self, answer: Answer) -> object:
        """The order of a list of choices says nothing."""
        label = self._form.label(answer)
        return answer if label is None else answer | self._form.answer(label)


class Model:
    """Its answers under the present instructions, since it last drifted."""

    def __init__(self, form: Form) -> None:
        self._form = form
        self.answers: deque[Heard] = deque(maxlen=MOST_ANSWERS)
        # By mark: its latest answer to an item, and to a confirmed row whose own answer was hidden.
        self.latest: dict[str, Heard] = {}
        self.record: dict[str, Label] = {}
        # Confirmed rows on which the call failed, which is no mistake of the model's.
        self.unanswered: set[str] = set()
        self._recent: deque[ModelAnswer] = deque(maxlen=_RECENT)
        self.drift = Drift()
        # The answer that showed the last drift.
        self.drifted_at: ModelAnswer | None = None

    def hear(self, said: ModelAnswer) -> None:
        # An answer that is no choice matches no guess.
        label = self._form.label(said.answer) or ()
        if said.is_record and not said.answer:
            self.unanswered.add(said.mark)
        elif said.is_record:
            self.record[said.mark] = label
            self._recent.append(said)
        elif self.drift.is_shown_by(said.doubt, label != self._form.label(said.guess or {})):
            self.drifted_at = said
            for forgotten in (self.answers, self.latest, self.record):
                forgotten.clear()
        elif cells := cells_of(said.fields):
            if (
                len(self.answers) == MOST_ANSWERS
                and self.latest[self.answers[0].said.mark] is self.answers[0]
            ):
                del self.latest[self.answers[0].said.mark]
            self.answers.append(Heard(said, cells, label))
            self.latest[said.mark] = self.answers[-1]
            self._recent.append(said)

    def examples(self, owner: Owner) -> Mapping[str, Example]:
        """Its answers as the owner has corrected them, and then her own rows, which outrank them."""
        examples = {}
        for mark, heard in self.latest.items():
            pins = owner.pins(mark)
            label = self._form.label(heard.said.answer | pins) if pins else heard.label
            if label and mark not in owner.contradicted:
                examples[mark] = Example(mark, heard.said.name, heard.cells, label, False, heard.said.change)
        return examples | owner.examples

    def writes(self) -> bool:
        return any(said.has_written for said in self._recent)

    def extra_fields(self) -> list[str]:
        """What it has lately put in its answers that the schema does not name."""
        return sorted({name for said in self._recent for name in said.answer} - {*self._form.wanted})
