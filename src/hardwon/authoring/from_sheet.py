"""Makes a workflow from a sheet that the owner has partly answered."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import closing, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hardwon.authoring import columns
from hardwon.authoring.columns import Answer
from hardwon.authoring.init import files_of, write_workspace
from hardwon.errors import InputError, did_you_mean
from hardwon.layout import PLAN, STEP_CONFIG, TABLES, VARIABLES
from hardwon.ledger.ledger import Ledger
from hardwon.ledger.rows import to_json
from hardwon.plan.facts import Facts
from hardwon.plan.variables import names_in
from hardwon.run.catching_up import catch_up
from hardwon.tables.csv_cells import to_csv
from hardwon.tables.declarations import with_keys
from hardwon.tables.merge import REASON
from hardwon.tables.row_files import RowFile, read_rows
from hardwon.tables.tables import Tables
from hardwon.tables.uploads import uploaded
from hardwon.text.json_schema import form_of
from hardwon.text.rendering import render

_TEMPLATES = Path(__file__).with_name("sheet")
_STEP, _SAMPLE_ROWS = "answer", 5
_TYPES = {"boolean": "boolean", "number": "number", "text": "string"}


@dataclass(frozen=True)
class Picks:
    """What the owner has said of a sheet. What she has not is guessed."""

    answers: Sequence[str]
    key: str | None = None
    shown: Sequence[str] = ()
    # By answer. One that is named here need not be a column, and with no choices it is free text.
    choices: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    numbers_rows: bool = False
    # For the step's description.
    rules: Sequence[str] = ()


@dataclass(frozen=True)
class _Design:
    table: str
    key: str
    shown: list[str]
    answers: list[Answer]
    items_file: str
    rules: Sequence[str]


def preview_sheet(
    file: str | Path, *, answers: Sequence[str] = (), sheet: str | None = None, content: bytes | None = None
) -> dict[str, Any]:
    """A sheet's "columns" and first rows, with the "answers", "key" and "shown" columns that it suggests.

    For an upload, `file` is its name and `content` its bytes.
    """
    return described(file, _read(file, content, sheet, answers), answers)


def described(file: str | Path, read: RowFile, answers: Sequence[str] = ()) -> dict[str, Any]:
    chosen = _named(file, read, answers) or columns.guess_answers(read.rows)
    key = columns.guess_key(read.rows, chosen)
    found = []
    for name in columns.names_of(read.rows):
        cells, answer = columns.cells_of(read.rows, name), columns.read_answer(read.rows, name)
        filled = [cell for cell in cells if cell]
        counts = {"filled": len(filled), "distinct": len(set(filled))}
        found.append({"name": name, **counts, "kind": answer.kind, "choices": answer.choices})
    return {
        "rows": len(read.rows),
        "columns": found,
        "sample": read.rows[:_SAMPLE_ROWS],
        "answers": chosen,
        "key": key,
        "shown": columns.guess_shown(read.rows, key, chosen),
        "notices": read.notices,
    }


def init_from_sheet(
    folder: str | Path,
    file: str | Path,
    answers: Sequence[str],
    *,
    key: str | None = None,
    shown: Sequence[str] = (),
    sheet: str | None = None,
    content: bytes | None = None,
) -> dict[str, Any]:
    """Make a workspace that fills these columns. Rows with an answer are confirmed; the rest are its items.

    The `key`, and the columns `shown` to the model, are guessed where they are not given.
    """
    folder, answers = Path(folder), [answers] if isinstance(answers, str) else answers
    read = _read(file, content, sheet, [*answers, *shown, *filter(None, [key])])
    return make(folder, file, read, Picks(answers, key, shown))


def foreseen(file: str | Path, read: RowFile, picks: Picks) -> dict[str, Any]:
    """What `make` would say, with nothing written."""
    design, rows, notices = _design(file, read, picks)
    return _account(design, *_split(design, rows), [*read.notices, *notices])


def make(folder: Path, file: str | Path, read: RowFile, picks: Picks) -> dict[str, Any]:
    design, rows, notices = _design(file, read, picks)
    confirmed, items = _split(design, rows)
    files = files_of("blank") | _workflow(design)
    files[design.items_file] = _items_file(design, rows, items)
    written = write_workspace(folder, files)
    with closing(Ledger(folder)) as ledger:
        catch_up(ledger)
        tables = Tables(ledger, Facts(ledger.root))
        tables.upsert(design.table, confirmed, confirm=True, reason=f"Confirmed from {Path(file).name}")
        tables.refresh_copies()
    account = _account(design, confirmed, items, [*read.notices, *notices])
    return {"workspace": str(folder.resolve()), "files": written, **account}


def _account(
    design: _Design, confirmed: Sequence[object], items: Sequence[object], notices: list[str]
) -> dict[str, Any]:
    return {
        "step": _STEP,
        "table": design.table,
        "key": design.key,
        "shown": design.shown,
        "answers": [{"name": one.name, "kind": one.kind, "choices": one.choices} for one in design.answers],
        "confirmed": len(confirmed),
        "items": len(items),
        "source": design.items_file,
        "notices": notices,
    }


def _read(file: str | Path, content: bytes | None, sheet: str | None, named: Sequence[str]) -> RowFile:
    with nullcontext(Path(file)) if content is None else uploaded(str(file), content) as path:
        read = read_rows(path, fields=[REASON], label=str(file), sheet=sheet)
        # The names that she gave also find a header that has a title above it.
        if {name.casefold() for name in named} - {name.casefold() for name in columns.names_of(read.rows)}:
            read = read_rows(path, fields=[*named, REASON], label=str(file), sheet=sheet)
    if not read.rows:
        raise InputError(f"{file} has no rows to make a workflow from.")
    return read


def _named(file: str | Path, read: RowFile, names: Sequence[str]) -> list[str]:
    """The columns with these names, in any letter case."""
    known = columns.names_of(read.rows)
    folded = {name.casefold(): name for name in known}
    for name in names:
        if name.strip().casefold() not in folded:
            raise InputError(f'{file} has no column "{name}".' + did_you_mean(name, known))
    return list(dict.fromkeys(name if name in known else folded[name.strip().casefold()] for name in names))


def _design(file: str | Path, read: RowFile, picks: Picks) -> tuple[_Design, list[dict[str, Any]], list[str]]:
    rows, names = read.rows, columns.names_of(read.rows)
    if read.is_text:
        rows = [{name: cell.strip() for name, cell in row.items()} for row in rows]
    folded = {name.casefold() for name in names}
    added = [name for name in picks.answers if name in picks.choices and name.casefold() not in folded]
    if faulty := [name for name in added if not name.isprintable() or name.startswith(("_", "@"))]:
        raise InputError(f'"{faulty[0]:.100}" cannot name an answer. Begin it with a letter.')
    answers = _named(file, read, [name for name in picks.answers if name not in added]) + added
    key, shown = picks.key, _named(file, read, picks.shown)
    if not answers:
        hint = "".join(f' It may be "{name}".' for name in columns.guess_answers(rows)[:1])
        raise InputError(f"Name the column of {file} that has your answers, with --answer.{hint}")
    if key:
        key = _named(file, read, [key])[0]
    elif not picks.numbers_rows:
        key = columns.guess_key(rows, [*answers, *shown])
    if both := [name for name in answers if name in (key, *shown)]:
        raise InputError(f'"{both[0]}" is an answer, so it can be neither the key nor shown to the model.')
    shown = shown or columns.guess_shown(rows, key, answers)
    if not shown:
        raise InputError(f"{file} has no column to answer from, beside the key and the answers.")
    if braced := [name for name in (key, *shown, *answers) if any(names_in(name))]:
        raise InputError(
            f'{file}: a plan would take the column name "{braced[0]}" for a variable. Rename it.'
        )
    if braced := list(names_in(list(picks.rules))):
        raise InputError(f'A plan would take "{{{{{braced[0]}}}}}" for a variable. Leave the braces out.')
    read_answers = [
        columns.read_with_choices(rows, name, picks.choices[name])
        if name in picks.choices
        else columns.read_answer(rows, name)
        for name in answers
    ]
    notices = [notice for answer in read_answers for notice in answer.notices]
    notices += [
        f'No row has an answer in "{one.name}", so it is free text. Say what you want in its step.'
        for one in read_answers
        if one.kind == "text" and all(value is None for value in one.values)
    ]
    if key is None:
        key = "id"
        while key in map(str.casefold, [*names, *added]):
            key = f"row_{key}"
        rows = [{key: str(number), **row} for number, row in enumerate(rows, start=1)]
        if not picks.numbers_rows:
            notices.append(
                f'No column looks like a key, so the rows are numbered in "{key}". --key names one.'
            )
    list(with_keys([key], zip(read.places, rows, strict=True), f"{file}, "))
    items_file = "items.csv" if read.is_text else "items.jsonl"
    if Path(file).name == items_file:
        items_file = f"new-{items_file}"
    return _Design(_table_name(file), key, shown, read_answers, items_file, picks.rules), rows, notices


def _table_name(file: str | Path) -> str:
    name = re.sub(r"\W+", "_", Path(file).stem.lower()).strip("_")[:40]
    return name if name not in ("", "schema") else "rows"


def _split(design: _Design, rows: list[dict[str, Any]]) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """The rows to confirm, and the items. A row with only some of its answers is both."""
    confirmed, items = [], []
    for place, row in enumerate(rows):
        given = {one.name: one.values[place] for one in design.answers if one.values[place] is not None}
        item = _item(design, row)
        if given:
            confirmed.append({**item, **given, REASON: row.get(REASON) or ""})
        if len(given) < len(design.answers):
            items.append(item)
    return confirmed, items


def _item(design: _Design, row: dict[str, Any]) -> dict[str, Any]:
    left_out = {REASON, *(one.name for one in design.answers)}
    return {name: value for name, value in row.items() if name not in left_out}


def _items_file(design: _Design, rows: list[dict[str, Any]], items: list[dict[str, Any]]) -> bytes:
    if design.items_file.endswith(".jsonl"):
        return "".join(to_json(item) + "\n" for item in items).encode()
    # With no items, it is a header to add them under.
    text = to_csv(items) or to_csv([dict.fromkeys(_item(design, rows[0]))]).rsplit("\n", 2)[0] + "\n"
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")


def _workflow(design: _Design) -> dict[str, bytes]:
    variables: list[dict[str, Any]] = [
        {"name": "ITEMS", "value": design.items_file, "description": "The file of items to answer"}
    ]
    properties: dict[str, Any] = {}
    for answer in design.answers:
        if answer.kind in _TYPES:
            properties[answer.name] = {"type": _TYPES[answer.kind]}
            continue
        name = "CHOICES" if len(variables) == 1 else f"CHOICES_{len(variables)}"
        variables.append({"name": name, "value": answer.choices, "description": f"Choices for {answer.name}"})
        one = {"enum": f"{{{{{name}}}}}"}
        properties[answer.name] = one if answer.kind == "choice" else {"type": "array", "items": one}
    names = [answer.name for answer in design.answers]
    step = {
        "id": _STEP,
        "title": f"Give each item its {' and '.join(names)}",
        "for_each": {"source": "{{ITEMS}}", "key": [design.key], "fields": design.shown},
        "validation_schema": form_of(**properties),
        "precedents": {"table": design.table, "match": design.shown, "answer": names},
        "save_to": design.table,
    }
    table = {"description": "Each item, with its answer.", "key": [design.key], "merge": "upsert"}
    documents = {
        PLAN: {"steps": [step]},
        STEP_CONFIG: {"steps": [{"step_id": _STEP, "agent_configs": {"tools": []}}]},
        VARIABLES: {"variables": variables},
        TABLES: {"tables": {design.table: table}},
    }
    pages = {
        f"planning/steps/{_STEP}.md": "step.md",
        "soul/soul.md": "soul.md",
        "reports/report_plan.md": "report_plan.md",
    }
    texts = {path: json.dumps(value, indent=2, ensure_ascii=False) for path, value in documents.items()}
    texts |= {path: render(_TEMPLATES / page, design=design, names=names) for path, page in pages.items()}
    return {path: f"{text}\n".encode() for path, text in texts.items()}
