"""The check for claims, what counts as the user's word, and the evaluation that measures both."""

import json
import os
from pathlib import Path

import pytest
from pad_model import Partner
from pydantic_ai.messages import ModelResponse, TextPart

from hardwon import HardwonError, run_conversation
from hardwon.models import client
from hardwon.scratchpad.claims import unsupported
from hardwon.scratchpad.threads import Threads
from hardwon.scratchpad.writer import prompt_version

INVENTED = "Sales rose 35% at Acme."
QUESTION = f"Confirm 35%, Acme: \u201c{INVENTED}\u201d"


@pytest.mark.parametrize(
    ("given", "text", "expected"),
    [
        ("40 customers", "It grew 40%.", ["40%"]),
        ("Student fines rose 8%.", "Evening fines rose 8%. Fines are up 8%. It is 8%.", ["8%"]),
        ("40 customers", "We have 40 engineers.", ["40 engineers"]),
        ("1,000 users", "A thousand users. 1k users. One thousand. 100 users.", ["100 users"]),
        ("250", "Two hundred and fifty.", []),
        ("from 400 to 40 ms", "It was 0.4 seconds.", []),
        ("it is not 35%", "It is 35%.", ["35%"]),
        ("2026-03-05 at 15:00", "March 5th, 2026, 3 pm. Then 6 March.", ["6 March"]),
        ("we may launch", "We launch in May.", ["May"]),
        ("Sarah Lee, Wei Chen", "Sarah Chen leads.", ["Sarah Chen"]),
        ("", "Google is in. Google it. Mark each bag. Slack uses it. Speed is key.", ["Google", "Slack"]),
        ("", "#toollibrary #ShareTools #Microsoft", ["Microsoft"]),
        ("jose and acme", "Jos\u00e9 likes Acme's plan.", []),
        ("", "## Why Teams Leave Microsoft\n1. Speed matters.\nStep 2: Ship.", ["Microsoft"]),
        ("see a.io/x_y", "See https://a.io/x_y/, a.io or a.io/z.", ["a.io/z"]),
        ("it is fast", 'She said "It is fast. I love it."', ['"It is fast. I love it."']),
    ],
)
def test_what_is_new(given, text, expected):
    assert [one for claim in unsupported(text, [given]) for one in claim.specifics] == expected


def test_a_claim_is_its_sentence():
    text = "- Fine. Dr. Okafor paid $4.50, e.g. for tea!  \r\n# In 2020"
    found = [text[one.start : one.end] for one in unsupported(text, [])]
    assert found == ["Dr. Okafor paid $4.50, e.g. for tea!", "In 2020"]


def turn(message, **options):
    return run_conversation("ann", "one", message, **options)


@pytest.fixture
def partner(model):
    """It has put an invention on the pad."""
    partner = Partner(model)
    turn("Sales are up.")
    partner.text = INVENTED
    assert turn("Expand this")["artifact"]["open_questions"] == [QUESTION]
    return partner


@pytest.mark.parametrize(
    ("mode", "message"),
    [
        ("tighten", f'Tighten "{INVENTED}"'),
        ("chat", "where did acme and 35 percent come from?"),
        ("jot", "That is wrong, Acme never saw 35%."),
        ("jot", f"{INVENTED} [TK: confirm 35%, Acme]"),
        ("expand", f"Expand this: {INVENTED[:-1]} too."),
        ("chat", "Publish this with the 35% at Acme"),
    ],
)
def test_pointing_at_an_invention_does_not_confirm_it(partner, mode, message):
    partner.plan, partner.text = {"mode": mode}, "It rose 35% at Acme."
    turn(message)
    pad = turn("Note: more soon")["artifact"]
    assert pad["open_questions"][0].startswith("Confirm") and pad["sources"] == []
    assert all(word in pad["open_questions"][0].split(":")[0] for word in ("35%", "Acme"))


def test_a_name_given_elsewhere_confirms_no_claim_and_an_order_can_give_a_new_figure(partner):
    assert turn("Note: Acme is a customer.")["artifact"]["open_questions"] == [QUESTION]
    partner.text = "Sales rose 20% at Acme."
    assert turn("Rewrite paragraph 2 to say 20% in place of 35%")["artifact"]["open_questions"] == [
        "Confirm Acme: \u201cSales rose 20% at Acme.\u201d"
    ]


def test_an_answer_of_no_confirms_nothing_and_yes_confirms_the_claim(partner):
    for answer in ("no", "It was not Acme"):
        with pytest.raises(HardwonError, match="To reject a claim"):
            turn(f"confirm 1: {answer}")
    pad = turn("confirm 1: Yes, correct.")["artifact"]
    assert (pad["sources"], pad["open_questions"]) == ([INVENTED], [])


def test_a_failed_turn_confirms_nothing(partner):
    with pytest.raises(HardwonError):
        turn(f"Note: {INVENTED}", base_version=9)
    assert turn("Note: more soon")["artifact"]["open_questions"] == [QUESTION]


def test_an_angle_that_left_the_pad_is_still_the_models(partner):
    partner.form = {"angles": ["Beat Vercel", "Go slow", "Go fast"], "best": 1, "why": ""}
    Threads("ann").edit("one", "Sales are up.", was=turn("Brainstorm")["artifact"]["body"])
    partner.text = "It can be done."
    pad = turn("Beat Vercel")["artifact"]
    assert (pad["sources"], pad["open_questions"]) == ([], ["Confirm Vercel: \u201cBeat Vercel\u201d"])


def test_no_invention_reaches_a_title_or_a_reply(partner):
    partner.plan = {"subject": "Hiring at Microsoft", "subject_changed": True}
    assert turn("We need a designer.")["artifact"]["title"] == "We need a designer"
    partner.plan, partner.text = {"mode": "chat"}, "It is Lima. Back to your notes?"
    assert turn("What is the capital of Peru?")["assistant_message"] == "Back to your notes?"


def test_a_skills_own_headings_are_no_claims(partner):
    (folder := Path(os.environ["HARDWON_DATA_DIR"], "skills/plan")).mkdir(parents=True)
    (folder / "prompt.md").write_text("Plan.")
    (folder / "schema.json").write_text(json.dumps({"properties": {"a": {"title": "Q3 on LinkedIn"}}}))
    partner.form = {"a": "Start in Q3."}
    assert turn("Go", skill_id="plan")["derived"][0]["open_questions"] == [
        "Confirm Q3: \u201cStart in Q3.\u201d"
    ]


def test_the_evaluation_scores_any_model_and_leaves_no_thread(model, project):
    Partner(model)
    report = project.cli("pad-eval", "--json").json
    scores = {name: one["passed"] / one["of"] for name, one in report["scores"].items()}
    assert (report["model"], report["prompt_version"]) == ("compat:fake", prompt_version())
    assert scores["routing, plain orders: requests routed"] == scores["capture"] == 1
    # This model takes everything for a note, and fills no form.
    assert (
        scores["routing, free wordings: requests routed"] < 0.5
        and scores["tone"] == scores["skill: social_post"] == 0
    )
    assert scores["grounding, development: inventions surfaced"] >= 0.95
    assert scores["grounding, development: faithful lines with no false alarm"] >= 0.9
    assert list(Path(os.environ["HARDWON_DATA_DIR"]).glob("scratchpad*")) == []
    assert "The parts are: routing" in project.cli("pad-eval", "--only", "x").err


def test_the_embedded_models_slips_do_not_reach_the_pad(monkeypatch):
    cut = "Sharing tools cuts waste in every street. It also " + "very " * 21 + "stren"
    answers = [
        "Tools come back late. That hurts the next borrower.",
        "The paragraph should be more concise.",
        json.dumps({"angles": ["{1. Thrift.", ",{2. Trust.", cut], "best": 1, "why": ""}),
    ]
    monkeypatch.setattr(client, "prepare", lambda _: None)
    monkeypatch.setattr(
        client, "call_model", lambda *_: client.Reply(ModelResponse([TextPart(answers.pop(0))]), 1, 1, 0)
    )
    turn("Tools come back late.")
    body = "Tools come back late.\n\nThat hurts the next borrower."
    assert turn("Expand this")["artifact"]["body"] == body
    assert turn("Tighten the first paragraph")["artifact"]["body"] == body
    assert turn("Brainstorm")["choice"]["options"] == ["Thrift.", "Trust.", cut[:41]]
    answers += ['{"mode": "tighten"}', "Glad to help."]
    assert turn("Who are you?")["plan"]["mode"] == "chat"
    answers.append(json.dumps(dict.fromkeys(("hook", "body", "call_to_action", "hashtags"), "{{body}}")))
    assert turn("Write a tweet")["derived"] == []
    post = {
        "hook": "Tools for 90 homes.",
        "body": "Tools, says Gartner.",
        "call_to_action": "",
        "hashtags": "",
    }
    answers.append(json.dumps(post))
    (tab,) = turn("Write a tweet")["derived"]
    marked = ["Tools for 90 homes. [TK: confirm 90 homes]", "Tools, says Gartner. [TK: confirm Gartner]"]
    assert tab["body"].split("\n\n") == marked
