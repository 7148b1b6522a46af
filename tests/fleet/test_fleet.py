"""Workers share runs on PostgreSQL, and outlive each other and the database. All are real processes."""

import json
import os
import signal
import subprocess
import sys
import threading
import time

import postgres_server
import pytest
import sqlalchemy as sa
from fake_model import call, item_of, results
from mailing import Mailing
from project import LABEL, Project
from test_tracing import collector  # noqa: F401

from hardwon.errors import InputError
from hardwon.ledger import leases
from hardwon.ledger.schema import claims, workers

LEASE = 3


def until(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def hire(project, count=1, lanes=16, lease=600):
    started = [
        project.start("worker", "--lanes", lanes, HARDWON_LEASE_SECONDS=str(lease)) for _ in range(count)
    ]
    for worker in started:
        assert "takes work" in worker.stderr.readline()
    return started


def ended(child, code=0):
    out, err = child.communicate(timeout=180)
    assert child.returncode == code, out + err
    return out, err


def engines(project):
    with project.workspace._ledger.database.read() as connection:
        return connection.execute(sa.select(workers)).all()


def hired(project):
    return [row.status for row in engines(project) if row.status != leases.ALONE]


def runs_in_hand(project):
    with project.workspace._ledger.database.read() as connection:
        return set(connection.scalars(sa.select(claims.c.run)))


class Gate:
    """A model whose calls wait, from the `first` on, until it is opened."""

    def __init__(self, model, first=1, reply=lambda _: {"label": "a"}):
        self.model, self.first, self.reply = model, first, reply
        self.held, self.opened = [], threading.Event()
        model.always(self)

    def __call__(self, request):
        if len(self.model.requests) >= self.first and not self.opened.is_set():
            self.held.append(request)
            self.opened.wait(180)
        return self.reply(request)

    def holds(self, count):
        until(lambda: len(self.held) >= count)


@pytest.fixture
def shared(postgres, own_environment):
    os.environ["HARDWON_DATABASE_URL"] = postgres


@pytest.fixture
def own_server(own_environment):
    """Gives a function that runs pg_ctl on a server that no other test uses."""
    with postgres_server.running() as (url, control):
        os.environ["HARDWON_DATABASE_URL"] = url
        yield control


def test_run_outlives_a_killed_worker(shared, project, model):
    project.triage(300, for_each={"concurrency": 4})
    gate = Gate(model, first=40)
    (doomed,) = hire(project, lanes=2, lease=LEASE)
    # The first worker has the run itself and two of its lanes, and the second takes the other two.
    run = project.workspace.run(wait=False)
    gate.holds(2)
    (survivor,) = hire(project, lanes=2)
    gate.holds(4)
    doomed.kill()
    gate.opened.set()
    until(lambda: project.workspace.show(run.run_id)["status"] != "running")
    assert project.workspace.show(run.run_id)["status"] == "completed"
    assert len(project.rows(limit=1000)) == 300
    assert 300 < len(model.requests) <= 308
    survivor.terminate()
    assert f"-{doomed.pid}-" in ended(survivor)[1]


def test_worker_that_wakes_late_commits_and_sends_nothing(shared, project, model):
    mailing = Mailing(project, model, "ann@example.com", "bob@example.com", concurrency=2)
    late = Gate(model, reply=lambda request: mailing.send(item_of(request)["to"], "Late"))
    (sleeper,) = hire(project, lease=LEASE)
    run = project.start("run", "--json")
    late.holds(2)
    # The successor has sent both messages and waits for its last answers when the sleeper wakes.
    last = Gate(model, first=0, reply=lambda _: {"label": "a"})
    model.always(lambda request: last(request) if results(request) else mailing.reply(request))
    hire(project)
    # By this name, a frozen worker's open transactions are ended.
    assert len({row.details["process"] for row in engines(project) if row.status != leases.ALONE}) == 2
    sleeper.send_signal(signal.SIGSTOP)
    late.opened.set()
    last.holds(2)
    sleeper.send_signal(signal.SIGCONT)
    assert "declared dead" in ended(sleeper, 1)[1]
    assert (project.rows(), len(model.requests)) == ([], 6)
    last.opened.set()
    told = json.loads(ended(run)[0])
    assert (mailing.sent("body"), len(project.rows()), project.workspace.inbox()) == (["Hello"] * 2, 2, [])
    logs = [json.loads(path.read_text()) for path in project.folder(told).glob("logs/*.json")]
    assert [log["verdict"] for log in logs] == ["passed"] * 2


def test_sigterm_hands_over_at_once_and_the_follower_outlasts_the_last_worker(shared, project, model):
    project.triage(12, for_each={"concurrency": 2})
    slow, quick, later = Gate(model), Gate(model), Gate(model)
    model.always(lambda request: {"001": slow, "002": quick}.get(item_of(request)["id"], later)(request))
    (first,) = hire(project)
    run = project.start("run", "--json")
    slow.holds(1), quick.holds(1)
    (second,) = hire(project)
    first.terminate()
    until(lambda: any(row.status == "draining" for row in engines(project)))
    # One lane moves on while the first worker still waits for the other's call. No lease has run out.
    quick.opened.set()
    later.holds(1)
    assert first.poll() is None
    slow.opened.set()
    ended(first)
    later.holds(2)
    second.terminate()
    until(lambda: hired(project) == ["draining"])
    later.opened.set()
    ended(second)
    out, err = ended(run)
    assert "goes on alone" in err
    assert (json.loads(out)["status"], len(project.rows()), len(model.requests)) == ("completed", 12, 12)
    assert engines(project) == []


@pytest.mark.parametrize("hired", [1, 0], ids=["worker", "alone"])
def test_run_goes_on_after_a_database_restart(own_server, project, model, hired):
    project.triage(40, for_each={"concurrency": 4})
    gate = Gate(model, first=10)
    staff = hire(project, hired, lease=10)
    run = project.start("run", "--json")
    gate.holds(4)
    own_server("stop")
    gate.opened.set()
    while "Waiting for the database" not in (line := (staff or [run])[0].stderr.readline()):
        assert line
    own_server("start")
    until(lambda: len(model.requests) >= 22)
    # This one cuts whatever transactions are open.
    own_server("restart")
    assert json.loads(ended(run)[0])["status"] == "completed"
    assert len(project.rows(limit=100)) == 40
    assert len(model.requests) <= 44
    assert all(worker.poll() is None for worker in staff)


def test_one_worker_has_several_runs_each_with_its_own_status_and_cancellation(shared, project, model):
    ask = {"id": "ask", "type": "human_input", "question": "Go on?"}
    project.plan({"id": "work", "description": "Say {{word}}.", "config": {"tools": []}}, ask)
    project.write("variables/variables.json", {"variables": [{"name": "word", "value": "x"}]})
    gate = Gate(model, reply=lambda _: "Done.")
    (worker,) = hire(project)
    followers = [project.start("run", "--json", "--var", f"word={word}") for word in ("one", "two")]
    gate.holds(2)
    for follower in followers:
        follower.send_signal(signal.SIGINT)
    doomed, kept = [json.loads(ended(follower, 1)[0])["run_id"] for follower in followers]
    # Nothing holds a file lock now, so this is what another machine sees.
    assert [run["status"] for run in project.workspace.runs()] == ["running"] * 2
    with pytest.raises(InputError, match="running in another process"):
        project.workspace.resume(kept)
    project.workspace.cancel(doomed)
    until(lambda: runs_in_hand(project) == {kept})
    gate.opened.set()
    (question,) = until(project.workspace.inbox)
    done = project.cli("answer", question["id"], "yes", "--json")
    assert (done.json["run_id"], done.json["status"]) == (kept, "completed")
    assert "with the workers" in done.err
    assert (project.workspace.show(doomed)["status"], len(model.requests)) == ("cancelled", 2)
    worker.terminate()
    ended(worker)


def test_shared_run_is_curated_and_traced_and_keeps_its_secrets(shared, project, model, collector):  # noqa: F811
    def reply(request):
        if not request["messages"][0]["content"].startswith("You keep the"):
            return {"label": "a"}
        return "Done" if results(request) else call("note_add", topic="acme", text="Acme's CEO is Ann.")

    model.always(reply)
    project.triage(2)
    noting = {"tools": [], "knowledgebase_access": "read-write", "knowledgebase_contribution": "Facts."}
    items = {"for_each": {"source": "inbox.csv", "key": "id", "concurrency": 2}, "validation_schema": LABEL}
    project.plan(
        {"id": "tell", "script": "print(os.environ['SECRET_KEY']); out({})", "config": {"secrets": ["KEY"]}},
        {"id": "work", **items, "config": noting},
    )
    os.environ["OTEL_EXPORTER_OTLP_ENDPOINT"] = collector.url
    (worker,) = hire(project)
    project.write(".env", "KEY=added-after-the-start")
    run = project.run()
    assert "Ann" in project.read("knowledgebase/notes/acme.md")
    logs = "".join(path.read_text() for path in project.folder(run, "tell").glob("logs/*"))
    assert "[secret KEY]" in logs and "added-after" not in logs
    worker.terminate()
    ended(worker)
    assert [span.name for span in collector.spans].count("chat compat:fake") == len(model.requests) == 4
    assert len({span.trace_id for span in collector.spans}) == 1


def test_engine_that_freezes_with_the_ledgers_lock_is_cut_off(shared, project):
    script = """
import os, signal, sys
from hardwon import Workspace
from hardwon.ledger import leases
ledger = Workspace.open(sys.argv[1])._ledger
with leases.Lease(ledger.database), ledger.database.write():
    os.kill(os.getpid(), signal.SIGSTOP)
"""
    environment = os.environ | {"HARDWON_LEASE_SECONDS": "1"}
    database = project.workspace._ledger.database
    with subprocess.Popen([sys.executable, "-c", script, project.root], env=environment) as frozen:
        try:
            os.waitpid(frozen.pid, os.WUNTRACED)
            until(lambda: leases.bury_the_gone(database) or engines(project)[0].status == "dead")
        finally:
            frozen.kill()


def test_lone_engine_on_another_machine_counts_as_running_until_it_falls_silent(shared, project, model):
    project.triage(1)
    gate = Gate(model)
    run = project.start("run")
    gate.holds(1)
    run.kill()
    run.wait()
    assert project.workspace.show("last")["status"] == "interrupted"
    database, row = project.workspace._ledger.database, engines(project)[-1]
    for age, status in ((0, "running"), (10**6, "interrupted")):
        details = row.details | {"host": "elsewhere", "seconds": 0 if age else 600}
        with database.write() as connection:
            connection.execute(sa.update(workers).values(details=details, heartbeat=row.heartbeat - age))
        assert project.workspace.show("last")["status"] == status


def test_broken_workspace_stops_no_other(project, tmp_path):
    other = Project(tmp_path / "other")
    other.write("db/db.sqlite", "This is no database. " * 20)
    command = [sys.executable, "-m", "hardwon", "worker", str(other.root), str(project.root)]
    with subprocess.Popen(command, text=True, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as worker:
        try:
            said = ""
            while f"alerts of {project.root}" not in said or f"{other.root} ended" not in said:
                said += (line := worker.stderr.readline())
                assert line, said
        finally:
            worker.terminate()
        assert ended(worker)[0] == "Stopped.\n"


@pytest.mark.parametrize("given", ["soon", "0", "nan"])
def test_bad_lease_is_refused(shared, project, given):
    os.environ["HARDWON_LEASE_SECONDS"] = given
    done = project.cli("worker")
    assert done.code == 2 and "HARDWON_LEASE_SECONDS must be a number" in done.err
