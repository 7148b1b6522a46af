"""What a step with no tools is handed for each item, with the real embedder."""

import itertools
import json
import re

import pytest
from fake_model import item_of

from hardwon.errors import HardwonError
from hardwon.memory import as_needed

NOTES = "knowledgebase/notes"
READING = {"tools": [], "knowledgebase_access": "read"}
FIRSTS = "Tarnwick Olmira Brevanto Kessmark Nordic Baltic Harlow Quenby Vexley Dunmore"
TRADES = "Steel Rubber Brakes Lights Paper Glass"
FIRMS = [" ".join(name) for name in itertools.product(FIRSTS.split(), TRADES.split())]
GUIDE = "learnings/_global/references/desk.md"
SECTIONS = f"""{as_needed.HEADER}# Desk

## General
Be brief.

## Refunds
Money goes back to the card that paid, within five days.

Never promise a date.

## Passwords
Send the reset link, and have the customer sign in with it.

## Parcels
Look up the tracking number with the courier when a delivery is late.
"""


def triage(project, *texts, config=READING, **step):
    project.triage(config=config, **step)
    project.write("inbox.csv", "id,text\n" + "".join(f'{n},"{text}"\n' for n, text in enumerate(texts)))


def messages(project, item="0"):
    return [one["content"] for one in project.workspace.prompt("work", item=item)["messages"]]


@pytest.fixture
def firms(project):
    for number, firm in enumerate(FIRMS):
        path = f"{NOTES}/{firm.lower().replace(' ', '-')}.md"
        project.write(path, f"# {firm}\n\n- {firm} is paid within {number + 10} days.\n")


def test_item_gets_the_notes_that_it_names_after_the_fixed_part_and_the_run_records_them(
    project, model, firms
):
    filler = "We met on the stairs, and it rained. " * 100
    triage(project, "Invoice from nordic steel", f"{filler} Baltic Glass and Quenby Paper wrote.", "Hello!")
    model.always({"label": "a"})
    run = project.run()
    sent = {item_of(request)["id"]: request["messages"] for request in model.requests}
    named = {key: re.findall(r"- (\w+ \w+) is paid", turns[1]["content"]) for key, turns in sent.items()}
    assert "Nordic Steel" in named["0"] and {"Baltic Glass", "Quenby Paper"} <= {*named["1"]}
    assert len(named["0"]) <= 2 and len(named["1"]) <= 3 and named["2"] == []
    assert len({turns[0]["content"] for turns in sent.values()}) == 1
    handed = {one["path"]: one["delivery"] for one in run["steps"][0]["handed"]}
    assert handed[f"{NOTES}/nordic-steel.md"] == "found"


@pytest.mark.parametrize(
    ("settings", "access"), [({}, "none"), ({}, "write"), ({"use_knowledgebase": False}, "read")]
)
def test_no_access_means_no_delivery(project, settings, access):
    project.write("workflow.json", settings)
    project.write(f"{NOTES}/acme.md", "- Acme pays late.\n")
    triage(project, "Acme", config={"tools": [], "knowledgebase_access": access})
    assert "pays late" not in str(messages(project))


def test_few_notes_are_all_handed_and_an_edit_is_seen_at_once(project):
    triage(project, "Hello")
    for fact in ("Acme pays late.", "Acme pays soon."):
        project.write(f"{NOTES}/acme.md", f"- {fact}\n")
        assert fact in messages(project)[0]


def test_note_is_found_by_its_meaning_and_a_long_one_is_handed_by_the_row(project, firms):
    project.write(f"{NOTES}/returns.md", "- Damaged goods are refunded in full.\n")
    rows = "".join(f"| ZX{1000 + n} | {n} euros |\n" for n in range(60))
    project.write(f"{NOTES}/list.md", f"| Part | Cost |\n|---|---|\n{rows}")
    triage(project, "The vase came broken, I want my money back", "How much is ZX1042?")
    assert "refunded in full" in messages(project)[1]
    request = messages(project, "1")[1]
    assert "| Part | Cost |" in request and "| ZX1042 | 42 euros |" in request and request.count("euros") <= 2


def test_notes_stay_within_the_budget_and_say_what_did_not_fit(project):
    project.write(
        f"{NOTES}/acme.md", "".join(f"- Order {n} was late. {'So it goes. ' * 15}\n" for n in range(40))
    )
    project.write(f"{NOTES}/bolt.md", "- It is in Bern.\n")
    triage(project, "Acme and Bolt")
    request = messages(project)[1]
    assert len(request) < 4600 and "more facts did not fit" in request and "Bern" in request


def test_lesson_is_handed_to_the_item_that_needs_it_and_another_steps_guide_is_not(project):
    project.workspace.learnings.add("scans", "Rotate a scanned invoice before you read it.")
    project.write(GUIDE, "Always reject a scanned invoice.")
    triage(project, "A scanned invoice", "Good morning", config={"tools": []})
    steps = json.loads(project.read("planning/plan.json"))["steps"]
    project.write(
        "planning/plan.json", {"steps": [*steps, {"id": "b", "description": f"## Guides\n{GUIDE}"}]}
    )
    assert "Rotate" in messages(project)[1] and "reject" not in str(messages(project))
    assert "Rotate" not in str(messages(project, "1"))


def test_student_leaves_an_item_with_notes_to_the_model(project, model, firms, monkeypatch):
    from hardwon.student.decision import Decision

    sure = Decision("agreement", {"label": "b"})
    monkeypatch.setattr("hardwon.student.student.Student.decide", lambda *_, **__: sure)
    precedents = {"table": "rows", "match": ["text"], "answer": ["label"], "reuse": True}
    triage(project, "From Nordic Steel", "Hello!", precedents=precedents)
    model.always({"label": "a"})
    project.run()
    assert {row["id"]: row["label"] for row in project.rows()} == {"0": "a", "1": "b"}


def guided(project, *texts, **step):
    project.write(GUIDE, SECTIONS)
    triage(project, *texts, description=f"## Goal\nReply.\n\n## Guides\n- {GUIDE}\n", **step)


def test_section_goes_to_the_item_that_needs_it_and_its_rules_to_all(project):
    guided(project, "I cannot log in to my account", config={"tools": []})
    system, request = messages(project)
    assert "Be brief." in system and "### Refunds\nNever promise a date." in system
    assert "reset link" in request and "reset link" not in system
    assert "five days" not in system + request and "courier" not in system + request


def test_each_turn_brings_its_own_sections_once(project):
    phases = ["Check the password.", "Now see to the late parcel.", "Check the password again."]
    turns = [{"id": f"p{n}", "message": text} for n, text in enumerate(phases)]
    guided(project, "Hello", config={"tools": []}, items=turns)
    _, first, second, third = messages(project)
    assert ("reset link" in first, "courier" in first, "courier" in second) == (True, False, True)
    assert third == phases[2]


@pytest.mark.parametrize(
    ("text", "tools", "has_embedder"),
    [
        ("로그인이 안 됩니다", [], True),
        ("Ich kann mich seit gestern nicht mehr bei meinem Konto anmelden", [], True),
        ("I cannot log in", ["db_query"], True),
        ("I cannot log in", [], False),
    ],
)
def test_in_doubt_the_whole_guide_is_sent(project, monkeypatch, text, tools, has_embedder):
    def fail(*_):
        raise HardwonError("No embedder.")

    if not has_embedder:
        monkeypatch.setattr("hardwon.search.embedder.load", fail)
    guided(project, text, config={"tools": tools})
    assert all(words in str(messages(project)) for words in ("five days", "reset link", "courier"))


@pytest.mark.parametrize(
    ("section", "always"),
    [
        ("If it is late:\n- Call.\n- Never wait.", "If it is late:\n- Never wait."),
        ("Never do these:\n- Call.\n- Wait.\n\nSmile.", "Never do these:\n- Call.\n- Wait."),
        ("Don't call.\n\nUnless it burns.\n\nSmile.", "Don't call.\nUnless it burns."),
        ("- In May\n  - Call.\n  - You must ask.\n- In June", "- In May\n  - You must ask."),
        ("Always run:\n```\nls\n```\nSmile.", "Always run:\n```\nls\n```"),
        ("Try it.\n```\n# never mind\n```", ""),
        ("| A | B |\n|-|-|\n| x | never |\n| y | z |", "| A | B |\n|-|-|\n| x | never |"),
        ("절대 삭제하지 마세요.", "절대 삭제하지 마세요."),
    ],
)
def test_rule_is_always_sent_with_what_it_leans_on(section, always):
    found = as_needed.sections(
        f"## Calls\n{section}\n\n## Other\nThis is the rest of the text, for you to use."
    )
    assert found[0].always == always
