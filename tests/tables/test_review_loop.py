"""Export, edit in a spreadsheet, import: what the owner changed is taken, and nothing else."""

import io
import json

import openpyxl
import pytest

from hardwon import ConflictError, InputError
from hardwon.ledger.change import Author
from hardwon.tables import merge
from hardwon.tables.declarations import parse_tables
from hardwon.tables.respelling import is_respelled

ANSWER = {
    "type": "object",
    "properties": {
        "label": {"enum": ["billing", "shipping", "returns"]},
        "tags": {"type": "array", "items": {"enum": ["late", "angry", "lost, or stolen"]}},
        "amount": {"type": "number"},
    },
}
# What LibreOffice 7.4 saved for each text, with the locales en-US and de-DE.
LIBREOFFICE = [
    ("00420", "420"),
    ("1234567890123456789", "1.23456789012346E+018"),
    ("03/04/2024", "03/04/24"),
    ("3/4", "03/04/26"),
    ("9:30", "09:30:00 AM"),
    ("1.50", "1.5"),
    ("50%", "50.00%"),
    ("1,000", "1000"),
    ("1,000", "1"),
    ("true", "TRUE"),
    ("12E3", "1.20E+04"),
    ("0.12345678901234568", "0.123456789012346"),
    ("March 4 2024", "03/04/24"),
    ("(5)", "-5"),
    ("2024-03-04 10:30", "2024-03-04 10:30:00"),
    ("-0.0", "0"),
    ("1 1/2", "1.5"),
    ("1.2.3", "02/01/03"),
    ("Zoë 😀 Посылка", "Zoë ? ???????"),
]
OTHER_SPREADSHEETS = [
    ("1234567890123456789", "1234567890123450000"),
    ("4915112345678", "4.91511E+12"),
    ("+4915112345678", "4915112345678"),
    ("2024-03-04", "3/4/2024"),
    ("2024-03-25", "25.03.2024"),
    ("2024-03-04 10:30:15", "3/4/2024 10:30"),
    ("2024-03-04", "45355"),
    ("1-2", "2-Jan"),
    ("0.5", "0,5"),
    ("0.123456789012", "0.123456789"),
    ("=1+1", "'=1+1"),
    ("-see above", "#NAME?"),
    ("Zoë", "ZoÃ«"),
]
CORRECTIONS = [
    ("420", "00420"),
    ("1234567890123456789", "1234567890123456780"),
    ("12.34", "12.3"),
    ("1.234", "1234"),
    ("2024-03-04", "2024-04-03"),
    ("03/04/2024", "04/03/2024"),
    ("2024-03-04", "1924-03-04"),
    ("2024-03-04 10:30", "2024-03-04"),
    ("10:30 EST", "10:30 CET"),
    ("Zoë", "Zoe"),
    ("oslo", "Oslo"),
]


class Desk:
    def __init__(self, project, ledger):
        project.triage(validation_schema=ANSWER)
        self.project, self.ledger, self.tables = project, ledger, project.workspace.tables

    def answer(self, *rows):
        table = parse_tables(json.loads(self.project.read("db/schema.json")))["rows"]
        with self.ledger.change(Author("step:work"), "Passed") as change:
            merge.write_as_step(change, table, rows, "default", {"by": "model"}, {})

    def three(self):
        self.answer(*({"id": f"00{n}", "text": f"message {n}", "label": "billing"} for n in (1, 2, 3)))

    def export(self, name="review.csv", **options):
        self.tables.export("rows", self.project.root / name, **options)
        return (self.project.root / name).read_bytes().decode("utf-8-sig", errors="replace")

    def take(self, text, name="review.csv", **options):
        return self.tables.upsert_file("rows", self.project.write(name, text), **options)

    def column(self, name):
        return [row.get(name) for row in self.project.rows(explain=True)]


@pytest.fixture
def database_url():
    """SQLite, but for the test that names both."""


@pytest.fixture
def desk(project, ledger):
    return Desk(project, ledger)


def test_correction_reaches_the_row_whose_key_lost_its_zeros(desk):
    desk.three()
    edited = desk.export().replace("00", "").replace("1,billing", "1,shipping")
    done = desk.take(edited, confirm=True)
    assert desk.column("id") == ["001", "002", "003"]
    assert desk.column("label") == ["shipping", "billing", "billing"]
    assert (done["added"], done["corrected"], done["confirmed"]) == (0, 1, 2)
    assert done["corrections"] == [
        {"place": "line 2", "key": "001", "field": "label", "was": "billing", "now": "shipping"}
    ]


def test_keys_that_became_alike_are_told_apart_by_their_other_cells(desk):
    keys = ["7", "007", "1234567890123456781", "1234567890123456782", "2024-03-04"]
    desk.answer(*({"id": key, "text": f"text {n}", "label": "billing"} for n, key in enumerate(keys)))
    saved = ["7", "7", "1.23457E+18", "1.23457E+18", "3/4/2024"]
    labels = ["billing", "returns", "billing", "shipping", "returns"]
    lines = [f"{key},text {n},{label}\n" for n, (key, label) in enumerate(zip(saved, labels, strict=True))]
    desk.take("id,text,label\n" + "".join(reversed(lines)))
    assert (desk.column("id"), desk.column("label")) == (keys, labels)


def test_key_that_could_be_two_rows_is_refused_and_a_new_key_is_added(desk):
    desk.answer({"id": "01", "label": "billing"}, {"id": "001", "label": "billing"})
    done = desk.take("id,label\n1,returns\n2,returns\n")
    assert '"001" or "01"' in done["refused"][0]["why"]
    assert (desk.column("id"), desk.column("label")) == (
        ["01", "001", "2"],
        ["billing", "billing", "returns"],
    )
    desk.take("id,label\n1,returns\n", force=True)
    assert desk.column("id")[-1] == "1"


def test_each_part_of_a_key_may_be_damaged(desk):
    desk.project.tables(rows={"key": ["shop", "day"]})
    desk.answer(*({"shop": "01", "day": f"2024-03-{day}", "label": "billing"} for day in (24, 25)))
    desk.take("shop;day;label\n1;25.03.2024;returns\n")
    assert desk.column("label") == ["billing", "returns"]


def test_respelled_cells_are_neither_saved_nor_pinned(desk):
    pairs = LIBREOFFICE + OTHER_SPREADSHEETS
    row = {"id": "a", **{f"c{n}": written for n, (written, _) in enumerate(pairs)}}
    desk.answer(row)
    done = desk.take(";".join(row) + "\na;" + ";".join(saved for _, saved in pairs) + "\n", confirm=True)
    assert (desk.project.rows(), done["change"]) == ([row], None)
    assert {one["why"] for one in done["ignored"]} == {"respelled"}


@pytest.mark.parametrize(("written", "typed"), CORRECTIONS)
def test_small_correction_is_not_taken_for_damage(written, typed):
    assert not is_respelled(typed, written)


def test_swapped_day_and_month_are_a_correction_where_the_column_shows_its_order(desk):
    days = ["2024-03-04", "2024-03-25", "2024-12-31"]
    desk.answer(*({"id": f"r{n}", "due": day} for n, day in enumerate(days)))
    desk.take("id,due\nr0,4/3/2024\nr1,3/25/2024\nr2,12/31/2024\n")
    assert desk.column("due") == ["4/3/2024", *days[1:]]


def test_answers_take_the_spelling_and_type_of_their_step(desk):
    desk.three()
    desk.take(
        'id,label,tags,amount\n001, Shipping ,"LATE, angry","12,5"\n002,,"lost, or stolen; late",\uff17\n'
        '003,,"[""late""]",\n'
    )
    assert desk.column("label") == ["shipping", "billing", "billing"]
    assert desk.column("tags") == [["late", "angry"], ["lost, or stolen", "late"], ["late"]]
    assert desk.column("amount") == [12.5, 7, None]
    assert desk.take('id,tags\n001,"angry, late"\n')["change"] is None


@pytest.mark.parametrize(
    ("cells", "cause"),
    [("shiping,,", 'Did you mean "shipping"?'), (',"late, agry",', '"agry"'), (",,a lot", '"a lot"')],
)
def test_row_with_a_mistyped_answer_is_refused_alone(desk, cells, cause):
    desk.three()
    sheet = desk.project.write("fix.csv", f"id,label,tags,amount\n001,{cells}\n002,returns,,\n")
    done = desk.project.cli("db", "upsert", "rows", sheet, "--confirm")
    assert (done.code, "line 2 is refused" in done.err, cause in done.err) == (1, True, True)
    assert "0 confirmed, 1 corrected, 1 refused" in done.out
    assert desk.column("_pinned") == [[], ["label"], []]
    with pytest.raises(ConflictError):
        desk.export("fix.csv")


def test_rows_from_python_are_held_to_the_choices_all_or_none(desk):
    with pytest.raises(InputError, match=r'row 2: "label" takes'):
        desk.tables.upsert("rows", [{"id": 1, "label": "billing"}, {"id": 2, "label": "biling"}])
    desk.tables.upsert("rows", [{"id": 3, "label": "Billing", "tags": ["Late"]}])
    assert desk.project.rows() == [{"id": 3, "label": "billing", "tags": ["late"]}]


@pytest.mark.parametrize("form", ["csv", "tsv", "json", "jsonl"])
@pytest.mark.parametrize("name", ["review", "copy"])
def test_older_export_undoes_no_newer_correction(desk, form, name):
    desk.three()
    old = desk.export(f"review.{form}")
    desk.tables.correct_row("rows", "001", {"label": "returns"}, reason="A refund")
    desk.export(f"newer.{form}")
    edited = "shipping".join(old.rsplit("billing", 1))
    done = desk.take(edited, f"{name}.{form}", confirm=True)
    assert desk.column("label") == ["returns", "billing", "shipping"]
    assert desk.column("_reason")[0] == "A refund"
    assert [(one["key"], one["why"]) for one in done["ignored"]] == [("001", "outdated")]


def test_cell_that_was_corrected_in_two_places_is_refused_until_forced(desk):
    desk.three()
    edited = desk.export().replace("1,billing", "1,shipping")
    desk.tables.correct_row("rows", "001", {"label": "returns"})
    assert "after this file was exported" in desk.take(edited)["refused"][0]["why"]
    assert desk.column("label")[0] == "returns"
    desk.take(edited, force=True)
    assert desk.column("label")[0] == "shipping"


def test_one_file_can_be_edited_and_imported_again_and_again(desk):
    desk.three()
    exported = desk.export()
    first = exported.replace("1,billing", "1,shipping")
    desk.project.workspace.undo(desk.take(first)["change"])
    desk.take(first)
    assert desk.column("label")[0] == "shipping"
    desk.take(exported)
    assert desk.column("label")[0] == "billing"
    desk.tables.correct_row("rows", "001", {"label": "returns"})
    desk.take(exported.replace("2,billing", "2,shipping"))
    assert desk.column("label") == ["returns", "shipping", "billing"]


def test_two_reviewers_exports_keep_each_others_corrections(desk):
    desk.three()
    one, other = desk.export("one.csv"), desk.export("other.csv")
    desk.take(one.replace("1,billing", "1,returns"), "one.csv", confirm=True)
    desk.take(other.replace("2,billing", "2,shipping"), "other.csv", confirm=True)
    assert desk.column("label") == ["returns", "shipping", "billing"]


def test_file_written_by_hand_may_go_back_to_an_exported_value(desk):
    desk.three()
    desk.export()
    desk.tables.correct_row("rows", "001", {"label": "returns"})
    desk.take("id,label\n001,billing\n", "fix.csv")
    assert desk.column("label")[0] == "billing"


def test_row_that_a_run_changed_since_the_export_is_not_confirmed_unread(desk):
    desk.three()
    old = desk.export()
    desk.answer({"id": "001", "label": "returns"}, {"id": "002", "text": "rewritten"})
    desk.take(old, confirm=True)
    assert desk.column("_pinned") == [[], [], ["label"]]
    assert (desk.column("label")[0], desk.column("text")[1]) == ("returns", "rewritten")


def test_changed_source_reaches_a_row_however_it_was_confirmed(project, model):
    project.triage(4)
    model.always({"label": "a"})
    tables = project.workspace.tables
    tables.upsert("rows", [{"id": "004", "text": "message 4", "label": "b"}], confirm=True)
    project.run()
    tables.upsert_file("rows", project.write("r.csv", "id,text,label\n001,message 1,a\n"), confirm=True)
    tables.confirm("rows", ["002"])
    tables.confirm_rows(
        "rows", {row["key"]: row["data"] for row in tables.page("rows", {"id": "003"})["rows"]}
    )
    project.write("inbox.csv", project.read("inbox.csv").replace("message", "letter"))
    project.run()
    rows = project.rows(explain=True, order_by="id")
    assert [(row["text"], row["_pinned"]) for row in rows] == [
        (f"letter {n}", ["label"]) for n in range(1, 5)
    ]


def test_export_of_a_table_with_no_key_is_not_added_to_it_again(desk):
    desk.project.tables(rows={"key": [], "merge": "append"})
    desk.three()
    with pytest.raises(InputError, match="has no key"):
        desk.take(desk.export())


def test_dry_run_tells_and_saves_nothing(desk):
    desk.three()
    done = desk.take("id,label\n1,returns\n", dry_run=True)
    assert (done["corrected"], done["change"], desk.column("label")[0]) == (1, None, "billing")


AWKWARD = [
    "=1+1",
    "007",
    "<r><t>x</t></r>",
    '"Express" took\tnine days',
    "a\x01b _x0041_",
    "Посылка\n😀",
    "'@x",
]


@pytest.mark.parametrize("form", ["xlsx", "csv", "tsv", "json", "jsonl"])
def test_every_format_comes_back_as_it_went(desk, form):
    other = {"label": "billing", "tags": [], "amount": 0.1 + 0.2, "long": 2**62, "hot": True, "none": None}
    rows = [{"id": f"0{n}", "text": text, **other} for n, text in enumerate([*AWKWARD, "x" * 40_000])]
    desk.answer(*rows)
    desk.export(f"out.{form}")
    done = desk.tables.upsert_file("rows", desk.project.root / f"out.{form}", confirm=True)
    assert (desk.project.rows(), done["confirmed"], done["corrected"]) == (rows, len(rows), 0)


def test_workbook_has_text_as_text_a_drop_down_and_a_column_for_reasons(desk):
    desk.answer({"id": "001", "text": "=1+1", "label": "billing", "amount": 2.5})
    book = openpyxl.load_workbook(io.BytesIO(desk.tables.export_bytes("rows")))
    heading, cells = book.active.rows
    assert [cell.value for cell in heading] == ["id", "text", "label", "amount", "tags", "_reason"]
    assert [(cell.value, cell.data_type) for cell in cells[:4]] == [
        ("001", "s"),
        ("=1+1", "s"),
        ("billing", "s"),
        (2.5, "n"),
    ]
    lists = {str(one.sqref): one.formula1 for one in book.active.data_validations.dataValidation}
    assert lists == {"C2": '"billing,shipping,returns"', "E2": "_choices!$A$1:$A$3"}
    assert [row[0].value for row in book["_choices"].rows] == ["late", "angry", "lost, or stolen"]


def test_uploaded_workbook_is_compared_with_the_export_that_it_came_from(desk):
    desk.three()
    desk.tables.export_bytes("rows")
    desk.tables.correct_row("rows", "001", {"label": "returns"})
    book = openpyxl.load_workbook(io.BytesIO(desk.tables.export_bytes("rows")))
    desk.tables.correct_row("rows", "002", {"label": "returns"})
    book.active["C2"], book.active["F2"] = "billing", "It is about an invoice"
    book.save(saved := io.BytesIO())
    desk.tables.upsert_bytes("rows", "rows (1).xlsx", saved.getvalue())
    assert desk.column("label") == ["billing", "returns", "billing"]
    assert desk.column("_reason")[0] == "It is about an invoice"


def test_another_spelling_in_an_exported_workbook_is_the_owners(desk):
    desk.answer({"id": "001", "due": "March 4 2024"})
    book = openpyxl.load_workbook(io.BytesIO(desk.tables.export_bytes("rows")))
    book.active["B2"] = "2024-03-04"
    book.save(saved := io.BytesIO())
    desk.tables.upsert_bytes("rows", "rows.xlsx", saved.getvalue())
    assert desk.column("due") == ["2024-03-04"]


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_export_overwrites_only_what_holds_no_edits(project, request, monkeypatch, database):
    if database == "postgresql":
        monkeypatch.setenv("HARDWON_DATABASE_URL", request.getfixturevalue("postgres"))
    project.triage()
    tables, file = project.workspace.tables, project.root / "review.csv"
    tables.upsert("rows", [{"id": "001", "label": "a"}])
    tables.export("rows", file)
    tables.upsert("rows", [{"id": "002", "label": "a"}])
    tables.export("rows", file)
    file.write_text(edited := file.read_text().replace("001,a", "1,b"))
    done = project.cli("db", "export", "rows", file)
    assert (done.code, "--force" in done.err, file.read_text()) == (1, True, edited)
    tables.upsert_file("rows", file)
    tables.export("rows", file)
    assert file.read_text() == "id,label\n001,b\n002,a\n"
    file.write_text("mine")
    assert project.cli("db", "export", "rows", file, "--force").code == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["out.ods"], ".xlsx, .csv"), (["--format", "xlsx"], "needs a file"), (["."], "is a folder")],
)
def test_export_that_cannot_be_written_says_why(desk, arguments, cause):
    done = desk.project.cli("db", "export", "rows", *arguments)
    assert (done.code, cause in done.err) == (2, True)
