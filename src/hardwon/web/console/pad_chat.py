"""The Scratchpad's chat: messages, inline choices, the turn's progress, skills and the composer."""

import json
from collections.abc import Callable
from functools import partial

from nicegui import events, ui

from hardwon.scratchpad.turn import Sent
from hardwon.text.wording import counted
from hardwon.web.console import parts
from hardwon.web.console.drafts import Draft
from hardwon.web.console.pad_thread import Json, ThreadView

_MESSAGES_SHOWN = 200
_REQUESTS = ("expand", "tighten", "brainstorm", "critique", "chat", "remember")


def chat(view: ThreadView) -> None:
    async def send(typed: events.GenericEventArguments) -> None:
        if not await view.send(view.sent(typed.args)):
            typed.client.run_javascript(f"pad.putBack({json.dumps(typed.args)})")

    def progress(told: tuple[str, str]) -> None:
        stage, reply = told
        if reply:
            ui.label(reply).classes("text")
        if stage:
            with parts.line().props("role=status"):
                ui.spinner("dots", size="1.5em")
                parts.muted(stage)

    def skills(told: tuple[list[Json], bool]) -> None:
        with parts.line().classes("tight"):
            for skill in told[0]:
                build = partial(view.say, f"Build the {skill['name'].lower()}", skill["id"])
                one = parts.small_button(skill["name"], build, "o_auto_awesome")
                one.enabled, one.props["title"] = told[1], skill["description"]

    with ui.element().classes("chat stack"):
        with ui.element().classes("transcript").props("role=log"), ui.element().classes("stack"):
            view.part(lambda: (view.state["messages"], bool(view.stage)), lambda told: _messages(view, *told))
            view.part(lambda: (view.stage, view.reply), progress)
        view.part(lambda: (view.state["skills"], bool(view.pad["body"]) and not view.stage), skills)
        with parts.line().classes("composer"):
            field = ui.textarea(placeholder="Jot an idea, or ask for a change")
            field.props("autogrow autofocus aria-label=Message").classes("grow")
            Draft(f"pad {view.thread} message").keep(field)
            in_the_browser = "(event) => pad.send(emit, event)"
            field.on("keydown.enter.exact.prevent", send, js_handler=in_the_browser)
            ui.button("Send").on("click", send, js_handler=in_the_browser)


def _messages(view: ThreadView, messages: list[Json], is_busy: bool) -> None:
    if not messages:
        advice = "Jot it down. Then ask to expand, tighten, brainstorm or critique."
        parts.empty("o_edit_note", "What is on your mind?", advice)
    if len(messages) > _MESSAGES_SHOWN:
        parts.muted(f"{counted(len(messages) - _MESSAGES_SHOWN, 'earlier message')} not shown.")
    latest = next((one for one in reversed(messages) if one["role"] == "user"), None)
    for one in messages[-_MESSAGES_SHOWN:]:
        ui.label(one["text"]).classes("said" if one["role"] == "user" else "text")
        as_a_note = partial(view.say, f"Jot this down: {one['text']}")
        if one is latest and not is_busy and one.get("mode") in _REQUESTS and not one["chosen"]:
            parts.small_button("Keep as a note", as_a_note).classes("afterthought")
        if one.get("status") == "failed":
            parts.notice(one["error"], "bad")
            if not is_busy and not _is_sent_again(one, messages):
                _second_try(view, one, as_a_note)
        elif one.get("status") == "pending" and not is_busy:
            parts.muted("This is still being worked on.")
        if choice := one.get("choice"):
            _choice(view, choice, is_busy)


def _is_sent_again(failed: Json, messages: list[Json]) -> bool:
    texts = (failed["text"], f"Jot this down: {failed['text']}")
    return any(one["id"] > failed["id"] and one["text"] in texts for one in messages)


def _second_try(view: ThreadView, failed: Json, as_a_note: Callable[[], object]) -> None:
    """With the version, skill and selection that it was sent with, whatever the page shows now."""
    kept = {
        name: failed[name]
        for name in ("base_version", "skill_id", "selection", "selection_start")
        if name in failed
    }
    with parts.line().classes("tight"):
        if failed.get("base_dropped"):
            parts.muted("The version that this was meant for has been dropped.")
        else:
            parts.small_button("Send again", partial(view.send, Sent(failed["text"], **kept)), "refresh")
        if "skill_id" not in failed and not failed.get("chosen"):
            parts.small_button("Keep as a note", as_a_note)


async def _pick(view: ThreadView, option: str) -> None:
    if not view.stage:
        await view.send(Sent(option, view.previewed))


def _choice(view: ThreadView, choice: Json, is_busy: bool) -> None:
    with ui.element().classes("stack tight").props("role=group") as group:
        group.props["aria-label"] = choice["question"]
        parts.muted(choice["question"])
        for number, option in enumerate(choice["options"], 1):
            with (
                ui.element("button").classes("option").on("click", partial(_pick, view, option), []) as button
            ):
                button.props["disabled"] = is_busy
                ui.label(f"{number}. {option}")
                if option == choice.get("recommended"):
                    parts.status("recommended")
