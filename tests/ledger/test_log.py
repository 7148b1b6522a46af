"""The log names rows, marks what is undone, is searched, and is read by run."""


def marks(workspace):
    return {one["id"]: one["undone_by"] for one in workspace.log() if one["undone_by"]}


def test_a_change_is_marked_while_its_undo_holds(project, model, database_url):
    model.always({"label": "a"})
    project.triage(count=2)
    run, workspace = project.run()["run_id"], project.workspace
    change = workspace.notes.add("acme", "Acme is in Oslo.")["change"]
    undo = workspace.undo(change)["change"]
    assert marks(workspace) == {change: undo} and workspace.diff(change)["undone_by"] == undo
    assert f"(undone by {undo})" in project.cli("diff", change).out
    redo = workspace.undo(undo)["change"]
    assert marks(workspace) == {undo: redo}
    whole = workspace.undo(run)
    assert marks(workspace) == {undo: redo} | dict.fromkeys(whole["undone"], whole["change"])
    (of_run,) = (one for one in workspace.log_by_run()["entries"] if one["run"])
    assert (of_run["count"], of_run["undone_by"]) == (2, whole["change"])


def test_runs_are_single_entries_and_a_search_finds_a_row(project, model, database_url):
    model.always({"label": "a"})
    project.triage(count=4)
    run, workspace = project.run()["run_id"], project.workspace
    workspace.tables.upsert("rows", [{"id": "003", "label": "b"}])
    workspace.notes.add("50%_off", "It ends in May.", reason="Told by Zoë")

    def listed(**wanted):
        told = workspace.log_by_run(**wanted)
        return told["total"], [(one["count"], one["first_rows"].get("rows")) for one in told["entries"]]

    assert listed(path="db/rows.json") == (2, [(1, "003"), (4, listed(run=run)[1][0][1])])
    assert listed(path="db/rows.json", offset=1, limit=1)[0] == 2
    assert sorted(listed(run=run)[1]) == [(1, "001"), (1, "002"), (1, "003"), (1, "004")]
    assert listed(search="003") == (2, [(1, "003"), (1, "003")])
    assert listed(search="003 OWNER") == (1, [(1, "003")])
    assert listed(search="zoë")[0] == 1
    for nothing in ("%%", "0_3", '"id"', "\0", "\ud800"):
        assert listed(search=nothing) == (0, [])
    assert len(project.run("--search", "003", "--run", run, command="log")) == 1
