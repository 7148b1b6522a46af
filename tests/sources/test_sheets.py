"""Sheets, and the text files that other programs export, read as their owner sees them."""

import zipfile
from pathlib import Path

import openpyxl
import pytest

from hardwon.errors import InputError
from hardwon.tables.row_files import read_rows
from hardwon.text import archives

SAMPLES = Path(__file__).parent / "samples"
HEADER = ["ID", "Team", "Text", "Due", "Share", "Amount", "Paid", "Code"]
ORDERS = [
    ["007", "North", "Two\nlines,  é 😀", "2024-03-05", "15.5%", "0.3", "TRUE", "INV-0042"],
    ["008", "North", "=1+1", "2024-03-05 14:30:00", "", "1234567890123", "FALSE", "12345-6789"],
    ["9", "South", "#DIV/0!", "09:05:00", "", "-12.5", "", ""],
]


def workbook(path, *rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(path)
    return path


def rewritten(source, target, name, change):
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as new:
        for member in old.namelist():
            new.writestr(member, change(old.read(member)) if member == name else old.read(member))
    return target


def read(folder, content, name="items.tsv", **options):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_rows(folder / name, label=name, **options)


@pytest.mark.parametrize("name", ["orders.xlsx", "orders.xls", "orders.ods", "orders-xlsxwriter.xlsx"])
def test_every_format_gives_the_cells_as_they_are_seen(name):
    """It has an empty first sheet, a merged title, a margin, a blank row, merged cells and a hidden sheet."""
    file = read_rows(SAMPLES / name, label="f")
    assert file.rows == [dict(zip(HEADER, row, strict=True)) for row in ORDERS]
    assert file.places == ["row 4", "row 5", "row 7"]
    assert file.notices == [
        'f: read the sheet "Orders", and not "Notes".',
        'f, row 1: skipped "Orders, March", which is above the header.',
    ]
    assert read_rows(SAMPLES / name, sheet="notes").rows == [{"id": "x"}]
    with pytest.raises(InputError, match=r'has no sheet "Order"\. Did you mean "Orders"'):
        read_rows(SAMPLES / name, sheet="Order")


def test_a_step_reads_the_sheet_that_it_names(project, model):
    model.always({"label": "a"})
    project.triage(for_each={"source": "orders.ods", "sheet": "Orders"})
    project.write("orders.ods", (SAMPLES / "orders.ods").read_bytes())
    assert project.run()["model_calls"] == 3
    assert [row["id"] for row in project.rows()] == ["007", "008", "9"]
    assert project.run()["model_calls"] == 0


def test_a_cover_sheet_is_passed_over(tmp_path):
    book = openpyxl.load_workbook(workbook(tmp_path / "a.xlsx", ["id", "text"], [1, "a"]))
    book.create_sheet("Cover", 0).append(["Made by", "Sales"])
    book.save(tmp_path / "a.xlsx")
    file = read_rows(tmp_path / "a.xlsx", required=["id"], label="f")
    assert file.rows == [{"id": "1", "text": "a"}]
    assert file.notices == ['f: read the sheet "Sheet", and not "Cover".']


def test_a_wrong_stated_size_loses_no_row(tmp_path):
    whole = workbook(tmp_path / "a.xlsx", ["id", "text"], [1, "a_x000D_\nb"], [2, "c"])
    sheet = "xl/worksheets/sheet1.xml"
    wrong = rewritten(whole, tmp_path / "b.xlsx", sheet, lambda xml: xml.replace(b"A1:B3", b"A1:A1"))
    assert read_rows(wrong).rows == [{"id": "1", "text": "a\nb"}, {"id": "2", "text": "c"}]


def test_a_cell_in_the_far_corner_is_only_a_notice(tmp_path):
    book = openpyxl.load_workbook(workbook(tmp_path / "a.xlsx", ["id", "text"], [1, "a"]))
    book.active["XFD2"] = "x"
    book.save(tmp_path / "a.xlsx")
    file = read_rows(tmp_path / "a.xlsx", required=["id"])
    assert file.rows == [{"id": "1", "text": "a"}] and "skipped column 16384" in file.notices[0]


def test_a_bad_workbook_names_its_cause(tmp_path, monkeypatch):
    cut = tmp_path / "cut.xlsx"
    cut.write_bytes((SAMPLES / "orders.xlsx").read_bytes()[:3000])
    (tmp_path / "cut.xls").write_bytes((SAMPLES / "orders.xls").read_bytes()[:3000])
    manifest, lock = "META-INF/manifest.xml", b"<manifest:encryption-data/>"
    for path, cause in {
        cut: "is damaged",
        tmp_path / "cut.xls": "is damaged",
        SAMPLES / "locked.xlsx": "is locked with a password",
        rewritten(SAMPLES / "orders.ods", tmp_path / "a.ods", manifest, lambda xml: xml + lock): "is locked",
        rewritten(
            SAMPLES / "orders.ods", tmp_path / "b.ods", "content.xml", lambda xml: xml[:-99]
        ): "damaged",
        workbook(tmp_path / "sum.xlsx", ["id", "n"], [1, "=A2*2"]): "cell B2: the file has a formula but not",
    }.items():
        with pytest.raises(InputError, match=cause):
            read_rows(path)
    monkeypatch.setattr(archives, "MAX_UNPACKED_BYTES", 2**20)
    swollen = rewritten(SAMPLES / "orders.ods", tmp_path / "c.ods", "content.xml", lambda _: bytes(2**21))
    with pytest.raises(InputError, match=r"unpacks to 2,1.* bytes, over the limit of 1 MiB"):
        read_rows(swollen)


def test_text_under_a_spreadsheets_name_is_read(tmp_path):
    assert read(tmp_path, "id\ttext\n1\ta\n".encode("utf-16"), "a.xls").rows == [{"id": "1", "text": "a"}]


@pytest.mark.parametrize(
    ("texts", "is_doubtful"),
    [
        (['"Express" took nine days', "fine"], False),
        (['"Never again', "fine"], False),
        (['a 5" screen', '"Quoted"'], False),
        (['"Never again', "fine", 'the screen is 5"'], True),
    ],
)
def test_a_tsv_with_no_quoting_keeps_every_row_and_its_quotes(tmp_path, texts, is_doubtful):
    file = read(tmp_path, "id\ttext\n" + "".join(f"{n}\t{text}\n" for n, text in enumerate(texts)))
    assert [row["text"] for row in file.rows] == texts
    assert ["lines 2 to 4 could be rows" in notice for notice in file.notices] == [True] * is_doubtful


def test_a_tsv_with_quoting_is_unquoted(tmp_path):
    file = read(tmp_path, 'id\ttext\n1\t"a ""b"""\n2\t"two\nlines"\n3\t"x, y"\n')
    assert ([row["text"] for row in file.rows], file.notices) == (['a "b"', "two\nlines", "x, y"], [])
    assert "could be part of its text" in read(tmp_path, 'id\ttext\n1\t"Express"\n').notices[0]
    with pytest.raises(InputError, match="lines 3 to 4 could be rows"):
        read(tmp_path, 'id\ttext\n1\t"a ""b"""\n2\t"c\n3\td"\n')


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Посылка не пришла", "cp1251"),
        ("包裹没有到", "gbk"),
        ("소포가 도착하지 않았습니다", "cp949"),
        ("Przesyłka nie dotarła", "cp1250"),
        ("荷物が届きません", "cp932"),
        ("Please refund the £5 that you charged twice", "cp1252"),
    ],
)
def test_an_older_encoding_gives_the_true_text_and_is_named(tmp_path, text, encoding):
    content = f"id,text\n1,{text}\n".encode(encoding)
    file = read(tmp_path, content, "a.csv")
    assert file.rows[-1] == {"id": "1", "text": text}
    assert file.notices[0].startswith("a.csv is not UTF-8, and was read as ")


def test_a_source_names_its_own_encoding(project, model):
    model.always({"label": "a"})
    project.triage(for_each={"encoding": "cp1250"})
    project.write("inbox.csv", "id,text\n1,Ł\n".encode("cp1250"))
    assert project.workspace.check()["warnings"] == []
    project.run()
    assert project.rows()[0]["text"] == "Ł"
    project.triage(for_each={"encoding": "rot13"})
    assert "should name a text encoding" in project.workspace.check()["errors"][0]


def test_columns_that_share_a_name_lose_no_cell(project, model):
    model.always({"label": "a"})
    project.triage(for_each={"fields": ["text", "Comment"]})
    project.write("inbox.csv", "id,text,Labels,Labels,Comment,Comment\n1,Crash,bug,ui,,Seen too\n")
    project.run()
    assert project.rows() == [
        {"id": "1", "text": "Crash", "Labels": "bug\nui", "Comment": "Seen too", "label": "a"}
    ]
