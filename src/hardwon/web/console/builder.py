"""The builder's chat."""

from functools import partial
from typing import Any

from nicegui import ui

from hardwon.web.console import parts
from hardwon.web.console.drafts import Draft
from hardwon.web.console.frame import Live, View, act, page
from hardwon.web.console.inbox import waiting_card

_TURNS_SHOWN = 30


@page("builder")
async def builder(view: View) -> None:
    workspace, draft = view.workspace, Draft("builder message")

    async def send() -> None:
        if message := (field.value or "").strip():
            field.value = ""
            draft.forget()
            if not await act(partial(workspace.builder.say, message)):
                field.value = "\n".join(filter(None, [message, field.value]))
                draft.remember(field.value)
            await live.refresh()

    async def clear() -> None:
        if await parts.agreed("Start a new chat? The workflow and its history stay.", "New chat"):
            await act(workspace.builder.clear)
            await live.refresh()

    def read() -> tuple[list[dict[str, Any]], dict[str, Any]]:
        return workspace.builder.history(_TURNS_SHOWN), {one["id"]: one for one in workspace.inbox()}

    def draw(both: tuple[list[dict[str, Any]], dict[str, Any]]) -> None:
        turns, waiting = both
        if not turns:
            advice = "Add a step, a table, a rule or a report. Each turn can be undone."
            parts.empty("o_forum", "What should this workflow do?", advice)
        for turn in turns:
            ui.label(turn["message"]).classes("said")
            with parts.card():
                _turn(view, turn, waiting)
            for proposal in dict.fromkeys(action["proposal"] for action in turn["actions"]):
                if proposal in waiting:
                    waiting_card(view, waiting[proposal], live.refresh, {})
        parts.scroll_to_end()

    with view.actions:
        parts.quiet_button("New chat", clear, "add")
    live = Live(read, draw)
    with parts.line().classes("composer"):
        field = ui.textarea(placeholder="Say what to build or change").props(
            "autogrow autofocus aria-label=Message"
        )
        button = parts.button("Send", send)
        draft.keep(field).classes("grow").on("keydown.enter.exact.prevent", button.press)
    await live.refresh()


def _turn(view: View, turn: dict[str, Any], waiting: dict[str, Any]) -> None:
    for action in turn["actions"]:
        if action["files"] and action["proposal"] not in waiting:
            with ui.expansion(action["told"]).props("dense"):
                parts.diffs(action["files"])
        else:
            parts.muted(("Refused: " if action["refused"] else "") + action["told"])
    if turn["reply"]:
        parts.markdown(turn["reply"])
    if turn["error"]:
        parts.notice(turn["error"], "bad")
    with parts.line():
        if turn["status"] == "running":
            ui.spinner("dots", size="2em")
        elif turn["status"] != "completed":
            parts.status(turn["status"])
        parts.muted(f"{turn['model_calls']} model calls · cost: {parts.cost(turn)}").classes("grow")
        if turn["changes"] and turn["status"] != "running":
            undo = partial(view.workspace.undo, turn["turn"])
            parts.quiet_button("Undo this turn", partial(act, undo, "Undone."), "undo")
