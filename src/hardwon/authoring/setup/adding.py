"""Adds uploaded rows to a step's file of items. A row that has the owner's answer is confirmed instead."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from hardwon.authoring import columns
from hardwon.authoring.init import sample_items
from hardwon.authoring.setup.intake import Intake, intakes
from hardwon.authoring.setup.saving import usual_plan
from hardwon.errors import ConflictError, InputError, some
from hardwon.ledger.change import MAX_FILE_BYTES, OWNER, Change
from hardwon.ledger.disk import place
from hardwon.ledger.ledger import Ledger
from hardwon.ledger.rows import Row, fetch, scan, to_json
from hardwon.plan.facts import Facts
from hardwon.plan.steps import AgentStep
from hardwon.plan.workflow import fingerprint, load
from hardwon.run.receipts import as_cell
from hardwon.tables.csv_cells import to_csv
from hardwon.tables.declarations import item_name, key_of, with_keys
from hardwon.tables.importing import Request, import_rows
from hardwon.tables.merge import REASON, set_pins
from hardwon.tables.row_files import RowFile, read_rows
from hardwon.text.wording import counted

Data = dict[str, Any]
_SHOWN, _HEX_DIGITS_OF_A_KEY = 5, 12


@dataclass(frozen=True)
class Addition:
    intake: Intake
    # What the rows are called in messages and in history.
    label: str
    read: RowFile
    # For each field, the column that has it. With none for the key, keys are made from the items' content.
    mapping: Mapping[str, str | None]
    # Whether an item may take the place of another that has its key.
    replace: bool = False


@dataclass
class Account:
    new: int = 0
    known: int = 0
    confirmed: int = 0
    # The keys that the workflow knows with other content.
    changed: list[str] = field(default_factory=list)
    # The first rows, as they are added.
    sample: list[Data] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    change: int | None = None
    # Not where the file of items is too large to have a history.
    is_undoable: bool = True


def preview_items(ledger: Ledger, addition: Addition) -> Account:
    with ledger.rehearsal(OWNER) as change:
        return _Adding(change, addition).run()


def add_items(ledger: Ledger, addition: Addition) -> Account:
    """As one change. Raises InputError, and adds nothing, if a row does not fit."""
    with ledger.change(OWNER, f"Added items to {addition.intake.source} from {addition.label}") as change:
        account = _Adding(change, addition).run()
    account.change = change.id
    return account


class _Adding:
    def __init__(self, change: Change, addition: Addition) -> None:
        self._change, self._asked, self._intake = change, addition, addition.intake
        workflow = load(change.root)
        if self._intake not in intakes(workflow):
            raise ConflictError("The step's source has changed since you opened this page. Load it again.")
        if self._intake.obstacle:
            raise InputError(f"The items come from {self._intake.source}. {self._intake.obstacle}")
        self._plan = usual_plan(workflow, self._intake.group)
        step = self._plan.step(self._intake.step)
        assert isinstance(step, AgentStep)
        self._step, self._table = step, self._plan.table(step.save_to)
        self._fields = self._table and Facts(change.root).fields_of_table(self._table)
        self._path, self._account = (
            change.root / self._intake.source,
            Account(notices=[*addition.read.notices]),
        )
        self._changed: dict[str, Data] = {}
        self._confirmed: list[Data] = []
        # Why an answer of hers is not taken, and how often.
        self._refused = Counter[str]()

    def run(self) -> Account:
        account, before = self._account, self._stored()
        items = dict(self._keyed(self._without_samples(before), self._intake.source))
        given = dict(self._keyed(self._with_made_keys(list(self._mapped()), items), self._asked.label))
        saved = self._saved_rows(given)
        for key, row in given.items():
            self._take(key, row, items, saved.get(key))
        account.changed, account.sample = list(map(item_name, self._changed)), list(given.values())[:_SHOWN]
        account.confirmed = len(self._confirmed)
        account.notices += [
            f"{why} That goes for {counted(n, 'row')}." for why, n in self._refused.most_common(5)
        ]
        if account.changed and not self._asked.replace and not self._change.is_rehearsal:
            raise InputError(f"Other items have these keys already: {some(account.changed, 5)}.")
        self._release(self._changed)
        self._confirm(self._confirmed)
        if not self._change.is_rehearsal and list(items.values()) != [row for _, row in before]:
            self._write(list(items.values()))
        return account

    def _take(self, key: str, row: Data, items: dict[str, Data], saved: Row | None) -> None:
        answers = self._intake.answers
        item = {name: value for name, value in row.items() if name not in (*answers, REASON)}
        earlier = items.get(key) or (saved.data if saved else None)
        if is_changed := earlier is not None and not self._is_same(earlier, item):
            self._changed[key] = item
        if answer := self._answer_in(row, None if is_changed else saved):
            # A column that the upload lacks does not empty the row's field.
            given = {name: one for name, one in item.items() if one != "" or is_changed or not saved}
            self._confirmed.append({**self._typed(given), **answer, REASON: row.get(REASON) or ""})
        if answers and len(answer) == len(answers):
            items.pop(key, None)
        elif is_changed:
            items[key] = item
        elif key in items or (saved and answers and saved.data.keys() >= {*answers}):
            self._account.known += 1
        else:
            items[key] = item
            self._account.new += 1

    def _stored(self) -> list[tuple[str, Data]]:
        if not self._path.exists():
            return []
        read = read_rows(self._path, fields=self._step.named_fields, label=self._intake.source)
        self._account.notices += [f"{one} The file is written anew, as it was read." for one in read.notices]
        return list(zip(read.places, read.rows, strict=True))

    def _without_samples(self, stored: list[tuple[str, Data]]) -> list[tuple[str, Data]]:
        """A template's samples make way for the first real items, and so do the rows that they gave."""
        samples = sample_items(self._intake.source)
        if not (found := [row for _, row in stored if row in samples]):
            return stored
        removed = 0
        for table in self._plan.workflow.tables:
            rows = [
                (key, row, None)
                for key, row in scan(self._change.connection, table)
                if any(all(as_cell(row.data.get(name)) == one[name] for name in one) for one in found)
            ]
            self._change.put_rows(table, rows)
            removed += len(rows)
        also = f", and the {counted(removed, 'row')} that they gave" if removed else ""
        self._account.notices.append(
            f"This removes the template's {counted(len(found), 'sample item')}{also}."
        )
        return [(at, row) for at, row in stored if row not in samples]

    def _mapped(self) -> Iterator[tuple[str, Data]]:
        read, intake = self._asked.read, self._intake
        names = columns.names_of(read.rows)
        mapping = {name: self._asked.mapping.get(name) for name in intake.fields}
        if strays := [one for one in mapping.values() if one and one not in names]:
            raise InputError(f'{self._asked.label} has no column "{strays[0]}".')
        texts = [name for name in intake.needed if name not in intake.key] or intake.needed
        if texts and not any(mapping[name] for name in texts):
            raise InputError(f"Say which column has the {' or the '.join(texts)}.")
        mapping |= {
            name: name for name in self._carried([one for one in names if one not in mapping.values()])
        }
        blank = 0
        for at, row in zip(read.places, read.rows, strict=True):
            cells = {name: row.get(column, "") if column else "" for name, column in mapping.items()}
            cells = {name: cell.strip() if isinstance(cell, str) else cell for name, cell in cells.items()}
            if any(as_cell(cells[name]) for name in texts or cells):
                yield at, cells | ({REASON: row[REASON]} if row.get(REASON) else {})
            else:
                blank += 1
        if blank:
            self._account.notices.append(f"Left out {counted(blank, 'row')} with no {' or '.join(texts)}.")

    def _carried(self, names: list[str]) -> list[str]:
        """The other columns come along, unless they would change what the model sees, or an item's key."""
        assert self._step.for_each
        is_open = bool(self._step.for_each.fields and self._intake.key) or not self._intake.needed
        schema = self._table.schema if self._table else None
        is_closed = schema is not None and schema.definition.get("additionalProperties") is False
        taken = {name.casefold() for name in (*self._intake.fields, *self._step.output_schema.fields)}
        carried = [
            name
            for name in names
            if is_open
            and name.casefold() not in taken
            and not (schema and is_closed and name not in schema.fields)
        ]
        if left_out := [name for name in names if name not in carried]:
            self._account.notices.append(f"These columns are left out: {some(left_out)}.")
        return carried

    def _keyed(self, rows: list[tuple[str, Data]], label: str) -> Iterator[tuple[str, Data]]:
        if self._intake.key:
            return with_keys(self._intake.key, rows, f"{label}, ")
        return self._marked(row for _, row in rows)

    def _marked(self, rows: Iterable[Data]) -> Iterator[tuple[str, Data]]:
        """A mark is the same in any upload, so a second one adds nothing. Equal items in one stay apart."""
        seen = Counter[str]()
        for row in rows:
            content = to_json([as_cell(row.get(name)) for name in self._compared(row)])
            seen[content] += 1
            yield fingerprint([content, seen[content]])[:_HEX_DIGITS_OF_A_KEY], row

    def _with_made_keys(
        self, rows: list[tuple[str, Data]], items: Mapping[str, Data]
    ) -> list[tuple[str, Data]]:
        """Where no column is the key, a row takes that of the same item, or else a new one."""
        if len(self._intake.key) != 1 or self._asked.mapping.get(key := self._intake.key[0]):
            return rows
        known = {as_cell(row.get(key)): row for row in items.values()}
        if self._table and self._table.declared.key == [key]:
            for _, row in scan(self._change.connection, self._table.name):
                if row.data.get("group") == self._intake.group or not self._table.declared.per_group:
                    known.setdefault(as_cell(row.data.get(key)), row.data)
        keys = {mark: row[key] for mark, row in self._marked(known.values())}
        is_text = not self._table or self._table.schema.allows(key, "new-0")
        made = (
            row | {key: keys.get(mark, f"new-{mark}" if is_text else str(int(mark, 16)))}
            for mark, row in self._marked(row for _, row in rows)
        )
        return list(zip((at for at, _ in rows), made, strict=True))

    def _row_keys(self, given: Mapping[str, Data]) -> dict[str, str]:
        """Each item's key by that of its row, where the table has a row for each item."""
        if not self._table or not self._intake.key or self._table.declared.key != self._intake.key:
            return {}
        group = {"group": self._intake.group} if self._table.declared.per_group else {}
        return {key_of(self._table.key, row | group): key for key, row in given.items()}

    def _saved_rows(self, given: Mapping[str, Data]) -> dict[str, Row]:
        keys = self._row_keys(given)
        rows = fetch(self._change.connection, self._intake.table or "", keys)
        return {keys[at]: row for at, row in rows.items()}

    def _release(self, replaced: Mapping[str, Data]) -> None:
        """The owner's answer was to the old text, and would teach the wrong thing of the new."""
        if self._table:
            rows = fetch(self._change.connection, self._table.name, self._row_keys(replaced))
            set_pins(self._change, self._table, rows, (), pin=False)

    def _compared(self, row: Data) -> list[str]:
        """A column that the upload lacks is no difference."""
        mapped = [name for name in self._intake.needed if self._asked.mapping.get(name)]
        return mapped or sorted(row.keys() - {*self._intake.fields, REASON})

    def _is_same(self, one: Data, other: Data) -> bool:
        return all(as_cell(one.get(name)) == as_cell(other.get(name)) for name in self._compared(other))

    def _answer_in(self, row: Data, saved: Row | None) -> Data:
        """An export that has the old answers must not undo what the owner has corrected since."""
        answer = {}
        for name in self._intake.answers:
            if not self._fields or columns.is_unanswered(as_cell(row[name])):
                continue
            try:
                value = self._fields.held(name, row[name])
            except InputError as error:
                self._refused[f"{error} That answer is left out."] += 1
                continue
            if not saved or name not in saved.pinned:
                answer[name] = value
            elif not self._fields.is_same(name, value, saved.data.get(name)):
                self._refused[f"The table has another {name} that you confirmed, which stays."] += 1
        return answer

    def _typed(self, item: Data) -> Data:
        """As a run would save it."""
        if not self._table:
            return item
        typed = {name: self._table.schema.typed(name, cell) for name, cell in item.items()}
        return {name: one for name, one in typed.items() if one != "" or self._table.schema.allows(name, one)}

    def _confirm(self, rows: list[Data]) -> None:
        if rows and self._fields:
            group = self._intake.group if self._fields.table.declared.per_group else None
            import_rows(self._change, self._fields, RowFile(rows, (), False, []), Request(True, group))

    def _write(self, items: list[Data]) -> None:
        suffix = self._path.suffix.lower()
        if suffix in (".csv", ".tsv"):
            delimiter = "," if suffix == ".csv" else "\t"
            header = {name: name for name in self._intake.fields if name not in self._intake.answers}
            text = to_csv(items, delimiter) or to_csv([header], delimiter).partition("\n")[0] + "\n"
            content = text.encode("utf-8" if text.isascii() else "utf-8-sig", errors="replace")
        else:
            lines = [to_json(self._typed(item)) for item in items]
            text = "[\n" + ",\n".join(lines) + "\n]" if suffix == ".json" else "\n".join(lines)
            content = f"{text}\n".encode(errors="replace")
        if max(len(content), self._path.stat().st_size if self._path.exists() else 0) <= MAX_FILE_BYTES:
            self._change.write(self._intake.source, content)
            return
        place(self._path, content)
        self._account.is_undoable = False
