"""Everything that waits for the owner: questions, proposals and decisions."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from nicegui import ui

from hardwon.ledger.rows import to_json
from hardwon.text.json_schema import text_of, value_of
from hardwon.web.console import parts
from hardwon.web.console.frame import Live, View, act, page

_WORDS = {
    "approval": {"approve": "Approve", "reject": "Reject"},
    "uncertain": {
        "happened": "It happened",
        "retry": "It did not: call again",
        "reject": "Drop it",
        "release": "None was made: stop asking",
    },
    "proposal": {"yes": "Apply", "no": "Decline"},
    "write_back": {"retry": "Send again", "drop": "Drop"},
    "decision": {"approve": "Approve", "reject": "Reject"},
}


@page("inbox")
async def inbox(view: View) -> None:
    # What was typed outlasts a redraw.
    drafts: dict[str, str] = {}

    async def in_bulk(calls: list[dict[str, Any]], answer: str) -> None:
        """Those that were shown, and none that has come since."""
        if answer == "approve" and any(_edits(one, drafts) for one in calls):
            ui.notify("You have edited a call. Approve that one first.", type="negative")
        elif await parts.agreed(f"{answer.capitalize()} these {len(calls):,} calls?", answer.capitalize()):
            await act(
                partial(view.workspace.respond, ",".join(str(one["id"]) for one in calls), answer),
                "Answered.",
            )
            await live.refresh()

    def draw(waiting: list[dict[str, Any]]) -> None:
        if not waiting:
            parts.empty("o_inbox", "Nothing is waiting", "Questions and decisions for you appear here.")
        if len(calls := [one for one in waiting if one["kind"] == "approval"]) > 1:
            with parts.line():
                ui.label(f"{len(calls):,} calls wait for approval.").classes("grow")
                for answer in ("approve", "reject"):
                    parts.quiet_button(f"{answer.capitalize()} all", partial(in_bulk, calls, answer))
        for item in waiting:
            waiting_card(view, item, live.refresh, drafts)

    live = Live(view.workspace.inbox, draw)
    await live.refresh()


def waiting_card(
    view: View, item: dict[str, Any], then: Callable[[], Awaitable[object]], drafts: dict[str, str]
) -> None:
    client = ui.context.client

    async def respond(answer: str) -> None:
        if answer in ("approve", "retry") and (edits := _edits(item, drafts)):
            answer = to_json(edits)
        is_decision = item["kind"] == "decision"
        done = await act(
            partial(view.workspace.respond, item["id"], answer), "" if is_decision else "Answered."
        )
        if done and is_decision:
            with client:
                ui.notify(done["outcome"] or "Answered.", multi_line=True, timeout=8000)
        await then()

    with parts.card():
        with parts.line():
            parts.status(item["kind"])
            about = [
                item["step"],
                item.get("item"),
                item["group"],
                item.get("issue_id"),
                parts.when(item["asked"]),
            ]
            parts.muted(" · ".join(filter(None, about)))
            if item["kind"] in ("question", "approval", "uncertain"):
                ui.link("Its run", view.link("runs/show", run=item["run_id"]))
        ui.label(item["question"]).classes("text")
        for name, given in item.get("arguments", {}).items():
            drafts.setdefault(place := f"{item['id']} {name}", text_of(given))
            ui.textarea(name).props("autogrow").bind_value(drafts, place)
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


def _edits(item: dict[str, Any], drafts: dict[str, str]) -> dict[str, Any]:
    """The arguments that the owner has changed. One that was not text is read as JSON."""
    return {
        name: typed if isinstance(given, str) else value_of(typed)
        for name, given in item.get("arguments", {}).items()
        if (typed := drafts[f"{item['id']} {name}"]) != text_of(given)
    }
