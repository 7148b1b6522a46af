"""Nothing that she types is lost or refused, and a turn acts on what she meant."""

import pytest
from fake_model import Raw
from pad_model import Partner

from hardwon import HardwonError, InputError, run_conversation
from hardwon.models.names import DEFAULT_MODEL
from hardwon.scratchpad import answers, grounding
from hardwon.scratchpad.grounding import Evidence
from hardwon.scratchpad.interpret import Message, interpret
from hardwon.scratchpad.pad import Pad
from hardwon.scratchpad.settings import Settings
from hardwon.scratchpad.threads import Threads
from hardwon.scratchpad.writer import Writer

DOWN, NOTHING = Raw({"error": {"message": "down"}}, 401), Evidence()
LOOSE = [
    "Launch plan\nFinish the pricing page\nSend the draft out for review",
    "Schedule a call with the designer",
    "Pricing is settled. Send it to Bob",
    "Remember we need a demo video",
    "Remember I owe Sam a call",
    "Write a blog post about the launch next week",
    "Brainstorm names\nBuy milk",
    "3*4*5 and __init__",
]
BASE = "We ship on time. The plan really does cost $12. Sales are up.\n\n- One\n- Two"


def turn(message, *base, **options):
    return run_conversation("ann", "one", message, *base, **options)


def state():
    return Threads("ann").state("one")


def write(body):
    Threads("ann").edit("one", body, was=state()["artifact"]["body"])


@pytest.mark.parametrize("fault", ["down", "unusable", "publish", "tighten", "chat"])
def test_loose_notes_reach_the_pad_whatever_the_model_does(model, fault):
    partner = Partner(model)
    partner.plan = {"mode": fault}
    if fault in ("down", "unusable"):
        model.always(DOWN if fault == "down" else "No plan.")
    for note in LOOSE:
        told = turn(note)
    assert (told["artifact"]["body"], Threads("ann").memory()) == ("\n\n".join(LOOSE), [])


@pytest.mark.parametrize("message", ["Tighten this", "Can you make it punchier?", "Is this any good?"])
def test_a_request_that_fails_stays_out_of_the_pad_with_all_that_it_was_sent_with(model, message):
    write("First.")
    write("First.\n\nSecond.")
    model.always(DOWN)
    with pytest.raises(HardwonError, match="down"):
        turn(message, 1, selection="First")
    failed = state()["messages"][-1]
    assert (state()["head"], failed["status"], failed["base_version"], failed["selection"]) == (
        2,
        "failed",
        1,
        "First",
    )


def test_what_could_be_either_is_kept_and_its_other_reading_takes_it_back_out(model):
    write("Tools come back late.")
    model.always(DOWN)
    told = turn("What am I missing?")
    assert told["artifact"]["body"].endswith("What am I missing?")
    partner = Partner(model)
    partner.plan, partner.form = {"mode": "critique"}, {"fixes": ["How late?"]}
    pad = turn(told["choice"]["options"][0])["artifact"]
    assert (pad["body"], pad["open_questions"]) == ("Tools come back late.", ["How late?"])
    pad = turn(turn("Remember we write for nurses")["choice"]["options"][0])["artifact"]
    assert (pad["body"], Threads("ann").memory()) == ("Tools come back late.", ["we write for nurses"])
    assert "I can't publish" in turn("Send the draft out for review")["assistant_message"]


@pytest.mark.parametrize(
    ("message", "guess", "mode"),
    [
        ("The opening is thin, give it more substance.", "tighten", "expand"),
        ("Build on that last thought for me.", "build", "expand"),
        ("Show me a few different takes.", "brainstorm", "brainstorm"),
        ("Get feedback from the first ten members", "critique", "jot"),
        ("Ugh, this is useless. I don't know where to start.", "tighten", "chat"),
        ("Ugh, this is too long.", "tighten", "tighten"),
        ("Hmm, trim this.", "tighten", "tighten"),
    ],
)
def test_the_embedded_models_guess_is_held_to_the_messages_own_words(monkeypatch, message, guess, mode):
    monkeypatch.setattr(Writer, "plan", lambda *_: {"mode": guess})
    assert interpret(Writer(Settings.read(DEFAULT_MODEL)), Message(message), Pad(), {}, "").mode == mode


def test_a_request_in_another_language_is_left_to_a_capable_model(model):
    write("Wir sind wirklich sehr pünktlich.")
    partner = Partner(model)
    partner.plan, partner.text = {"mode": "tighten"}, "Pünktlich sind wir."
    assert turn("Kürze bitte den letzten Absatz")["artifact"]["body"] == partner.text


def overlapped(mine, theirs, by=grounding.edited):
    pad = by(grounding.noted(Pad(), BASE, NOTHING), BASE.replace(*theirs), NOTHING)
    once = answers.merged_edit(pad, BASE.replace(*mine), BASE, NOTHING)
    assert answers.merged_edit(once, BASE.replace(*mine), BASE, NOTHING) == once
    return once


@pytest.mark.parametrize(
    ("mine", "theirs", "expected"),
    [
        (("$12", "$15"), ("- Two", "- Two\n\nNew."), BASE.replace("$12", "$15") + "\n\nNew."),
        (("on time", "late"), ("are up", "rose"), BASE.replace("on time", "late").replace("are up", "rose")),
        (("Two", "Two\n- Mine"), ("Two", "Two\n\nTheirs"), f"{BASE}\n- Mine\n\nTheirs"),
        (("Two", "Two too"), ("Two", "Two\n\nTheirs"), f"{BASE} too\n\nTheirs"),
        (("\n- One\n", "\n"), ("Two", "Too"), BASE.replace("- One\n- Two", "- Too")),
        (("We", "# Plan\n\nWe"), ("We ship", "We do ship"), "# Plan\n\n" + BASE.replace("We", "We do")),
    ],
)
def test_an_edit_is_merged_with_what_happened_meanwhile_and_can_be_saved_twice(mine, theirs, expected):
    pad = overlapped(mine, theirs)
    assert (pad.body, pad.collisions) == (expected, [])


@pytest.mark.parametrize(
    ("keep", "expected"),
    [
        ("mine", "The plan really does cost $15."),
        ("theirs", "The plan costs $12. [TK: confirm $12]"),
        ("both", "The plan really does cost $15.\nThe plan costs $12. [TK: confirm $12]"),
    ],
)
def test_where_they_collide_both_are_kept_until_she_chooses(keep, expected):
    pad = overlapped(("$12", "$15"), ("really does cost", "costs"), grounding.written)
    assert "cost $15." in pad.body and "costs $12." in pad.body
    assert [one for one in pad.sources if "$" in one] == ["The plan really does cost $15."]
    pad = answers.chosen(pad, pad.collisions[0], keep, NOTHING)
    assert (pad.body, pad.collisions) == (BASE.replace("The plan really does cost $12.", expected), [])


@pytest.mark.parametrize(
    ("message", "selection", "answer"),
    [
        ('Tighten the sentence that starts "The team is really"', None, "The team is good."),
        ("Tighten the sentence about the team", None, "We ship. The team is good. Sales are up."),
        ("Tighten this", "really very good", "Good."),
        ("Tighten this", "really very", "The team is good."),
    ],
)
def test_tightening_a_sentence_leaves_its_neighbours(model, message, selection, answer):
    write("We ship. The team is really very good. Sales are up.")
    Partner(model).text = answer
    assert (
        turn(message, selection=selection)["artifact"]["body"] == "We ship. The team is good. Sales are up."
    )


def test_where_several_parts_fit_she_is_asked_and_a_lost_selection_changes_nothing(model):
    write("Sales are really up. Costs fell.\n\nSales really need a lead.")
    Partner(model).text = "Sales need a lead."
    with pytest.raises(InputError, match="Select it again"):
        turn("Tighten this", selection="Gone")
    told = turn("Tighten the sentence about sales")
    assert (told["head"], len(told["choice"]["options"])) == (1, 2)
    body = turn(told["choice"]["options"][1])["artifact"]["body"]
    assert body == "Sales are really up. Costs fell.\n\nSales need a lead."


def test_a_picked_angle_grows_within_its_list(model):
    write("Tools.")
    partner = Partner(model)
    partner.form, partner.text = (
        {"angles": ["Thrift", "Trust", "Waste"], "best": 1, "why": ""},
        "It is so.\n\n- And so.",
    )
    body = turn(turn("Brainstorm")["choice"]["options"][1])["artifact"]["body"]
    assert body.endswith("- [assumption] Trust\n  - It is so.\n  - And so.\n- [assumption] Waste")


def test_nothing_goes_on_naming_a_version_that_has_become_other_text(model):
    for body in ("One.", "Two.", "Three."):
        write(body)
    partner = Partner(model)
    partner.form = {"hook": "Hi.", "body": "It is so. " * 70, "call_to_action": "", "hashtags": ""}
    (tab,) = turn("Go", skill_id="social_post")["derived"]
    assert (tab["version"], tab["body"]) == (3, "Hi.\n\n" + "It is so. " * 59 + "It is so.")
    model.always(DOWN)
    with pytest.raises(HardwonError):
        turn("Expand this", 2)
    turn("Another way.", 1)
    assert turn("And on.")["derived"][0]["version"] is None
    assert [one["base_dropped"] for one in state()["messages"] if one.get("status") == "failed"] == [True]
