"""Migrating the Pulse tables of an older program."""

import json
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from hardwon import HardwonError
from hardwon.authoring.init import init
from hardwon.importers.older_database import intake
from hardwon.importers.older_database.issues import NO_ACTION
from hardwon.importers.older_database.migration import migrate
from hardwon.importers.older_database.opening import open_with_older_tables
from hardwon.importers.older_database.values import moment

A, B, C, D = (letter * 16 for letter in "abcd")
PUL_A, PUL_B, PUL_C, PUL_D = (f"PUL-{letter * 8}" for letter in "ABCD")
DAY = "2026-03-0{}T10:00:00.000Z".format
OPTIONS = [{"id": "yes", "title": "Do it"}, {"id": "no", "title": "Leave it"}]


class Older:
    """Writes as the older program would. A table has only the columns that a test has used."""

    def __init__(self, root):
        self.root, self.file = root, root / "db/db.sqlite"
        self.file.parent.mkdir(parents=True, exist_ok=True)

    def sql(self, statement, *values, file=None):
        with closing(sqlite3.connect(file or self.file, isolation_level=None)) as database:
            database.execute("PRAGMA synchronous=OFF")
            return database.execute(statement, values).fetchall()

    def add(self, table, **row):
        self.sql(f"CREATE TABLE IF NOT EXISTS {table} (extra TEXT)")
        for column in row.keys() - {
            name for (name,) in self.sql("SELECT name FROM pragma_table_info(?)", table)
        }:
            self.sql(f"ALTER TABLE {table} ADD {column} TEXT")
        values = [json.dumps(value) if isinstance(value, dict | list) else value for value in row.values()]
        self.sql(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", *values)

    def review(self, module, run="p1", **more):
        usual = {"result": "done", "reason": f"{module} looked", "recorded_at": "2026-03-01 10:00:00"}
        self.add("pulse_module_audit", module=module, pulse_run_id=run, **usual | more)

    def concern(self, fingerprint, status="open", into=None, **more):
        usual = {"text": f"Fault {fingerprint[-1]}", "first_seen_at": DAY(1)}
        self.add("run_concerns", fingerprint=fingerprint, status=status, **usual | more)
        if into:
            self.detail(fingerprint, {"merged_into_issue_id": into})

    def detail(self, fingerprint, detail):
        self.add("pulse_finding_details", fingerprint=fingerprint, detail_json=detail)

    def ask(self, name, status="pending", issue=None, **more):
        usual = {"source": "pulse", "question": f"{name}?", "options_json": OPTIONS, "created_at": DAY(2)}
        contract = {"apply_contract_json": {"issue_id": issue}} if issue else {}
        self.add("report_human_inputs", id=name, status=status, **usual | contract | more)

    def usual(self):
        self.review("technical_review")
        self.review("cost_watch")
        self.concern(A)
        self.concern(B, "resolved", resolution_note="Raised the limit")
        self.ask("q1", issue=PUL_A)
        self.ask("mine", source="step")
        self.add("customers", name="Ada")
        return self

    def issues(self, columns="status"):
        return self._by_id(columns, "pulse_issues")

    def decisions(self, columns="status, issue_id"):
        return self._by_id(columns, "pulse_decisions")

    def _by_id(self, columns, table):
        rows = self.sql(f"SELECT id, {columns} FROM {table}")
        return {name: rest[0] if len(rest) == 1 else tuple(rest) for name, *rest in rows}

    def tables(self):
        return {name for (name,) in self.sql("SELECT name FROM sqlite_master WHERE type = 'table'")}

    def dump(self, file=None):
        with closing(sqlite3.connect(file or self.file)) as database:
            return list(database.iterdump())

    def backups(self):
        return sorted(self.root.glob("db/migrations/.backups/*.sqlite"))

    def files(self):
        return {path: path.read_bytes() for path in self.root.rglob("*") if path.is_file()}

    def leave_in_log(self, statement):
        """Commits to the write-ahead log and dies, so that the file itself lacks the row."""
        script = (
            "import os, sqlite3, sys; db = sqlite3.connect(sys.argv[1], isolation_level=None);"
            "db.execute('PRAGMA journal_mode=WAL'); db.execute(sys.argv[2]); os._exit(0)"
        )
        subprocess.run([sys.executable, "-c", script, self.file, statement], check=True)


@pytest.fixture
def old(project):
    return Older(project.root)


def test_reviews_keep_their_results_under_the_current_reviewers(old):
    old.review("workflow_review", evidence_json=["run 7 failed", {"step": "score", "tries": 3}])
    old.review("llm_ops_review", result="changed", evidence_json="{broken")
    old.review("goal_advisor", reason=None, recorded_at="last week")
    old.review("cost_watch")
    assert migrate(old.root).retired == {"cost_watch": 1}
    assert old.sql("SELECT reviewer_type, status, summary, evidence, created_at FROM pulse_reviews") == [
        ("technical_review", "done", "workflow_review looked", "run 7 failed\nstep: score\ntries: 3", DAY(1)),
        ("technical_review", "changed", "llm_ops_review looked", "{broken", DAY(1)),
        ("strategic_review", "done", "", "", "last week"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "2026-03-01T15:30:00+05:30",
        "2026-03-01T10:00:00.000000123Z",
        "2026-03-01 11:00:00 +0100 CET",
        "1772359200",
    ],
)
def test_times_are_stored_in_one_form(text):
    assert moment(text) == DAY(1)


def test_closed_issue_has_its_note_or_last_completed_fix_or_says_so(old):
    old.concern(A, "resolved", resolution_note="Raised the limit")
    old.concern(B, "Resolved", resolution_note=" \n")
    old.concern(C, "rejected")
    old.concern(D, "unheard_of", resolution_note="Stale note")
    for name, status, day in [("second", "completed", 2), ("first", "completed", 1), ("third", "failed", 3)]:
        old.add("pulse_fix_attempts", attempt_id=name, summary=name, status=status, completed_at=DAY(day))
        for fingerprint in (A, B):
            old.add("pulse_fix_attempt_findings", attempt_id=name, fingerprint=fingerprint)
    migrate(old.root)
    assert old.issues("status, action_taken") == {
        PUL_A: ("closed", "Raised the limit"),
        PUL_B: ("closed", "second"),
        PUL_C: ("closed", NO_ACTION),
        PUL_D: ("open", ""),
    }


def test_odd_values_and_details_without_a_concern_are_kept(old):
    old.concern(A, None, text=None, step_id="score")
    old.detail(A, {"summary": "Too slow \ud800", "evidence": ["40 s", "41 s"]})
    old.detail(B, '{"summary": "cut o')
    old.concern(C)
    old.sql("UPDATE run_concerns SET text = CAST(x'61ff0062' AS TEXT) WHERE fingerprint = ?", C)
    migrate(old.root)
    assert old.issues("status, description, evidence") == {
        PUL_A: ("open", "Too slow \\ud800", "Step: score.\n40 s\n41 s"),
        PUL_B: ("open", "No description was recorded.", '{"summary": "cut o'),
        PUL_C: ("open", "a\\xff\\x00b", ""),
    }


def test_clashing_ids_stay_apart_and_keep_their_ids_later(old):
    old.concern(A, first_seen_at=DAY(2))
    old.concern("aaaaaaaa00000001", first_seen_at=DAY(3))
    old.concern(B, "resolved", issue_id="PUL-7")
    old.concern(C, issue_id="pul-7")
    migrate(old.root)
    old.concern("aaaaaaaa00000002", first_seen_at=DAY(1))
    old.sql("INSERT INTO pulse_issues VALUES (?, NULL, 'Found here', '', 'open', '', '', '')", PUL_D)
    old.concern(D)
    migrate(old.root)
    assert old.issues("description, status") == {
        PUL_A: ("Fault a", "open"),
        "PUL-AAAAAAAA00000001": ("Fault 1", "open"),
        "PUL-AAAAAAAA00000002": ("Fault 2", "open"),
        "PUL-7": ("Fault b", "open"),
        PUL_D: ("Found here", "open"),
        f"PUL-{D.upper()}": ("Fault d", "open"),
    }


def test_chain_of_merges_folds_into_its_end(old):
    old.concern(A, "resolved", into=PUL_B)
    old.concern(B, "resolved", into=PUL_C)
    old.concern(C)
    old.concern(D, into="PUL-GONE")
    old.ask("q1", issue=PUL_A)
    assert migrate(old.root).merged == 2
    assert old.issues("status, evidence") == {
        PUL_C: ("open", f"Merged from {PUL_A}: Fault a\nMerged from {PUL_B}: Fault b"),
        PUL_D: ("open", "Was marked as merged into PUL-GONE, which led to no other issue."),
    }
    assert old.decisions() == {"q1": ("pending", PUL_C)}


def test_cycle_of_merges_is_one_issue_that_is_open_if_any_is(old):
    old.concern(A, "resolved", into=PUL_B)
    old.concern(B, into=PUL_A)
    old.concern(C, into=PUL_C)
    migrate(old.root)
    assert old.issues() == {PUL_A: "open", PUL_C: "open"}


def test_decisions_keep_their_answers_and_find_their_issues(old):
    old.concern(A)
    old.concern(B, "resolved")
    old.ask("q1", source="goal_advisor")
    for fingerprint, day in [(A, 3), (B, 2)]:
        naming = {"metadata_json": {"human_input_id": "q1"}, "recorded_at": DAY(day)}
        old.add("pulse_finding_events", fingerprint=fingerprint, **naming)
    old.ask("q2", "consumed", PUL_B, selected_option_id="yes", note="Go on", answered_at=DAY(3))
    old.ask("q3", "claimed", PUL_A, selected_option_id="no")
    old.ask("q4", "dismissed", PUL_A)
    old.ask("mine", source="step")
    migrate(old.root)
    assert old.decisions("status, issue_id, answer, answered_at") == {
        "q1": ("pending", PUL_A, None, None),
        "q2": ("answered", PUL_B, "yes: Go on", DAY(3)),
        "q3": ("answered", PUL_A, "no", DAY(2)),
        "q4": ("answered", PUL_A, "dismissed", DAY(2)),
    }
    assert json.loads(old.decisions("options")["q1"]) == OPTIONS


def test_decision_without_an_open_issue_gets_one_of_its_own(old):
    old.concern(A, "resolved")
    old.ask("closed", issue=PUL_A)
    old.ask("missing", issue="PUL-GONE")
    old.ask("none", options_json="yes or no", apply_contract_json="{")
    old.ask("waved", "dismissed")
    migrate(old.root)
    issues = old.issues("status, evidence")
    made = "Made in the migration for decision"
    assert {name: issues[issue] for name, issue in old.decisions("issue_id").items()} == {
        "closed": ("open", f"{made} closed, as its issue {PUL_A} was closed."),
        "missing": ("open", f"{made} missing, as its issue PUL-GONE was missing."),
        "none": ("open", f"{made} none, as it had no issue."),
        "waved": ("closed", f"{made} waved, as it had no issue."),
    }
    assert issues[PUL_A][0] == "closed"
    assert old.decisions("question, options")["none"] == ("none?\nOptions: yes or no", "[]")
    assert migrate(old.root).status == "current"


def test_backup_is_the_file_as_it_was_with_its_log_and_is_read_only(old):
    old.usual().leave_in_log("INSERT INTO customers (name) VALUES ('Grace')")
    done = migrate(old.root)
    [backup] = old.backups()
    assert (old.root / done.backup, backup.stat().st_mode & 0o222) == (backup, 0)
    assert old.sql("SELECT name FROM customers", file=backup) == [("Ada",), ("Grace",)]
    assert old.sql("SELECT name FROM sqlite_master WHERE name LIKE 'hw%'", file=backup) == []
    assert sorted(path.name for path in backup.parent.iterdir()) == [".gitignore", backup.name]


@pytest.mark.parametrize("mode", ["DELETE", "WAL", "left in the log"])
def test_dry_run_counts_and_changes_no_byte(project, old, mode):
    old.usual()
    late = f"INSERT INTO run_concerns (fingerprint) VALUES ('{C}')"
    if mode.isupper():
        old.sql(f"PRAGMA journal_mode={mode}")
    old.sql(late) if mode.isupper() else old.leave_in_log(late)
    before = old.files()
    done = project.cli("migrate", "--dry-run", "--drop-legacy")
    assert "Added: 1 review, 3 issues, 1 decision" in done.out and "cost_watch (1)" in done.out
    # The -shm file is SQLite's index of the log, which every reader rebuilds.
    after = old.files()
    assert {path.name for path in {*before, *after} if before.get(path) != after.get(path)} <= (
        set() if mode.isupper() else {"db.sqlite-shm"}
    )


def test_first_open_migrates_and_later_runs_change_nothing(project, old):
    before = old.usual().dump()
    assert "db/migrations/.backups/" in project.cli("log").err
    assert old.issues() == {PUL_A: "open", PUL_B: "closed"}
    assert [old.dump(backup) for backup in old.backups()] == [before]
    assert old.sql("PRAGMA journal_mode") == [("wal",)]
    files = old.files()
    assert project.run(command="migrate")[0]["status"] == "current"
    open_with_older_tables(old.root).close()
    assert old.files() == files


def test_open_reads_legacy_rows_only_when_there_is_news(old, monkeypatch):
    migrate(old.usual().root)
    old.sql("UPDATE run_concerns SET status = 'resolved' WHERE fingerprint = ?", A)
    open_with_older_tables(old.root).close()
    assert old.issues()[PUL_A] == "closed"
    assert old.issues()[old.decisions("issue_id")["q1"]] == "open"
    old.ask("mine too", source="step")
    open_with_older_tables(old.root).close()
    monkeypatch.setattr("hardwon.importers.older_database.tables.read", None)
    open_with_older_tables(old.root).close()
    assert len(old.backups()) == 2


def test_database_without_legacy_tables_is_left_alone(project, old):
    assert project.run(command="migrate")[0]["status"] == "no-legacy"
    assert not old.file.exists()
    old.add("customers", name="Ada")
    assert (migrate(old.root).status, old.tables()) == ("no-legacy", {"customers"})
    open_with_older_tables(old.root).close()
    assert old.backups() == []


def test_later_rows_and_changes_are_taken_in(old):
    old.usual().concern(C)
    old.ask("q2", issue=PUL_C)
    old.concern(D)
    migrate(old.root)
    old.review("technical_review", "p2")
    old.sql("UPDATE run_concerns SET status = iif(fingerprint = ?, 'resolved', 'open')", A)
    old.sql("UPDATE report_human_inputs SET status = 'dismissed' WHERE id = 'q1'")
    old.detail(C, {"merged_into_issue_id": PUL_D})
    done = migrate(old.root)
    assert done.added == {"reviews": 1, "issues": 0, "decisions": 0}
    assert old.issues("action_taken") == {
        PUL_A: NO_ACTION,
        PUL_B: "",
        PUL_C: f"Merged into {PUL_D}.",
        PUL_D: "",
    }
    assert old.decisions() == {"q1": ("answered", PUL_A), "q2": ("pending", PUL_D)}
    assert migrate(old.root).status == "current"


def test_what_was_done_here_is_not_undone(old):
    old.usual().concern(C)
    old.concern(D)
    migrate(old.root)
    old.sql("UPDATE pulse_decisions SET status = 'answered', answer = 'no', answered_at = ?", DAY(4))
    old.sql("UPDATE pulse_issues SET status = 'closed', action_taken = 'Declined' WHERE id = ?", PUL_A)
    old.sql("DELETE FROM pulse_issues WHERE id = ?", PUL_D)
    old.sql("INSERT INTO pulse_decisions VALUES ('ours', ?, '?', '[]', 'pending', NULL, '', NULL)", PUL_C)
    old.sql(
        "UPDATE run_concerns SET text = 'Seen again', status = iif(fingerprint = ?, 'resolved', status)", C
    )
    old.sql("UPDATE report_human_inputs SET question = 'Reworded?'")
    old.ask("q2", issue=PUL_A)
    assert migrate(old.root).kept == [PUL_C, PUL_D]
    issues, decisions = old.issues("status, description"), old.decisions("answer, issue_id")
    assert [issues[PUL_A], issues[PUL_C]] == [("closed", "Seen again"), ("open", "Seen again")]
    assert PUL_D not in issues
    assert (decisions["q1"], issues[decisions["q2"][1]]) == (("no", PUL_A), ("open", "q2?"))
    assert migrate(old.root).status == "current"


def test_older_tables_with_our_names_are_set_aside_and_taken_in_once(old):
    old.usual()
    same = {"pulse_run_id": "p1", "status": "done", "summary": "technical_review looked"}
    for name, kind in [("r1", "technical_review"), ("r2", "strategy_auditor"), ("r3", "health")]:
        old.add("pulse_reviews", id=name, reviewer_type=kind, **same)
    old.add("pulse_issues", id=PUL_A, description="Fault a", status="open", review_id="r1")
    old.add("pulse_issues", id=PUL_B, description="Fault b", status="open", updated_at="2026-01-01")
    old.add("pulse_issues", id="17", description="Only here", status="closed", review_id="r3")
    old.add("pulse_decisions", id="d1", issue_id=PUL_A, question="q1?", status="pending", created_at=DAY(2))
    old.add("pulse_decisions", id="d2", issue_id="17", question="Well?", status="answered", answer="no")
    old.sql("CREATE INDEX ix_pulse_reviews_created_at ON pulse_reviews (id)")
    old.sql("CREATE VIEW broken AS SELECT * FROM gone")
    open_with_older_tables(old.root).close()
    assert old.sql("SELECT id FROM pulse_reviews ORDER BY id") == [("r1",), ("r2",)]
    assert old.issues("status, review_id") == {
        PUL_A: ("open", "r1"),
        PUL_B: ("closed", None),
        "PUL-17": ("closed", None),
    }
    assert old.decisions() == {"q1": ("pending", PUL_A), "d2": ("answered", "PUL-17")}
    assert old.sql("SELECT count(*) FROM legacy_pulse_reviews") == [(3,)]
    assert migrate(old.root).status == "current"


def test_drop_legacy_keeps_everything_that_is_not_pulses(old):
    old.usual().add("pulse_module_state", module="technical_review")
    old.add("pulse_readings", rate="72")
    old.add("pulse_issues", patient="Ada")
    migrate(old.root)
    before, issues = old.dump(), old.issues()
    done = migrate(old.root, drop_legacy=True)
    assert done.dropped[:-1] == ["pulse_module_audit", "pulse_module_state", "run_concerns"]
    assert {"customers", "pulse_readings", "legacy_pulse_issues"} <= old.tables()
    assert "run_concerns" not in old.tables()
    assert old.sql("SELECT id FROM report_human_inputs") == [("mine",)]
    assert old.dump(old.root / done.backup) == before
    assert migrate(old.root, drop_legacy=True).status == "current"
    assert (old.issues(), old.decisions()) == (issues, {"q1": ("pending", PUL_A)})


@pytest.mark.parametrize(
    ("fault", "complaint"),
    [
        ("DELETE FROM pulse_reviews", 'technical_review of pass "p1" is missing'),
        (f"DELETE FROM pulse_issues WHERE id = '{PUL_B}'", f"finding {B} is missing"),
        ("UPDATE pulse_issues SET status = 'open', action_taken = ''", f"{PUL_B} should not be open"),
        ("DELETE FROM pulse_decisions", "decision q1 is missing"),
        ("UPDATE pulse_decisions SET status = 'answered', answer = '', answered_at = ''", "not be answered"),
    ],
)
def test_result_that_differs_from_the_source_is_rolled_back(old, monkeypatch, fault, complaint):
    write = intake.Intake.write
    monkeypatch.setattr(intake.Intake, "write", lambda self, db: (write(self, db), db.execute(fault)))
    before = old.usual().file.read_bytes()
    for attempt in (lambda: migrate(old.root, drop_legacy=True), lambda: open_with_older_tables(old.root)):
        with pytest.raises(HardwonError, match=complaint):
            attempt()
    assert (old.file.read_bytes(), len(old.backups())) == (before, 1)


def test_nothing_is_migrated_without_a_backup(project, old):
    before = old.usual().file.read_bytes()
    blocker = project.write("db/migrations", "a file in the way")
    assert (project.cli("log").code, old.file.read_bytes()) == (1, before)
    blocker.unlink()
    migrate(old.root)
    blocker.rename(old.root / "elsewhere")
    project.write("db/migrations", "a file in the way")
    old.concern(C)
    done = project.cli("log")
    assert (done.code, "was not migrated" in done.err, PUL_C in old.issues()) == (0, True, False)


def test_one_failure_does_not_stop_the_other_workspaces(project, old, tmp_path):
    garbage, damaged = Older(tmp_path / "garbage"), Older(tmp_path / "damaged").usual()
    garbage.file.write_text("not a database " * 50)
    damaged.file.write_bytes(before := damaged.file.read_bytes()[:-4096] + b"\xff" * 4096)
    folders = [garbage.root, damaged.root, tmp_path / "absent", old.usual().root]
    told = project.run(*folders, command="migrate", code=1)
    assert [one["status"] for one in told] == ["failed", "failed", "failed", "migrated"]
    assert "not a database" in told[0]["error"] and "not a workspace" in told[2]["error"]
    assert (damaged.file.read_bytes(), damaged.backups()) == (before, [])


@pytest.mark.parametrize(
    ("point", "mode"),
    [
        ("during-backup", "WAL"),
        ("after-backup", "DELETE"),
        ("after-upgrade", "DELETE"),
        ("after-import", "WAL"),
        ("after-stamp", "DELETE"),
        ("after-stamp", "WAL"),
        ("after-migration", "WAL"),
    ],
)
def test_kill_at_any_point_loses_nothing(project, old, point, mode):
    old.usual().add("pulse_issues", id=PUL_C, description="Only here", status="open")
    old.sql(f"PRAGMA journal_mode={mode}")
    before = old.dump()
    assert project.start("migrate", "--drop-legacy", HARDWON_CRASH_AT=point).wait() == -signal.SIGKILL
    assert (old.dump() == before) == (point != "after-migration")
    migrate(old.root, drop_legacy=True)
    assert old.issues() == {PUL_A: "open", PUL_B: "closed", PUL_C: "open"}
    assert old.decisions() == {"q1": ("pending", PUL_A)}
    assert [old.dump(backup) for backup in old.backups()] == [before]


def test_processes_that_open_together_migrate_once(project, old):
    old.usual()
    assert [child.wait() for child in [project.start(name) for name in ("log", "migrate")]] == [0, 0]
    assert (len(old.backups()), len(old.issues())) == (1, 2)


@pytest.mark.parametrize("command", [["prune"], ["backup", "../all.tar.gz"], ["move-db", "postgres"]])
def test_commands_of_operations_take_in_older_tables_first(project, old, command, request, monkeypatch):
    before = old.usual().dump()
    monkeypatch.chdir(old.root)
    if "postgres" in command:
        monkeypatch.setenv("HARDWON_DATABASE_URL", request.getfixturevalue("postgres"))
    done = project.cli(*command)
    assert (done.code, "Took in an older program's" in done.err) == (0, True)
    assert before in [old.dump(backup) for backup in old.backups()]


def test_git_ignores_backups_with_or_without_init(old, tmp_path):
    init(tmp_path / "new", "blank")
    backup = migrate(old.usual().root).backup
    for root in (old.root, tmp_path / "new"):
        subprocess.run(["git", "init", "-q"], cwd=root, check=True)
        assert subprocess.run(["git", "check-ignore", "-q", backup], cwd=root).returncode == 0


def test_no_step_can_read_a_backup(project, old):
    backup = migrate(old.usual().root).backup
    project.tables(rows={})
    script = f"""
    def reads(path):
        try:
            return bool(open(os.path.join({str(old.root)!r}, path), "rb").read())
        except PermissionError:
            return False
    out([reads({backup!r}), reads("db/schema.json")])
    """
    project.plan({"id": "work", "script": script, "config": {"read_paths": ["."]}})
    assert project.output(project.run()) == [False, True]
    project.plan({"id": "work", "config": {"read_paths": [backup]}})
    assert "no step may read db/migrations/.backups" in project.workspace.check()["errors"][0]


@pytest.mark.parametrize(
    ("status", "action"),
    [("timed_out", "first"), ("error", "first"), ("Applied", "second"), (None, "second")],
)
def test_only_a_fix_that_completed_is_the_action_taken(old, status, action):
    old.concern(A, "resolved")
    for name, state, day in [("first", "completed", 1), ("second", status, 2)]:
        old.add("pulse_fix_attempts", attempt_id=name, summary=name, status=state, completed_at=DAY(day))
        old.add("pulse_fix_attempt_findings", attempt_id=name, fingerprint=A)
    migrate(old.root)
    assert old.issues("action_taken") == {PUL_A: action}


def test_time_that_cannot_be_read_is_never_the_latest(old):
    old.concern(A, last_seen_at="unknown")
    old.concern(B)
    old.ask("q1")
    for fingerprint, time in [(A, DAY(1)), (B, "unknown")]:
        naming = {"metadata_json": {"human_input_id": "q1"}, "recorded_at": time}
        old.add("pulse_finding_events", fingerprint=fingerprint, **naming)
    migrate(old.root)
    assert (old.issues("updated_at")[PUL_A], old.decisions("issue_id")) == (DAY(1), {"q1": PUL_A})


def test_question_asked_after_the_drop_finds_its_issue(old):
    migrate(old.usual().root, drop_legacy=True)
    old.ask("by contract", issue=PUL_A)
    old.ask("by event")
    old.add("pulse_finding_events", fingerprint=A, metadata_json={"human_input_id": "by event"})
    assert migrate(old.root).added == {"reviews": 0, "issues": 0, "decisions": 2}
    assert set(old.decisions().values()) == {("pending", PUL_A)}


def test_issue_made_for_a_question_closes_when_that_is_dismissed_later(old):
    old.usual().ask("alone")
    migrate(old.root)
    old.sql("UPDATE report_human_inputs SET status = 'dismissed'")
    migrate(old.root)
    issues = old.issues("action_taken")
    assert (issues[old.decisions("issue_id")["alone"]], issues[PUL_A]) == ("The question was dismissed.", "")
    assert migrate(old.root).status == "current"


def test_open_takes_in_a_finding_seen_again_and_names_what_it_kept(old, capsys):
    old.concern(A, last_seen_at=DAY(1))
    old.concern(B)
    migrate(old.root)
    old.sql("UPDATE pulse_issues SET description = 'Ours' WHERE id = ?", PUL_B)
    old.sql("UPDATE run_concerns SET text = 'Worse', last_seen_at = ?", DAY(5))
    open_with_older_tables(old.root).close()
    assert old.issues("description") == {PUL_A: "Worse", PUL_B: "Ours"}
    assert f"kept as they are here: {PUL_B}" in capsys.readouterr().err


@pytest.mark.parametrize(
    "script",
    [
        "CREATE INDEX sorted ON customers (name COLLATE theirs)",
        "CREATE INDEX folded ON customers (fold(name))",
        "CREATE TABLE t (n CHECK (n > 0)); PRAGMA ignore_check_constraints=ON; INSERT INTO t VALUES (0)",
    ],
)
def test_sound_table_that_needs_the_users_own_program_is_no_obstacle(old, script):
    with closing(sqlite3.connect(old.usual().file)) as database:
        database.create_collation("theirs", lambda one, other: (one < other) - (one > other))
        database.create_function("fold", 1, str.lower, deterministic=True)
        database.executescript(f"INSERT INTO customers (name) VALUES ('Grace'); {script}")
    assert [migrate(old.root, dry_run=dry).status for dry in (True, False)] == ["preview", "migrated"]
    assert old.sql("SELECT count(name) FROM customers NOT INDEXED") == [(2,)]


def test_dry_run_after_a_killed_writer_counts_the_committed_rows(old):
    script = (
        "import os, sqlite3, sys; db = sqlite3.connect(sys.argv[1]); db.execute('PRAGMA cache_size=1');"
        "db.executemany('INSERT INTO run_concerns (text) VALUES (?)', [['x' * 999]] * 500); os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", script, old.usual().file], check=True)
    before = old.files()
    assert migrate(old.root, dry_run=True).added["issues"] == 2
    assert old.files() == before


def test_dry_run_gives_up_on_a_file_that_stays_locked(old):
    with closing(sqlite3.connect(old.usual().file)) as writer:
        writer.execute("BEGIN EXCLUSIVE")
        with pytest.raises(HardwonError, match="Stop the program that is writing"):
            migrate(old.root, dry_run=True)


@pytest.mark.parametrize(
    "statement",
    [
        'CREATE VIEW mine AS SELECT * FROM "Run_Concerns"',
        "CREATE TRIGGER mine AFTER INSERT ON customers BEGIN DELETE FROM run_concerns; END",
        "CREATE TABLE mine (about REFERENCES run_concerns (fingerprint))",
    ],
)
def test_drop_legacy_refuses_to_break_what_uses_the_tables(old, statement):
    old.usual().sql(statement)
    old.sql("CREATE VIEW unrelated AS SELECT 'run_concerns'")
    old.sql("CREATE TRIGGER theirs AFTER DELETE ON run_concerns BEGIN DELETE FROM pulse_module_audit; END")
    before = old.dump()
    with pytest.raises(HardwonError, match=r'needed: the \w+ "mine" uses run_concerns\. Change'):
        migrate(old.root, drop_legacy=True)
    assert old.dump() == before
    old.sql(f"DROP {statement.split()[1]} mine")
    assert "run_concerns" in migrate(old.root, drop_legacy=True).dropped


@pytest.mark.parametrize("command", ["migrate", "log"])
def test_owner_is_told_of_a_table_that_is_renamed(project, old, command):
    old.usual().add("pulse_issues", patient="Ada")
    done = project.cli(command)
    assert "legacy_pulse_issues" in done.out + done.err


def test_failure_names_its_cure(project, old, tmp_path):
    garbage = Older(tmp_path / "garbage")
    garbage.file.write_text("not a database " * 50)
    old.usual().sql("CREATE VIEW pulse_issues AS SELECT 1")
    told = project.run(garbage.root, old.root, old.file, old.file.parent, command="migrate", code=1)
    cures = [".recover", "rename yours", "Name the folder", "Name the folder"]
    assert all(cure in one["error"] for cure, one in zip(cures, told, strict=True))
