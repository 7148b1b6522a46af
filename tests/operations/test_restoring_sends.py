"""A restored workspace does not send again what was sent after its backup."""

import os
import shutil
import tarfile

import pytest
from mailing import SEND, Mailing
from web_server import Answer

from hardwon import Workspace

ONCE = {"once": {SEND: ["to"]}}
LEADS = ["ann@a.test", "bo@a.test", "cy@a.test"]


@pytest.fixture
def archive(tmp_path):
    return tmp_path / "backup.tar.gz"


def restore(project, archive, name, *flags):
    done = project.run(archive, archive.with_name(name), *flags, command="restore")
    os.environ.pop("HARDWON_DATABASE_URL", None)
    return Workspace.open(archive.with_name(name)), done


def by_address(workspace):
    return {one["arguments"]["to"]: one for one in workspace.inbox()}


@pytest.mark.parametrize("config", [ONCE, {}])
def test_the_newer_record_is_kept_with_its_edits_rejections_and_doubts(project, model, archive, config):
    mail = Mailing(project, model, *LEADS, "di@a.test", approve=[SEND], **config)
    project.run(archive, command="backup")
    project.run(code=3)
    answers = ['{"body": "Edited"}', '{"body": "gateway"}', "reject"]
    for asked, text in zip(project.workspace.inbox(), answers, strict=False):
        project.run(asked["id"], text, command="answer", code=3)
    copy, done = restore(project, archive, "copy")
    with copy:
        assert (done["newer_calls"], done["held"]) == (2, [])
        assert [one["kind"] for one in copy.inbox()] == ["uncertain"]
        assert copy.run().summary["items_rejected"] == 1
        copy.answer(by_address(copy)["bo@a.test"]["id"], "happened")
        assert copy.answer("all", "approve").status == "completed"
        assert [row.get("body") for row in copy.tables.query("rows")] == ["Edited", "gateway", None]
    assert mail.sent() == ["ann@a.test", "bo@a.test", "di@a.test"]


@pytest.mark.parametrize(("config", "status"), [(ONCE, "completed"), ({}, "waiting")])
def test_a_message_that_is_worded_anew_is_not_sent_again(project, model, archive, config, status):
    mail = Mailing(project, model, LEADS[0], save_arguments=[SEND], must_call=[SEND], **config)
    project.run(archive, command="backup")
    project.run()
    mail.body = "Hello again"
    copy, _ = restore(project, archive, "copy")
    with copy:
        assert copy.run().status == status and len(mail.sent()) == 1
        assert [row["body"] for row in copy.tables.query("rows")] == (["Hello"] if config else [])


def test_a_call_that_waited_in_the_backup_is_not_offered_once_it_was_made(
    project, model, archive, database_url
):
    mail = Mailing(project, model, LEADS[0], approve=[SEND])
    project.run(code=3)
    project.run(archive, command="backup")
    project.run("all", "approve", command="answer")
    if database_url:
        shutil.rmtree(project.root)
    copy, _ = restore(project, archive, "copy")
    with copy:
        assert not copy.inbox() and copy.resume().status == "completed" and len(mail.sent()) == 1


def test_with_no_newer_record_sends_wait_until_the_owner_releases_them(project, model, archive):
    mail = Mailing(project, model, *LEADS, **ONCE)
    project.run(archive, command="backup")
    project.write("inbox.csv", f"id,to\n1,{LEADS[0]}\n")
    project.run()
    project.root.rename(moved := project.root.with_name("moved"))
    copy, done = restore(project, archive, project.root.name)
    with copy:
        assert done["held"] and copy.run().status == "waiting" and mail.sent() == LEADS[:1]
        asked = by_address(copy)
        assert [one["kind"] for one in asked.values()] == ["uncertain"] * 3
        copy.answer(asked[LEADS[0]]["id"], "happened")
        assert copy.answer(asked[LEADS[1]]["id"], "release").status == "completed"
        project.write("inbox.csv", "id,to\n8,di@a.test\n9,ann@a.test\n")
        copy.run()
    assert mail.sent() == [*LEADS, "di@a.test"]
    copy, done = restore(project, archive, "second", "--record-from", moved)
    copy.close()
    assert (done["newer_calls"], done["held"]) == (1, [])


def test_releasing_approves_nothing(project, model, archive):
    mail = Mailing(project, model, *LEADS[:2], approve=[SEND])
    project.run(archive, command="backup")
    with (
        tarfile.open(archive) as packed,
        tarfile.open(older := archive.with_name("older"), "w:gz") as repacked,
    ):
        for member in (one for one in packed if not one.name.startswith(".hardwon")):
            repacked.addfile(member, packed.extractfile(member))
    copy, _ = restore(project, older, "copy")
    with copy:
        copy.run()
        first, second = copy.inbox()
        copy.answer(first["id"], "retry")
        copy.answer(second["id"], "release")
        assert mail.sent() == LEADS[:1] and [one["kind"] for one in copy.inbox()] == ["approval"]


def test_a_second_restore_knows_what_the_first_copy_sent_or_holds(project, model, archive):
    mail = Mailing(project, model, LEADS[0])
    project.run(archive, command="backup")
    for name in ("first", "second"):
        copy, done = restore(project, archive, name)
        with copy:
            assert copy.run().status == "completed" and not done["held"]
    shutil.rmtree(archive.with_name("first"))
    assert "first" in project.run(archive, archive.with_name("third"), command="restore")["held"][0]
    assert mail.sent() == LEADS[:1]


def test_another_workspace_is_not_taken_for_the_record(project, model, archive):
    Mailing(project, model)
    project.run(archive, command="backup")
    project.workspace.close()
    for file in project.root.glob("db/db.sqlite*"):
        file.unlink()
    project.cli("log")
    assert "history" in project.run(archive, archive.with_name("a"), command="restore")["held"][0]
    named = ("--record-from", project.root)
    assert (
        "history" in project.run(archive, archive.with_name("b"), *named, command="restore", code=2)["error"]
    )
    assert not archive.with_name("b").exists()


def test_a_networked_script_that_ran_after_the_backup_is_asked_about_once(project, archive):
    project.plan({"id": "work", "script": "out({})", "config": {"network": True}})
    project.run(archive, command="backup")
    project.run()
    copy, _ = restore(project, archive, "copy")
    with copy:
        assert copy.run().status == "waiting" and "after the backup" in copy.inbox()[0]["question"]
        assert copy.answer("all", "approve").status == copy.run().status == "completed"


@pytest.fixture
def posted(project, model, service):
    """The project writes its rows back. Gives the id and label of each that the service has had."""
    project.triage(for_each={"concurrency": 1})
    project.write("workflow.json", {"write_back": [{"table": "rows", "url": service.url + "/t"}]})
    model.always({"label": "a"})
    return lambda: [(sent.json["id"], sent.json["label"]) for sent in service.requests]


def test_write_back_neither_repeats_nor_overwrites_what_it_sent_after_the_backup(project, archive, posted):
    project.run(archive, command="backup")
    project.run()
    project.run("upsert", "rows", project.write("edit.json", [{"id": "002", "label": "b"}]), command="db")
    before = posted()
    copy, _ = restore(project, archive, "copy")
    with copy:
        copy.run()
        (asked,) = copy.inbox()
        assert asked["rows"] == ["002"] and posted() == before
        copy.respond(asked["id"], "drop")
        copy.tables.upsert("rows", [{"id": "001", "label": "b"}, {"id": "002", "label": "b"}])
    assert posted() == [*before, ("001", "b")]


@pytest.mark.parametrize("is_lost", [False, True])
def test_deliveries_that_waited_in_the_backup_are_not_made_twice(project, archive, service, posted, is_lost):
    usual, service.otherwise = service.otherwise, lambda _: Answer(status=401)
    project.run()
    project.run(archive, command="backup")
    service.otherwise = usual
    project.run("--send", command="write-back")
    if is_lost:
        shutil.rmtree(project.root)
    before = posted()
    copy, _ = restore(project, archive, "copy")
    with copy:
        assert copy.write_back.send()[0]["waiting"] == (3 if is_lost else 0) and posted() == before
        for asked in copy.inbox():
            copy.respond(asked["id"], "retry")
        copy.tables.upsert("rows", [{"id": "004", "label": "b"}])
    assert posted()[len(before) :] == [*(before[-3:] if is_lost else []), ("004", "b")]
