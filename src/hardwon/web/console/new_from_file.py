"""The part of "New workflow" that takes the owner's file, and asks what its columns are."""

import asyncio
from functools import partial
from typing import Any

from nicegui import run, ui

from hardwon.authoring import from_sheet
from hardwon.authoring.from_sheet import Picks
from hardwon.errors import InputError
from hardwon.tables.merge import REASON
from hardwon.tables.row_files import RowFile
from hardwon.text.lists import list_as_text, list_in
from hardwon.text.wording import counted
from hardwon.web.console import fields, parts
from hardwon.web.console.sheet_upload import SheetUpload

_NUMBERED, _PAUSE = "", 0.25
_WITHOUT_CHOICES = {"boolean": "true or false", "number": "a number"}


class FromFile:
    def __init__(self, name: ui.input) -> None:
        self._name, self._named_after = name, ""
        self._file, self._read = "", RowFile([], (), True, [])
        self._columns: dict[str, dict[str, Any]] = {}
        # What was typed for each answer, which outlasts a change of the columns or the file.
        self._typed: dict[str, str] = {}
        self._turn = 0
        with parts.card("Your file"):
            parts.muted("A row for each item. Any that you have answered already teach the workflow.")
            SheetUpload([REASON], self._take)
            self._sample = ui.element().classes("stack")
        with parts.card("Its columns") as self._card:
            with fields.row_of_fields():
                self._key = fields.select("Key", {}, None, "Tells one row from another")
                self._shown = fields.select("Text", [], [], "What the model reads", multiple=True)
                self._answers = fields.select("Answer", [], [], "What it fills in", multiple=True)
                self._added = fields.text("New answer column", hint="If your file has none for it yet")
            self._choices, self._choice_fields = ui.element().classes("stack"), dict[str, ui.textarea]()
            self._rules = fields.lines(
                "How you decide", hint="Optional. A rule to a line, in your own words."
            )
            self._foreseen = ui.element().classes("stack")
        self._card.visible = False
        for field in (self._key, self._shown):
            field.on_value_change(self._foresee)
        for one in (self._answers, self._added):
            one.on_value_change(self._change_answers)

    def file_and_picks(self) -> tuple[str, RowFile, Picks]:
        if not self._file:
            raise InputError("Choose your file first.")
        if not self._named_answers():
            raise InputError("Choose the answer column, or name a new one.")
        if not self._shown.value:
            raise InputError("Choose the column with the text that the model is to read.")
        choices = {}
        for name, field in self._choice_fields.items():
            guessed = self._columns.get(name, {}).get("choices")
            choices[name] = list_in(field.value or "", guessed or ())
        rules = [
            rule
            for line in (self._rules.value or "").splitlines()
            if (rule := line.strip().removeprefix("- "))
        ]
        key = self._key.value or None
        return (
            self._file,
            self._read,
            Picks(self._named_answers(), key, self._shown.value, choices, not key, rules),
        )

    def _named_answers(self) -> list[str]:
        added = (self._added.value or "").strip()
        added = next((name for name in self._columns if name.casefold() == added.casefold()), added)
        return list(dict.fromkeys(filter(None, [*self._answers.value, added])))

    async def _take(self, file: str, read: RowFile) -> None:
        told = await run.io_bound(from_sheet.described, file, read)
        names = [one["name"] for one in told["columns"]]
        is_alike = names == list(self._columns)
        self._file, self._read, self._columns = file, read, {one["name"]: one for one in told["columns"]}
        if self._name.value in ("", self._named_after):
            self._name.value = self._named_after = file.rpartition(".")[0][:50]
        with self._sample.clear():
            parts.muted(f"{counted(told['rows'], 'row')}, beginning with these:")
            fields.sample(told["sample"])
        if not is_alike:
            keys = {_NUMBERED: "None: number the rows"} | {name: name for name in names}
            self._key.set_options(keys, value=told["key"] or _NUMBERED)
            self._shown.set_options(names, value=told["shown"])
            self._answers.set_options(names, value=told["answers"])
        self._card.visible = True
        await self._change_answers()

    async def _change_answers(self) -> None:
        answers = self._named_answers()
        self._shown.value = [name for name in self._shown.value if name not in answers]
        self._choice_fields = {}
        with self._choices.clear():
            for name in answers:
                column = self._columns.get(name, {"kind": "text", "choices": []})
                if column["kind"] in _WITHOUT_CHOICES:
                    parts.muted(f"{name} is {_WITHOUT_CHOICES[column['kind']]}.")
                    continue
                self._choice_fields[name] = fields.choices(
                    f"Choices for {name}",
                    self._typed.get(name, list_as_text(column["choices"])),
                    "With commas between them, or one to a line. With none, the answer is free text.",
                )
                self._choice_fields[name].on_value_change(partial(self._type_choices, name))
        await self._foresee()

    async def _type_choices(self, name: str) -> None:
        self._typed[name] = self._choice_fields[name].value or ""
        await self._foresee()

    async def _foresee(self) -> None:
        """Of several that overlap, only the latest is worked out and shown."""
        self._turn = turn = self._turn + 1
        await asyncio.sleep(_PAUSE)
        if turn != self._turn:
            return
        try:
            told = await run.io_bound(from_sheet.foreseen, *self.file_and_picks())
        except InputError as error:
            told = {"fault": str(error)}
        if turn != self._turn or self._foreseen.is_deleted:
            return
        with self._foreseen.clear():
            if "fault" in told:
                parts.notice(told["fault"], "bad")
                return
            for notice in told["notices"]:
                parts.notice(notice)
            parts.figures({"Answered by you": told["confirmed"], "To be answered": told["items"]})
