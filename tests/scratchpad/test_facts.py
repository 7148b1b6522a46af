"""A claim belongs to its place in the text: through hand edits, corrections, answers and rewordings."""

import json
import os
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from pad_model import Partner

from hardwon import InputError, run_conversation
from hardwon.scratchpad import answers, grounding, handover
from hardwon.scratchpad.grounding import Evidence
from hardwon.scratchpad.pad import Pad
from hardwon.scratchpad.threads import Threads

PRICE, NOTHING = "The Pro plan costs $12 a seat.", Evidence()
NEW_PRICE = PRICE.replace("12", "15")


def pad_of(note, by_model=""):
    pad = grounding.noted(Pad(), note, NOTHING)
    return grounding.written(pad, pad.followed_by(by_model), NOTHING) if by_model else pad


def edited(pad, old, new, times=-1):
    return grounding.edited(pad, pad.body.replace(old, new, times), NOTHING)


def turn(message, *base, **options):
    return run_conversation("local", "one", message, *base, **options)


def test_an_edited_fact_replaces_the_old_one_in_the_note_and_the_brief(project, model):
    Partner(model)
    own, notes = Threads("local"), project.workspace.notes
    turn(PRICE)
    handover.keep(own.pad("one"), notes, "pricing")
    state = own.edit("one", NEW_PRICE, was=PRICE)
    assert state["artifact"]["sources"] == [NEW_PRICE]
    handover.keep(own.pad("one"), notes, "pricing")
    for text in (notes.read("pricing"), handover.brief(own.pad("one")), state["artifact"]["title"] + "."):
        assert NEW_PRICE in text and "$12" not in text


@pytest.mark.parametrize(
    "message",
    [
        "Actually, the Pro plan costs $15 a seat.",
        "Actually it's $15",
        "Sorry, $15, not $12",
        "Correction: the Pro plan is $15 a seat",
        "make that $15",
        "It's $15 now",
        "Change $12 to $15",
        "Can you change the Pro plan price to $15?",
    ],
)
def test_a_correction_by_chat_corrects_the_sentence_with_no_model(model, message):
    Threads("local").edit("one", f"We have 40 customers. {PRICE}", was="")
    pad = turn(message)["artifact"]
    assert (pad["body"], pad["sources"][1:]) == (f"We have 40 customers. {NEW_PRICE}", [NEW_PRICE])
    assert not model.requests


def test_a_rewrite_to_another_figure_supersedes_the_old_one():
    pad = grounding.written(pad_of(PRICE), "Pro costs $15 a seat.", NOTHING, "Rewrite it to say $15")
    assert (pad.sources, pad.open_questions) == (["Pro costs $15 a seat."], [])
    assert pad.replaced == {PRICE: "Pro costs $15 a seat."}


def test_a_later_note_supersedes_a_fact_whose_words_stay_and_are_not_handed_on():
    pad = grounding.noted(pad_of(PRICE, "At $12 it is a bargain."), "The Pro plan is now $15.", NOTHING)
    assert pad.body.startswith(f"{PRICE} [TK: superseded]\n\nAt $12 it is a bargain. [TK: confirm $12]")
    assert pad.sources == ["The Pro plan is now $15."] and PRICE not in handover.brief(pad)
    both = answers.answered(pad, f"Confirm $12: \u201c{PRICE}\u201d", None, NOTHING)
    assert (both.sources, both.open_questions) == ([PRICE, "The Pro plan is now $15."], [])


@pytest.mark.parametrize(
    "note", ["Actually it's $15 a month for new teams.", "We settled on $15 per user, not $12", NEW_PRICE]
)
def test_a_correction_that_says_more_is_kept_whole_and_supersedes(note):
    pad = grounding.noted(pad_of(f"The van costs $90. {PRICE}"), note, NOTHING)
    assert (pad.sources, pad.replaced) == (["The van costs $90.", note], {PRICE: note})


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (PRICE, "Actually the Team plan costs $15 a seat."),
        (PRICE, "The basic plan costs $5 a seat."),
        ("Room 4 is free.", "Room 5 is free."),
        ("Week 1: 20 signups", "Week 2: 30 signups"),
        ("In 2023 revenue was $1m.", "In 2024 revenue was $2m."),
        ("We have 40 customers.", "We have 3 engineers."),
        ("Priya is the designer.", "Actually Marcus is the designer too."),
    ],
)
def test_a_fact_about_something_else_supersedes_nothing(first, second):
    assert not answers.meant_by(pad_of(first), second)
    assert grounding.noted(pad_of(first), second, NOTHING).sources == [first, second]


@pytest.mark.parametrize("times", [1, -1])
def test_a_figure_corrected_by_hand_becomes_a_source_whatever_became_of_its_marker(times):
    pad = edited(pad_of("Notes.", "Churn fell 3%."), "3%", "5%", times)
    assert (pad.body, pad.sources, pad.open_questions) == ("Notes.\n\nChurn fell 5%.", ["Churn fell 5%."], [])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Churn", "Our churn"),
        (" [TK: confirm 3%]", ""),
        ("fell 3%", "fell 3 percent"),
        ("Churn fell 3%.", "Churn fell. The drop came to 3% in all."),
        ("Notes.\n\nChurn fell 3%. [TK: confirm 3%]", "Churn fell 3%.\n\nNotes."),
        ("Notes.\n\nChurn", "Notes say that churn"),
    ],
)
def test_editing_around_an_invention_does_not_confirm_it(old, new):
    pad = edited(pad_of("Notes.", "Churn fell 3%."), old, new)
    assert (pad.body.count("[TK: confirm 3"), len(pad.open_questions), pad.sources) == (1, 1, [])


def test_a_deleted_fact_is_no_source_and_what_leaned_on_it_is_marked():
    pad = edited(pad_of(PRICE, "The Pro plan is only $12."), PRICE, "")
    assert (pad.sources, pad.body.strip()) == ([], "The Pro plan is only $12. [TK: confirm Pro, $12]")


def test_a_tightened_fact_stays_hers_and_follows_a_later_edit():
    pad = grounding.written(pad_of(PRICE), "Pro: $12 a seat.", NOTHING)
    assert (pad.sources, pad.open_questions) == ([PRICE], [])
    assert edited(pad, "$12", "$15").sources == ["Pro: $15 a seat."]


def test_a_figure_confirmed_or_given_of_one_thing_clears_no_other():
    pad = pad_of("Notes.", "Revenue grew 20%. Refunds rose 20%.")
    pad = answers.answered(pad, pad.open_questions[0], None, NOTHING)
    assert pad.body.endswith("Revenue grew 20%. Refunds rose 20%. [TK: confirm 20%]")
    later = grounding.written(pad, pad.followed_by("Costs rose 20%. Revenue is up 20%."), NOTHING)
    assert later.body.endswith("Costs rose 20%. [TK: confirm 20%] Revenue is up 20%.")
    assert grounding.noted(pad, "Refunds rose 20%.", NOTHING).open_questions == []


@pytest.mark.parametrize(
    ("claim", "answer", "expected"),
    [
        ("Churn fell by 15%.", "It fell by 8%", "Churn fell by 8%."),
        ("Churn rose by 15%.", "It fell by 8%", "Churn fell by 8%."),
        ("Churn fell by 15%.", "8%", "Churn fell by 8%."),
        ("Churn fell by 15%.", "8", "Churn fell by 8%."),
        ("Churn fell by 15%.", "No, about 8%, not 15%", "Churn fell by about 8%."),
        ("Churn fell by 15%.", "15%", "Churn fell by 15%."),
        ("Churn fell by 15%.", "churn barely moved", "Churn barely moved."),
        ("We employ 40 engineers.", "12", "We employ 12 engineers."),
        ("Our biggest customer is Acme.", "Initech", "Our biggest customer is Initech."),
        ("We open on Tuesday.", "Friday", "We open on Friday."),
    ],
)
def test_an_answer_corrects_the_sentence_that_it_is_about(claim, answer, expected):
    pad = pad_of("Notes.", f"- First. {claim} Last.")
    pad = answers.answered(pad, pad.open_questions[0], answer, NOTHING)
    assert (pad.body, pad.sources, pad.open_questions) == (
        f"Notes.\n\n- First. {expected} Last.",
        [expected],
        [],
    )


def test_an_answer_settles_only_what_it_speaks_of_and_a_claim_can_be_removed():
    pad = pad_of("Notes.", "- Sales rose 35% at Acme.\n- More.")
    pad = answers.answered(pad, pad.open_questions[0], "8%", NOTHING)
    assert (pad.open_questions, pad.sources) == (["Confirm Acme: \u201cSales rose 8% at Acme.\u201d"], [])
    with pytest.raises(InputError, match="whole sentence"):
        answers.answered(pad, pad.open_questions[0], "slightly", NOTHING)
    assert answers.rejected(pad, pad.open_questions[0], NOTHING).body == "Notes.\n\n- More."


def test_an_answer_fills_a_gap_and_a_bare_one_keeps_its_question():
    pad = pad_of("We open soon. [TK: the date]")
    assert (
        answers.answered(pad, "The date", "it opens in May", NOTHING).body == "We open soon. It opens in May."
    )
    pad = pad_of("The launch is on [TK: the date].")
    assert answers.answered(pad, "The date", "5 March", NOTHING).sources == ["The launch is on 5 March."]
    pad = grounding.settled(Pad(fixes=["How far did churn fall?"]), NOTHING)
    assert answers.answered(pad, pad.fixes[0], "8%", NOTHING).sources == ["How far did churn fall? 8%"]


def test_a_tab_marks_inventions_and_facts_that_are_superseded_later(model):
    partner, own = Partner(model), Threads("local")
    turn(PRICE)
    partner.form = {"hook": PRICE, "body": "Churn fell 15%.", "call_to_action": "", "hashtags": ""}
    (tab,) = turn("Go", skill_id="social_post")["derived"]
    assert tab["body"] == f"{PRICE}\n\nChurn fell 15%. [TK: confirm 15%]"
    state = own.confirm("one", tab["open_questions"][0], "8%", tab=tab["id"])
    assert state["artifact"]["sources"] == [PRICE, "Churn fell 8%."]
    (tab,) = own.edit("one", NEW_PRICE, was=PRICE)["derived"]
    assert tab["body"] == f"{PRICE} [TK: confirm $12]\n\nChurn fell 8%."


def test_a_released_thread_opens_as_it_was_and_hands_on_no_fact_that_she_had_edited(model):
    stored = Path(__file__).parents[1] / "stored/scratchpad-1-edited.sql"
    with closing(sqlite3.connect(Path(os.environ["HARDWON_DATA_DIR"], "scratchpad.sqlite"))) as connection:
        connection.executescript(stored.read_text())
        before = [json.loads(one) for (one,) in connection.execute("SELECT pad FROM versions")]
    own = Threads("ann")
    state = own.state("pricing")
    assert [{name: one[name] for name in before[0]} for one in state["versions"]] == before
    assert PRICE in state["artifact"]["sources"]
    pad = own.pad("pricing")
    assert pad.body == state["artifact"]["body"] and pad.open_questions == state["artifact"]["open_questions"]
    assert set(pad.sources) == {
        NEW_PRICE,
        "We really do have 40 customers.",
        "Revenue grew 20%.",
        "Nurses read it.",
    }
    assert [(tab["version"], "[TK: confirm Gartner]" in tab["body"]) for tab in state["derived"]] == [
        (None, True)
    ]
