"""What steps are handed from the registry and Brain, and what they may write there."""

import pytest
from fake_model import call, calls, results

from hardwon.memory.registry import entries
from hardwon.memory.registry.matching import BUDGET

WRITES = {"registry_access": "read-write"}
NOTES = {"knowledgebase_access": "read-write", "knowledgebase_write_method": "direct"}


@pytest.fixture
def repository(project):
    (folder := project.root.parent / "repo/.memory/knowledge").mkdir(parents=True)
    project.write("workflow.json", {"name": "review", "registry": {"path": "../repo/.memory/knowledge"}})
    return folder.parents[1]


@pytest.fixture
def brain(project):
    (folder := project.root.parent / "brain/company").mkdir(parents=True)
    (folder / "pricing.md").write_text("# Pricing\n\n- Seats cost 12 euros.\n")
    project.write("workflow.json", {"brain": {"path": "../brain", "access": "write"}})
    return folder.parent


def told(project, **options):
    return "\n".join(
        message["content"] for message in project.workspace.prompt("work", **options)["messages"]
    )


def each_file(project, *paths, **step):
    project.write("files.json", [{"path": path} for path in paths])
    project.plan({"id": "work", "for_each": {"source": "files.json", "key": "path"}, **step})


def test_a_step_gets_decisions_in_force_and_the_entries_on_its_files(project, repository):
    registry = project.workspace.registry
    registry.add("decision", "Throw errors")
    registry.add("decision", "Return errors", supersedes="ADR-001")
    for area in ("`src/auth.py:40`", "src/", "src/**/*.py", "tests/auth.py", "src/billing.py", "auth"):
        registry.add("pitfall", f"Trouble in {area}", {"Area": area})
    registry.add("pattern", "Name by role", {"Rule": "No utils."})
    each_file(project, "src/auth.py", "docs/index.md")
    on_auth, on_docs = (told(project, item=path) for path in ("src/auth.py", "docs/index.md"))
    ids = ["ADR-001", "ADR-002", "P-001", *(f"PF-00{number}" for number in range(1, 7))]
    assert [one for one in ids if f"- {one}:" in on_auth] == [
        "ADR-002",
        "P-001",
        "PF-001",
        "PF-002",
        "PF-003",
        "PF-006",
    ]
    assert [one for one in ids if f"- {one}:" in on_docs] == ["ADR-002", "P-001"]
    each_file(project, "src/auth.py", config={"registry_access": "none"})
    assert "registry" not in told(project)


def test_of_1000_entries_the_matching_one_fits_and_the_rest_are_searchable(project, repository, model):
    for kind, field in ((entries.DECISION, "Decision"), (entries.PITFALL, "Area")):
        texts = (
            entries.written(kind.id(n), f"Topic{n} matter", {field: f"src/m{n}.py"}, 2) for n in range(1, 501)
        )
        (repository / ".memory/knowledge" / kind.file).write_text("\n\n".join(texts) + "\n")
    each_file(project, "src/m17.py")
    request = project.workspace.prompt("work")["messages"][-1]["content"]
    assert request.split("\n")[1].startswith("- PF-017:") and request.count("PF-") == 1
    assert len(request) < BUDGET + 300 and "more did not fit. Search finds them." in request
    assert "ADR-003" not in request
    model.says(call("search", query="topic3"), "Done.")
    project.run()
    assert "ADR-003" in results(model.requests[-1])[0]


@pytest.mark.parametrize("is_shared", [True, False])
def test_entries_commit_with_their_step_and_go_with_its_undo(project, model, request, is_shared):
    is_shared and request.getfixturevalue("repository")
    project.plan({"id": "work", "config": WRITES | {"retries": 0}, "validation_schema": {"type": "object"}})
    add = call("registry_add", kind="pitfall", title="Slow", fields={"Area": "a.py"})
    for answer, arguments, code in (("not JSON", [], 1), ({}, ["--test"], 0)):
        model.says(add, answer)
        project.run(*arguments, code=code)
        assert not project.workspace.registry.list()
    model.says(add, {}, add, {})
    first = project.run()
    assert "Added 0 entries to the registry. PF-001 had been recorded before." in project.cli("run").out
    (entry,) = project.workspace.registry.list()
    assert first["registry"]["added"] == ["PF-001"] and first["run_id"] in entry["fields"]["Recorded by"]
    assert "Undid" in project.cli("undo", first["run_id"]).out and not project.workspace.registry.list()


def test_an_output_is_saved_to_the_registry_with_its_items_file(project, repository, model):
    each_file(project, "src/a.py", save_to="registry", config=WRITES | {"tools": []})
    model.says(
        {"pitfalls": ["Slow"]}, {"summary": "x", "pitfalls": [{"title": "Slow", "issue": "It loops."}]}
    )
    assert project.run()["registry"] == {"added": ["PF-001"], "repeats": []}
    assert project.workspace.registry.for_files(["src/a.py"])[0]["fields"]["Issue"] == "It loops."
    each_file(project, "src/a.py", save_to="registry")
    assert "registry_access" in project.workspace.check()["errors"][0]


def test_a_step_that_may_write_a_repository_cannot_write_its_registry_or_git(project, repository, model):
    project.workspace.registry.add("pitfall", "Kept")
    for path in (".git/hooks", "src"):
        (repository / path).mkdir(parents=True)
    project.plan({"id": "work", "config": {"write_paths": ["../repo"], "tools": ["default", "shell"]}})
    places = [
        ".memory/knowledge/pitfalls.md",
        ".memory/knowledge/.hardwon/x",
        ".git/hooks/pre-commit",
        "src/a",
    ]
    writes = [("write_file", {"path": f"../repo/{place}", "content": "x"}) for place in places]
    writes += [("shell", {"command": f"echo y >> '{repository}/{place}'"}) for place in places]
    model.says(calls(*writes), "Done.")
    project.run()
    assert [text.startswith(("Wrote", "Exit code 0")) for text in results(model.requests[-1])] == [
        *[False] * 3,
        True,
    ] * 2
    project.plan({"id": "work", "config": {"write_paths": ["../repo/.memory/knowledge/sub"]}})
    assert "typed tools" in project.workspace.check()["errors"][0]


def test_giving_a_step_the_registry_to_write_is_a_widening(project):
    edits = project.workspace.plan.acting_as("builder")
    assert edits.set_config("work", WRITES, reason="x")["widenings"] == [
        'Step "work" may now add to the registry.'
    ]


@pytest.mark.parametrize(
    "named", ["brain:company/pricing for the price.", "`brain:company/pricing.md`", "brain:company/"]
)
def test_a_brain_note_is_delivered_like_a_guide(project, brain, named):
    project.plan({"id": "work", "description": f"Quote.\n\n## Guides\n- {named}\n"})
    assert "Seats cost 12 euros." in told(project)


@pytest.mark.parametrize(
    ("named", "access", "why"),
    [
        ("brain:company/pricing", "off", "no access to Brain"),
        ("brain:company/gone", "read", "missing"),
        ("brain:../secret", "read", "no note of Brain's"),
        ("brain:/etc/passwd", "read", "no note of Brain's"),
        ("brain:company/link", "read", "is a link"),
    ],
)
def test_a_note_that_cannot_be_read_is_said_in_prompt_and_log(project, brain, model, named, access, why):
    (secret := brain.parent / "secret.md").write_text("Hidden.")
    (brain / "company/link.md").symlink_to(secret)
    project.write("workflow.json", {"brain": {"path": "../brain", "access": access}})
    project.plan({"id": "work", "description": f"Quote.\n\n## Guides\n- {named}\n"})
    model.says(call("read_file", path=named), "Done.")
    (step,) = project.run()["steps"]
    sent = str(model.requests[-1])
    assert (
        why in step["notices"][0] and why in told(project) and "Hidden." not in sent and "euros" not in sent
    )


def test_a_step_keeps_one_decision_in_brain_and_search_finds_it(project, brain, model):
    project.plan({"id": "work", "config": NOTES})
    for topic, plan in (("company/pricing", "Monthly"), ("sales/terms", "Annual")):
        model.says(
            call("note_add", topic=f"brain:{topic}", text=f"Decision on plans: {plan} only."), "Ok.", "Ok."
        )
        project.run()
    text = (brain / "company/pricing.md").read_text()
    assert "Annual only. (decided by step:work of my workflow, 20" in text and "Monthly" not in text
    assert not (brain / "sales").exists()
    assert project.workspace.search("annual plans")[0].path == "brain:company/pricing.md"
    project.write("workflow.json", {"brain": {"path": "../brain"}})
    model.says(call("note_add", topic="brain:company/pricing", text="More."), "Ok.", "Ok.")
    project.run()
    assert "may not write Brain" in results(model.requests[-1])[0]
