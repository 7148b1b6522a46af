"""What an owner does in the console, in a real browser."""

import json
import threading

from fake_model import call, item_of, results
from pages import button, click_twice, press, rows_of, shows
from playwright.sync_api import expect
from reviews import Cast, finding, review

from hardwon.web.console.line_changes import pieces_of

REPORT = "## Labels\n\n```widget:stat\nsource: db/rows.json\nfilter: label=b\ntitle: Labelled b\n```\n"
REPORT += "\n```widget:table\nsource: db/rows.json\n```\n"
DESKTOP, PHONE = {"width": 1280, "height": 900}, {"width": 360, "height": 740}
MARKUP = '<img src="http://127.0.0.1:9/x.png" onerror="alert(1)"> ${alert(2)} {{alert(3)}} `</script>'
WATCH_FOR_A_MOVE = """() => {
  const [first, second] = [...document.querySelectorAll(".card:has(textarea)")];
  new MutationObserver((_, observer) => {
    if (first.isConnected) return;
    window.wasInert = getComputedStyle(second.querySelector("button")).pointerEvents === "none";
    observer.disconnect();
  }).observe(document.body, { subtree: true, childList: true });
}"""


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


def test_access_is_kept_as_a_draft_merged_with_another_tab_and_undone(project, console):
    def choose(name, option):
        page.get_by_role("combobox", name=name).click()
        page.get_by_role("option", name=option, exact=True).click()

    def saved_elsewhere(**config):
        steps = project.workspace.steps
        steps.save("work", config, version=steps.view("work")["version"])

    def stored():
        return json.loads(project.read("planning/step_config.json"))["steps"][0]["agent_configs"]

    project.triage(config={})
    page = console()
    page.visit("steps")
    contribution = page.get_by_label("What it should contribute to the notes")
    expect(contribution).to_be_hidden()
    choose("Notes", "Read and write")
    contribution.fill("Who buys what.")
    expect(page.locator("dt:has-text('A curator writes') + dd")).to_have_text("notes")
    page.set_viewport_size(PHONE)
    page.reload()
    expect(contribution).to_be_visible()
    expect(contribution).to_have_value("Who buys what.")
    page.wait_for_function(
        "[...document.querySelectorAll('dt')].some(term => term.innerText === 'Reads the stores'"
        " && (term.firstElementChild ?? term).offsetHeight < 30)"
    )
    saved_elsewhere(learnings_access="none")
    click_twice(button(page, "Save").first)
    shows(page, "Saved.")
    mine = {"knowledgebase_access": "read-write", "knowledgebase_contribution": "Who buys what."}
    assert stored() == mine | {"learnings_access": "none"}
    expect(page.locator(".q-notification.bg-negative")).to_have_count(0)

    contribution.fill("")
    saved_elsewhere(knowledgebase_contribution="Theirs.")
    press(page, "Save")
    shows(page, '"Theirs."')
    press(page, "Save mine over theirs")
    expect(page.locator(".q-notification").get_by_text("It will write no notes")).not_to_contain_text("_")
    assert not stored().get("knowledgebase_contribution")

    page.visit("history")
    page.get_by_role("link", name='Set "What it should contribute').first.click()
    expect(page.locator(".removed").filter(has_text="Theirs.")).to_be_visible()
    click_twice(button(page, "Undo").first, pause=300)
    shows(page, "Undo change")
    page.visit("history")
    expect(page.locator("tr").filter(has_text="undone")).to_have_count(1)
    assert stored()["knowledgebase_contribution"] == "Theirs."


def test_a_decision_and_a_question_are_answered(project, model, console):
    cast = Cast(project, model)
    cast.reviews["drift"] = review(finding("It is vague.", kind="rule", text="Never guess."))
    cast.passes("--reviewer", "plan_drift")
    page = console()
    page.visit("pulse")
    expect(page.locator(".added").filter(has_text="Never guess.")).to_be_visible()
    press(page, "Apply it")
    shows(page, "Applied the approved diff")
    assert "Never guess." in cast.description()

    project.plan({"id": "ask", "type": "human_input", "question": "Which day?"})
    run = project.run(code=3)
    page.visit("inbox")
    press(page, "Answer")
    shows(page, "Type an answer first.")
    page.get_by_label("Your answer").fill("Friday")
    page.visit("inbox")
    press(page, "Answer")
    shows(page, "Nothing is waiting")
    page.visit(f"runs/show?run={run['run_id']}")
    shows(page, "completed")
    assert project.workspace.inspect(run["run_id"], "ask")["output"] == "Friday"


def test_one_gesture_answers_the_call_that_was_seen_and_an_edit_outlasts_a_redraw(project, model, console):
    def reply(request):
        writing = call("write_file", path=f"out/{item_of(request)['id']}.txt", content="Dear all")
        return {"label": "a"} if results(request) else writing

    def waiting():
        return {one["item"]: one["id"] for one in project.workspace.inbox()}

    model.always(reply)
    config = {"approve": ["write_file"], "write_paths": ["out"]}
    project.triage(count=6, for_each={"concurrency": 1}, config=config)
    project.run(code=3)
    page = console()
    page.visit("inbox")
    letters = page.get_by_label("content")
    for size, name, pause, left in ((DESKTOP, "Approve", 150, 5), (PHONE, "Reject", 300, 4)):
        page.set_viewport_size(size)
        click_twice(button(page, name).first, pause)
        expect(letters).to_have_count(left)

    letters.last.fill("")
    page.keyboard.type("Dear")
    # The next card slides under the pointer, and for a moment takes no click.
    page.evaluate(WATCH_FOR_A_MOVE)
    project.workspace.respond(waiting()["003"], "reject")
    expect(letters).to_have_count(3)
    page.keyboard.type(" Sir")
    assert page.evaluate("window.wasInert")
    assert list(waiting()) == ["004", "005", "006"]
    press(page, "Approve all")
    shows(page, "You have edited a call")
    press(page, "Close")
    page.reload()
    expect(letters.last).to_have_value("Dear Sir")
    page.get_by_role("button", name="Approve", exact=True).last.click()
    expect(letters).to_have_count(2)
    press(page, "Reject all")
    page.get_by_role("dialog").get_by_role("button", name="Reject").click()
    shows(page, "Nothing is waiting")
    page.visit("runs")
    shows(page, "completed")
    written = {file.stem: file.read_text() for file in project.root.glob("out/*")}
    assert written == {"001": "Dear all", "006": "Dear Sir"}


def test_a_run_shows_on_every_page_and_is_cancelled_and_resumed(project, model, console):
    release = threading.Event()

    def reply(request):
        assert item_of(request)["id"] == "001" or release.wait(120)
        return {"label": "a"}

    model.always(reply)
    project.triage()
    page = console()
    page.visit("runs")
    click_twice(button(page, "Run").first)
    done = page.locator(".figures .card").filter(has_text="Items done")
    expect(done).to_contain_text("1 of 3")
    page.visit("/pad")
    expect(page.get_by_role("link", name="A run is live")).to_contain_text("1 of 3 items")
    page.set_viewport_size(PHONE)
    page.visit("runs")
    press(page, "Run")
    shows(page, "A run is live already.")
    press(page, "Cancel")
    page.get_by_role("link", name="A run is live").click()
    page.wait_for_url("**/runs/show*")
    press(page, "Cancel")
    expect(page.get_by_text("A run is live")).to_be_hidden()
    expect(done).to_contain_text("1 of 3")
    expect(page.locator(".page progress")).to_have_attribute("max", "3")
    press(page, "Resume")
    expect(page.locator("td .status")).to_have_text("running")
    release.set()
    page.get_by_role("link", name="Review the answers").wait_for()
    assert (len(project.rows()), len(project.workspace.runs())) == (3, 1)

    page.visit("history")
    page.get_by_role("link", name="Run 20").click()
    expect(page.locator("tr").filter(has_text="rows: 00")).to_have_count(3)
    page.get_by_label("Search").fill("002")
    page.keyboard.press("Enter")
    expect(page.locator("tr").filter(has_text="rows: 00")).to_contain_text(["rows: 002"])


def test_a_note_keeps_its_draft_merges_and_is_deleted_only_on_purpose(project, console):
    path, notes = "knowledgebase/notes/acme.md", project.workspace.notes
    notes.add("acme", "Acme buys in spring.")
    page = console()
    page.visit(f"knowledge?path={path}")
    text = page.get_by_label("Text")
    press(page, "Edit")
    expect(text).to_have_value("# acme\n\n- Acme buys in spring.\n")
    text.fill("# acme\n")
    press(page, "Save")
    shows(page, "There is no text to save.")
    text.fill("# acme\n\n- Acme buys in autumn.\n")
    notes.add("acme", "Acme is in Oslo.")
    with page.expect_navigation(timeout=60_000):
        page.restart()
    shows(page, "You have not saved this yet.")
    click_twice(button(page, "Save").first)
    shows(page, "Saved, together with")
    assert project.read(path) == "# acme\n\n- Acme buys in autumn.\n- Acme is in Oslo.\n"
    expect(text).to_be_hidden()
    expect(page.locator(".q-notification.bg-negative")).to_have_count(0)

    page.set_viewport_size(PHONE)
    press(page, "Edit")
    text.fill("# acme\n\n- Acme buys in autumn.\n- Acme is in Bergen.\n")
    project.write(path, project.read(path).replace("Oslo", "Rome"))
    press(page, "Save")
    expect(page.locator(".added")).to_contain_text("Rome")
    press(page, "Save mine over theirs")
    page.get_by_text("Who wrote each line").click()
    expect(page.get_by_role("row").filter(has_text="Bergen")).to_contain_text("owner")
    press(page, "Delete")
    press(page, "Delete it")
    shows(page, "This was deleted")
    press(page, "Restore it")
    shows(page, "Bergen")
    for _ in range(2):
        page.visit("knowledge")
        press(page, "Add")
        page.get_by_label("Topic").press_sequentially("b")
    expect(page.get_by_label("Topic")).to_have_value("bb")


def test_the_builder_keeps_a_message_and_shows_what_became_of_each_proposal(project, model, console):
    def proposes(objective):
        return call("update_soul", objective=objective, success_criteria="- It is done.", reason="Asked")

    model.says(proposes("Count the mail."), "Proposed.")
    project.workspace.builder.say("Set a goal")
    model.says(call("note_add", topic="acme", text="Acme is in Oslo."), proposes("Sort the mail."), "Done.")
    page = console()
    page.visit("builder")
    states = page.locator(".action .status")
    page.get_by_label("Message").fill("Note Acme, and set the goal")
    page.set_viewport_size(PHONE)
    page.visit("builder")
    page.get_by_label("Message").press("Enter")
    shows(page, "Done.")
    expect(states).to_have_text(["waiting", "applied", "waiting"])
    page.get_by_role("button", name="Apply", exact=True).last.click()
    expect(states).to_have_text(["outdated", "applied", "applied"])
    assert "Sort the mail." in project.read("soul/soul.md")
    expect(page.get_by_role("button", name="Apply", exact=True)).to_have_count(0)
    press(page, "Decline")
    expect(states.first).to_have_text("declined")
    press(page, "Undo this turn")
    expect(states).to_have_text(["declined", "undone", "undone"])
    assert not (project.root / "soul/soul.md").exists() and not project.workspace.notes.list()
    assert "(undone)" in project.cli("build", "--history").out
    page.visit("builder")
    expect(page.get_by_label("Message")).to_have_value("")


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


def test_dialogs_take_clicks_on_a_phone(project, model, console):
    model.always({"label": "a"})
    project.triage()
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


def test_a_long_line_of_a_diff_shows_the_words_that_differ():
    same = "Many words that stay as they are. " * 20
    _, removed, added = pieces_of(["@@", f"-{same}Send 20 euros. {same}", f"+{same}Send 200 euros. {same}"])
    assert [[text for text, differs in line if differs] for line in (removed, added)] == [["20"], ["200"]]
    assert sum(len(text) for text, _ in added) < 250
