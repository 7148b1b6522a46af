"""Everything that waits for the owner: questions, proposals and decisions."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from nicegui import ui

from hardwon.web.console import parts
from hardwon.web.console.frame import Live, View, act, page

_WORDS = {
    "proposal": {"yes": "Apply", "no": "Decline"},
    "decision": {"approve": "Approve", "reject": "Reject"},
}


@page("inbox")
async def inbox(view: View) -> None:
    # What was typed outlasts a redraw.
    drafts: dict[str, str] = {}

    def draw(waiting: list[dict[str, Any]]) -> None:
        if not waiting:
            parts.empty("o_inbox", "Nothing is waiting", "Questions and decisions for you appear here.")
        for item in waiting:
            waiting_card(view, item, live.refresh, drafts)

    live = Live(view.workspace.inbox, draw)
    await live.refresh()


def waiting_card(
    view: View, item: dict[str, Any], then: Callable[[], Awaitable[object]], drafts: dict[str, str]
) -> None:
    async def respond(answer: str) -> None:
        is_later = item["kind"] == "decision" and answer == "approve" and item["files"]
        done = "Approved. Pulse applies it at the start of its next pass." if is_later else "Answered."
        await act(partial(view.workspace.respond, item["id"], answer), done)
        await then()

    with parts.card():
        with parts.line():
            parts.status(item["kind"])
            about = [item["step"], item["group"], item.get("issue_id"), parts.when(item["asked"])]
            parts.muted(" · ".join(filter(None, about)))
            if item["kind"] == "question":
                ui.link("Its run", view.link("runs/show", run=item["run_id"]))
        ui.label(item["question"]).classes("text")
        for why in item.get("why", ()):
            parts.notice(why)
        parts.diffs(item.get("files", ()))
        with parts.line():
            for number, option in enumerate(item["options"]):
                words = _WORDS.get(item["kind"], {}).get(option, option)
                if number and item["kind"] in _WORDS:
                    parts.quiet_button(words, partial(respond, option))
                else:
                    ui.button(words, on_click=partial(respond, option))
            if not item["options"]:
                name = str(item["id"])
                drafts.setdefault(name, "")
                field = ui.textarea("Your answer").props("autogrow").classes("grow").bind_value(drafts, name)
                ui.button("Answer", on_click=lambda: respond(field.value))
