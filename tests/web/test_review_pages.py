"""The Tables page, the report and the page on trust, in a real browser at desktop and phone width."""

import csv
import io
import json
import os
import re
import subprocess
import sys
import threading

import pytest
from fake_model import FakeModel, item_of
from forked import Forked
from pages import button, click_twice, press, rows_of, shows
from playwright.sync_api import expect
from project import Project

from hardwon.ledger.change import Author
from hardwon.tables import merge
from hardwon.tables.declarations import parse_tables

SIZES = {"desktop": {"width": 1280, "height": 800}, "phone": {"width": 375, "height": 700}}
WORKSPACES = 12
REPORT = """```widget:row
- accuracy | source: db/rows.json
- stat | source: db/rows.json | filter: {"label": {"missing": true}} | title: Without a label
```

```widget:table
source: db/rows.json
```
"""


def at(width):
    """With HARDWON_EVERY_WIDTH, a test runs at the other width too."""
    widths = SIZES if os.environ.get("HARDWON_EVERY_WIDTH") else [width]
    return pytest.mark.parametrize("page", widths, indirect=True)


class Site:
    """One server with a workspace for each test, one model, and one tab."""

    def __init__(self, folder, model, tab):
        self.projects = [Project(folder / f"w{number}") for number in range(WORKSPACES)]
        self.model, self.tab, self.faults, self.unused = model, tab, [], iter(self.projects)
        self.settings = {"HARDWON_BASE_URL": model.url, "HARDWON_MODEL": "compat:fake"}
        own = {name: os.environ[name] for name in ("PATH", "HOME", "PYTHONPATH") if name in os.environ}
        own |= {"HARDWON_TOKEN": "sesame", "HARDWON_DATA_DIR": str(folder / "data"), **self.settings}
        command = [
            sys.executable,
            "-m",
            "hardwon",
            "serve",
            "--port",
            0,
            *(one.root for one in self.projects),
        ]
        self.server = Forked(command, env=own, stderr=subprocess.PIPE)
        self.origin = next(
            found[0] for line in self.server.stderr if (found := re.search("http://[^/]+", line))
        )
        tab.on("pageerror", lambda error: self.faults.append(str(error)))
        tab.request.get(f"{self.origin}/openapi.json?token=sesame")


@pytest.fixture(scope="module")
def site(browser, tmp_path_factory):
    with FakeModel() as model, browser.new_context(reduced_motion="reduce") as context:
        made = Site(tmp_path_factory.mktemp("site").resolve(), model, context.new_page())
        yield made
    made.server.terminate()
    printed = made.server.communicate()[1]
    assert "Traceback" not in printed, printed


@pytest.fixture
def project(site, own_environment):
    os.environ |= site.settings
    site.model.requests.clear()
    made = next(site.unused)
    yield made
    made.close()


@pytest.fixture
def page(request, site, project):
    tab = site.tab
    tab.set_viewport_size(SIZES[request.param])

    def visit(path):
        tab.goto(f"{site.origin}/w/{project.root.name}/{path}".rstrip("/"))
        tab.wait_for_function("window.did_handshake")

    tab.visit = visit
    yield tab
    overflow = tab.evaluate("document.documentElement.scrollWidth - innerWidth")
    tab.goto("about:blank")
    faults, site.faults[:] = site.faults[:], []
    assert not faults and overflow <= 0


def answered(project, count, **texts):
    """The rows that a run would leave, each with the label "a"."""
    project.triage(count)
    table = parse_tables(json.loads(project.read("db/schema.json")))["rows"]
    rows = [
        {"id": f"{n:03}", "text": texts.get(f"n{n}", f"message {n}"), "label": "a"}
        for n in range(1, count + 1)
    ]
    project.workspace.tables.list()
    with project.workspace._ledger.change(Author("step:work"), "Passed") as change:
        merge.write_as_step(change, table, rows, "default", {"by": "model", "step": "work", "run": "r"}, {})


def keys(page, *names):
    for name in names:
        page.keyboard.press(name)


def row(page, name):
    return rows_of(page).filter(has=page.get_by_label(f"Select {name}", exact=True))


def confirmed(page, count):
    expect(page.locator(".grid tr.confirmed")).to_have_count(count)


def stored(project):
    return {one["id"]: one for one in project.rows(explain=True)}


def downloaded(page, click):
    with page.expect_download() as download:
        click.click()
    return download.value.path().read_text(encoding="utf-8-sig")


def upload(page, name, text):
    page.locator("input[type=file]").set_input_files({"name": name, "mimeType": "text/csv", "buffer": text})


@at("phone")
def test_keys_answer_the_row_and_what_is_typed_is_kept(project, page):
    answered(project, 5, n5="Long. " * 500 + "The end.")
    page.visit("tables")
    row(page, "002").get_by_text("message 2").click()
    keys(page, "2", "r")
    page.get_by_label("Reason").fill("It is about b")
    keys(page, "Enter")
    shows(page, "Your reason: It is about b")
    keys(page, "Enter")
    confirmed(page, 2)
    told = [(one["text"], one["label"], one["_pinned"]) for one in stored(project).values()]
    assert told[:3] == [("message 1", "a", []), ("message 2", "b", ["label"]), ("message 3", "a", ["label"])]

    # An edit outlasts another row's redraw, a filter, a reload, and a save that is refused.
    row(page, "001").get_by_text("message 1").dblclick()
    page.keyboard.type(", 2 more")
    row(page, "004").get_by_label("label").select_option("b")
    confirmed(page, 3)
    page.get_by_label("Filter").fill("label=b")
    keys(page, "Enter")
    shows(page, "Your edit of text in the row 001 is not saved yet")
    project.workspace.tables.upsert("rows", [{"id": "001", "text": "changed meanwhile"}])
    page.visit("tables")
    press(page, "Save")
    shows(page, 'has changed since you began, to "changed meanwhile"')
    expect(page.get_by_role("textbox", name="text")).to_have_value("message 1, 2 more")
    press(page, "Close")
    press(page, "Save")
    expect(button(page, "Undo")).to_be_enabled()
    assert stored(project)["001"]["text"] == "message 1, 2 more"
    press(page, "Undo")
    expect(row(page, "001")).to_contain_text("changed meanwhile")

    project.workspace.tables.upsert("rows", [{"id": "001", "text": "changed again"}])
    row(page, "001").get_by_role("button", name="Confirm").click()
    shows(page, "has changed since you saw it")
    assert "label" not in stored(project)["001"]["_pinned"]
    press(page, "Read it all")
    expect(page.get_by_role("dialog").get_by_label("text")).to_have_value(re.compile(r"The end\.$"))


@at("desktop")
def test_a_long_list_skips_no_row_and_keeps_its_place(project, page):
    answered(project, 130)
    page.visit("tables")
    row(page, "050").get_by_label("label").select_option("b")
    confirmed(page, 1)
    click_twice(button(page, "Next"))
    expect(row(page, "051")).to_be_in_viewport()
    keys(page, "Enter")
    expect(row(page, "051")).to_contain_text("confirmed")
    page.reload()
    page.wait_for_function("window.did_handshake")
    expect(rows_of(page).first).to_contain_text("052")

    click_twice(button(page, "Confirm this page"))
    confirmed(page, 50)
    keys(page, "u")
    confirmed(page, 0)
    assert [name for name, one in stored(project).items() if one["_pinned"]] == ["050", "051"]

    click_twice(button(page, "id"))
    expect(page.locator("th[aria-sort=ascending]")).to_be_visible()
    keys(page, "ArrowDown")
    expect(page.locator(".grid tr.on")).to_contain_text("002")

    typed = page.get_by_label("Filter")
    expect(typed).to_have_attribute("placeholder", "Filter, such as label=a")
    for text, answer in {
        "lable=b": 'Did you mean "label"?',
        "label=B": "not a choice",
        "label=b": "1 to 1 of 1",
    }.items():
        typed.fill(text)
        keys(page, "Enter")
        shows(page, answer)
    typed.fill("")
    shows(page, "1 to 50 of 130")


@at("phone")
def test_rows_are_added_deleted_downloaded_and_uploaded(project, page):
    answered(project, 12)
    page.visit("tables")
    form = page.get_by_role("dialog")
    press(page, "Add a row")
    form.get_by_label("id").fill("003")
    form.get_by_label("text").fill("=1+1")
    press(page, "Add")
    shows(page, "has the row 003 already")
    form.get_by_label("id").fill("new")
    click_twice(button(page, "Add"))
    expect(rows_of(page).first).to_contain_text("=1+1")

    for name in ("002", "003"):
        page.get_by_label(f"Select {name}").check()
    press(page, "Delete 2 selected")
    click_twice(button(page, "Delete"))
    shows(page, "1 to 11 of 11")
    click_twice(button(page, "Undo"))
    shows(page, "1 to 13 of 13")

    page.get_by_label("Search").fill("message 1")
    shows(page, "1 to 4 of 4")
    press(page, "Download")
    form.get_by_role("radio", name="CSV").click()
    sheet = downloaded(page, button(form, "Download"))
    assert [one["id"] for one in csv.DictReader(io.StringIO(sheet))] == ["001", "010", "011", "012"]

    press(page, "Upload")
    form.get_by_role("checkbox").click()
    refused = {"a.exe": "not a kind of file", "../a.csv": "named like a path", "big.csv": "larger than 10 MB"}
    for name, why in refused.items():
        if name == "big.csv":
            drop = """(place) => {
                const dataTransfer = new DataTransfer();
                dataTransfer.items.add(new File([new ArrayBuffer(11e6)], "big.csv"));
                place.dispatchEvent(new DragEvent("drop", {dataTransfer}));
            }"""
            page.locator(".upload").evaluate(drop)
        else:
            upload(page, name, b"id\n1\n")
        shows(page, why)
    expect(form.get_by_role("checkbox")).to_be_checked()
    edited = sheet.replace("message 10,a", "message 10,B").replace("message 11,a", "message 11,c")
    upload(page, "rows.csv", edited.encode())
    shows(page, "1 row corrected, 1 row refused")
    assert stored(project)["010"]["label"] == "a"
    press(page, "Save, and confirm 2 rows as right")
    confirmed(page, 3)
    assert {name: one["label"] for name, one in stored(project).items() if one["_pinned"]} == {
        "001": "a",
        "010": "b",
        "012": "a",
    }


@at("desktop")
def test_a_failed_item_is_counted_shown_and_answered_by_hand(site, project, page):
    site.model.always(lambda request: {"label": "c" if item_of(request)["id"] == "002" else "a"})
    answered(project, 60)
    project.triage()
    project.write("inbox.csv", "id,text\n002,reworded\nnew,fine\n")
    project.workspace.tables.delete_rows("rows", {'{"id": "002"}': project.rows()[1]})
    project.write("reports/report_plan.md", REPORT)
    project.run(code=1)
    page.visit("")
    figures = page.locator(".hw-figure")
    expect(figures).to_have_text(["Not known yet", "1"])
    exported = downloaded(page, button(page, "Export"))
    assert exported.count("<td>message ") == 59 and "Not answered in rows" in exported

    page.visit("tables")
    shows(page, "002: reworded")
    press(page, "Answer by hand")
    press(page, "Save the answer")
    shows(page, "Give an answer for label")
    page.get_by_role("dialog").get_by_role("combobox").click()
    page.locator(".q-menu").get_by_role("option", name="b").click()
    press(page, "Save the answer")
    expect(row(page, "002")).to_contain_text("confirmed")
    expect(page.locator(".failed")).to_be_hidden()
    assert project.run()["model_calls"] == 0 and stored(project)["002"]["label"] == "b"


@at("desktop")
def test_trust_leads_from_spot_checks_to_a_rule_and_a_comparison(site, project, page):
    def reply(request):
        is_careful = "Large ones are b" in request["messages"][0]["content"]
        return {"label": "b" if is_careful and int(item_of(request)["size"]) > 500 else "a"}

    site.model.always(reply)
    project.triage()
    sizes = {f"{n:03}": 900 + n if n % 2 else 100 + n for n in range(14)}
    project.write("inbox.csv", "id,size\n" + "".join(f"{name},{size}\n" for name, size in sizes.items()))
    project.run()
    page.visit("trust")
    shows(page, "Not known yet")
    page.get_by_role("link", name="Review them").click()
    expect(rows_of(page)).to_have_count(5)

    right = [{"id": name, "label": "ab"[size > 500]} for name, size in sizes.items()]
    project.workspace.tables.upsert("rows", right, confirm=True, reason="Over 500 is b")
    page.visit("trust")
    expect(page.locator(".lead .title")).to_have_text(["50%", "0", "0%"])
    shows(page, "50% (23% to 77%)")

    press(page, "Score and compare")
    page.get_by_label("Description", exact=True).fill("Large ones are b.")
    shows(page, "28 answers at most")
    press(page, "Start")
    shows(page, "The new description is better, beyond chance.")
    press(page, "Use this description")
    shows(page, "The step has the new description.")
    assert "Large ones are b." in project.read("planning/plan.json")

    press(page, "Look for rules")
    press(page, "Look")
    shows(page, 'When size is over 500, label is "b".')
    shows(page, "7 confirmed rows for it")
    press(page, "Apply")
    expect(page.locator(".rule .status")).to_have_text(["Active"])

    page.set_viewport_size(SIZES["phone"])
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    page.get_by_role("row").filter(has_text="label: a").get_by_role("link", name="7 rows").click()
    shows(page, 'whose label you corrected from "a" to "b"')
    expect(rows_of(page)).to_contain_text([name for name, size in sizes.items() if size > 500])


@at("phone")
def test_a_score_outlasts_its_page_and_is_stopped(site, project, page):
    release = threading.Event()
    site.model.always(lambda _: release.wait(60) and {"label": "a"})
    answered(project, 2)
    project.workspace.tables.confirm("rows", ["001", "002"])
    page.visit("trust")
    press(page, "Score and compare")
    page.get_by_label("Another model").fill("nowhere:none")
    press(page, "Start")
    shows(page, "nowhere")
    page.get_by_label("Another model").fill("compat:other")
    shows(page, "4 answers at most")
    press(page, "Start")
    shows(page, "0 of 4 answers")
    page.visit("trust")
    press(page, "Stop")
    shows(page, "The score was cancelled")
    release.set()
    assert "other" not in {request["model"] for request in site.model.requests}
