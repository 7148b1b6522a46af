"""Takes a file of rows, and lets the owner choose its sheet, or point out its header."""

from collections.abc import Awaitable, Callable, Collection

from nicegui import run, ui

from hardwon.authoring.setup.uploaded_rows import likeliest_sheet, rows_of_file
from hardwon.errors import HardwonError
from hardwon.tables.row_files import RowFile
from hardwon.text.lists import list_in
from hardwon.web.console import fields, parts
from hardwon.web.console.upload import File, Upload


class SheetUpload:
    """`take` is given the file's name and rows, each time that they are read anew."""

    def __init__(self, expected: Collection[str], take: Callable[[str, RowFile], Awaitable[None]]) -> None:
        self._expected, self._take = expected, take
        self._file: File | None = None
        self._upload = Upload(self._receive)
        self._hint, self._reading = self._upload.props["hint"], ui.element().classes("stack")

    def forget(self) -> None:
        self._file, self._upload.props["hint"] = None, self._hint
        self._reading.clear()

    async def _receive(self, file: File) -> None:
        """A file that is refused leaves the last one as it is."""
        sheets, sheet, read = await run.io_bound(likeliest_sheet, file.name, file.content, self._expected)
        self._file = file
        with self._reading.clear():
            self._sheet = fields.select("Sheet", sheets, sheet, on_change=self._read_again)
            self._sheet.visible = len(sheets) > 1
            with ui.expansion("Is the header in another row?").props("dense").classes("muted"):
                self._names = fields.text("Names of two columns", hint="The row that has them is the header")
                self._names.props("debounce=600").on_value_change(self._read_again)
            self._fault = parts.notice("", "bad")
        await self._take(file.name, read)

    async def _read_again(self) -> None:
        if file := self._file:
            try:
                expected = [*self._expected, *map(str, list_in(self._names.value or ""))]
                read = await run.io_bound(rows_of_file, file.name, file.content, expected, self._sheet.value)
                self._fault.text = ""
                await self._take(file.name, read)
            except HardwonError as error:
                self._fault.text = str(error)
