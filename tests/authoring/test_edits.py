import json

import pytest

from hardwon import ConflictError, InputError

WHY = {"reason": "Because"}


def steps(project):
    return [step["id"] for step in json.loads(project.read("planning/plan.json"))["steps"]]


def test_steps_are_added_moved_changed_and_removed_with_their_reasons(project, database_url):
    plan = project.workspace.plan
    project.write("planning/steps/work.md", "Old")
    plan.change_step("work", {"description": None}, **WHY)
    plan.add_step({"id": "fetch", "type": "scripted"}, script="pass", config={"retries": 1}, **WHY)
    plan.declare_table("rows", {"key": ["id"], "writers": ["fetch", "work"]}, **WHY)
    assert project.cli("plan", "move", "fetch", "--reason", "It comes first").code == 0
    plan.change_step("work", {"description": "New", "save_to": "rows"}, **WHY)
    assert (steps(project), project.read("planning/steps/work.md")) == (["fetch", "work"], "New")
    removed = plan.remove_step("fetch", **WHY)
    assert (steps(project), project.workspace.check()["errors"]) == (["work"], [])
    project.workspace.undo(removed["change"])
    assert "retries" in project.read("planning/step_config.json")
    assert "It comes first" in [entry["reason"] for entry in project.workspace.log("planning/plan.json")]


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda plan: plan.change_step("work", {"title": "x"}, reason=" "), "needs a reason"),
        (lambda plan: plan.change_step("work", {"titel": "x"}, **WHY), 'Did you mean "title"'),
        (lambda plan: plan.change_step("wrok", {}, **WHY), 'Did you mean "work"'),
        (lambda plan: plan.change_step("work", {"id": "other"}, **WHY), "cannot change"),
        (lambda plan: plan.add_step({"id": "work"}, **WHY), "duplicate id"),
        (lambda plan: plan.add_step({"id": "../x", "type": "scripted"}, script="", **WHY), "needs an"),
        (lambda plan: plan.move_step("gone", after="gone", **WHY), 'no step "gone"'),
        (lambda plan: plan.remove_step("work", **WHY), 'no step "work"'),
        (lambda plan: plan.set_config("work", {"write_paths": ["soul"]}, **WHY), "holds or lies in"),
        (lambda plan: plan.declare_table("rows", {"key": ["city"]}, **WHY), "does not fit its rows"),
    ],
)
def test_edit_that_would_break_the_plan_changes_nothing(project, edit, message):
    project.plan({"id": "work"}, {"id": "next", "context_dependencies": ["work"]})
    project.tables(rows={})
    project.workspace.tables.upsert("rows", [{"id": 1}])
    before = project.workspace.log()
    with pytest.raises(InputError, match=message):
        edit(project.workspace.plan)
    assert project.workspace.log() == before


def test_fault_that_was_there_does_not_block_mending_another(project):
    project.plan({"id": "a", "next_step_id": "gone"}, {"id": "b", "next_step_id": "lost"})
    project.workspace.plan.change_step("a", {"next_step_id": None}, **WHY)
    assert len(project.workspace.check()["errors"]) == 1


def test_reply_has_missing_guides_and_only_the_triggers_that_the_edit_caused(project):
    project.plan({"id": "work"}, {"id": "other", "description": "On 2026-01-01 it broke."})
    description = "As measured, wait.\n## Guides\n- learnings/gone.md"
    done = project.cli(
        "plan", "change", "work", json.dumps({"description": description}), "--reason", "x", "--json"
    ).json
    assert (done["missing_guides"], done["change"] is not None) == (["learnings/gone.md"], True)
    assert [(one["kind"], one["subject"]) for one in done["health"]] == [("dated", "work")]


@pytest.mark.parametrize(
    ("config", "fields", "gain"),
    [
        ({"network": True}, {}, "reach the network"),
        ({"tools": ["shell"]}, {}, "use shell"),
        ({"secrets": ["KEY"]}, {}, "read the secret KEY"),
        ({"write_paths": ["out"]}, {}, "write out"),
        ({"knowledgebase_access": "read"}, {}, "read knowledgebase"),
        (
            {"learnings_access": "read-write", "learning_objective": "x"},
            {},
            "have a curator write the learnings",
        ),
        ({}, {"description": "## Guides\nknowledgebase/notes/a.md"}, "read knowledgebase/notes/a.md"),
        ({}, {"for_each": {"source": "private.csv"}}, "read private.csv"),
        ({"tools": [], "db_access": "none"}, {"description": "## Guides\nlearnings/a.md"}, None),
    ],
)
def test_widening_is_reported(project, config, fields, gain):
    plan = project.workspace.plan
    told = (
        plan.change_step("work", fields, **WHY)["widenings"]
        + plan.set_config("work", config, **WHY)["widenings"]
    )
    assert told[-1:] == [f'Step "work" may now {gain}.'] * bool(gain)


def test_models_widening_waits_for_the_owner_and_never_lands_on_a_changed_file(project):
    builder = project.workspace.plan.acting_as("builder")
    assert builder.declare_table("rows", {"key": ["id"]}, **WHY)["change"]
    first, second = (
        builder.set_config("work", config, **WHY) for config in ({"network": True}, {"tools": ["shell"]})
    )
    assert (first["change"], "network" in project.read("planning/step_config.json")) == (None, False)
    assert '{"network": true}' in project.cli("diff", first["proposal"]).out
    project.cli("answer", first["proposal"], "yes")
    assert ("network" in project.read("planning/step_config.json"), project.workspace.log()[0]["actor"]) == (
        True,
        "builder",
    )
    with pytest.raises(ConflictError, match="has changed since"):
        project.workspace.decide(second["proposal"], approve=True)


def test_going_round_a_person_or_to_another_provider_is_a_widening(project):
    project.plan({"id": "ask", "type": "human_input", "question": "Send?"}, {"id": "work"})
    plan = project.workspace.plan
    assert "without waiting for a person" in plan.remove_step("ask", **WHY)["widenings"][0]
    assert "to openai" in plan.set_config("work", {"model": "openai:gpt-5"}, **WHY)["widenings"][0]


def test_declined_edit_does_not_come_back_after_other_edits(project):
    builder = project.workspace.plan.acting_as("builder")
    project.workspace.decide(builder.set_config("work", {"network": True}, **WHY)["proposal"], approve=False)
    project.workspace.plan.set_config("work", {"retries": 1}, **WHY)
    assert (builder.set_config("work", {"network": True}, **WHY)["status"], project.workspace.inbox()) == (
        "declined",
        [],
    )


def test_new_step_cannot_overwrite_code(project):
    project.write("code/kept/main.py", "print(1)")
    for step in ({"id": "kept", "type": "scripted"}, {"id": "shared", "description": "x"}):
        with pytest.raises(InputError, match="only for a scripted step"):
            project.workspace.plan.add_step(step, script="print(2)", **WHY)
