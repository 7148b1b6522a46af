"""The bound, on items that overlap. The model and the embedder are simulated."""

import random
import zlib
from collections import Counter
from functools import cache

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from hardwon.student import bounds
from hardwon.student.classifier import Classifier, Example
from hardwon.student.evidence import Confirmed, ModelAnswer, draw
from hardwon.student.form import Form
from hardwon.student.student import Student
from hardwon.text.json_schema import Schema, form_of

LABELS = list("abcdefghij")
FORM = Form(Schema(form_of(label={"enum": LABELS})), ["label"])


@pytest.fixture(autouse=True)
def one_thread():
    """Tests run side by side, where the threads of small sums only wait for each other."""
    with threadpool_limits(1):
        yield


@cache
def vector(word):
    return np.random.default_rng(zlib.crc32(word.encode())).normal(size=128).astype(np.float32)


def embed(texts):
    sums = np.array([sum(map(vector, text.split())) for text in texts])
    return sums / np.linalg.norm(sums, axis=1, keepdims=True)


def items(count, seed, labels=LABELS):
    """Each word is of the item's own label half of the time, so the student is about 90% right."""
    chance = random.Random(seed)

    def text(label):
        kinds = (label if chance.random() < 0.5 else chance.choice(LABELS) for _ in range(8))
        return " ".join(kind * 2 + chance.choice("wxyz") for kind in kinds)

    return [(text(label), label) for label in chance.choices(labels, k=count)]


def model(accuracy):
    def answer(text, label):
        chance = random.Random(text)
        return label if chance.random() < accuracy else chance.choice(sorted({*LABELS} - {label}))

    return answer


def student_of(tmp_path, confirmed=(), max_error=0.01):
    rows = [Confirmed(text, {"text": text}, {"label": label}) for text, label in confirmed]
    return Student(FORM, rows, max_error, embed, tmp_path / str(random.random()))


def run(student, new, asked):
    counts = Counter()
    student.expect({"text": text} for text, _ in new)
    while rows := student.record_wanted(len(new), counts["record"]):
        counts["record"] += len(rows)
        answers = ({"label": asked(row.name, row.answer["label"])} for row in rows)
        student.hear(ModelAnswer("", r.fields, a, is_record=True) for r, a in zip(rows, answers, strict=True))
    for text, label in new:
        decision, answer = student.decide({"text": text}, draw(text)), asked(text, label)
        counts[decision.reason] += 1
        if decision.is_answered:
            counts.update(answered=1, lost=(answer == label) - (decision.guess["label"] == label))
        else:
            student.hear([ModelAnswer("", {"text": text}, {"label": answer}, **decision.to_keep())])
    return counts


STRONG = model(0.95)
CONFIRMED = {
    "10 rows": lambda seed: items(10, seed),
    "100 rows": lambda seed: items(100, seed),
    "300 rows": lambda seed: items(300, seed),
    "only mistakes": lambda seed: [one for one in items(4000, seed) if STRONG(*one) != one[1]],
    "a fifth off the topic": lambda seed: items(300, seed, LABELS[:8]),
}


@pytest.mark.parametrize("case", CONFIRMED)
def test_a_strong_model_loses_no_more_than_the_bound(tmp_path, case):
    runs = [
        run(student_of(tmp_path, CONFIRMED[case](seed)), items(200, 99 + seed), STRONG) for seed in range(4)
    ]
    assert sum(one["lost"] for one in runs) <= 0.01 * 4 * 200


def test_a_weak_model_is_overruled_by_confirmed_rows(tmp_path):
    counts = run(student_of(tmp_path, items(200, 1)), items(300, 2), model(0.5))
    assert counts["answered"] > 230 and counts["lost"] < -50 and 0 < counts["record"] <= 200


@pytest.mark.parametrize(("max_error", "least_saved"), [(0.01, 0.5), (0.05, 0.8)])
def test_a_perfect_models_work_is_taken_over_with_no_review(tmp_path, max_error, least_saved):
    student = student_of(tmp_path, max_error=max_error)
    run(student, items(900, 1), model(1))
    counts = run(student, items(1000, 2), model(1))
    assert counts["answered"] >= least_saved * 1000 and counts["lost"] <= max_error * 1000
    assert counts["audit"] > 10 and student.standing().bound <= max_error


def test_with_no_error_allowed_agreement_is_never_enough(tmp_path):
    assert not run(student_of(tmp_path, items(20, 1), max_error=0), items(300, 2), model(1))["answered"]


def test_a_bound_of_one_percent_takes_231_answers_without_a_miss():
    limits = [bounds.disagreement_bounds(np.zeros(n), np.ones(n), n)[-1] for n in (230, 231)]
    assert limits[0] > 0.01 > limits[1] and bounds.fewest_answers(0.01) == 231


def test_the_bound_on_net_loss_covers_the_truth():
    chance = np.random.default_rng(0)
    draws = chance.choice(3, size=(400, 100), p=[0.86, 0.08, 0.06])
    limits = [bounds.net_loss_bounds(1.0 * (one == 1), 1.0 * (one == 2), 100)[-1] for one in draws]
    assert np.mean(np.array(limits) >= 0.02) >= 0.93


def test_a_held_out_guess_owes_nothing_to_the_rows_own_answer():
    def first_guess(label):
        labelled = [(items(1, 5)[0][0], label), *items(30, 1)]
        examples = [Example(t, t, {"text": t}, (LABELS.index(one),), True, 0) for t, one in labelled]
        guess = Classifier(examples, FORM.sizes, embed, ()).fit()[0]
        return guess.label, round(guess.closeness, 4)

    assert len({first_guess(label) for label in LABELS}) == 1


def test_shown_confidence_is_calibrated(tmp_path):
    student, new = student_of(tmp_path, items(600, 1)), items(1500, 2)
    student.expect({"text": text} for text, _ in new)
    decisions = [(student.decide({"text": text}, 1), label) for text, label in new]
    shown = [(one.confidence, one.guess["label"] == label) for one, label in decisions if one.confidence]
    for part in np.array_split(np.array(sorted(shown, key=lambda pair: pair[0])), 3):
        assert abs(part[:, 0].mean() - part[:, 1].mean()) < 0.07
