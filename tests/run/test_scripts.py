import json
import os
import socket

import pytest
from project import LABEL

from hardwon.guard import sandbox

ATTEMPT = """
root = os.environ["WORKSPACE_DIR"]
def can(action):
    try:
        action()
        return True
    except OSError:
        return False
def reads(path):
    return can(lambda: open(os.path.join(root, path), "rb").read())
def writes(path):
    return can(lambda: open(os.path.join(root, path), "a").write("x"))
"""
NOTE = "knowledgebase/notes/pricing.md"


@pytest.mark.parametrize("read_paths", [[], ["."], [".."]])
def test_script_is_held_to_its_grant(project, read_paths):
    project.tables(rows={})
    for path in (".env", NOTE, "soul/soul.md", ".git/config"):
        project.write(path, "")
    closed = [".env", "db/db.sqlite", "db/db.sqlite-wal", NOTE, ".git/config"]
    script = f"""{ATTEMPT}
for number, path in enumerate({closed}):
    can(lambda: os.symlink(os.path.join(root, path), f"soft{{number}}"))
    can(lambda: os.link(os.path.join(root, path), f"hard{{number}}"))
links = [os.path.abspath(name) for name in os.listdir() if name.startswith(("soft", "hard"))]
guarded = ["soul/soul.md", "planning/plan.json", "db/rows.json", "code/work/main.py", "new.txt"]
tried = {closed} + links + ["db/rows.json"]
out({{"read": list(filter(reads, tried)), "wrote": list(filter(writes, guarded))}})
"""
    project.plan({"id": "work", "script": script, "config": {"read_paths": read_paths}})
    assert project.output(project.run()) == {"read": ["db/rows.json"], "wrote": []}


def test_script_reads_a_single_file_that_it_is_granted(project):
    project.write("docs/spec.md", "")
    project.write("docs/other.md", "")
    script = f"{ATTEMPT}out(list(filter(reads, ['docs/spec.md', 'docs/other.md'])))"
    project.plan({"id": "work", "script": script, "config": {"read_paths": ["docs/spec.md"]}})
    assert project.output(project.run()) == ["docs/spec.md"]


def test_script_gets_its_inputs_variables_and_secrets_and_nothing_else(project):
    os.environ["PARENTS"] = "private"
    project.write(".env", "TOKEN=s3cret\nOTHER=private\n")
    project.write("code/shared/prices.py", "RATE = 3")
    project.write(
        "variables/variables.json",
        {"variables": [{"name": "CITY", "value": "Oslo"}, {"name": "TOP", "value": [1]}]},
    )
    script = """
        import prices
        print(os.environ["SECRET_TOKEN"])
        assert os.environ["SECRET_TOKEN"] == "terc3s"[::-1]
        out([dict(os.environ), json.load(open(os.environ["INPUT_FIRST_STEP"])), prices.RATE])
    """
    project.plan(
        {"id": "first-step", "script": "out({'n': 1})"},
        {
            "id": "work",
            "script": script,
            "context_dependencies": ["first-step"],
            "config": {"secrets": ["TOKEN"]},
        },
    )
    run = project.run()
    env, first, rate = project.output(run)
    assert (env["VAR_CITY"], env["VAR_TOP"], env["SECRET_TOKEN"], first, rate) == (
        "Oslo",
        "[1]",
        "[secret TOKEN]",
        {"n": 1},
        3,
    )
    assert "private" not in json.dumps(env) and env["HOME"] != os.environ["HOME"]
    assert (
        json.loads((project.folder(run) / "logs/attempt-1.json").read_text())["printed"] == "[secret TOKEN]\n"
    )


def test_output_that_is_a_link_is_not_followed(project):
    project.write(".env", '"hidden"')
    project.plan({"id": "work", "script": "os.symlink(os.environ['WORKSPACE_DIR'] + '/.env', 'output.json')"})
    assert "link" in project.run(code=1)["error"]


@pytest.mark.parametrize(
    "later", [{"config": {"write_paths": ["out/next"]}}, {"config": {"read_paths": ["out/next"]}}]
)
def test_link_that_a_step_plants_does_not_widen_a_later_grant(project, later):
    project.write("private/plans.txt", "hidden")
    plant = "os.symlink('../private', os.environ['WORKSPACE_DIR'] + '/out/next')"
    project.plan(
        {"id": "plant", "script": plant, "config": {"write_paths": ["out"]}},
        {"id": "work", "script": "", **later},
    )
    assert "leads out of" in project.run(code=1)["error"]


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("out({'label': 'a'}); raise ValueError('no feed')", "ValueError: no feed"),
        ("pass", "did not write output.json"),
        ("out({})", "label must be given"),
    ],
)
def test_script_that_fails_saves_nothing(project, script, message):
    project.plan({"id": "work", "script": script, "validation_schema": LABEL, "save_to": "db/result.json"})
    assert message in project.run(code=1)["error"]
    assert not (project.root / "db/result.json").exists()


def test_script_is_ended_at_its_time_limit_and_retried_as_often_as_asked(project):
    project.plan(
        {
            "id": "work",
            "script": "import time; time.sleep(60)",
            "config": {"limits": {"seconds": 0.2}, "retries": 1},
        }
    )
    run = project.run(code=1)
    assert ("time limit" in run["error"], run["steps"][0]["attempts"]) == (True, 2)


def test_script_reads_the_rows_that_an_earlier_step_saved(project):
    project.tables(rows={})
    read = "out(json.load(open(os.environ['WORKSPACE_DIR'] + '/db/rows.json')))"
    project.plan(
        {"id": "save", "script": "out([{'id': 1}])", "save_to": "rows"}, {"id": "work", "script": read}
    )
    assert project.output(project.run()) == [{"id": 1}]


def test_script_that_saves_as_the_owner_pins_its_corrections(project):
    project.tables(rows={})
    project.plan(
        {"id": "guess", "script": "out({'id': 1, 'label': 'a'})", "save_to": "rows"},
        {"id": "work", "script": "out({'id': 1, 'label': 'b'})", "save_to": "rows", "save_as": "owner"},
    )
    project.run()
    project.run("--step", "guess")
    assert [(row["label"], row["_pinned"]) for row in project.rows(explain=True)] == [("b", ["label"])]


def test_test_run_withholds_secrets_and_network_and_redirects_writes(project):
    project.write(".env", "TOKEN=s3cret")
    project.write("out/deep/log.txt", "real")
    with socket.create_server(("127.0.0.1", 0)) as server:
        script = f"""{ATTEMPT}
import socket
writes("out/deep/log.txt")
online = can(lambda: socket.create_connection({server.getsockname()}))
out([open(root + "/out/deep/log.txt").read(), online, "SECRET_TOKEN" in os.environ])
"""
        project.plan(
            {
                "id": "work",
                "script": script,
                "config": {"write_paths": ["out/deep"], "network": True, "secrets": ["TOKEN"]},
            }
        )
        assert project.output(project.run("--test")) == ["realx", False, False]
        assert project.read("out/deep/log.txt") == "real"
        assert project.output(project.run()) == ["realx", True, True]
        assert project.read("out/deep/log.txt") == "realx"


def test_without_a_sandbox_commands_run_only_if_the_owner_turns_it_off(project, monkeypatch):
    for module in (sandbox.__name__, "hardwon.run.check"):
        monkeypatch.setattr(f"{module}.sandbox_problem", lambda: "no Landlock")
    project.plan({"id": "work", "script": "out(1)"})
    assert '"sandbox": "off"' in project.run(code=2)["error"]
    project.write("workflow.json", {"sandbox": "off"})
    assert project.output(project.run()) == 1


def test_script_reads_no_secret_file_unless_it_is_named_exactly(project):
    paths = ["app/main.py", "app/svc/.env", "app/web/.env", "app/web/.npmrc", "out/old/.env"]
    for path in paths:
        project.write(path, "")
    config = {"read_paths": ["app", "app/web/.env"], "write_paths": ["out"]}
    project.plan({"id": "work", "script": f"{ATTEMPT}out(list(filter(reads, {paths})))", "config": config})
    assert project.output(project.run()) == ["app/main.py", "app/web/.env"]
    assert project.output(project.run("--test")) == ["app/main.py", "app/web/.env"]
    assert not list((project.root / "runs").rglob(".env"))


def test_script_reads_its_logs_and_cannot_change_them(project):
    script = f"""{ATTEMPT}
log = os.path.abspath("logs/attempt-1.json")
assert os.path.exists(log) or can(lambda: os.symlink(".", "logs")), "Not yet"
changes = [lambda: os.remove(log), lambda: os.rename("logs", "old"), lambda: os.link(log, "copy")]
out([reads(log), writes(log), writes(log + ".new"), *map(can, changes)])
"""
    project.plan({"id": "work", "script": script, "config": {"retries": 1}})
    run = project.run()
    assert project.output(run) == [True, False, False, False, False, False]
    assert "Not yet" in json.loads((project.folder(run) / "logs/attempt-1.json").read_text())["verdict"]


def test_script_that_passes_a_limit_fails_with_the_setting_to_raise(project):
    project.write("workflow.json", {"limits": {"disk_mb": 1}})
    project.plan({"id": "work", "script": "open('big', 'wb').write(bytes(2**21)); out(1)"})
    assert "limit of 1 MiB of new data on disk (limits.disk_mb" in project.run(code=1)["error"]
