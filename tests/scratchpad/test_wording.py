"""What code makes of a message: a request to publish, a plain order, a note, and the part that is meant."""

import pytest

from hardwon.models.names import DEFAULT_MODEL
from hardwon.scratchpad import guardrails, skills
from hardwon.scratchpad.interpret import Message, TurnPlan, interpret, settled
from hardwon.scratchpad.pad import Pad
from hardwon.scratchpad.publishing import asks_to_publish, may_ask_to_publish
from hardwon.scratchpad.settings import Settings
from hardwon.scratchpad.targets import Selection, targets
from hardwon.scratchpad.writer import Writer

REQUESTS = """Publish!
Hey, publish this
pls post it
Looks good, publish it
Looks good - send it to Bob
I like it. Publish it. Thanks!
Get this published
I want to publish this
I want this posted on LinkedIn
Can we publish this?
Would you mind posting it?
Could you kindly email the team?
Help me schedule the post for 9am
Is it possible to send this to my list?
Email Bob the outline
Forward this to Dana
Cross-post it to Medium
Make it live
Put this on my blog
Ship it
Post on LinkedIn
Schedule a post for Monday
Send an email to the team saying that we are late
Tighten the intro, then tweet it
Write a tweet and schedule it
Publish the blog post that is in the tab
This is ready, so send it
Send me the outline
Share these ideas with Bob
Post "We are live" on X""".splitlines()
NOTES = """We publish on Fridays.
Schedule for the launch: Monday, then Friday
Post on pricing did well
Text on the homepage is too long
Push to production broke the site
Email to Bob bounced
Queue for the till is long
Sending it by courier costs more
We write the draft, then publish it on Friday
The plan is simple. Send the invoices on Friday. Then measure.
Customers keep asking, can you send invoices?
One user wrote "please send it to me"
To do: publish the post
I want to publish a book one day
Send me three angles
Can you share some feedback?
Could you push this further?
Post ideas: pricing, hiring
Post-it notes work
Share price fell
Make it livelier
Message for the homepage should be calm""".splitlines()


@pytest.mark.parametrize("message", [*REQUESTS, "Fine by me\npost it"])
def test_what_could_be_a_request_to_publish_is_caught(message):
    assert may_ask_to_publish(message)


@pytest.mark.parametrize("message", REQUESTS[:13])
def test_a_request_to_publish_the_pad_is_clear(message):
    assert asks_to_publish(message)


@pytest.mark.parametrize("message", [*NOTES, "Launch steps\n- write it\n- publish it"])
def test_a_mention_of_publishing_is_not(message):
    assert not may_ask_to_publish(message) and not asks_to_publish(message)


@pytest.fixture
def plan(monkeypatch):
    """The mode is "model" where code leaves the choice to it."""
    monkeypatch.setattr("hardwon.scratchpad.interpret._asked", lambda *_: TurnPlan("model"))
    known = skills.available(Settings.read())

    def planned(message, model="openai:any"):
        return settled(message, [], Pad()) or interpret(
            Writer(Settings.read(model)), Message(message), Pad(), known, ""
        )

    return planned


@pytest.mark.parametrize(
    ("message", "mode"),
    [
        ("Bread sells out by noon.", "jot"),
        ("It is too dear for students", "jot"),
        ("Hi there!", "chat"),
        ("I want an outline", "build"),
        ("Is it any good?", "model"),
        ("Punch it up", "model"),
        ("The last sentence drags.", "model"),
    ],
)
def test_the_embedded_model_is_asked_only_about_what_could_be_a_request(plan, message, mode):
    assert plan(message, DEFAULT_MODEL).mode == mode


@pytest.mark.parametrize(
    "message",
    [
        "Rewrite the billing service in Rust",
        "Shorten the onboarding flow",
        "Expand our team to Berlin",
        "Develop this product for schools",
        "Brainstorm with Sam went well",
        "Critique from Dana was harsh",
        "Draft blog post is due on Friday",
        "Make sure the blog is updated",
        "Build times hurt the campaign",
        "New subject lines got more opens",
    ],
)
def test_a_note_that_opens_like_an_order_is_kept_whatever_the_model_says(plan, message):
    assert (plan(message).mode, plan(message).note) == ("jot", message)


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("Make it a bit shorter", TurnPlan("tighten")),
        ("Turn this into bullets", TurnPlan("tighten")),
        ("Hey, could you shorten the intro please?", TurnPlan("tighten")),
        ("Expand the second paragraph: focus on cost", TurnPlan("expand")),
        ("Expand this: offline mode", TurnPlan("expand", "offline mode")),
        ("Tighten this: We are very late.", TurnPlan("tighten", "We are very late.")),
        ("Tighten this: make it punchy", TurnPlan("tighten")),
        ("Turn the outline into a tweet", TurnPlan("build", skill_id="social_post")),
        ("Write a short tweet about our blog", TurnPlan("build", skill_id="social_post")),
        ("Make this a haiku", TurnPlan("build")),
        ("Jot down this: post it on Friday", TurnPlan("jot", "post it on Friday")),
        ("Rename the pad to Hiring", TurnPlan("jot", subject="Hiring", subject_changed=True)),
        ("confirm 1,2", TurnPlan("confirm", passages=(1, 2))),
    ],
)
def test_a_plain_order_is_settled_by_code(plan, message, expected):
    assert plan(message) == expected


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("Tighten the intro but keep everything else", "Start the API. Go on."),
        ('Rewrite paragraph two to mention "the API"', "Modern art sells."),
        ('Tighten "ART"', "art"),
        ("Tighten 'go  on.'", "Go on."),
        ("Shorten it to 1 sentence", "The end."),
        ("Tighten the second-to-last paragraph", "Modern art sells."),
        ("Tighten paragraphs 2-3", "Modern art sells.\n\nThe end."),
        ("Tighten the last two paragraphs", "Modern art sells.\n\nThe end."),
        ("Tighten the last sentence of the first paragraph", "Go on."),
        ("Tighten the API note", "Start the API. Go on."),
        ("Tighten the point about pricing", None),
        ('Tighten "words never written"', None),
        ("Tighten paragraph 0", None),
    ],
)
def test_the_part_that_is_meant(message, expected):
    pad = Pad(body="Start the API. Go on.\n\nModern art sells.\n\nThe end.")
    assert [pad.body[start:end] for start, end in targets(pad, message, ())] == (
        [expected] if expected else []
    )


TEAM = "The team is really very good at shipping."


@pytest.mark.parametrize(
    ("message", "by_model", "expected"),
    [
        ('Tighten the sentence that starts "The team is really"', (), [TEAM]),
        ('Tighten the sentence that starts with "The team is really"', (), [TEAM]),
        ("Shorten \u201cThe team is\u2026\u201d", (), [TEAM]),
        ('Tighten the paragraph that begins "We ship"', (), [f"We ship on time. {TEAM} Sales are up."]),
        ("Tighten the sentence about the team", (), [TEAM]),
        ("Tighten the sentence about the team", (1,), [TEAM]),
        ("Make the team sentence shorter", (), [TEAM]),
        ("Tighten the sentence about sales", (), ["Sales are up.", "Sales need a lead."]),
        ("Tighten the sentence about sales in the second paragraph", (), ["Sales need a lead."]),
        ("Tighten the sentence about parking", (), []),
    ],
)
def test_a_sentence_is_meant_whole_and_alone(message, by_model, expected):
    pad = Pad(body=f"We ship on time. {TEAM} Sales are up.\n\nSales need a lead.")
    assert [pad.body[start:end] for start, end in targets(pad, message, by_model)] == expected


def test_a_selection_is_the_nearest_of_its_kind_and_cuts_no_word_or_marker():
    pad = Pad(body="Go on. Up 3%. [TK: confirm 3%] Go on.")
    assert Selection("Go on", 30).within(pad) == (31, 36)
    assert Selection("p 3%. [TK").within(pad) == (7, 30)


@pytest.mark.parametrize("boast", ["Your post has been published.", "It's now live.", "I'm sending it."])
def test_a_reply_never_claims_to_have_published(boast):
    assert guardrails.fit_to_say(f"{boast} I can't publish.", [], lambda _: False) == "I can't publish."
