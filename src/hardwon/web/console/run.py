"""One run as it goes, and one step of it: its briefing, transcripts and changes."""

from functools import partial
from typing import Any

from nicegui import ui
from nicegui.run import io_bound

from hardwon.run.summary import spared_calls
from hardwon.text.wording import counted
from hardwon.web.console import parts, progress
from hardwon.web.console.frame import Live, View, act, page
from hardwon.web.console.graph import graph
from hardwon.web.console.history import change_table
from hardwon.web.console.wording import in_words

_MOST_REMARKS, _PAGE = 20, 50
_COUNTED = {
    "from_model": "By the model",
    "from_precedents": "By the student",
    "from_rules": "By rules",
    "audits": "Audits",
    "skipped": "Saved already",
    "failed": "Failed",
    "attempts": "Attempts",
}


@page("runs/show")
async def run(view: View, run: str = "last") -> None:
    workspace = view.workspace
    run = (await io_bound(workspace.show, run))["run_id"]
    plan = (await act(partial(workspace.steps.outline, run)) or {}).get("steps", [])
    answered = next((one["table"] for one in plan if one["for_each"] and one["table"]), None)

    def step_link(step: str, **place: Any) -> str:
        return view.link("runs/step", run=run, step=step, **place)

    async def steer(call: Any) -> None:
        await act(call)
        await live.refresh()

    def draw(told: dict[str, Any]) -> None:
        view.title.text = f"{'Test run' if told['test'] else 'Run'} of {parts.when(told['started'])}"
        cancel.visible = told["status"] in ("running", "waiting")
        resume.visible = told["status"] in ("failed", "interrupted", "cancelled")
        with parts.line():
            parts.status(told["status"])
            parts.muted(run)
            if told["status"] == "waiting":
                ui.link("Answer it in the inbox", view.link("inbox"))
            if told["status"] == "completed" and told["items"] and not told["test"]:
                ui.link("Review the answers", view.link("tables", table=answered))
        progress.bar(told)
        if told["error"] and told["status"] != "cancelled":
            parts.notice(in_words(told["error"]), "bad")
        if told["status"] == "completed" and told["skipped"] and not told["items_done"]:
            parts.notice(f"Nothing was new: {counted(told['skipped'], 'item')} had been answered before.")
        parts.figures(_figures(told))
        if told["steps"]:
            with parts.card("Steps"):
                _steps(told, step_link)

    def states() -> dict[str, str]:
        return {step["id"]: step["status"] for step in workspace.show(run)["steps"]}

    with view.actions:
        cancel = parts.quiet_button("Cancel", lambda: steer(partial(workspace.cancel, run)), "o_stop_circle")
        resume = parts.button("Resume", lambda: steer(partial(workspace.resume, run, wait=False)))
        cancel.visible = resume.visible = False
    live = await Live(partial(workspace.show, run), draw).refresh()
    await Live(states, partial(graph, plan, step_link), seconds=2).refresh()


def _figures(told: dict[str, Any]) -> dict[str, object]:
    return {
        "Items done": progress.figure(told),
        "Model calls": told["model_calls"],
        "Calls saved": spared_calls(told),
        "Tokens": _tokens(told),
        "Cost": parts.cost(told),
    }


def _tokens(told: dict[str, Any]) -> str:
    if told["tokens"] is not None:
        return f"{told['tokens']:,}"
    return f"over {told['tokens_at_least']:,}" if told.get("tokens_at_least") else "unknown"


def _steps(told: dict[str, Any], step_link: Any) -> None:
    several = len({step["group"] for step in told["steps"]}) > 1
    used = {key: title for key, title in _COUNTED.items() if any(step[key] for step in told["steps"])}
    rows, remarks = [], []
    for step in told["steps"]:
        name = f"{step['group']} / {step['id']}" if several else step["id"]
        if step["visit"] > 1:
            name += f" (visit {step['visit']})"
        target = step_link(step["id"], group=step["group"], visit=step["visit"])
        counts = (step[key] for key in used)
        rows.append([partial(ui.link, name, target), partial(parts.status, step["status"]), *counts])
        rows[-1].append(parts.cost(step))
        remarks += [f"{name}, item {one['item']}: {one['error']}" for one in step["failures"]]
        remarks += [f"{name}: {in_words(text)}" for text in step["notices"]]
        if calls := step["record_calls"]:
            remarks.append(
                f"{name}: {counted(calls, 'call')} on confirmed rows, to learn how right the model is."
            )
        remarks += [f"{name} never opened {path}." for path in step["unopened"]]
    for batch in told["curation"]:
        outcome = batch["error"] or ", ".join(batch["files"]) or batch["status"]
        remarks.append(f"{batch['step']}: curator of the {batch['store']}: {outcome}")
    if told["registry"]:
        remarks.insert(0, f"Added to the registry: {', '.join(told['registry']['added']) or 'nothing'}.")
    parts.table(["Step", "Status", *used.values(), "Cost"], rows)
    for remark in remarks[:_MOST_REMARKS]:
        parts.muted(remark)
    parts.more(len(remarks) - _MOST_REMARKS)


@page("runs/step")
async def step(
    view: View,
    run: str,
    step: str,
    group: str | None = None,
    visit: int = 1,
    item: str | None = None,
    offset: int = 0,
) -> None:
    offset, visit = min(max(offset, 0), 10**9), min(max(visit, 1), 10**6)
    here = partial(view.link, "runs/step", run=run, step=step, group=group, visit=visit)

    def draw_figures(told: dict[str, Any]) -> None:
        for one in told["steps"]:
            if (one["id"], one["visit"]) == (step, visit) and group in (None, one["group"]):
                parts.figures(_figures(one))
                for guide in one["handed"]:
                    parts.muted(f"Handed {guide['path']} ({guide['delivery']})")
                return

    def draw(told: dict[str, Any]) -> None:
        with ui.element().classes("split" if told["items"] else "stack"):
            if told["items"]:
                with ui.element().classes("menu"):
                    for one in told["items"]:
                        with ui.link(target=here(item=one["key"], offset=offset)) as entry:
                            ui.label(one["name"])
                            parts.status(one["by"] or one["status"])
                        entry.classes("on" if one["key"] == told["item"] else "")
                    if offset:
                        ui.link("Earlier items", here(offset=max(offset - _PAGE, 0)))
                    if offset + _PAGE < told["total_items"]:
                        ui.link(f"More of {told['total_items']:,}", here(offset=offset + _PAGE))
            with ui.element().classes("stack"):
                _work(told)
        if told["changes"]:
            with parts.card("What it changed"):
                change_table(view, told["changes"])

    view.title.text = f"Step {step}"
    with view.actions:
        ui.link("Back to the run", view.link("runs/show", run=run))
    await Live(partial(view.workspace.show, run), draw_figures, seconds=3).refresh()
    read = partial(view.workspace.inspect, run, step, group=group, visit=visit, item=item, offset=offset)
    await Live(read, draw, seconds=3).refresh()


def _work(told: dict[str, Any]) -> None:
    if told["error"]:
        parts.notice(told["error"], "bad")
    if told["precedents"]:
        parts.notice(
            f"The student answered with no model call, from the rows {', '.join(told['precedents'])}."
        )
    if told["output"] is not None:
        with parts.card("Output"):
            parts.value(told["output"])
    elif not told["attempts"] and not told["error"]:
        parts.empty("o_hourglass_empty", "Nothing to show", "This step has made no attempt in this run.")
    for attempt in told["attempts"]:
        with parts.card(f"Attempt {attempt['attempt']}"):
            if attempt["verdict"] is None:
                parts.muted("Its log has been removed, or cannot be read.")
            elif attempt["verdict"] == "passed":
                parts.status("passed")
            else:
                parts.notice(attempt["verdict"], "bad")
            for turn in attempt["turns"]:
                is_open = attempt is told["attempts"][-1] and len(turn["text"]) < 2000
                with ui.expansion(turn["role"].capitalize(), value=is_open).props("dense"):
                    parts.verbatim(turn["text"])
