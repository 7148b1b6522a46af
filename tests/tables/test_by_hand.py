"""Rows that the owner adds, edits and deletes, and the failed items that she answers."""

import pytest
from fake_model import item_of
from project import LABEL

from hardwon.errors import ConflictError, InputError

STATS = """```widget:row
- stat | source: db/rows.json
- stat | source: db/rows.json | failed: yes
- stat | source: db/rows.json | filter: {"label": {"missing": true}}
- stat | source: db/rows.json | filter: label=a
```
"""


def counts(project):
    return [(one["value"], *one["notes"]) for one in project.workspace.report()["sections"][0]["rows"][0]]


def test_a_failed_item_is_listed_until_someone_answers_it(project, model, database_url):
    failing = {"002", "003", "004", "005"}
    model.always(lambda request: {"label": "c" if item_of(request)["id"] in failing else "a"})
    optional = {**LABEL, "properties": {**LABEL["properties"], "remark": {"type": "string"}}}
    project.triage(5, validation_schema=optional, config={"tools": [], "retries": 0})
    project.write("reports/report_plan.md", STATS)
    tables = project.workspace.tables
    project.run("--test", code=1)
    assert tables.failures() == {"rows": 0}
    project.run(code=1)
    includes = "Includes 4 failed items."
    assert counts(project) == [(1, "Leaves out 4 failed items."), (5, includes), (4, includes), (1,)]

    items = {one["item"]: one for one in tables.failed("rows")["items"]}
    assert items["002"]["data"] == {"id": "002", "text": "message 2"} and '"c"' in items["002"]["error"]
    with pytest.raises(InputError, match="takes a, b"):
        tables.answer_failed("rows", items["002"]["id"], {"label": "c"})
    project.workspace.undo(tables.answer_failed("rows", items["002"]["id"], {"label": "a"})["change"])
    tables.answer_failed("rows", items["002"]["id"], {"label": "B", "remark": ""})
    with pytest.raises(ConflictError):
        tables.answer_failed("rows", items["002"]["id"], {"label": "a"})
    tables.upsert("rows", [{"id": "003", "text": "message 3", "label": "b", "remark": "x"}], confirm=True)
    tables.dismiss_failed("rows", [items["004"]["id"]])
    assert [one["item"] for one in tables.failed("rows")["items"]] == ["005"]

    failing.clear()
    assert project.run()["model_calls"] == 2
    assert tables.failures() == {"rows": 0} and counts(project) == [(5,), (5,), (0,), (3,)]
    assert project.rows(where={"id": "002"}) == [{"id": "002", "text": "message 2", "label": "b"}]


@pytest.mark.parametrize("table", [{}, {"key": [], "merge": "append"}])
def test_a_row_is_added_edited_and_deleted_only_as_it_was_seen(project, table):
    project.triage(table={**table, "row_schema": {"properties": {"size": {"type": "number"}}}})
    tables = project.workspace.tables
    with pytest.raises(InputError, match="empty"):
        tables.add_row("rows", {"id": " "})
    key = tables.add_row("rows", {"id": "007", "size": "12,5", "label": "A", "text": ""})["key"]
    added = {"id": "007", "size": 12.5, "label": "a"}
    assert project.rows() == [added]
    with pytest.raises(ConflictError):
        tables.edit_row("rows", key, {"label": "b", "size": "1"}, was={"label": "a", "size": 3})
    tables.edit_row("rows", key, {"label": "b", "size": "1"}, was=added, reason="Because")
    [row] = tables.page("rows")["rows"]
    assert (row["data"], row["reason"]) == ({"id": "007", "size": 1, "label": "b"}, "Because")
    with pytest.raises(ConflictError, match="Nothing was deleted"):
        tables.delete_rows("rows", {key: added})
    tables.delete_rows("rows", {key: row["data"]})
    assert project.rows() == []
