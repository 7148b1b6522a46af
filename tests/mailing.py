"""A workflow that mails each lead, for the tests of effects."""

import json
from pathlib import Path

from fake_model import call, item_of, results

SERVER = str(Path(__file__).with_name("plain_mail_server.py"))
SDK_SERVER = str(Path(__file__).with_name("mail_server.py"))
SEND = "mail:send_email"


class Mailing:
    """The model sends to the item's address, and then answers. `body` is what it sends."""

    arguments = ("-S", SERVER)

    def __init__(self, project, model, *addresses, settings=None, concurrency=1, **config):
        self.project, self.outbox, self.body = project, project.root.parent / "outbox", "Hello"
        server = {"command": "${HARDWON_PYTHON}", "args": self.arguments, "env": {"OUTBOX": str(self.outbox)}}
        project.write("workflow.json", {"mcp_servers": {"mail": server | (settings or {})}})
        project.triage(config={"tools": [SEND], **config}, for_each={"concurrency": concurrency})
        project.write("inbox.csv", "id,to\n" + "".join(f"{n},{to}\n" for n, to in enumerate(addresses, 1)))
        model.always(self.reply)

    def reply(self, request):
        return {"label": "a"} if results(request) else self.send(item_of(request)["to"])

    def send(self, to, body=None):
        return call("mail__send_email", to=to, body=body or self.body)

    def sent(self, field="to"):
        lines = self.outbox.read_text().splitlines() if self.outbox.exists() else []
        return [json.loads(line)[field] for line in lines]


class SdkMailing(Mailing):
    """With a server that the official library makes, which takes seconds to start."""

    arguments = (SDK_SERVER,)
