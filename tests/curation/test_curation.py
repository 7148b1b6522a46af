import json
import signal
import threading

import pytest
from fake_model import Raw, call, calls, results
from project import LABEL

from hardwon.curation import statements
from hardwon.errors import RefusedError
from hardwon.memory import knowledge

ACME = "knowledgebase/notes/acme.md"
NOTING = {"tools": [], "knowledgebase_access": "read-write", "knowledgebase_contribution": "Facts on firms."}
LEARNING = {"tools": [], "learnings_access": "read-write", "learning_objective": "How to answer."}


def is_curator(request):
    return request["messages"][0]["content"].startswith(("You keep the", "You reorganize"))


def curating(model, curator, step="Acme's CEO is Ann."):
    """The curator makes one turn of calls, and then ends."""

    def reply(request):
        chosen = step if not is_curator(request) else "Done" if results(request) else curator
        return chosen(request) if callable(chosen) else chosen

    model.always(reply)


def noting(text, topic="acme"):
    return call("note_add", topic=topic, text=text)


def snapshot(project):
    return {path: path.read_bytes() for path in (project.root / "knowledgebase").rglob("*.md")}


def test_fact_from_one_run_reaches_another_step_in_the_next_until_undone(project, model, database_url):
    project.plan({"id": "use", "description": f"## Guides\n{ACME}"}, {"id": "work", "config": NOTING})
    curating(model, noting("Acme's CEO is Ann."))
    run = project.run()
    assert (run["model_calls"], run["curation"][0]["files"]) == (4, [ACME])
    assert "Acme's CEO is Ann." in project.workspace.prompt("use")["messages"][0]["content"]
    (source,) = project.workspace.why(ACME, "Ann")
    assert (source["actor"], source["run"], source["step"]) == (
        "curator:knowledgebase",
        run["run_id"],
        "work",
    )
    project.workspace.undo(run["run_id"])
    assert (snapshot(project), project.workspace.notes.list()) == ({}, [])


@pytest.mark.parametrize(
    ("settings", "config", "options"),
    [
        ({"use_knowledgebase": False}, {}, []),
        ({}, {"knowledgebase_access": "read"}, []),
        ({}, {"knowledgebase_contribution": " "}, []),
        ({}, {}, ["--test"]),
    ],
)
def test_curator_runs_only_with_the_switch_access_and_contribution(project, model, settings, config, options):
    project.write("workflow.json", settings)
    project.plan({"id": "work", "config": NOTING | config})
    curating(model, noting("A fact."))
    assert project.run(*options)["model_calls"] == 1


def test_failed_step_teaches_nothing(project, model):
    project.plan({"id": "work", "validation_schema": LABEL, "config": NOTING | LEARNING})
    curating(model, noting("A fact."))
    assert project.run(code=1)["curation"] == []


def test_newer_fact_is_current_and_the_older_in_history_each_with_its_run(project, model):
    project.plan({"id": "work", "config": NOTING})
    curating(model, noting("The CEO is Ann."))
    first = project.run()
    curating(model, call("note_edit", topic="acme", old="The CEO is Ann.", new="The CEO is Bo."))
    second = project.run()
    assert "The CEO is Ann." in model.requests[-1]["messages"][1]["content"]
    lines = [(one["line"], one["text"], one["run"]) for one in project.workspace.why(ACME, "CEO")]
    assert lines == [(3, "- The CEO is Bo.", second["run_id"]), (None, "- The CEO is Ann.", first["run_id"])]


def test_delivered_notes_reported_as_findings_do_not_grow_the_notes(project, model):
    project.workspace.notes.add("acme", "Acme's CEO is Ann.")
    project.plan({"id": "work", "description": f"## Guides\n{ACME}", "config": NOTING})
    before, wordings = (
        snapshot(project),
        ["Acme's CEO is Ann.", "ann is the CEO of Acme", "**The CEO of Acme is Ann**"],
    )
    for number in range(30):
        curating(model, noting(wordings[number % 3], topic=["acme", f"findings {number}"][number % 2]))
        assert project.run()["curation"][0]["status"] == "done"
    assert snapshot(project) == before


def test_items_are_curated_in_batches_and_none_is_left_out(project, model):
    project.triage(count=45, config=NOTING)
    curating(model, "Done", {"label": "a"})
    run = project.run()
    shown = "".join(request["messages"][1]["content"] for request in model.requests if is_curator(request))
    assert [batch["jobs"] for batch in run["curation"]] == [20, 20, 5]
    assert all(shown.count(f"message {n}\n") == 1 for n in range(1, 46))


def test_step_never_waits_for_a_curator_and_a_failed_job_does_not_stop_the_next(project, model):
    project.plan(
        {"id": "a", "config": NOTING}, {"id": "b", "config": NOTING}, {"id": "c", "description": "Last."}
    )
    last_step_began = threading.Event()

    def curator(request):
        assert last_step_began.wait(60)
        return (
            Raw({"error": {"message": "Refused"}}, 400)
            if 'step "a"' in request["messages"][1]["content"]
            else noting("From b.")
        )

    curating(
        model,
        curator,
        lambda request: str("Last." in request["messages"][0]["content"] and last_step_began.set()),
    )
    run = project.run()
    assert [(batch["step"], batch["status"]) for batch in run["curation"]] == [("a", "failed"), ("b", "done")]
    assert "Refused" in run["curation"][0]["error"] and "From b." in project.read(ACME)


def test_one_curator_writes_at_a_time_across_processes(project, model):
    project.plan({"id": "work", "config": NOTING})
    steps_done, busy, overlaps = threading.Barrier(2, timeout=120), threading.Lock(), []

    def curator(request):
        overlaps.append(not busy.acquire(blocking=False))
        threading.Event().wait(1)
        busy.release()
        return noting(f"Fact {len(overlaps)}.")

    curating(model, curator, lambda _: str(steps_done.wait()))
    assert [child.wait() for child in [project.start("run"), project.start("run")]] == [0, 0]
    assert (overlaps, project.read(ACME).count("Fact")) == ([False, False], 2)


@pytest.mark.parametrize("point", ["after-commit", "before-curation", "after-curation"])
def test_kill_around_curation_loses_no_job_and_applies_none_twice(project, model, point):
    project.workspace.notes.add("acme", "Count: x")
    project.tables(rows={})
    project.plan({"id": "work", "save_to": "rows", "config": NOTING})
    project.cli("log")
    curating(model, call("note_edit", topic="acme", old="Count:", new="Count: x"), {"id": 1})
    assert project.start("run", HARDWON_CRASH_AT=point).wait() == -signal.SIGKILL
    run = project.run(command="resume")
    assert ([batch["status"] for batch in run["curation"]], project.read(ACME).count("x")) == (["done"], 2)
    assert sum(map(is_curator, model.requests)) == 2


def test_curators_calls_count_toward_the_limits(project, model):
    project.write("workflow.json", {"limits": {"tokens": 400}})
    project.plan({"id": "work", "config": NOTING})
    curating(model, noting("A fact."))
    assert "token limit" in project.run()["curation"][0]["error"]


def test_curator_cannot_write_a_whole_file_or_leave_its_store(project, model):
    project.write("soul/soul.md", "## Objective\nMine")
    project.write(ACME, "- A fact.\n" + "- Filler.\n" * 1500)
    before = snapshot(project)
    project.plan({"id": "work", "config": NOTING})
    attempts = [
        ("write_file", {"path": ACME, "content": "x"}),
        ("note_edit", {"topic": "acme", "old": project.read(ACME), "new": "x"}),
        ("note_add", {"topic": "../../soul/soul", "text": "x"}),
        ("learning_add", {"subject": "a", "text": "x"}),
        ("read_file", {"path": "soul/soul.md"}),
    ]
    curating(model, calls(*attempts))
    project.run()
    assert all(text.startswith("Refused") for text in results(model.requests[-1]))
    assert (snapshot(project), project.read("soul/soul.md")) == (before, "## Objective\nMine")


def test_direct_mode_has_the_tools_one_review_turn_and_keeps_a_hand_edit(project, model):
    project.write(ACME, "- Old.\n")
    project.plan({"id": "work", "config": NOTING | {"knowledgebase_write_method": "direct"}})

    def review(_):
        project.write(ACME, "- Mine.\n")
        return noting("Second.\n\n# Not a heading")

    model.says(call("note_edit", topic="acme", old="Old.", new="First."), "The answer", review, "Done")
    run = project.run()
    assert "Facts on firms." in model.requests[2]["messages"][-1]["content"] and run["curation"] == []
    assert project.read(ACME) == "- Mine.\n- Second. # Not a heading\n"
    assert "does not fit" in run["steps"][0]["notices"][0]
    assert (project.folder(run) / "output.md").read_text() == "The answer"


@pytest.mark.parametrize("method", ["agent", "direct"])
def test_nothing_is_learned_when_the_server_drops_part_of_the_prompt(project, model, method):
    config = NOTING | LEARNING | {"knowledgebase_write_method": method}
    project.plan({"id": "work", "description": "Keep to this rule. " * 1600, "config": config})
    model.usage = {"prompt_tokens": 2050, "completion_tokens": 5, "total_tokens": 2055}
    model.says(*[noting("A fact.")] * (method == "direct"))
    model.always("Done")
    run = project.run()
    assert "guides may not have arrived" in run["steps"][0]["notices"][0]
    assert (run["curation"], snapshot(project)) == ([], {})


def test_learning_curator_sees_failures_and_its_lesson_goes_stale_unless_confirmed(
    project, model, monkeypatch
):
    monkeypatch.setattr("hardwon.memory.learnings.STALE_AFTER_RUNS", 2)
    project.plan({"id": "work", "validation_schema": LABEL, "config": LEARNING})
    lesson = call("learning_add", subject="labels", text="The lookup tool does not work.")
    model.says({"label": "wrong"})
    curating(model, lesson, {"label": "a"})
    project.run()
    assert "label must be one of" in model.requests[-1]["messages"][1]["content"]
    assert '"The lookup tool does not work."\n' in project.workspace.prompt("work")["messages"][0]["content"]
    curating(model, "Done", {"label": "a"})
    project.run()
    project.run()
    assert [one["text"] for one in project.cli("learning", "list", "--stale", "--json").json] == [
        "The lookup tool does not work."
    ]
    curating(model, lesson, {"label": "a"})
    assert "up for review" in project.cli("run").err
    assert "(stale" in model.requests[-3]["messages"][0]["content"]
    assert [one["stale"] for one in project.workspace.learnings.list()] == [False]


@pytest.fixture
def finished(project, model):
    """A run that had no contribution, in a workflow that has one now, and an older note."""
    model.always("Acme's CEO is Ann.")
    run = project.run()
    project.plan({"id": "work", "config": NOTING})
    project.workspace.notes.add("old", "An old fact.")
    return run["run_id"]


@pytest.mark.parametrize(("options", "topics"), [([], ["acme", "old"]), (["--replace"], ["acme", "old"])])
def test_update_extracts_again_as_one_undoable_change(project, model, finished, options, topics):
    before = snapshot(project)
    curating(model, noting("Acme's CEO is Ann."))
    done = project.cli("kb", "update", finished, *options, "--json").json
    assert [one["topic"] for one in project.workspace.notes.list()] == topics
    project.workspace.undo(done["change"])
    assert snapshot(project) == before


@pytest.mark.parametrize("reply", [Raw({"error": {"message": "Down"}}, 400), "Done"])
def test_failed_replace_leaves_the_old_notes(project, model, finished, reply):
    before = snapshot(project)
    curating(model, reply)
    assert (project.cli("kb", "update", finished, "--replace").code, snapshot(project)) == (1, before)


def test_fact_added_during_a_reorganization_survives(project, model):
    project.workspace.notes.add("acme inc", "Acme buys bolts.")
    project.workspace.notes.add("acme", "Acme is in Oslo.")

    def slowly(_):
        assert project.start("note", "add", "acme inc", "Added meanwhile.").wait() == 0
        return call("note_move", topic="acme-inc", text="Acme buys bolts.", to="acme")

    curating(model, slowly)
    done = project.workspace.kb.reorganize("Merge the two notes on Acme")
    assert "+- Acme buys bolts." in done["files"][1]["diff"]
    assert [one["text"] for one in project.workspace.kb.export()] == [
        "# acme inc\n\n- Added meanwhile.\n",
        "# acme\n\n- Acme is in Oslo.\n- Acme buys bolts.\n",
    ]


def test_clear_is_undoable_and_export_has_everything(project, tmp_path):
    project.write("knowledgebase/notes/deep/a b.md", "# Only a title\n\n## And a heading\n")
    project.workspace.notes.add("acme", "A fact.")
    before = snapshot(project)
    project.cli("kb", "export", tmp_path / "all.json")
    assert [one["topic"] for one in json.loads((tmp_path / "all.json").read_text())] == ["acme", "deep/a b"]
    cleared = project.cli("kb", "clear", "--json").json
    assert snapshot(project) == {}
    project.workspace.undo(cleared["change"])
    assert snapshot(project) == before


def test_small_models_findings_are_checked_against_the_evidence_and_the_notes(project):
    project.workspace.notes.add("acme", "Acme has 80 employees.")
    draft, evidence = knowledge.Draft(project.root), "After a good year, Acme has 95 employees."
    edit = statements.edit_for(draft, "notes", "Acme's staff", "Acme has 95 employees.", evidence)
    assert (edit["op"], edit["topic"], edit["old"]) == ("edit", "acme", "Acme has 80 employees.")
    with pytest.raises(RefusedError, match="does not say that"):
        statements.edit_for(draft, "notes", "acme", "Acme has 59 employees.", evidence)


def test_same_words_about_another_topic_are_a_new_fact(project, model):
    project.workspace.notes.add("acme", "Based in Oslo.")
    project.plan({"id": "work", "description": f"## Guides\n{ACME}", "config": NOTING})
    curating(model, noting("Based in Oslo.", topic="beta"))
    project.run()
    assert "Oslo" in project.workspace.notes.read("beta")


def test_cancel_stops_a_curator(project, model):
    project.plan({"id": "work", "config": NOTING})
    curating(model, lambda _: project.workspace.cancel("last") and noting("Too late."))
    assert (project.run(code=1)["status"], snapshot(project)) == ("cancelled", {})


def test_request_lapses_with_the_process_that_made_it(project, model):
    project.workspace.notes.add("acme", "A fact.")
    before = snapshot(project)
    assert project.start("kb", "clear", HARDWON_CRASH_AT="before-curation").wait() == -signal.SIGKILL
    assert (len(project.cli("kb", "export", "--json").json), snapshot(project)) == (1, before)


LOSSY_MERGE = calls(
    ("note_add", {"topic": "all", "text": "Acme buys bolts."}),
    ("note_edit", {"topic": "acme", "old": "Acme buys bolts, but never in May.", "new": ""}),
)
CLAIMED_MOVE = call("note_edit", topic="acme", old="Acme buys bolts, but never in May.", new="")


@pytest.mark.parametrize("edits", [LOSSY_MERGE, CLAIMED_MOVE])
def test_lossy_reorganization_is_rejected_whole_and_remembered(project, model, edits):
    project.workspace.notes.add("acme", "Acme buys bolts, but never in May.")
    before = snapshot(project)
    curating(model, edits)
    first, second = (
        project.cli("kb", "reorganize", "Merge the notes. Do not remove anything.", "--json")
        for _ in range(2)
    )
    assert (first.code, first.json["status"], snapshot(project), project.workspace.inbox()) == (
        1,
        "rejected",
        before,
        [],
    )
    assert "never in May" in first.json["why"][0] and second.json["proposal"] == first.json["proposal"]


def test_loss_that_was_asked_for_is_shown_and_waits_for_a_yes(project, model):
    project.workspace.notes.add("acme", "Acme buys bolts, but never in May.")
    curating(model, CLAIMED_MOVE)
    done = project.cli("kb", "reorganize", "Remove what we know of bolts")
    (waiting,) = project.workspace.inbox()
    assert (done.code, "lost: Acme buys bolts" in done.out, "bolts" in project.read(ACME)) == (3, True, True)
    project.workspace.notes.add("acme", "Added meanwhile.")
    assert project.cli("answer", waiting["id"], "yes").code == 0
    assert project.read(ACME) == "# acme\n\n- Added meanwhile.\n"


def test_curators_lossy_merge_is_held_once_and_not_asked_again_after_a_no(project, model):
    project.workspace.notes.add("acme", "Acme buys bolts, but never in May.")
    project.plan({"id": "work", "config": NOTING})
    before = snapshot(project)
    curating(model, LOSSY_MERGE)
    project.run()
    assert "held for review" in project.cli("run").out
    (waiting,) = project.workspace.inbox()
    project.cli("answer", waiting["id"], "no")
    project.run()
    assert (snapshot(project), project.workspace.inbox()) == (before, [])


def test_curator_cannot_shorten_a_fact_unseen(project, model):
    fact = "Acme pays net 30, needs a PO number, and never accepts cheques."
    project.workspace.notes.add("acme", fact)
    project.plan({"id": "work", "config": NOTING})
    curating(model, call("note_edit", topic="acme", old=fact, new="Acme has payment terms."))
    assert project.run()["curation"][0]["proposal"] and fact in project.read(ACME)
