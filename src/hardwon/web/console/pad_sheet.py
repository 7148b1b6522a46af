"""The Scratchpad's two tiers on its page: the pad with its versions, and the artifacts' tabs."""

import json
import re
from functools import partial
from typing import Any

from nicegui import ui

from hardwon.report import prose
from hardwon.web.console import parts
from hardwon.web.console.frame import served, visitor
from hardwon.web.console.pad_desk import Desk, Json
from hardwon.web.console.pad_handover import hand_to_builder, keep_as_knowledge

# A tag is matched too, so that nothing inside one is taken for a marker.
_MARKER = re.compile(r"<[^>]*>|(\[(?:TK\b[^\]\n<]*|assumption)\])")


class Sheet:
    def __init__(self, desk: Desk) -> None:
        self._desk, self._edited = desk, Json()
        with parts.card() as card:
            card.props("aria-label=Pad")
            desk.part(self._position, lambda told: self._heading(*told))
            desk.part(lambda: self._edited, self._editor)
            desk.part(lambda: None if self._edited else (desk.pad["body"], bool(desk.draft)), self._body)
            desk.part(
                lambda: (
                    desk.pad["open_questions"],
                    desk.pad["sources"],
                    desk.is_locked or bool(self._edited),
                ),
                lambda told: self._grounds(*told),
            )

    def _position(self) -> tuple[str, list[int], int | None, bool]:
        desk = self._desk
        numbers = [one["version"] for one in desk.state["versions"]]
        return desk.pad["title"], numbers, desk.previewed, bool(desk.stage or self._edited)

    def _heading(self, title: str, numbers: list[int], previewed: int | None, is_busy: bool) -> None:
        desk = self._desk
        with parts.line().classes("tight"):
            ui.label(title or "The pad").classes("subtitle grow").props("role=heading aria-level=2")
            if numbers:
                shown = previewed or numbers[-1]
                back = parts.icon_button("Earlier version", partial(desk.preview, shown - 1), "chevron_left")
                parts.muted(f"v{shown} / v{numbers[-1]}")
                on = parts.icon_button("Later version", partial(desk.preview, shown + 1), "chevron_right")
                back.enabled, on.enabled = shown > numbers[0] and not is_busy, bool(previewed) and not is_busy
                parts.small_button("Copy", lambda: _copy(desk.pad["body"]))
            parts.small_button("Edit", lambda: self._edit(desk.pad)).enabled = not (previewed or is_busy)
        if previewed:
            with parts.line().classes("notice"):
                ui.label(f"Version {previewed} is read-only. A message goes on from here.").classes("grow")
                parts.small_button("Back to the latest", partial(desk.preview, None)).enabled = not is_busy

    def _edit(self, pad: Json) -> None:
        self._edited = pad
        self._desk.draw()

    def _editor(self, pad: Json) -> None:
        async def save() -> None:
            named = None if title.value == pad["title"] else title.value
            if await self._desk.change(self._desk.threads.edit, body.value, was=pad["body"], title=named):
                self._edit({})

        if pad:
            title = ui.input("Title", value=pad["title"]).props("maxlength=100")
            body = ui.textarea("Text", value=pad["body"]).props("autogrow autofocus").classes("code")
            with parts.line():
                ui.button("Save", on_click=save)
                parts.quiet_button("Cancel", lambda: self._edit({}))

    def _body(self, told: tuple[str, bool] | None) -> None:
        if told and told[0]:
            with ui.element().classes("drafting" * told[1]):
                _marked(told[0])
        elif told:
            parts.empty(
                "o_description", "Nothing here yet", "What you jot down lands here, in your own words."
            )

    def _grounds(self, questions: list[str], sources: list[str], is_locked: bool) -> None:
        desk = self._desk
        _questions(desk, questions, is_locked)
        if sources:
            ui.label("Sources").classes("shelf")
        with ui.element().classes("stack tight"):
            for source in sources:
                with parts.line():
                    ui.label(source).classes("text grow")
                    if not is_locked:
                        drop = partial(desk.change, desk.threads.drop, source)
                        parts.icon_button("Remove this source", drop, "close")


def handovers(desk: Desk) -> None:
    def draw(is_ready: bool) -> None:
        if is_ready:
            with parts.line().classes("tight"):
                parts.small_button("Keep as knowledge", lambda: keep_as_knowledge(desk.pad), "o_menu_book")
                parts.small_button("Hand to the builder", lambda: hand_to_builder(desk.pad), "o_forum")

    if visitor().is_owner and served().folders:
        desk.part(lambda: bool(desk.pad["body"]) and not desk.stage, draw)


class Tabs:
    def __init__(self, desk: Desk) -> None:
        self._desk, self._newest, self._open, self._is_first = desk, 0, "", True
        desk.part(lambda: (desk.state["derived"], desk.is_locked), lambda told: self._draw(*told))

    def _draw(self, derived: list[Json], is_locked: bool) -> None:
        def show(event: Any) -> None:
            self._open = event.value
            with panel.clear():
                self._artifact(by_name[self._open], is_locked)

        is_first, self._is_first = self._is_first, False
        if not (by_name := {str(one["id"]): one for one in derived}):
            return
        if (is_new := derived[-1]["id"] > self._newest) or self._open not in by_name:
            self._newest, self._open = derived[-1]["id"], str(derived[-1]["id"])
        with parts.card() as card:
            card.classes("artifacts").props("aria-label=Artifacts")
            with ui.tabs().props("outside-arrows mobile-arrows") as tabs:
                for name, one in by_name.items():
                    ui.tab(name, one["title"])
            panel = ui.element().classes("stack")
        tabs.on_value_change(show).value = self._open
        if is_new and not is_first:
            # Under a long pad, the new tab would go unseen.
            into_view = "scrollIntoView({block: 'nearest', behavior: 'smooth'})"
            ui.run_javascript(f"setTimeout(() => document.querySelector('.artifacts')?.{into_view}, 300)")

    def _artifact(self, artifact: Json, is_locked: bool) -> None:
        desk = self._desk

        async def close() -> None:
            if await parts.agreed(f"Close this {artifact['title'].lower()}? It is not kept.", "Close tab"):
                await desk.change(desk.threads.close_tab, artifact["id"])

        with parts.line().classes("tight"):
            parts.muted(f"Built from version {artifact['version']}").classes("grow")
            parts.small_button("Copy", partial(_copy, artifact["body"]))
            parts.icon_button("Close this tab", close, "close")
        _marked(artifact["body"])
        _questions(desk, artifact["open_questions"], is_locked, artifact["id"])


def _questions(desk: Desk, questions: list[str], is_locked: bool, tab: int | None = None) -> None:
    def answer(question: str) -> None:
        async def save() -> None:
            if field.value.strip() and await desk.change(
                desk.threads.confirm, question, field.value, tab=tab
            ):
                dialog.close()

        with parts.form("Answer", "Save as a source", save) as dialog:
            ui.label(question).classes("text")
            field = ui.textarea("The fact, as a whole sentence", value="").props("autogrow autofocus")

    if questions:
        ui.label("Open questions").classes("shelf")
    for question in questions:
        with parts.line().classes("tight"):
            ui.label(question).classes("text grow")
            if is_locked:
                continue
            # Only a question that quotes a statement has something to confirm.
            if is_claim := question.startswith("Confirm ") and question.endswith("\u201d"):
                parts.small_button("Confirm", partial(desk.change, desk.threads.confirm, question, tab=tab))
            parts.small_button("Answer", partial(answer, question))
            # One that comes from the pad's text would come back.
            if not is_claim and tab is None and question.lower() not in desk.pad["body"].lower():
                parts.icon_button("Dismiss", partial(desk.change, desk.threads.drop, question), "close")


def _marked(text: str) -> None:
    html = _MARKER.sub(lambda found: f"<mark>{found[1]}</mark>" if found[1] else found[0], prose.html(text))
    ui.html(html).classes("prose")


async def _copy(text: str) -> None:
    with ui.context.client:
        code = f"navigator.clipboard?.writeText({json.dumps(text)}).then(() => true, () => false)"
        is_copied = await ui.run_javascript(code, timeout=30)
        ui.notify("Copied." if is_copied else "The browser would not copy. It does on HTTPS and localhost.")
