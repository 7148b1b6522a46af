"""What the builder's tools do, refuse and put to the owner."""

import json
import os

import pytest
from fake_model import call, results
from project import LABEL

from hardwon.errors import InputError

TABLE = ("set_db_schema", {"table": "rows", "key": ["id"], "per_group": False, "merge": "upsert"})
SORT = {
    "id": "sort",
    "description": "Sort it.",
    "for_each": {"source": "inbox.csv", "key": "id"},
    "validation_schema": LABEL,
    "save_to": "rows",
}
SOUL = "# Why\n\n## Objective\nSort mail.\n\n## Success Criteria\n- All sorted.\n"


def steps(project):
    return [step["id"] for step in json.loads(project.read("planning/plan.json"))["steps"]]


def refusals(turn):
    return [action["told"] for action in turn["actions"] if action["refused"]]


def test_a_turn_is_undone_as_one(project, build, database_url):
    turn = build(
        ("add_step", {"step": {"id": "second", "description": "Greet {{GROUP}}."}}),
        ("move_step", {"step": "second", "after": None}),
        ("change_step", {"step": "work", "fields": {"title": "Work"}, "reason": "It had no title"}),
        ("update_step_config", {"step": "work", "config": {"retries": 1}}),
        ("set_variable", {"variable": "CITY", "value": "Oslo"}),
        ("note_add", {"topic": "acme", "text": "Acme's CEO is Ann."}),
        ("note_edit", {"topic": "acme", "old": "Ann", "new": "Bo"}),
        ("learning_add", {"subject": "forms", "text": "Submit twice."}),
        TABLE,
        code=0,
    )
    assert not refusals(turn) and all(action["files"] for action in turn["actions"])
    assert (turn["status"], turn["reply"], turn["model_calls"], turn["tokens"]) == (
        "completed",
        "Done.",
        2,
        220,
    )
    assert steps(project) == ["second", "work"] and "CEO is Bo." in project.workspace.notes.read("acme")
    made = [one for one in project.workspace.log() if one["id"] in turn["changes"]]
    assert [(one["actor"], one["run"]) for one in made] == [("builder", turn["turn"])] * 9
    assert {one["reason"] for one in made} == {"Please do it.", "It had no title"}
    assert project.workspace.builder.history() == [turn]
    project.workspace.undo(turn["turn"])
    assert steps(project) == ["work"] and not project.workspace.notes.list()


def test_undoing_a_turn_withdraws_its_proposals_and_no_others(project, build):
    project.write("soul/soul.md", SOUL)
    other = build(("update_soul", {"objective": "Sort post."}))["actions"][0]["proposal"]
    turn = build(("update_step_config", {"step": "work", "config": {"network": True}}))
    assert turn["status"] == "waiting" and len(project.workspace.inbox()) == 2
    assert project.workspace.undo(turn["turn"]) == {"change": None, "undone": []}
    assert [one["id"] for one in project.workspace.inbox()] == [other]
    with pytest.raises(InputError, match="is withdrawn"):
        project.workspace.decide(turn["actions"][0]["proposal"], approve=True)


def test_a_workflow_is_built_in_one_turn_and_one_yes(project, model, build):
    project.write("inbox.csv", "id,text\n1,hello\n")
    turn = build(
        TABLE,
        ("add_step", {"step": SORT, "config": {"tools": []}}),
        ("change_step", {"step": "sort", "fields": {"title": "Sort"}}),
        ("remove_step", {"step": "work"}),
        code=3,
    )
    (waiting,) = project.workspace.inbox()
    assert waiting["why"] == ['Step "sort" may now read inbox.csv.'] and steps(project) == ["work"]
    assert [action["proposal"] for action in turn["actions"]] == [None, None, None, waiting["id"]]
    assert turn["actions"][3]["files"] == waiting["files"]

    build(("approve", {"proposal": waiting["id"]}), message="yes")
    assert steps(project) == ["work"] and project.workspace.builder.history()[0]["status"] == "waiting"

    project.workspace.decide(waiting["id"], approve=True)
    model.always({"label": "a"})
    project.run()
    assert project.rows() == [{"id": "1", "text": "hello", "label": "a"}]
    first = project.workspace.builder.history()[0]
    assert first["status"] == "completed" and len(first["changes"]) == 2


@pytest.mark.parametrize(
    "step",
    [
        {"save_to": "rows"},
        {"description": "Add what you find to the rows table."},
        {"save_to": "db/leads.json", "validation_schema": {"type": "array"}},
    ],
)
def test_saving_rows_needs_key_groups_and_merge_declared(project, build, step):
    project.tables(rows={})
    add = ("add_step", {"step": {"id": "save", "description": "Do it.", **step}})
    partly = ("set_db_schema", {"table": "rows", "key": ["id"], "merge": "upsert"})
    turn = build(add, partly, ("change_step", {"step": "work", "fields": step}))
    assert ["set_db_schema with its key" in text for text in refusals(turn)] == [True, False, True]
    assert "per_group" in refusals(turn)[1] and not turn["changes"]
    assert not refusals(build(TABLE, ("set_db_schema", TABLE[1] | {"table": "leads"}), add))


def test_the_soul_is_in_view_and_changes_only_by_the_owners_yes(project, model, build):
    project.write("soul/soul.md", "\ufeff" + SOUL.replace("\n", "\r\n"))
    changes = [("update_soul", {"objective": "Answer mail."}), ("update_soul", {"constraints": "- Be kind."})]
    build(*changes, code=3)
    assert SOUL in model.requests[0]["messages"][0]["content"] and "Sort mail." in project.read(
        "soul/soul.md"
    )
    (waiting,) = project.workspace.inbox()
    project.workspace.decide(waiting["id"], approve=False)
    again = build(*changes, code=3)
    assert f"{waiting['id']} is declined" in model.requests[-1]["messages"][2]["content"]
    project.workspace.decide(again["actions"][-1]["proposal"], approve=True)
    assert (
        project.read("soul/soul.md")
        == "\ufeff" + SOUL.replace("Sort m", "Answer m") + "\n## Constraints\n- Be kind.\n"
    )


@pytest.mark.parametrize(
    ("made", "why"),
    [
        (
            ("update_step_config", {"step": "work", "config": {"knowledgebase_access": "read"}}),
            "read knowledgebase",
        ),
        (("add_step", {"step": {"id": "new", "type": "scripted"}, "script": "pass"}), "run a script"),
        (("write_script", {"step": "fetch", "code": "pass"}), "new code, with the network"),
        (("set_variable", {"variable": "DIR", "value": "private"}), "read private"),
        (("set_variable", {"variable": "LATER", "value": "private"}), "read private"),
        (("set_group", {"group": "north", "values": {"DIR": "private", "LATER": "data"}}), "read private"),
    ],
)
def test_a_widening_waits(project, build, made, why):
    project.write(
        "variables/variables.json", {"variables": [{"name": "DIR", "value": "data"}, {"name": "LATER"}]}
    )
    project.plan(
        {"id": "work", "config": {"read_paths": ["{{DIR}}", "{{LATER}}"]}},
        {"id": "fetch", "script": "out(1)", "config": {"network": True}},
    )
    turn = build(made, code=3)
    assert why in project.workspace.inbox()[0]["why"][0] and not turn["changes"]


def test_a_confined_script_is_changed_at_once_and_spoils_a_waiting_grant(project, model, build):
    project.plan({"id": "work", "script": "out(1)"})
    network = build(("update_step_config", {"step": "work", "config": {"network": True}}), code=3)
    turn = build(
        ("write_script", {"step": "work", "code": "def ("}),
        ("write_script", {"step": "work", "code": "open('output.md', 'w').write('two')"}),
        ("test_run", {}),
        ("show_run", {}),
        code=0,
    )
    assert "not valid Python" in refusals(turn)[0] and "passed" in turn["actions"][2]["told"]
    assert all("Output: two" in text for text in results(model.requests[-1])[2:])
    answered = project.cli("answer", network["actions"][0]["proposal"], "yes")
    assert "code/work/main.py has changed" in answered.err


def test_a_guide_that_the_turn_wrote_is_named_without_asking(project, build):
    named = {"description": "Do it.\n\n## Guides\n- knowledgebase/notes/acme.md"}
    note = ("note_add", {"topic": "acme", "text": "Acme buys in May."})
    assert len(build(note, ("change_step", {"step": "work", "fields": named}), code=0)["changes"]) == 2


def test_reading_stays_in_the_workspace_and_out_of_secrets(project, model, build):
    project.write(".env", "KEY=hush")
    project.write("inbox.csv", "id,text\n1,héllo\n".encode("utf-16"))
    outside = project.write("../outside.txt", "hush")
    (project.root / "link.txt").symlink_to(outside)
    (project.root / "keys.txt").symlink_to(".env")
    os.link(project.root / ".env", project.root / "twin.txt")
    closed = [
        ".env",
        "db/db.sqlite",
        "../outside.txt",
        str(outside),
        "link.txt",
        "keys.txt",
        "twin.txt",
        "a\0",
    ]
    turn = build(
        *(("read_file", {"path": path}) for path in closed),
        ("list_files", {"path": ".."}),
        ("read_file", {"path": "inbox.csv", "length": 15}),
        ("read_step", {"step": "work"}),
        ("health", {}),
    )
    assert len(refusals(turn)) == len(closed) + 1 and "hush" not in json.dumps(model.requests)
    *_, head, step, health = results(model.requests[-1])
    assert "1,héllo\n[It has 16 characters" in head and "Do the work." in step and "layout" in health


@pytest.mark.parametrize(
    ("instruction", "ending"), [("Tidy up", "would be lost"), ("Remove May", "Proposed")]
)
def test_reorganizing_is_the_turns_change_and_loses_nothing(project, model, instruction, ending):
    project.workspace.notes.add("misc", "Acme buys in May.")
    model.says(
        call("reorganize_knowledgebase", instruction="By company"),
        call("note_move", topic="misc", text="Acme buys in May.", to="acme"),
        "Moved.",
        call("reorganize_knowledgebase", instruction=instruction),
        call("note_edit", topic="acme", old="Acme buys in May.", new=""),
        "Removed.",
        "Done.",
    )
    turn = project.cli("build", "Sort the notes", "--json").json
    assert ending in turn["actions"][1]["told"] and "Acme buys in May." in project.workspace.notes.read(
        "acme"
    )
    assert (len(turn["changes"]), turn["model_calls"]) == (1, 7)


def test_consolidation_is_the_turns_change(project, model):
    how = (
        "Open the second tab of the page first, and scroll slowly until the footer shows, as rows load late."
    )
    project.plan(
        {
            "id": "work",
            "description": f"## Goal\nList the rows.\n\n## Method\n{how}\n",
            "config": {"tools": []},
        }
    )
    placed = {"blocks": [{"block": 0, "kind": "technique"}]}
    model.says(call("consolidate", step="work"), placed, "The rows.", "Done.")
    turn = project.cli("build", "Shorten work", "--json").json
    assert turn["actions"][0]["told"].startswith(
        'Consolidated the step "work". Step "work" was tested for form'
    )
    assert how in project.read("learnings/_global/references/work.md")
    assert [project.workspace.diff(one)["actor"] for one in turn["changes"]] == ["builder"]


def test_a_report_plan_with_a_fault_is_refused_even_if_the_old_one_had_it(project, build):
    broken, sound = (
        f"## Rows\n\n```widget:chart\nsource: {path}\ngroup_by: label\n```\n"
        for path in (".env", "db/rows.json")
    )
    project.write("reports/report_plan.md", broken)
    turn = build(TABLE, ("set_report_plan", {"text": broken + "More."}), ("set_report_plan", {"text": sound}))
    (refusal,) = refusals(turn)
    assert "line 4" in refusal and project.read("reports/report_plan.md") == sound
