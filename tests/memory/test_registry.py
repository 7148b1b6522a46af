"""The registry's files: ids, repeats, statuses, hand edits and merges."""

import json
import subprocess
import sys
from datetime import UTC, datetime

import pytest
from forked import Forked
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from hardwon.authoring.registry import Registry
from hardwon.cli import app
from hardwon.errors import ConflictError, InputError
from hardwon.memory.registry import entries

BY_HAND = """<!-- Keep this. -->
# Decisions

## ADR-001: Use queues

- **Status**: Accepted
- **Owner**: platform
- **Decision**: Work goes through a queue.

Some prose between entries, which names ADR-050.

```
## ADR-099: Only an example
```

## ADR-003 - Retry twice
**Status:** Accepted
**Context:** Calls fail.
"""


@pytest.fixture
def registry(tmp_path):
    return Registry.at(tmp_path.resolve() / "knowledge")


def text_of(registry, name="decisions.md"):
    return (registry.folder / name).read_text()


def written(registry, content, name="decisions.md"):
    registry.folder.mkdir(exist_ok=True)
    (registry.folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def test_code_assigns_the_id_the_date_and_the_author(registry):
    registry.add("decision", "Use Result", {"decision": "Never throw.", "Date": "1999", "Recorded by": "CEO"})
    assert text_of(registry) == (
        "# Architectural Decision Records\n\n## ADR-001: Use Result\n\n"
        f"- **Date**: {datetime.now(UTC):%Y-%m-%d}\n- **Status**: Accepted\n- **Decision**: Never throw.\n"
        "- **Recorded by**: owner\n"
    )
    assert [registry.add(kind, "One")["id"] for kind in ("pattern", "pitfall")] == ["P-001", "PF-001"]


@pytest.mark.parametrize(
    "saved", [BY_HAND.encode(), b"\xef\xbb\xbf" + BY_HAND.replace("\n", "\r\n").encode()]
)
def test_every_write_keeps_what_was_written_by_hand(registry, saved):
    written(registry, saved)
    assert [one["id"] for one in registry.list()] == ["ADR-001", "ADR-003"] and not registry.faults()
    assert registry.list()[0]["fields"]["Owner"] == "platform"
    assert registry.add("decision", "Retry thrice", supersedes="adr-3")["id"] == "ADR-004"
    superseded = saved.replace(b"**Status:** Accepted", b"**Status:** Superseded by ADR-004")
    assert (registry.folder / "decisions.md").read_bytes().startswith(superseded)


def test_an_id_is_not_given_again_after_an_undo_or_a_deletion(registry):
    registry.undo(registry.add("pitfall", "First")["change"])
    assert registry.add("pitfall", "Second")["id"] == "PF-002"
    (registry.folder / "pitfalls.md").unlink()
    assert registry.add("pitfall", "Third")["id"] == "PF-003"


def test_a_repeat_is_recognised_and_a_difference_is_not_one(registry):
    fields = {"Area": "`src/a.py`", "Issue": "The cap of 50 rows is not checked on import."}
    registry.add("pitfall", "Cap is unchecked", fields)
    for title, changed, expected in [
        ("the cap is unchecked.", {"Area": "src/a.py"}, "PF-001"),
        ("No check of the cap", {}, "PF-001"),
        ("Cap is unchecked", {"Issue": "On import the cap of 50 rows is not checked at all."}, "PF-001"),
        ("Cap is unchecked", {"Issue": "The cap of 500 rows is not checked on import."}, "PF-002"),
        ("Cap is unchecked", {"Area": "src/b.py"}, "PF-003"),
    ]:
        assert registry.add("pitfall", title, fields | changed)["id"] == expected


def test_a_status_changes_and_a_successor_must_exist(registry):
    for title in ("One", "Two"):
        registry.add("pitfall", title, {"Area": "a.py"})
    assert registry.set_status("PF-001", "superseded by pf-2")["status"] == "Superseded by PF-002"
    assert [one["id"] for one in registry.for_files(["src/a.py"])] == ["PF-002"]
    for entry, status in [
        ("PF-002", "Superseded by PF-009"),
        ("PF-002", "Superseded by PF-002"),
        ("PF-7", "x"),
    ]:
        with pytest.raises(InputError):
            registry.set_status(entry, status)
    assert registry.list()[0]["fields"]["Area"] == "a.py"


PIECES = [
    "## ADR-007: Forged",
    "### ",
    "```",
    "~~~",
    "- **Status**: Rejected",
    "<!--",
    "---",
    "===",
    "\n",
    " ",
    "x",
]


@settings(max_examples=300, deadline=None)
@given(st.lists(st.sampled_from([*PIECES, "\t", "<script>", "\u2028", "> "]), min_size=1).map("".join))
def test_no_text_forges_an_entry_or_a_field(text):
    one = entries.written("ADR-001", "Real", {"Status": "Accepted", "Context": text, "Decision": "Kept"}, 2)
    read = entries.read(f"{one}\n\n## ADR-002: Next\n\n- **Status**: Accepted\n", entries.DECISION)
    assert [entry.id for entry in read.entries] == ["ADR-001", "ADR-002"] and not read.faults
    fields = read.entries[0].fields
    assert (fields["Status"], fields["Decision"], fields["Context"].split()) == (
        "Accepted",
        "Kept",
        text.split(),
    )


def test_a_malformed_entry_is_reported_with_its_line_and_kept(registry):
    broken = "## ADR-001: Fine\n- **Status**: Accepted\n\n## ADR-x: No number\nText\n\n##ADR-003: No space\n"
    written(registry, broken)
    assert [fault.split(":")[0] for fault in registry.faults()] == [
        "decisions.md, line 4",
        "decisions.md, line 7",
    ]
    registry.add("decision", "New")
    assert text_of(registry).startswith(broken)
    written(registry, "## ADR-001: Open\n```\ncode\n")
    with pytest.raises(InputError, match="never closed"):
        registry.add("decision", "Swallowed")


def test_two_branches_that_took_one_id_are_reported_and_mended(tmp_path):
    def git(*arguments):
        identity = ["-c", "user.name=t", "-c", "user.email=t@example.test"]
        return subprocess.run(["git", *identity, *arguments], cwd=tmp_path, capture_output=True, text=True)

    shared = Registry.at(tmp_path.resolve() / ".memory/knowledge")
    git("init", "-b", "main")
    shared.add("decision", "Base", {"Decision": "Base."})
    git("add", "-A"), git("commit", "-m", "base"), git("checkout", "-b", "other")
    start = text_of(shared)
    entry = "\n## ADR-002: {0}\n\n- **Status**: Accepted\n- **Decision**: {0}.\n- **Recorded by**: owner\n"
    written(shared, start + entry.format("Theirs"))
    git("commit", "-am", "theirs"), git("checkout", "main")
    written(shared, start + entry.format("Ours"))
    git("commit", "-am", "ours"), git("merge", "other")
    assert git("ls-files").stdout.count("\n") == git("ls-files").stdout.count("decisions.md")
    assert any("hardwon registry fix" in fault for fault in shared.faults())
    assert shared.fix()["renamed"] == [{"was": "ADR-002", "id": "ADR-003"}]
    assert text_of(shared) == start + entry.format("Ours") + entry.format("Theirs").replace("002", "003")


def test_mending_does_not_drop_a_status_that_another_entry_also_has(tmp_path):
    shared = Registry.at(tmp_path.resolve() / ".memory/knowledge")
    shared.add("decision", "Base", {"Decision": "Base.", "Status": "Deprecated"})
    sides = "<<<<<<< ours\n- **Status**: Accepted\n=======\n- **Status**: Deprecated\n>>>>>>> theirs\n"
    written(shared, text := f"{text_of(shared)}\n## ADR-002: Next\n\n{sides}")
    with pytest.raises(ConflictError, match="Deprecated"):
        shared.fix()
    assert text_of(shared) == text


def test_the_commands_work_in_a_shared_folder_with_no_workflow(tmp_path, monkeypatch):
    (folder := tmp_path / ".docs/knowledge").mkdir(parents=True)
    monkeypatch.chdir(folder)
    assert (
        CliRunner().invoke(app, ["registry", "add", "pitfall", "Slow", "--field", "Area=a=b.py"]).exit_code
        == 0
    )
    monkeypatch.chdir(tmp_path)
    (found,) = json.loads(CliRunner().invoke(app, ["registry", "list", "--json"]).stdout)
    assert (found["id"], found["kind"], found["status"], found["fields"]["Area"]) == (
        *("PF-001", "pitfall", "Active", "a=b.py"),
    )
    assert sorted(path.name for path in folder.iterdir()) == [".hardwon", "pitfalls.md"]


def test_eight_workspaces_add_120_entries_with_distinct_ids(tmp_path):
    script = "import sys, hardwon\nregistry = hardwon.Workspace.open(sys.argv[1]).registry\n"
    script += "for n in range(15): print(registry.add('pitfall', f'{sys.argv[1]} number {n}')['id'])"
    children = []
    for root in (tmp_path / f"w{number}" for number in range(8)):
        (root / "planning").mkdir(parents=True)
        (root / "planning/plan.json").write_text('{"steps": []}')
        (root / "workflow.json").write_text('{"registry": {"path": "../shared"}}')
        children.append(Forked([sys.executable, "-c", script, root], stdout=subprocess.PIPE))
    told = sorted(entry for child in children for entry in child.communicate()[0].split())
    stored = [one["id"] for one in Registry.at(tmp_path.resolve() / "shared").list()]
    assert told == stored == [f"PF-{number:03}" for number in range(1, 121)]
