"""`init --from`: a workflow from a sheet that is partly answered."""

import pytest

from hardwon import InputError, Workspace, init_from_sheet, preview_sheet
from hardwon.authoring.columns import guess_key, read_answer

SHEET = """Tickets for March;;;;;

Ticket No.;Received;Message, in full;Amount;Queue: first;Checked by
001;2024-03-04;I was charged twice;20;billing;Ann
002;2024-03-04;My invoice is wrong;35;Billing ;Ann
003;2024-03-05;The card was declined;9;billing;Ann
004;2024-03-05;Where is my parcel?;12;shipping;Ann
005;2024-03-06;A fee I do not know;3;biling;
006;2024-03-06;=Box came open;40;;
007;2024-03-07;Nothing has come;18;?;
"""


def test_workflow_passes_check_answers_the_open_rows_and_has_a_report(tmp_path, model):
    made = init_from_sheet(tmp_path / "desk", "March tickets.csv", ["queue: FIRST"], content=SHEET.encode())
    assert (made["key"], made["shown"]) == ("Ticket No.", ["Message, in full", "Amount"])
    assert made["answers"] == [{"name": "Queue: first", "kind": "choice", "choices": ["billing", "shipping"]}]
    assert (made["confirmed"], made["items"]) == (4, 3)
    model.always({"Queue: first": "shipping"})
    with Workspace.open(tmp_path / "desk") as workspace:
        assert workspace.check() == {"ok": True, "errors": [], "warnings": []}
        assert workspace.run().status == "completed"
        rows = workspace.tables.query("march_tickets", order_by="Ticket No.", explain=True)
        report = str(workspace.report())
    assert [row["Queue: first"] for row in rows] == ["billing"] * 3 + ["shipping"] * 4
    assert [row["_pinned"] for row in rows] == [["Queue: first"]] * 4 + [[]] * 3
    assert rows[5]["Message, in full"] == "=Box came open"
    assert "'label': 'shipping'" in report and "'error'" not in report


def test_sheet_with_no_key_and_no_open_row_gives_a_workflow_that_runs(tmp_path, model):
    made = init_from_sheet(
        tmp_path / "w", "a.csv", ["label"], content=b"text,label\nLate,a\nLate,a\nBroken,b\n"
    )
    assert (made["key"], made["items"], (tmp_path / "w/items.csv").read_text()) == ("id", 0, "id,text\n")
    with Workspace.open(tmp_path / "w") as workspace:
        assert workspace.check()["ok"] and workspace.run().status == "completed"


def test_row_with_some_of_its_answers_keeps_them_and_gets_the_rest(tmp_path, model):
    rows = b'{"id": 1, "text": "x", "hot": true, "tags": ["a"]}\n{"id": 2, "text": "y", "hot": true}\n'
    init_from_sheet(tmp_path / "w", "leads.jsonl", ["hot", "tags"], content=rows)
    model.always({"hot": False, "tags": ["a"]})
    with Workspace.open(tmp_path / "w") as workspace:
        workspace.run()
        assert workspace.tables.query("leads")[1] == {"id": 2, "text": "y", "hot": True, "tags": ["a"]}


@pytest.mark.parametrize(
    ("cells", "kind", "values"),
    [
        (["TRUE", "false", ""], "boolean", [True, False, None]),
        (["1", "5", "5"], "choice", [1, 5, 5]),
        (["12,50", "1.200", "7"], "number", [12.5, 1200, 7]),
        (["007", "007", "010"], "choice", ["007", "007", "010"]),
        (["a, b", "b", "A", "c; a", "c"], "choices", [["a", "b"], ["b"], ["a"], ["c", "a"], ["c"]]),
        (["Food, drink", "Travel"], "choice", ["Food, drink", "Travel"]),
        (["tier 1"] * 3 + ["tier 2"], "choice", ["tier 1"] * 3 + ["tier 2"]),
        (["2024-03-04", "2024-03-04"], "text", ["2024-03-04", "2024-03-04"]),
        (["Acme", "Globex"], "text", ["Acme", "Globex"]),
    ],
)
def test_kind_of_an_answer_comes_from_its_cells(cells, kind, values):
    answer = read_answer([{"text": "From Acme or Globex", "answer": cell} for cell in cells], "answer")
    assert (answer.kind, answer.values) == (kind, values)


def test_amounts_are_not_taken_for_a_key():
    assert (
        guess_key([{"amount": cell, "text": "x", "label": "a"} for cell in ("40", "25")], ["label"]) is None
    )


def test_preview_suggests_what_a_form_asks_for():
    seen = preview_sheet("tickets.csv", answers=["Queue: first"], content=SHEET.encode())
    assert (seen["rows"], seen["key"], seen["shown"]) == (7, "Ticket No.", ["Message, in full", "Amount"])
    assert preview_sheet("tickets.csv", content=SHEET.encode())["answers"] == ["Queue: first"]
    assert [one["filled"] for one in seen["columns"]] == [7, 7, 7, 7, 6, 4]


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("id,text,label\n1,x,a\n", {"answers": ["lable"]}, 'Did you mean "label"'),
        ("id,text,label\n1,x,a\n", {"answers": []}, "--answer"),
        ("id,text,label\n1,x,a\n1,y,b\n", {"key": "id"}, "line 3: duplicate key"),
        ("id,text,label\n1,x,a\n", {"key": "label"}, "is an answer"),
        ("id,text,label\n", {}, "has no rows"),
        ("label\na\n", {}, "no column to answer from"),
        ("id,{{text}},label\n1,x,a\n", {}, "for a variable"),
    ],
)
def test_sheet_that_will_not_do_is_refused_before_anything_is_written(tmp_path, content, options, cause):
    with pytest.raises(InputError, match=cause):
        init_from_sheet(
            tmp_path / "w", "a.csv", content=content.encode(), **{"answers": ["label"], **options}
        )
    assert not (tmp_path / "w").exists()


def test_a_column_that_she_has_just_begun_is_the_answer_and_a_scattered_remark_is_not():
    def guessed(*last):
        rows = (f"00{n},{n % 2}B,Request number {n} is here,{cell}\n" for n, cell in enumerate(last))
        return preview_sheet("a.csv", content=f"Ref,Flat,Text,Last\n{''.join(rows)}".encode())["answers"]

    assert guessed("Plumber", "Locksmith", "", "", "") == ["Last"]
    assert guessed("", "call back", "", "paid", "") == ["Flat"]
