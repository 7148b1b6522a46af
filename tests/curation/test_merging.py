"""A fact is kept once, a replacement keeps the owner's lines, and each line keeps its author."""

import re

import pytest
from fake_model import call, calls, results

from hardwon import HardwonError
from hardwon.curation import statements
from hardwon.memory.knowledge import Draft

ACME = "knowledgebase/notes/acme.md"
NOTING = {"tools": [], "knowledgebase_access": "write", "knowledgebase_contribution": "Facts on firms."}
CURATOR = "curator:knowledgebase"


def curating(model, verdict="same", reorganizer=None):
    """The curator notes each row's text as it is, under its first word."""

    def reply(request):
        system, last = request["messages"][0]["content"], request["messages"][-1]["content"]
        if system.startswith("Do A and B"):
            return {"facts": verdict}
        if system.startswith("Can A and B"):
            return {"facts": "contradictory" if verdict == "same" else "compatible"}
        if results(request):
            return "Done"
        if system.startswith("You reorganize"):
            return reorganizer
        if system.startswith("You keep"):
            facts = re.findall(r"(?m)^text: (.*)", last)
            return calls(*(("note_add", {"topic": re.split(r"\W", fact)[0], "text": fact}) for fact in facts))
        return {"label": "a"}

    model.always(reply)


def run_over(project, *facts):
    project.triage(config=NOTING, for_each={"concurrency": 1})
    project.write("inbox.csv", "id,text\n" + "".join(f'{n},"{fact}"\n' for n, fact in enumerate(facts)))
    return project.run()


def facts_in(project):
    notes = project.workspace.kb.export()
    return [line[2:] for note in notes for line in note["text"].split("\n") if line.startswith("- ")]


def authors(project, path=ACME):
    return {one["text"][2:]: one["actor"] for one in project.workspace.why(path) if one["text"][0] == "-"}


def test_fact_in_other_words_is_kept_once_and_said_to_be_a_repeat(project, model):
    curating(model)
    facts = ["Acme is based in Oslo.", "Acme has 80 employees.", "Acme makes bolts."]
    again = ["Acme is headquartered in Oslo.", "Acme employs 80 people.", "Acme is a maker of bolts."]
    run = run_over(project, *facts, *again)
    assert facts_in(project) == facts
    assert '"Acme employs 80 people." for a repeat' in run["curation"][0]["notices"][1]


def test_facts_that_the_model_tells_apart_both_stay(project, model):
    curating(model, "different")
    facts = ["Acme is based in Oslo.", "Acme sells in Oslo.", "Acme's van is red.", "Acme's van is old."]
    run_over(project, *facts)
    assert facts_in(project) == facts


def test_no_verdict_merges_facts_that_differ_in_a_name_a_number_or_a_negation(project, model):
    curating(model)
    facts = [
        "Acme sells in Norway.",
        "Acme sells in Sweden.",
        "Acme does not sell in Norway.",
        "Acme used to sell in Norway.",
        "Acme won the prize in 2019.",
        "Acme won the prize in 2021.",
        "Acme makes bolts.",
        "Acme makes wheels.",
        "Acme makes nuts and bolts.",
        "Acme pays Ann through Bo.",
        "Acme pays Bo through Ann.",
    ]
    run_over(project, *facts)
    assert facts_in(project) == facts


def test_newer_value_in_other_words_replaces_the_older_with_its_source(project, model):
    curating(model)
    facts = ["Acme has 80 employees.", "Acme is based in Oslo."]
    first = run_over(project, *facts)
    second = run_over(project, *facts, "Acme employs 95 people.", "Acme is headquartered in Rome.")
    assert facts_in(project) == ["Acme employs 95 people.", "Acme is headquartered in Rome."]
    now, before = project.workspace.why(ACME, "employ")
    assert (now["run"], before["run"]) == (second["run_id"], first["run_id"])
    assert now["reason"].endswith("(2 items: 2, 3)")


def test_news_of_a_change_replaces_the_one_fact_that_it_ends(project, model):
    curating(model)
    kept = ["Acme sells in Norway.", "Acme's van is red.", "Acme's shop is big."]
    news = ["Acme's currency is now euros.", "Acme no longer makes bolts."]
    added = ["Acme now sells in Peru.", "Acme's shop is old too."]
    run_over(project, "Acme's currency is francs.", "Acme makes bolts.", *kept, *news, *added)
    assert facts_in(project) == [*news, *kept, *added]


def test_replace_rebuilds_from_all_the_saved_work_and_keeps_the_owners_lines(project, model):
    curating(model)
    facts = ["Acme has 80 employees.", "Acme makes bolts.", "Bolt is based in Bern."]
    run_over(project, *facts)
    newest = run_over(project, *facts, "Cog makes gears.")
    project.write(ACME, project.read(ACME).replace("80", "85") + "\nCall before noon.\n")
    project.write("knowledgebase/notes/mine.md", "- By hand.\n")
    before = facts_in(project)
    done = project.workspace.kb.update(newest["run_id"], replace=True)
    assert (done["status"], "did not write" in done["notices"][0]) == ("applied", True)
    assert (facts_in(project), done["files"]) == (before, [])
    assert "Call before noon." in project.read(ACME)


def test_replace_shows_what_would_go_and_waits(project, model, database_url):
    curating(model)
    facts = ["Acme makes bolts.", "Acme is based in Oslo."]
    run_over(project, *facts)
    project.workspace.tables.upsert("rows", [{"id": "1", "text": facts[0]}])
    done = project.cli("kb", "update", "--replace")
    assert (done.code, "lost: Acme is based in Oslo." in done.out, facts_in(project)) == (3, True, facts)
    (request,) = project.workspace.kb.requests()
    assert (request["status"], len(request["why"])) == ("proposed", 1)
    project.cli("answer", request["proposal"], "yes")
    assert facts_in(project) == facts[:1]


def test_update_from_a_run_that_only_skipped_says_so(project, model):
    curating(model)
    run_over(project, "Acme makes bolts.")
    again = project.run()["run_id"]
    assert "skipped those that were saved" in project.workspace.kb.enqueue_update(again)["why"]
    with pytest.raises(HardwonError, match="skipped those that were saved"):
        project.workspace.kb.update(again)


def test_refused_reorganization_is_not_listed_as_done(project, model):
    project.workspace.notes.add("acme", "Acme makes bolts.")
    curating(model, reorganizer=call("note_edit", topic="acme", old="Acme makes bolts.", new=""))
    assert project.workspace.kb.reorganize("Tidy up")["notices"][-1].endswith("so they are refused.")
    (request,) = project.workspace.kb.requests()
    assert (request["status"], "lost: Acme makes bolts." in request["why"][0]) == ("rejected", True)


def test_clear_is_undone_after_a_new_fact_and_each_line_keeps_its_author(project, model, database_url):
    curating(model)
    run_over(project, "Acme makes bolts.")
    project.write(ACME, project.read(ACME).replace("\n", "\r\n") + "- By hand.\r\n")
    cleared = project.workspace.kb.clear()
    project.workspace.notes.add("acme", "Acme is new.")
    project.workspace.undo(cleared["change"])
    assert authors(project) == {"Acme makes bolts.": CURATOR, "By hand.": "external", "Acme is new.": "owner"}
    assert [one["line"] for one in project.workspace.why(ACME, "bolts")] == [3]


def test_moved_line_keeps_its_author_and_outlasts_a_replacement(project, model):
    project.workspace.notes.add("acme inc", "Acme buys nuts.")
    curating(model, reorganizer=call("note_move", topic="acme inc", text="Acme buys nuts.", to="acme"))
    run_over(project, "Acme makes bolts.")
    project.workspace.kb.reorganize("Merge the notes")
    assert authors(project) == {"Acme makes bolts.": CURATOR, "Acme buys nuts.": "owner"}
    assert project.workspace.kb.update("last", replace=True)["status"] == "applied"
    assert "Acme buys nuts." in facts_in(project)


def test_rows_that_a_small_model_passed_over_are_picked_out():
    rows = "text: Acme makes bolts.\n\ntext: Bolt is a maker of nuts."
    assert statements.passed_over(rows, ["Acme makes bolts."]) == "text: Bolt is a maker of nuts."
    assert statements.passed_over(rows, []) == ""


@pytest.mark.parametrize(("city", "op"), [("Oslo", "add"), ("Rome", "edit")])
def test_small_models_statement_replaces_a_line_only_with_another_value(tmp_path, city, op):
    (tmp_path / ACME).parent.mkdir(parents=True)
    (tmp_path / ACME).write_text("- Acme is based in Oslo.\n")
    found = f"Acme is headquartered in {city}."
    edit = statements.edit_for(Draft(tmp_path), "notes", "Acme", found, found)
    assert (edit["op"], edit.get("old", edit["text"])) == (op, "Acme is based in Oslo.")
