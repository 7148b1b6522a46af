import json

import pytest
from project import LABEL

EACH = {"source": "inbox.csv", "key": "id"}
PRECEDENTS = {"table": "rows", "match": "text", "answer": ["label"]}


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (
            {"validaton_schema": {}},
            'plan.json, step "work": unknown field "validaton_schema". Did you mean "validation_schema"?',
        ),
        (
            {"for_each": {**EACH, "concurency": 2}},
            'for_each: unknown field "concurency". Did you mean "concurrency"?',
        ),
        (
            {"config": {"limits": {"turn": 1}}},
            'agent_configs.limits: unknown field "turn". Did you mean "turns"?',
        ),
        ({"type": "script"}, 'Did you mean "scripted"?'),
        ({"id": "../up"}, 'needs an "id"'),
        ({"description": ""}, 'needs a "description"'),
        ({"max_visits": "3"}, "max_visits: should be a valid integer"),
        ({"next_step_id": "wrok"}, 'next_step_id: the plan has no step "wrok". Did you mean "work"?'),
        ({"context_dependencies": ["gone"]}, 'no step "gone"'),
        (
            {"type": "routing", "source": "work", "routes": {"a": "gone"}},
            'routes: the plan has no step "gone"',
        ),
        ({"description": "For {{CITY}}"}, "{{CITY}} is undefined"),
        ({"context_output": "../x.json"}, "plain file name"),
        ({"validation_schema": {"type": "objekt"}}, "validation_schema: at $.type"),
        ({"validation_schema": {"requird": ["a"]}}, 'Did you mean "required"?'),
        ({"validation_schema": {"properties": {"a": {"$ref": "other.json"}}}}, "no other is fetched"),
        ({"save_to": "row"}, 'not declared in db/schema.json. Did you mean "rows"?'),
        ({"save_to": "db/new.json", "for_each": EACH}, 'The table "new" is not declared'),
        ({"save_to": "db/schema.json"}, "should be a declared table, or a document"),
        ({"save_to": "db/../workflow.json"}, "should be a declared table, or a document"),
        ({"save_to": "rows", "config": {"db_access": "read"}}, "needs db_access"),
        ({"save_to": "closed"}, '"writers"'),
        ({"save_to": "swapped", "for_each": EACH}, "does not go with for_each"),
        ({"for_each": {"source": "missing.csv"}}, "is no file, folder, step or declared table"),
        ({"for_each": {"source": "db/rows.json"}, "config": {"db_access": "write"}}, "needs db_access"),
        ({"for_each": {**EACH, "fields": ["body"]}}, "body"),
        ({"for_each": {**EACH, "where": {"id": {"like": 1}}}}, 'unknown operator "like"'),
        ({"for_each": {"source": ".env"}}, "no step may read .env"),
        ({"precedents": PRECEDENTS}, 'needs "for_each"'),
        (
            {"for_each": EACH, "validation_schema": LABEL, "precedents": {**PRECEDENTS, "answer": "labl"}},
            '"label"?',
        ),
        ({"for_each": EACH, "precedents": PRECEDENTS, "config": {"tools": ["shell"]}}, "which have effects"),
        ({"config": {"tools": ["shel"]}}, 'Did you mean "shell"?'),
        ({"config": {"model": "antropic:x"}}, 'Did you mean "anthropic"?'),
        ({"config": {"read_paths": ["db/db.sqlite-wal"]}}, "no step may read db/db.sqlite"),
        ({"config": {"secrets": ["HARDWON_DATABASE_URL"]}}, "no step may open the database"),
        ({"type": "scripted"}, "code/work/main.py is missing"),
        ({"script": "def ("}, "not valid Python"),
    ],
)
def test_fault_is_found_before_any_call(project, model, step, message):
    project.tables(rows={}, closed={"writers": []}, swapped={"merge": "replace"})
    project.write("inbox.csv", "id,text\n1,hello\n")
    project.plan({"id": "work", **step})
    checked, ran = project.cli("check"), project.cli("run")
    assert (checked.code, ran.code, model.requests) == (1, 2, [])
    assert message in checked.out and message in ran.err
    assert not (project.root / "db/db.sqlite").exists()


@pytest.mark.parametrize(
    "path",
    [
        ".",
        "..",
        "/",
        "db",
        "DB/x",
        "out/../soul",
        "code/shared",
        "workflow.json",
        ".git/hooks",
        ".hardwon",
        "link",
        ".env",
    ],
)
def test_write_path_over_a_store_or_the_plan_is_refused(project, path):
    (project.root / "link").symlink_to("planning")
    project.plan({"id": "work", "config": {"write_paths": [path]}})
    assert "holds or lies in" in project.workspace.check()["errors"][0]


@pytest.mark.parametrize(
    ("path", "content", "message"),
    [
        (
            "workflow.json",
            {"limits": {"ud": 1}},
            'workflow.json, limits: unknown field "ud". Did you mean "usd"?',
        ),
        ("workflow.json", "{\n  'name': 1}", "workflow.json, line 2"),
        ("workflow.json", [], "should be an object"),
        (
            "db/schema.json",
            {"tables": {"t": {"keys": ["id"]}}},
            'table "t": unknown field "keys". Did you mean "key"?',
        ),
        ("db/schema.json", {"tables": {"t": {}}}, 'needs a "key"'),
        ("db/schema.json", {"tables": {"../t": {"key": "id"}}}, "a name is up to"),
        ("db/schema.json", {"tables": {"t": {"key": "id", "writers": ["gone"]}}}, 'no step "gone"'),
        ("variables/variables.json", {"groups": [{"name": "../x"}]}, "names a folder"),
        ("variables/variables.json", {"variables": [{"name": "A"}, {"name": "A"}]}, "defined twice"),
        ("variables/variables.json", {"groups": [{"name": "a", "enabled": False}]}, "no group is enabled"),
        ("planning/step_config.json", {"steps": [{"id": "gone"}]}, 'no step "gone"'),
        ("planning/plan.json", {"steps": [{"id": "a"}, {"id": "a"}]}, "duplicate id"),
        ("planning/plan.json", {"steps": []}, "no steps"),
    ],
)
def test_fault_in_any_file_names_the_file_and_place(project, path, content, message):
    project.write(path, content)
    assert message in project.workspace.check()["errors"][0]


def test_every_step_is_checked_in_one_pass(project):
    project.plan({"id": "a", "titel": ""}, {"id": "b", "savee_to": ""})
    assert len(project.workspace.check()["errors"]) == 2


def test_retired_settings_only_warn(project):
    project.write("workflow.json", {"kb_shape": "graph"})
    project.plan({"id": "work", "config": {"disable_knowledgebase": True}})
    found = project.workspace.check()
    assert (found["ok"], len(found["warnings"])) == (True, 2)


def test_missing_key_warns_in_check_and_stops_a_run(project):
    project.write("workflow.json", {"model": "anthropic:claude-haiku-4-5"})
    assert project.cli("check").code == 0
    done = project.cli("run")
    assert (done.code, "ANTHROPIC_API_KEY" in done.err) == (2, True)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_plan_as_windows_saves_it_loads_like_a_clean_one(project, encoding):
    project.write(
        "planning/plan.json",
        json.dumps({"steps": [{"id": "work"}]}, indent=1).replace("\n", "\r\n").encode(encoding),
    )
    project.write("planning/steps/work.md", "Visit the café\r\nat noon.".encode(encoding))
    assert project.workspace.prompt("work")["messages"][0]["content"].startswith("Visit the café\nat noon.")
