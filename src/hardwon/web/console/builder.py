"""The builder's chat."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import Any

from nicegui import ui

from hardwon.text.wording import counted
from hardwon.web.console import parts
from hardwon.web.console.drafts import Draft
from hardwon.web.console.frame import Live, View, act, page
from hardwon.web.console.inbox import WaitingCard, by_id
from hardwon.web.console.keyed import Keyed

_TURNS_SHOWN = 30
_STATES = {"proposed": "waiting", "superseded": "outdated"}


@page("builder")
async def builder(view: View) -> None:
    workspace, draft = view.workspace, Draft("builder message")
    said: list[tuple[str, int, str]] = []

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

    def read() -> dict[Hashable, dict[str, Any]]:
        """Each turn, and after it the proposals of its that wait."""
        turns, waiting = workspace.builder.history(_TURNS_SHOWN), by_id(workspace.inbox())
        entries: dict[Hashable, dict[str, Any]] = {}
        for turn in turns:
            entries[turn["turn"]] = turn
            proposed = (action["proposal"] for action in turn["actions"])
            entries |= {one: waiting[one] for one in proposed if one in waiting}
        return entries

    async def undo(turn: str) -> None:
        await act(partial(workspace.undo, turn), "Undone.")
        await live.refresh()

    def draw_one(entry: dict[str, Any]) -> None:
        if "turn" not in entry:
            WaitingCard(view, entry, live.refresh)
            return
        ui.label(entry["message"]).classes("said")
        with parts.card():
            _turn(entry, partial(undo, entry["turn"]))

    def draw(entries: dict[Hashable, dict[str, Any]]) -> None:
        """The page moves for what the builder says, and stays put while she answers or undoes."""
        nonlocal said
        chat.show(entries)
        turns = [
            (one["turn"], len(one["actions"]), one["reply"]) for one in entries.values() if "turn" in one
        ]
        if turns != said:
            parts.scroll_to_end()
        said = turns

    advice = "Add a step, a table, a rule or a report. Each turn can be undone."
    chat = Keyed(draw_one, partial(parts.empty, "o_forum", "What should this workflow do?", advice))
    with view.actions:
        parts.quiet_button("New chat", clear, "add")
    live = Live(read, draw, in_place=True)
    with parts.line().classes("composer"):
        field = ui.textarea(placeholder="Say what to build or change").props(
            "autogrow autofocus aria-label=Message"
        )
        button = parts.button("Send", send)
        draft.keep(field).classes("grow").on("keydown.enter.exact.prevent", button.press)
    await live.refresh()


def _turn(turn: dict[str, Any], undo: Callable[[], object]) -> None:
    for action in turn["actions"]:
        with parts.line().classes("action"):
            if state := action["state"]:
                parts.status(_STATES.get(state, state))
            # One that waits has its diff on its own card.
            if action["files"] and state not in ("proposed", "outdated"):
                with ui.expansion(action["told"]).props("dense").classes("grow"):
                    parts.diffs(action["files"])
            else:
                parts.muted(action["told"]).classes("grow")
    if turn["reply"]:
        parts.markdown(turn["reply"])
    if turn["error"]:
        parts.notice(turn["error"], "bad")
    with parts.line():
        if turn["status"] == "running":
            ui.spinner("dots", size="2em")
        elif turn["status"] not in ("completed", "waiting"):
            parts.status(turn["status"])
        parts.muted(f"{counted(turn['model_calls'], 'model call')} · cost: {parts.cost(turn)}").classes(
            "grow"
        )
        if turn["undone"]:
            parts.muted("This turn was undone.")
        elif turn["changes"] and turn["status"] != "running":
            parts.quiet_button("Undo this turn", undo, "undo")
