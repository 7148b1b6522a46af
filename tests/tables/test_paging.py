import itertools
import json

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from project import LABEL

from hardwon import Workspace
from hardwon.errors import ConflictError, InputError
from hardwon.ledger.change import OWNER, Author
from hardwon.ledger.rows import Row
from hardwon.tables import filters, merge, paging
from hardwon.tables.declarations import parse_tables
from hardwon.tables.page_index import PageIndex
from hardwon.text.json_schema import text_of

pytestmark = pytest.mark.usefixtures("database_url")

NAMES = ["a", "a.b", 'say "hi"', "x y", "", "0", "é\\", "$[0]'--%s", "n\0", "\\u0000", "a\nb"]
TEXTS = [
    *(
        "",
        " ",
        "80",
        "080",
        "80.0",
        " 80\n",
        "\xa080",
        "8e1",
        "+80",
        ".5",
        "5.",
        "-0",
        "1e",
        "1-2",
        "12e45678",
    ),
    *(
        "true",
        " TRUE ",
        "null",
        "[1]",
        "[1.0]",
        '{"a":1}',
        '"a"',
        "a",
        "B",
        "é",
        "É",
        "😀",
        "a\0",
        "a\0b",
        "a\1",
    ),
    *("\\u0000", "%", "_", "*", "[a]", "2026-01-02", "1234567890123456789"),
]
VALUES = [
    *TEXTS,
    None,
    True,
    False,
    0,
    1,
    80,
    80.0,
    -3,
    0.1,
    0.5,
    1e-7,
    10**30,
    10**30 + 1,
    [1],
    [],
    {"a": 1},
]
value = st.sampled_from(VALUES) | st.text('ab\0\1\2"\\É1.e- ', max_size=4) | st.floats(-1e9, 1e9)
bound = value.filter(lambda one: isinstance(one, str | int | float) and one not in (10**30, 10**30 + 1))
condition = st.one_of(
    value.filter(lambda one: not isinstance(one, dict)),
    st.fixed_dictionaries({"ne": value}),
    st.fixed_dictionaries({"in": st.lists(value, max_size=3)}),
    st.fixed_dictionaries({"missing": st.booleans()}),
    st.dictionaries(st.sampled_from(["gt", "gte", "lt", "lte"]), bound, min_size=1, max_size=2),
)
many = settings(max_examples=120, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
_numbers, _indexes = itertools.count(), {}


def stored(ledger, rows):
    name = f"t{next(_numbers)}"
    with ledger.change(OWNER, "Rows") as change:
        change.put_rows(name, [(str(n), None, Row(row)) for n, row in enumerate(rows)])
    return name


def found(ledger, table, where=None, search="", order_by=None):
    """By the database. The index must give the same, wherever it gives anything."""
    subset, span = paging.Subset(where, search), range(500)
    declared = parse_tables({"tables": {table: {"key": ["id"]}}})[table]
    with ledger.database.read() as connection:
        page = paging.page(connection, table, subset, order_by, None, span)
        indexed = _indexes.setdefault(table, PageIndex()).page(
            connection, declared, [], subset, order_by, span
        )
        assert indexed == (None if search else page)
        return [row.data for _, row in paging.rows_of(connection, table, page[1])]


@pytest.fixture
def tables(project):
    project.triage()
    return project.workspace.tables


@pytest.fixture
def step_writes(project, ledger):
    def write(row, group="default", **origin):
        table = parse_tables(json.loads(project.read("db/schema.json")))["rows"]
        with ledger.change(Author("step:work"), "Passed") as change:
            merge.write_as_step(change, table, [row], group, {"by": "model", "step": "work", **origin}, {})

    return write


def test_filters_give_what_they_give_in_python(ledger):
    rows = [
        {},
        *(
            {name: VALUES[(n + 7 * m) % len(VALUES)] for m, name in enumerate(NAMES)}
            for n in range(len(VALUES))
        ),
    ]
    table = stored(ledger, rows)

    @many
    @given(st.dictionaries(st.sampled_from(NAMES), condition, min_size=1, max_size=2))
    def over_fixed_rows(where):
        assert found(ledger, table, where) == list(filter(filters.matcher(where), rows))

    @settings(many, max_examples=40)
    @given(st.sampled_from(NAMES), st.lists(value, min_size=1, max_size=8), condition)
    @example("a", [0.1, "0.1", 0.30000000000000004], {"gte": "0.3"})
    def over_any_rows(name, values, test):
        made = [{name: one} for one in values]
        own = stored(ledger, made)
        for where in ({name: test}, {name: {"in": values[:1]}}):
            assert found(ledger, own, where) == list(filter(filters.matcher(where), made))

    over_fixed_rows()
    over_any_rows()
    for one in VALUES:
        assert found(ledger, table, {"a": {"ne": one}}) == list(
            filter(filters.matcher({"a": {"ne": one}}), rows)
        )


@pytest.mark.parametrize("name", ["a", 'say "hi".\0'])
def test_order_is_that_of_a_query(ledger, name):
    values = [one for one in VALUES if one not in (10**30 + 1, [1], {"a": 1})]
    rows = [{"n": -1}, *({name: one, "n": n} for n, one in enumerate(values))]
    table = stored(ledger, rows)
    for order_by in (name, f"-{name}"):
        assert found(ledger, table, order_by=order_by) == filters.ordered(rows, order_by, dict)


def test_search_finds_any_value_in_either_case_and_no_name(ledger):
    rows = [*({"field": one} for one in TEXTS), {"field": 1280}, {"field": True}, {"field": 'ΟΔΟΣ "x"\n^]'}]
    table = stored(ledger, [*rows, {"field": {"inner": ["Deep"]}}])
    for wanted in (*TEXTS[1:], "field", "inner", "οδος", '"X"\n^]', "\\", "?", ".", "28", "RU", "n"):
        expected = [row for row in rows if wanted.casefold() in text_of(row["field"]).casefold()]
        assert found(ledger, table, search=wanted) == expected, wanted
    assert len(found(ledger, table, search="dEEP")) == 1


def test_groups_count_sum_and_average(ledger):
    sizes = [
        ("a", 1),
        ("a", "2.5"),
        ("a", "n/a"),
        ("b\0", 2**62),
        ("b\0", 2**62),
        (7, 1),
        ("7", None),
        ("", 4),
    ]
    table = stored(ledger, [*({"k.": k, "n": n} for k, n in sizes), {"n": 6}, {"k.": True}, {"k.": 10}])

    def groups(*arguments, where=None, **options):
        with ledger.database.read() as connection:
            result = paging.grouped(connection, table, where, *arguments, **options)
        return [(group.label, group.value) for group in result.groups], result.total, result.not_numbers

    assert groups("k.", limit=4) == ([("a", 3), ("7", 2), ("b\0", 2), (None, 2)], 6, 0)
    sums = [("7", 1), ("10", None), ("a", 3.5), ("b\0", 2**63), ("true", None), (None, 10)]
    assert groups("k.", "sum", "n", order_by="label") == (sums, 6, 1)
    assert groups(None, "mean", "n", where={"k.": "a"}) == ([(None, 1.75)], 1, 1)
    assert groups(None, where={"k.": "z"}) == ([], 0, 0)


def test_pages_cover_the_table_once(tables):
    tables.upsert("rows", [{"id": n, "odd": n % 2} for n in range(25)])
    pages = [tables.page("rows", {"odd": 0}, order_by="-id", offset=n, limit=5) for n in (0, 5, 10, 15)]
    assert [row["data"]["id"] for page in pages for row in page["rows"]] == list(range(24, -1, -2))
    assert {page["total"] for page in pages} == {13}
    assert tables.list() == [{"name": "rows", "rows": 25, "key": ["id"], "fields": ["id", "odd"]}]
    for bad in (
        {"limit": 501},
        {"offset": -1},
        {"search": "x" * 201},
        {"search": "\ud800"},
        {"where": {"a": {}}},
    ):
        with pytest.raises(InputError):
            tables.page("rows", **bad)


def test_pages_follow_what_another_process_changes(project, tables, step_writes):
    other = Workspace.open(project.root).tables
    other.upsert("rows", [{"id": n, "size": n % 7, "long": "x" * 99} for n in range(40)])

    def pages_are_true():
        asked = [{}, {"where": {"size": {"gte": "5"}}}, {"order_by": "-size"}, {"unconfirmed": True}]
        for options in (*asked, {"spot_checks": True}, {"where": {"long": "y"}}, {"offset": 38}):
            # A search is always the database's, and this one finds every row.
            assert tables.page("rows", limit=6, **options) == tables.page(
                "rows", search="x", limit=6, **options
            )

    pages_are_true()
    step_writes({"id": 3, "size": 9.5, "label": "a"})
    step_writes({"id": "new", "long": "x", "label": "b"}, spot_check=2)
    pages_are_true()
    assert [row["data"]["id"] for row in tables.page("rows", spot_checks=True)["rows"]] == ["new"]
    first = {row["key"]: row["data"] for row in other.page("rows", limit=3)["rows"]}
    deleted = other.delete_rows("rows", first)
    pages_are_true()
    assert tables.page("rows")["total"] == 38
    project.workspace.undo(deleted["change"])
    other.confirm("rows", ["new"])
    pages_are_true()
    assert tables.page("rows", keys=[*first, "gone"])["total"] == 3


def test_least_certain_answers_come_first(tables, step_writes):
    def model(name, suggested, confidence):
        lookup = {"answer": {"label": suggested}, "confidence": confidence}
        step_writes(
            {"id": name, "text": "\0", "label": "a"}, answer={"label": "a"}, lookup=lookup, examples=["\0"]
        )

    tables.upsert("rows", [{"id": "seeded"}])
    model("corrected", "b", 0.9)
    tables.upsert("rows", [{"id": "corrected", "label": "b"}])
    step_writes({"id": "script", "label": "a"}, by="script")
    step_writes({"id": "sure", "label": "a"}, by="precedents", precedents=["7"], confidence=0.99)
    step_writes({"id": "less sure", "label": "a"}, by="precedents", precedents=["7", "8"], confidence=0.7)
    model("agrees", "a", 0.6)
    step_writes({"id": "alone", "text": "t", "label": "a"})
    tables.confirm("rows", ["alone"], fields=["text"])
    model("far", "b", 0.0)
    model("disagrees", "b", 0.6)
    page = tables.page("rows")
    assert [(row["data"]["id"], row["certainty"]) for row in page["rows"]] == [
        *[
            ("disagrees", 0.2),
            ("far", 0.5),
            ("alone", None),
            ("agrees", 0.8),
            ("less sure", 0.7),
            ("sure", 0.99),
        ],
        *[("script", None), ("seeded", None), ("corrected", 1.0)],
    ]
    assert page["rows"][0]["why"] == 'The model disagrees with its precedents, which suggest label "b".'
    assert page["rows"][-1]["why"] == 'You corrected this; the model had answered label "a".'
    assert (page["answers"], page["choices"]) == (["label"], {"label": ["a", "b"]})
    assert tables.page("rows", unconfirmed=True)["rows"] == page["rows"][:-2]
    assert tables.page("rows", unconfirmed=True, limit=1)["total"] == 7


def test_correction_is_typed_checked_and_pinned(project, tables, step_writes):
    answer = {**LABEL["properties"], "urgent": {"$ref": "#/$defs/flag"}, "score": {"type": "integer"}}
    project.triage(
        table={"row_schema": {"properties": {"size": {"type": "number"}}}},
        validation_schema={"properties": answer, "$defs": {"flag": {"type": ["boolean", "null"]}}},
    )
    step_writes({"id": "1", "label": "a", "urgent": False, "size": 1})
    key = tables.page("rows")["rows"][0]["key"]
    assert tables.correct("rows", key, "label", " B ", was="a")["change"]
    (row,) = tables.page("rows", unconfirmed=True)["rows"]
    assert (row["data"]["label"], row["pinned"]) == ("b", ["label"])
    for field, text, was in (("urgent", "TRUE", False), ("score", "7", None), ("size", "2.5", 1)):
        tables.correct("rows", key, field, text, was=was)
    assert project.rows() == [{"id": "1", "label": "b", "urgent": True, "size": 2.5, "score": 7}]
    for field, text, was, message in (
        ("label", "c", "b", "takes a, b"),
        ("size", "big", 2.5, "row_schema"),
        ("id", "2", "1", "cannot be corrected"),
        ("lable", "a", None, 'mean "label"'),
        ("score", float("nan"), 7, "JSON"),
    ):
        with pytest.raises(InputError, match=message):
            tables.correct("rows", key, field, text, was=was)
    with pytest.raises(ConflictError, match='to "b"'):
        tables.correct("rows", key, "label", "a", was="a")
    tables.correct("rows", key, "label", "", was="b")
    cleared = tables.correct("rows", key, "size", "", was=2.5)
    step_writes({"id": "1", "label": "a", "size": 1})
    assert project.rows() == [{"id": "1", "label": None, "urgent": True, "score": 7}]
    project.cli("undo", cleared["change"])
    assert project.rows()[0]["size"] == 2.5
    tables.correct("rows", key, "size", "", was=2.5)
    tables.release_rows("rows", [key])
    assert tables.page("rows")["rows"][0]["pinned"] == []


@pytest.mark.parametrize("table", [{"key": [], "merge": "append"}, {"per_group": True}])
def test_rows_are_confirmed_only_as_they_were_seen(project, tables, step_writes, table):
    project.triage(table=table)
    for group in ("x", "y"):
        step_writes({"id": "1", "label": "a"}, group)
    shown = {row["key"]: row["data"] for row in tables.page("rows")["rows"]}
    first, second = shown
    tables.correct("rows", second, "label", "b", was="a")
    for stale in (shown, {"gone": {}}):
        with pytest.raises(ConflictError):
            tables.confirm_rows("rows", stale)
    assert tables.page("rows", unconfirmed=True)["total"] == 1
    assert tables.confirm_rows("rows", {first: shown[first]})["rows"] == 1
    assert tables.page("rows", unconfirmed=True)["total"] == 0
    assert tables.release_rows("rows", shown)["rows"] == 2


def test_filter_may_list_more_values_than_a_statement_has_parameters(tables):
    tables.upsert("rows", [{"id": 5}, {"id": -1}])
    assert tables.page("rows", {"id": {"in": list(range(70_000))}})["total"] == 1
