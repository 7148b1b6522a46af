"""Which rows the Tables page shows. All of it is in the page's address, so a reload or a link keeps it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any

from hardwon.errors import InputError, did_you_mean
from hardwon.learning.trust import Trust
from hardwon.ledger.rows import to_json
from hardwon.report.conditions import arguments
from hardwon.tables.declarations import key_of
from hardwon.tables.filters import from_arguments
from hardwon.text.json_schema import text_of, value_of
from hardwon.text.wording import counted
from hardwon.web.console.frame import View
from hardwon.workspace import Workspace

SHOWN = {"": "All rows", "unconfirmed": "Unconfirmed", "spot_checks": "Spot checks"}
_LONGEST_ADDRESS = 6000


@dataclass(frozen=True)
class RowQuery:
    table: str
    search: str = ""
    filter: str = ""
    # One of SHOWN.
    show: str = ""
    order: str = ""
    offset: int = 0
    # As JSON lists: the names of some rows; or a step, a field, its answer there, and her correction.
    rows: str = ""
    mixup: str = ""

    @property
    def is_narrowed(self) -> bool:
        return any((self.search, self.filter, self.show, self.rows, self.mixup))

    def link(self, view: View) -> str:
        return view.link("tables", **{name: value for name, value in asdict(self).items() if value})

    def subset(self, workspace: Workspace) -> dict[str, Any]:
        """The arguments that choose these rows in `tables.page` and `tables.export_bytes`."""
        try:
            where = from_arguments(arguments(self.filter))
        except InputError as error:
            raise InputError(str(error).replace("--where", "The filter")) from None
        workspace.tables.check_fields(self.table, where)
        return {
            "where": where,
            "search": self.search.strip(),
            "unconfirmed": self.show == "unconfirmed",
            "spot_checks": self.show == "spot_checks",
            "keys": self._keys(workspace),
        }

    def about_rows(self) -> str:
        """In words, if a link has chosen the rows."""
        if self.mixup:
            _, field, answered, confirmed = _texts(self.mixup, 4)
            return f'Only the rows whose {field} you corrected from "{answered}" to "{confirmed}".'
        return f"Only the {counted(len(_texts(self.rows)), 'row')} that the link named." if self.rows else ""

    def why_none(self, choices: dict[str, list[Any]]) -> str:
        for name, wanted in from_arguments(arguments(self.filter)).items():
            listed = [text_of(one) for one in choices.get(name, ())]
            if listed and isinstance(wanted, str) and wanted not in listed:
                return (
                    f'No rows match: "{wanted:.100}" is not a choice of {name}.{did_you_mean(wanted, listed)}'
                )
        if self.search or self.filter or self.rows or self.mixup:
            return "No rows match."
        return {"unconfirmed": "No row waits for your review.", "spot_checks": "No spot check waits."}.get(
            self.show, "No rows yet. A run fills this table."
        )

    def _keys(self, workspace: Workspace) -> list[str] | None:
        if self.mixup:
            return Trust(workspace._ledger).mixed_up(self.table, *_texts(self.mixup, 4))
        if not self.rows:
            return None
        declared = next(one["key"] for one in workspace.tables.list() if one["name"] == self.table)
        fields, keys = sorted(declared), []
        for name in _texts(self.rows):
            parts = name.split(",", len(fields) - 1)
            with suppress(InputError):
                keys.append(key_of(fields, dict(zip(fields, parts, strict=False))))
        return keys


def link_to_rows(view: View, table: str, names: Sequence[str]) -> str:
    """To as many of them as an address holds."""
    while len(link := RowQuery(table, rows=to_json([*names])).link(view)) > _LONGEST_ADDRESS and names[1:]:
        names = names[: len(names) * 9 // 10]
    return link


def example_filter(page: dict[str, Any]) -> str:
    """One that this table answers with rows, as far as a page of it tells."""
    data = page["rows"][0]["data"] if page["rows"] else {}
    for name in (*page["choices"], *page["key"], *data):
        value = data.get(name, next(iter(page["choices"].get(name, ())), None))
        text = text_of(value)
        if value is not None and 0 < len(text) <= 30 and not {*"=<>;\n\"'"} & {*name, *text}:
            return f"{name}={text}"
    return ""


def _texts(given: str, count: int | None = None) -> list[str]:
    value = value_of(given)
    if not isinstance(value, list) or count not in (None, len(value)):
        raise InputError("This address names no rows. Open the table from the menu.")
    return [text_of(one) for one in value]
