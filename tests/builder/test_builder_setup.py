"""The builder looks at the owner's data, tries what it built, and sets up what runs around the steps."""

import json

import pytest
from fake_model import call, item_of, results
from project import LABEL

SORT = {
    "id": "sort",
    "description": "Sort it.",
    "for_each": {"source": "inbox.csv", "key": "id"},
    "validation_schema": LABEL,
}


def refusals(turn):
    return [action["told"] for action in turn["actions"] if action["refused"]]


def test_it_samples_a_source_tries_its_step_and_mends_it_before_the_owners_yes(project, model):
    project.write("inbox.csv", "id;text;kind\n1;héllo;x\n2;bye;x\n".encode("utf-16"))
    moves = iter(
        [
            call("sample_source", source="inbox.csv"),
            call("add_step", step=SORT, config={"tools": [], "retries": 0}),
            call("test_run", step="sort"),
            call("add_rule", step="sort", rule="Use lower case."),
            call("test_run", step="sort"),
            "Done.",
        ]
    )

    def reply(sent):
        if "tools" in sent:
            return next(moves)
        return {"label": "a" if "Use lower case." in sent["messages"][0]["content"] else "AA"}

    model.always(reply)
    turn = project.cli("build", "Sort inbox.csv", "--json").json
    sampled, _, failed, _, passed = results(model.requests[-1])
    assert "id: 2 filled, all different" in sampled and 'kind: 2 filled, with ["x"]' in sampled
    assert "héllo" in failed and 'label must be one of "a", "b", but it is "AA"' in failed
    assert "passed" in passed and 'Answer: {"label": "a"}' in passed
    assert (turn["status"], turn["changes"]) == ("waiting", []) and "sort" not in project.read(
        "planning/plan.json"
    )


@pytest.mark.parametrize(
    ("source", "config"),
    [
        ("../outside.csv", {}),
        (".private/rows.csv", {}),
        ("workflow.json", {}),
        ("http://127.0.0.1:{port}/items", {}),
        ("inbox.csv", {"read_paths": ["."]}),
        ("inbox.csv", {"tools": ["shell"]}),
    ],
)
def test_what_it_could_not_read_itself_is_neither_sampled_nor_tried(project, model, build, source, config):
    source = source.format(port=model.url.split(":")[2].split("/")[0])
    for path in ("../outside.csv", ".private/rows.csv", "inbox.csv"):
        project.write(path, "id,text\n1,hush\n")
    project.write("workflow.json", {"name": "hush"})
    step = SORT | {"for_each": {"source": source, "key": "id"}}
    looks = [("sample_source", {"source": "sort"}), ("test_run", {}), ("score", {"step": "sort"})]
    looks += [] if config else [("sample_source", {"source": source})]
    turn = build(("add_step", {"step": step, "config": config}), *looks, code=3)
    assert len(refusals(turn)) == len(looks) and "before the owner's yes" in refusals(turn)[1]
    assert "hush" not in json.dumps(model.requests)


def test_it_reads_the_score_and_its_mending_passes_the_gate(project, model):
    project.triage(count=10)
    rows = [{"id": f"{n:03}", "text": f"message {n}", "label": "ab"[n > 6]} for n in range(1, 11)]
    project.workspace.tables.upsert("rows", rows, confirm=True)
    score = call("score", step="work")
    moves = iter([score, call("add_rule", step="work", rule="Past six is b."), score, "Done."])

    def reply(sent):
        if "tools" in sent:
            return next(moves)
        return {"label": "ab"["Past six" in sent["messages"][0]["content"] and int(item_of(sent)["id"]) > 6]}

    model.always(reply)
    turn = project.cli("build", "Make it better", "--json").json
    before, mended, after = (action["told"] for action in turn["actions"])
    assert "6 of 10" in before and "fixes 4 and breaks 0" in mended and "10 of 10" in after
    assert 'Expected {"label": "b"}, but it answered {"label": "a"}' in results(model.requests[-1])[0]


def test_schedule_server_source_and_write_back_take_one_yes(project, model, build):
    project.triage()
    project.write("mail/one.txt", "Hello")
    file = project.write("workflow.json", '{\n    "name": "desk"\n}\n')
    turn = build(
        ("set_schedule", {"cron": "61 9 * * *"}),
        ("set_schedule", {"cron": "30 9 * * 1-5", "timezone": "Europe/Oslo"}),
        ("set_mcp_server", {"server": "crm", "command": "crm-server", "env": {"KEY": "${CRM_KEY}"}}),
        ("list_server_tools", {"server": "crm"}),
        ("set_write_back", {"table": "rows", "url": f"{model.url}/rows/{{id}}", "method": "PUT"}),
        ("set_source", {"step": "work", "source": "mail"}),
        ("test_run", {}),
        code=3,
    )
    assert len(refusals(turn)) == 3 and "not a cron line" in refusals(turn)[0]
    (waiting,) = project.workspace.inbox()
    why = " ".join(waiting["why"])
    assert all(part in why for part in ("read mail", "be sent to", "secret CRM_KEY", "run unattended"))
    assert json.loads(file.read_text()) == {"name": "desk"}
    project.workspace.decide(waiting["id"], approve=True)
    assert file.read_text().startswith('{\n    "name": "desk",\n    "schedules": [\n        {\n')

    build(
        ("set_schedule", {"number": 1, "remove": True}),
        ("set_write_back", {"number": 1, "remove": True}),
        code=0,
    )
    assert 'Schedule 1: {"cron":"30 9 * * 1-5"' in model.requests[-1]["messages"][0]["content"]
    settings = json.loads(file.read_text())
    assert (settings["schedules"], settings["write_back"], list(settings["mcp_servers"])) == ([], [], ["crm"])


def test_it_lists_the_tools_of_an_approved_server_and_reads_no_written_out_key(project, model, build):
    server = "from mcp.server import MCPServer\napp = MCPServer('crm')\n"
    server += "@app.tool()\ndef find(name: str) -> str:\n    'Finds a firm.'\n    return name\napp.run()\n"
    project.write("crm.py", server)
    crm = {"command": "${HARDWON_PYTHON}", "args": ["crm.py"], "env": {"API_KEY": "hush-1234-5678"}}
    project.write("workflow.json", {"mcp_servers": {"crm": crm}})
    build(("list_server_tools", {"server": "crm"}), ("read_file", {"path": "workflow.json"}), code=0)
    tools, settings = results(model.requests[-1])
    assert "crm:find(name), with effects: Finds a firm." in tools
    assert "API_KEY" in settings and "hush" not in settings
