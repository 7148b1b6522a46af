"""Edits a document's text. What is typed is kept until it is saved or given up."""

from collections.abc import Awaitable, Callable
from functools import partial

from nicegui import ui

from hardwon.authoring.documents import Documents
from hardwon.errors import ConflictError
from hardwon.ledger import hunks
from hardwon.ledger.history import file_diffs
from hardwon.web.console import parts
from hardwon.web.console.drafts import Draft
from hardwon.web.console.frame import act

# A document's "text" and "version".
Version = dict[str, str]


class Editor:
    """`on_toggle` is told whether it is open. It opens by itself where there is a draft."""

    def __init__(self, documents: Documents, path: str, on_toggle: Callable[[bool], Awaitable[None]]) -> None:
        self._documents, self._path, self._on_toggle = documents, path, on_toggle
        self._box = ui.element().classes("stack")
        # The version that the text began from is kept too: a save must not undo what has come since.
        self._base: Version = {}
        self._kept_base = Draft(f"base of {path}")
        ui.timer(0, self._resume, once=True)

    async def open(self) -> None:
        if not await self._resume() and (now := await act(partial(self._documents.read, self._path))):
            self._draw(now, now["text"])
            await self._on_toggle(True)

    async def _resume(self) -> bool:
        base = await self._kept_base.recall()
        if not base or await self._draft_from(base).recall() is None:
            return False
        self._draw(base, base["text"], "You have not saved this yet.")
        await self._on_toggle(True)
        return True

    def _draft_from(self, base: Version) -> Draft:
        with self._box:
            return Draft(f"{self._path} from {base['version']}")

    def _draw(self, base: Version, text: str, remark: str = "") -> None:
        self._base = base
        self._kept_base.remember(base)
        with self._box.clear():
            self._remark = ui.element().classes("stack")
            with self._remark:
                parts.notice(remark)
            self._field = ui.textarea(value=text).props("autogrow autofocus aria-label=Text").classes("code")
            # Another tab may have kept a base of its own meanwhile.
            self._field.on("focus", lambda: self._kept_base.remember(base), [])
            self._draft_from(base).keep(self._field)
            with parts.line():
                parts.button("Save", self._save)
                parts.quiet_button("Cancel", self._cancel)

    async def _save(self) -> None:
        """What has changed elsewhere in the text is kept, and where both have changed a line she chooses."""
        mine = self._field.value or ""
        now = await act(partial(self._documents.read, self._path))
        if now is None:
            return
        if now["version"] == self._base["version"]:
            await self._write(mine, now, "Saved.")
        elif (both := _merged(self._base["text"], now["text"], mine)) is not None:
            await self._write(both, now, "Saved, together with what had changed meanwhile.")
        else:
            self._offer_choice(now)

    async def _write(self, text: str, over: Version, done: str) -> None:
        def save() -> object:
            try:
                return self._documents.save(self._path, text, version=over["version"], may_delete=False)
            except ConflictError as error:
                raise ConflictError(f"{error} Press Save again.") from None

        if await act(save, done):
            await self._close()

    def _offer_choice(self, now: Version) -> None:
        async def keep_mine() -> None:
            await self._write(self._field.value or "", now, "Saved.")

        happened = "changed the same lines" if now["version"] else "deleted it"
        with self._remark.clear():
            parts.notice(
                f"Not saved: someone has {happened} since you began. This is what they did."
                " Your text is below, and you can bring theirs into it.",
                "bad",
            )
            parts.diffs(file_diffs({self._path: (self._base["text"].encode(), now["text"].encode())}))
            with parts.line():
                parts.quiet_button("Save mine over theirs", keep_mine)
                parts.quiet_button("Keep theirs", self._cancel)

    async def _cancel(self) -> None:
        is_unchanged = self._field.value == self._base["text"]
        if is_unchanged or await parts.agreed("Throw away what you have typed?", "Throw it away"):
            await self._close()

    async def _close(self) -> None:
        self._draft_from(self._base).forget()
        self._kept_base.forget()
        await self._on_toggle(False)
        self._box.clear()


def _merged(base: str, theirs: str, mine: str) -> str | None:
    if not theirs:
        return None
    lines = hunks.merged(*(hunks.lines_of(text.encode(errors="replace")) for text in (base, theirs, mine)))
    return None if lines is None else "".join(lines)
