"""From an empty folder to answered rows, with the browser alone. One server serves all of these tests."""

import io
import json
import os
import re
import subprocess
import sys
from types import SimpleNamespace

import pytest
from fake_model import FakeModel
from forked import Forked
from openpyxl import Workbook
from pages import press, shows
from playwright.sync_api import expect

from hardwon import Workspace
from hardwon.inbox.alerts import utc_now
from hardwon.schedules import slots

DESKTOP, PHONE = {"width": 1280, "height": 900}, {"width": 360, "height": 740}
MARKUP = '<img src=x onerror="alert(1)">'


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    home, data = tmp_path_factory.mktemp("home").resolve(), tmp_path_factory.mktemp("data")
    environment = {
        name: value for name, value in os.environ.items() if not re.search("^HARDWON_|_API_KEY", name)
    }
    environment |= {"HARDWON_TOKEN": "sesame", "HARDWON_DATA_DIR": str(data)}
    command = [sys.executable, "-m", "hardwon", "serve", "--port", "0", str(home)]
    server = Forked(command, env=environment, stderr=subprocess.PIPE)
    origin = next(found[0] for line in server.stderr if (found := re.search(r"http://[^/]+", line)))
    with FakeModel() as model:
        yield SimpleNamespace(home=home, origin=origin, model=model)
    server.terminate()
    printed = server.communicate()[1]
    assert "Traceback" not in printed, printed


@pytest.fixture(scope="module")
def context(browser):
    """One for all, so that the scripts are loaded once. Nothing moves, since drawing is slow."""
    made = browser.new_context(viewport=DESKTOP, timezone_id="Europe/Berlin", reduced_motion="reduce")
    still = "* { animation: none !important; transition: none !important; caret-color: #0000 !important }"
    still += " .q-spinner, .q-ripple { display: none !important }"
    made.add_init_script(
        f"const css = new CSSStyleSheet(); css.replaceSync('{still}'); document.adoptedStyleSheets = [css]"
    )
    yield made
    made.close()


@pytest.fixture
def page(context):
    page, faults = context.new_page(), []
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    yield page
    page.close()
    assert not faults


def visit(page, site, path):
    page.goto(f"{site.origin}{path}{'&' if '?' in path else '?'}token=sesame")
    page.wait_for_function("window.did_handshake")


def arrives(page, ending):
    page.wait_for_url(re.compile(ending))
    page.wait_for_function("window.did_handshake")


def field(page, label):
    return page.get_by_label(label, exact=True).locator("visible=true")


def choose(page, label, option):
    page.locator(".q-select:visible").filter(has=page.get_by_text(label, exact=True)).click()
    page.get_by_role("option", name=option, exact=True).click()
    expect(page.get_by_role("option")).to_have_count(0)


def upload(page, name, content):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    page.locator(".upload:visible input").set_input_files(file)


def save(page):
    press(page, "Save")
    expect(page.get_by_role("button", name="Save", exact=True)).to_have_count(0)


def figure(page, name):
    return page.locator(".figures .card").filter(has_text=name).locator(".title")


def fits(page):
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def use_the_fake_model(page, site):
    choose(page, "Provider", "Another server")
    field(page, "Model name").fill("fake")
    field(page, "Address").fill(site.model.url)
    field(page, "API key").fill("her-own-key-1")


def workbook():
    book, file = Workbook(), io.BytesIO()
    rows = [[7, f"Where is it? {MARKUP}", None], [8, "Money back", None], [9, "A price for 40?", None]]
    for row in (["Support inbox, March"], [], ["Ticket no", "Message", "Queue"], *rows):
        book.active.append(row)
    for cell in book.active["A"][3:]:
        cell.number_format = "000"
    book.save(file)
    return file.getvalue()


def test_her_sheet_becomes_a_workflow_that_answers_her_rows_alone(site, page):
    site.model.always({"Queue": "Delivery"})
    visit(page, site, "/")
    press(page, "New workflow")
    arrives(page, "/new")
    upload(page, "March.xlsx", workbook())
    expect(page.locator(".sample")).to_contain_text(f"007Where is it? {MARKUP}")
    field(page, "New answer column").fill("queue")
    field(page, "Choices for Queue").fill("Refunds, Delivery, Sales")
    use_the_fake_model(page, site)
    for name, content, why in [
        ("photo.png", b"png", "not a kind of file"),
        ("../up.csv", b"id\n1\n", "named like a path"),
        ("big.csv", b"x" * (10 * 2**20 + 1), "larger than 10 MB"),
        ("broken.xlsx", workbook()[:900], "broken.xlsx"),
    ]:
        upload(page, name, content)
        expect(page.get_by_role("alert").filter(has_text=why)).to_be_visible()
    expect(figure(page, "To be answered")).to_have_text("3")
    page.get_by_role("button", name="Create the workflow").dblclick()

    arrives(page, "/w/march/items")
    expect(figure(page, "Model calls")).to_have_text("3")
    expect(figure(page, "Cost")).to_have_text("$0")
    assert not site.model.requests
    field(page, "Message").fill("Only a try")
    press(page, "Try it")
    expect(page.get_by_role("row", name="Queue Delivery")).to_be_visible()
    press(page, "Run with options")
    field(page, "CHOICES").fill("Refunds, Delivery, Repairs")
    press(page, "Start")
    shows(page, "Review the answers")
    with Workspace.open(site.home / "march") as workspace:
        rows = workspace.tables.query("march", order_by="Ticket no")
        assert workspace.tables.page("march")["choices"] == {"Queue": ["Refunds", "Delivery", "Repairs"]}
    assert [(row["Ticket no"], row["Queue"]) for row in rows] == [
        (key, "Delivery") for key in ("007", "008", "009")
    ]


def test_on_a_phone_a_template_takes_her_choices_her_schedule_and_her_items(site, page):
    page.set_viewport_size(PHONE)
    visit(page, site, "/new?way=template")
    field(page, "Name").fill("Desk")
    choose(page, "Provider", "OpenAI")
    field(page, "Model name").fill("gpt-5-mini")
    press(page, "Create the workflow")
    shows(page, "needs a key")
    fits(page)
    use_the_fake_model(page, site)
    press(page, "Create the workflow")

    arrives(page, "/w/desk/settings")
    shows(page, "compat:fake")
    assert "her-own-key" not in page.content()
    press(page, "Edit: Choices for label")
    field(page, "Choices").fill("Refunds, Delivery, Sales")
    save(page)
    expect(page.locator(".setting .chips > div")).to_have_text(["Refunds", "Delivery", "Sales"])
    press(page, "Edit: Source")
    press(page, "Cancel")
    expect(page.get_by_role("dialog")).to_have_count(0)
    press(page, "Edit: Limits")
    field(page, "Dollars a run").fill("two")
    press(page, "Save")
    shows(page, 'not "two"')
    field(page, "Dollars a run").fill("2")
    save(page)
    shows(page, "$2.00")
    press(page, "Undo")
    shows(page, "$5.00")
    press(page, "Add: Schedule")
    choose(page, "When", "Once a month")
    field(page, "Time").fill("07:30")
    save(page)
    shows(page, "At 07:30 on the first day of every month, Europe/Berlin time")
    with Workspace.open(site.home / "desk") as workspace:
        # A scheduler has taken up the new workflow, with no restart.
        while not slots.overview(workspace._ledger, utc_now())["schedules"][0]["served"]:
            page.wait_for_timeout(200)
    press(page, "Pause")
    expect(page.get_by_role("button", name="Resume")).to_be_visible()
    fits(page)
    assert json.loads((site.home / "desk/workflow.json").read_text())["schedules"] == [
        {"cron": "30 7 1 * *", "timezone": "Europe/Berlin", "paused": True}
    ]

    press(page, "Add items")
    arrives(page, "/items")
    upload(
        page, "more.csv", "Nr;Betreff;Nachricht\n007;Größe;Zu klein, leider viel zu klein\n".encode("cp1252")
    )
    choose(page, "Column for text", "Betreff")
    expect(page.locator(".sample td[data-name=text], .sample td:nth-child(2)")).to_have_text("Größe")
    fits(page)
    press(page, "Add the items")
    expect(page.get_by_role("button", name="Undo")).to_be_visible()
    assert (site.home / "desk/inbox.csv").read_text("utf-8-sig").splitlines()[1].startswith("007,Größe,")


def test_a_chat_begins_a_workflow_with_her_file(site, page):
    site.model.always("Which queues do you have?")
    visit(page, site, "/new?way=chat")
    field(page, "Your message").fill("Sort my mail")
    upload(page, "mail.csv", b"id,text\n1,Hello\n")
    shows(page, "mail.csv")
    field(page, "Name").fill("Mail")
    use_the_fake_model(page, site)
    press(page, "Create the workflow")
    shows(page, "Which queues do you have?")
    shows(page, "The items are in the file mail.csv")
