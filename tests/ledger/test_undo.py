import pytest

from hardwon import ConflictError, InputError
from hardwon.ledger.change import OWNER

SOUL = "soul/soul.md"


@pytest.fixture
def write(ledger):
    def write(text):
        with ledger.change(OWNER, "Edit") as change:
            change.write(SOUL, text.encode())
        return change.id

    return write


@pytest.fixture
def upsert(project, database_url):
    project.tables(rows={})
    return lambda **row: project.workspace.tables.upsert("rows", [row])["change"]


def test_undo_keeps_later_edits_to_other_lines(project, write):
    write("a\nb\nc\n")
    middle = write("a\nB\nc\n")
    write("top\na\nB\nc\nend\n")
    project.workspace.undo(middle)
    assert project.read(SOUL) == "top\na\nb\nc\nend\n"


def test_undo_names_only_the_changes_that_overlap(project, write):
    write("a\nb\nc\n")
    middle = write("a\nB\nc\n")
    apart = write("top\na\nB\nc\n")
    over = write("top\na\nBee\nc\n")
    with pytest.raises(ConflictError, match=rf"first: {over} \(owner") as refusal:
        project.workspace.undo(middle)
    assert f"{apart} (" not in str(refusal.value)
    project.workspace.undo(over)
    project.workspace.undo(middle)
    assert project.read(SOUL) == "top\na\nb\nc\n"


def test_undo_does_not_overwrite_a_hand_edit(project, write):
    created = write("a\n")
    project.write(SOUL, "a\nby hand\n")
    with pytest.raises(ConflictError, match="external"):
        project.workspace.undo(created)
    assert project.read(SOUL) == "a\nby hand\n"


def test_undo_is_a_change_that_can_be_undone(project, write):
    undone = project.workspace.undo(write("a\n"))
    assert not (project.root / SOUL).exists()
    project.workspace.undo(undone["change"])
    assert project.read(SOUL) == "a\n"


def test_second_undo_changes_nothing(project, write):
    write("a\nb\n")
    added = write("a\nnew\nb\n")
    project.workspace.undo(added)
    assert project.workspace.undo(added) == {"change": None, "undone": []}


def test_undo_keeps_later_edits_to_other_fields(project, upsert):
    upsert(id=1, size=1)
    middle = upsert(id=1, size=2, city="Oslo")
    upsert(id=1, owner="me")
    project.workspace.undo(middle)
    assert project.rows() == [{"id": 1, "size": 1, "owner": "me"}]


def test_undo_of_a_row_is_refused_whole_when_one_was_changed_since(project, upsert):
    both = project.workspace.tables.upsert("rows", [{"id": 1}, {"id": 2}])["change"]
    later = upsert(id=2, size=5)
    done = project.cli("undo", both)
    assert (done.code, f"first: {later} " in done.err) == (1, True)
    assert len(project.rows()) == 2


def test_undo_does_not_remove_a_value_that_was_confirmed_since(project, upsert):
    upsert(id=1, size=1)
    changed = upsert(id=1, size=2)
    confirmed = project.workspace.tables.confirm("rows", ["1"])["change"]
    with pytest.raises(ConflictError):
        project.workspace.undo(changed)
    project.workspace.undo(confirmed)
    assert project.rows(explain=True)[0]["_pinned"] == []


def test_undo_of_a_run_removes_its_rows_so_that_they_are_answered_again(project, database_url, model):
    project.triage()
    model.always({"label": "a"})
    run = project.run()
    project.workspace.tables.upsert("rows", [{"id": "mine"}])
    assert len(project.workspace.undo(run["run_id"])["undone"]) == 3
    assert project.rows() == [{"id": "mine"}]
    assert project.run()["model_calls"] == 3


def test_undo_can_mend_a_broken_schema_file(project, upsert):
    upsert(id=1)
    project.write("db/schema.json", "{")
    assert project.cli("undo", project.cli("log", "--json").json[0]["id"]).code == 0
    assert project.cli("db", "query", "rows", "--json").json == [{"id": 1}]


def test_undo_never_removes_the_plan(project):
    with pytest.raises(ConflictError, match="would remove"):
        project.workspace.undo(project.workspace.log()[-1]["id"])


@pytest.mark.parametrize("name", ["999", "9" * 40, "nonsense", "%", ""])
def test_unknown_id_is_bad_input(project, database_url, name):
    with pytest.raises(InputError, match="There is no"):
        project.workspace.undo(name)
