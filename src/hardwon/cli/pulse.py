"""Commands that run Pulse, and read and answer what it found."""

from typing import Annotated, Any

import typer

from hardwon.cli.command import EXIT_CODES, Call, Model, Output, command, group, line
from hardwon.cli.display import amount, short_time, table
from hardwon.cli.scores import learned
from hardwon.models.names import check_name
from hardwon.text.wording import counted

commands = group("pulse", "Review recent runs, repair what is safe, and ask about the rest.")
Limit = Annotated[int | None, typer.Option(min=1, help="The most to list. [default: all]")]
_METRICS = {
    "total_size": "total",
    "largest_size": "largest",
    "steps_over_budget": "over budget",
    "dated_lines": "dated",
    "duplicated_characters": "duplicated",
    "architecture_runs": "architecture",
    "consolidations_applied": "consolidated",
    "validation_rate_before": "valid before",
    "validation_rate_after": "valid after",
    "model_calls": "calls",
}


@command(commands)
def run(
    call: Call,
    model: Model = None,
    reviewers: Annotated[
        list[str] | None,
        typer.Option("--reviewer", help="Run this one even if it is not due. Can be repeated."),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say which reviewers are due.")] = False,
) -> Output:
    """Make one pass. A quiet workflow costs no model call."""
    if dry_run:
        if model:
            check_name(model)
        gate = call.workspace.pulse.gate(reviewers=reviewers or ())
        return Output({"gate": gate}, lambda: _tell_gate(gate))
    told = call.workspace.pulse.run(model=model, reviewers=reviewers or ())

    def tell() -> None:
        line(*told["applied"])
        _tell_gate(told["gate"])
        for review in told["reviews"]:
            line(f"\n{review['reviewer_type']}, {review['status']}:", review["summary"])
        if told["issues"]:
            line("", *(f"{one['id']} is {one['status']}. {one['description']}" for one in told["issues"]))
        line(f"\n{counted(told['model_calls'], 'model call')}, cost {amount(told['metrics'], 'usd')}.")
        if told["decisions"]:
            line(f"Waiting: {counted(len(told['decisions']), 'decision')}. See `hardwon pulse decisions`.")
        if any(told["learned"].values()):
            line(*learned(told["learned"]))

    return Output(told, tell, EXIT_CODES.get(told["status"], 0))


@command(commands)
def reviews(call: Call, limit: Limit = None) -> Output:
    """List the reviews, newest first."""
    found = call.workspace.pulse.reviews(limit)
    rows = ([short_time(r["created_at"]), r["reviewer_type"], r["status"], r["summary"]] for r in found)
    return Output(
        found, lambda: table(["time (UTC)", "reviewer", "status", "summary"], rows, "No reviews yet.")
    )


@command(commands)
def issues(
    call: Call, only_open: Annotated[bool, typer.Option("--open", help="Only the open ones.")] = False
) -> Output:
    """List the issues, with what was done about the closed ones."""
    found = call.workspace.pulse.issues("open" if only_open else None)
    rows = ([one["id"], one["status"], one["description"], one["action_taken"]] for one in found)
    return Output(found, lambda: table(["id", "status", "description", "action taken"], rows, "No issues."))


@command(commands)
def decisions(call: Call) -> Output:
    """Show the pending decisions with their diffs, and list the answered ones."""
    pulse = call.workspace.pulse
    found = pulse.decisions()

    def tell() -> None:
        for one in pulse.waiting():
            line(
                f"{one['id']}, on {one['issue_id']}:",
                one["question"],
                *(file["diff"] for file in one["files"]),
            )
            line(f"Answer with `hardwon pulse decide {one['id']} {'|'.join(one['options']) or 'TEXT'}`.\n")
        rows = (
            [d["id"], d["issue_id"], d["question"].split("\n")[0], d["answer"]] for d in found if d["answer"]
        )
        table(["id", "issue", "question", "answer"], rows, "" if found else "No decisions.")

    return Output(found, tell)


@command(commands, takes_text=True)
def decide(call: Call, decision: Annotated[str, typer.Argument(metavar="ID")], answer: str) -> Output:
    """Approve or reject. An approved diff is scored on your confirmed rows, and applied."""
    return decided(call.workspace.pulse.decide(decision, answer))


@command(commands, takes_text=True)
def close(call: Call, issue: Annotated[str, typer.Argument(metavar="ID")], action: str) -> Output:
    """Close an issue that you dealt with yourself, saying what you did."""
    done = call.workspace.pulse.close(issue, action)
    return Output(done, lambda: line(f"{done['id']} is closed."))


@command(commands)
def metrics(call: Call, limit: Limit = None) -> Output:
    """List each pass's measures of the descriptions, in characters, newest first."""
    found = call.workspace.pulse.metrics(limit)
    rows = ([short_time(one["started"]), *(one[name] for name in _METRICS)] for one in found)
    return Output(found, lambda: table(["time (UTC)", *_METRICS.values()], rows, "No passes yet."))


def decided(done: dict[str, Any]) -> Output:
    if done["issue_status"] == "closed":
        state = "is closed"
    elif done["outcome"]:
        state = "stays open"
    else:
        state = "stays open until it is dealt with; `hardwon pulse close` records that"
    told = f"{done['id']}: {done['answer']}. {done['issue_id']} {state}. {done['outcome']}"
    return Output(done, lambda: line(told.strip()))


def _tell_gate(gate: list[dict[str, Any]]) -> None:
    rows = ([one["reviewer"], one["state"], one["why"], ", ".join(one["focus"])] for one in gate)
    table(["reviewer", "state", "why", "focus"], rows)
