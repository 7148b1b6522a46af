"""Our own parsers meet jumbles of their own syntax. Each gives a result or names a fault."""

from contextlib import suppress

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from hardwon import InputError, check_no_loss
from hardwon.memory.registry import entries, matching
from hardwon.plan.guides import guides_of
from hardwon.plan.workflow import load
from hardwon.report.page import page

COMMON = [
    "\n",
    "\n\n",
    " ",
    "\t",
    "```",
    "~~~",
    "- ",
    "## ",
    "---",
    "<!--",
    "> ",
    "|",
    "\\",
    "é",
    "\u2028",
    "\x1b",
]
fuzzed = settings(max_examples=150, deadline=None, suppress_health_check=list(HealthCheck))


def jumbles(*pieces):
    return st.lists(st.sampled_from([*COMMON, *pieces, *pieces]), max_size=30).map("".join)


@fuzzed
@given(
    jumbles(
        *(
            f"\n```widget:{kind}\nsource: db/rows.json\n"
            for kind in ("text", "chart", "table", "stat", "row")
        ),
        *(
            "\n```\n",
            "source: ",
            "../.env",
            "path: ",
            "filter: ",
            "group_by: ",
            "sum: ",
            "limit: ",
            "columns: ",
        ),
        *("id", "n", "=", ">", "{", "-1", "1e999", "a.b", "\n- chart | source: db/rows.json | ", "<script>"),
    )
)
def test_a_report_plan(project, text):
    project.tables(rows={})
    project.workspace.tables.upsert("rows", [{"id": "a", "n": 1}, {"id": "b", "n": "x"}])
    project.write("reports/report_plan.md", text)
    assert isinstance(project.workspace.check()["errors"], list)
    assert "<script" not in page(project.workspace.report() or {"title": "", "sections": []})


@fuzzed
@given(
    jumbles(
        "\n\n## ADR-001: A",
        "\n### ADR-2",
        "ADR-",
        "**Status**:",
        "- **Area**: ",
        "Status: ",
        "a/*.py",
        "===",
        "#",
    )
)
def test_a_registry_file(text):
    read = entries.read(text, entries.DECISION)
    assert all(entry.source in text for entry in read.entries)
    assert all(1 <= line <= text.count("\n") + 1 for line, _ in read.faults)
    assert all(
        "\n" not in matching.told(one) for one in matching.choose(read.entries, ["a/b.py"], text).entries
    )


@pytest.fixture
def with_brain(project):
    project.write("workflow.json", {"brain": {"path": "../brain"}})
    project.write("variables/variables.json", {"variables": [{"name": "V", "value": "../.."}]})
    return project


@fuzzed
@given(
    jumbles(
        "knowledgebase/", "learnings/", "db/", "brain:", "../", "/", ".env", "a.md", "`", "](", "%2e", "{{V}}"
    )
)
@example(text="brain:## ")
def test_a_guides_section(with_brain, text):
    with_brain.plan({"id": "work", "description": f"## Guides\n{text}"})
    plan, root = load(with_brain.root).plan("default", {}), with_brain.root
    allowed = [root / "knowledgebase", root / "learnings", root.parent / "brain"]
    for guide in guides_of(plan, plan.steps["work"]):
        assert guide.refusal or any(map(guide.file.resolve().is_relative_to, allowed))


@fuzzed
@given(*[jumbles("Never ", "must ", "5", "`x`", "send", "if ", ".", "1. ", "[a](b)", "not ")] * 2)
def test_the_no_loss_check(old, new):
    with suppress(InputError):
        assert check_no_loss(old, [old]).ok
        report = check_no_loss(old, [new])
        assert report.ok == (not (report.lost or report.changed or report.added))
