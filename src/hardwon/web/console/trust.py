"""Trust: how right a step is, who gives its answers, what it mixes up, and its rules."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from nicegui import run, ui

from hardwon.learning.trust import Trust
from hardwon.ledger.rows import to_json
from hardwon.tables.accuracy import WAYS, day_in_words, headline, with_interval
from hardwon.text.wording import counted
from hardwon.web.console import comparing, parts, rules
from hardwon.web.console.frame import Live, View, page
from hardwon.web.console.row_query import RowQuery

Json = dict[str, Any]
_WEEKS_SHOWN = 12
_WAYS = {"model": "The model", "student": "The student", "rules": "Rules alone"}


@page("trust")
async def trust(view: View, step: str = "") -> None:
    record = Trust(view.workspace._ledger)
    if not (steps := await run.io_bound(record.steps)):
        parts.empty("o_verified", "Nothing to measure", "It takes a step that answers items into a table.")
        return
    step = step or steps[0]
    with view.actions.classes("choices"):
        for name in steps if steps[1:] else ():
            ui.link(name, view.link("trust", step=name)).classes("on" if name == step else "")

    def draw(told: Json) -> None:
        _lead(view, told)
        _weeks(told)
        with ui.element().classes("halves"):
            _who_answered(told)
            _confusions(view, told)
        if told["rules"] is not None:
            rules.card(view, record, told, live.refresh)

    def stamp() -> object:
        """A proposal is no change to a store."""
        return view.workspace.version(), [one["id"] for one in view.workspace.inbox()]

    live = Live(partial(record.of_step, step), draw, stamp=stamp, seconds=2)
    await live.refresh()
    await comparing.card(view, record, step)


def _figure(title: str, figure: str, about: str) -> ui.element:
    with parts.card() as card:
        parts.muted(title)
        ui.label(figure).classes("title")
        parts.muted(about)
    return card


def _lead(view: View, told: Json) -> None:
    waiting, answered = len(told["spot_checks"]), told["answered"]
    spared, total = answered["rules"] + answered["student"], sum(answered.values())
    if told["fell"]:
        parts.notice(told["fell"], "bad")
    with ui.element().classes("lead"):
        _figure("Accuracy", *headline(told["weeks"], waiting))
        about = "Each run draws a few answers at random. Confirm the right ones too."
        with _figure("Spot checks to do", f"{waiting:,}", about):
            if waiting:
                ui.link("Review them", RowQuery(told["table"], show="spot_checks").link(view))
        share = f"{spared / total:.0%}" if total else "None yet"
        _figure(
            "Answered without a model", share, _saving(told["saved"]) if spared else "No call was saved yet."
        )


def _saving(saved: Json) -> str:
    if saved["calls"] <= 0:
        return f"Nothing is saved yet, since testing the student took {counted(saved['tests'], 'call')}."
    said = f"That saved about {counted(saved['calls'], 'call')}"
    if saved["usd"] is None:
        return f"{said}, whose price is not known."
    return f"{said} and {parts.cost(saved)}." if saved["usd"] > 0 else f"{said}."


def _track(*spans: tuple[str, float, float | None]) -> None:
    """From 0 to 100%. Each span is its class, its start and its end, or None for a point."""
    with ui.element().classes("track").props("aria-hidden=true"):
        for kind, start, end in spans:
            width = "" if end is None else f"; width: {end - start:.1%}"
            ui.element().classes(kind).style(f"left: {start:.1%}{width}")


def _weeks(told: Json) -> None:
    def interval(week: Json) -> None:
        if week["accuracy"] is not None:
            _track(("", week["low"], week["high"]), ("point", week["accuracy"], None))
        else:
            ui.label()

    def reviewed(estimate: Json) -> str:
        return f"{estimate['right']:,} of {estimate['of']:,}" if estimate["of"] else ""

    with parts.card("Accuracy by week"):
        weeks: Sequence[Json] = told["weeks"][::-1][:_WEEKS_SHOWN]
        if not weeks:
            parts.muted("Not known yet. It begins with the first run.")
            return
        ways = [way for way in WAYS if any(week[way]["of"] for week in weeks)]
        ways = ways if ways[1:] else []
        parts.table(
            ["Week of", "Accuracy", "0 to 100%", "Right", "Passed over", *map(str.capitalize, ways)],
            (
                [
                    day_in_words(week["week"]),
                    "Not known yet" if week["accuracy"] is None else with_interval(week),
                    partial(interval, week),
                    reviewed(week) or "None reviewed",
                    week["unreviewed"] if week["of"] else None,
                    *(reviewed(week[way]) for way in ways),
                ]
                for week in weeks
            ),
        )
        parts.muted(
            "The range is where the true accuracy lies, at 95% confidence. Only spot checks and fully"
            " reviewed runs count, since rows that you pick out yourself are no fair sample."
        )


def _who_answered(told: Json) -> None:
    answered = told["answered"]
    with parts.card("Who answered"):
        if not (total := sum(answered.values())):
            parts.muted("Nobody yet.")
            return
        parts.table(
            ["", "Rows", ""],
            (
                [title, answered[way], partial(_track, ("solid", 0, answered[way] / total))]
                for way, title in _WAYS.items()
            ),
        )
        if told["has_student"]:
            parts.muted(
                "The student is a small classifier. It answers once it has shown that it does no harm."
            )
        if tests := told["saved"]["tests"]:
            parts.muted(f"Testing the student took {counted(tests, 'call')}, which the saving allows for.")


def _confusions(view: View, told: Json) -> None:
    def rows(one: Json) -> None:
        mixup = to_json([told["step"], one["field"], one["answered"], one["confirmed"]])
        ui.link(counted(one["rows"], "row"), RowQuery(told["table"], mixup=mixup).link(view)).classes(
            "text-no-wrap"
        )

    with parts.card("What it mixes up"):
        if not told["confusions"]:
            parts.muted("Nothing that you have corrected so far.")
            return
        parts.table(
            ["It answered", "You said", ""],
            (
                [
                    f"{one['field']}: {one['answered'] or '(empty)'}",
                    one["confirmed"] or "(empty)",
                    partial(rows, one),
                ]
                for one in told["confusions"]
            ),
        )
