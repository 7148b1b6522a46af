import json

import pytest

from hardwon import ConflictError, InputError
from hardwon.memory import entries

ACME = "knowledgebase/notes/acme.md"


@pytest.fixture
def notes(project):
    return project.workspace.notes


def test_facts_gather_in_one_file_a_topic_with_a_derived_index(project, database_url, notes):
    notes.add("Acme", "Acme buys in the fourth quarter.")
    project.cli("note", "add", "acme", "-5% is their usual discount.")
    assert (
        project.read(ACME) == "# Acme\n\n- Acme buys in the fourth quarter.\n- -5% is their usual discount.\n"
    )
    project.write("knowledgebase/notes/By Hand.md", "A paragraph.")
    listed = notes.list()
    assert [(one["topic"], one["facts"]) for one in listed] == [("By Hand", 1), ("acme", 2)]
    assert json.loads(project.read("knowledgebase/notes/_index.json"))["topics"] == listed
    assert notes.add("by-hand", "More.")["path"] == "knowledgebase/notes/By Hand.md"


def test_index_is_rebuilt_after_damage_and_follows_undo(project, notes):
    added = notes.add("acme", "A fact.")
    project.write("knowledgebase/notes/_index.json", "{")
    assert len(notes.list()) == 1
    project.workspace.undo(added["change"])
    assert json.loads(project.read("knowledgebase/notes/_index.json")) == {"topics": []}


@pytest.mark.parametrize(
    "topic",
    [
        "../soul/soul",
        "/etc/x",
        "a/b",
        "..",
        "a\\..\\b",
        "_index",
        ".hidden",
        "",
        "?!",
        "a\0",
        "x" * 300,
        "brain:a/b",
    ],
)
def test_topic_or_subject_cannot_leave_its_folder(project, notes, topic):
    for store in (notes, project.workspace.learnings):
        with pytest.raises(InputError, match="cannot name"):
            store.add(topic, "Text")
    assert list(project.root.rglob("*.md")) == []


def test_note_that_is_a_link_is_not_written_through(project, notes):
    soul = project.write("soul/soul.md", "Mine")
    (project.root / ACME).parent.mkdir(parents=True)
    (project.root / ACME).symlink_to(soul)
    with pytest.raises(InputError, match="link"):
        notes.add("acme", "Text")
    assert soul.read_text() == "Mine"


def test_note_as_windows_saves_it_keeps_its_form(project, notes):
    file = project.write(ACME, "\ufeff# Acme\r\n\r\n* Café is closed.\r\n")
    assert notes.add("acme", "Café is closed")["change"] is None
    notes.add("acme", "New.")
    assert file.read_bytes().decode() == "\ufeff# Acme\r\n\r\n* Café is closed.\r\n- New.\r\n"


def test_fact_is_not_swallowed_by_an_open_fence(project, notes):
    project.write(ACME, "# Acme\n\n```\nnever closed\n")
    notes.add("acme", "A fact.")
    assert notes.add("acme", "A fact.")["change"] is None


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("The cap is 50.", "the cap is 50"),
        ("The CEO of Acme is Ann.", "Ann is Acme's CEO"),
        ("Don't wait", "**Do not** wait!"),
    ],
)
def test_two_wordings_of_one_statement_are_one(one, other):
    assert entries.signature(one) == entries.signature(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("cap is 50", "cap is 500"),
        ("cap is 1.5", "cap is 15"),
        ("gain is 5", "gain is -5"),
        ("x > 5", "x < 5"),
        ("costs $5", "costs €5"),
        ("CEO is A", "CEO is B"),
        ("Use plan A first", "Use plan first"),
        ("Acme owns Bolt", "Bolt owns Acme"),
        ("Ann is the boss of Bo", "Bo is the boss of Ann"),
        ("Acme is open", "Acme is not open"),
        ("Acme is open", "Acme was open"),
        ("Uses C++", "Uses C#"),
        ("価格は高い", "価格は安い"),
        ("👍", "👎"),
        ("Balance is $500", "Balance is -$500"),
        ("Use http", "Use https"),
        ("status != done", "status = done"),
        ("Run ls -r", "Run ls -R"),
        ("Click .price", "Click #price"),
        ("Ask Ann Williams", "Ask Ann William"),
        ("Grade A-", "Grade A"),
        ("किताब", "कुतुब"),
    ],
)
def test_statements_that_differ_are_never_taken_for_repeats(one, other):
    assert entries.signature(one) != entries.signature(other)


@pytest.mark.parametrize(
    ("old", "new", "replaces"),
    [
        ("Acme's CEO is Ann Lee.", "Bo is the CEO of Acme.", True),
        ("Acme has 80 employees.", "Acme has 95 employees.", True),
        ("Acme is based in Oslo.", "Acme is based in Rome.", True),
        ("Ann is a customer of Acme.", "Bo is a customer of Acme.", False),
        ("Acme sells in Norway.", "Acme sells in Sweden.", False),
        ("Invoice 12 is paid.", "Invoice 13 is paid.", False),
        ("Acme won the prize in 2019.", "Acme won the prize in 2021.", False),
        ("Acme has 80 employees.", "Acme has 80 shops.", False),
    ],
)
def test_only_a_single_valued_statement_is_outdated_by_another(old, new, replaces):
    assert entries.outdated_by(f"- {old}\n", new) == (old if replaces else None)


def test_why_names_each_lines_author_and_keeps_replaced_facts(project, database_url, notes):
    notes.add("acme", "The CEO is Ann.", reason="From the annual report")
    project.write(ACME, project.read(ACME).replace("\n", "\r\n") + "- By hand.\r\n")
    notes.add("acme", "The CEO is Bo.", replaces="the ceo is Ann")
    assert [(one["line"], one["actor"]) for one in project.workspace.why(ACME)] == [
        (1, "owner"),
        (3, "owner"),
        (4, "external"),
    ]
    now, before = project.cli("why", "acme", "CEO", "--json").json
    assert (now["text"], before["text"], before["reason"]) == (
        "- The CEO is Bo.",
        "- The CEO is Ann.",
        "From the annual report",
    )
    assert before["removed_by"]["change"] == now["change"]
    assert "gone: - The CEO is Ann." in project.cli("why", ACME, "ann").out
    with pytest.raises(ConflictError, match="not there"):
        notes.add("acme", "x", replaces="never said")


def test_search_sees_notes_and_hand_edits(project, notes):
    notes.add("acme", "Acme buys in the fourth quarter.")
    project.write("learnings/_global/references/login.md", "Wait for the spinner before you click.")
    assert project.workspace.search("when does Acme buy")[0].path == ACME
    (hit, *_) = project.cli("search", '"spinner" AND (', "--json").json
    assert (hit["path"], sorted(hit)) == ("learnings/_global/references/login.md", ["path", "score", "text"])


@pytest.mark.parametrize(
    ("old", "new", "result"),
    [
        ("The cap is 50", "The cap is 70", None),
        ("cap is 5", "x", None),
        ("The cap is 500", "The cap is 7.", "- The cap is 7.\n"),
        ("500", "7", "- The cap is 7.\n"),
    ],
)
def test_replacement_takes_whole_entries_and_whole_words_only(old, new, result):
    if result:
        assert entries.edited("- The cap is 500.\n", old, new) == result
    else:
        with pytest.raises(ConflictError):
            entries.edited("- The cap is 500.\n", old, new)


def test_equal_words_under_different_headings_are_different_facts():
    text = "## Acme\n- Status: active\n## Beta\n- Status: paused\n"
    both = entries.edited(text, "Status: active", "Status: paused")
    assert both.count("paused") == 2
    with pytest.raises(ConflictError, match="several headings"):
        entries.edited(both, "Status: paused", "")


def test_note_in_mixed_encodings_is_refused_rather_than_garbled(project, notes):
    content = "- Zoë\n".encode() + b"- caf\xe9\n"
    file = project.write(ACME, content)
    with pytest.raises(InputError, match="mixes"):
        notes.add("acme", "More.")
    assert file.read_bytes() == content


def test_fact_that_began_a_note_can_be_undone_after_others_were_added(project, notes):
    first = notes.add("acme", "One.")
    notes.add("acme", "Two.")
    project.workspace.undo(first["change"])
    assert project.read(ACME) == "# acme\n\n- Two.\n"


def test_note_that_is_parsed_in_pieces_has_all_its_facts_counted(project, notes, monkeypatch):
    monkeypatch.setattr("hardwon.memory.notes._LINES_AT_A_TIME", 7)
    project.write(ACME, "# Acme\n\n" + "".join(f"- Fact {n}.\n" for n in range(20)))
    assert [(one["facts"], one["summary"]) for one in notes.list()] == [(20, "Fact 0.")]
