import re

import pytest
from fake_model import Raw, call, results
from hypothesis import given, settings
from hypothesis import strategies as st
from project import LABEL

from hardwon import check_no_loss
from hardwon.upkeep.pieces import cut
from hardwon.upkeep.rearrange import Room, rearrange, render

DESCRIPTION = """## Goal
Label the ticket.

Never label a ticket twice.

The desk is in Lyon.

On 2026-03-02 we measured 14 timeouts.

From 2026-04-01, refunds need a receipt.

## Rules
- Be brief.

## Paging
To see the whole thread:

1. Open the ticket.
2. Scroll to the end.

Use the filter for {{GROUP}}.
"""
KINDS = {"Never": "rule", "Lyon": "fact", "2026": "history", "Be brief": "rule"}
FILE, REFERENCE = "planning/steps/work.md", "learnings/_global/references/work.md"


def sorting(model, test={"label": "a"}, kinds=KINDS):  # noqa: B006
    def reply(request):
        if not request["messages"][0]["content"].startswith("You sort"):
            return test(request) if callable(test) else test
        shown = re.findall(r"Block (\d+):\n```\n(.*?)\n```", request["messages"][-1]["content"], re.DOTALL)
        kind = [
            next((kind for word, kind in kinds.items() if word in text), "technique") for _, text in shown
        ]
        return {
            "blocks": [
                {"block": int(number), "kind": one} for (number, _), one in zip(shown, kind, strict=True)
            ]
        }

    model.always(reply)


def bloat(project, description=DESCRIPTION, *others, **step):
    project.plan(*others, {"id": "work", "description": "", "validation_schema": LABEL, **step})
    project.write(FILE, description)
    return files(project)


def files(project):
    paths = (
        path for top in ("planning", "learnings", "knowledgebase") for path in (project.root / top).rglob("*")
    )
    return {path: path.read_bytes() for path in paths if path.is_file() and path.name != "_index.json"}


def test_each_block_goes_where_it_belongs_and_one_undo_reverses_it(project, model, database_url):
    before = bloat(project)

    def during_the_test(request):
        assert files(project) == before
        return {"label": "a"} if "Scroll to the end" in request["messages"][0]["content"] else "Missing guide"

    sorting(model, during_the_test)
    done = project.run("work", command="consolidate")
    assert project.read(FILE) == (
        "## Goal\nLabel the ticket.\n\nFrom 2026-04-01, refunds need a receipt.\n\n"
        "## Rules\n- Be brief.\n\nNever label a ticket twice.\n\n"
        f"## Guides\n- knowledgebase/notes/work.md\n- {REFERENCE}\n\n"
        f"## Paging\n\nUse the filter for {{{{GROUP}}}}.\n"
    )
    assert "## Paging\n\nTo see the whole thread:\n\n1. Open" in project.read(REFERENCE)
    assert (done["status"], done["history"]) == ("applied", ["On 2026-03-02 we measured 14 timeouts."])
    assert "14 timeouts" in project.workspace.log()[0]["reason"] and "Lyon" in project.workspace.notes.read(
        "work"
    )
    project.workspace.undo(done["change"])
    assert files(project) == before


def test_dry_run_shows_the_diff_and_sizes_and_neither_tests_nor_changes(project, model):
    before = bloat(project)
    sorting(model)
    shown = project.cli("consolidate", "work", "--dry-run").out
    assert "-The desk is in Lyon." in shown and f"The description: {len(DESCRIPTION)} ->" in shown
    assert (files(project), len(model.requests)) == (before, 1)


def test_failed_test_changes_nothing_and_is_not_paid_for_twice(project, model):
    before = bloat(project)
    sorting(model, "Not JSON")
    first = project.run("work", command="consolidate", code=1)
    calls = len(model.requests)
    assert project.run("work", command="consolidate", code=1)["proposal"] == first["proposal"]
    assert ("did not validate" in first["why"][0], files(project), len(model.requests)) == (
        True,
        before,
        calls,
    )
    sorting(model)
    assert project.run("work", "--again", command="consolidate")["status"] == "applied"


def test_outage_is_not_held_against_a_consolidation(project, model):
    bloat(project)
    sorting(model, Raw({"error": {"message": "Down"}}, 503))
    assert "Down" in project.run("work", command="consolidate", code=1)["error"]
    sorting(model)
    assert project.run("work", command="consolidate")["status"] == "applied"


def test_loss_in_the_moving_is_caught_before_any_test(project, model, monkeypatch):
    monkeypatch.setattr("hardwon.upkeep.rearrange._joined", lambda *_: "## Goal\nLabel the tickets.\n")
    before = bloat(project)
    sorting(model)
    assert project.run("work", command="consolidate", code=1)["status"] == "rejected"
    assert (files(project), len(model.requests)) == (before, 1)


def test_hand_edit_during_the_test_wins(project, model):
    bloat(project)
    sorting(model, lambda _: project.write(FILE, "Mine") and {"label": "a"})
    assert "has changed since" in project.run("work", command="consolidate", code=1)["error"]
    assert (project.read(FILE), (project.root / REFERENCE).exists()) == ("Mine", False)


def test_step_that_cannot_be_tested_becomes_a_proposal(project, model):
    before = bloat(project, DESCRIPTION, {"id": "fetch"}, context_dependencies=["fetch"])
    sorting(model)
    done = project.run("work", command="consolidate", code=3)
    assert ('until "fetch"' in done["why"][0], files(project)) == (True, before)
    assert project.cli("answer", project.workspace.inbox()[0]["id"], "yes").code == 0
    assert "Scroll" in project.read(REFERENCE)


def sections(count, text):
    return "".join(
        f"\n## Topic {chr(97 + n // 26)}{chr(97 + n % 26)}\n{text.format(n)} {'It is a long story. ' * 25}\n"
        for n in range(count)
    )


def test_hard_rule_is_always_in_the_prompt_and_a_tip_may_be_only_listed(project, model):
    bloat(
        project,
        "## Goal\nLabel it.\n"
        + sections(30, "You must never use key {}.").replace("It is a", "It must be a")
        + sections(20, "The tip is number {}.").replace("Topic", "Tip"),
    )

    def reads_a_listed_guide(request):
        listed = re.search(r"(\S+) \(.*\) is not attached", request["messages"][0]["content"])[1]
        return (
            {"label": "a" if "The tip is" in results(request)[0] else "?"}
            if results(request)
            else call("read_file", path=listed)
        )

    sorting(model, reads_a_listed_guide, {})
    done = project.run("work", command="consolidate")
    prompt = project.workspace.prompt("work")["messages"][0]["content"]
    assert all(f"never use key {n}." in prompt for n in range(30)) and "The tip is number 19" not in prompt
    assert done["held_back"] and done["sizes"]["after"] < done["sizes"]["before"] / 2


def test_step_with_no_tools_keeps_everything_attached(project, model):
    bloat(project, "## Goal\nLabel it.\n" + sections(40, "The tip is number {}."), config={"tools": []})
    sorting(model, kinds={})
    project.run("work", command="consolidate")
    assert project.workspace.prompt("work")["messages"][0]["content"].count("The tip is number") == 40


def test_text_that_steps_share_ends_up_in_one_guide(project, model):
    shared = sections(2, "You must sign in as user {}.")
    bloat(
        project,
        "## Goal\nLabel it.\n" + shared,
        {"id": "other", "description": "## Goal\nCount it.\n" + shared},
    )
    sorting(model)
    for step in ("work", "other"):
        assert project.run(step, command="consolidate")["status"] == "applied"
        assert project.workspace.prompt(step)["messages"][0]["content"].count("sign in as user") == 2
    assert [path.name for path in (project.root / REFERENCE).parent.iterdir()] == ["shared.md"]
    assert "duplicated" not in {one["kind"] for one in project.workspace.health()["triggers"]}


@pytest.mark.parametrize(
    ("text", "is_history"),
    [
        ("On 2026-03-02 the export failed twice, and we did not notice.", True),
        ("Observed on 2026-03-02: the page took 9 s.", True),
        ("On 2026-03-02 the export failed, so wait 5 s.", False),
        ("On 2026-03-02 the export failed. Retry it.", False),
        ("Skip tickets created before 2026-01-01.", False),
        ("On 2026-03-02 we decided to never bid twice.", False),
        ("Tickets opened after 2026-01-01 go to Lyon.", False),
        ("The tickets opened after 2026-01-01 go to Lyon.", False),
        ("On 2026-03-02 it failed, and we switched to port 8080.", False),
        ("On 2026-03-02 the export failed, use the v2 endpoint.", False),
        ("On 2026-03-03 the upload timed out: keep batches small.", False),
        ("On 2026-03-04 the job crashed and Legal ruled out big refunds.", False),
        ("Am 2026-03-02 nie zweimal bieten.", False),
    ],
)
def test_rule_with_a_date_is_still_a_rule(text, is_history):
    assert cut(f"## Rules\n{text}")[0].may_be_history == is_history


BLOCKS = [
    "## Rules",
    "## Exports",
    "### When it is late",
    "Use port {}.",
    "- Keep tab {} open.",
    "Do these:\n\n1. Save {}.\n2. Close it.",
    "```\nrun {}\n\n\nstop\n```",
]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from(BLOCKS), max_size=12), st.randoms(use_true_random=False))
def test_whatever_the_model_says_no_line_is_dropped_and_no_loss_is_found(parts, chance):
    text = "## Goal\nWork.\n\n" + "\n\n".join(part.format(number) for number, part in enumerate(parts))
    placed = {piece: chance.choice(["rule", "technique", "fact", "history"]) for piece in cut(text)}
    moves = rearrange("work", text, placed, Room(12_000, True, True, lambda _: False, {}))
    new = [moves.description, *moves.created.values(), render(moves.history)]
    assert all(piece.text in "\n".join(new) for piece in placed)
    assert check_no_loss(text, new).lost == []


def test_condition_stays_with_what_it_governs_and_a_named_section_stays_put():
    text = "## Goal\nSee the Paging section.\n## Paging\nScroll.\n"
    text += "## Refunds\nThe following applies to Germans.\n\nRefund.\n\nAsk."
    _, paging, refunds = cut(text)
    assert (paging.stays, refunds.text.endswith("Ask.")) == (True, True)


@pytest.mark.parametrize(
    ("text", "fits"), [("The desk is in Lyon.", True), ("Escalate refunds to the manager.", False)]
)
def test_order_never_becomes_a_note(text, fits):
    assert cut(f"## Desk\n{text}")[0].may_be_note == fits


def test_consolidation_that_would_push_out_another_steps_guide_is_rejected(project, model):
    project.write("learnings/_global/references/zz.md", "Never do it. " * 280)
    other = {"id": "other", "description": "## Guides\nlearnings/_global/references/"}
    bloat(
        project, "## Goal\nLabel it.\n" + sections(20, "The tip is number {}."), other, config={"tools": []}
    )
    sorting(model, kinds={})
    assert 'attached to step "other"' in project.run("work", command="consolidate", code=1)["why"][0]


def test_proposal_lapses_when_a_guide_that_it_counted_on_grows(project, model):
    project.write("learnings/old.md", "Short.")
    bloat(
        project,
        DESCRIPTION + "\n## Guides\n- learnings/old.md\n",
        {"id": "fetch"},
        context_dependencies=["fetch"],
    )
    sorting(model)
    first = project.run("work", command="consolidate", code=3)["proposal"]
    project.write("learnings/old.md", "Longer.")
    assert project.cli("answer", first, "yes").code == 1
    second = project.run("work", command="consolidate", code=3)["proposal"]
    assert [one["id"] for one in project.workspace.inbox()] == [second] != [first]


DESK = {
    "Refunds": "Money goes back to the card that paid. ",
    "Passwords": "Send the reset link to a customer who is locked out. ",
    "Parcels": "Look up the tracking number with the courier. ",
    "Allergies": "The kitchen has a list of the nuts in each dish. ",
}


def test_call_gets_cheaper_and_keeps_every_rule(project, model):
    text = "## Goal\nLabel it.\n\n## Rules\n- Be brief.\n- Be kind.\n- Be brief.\n" + "".join(
        f"\n## {title}\n{advice * 12}\n\nNever joke about {title.lower()}.\n"
        for title, advice in DESK.items()
    )
    project.triage(config={"tools": []}, description="")
    project.write("inbox.csv", "id,text\n1,I forgot my password\n")
    project.write(FILE, text)

    def sent():
        return "".join(one["content"] for one in project.workspace.prompt("work")["messages"])

    before = sent()
    sorting(model, kinds={})
    done = project.run("work", command="consolidate")
    after = sent()
    assert done["status"] == "applied" and len(after) < 0.6 * len(before)
    assert all(f"Never joke about {title.lower()}." in after for title in DESK)
    assert ("reset link" in after, "courier" in after, after.count("Be brief.")) == (True, False, 1)
    tested = model.requests[-1]["messages"]
    assert "".join(one["content"] for one in tested) == after


def test_step_with_items_is_not_made_dearer(project, model):
    project.triage(config={"tools": []}, description="")
    project.write(
        FILE, "## Goal\nLabel it.\n" + sections(8, "Never use key {}.").replace("It is", "It must be")
    )
    sorting(model, kinds={})
    assert project.run("work", command="consolidate")["status"] == "unchanged"
