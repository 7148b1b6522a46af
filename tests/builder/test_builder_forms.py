"""The path for the embedded model: code holds each form to what the owner said."""

import pytest

from hardwon.models import profiles


@pytest.fixture
def ask(project, model, monkeypatch):
    monkeypatch.setattr(profiles, "_NEARBY", profiles._EMBEDDED)
    project.plan({"id": "draft", "description": "## Rules\n- Be brief.\n\n## Guides\n"}, {"id": "send"})

    def turn(message, kind, form=None):
        model.always(lambda sent: {"kind": kind} if "which kind" in sent["messages"][0]["content"] else form)
        return project.cli("build", message, "--json").json

    return turn


@pytest.mark.parametrize(
    ("message", "kind", "form", "added"),
    [
        (
            "Note: Acme has 80 staff",
            "note",
            {"topic": "Acme", "fact": "Acme has 80 staff."},
            "+- Acme has 80 staff.",
        ),
        (
            "draft must never joke",
            "rule",
            {"rule": "Never joke."},
            r"- Be brief.\n- Never joke.\n\n## Guides",
        ),
        (
            "A constraint: always be kind",
            "purpose",
            {"section": "objective", "text": "Be kind."},
            "+- Be kind.",
        ),
        ("Add a step bye to say bye", "add_step", {"name": "bye", "task": "Say bye."}, r"## Goal\nSay bye."),
        ("Give send 1 retry", "setting", {"retries": 1}, '"retries": 1'),
        ("A table leads by url, per group", "table", {"table": "leads", "key": "url"}, '"per_group": true'),
        ("Set MOST to 5", "variable", {"variable": "MOST", "value": "5"}, '"value": 5'),
        ("Move send before draft", "move_step", None, '[\n+    {\n+      "description": "Do the work."'),
        ("Delete the send step.", "remove_step", None, '"id": "draft"'),
    ],
)
def test_one_choice_and_one_form_make_one_edit(ask, message, kind, form, added):
    (action,) = ask(message, kind, form)["actions"]
    assert added in action["files"][0]["diff"]


@pytest.mark.parametrize(
    ("message", "kind", "form"),
    [
        ("Note: Acme has 80 staff in Oslo", "note", {"topic": "Acme", "fact": "Acme has 8 staff in Oslo."}),
        ("draft must never tell a joke", "rule", {"rule": "Tell a joke."}),
        ("Never joke", "rule", None),
        ("Remove the first rule of draft", "remove_step", None),
        ("A table of leads", "table", {"table": "leads", "key": "hull"}),
        ("Add a step sort for each row of a.csv", "add_step", {"name": "sort", "task": "Sort each row."}),
        ("Sing", None, None),
        ("Why does draft always fail?", "rule", {"rule": "Always fail."}),
    ],
)
def test_what_the_owner_did_not_say_changes_nothing(ask, message, kind, form):
    turn = ask(message, kind, form)
    assert turn["reply"].startswith("Nothing was changed.") and not turn["actions"]
