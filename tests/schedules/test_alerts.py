"""Alerts: queued once, retried, kept apart from the run, and free of secrets."""

import logging
import os
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa
import stored_runs

from hardwon.inbox import alerts
from hardwon.ledger import schema
from hardwon.plan.notifications import wishes
from hardwon.pulse import passes


def notify(project, *on):
    project.write("workflow.json", {"notify": [{"url": "${HOOK}"} | ({"on": list(on)} if on else {})]})
    return project.workspace._ledger


def stored_run(project, status=None, error=None, test=False):
    ledger = project.workspace._ledger
    run_id = stored_runs.create(ledger, test=test)
    if status:
        stored_runs.finish(ledger, run_id, status, error)
    return run_id


def listed(project):
    return [(one["status"], one["attempts"]) for one in project.run(command="alerts")]


def test_a_webhook_that_answers_500_leaves_the_run_completed(project, hook, clock, caplog):
    caplog.set_level(logging.INFO)
    ledger, hook.status = notify(project, "finished"), 500
    project.plan({"id": "work", "script": "out({})"})
    told = project.run()
    assert (told["status"], told["alerts"][0]["status"]) == ("completed", "pending")
    assert "Alert to notify[0] (finished): pending. The target answered 500." in project.cli("show").out
    clock.time, hook.status = alerts.utc_now(), 200
    clock.move(seconds=alerts.PAUSES[0])
    alerts.deliver(ledger, clock)
    assert (listed(project), len(hook.got)) == ([("sent", 2)], 2)
    stored = b"".join(path.read_bytes() for path in project.root.rglob("*") if path.is_file())
    assert b"private-path" not in stored and "private-path" not in caplog.text


def test_a_spent_budget_is_alerted_as_one(project, model, hook):
    project.write("workflow.json", {"limits": {"tokens": 1}, "notify": [{"url": "${HOOK}", "on": "budget"}]})
    project.run(code=1)
    assert [one["title"] for one in hook.got] == ["my workflow: a run stopped at its budget"]


def test_many_processes_queue_and_send_once(database_url, project, hook):
    ledger = notify(project)
    run_id = stored_run(project, "failed", "It broke.")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: alerts.run_ended(ledger, run_id), range(4)))
    assert (listed(project), len(hook.got)) == ([("sent", 1)], 1)


def test_tries_back_off_end_and_can_be_asked_for_again(database_url, project, hook, clock):
    ledger, hook.status = notify(project), 503
    alerts.queue(ledger, alerts.Alert("one", ["failure"], "title", "body"), clock)
    alerts.deliver(ledger, clock)
    for tries, pause in enumerate(alerts.PAUSES, start=1):
        clock.move(seconds=pause - 1)
        alerts.deliver(ledger, clock)
        assert len(hook.got) == tries
        clock.move(seconds=1)
        alerts.deliver(ledger, clock)
    assert listed(project) == [("failed", 12)]
    hook.status = 200
    assert [one["status"] for one in project.run("--retry", command="alerts")] == ["sent"]


def test_a_send_that_was_cut_off_is_not_repeated(project, hook, clock):
    ledger = notify(project)
    alerts.queue(ledger, alerts.Alert("one", ["failure"], "title", "body"), clock)
    with ledger.database.write() as connection:
        connection.execute(sa.update(schema.alerts).values(status="sending", attempts=1))
    alerts.deliver(ledger, clock)
    assert (listed(project), hook.got) == ([("unknown", 1)], [])


def test_a_sweep_finds_killed_runs_and_passes_over_the_rest(database_url, project, hook):
    stored_run(project, "failed", "From before there was a target.")
    ledger = notify(project)
    killed, unsaid, live = stored_run(project), stored_run(project, "failed", "Lost."), stored_run(project)
    stored_run(project, "completed")
    alerts.run_ended(ledger, stored_run(project, "failed", "A test.", test=True))
    with stored_runs.at_work(ledger, live):
        alerts.sweep(ledger, set())
        alerts.sweep(ledger, set())
    assert sorted(one["run_id"] for one in project.run(command="alerts")) == sorted([killed, unsaid])


def test_text_holds_no_secret_and_mentions_nobody(project, hook):
    project.write(".env", "MAIL_KEY=hunter2-hunter2\n")
    project.plan({"id": "work", "script": "out({})", "config": {"secrets": ["MAIL_KEY"]}})
    ledger = notify(project)
    error = f"hunter2-hunter2 {hook.url} @everyone <!channel> \x1b[2J ann@example.com {'x' * 5000}"
    alerts.run_ended(ledger, stored_run(project, "failed", error))
    [message] = [one["message"] for one in hook.got]
    assert not any(part in message for part in ("hunter2", "private-path", "@everyone", "<!channel", "\x1b"))
    assert "[secret MAIL_KEY]" in message and "ann@example.com" in message and len(message) < 2000


def test_a_text_that_is_refused_for_its_length_is_cut_to_the_services_limit(project, hook, monkeypatch):
    monkeypatch.setattr("apprise.plugins.custom_json.NotifyJSON.body_maxlen", 1024)
    limit = property(lambda server: 400 if len(server.got[-1]["message"]) > 1024 else 200)
    monkeypatch.setattr(hook, "__class__", type("Strict", (type(hook),), {"status": limit}))
    ledger = notify(project)
    alerts.queue(ledger, alerts.Alert("long", ["failure"], "a run failed", "x" * 1400))
    alerts.deliver(ledger)
    assert ([len(one["message"]) for one in hook.got], listed(project)) == ([1400, 1024], [("sent", 1)])


def test_run_ended_raises_nothing(project, hook, capsys):
    alerts.run_ended(notify(project), "no such run")
    assert "Alerts could not be sent" in capsys.readouterr().err


def test_a_test_alert_reaches_every_target(project, hook):
    assert project.cli("alerts", "--test").code == 2
    notify(project, "pulse")
    assert project.cli("alerts", "--test").code == 0
    hook.status = 404
    assert project.run("--test", command="alerts", code=1)[0]["error"] == "The target answered 404."


@pytest.mark.parametrize(
    "entries",
    [[{"url": "nosuch://private"}], [{"url": "private"}], ["json://private"], [{"url": ["private"]}]],
)
def test_check_refuses_a_bad_target_without_quoting_it(project, entries):
    project.write("workflow.json", {"notify": entries})
    [error] = project.workspace.check()["errors"]
    assert "notify" in error and "private" not in error


def test_check_warns_of_an_unset_variable(project):
    os.environ.pop("HOOK", None)
    notify(project)
    assert any("it needs HOOK" in warning for warning in project.workspace.check()["warnings"])


NEWS = "decisions failures issues repairs"


@pytest.mark.parametrize(
    ("text", "topics"),
    [
        ("", NEWS),
        ("Daily.", NEWS),
        ("Never.", ""),
        ("Only tell me when a decision is needed.", "decisions"),
        ("Don't notify me unless something\r\nfails or needs my approval.", "decisions failures"),
        ("Don't notify me unless it is urgent.", NEWS),
        ("Do not notify me when there are no issues.", NEWS),
        ("Tell me about issues, but not about repairs.", "decisions failures issues"),
        ("Notify only for:\n- decisions\n- **failures**", "decisions failures"),
        ("Never mention:\n- repairs\n\nTell me about issues.", "decisions failures issues"),
        ("Everything except fixes.", "decisions failures issues quiet"),
        ("Send a summary after every pass.", "decisions failures issues quiet repairs"),
    ],
)
def test_the_souls_notifications_are_read_by_rule(project, text, topics):
    project.write("soul/soul.md", f"## Notifications\n{text}\n")
    assert " ".join(sorted(wishes(project.root).topics)) == topics


def test_pulse_alerts_with_what_the_soul_asks_for(project, hook):
    ledger = notify(project, "pulse")
    passes.run_pass(ledger, None, [])
    assert hook.got == []
    project.write("soul/soul.md", "## Notifications\nAfter every pass. No repairs. In French.\n")
    assert any('no rule reads "In French"' in one for one in project.workspace.check()["warnings"])
    told = passes.run_pass(ledger, None, [])
    issues = [
        {"id": "PUL-1", "status": "closed", "action_taken": "Mended."},
        {"id": "PUL-2", "status": "open", "description": "Dates are wrong."},
    ]
    passes.alert(ledger, told | {"pulse_run_id": "pulse-2", "issues": issues}, schema.now())
    assert [one["message"] for one in hook.got] == [
        "The pass found nothing new.",
        "Open PUL-2: Dates are wrong.",
    ]
