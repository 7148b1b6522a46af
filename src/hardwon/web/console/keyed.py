"""A list on a page that is redrawn entry by entry, so that the one in use keeps its cursor and its folds."""

from collections.abc import Callable, Hashable, Mapping
from typing import Generic, TypeVar

from nicegui import ui

Entry = TypeVar("Entry")


class Keyed(Generic[Entry]):
    """Its `show` is the `draw` of a `Live` that is `in_place`."""

    def __init__(
        self, draw: Callable[[Entry], object], draw_none: Callable[[], object] = lambda: None
    ) -> None:
        self._draw, self._draw_none = draw, draw_none
        self._box: ui.element | None = None
        self._shown: dict[Hashable, tuple[Entry, ui.element]] = {}

    def show(self, entries: Mapping[Hashable, Entry]) -> None:
        if self._box is None or self._box.is_deleted:
            self._box, self._shown = ui.element().classes("stack"), {}
        if not (self._shown and entries):
            self._box.clear()
            self._shown = {}
        for key, (entry, element) in list(self._shown.items()):
            if key not in entries or entries[key] != entry:
                element.delete()
                del self._shown[key]
        with self._box:
            if not entries:
                self._draw_none()
            for place, (key, entry) in enumerate(entries.items()):
                if key not in self._shown:
                    with ui.element().classes("stack") as element:
                        self._draw(entry)
                    self._shown[key] = entry, element
                if self._box.default_slot.children[place] is not self._shown[key][1]:
                    self._shown[key][1].move(target_index=place)
