import json
import signal
import sys

import pytest
from forked import Forked

from hardwon import InputError
from hardwon.ledger.change import Author
from hardwon.tables import copies, merge
from hardwon.tables.declarations import parse_tables

pytestmark = pytest.mark.usefixtures("database_url")


@pytest.fixture
def tables(project):
    project.tables(rows={})
    return project.workspace.tables


@pytest.fixture
def step_writes(project, ledger):
    def write(*rows, group="default"):
        table = parse_tables(json.loads(project.read("db/schema.json")))["rows"]
        with ledger.change(Author("step:work"), "Passed") as change:
            if table.declared.merge == "replace":
                merge.clear_for_replace(change, table, group, {})
            return merge.write_as_step(change, table, rows, group, {"by": "step"}, {})

    return write


def upsert_file(project, text, *options, name="rows.csv"):
    return project.cli("db", "upsert", "rows", project.write(name, text), *options)


def pins(project):
    return [row["_pinned"] for row in project.rows(explain=True)]


def test_upsert_merges_fields_by_key(project, tables):
    tables.upsert("rows", [{"id": 7, "size": 80, "note": "nul \0 é"}, {"id": "007"}])
    done = tables.upsert("rows", [{"id": "7", "city": "Oslo"}])
    assert (done["added"], done["updated"]) == (0, 1)
    assert project.rows() == [{"id": 7, "size": 80, "note": "nul \0 é", "city": "Oslo"}, {"id": "007"}]


def test_composite_keys_do_not_run_together(project):
    project.tables(rows={"key": ["a", "b"]})
    project.workspace.tables.upsert(
        "rows", [{"a": "x,y", "b": "z", "v": 1}, {"a": "x", "b": "y,z", "v": 2}, {"a": "p", "b": "q", "v": 3}]
    )
    assert project.cli("db", "confirm", "rows", '["x", "y,z"]', "p,q").code == 0
    assert pins(project) == [[], ["v"], ["v"]]


def test_append_only_adds_and_says_what_it_left(project, step_writes):
    project.tables(rows={"merge": "append"})
    step_writes({"id": 1, "v": "first"})
    merged = step_writes({"id": 1, "v": "second"}, {"id": 2})
    assert project.rows() == [{"id": 1, "v": "first"}, {"id": 2}]
    assert "only adds" in merged.notices[0]
    project.workspace.tables.upsert("rows", [{"id": 1, "v": "mine"}], confirm=True)
    assert project.rows()[0]["v"] == "mine"


def test_append_without_a_key_keeps_every_row(project, step_writes):
    project.tables(rows={"merge": "append", "key": []})
    step_writes({"v": 1}, {"v": 1})
    assert project.rows() == [{"v": 1}, {"v": 1}]


@pytest.mark.parametrize("per_group", [True, False])
def test_replace_swaps_only_its_group_and_keeps_pinned_rows(project, step_writes, per_group):
    project.tables(rows={"merge": "replace", "per_group": per_group})
    step_writes({"id": "e1", "v": 1}, {"id": "e2", "v": 1}, {"id": "e3", "old": 1}, group="east")
    step_writes({"id": "w1"}, group="west")
    project.workspace.tables.confirm("rows", ["e2"])
    step_writes({"id": "e3", "v": 2}, group="east")
    assert [row["id"] for row in project.rows()] == ["e2", "w1", "e3"]
    assert "old" not in project.rows()[2]


def test_owners_correction_does_not_replace_the_table(project, step_writes):
    project.tables(rows={"merge": "replace"})
    step_writes({"id": 1, "v": 1}, {"id": 2, "v": 1})
    project.workspace.tables.upsert("rows", [{"id": 1, "v": 2}])
    assert project.rows() == [{"id": 1, "v": 2}, {"id": 2, "v": 1}]


def test_per_group_rows_share_a_key_and_need_their_group_named(project, step_writes):
    project.tables(rows={"per_group": True})
    project.write("variables/variables.json", {"groups": [{"name": "east"}, {"name": "west"}]})
    step_writes({"id": 1, "v": "e"}, group="east")
    step_writes({"id": 1, "v": "w"}, group="west")
    assert "east, west" in project.cli("db", "confirm", "rows", "1").err
    assert "--group" in upsert_file(project, "id,v\n1,x\n").err
    project.cli("db", "confirm", "rows", "1", "--group", "west")
    assert pins(project) == [[], ["v"]]
    with pytest.raises(InputError, match='"east" only'):
        step_writes({"id": 1, "group": "west"}, group="east")


def test_correction_is_pinned_until_released(project, tables, step_writes):
    step_writes({"id": 1, "label": "a", "text": "t"})
    tables.upsert("rows", [{"id": 1, "label": "b", "text": "t", "extra": 1}])
    assert pins(project) == [["label"]]
    assert "owner's value stays" in step_writes({"id": 1, "label": "a", "text": "new"}).notices[0]
    assert project.rows() == [{"id": 1, "label": "b", "text": "new", "extra": 1}]
    project.cli("db", "release", "rows", "1")
    step_writes({"id": 1, "label": "a"})
    assert project.rows()[0]["label"] == "a"


def test_seeded_rows_are_not_pinned(project, tables, step_writes):
    tables.upsert("rows", [{"id": 1, "label": "a"}])
    tables.upsert("rows", [{"id": 1, "label": "b"}])
    step_writes({"id": 1, "label": "c"})
    assert project.rows()[0]["label"] == "c"


def test_confirming_a_missing_row_confirms_none(project, tables):
    tables.upsert("rows", [{"id": 1, "v": 1}])
    done = project.cli("db", "confirm", "rows", "1", "2")
    assert (done.code, '"2"' in done.err, pins(project)) == (2, True, [[]])


def test_row_schema_is_checked_on_the_merged_row(project):
    project.tables(rows={"row_schema": {"properties": {"size": {"type": "integer"}}, "required": ["size"]}})
    project.workspace.tables.upsert("rows", [{"id": "a", "size": 1}])
    project.workspace.tables.upsert("rows", [{"id": "a", "city": "Oslo"}])
    done = upsert_file(project, "id,size\nb,2\nc,many\n")
    assert (done.code, "line 3: size must" in done.err, len(project.rows())) == (2, True, 1)


def test_csv_cells_take_their_fields_types_and_keys_stay_text(project):
    project.tables(
        rows={"row_schema": {"properties": {"size": {"type": "integer"}, "hot": {"type": "boolean"}}}}
    )
    upsert_file(project, "\ufeffLeads\r\n\r\nID; Size; Hot; zip\r\n007;80;TRUE;01234\r\n7;;false;5\r\n")
    assert project.rows() == [
        {"id": "007", "size": 80, "hot": True, "zip": "01234"},
        {"id": "7", "hot": False, "zip": "5"},
    ]


def test_duplicate_and_missing_keys_are_reported_with_their_lines(project, tables):
    done = upsert_file(project, "id,v\n1,a\n\n1,b\n,c\n")
    assert (done.code, project.rows()) == (2, [])
    assert "line 4: duplicate key" in done.err and "as on line 2" in done.err
    assert 'line 5: the key "id" is missing' in done.err


def test_export_edit_and_import_pins_only_the_edit(project, tables, step_writes):
    rows = [
        {"id": 1, "text": "=1+1", "score": 0.5, "tags": ["x"], "hot": True, "label": "a"},
        {"id": 2, "label": "a"},
    ]
    step_writes(*rows)
    exported = project.cli("db", "export", "rows").out
    assert "'=1+1" in exported
    upsert_file(project, exported.replace("true,a", "true,b"))
    assert project.rows() == [{**rows[0], "label": "b"}, rows[1]]
    assert pins(project) == [["label"], []]


def test_empty_cell_neither_clears_nor_confirms(project, tables, step_writes):
    step_writes({"id": 1, "label": "a"})
    assert "does not clear" in upsert_file(project, "id,label\n1,\n2,\n", "--confirm").out
    assert (project.rows()[0]["label"], pins(project)) == ("a", [[], []])


@pytest.mark.parametrize(
    "row", [{"id": 1, "v": float("nan")}, {"id": 1, "v": {1}}, {"id": [1]}, {"id": "x" * 3000}, "text"]
)
def test_rows_that_cannot_be_stored_are_refused(project, tables, row):
    with pytest.raises(InputError):
        tables.upsert("rows", [{"id": 2}, row])
    assert project.rows() == []


def test_changed_key_rekeys_the_rows_or_is_refused(project, tables):
    tables.upsert("rows", [{"id": 1, "mail": "a", "city": "Oslo"}, {"id": 2, "mail": "b", "city": "Oslo"}])
    project.tables(rows={"key": ["city"]})
    assert "does not fit its rows" in project.cli("db", "query", "rows").err
    project.tables(rows={"key": ["mail"]})
    tables.upsert("rows", [{"mail": "b", "city": "Rome"}])
    assert [(row["id"], row["city"]) for row in project.rows()] == [(1, "Oslo"), (2, "Rome")]


def test_copy_and_contract_follow_the_table(project, tables):
    tables.upsert("rows", [{"id": "é"}])
    project.cli("log")
    assert json.loads(project.read("db/rows.json")) == [{"id": "é"}]
    assert "## rows\n\n- Key: id\n- Merge: upsert" in project.read("db/README.md")
    assert all("db/rows.json" not in entry["files"] for entry in project.workspace.log())


def test_edited_copy_is_set_aside_with_the_command_that_imports_it(project, tables):
    tables.upsert("rows", [{"id": 1, "v": "a"}])
    tables.refresh_copies()
    project.write("db/rows.json", [{"id": 1, "v": "by hand"}])
    done = project.cli("db", "query", "rows", "--json")
    (kept,) = (project.root / "db/.edited").iterdir()
    assert done.json == json.loads(project.read("db/rows.json")) == [{"id": 1, "v": "a"}]
    assert f"hardwon db upsert rows '{kept}'" in done.err
    project.cli("db", "upsert", "rows", kept)
    assert project.rows() == [{"id": 1, "v": "by hand"}]


def test_file_that_is_there_when_its_table_is_declared_is_imported_once(project):
    project.write("db/rows.json", [{"id": 1}])
    project.workspace.log()
    project.tables(rows={})
    project.workspace.tables.upsert("rows", [{"id": 2}])
    done = project.cli("db", "query", "rows", "--json")
    assert (done.json, done.err) == ([{"id": 1}, {"id": 2}], "")


def test_file_that_cannot_be_imported_is_left_alone(project):
    project.write("db/rows.json", [{"name": "no key"}])
    project.tables(rows={})
    assert "cannot be imported" in project.cli("db", "query", "rows").err
    assert json.loads(project.read("db/rows.json")) == [{"name": "no key"}]


@pytest.mark.parametrize("point", ["before-copy", "after-copy"])
def test_crash_while_copying_is_not_taken_for_a_hand_edit(project, tables, point):
    tables.refresh_copies()
    tables.upsert("rows", [{"id": 1}])
    assert project.start("log", HARDWON_CRASH_AT=point).wait() == -signal.SIGKILL
    tables.upsert("rows", [{"id": 2}])
    assert project.cli("log").err == ""
    assert len(json.loads(project.read("db/rows.json"))) == 2


def test_copy_is_not_replaced_under_a_running_command(project, tables, capsys):
    tables.refresh_copies()
    tables.upsert("rows", [{"id": 1}])
    with copies.kept_in_place(project.root):
        tables.refresh_copies()
    assert (project.read("db/rows.json"), "is behind" in capsys.readouterr().err) == ("[]\n", True)


def test_eight_processes_upserting_at_once_lose_nothing(project):
    project.tables(rows={})
    program = """if True:
        import sys
        from hardwon import Workspace
        me = sys.argv[2]
        with Workspace.open(sys.argv[1]) as workspace:
            for turn in range(25):
                mine = f"{me}-{turn}"
                workspace.tables.upsert("rows", [{"id": mine}, {"id": "shared", mine: turn}])
            workspace.tables.refresh_copies()
    """
    writers = [Forked([sys.executable, "-c", program, project.root, str(n)]) for n in range(8)]
    assert [writer.wait() for writer in writers] == [0] * 8
    assert len(project.rows()) == len(json.loads(project.read("db/rows.json"))) == 201
    assert len(project.rows(where={"id": "shared"})[0]) == 201
    assert len(project.workspace.log("rows")) == 200


def test_headers_are_matched_to_the_fields_that_the_plan_names(project):
    project.triage(for_each={"fields": ["text"]})
    upsert_file(project, "ID,Text,LABEL,Notes\n1,hello,a,mine\n")
    assert project.rows() == [{"id": "1", "text": "hello", "label": "a", "Notes": "mine"}]


def test_stray_spaces_case_and_split_accents_in_a_csv_give_the_clean_row(project):
    project.tables(rows={"row_schema": {"properties": {"label": {"enum": ["billing"]}}}})
    upsert_file(project, "id,label,text\ncaf\u00e9,billing,old\n")
    upsert_file(project, "id,label,text\ncafe\u0301 ,Billing ,new \n")
    assert project.rows() == [{"id": "caf\u00e9", "label": "billing", "text": "new"}]
