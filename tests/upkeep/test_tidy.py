import pytest

GRAPH = {
    "version": "1",
    "entities": [
        {"id": "c1", "type": "company", "label": "Acme", "properties": {"size": 80}},
        {"id": "p1", "label": "Bolt"},
    ],
    "relationships": [{"id": "r1", "from": "c1", "to": "p1", "type": "buys", "properties": {"since": 2020}}],
}


def files(project):
    paths = (
        path for top in ("knowledgebase", "learnings", "planning") for path in (project.root / top).rglob("*")
    )
    return {
        str(path.relative_to(project.root)): path.read_bytes()
        for path in paths
        if path.is_file() and path.name != "_index.json"
    }


@pytest.fixture
def older(project):
    project.plan({"id": "work", "description": "## Guides\n- knowledgebase/rules.md"})
    for path, content in {
        "learnings/dead/.learning_metadata.json": {"runs": 3},
        "learnings/dead/SKILL.md": "",
        "learnings/alive/.learning_metadata.json": {},
        "learnings/alive/tips.md": "Scroll first.",
        "knowledgebase/_freshness.json": {},
        "knowledgebase/graph.json": GRAPH,
        "knowledgebase/rules.md": "# Rules\r\n\r\n1. Never bid twice.\r\n",
        "knowledgebase/context/context.md": "We sell bells.",
        "knowledgebase/notes/context.md": "Mine.",
    }.items():
        project.write(path, content)
    return files(project)


def test_tidy_keeps_all_real_content_as_one_undoable_change(project, older):
    done = project.cli("tidy", "--json").json
    now = {
        path.removeprefix("knowledgebase/"): content
        for path, content in files(project).items()
        if not path.startswith("planning")
    }
    assert now == {
        "learnings/alive/.learning_metadata.json": b"{}",
        "learnings/alive/tips.md": b"Scroll first.",
        "notes/rules.md": older["knowledgebase/rules.md"],
        "notes/context.md": b"Mine.",
        "notes/context-2.md": b"We sell bells.",
        "notes/acme.md": b"# acme\n\n- Acme (id: c1; type: company; size: 80)\n"
        b"- Acme buys Bolt (since: 2020)\n",
        "notes/bolt.md": b"# bolt\n\n- Bolt (id: p1)\n",
    }
    assert not (project.root / "learnings/dead").exists()
    assert "Never bid twice" in project.workspace.prompt("work")["messages"][0]["content"]
    assert project.workspace.tidy()["change"] is None
    project.workspace.undo(done["change"])
    assert files(project) == older


def test_preview_changes_nothing(project, older):
    assert (
        "Fold knowledgebase/rules.md into knowledgebase/notes/rules.md"
        in project.cli("tidy", "--dry-run").out
    )
    assert files(project) == older


def test_what_a_script_reads_or_code_cannot_read_stays(project, older):
    project.write("code/work/main.py", "open(kb / 'rules.md')")
    project.write("knowledgebase/graph.json", {"nodes": ["real"]})
    kept = " ".join(project.workspace.tidy()["kept"])
    assert "rules.md stays, because code/work/main.py" in kept and "graph.json stays" in kept
    assert {"knowledgebase/rules.md", "knowledgebase/graph.json"} <= files(project).keys()


@pytest.mark.parametrize(
    ("guide", "encoding"),
    [("knowledgebase/context/", "utf-8"), ("knowledgebase\\context\\context.md", "utf-16")],
)
def test_step_is_still_handed_its_guide_however_it_names_it(project, older, guide, encoding):
    project.plan({"id": "work", "description": ""})
    project.write("planning/steps/work.md", f"## Guides\n- {guide}\n".encode(encoding))
    project.workspace.tidy()
    assert "We sell bells." in project.workspace.prompt("work")["messages"][0]["content"]


@pytest.mark.parametrize(
    ("name", "text"), [("index.json", '{"login": "Twice"}'), ("SKILL.md", "---\nrules: [Pay once]\n---\n")]
)
def test_content_that_only_looks_like_metadata_stays(project, name, text):
    project.write(f"learnings/fetch/{name}", text)
    assert project.workspace.tidy()["change"] is None
