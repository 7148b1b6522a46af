import json
import os

import pytest
from typer.testing import CliRunner

from hardwon import InputError
from hardwon.cli import app
from hardwon.upkeep.measures import MOST_CHARACTERS, measure

LAID_OUT = "## Goal\n## Inputs\n## Output\n## Rules\n## Done when\n## Guides\n"


def prose(size, seed):
    return " ".join(f"{seed}{number}" for number in range(size))[:size]


def found(texts, kind):
    return [trigger for trigger in measure(texts, layout=True) if trigger.kind == kind]


@pytest.mark.parametrize(
    ("sizes", "over"),
    [
        ([100, 100, 12_000], []),
        ([100, 100, 12_001], ["2"]),
        ([5000, 5000, 15_000], []),
        ([5000, 5000, 15_001], ["2"]),
    ],
)
def test_budget_is_three_medians_with_a_floor(sizes, over):
    texts = {str(n): prose(size, "abc"[n]) for n, size in enumerate(sizes)}
    assert [trigger.subject for trigger in found(texts, "oversized")] == over


@pytest.mark.parametrize(
    ("text", "dated"),
    [
        ("It broke on 2026-10-06.", True),
        ("We Measured 4 s.", True),
        ("As observed on staging.", True),
        ("See 20261225-210209-23d38c.", True),
        ("In run #41 it hung.", True),
        ("Run 3 checks, then call 555-12-1234.", False),
        ("```\n2026-10-06\n```", False),
    ],
)
def test_dated_and_incident_text_is_found_with_its_line(text, dated):
    assert [trigger.line for trigger in found({"a": f"Fine.\n\n{text}"}, "dated")] == [3] * dated


@pytest.mark.parametrize(("size", "count"), [(290, 0), (300, 2)])
def test_text_repeated_across_steps_is_found_however_it_is_wrapped(size, count):
    shared = prose(size, "word").strip().ljust(size, "x")
    texts = {
        "a": f"First.\n{shared}!",
        "b": "Other\n\n" + shared.replace(" ", "\n", 3),
        "c": prose(400, "c") * 2,
    }
    assert [(one.subject, one.line) for one in found(texts, "duplicated")] == [("a", 2), ("b", 3)][:count]


def test_missing_layout_sections_are_named():
    assert [
        one.detail for one in found({"a": LAID_OUT, "b": LAID_OUT.replace("Rules", "Tips")}, "layout")
    ] == ["no section Rules"]


def test_too_much_text_is_refused():
    with pytest.raises(InputError, match="at a time"):
        measure({"a": "x" * (MOST_CHARACTERS + 1)}, layout=False)


def test_stores_are_measured_and_nothing_blocks_a_run(project, model):
    project.plan({"id": "pick-job", "description": "We measured it. " * 1000})
    project.write("knowledgebase/notes/big.md", "x" * 4001)
    os.utime(project.write("knowledgebase/notes/old.md", "A fact."), (0, 0))
    project.write(
        "knowledgebase/notes/scoring.md",
        "Pick a job well.\nThe `pick-job` step description is the authority.",
    )
    told = project.cli("health", "--json")
    notes = [
        (one["kind"], one["subject"][20:], one["line"])
        for one in told.json["triggers"]
        if one["focus"] == "knowledge_design"
    ]
    assert (told.code, notes) == (
        0,
        [("oversized", "big.md", None), ("stale", "old.md", None), ("defers_to_step", "scoring.md", 2)],
    )
    model.always("Done")
    project.run()


def test_health_and_no_loss_need_no_workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "old.md").write_bytes(
        "\ufeff# Rules\r\n\r\n- Since 2026-01-01, never pay over 50 euros.\r\n".encode()
    )
    (tmp_path / "same.md").write_text("# Rules\n\n* Since 2026-01-01, **never** pay over 50 euros.\n")
    (tmp_path / "bent.md").write_text("# Rules\n\n- Since 2026-01-01, never pay over 500 euros.\n")
    health, same, bent = (
        CliRunner().invoke(app, words.split())
        for words in ("health old.md", "no-loss old.md same.md", "no-loss old.md bent.md")
    )
    assert "old.md, line 3: dated" in health.stdout and "layout" not in health.stdout
    assert (
        same.exit_code,
        bent.exit_code,
        "old.md:3: changed" in bent.stdout,
        "50 -> 500" in bent.stdout,
    ) == (0, 1, True, True)
    (finding,) = json.loads(CliRunner().invoke(app, ["no-loss", "old.md", "bent.md", "--json"]).stdout)[
        "findings"
    ]
    accepted = CliRunner().invoke(app, ["no-loss", "old.md", "bent.md", "--accept", finding["id"]])
    assert (f"[{finding['id']}]" in bent.stdout, accepted.exit_code) == (True, 0)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["bent.md", "old.md", "same.md"]
