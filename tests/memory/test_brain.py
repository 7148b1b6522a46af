"""The owner's side of Brain: writing it, importing notes, and curating its folders."""

import os
import time

import pytest
from fake_model import call, calls, results
from reviews import killed_at

from hardwon.curation.statements import beside_brain
from hardwon.errors import InputError
from hardwon.importers.brain import importing
from hardwon.models import profiles
from hardwon.pulse.passes import run_pass

NOTES = "knowledgebase/notes"
ACME = b"\xef\xbb\xbf# Acme\r\n\r\n- Acme's CEO is Ann.\r\n"
CURATED = {"knowledgebase_access": "read-write", "knowledgebase_contribution": "Facts."}
SEATS, REFUNDS = "Seats cost 12 euros.", "Refunds must be paid within 14 days."
FILLER = "".join(f"- Plan P{n} includes {n} seats and a share of the support desk.\n" for n in range(80))


def access(project, mode, **more):
    project.write("workflow.json", {"brain": {"path": "../brain", "access": mode}, **more})


@pytest.fixture
def root(project):
    access(project, "write")
    (project.root.parent / "brain/company").mkdir(parents=True)
    return project.root.parent / "brain"


@pytest.fixture
def large(root):
    (note := root / "company/terms.md").write_text(f"# Terms\n\n- {SEATS}\n{FILLER}\n## EU\n\n- {REFUNDS}\n")
    return note


def names(project, *guides, **step):
    listed = "".join(f"- {guide}\n" for guide in guides)
    project.plan({"id": "work", "description": f"Quote.\n\n## Guides\n{listed}", **step})


def told(project, **options):
    return str(project.workspace.prompt("work", **options)["messages"])


def move(text, to="brain:company/refunds"):
    return ("note_move", {"topic": "brain:company/terms", "text": text, "to": to})


def files(folder):
    return {
        path: path.read_bytes() for path in folder.rglob("*.*") if path.suffix == ".md" or "plan" in path.name
    }


def test_the_owner_adds_reads_and_undoes(project, root):
    access(project, "read")
    assert "Brain's change 1" in project.cli("note", "add", "brain:Company/Price list", SEATS).out
    assert "Nothing changed" in project.cli("brain", "add", "company/price-list", SEATS).out
    assert SEATS in project.workspace.notes.read("brain:company/price-list")
    assert [one["topic"] for one in project.run("list", command="brain")] == ["brain:company/price-list"]
    with pytest.raises(InputError, match="only read"):
        project.workspace.notes.acting_as("mcp").add("brain:company/x", "More.")
    assert project.cli("brain", "undo", 1).code == 0 and not project.workspace.brain.list()
    assert [one["actor"] for one in project.run("log", command="brain")] == ["owner", "owner"]


@pytest.mark.parametrize("name", ["../x", "/etc/x", "a/.hardwon/x", "a\\b", "", "link/x", "file/x"])
def test_a_reference_cannot_leave_brain(project, root, name):
    (root / "link").symlink_to(project.root)
    (root / "file").write_text("x")
    assert project.cli("brain", "add", f"brain:{name}", "A fact.").code == 2
    assert project.workspace.brain.add("company/x", "A fact.")["change"] == 1


def test_a_decision_is_updated_in_place_and_keeps_what_is_nested_below_it(project, root):
    (note := root / "company/plans.md").write_text("- Decision on plans: Monthly.\n  - Bo has the figures.\n")
    project.cli("brain", "decide", "sales/terms", "Plans", "Annual.", "--by", "the board")
    assert note.read_text().startswith("- Decision on Plans: Annual. (decided by the board, 20")
    assert note.read_text().endswith(")\n  - Bo has the figures.\n") and not (root / "sales").exists()
    project.cli("brain", "add", "sales/terms", SEATS)
    twice = project.cli("brain", "add", "sales/terms", "Decision on plans: Weekly.", "--replaces", SEATS)
    assert "is in brain:company/plans already" in twice.err


def test_a_folder_is_named_in_any_spelling(project, root):
    (root / "Our Firm").mkdir()
    assert project.workspace.brain.add("our-firm/prices", SEATS)["path"] == "brain:Our Firm/prices"
    names(project, "`brain:Our Firm/`")
    assert SEATS in told(project)


@pytest.mark.parametrize(
    "guide",
    [f"{NOTES}/acme co.md", f"[it](./{NOTES}/acme%20co.md).", f"`{NOTES}/`", f"{NOTES}/{{{{WHO}}}}.md"],
)
def test_an_imported_note_still_reaches_its_step_and_undo_brings_it_back(project, root, guide):
    access(project, "read")
    project.write(f"{NOTES}/acme co.md", ACME)
    project.write(f"{NOTES}/own.md", f"- See [Acme](acme%20co.md), or `{NOTES}/acme co.md`.\n")
    project.write("variables/variables.json", {"variables": [{"name": "WHO", "value": "acme co"}]})
    names(project, guide)
    before = files(project.root.parent)
    assert project.run("import", "acme*", "--to", "company", "--dry-run", command="brain")["files"]
    assert files(project.root.parent) == before
    done = project.run("import", "Acme Co", "--to", "company", command="brain")
    assert (root / "company/acme-co.md").read_bytes() == ACME and "CEO is Ann" in told(project)
    assert [one["topic"] for one in project.workspace.notes.list()] == ["own"]
    assert project.read(f"{NOTES}/own.md").count("brain:company/acme-co") == 2
    project.workspace.undo(done["change"])
    assert before.items() <= files(project.root).items()


@pytest.mark.parametrize(
    ("step", "mode", "why"),
    [
        ({}, "off", "no access to Brain"),
        ({"description": f"## Inputs\n{NOTES}/{{{{ANY}}}}.md"}, "read", "can also choose"),
        ({"config": {"read_paths": [NOTES]}}, "read", "read_paths"),
        ({"script": f"open('{NOTES}/acme.md')"}, "read", "from the disk"),
    ],
)
def test_an_import_that_a_step_would_lose_by_is_refused(project, root, step, mode, why):
    access(project, mode)
    project.write(f"{NOTES}/acme.md", ACME), project.write(f"{NOTES}/other.md", "- More.\n")
    project.plan({"id": "work", **step})
    before = files(project.root.parent)
    done = project.cli("brain", "import", "acme", "--to", "company")
    assert done.code == 2 and why in done.err and files(project.root.parent) == before


def test_a_clash_is_shown_and_an_equal_note_is_none(project, root):
    project.write(f"{NOTES}/acme.md", ACME), project.write(f"{NOTES}/other.md", "- More.\n")
    (there := root / "company/acme.md").write_text("# Acme\n\n- Acme's CEO is Bo.\n")
    before = files(project.root.parent)
    done = project.cli("brain", "import", "*", "--to", "company")
    assert done.code == 1 and "-- Acme's CEO is Bo.\n+- Acme's CEO is Ann." in done.out
    assert files(project.root.parent) == before
    there.write_text("# Acme\n\n- Acme's CEO is Ann.\n")
    assert len(project.workspace.brain.import_notes([NOTES], to="company")["notes"]) == 2


@pytest.mark.parametrize("point", ["after-commit", "after-brain-copy", "local"])
def test_a_killed_import_loses_nothing_and_a_second_finishes(project, root, point):
    local = project.write(f"{NOTES}/acme.md", ACME)
    names(project, f"{NOTES}/acme.md")
    project.workspace.version()
    if point == "local":
        # With the copy in history already, the first rename is the workspace's own.
        (root / "company/acme.md").write_bytes(ACME)
        project.workspace.brain.log()
    arguments = ("brain", "import", "acme", "--to", "company")
    assert project.start(*arguments, HARDWON_CRASH_AT=point.replace("local", "after-rename")).wait() == -9
    assert local.exists() or (root / "company/acme.md").read_bytes() == ACME
    assert project.cli(*arguments).code == 0 and not local.exists() and "CEO is Ann" in told(project)


def test_a_note_edited_during_its_import_stays(project, root, monkeypatch, database_url):
    local = project.write(f"{NOTES}/acme.md", ACME)
    monkeypatch.setattr(importing, "crash_point", lambda _: local.write_text("- Newer.\n"))
    done = project.cli("brain", "import", "acme", "--to", "company")
    assert done.code == 1 and "Every local note stays" in done.err and local.read_text() == "- Newer.\n"


def test_a_step_that_searched_a_note_still_finds_it(project, root, model):
    project.write(f"{NOTES}/acme.md", ACME)
    project.plan({"id": "work", "config": {"knowledgebase_access": "read"}})
    project.workspace.brain.import_notes(["acme"], to="company")
    model.says(calls(("search", {"query": "CEO"}), ("read_file", {"path": "brain:company/acme.md"})), "Done.")
    project.run()
    assert ["CEO is Ann" in text for text in results(model.requests[-1])] == [True, True]


@pytest.mark.parametrize(
    "edit",
    [
        call("note_edit", topic="brain:company/terms", old=REFUNDS, new=""),
        call("note_add", topic="brain:company/x", text="Decision on discounts: Any."),
    ],
)
def test_a_curator_is_told_of_brain_and_its_removals_there_wait_for_the_owner(project, root, model, edit):
    project.workspace.brain.add("company/terms", REFUNDS)
    project.workspace.brain.decide("company/terms", "discounts", "Never over 10%.")
    project.plan({"id": "work", "config": CURATED})
    before = files(root)
    model.says("Found things.", edit, "Done.")
    project.run()
    system, request = (one["content"] for one in model.requests[1]["messages"])
    assert "brain:<folder>/<note>" in system and REFUNDS in request and files(root) == before
    (held,) = project.workspace.inbox()
    assert held["files"][0]["path"] == "brain:company/terms.md"
    project.workspace.decide(held["id"], approve=True)
    assert files(root) != before


def test_the_embedded_curator_writes_brain_only_where_it_is_told_to(project, root):
    project.workspace.brain.add("company/acme", "Acme's CEO is Ann.")
    edit = {"store": "notes", "op": "add", "topic": "Acme", "text": "Acme's CEO is Bo."}
    assert beside_brain(root, edit, "Facts.") == edit
    assert beside_brain(root, edit, "Facts, in brain:company.") == edit | {
        "op": "edit",
        "topic": "brain:company/acme",
        "old": "Acme's CEO is Ann.",
    }


def test_code_removes_repeats_and_stale_notes_only_go_up_for_review(project, root, model):
    assert project.run("curate", command="brain") == {"status": "unchanged", "folders": []}
    kept = "- The CEO is Ann.\n\nIn the EU:\n\n- No cash.\n\nIn the US:\n\n- No cash.\n"
    decided = "- Decision on plans: {} (decided by Bo, 2024-0{}-01)\n".format
    (root / "company/acme.md").write_text("- Acme is in Oslo.\n" * 2 + decided("Annual.", 2) + kept)
    (root / "company/all.md").write_text(
        "- Acme is in Oslo.\n" + decided("Monthly.", 1) + "- The CEO is Ann.\n"
    )
    (old := root / "company/old.md").write_text("- Faxes work.\n")
    os.utime(old, (time.time() - 100 * 86400,) * 2)
    assert {(one["subject"], one["kind"]) for one in project.workspace.health()["triggers"]} >= {
        ("brain:company/", "repeated"),
        ("brain:company/", "stale"),
    }
    assert "Up for review: stale: brain:company/old" in project.cli("brain", "curate", "company").out
    assert (root / "company/acme.md").read_text() == "- Acme is in Oslo.\n" + decided("Annual.", 2) + kept
    names(project, "brain:company/all")
    assert "Annual." in told(project) and "Monthly." not in told(project) and told(project).count("Oslo") == 1
    assert old.exists() and not model.requests and "Monthly." in str(project.workspace.brain.log())


def test_a_regrouping_keeps_references_whole_and_a_fact_added_meanwhile(project, root, large, model):
    def meanwhile(_):
        assert project.start("brain", "add", "company/terms", "Trials last a week.").wait() == 0
        return "Done."

    before = large.read_text()
    model.says(calls(move(REFUNDS)), "Done.", calls(move(REFUNDS)), meanwhile)
    assert project.run("curate", "--dry-run", command="brain")["status"] == "preview"
    assert large.read_text() == before and not (root / ".hardwon").exists()
    assert project.run("curate", command="brain")["status"] == "applied"
    assert (root / "company/refunds.md").read_text() == f"# refunds\n\n## EU\n\n- {REFUNDS}\n"
    assert "Trials last a week." in large.read_text() and REFUNDS not in large.read_text()
    names(project, "brain:company/terms")
    assert REFUNDS in told(project)


@pytest.mark.parametrize(
    "fault",
    [
        ("note_edit", {"topic": "brain:company/terms", "old": SEATS, "new": ""}),
        ("note_edit", {"topic": "brain:company/terms", "old": "12 euros", "new": "13 euros"}),
        move(SEATS, "brain:elsewhere/prices"),
    ],
)
def test_a_regrouping_that_loses_or_strays_is_rejected_whole(project, root, large, model, fault):
    before = files(root)
    model.says(calls(move(REFUNDS), fault), "Done.")
    (folder,) = project.run("curate", command="brain", code=1)["folders"]
    assert folder["status"] == "rejected" and folder["why"] and files(root) == before


def test_a_regrouping_keeps_to_the_budget(project, large, model):
    access(project, "read", limits={"tokens": 200})
    assert "token limit" in project.cli("brain", "curate").out and not model.requests


def test_the_transcript_of_a_regrouping_is_pruned(project, large, model):
    model.says("Done.")
    project.run("curate", command="brain")
    (folder,) = (project.root / "runs").iterdir()
    os.utime(folder, (0, 0))
    assert project.run(command="prune")["removed"] == [folder.name]


def test_pulse_reports_with_read_access_and_curates_once_with_write(project, root, large, model):
    project.plan({"id": "work", "script": "out({})"})
    access(project, "read")
    before = files(root)
    first = project.run("run", command="pulse")
    assert (
        "brain curate" in first["decisions"][0]["question"] and files(root) == before and not model.requests
    )
    access(project, "write")
    project.workspace.pulse.decide(first["decisions"][0]["id"], "approve")
    model.says(calls(*(move(line[2:], "brain:company/plans") for line in FILLER.split("\n")[:30])), "Done.")
    second = project.run("run", command="pulse")
    assert second["model_calls"] == 2 and "Brain's change" in second["issues"][0]["action_taken"]
    last = project.workspace.brain.log()[0]
    assert last["actor"] == "pulse" and project.workspace.brain.undo(last["id"])
    assert project.run("run", command="pulse")["model_calls"] == 0 and files(root) == before


@pytest.mark.parametrize("point", ["before-commit", "after-commit"])
def test_pulse_keeps_the_issues_of_its_curations_when_it_died_in_the_second(project, root, point):
    for folder in ("company", "sales"):
        project.write(f"../brain/{folder}/terms.md", f"# Terms\n\n- {SEATS}\n- {SEATS}\n")
    project.plan({"id": "work", "script": "out({})"})
    project.workspace.brain.log()
    with killed_at(point, 2):
        run_pass(project.workspace._ledger, None, [])
    project.run("run", command="pulse")
    assert sorted(one["action_taken"] for one in project.workspace.pulse.issues()) == [
        "Curated brain:company/, as Brain's change 2.",
        "Curated brain:sales/, as Brain's change 3.",
    ]
    assert (root / "sales/terms.md").read_text().count(SEATS) == 1


def test_a_small_model_only_names_subjects_and_starts_no_note_for_one_fact(
    project, root, large, model, monkeypatch
):
    def subject(request):
        fact = request["messages"][-1]["content"]
        return {
            "topic": "Small Plans"
            if fact[6:8] in ("0 ", "1 ", "2 ")
            else "terms"
            if "Plan" in fact
            else fact[:5]
        }

    monkeypatch.setattr(profiles, "_NEARBY", profiles._EMBEDDED)
    model.always(subject)
    assert project.run("curate", command="brain")["status"] == "applied"
    assert {one["topic"]: one["facts"] for one in project.workspace.brain.list()} == {
        "brain:company/small-plans": 3,
        "brain:company/terms": 79,
    }
