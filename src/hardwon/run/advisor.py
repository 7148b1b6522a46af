"""Joins a step to its student: for each item, the examples to show, or an answer that needs no model."""

import json
import threading
from collections.abc import Sequence
from functools import partial
from typing import Any

from hardwon.agent import briefing, outputs, per_item
from hardwon.agent.delivery import Delivery, deliver
from hardwon.agent.task import Task
from hardwon.layout import STATE_FOLDER
from hardwon.plan.steps import AgentStep
from hardwon.plan.workflow import fingerprint
from hardwon.run import receipts
from hardwon.run.advice import Advice
from hardwon.search.embedder import embed
from hardwon.sources.confirmed import likeness
from hardwon.sources.items import Item, ReadyAnswer, key_fields, shown
from hardwon.student import stored
from hardwon.student.decision import Decision
from hardwon.student.evidence import Confirmed, Fields, draw
from hardwon.student.examples import Examples, text_to_match
from hardwon.student.form import Form
from hardwon.student.student import Student
from hardwon.tables.declarations import item_name
from hardwon.text.wording import counted


class Advisor:
    """It hears of the model's answers from the ledger, so lanes, workers and resumed runs all agree."""

    def __init__(self, task: Task[AgentStep], field_names: Sequence[str]) -> None:
        step = task.step
        assert step.precedents and step.for_each
        self._task, self._wanted, self._lock = task, step.precedents, threading.Lock()
        self._form = Form(step.output_schema, step.precedents.answer)
        self._folder = task.run.workflow.root / STATE_FOLDER
        self._embed = partial(embed, folder=self._folder / "search")
        self.notices: list[str] = []
        names = step.for_each.fields or field_names
        table = task.plan.table(self._wanted.table)
        assert table
        with task.run.ledger.database.read() as connection:
            self._inputs = fingerprint(outputs.of_steps(connection, task, briefing.handed(step)))
            rows = stored.pinned_rows(connection, table, task.plan.group)
            confirmed, unfit = stored.confirmed_rows(connection, table, rows, self._form, names, step.id)
        if unfit:
            self.notices.append(
                f"{counted(unfit, 'confirmed row is', 'confirmed rows are')} not used:"
                " the answer does not fit the step's schema."
            )
        self._confirmed = list(confirmed.values())
        self._keys = {row.name: key for key, row in confirmed.items()}
        texts = {key: text_to_match(rows[key].data, self._wanted.match) for key in confirmed}
        self._texts = {row.name: texts[key] for key, row in confirmed.items()}
        reviewed = {*self._wanted.answer}
        to_show = [
            (row, texts[key]) for key, row in confirmed.items() if texts[key] and reviewed <= {*row.answer}
        ]
        self._examples = Examples(to_show, self._wanted.count, self._embed)
        self._place: stored.Place | None = None
        self._student: Student
        self._given: Delivery
        self._heard = 0
        self._expected: Sequence[Item] = ()

    def expect(self, items: Sequence[Item]) -> None:
        """Work on many items at once is much faster than on each alone."""
        with self._lock:
            if items is not self._expected:
                self._expected = items
                new = [item for item in items if not item.carried]
                if not self._task.run.options.is_scored:
                    self._caught_up().expect(self._shown(item) for item in new)
                self._examples.vectors([text_to_match(item.fields, self._wanted.match) for item in new])

    def advise(self, item: Item, run_id: str | None = None) -> Advice:
        """`run_id` is for an advisor that outlives the run that it was made in, as it does among asks."""
        run, fields = self._task.run, self._shown(item)
        if run.options.is_scored:
            # The student has been taught this very row, so it takes no part.
            nearest = self._nearest_unlike(item.fields, text_to_match(item.fields, self._wanted.match))
            return Advice(self._turns(nearest), origin={"examples": [row.name for row in nearest]})
        with self._lock:
            decision = self._caught_up().decide(
                fields, draw(run_id or run.id, item.key), again=run.options.redo
            )
            lesson, given = self._lesson(item_name(item.key), fields), self._given
        # The student sees only the item. So it neither answers nor learns from one that has notes of its own.
        has_notes = decision.reason != "identical" and per_item.is_handed_notes(self._task, given, item)
        if has_notes:
            decision = Decision("notes")
        nearest = self._examples.nearest(text_to_match(item.fields, self._wanted.match))
        origin: dict[str, Any] = {"examples": [row.name for row in nearest]}
        if decision.guess is not None and decision.confidence is not None:
            # Kept beside the row, so that an answer which goes against it is reviewed first.
            origin["lookup"] = {"answer": self._reviewed(decision.guess), "confidence": decision.confidence}
        ready: ReadyAnswer | None = None
        if self._wanted.reuse and not run.options.test:
            if decision.is_answered:
                ready = {"answer": decision.guess, "origin": self._origin(decision)}
            else:
                origin["asked"] = decision.reason
                lesson["answer"] |= decision.to_keep()
        return Advice(
            self._turns(nearest), ready, origin, None if self._form.open_fields or has_notes else lesson
        )

    def record_items(self, pending: int, asked: int) -> list[tuple[Item, Advice]]:
        """Confirmed rows to ask the model about now, as items with their own answers hidden."""
        with self._lock:
            rows = self._caught_up().record_wanted(pending, asked)
            lessons = [self._lesson(row.name, row.fields) for row in rows]
        found = []
        for row, lesson in zip(rows, lessons, strict=True):
            lesson["answer"]["is_record"] = True
            item = Item(json.dumps({receipts.RECORD: f"confirmed {row.name}"}), dict(row.fields))
            examples = self._turns(self._nearest_unlike(row.fields, self._texts[row.name]))
            found.append((item, Advice(examples, lesson=lesson, scored_as=self._keys[row.name])))
        return found

    def account(self) -> dict[str, Any]:
        """The state of the "student" for the run's summary, and "notices"."""
        notices = [*self.notices, *filter(None, [self._examples.notice])]
        if not self._wanted.reuse or self._task.run.options.test:
            return {"student": None, "notices": notices}
        with self._lock:
            standing = self._caught_up().standing()
        student = {"on": standing.is_on, "max_error": self._wanted.max_error, "bound": standing.bound}
        state = f"The student is {'on' if standing.is_on else 'off'}. {standing.why}"
        return {
            "student": {**student, "why": standing.why},
            "notices": [*notices, *standing.notices, state],
        }

    def _caught_up(self) -> Student:
        """A guide can change in mid-run, and the student then starts again under the new instructions."""
        task = self._task
        with task.run.ledger.database.read() as connection:
            self._given = deliver(connection, task)
            # Lessons change as the curators work, and audits show it if that changes any answers.
            guides = [one for one in self._given.records if one["delivery"] != "excerpt"]
            place = stored.Place(task.step.id, task.plan.group, self._instructions(guides))
            is_new = place != self._place
            answers, self._heard = stored.answers_after(connection, place, 0 if is_new else self._heard)
            if is_new and not answers and (set_aside := stored.count_set_aside(connection, place)):
                self.notices.append(
                    "The step's description, guides, inputs, choices or model have changed, so the student"
                    f" sets aside {counted(set_aside, 'answer')} that the model gave before."
                )
        if is_new:
            path = self._folder / "student" / fingerprint(place.prefix)
            keys = [name for name in key_fields(task.plan, task.step) if name not in self._wanted.match]
            self._student = Student(
                self._form, self._confirmed, self._wanted.max_error, self._embed, path, keys
            )
            self._place = place
        self._student.hear(answers)
        return self._student

    def _instructions(self, guides: list[dict[str, Any]]) -> str:
        """Everything but the item that bears on the model's answer."""
        task, step = self._task, self._task.step
        assert step.for_each
        return fingerprint(
            [
                task.plan.instructions_version(step),
                task.plan.values_used_by(step),
                [step.title, step.validation_schema, step.for_each.fields, task.grant.tools],
                [self._wanted.table, self._wanted.match, self._wanted.count],
                [task.model, guides, self._inputs],
            ]
        )

    def _nearest_unlike(self, fields: Fields, text: str) -> list[Confirmed]:
        """The examples as if this item, and every repeat of it, had never been confirmed."""
        like = partial(likeness, self._task.plan, self._task.step)
        own = like(dict(fields))
        return self._examples.nearest(text, lambda row: like(dict(row.fields)) == own)

    def _shown(self, item: Item) -> Fields:
        seen = shown(self._task.step, item.fields)
        if receipts.saves_to_its_source(self._task):
            return {name: value for name, value in seen.items() if name not in self._form.wanted}
        return seen

    def _lesson(self, name: str, fields: Fields) -> dict[str, Any]:
        assert self._place
        return {"table": self._place.table, "answer": {"name": name, "fields": fields}}

    def _turns(self, nearest: Sequence[Confirmed]) -> list[list[Any]]:
        # The nearest comes last, where a model gives it the most weight.
        return [[row.fields, self._reviewed(row.answer), row.reason] for row in reversed(nearest)]

    def _reviewed(self, answer: dict[str, Any]) -> dict[str, Any]:
        return {name: answer[name] for name in self._wanted.answer if name in answer}

    def _origin(self, decision: Decision) -> dict[str, Any]:
        assert decision.guess is not None
        origin = {"by": "precedents", "trust": decision.reason, "precedents": list(decision.alike)}
        confidence = {} if decision.confidence is None else {"confidence": decision.confidence}
        return {**origin, **confidence, "answer": self._reviewed(decision.guess)}
