"""Takes more items, uploaded or pasted, and shows what adding them would do."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial

from nicegui import run, ui

from hardwon.authoring import columns
from hardwon.authoring.setup import uploaded_rows
from hardwon.authoring.setup.adding import Account, Addition, add_items, preview_items
from hardwon.authoring.setup.intake import Intake, guess_mapping
from hardwon.errors import HardwonError, some
from hardwon.tables.row_files import RowFile
from hardwon.text.wording import counted
from hardwon.web.console import fields, parts
from hardwon.web.console.drafts import Draft
from hardwon.web.console.frame import View, act
from hardwon.web.console.sheet_upload import SheetUpload

_NO_COLUMN, _PAUSE = "", 0.3


class AddItems:
    def __init__(self, view: View, intake: Intake, on_change: Callable[[], Awaitable[object]]) -> None:
        self._view, self._intake, self._on_change = view, intake, on_change
        self._rows: tuple[str, RowFile] | None = None
        self._columns: list[str] = []
        self._mapping: dict[str, ui.select] = {}
        self._turn, self._is_header_guessed = 0, True
        self._draft = Draft(f"items for {intake.step}")
        with ui.element().classes("halves"):
            with ui.element().classes("stack"):
                self._upload = SheetUpload(intake.fields, self._take_file)
            with ui.element().classes("stack tight"):
                hint = "One to a line, or cells copied from a sheet"
                self._pasted = self._draft.keep(
                    fields.hinted(ui.textarea("Or paste items"), hint).props("rows=4")
                )
                self._has_header = ui.checkbox("The first line names the columns").props("dense")
        self._has_header.bind_visibility_from(self._pasted, "value", bool).on("click", self._set_header)
        self._pasted.on_value_change(self._take_paste)
        self._mapping_box, self._outcome = fields.row_of_fields(), ui.element().classes("stack")

    async def _take_file(self, name: str, read: RowFile) -> None:
        self._map(name, read)
        await self._preview()

    async def _set_header(self) -> None:
        self._is_header_guessed = False
        await self._take_paste()

    async def _take_paste(self) -> None:
        self._turn = turn = self._turn + 1
        await asyncio.sleep(_PAUSE)
        text, expected = self._pasted.value or "", self._intake.fields
        if turn != self._turn:
            return
        if not text.strip():
            self._is_header_guessed = True
            if self._rows and self._rows[0] == uploaded_rows.PASTED:
                self._clear()
            return
        if self._is_header_guessed:
            self._has_header.value = uploaded_rows.has_header(text, expected)
        self._upload.forget()
        try:
            read = await run.io_bound(
                uploaded_rows.rows_of_paste, text, expected, with_header=self._has_header.value
            )
        except HardwonError as error:
            self._clear()
            with self._outcome:
                parts.notice(str(error), "bad")
            return
        self._map(uploaded_rows.PASTED, read)
        await self._preview()

    def _clear(self) -> None:
        self._rows, self._columns = None, []
        self._mapping_box.clear()
        self._outcome.clear()

    def _map(self, label: str, read: RowFile) -> None:
        """Her mapping stays while the columns do."""
        self._rows, names = (label, read), columns.names_of(read.rows)
        if names == self._columns:
            return
        self._columns, self._mapping, intake = names, {}, self._intake
        with self._mapping_box.clear():
            for field, column in guess_mapping(intake, read.rows).items():
                none, hint = "None", "What the model reads"
                if field in intake.key:
                    none, hint = "None: make up keys", "Tells one item from another"
                elif field in intake.answers:
                    hint = "Your own answers, if there are any"
                options = {_NO_COLUMN: none} | {name: name for name in names}
                self._mapping[field] = fields.select(
                    f"Column for {field}", options, column or _NO_COLUMN, hint, on_change=self._preview
                )

    async def _preview(self) -> None:
        if not self._rows:
            return
        self._turn = turn = self._turn + 1
        # So that nothing is added by an account that no longer holds.
        self._outcome.clear()
        mapping = {field: chosen.value or None for field, chosen in self._mapping.items()}
        addition = Addition(self._intake, *self._rows, mapping)
        try:
            account: Account | str = await run.io_bound(preview_items, self._view.workspace._ledger, addition)
        except (HardwonError, OSError) as error:
            account = str(error)
        if turn == self._turn:
            with self._outcome.clear():
                if isinstance(account, str):
                    parts.notice(account, "bad")
                else:
                    self._offer(addition, account)

    def _offer(self, addition: Addition, account: Account) -> None:
        fields.sample(account.sample)
        for notice in account.notices:
            parts.notice(notice)
        if account.changed:
            parts.notice(
                f"Other items have these keys already: {some(account.changed, 5)}."
                ' If yours are new ones, choose "None: make up keys". A replaced item loses'
                " its confirmation.",
                "bad",
            )
        with parts.line():
            if account.changed:
                parts.quiet_button(
                    "Add, and replace those", partial(self._add, replace(addition, replace=True))
                )
            elif account.new or account.confirmed:
                parts.button("Add the items", partial(self._add, addition))
            parts.muted(_in_words(account))

    async def _add(self, addition: Addition) -> None:
        if not (account := await act(partial(add_items, self._view.workspace._ledger, addition))):
            return
        if addition.label == uploaded_rows.PASTED:
            self._rows, self._pasted.value = None, ""
            self._draft.forget()
        self._upload.forget()
        self._clear()
        with self._outcome, parts.line():
            parts.status("done")
            ui.label(_in_words(account))
            if account.change and account.is_undoable:
                parts.small_button("Undo", partial(self._undo, account.change), "undo")
            if not account.is_undoable:
                parts.muted("The file of items is now too large for history, so this cannot be undone.")
        await self._on_change()

    async def _undo(self, change: int) -> None:
        if await act(partial(self._view.workspace.undo, change), "Undone."):
            self._outcome.clear()
            await self._on_change()


def _in_words(account: Account) -> str:
    told = [counted(account.new, "new item")] if account.new else []
    told += [f"{counted(account.confirmed, 'row')} with your answer"] if account.confirmed else []
    told += [f"{len(account.changed):,} with a known key"] if account.changed else []
    told += [f"{account.known:,} here already"] if account.known else []
    return f"{', '.join(told) or 'No items'}."
