"""Commands that start, follow and steer runs."""

import json
import sys
from typing import Annotated, Any

import typer

from hardwon.cli.command import (
    EXIT_CODES,
    Call,
    Groups,
    Model,
    Output,
    Variables,
    command,
    line,
    variables_of,
)
from hardwon.cli.display import amount, change_made, short_time, table
from hardwon.cli.pulse import decided
from hardwon.cli.write_back import answered_delivery
from hardwon.errors import InputError, some
from hardwon.run.summary import spared_calls
from hardwon.text.wording import counted

RunId = Annotated[str, typer.Argument(metavar="RUN", help='A run\'s id, or "last".')]
_MOST_LINES = 20


@command()
def run(
    call: Call,
    groups: Groups = None,
    step: Annotated[str | None, typer.Option(help="Only this step, with inputs from earlier runs.")] = None,
    variables: Variables = None,
    model: Model = None,
    test: Annotated[
        bool, typer.Option("--test", help="Try it: commit nothing, and take three items.")
    ] = False,
    redo: Annotated[bool, typer.Option("--redo", help="Answer saved items again.")] = False,
    estimate: Annotated[
        bool, typer.Option("--estimate", help="Only say what it would take. No model is called.")
    ] = False,
) -> Output:
    """Check the workflow, then run it."""
    given, stdin = variables_of(variables), sys.stdin.buffer if sys.stdin else None
    if estimate and test:
        raise InputError("--estimate is for a real run. Leave out --test.")
    if estimate:
        need = call.workspace.estimate(
            groups=groups or (), step=step, variables=given, model=model, redo=redo, stdin=stdin
        )
        return Output(need, lambda: _tell_estimate(need))
    return _ended(
        call.folder.run(
            groups=groups or (), step=step, variables=given, model=model, test=test, redo=redo, stdin=stdin
        ).summary
    )


@command()
def resume(
    call: Call,
    run: Annotated[
        str | None, typer.Argument(metavar="[RUN]", help="[default: the latest unfinished run]")
    ] = None,
    model: Model = None,
) -> Output:
    """Go on with a run that was interrupted, failed or waits."""
    return _ended(call.folder.resume(run, model=model).summary)


@command()
def cancel(call: Call, run: RunId) -> Output:
    """Stop a run. What it has committed stays."""
    told = call.workspace.cancel(run)
    return Output(told, lambda: line(f"Cancelled run {told['run_id']}."))


@command()
def inbox(call: Call) -> Output:
    """List the questions, proposals and decisions that wait for an answer."""
    waiting = call.workspace.inbox()
    rows = ([q["id"], q["step"], q["group"], _asked(q), ", ".join(q["options"])] for q in waiting)
    return Output(
        waiting, lambda: table(["id", "step", "group", "question", "options"], rows, "Nothing is waiting.")
    )


@command(takes_text=True)
def answer(call: Call, question: Annotated[str, typer.Argument(metavar="ID")], value: str) -> Output:
    """Answer what waits in the inbox, and go on with its run.

    A call takes approve, reject, or a JSON object of the arguments to change. ID may be several ids with
    commas between them, or "all" for every call that waits for approval.
    """
    done = call.folder.respond(question, value, wait=True)
    if "write_back" in done:
        return answered_delivery(done)
    if "proposal" in done:
        call.refresh()
        return Output(done, lambda: line(f"Proposal {question} is {done['status']}.{change_made(done)}"))
    return decided(done) if "issue_id" in done else _ended(done)


@command()
def runs(
    call: Call, limit: Annotated[int, typer.Option(min=1, help="The most runs to list.")] = 20
) -> Output:
    """List the latest runs."""
    found = call.workspace.runs(limit)
    rows = ([r["run_id"], _status(r), short_time(r["started"]), *_figures(r)] for r in found)

    def tell() -> None:
        table(
            ["run", "status", "started (UTC)", *_HEADINGS], rows, "No runs yet. Start one with `hardwon run`."
        )
        for one in call.workspace.asks(1):
            asked = f"{counted(one['asks'], 'ask')} today, cost {amount(one, 'usd')}"
            line(f"{one['step']}: {asked}. `hardwon asks` lists them by day.")

    return Output(found, tell)


@command()
def show(call: Call, run: RunId = "last") -> Output:
    """Show a run's steps, calls and cost."""
    told = call.workspace.show(run)
    return Output(told, lambda: _tell(told, in_full=True))


@command()
def prompt(
    call: Call,
    step: str,
    group: Annotated[str | None, typer.Option(help="[default: the first enabled group]")] = None,
    variables: Variables = None,
    model: Model = None,
    item: Annotated[
        str | None, typer.Option(help="An item's key. [default: the next to be answered]")
    ] = None,
) -> Output:
    """Print exactly what a step would send to the model."""
    told = call.workspace.prompt(step, group=group, variables=variables_of(variables), model=model, item=item)

    def tell() -> None:
        line(f"Model: {told['model']}", *told["notices"])
        for message in told["messages"]:
            line(f"\n--- {message['role']} ---", message["content"])
        for tool in told["tools"]:
            line(
                f"\n--- tool {tool['name']} ---",
                tool["description"],
                json.dumps(tool["parameters_json_schema"]),
            )

    return Output(told, tell)


_HEADINGS = ("items", "calls made", "calls saved", "tokens", "cost")


def _tell_estimate(need: dict[str, Any]) -> None:
    def figures(part: dict[str, Any]) -> list[str]:
        cost = "unknown" if part["usd"] is None else f"${part['usd']:,.4f}"
        return [*(f"{part[name]:,}" for name in ("items", "model_calls", "tokens")), cost]

    steps = need["steps"]
    several = len({step["group"] for step in steps}) > 1
    rows = [[_step_name({**step, "visit": 1}, several), *figures(step)] for step in steps]
    if len(rows) > 1:
        rows.append(["total", *figures(need)])
    table(["step", "items", "calls", "tokens", "cost"], rows, "No step calls a model.")
    line(*need["notices"], "This is an estimate. Nothing was run.")


def _asked(item: dict[str, Any]) -> str:
    arguments = [json.dumps(item["arguments"], ensure_ascii=False)] if "arguments" in item else []
    return " ".join([item["question"], *arguments])


def _ended(told: dict[str, Any]) -> Output:
    return Output(told, lambda: _tell(told, in_full=False), EXIT_CODES.get(told["status"], 0))


def _figures(told: dict[str, Any]) -> list[Any]:
    is_part_way = told["items_done"] < (told["items_to_do"] or 0)
    return [
        f"{told['items_done']:,} of {told['items_to_do']:,}" if is_part_way else told["items"] or "",
        told["model_calls"],
        spared_calls(told),
        amount(told, "tokens"),
        amount(told, "usd"),
    ]


def _status(told: dict[str, Any]) -> str:
    return str(told["status"]) + (" (test)" if told["test"] else "")


def _step_name(step: dict[str, Any], with_group: bool) -> str:
    group = f"{step['group']}/" if with_group else ""
    visit = f" (visit {step['visit']})" if step["visit"] > 1 else ""
    return f"{group}{step['id']}{visit}"


def _curation_outcome(batch: dict[str, Any]) -> str:
    if batch["error"]:
        return str(batch["error"])
    if batch["proposal"]:
        return f"held for review: `hardwon diff {batch['proposal']}`"
    if batch["status"] != "done":
        return str(batch["status"])
    return ", ".join(batch["files"]) or "nothing new"


def _tell(told: dict[str, Any], in_full: bool) -> None:
    steps = told["steps"]
    several = len({step["group"] for step in steps}) > 1
    names = [_step_name(step, with_group=several) for step in steps]
    rows = [[name, step["status"], *_figures(step)] for name, step in zip(names, steps, strict=True)]
    if len(rows) > 1:
        rows.append(["total", "", *_figures(told)])
    table(["step", "status", *_HEADINGS], rows, "No step has ended.")
    for name, step in zip(names, steps, strict=True):
        if step["items"]:
            ways = {
                "from_model": "by the model",
                "from_precedents": "by the student",
                "from_rules": "by rules",
                "skipped": "saved already",
                "failed": "failed",
                "items_waiting": "waiting",
                "items_rejected": "rejected",
            }
            line(
                f"{name}: "
                + (
                    ", ".join(f"{step[way]:,} {words}" for way, words in ways.items() if step[way])
                    or "none answered"
                )
                + "."
            )
        if audits := step["audits"]:
            line(f"{name}: {counted(audits, 'audit')} of the student; {step['audits_differed']:,} differed.")
        if calls := step["record_calls"]:
            line(f"{name}: {counted(calls, 'call')} on confirmed rows, to learn how right the model is.")
        failures = [one for one in step["failures"] if in_full or one["error"] != step["error"]]
        remarks = [*(f"item {f['item']}: {f['error']}" for f in failures), *step["notices"]]
        line(*(f"{name}: {remark}" for remark in remarks[: None if in_full else _MOST_LINES]))
        if not in_full and remarks[_MOST_LINES:]:
            line(f"{name}: `hardwon show {told['run_id']}` has {len(remarks) - _MOST_LINES:,} more.")
        if step["attempts"] and (in_full or step["status"] == "failed"):
            line(f"{name}: {counted(step['attempts'], 'attempt')}, in {step['folder']}/logs")
        if in_full:
            for one in step["handed"]:
                version = f", version {one['version']}" if one["version"] else ""
                line(f"{name}: handed {one['path']} ({one['delivery']}{version})")
        line(*(f"{name}: never opened {path}" for path in step["unopened"]))
    for batch in told["curation"]:
        line(f"{batch['step']}: curator of the {batch['store']}: {_curation_outcome(batch)}")
        if in_full:
            line(*(f"  {notice}" for notice in batch["notices"]))
    if entries := told["registry"]:
        named = f" ({some(entries['added'])})" if entries["added"] else ""
        known = f" {some(entries['repeats'])} had been recorded before." if entries["repeats"] else ""
        count = f"{len(entries['added']):,} {'entry' if len(entries['added']) == 1 else 'entries'}"
        line(f"{'Would add' if told['test'] else 'Added'} {count} to the registry{named}.{known}")
    if in_full:
        for one in reversed(told["alerts"]):
            error = f" {one['error']}" if one["error"] else ""
            line(f"Alert to notify[{one['target']}] ({one['event']}): {one['status']}.{error}")
    if unpriced := told.get("calls_without_usd"):
        line(f"The cost of {counted(unpriced, 'call')} is unknown.")
    if told["status"] == "completed" and steps and steps[-1]["attempts"] and not steps[-1]["items"]:
        line(f"The last step's output is in {steps[-1]['folder']}")
    line(*filter(None, [told["error"]]), f"Run {told['run_id']}: {_status(told)}.")
    if told["status"] in ("failed", "interrupted"):
        line(f"`hardwon resume {told['run_id']}` goes on from here.")
    if told["status"] == "waiting":
        line("`hardwon inbox` shows what it waits for.")
