"""What the page on trust is told."""

from hardwon.learning.trust import Trust


def test_savings_and_the_evidence_of_rules(project, model):
    rules = [
        {"when": {"id": {"lte": 2}}, "then": {"label": "b"}},
        {"when": {"id": {"lte": 3}}, "then": {"label": "a"}},
    ]
    model.always({"label": "a"})
    project.triage(5, rules=rules)
    project.write(
        "workflow.json", {"models": {"compat:fake": {"usd_per_million": {"input": 1000, "output": 0}}}}
    )
    project.run()
    right = {"001": "b", "002": "a", "003": "a", "004": "b"}
    project.workspace.tables.upsert(
        "rows", [{"id": n, "label": one} for n, one in right.items()], confirm=True
    )
    trust = Trust(project.workspace._ledger)
    told = trust.of_step("work")
    assert told["answered"] == {"rules": 3, "student": 0, "model": 2}
    assert (told["saved"]["calls"], round(told["saved"]["usd"], 6)) == (3, 0.3)
    assert [(one["for"], one["against"]) for one in told["rules"]["active"]] == [
        (["001"], ["002"]),
        (["003"], []),
    ]
    assert trust.mixed_up("rows", "work", "label", "a", "b") == ['{"id": "004"}']
    trust.remove_rule("work", rules[0])
    assert [one["for"] for one in trust.of_step("work")["rules"]["active"]] == [["002", "003"]]
