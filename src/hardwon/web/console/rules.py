"""A step's proposed and active rules, with the confirmed rows for and against each."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from nicegui import ui

from hardwon.learning.trust import Trust
from hardwon.text.wording import counted
from hardwon.web.console import parts, scoring_jobs
from hardwon.web.console.frame import View, act
from hardwon.web.console.row_query import link_to_rows

Json = dict[str, Any]
_KIND = "A search for rules"


def card(view: View, record: Trust, told: Json, refresh: Callable[[], Awaitable[object]]) -> None:
    step, rules = told["step"], told["rules"]

    async def decide(rule: Json, approve: bool) -> None:
        done = "Applied. The next run brings unconfirmed rows in line." if approve else "Declined."
        await act(partial(view.workspace.decide, rule["id"], approve=approve), done)
        await refresh()

    async def remove(rule: Json) -> None:
        if await parts.agreed(f"Remove the rule: {rule['text']}?", "Remove"):
            await act(partial(record.remove_rule, step, rule["rule"]), "Removed.")
            await refresh()

    with parts.card("Rules"):
        with parts.line():
            parts.muted(
                "A rule outranks the model. Rules are found in your corrections and reasons."
            ).classes("grow")
            parts.quiet_button("Look for rules", partial(_look, view, told), "o_rule")
        scoring_jobs.progress(view, record, step, _KIND)
        for rule in rules["proposed"]:
            with _rule(
                view, told, rule, "Proposed for retirement" if rule["retires"] else "Proposed", "busy"
            ):
                parts.small_button("Retire it" if rule["retires"] else "Apply", partial(decide, rule, True))
                parts.small_button("Keep it" if rule["retires"] else "Decline", partial(decide, rule, False))
        for rule in rules["active"]:
            with _rule(view, told, rule, "Active", "good"):
                if rule["rule"]:
                    parts.small_button("Remove", partial(remove, rule))
        if rules["in_words"]:
            with ui.element().classes("stack rule"):
                ui.label("Active, in words").classes("status good")
                for sentence in rules["in_words"]:
                    ui.label(sentence).classes("text")
                with parts.line():
                    for evidence in rules["tried"]:
                        parts.muted(evidence)
                    ui.link("Edit them", view.link("knowledge", path=rules["guide"]))


def _rule(view: View, told: Json, rule: Json, state: str, tone: str) -> ui.element:
    """Gives the line that takes its buttons."""
    with ui.element().classes("stack rule"):
        ui.label(state).classes(f"status {tone}")
        ui.label(f"W{rule['text'][1:]}.").classes("text")
        if rule["why"]:
            parts.muted(rule["why"])
        with parts.line():
            for side in ("for", "against"):
                if names := rule[side]:
                    words = f"{counted(len(names), 'confirmed row')} {side} it"
                    ui.link(words, link_to_rows(view, told["table"], names))
                else:
                    parts.muted(f"No confirmed row is {side} it")
            ui.space()
            return parts.line().classes("tight")


def _look(view: View, told: Json) -> None:
    def work(code_only: bool) -> str:
        learned = view.workspace.learn(told["step"], code_only=code_only)
        found = [f"Rules proposed: {len(learned['proposed']):,}."] if learned["proposed"] else []
        found += [f"Rules in words were added. {one['why']}" for one in learned["applied"]]
        none = "No rule was found. One takes three like corrections, and confirmed rows beside them."
        dropped = [f"One was set aside. {one['why']}" for one in learned["rejected"]]
        return "\n".join([*(found or [none]), *dropped, *learned["notices"]])

    async def submit() -> None:
        search = partial(work, code_only=not in_words.value)
        if dialog.value and await act(partial(scoring_jobs.start, view, told["step"], _KIND, None, search)):
            dialog.close()

    if not told["confirmed"]:
        ui.notify("Correct and confirm some rows in the table first.", position="top")
        return
    with parts.form("Look for rules", "Look", submit) as dialog:
        ui.label("Thresholds, categories and words are tried with no model. Each waits for your yes.")
        in_words = ui.checkbox("Also try rules in words")
        parts.muted(
            "These are for the corrections that are left. They call the model, within a run's limits, and are"
            " added only if the step does better with them."
        )
