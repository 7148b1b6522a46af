"""Pulse: decisions, issues, activity and metrics."""

from functools import partial
from typing import Any

from nicegui import ui

from hardwon.inbox.decisions import files_of
from hardwon.web.console import parts
from hardwon.web.console.drafts import Draft
from hardwon.web.console.frame import Live, View, act, page
from hardwon.web.console.inbox import WaitingCard, by_id
from hardwon.web.console.keyed import Keyed

_MOST = 50
_METRICS = {
    "total_size": "All descriptions, in characters",
    "largest_size": "Largest description",
    "steps_over_budget": "Steps over budget",
    "dated_lines": "Dated lines",
    "duplicated_characters": "Duplicated characters",
    "architecture_runs": "Architecture runs",
    "consolidations_applied": "Consolidations",
    "validation_rate_before": "Valid before consolidation",
    "validation_rate_after": "Valid after consolidation",
}


@page("pulse")
async def pulse(view: View) -> None:
    pulse = view.workspace.pulse

    async def start() -> None:
        button.props("loading")
        if told := await act(pulse.run):
            due = sum(one["state"] == "due" for one in told["gate"])
            ui.notify(f"The pass {told['status']}." if due or told["applied"] else "No reviewer was due.")
        button.props(remove="loading")

    async def close(issue: str, field: ui.input, draft: Draft) -> None:
        if await act(partial(pulse.close, issue, field.value or ""), "Closed."):
            draft.forget()
            await lives["Issues"].refresh()

    def draw_issue(issue: dict[str, Any]) -> None:
        with parts.card():
            _heading(issue["status"], issue["id"], issue["updated_at"])
            ui.label(issue["description"]).classes("text")
            if issue["action_taken"]:
                parts.notice(issue["action_taken"])
            with ui.expansion("Evidence").props("dense"):
                parts.verbatim(issue["evidence"])
            if issue["status"] == "open":
                with parts.line():
                    draft = Draft(f"closing of {issue['id']}")
                    field = draft.keep(ui.input("What you did about it")).classes("grow")
                    parts.quiet_button("Close", partial(close, issue["id"], field, draft))

    def draw_issues(issues: list[dict[str, Any]]) -> None:
        shown = sorted(issues, key=lambda one: one["status"] != "open")[:_MOST]
        left_out = len(issues) - _MOST
        listed.show({one["id"]: one for one in shown} | ({"more": left_out} if left_out > 0 else {}))

    advice = "A pass reviews recent runs, and repairs what it can."
    listed = Keyed[Any](
        lambda one: draw_issue(one) if isinstance(one, dict) else parts.more(one),
        partial(parts.empty, "o_monitor_heart", "No issues", advice),
    )
    with view.actions:
        button = parts.button("Run a pass", start, "o_monitor_heart")
    cards = Keyed[dict[str, Any]](lambda item: WaitingCard(view, item, decisions.refresh))
    decisions = Live(lambda: by_id(pulse.waiting()), cards.show, seconds=2, in_place=True)
    await decisions.refresh()
    lives: dict[str, Live[Any]] = {}
    views: dict[str, Any] = {
        "Issues": (pulse.issues, draw_issues),
        "Activity": (partial(pulse.reviews, _MOST), _activity),
        "Decisions made": (partial(pulse.decisions, "answered"), _answered),
        "Metrics": (partial(pulse.metrics, _MOST), _metrics),
    }
    with ui.tabs() as tabs:
        for title in views:
            ui.tab(title)
    with ui.tab_panels(tabs, value="Issues", animated=False):
        for title, (read, draw) in views.items():
            with ui.tab_panel(title):
                lives[title] = await Live(read, draw, seconds=2, in_place=title == "Issues").refresh()


def _heading(state: str, name: str, time: str) -> None:
    with parts.line():
        parts.status(state)
        parts.muted(f"{name} · {parts.when(time)}")


def _activity(reviews: list[dict[str, Any]]) -> None:
    if not reviews:
        parts.empty("o_monitor_heart", "No reviews yet", "A quiet workflow needs none, and costs no call.")
    for review in reviews:
        with parts.card():
            _heading(review["status"], review["reviewer_type"].replace("_", " "), review["created_at"])
            ui.label(review["summary"]).classes("text")
            with ui.expansion("Evidence").props("dense"):
                parts.verbatim(review["evidence"])


def _answered(decisions: list[dict[str, Any]]) -> None:
    if not decisions:
        parts.empty("o_rule", "No decisions made", "Pulse asks before any change that a test cannot settle.")
    for decision in decisions[:_MOST]:
        with parts.card():
            _heading(decision["answer"] or "", decision["issue_id"], decision["answered_at"])
            ui.label(decision["question"]).classes("text")
            parts.diffs(files_of(decision))
    parts.more(len(decisions) - _MOST)


def _metrics(passes: list[dict[str, Any]]) -> None:
    if not passes:
        parts.empty("o_show_chart", "No passes yet", "Each pass measures the steps' descriptions.")
        return
    times = [one["started"] for one in reversed(passes)]
    with ui.element().classes("tiles"):
        for name, title in _METRICS.items():
            parts.chart(title, times, [one[name] for one in reversed(passes)], "line")
