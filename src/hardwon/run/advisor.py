"""Joins a step to its student: for each item, the examples to show, or an answer that needs no model."""

import json
import threading
from collections.abc import Sequence
from functools import partial
from typing import Any

from hardwon.agent import briefing
from hardwon.agent import outputs as records
from hardwon.agent.delivery import deliver
from hardwon.agent.task import Unit
from hardwon.ledger.database import STATE_FOLDER
from hardwon.plan.steps import AgentStep
from hardwon.plan.workflow import fingerprint
from hardwon.run import receipts as saved_items
from hardwon.search.embedder import embed
from hardwon.sources.items import Item, key_fields
from hardwon.student import stored
from hardwon.student.decision import Decision
from hardwon.student.evidence import Confirmed, Fields, draw
from hardwon.student.examples import Examples, text_to_match
from hardwon.student.form import Form
from hardwon.student.student import Student
from hardwon.tables.declarations import item_name

_opening = threading.Lock()


def advisor_of(unit: Unit[AgentStep], items: Sequence[Item]) -> "Advisor":
    """The one of this visit and process, which is told of `items` to come."""
    unit = unit.whole or unit
    with _opening:
        place = (unit.plan.group, unit.step.id, unit.visit)
        if place not in unit.run.advisors:
            unit.run.advisors[place] = Advisor(unit, items)
        advisor = unit.run.advisors[place]
    advisor.expect(items)
    return advisor


class Advisor:
    """It hears of the model's answers from the ledger, so lanes, workers and resumed runs all agree."""

    def __init__(self, unit: Unit[AgentStep], items: Sequence[Item]) -> None:
        step = unit.step
        assert step.precedents and step.for_each
        self._unit, self._wanted, self._lock = unit, step.precedents, threading.Lock()
        self._form = Form(step.output_schema, step.precedents.answer)
        self._folder = unit.run.workflow.root / STATE_FOLDER
        self._embed = partial(embed, folder=self._folder / "search")
        self.notices: list[str] = []
        shown = step.for_each.fields or {name: None for item in items for name in item["fields"]}
        table = unit.plan.table(self._wanted.table)
        assert table
        with unit.run.ledger.database.read() as connection:
            self._inputs = fingerprint(records.outputs(connection, unit, briefing.handed(step)))
            rows = stored.pinned_rows(connection, table, unit.plan.group)
            confirmed, unfit = stored.confirmed_rows(connection, table, rows, self._form, shown, step.id)
        if unfit:
            self.notices.append(
                f"{unfit:,} confirmed rows are not used: their answer does not fit the step's schema."
            )
        self._confirmed = list(confirmed.values())
        texts = {key: text_to_match(rows[key].data, self._wanted.match) for key in confirmed}
        reviewed = {*self._wanted.answer}
        to_show = [
            (row, texts[key]) for key, row in confirmed.items() if texts[key] and reviewed <= {*row.answer}
        ]
        self._examples = Examples(to_show, self._wanted.count, self._embed)
        self._place: stored.Place | None = None
        self._student: Student
        self._heard, self._expected = 0, set[str]()

    def expect(self, items: Sequence[Item]) -> None:
        """Work on many items at once is much faster than on each alone."""
        with self._lock:
            new = [item for item in items if item["key"] not in self._expected]
            self._expected.update(item["key"] for item in new)
            if new:
                self._caught_up().expect(self._shown(item) for item in new)
                self._examples.vectors([text_to_match(item["fields"], self._wanted.match) for item in new])

    def advise(self, item: Item) -> Item:
        """The item with its "answer" and "origin", or with its "examples" and what to keep of the model's."""
        run, fields = self._unit.run, self._shown(item)
        with self._lock:
            student = self._caught_up()
            decision = student.decide(fields, draw(run.id, item["key"]), again=run.options.redo)
            lesson = self._lesson(item_name(item["key"]), fields)
        nearest = self._examples.nearest(text_to_match(item["fields"], self._wanted.match))
        advice: dict[str, Any] = {"examples": [row.name for row in nearest]}
        if decision.guess is not None and decision.confidence is not None:
            # Kept beside the row, so that an answer which goes against it is reviewed first.
            advice["lookup"] = {"answer": self._reviewed(decision.guess), "confidence": decision.confidence}
        advised = {**item, "examples": self._turns(nearest), "advice": advice}
        if not self._form.open_fields:
            advised["lesson"] = lesson
        if not self._wanted.reuse or run.options.test:
            return advised
        if decision.is_answered:
            return {**advised, "answer": decision.guess, "origin": self._origin(decision)}
        advice["asked"] = decision.reason
        lesson["answer"] |= decision.to_keep()
        return advised

    def record_items(self, pending: int, asked: int) -> list[Item]:
        """Confirmed rows to ask the model about now, as items with their own answers hidden."""
        with self._lock:
            rows = self._caught_up().record_wanted(pending, asked)
            lessons = [self._lesson(row.name, row.fields) for row in rows]
        items = []
        for row, lesson in zip(rows, lessons, strict=True):
            lesson["answer"]["is_record"] = True
            nearest = self._examples.nearest_to_row(row)
            key = json.dumps({saved_items.RECORD: f"confirmed {row.name}"})
            items.append(
                {"key": key, "fields": row.fields, "examples": self._turns(nearest), "lesson": lesson}
            )
        return items

    def account(self) -> dict[str, Any]:
        """The state of the "student" for the run's summary, and "notices"."""
        notices = [*self.notices, *filter(None, [self._examples.notice])]
        if not self._wanted.reuse or self._unit.run.options.test:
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
        unit = self._unit
        with unit.run.ledger.database.read() as connection:
            given = deliver(connection, unit.grant, unit.step.id).records
            # Lessons change as the curators work, and audits show it if that changes any answers.
            guides = [one for one in given if one["delivery"] != "excerpt"]
            place = stored.Place(unit.step.id, unit.plan.group, self._instructions(guides))
            is_new = place != self._place
            answers, self._heard = stored.answers_after(connection, place, 0 if is_new else self._heard)
            if is_new and not answers and (set_aside := stored.count_set_aside(connection, place)):
                self.notices.append(
                    "The step's description, guides, inputs, choices or model have changed, so the student"
                    f" sets aside {set_aside:,} answers that the model gave before."
                )
        if is_new:
            path = self._folder / "student" / fingerprint(place.prefix)
            keys = [name for name in key_fields(unit.plan, unit.step) if name not in self._wanted.match]
            self._student = Student(
                self._form, self._confirmed, self._wanted.max_error, self._embed, path, keys
            )
            self._place = place
        self._student.hear(answers)
        return self._student

    def _instructions(self, guides: list[dict[str, Any]]) -> str:
        """Everything but the item that bears on the model's answer."""
        unit, step = self._unit, self._unit.step
        assert step.for_each
        return fingerprint(
            [
                unit.plan.instructions_version(step),
                unit.plan.values_used_by(step),
                [step.title, step.validation_schema, step.for_each.fields, unit.grant.tools],
                [self._wanted.table, self._wanted.match, self._wanted.count],
                [unit.model, guides, self._inputs],
            ]
        )

    def _shown(self, item: Item) -> Fields:
        shown = saved_items.shown(self._unit.step, item["fields"])
        if saved_items.saves_to_its_source(self._unit):
            return {name: value for name, value in shown.items() if name not in self._form.wanted}
        return shown

    def _lesson(self, name: str, fields: Fields) -> dict[str, Any]:
        assert self._place
        return {"table": self._place.table, "answer": {"name": name, "fields": fields}}

    def _turns(self, nearest: Sequence[Confirmed]) -> list[list[Any]]:
        # The nearest comes last, where a model gives it the most weight.
        return [[row.fields, self._reviewed(row.answer)] for row in reversed(nearest)]

    def _reviewed(self, answer: dict[str, Any]) -> dict[str, Any]:
        return {name: answer[name] for name in self._wanted.answer if name in answer}

    def _origin(self, decision: Decision) -> dict[str, Any]:
        assert decision.guess is not None
        origin = {"by": "precedents", "trust": decision.reason, "precedents": list(decision.alike)}
        confidence = {} if decision.confidence is None else {"confidence": decision.confidence}
        return {**origin, **confidence, "answer": self._reviewed(decision.guess)}
