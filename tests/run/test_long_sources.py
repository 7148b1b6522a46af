import json
import tracemalloc
from dataclasses import asdict

import pytest
import sqlalchemy as sa
from fake_model import item_of

from hardwon import workspace
from hardwon.agent import outputs
from hardwon.agent.task import Run
from hardwon.ledger import runs, schema, spool
from hardwon.ledger.leases import Lease
from hardwon.plan.options import Options
from hardwon.plan.workflow import fingerprint, fingerprints, read_snapshot
from hardwon.run import reading
from hardwon.run.choosing import choose
from hardwon.run.gathering import gather
from hardwon.run.summary import summary


@pytest.fixture(autouse=True)
def labels_everything(model):
    model.always({"label": "a"})


@pytest.fixture
def after_the_check(monkeypatch):
    def arrange(act):
        def leave(*arguments):
            reading.leave_for_run(*arguments)
            act()

        monkeypatch.setattr(workspace, "leave_for_run", leave)

    return arrange


def test_run_takes_the_items_and_notices_that_its_check_read(project, monkeypatch):
    project.triage()
    project.write("inbox.csv", "id,text\n1,a\n2\n")
    monkeypatch.setattr(reading, "keyed", lambda *_: pytest.fail("The source was read again."))
    run = project.run()
    assert run["model_calls"] == 2 and "fewer cells" in run["steps"][0]["notices"][0]
    assert not list((project.root / ".hardwon/checked").iterdir())


def test_file_that_changes_after_the_check_is_read_again(project, model, after_the_check):
    project.triage()
    project.write("inbox.csv", "id,text\n1,old\n")
    after_the_check(lambda: project.write("inbox.csv", "id,text\n1,new\n"))
    project.run()
    assert [item_of(request)["text"] for request in model.requests] == ["new"]


def test_file_that_goes_bad_after_the_check_fails_the_run_before_any_call(project, model, after_the_check):
    project.triage()
    after_the_check(lambda: project.write("inbox.csv", "id,text\n1,a\n1,b\n"))
    assert "line 3: duplicate key" in project.run(code=1)["error"] and not model.requests


def test_header_takes_the_spelling_of_stored_rows_which_the_check_does_not_see(project):
    project.triage()
    project.write("inbox.csv", "id,note\n1,a\n")
    project.run()
    project.write("inbox.csv", "id,NOTE\n1,a\n")
    assert project.run()["model_calls"] == 0


def test_order_of_work_and_of_output_holds_across_pages(project, model, monkeypatch, database_url):
    monkeypatch.setattr(spool, "IN_A_PAGE", 2)
    monkeypatch.setattr("hardwon.run.choosing.IN_A_PAGE", 2)
    project.triage(count=5, for_each={"concurrency": 1}, config={"retries": 0})
    model.says("Not JSON")
    project.run(code=1)
    project.triage(count=8, for_each={"concurrency": 1})
    run = project.run()
    assert [item_of(request)["id"] for request in model.requests[5:]] == ["006", "007", "008", "001"]
    assert [row["id"] for row in project.output(run)] == ["001", "006", "007", "008"]
    assert project.workspace.output(run["run_id"], "work") == {"default": project.output(run)}


@pytest.mark.parametrize(
    "rows", [[], [{}], [{"b": "é", "a": '}, {"'}, {"a": "\0"}], [{"a": [1, "\0", 2]}, {"a": 1.0}]]
)
def test_fingerprints_in_bulk_are_those_of_each_row(rows):
    assert fingerprints(rows) == [fingerprint(row) for row in rows]
    for values in ({}, {"B": 1, "A": "é"}):
        assert fingerprints(rows, paired_with=values) == [fingerprint([row, values]) for row in rows]


@pytest.mark.parametrize("count", [0, 1, 2, 5])
def test_list_written_in_parts_is_the_same_file(tmp_path, monkeypatch, count):
    monkeypatch.setattr(spool, "IN_A_PAGE", 2)
    rows = [{"id": number, "tags": ["é", []]} for number in range(count)]
    outputs.write_output(tmp_path.resolve() / "output.json", spool.Spool(rows))
    assert (tmp_path / "output.json").read_bytes() == outputs.json_bytes(rows)


def test_items_are_never_all_in_memory(project, monkeypatch):
    """Allocations are counted, so the result does not depend on the machine or on its load."""
    monkeypatch.setattr(spool, "IN_A_PAGE", 20)
    rows = [{"id": str(number), **{f"c{column}": "ab" for column in range(40)}} for number in range(2000)]
    project.triage()
    project.write("inbox.csv", "\n".join(map(",".join, [rows[0], *(row.values() for row in rows)])))
    ledger, options = project.workspace._ledger, Options(["default"])
    with Lease(ledger.database) as lease:
        with ledger.database.write() as connection:
            runs.create(connection, project.root, "run", read_snapshot(project.root), asdict(options))
        task = Run.of(ledger, runs.read(ledger, "run"), lease).task("default", "work", 1)
        chosen = choose(task)
        ended = {**task.key.columns(), "status": "completed", "time": "", "attempts": 1}
        done = [
            {**ended, "item": f'{{"id": "{row["id"]}"}}', "output": [row], "details": row} for row in rows
        ]
        whole = most_bytes(lambda: [json.loads(json.dumps(row)) for row in rows])
        assert most_bytes(lambda: choose(task)) < whole / 4
        with ledger.database.write() as connection:
            connection.execute(sa.insert(schema.units), done)
        path = task.output_of("work")
        assert most_bytes(lambda: outputs.write_output(path, gather(task, chosen))) < whole / 4
        assert most_bytes(lambda: summary(ledger, "run")) < whole / 4
        assert json.loads(path.read_text()) == rows


def most_bytes(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
