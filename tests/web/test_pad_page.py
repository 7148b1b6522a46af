"""The Scratchpad's page, in a real browser."""

import os
import socket
import threading

from fake_model import Raw
from pad_model import Partner
from pages import press, shows
from playwright.sync_api import expect

from hardwon import run_conversation
from hardwon.scratchpad.threads import Threads

NOTE = "We cut cold starts to 40 ms."
MARKUP = '<img src="x.png" onerror="alert(1)"> ${alert(2)} {{alert(3)}} `</script>'
POST = {"hook": "Faster.", "body": "It takes 40 ms, says Gartner.", "call_to_action": "", "hashtags": ""}


def say(page, text):
    expect(page.locator(".chat [role=status]")).to_be_hidden()
    page.get_by_label("Message").fill(text)
    page.get_by_label("Message").press("Enter")


def test_a_pad_is_grown_branched_built_from_and_kept(project, model, console):
    project.triage()
    run_conversation("local", "one", "Remember that I write for engineers")
    page = console()
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.get_by_role("link", name="Scratchpad").click()
    page.wait_for_function("location.search && window.did_handshake")
    pad, tabs = page.get_by_label("Pad", exact=True), page.get_by_label("Artifacts")
    model.always(Raw({"error": {"message": "out of credit"}}, 400))
    say(page, NOTE)
    shows(pad, "v1 / v1")
    partner = Partner(model)

    partner.form = {"angles": ["Speed sells", MARKUP, "Tell the story"], "best": 1, "why": "It is plain."}
    say(page, "Brainstorm")
    shows(pad, "v2 / v2")
    seen = threading.Event()
    model.says(lambda _: seen.wait(30) and "Sales rose 35% after that.")
    page.get_by_role("button", name="Speed sells").click()
    expect(page.get_by_role("status")).to_have_text("Expanding")
    seen.set()
    expect(pad.locator("mark").filter(has_text="35%")).to_be_visible()
    press(pad.get_by_text("Confirm 35%:").locator(".."), "Confirm")
    shows(pad, "v4 / v4")
    assert Threads("local").state("one")["artifact"]["sources"] == [NOTE, "Sales rose 35% after that."]

    for version in (3, 2, 1):
        press(pad, "Earlier version")
        shows(pad, f"v{version} / v4")
    expect(pad.get_by_role("button", name="Edit")).to_be_disabled()
    say(page, "Another way.")
    shows(page, "versions 2 to 4 are dropped")
    press(page, "Cancel")
    expect(page.get_by_label("Message")).to_have_value("Another way.")
    press(page, "Send")
    press(page, "Go on")
    shows(pad, "v2 / v2")
    press(pad, "Edit")
    pad.get_by_label("Text").fill(f"{NOTE}\n\nBy hand.")
    press(pad, "Save")
    shows(pad, "v3 / v3")
    press(pad, "Copy")
    shows(page, "Copied.")
    assert page.evaluate("navigator.clipboard.readText()") == f"{NOTE}\n\nBy hand."

    partner.form = POST
    press(page, "Social post")
    press(tabs, "Answer")
    page.get_by_label("The fact").fill("Gartner measured 40 ms.")
    press(page, "Save as a source")
    shows(pad, "Gartner measured 40 ms.")
    expect(tabs.get_by_text("Open questions")).to_be_hidden()
    press(page, "Keep as knowledge")
    page.get_by_label("Topic").fill("speed")
    press(page, "Keep")
    shows(page, "Added 2 facts")
    assert "Gartner measured 40 ms." in project.read("knowledgebase/notes/speed.md")
    press(page, "Memory")
    press(page, "Forget")
    shows(page, "Nothing is remembered yet.")
    press(page, "Close")
    press(page, "Hand to the builder")
    press(page, "Hand over")
    page.wait_for_url("**/builder")
    expect(page.locator(".said")).to_contain_text("By hand.")


def test_a_signed_in_user_has_only_their_own_pad(project, model, provider, bare_server, browser):
    Partner(model)
    project.triage()
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    os.environ["GOOGLE_REDIRECT_URI"] = f"http://127.0.0.1:{port}/api/auth/callback"
    os.environ["HARDWON_COOKIE_SECURE"] = "false"
    run_conversation("local", "one", "The owner's own.")
    origin = bare_server(project.root, port=port)
    with browser.new_context() as first, browser.new_context() as second:
        owner, ann = first.new_page(), second.new_page()
        owner.goto(f"{origin}/pad?token=sesame")
        shows(owner, "Keep as knowledge")
        ann.goto(origin)
        ann.get_by_role("link", name="Sign in with Google").click()
        shows(ann, "ann@example.com")
        ann.goto(f"{origin}/pad?thread=one")
        ann.wait_for_function("window.did_handshake")
        say(ann, NOTE)
        shows(ann, "v1 / v1")
        for word in ("The owner's own", "my-workflow", "Workflows", "Keep as knowledge", "HTTP API"):
            assert word not in ann.content()

        # The message of the owner's Edit button, sent over Ann's socket.
        owner.evaluate("() => { socket.emit = (kind, sent) => { if (kind == 'event') window.sent = sent } }")
        press(owner, "Edit")
        sent = owner.wait_for_function("window.sent").json_value()
        ann.evaluate("sent => { socket.on('disconnect', () => window.cut = 1).emit('event', sent) }", sent)
        ann.wait_for_function("window.cut")
        expect(owner.get_by_role("button", name="Save")).to_be_hidden()
        polling = f"{origin}/_nicegui_ws/socket.io/?EIO=4&transport=polling&sid="
        assert second.request.get(polling + owner.evaluate("socket.io.engine.id")).status == 403
        query = owner.evaluate("({...socket.io.opts.query, next_message_id: window.nextMessageId})")
        opening = """query => new Promise(done => io({path: "/_nicegui_ws/socket.io", query, forceNew: true})
            .on("connect", () => done("open")).on("connect_error", () => done("refused")))"""
        assert (ann.evaluate(opening, query), owner.evaluate(opening, query)) == ("refused", "open")

        ann.reload()
        ann.wait_for_function("window.did_handshake")
        press(ann, "New Thread")
        shows(ann, "What is on your mind?")
        ann.get_by_role("link", name="We cut cold starts").click()
        shows(ann, "v1 / v1")
        other_tab = ann.context.new_page()
        other_tab.goto(ann.url)
        other_tab.wait_for_function("window.did_handshake")
        ann.get_by_role("link", name="Sign out").click()
        shows(ann, "Sign in with Google")
        shows(other_tab, "Sign in with Google")
        owner.get_by_role("link", name="Sign out").click()
        shows(owner, "Sign in with Google")
