"""Editing the pad by hand. An open edit outlasts the page, and is merged with whatever happened meanwhile."""

from contextlib import suppress
from functools import partial

from nicegui import ui

from hardwon.web.console import parts
from hardwon.web.console.drafts import Draft
from hardwon.web.console.pad_thread import Json, ThreadView

_CHOICES = {"mine": "Keep mine", "theirs": "Keep the other", "both": "Keep both"}


class Editor:
    def __init__(self, view: ThreadView) -> None:
        self._view = view
        # The title and body that the open edit began from.
        self.base = Json()
        self._drafts = {name: Draft(f"pad {view.thread} {name}") for name in ("base", "title", "body")}
        ui.timer(0, self._reopen, once=True)

    def open(self, pad: Json) -> None:
        self.base = {"title": pad["title"], "body": pad["body"]}
        self._drafts["base"].remember(self.base)
        self._view.draw()

    def close(self) -> None:
        self.base = {}
        for draft in self._drafts.values():
            draft.forget()
        self._view.draw()

    def draw(self, base: Json) -> None:
        def typed() -> Json:
            return {"title": title.value or "", "body": body.value or ""}

        async def save() -> None:
            # Saving waits for a turn that is under way, and what is typed by then is saved too.
            saved = base
            while (now := typed()) != saved:
                named = None if now["title"] == saved["title"] else now["title"]
                if not await self._view.change(
                    self._view.threads.edit, now["body"], was=saved["body"], title=named
                ):
                    return
                saved = now
            self.close()

        async def cancel() -> None:
            if typed() == base or await parts.agreed("Discard what you have changed?", "Discard"):
                self.close()

        if base:
            title = self._drafts["title"].keep(ui.input("Title", value=base["title"])).props("maxlength=100")
            body = self._drafts["body"].keep(ui.textarea("Text", value=base["body"]))
            body.props("autogrow autofocus").classes("code")
            with parts.line():
                parts.button("Save", save)
                parts.quiet_button("Cancel", cancel)

    async def _reopen(self) -> None:
        # The page may be left before the browser answers.
        with suppress(TimeoutError):
            if (base := await self._drafts["base"].recall()) and not self.base:
                self.open(base)


def collisions(view: ThreadView, found: list[Json]) -> None:
    for one in found:
        with ui.element().classes("collision stack tight").props("role=group aria-label=Collision"):
            ui.label("This changed while you were editing it. The pad has both until you choose.")
            for name, text in (("Yours", one["mine"]), ("The other", one["theirs"])):
                parts.muted(name)
                ui.label(text or "(deleted)").classes("text")
            with parts.line().classes("tight"):
                for keep, label in _CHOICES.items():
                    parts.small_button(label, partial(view.change, view.threads.choose, one, keep))
