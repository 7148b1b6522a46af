"""Opens what a widget names: a table, a document under db/, a note or the notes' index."""

import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from hardwon.errors import InputError, did_you_mean
from hardwon.layout import NOTES, TABLES, copy_of, files_under
from hardwon.ledger.change import MAX_FILE_BYTES
from hardwon.plan.workflow import Workflow
from hardwon.report.plan import Widget
from hardwon.text import front_matter
from hardwon.text.markdown import blocks, section
from hardwon.text.reading import parse_json, read_text


class WidgetError(InputError):
    """What is wrong with a widget, at the line of one of its fields."""

    def __init__(self, widget: Widget, name: str, problem: object) -> None:
        super().__init__(widget.at(name, problem))


def documents(root: Path) -> list[str]:
    """With the tables' copies among them."""
    return [path for path in files_under(root, "db") if path.endswith(".json") and path != TABLES]


def read(root: Path, widget: Widget, workflow: Workflow | None) -> Any:
    """A note's text or a document's value. None for one that is not there yet."""
    source, path = widget["source"], root / widget["source"]
    try:
        if path.resolve() != path:
            raise InputError(f"{source} is reached through a link, and a report follows none.")
        if not path.exists():
            if workflow and not source.startswith(NOTES) and not _is_saved(workflow, source):
                known = [*map(copy_of, workflow.tables), *documents(root)]
                raise InputError(
                    f"{source} is no table or document, and no step saves it.{did_you_mean(source, known)}"
                )
            return None
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{source} is over {MAX_FILE_BYTES >> 20} MB. A table has no such limit.")
        text = read_text(path, source)
        if source.endswith(".md"):
            return "\n".join(text.split("\n")[front_matter.header_length(text) :])
        return parse_json(text, source) if text.strip() else None
    except InputError as error:
        raise WidgetError(widget, "source", error) from None
    except (OSError, RuntimeError) as error:
        raise WidgetError(widget, "source", f"{source:.100} cannot be read: {error!s:.100}") from None


def steps_of(widget: Widget) -> list[str]:
    """The parts of a dotted path, in which "items[0]" is "items.0"."""
    dotted = re.sub(r"\[(-?\d+)\]", r".\1", re.sub(r"^\$(?=$|[.\[])", "", widget["path"]))
    return [part for part in dotted.split(".") if part]


def index_of(part: str) -> int | None:
    return int(part) if re.fullmatch("-?[0-9]{1,15}", part) else None


def walk(
    widget: Widget, value: Any, parts: list[str], chosen: Callable[[list[Any]], list[Any]] = list
) -> Any:
    """What lies at the path, or None where a list is too short. An index counts the `chosen` items."""
    if widget["source"].endswith(".md") and widget["path"]:
        if (text := section(value, widget["path"])) is None:
            titles = (block.headings[-1] for block in blocks(value) if block.level)
            problem = f'{widget["source"]} has no heading "{widget["path"]}".'
            raise WidgetError(widget, "path", problem + did_you_mean(widget["path"], titles))
        return text
    while parts and value is not None:
        # A key may itself hold dots.
        keys = [".".join(parts[:taken]) for taken in range(1, len(parts) + 1)]
        key = next((key for key in keys if key in value), None) if isinstance(value, dict) else None
        if key is not None:
            value, parts = value[key], parts[keys.index(key) + 1 :]
        elif isinstance(value, list) and (index := index_of(parts[0])) is not None:
            items, value, parts = chosen(value), None, parts[1:]
            with suppress(IndexError):
                value = items[index]
        else:
            hint = did_you_mean(parts[0], value) if isinstance(value, dict) else ""
            raise WidgetError(
                widget,
                "path",
                f'{widget["source"]} has no "{parts[0]}" on the path "{widget["path"]}".{hint}',
            )
    return value


def _is_saved(workflow: Workflow, source: str) -> bool:
    targets = (str(step.get("save_to")) for step in workflow.raw_steps.values())
    patterns = (".*".join(map(re.escape, re.split(r"\{\{.*?\}\}", target))) for target in targets)
    return any(re.fullmatch(pattern, source) for pattern in patterns)
