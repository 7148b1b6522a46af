import json
import re

import pytest
from fake_model import call, calls, results

NOTE = "knowledgebase/notes/pricing.md"


@pytest.fixture
def use(project, model):
    """Makes tool calls in one step, and gives their results."""

    def use(*named, options=(), **config):
        project.plan({"id": "work", "config": config})
        model.says(calls(*named), "Done")
        project.run(*options)
        return results(model.requests[-1])

    return use


def test_note_cannot_be_overwritten_and_the_refusal_names_the_right_tool(project, use):
    project.write(NOTE, "A fact.\n" * 1800)
    project.tables(rows={})
    note, table, appended = use(
        ("write_file", {"path": NOTE, "content": "One line"}),
        ("write_file", {"path": "db/rows.json", "content": "[]"}),
        ("write_file", {"path": "own.md", "content": "More", "append": True}),
        knowledgebase_access="read-write",
    )
    assert "note_add" in note and "db_upsert" in table
    assert 'unknown field "append"' in appended and "write_file(path, content)" in appended
    assert project.read(NOTE) == "A fact.\n" * 1800
    assert not list(project.root.rglob("own.md"))


@pytest.mark.parametrize(
    "path", ["./.env", "db/db.sqlite", NOTE, "out/../.env", "out/link", "out/folder/pricing.md"]
)
def test_file_tools_do_not_reach_what_the_grant_leaves_out(project, use, path):
    project.write(".env", "KEY=hidden")
    project.write(NOTE, "hidden")
    project.write("out/plain", "")
    (project.root / "out/link").symlink_to("../.env")
    (project.root / "out/folder").symlink_to("../knowledgebase/notes")
    (text,) = use(("read_file", {"path": path}), read_paths=["."])
    assert text.startswith("Refused") and "hidden" not in text


def test_file_tools_leave_out_secret_files_that_are_not_named_exactly(project, use):
    for path in ("app/svc/.env", "app/svc/.git/config", "app/svc/.npmrc"):
        project.write(path, "KEY=value")
    env, config, written, named, listed = use(
        ("read_file", {"path": "app/svc/.env"}),
        ("read_file", {"path": "app/svc/.git/config"}),
        ("write_file", {"path": "app/svc/.env", "content": ""}),
        ("read_file", {"path": "app/svc/.npmrc"}),
        ("list_files", {"path": "app/svc"}),
        read_paths=["app/svc/.npmrc"],
        write_paths=["app"],
    )
    assert "names it exactly" in env and "names it exactly" in config and written.startswith("Refused")
    assert named == "KEY=value" and ".npmrc" in listed and ".env" not in listed


def test_listing_shows_only_what_may_be_read(project, use):
    project.write(".env", "")
    project.write(NOTE, "")
    project.write("docs/guide.md", "A guide")
    top, notes = use(
        ("list_files", {"path": "."}), ("list_files", {"path": "knowledgebase/notes"}), read_paths=["docs"]
    )
    # The registry, which every step may read, is in knowledgebase/.
    assert top.split() == ["db/", "docs/", "knowledgebase/", "runs/"] and "knowledgebase_access" in notes


def test_workflows_switch_beats_the_steps_access(project, use):
    project.write(NOTE, "A price")
    assert use(("read_file", {"path": NOTE}), knowledgebase_access="read") == ["A price"]
    project.write("workflow.json", {"use_knowledgebase": False})
    assert use(("read_file", {"path": NOTE}), knowledgebase_access="read")[0].startswith("Refused")


def test_bare_name_is_in_the_steps_folder_and_the_shell_starts_there(use):
    _, shell, read = use(
        ("write_file", {"path": "a.txt", "content": "hello"}),
        ("shell", {"command": "cat a.txt; echo there > b.txt; exit 3"}),
        ("read_file", {"path": "b.txt"}),
        tools=["default", "shell"],
    )
    assert (shell, read) == ("Exit code 3.\nhello", "there\n")


def test_tool_that_was_not_offered_is_refused(project, use):
    project.tables(rows={})
    refusals = use(
        ("shell", {"command": "true"}),
        ("db_upsert", {"table": "rows", "rows": [{"id": 1}]}),
        db_access="read",
    )
    assert all("has no tool" in text for text in refusals)


def test_query_sees_the_steps_own_staged_rows_and_only_its_group(project, use):
    project.tables(rows={"per_group": True}, closed={"writers": []})
    project.workspace.tables.upsert("rows", [{"id": 1, "group": "other"}])
    _, own, other, closed, keyless = use(
        ("db_upsert", {"table": "rows", "rows": [{"id": 2}]}),
        ("db_query", {"table": "rows"}),
        ("db_query", {"table": "rows", "where": {"group": "other"}}),
        ("db_upsert", {"table": "closed", "rows": [{"id": 1}]}),
        ("db_upsert", {"table": "rows", "rows": [{"v": 1}]}),
    )
    assert [[row["id"] for row in json.loads(text)] for text in (own, other)] == [[2], [1]]
    assert "may write only rows" in closed and '"id" is missing' in keyless


def test_a_filter_that_finds_nothing_is_told_its_likely_slip(project, use):
    project.tables(rows={})
    project.workspace.tables.upsert("rows", [{"id": "A1", "customer": "c1"}])
    filters = ({"customer": "c2"}, {"client": "c1"}, {"customer": "A1"})
    true, unknown, key = use(*(("db_query", {"table": "rows", "where": where}) for where in filters))
    assert true == "[]"
    assert unknown == '[]\n"client" is not among the usual fields, which are id, customer.'
    assert key.endswith('use where {"id": "A1"}.')


def test_calls_to_a_replace_table_add_up_to_one_replacement(project, use):
    project.tables(rows={"merge": "replace"})
    project.workspace.tables.upsert("rows", [{"id": 0}])
    use(*(("db_upsert", {"table": "rows", "rows": [{"id": n}]}) for n in (1, 2)))
    assert project.rows() == [{"id": 1}, {"id": 2}]


def test_long_result_spills_to_a_file_that_the_step_can_read(project, model):
    project.tables(rows={})
    project.workspace.tables.upsert("rows", [{"id": n, "text": "x" * 500} for n in range(100)])

    def read_the_end(request):
        return call("read_file", path=re.search(r"are in (\S+)\.\]", results(request)[0])[1], offset=50_000)

    model.says(call("db_query", table="rows"), read_the_end, "Done")
    project.run()
    cut, end = results(model.requests[-1])
    assert len(cut) < 11_000 and '"id": 99' in end


def test_old_results_make_room_while_the_instructions_stay_verbatim(project, model):
    rules = "## Rules\n" + "Never round a price. " * 100
    project.write("big.txt", "".join(f"line {n}\n" for n in range(40_000)))
    project.plan({"id": "work", "description": rules, "config": {"read_paths": ["big.txt"]}})
    model.says(*(call("read_file", path="big.txt", offset=n * 20_000) for n in range(12)), "Done")
    project.run()
    assert all(rules.strip() in request["messages"][0]["content"] for request in model.requests)
    assert max(len(json.dumps(request)) for request in model.requests) < 96_000
    moved = re.search(r"It is in (\S+)\.\n", model.requests[-1]["messages"][3]["content"])[1]
    assert project.read(moved).startswith("line 0\n")


def test_test_run_writes_to_scratch_and_commits_nothing(project, use):
    project.tables(rows={})
    project.write("out/report.md", "real")
    *_, read = use(
        ("db_upsert", {"table": "rows", "rows": [{"id": 1}]}),
        ("write_file", {"path": "out/report.md", "content": "trial"}),
        ("read_file", {"path": "out/report.md"}),
        write_paths=["out"],
        options=["--test"],
    )
    assert (read, project.read("out/report.md"), project.rows()) == ("trial", "real", [])


def test_table_that_is_taken_for_a_file_is_named_with_its_tool(project, use):
    project.tables(orders={})
    project.write("data/mail.txt", "Order A12")
    missing = [("read_file", {"path": f"data/{folder}/A12.txt"}) for folder in ("orders", "mail")]
    table, other, own = use(*missing, ("list_files", {}), read_paths=["data"])
    assert '"orders" is a table: use db_query' in table
    assert "db_query" not in other and '"." is the workspace' in own
    (refused,) = use(("write_file", {"path": "orders/A12.txt", "content": "x"}))
    assert refused.endswith('"orders" is a table: use db_upsert.')


def test_number_that_finds_nothing_in_a_field_of_text_is_shown_a_value(project, use):
    project.tables(rows={"per_group": True})
    rows = [{"id": "theirs", "group": "other"}, {"id": "c2", "size": 3, "group": "default"}]
    project.workspace.tables.upsert("rows", rows)
    as_text, as_number = use(
        *(("db_query", {"table": "rows", "where": {name: 2}}) for name in ("id", "size"))
    )
    assert (as_text, as_number) == ('[]\n"id" holds text, such as "c2".', "[]")
