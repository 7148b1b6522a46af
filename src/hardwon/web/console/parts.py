"""The small pieces that pages are made of. Users' text goes into the page as text only.

Make every button with `button` or its kin, and keep what is typed with `drafts.Draft`.
"""

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from nicegui import ui

from hardwon.report import prose
from hardwon.text.json_schema import text_of
from hardwon.text.wording import counted
from hardwon.web.console.line_changes import pieces_of

ACCENT, GREY = "#d97706", "#8a8580"
_MOST_DIFF_LINES, _MOST_ROWS, _MOST_CHARACTERS = 2000, 100, 200_000
_TONES = {
    **dict.fromkeys(["completed", "done", "applied", "closed", "passed"], "good"),
    **dict.fromkeys(["failed", "interrupted", "rejected"], "bad"),
    **dict.fromkeys(["running", "waiting", "pending", "open", "due"], "busy"),
    "outdated": "",
}


def line() -> ui.element:
    return ui.element().classes("line")


@contextmanager
def card(title: str = "") -> Iterator[ui.element]:
    with ui.element("section").classes("card stack") as box:
        if title:
            ui.label(title).classes("subtitle").props("role=heading aria-level=2")
        yield box


def muted(text: str) -> ui.label:
    return ui.label(text).classes("muted")


def notice(text: str, tone: str = "") -> ui.label:
    return ui.label(text).classes(f"notice {tone}").props("role=alert" if tone == "bad" else "")


def empty(icon: str, title: str, advice: str) -> ui.element:
    with ui.element().classes("empty") as box:
        ui.icon(icon)
        ui.label(title).classes("subtitle")
        muted(advice)
    return box


def status(word: str, tone: str = "") -> ui.label:
    """`tone` is "good", "bad" or "busy", for a word that has none of its own."""
    return ui.label(word).classes(f"status {_TONES.get(word, tone)}")


def refuse(why: str) -> None:
    """At the top, where it covers no form's buttons."""
    close = {"label": "Close", "color": "white", "noCaps": True}
    ui.notify(why, position="top", type="negative", multi_line=True, actions=[close], timeout=12_000)


class Button(ui.button):
    """A button that does one thing at a time: a press is dropped while the last is being carried out.

    `gestures.js` drops the second half of a double click, but on a button of the class "repeats".
    A key that does the same as the button calls `press`.
    """

    def __init__(self, text: str, action: Callable[..., Any], icon: str | None, color: str | None) -> None:
        super().__init__(text, on_click=self.press, icon=icon, color=color)
        self._action, self._is_busy = action, False
        self.props("no-caps unelevated")

    async def press(self) -> None:
        if self._is_busy or not self.enabled:
            return
        self._is_busy = True
        try:
            # A redraw may take the button's own place away while its action is at work.
            with self.client:
                work = self._action()
                # A dialog's `close` returns the dialog, and awaiting that would open it again.
                if inspect.isawaitable(work) and not isinstance(work, ui.element):
                    self.props("aria-disabled=true")
                    await work
        finally:
            self._is_busy = False
            if not self.is_deleted:
                self.props(remove="aria-disabled")


def button(text: str, on_click: Callable[..., Any], icon: str | None = None) -> Button:
    return Button(text, on_click, icon, "primary")


def quiet_button(text: str, on_click: Callable[..., Any], icon: str | None = None) -> Button:
    return Button(text, on_click, icon, None).classes("quiet")


def small_button(text: str, on_click: Callable[..., Any], icon: str | None = None) -> Button:
    return quiet_button(text, on_click, icon).classes("small")


def icon_button(name: str, on_click: Callable[..., Any], icon: str) -> Button:
    made = Button("", on_click, icon, None).props("flat round dense size=sm")
    made.props.update({"aria-label": name, "title": name})
    return made.classes("icon")


def markdown(text: str) -> None:
    ui.html(prose.html(_cut(text))).classes("prose")


def verbatim(text: str) -> None:
    ui.label(_cut(text)).classes("verbatim")


def when(stored: str | None, form: str = "%d %b %Y, %H:%M") -> str:
    """In the server's time zone."""
    try:
        return (
            datetime.fromisoformat(stored or "").astimezone().strftime(form).lstrip("0").replace(" ", "\xa0")
        )
    except ValueError:
        return stored or ""


def cost(usage: Mapping[str, Any]) -> str:
    if usage["usd"] is None:
        return f"over ${usage['usd_at_least']:.4f}" if usage.get("usd_at_least") else "unknown"
    return f"${usage['usd']:.4f}" if usage["usd"] else "$0"


def figures(named: Mapping[str, object]) -> None:
    with ui.element().classes("figures"):
        for name, figure in named.items():
            with ui.element().classes("card"):
                muted(name)
                ui.label(_shown(figure)).classes("title")


def table(headings: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """A cell is a value, or a function that draws one."""
    is_wide = len(headings) > 3
    with ui.element().classes("scroll"), ui.element("table").classes("plain wide" if is_wide else "plain"):
        with ui.element("tr"):
            for heading in headings:
                with ui.element("th"):
                    ui.label(heading)
        for row in rows:
            with ui.element("tr"):
                for number, cell in enumerate(row):
                    with ui.element("td") as place:
                        if is_wide:
                            place.props["data-name"] = headings[number]
                        if callable(cell):
                            cell()
                        else:
                            ui.label(_shown(cell))


def value(data: Any) -> None:
    """JSON as a table where it has the shape of one."""
    if isinstance(data, dict) and data:
        table(["Field", "Value"], list(data.items())[:_MOST_ROWS])
    elif isinstance(data, list) and data and all(isinstance(row, dict) for row in data):
        names = list(dict.fromkeys(name for row in data[:_MOST_ROWS] for name in row))
        table(names, ([row.get(name) for name in names] for row in data[:_MOST_ROWS]))
    else:
        return verbatim(text_of(data))
    return more(len(data) - _MOST_ROWS)


def more(left_out: int) -> None:
    if left_out > 0:
        muted(f"{left_out:,} more not shown.")


def diffs(files: Iterable[Mapping[str, str]]) -> None:
    for file in files:
        lines = file["diff"].split("\n")[2:]
        if file["path"].endswith(".json"):
            lines = [text.removesuffix("\\n") for text in lines]
        with ui.element().classes("diff"):
            ui.label(file["path"]).classes("path")
            for pieces in pieces_of(lines[:_MOST_DIFF_LINES]):
                (first, _), *rest = pieces
                kind = {"+": "added", "-": "removed", "@": "muted"}.get(first[:1], "")
                with ui.label(first or " ").classes(kind):
                    for text, is_changed in rest:
                        if text:
                            ui.label(text).classes("piece changed" if is_changed else "piece")
        more(len(lines) - _MOST_DIFF_LINES)


def chart(title: str, times: Sequence[str], values: Sequence[float | None], kind: str = "bar") -> None:
    """A value of None is a gap, never a zero. A "percent" chart is a line from 0 to 100."""
    axis = {"axisLabel": {"color": GREY, "hideOverlap": True}, "axisTick": {"show": False}}
    with card(title):
        if all(one is None for one in values):
            muted("Not known yet.")
            return
        ui.echart(
            {
                "animation": False,
                "grid": {"left": 32, "right": 8, "top": 10, "bottom": 22},
                "tooltip": {"trigger": "axis", "renderMode": "richText"},
                "xAxis": {"type": "category", "data": [when(time, "%d %b") for time in times], **axis},
                "yAxis": {
                    "splitNumber": 3,
                    "splitLine": {"lineStyle": {"color": f"{GREY}33"}},
                    "minInterval": int(not any(one and one % 1 for one in values)),
                    **({"min": 0, "max": 100, "interval": 50} if kind == "percent" else {}),
                    **axis,
                },
                "series": [
                    {
                        "type": "line" if kind == "percent" else kind,
                        "data": list(values),
                        "color": ACCENT,
                        "barMaxWidth": 24,
                    }
                ],
            },
            renderer="svg",
        ).classes("chart")


@contextmanager
def form(title: str, action: str, submit: Callable[..., Any]) -> Iterator[ui.dialog]:
    """A dialog, which stays open with what was typed until `submit` closes it."""
    with ui.context.client.content, ui.dialog(value=True) as dialog, card(title):
        yield dialog
        with line():
            button(action, submit)
            quiet_button("Cancel", dialog.close)


def scroll_to_end() -> None:
    ui.run_javascript("setTimeout(() => window.scrollTo(0, document.body.scrollHeight), 50)")


async def agreed(question: str, action: str) -> bool:
    with form("", action, lambda: dialog.submit(True)) as dialog:
        ui.label(question)
    answer = bool(await dialog)
    dialog.delete()
    return answer


def _shown(cell: Any) -> str:
    if cell is None:
        return ""
    return f"{cell:,}" if type(cell) is int else _cut(text_of(cell))


def _cut(text: str) -> str:
    rest = len(text) - _MOST_CHARACTERS
    return (
        text if rest <= 0 else f"{text[:_MOST_CHARACTERS]}\n\n({counted(rest, 'more character')} not shown.)"
    )
