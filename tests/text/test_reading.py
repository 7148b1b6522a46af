import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from hardwon.errors import InputError
from hardwon.text.reading import MAX_FILE_BYTES, MAX_JSON_DEPTH, decode, parse_json, read_json, read_text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["“Café” costs £5\n", "Müller Straße", "“late” — €5", "não é", "+AGE-"])
def test_common_encodings_give_the_same_text(text: str, encoding: str) -> None:
    assert decode(text.encode(encoding), "f") == text


@hypothesis_settings(deadline=None, database=None)
@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\r\ufeff")))
def test_utf8_is_always_read_exactly(text: str) -> None:
    assert decode(text.encode(), "f") == text


def test_marks_are_dropped_and_line_ends_are_newlines() -> None:
    assert decode("\ufeffa\r\nb\rc\n".encode("utf-16-be"), "f") == "a\nb\nc\n"
    assert decode(b"\xef\xbb\xbf", "f") == ""


@pytest.mark.parametrize("data", [b"PK\x03\x04\x14\x00\x00\x00", "id".encode("utf-16-le")])
def test_binary_data_is_refused(data: bytes) -> None:
    with pytest.raises(InputError, match=r"^items is binary"):
        decode(data, "items")


def test_what_is_not_a_file_is_named(tmp_path: Path) -> None:
    os.mkfifo(tmp_path / "pipe")
    for name, cause in [("gone", "does not exist"), (".", "is a folder"), ("pipe", "is a pipe")]:
        with pytest.raises(InputError, match=f"^plan {cause}"):
            read_text(tmp_path / name, "plan")


def test_a_file_over_the_limit_is_refused(tmp_path: Path) -> None:
    with (tmp_path / "big").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match=r"big is .* over the limit of 256 MiB"):
        read_text(tmp_path / "big")


def test_json_saved_on_windows_is_read(tmp_path: Path) -> None:
    (tmp_path / "a.json").write_bytes('{\r\n"a": ["é", 1.5, "\\ud83d\\ude00"]\r\n}'.encode("utf-16"))
    assert read_json(tmp_path / "a.json") == {"a": ["é", 1.5, "😀"]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"a": "NaN",\n "b": NaN}', "line 2, column 7: NaN is not a number"),
        ("[-Infinity]", "line 1, column 2: -Infinity is not a number"),
        ("[1, 1e999]", "line 1, column 5: 1e999 is not a number"),
        ("9" * 5000, "line 1, column 1: 9+ is not a number"),
        ('{"a": {"a": 1},\n"\\u0061": 2}', "line 2, column 1: the key .* appears twice"),
        ('["\\\\ud800", "\\ud800"]', "line 1, column 13: .* half of a surrogate pair"),
        ('"\udc80"', "line 1, column 1: .* half of a surrogate pair"),
        ("[" * 101 + "]" * 101, "line 1, column 101: values are nested more than 100 deep"),
        ("[" * 100_000, "line 1, column 101: values are nested more than 100 deep"),
        ("[1,\n]", "line .*comma"),
        ("// note\n1", "line 1, column 1: JSON allows no comments"),
        ("{'a': 1}", "line 1, column 2: JSON needs straight double quotes"),
        ('{"a": 1', "line 1, column 8: .* but the text ends"),
        ("", "line 1, column 1: there is no JSON here"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_bad_json_is_refused_with_its_place(text: str, message: str) -> None:
    with pytest.raises(InputError, match=f"^plan, {message}"):
        parse_json(text, "plan")


def test_json_may_nest_up_to_the_limit() -> None:
    deepest = "[" * (MAX_JSON_DEPTH - 1) + '"["' + "]" * (MAX_JSON_DEPTH - 1)
    assert parse_json(f"[{deepest}, {{}}]", "plan")[1] == {}
