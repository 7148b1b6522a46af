"""The student of one step: it hears the model's answers, and decides which items need no more of them."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from hardwon.errors import HardwonError
from hardwon.student import account, bounds, trust
from hardwon.student.assessment import Assessment, assess
from hardwon.student.classifier import Example, Guess
from hardwon.student.decision import Decision
from hardwon.student.evidence import Confirmed, Fields, ModelAnswer, cells_of, mark_of
from hardwon.student.features import Cells, Embed
from hardwon.student.form import Form
from hardwon.student.teachers import Model, Owner
from hardwon.student.training import Training

# Items are guessed this many at a time, which is far cheaper than singly.
_AHEAD = 256
# The evidence is weighed again when it has grown by this share.
_REASSESS = 0.02
# A guess that is doubted more than this says little about drift.
_WATCHED_DOUBT = 0.25
_RECORD_AT_A_TIME, _RECORD_CALLS_AN_ITEM = 10, 2


class Student:
    """For one thread at a time. Its fitted models are kept at `path`, with suffixes of their own."""

    def __init__(
        self,
        form: Form,
        confirmed: Sequence[Confirmed],
        max_error: float,
        embed: Embed,
        path: Path,
        key_columns: Collection[str] = (),
    ) -> None:
        self._form, self._max_error = form, max_error
        self._owner, self._model = Owner(form, confirmed), Model(form)
        self._from_owner, self._from_both = (
            Training(path.with_name(f"{path.name}.{kind}.npz"), form.sizes, embed, key_columns)
            for kind in ("confirmed", "all")
        )
        self._training = self._from_both
        self._assessment: Assessment | None = None
        self._unseen: list[str] = []
        # Why there is no assessment, and how many answers were heard since the last try at one.
        self._obstacle, self._news = "", math.inf
        self._is_broken = False
        self._coming: dict[str, Cells] = {}

    def hear(self, answers: Iterable[ModelAnswer]) -> None:
        for said in answers:
            self._model.hear(said)
            self._news += math.inf if said.is_record or self._model.drifted_at is said else 1

    def expect(self, items: Iterable[Fields]) -> None:
        """The items that it will be asked to decide, in about that order."""
        self._coming |= {mark_of(fields): cells for fields in items if (cells := cells_of(fields))}

    def decide(self, fields: Fields, draw: float, *, again: bool = False) -> Decision:
        """`draw` is random, from 0 to 1. With `again`, what the model has answered before is asked anew."""
        mark, cells = mark_of(fields), cells_of(fields)
        self._coming.pop(mark, None)
        if twin := self._owner.twin(fields):
            return Decision("identical", twin.rest | twin.answer, alike=(twin.name,))
        if not cells:
            return Decision("empty")
        if mark in self._owner.contradicted:
            return Decision("contradicted")
        assessment = self._assessed()
        guess = self._guessed(mark, cells) if assessment else None
        if not assessment or not guess:
            return Decision("off")
        decision = self._judged(mark, guess, assessment)
        if not decision.is_answered:
            return decision
        assert decision.guess is not None
        as_pinned = self._form.label(decision.guess | self._owner.pins(mark))
        if as_pinned != self._form.label(decision.guess) or self._form.schema.violations(decision.guess):
            return replace(decision, reason="unsure")
        if again and mark in self._model.latest:
            return replace(decision, reason="again")
        chance = self._model.drift.audit_chance
        if decision.reason == "agreement" and decision.doubt:
            chance = max(chance, trust.audit_chance(decision.doubt, self._max_error))
        return replace(decision, reason="audit", chance=chance) if draw < chance else decision

    def record_wanted(self, pending: int, asked: int) -> list[Confirmed]:
        """The next confirmed rows to ask the model, in a run with `pending` items that has `asked` some."""
        if self._form.open_fields or not (assessment := self._assessed()):
            return []
        marks = trust.worth_asking(
            assessment.confirmed, assessment.agreement, assessment.record, self._max_error
        )
        earned = _RECORD_CALLS_AN_ITEM * (len(self._model.answers) + pending) - len(self._model.record)
        room = min(earned, max(trust.FIRST_RECORD, _RECORD_CALLS_AN_ITEM * pending) - asked)
        at_a_time = max(trust.FIRST_RECORD - len(self._model.record), 0) or _RECORD_AT_A_TIME
        marks = [mark for mark in marks if mark not in self._model.unanswered][:at_a_time]
        return [self._owner.rows[mark] for mark in marks] if len(marks) <= room else []

    def standing(self) -> account.Standing:
        if self._form.open_fields:
            return account.Standing(
                False, None, account.no_choices(self._form), account.of_evidence(self._owner, [])
            )
        assessment = self._assessed()
        notices = account.of_evidence(self._owner, self._unseen if assessment else [])
        notices += [*self._from_owner.notices, *self._from_both.notices]
        return account.standing(assessment, self._obstacle, self._model, self._max_error, notices)

    def _judged(self, mark: str, guess: Guess, assessment: Assessment) -> Decision:
        earlier = self._model.latest.get(mark)
        if earlier and earlier.label and assessment.repeats.share and self._training is self._from_both:
            answer, bound = self._form.answer(earlier.label), assessment.repeats.bound
            return Decision("repeats", answer, alike=(earlier.said.name,), doubt=bound)
        decision = Decision("off", self._form.answer(guess.label), alike=guess.alike)
        if guess.oddity or guess.closeness < assessment.floor:
            return replace(decision, reason=guess.oddity or "unlike")
        decision = replace(decision, margin=guess.margin)
        if assessment.error:
            decision = replace(decision, confidence=round(1 - assessment.error.at(guess.margin), 3))
        best, doubt = assessment.best, assessment.doubt.at(guess.margin) if assessment.doubt else None
        if self._form.open_fields:
            return decision
        for earned in (assessment.agreement, assessment.record):
            if earned.admits(guess.margin, guess.closeness):
                reason = "audit" if earned.is_on_trial else earned.way
                return replace(decision, reason=reason, doubt=doubt)
        is_watched = best.share and doubt is not None and doubt < _WATCHED_DOUBT
        return replace(
            decision, reason="unsure" if best.share else "off", doubt=doubt if is_watched else None
        )

    def _guessed(self, mark: str, cells: Cells) -> Guess | None:
        items = {mark: cells}
        if not self._training.has_guessed(mark):
            items |= islice(self._coming.items(), _AHEAD)
        try:
            return self._training.guesses(items)[mark]
        except HardwonError as error:
            self._break(error)
            return None

    def _assessed(self) -> Assessment | None:
        if self._news > _REASSESS * len(self._model.answers) and not self._is_broken:
            self._news = 0
            try:
                self._assessment = self._assess()
            except HardwonError as error:
                self._break(error)
        return self._assessment

    def _assess(self) -> Assessment | None:
        examples = self._model.examples(self._owner)
        self._obstacle = self._obstacle_in(examples)
        if self._obstacle:
            return None
        if len(examples) == len(self._owner.examples) or self._is_model_the_weaker():
            self._training, examples = self._from_owner, self._owner.examples
        else:
            self._training = self._from_both
        self._training.update(examples)
        known = {mark: heard.cells for mark, heard in self._model.latest.items()}
        self._unseen = self._form.unseen(example.label for example in examples.values())
        guesses = self._training.guesses(known | _cells(self._owner.examples))
        unconfirmed = self._form.unseen(example.label for example in self._owner.examples.values())
        unseen_share = len(unconfirmed) / self._form.choice_count
        return assess(guesses, self._owner, self._model, self._max_error, unseen_share)

    def _obstacle_in(self, examples: Mapping[str, Example]) -> str:
        if not self._form.names:
            return account.no_choices(self._form)
        if extra := self._model.extra_fields():
            return account.extra_fields(extra)
        if self._model.writes():
            return account.WRITES
        has_rows = len(self._owner.examples) > 1
        if not has_rows and len(examples) < bounds.fewest_answers(self._max_error):
            return account.too_little(len(examples), len(self._owner.examples), self._max_error)
        if len({example.label for example in examples.values()}) == 1:
            return account.ONE_ANSWER
        return ""

    def _is_model_the_weaker(self) -> bool:
        """Whether the confirmed rows alone teach better answers than the model's, which would spoil them."""
        truth = self._owner.examples
        recorded = {mark: truth[mark] for mark in self._model.record if mark in truth}
        if len(recorded) < trust.FEWEST_CONFIRMED or len({one.label for one in truth.values()}) == 1:
            return False
        self._from_owner.update(truth)
        guesses = self._from_owner.guesses(_cells(recorded))
        student_right = sum(guesses[mark].label == one.label for mark, one in recorded.items())
        model_right = sum(self._model.record[mark] == one.label for mark, one in recorded.items())
        return student_right > model_right

    def _break(self, error: HardwonError) -> None:
        self._assessment, self._obstacle, self._is_broken = None, str(error), True


def _cells(examples: Mapping[str, Example]) -> dict[str, Cells]:
    return {mark: example.cells for mark, example in examples.items()}
