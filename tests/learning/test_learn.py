"""`learn`: rules in code from corrections, rules in words for the rest, and rules that retire."""

import json
import random

import pytest
from fake_model import item_of
from orders import Orders, truth, usual

from hardwon.learning.evidence import Example
from hardwon.learning.mining import mine
from hardwon.learning.thresholds import rounded

GUIDE = "learnings/_global/references/work-rules.md"


def rules_of(project):
    return json.loads(project.read("planning/plan.json"))["steps"][0].get("rules", [])


def test_two_house_rules_are_learned_with_no_model_and_hold_on_new_rows(project, model):
    orders = Orders(project, model)
    orders.reviewed(80)
    told = project.run(command="learn")
    assert (told["applied"], len(told["proposed"]), model.requests, rules_of(project)) == ([], 2, [], [])
    assert project.run(command="learn")["proposed"] == told["proposed"]
    waiting = project.workspace.inbox()
    assert "Against it: none." in waiting[0]["why"] and "planning/plan.json" in str(waiting[0]["files"])
    changes = [
        project.run(one["id"], "yes", command="answer")["change"] for one in reversed(told["proposed"])
    ]
    assert {"when": {"plan": "enterprise"}, "then": {"priority": "urgent"}}.items() <= rules_of(project)[
        1
    ].items()
    assert {"gt": 200} in rules_of(project)[0]["when"].values()
    new = orders.arrive(100)
    project.run()
    assert orders.right(new) == 100 and project.run(command="learn")["proposed"] == []
    assert project.workspace.score()["candidates"][0]["accuracy"] == 1
    project.workspace.undo(changes[1])
    assert len(rules_of(project)) == 1


def test_reason_gives_the_threshold_and_the_why(project, model):
    orders = Orders(project, model)
    items = orders.arrive(30)
    project.run()
    why = "Anything over 333 goes to a manager"
    large = {"queue": "manager", "_reason": why}
    orders.review(items, lambda item: usual(item) | (large if int(item["amount"]) > 333 else {}))
    (proposed,) = project.workspace.learn(code_only=True)["proposed"]
    assert proposed["rule"] == {"when": {"amount": {"gt": 333}}, "then": {"queue": "manager"}, "why": why}


def test_declined_rule_is_not_proposed_again(project, model):
    Orders(project, model).reviewed(40)
    first, second = project.workspace.learn(code_only=True)["proposed"]
    project.workspace.decide(first["id"], approve=False)
    again = project.workspace.learn(code_only=True)
    assert again["proposed"] == [second] and "You declined it" in again["rejected"][0]["why"]


def test_rule_that_corrections_contradict_comes_back_and_stays_retired(project, model):
    orders = Orders(project, model)
    orders.reviewed(80)
    for one in project.workspace.learn(code_only=True)["proposed"]:
        project.workspace.decide(one["id"], approve=True)
    new = orders.arrive(20)
    project.run()
    calm = [item for item in new if item["plan"] == "enterprise"][:2]
    orders.review(calm, lambda item: truth(item) | {"priority": "normal"})
    (retiring,) = project.workspace.learn(code_only=True)["proposed"]
    assert (retiring["kind"], retiring["against"]) == ("retire", [item["id"] for item in calm])
    project.workspace.decide(retiring["id"], approve=True)
    assert [rule["then"] for rule in rules_of(project)] == [{"queue": "manager"}]
    assert project.workspace.learn(code_only=True)["proposed"] == []


def test_noise_seldom_passes_for_a_rule():
    proposed = 0
    for seed in range(100):
        chance, examples = random.Random(seed), []
        for number in range(80):
            said = {"label": chance.choice("abc")}
            item = {
                "plan": chance.choice("xyz"),
                "amount": chance.randint(1, 500),
                "text": " ".join(chance.sample([f"word{letter}" for letter in "abcdefghij"], 4)),
            }
            examples.append(
                Example(
                    str(number),
                    item | said,
                    said,
                    {"label": chance.choice("abc")} if chance.random() < 0.25 else said,
                )
            )
        proposed += bool(mine(examples, ["label"], ()))
    assert proposed <= 5


@pytest.mark.parametrize(
    ("test", "fixed", "against", "named", "expected"),
    [
        ("gte", [212, 340], [187, 20], [], {"gt": 200}),
        ("gte", [200, 340], [187], [], {"gte": 200}),
        ("gte", [231, 340], [224], [], {"gt": 225}),
        ("gte", [260, 340], [187], [240, 7], {"gt": 240}),
        ("lte", [0.31, 0.1], [0.52], [], {"lt": 0.5}),
        ("lte", [-3, -9], [4], [], {"lt": 0}),
    ],
)
def test_threshold_is_as_round_as_the_evidence_allows(test, fixed, against, named, expected):
    assert rounded(test, fixed[0], fixed, against, named) == expected


class Sarcasm:
    """Half of the rows are "b" for a reason that no code can state. The model knows once it is told."""

    def __init__(self, project, model, *suggested):
        project.triage(0)
        rows = [{"id": str(n), "text": f"Message x{n}", "label": "ab"[n % 2]} for n in range(24)]
        project.workspace.tables.upsert("rows", rows, confirm=True)
        self.suggested, self.reflections = list(suggested), []
        model.always(self)

    def __call__(self, request):
        told = request["messages"][0]["content"]
        if told.startswith("A step of a workflow"):
            self.reflections.append(request["messages"][-1]["content"])
            return {"rules": self.suggested}
        if "Everything is b" in told:
            return {"label": "b"}
        return {"label": "ab"[int(item_of(request)["id"]) % 2] if "Sarcasm" in told else "a"}


def test_rule_in_words_is_kept_if_unseen_rows_agree_and_loses_no_earlier_one(project, model):
    project.write(GUIDE, "# Mine\n\n- Never guess.\n")
    teacher = Sarcasm(project, model, "Everything is b.", "Sarcasm\nis b.")
    told = project.workspace.learn()
    (applied,) = told["applied"]
    assert project.read(GUIDE) == "# Mine\n\n- Never guess.\n- Sarcasm is b.\n"
    assert applied["held_out"]["after"] == 12 and [one["rules"] for one in told["rejected"]] == [
        ["Everything is b."]
    ]
    assert not any(f'"Message x{key}"' in teacher.reflections[0] for key in applied["fixed"])
    assert project.workspace.score()["candidates"][0]["accuracy"] == 1
    project.workspace.undo(applied["change"])
    assert "Sarcasm" not in str(project.workspace.prompt("work"))


def test_guide_stays_within_its_budget(project, model):
    full = "- Be careful with every message.\n" * 121
    project.write(GUIDE, full)
    Sarcasm(project, model, "Sarcasm is b.")
    (rejected,) = project.workspace.learn()["rejected"]
    assert "There is no room" in rejected["why"] and project.read(GUIDE) == full


def test_nothing_to_learn_from_is_said(project):
    project.triage()
    assert "no confirmed rows" in project.run(command="learn", code=2)["error"]


def test_pulse_learns_once_enough_corrections_have_come(project, model):
    Orders(project, model).reviewed(40)
    model.always({"summary": "Fine.", "findings": [], "assumptions": []})
    assert len(project.workspace.pulse.run()["learned"]["proposed"]) == 2
    assert project.workspace.pulse.run()["learned"]["proposed"] == []
