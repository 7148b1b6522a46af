"""How far a run has come: on its own page, and in the navigation of every other."""

from typing import Any

from nicegui import ui

from hardwon.text.wording import counted
from hardwon.web.console import parts


def figure(told: dict[str, Any]) -> str:
    """The items that a run, or one of its steps, has done, of those that it has to do."""
    done, total = told["items_done"], told["items_to_do"]
    return f"{done:,} of {total:,}" if total else f"{done:,}"


def bar(told: dict[str, Any]) -> None:
    """It has no measure while a step without items is at work."""
    done, total = told["items_done"], told["items_to_do"] or 0
    if told["status"] == "running" or done < total:
        with ui.element("progress") as element:
            element.props["aria-label"] = "Progress"
            if done < total:
                element.props.update(value=done, max=total)


class Indicator:
    """A link to the newest run that is at work. It stays the same element, so that it can be clicked."""

    def __init__(self) -> None:
        with ui.link().classes("live") as self._link:
            self._words = ui.label()
            self._rest = ui.element()
        self._link.visible = False

    def show(self, running: list[tuple[str, dict[str, Any]]]) -> None:
        """Each run comes with the address of its page."""
        self._link.visible = bool(running)
        if not running:
            return
        self._link.props["href"], told = running[0]
        one = "A test run is live" if told["test"] else "A run is live"
        self._words.text = one if len(running) == 1 else f"{len(running):,} runs are live"
        with self._rest.clear():
            if total := told["items_to_do"]:
                parts.muted(f"{told['items_done']:,} of {counted(total, 'item')}")
            bar(told)
