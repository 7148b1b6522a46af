"""The Scratchpad's two tiers on its page: the pad with its versions, and the artifacts' tabs."""

import json
from collections.abc import Callable
from functools import partial
from typing import Any

from nicegui import ui

from hardwon.scratchpad.pad import Pad
from hardwon.web.console import pad_text, parts
from hardwon.web.console.frame import act, served, visitor
from hardwon.web.console.pad_editor import Editor, collisions
from hardwon.web.console.pad_handover import hand_to_builder, keep_as_knowledge
from hardwon.web.console.pad_thread import Json, ThreadView


class Sheet:
    def __init__(self, view: ThreadView, editor: Editor) -> None:
        self._view, self._editor = view, editor
        with parts.card() as card:
            card.props("aria-label=Pad")
            view.part(self._position, lambda told: self._heading(*told))
            view.part(lambda: self._editor.base, self._editor.draw)
            view.part(lambda: None if self._editor.base else (view.pad["body"], bool(view.draft)), self._body)
            view.part(
                lambda: "" if self._editor.base else view.selection.get("text"), self._selection
            ).classes("selection")
            view.part(
                lambda: [] if view.is_locked else view.pad.get("collisions", []), partial(collisions, view)
            )
            view.part(
                lambda: (
                    view.pad["open_questions"],
                    view.pad["sources"],
                    view.is_locked or bool(self._editor.base),
                ),
                lambda told: self._grounds(*told),
            )

    def _position(self) -> tuple[str, list[int], int | None, bool]:
        view = self._view
        numbers = [one["version"] for one in view.state["versions"]]
        return view.pad["title"], numbers, view.previewed, bool(view.stage or self._editor.base)

    def _heading(self, title: str, numbers: list[int], previewed: int | None, is_busy: bool) -> None:
        view = self._view
        with parts.line().classes("tight"):
            ui.label(title or "The pad").classes("subtitle grow").props("role=heading aria-level=2")
            if numbers:
                shown = previewed or numbers[-1]
                back = parts.icon_button("Earlier version", partial(view.preview, shown - 1), "chevron_left")
                parts.muted(f"v{shown} / v{numbers[-1]}")
                on = parts.icon_button("Later version", partial(view.preview, shown + 1), "chevron_right")
                back.enabled, on.enabled = shown > numbers[0] and not is_busy, bool(previewed) and not is_busy
                parts.small_button("Copy", lambda: _copy(view.pad["body"]))
            parts.small_button("Edit", lambda: self._editor.open(view.pad)).enabled = not (
                previewed or is_busy
            )
        if previewed:
            with parts.line().classes("notice"):
                ui.label(f"Version {previewed} is read-only. A message goes on from here.").classes("grow")
                parts.small_button("Back to the latest", partial(view.preview, None)).enabled = not is_busy

    def _selection(self, text: str | None) -> None:
        view = self._view
        if text:
            with parts.line().classes("notice tight").props("role=group aria-label=Selection"):
                ui.label(f"\u201c{' '.join(text.split()):.300}\u201d").classes("grow")
                for order in ("Tighten", "Expand"):
                    parts.small_button(order, partial(view.say, f"{order} this"))
                parts.icon_button("Clear the selection", view.unselect, "close")

    def _body(self, told: tuple[str, bool] | None) -> None:
        if told is None:
            return
        body, is_draft = told
        if body:
            with ui.element().classes("drafting" if is_draft else ""):
                pad_text.as_typed(body)
        else:
            parts.empty(
                "o_description", "Nothing here yet", "What you jot down lands here, in your own words."
            )

    def _grounds(self, questions: list[str], sources: list[str], is_locked: bool) -> None:
        view = self._view
        _questions(view, questions, is_locked)
        if sources:
            ui.label("Sources").classes("shelf")
        with ui.element().classes("stack tight"):
            for source in sources:
                with parts.line():
                    ui.label(source).classes("text grow")
                    if not is_locked:
                        drop = partial(view.change, view.threads.drop, source)
                        parts.icon_button("Remove this source", drop, "close")


def handovers(view: ThreadView) -> None:
    def draw(is_ready: bool) -> None:
        if is_ready:
            with parts.line().classes("tight"):
                parts.small_button("Keep as knowledge", partial(hand_on, keep_as_knowledge), "o_menu_book")
                parts.small_button("Hand to the builder", partial(hand_on, hand_to_builder), "o_forum")

    async def hand_on(form: Callable[[Pad], None]) -> None:
        if pad := await act(partial(view.threads.pad, view.thread, view.previewed)):
            form(pad)

    if visitor().is_owner and served().folders:
        view.part(lambda: bool(view.pad["body"]) and not view.stage, draw)


class Tabs:
    def __init__(self, view: ThreadView) -> None:
        self._view, self._newest, self._open, self._is_first = view, 0, "", True
        view.part(lambda: (view.state["derived"], view.is_locked), lambda told: self._draw(*told))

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
        view = self._view

        async def close() -> None:
            if await parts.agreed(f"Close this {artifact['title'].lower()}? It is not kept.", "Close tab"):
                await view.change(view.threads.close_tab, artifact["id"])

        with parts.line().classes("tight"):
            origin = (
                f"version {artifact['version']}" if artifact["version"] else "a version that has been dropped"
            )
            parts.muted(f"Built from {origin}").classes("grow")
            parts.small_button("Copy", partial(_copy, artifact["body"]))
            parts.icon_button("Close this tab", close, "close")
        pad_text.laid_out(artifact["body"])
        _questions(view, artifact["open_questions"], is_locked, artifact["id"])


def _questions(view: ThreadView, questions: list[str], is_locked: bool, tab: int | None = None) -> None:
    def answer(question: str) -> None:
        async def save() -> None:
            if field.value.strip() and await view.change(
                view.threads.confirm, question, field.value, tab=tab
            ):
                dialog.close()

        with parts.form("Answer", "Save as a source", save) as dialog:
            ui.label(question).classes("text")
            field = ui.textarea("The fact: a figure, a name or a sentence", value="").props(
                "autogrow autofocus"
            )

    def buttons(question: str) -> None:
        # Only a question that quotes a statement has something to confirm.
        if is_claim := question.startswith("Confirm ") and question.endswith("\u201d"):
            parts.small_button("Confirm", partial(view.change, view.threads.confirm, question, tab=tab))
        parts.small_button("Answer", partial(answer, question))
        if is_claim:
            reject = partial(view.change, view.threads.reject, question, tab=tab)
            parts.icon_button("Remove this sentence", reject, "close")
        # One that comes from the pad's text would come back.
        elif tab is None and question.lower() not in view.pad["body"].lower():
            parts.icon_button("Dismiss", partial(view.change, view.threads.drop, question), "close")

    if questions:
        ui.label("Open questions").classes("shelf")
    for question in questions:
        with parts.line().classes("tight"):
            ui.label(question).classes("text grow")
            if not is_locked:
                with parts.line().classes("tight"):
                    buttons(question)


async def _copy(text: str) -> None:
    with ui.context.client:
        code = f"navigator.clipboard?.writeText({json.dumps(text)}).then(() => true, () => false)"
        is_copied = await ui.run_javascript(code, timeout=30)
        ui.notify("Copied." if is_copied else "The browser would not copy. It does on HTTPS and localhost.")
