"""The Scratchpad's chat: messages, inline choices, the turn's progress, skills and the composer."""

from functools import partial

from nicegui import ui

from hardwon.text.wording import counted
from hardwon.web.console import parts
from hardwon.web.console.pad_thread import Json, ThreadView

_MESSAGES_SHOWN = 200


def chat(view: ThreadView) -> None:
    async def send() -> None:
        if (message := (field.value or "").strip()) and view.state and not view.stage:
            field.value = ""
            if not await view.send(message):
                field.value = "\n".join(filter(None, [message, field.value]))

    def progress(told: tuple[str, str]) -> None:
        stage, reply = told
        button.enabled = not stage
        if reply:
            ui.label(reply).classes("text")
        if stage:
            with parts.line().props("role=status"):
                ui.spinner("dots", size="1.5em")
                parts.muted(stage)

    def skills(told: tuple[list[Json], bool]) -> None:
        with parts.line().classes("tight"):
            for skill in told[0]:
                build = partial(view.send, f"Build the {skill['name'].lower()}", skill["id"])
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
            field.on("keydown.enter.exact.prevent", send)
            button = ui.button("Send", on_click=send)


def _messages(view: ThreadView, messages: list[Json], is_busy: bool) -> None:
    if not messages:
        advice = "Jot it down. Then ask to expand, tighten, brainstorm or critique."
        parts.empty("o_edit_note", "What is on your mind?", advice)
    if len(messages) > _MESSAGES_SHOWN:
        parts.muted(f"{counted(len(messages) - _MESSAGES_SHOWN, 'earlier message')} not shown.")
    for one in messages[-_MESSAGES_SHOWN:]:
        ui.label(one["text"]).classes("said" if one["role"] == "user" else "text")
        is_open = one is messages[-1] and not is_busy
        if one.get("status") == "failed":
            parts.notice(one["error"], "bad")
            if is_open:
                with parts.line():
                    parts.small_button("Send again", partial(view.send, one["text"]), "refresh")
        elif one.get("status") == "pending" and not is_busy:
            parts.muted("This is still being worked on.")
        if choice := one.get("choice"):
            _choice(view, choice, is_busy)


def _choice(view: ThreadView, choice: Json, is_busy: bool) -> None:
    with ui.element().classes("stack tight").props("role=group") as group:
        group.props["aria-label"] = choice["question"]
        parts.muted(choice["question"])
        for number, option in enumerate(choice["options"], 1):
            with ui.element("button").classes("option").on("click", partial(view.send, option), []) as button:
                button.props["disabled"] = is_busy
                ui.label(f"{number}. {option}")
                if option == choice.get("recommended"):
                    parts.status("recommended")
