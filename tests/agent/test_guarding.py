"""What guards a call when runs overlap, stop short or are answered late. No engine or server is started."""

from contextlib import ExitStack
from itertools import count

import pytest
import sqlalchemy as sa
import stored_runs
from mailing import SEND, Mailing

from hardwon import secrecy
from hardwon.agent import effects
from hardwon.agent.task import Run
from hardwon.errors import RefusedError, RejectedError, UncertainError, WaitingError
from hardwon.inbox import inbox, once, questions
from hardwon.ledger import runs, schema
from hardwon.ledger.leases import Lease
from hardwon.run.choosing import choose
from hardwon.run.commit import begin, commit, fail

ONCE = {"once": {SEND: ["to"]}}


class Outbox:
    """Takes the part of the model and the server, for runs over one lead."""

    def __init__(self, project, model, held, **config):
        Mailing(project, model, "ann@a.test", **config)
        self.ledger = project.workspace._ledger
        self._lease = held.enter_context(Lease(self.ledger.database))
        self.sent, self._attempts = [], count(1)

    def begin(self, **options):
        stored = runs.read(self.ledger, stored_runs.create(self.ledger, **options))
        return Run.of(self.ledger, stored, self._lease).task("default", "work", 1).for_item('{"id": "1"}')

    def send(self, task, to="ann@a.test", body="Hello", error=None, attempt=None, seen=()):
        def act(arguments):
            self.sent.append(arguments)
            if error:
                raise UncertainError(error)
            return {"text": "Sent."}

        asked = effects.Call(
            SEND, {"to": to, "body": body}, attempt or next(self._attempts), True, {}, 0, seen
        )
        return effects.guarded(task, asked, act)

    def wait(self, task, **how):
        with pytest.raises(WaitingError) as raised:
            self.send(task, **how)
        fail(task, None, raised.value)
        return inbox.waiting(self.ledger)[-1].as_json()

    def answer(self, asked, text):
        return inbox.answer(self.ledger, str(asked["id"]), text)

    def save(self, task):
        (item,) = self.chosen(task)
        assert item.key == task.item
        work = begin(task, item)
        work.origin = {"by": "model"}
        commit(work, {"label": "a"})

    def chosen(self, task):
        return choose(task.whole).page(task.whole, 0)


@pytest.fixture
def outbox(project, model):
    with ExitStack() as held:
        yield lambda **config: Outbox(project, model, held, **config)


def test_a_run_that_overlaps_the_one_that_saved_an_item_does_not_send_again(outbox, database_url):
    box = outbox()
    first, second = box.begin(), box.begin()
    box.send(first)
    box.save(first)
    assert box.send(second)["reused"] and "earlier attempt" in box.wait(second, body="Hi")["question"]
    box.send(box.begin(redo=True))
    assert len(box.sent) == 2


def test_a_conversation_that_lost_its_send_to_a_kill_is_asked_about_another(outbox):
    box = outbox()
    task = box.begin()
    seen = {box.send(task, attempt=1)["effect"]}
    box.send(task, body="And another thing", attempt=1, seen=seen)
    assert '"to"' in box.wait(task, to="Ann <ANN@a.test>", body="Hi", attempt=1)["question"]


def test_the_call_as_the_owner_edited_it_is_the_same_call(outbox, database_url):
    box = outbox(approve=[SEND])
    task = box.begin()
    box.wait(task, body="Withdrawn \0")
    box.answer(box.wait(task), '{"body": "Edited"}')
    box.send(task)
    assert box.send(task, body="Edited")["reused"] and not inbox.waiting(box.ledger)
    assert box.sent == [{"to": "ann@a.test", "body": "Edited"}]


def test_redo_asks_about_a_rejected_value_and_never_frees_one_that_may_be_spent(outbox):
    box = outbox(approve=[SEND], **ONCE)
    task = box.begin()
    mixed, cy = (
        box.wait(task, to="bo@a.test, di@a.test"),
        box.wait(task.for_item('{"id": "2"}'), to="bo@a.test"),
    )
    box.answer(cy, "reject")
    box.answer(mixed, "reject")
    with pytest.raises(RejectedError):
        box.send(box.begin(), to="di@a.test")
    box.answer(box.wait(task), "approve")
    box.answer(box.wait(task, error="Hung up."), "reject")
    again = box.begin(redo=True)
    for to in ("ann@a.test", "bo@a.test, di@a.test, ann@a.test"):
        with pytest.raises(RefusedError, match="may have been called for ann"):
            box.send(again, to=to)
    assert "rejected it before" in box.wait(again, to="di@a.test")["question"] and len(box.sent) == 1


@pytest.mark.parametrize(("config", "verdict"), [(ONCE, "retry"), ({}, "reject")])
def test_the_answer_about_a_cancelled_runs_call_holds_in_the_next_run(outbox, config, verdict):
    box = outbox(**config)
    task = box.begin()
    asked = box.wait(task, error="Hung up.")
    runs.cancel(box.ledger, task.run.id)
    box.answer(asked, verdict)
    (box.send if verdict == "retry" else box.wait)(box.begin(), body="Hi")
    assert len(box.sent) == 1 + (verdict == "retry")


def test_an_item_is_left_out_only_while_the_inbox_has_it(outbox, database_url):
    box = outbox(approve=[SEND])
    first, second = box.begin(), box.begin()
    asked, _ = box.wait(first), box.wait(second)
    assert box.chosen(first) and box.chosen(second) and not box.chosen(box.begin())
    box.answer(asked, "approve")
    with box.ledger.database.read() as connection:
        assert [questions.has_unused_answer(connection, one.run.id) for one in (first, second)] == [
            True,
            False,
        ]
    stored_runs.finish(box.ledger, second.run.id)
    assert not inbox.waiting(box.ledger) and box.chosen(box.begin())


def test_a_secret_in_a_servers_error_stays_out_of_the_inbox(outbox, monkeypatch):
    monkeypatch.setattr(secrecy, "_hidden", {})
    secrecy.hide({"KEY": "sk/é?very secret"})
    box = outbox()
    box.wait(box.begin(), error="sk/é?very secret sk/%C3%A9%3Fvery%20secret sk\\/\\u00e9?very secret")
    with box.ledger.database.read() as connection:
        assert connection.scalar(sa.select(schema.inbox.c.request))["question"].count("[secret KEY]") == 3


@pytest.mark.parametrize(
    "to",
    [
        "ann@a.test;",
        "ann@a.test, bo@a.test,",
        "bo@a.test ann@a.test",
        "Lee, Ann (sales) <ann@a.test",
        "mailto:ann@a.test",
        "\u200bann@a.test.",
        [{"name": "Ann", "email": "ANN@a.test"}],
    ],
)
def test_once_knows_an_address_however_it_is_written(to):
    assert (
        once.keys_of(SEND, {"to": "ann@a.test"}, ["to"]).items()
        <= once.keys_of(SEND, {"to": to}, ["to"]).items()
    )


def test_a_reworded_command_to_the_same_url_is_asked_about(outbox):
    task = outbox().begin()

    def run(command, attempt):
        return effects.guarded(
            task, effects.Call("shell", {"command": command}, attempt, True), lambda _: {"text": ""}
        )

    run("curl -d a=5 https://bank.test/pay", 1)
    run("curl https://bank.test/balance", 2)
    with pytest.raises(WaitingError):
        run("curl -s 'https://bank.test/pay?a=5'", 2)


def test_a_test_run_with_no_sandbox_runs_no_networked_script(project):
    project.write("workflow.json", {"sandbox": "off"})
    project.plan({"id": "work", "script": "out({})", "config": {"network": True}})
    assert "sandbox off" in project.run("--test", code=1)["error"]


def test_an_answer_to_an_interrupted_run_is_acted_on(project, model):
    mail = Mailing(project, model, "ann@a.test", "bo@a.test", approve=[SEND])
    model.says(mail.send("ann@a.test"), lambda _: (child.kill(), "")[1])
    child = project.start("run")
    child.wait()
    project.run(project.workspace.inbox()[0]["id"], "approve", command="answer", code=3)
    assert mail.sent() == ["ann@a.test"]
