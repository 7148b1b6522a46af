"""Importing other projects' logs: ids, statuses and all text are kept, and nothing is added twice."""

import json
import re
from itertools import cycle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from hardwon.authoring.registry import Registry
from hardwon.cli import app
from hardwon.errors import InputError
from hardwon.importers.decision_logs import importing
from hardwon.memory.registry import matching
from hardwon.memory.registry.registry import read_all

LOG = """# Decision log

We keep these short.

## Storage

### D-1: Keep orders in MySQL

**Date:** 2024-01-05 · **Status:** Superseded by D-2

**Decision.** One MySQL server holds them.

---

## Interlude

The team grew, and D-1 began to hurt.

### D-2: Keep orders in Postgres

- Status: Accepted
- Decision: One Postgres cluster holds them, unlike D-1.
- Reviewed by: the platform team

A closing remark.
"""
RAW = """# Project Patterns

## Errors

- **Result types**: Business logic returns a result and never throws.
- Log an error once, where it is handled.
  - Not where it is raised.
"""


def nygard(number, title, status="Accepted", decision="We will do so."):
    sections = f"## Status\n\n{status}\n\n## Context\n\nOn {title}.\n\n## Decision\n\n{decision}\n"
    return f"# {number}. {title}\n\nDate: 2020-02-03\n\n{sections}"


@pytest.fixture
def registry(tmp_path):
    return Registry.at(tmp_path.resolve() / "knowledge")


@pytest.fixture
def take(registry, tmp_path):
    """Imports a file's text, or a folder's files by name."""

    def run(given, name="DECISIONS.md", **options):
        files = {name: given} if isinstance(given, str) else given
        for path, text in files.items():
            (tmp_path / "log" / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "log" / path).write_text(text)
        return registry.import_log(tmp_path / "log" / (name if isinstance(given, str) else ""), **options)

    return run


def held(registry):
    found, faults = read_all(registry.folder)
    assert not faults
    return {entry.id: entry for entry in found}


def stored(registry):
    return "\n".join(path.read_text() for path in sorted(registry.folder.glob("*.md")))


def lost(source, registry):
    return set(re.findall(r"\w+", source.casefold())) - set(re.findall(r"\w+", stored(registry).casefold()))


def test_a_log_keeps_ids_statuses_and_all_text(registry, take):
    done = take(LOG)
    first, second = held(registry).values()
    assert done["added"] == ["ADR-001", "ADR-002"]
    assert (first.status, first.in_force, first.field("Date")) == ("Superseded by D-2", False, "2024-01-05")
    assert first.field("Decision") == "One MySQL server holds them."
    assert (second.field("Reviewed by"), second.field("Notes")) == ("the platform team", "A closing remark.")
    assert "> The team grew" in stored(registry) and "grew" not in first.source
    assert not lost(LOG, registry)
    assert [re.findall('"(.*)"', notice) for notice in done["notices"]] == [
        ["From DECISIONS.md, line 1"],
        ["From DECISIONS.md, line 15"],
        ["Notes"],
    ]


HEADINGS = [
    ("## ADR-000{n}: {title}", [0, 1]),
    ("### D-1{n} \u2014 {title}", [10, 11]),
    ("# DEC00{n} {title}", [0, 1]),
    ("## **ARCH-3{n}:** {title}", [30, 31]),
    ("## [ADR-2{n}] {title}", [20, 21]),
    ("## Decision 4{n}: {title}", [40, 41]),
    ("## 3{n}. {title}", [30, 31]),
    ("ADR 5{n}: {title}\n-----", [50, 51]),
    ("## 2024-01-1{n}: {title}", [1, 2]),
    ("## {title}", [1, 2]),
]
BODIES = [
    "- **Status**: {status}\n- **Decision**: Do it.",
    "Status: {status}\nDecision: Do it.\n---",
    "> **Status:** {status}\n\nDo it.",
    "| Field | Value |\n|---|---|\n| **Status** | {status} |\n\nDo it.",
    "| Status | Owner |\n|---|---|\n| {status} | ops |\n\nDo it.",
    "#### Status\n{status}\n#### Decision\nDo it.",
]


@pytest.mark.parametrize(
    ("heading", "ids", "body"), [(*one, body) for one, body in zip(HEADINGS * 2, cycle(BODIES))]
)
def test_every_style_of_heading_and_field(registry, take, heading, ids, body):
    expected = [("UTF-8 everywhere", "Rejected"), ("S3 for files", "Accepted")]
    log = "\n\n".join(
        f"{heading}\n\n{body}".format(n=n, title=title, status=status)
        for n, (title, status) in enumerate(expected)
    )
    assert take(log)["added"] == [f"ADR-{number:03}" for number in ids]
    assert [(one.title, one.status) for one in held(registry).values()] == expected
    assert {one.field("Decision") for one in held(registry).values()} == {"Do it."}
    assert not lost(log, registry)


@pytest.mark.parametrize(
    ("status", "in_force"),
    [
        ("Superseded by [5. X](0005-x.md)", False),
        ("Accepted\n\nSuperceded by [5. X](0005-x.md)", False),
        ("~~Accepted~~ Deprecated", False),
        ("Accepted (superseded by ADR-5)", False),
        ("_Proposed_", False),
        ("2020-01-01 proposed\n\n2020-02-01 accepted", True),
        ("Accepted\n\nSupersedes [5. X](0005-x.md)", True),
        ("Accepted, partly superseded by ADR-5", True),
        ("Accepted (replaced the old cache)", True),
    ],
)
def test_a_status_says_whether_an_entry_is_in_force(registry, take, status, in_force):
    take({"0002-y.md": nygard(2, "Y", status)})
    assert held(registry)["ADR-002"].in_force == in_force
    assert not lost(status, registry)


def test_a_folder_skips_what_is_no_record_and_says_so(registry, take):
    madr = "# Use one template\n\n## Decision Drivers\n\n{}\n\n## Decision Outcome\n\nChosen: the short one."
    done = take(
        {
            "0000-adr-template-choice.md": madr.format("* Speed\n" * 300),
            "0003-template.md": "---\nstatus: on hold\nweight: 3\n---\n# ADR template\n\nWe want one.",
            "api/0007-paging/README.md": nygard(7, "Paging"),
            "20240105-use-queues.md": "# Use queues\n\n- Status: accepted\n\n## Decision\n\nQueues.",
            "0009-copy-me.md": "# {short title}\n\n## Context\n\n{why}\n\n## Decision\n\n{what}",
            "adr-template.md": nygard(1, "Something"),
            "README.md": "# Decisions\n\n## ADR-3: ADR template\n\nSee the file.",
            "list.md": "# Decisions\n\n- [ADR-3](0003-template.md)",
            "0004-old.rst": "Old\n===",
        }
    )
    found = held(registry)
    assert done["added"] == ["ADR-000", "ADR-003", "ADR-008", "ADR-007"]
    skipped = {one["path"]: one["why"] for one in done["skipped"]}
    assert set(skipped) == {"0009-copy-me.md", "adr-template.md", "README.md", "list.md", "0004-old.rst"}
    assert "reStructuredText" in skipped["0004-old.rst"]
    assert "Status" not in found["ADR-000"].fields and found["ADR-003"].status == "on hold"
    assert "weight: 3" in found["ADR-003"].source and "weight" not in matching.told(found["ADR-003"])
    assert found["ADR-008"].field("Date") == "2024-01-05"
    assert "Use one template | Decision Outcome: Chosen: the short one." in matching.told(found["ADR-000"])


def test_a_second_import_adds_nothing_and_overwrites_nothing(registry, take):
    take(LOG)
    registry.set_status("ADR-002", "Deprecated")
    before, again = stored(registry), take(LOG)
    assert (again["added"], again["known"], again["notices"]) == ([], ["ADR-001", "ADR-002"], [])
    changed = take(LOG.replace("One MySQL server holds them.", "Quite another plan."))
    assert not changed["added"] and "has changed, and differs from ADR-001" in changed["notices"][0]
    assert stored(registry) == before


def test_a_taken_id_is_replaced_and_references_follow(registry, take):
    registry.add("decision", "Ours", {"Decision": "Ours stays."})
    files = {
        "0001-new.md": nygard(1, "New", decision="See https://example.com/ADR-1 too."),
        "0002-old.md": nygard(2, "Old", "Superseded by [1. New](0001-new.md)", "Unlike ADR-0001 and ADR-2."),
    }
    done = take(files)
    found = held(registry)
    assert done["added"] == ["ADR-003", "ADR-002"] and "is now ADR-003" in done["notices"][0]
    assert (found["ADR-001"].title, found["ADR-003"].field("Original id")) == ("Ours", "1")
    assert found["ADR-002"].status == "Superseded by [1. New](0001-new.md) (ADR-003)"
    assert found["ADR-002"].field("Decision") == "Unlike ADR-003 and ADR-2."
    assert "example.com/ADR-1 " in found["ADR-003"].source
    later = take(files | {"0005-next.md": nygard(5, "Next", decision="Extends ADR-1.")})
    assert later["added"] == ["ADR-005"] and held(registry)["ADR-005"].field("Decision") == "Extends ADR-003."


def test_another_projects_log_of_the_same_name_is_not_taken_for_a_change(registry, take):
    take("## D-1: Use tabs\n\nTabs indent all code.")
    assert take(LOG)["added"] == ["ADR-003", "ADR-002"]
    before = stored(registry)
    assert "and ADR-003 began to hurt" in before
    assert not take(LOG)["added"] and stored(registry) == before


def test_subfolders_with_the_same_numbers_keep_their_own_references(registry, take):
    take(
        {
            f"{part}/000{n}-x.md": nygard(n, f"{part} {n}", decision=f"See ADR-{3 - n}.")
            for part in ("api", "web")
            for n in (1, 2)
        }
    )
    told = [one.field("Decision") for one in held(registry).values()]
    assert told == ["See ADR-2.", "See ADR-1.", "See ADR-004.", "See ADR-003."]


def test_after_an_undo_only_the_same_entry_has_its_id_back(registry, take):
    registry.undo(take("## ADR-1: One\n\nFirst.")["change"])
    assert take("## ADR-1: Other\n\nSecond.", "other.md")["added"] == ["ADR-002"]
    assert take("## ADR-1: One\n\nFirst.")["added"] == ["ADR-001"]


def test_each_kind_goes_to_its_file_and_is_delivered(registry, take):
    log = "## ADR-4: A\n\nDo it.\n\n## P-2: B\n\nName it.\n\n## Known pitfalls\n\n### Stale cache\n\n"
    assert take(log + "**Files:** `src/cache.py`\n**Problem:** It is stale.", "notes.md")["added"] == [
        "ADR-004",
        "P-002",
        "PF-001",
    ]
    assert [one["id"] for one in registry.for_files(["src/cache.py"])] == ["PF-001"]
    assert held(registry)["PF-001"].field("Issue") == "It is stale."


def test_the_registrys_own_file_or_an_older_copy_adds_nothing(registry, take):
    take(LOG)
    registry.add("decision", "Ours", {"Decision": "Ours stays."})
    copy = stored(registry)
    assert registry.import_log(registry.folder / "decisions.md")["known"] == ["ADR-001", "ADR-002", "ADR-003"]
    registry.set_status("ADR-003", "Deprecated")
    before = stored(registry)
    assert not take(copy, "copy.md")["added"] and stored(registry) == before


def test_raw_patterns_stay_and_are_not_repeated_as_they_grow(registry, take, tmp_path):
    registry.add("pattern", "Test names", {"Rule": "A test is named for its behaviour."})
    assert take(RAW, "PROJECT-PATTERNS.md")["added"] == ["P-002", "P-003"]
    grown = RAW.replace("## Errors", "## Failures\n\n- Retry only what is safe to repeat.")
    grown += "\n## Tests\n\n- A test is named for its behaviour.\n- **Location**: Beside the code.\n"
    assert take(grown, "PROJECT-PATTERNS.md")["added"] == ["P-004", "P-005"]
    found = held(registry)
    assert (found["P-002"].title, found["P-002"].field("Category")) == ("Result types", "Errors")
    assert found["P-003"].field("Rule").endswith("- Not where it is raised.")
    assert (tmp_path / "log/PROJECT-PATTERNS.md").read_text() == grown


def test_rows_and_bullets_with_ids_are_entries(registry, take):
    table = "| ID | Decision | Why | Status |\n|-|-|-|-|\n| D7 | Use Go | Speed | Rejected |"
    assert take(table)["added"] == ["ADR-007"] and not held(registry)["ADR-007"].in_force
    assert take("- **D-8**: Use Rust.\n- D-9: Use Zig.", "more.md")["added"] == ["ADR-008", "ADR-009"]


def test_examples_and_blank_forms_in_a_log_are_no_entries(registry, take):
    log = "## D-0: <Title>\n\nStatus: a | b\n\n## D-1: Real\n\n```\n## ADR-099: Example\n```\n"
    assert take(log)["added"] == list(held(registry)) == ["ADR-001"]
    assert not lost(log, registry)


@pytest.mark.parametrize("slip", ["```python\nx = 1", "```\nx = 1", "~~~", "<!-- never closed"])
@pytest.mark.parametrize("later", ["Plain.", "```\ny = 2\n```", "```sh\n# a comment\n```"])
def test_an_unclosed_fence_swallows_no_entry(registry, take, slip, later):
    log = f"## D-1: A\n\n{slip}\n\n## D-2: B\n\n{later}\n\n## D-3: C\n\n{later}\n"
    done = take(log)
    assert done["added"] == list(held(registry)) == ["ADR-001", "ADR-002", "ADR-003"]
    assert "line 3: a code fence or comment is never closed" in done["notices"][0]
    assert held(registry)["ADR-002"].field("Decision") == later


LINES = [
    *("", "", "text", "---", "===", "```", "````md", "<!--", "<pre>", "\t## ADR-7: x", "> ## ADR-8: y", "#"),
    *("## D-1: a", "### Status", "# PF-3", "- **Status**: x", "- item", "  ## ADR-9: z", "<<<<<<< HEAD"),
    *("| a | b |", "|-|-|", "## 2024-01-05", "## __init__: *x*", "Date:", "\x0c", "## Decision", "-"),
]


@settings(max_examples=25, deadline=None)
@given(st.lists(st.sampled_from(LINES), max_size=14))
def test_any_text_gives_just_the_entries_reported(tmp_path_factory, lines):
    folder = tmp_path_factory.mktemp("any").resolve()
    registry, log = Registry.at(folder / "knowledge"), folder / "DECISIONS.md"
    log.write_text("\n".join(lines))
    done = registry.import_log(log)
    before = stored(registry)
    assert sorted(done["added"]) == sorted(held(registry))
    assert done["skipped"] or not lost("\n".join(lines), registry)
    assert not registry.import_log(log)["added"] and stored(registry) == before


def test_pasted_spaces_colours_and_accents_change_nothing(take):
    log = "## D-4: Caf\xe9\n\n- Status: Accepted"
    assert take(log.replace("# ", "#\xa0").replace("- ", "-\xa0"))["added"] == ["ADR-004"]
    assert take(f"\x1b[31m{log}\x1b[0m")["known"] == ["ADR-004"]
    assert take(log.replace("\xe9", "e\u0301"))["known"] == ["ADR-004"]


def test_bad_input_is_refused_and_adds_nothing(registry, take, tmp_path, monkeypatch):
    with pytest.raises(InputError, match="does not exist"):
        registry.import_log(tmp_path / "none")
    with pytest.raises(InputError, match="binary"):
        take("\0\0\1")
    monkeypatch.setattr(importing, "MOST_ENTRIES", 1)
    with pytest.raises(InputError, match="limit of 1 entries"):
        take(LOG)
    monkeypatch.setattr("hardwon.importers.decision_logs.files.MOST_BYTES", 10)
    with pytest.raises(InputError, match="Import it in parts"):
        take(LOG)
    assert not stored(registry)


def test_the_command_reads_a_file_as_windows_saves_it(registry, take, tmp_path):
    (tmp_path / "DECISIONS.md").write_bytes(LOG.replace("\n", "  \r\n").encode("utf-16"))
    command = ["registry", "import", str(tmp_path / "DECISIONS.md"), "-w", str(registry.folder), "--json"]
    for flags in (["--dry-run"], []):
        assert not stored(registry)
        assert json.loads(CliRunner().invoke(app, command + flags).stdout)["added"] == ["ADR-001", "ADR-002"]
    assert take(LOG) | {"change": None} == {
        "change": None,
        "added": [],
        "known": ["ADR-001", "ADR-002"],
        "skipped": [],
        "notices": [],
    }
