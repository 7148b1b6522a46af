"""The ledger against a plain model in memory: writes, hand edits, pins, undo and reopening."""

import copy
import tempfile
from pathlib import Path

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from project import Project

from hardwon import ConflictError
from hardwon.ledger.change import Author
from hardwon.plan.workflow import load
from hardwon.tables import merge

KEYS, VALUES = st.sampled_from("abc"), st.sampled_from(["x", "y", 1, True, None, "é\0"])
FIELDS = st.dictionaries(st.sampled_from("pq"), VALUES, min_size=1)
PATHS = st.sampled_from(["knowledgebase/notes/one.md", "learnings/_global/references/two.md"])
TEXTS = st.lists(st.sampled_from(["- a\n", "- b\n", "- c\n"]), min_size=1, max_size=3).map("".join)


class Machine(RuleBasedStateMachine):
    """`state` maps a path to its text, and a row's key to its fields, each as (value, pinned, by a step)."""

    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.project = Project(Path(self.folder.name).resolve())
        self.project.tables(rows={})
        self.workspace, self.state, self.changes = self.project.workspace, {}, []
        self.newest = self.workspace.version()

    def teardown(self):
        self.project.close()
        self.folder.cleanup()

    def becomes(self, name, value):
        before, self.state = self.state.get(name), {**self.state, name: value}
        if (newest := self.workspace.version()) != self.newest:
            self.changes.append((newest, name, before, value))
        self.newest = newest

    @rule(key=KEYS, fields=FIELDS)
    def a_step_writes(self, key, fields):
        table = load(self.project.root).tables["rows"]
        with self.workspace._ledger.change(Author("step:work"), "Wrote") as change:
            merge.write_as_step(change, table, [{"id": key, **fields}], "default", {}, {})
        row = copy.copy(self.state.get(key) or {})
        free = {
            name: (repr(value), False, True) for name, value in fields.items() if not row.get(name, (0, 0))[1]
        }
        self.becomes(key, row | free)

    @rule(key=KEYS, fields=FIELDS, confirm=st.booleans())
    def the_owner_writes(self, key, fields, confirm):
        self.workspace.tables.upsert("rows", [{"id": key, **fields}], confirm=confirm)
        row = copy.copy(self.state.get(key) or {})
        for name, value in fields.items():
            was, pinned, by_step = row.get(name, (None, False, False))
            row[name] = (repr(value), pinned or confirm or (by_step and was != repr(value)), by_step)
        self.becomes(key, row)

    @rule(key=KEYS, pin=st.booleans())
    def pins_are_set_or_lifted(self, key, pin):
        if row := self.state.get(key):
            (self.workspace.tables.confirm if pin else self.workspace.tables.release)("rows", [key])
            self.becomes(key, {name: (value, pin, by_step) for name, (value, _, by_step) in row.items()})

    @rule(path=PATHS, text=TEXTS, by_hand=st.booleans())
    def a_file_is_edited(self, path, text, by_hand):
        if by_hand:
            self.project.write(path, text)
        else:
            self.workspace.documents.save(path, text, version=self.workspace.documents.read(path)["version"])
        self.becomes(path, text)

    @rule()
    def it_is_reopened(self):
        self.workspace.close()

    @precondition(lambda self: self.changes)
    @rule(data=st.data())
    def a_change_is_undone(self, data):
        """With nothing later in its way, all goes back. Otherwise a refusal changes nothing."""
        change, name, before, after = data.draw(st.sampled_from(self.changes))
        if max(one[0] for one in self.changes if one[1] == name) == change:
            self.workspace.undo(change)
            self.becomes(name, before)
        elif isinstance(after, dict) and before is None and self.state.get(name) not in (after, None):
            values = [{field: one[:2] for field, one in row.items()} for row in (after, self.state[name])]
            if values[0] != values[1]:
                try:
                    self.workspace.undo(change)
                except ConflictError:
                    return
                raise AssertionError("Undoing a row's creation dropped later changes to it.")

    @invariant()
    def agrees_with_the_model(self):
        stored = {
            row["id"]: {name: (repr(row[name]), name in row["_pinned"]) for name in "pq" if name in row}
            for row in self.workspace.tables.query("rows", explain=True)
        }
        rows = {key: row for key, row in self.state.items() if isinstance(row, dict)}
        assert stored == {key: {name: one[:2] for name, one in row.items()} for key, row in rows.items()}
        for path in (name for name in self.state if "/" in name):
            file = self.project.root / path
            assert (file.read_text() if file.exists() else None) == self.state[path]


def test_the_ledger_agrees_with_a_model_in_memory(database_url):
    limits = settings(
        max_examples=6, stateful_step_count=30, deadline=None, suppress_health_check=list(HealthCheck)
    )
    run_state_machine_as_test(Machine, settings=limits)
