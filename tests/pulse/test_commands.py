"""The commands of Pulse, given good and bad input."""

import pytest
from reviews import Cast, finding, review, states

from hardwon import InputError
from hardwon.pulse import records


def test_bad_input_is_named_and_exits_with_two(project, model, database_url):
    Cast(project, model)
    for arguments, cause in [
        (["run", "--reviewer", "tecnical"], 'no reviewer "tecnical". Did you mean "technical_review"?'),
        (["run", "--dry-run", "--reviewer", "ghost"], 'no reviewer "ghost"'),
        (["run", "--dry-run", "--model", "ghost"], "ghost"),
        (["decide", "DEC-1", "yes"], 'no decision "DEC-1"'),
        (["decide", "\udcff\0%", "yes"], "no decision"),
        (["close", "\udcff\0%", "Done."], "no issue"),
        (["close", "PUL-1", " "], "what was done"),
        (["reviews", "--limit", "0"], "--limit"),
    ]:
        done = project.cli("pulse", *arguments)
        assert done.code == 2 and cause in done.err, (arguments, done.err)
    for command in ("reviews", "metrics"):
        assert project.cli("pulse", command, "--limit", 10**30).code == 0


def test_bad_filter_is_refused_in_python(cast):
    with pytest.raises(InputError, match='Did you mean "open"'):
        cast.pulse.issues("opened")
    with pytest.raises(InputError, match="negative"):
        cast.pulse.reviews(-1)


def test_dry_run_counts_the_reviewers_that_are_asked_for(cast, model):
    assert states(cast.passes("--dry-run", "--reviewer", "technical")) == {"technical": "due"}
    assert model.requests == []


def test_answer_finds_a_decision_as_decide_does(project, model, database_url):
    cast = Cast(project, model)
    cast.reviews["drift"] = review(finding("It says [/bold] and [red]."))
    (decision,) = cast.passes("--reviewer", "plan_drift")["decisions"]
    assert "[/bold] and [red]" in project.cli("inbox").out
    assert "is closed" in project.cli("answer", decision["issue_id"].lower(), "no").out
    assert "answered already" in project.cli("answer", decision["id"].lower(), "yes").err
    assert "closed already" in project.cli("pulse", "close", decision["issue_id"], "Done.").err


def test_issue_with_an_id_in_lower_case_can_be_closed(cast, project):
    with project.workspace._ledger.database.write() as connection:
        records.report(connection, "PUL-old", None, "A fault.", "Seen.")
    assert cast.pulse.close("PUL-old", "Mended.")["status"] == "closed"
