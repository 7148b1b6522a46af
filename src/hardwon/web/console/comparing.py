"""Scores a step on the confirmed rows, beside another model or another description."""

from functools import partial
from typing import Any

from nicegui import ui

from hardwon.errors import ConflictError, InputError
from hardwon.learning.trust import Trust
from hardwon.models.names import check_name
from hardwon.tables.accuracy import with_interval
from hardwon.text.wording import counted
from hardwon.web.console import parts, row_forms, scoring_jobs
from hardwon.web.console.drafts import Draft
from hardwon.web.console.frame import Live, View, act
from hardwon.web.console.row_query import link_to_rows

Json = dict[str, Any]
_KIND, _DESCRIPTION, _USUAL_ROWS = "A score", "The new description", 100
# The score's notices name what a terminal has.
_COMMAND = "`hardwon accuracy`"


async def card(view: View, record: Trust, step: str) -> None:
    async def ask() -> None:
        if not (found := await act(lambda: (record.of_step(step), record.as_it_is(step)))):
            return
        if found[0]["confirmed"] is None:
            ui.notify("This step's answer is no single object, so it cannot be scored.", position="top")
        elif not found[0]["confirmed"]:
            ui.notify("Confirm some rows in the table first. They are what it is scored on.", position="top")
        else:
            _form(view, record, *found)

    with parts.card("Compare models or descriptions"):
        with parts.line():
            parts.muted(
                "Each answers your confirmed rows again, without seeing your answer. No row changes."
            ).classes("grow")
            parts.quiet_button("Score and compare", ask, "o_compare_arrows")
        scoring_jobs.progress(view, record, step, _KIND)
        await Live(partial(record.comparison, step), partial(_result, view, record)).refresh()


def _form(view: View, record: Trust, told: Json, now: dict[str, str]) -> None:
    step, draft = told["step"], Draft(f"description to compare for {told['step']}")

    def asked() -> tuple[list[str], dict[str, str], int]:
        name, text = (model.value or "").strip(), description.value or ""
        is_new = text.split() != now["description"].split()
        count = min(int(limit.value or 0), told["confirmed"])
        return [name] if name not in ("", now["model"]) else [], {_DESCRIPTION: text} if is_new else {}, count

    def total() -> int:
        models, descriptions, count = asked()
        return max(count, 0) * (1 + len(models) + len(descriptions))

    def estimate() -> None:
        cost.text = (
            f"It asks a model for {counted(total(), 'answer')} at most, within a run's limits."
            " An answer that an earlier score got costs nothing."
        )

    def start() -> bool:
        models, descriptions, count = asked()
        for name in models:
            check_name(name)
        if count < 1:
            raise InputError("Score at least one row.")

        def work() -> str:
            scored = view.workspace.score(step, models=models, descriptions=descriptions, limit=count)
            record.keep_comparison(
                step, {**scored, "table": told["table"], "was": now, "texts": descriptions}
            )
            return ""

        return scoring_jobs.start(view, step, _KIND, total(), work)

    async def submit() -> None:
        if opened.value and await act(start):
            opened.close()

    def cancel() -> None:
        draft.forget()
        opened.close()

    with row_forms.dialog(f"Score {step}") as opened:
        parts.muted(
            "Change either field to compare it with the step as it is, or neither to score the step alone."
        )
        model = ui.input("Another model", placeholder="provider:name", on_change=estimate)
        model.props["hint"] = f"The step has {now['model']}"
        description = ui.textarea("Description", value=now["description"], on_change=estimate)
        draft.keep(description.props("autogrow"))
        limit = ui.number(
            "Rows", value=min(told["confirmed"], _USUAL_ROWS), min=1, precision=0, on_change=estimate
        )
        limit.props("outlined dense").props["hint"] = (
            f"Drawn at random from your {told['confirmed']:,} confirmed"
        )
        cost = parts.notice("")
        estimate()
        with parts.line().classes("ends"):
            parts.button("Start", submit)
            parts.quiet_button("Cancel", cancel)


def _result(view: View, record: Trust, scored: Json | None) -> None:
    if not scored:
        return

    def rows(names: list[str]) -> None:
        if names:
            ui.link(counted(len(names), "row"), link_to_rows(view, scored["table"], names))
        else:
            ui.label("None")

    def adopt() -> Json:
        if record.as_it_is(scored["step"])["description"] != scored["was"]["description"]:
            raise ConflictError("The description has changed since this score. Nothing was changed.")
        fields = {"description": scored["texts"][_DESCRIPTION]}
        return view.workspace.plan.change_step(
            scored["step"], fields, reason="Took a description that was scored"
        )

    first, *others = scored["candidates"]
    parts.muted(f"On {counted(scored['rows'], 'confirmed row')}, {parts.when(scored['time'])}")
    parts.table(
        [
            "Candidate",
            "Right",
            "Accuracy",
            "Wrong",
            *(["Fixes", "Breaks"] if others else []),
            "Calls",
            "Cost",
        ],
        (
            [
                f"As it was, with {scored['was']['model']}" if one is first else one["name"],
                f"{one['right']:,} of {one['of']:,}",
                with_interval(one) if one["of"] else "Not known",
                partial(rows, [miss["key"] for miss in one["missed"]]),
                *(
                    None if one is first else partial(rows, one[name])
                    for name in ("fixed", "broke")
                    if others
                ),
                one["model_calls"],
                parts.cost(one),
            ]
            for one in scored["candidates"]
        ),
    )
    for one in others:
        ui.label(_verdict(one)).classes("text")
    for one in (one for one in scored["candidates"] if one["errors"]):
        name = "The step" if one is first else one["name"]
        parts.notice(f"{name} gave no answer for {counted(one['errors'], 'row')}. {one['error']}", "bad")
    parts.notice(scored["stopped"] or "", "bad")
    for notice in scored["notices"]:
        parts.muted(notice.replace(_COMMAND, "The accuracy above"))
    if suspects := scored["suspects"]:
        names = [one["key"] for one in suspects]
        ui.link(
            f"Look again at {counted(len(names), 'row')} that may be mislabelled",
            link_to_rows(view, scored["table"], names),
        )
    if scored["texts"]:
        with ui.expansion(_DESCRIPTION):
            parts.verbatim(scored["texts"][_DESCRIPTION])
        with parts.line():
            parts.quiet_button(
                "Use this description", partial(act, adopt, "The step has the new description.")
            )


def _verdict(one: Json) -> str:
    if not one["of"]:
        return f"{one['name']} could not be compared."
    if not (one["fixed"] or one["broke"]):
        return f"{one['name']} gets the same rows right."
    if one["within_chance"]:
        return f"{one['name']} differs by no more than chance would explain."
    return (
        f"{one['name']} is {'better' if len(one['fixed']) > len(one['broke']) else 'worse'}, beyond chance."
    )
