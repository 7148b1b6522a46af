"""What guards a call when runs overlap, stop short or are answered late. No engine or server is started."""

from itertools import count

import pytest
import sqlalchemy as sa
from mailing import SEND, Mailing

from hardwon import secrecy
from hardwon.agent import effects
from hardwon.agent.task import Options, RejectedError, Run, UncertainError, WaitingError
from hardwon.errors import RefusedError
from hardwon.inbox import once
from hardwon.inbox import questions as inbox
from hardwon.ledger import runs, schema
from hardwon.plan.workflow import load
from hardwon.run.choosing import choose
from hardwon.run.commit import Work, commit, fail

ONCE = {"once": {SEND: ["to"]}}


class Desk:
    """Takes the part of the model and the server, for runs over one lead."""

    def __init__(self, project, model, **config):
        Mailing(project, model, "ann@a.test", **config)
        self.ledger, self.workflow = project.workspace._ledger, load(project.root)
        self.sent, self._attempts = [], count(1)

    def begin(self, **options):
        options = Options(["default"], **options)
        run = Run(
            runs.create(self.ledger, self.workflow.snapshot, options), self.ledger, self.workflow, options
        )
        return run.unit("default", "work", 1).for_item('{"id": "1"}')

    def send(self, unit, to="ann@a.test", body="Hello", error=None, attempt=None, seen=()):
        def act(arguments):
            self.sent.append(arguments)
            if error:
                raise UncertainError(error)
            return {"text": "Sent."}

        asked = effects.Call(
            SEND, {"to": to, "body": body}, attempt or next(self._attempts), True, {}, 0, seen
        )
        return effects.guarded(unit, asked, act)

    def wait(self, unit, **how):
        with pytest.raises(WaitingError) as raised:
            self.send(unit, **how)
        fail(unit, Work(), raised.value)
        return inbox.waiting(self.ledger)[-1]

    def answer(self, asked, text):
        return inbox.answer(self.ledger, str(asked["id"]), text)

    def save(self, unit):
        (item,) = self.chosen(unit)
        assert item["key"] == unit.item
        commit(unit, {"label": "a"}, Work(item=item, origin={"by": "model"}))

    def chosen(self, unit):
        return choose(unit.for_item(""))["items"]


def test_a_run_that_overlaps_the_one_that_saved_an_item_does_not_send_again(project, model, database_url):
    desk = Desk(project, model)
    first, second = desk.begin(), desk.begin()
    desk.send(first)
    desk.save(first)
    assert desk.send(second)["reused"] and "earlier attempt" in desk.wait(second, body="Hi")["question"]
    desk.send(desk.begin(redo=True))
    assert len(desk.sent) == 2


def test_a_conversation_that_lost_its_send_to_a_kill_is_asked_about_another(project, model):
    desk = Desk(project, model)
    unit = desk.begin()
    seen = {desk.send(unit, attempt=1)["effect"]}
    desk.send(unit, body="And another thing", attempt=1, seen=seen)
    assert '"to"' in desk.wait(unit, to="Ann <ANN@a.test>", body="Hi", attempt=1)["question"]


def test_the_call_as_the_owner_edited_it_is_the_same_call(project, model, database_url):
    desk = Desk(project, model, approve=[SEND])
    unit = desk.begin()
    desk.wait(unit, body="Withdrawn \0")
    desk.answer(desk.wait(unit), '{"body": "Edited"}')
    desk.send(unit)
    assert desk.send(unit, body="Edited")["reused"] and not inbox.waiting(desk.ledger)
    assert desk.sent == [{"to": "ann@a.test", "body": "Edited"}]


def test_redo_asks_about_a_rejected_value_and_never_frees_one_that_may_be_spent(project, model):
    desk = Desk(project, model, approve=[SEND], **ONCE)
    unit = desk.begin()
    mixed, cy = (
        desk.wait(unit, to="bo@a.test, di@a.test"),
        desk.wait(unit.for_item('{"id": "2"}'), to="bo@a.test"),
    )
    desk.answer(cy, "reject")
    desk.answer(mixed, "reject")
    with pytest.raises(RejectedError):
        desk.send(desk.begin(), to="di@a.test")
    desk.answer(desk.wait(unit), "approve")
    desk.answer(desk.wait(unit, error="Hung up."), "reject")
    again = desk.begin(redo=True)
    for to in ("ann@a.test", "bo@a.test, di@a.test, ann@a.test"):
        with pytest.raises(RefusedError, match="may have been called for ann"):
            desk.send(again, to=to)
    assert "rejected it before" in desk.wait(again, to="di@a.test")["question"] and len(desk.sent) == 1


@pytest.mark.parametrize(("config", "verdict"), [(ONCE, "retry"), ({}, "reject")])
def test_the_answer_about_a_cancelled_runs_call_holds_in_the_next_run(project, model, config, verdict):
    desk = Desk(project, model, **config)
    unit = desk.begin()
    asked = desk.wait(unit, error="Hung up.")
    runs.cancel(desk.ledger, unit.run.id)
    desk.answer(asked, verdict)
    (desk.send if verdict == "retry" else desk.wait)(desk.begin(), body="Hi")
    assert len(desk.sent) == 1 + (verdict == "retry")


def test_an_item_is_left_out_only_while_the_inbox_has_it(project, model, database_url):
    desk = Desk(project, model, approve=[SEND])
    first, second = desk.begin(), desk.begin()
    asked, _ = desk.wait(first), desk.wait(second)
    assert desk.chosen(first) and desk.chosen(second) and not desk.chosen(desk.begin())
    desk.answer(asked, "approve")
    with desk.ledger.database.read() as connection:
        assert [inbox.has_unused_answer(connection, one.run.id) for one in (first, second)] == [True, False]
    runs.finish(desk.ledger, second.run.id, "completed", None, 1)
    assert not inbox.waiting(desk.ledger) and desk.chosen(desk.begin())


def test_a_secret_in_a_servers_error_stays_out_of_the_inbox(project, model, monkeypatch):
    monkeypatch.setattr(secrecy, "_hidden", {})
    secrecy.hide({"KEY": "sk/é?very secret"})
    desk = Desk(project, model)
    desk.wait(desk.begin(), error="sk/é?very secret sk/%C3%A9%3Fvery%20secret sk\\/\\u00e9?very secret")
    with desk.ledger.database.read() as connection:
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


def test_a_reworded_command_to_the_same_url_is_asked_about(project, model):
    unit = Desk(project, model).begin()

    def run(command, attempt):
        return effects.guarded(
            unit, effects.Call("shell", {"command": command}, attempt, True), lambda _: {"text": ""}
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
