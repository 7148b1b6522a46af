"""An address that a model adds or changes waits for the owner."""

from copy import deepcopy

import pytest

from hardwon.authoring.edits import review
from hardwon.plan.workflow import load

DESK = {"source": "https://desk.test/t", "fetch": {"headers": {"X-Key": "${DESK_KEY}"}}}
TARGET = {"table": "rows", "url": "https://desk.test/t/{id}"}


@pytest.mark.parametrize(
    ("before", "after", "gain"),
    [
        ({}, DESK, "fetch https://desk.test/t, with the secret DESK_KEY"),
        (DESK, DESK | {"source": "https://desk.test/t?k=${OTHER}"}, "with the secret DESK_KEY, OTHER"),
        (DESK, DESK | {"fetch": {"headers": {"X-Key": "${OTHER}"}}}, "with the secret OTHER"),
        (DESK, {"source": "${ELSEWHERE}"}, "fetch ${ELSEWHERE}"),
        (DESK, DESK | {"where": {"open": True}, "fetch": DESK["fetch"] | {"items": "tickets"}}, None),
    ],
)
def test_a_models_new_address_is_a_proposal(project, before, after, gain):
    project.triage(for_each=before)
    done = project.workspace.plan.acting_as("builder").change_step("work", {"for_each": after}, reason="Try")
    assert (done["status"] == "applied") == (gain is None)
    assert gain is None or gain in done["widenings"][0]


@pytest.mark.parametrize("before", [[], [TARGET | {"body": {"label": "{label}"}}], [TARGET]])
def test_a_new_or_changed_write_back_is_a_widening(project, before):
    project.triage()
    project.write("workflow.json", {"write_back": before})
    workflow = load(project.root)
    edited = deepcopy(workflow.snapshot) | {"workflow.json": {"write_back": [TARGET]}}
    told = ['Rows of "rows" may now be sent to https://desk.test/t/{id}.']
    assert review(workflow, edited)[1]["widenings"] == ([] if before == [TARGET] else told)


def test_saving_to_a_table_that_is_written_back_is_a_widening(project):
    project.triage(save_to=None)
    project.write("workflow.json", {"write_back": [TARGET]})
    done = project.workspace.plan.change_step("work", {"save_to": "rows"}, reason="Keep")
    assert "have its rows sent to https://desk.test" in done["widenings"][-1]
