"""One item, answered now: on the command line and in Python."""

import json
import os
import random
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest
from fake_model import FakeModel, Raw, item_of
from mailing import SEND, Mailing
from messages import USUAL, messages
from project import LABEL, Project

from hardwon.errors import HardwonError, InputError
from hardwon.run.asking import Asker
from hardwon.run.asks import Ask
from hardwon.search.embedder import embed
from hardwon.student.classifier import Classifier
from hardwon.text.json_schema import form_of


@pytest.fixture
def desk(project, model):
    project.triage()
    model.always({"label": "a"})
    return project


def ask(project, code=0, **fields):
    given = [part for name, value in fields.items() for part in ("--field", f"{name}={value}")]
    return project.run("work", *given, command="ask", code=code)


@contextmanager
def asking(project):
    """The engine that a server keeps, in this process."""
    with Asker(project.workspace._ledger) as asker:
        yield lambda **fields: asker.ask(Ask("work", fields, None, {}, None))


def at_once(work, items):
    with ThreadPoolExecutor(len(items)) as threads:
        return [threads.submit(work, item) for item in items]


def until(holds):
    for _ in range(600):
        if holds():
            return
        time.sleep(0.05)
    raise AssertionError("It never happened.")


def test_ask_saves_its_row_and_is_paid_for_once(desk, model, database_url):
    row = {"id": "002", "text": "message 2", "label": "a"}
    assert ask(desk, id="002", text=" message 2 ") == row == ask(desk, id="002", text="message 2")
    assert desk.rows() == [row] == json.loads(desk.read("db/rows.json")) and len(model.requests) == 1
    run = desk.run()
    assert (run["skipped"], run["model_calls"]) == (1, 2)
    desk.workspace.tables.upsert("rows", [{"id": "003", "label": "b"}])
    assert ask(desk, id="003", text="message 3")["label"] == "b" and len(model.requests) == 3
    model.always({"label": "b"})
    assert ask(desk, id="002", text="edited")["label"] == "b"
    (day,) = desk.run(command="asks")
    assert (day["asks"], day["model_calls"], day["tokens"]) == (2, 2, 220)


def test_types_make_no_new_item(desk, model):
    desk.write("inbox.csv", "id,text,amount,note\n7,lamp,25,\n8,rug,30,\n")
    with asking(desk) as asked:
        asked(id=7, text="lamp\n", amount=25)
        assert desk.run()["model_calls"] == 1
        assert asked(id=8, text="rug", amount=30, note=None).by == "saved"
        assert asked(id=7, text="lamp", amount=26).by == "model"


@pytest.mark.parametrize(
    ("table", "key"),
    [
        ({}, "id"),
        ({"row_schema": {"properties": {"id": {"type": "integer"}}}}, "id"),
        ({"key": [], "merge": "append"}, []),
    ],
)
def test_item_with_no_key_gets_one_from_its_content(desk, model, table, key):
    desk.triage(table=table, for_each={"key": key})
    first = ask(desk, text="one")
    assert ask(desk, text="one") == first != ask(desk, text="two")
    assert len(desk.rows()) == len(model.requests) == 2
    if not key:
        desk.write("inbox.csv", "text\none\n")
        assert desk.run()["skipped"] == 1


def test_list_answer_gives_its_rows(desk, model):
    desk.triage(table={"key": ["id", "label"]}, validation_schema={"type": "array", "items": LABEL})
    model.says([{"label": "b"}, {"label": "a"}], [])
    assert [row["label"] for row in ask(desk, id=1, text="x")] == ["b", "a"]
    assert ask(desk, id=2, text="y") == [] == ask(desk, id=2, text="y") and len(model.requests) == 2


def test_step_that_saves_to_its_source_keeps_the_asked_fields(desk, model):
    desk.triage(for_each={"source": "rows"})
    assert ask(desk, id=1, text="x") == {"id": "1", "text": "x", "label": "a"}
    assert desk.run()["model_calls"] == 0


@pytest.mark.parametrize(
    ("fields", "told"),
    [
        ({"id": 1, "txet": "x"}, 'Did you mean "text"?'),
        ({"ID": 1, "text": "x"}, 'Did you mean "id"?'),
        ({"id": 1, "text": " "}, "Give it text."),
        ({"id": 1, "text": "x", "state": "closed"}, "takes only items where"),
        ({"id": "x" * 3000, "text": "x", "state": "open"}, "longer than 2,000 bytes"),
        ({}, "--field NAME=VALUE"),
    ],
)
def test_bad_item_is_refused_before_any_call(desk, model, fields, told):
    desk.triage(for_each={"fields": ["text"], "where": {"state": "open"}})
    assert told in ask(desk, code=2, **fields)["error"]
    assert not model.requests and not desk.workspace.asks()


def test_only_json_and_only_a_step_with_items_can_be_asked(desk):
    for item in ({"text": float("nan")}, {"text": {1, 2}}, {"text": "\ud800"}, ["text"]):
        with pytest.raises(InputError, match="The item"):
            desk.workspace.ask("work", item)
    desk.plan({"id": "work"})
    assert "cannot be asked" in ask(desk, code=2, text="x")["error"]


def test_asks_are_not_among_the_runs(desk, model):
    model.says(*[{"label": "wrong"}] * 3)
    failed = desk.run(code=1)["run_id"]
    with asking(desk) as asked:
        done = asked(id="9", text="x")
    assert (
        [run["run_id"] for run in desk.workspace.runs()]
        == [failed]
        == [desk.workspace.show("last")["run_id"]]
    )
    assert "work: 1 ask today" in desk.cli("runs").out
    assert desk.run(command="resume")["run_id"] == failed
    assert desk.workspace.inspect(done.run, "work")["attempts"][0]["verdict"] == "passed"
    desk.workspace.undo(done.run)
    assert len(desk.rows()) == 3


def test_rules_answer_without_the_model_and_edits_reach_the_next_ask(desk, model):
    with asking(desk) as asked:
        assert asked(id=1, text="refund").by == "model"
        desk.triage(description="New words.", rules=[{"when": {"text": "spam"}, "then": {"label": "b"}}])
        assert asked(id=2, text="spam")[:2] == ({"id": 2, "text": "spam", "label": "b"}, "rules")
        asked(id=3, text="other")
        assert len(model.requests) == 2 and "New words." in model.requests[1]["messages"][0]["content"]
        desk.write("planning/plan.json", "{")
        with pytest.raises(InputError, match=r"plan\.json"):
            asked(id=4, text="x")


def test_a_days_asks_share_the_limits_of_a_run(desk, model):
    desk.write("workflow.json", {"limits": {"tokens": 2000}})
    model.usage = {"prompt_tokens": 980, "completion_tokens": 10, "total_tokens": 990}
    first, _ = ask(desk, text="one"), ask(desk, text="two")
    assert "token limit of 2,000" in ask(desk, code=1, text="three")["error"]
    assert ask(desk, text="one") == first and len(model.requests) == 2
    assert desk.workspace.asks()[0]["failed"] == 1


def test_equal_asks_at_once_cost_one_call_and_others_go_side_by_side(desk, model, database_url):
    together = threading.Barrier(4, timeout=30)
    model.always(lambda _: together.wait() is None or {"label": "a"})
    with asking(desk) as one, asking(desk) as other:
        replies = at_once(lambda n: (one if n % 3 else other)(id=n % 4, text="x"), range(24))
    assert [reply.result().row["id"] for reply in replies] == [n % 4 for n in range(24)]
    assert len(model.requests) == len(desk.rows()) == 4


def test_equal_asks_at_once_share_a_failure(desk, model):
    model.always(lambda _: time.sleep(0.3) or {"label": "wrong"})
    with asking(desk) as asked:
        replies = at_once(lambda _: asked(text="x"), range(6))
    assert all("No valid answer" in str(reply.exception()) for reply in replies) and len(model.requests) == 3


def test_ask_can_be_cancelled(desk, model):
    freed = threading.Event()
    model.always(lambda _: freed.wait(30) and {"label": "a"})
    with asking(desk) as asked, ThreadPoolExecutor() as threads:
        reply = threads.submit(asked, text="x")
        until(lambda: model.requests)
        desk.workspace.cancel("ask-")
        assert "Cancelled" in str(reply.exception(20))
        freed.set()
    assert not desk.rows()


@pytest.mark.parametrize("more", [{}, {"channel": "chat"}])
def test_the_next_run_hands_an_asked_item_to_later_steps_once(desk, model, more):
    each = {"source": "inbox.csv", "key": "id", "fields": ["text"]}
    first = {"id": "work", "for_each": each, "validation_schema": LABEL, "save_to": "rows"}
    desk.plan(first, {"id": "digest", "context_dependencies": ["work"]})
    ask(desk, id="004", text="late", **more)
    assert len(desk.output(desk.run())) == 3
    desk.write("inbox.csv", desk.read("inbox.csv") + "004,late\n")
    model.says(Raw({"error": {"message": "no"}}, 400))
    assert desk.run(code=1)["from_model"] == 0
    assert [row["id"] for row in desk.output(desk.run())] == ["004"]
    assert desk.output(desk.run()) == []


def test_call_waits_for_approval_and_happens_once(project, model):
    mailing = Mailing(project, model, "a@example.test", approve=[SEND])
    for _ in range(2):
        assert ask(project, code=3, id=1, to="a@example.test")["status"] == "waiting"
    (waiting,) = project.workspace.inbox()
    assert project.run()["model_calls"] == 0 and not mailing.sent()
    assert project.run(waiting["id"], "approve", command="answer")["status"] == "completed"
    assert ask(project, id=1, to="a@example.test")["label"] == "a"
    assert mailing.sent() == ["a@example.test"] and len(model.requests) == 2


def test_curators_follow_an_ask(desk, model):
    config = {"tools": [], "knowledgebase_access": "read-write", "knowledgebase_contribution": "Facts."}
    desk.triage(config=config)
    with asking(desk) as asked:
        run = asked(text="x").run
    (batch,) = desk.workspace.show(run)["curation"]
    assert batch["status"] != "pending" and len(model.requests) > 1


def test_corrected_asks_are_no_sample_of_accuracy(desk):
    with asking(desk) as asked:
        for n in range(80):
            asked(id=n, text=f"message {n}")
    (before,) = desk.workspace.accuracy()
    drawn = {int(key) for key in before["spot_checks"]}
    assert 5 <= len(drawn) < 40
    desk.workspace.tables.upsert("rows", [{"id": n, "label": "b"} for n in [*{*range(80)} - drawn][:10]])
    desk.workspace.tables.confirm("rows", [*drawn])
    (week,) = desk.workspace.accuracy()[0]["weeks"]
    assert (week["right"], week["of"]) == (len(drawn), len(drawn))


def test_student_takes_over_asks_is_audited_and_stops_at_a_drift(project, model, monkeypatch):
    precedents = {"table": "rows", "match": "text", "answer": ["label"], "max_error": 0.1}
    schema = form_of(label={"enum": [*USUAL]})
    project.triage(0, for_each={"fields": ["text"]}, validation_schema=schema, precedents=precedents)
    truth, fits, fit = dict(messages(270)), [], Classifier.fit
    # All at once, which is far cheaper than singly.
    embed([*truth], project.root / ".hardwon/search")
    texts, ids = iter([*truth]), random.Random(1)
    monkeypatch.setattr(Classifier, "fit", lambda self: fits.append(1) or fit(self))
    # The audits are drawn by the runs' ids.
    monkeypatch.setattr("hardwon.ledger.runs.new_ask_id", lambda: f"ask-20260101-{ids.getrandbits(64):x}")
    model.always(lambda request: {"label": truth[item_of(request)["text"]]})
    with asking(project) as asked:
        answers = [asked(text=next(texts)) for _ in range(150)]
        by_student = [one for one in answers if one.by == "precedents"]
        assert len(by_student) > 30 and len(fits) < 8
        assert sum(one.row["label"] != truth[one.row["text"]] for one in by_student) <= 15
        assert any(project.workspace.show(one.run)["audits"] for one in answers[-100:])
        row = by_student[-1].row
        other = next(label for label in USUAL if label != row["label"])
        project.workspace.tables.upsert("rows", [{"id": row["id"], "label": other}])
        assert asked(id="twin", text=row["text"]).row["label"] == other
        truth = {text: USUAL[USUAL.index(label) - 1] for text, label in truth.items()}
        later = [asked(text=next(texts)) for _ in range(120)]
        assert all(one.row["label"] == truth[one.row["text"]] for one in later[-20:])


def test_workspaces_of_one_program_keep_their_own_environments(tmp_path):
    with (
        FakeModel() as first,
        FakeModel() as second,
        closing(Project(tmp_path / "a")) as one,
        closing(Project(tmp_path / "b")) as other,
    ):
        for project, model, label in ((one, first, "a"), (other, second, "b")):
            project.triage()
            project.write(".env", f"HARDWON_MODEL=compat:{label}\nHARDWON_BASE_URL={model.url}\n")
            model.always({"label": label})
        assert [project.workspace.ask("work", {"text": "x"})["label"] for project in (one, other)] == [
            "a",
            "b",
        ]
        assert "HARDWON_BASE_URL" not in os.environ
        one.write(".env", "HARDWON_MODEL=compat:a\n")
        with pytest.raises(InputError, match="HARDWON_BASE_URL"):
            one.workspace.ask("work", {"text": "y"})
        assert len(first.requests) == len(second.requests) == 1


def test_killed_engine_fails_its_ask_and_starts_again(desk, model, service):
    desk.write("workflow.json", {"write_back": [{"table": "rows", "url": service.url}]})
    desk.workspace.ask("work", {"text": "first"})
    engine = desk.workspace._resident._child._process
    model.says(lambda _: engine.send_signal(signal.SIGKILL) or {"label": "b"})
    with pytest.raises(HardwonError, match="Ask again"):
        desk.workspace.ask("work", {"text": "second"})
    assert desk.workspace.ask("work", {"text": "second"})["label"] == "a"
    desk.workspace.close()
    assert len(json.loads(desk.read("db/rows.json"))) == 2
    assert {sent.json["text"] for sent in service.requests} == {"first", "second"}
