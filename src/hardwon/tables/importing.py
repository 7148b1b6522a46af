"""Takes the owner's rows into a table: what she changed in them, and nothing else."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from hardwon.errors import InputError, some
from hardwon.ledger.change import Change
from hardwon.ledger.rows import Row, fetch, last_change
from hardwon.tables import exchanged, merge
from hardwon.tables.damaged_keys import KeyMatcher
from hardwon.tables.declarations import item_name, place_of
from hardwon.tables.exchanged import Baseline, Exchange, cells_of
from hardwon.tables.fields import Fields
from hardwon.tables.merge import REASON, Data
from hardwon.tables.respelling import is_kept_as_text, is_respelled, plain, puts_day_first
from hardwon.tables.row_files import RowFile
from hardwon.text.json_schema import text_of
from hardwon.text.wording import counted

# Why a cell that differs from its row was ignored, and the notice that lists those.
_IGNORED = {
    "respelled": "Ignored {cells} that a spreadsheet seems to have respelled: {which}.",
    "outdated": "Ignored {cells} that the table has a newer value for: {which}.",
    "empty": "An empty cell does not clear a value, so these stay: {which}.",
}


@dataclass(frozen=True)
class Request:
    confirm: bool = False
    group: str | None = None
    reason: str = ""
    # Take keys and cells as they are written, even where they look damaged or outdated.
    force: bool = False
    sheet: str | None = None


@dataclass(frozen=True)
class Source:
    """The file that rows came from."""

    name: str
    # None for an upload.
    path: str | None
    digest: str | None
    # The change as of which a workbook says that it was exported.
    stamp: int | None


@dataclass
class _Line:
    """One row of the file, and what is to become of it."""

    place: str
    cells: Data
    key: str = ""
    row: Row | None = None
    # What is merged: her edits, and the stored values that she confirms.
    given: Data = field(default_factory=dict)
    edits: Data = field(default_factory=dict)
    ignored: dict[str, str] = field(default_factory=dict)
    refusal: str = ""
    is_rekeyed: bool = False
    # The answer or the item is no longer the one that she read.
    is_overtaken: bool = False


def import_rows(
    change: Change, fields: Fields, read: RowFile, request: Request, source: Source | None = None
) -> dict[str, Any]:
    """A file's sound rows are taken and the others reported. Rows with no `source` are taken all or none."""
    return _Import(change, fields, read, request, source).run()


class _Import:
    def __init__(
        self, change: Change, fields: Fields, read: RowFile, request: Request, source: Source | None
    ) -> None:
        self._change, self._fields, self._table = change, fields, fields.table
        self._read, self._request, self._source = read, request, source
        rows = merge.in_group(self._table, read.rows, request.group)
        self._lines = [_Line(place_of(read.places, index), dict(row)) for index, row in enumerate(rows)]
        self._may_be_damaged = read.is_text and not request.force
        self._baseline: Baseline | None = None
        if source and not request.force:
            columns = {name for row in read.rows for name in row}
            self._baseline = Baseline(change.connection, fields, source.path, source.stamp, columns)
        self._day_first: dict[str, bool | None] = {}

    def run(self) -> dict[str, Any]:
        self._find_rows()
        self._prepare_comparing()
        for line in self._sound():
            try:
                self._compare(line)
            except InputError as error:
                line.refusal = str(error)
        refusals = [f"{line.place}: {line.refusal}" for line in self._lines if line.refusal]
        if refusals and not self._source:
            raise InputError(some(refusals, separator=" "))
        lines = self._sound()
        merged = merge.write_as_owner(
            self._change,
            self._table,
            [line.given for line in lines],
            self._request.group,
            confirm=self._request.confirm,
            confirmable=self._fields.confirmable,
            places=[line.place for line in lines],
            is_text=self._read.is_text,
            reason=self._request.reason[:1000],
        )
        after = fetch(self._change.connection, self._table.name, (line.key for line in lines))
        self._remember(after)
        return self._account(merged, after)

    def _sound(self) -> list[_Line]:
        return [line for line in self._lines if not line.refusal]

    def _find_rows(self) -> None:
        table, connection = self._table, self._change.connection
        if not table.key and self._baseline and self._baseline.is_known:
            raise InputError(
                f'"{table.name}" has no key, so importing its export would add every row a second time.'
                " Give it a key in db/schema.json, or use --force to add them."
            )
        if table.key and self._may_be_damaged:
            is_export = bool(self._baseline and self._baseline.is_export)
            matcher = KeyMatcher(connection, self._fields, [line.cells for line in self._lines], is_export)
            for line in self._lines:
                try:
                    if stored := matcher.key_cells(line.cells):
                        line.cells, line.is_rekeyed = line.cells | stored, True
                except InputError as error:
                    line.refusal = str(error)
        lines = self._sound()
        keys = table.keys_of([line.cells for line in lines], [line.place for line in lines])
        rows = fetch(connection, table.name, keys)
        for line, key in zip(lines, keys, strict=True):
            line.key, line.row = key, rows.get(key)

    def _prepare_comparing(self) -> None:
        differing: dict[str, list[tuple[str, str]]] = {}
        keys = set()
        for line in self._sound():
            stored = cells_of(line.row)
            for name, cell in line.cells.items() if line.row else ():
                if (text := text_of(cell)) != (written := _as_cell(stored.get(name))):
                    differing.setdefault(name, []).append((text.strip(), written))
                    keys.add(line.key)
        if self._baseline:
            self._baseline.load(keys)
        if self._may_be_damaged:
            self._day_first = {name: puts_day_first(cells) for name, cells in differing.items()}

    def _compare(self, line: _Line) -> None:
        for name, cell in line.cells.items():
            if name in self._table.key and line.row:
                line.given[name] = cell
            elif line.row:
                self._compare_cell(line, line.row, name, cell)
            elif not self._is_empty(cell):
                line.given[name] = self._value(name, cell, None)
            elif self._table.schema.allows(name, ""):
                line.given[name] = ""
        if line.is_overtaken:
            line.given = {name: line.given[name] for name in (*self._table.key, *line.edits)}

    def _compare_cell(self, line: _Line, row: Row, name: str, cell: Any) -> None:
        stored = cells_of(row)
        now = stored.get(name)
        if self._says(name, cell, now) and (name in stored or not self._is_empty(cell)):
            if name != REASON or not self._source:
                line.given[name] = now
            return
        earlier = self._earlier(line, row, name)
        is_current = not earlier or any(self._fields.is_same(name, now, one) for one in earlier)
        if self._is_empty(cell):
            if _as_cell(now) and is_current and name != REASON:
                line.ignored[name] = "empty"
        elif self._is_respelled(name, cell, now):
            line.ignored[name], line.given[name] = "respelled", now
        elif self._is_outdated(row, name, cell, earlier, is_current):
            line.ignored[name] = "outdated"
            line.is_overtaken |= name in row.by_step and name not in row.pinned
        elif name in row.pinned and not is_current:
            raise InputError(
                f'"{name}" was set to "{text_of(now):.60}" after this file was exported, and the file has'
                f' "{text_of(cell):.60}". Use --force if the file is right.'
            )
        else:
            line.given[name] = line.edits[name] = self._value(name, cell, now)

    def _earlier(self, line: _Line, row: Row, name: str) -> list[Any]:
        """A file that only looks like an export may be a feed, whose own fields go back and forth."""
        if not self._baseline:
            return []
        is_guarded = self._baseline.is_known or name in (*row.by_step, *row.pinned, REASON)
        return self._baseline.values(line.key, row, name) if is_guarded else []

    def _is_outdated(self, row: Row, name: str, cell: Any, earlier: list[Any], is_current: bool) -> bool:
        # Whether she typed this answer or an older export had it, she vouches for it against a model's.
        if is_current and self._request.confirm and name in self._fields.answers and name not in row.pinned:
            return False
        return any(self._says(name, cell, one) or self._is_respelled(name, cell, one) for one in earlier)

    def _is_empty(self, cell: Any) -> bool:
        return self._read.is_text and not cell.strip()

    def _says(self, name: str, cell: Any, value: Any) -> bool:
        if not self._read.is_text:
            if self._fields.is_same(name, cell, value):
                return True
        elif cell == value or plain(cell) == plain(_as_cell(value)):
            return True
        elif self._is_empty(cell):
            return False
        with suppress(InputError):
            return self._fields.is_same(name, self._value(name, cell, value), value)
        return False

    def _is_respelled(self, name: str, cell: Any, value: Any) -> bool:
        if not self._may_be_damaged or value is None:
            return False
        # An exported workbook has its text formatted as text, so there another spelling is hers.
        if isinstance(value, str) and self._source and self._source.stamp is not None:
            return is_kept_as_text(cell, value)
        return is_respelled(cell, text_of(value), self._day_first.get(name))

    def _value(self, name: str, cell: Any, was: Any) -> Any:
        if name == REASON:
            return cell
        return self._fields.held(name, self._fields.typed(name, cell, was) if self._read.is_text else cell)

    def _remember(self, after: dict[str, Row]) -> None:
        if not self._source:
            return
        connection, name = self._change.connection, self._table.name
        changed = [line for line in self._sound() if after.get(line.key) != line.row]
        # An "append" table may have left an edit out.
        is_whole = not any(
            line.refusal or (line.edits and after.get(line.key) == line.row) for line in self._lines
        )
        is_export = self._request.force or bool(self._baseline and self._baseline.is_export)
        exchange = Exchange(
            self._source.path,
            self._source.digest if is_whole else None,
            last_change(connection, name),
            is_export=False,
            taken={line.key: line.edits for line in changed if line.edits and is_export},
        )
        if changed:
            exchanged.remember_with(self._change, name, exchange)
        elif is_whole:
            exchanged.remember(connection, name, exchange)

    def _account(self, merged: merge.Merged, after: dict[str, Row]) -> dict[str, Any]:
        lines = self._sound()
        corrections = [
            {**_about(line), "field": name, "was": line.row.data.get(name), "now": value}
            for line in lines
            for name, value in line.edits.items()
            if line.row
            and name in after[line.key].pinned
            and after[line.key].data != line.row.data
            and name != REASON
        ]
        corrected = {one["place"] for one in corrections}
        confirmed = [
            line
            for line in lines
            if line.place not in corrected
            and line.key in after
            and after[line.key].pinned != (line.row or Row({})).pinned
        ]
        ignored = [
            {
                **_about(line),
                "field": name,
                "cell": line.cells[name],
                "kept": cells_of(line.row).get(name),
                "why": why,
            }
            for line in lines
            for name, why in line.ignored.items()
        ]
        return {
            **vars(merged),
            "confirmed": len(confirmed),
            "corrected": len(corrected),
            "reasons": sum(REASON in line.edits for line in lines),
            "corrections": corrections,
            "ignored": ignored,
            "refused": [{**_about(line), "why": line.refusal} for line in self._lines if line.refusal],
            "notices": [*self._read.notices, *self._notices(lines, ignored), *merged.notices],
        }

    def _notices(self, lines: list[_Line], ignored: list[dict[str, Any]]) -> Iterable[str]:
        if rekeyed := [item_name(line.key) for line in lines if line.is_rekeyed]:
            yield f"Matched {counted(len(rekeyed), 'respelled key')} to these rows: {some(rekeyed, 3)}."
        for why, notice in _IGNORED.items():
            if cells := [_told(one) for one in ignored if one["why"] == why]:
                yield notice.format(cells=counted(len(cells), "cell"), which=some(cells, 5, "; "))
        if any(one["why"] != "empty" for one in ignored):
            yield "If you did type one of those, `hardwon db correct` sets it."
        overtaken = [item_name(line.key) for line in lines if line.is_overtaken]
        if overtaken and self._request.confirm:
            yield f"Not confirmed, as a run has changed them since the export: {some(overtaken)}."


def _as_cell(value: Any) -> str:
    return "" if value is None else text_of(value)


def _about(line: _Line) -> dict[str, Any]:
    return {"place": line.place, "key": item_name(line.key) if line.key else None}


def _told(ignored: dict[str, Any]) -> str:
    which = f"{ignored['field']} of {ignored['key']}"
    if ignored["why"] == "empty":
        return which
    return (
        f'{which} stays "{plain(_as_cell(ignored["kept"])):.40}", not "{plain(text_of(ignored["cell"])):.40}"'
    )
