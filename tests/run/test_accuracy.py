"""Spot checks, accuracy by week, and the count of corrections."""

import random

import pytest
import sqlalchemy as sa
from fake_model import Raw

from hardwon.ledger import schema
from hardwon.tables.accuracy import Check, Estimate, Sample


@pytest.fixture
def answer(project, model):
    """Runs on this many new items, as if on that day, and gives their keys."""
    project.triage(0, rules=[{"when": {"text": "ruled"}, "then": {"label": "a"}}])
    model.always({"label": "a"})

    def run(count, day=None, text="asked"):
        keys = [str(len(project.rows()) + number) for number in range(count)]
        project.write("inbox.csv", "id,text\n" + "".join(f"{key},{text}\n" for key in keys))
        run_id = project.run()["run_id"]
        if day:
            with project.workspace._ledger.database.write() as connection:
                connection.execute(
                    sa.update(schema.runs).filter_by(id=run_id).values(started=f"{day}T09:00:00.000Z")
                )
        return keys

    return run


def review(project, keys, label):
    return project.workspace.tables.upsert(
        "rows", [{"id": key, "label": label} for key in keys], confirm=True
    )


def weeks(project):
    return project.workspace.accuracy()[0]["weeks"]


def test_accuracy_goes_by_spot_checks_and_not_by_what_looked_wrong(database_url, project, answer):
    keys = answer(30)
    drawn = project.workspace.accuracy()[0]["spot_checks"]
    assert len(drawn) == 5 and "not known yet" in project.cli("accuracy").out
    assert [row["spot_check"] for row in project.workspace.tables.page("rows", limit=6)["rows"]] == [
        True
    ] * 5 + [False]
    review(project, [key for key in keys if key not in drawn][:10], "b")
    assert weeks(project)[0]["accuracy"] is None
    sheet = project.root / "review.csv"
    project.cli("db", "export", "rows", sheet, "--spot-checks")
    sheet.write_text(sheet.read_text().replace(",a,", ",b,", 1))
    project.cli("db", "upsert", "rows", sheet, "--confirm")
    (week,) = weeks(project)
    assert (week["right"], week["of"], week["accuracy"], week["low"], week["high"]) == (
        4,
        5,
        0.8,
        0.284,
        0.995,
    )
    assert project.workspace.accuracy()[0]["spot_checks"] == []


def test_fully_reviewed_runs_count_whole_by_week_and_by_who_answered(project, answer):
    review(project, answer(8, "2026-03-03", "ruled"), "a")
    review(project, answer(7, "2026-03-08"), "b")
    answer(9, "2026-03-09")
    first, second = weeks(project)
    assert (first["week"], first["right"], first["of"]) == ("2026-03-02", 8, 15)
    assert [first[way]["accuracy"] for way in ("rules", "student", "model")] == [1, None, 0]
    assert (second["week"], second["accuracy"], second["of"]) == ("2026-03-09", None, 0)


def test_fall_is_alerted_once_and_a_wobble_is_not(project, model, answer):
    model.always(lambda request: {"label": "a"} if "messages" in request else Raw({}))
    project.write("workflow.json", {"notify": [{"url": f"json://{model.url.split('/')[2]}/hook"}]})
    review(project, answer(20, "2026-03-03"), "a")
    keys = answer(10, "2026-03-10")
    review(project, keys[:9], "a"), review(project, keys[9:], "b")
    assert project.workspace.accuracy()[0]["fell"] is None
    review(project, keys[:4], "b")
    answer(1), answer(1)
    (alert,) = project.run(command="alerts")
    assert (
        alert["event"] == "accuracy"
        and "5 of 10 reviewed answers were right, against 20 of 20" in alert["body"]
    )


def test_corrections_are_counted_as_they_stand(project, answer):
    keys = answer(4)
    project.workspace.undo(review(project, keys[:1], "b")["change"])
    review(project, keys[1:], "a")
    review(project, keys[1:2], "b")
    project.workspace.tables.release("rows", keys[1:2])
    project.workspace.tables.confirm("rows", keys[1:2])
    (run,) = project.workspace.trend()
    assert (run["corrections"], run["reviewed"]) == (1, 3)


@pytest.mark.parametrize("reviews_spot_checks", [True, False])
def test_intervals_cover_the_truth_when_only_doubtful_rows_get_a_look(reviews_spot_checks):
    chance, covered = random.Random(3), 0
    for _ in range(1000):
        checks = []
        for size in (3, 40, 40, 100):
            rights = [chance.random() < 0.85 for _ in range(size)]
            seen = [not right or (reviews_spot_checks and place < 5) for place, right in enumerate(rights)]
            drawn = [
                Check("model", size / min(size, 5), rights[n] if seen[n] else None)
                for n in range(min(size, 5))
            ]
            checks += Sample(
                size, drawn, [Check("model", 1, rights[n]) for n in range(size) if seen[n]]
            ).checks()
        estimate = Estimate.from_checks(checks)
        covered += estimate.low <= 0.85 <= estimate.high
    assert covered >= 950
