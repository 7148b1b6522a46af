"""What an owner does in the console, in a real browser."""

import json
import threading

from fake_model import call, item_of, results
from playwright.sync_api import expect
from reviews import Cast, finding, review

REPORT = "## Labels\n\n```widget:stat\nsource: db/rows.json\nfilter: label=b\ntitle: Labelled b\n```\n"
REPORT += "\n```widget:table\nsource: db/rows.json\n```\n"
MARKUP = '<img src="http://127.0.0.1:9/x.png" onerror="alert(1)"> ${alert(2)} {{alert(3)}} `</script>'


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def shows(page, text):
    expect(page.get_by_text(text).first).to_be_visible()


def rows_of(page):
    return page.locator(".grid tr:has(td)")


def test_a_correction_reaches_the_next_run_and_the_open_report(project, model, console):
    model.always({"label": "a"})
    precedents = {"table": "rows", "match": "text", "answer": ["label"]}
    project.triage(for_each={"fields": ["text"]}, precedents=precedents)
    project.write("reports/report_plan.md", REPORT)
    page = console()
    shows(page, "No report yet")
    press(page, "Run")
    page.get_by_role("link", name="Review the answers").click()
    rows_of(page).filter(has_text="message 2").get_by_label("label").select_option("b")
    expect(rows_of(page).filter(has_text="message 2")).to_contain_text("confirmed")
    assert project.rows(where={"id": "002"}, explain=True)[0]["_pinned"] == ["label"]

    report = page.context.new_page()
    report.goto(page.url.partition("/tables")[0])
    figure = report.locator(".hw-report").get_by_text("Labelled b").locator("..")
    expect(figure).to_contain_text("1")
    project.write("inbox.csv", "id,text\n004,message 2\n")
    page.visit("runs")
    press(page, "Run")
    expect(figure).to_contain_text("2")
    shows(report, "004")
    assert len(model.requests) == 3
    page.get_by_role("link", name="work", exact=True).click()
    shows(page, "from the rows 002")


def test_rows_are_reviewed_by_keyboard_and_a_changed_row_is_not_confirmed(project, model, console):
    model.always({"label": "a"})
    project.triage(count=4)
    project.run()
    page = console()
    page.visit("tables")
    expect(page.locator(".grid")).to_be_focused()
    for key in ("Enter", "2", "ArrowLeft", "e"):
        page.keyboard.press(key)
    page.get_by_role("textbox", name="text").fill("reworded")
    page.keyboard.press("Enter")
    shows(page, "reworded")
    told = [(row["text"], row["label"], row["_pinned"]) for row in project.rows(explain=True)]
    assert told[:3] == [
        ("message 1", "a", ["label"]),
        ("message 2", "b", ["label"]),
        ("reworded", "a", ["text"]),
    ]
    page.keyboard.press("u")
    shows(page, "message 3")

    project.workspace.tables.upsert("rows", [{"id": "004", "text": "changed meanwhile"}])
    rows_of(page).last.get_by_role("button", name="Confirm").click()
    shows(page, "has changed since you saw it")
    shows(page, "changed meanwhile")
    assert "label" not in project.rows(explain=True)[3]["_pinned"]
    page.get_by_label("Filter").fill("label=b")
    page.keyboard.press("Enter")
    expect(rows_of(page)).to_have_count(1)


def test_access_is_previewed_saved_and_undone(project, console):
    project.triage(config={})
    page = console()
    page.visit("steps")
    contribution = page.get_by_label("What it should contribute to the notes")
    expect(contribution).to_be_hidden()
    page.get_by_role("combobox", name="Notes").click()
    page.get_by_role("option", name="Read and write").click()
    contribution.fill("Who buys what.")
    expect(page.get_by_role("row").filter(has_text="A curator writes")).to_contain_text("knowledgebase")
    assert "knowledgebase_access" not in project.read("planning/step_config.json")
    press(page, "Save")
    shows(page, "Saved.")
    assert json.loads(project.read("planning/step_config.json"))["steps"][0]["agent_configs"] == {
        "knowledgebase_access": "read-write",
        "knowledgebase_contribution": "Who buys what.",
    }
    page.visit("history")
    page.get_by_role("link", name="Set knowledgebase_access").click()
    expect(page.locator(".added").filter(has_text="Who buys what.")).to_be_visible()
    press(page, "Undo")
    shows(page, "Undo change")
    assert "knowledgebase_access" not in project.read("planning/step_config.json")


def test_a_decision_and_a_question_are_answered(project, model, console):
    cast = Cast(project, model)
    cast.reviews["drift"] = review(finding("It is vague.", kind="rule", text="Never guess."))
    cast.passes("--reviewer", "plan_drift")
    page = console()
    page.visit("pulse")
    expect(page.locator(".added").filter(has_text="Never guess.")).to_be_visible()
    press(page, "Approve")
    shows(page, "Applied the approved diff")
    assert "Never guess." in cast.description()

    project.plan({"id": "ask", "type": "human_input", "question": "Which day?"})
    run = project.run(code=3)
    page.visit("inbox")
    page.get_by_label("Your answer").fill("Friday")
    press(page, "Answer")
    shows(page, "Nothing is waiting")
    page.visit(f"runs/show?run={run['run_id']}")
    shows(page, "completed")
    assert project.workspace.inspect(run["run_id"], "ask")["output"] == "Friday"


def test_a_call_is_edited_and_approved(project, model, console):
    writing = call("write_file", path="out/letter.txt", content="Dear all")
    model.always(lambda request: {"label": "a"} if results(request) else writing)
    project.triage(count=1, config={"approve": ["write_file"], "write_paths": ["out"]})
    run = project.run(code=3)
    page = console()
    page.visit("inbox")
    expect(page.get_by_label("content")).to_have_value("Dear all")
    page.get_by_label("content").fill("Dear Sir")
    press(page, "Approve")
    shows(page, "Nothing is waiting")
    page.visit(f"runs/show?run={run['run_id']}")
    shows(page, "completed")
    assert project.read("out/letter.txt") == "Dear Sir"


def test_a_run_is_followed_cancelled_and_resumed(project, model, console):
    release = threading.Event()

    def reply(request):
        assert item_of(request)["id"] == "001" or release.wait(120)
        return {"label": "a"}

    model.always(reply)
    project.triage()
    page = console()
    page.visit("runs")
    press(page, "Run")
    expect(page.locator(".figures .card").filter(has_text="Model calls")).to_contain_text("2")
    press(page, "Cancel")
    shows(page, "cancelled")
    release.set()
    press(page, "Resume")
    page.get_by_role("link", name="Review the answers").wait_for()
    assert len(project.rows()) == 3


def test_a_stale_save_keeps_both_texts(project, console):
    project.workspace.notes.add("acme", "Acme buys in spring.")
    page = console()
    page.visit("knowledge")
    page.get_by_role("link", name="acme").click()
    shows(page, "Acme buys in spring.")
    page.wait_for_function("window.did_handshake")
    press(page, "Edit")
    expect(page.get_by_label("Text")).to_have_value("# acme\n\n- Acme buys in spring.\n")
    page.get_by_label("Text").fill("# acme\n\n- Acme buys in autumn.\n")
    project.workspace.notes.add("acme", "Acme is in Oslo.")
    press(page, "Save")
    shows(page, "has changed since you opened it")
    assert "autumn" not in project.read("knowledgebase/notes/acme.md")
    page.get_by_label("Text").fill("# acme\n\n- Acme buys in autumn.\n- Acme is in Oslo.\n")
    press(page, "I have merged them")
    press(page, "Save")
    page.get_by_text("Who wrote each line").click()
    expect(page.get_by_role("row").filter(has_text="autumn")).to_contain_text("owner")


def test_the_builder_waits_for_a_yes_on_the_soul_and_a_turn_is_undone(project, model, console):
    soul = {"objective": "Sort the mail.", "success_criteria": "- It is sorted.", "reason": "Asked"}
    model.says(call("note_add", topic="acme", text="Acme is in Oslo."), call("update_soul", **soul), "Done.")
    page = console()
    page.visit("builder")
    page.get_by_label("Message").fill("Note Acme, and set the goal")
    page.keyboard.press("Enter")
    shows(page, "Done.")
    assert not (project.root / "soul/soul.md").exists()
    press(page, "Apply")
    shows(page, "Answered.")
    assert "Sort the mail." in project.read("soul/soul.md")
    press(page, "Undo this turn")
    shows(page, "Undone.")
    assert not (project.root / "soul/soul.md").exists() and not project.workspace.notes.list()


def test_markup_stays_text_on_every_page(project, model, console):
    model.always({"label": "a", ":key": MARKUP})
    project.triage(count=1, description=f"![x](http://127.0.0.1:9/y.png) {MARKUP.replace('{{', '')}")
    project.write("inbox.csv", 'id,text\n"<b>1","' + MARKUP.replace('"', '""') + '"\n')
    project.write("reports/report_plan.md", REPORT)
    run = project.run()["run_id"]
    change = project.workspace.notes.add("acme", f"![x](http://127.0.0.1:9/z.png) {MARKUP}", reason=MARKUP)
    routes = {'<img src=x onerror="alert(4)">"]': "ask"}
    project.plan(
        {
            "id": "ask",
            "type": "human_input",
            "question": MARKUP.replace("{{", ""),
            "description": MARKUP[:60],
        },
        {"id": "route", "type": "routing", "source": "ask", "routes": routes, "default": "end"},
    )
    project.run(code=3)
    page = console()
    for path in (
        *("", "tables", "steps", "inbox", "history", f"history/show?change={change['change']}"),
        *(f"runs/step?run={run}&step=work", "knowledge?path=knowledgebase/notes/acme.md"),
        "tables?table=<img src=x onerror=alert(5)>",
    ):
        page.visit(path)
        expect(page.locator(".page"), path).to_contain_text("<img src=")
        assert not page.locator("img").count()
    page.visit("steps")
    expect(page.locator(".graph")).to_contain_text('<img src=x onerror="alert(4)">"]')
    page.visit("/docs")
    shows(page, "POST /api/workflow/knowledgebase/update")


def test_dialogs_take_clicks_on_a_phone_and_next_skips_no_row(project, model, console):
    model.always({"label": "a"})
    project.triage(count=52)
    project.tables(others={}, rows={})
    page = console()
    page.set_viewport_size({"width": 360, "height": 320})
    press(page, "Run with options")
    page.get_by_label("Model").fill("nowhere:none")
    press(page, "Start")
    shows(page, "nowhere")
    expect(page.get_by_label("Model")).to_have_value("nowhere:none")
    page.get_by_label("Model").fill("")
    press(page, "Close")
    press(page, "Start")
    page.get_by_role("link", name="Review the answers").click()
    expect(page.locator(".grid")).to_be_focused()
    page.wait_for_function("window.did_handshake")
    button = rows_of(page).first.get_by_role("button", name="Confirm").bounding_box()
    assert button["x"] + button["width"] <= 360
    page.get_by_label("Filter").fill("label = a")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="id", exact=True).click()
    expect(page.locator("th[aria-sort=ascending]")).to_be_visible()
    rows_of(page).first.get_by_label("label").select_option("b")
    press(page, "Next")
    expect(rows_of(page)).to_contain_text(["051", "052"])
