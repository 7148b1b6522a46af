"""Requests on the notes as a whole: add, update from a run, reorganize, export and clear."""

from functools import partial
from typing import Any

from nicegui import ui

from hardwon.text.wording import counted
from hardwon.web.console import parts
from hardwon.web.console.drafts import Draft
from hardwon.web.console.frame import Live, View, act

_STRATEGIES = {False: "Merge into the notes", True: "Replace: rebuild from all the saved work"}
_MOST_FINDINGS = 10
_HELD = {
    "proposed": "Nothing has changed yet. This would go or change, so it waits for your yes:",
    "rejected": "It was refused, and the notes are as they were. It would have lost or changed this:",
    "declined": "You declined this, so the notes are as they were.",
    "applied": "You approved this, and it is applied.",
}


def buttons(view: View) -> None:
    workspace = view.workspace

    async def export() -> None:
        if (notes := await act(workspace.kb.export)) is not None:
            whole = "\n".join(f"<!-- {note['path']} -->\n{note['text']}" for note in notes)
            if notes:
                ui.download.content(whole.encode(), "notes.md")
            else:
                ui.notify("There are no notes.")

    async def clear() -> None:
        if await parts.agreed("Remove every note? You can undo this in the history.", "Clear the notes"):
            await act(workspace.kb.clear, "The notes are cleared.")

    with ui.button("All notes", color=None).props("icon-right=arrow_drop_down").classes("quiet"), ui.menu():
        ui.menu_item("Update from a run", partial(_update, view))
        ui.menu_item("Reorganize", partial(_reorganize, view))
        ui.menu_item("Export", export)
        ui.menu_item("Clear", clear)
    parts.button("Add", partial(_add, view), "add")


async def progress(view: View) -> None:
    """Requests under way, and the outcome of those that end while the page is open."""
    earlier: list[set[int]] = []

    def draw(requests: list[dict[str, Any]]) -> None:
        earlier.append({one["job_id"] for one in requests if one["status"] != "pending"})
        for job in (one for one in requests if one["job_id"] not in earlier[0]):
            _request(view, job)

    await Live(view.workspace.kb.requests, draw).refresh()


def _request(view: View, job: dict[str, Any]) -> None:
    if job["replace"]:
        title = "Replace the notes"
    else:
        title = f"{'Update from run' if job['kind'] == 'update' else 'Reorganize:'} {job['about']}"
    with parts.card():
        with parts.line():
            parts.status("waiting" if job["status"] == "proposed" else job["status"])
            ui.label(title)
            if job["status"] == "pending":
                steps = f"{job['done']} of {counted(job['total'], 'step')}, " if job["total"] else ""
                parts.muted(f"{steps}{counted(job['model_calls'], 'model call')}")
                ui.linear_progress(show_value=False).props("indeterminate")
            elif job["change"]:
                ui.link("See what changed", view.link("history/show", change=job["change"]))
            else:
                parts.muted(job["error"] or _HELD.get(job["status"], "Nothing changed."))
        if job["status"] in ("proposed", "rejected"):
            parts.verbatim("\n".join(job["why"][:_MOST_FINDINGS]))
            parts.more(len(job["why"]) - _MOST_FINDINGS)
        if job["status"] == "proposed":
            ui.link("Decide in the inbox", view.link("inbox"))


async def _add(view: View) -> None:
    async def add() -> None:
        store = view.workspace.notes if kind.value == "notes" else view.workspace.learnings
        if done := await act(partial(store.add, topic.value or "", text.value or "")):
            for draft in drafts:
                draft.forget()
            ui.navigate.to(view.link("knowledge", path=done["path"]))

    drafts = Draft("topic to add"), Draft("text to add")
    with parts.form("Add to the knowledge", "Add it", add):
        kind = ui.radio({"notes": "A fact", "learnings": "A technique"}, value="notes").props("inline")
        topic, text = drafts[0].keep(ui.input("Topic")), drafts[1].keep(ui.textarea("Text").props("autogrow"))


async def _update(view: View) -> None:
    async def start() -> None:
        update = partial(view.workspace.kb.enqueue_update, run.value, replace=bool(strategy.value))
        if (done := await act(update)) and done["job_count"]:
            dialog.close()
        elif done:
            parts.refuse(done["why"])

    found = await act(view.workspace.runs) or []
    runs = {
        one["run_id"]: f"{parts.when(one['started'])}, {one['status']}"
        for one in found
        if not one["test"] and one["status"] != "running"
    }
    if not runs:
        ui.notify("No run has finished yet.")
        return
    with parts.form("Update the notes from a run", "Update", start) as dialog:
        run = ui.select(runs, label="Run", value=next(iter(runs)))
        strategy = ui.radio(_STRATEGIES, value=False)
        run.bind_visibility_from(strategy, "value", value=False)
        assurance = parts.muted("Your own lines stay. If a fact would go, you are shown it and asked first.")
        assurance.bind_visibility_from(strategy, "value")


async def _reorganize(view: View) -> None:
    async def start() -> None:
        dialog.close()
        reorganize = partial(view.workspace.kb.reorganize, allow_loss=bool(asks.value))
        if not await act(partial(reorganize, instruction.value or "")):
            dialog.open()

    with parts.form("Reorganize the notes", "Reorganize", start) as dialog:
        instruction = ui.textarea("How?", placeholder="Merge the notes on each company").props("autogrow")
        asks = ui.checkbox("If it would lose or reword a fact, ask me rather than refuse")
        parts.muted("Nothing is lost without your yes, and it can be undone.")
