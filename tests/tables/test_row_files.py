import csv
import io
from pathlib import Path
from typing import Any

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hardwon.errors import InputError
from hardwon.tables.row_files import RowFile, read_rows, to_csv

ROWS = [{"id": "007", "text": "Can't pay, é"}, {"id": "8", "text": "'Tis in C:\\new\\"}]
CLEAN = "id,text\n007,\"Can't pay, é\"\n8,'Tis in C:\\new\\\n"
SEMICOLONS = "id;text\n007;Can't pay, é\n8;'Tis in C:\\new\\\n"


def read(folder: Path, text: str, name: str = "items.csv", **options: Any) -> RowFile:
    (folder / name).write_bytes(text.encode())
    return read_rows(folder / name, label=name, **options)


@pytest.mark.parametrize("required", [(), ("id",)])
@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.rstrip(),
        SEMICOLONS,
        SEMICOLONS.replace(";", "\t"),
        SEMICOLONS.replace(";", "; "),
        "sep=;\n" + SEMICOLONS,
        "\n,,,\n" + CLEAN.replace("\n", "\n\n , \n,,,\n"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace(',"', ', "'),
        f"```csv\n{CLEAN}```\n",
    ],
)
def test_a_csv_as_people_save_it_gives_the_clean_rows(
    tmp_path: Path, text: str, required: tuple[str]
) -> None:
    file = read(tmp_path, text, required=required)
    assert (file.rows, file.notices, file.is_text) == (ROWS, [], True)


def test_headers_take_the_spelling_of_known_fields(tmp_path: Path) -> None:
    file = read(tmp_path, "ID; Text ; Sent At \n1;a;b\n", "ITEMS.CSV", fields=["id", "text"])
    assert file.rows == [{"id": "1", "text": "a", "Sent At": "b"}]


@pytest.mark.parametrize(
    "title", ["Inbox\n", "Inbox;\n\n", "Inbox, March\n", "Inbox\nExported;today\n", "Text\n"]
)
def test_a_title_is_skipped_with_a_notice(tmp_path: Path, title: str) -> None:
    file = read(tmp_path, title + SEMICOLONS, fields=["text"], required=["id"])
    assert file.rows == ROWS
    assert file.notices[0].startswith(f'items.csv, line 1: skipped "{title[:4]}')


@pytest.mark.parametrize("title", ["Inbox\n", "Inbox;\n\n", "Inbox, March\n"])
def test_a_title_is_found_by_shape_when_no_name_is_known(tmp_path: Path, title: str) -> None:
    assert read(tmp_path, title + SEMICOLONS).rows == ROWS


def test_a_value_that_equals_a_field_name_is_not_the_header(tmp_path: Path) -> None:
    file = read(tmp_path, "kind,size\nlabel,3\nbox,4\n", fields=["label"])
    assert file.rows == [{"kind": "label", "size": "3"}, {"kind": "box", "size": "4"}]


def test_one_column_keeps_commas_and_semicolons(tmp_path: Path) -> None:
    file = read(tmp_path, 'Text\nhello, you\na; b\n"two\nlines"\n', fields=["text"])
    assert [row["text"] for row in file.rows] == ["hello, you", "a; b", "two\nlines"]


def test_places_are_the_lines_where_rows_start(tmp_path: Path) -> None:
    file = read(tmp_path, 'Inbox\n\nid,text\n1,"a\nb"\n\n2,c\n', required=["id"])
    assert list(file.places) == ["line 4", "line 7"]


def test_a_very_long_cell_is_read_whole(tmp_path: Path) -> None:
    assert read(tmp_path, f"id,text\n1,{'x' * 500_000}\n").rows == [{"id": "1", "text": "x" * 500_000}]


@pytest.mark.parametrize("text", ["", "\n\n", ";;\n", "id,text", "sep=;\n", "Inbox\nid,text\n"])
def test_an_empty_or_header_only_file_has_no_rows(tmp_path: Path, text: str) -> None:
    assert read(tmp_path, text, required=["id"]).rows == []


def test_what_is_skipped_or_filled_in_is_noticed(tmp_path: Path) -> None:
    file = read(tmp_path, ",id,text\n0,1,a\n,id,text\n1,2\n")
    assert file.rows == [{"id": "1", "text": "a"}, {"id": "2", "text": ""}]
    assert file.notices == [
        "items.csv, line 4: fewer cells than the header; the rest are left empty.",
        "items.csv: skipped column 1, which has no name but has a value on line 2.",
        "items.csv, line 3: skipped a repeat of the header.",
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,text\n1,a, b\n2,c, d\n3,e, f\n", "line 2: 3 cells, but the header on line 1 has 2"),
        ('id,text\n1,a\n2,"b\n3,c\n', "line 3: a cell opens with a double quote"),
        ('id,text\n1,"a\n2,"b"\n', "line 2: a cell opens with a double quote"),
        ('id,text\n1,"No" she said\n', "line 2: a cell opens with a double quote"),
        ("id,text,ID\n1,a,2\n", 'line 1: columns 1 and 3 are both named "id"'),
        ("key;text\n1;a\n", 'line 1: no column is named "id". The headers found are "key", "text"'),
    ],
)
def test_a_csv_that_would_be_misread_is_refused(tmp_path: Path, text: str, message: str) -> None:
    with pytest.raises(InputError, match=message):
        read(tmp_path, text, required=["id"])


def test_json_rows_keep_their_types(tmp_path: Path) -> None:
    rows = [{"id": 7}, {"id": "a\u2028b"}]
    array = read(tmp_path, '[{"id": 7}, {"id": "a\u2028b"}]', "a.json")
    lines = read(tmp_path, '{"id": 7}\r\n\r\n{"id": "a\u2028b"}', "a.ndjson")
    assert array == RowFile(rows, ["row 1", "row 2"], False, [])
    assert lines == RowFile(rows, ["line 1", "line 3"], False, [])
    assert read(tmp_path, '{"id": 7}', "a.json").rows == [{"id": 7}]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.json", '[{}, "x"]', "a.json, row 2: a row must be an object"),
        ("a.jsonl", '{}\n\n{"a": NaN}', "a.jsonl, line 3, column 7: NaN"),
        ("a.xlsx", "", "a.xlsx is damaged"),
        ("a.xls", "<html><table>", "a.xls is a web page"),
        ("a.txt", "", "rows are read from files named .csv"),
    ],
)
def test_other_bad_files_name_the_cause(tmp_path: Path, name: str, text: str, message: str) -> None:
    with pytest.raises(InputError, match=message):
        read(tmp_path, text, name)


def test_export_orders_columns_as_first_seen_and_writes_values_as_json() -> None:
    text = to_csv([{"b": None, "a": -5}, {"c": ["é"], "a": True, "b": "-1.5"}])
    assert text == 'b,a,c\n,-5,\n-1.5,true,"[""é""]"\n'
    assert to_csv([]) == ""


@pytest.mark.parametrize("formula", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t1", "\n=1", "-5\n=1"])
def test_export_disarms_formulas_in_cells_and_headers(formula: str) -> None:
    assert list(csv.reader(io.StringIO(to_csv([{formula: formula}])))) == [["'" + formula]] * 2


@settings(deadline=None, database=None, max_examples=300)
@given(texts=st.lists(st.text("'=-+@5a ,;|\t\n\"\\"), min_size=1, max_size=5), known=st.booleans())
def test_export_then_import_gives_the_same_text(
    tmp_path_factory: pytest.TempPathFactory, texts: list[str], known: bool
) -> None:
    rows = [{"id": str(number), "=text": text} for number, text in enumerate(texts)]
    column = [{"id": text} for text in texts if text.strip()]
    for table in (rows, column):
        file = read(tmp_path_factory.getbasetemp(), to_csv(table), required=["id"] if known else [])
        assert file.rows == table
