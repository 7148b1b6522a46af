import pytest

from hardwon import InputError
from hardwon.tables.filters import from_arguments, matcher, ordered

ROWS = {
    "a": {"size": 80, "day": "2026-01-02", "hot": True},
    "b": {"size": "9", "day": "2025-12-31", "hot": 1},
    "c": {"size": "080", "day": ""},
    "d": {"size": None},
}


def matching(where):
    return "".join(name for name, row in ROWS.items() if matcher(where)(row))


@pytest.mark.parametrize(
    ("where", "names"),
    [
        ({"size": 80}, "a"),
        ({"size": "80"}, "a"),
        ({"size": 9.0}, "b"),
        ({"hot": True}, "a"),
        ({"size": {"ne": 80}}, "bcd"),
        ({"size": {"gt": 9}}, "ac"),
        ({"size": {"gte": 9, "lt": 80}}, "b"),
        ({"day": {"lte": "2026"}}, "b"),
        ({"size": {"in": [9, 80]}}, "ab"),
        ({"day": {"missing": True}}, "cd"),
        ({"day": {"missing": False}, "hot": 1}, "b"),
    ],
)
def test_filter(where, names):
    assert matching(where) == names


@pytest.mark.parametrize(
    ("arguments", "names"),
    [
        (["size=080"], "c"),
        (["size>=9", "size<80"], "b"),
        (["hot!=true"], "bcd"),
        (['{"size": {"in": [9]}}'], "b"),
    ],
)
def test_filter_from_the_command_line(arguments, names):
    assert matching(from_arguments(arguments)) == names


@pytest.mark.parametrize(
    "where", [{"size": {"gtt": 1}}, {"size": {"in": 1}}, {"size": {}}, {"a": {"missing": "yes"}}, []]
)
def test_filter_outside_the_language_is_refused(where):
    with pytest.raises(InputError):
        matcher(where)


def test_rows_sort_by_number_with_missing_values_last():
    assert ordered(list(ROWS), "size", ROWS.get) == ["b", "a", "c", "d"]
    assert ordered(list(ROWS), "-size", ROWS.get) == ["a", "c", "b", "d"]
