import json
import re

import pytest
from bs4 import BeautifulSoup

from hardwon import Workspace
from hardwon.authoring.init import init
from hardwon.report import prose
from hardwon.report.page import STYLE, page

PLAN = "reports/report_plan.md"
SALES = [
    {"id": 1, "day": "2026-01-02", "town": "Oslo", "amount": 10},
    {"id": 2, "day": "2026-01-01", "town": "Oslo", "amount": "2.5"},
    {"id": 3, "day": "2026-01-03", "town": "Lima", "amount": -4},
    {"id": 4, "day": "2026-01-03", "amount": "unknown"},
]
MARKUP = (
    '<img src=x onerror="alert(1)"></style></svg><script>{{ 7*7 }}</script> ![p](http://127.0.0.1:9/p.png)'
)


def block(kind, *lines):
    return "\n".join([f"```widget:{kind}", *lines, "```\n"])


def shown(project, *blocks):
    project.write(PLAN, "## Section\n" + "".join(blocks))
    report = project.workspace.report()
    page(report)
    return [widget for row in report["sections"][0]["rows"] for widget in row]


def points(widget):
    return [(point["label"], point["value"]) for point in widget["points"]]


@pytest.fixture
def shop(project):
    project.tables(sales={})
    project.workspace.tables.upsert("sales", SALES)
    counts = [{"label": "a", "value": 2}, {"label": "b", "value": 1}]
    project.write("db/sums/all.json", {"sales": SALES, "about": {"v1.2": "**Up**", "n": 7}, "counts": counts})
    return project


@pytest.mark.parametrize("source", ["source: db/sales.json", "source: db/sums/all.json\npath: sales"])
def test_a_table_and_a_document_give_the_same_figures(database_url, shop, source):
    count, total, mean, days, rows, none, groups = shown(
        shop,
        block("chart", source, "group_by: town", "count"),
        block("stat", source, "sum: amount"),
        block("chart", source, "group_by: town", "mean: amount", "order_by: label"),
        block("chart", source, "type: line", "group_by: day", "sum: amount", "limit: 2"),
        block(
            "table", source, "filter: id>1", "filter: id<=3", "columns: town, id", "order_by: -id", "limit: 1"
        ),
        block("stat", source, "filter: town=Rome"),
        block("table", source, "group_by: town", "limit: 1"),
    )
    assert points(count) == [("Oslo", 2), ("Lima", 1), ("(none)", 1)]
    assert (total["title"], total["value"]) == ("Total amount", 8.5)
    assert total["notes"] == ['Left out: 1 row whose "amount" is not a number.']
    assert points(mean) == [("Lima", -4), ("Oslo", 6.25)]
    assert points(days) == [("2026-01-02", 10), ("2026-01-03", -4)]
    assert days["notes"][0] == "The last 2 of 3 groups."
    assert (rows["rows"], rows["notes"]) == ([{"town": "Lima", "id": 3}], ["The first 1 of 2 rows."])
    assert none["value"] == 0
    assert groups["rows"] == [{"town": "Oslo", "count of rows": 2}]


def test_paths_lead_into_documents_rows_and_notes(shop):
    shop.write("knowledgebase/notes/acme.md", "# Acme\n\n## Terms\n\n- Net 30.\n\n## People\n\n- None.\n")
    text, figure, chart, last, first, filtered, note, index = shown(
        shop,
        block(
            "row",
            "- text | source: db/sums/all.json | path: about.v1.2",
            r"- stat | source: db/sums/all.json | path: about.n | title: A \| B",
            "- chart | source: db/sums/all.json | path: counts",
        ),
        block("text", "source: db/sales.json", "path: day", "filter: town=Oslo"),
        block("stat", "source: db/sales.json", "path: 0.town", "order_by: amount"),
        block("stat", "source: db/sums/all.json", "path: sales[0].id", "filter: town=Lima"),
        block("text", "source: knowledgebase/notes/acme.md", "path: Terms"),
        block("table", "source: knowledgebase/notes/_index.json", "path: topics", "columns: topic, facts"),
    )
    assert (text["text"], figure["value"], figure["title"]) == ("**Up**", 7, "A | B")
    assert points(chart) == [("a", 2), ("b", 1)]
    assert (last["text"], first["value"], filtered["value"]) == ("2026-01-01", "Lima", 3)
    assert (note["text"], index["rows"]) == ("- Net 30.", [{"topic": "acme", "facts": 2}])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_prose_and_titles_are_kept_however_the_file_is_saved(shop, encoding):
    stat = block("stat", "source: db/sales.json  ")
    text = f"# Shop\nHello.\n\n<!-- unseen -->\n## One\n{stat}\n### Why\nSo.\n"
    shop.write(PLAN, text.replace("\n", "\r\n").encode(encoding))
    report = shop.workspace.report()
    parts = [[row[0].get("text", row[0].get("value")) for row in part["rows"]] for part in report["sections"]]
    assert (report["title"], parts) == ("Shop", [["Hello."], [4, "### Why\nSo."]])


SALES_SOURCE = "source: db/sales.json"
REFUSED = [
    ".env",
    "db/../workflow.json",
    "/db/sales.json",
    "db/db.sqlite",
    "db/schema.json",
    "db/.edited/a.json",
]
FAULTS = [
    (block("tabel", SALES_SOURCE), 2, 'Did you mean "table"'),
    (block("table", "title: T"), 2, '"source" is missing'),
    (block("table", SALES_SOURCE, "colums: id"), 4, 'Did you mean "columns"'),
    (block("table", SALES_SOURCE, "", "limit: 501"), 5, "1 to 500"),
    (block("table", SALES_SOURCE, "filter: town"), 4, "FIELD=VALUE"),
    (block("table", SALES_SOURCE, 'filter: {"id": {"over": 1}}'), 4, "unknown operator"),
    (block("chart", SALES_SOURCE, "type: pie"), 4, '"bar" or "line"'),
    (block("chart", SALES_SOURCE, "sum: amount"), 4, 'needs "group_by"'),
    (block("text", SALES_SOURCE), 2, '"path"'),
    (block("row", "source: db/sales.json"), 3, "each line of a row"),
    (block("row"), 2, "1 to 6"),
    (f"```widget:stat\n{SALES_SOURCE}\n\n{block('stat', SALES_SOURCE)}", 2, "not closed"),
    ("> ```widget:stat\n> ```\n\n", 2, "at the margin"),
    (block("table", "source: db/sale.json"), 3, 'Did you mean "db/sales.json"'),
    (block("text", "source: db/sums/all.json", "path: abut.n"), 4, 'Did you mean "about"'),
    (block("chart", "source: db/sums/all.json", "path: about.n"), 4, "needs a list"),
    (block("text", "source: db/bad.json"), 3, "db/bad.json, line 1"),
    (block("text", f"source: db/{'x' * 300}.json"), 3, "cannot be read"),
    *((block("text", f"source: {path}"), 3, "is refused") for path in REFUSED),
    *((block("text", f"source: {path}"), 3, "link") for path in ("db/link.json", "db/up/planning/plan.json")),
]


def test_a_broken_widget_names_its_line_in_the_report_and_in_check_and_the_rest_show(shop):
    shop.write("db/bad.json", "{")
    (shop.root / "db/link.json").symlink_to(shop.root / "planning/plan.json")
    (shop.root / "db/up").symlink_to(shop.root)
    for text, line, problem in FAULTS:
        broken, sound = shown(shop, text, block("stat", SALES_SOURCE))
        (checked,) = shop.workspace.check()["errors"]
        for message in (broken["error"], checked):
            assert message.startswith(f"{PLAN}, line {line}: ") and problem in message, text
        assert sound["value"] == 4


def test_a_field_that_no_row_has_is_named(shop):
    chart, table = shown(
        shop, block("chart", SALES_SOURCE, "group_by: twon"), block("table", SALES_SOURCE, "filter: ids=1")
    )
    assert "line 4" in chart["error"] and 'Did you mean "town"' in chart["error"]
    assert 'Did you mean "id"' in table["notes"][0]
    assert 'Did you mean "id"' in shop.workspace.check()["warnings"][0]


def test_a_plan_past_a_limit_is_refused_whole(shop):
    for text, problem in ((block("stat", SALES_SOURCE) * 101, "100 widgets"), ("x" * 200_001, "200 kB")):
        (widget,) = shown(shop, text)
        assert problem in widget["error"] and problem in shop.workspace.check()["errors"][0]


def test_report_appears_with_data_and_a_broken_one_stops_no_run(project, model, tmp_path):
    project.triage()
    assert project.cli("report", "--json").json is None
    project.write(PLAN, block("chart", "source: db/rows.json", "group_by: label") + block("pie"))
    assert "no report yet" in project.cli("report").out
    assert project.cli("report", "--html", tmp_path / "r.html").code == 1
    assert project.cli("check").code == 1
    model.always({"label": "a"})
    project.run()
    project.triage(validation_schema={"properties": {"label": {"type": "string"}}})
    project.workspace.tables.upsert("rows", [{"id": "001", "label": "b\x1b[2J"}])
    told = project.cli("report").out
    assert re.search(r"^a +2 +█{30}\nb\\x1b\[2J +1 +█{15}$", told, re.M) and 'no widget "pie"' in told
    assert project.cli("report", "--html", tmp_path / "r.html").code == 0
    assert "Rows by label" in (tmp_path / "r.html").read_text()


@pytest.mark.parametrize(("template", "table"), [("triage", "tickets"), ("research", "clippings")])
def test_templates_have_a_report_once_they_have_rows(tmp_path, template, table):
    init(tmp_path, template)
    with Workspace.open(tmp_path) as workspace:
        assert workspace.report() is None
        workspace.tables.upsert(table, [{"id": "1", "text": "t", "label": "billing", "supplier": "Acme"}])
        report = json.dumps(workspace.report())
        assert '"points"' in report and '"error"' not in report


def test_text_stays_text_in_the_page(project):
    project.tables(rows={})
    project.workspace.tables.upsert("rows", [{"id": MARKUP, MARKUP: 1, "n": 0}])
    source = "source: db/rows.json"
    blocks = [block(kind, source, f"title: {MARKUP}", "path: id") for kind in ("text", "stat")]
    blocks += [block("chart", source, "group_by: id", "sum: n", f"type: {kind}") for kind in ("bar", "line")]
    project.write(PLAN, f"# {MARKUP}\n## {MARKUP}\n{MARKUP}\n\n{block('table', source)}{''.join(blocks)}")
    html = BeautifulSoup(page(project.workspace.report()), "html.parser")
    assert not html.select("script, img, link, iframe, [onerror], [src], [style], .hw-error")
    assert html.select_one("td").text == html.select_one("h2").text == MARKUP
    assert "default-src 'none'" in html.select_one("meta[http-equiv]")["content"]
    assert all(
        rule.startswith((".hw-report", "@media print { .hw-report")) for rule in STYLE.split("\n") if rule
    )


def test_only_web_and_mail_addresses_become_links():
    text = '[a](javascript:alert(1)) [b](/api) [c](//x.test) <file:///a> [d](HTTPS://x.test/"a) <me@x.test>'
    links = BeautifulSoup(prose.html(f"{text} ![e](data:image/png;base64,AA) <b>"), "html.parser").find_all(
        True
    )
    assert [tag.get("href") for tag in links] == [None, "HTTPS://x.test/%22a", "mailto:me@x.test"]


@pytest.mark.parametrize(
    ("typed", "count"),
    [
        *((f"town{test}", 2) for test in (" = Oslo", '="Oslo"', " == 'Oslo'", "=“Oslo”", "=Oslo;")),
        *((f"town=Oslo{joint}id > 1", 1) for joint in ("; ", ", ", " AND ", " && ")),
        ('town = "Oslo" and id<2', 1),
        ('town != "Oslo"; id<4', 1),
        ('town={"in": ["Lima", "a; b"]}; id>1', 1),
        ("town=Oslo and Lima", 0),
        ('town="Oslo; id>1"', 0),
    ],
)
def test_a_filter_is_read_as_people_type_it(shop, typed, count):
    assert shown(shop, block("stat", "source: db/sales.json", f"filter: {typed}"))[0]["value"] == count


def test_a_filter_with_or_is_refused_and_a_row_may_have_unbreakable_spaces(shop):
    either, row = shown(
        shop,
        block("stat", "source: db/sales.json", "filter: town=Oslo or town=Lima"),
        block("row", "-\xa0stat\xa0| source:\xa0db/sales.json"),
    )
    assert 'line 4: A filter has no "or"' in either["error"] and row["value"] == 4


def test_an_export_has_every_row_whole_and_keeps_a_top_list_apart(project, tmp_path):
    project.tables(rows={})
    project.workspace.tables.upsert("rows", [{"id": n, "text": "x" * (n + 500)} for n in range(600)])
    source = "source: db/rows.json"
    project.write(PLAN, block("table", source) + block("table", source, "order_by: -id", "limit: 3"))
    project.cli("report", "--html", tmp_path / "r.html")
    every, top, rest = BeautifulSoup((tmp_path / "r.html").read_text(), "html.parser").select("tbody")
    assert [len(one.select("tr")) for one in (every, top, rest)] == [600, 3, 597]
    assert top.select("td")[1].text == "x" * 1099
    assert len(project.workspace.report()["sections"][0]["rows"][0][0]["rows"]) == 50
