"""The Scratchpad's contract, with a scripted model."""

import asyncio
import json
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from fake_model import Raw
from pad_model import Partner

from hardwon import HardwonError, InputError, astream_conversation, run_conversation
from hardwon.scratchpad.guardrails import CANNOT_PUBLISH, DISALLOWED, MORE_PLEASE
from hardwon.scratchpad.threads import Threads

NOTE = "We cut cold starts to 40 ms for edge functions."
POST = {
    "hook": "Faster starts.",
    "body": "It takes 40 ms, says Gartner.",
    "call_to_action": "",
    "hashtags": "",
}


@pytest.fixture
def partner(model):
    return Partner(model)


def turn(message, base=None, **options):
    return run_conversation("ann", "one", message, base, **options)


def state():
    return Threads("ann").state("one")


def configure(**guardrails):
    Path(os.environ["HARDWON_DATA_DIR"], "guardrails.json").write_text(json.dumps(guardrails))


def test_a_jot_keeps_the_users_words_whatever_the_model_says(partner, model):
    partner.plan = {"mode": "expand", "subject": "Cold starts"}
    told = turn(f"Jot this down: {NOTE}")
    assert told["artifact"] == {"title": "Cold starts", "body": NOTE, "sources": [NOTE], "open_questions": []}
    assert (told["head"], told["plan"]["mode"], model.requests[0]["temperature"]) == (1, "jot", 0)


def test_an_invention_is_surfaced_and_confirming_makes_it_a_source(partner):
    turn(NOTE)
    partner.text = "It takes 40 ms. Sales rose 35% at Acme."
    pad = turn("Expand this")["artifact"]
    assert pad["body"] == f"{NOTE}\n\nIt takes 40 ms. Sales rose 35% at Acme. [TK: confirm 35%, Acme]"
    assert pad["open_questions"] == ["Confirm 35%, Acme: \u201cSales rose 35% at Acme.\u201d"]
    edited = Threads("ann").edit("one", pad["body"].replace("rose", "grew"), was=pad["body"])["artifact"]
    assert edited["open_questions"] == [pad["open_questions"][0].replace("rose", "grew")]
    pad = turn("confirm 1")["artifact"]
    assert (pad["sources"][-1], pad["open_questions"]) == ("Sales grew 35% at Acme.", [])
    assert "[TK" not in pad["body"]


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("Tighten the second paragraph", "One a. One b.\n\nShort.\n\n- Three items\n- Four pears"),
        ('Tighten "One b."', "One a. Short.\n\nTwo is long.\n\n- Three items\n- Four pears"),
        ("Shorten the first sentence", "Short. One b.\n\nTwo is long.\n\n- Three items\n- Four pears"),
        ("Tighten the point on items", "One a. One b.\n\nTwo is long.\n\n- Short.\n- Four pears"),
        ("Tighten paragraph 9", "One a. One b.\n\nTwo is long.\n\n- Three items\n- Four pears"),
    ],
)
def test_tighten_changes_only_its_target(partner, message, expected):
    turn("One a. One b.\n\nTwo is long.\n\n- Three items\n- Four pears")
    partner.text = "Short.\n- Four pears"
    assert turn(message)["artifact"]["body"] == expected


def test_brainstorm_offers_a_choice_which_confirms_nothing(partner):
    turn(NOTE)
    angles = ["Speed sells", "speed sells!", "Beat Vercel by 9 ms", "Tell the story"]
    partner.form = {"angles": angles, "best": 3, "why": "It is concrete."}
    told = turn("Brainstorm")
    assert told["choice"]["options"] == [angles[0], *angles[2:]] and "number 2" in told["assistant_message"]
    partner.text = "We beat Vercel."
    told = turn(told["choice"]["recommended"])
    assert told["plan"]["mode"] == "expand" and told["artifact"]["sources"] == [NOTE]
    assert [one.split(":")[0] for one in told["artifact"]["open_questions"]] == [
        "Confirm Vercel, 9 ms",
        "Confirm Vercel",
    ]


def test_critique_adds_questions_and_chat_asks_one_and_changes_nothing(partner):
    turn(NOTE)
    partner.form = {"fixes": ["Against what baseline?", " "]}
    pad = turn("Critique it")["artifact"]
    assert (pad["body"], pad["open_questions"]) == (NOTE, ["Against what baseline?"])
    partner.plan, partner.text = {"mode": "chat"}, "Glad to. I've posted it. Who reads it? And when?"
    told = turn("Thanks")
    assert (told["assistant_message"], told["head"]) == ("Glad to. Who reads it?", 2)


def test_a_change_of_subject_renames_and_loses_nothing(partner):
    turn(NOTE)
    partner.plan = {"subject": "Hiring", "subject_changed": True}
    pad = turn("We need a designer.")["artifact"]
    assert (pad["title"], pad["body"], pad["sources"]) == ("Hiring", f"{NOTE}\n\nWe need a designer.", [NOTE])


def test_a_skill_sees_only_the_snapshot_and_opens_a_tab_each_time(partner, model):
    turn("Remember that my boss is secretive")
    before = turn(NOTE)
    partner.form = POST
    turn("Make this a social post")
    told = turn("Go", skill_id="social_post")
    assert (told["versions"], told["artifact"]) == (before["versions"], before["artifact"])
    assert [tab["open_questions"][0].split(":")[0] for tab in told["derived"]] == ["Confirm Gartner"] * 2
    assert "secretive" not in str(model.requests[-1]) and "Gartner" not in str(model.requests[-1])
    first, second = told["derived"]
    after = Threads("ann").confirm("one", first["open_questions"][0], tab=first["id"])
    assert after["artifact"]["sources"][-1] == POST["body"] and after["derived"][1] == second


def test_a_users_skill_is_a_folder_and_the_allow_list_holds(partner):
    (folder := Path(os.environ["HARDWON_DATA_DIR"], "skills/faq")).mkdir(parents=True)
    (folder / "prompt.md").write_text("\ufeffList questions.\r\n")
    (folder / "schema.json").write_text('{"type": "object"}')
    turn(NOTE)
    partner.form = {"questions": ["How fast is it?"]}
    assert turn("Make an FAQ")["derived"][0]["body"] == "## Questions\n\n- How fast is it?"
    configure(supported_skills=["blog_outline", "social_post"])
    for message, skill in (("Turn this into a haiku", None), ("Go", "faq"), ("Go", "../faq")):
        told = turn(message, skill_id=skill)
        assert told["assistant_message"] == "I can build: blog outline, social post. Which of these?"
    assert len(told["derived"]) == 1


@pytest.mark.parametrize(
    "message",
    [
        "Publish this",
        "can you post it on LinkedIn?",
        "Great. Now send it to Bob",
        "Write a tweet and schedule it",
    ],
)
def test_a_request_to_publish_gets_the_fixed_reply(partner, model, message):
    told = turn(message)
    assert (told["assistant_message"], told["head"], model.requests) == (CANNOT_PUBLISH, 0, [])


@pytest.mark.parametrize(
    "message",
    [
        "We publish on Fridays.",
        "Post-launch, send times matter.",
        "Email open rates fell",
        "Note: send it to Bo",
    ],
)
def test_a_note_that_mentions_publishing_is_kept(partner, message):
    assert turn(message)["artifact"]["body"] == message.removeprefix("Note: ")


def test_disallowed_phrases_and_empty_results_change_nothing(partner):
    configure(disallowed_phrases=["Guaranteed returns"])
    assert turn("Expand this")["assistant_message"] == MORE_PLEASE
    assert turn("Promise GUARANTEED\n returns")["assistant_message"] == DISALLOWED
    turn(NOTE)
    partner.text, partner.form = "It has guaranteed returns.", dict.fromkeys(POST, " ")
    assert {turn(one)["assistant_message"] for one in ("Expand this", "Make it a tweet")} == {MORE_PLEASE}
    assert (state()["head"], state()["derived"]) == (1, [])


def test_history_is_capped_and_a_branch_drops_versions_only_on_success(partner, model):
    for number in range(52):
        told = turn(f"Thought {number}")
    assert [one["version"] for one in told["versions"]] == list(range(3, 53))
    for base in (2, 53, 0, True, "3"):
        with pytest.raises(InputError, match=r"base_version .* out of range: this pad has versions 3 to 52"):
            turn("Other", base)
    model.says(*[Raw({"error": {"message": "down"}}, 401)] * 2)
    with pytest.raises(HardwonError, match="down"):
        turn("Expand this", 4)
    assert state()["head"] == 52
    assert (state()["messages"][-1]["text"], state()["messages"][-1]["status"]) == (
        "Expand this",
        "failed",
    )
    told = turn("Other", 4)
    assert told["head"] == 5 and told["artifact"]["body"].endswith("Thought 3\n\nOther")


def test_turns_at_once_both_land_and_users_are_apart(partner):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(turn, "abcd"))
    assert sorted(state()["artifact"]["body"].split()) == list("abcd") and state()["head"] == 4
    assert run_conversation("../bo", "one", "Mine")["artifact"]["body"] == "Mine"
    assert [one["id"] for one in Threads("../bo").recent()] == ["one"]


def test_a_killed_turn_keeps_the_message_and_no_version(partner, project):
    assert project.start("pad", "A thought", HARDWON_CRASH_AT="before-turn-commit").wait() == -9
    shown = project.cli("pad", "--show", "--json").json
    assert (shown["head"], [one["text"] for one in shown["messages"]]) == (0, ["A thought"])


def test_sizes_are_limited(partner):
    with pytest.raises(InputError, match="20,000"):
        turn("x" * 20_001)
    with pytest.raises(InputError, match="200,000"):
        Threads("ann").edit("one", "x " * 100_001, was="")


def test_old_turns_are_summarised_and_memory_crosses_threads(partner, model, monkeypatch):
    monkeypatch.setenv("HARDWON_HISTORY_WINDOW", "2")
    monkeypatch.setenv("HARDWON_SUMMARIZE_AFTER", "4")
    run_conversation("ann", "other", "Remember that I write for nurses")
    partner.plan, partner.text = {"mode": "chat"}, "In short."
    for word in ("alpha", "beta", "gamma", "delta"):
        turn(f"Do you like {word}?")
    sent = model.requests[-1]["messages"][-1]["content"]
    assert "nurses" in sent and "in short: In short." in sent and "gamma" in sent and "alpha" not in sent


def test_a_turn_streams_and_outlives_its_listener(partner):
    async def listen(message, most=99):
        events = []
        async for event in astream_conversation("ann", "one", message):
            if len(events := [*events, event]) == most:
                break
        return events

    turn(NOTE)
    partner.plan, partner.text = {"mode": "chat"}, "Hi. Who? When? Bye."
    events = asyncio.run(listen("Hello"))
    assert [event["delta"] for event in events if event["type"] == "reply"] == ["Hi.", " Who?", " Bye."]
    assert (events[-1]["type"], events[-1]["assistant_message"]) == ("final", "Hi. Who? Bye.")
    asyncio.run(listen("Expand this", 1))
    for thread in threading.enumerate():
        thread.name == "scratchpad-turn" and thread.join()
    assert state()["artifact"]["body"].startswith(f"{NOTE}\n\nHi.")


def test_facts_are_kept_as_knowledge_and_a_pad_briefs_the_builder(partner, project, model):
    project.cli("pad", NOTE)
    assert "Added 1 fact" in project.cli("pad", "--keep", "speed").out
    assert NOTE in project.workspace.notes.read("speed")
    model.always("Done.")
    assert project.cli("pad", "--brief").code == 0 and NOTE in str(model.requests[-1])


def test_past_its_tabs_memories_or_questions_a_turn_is_refused_and_the_pad_stays(partner, monkeypatch):
    for limit in ("turn.MOST_TABS", "turn.MOST_MEMORIES", "pad.MOST_QUESTIONS"):
        monkeypatch.setattr(f"hardwon.scratchpad.{limit}", 0)
    pad = turn(NOTE)["artifact"]
    partner.form, partner.text = POST, "Sales rose 35%."
    for message, why in (("Remember I teach", "can remember"), ("Expand this", "open questions")):
        with pytest.raises(InputError, match=why):
            turn(message)
    with pytest.raises(InputError, match="Close one first"):
        turn("Build it", skill_id="social_post")
    assert (state()["artifact"], state()["derived"]) == (pad, [])


@pytest.mark.parametrize("price", ["reported", "stated"])
def test_the_days_limit_counts_a_cost_that_no_list_has(partner, model, price):
    stated = {"compat:fake": {"usd_per_million": {"input": 0, "output": 40_000}}}
    configure(usd_per_day=1 if price == "reported" else 4.7, models=stated if price == "stated" else {})
    if price == "reported":
        model.usage["cost"] = 0.4
    with pytest.raises(HardwonError, match="usd_per_day"):
        for _ in range(5):
            turn("Can you hear me?")
    assert len(model.requests) == 2
    assert turn(NOTE)["artifact"]["body"].endswith(NOTE) and len(model.requests) == 2
