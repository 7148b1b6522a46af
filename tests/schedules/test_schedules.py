"""Schedules: one run a slot, whatever the clock, the other schedulers and the workflow do."""

import json
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
import stored_runs

from hardwon import Workspace
from hardwon.inbox import alerts
from hardwon.ledger import claims, runs
from hardwon.ledger.leases import Lease
from hardwon.pulse import passes
from hardwon.run import launcher, start
from hardwon.schedules import slots
from hardwon.schedules.scheduler import Scheduler
from hardwon.schedules.watch import watch, watching


class Bench:
    """Runs are created for real, and count as running until `finish`, with no engine."""

    def __init__(self, project, clock, monkeypatch):
        self.project, self.clock, self.locks, self.running = project, clock, ExitStack(), []
        self.scheduler, self.ledger = Scheduler(project.workspace, clock), project.workspace._ledger
        monkeypatch.setattr(launcher, "_in_a_child", self.engine)
        for module in (launcher, start):
            monkeypatch.setattr(module, "behind", lambda work: work())
        project.plan({"id": "work", "type": "human_input", "question": "Go on?"})

    def engine(self, _root, task, given):
        return self.hold(*given) if task is start.work_on else task(self.ledger, *given)

    def hold(self, run_id, handed_by=None):
        self.locks.enter_context(stored_runs.at_work(self.ledger, run_id, handed_by))
        self.running.append(run_id)

    def schedule(self, *entries, **settings):
        self.project.write("workflow.json", {"schedules": list(entries), **settings})
        self.scheduler.tick()

    def tick(self, **later):
        self.clock.move(**later)
        self.scheduler.tick()

    def finish(self):
        while self.running:
            stored_runs.finish(self.ledger, self.running.pop())
        self.locks.close()

    @property
    def slots(self):
        return slots.overview(self.ledger, self.clock(), 1000)["slots"][::-1]

    @property
    def told(self):
        return [f"{one['slot'][-5:]} {one['status']}" for one in self.slots]

    @property
    def runs(self):
        return [one["run_id"] for one in self.project.workspace.runs(None)]


@pytest.fixture
def bench(project, clock, monkeypatch):
    made = Bench(project, clock, monkeypatch)
    yield made
    made.locks.close()


@pytest.mark.parametrize(
    ("cron", "first", "expected"),
    [
        ("30 1 * * *", "2026-11-01T04:00", ["2026-11-01T05:30"]),
        ("30 2 * * *", "2027-03-14T05:00", ["2027-03-14T07:00"]),
        ("0 * * * *", "2026-11-01T04:00", ["2026-11-01T05:00", "2026-11-01T07:00", "2026-11-01T08:00"]),
    ],
)
def test_a_wall_time_runs_once_when_the_clocks_change(bench, cron, first, expected):
    bench.clock.set(first)
    bench.schedule({"cron": cron, "timezone": "America/New_York"})
    for _ in range(24):
        bench.tick(minutes=10)
        bench.finish()
    assert [(one["due"][:16], one["status"]) for one in bench.slots] == [(due, "started") for due in expected]
    assert len(bench.runs) == len(expected)


def test_several_schedulers_start_one_run_a_slot(database_url, bench):
    bench.schedule({"cron": "* * * * *", "overlap": True})
    with ExitStack() as opened, ThreadPoolExecutor(3) as pool:
        others = [Scheduler(opened.enter_context(Workspace(bench.project.root)), bench.clock) for _ in "abc"]
        for _ in range(4):
            bench.clock.move(minutes=1)
            list(pool.map(Scheduler.tick, others))
    assert sorted(bench.runs) == sorted(one["run_id"] for one in bench.slots)
    assert bench.told == [f"08:0{minute} started" for minute in (1, 2, 3, 4)]


@pytest.mark.parametrize(
    ("overlap", "expected"),
    [
        ("skip", ["started", "skipped", "skipped", "started"]),
        ("queue", ["started", "started", "skipped", "queued"]),
        ("allow", ["started"] * 4),
    ],
)
def test_slots_that_meet_a_long_run(bench, overlap, expected):
    bench.schedule({"cron": "*/5 * * * *", "overlap": overlap})
    for _ in range(3):
        bench.tick(minutes=5)
    bench.finish()
    bench.tick(minutes=1)
    bench.tick(minutes=4)
    assert [one["status"] for one in bench.slots] == expected
    assert all(one["why"] for one in bench.slots if one["status"] != "started")
    if overlap == "skip":
        assert f"Run {bench.slots[0]['run_id']} was still running" in bench.project.cli("schedules").out


def test_runs_of_other_groups_are_no_overlap(bench):
    bench.project.write("variables/variables.json", {"groups": [{"name": "eu"}, {"name": "us"}]})
    bench.schedule({"cron": "* * * * *", "groups": "eu"}, {"cron": "* * * * *", "groups": ["us"]})
    bench.tick(minutes=1)
    with bench.ledger.database.read() as connection:
        assert sorted(runs.find(connection, run).options["groups"] for run in bench.runs) == [["eu"], ["us"]]


@pytest.mark.parametrize(
    ("rule", "started"), [({}, 0), ({"catch_up": True}, 1), ({"catch_up": "all", "catch_up_limit": 3}, 3)]
)
def test_missed_slots_follow_the_catch_up_rule(bench, rule, started):
    bench.schedule({"cron": "0 * * * *", **rule})
    bench.tick(hours=5, minutes=30)
    for _ in range(4):
        assert len(bench.running) <= 1
        bench.finish()
        bench.tick(seconds=1)
    assert [one["status"] for one in bench.slots] == ["missed"] * (5 - started) + ["started"] * started
    assert "No scheduler was running" in bench.slots[0]["why"]


def test_a_year_off_is_recorded_in_brief(database_url, bench):
    bench.schedule({"cron": "* * * * *"})
    bench.tick(days=365)
    assert Counter(one["status"] for one in bench.slots) == {"missed": 199, "started": 1}
    assert "back to 2026-10-01 08:00" in bench.slots[0]["why"]


def test_an_edit_takes_effect_and_catches_up_on_nothing(bench):
    bench.schedule({"cron": "0 * * * *"})
    bench.clock.move(hours=5)
    bench.schedule({"cron": "0 * * * *", "catch_up": "all"})
    bench.schedule()
    bench.clock.move(hours=5)
    bench.schedule({"cron": "@hourly", "catch_up": "all"})
    assert bench.told == []
    bench.tick(hours=1)
    assert bench.told == ["19:00 started"]


def test_a_clock_that_is_put_back_repeats_no_slot(bench):
    bench.schedule({"cron": "0 * * * *"})
    for hours in (1, -3, 3, 1):
        bench.tick(hours=hours)
        bench.finish()
    assert [one for one in bench.told if "started" in one] == ["09:00 started", "10:00 started"]


@pytest.mark.parametrize("has_run", [False, True])
def test_a_claim_whose_scheduler_died_is_taken_up(database_url, bench, has_run):
    bench.schedule({"cron": "0 * * * *"})
    bench.clock.move(hours=1)
    [claimed] = slots.claim(bench.ledger, bench.clock())
    if has_run:
        stored_runs.create(bench.ledger, claimed.run)
    bench.tick(seconds=1)
    assert bench.running == []
    bench.tick(seconds=slots.CLAIM_SECONDS)
    assert bench.runs == bench.running == [claimed.run]
    assert bench.told == ["09:00 started"]


def test_a_broken_workflow_fails_its_slots_and_is_alerted_once(bench, hook):
    bench.schedule({"cron": "* * * * *"}, notify=[{"url": "${HOOK}"}])
    bench.project.write("planning/plan.json", {"steps": []})
    bench.tick(minutes=1)
    bench.tick(minutes=1)
    alerts.deliver(bench.ledger, bench.clock)
    assert bench.told == ["08:01 failed", "08:02 failed"]
    assert "has no steps" in bench.slots[0]["why"]
    assert ["has no steps" in one["message"] for one in hook.got] == [True]


def test_settings_that_stop_being_json_are_alerted(bench, hook):
    bench.schedule({"cron": "0 0 * * *"}, notify=[{"url": "${HOOK}"}])
    bench.project.write("workflow.json", "{")
    for _ in range(3):
        bench.tick(seconds=1)
    alerts.deliver(bench.ledger, bench.clock)
    assert [one["title"] for one in hook.got] == ["my workflow: its settings have a fault"]


def test_pulse_follows_a_run_once_it_has_ended(bench):
    bench.schedule({"cron": "0 * * * *", "pulse": True})
    bench.tick(hours=1)
    bench.tick(seconds=1)
    assert bench.told == ["09:00 started", "09:00 queued"]
    bench.finish()
    bench.tick(seconds=1)
    assert [bench.slots[1]["run_id"]] == [
        one["pulse_run_id"] for one in bench.project.workspace.pulse.metrics()
    ]


def test_pulse_on_its_own_schedule_skips_a_pass_under_way(bench):
    bench.schedule({"cron": "0 * * * *", "pulse": "only"})
    with Lease(bench.ledger.database) as lease, claims.held(lease, passes.CLAIM):
        bench.tick(hours=1)
    bench.tick(hours=1)
    assert (bench.told, bench.runs) == (["09:00 skipped", "10:00 started"], [])


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ({"cron": "61 * * * *"}, "Bad minute"),
        ({"cron": "* * * * * *"}, "five fields"),
        ({"cron": "0 0 30 2 *"}, "Bad day-of-month"),
        ({"timezone": "Europe/Londn"}, 'Did you mean "Europe/London"'),
        ({"timezone": "America"}, "no time zone"),
        ({"timezone": ""}, "no time zone"),
        ({"groups": ["nowhere"]}, 'no group "nowhere"'),
        ({"overlap": "never"}, "'skip', 'queue' or 'allow'"),
        ({"catchup": True}, 'Did you mean "catch_up"'),
    ],
)
def test_check_refuses_a_bad_schedule(project, entry, words):
    project.write("workflow.json", {"schedules": [{"cron": "0 9 * * *", **entry}]})
    [error] = project.workspace.check()["errors"]
    assert "schedules[0]" in error and words in error


def test_settings_as_people_save_them(project):
    text = json.dumps({"schedules": [{"cron": " 0  9 * * mon-fri "}]}, indent=2).replace("\n", " \r\n")
    project.write("workflow.json", text.encode("utf-16"))
    [told] = project.run(command="schedules")["schedules"]
    assert [one["slot"][-5:] for one in told["next"]] == ["09:00"] * 3
    assert "No scheduler" in project.cli("schedules").out


def until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_watch_outlives_a_fault_then_runs_and_alerts(project, clock, hook, capsys):
    project.plan({"id": "work", "type": "human_input", "question": "Go on?"})
    project.write("workflow.json", "{")
    stop, said = threading.Event(), []
    thread = threading.Thread(target=watch, args=(project.workspace, stop, clock, 0.02))
    with watching([project.root / "gone"]):
        thread.start()
        try:
            until(lambda: said.append(capsys.readouterr().err) or "my workflow: schedules" in "".join(said))
            project.write(
                "workflow.json", {"schedules": [{"cron": "* * * * *"}], "notify": [{"url": "${HOOK}"}]}
            )
            until(lambda: slots.overview(project.workspace._ledger, clock())["schedules"][0]["served"])
            clock.move(minutes=1)
            until(
                lambda: (
                    [one["status"] for run in project.workspace.runs() for one in run["alerts"]] == ["sent"]
                )
            )
        finally:
            stop.set()
            thread.join()
    assert project.workspace.show("last")["status"] == "waiting"
    assert ["Go on?" in one["message"] for one in hook.got] == [True]


@pytest.fixture
def watched(bench):
    bench.project.triage(table={"key": ["path"]}, for_each={"source": "in", "key": "path"})
    bench.project.write("in/a.txt", "There already")
    bench.schedule({"watch": True})
    return bench


def test_a_watch_starts_one_run_once_its_source_has_settled(watched, model):
    watched.tick(seconds=60)
    for number in range(4):
        watched.project.write("in/b.txt", "more " * (number + 1))
        watched.tick(seconds=3)
        watched.tick(seconds=3)
    assert watched.runs == []
    watched.tick(seconds=3)
    watched.finish()
    watched.project.write("in/.b.txt.swp", "No document")
    for _ in range(3):
        watched.tick(seconds=60)
    assert len(watched.runs) == 1
    (told,) = slots.overview(watched.ledger, watched.clock())["schedules"]
    assert told["served"] and "a source changes" in watched.project.cli("schedules").out


def test_changes_during_a_run_get_one_more_run(watched, model):
    for name in "bcd":
        watched.project.write(f"in/{name}.txt", "New")
        watched.tick(seconds=1)
        watched.tick(seconds=5)
    assert [slot["status"] for slot in watched.slots] == ["started", "queued"]
    watched.finish()
    watched.tick(seconds=1)
    assert [slot["status"] for slot in watched.slots] == ["started", "started"]


def test_a_change_made_while_none_watched_gets_one_run_from_two_schedulers(watched, model):
    watched.project.write("in/b.txt", "New")
    schedulers = [Scheduler(watched.project.workspace, watched.clock) for _ in range(2)]
    for scheduler in schedulers * 3:
        watched.clock.move(seconds=3)
        scheduler.tick()
    assert [slot["status"] for slot in watched.slots] == ["started"]


def test_a_file_that_is_away_for_a_while_starts_no_run(bench, model):
    bench.project.triage()
    bench.schedule({"watch": True})
    (bench.project.root / "inbox.csv").unlink()
    for _ in range(2):
        bench.tick(seconds=10)
    assert bench.slots == []
    bench.project.triage(4)
    for _ in range(2):
        bench.tick(seconds=10)
    assert len(bench.runs) == 1


@pytest.mark.parametrize(
    ("entry", "fault"),
    [
        ({"watch": True}, "nothing to watch"),
        ({"watch": True, "cron": "@daily"}, 'does not go with "cron"'),
        ({"watch": True, "overlap": "skip"}, 'does not go with "watch"'),
        ({"cron": "@daily", "settle_seconds": 9}, 'only with "watch"'),
        ({}, "needs a cron line"),
    ],
)
def test_a_watch_that_could_not_work_is_an_error(project, entry, fault):
    project.triage(for_each={"source": "out/new.csv"}, config={"write_paths": ["out"]})
    project.write("workflow.json", {"schedules": [entry]})
    assert fault in project.workspace.check()["errors"][0]


def test_a_slot_tells_how_its_run_ended(bench):
    bench.schedule({"cron": "0 * * * *"})
    bench.tick(hours=1)
    assert [one["outcome"] for one in bench.slots] == ["running"]
    bench.finish()
    bench.tick(hours=1)
    bench.locks.close()
    assert [one["outcome"] for one in bench.slots] == ["completed", "interrupted"]


def test_a_paused_schedule_starts_nothing_and_does_not_catch_up(bench):
    entry = {"cron": "0 * * * *", "catch_up": "all"}
    bench.schedule(entry)
    bench.schedule(entry | {"paused": True})
    bench.tick(hours=3)
    (told,) = slots.overview(bench.ledger, bench.clock())["schedules"]
    assert (told["paused"], told["next"], bench.slots) == (True, [], [])
    bench.schedule(entry)
    bench.tick(hours=1)
    assert bench.told == ["12:00 started"]
