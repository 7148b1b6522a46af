"""The Scratchpad's two promises, in a real browser: her words are kept, and her facts are true to the pad."""

import threading

from fake_model import Raw
from pad_model import PLAN, Partner
from pages import press
from playwright.sync_api import expect

from hardwon.scratchpad.threads import Threads

PRICE, TEAM = "The Pro plan costs $12 a seat.", "The team is really very good."
SELECT = """([sheet, words]) => {
    const text = sheet.firstChild, start = text.data.indexOf(words);
    getSelection().setBaseAndExtent(text, start, text, start + words.length);
}"""


def say(page, text):
    page.get_by_label("Message").fill(text)
    page.get_by_label("Message").press("Enter")


def opened(console, *bodies):
    own = Threads("local")
    for body in bodies:
        own.edit("one", body, was=own.state("one")["artifact"]["body"])
    page = console()
    page.visit("/pad?thread=one")
    return page, page.get_by_label("Pad", exact=True), page.locator(".sheet")


def test_claims_follow_their_place_into_the_knowledge(project, model, console):
    project.triage()
    partner = Partner(model)
    page, pad, sheet = opened(console, PRICE)
    partner.text = "Revenue grew 20%. Refunds rose 20%. Churn fell by 15%."
    say(page, "Expand this")
    expect(sheet.locator("mark")).to_have_count(3)
    press(pad.get_by_text("\u201cRevenue grew").locator(".."), "Confirm")
    expect(sheet.locator("mark")).to_have_count(2)
    press(pad.get_by_text("Confirm 15%").locator(".."), "Answer")
    page.get_by_label("The fact").fill("It fell by 8%")
    press(page, "Save as a source")
    expect(sheet).to_contain_text("Revenue grew 20%. Refunds rose 20%. [TK: confirm 20%] Churn fell by 8%.")
    press(pad, "Edit")
    pad.get_by_label("Text").fill(pad.get_by_label("Text").input_value().replace("$12", "$15"))
    pad.get_by_role("button", name="Save").dblclick()
    expect(pad).to_contain_text("v5 / v5")
    press(page, "Keep as knowledge")
    page.get_by_label("Topic").fill("pricing")
    press(page, "Keep")
    expect(page.locator(".q-notification")).to_contain_text(["Added 3 facts"])
    note = project.read("knowledgebase/notes/pricing.md")
    assert "$15" in note and not any(word in note for word in ("$12", "15%", "Refunds"))


def test_nothing_that_she_types_is_lost(project, model, console):
    project.triage()
    model.always(Raw({"error": {"message": "down"}}, 401))
    page, pad, sheet = opened(console, TEAM)
    notes = ["3*4*5 and __init__", "Send the draft out for review"]
    page.get_by_label("Message").press_sequentially("\n".join([*notes, "half a thought"]))
    expect(pad).to_contain_text("v3 / v3")
    assert sheet.text_content() == "\n\n".join([TEAM, *notes])

    press(pad, "Edit")
    mine = "\n\n".join(["The team is really very quick.", *notes])
    pad.get_by_label("Text").fill(mine)
    press(page, "New Thread")
    expect(page.get_by_text("What is on your mind?")).to_be_visible()
    page.visit("/pad?thread=one")
    expect(page.get_by_label("Message")).to_have_value("half a thought")
    expect(pad.get_by_label("Text")).to_have_value(mine)

    partner, saved = Partner(model), threading.Event()
    partner.text = "The team is good."
    model.says(lambda _: saved.wait(30) and PLAN)
    say(page, "Tighten the first paragraph")
    expect(page.locator(".chat [role=status]")).to_contain_text("Reading")
    press(pad, "Save")
    saved.set()
    expect(sheet).to_contain_text("The team is really very quick.\nThe team is good.")
    press(pad.get_by_label("Collision"), "Keep mine")
    expect(pad.get_by_label("Collision")).to_be_hidden()
    assert sheet.text_content() == mine


def test_a_turn_acts_on_her_selection_and_her_version_even_after_a_reload(project, model, console):
    project.triage()
    first = f"We ship. {TEAM} Sales are up."
    page, pad, sheet = opened(console, first, f"{first}\n\nA later note.")
    Partner(model).form = {"hook": "Gartner says so.", "body": "", "call_to_action": "", "hashtags": ""}
    press(page, "Social post")
    tabs = page.get_by_label("Artifacts")
    expect(tabs.locator("mark")).to_have_text("[TK: confirm Gartner]")
    model.always(Raw({"error": {"message": "out of credit"}}, 400))
    press(pad, "Earlier version")
    expect(pad).to_contain_text("v1 / v2")
    page.evaluate(SELECT, [sheet.element_handle(), TEAM])
    press(pad.get_by_label("Selection", exact=True), "Tighten")
    press(page, "Go on")
    expect(page.get_by_text("out of credit")).to_be_visible()
    Partner(model).text = "The team is good."
    page.visit("/pad?thread=one")
    press(page, "Send again")
    press(page, "Go on")
    expect(sheet).to_have_text("We ship. The team is good. Sales are up.")
    expect(tabs).to_contain_text("Built from a version that has been dropped")
