"""An IMAP folder as a source."""

import os
from urllib.parse import quote

import pytest
from fake_model import item_of
from imap_server import ImapServer, message
from project import LABEL


@pytest.fixture
def mail(project, model, tmp_path, monkeypatch):
    monkeypatch.setattr("hardwon.sources.mailbox.PAUSES", (0, 0))
    model.always({"label": "a"})
    with ImapServer(tmp_path) as server:
        read_from(project, server)
        yield server


def for_each(server, folder="INBOX"):
    os.environ["MAIL_PASSWORD"] = server.password
    return {
        "source": f"imaps://{server.user}@{server.host}/{folder}",
        "fetch": {"password": "${MAIL_PASSWORD}"},
    }


def read_from(project, server, folder="INBOX"):
    project.triage(for_each=for_each(server, folder))


def subjects(project):
    return sorted(row["subject"] for row in project.rows())


def test_a_run_fetches_from_where_the_last_ended_and_marks_nothing_read(project, mail, database_url):
    mail.add(message("Größe", "Zu klein"), message("two"))
    project.run()
    mail.add(message("three"))
    assert project.run()["model_calls"] == 1
    assert "has no new messages" in project.cli("run").err
    assert mail.downloads == [1, 2, 3] and not mail.seen and "SELECT" not in mail.commands
    [first] = project.rows(where={"subject": "Größe"})
    assert (first["from"], first["text"], first["date"][:10]) == ("ann@example.com", "Zu klein", "2026-03-02")


def test_a_message_whose_item_failed_comes_again_until_it_passes(project, model, mail):
    mail.add(message("bad"), message("good"))
    model.always(lambda request: {"label": "wrong" if item_of(request)["subject"] == "bad" else "a"})
    project.run(code=1)
    mail.add(message("later"))
    project.run(code=1)
    model.always({"label": "b"})
    project.run()
    project.run()
    assert subjects(project) == ["bad", "good", "later"] and mail.downloads == [1, 2, 1, 3, 1]


def test_a_kill_after_the_fetch_loses_no_message(project, mail):
    mail.add(message("one"), message("two"))
    project.workspace.version()
    assert project.start("run", HARDWON_CRASH_AT="before-commit").wait() == -9
    assert mail.downloads == [1, 2]
    project.run()
    assert subjects(project) == ["one", "two"]


def test_a_later_step_is_handed_the_messages_of_a_run_that_failed(project, model, mail):
    project.plan(
        {"id": "work", "for_each": for_each(mail), "validation_schema": LABEL, "save_to": "rows"},
        {"id": "digest", "context_dependencies": ["work"], "validation_schema": LABEL},
    )
    mail.add(message("one"))
    model.always(lambda request: {"label": "a" if len(model.requests) == 1 else "wrong"})
    project.run(code=1)
    model.always({"label": "a"})
    assert [row["subject"] for row in project.output(project.run())] == ["one"]


def test_tests_and_estimates_keep_the_place_and_redo_reads_all(project, mail):
    mail.add(message("one"))
    assert project.run("--estimate")["items"] == project.run("--test")["model_calls"] == 1
    assert project.run()["model_calls"] == project.run("--test")["model_calls"] == 1
    assert project.run("--redo")["model_calls"] == 1


def test_a_folder_that_is_numbered_anew_loses_and_repeats_nothing(project, mail):
    mail.add(message("one"), message("two"))
    project.run()
    mail.validity, mail.messages = 2, {1: message("new"), 2: mail.messages[1], 3: mail.messages[1]}
    assert project.run()["model_calls"] == 1
    assert subjects(project) == ["new", "one", "two"]


def test_a_cut_connection_is_taken_up_again(project, mail):
    mail.add(*(message(str(number)) for number in range(5)))
    mail.cut_after = 3
    project.run()
    assert subjects(project) == list("01234")


def test_a_huge_or_damaged_message_stops_no_other(project, mail, monkeypatch):
    monkeypatch.setattr("hardwon.sources.mailbox.MAX_MESSAGE_BYTES", 1000)
    monkeypatch.setattr("hardwon.sources.mailbox._BYTES_AT_A_TIME", 500)
    mail.add(message("huge", "word\n" * 1000), b"no headers here", message("fine"))
    told = project.cli("run").err
    assert subjects(project) == ["fine", "huge"] and "only its first" in told and "message 2" in told


def test_a_folder_and_a_password_need_not_be_ascii(project, mail):
    mail.folder, mail.password = "Anträge/Neu 2026", "pässwörd-123"
    mail.add(message("one"))
    read_from(project, mail, quote(mail.folder))
    project.run()
    assert subjects(project) == ["one"]


def test_a_wrong_password_folder_or_certificate_is_named(project, mail):
    os.environ["MAIL_PASSWORD"] = "not the password"
    error = project.run(code=1)["error"]
    assert "refused the login: [AUTHENTICATIONFAILED]" in error and "not the password" not in error
    assert mail.commands.count("LOGIN") == 1
    read_from(project, mail, "INBOXX")
    assert 'no folder "INBOXX". Did you mean "INBOX"?' in project.run(code=1)["error"]
    del os.environ["SSL_CERT_FILE"]
    assert "is not trusted" in project.run(code=1)["error"]
    assert mail.commands.count("LOGIN") == 2


def test_messages_take_the_names_that_the_step_has_for_their_fields(project, mail):
    each = for_each(mail)
    each["fetch"]["names"] = {"Ticket": "id", "Message": "text"}
    project.triage(table={"key": ["Ticket"]}, for_each=each | {"key": "Ticket", "fields": ["Message"]})
    mail.add(message("one", "Too small"))
    project.run()
    project.run()
    [row] = project.rows()
    assert (row["Message"], row["subject"], mail.downloads) == ("Too small", "one", [1])
    assert row["Ticket"] and not {"id", "text"} & row.keys()
