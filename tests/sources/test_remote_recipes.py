"""The recipes for a mailbox and a help desk work as written."""

import os
import re
import shlex
from pathlib import Path

from imap_server import ImapServer, message
from web_server import Answer

RECIPES = Path(__file__).parents[2] / "docs/recipes"


def follow(project, name):
    """Writes the page's files and runs its commands. Gives what the last one printed."""
    page = (RECIPES / name).read_text()
    for path, content in re.findall(r"^`(\S+)`\n\n```\w+\n(.*?)```", page, re.DOTALL | re.MULTILINE):
        project.write(path, content)
    for command in re.findall(r"^hardwon (.*)", page, re.MULTILINE):
        done = project.cli(*shlex.split(command))
        assert done.code == 0, done.out + done.err
    return done.out


def test_mailbox(project, model, tmp_path):
    model.always(lambda request: {"topic": "order", "urgent": "Where is" in str(request)})
    with ImapServer(tmp_path, password="your-app-password") as mail:
        os.environ["MAIL_HOST"] = mail.host
        mail.add(message("Where is my order?"), message("Thanks"))
        listed = follow(project, "mailbox.md")
    assert "Where is my order?" in listed and "Thanks" not in listed


def test_help_desk(project, model, service):
    tickets = {
        number: {"id": number, "subject": "Help", "description": f"Case {number}"} for number in (7, 8)
    }

    def desk(sent):
        if sent.headers["authorization"] != "Bearer your-token":
            return Answer(status=401)
        if sent.method == "PUT":
            tickets[int(sent.path.rpartition("/")[2])] |= sent.json["ticket"]
            return {}
        if sent.path.endswith("page=2"):
            return {"tickets": [tickets[8]], "next_page": None}
        return {"tickets": [tickets[7]], "next_page": f"{service.url}{sent.path}&page=2"}

    os.environ["DESK_URL"], service.otherwise = service.url, desk
    model.always({"queue": "billing"})
    follow(project, "help-desk.md")
    assert [one["queue"] for one in tickets.values()] == ["shipping", "billing"]
    sent = len([one for one in service.requests if one.method == "PUT"])
    assert project.run()["model_calls"] == 0
    assert sent == 3 == len([one for one in service.requests if one.method == "PUT"])
