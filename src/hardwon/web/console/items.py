"""Items: what the next run would take, adding more, and trying one."""

from functools import partial

from nicegui import run, ui

from hardwon.authoring.setup.intake import Intake, intakes
from hardwon.authoring.setup.trying import try_item
from hardwon.plan.workflow import load
from hardwon.text.wording import counted
from hardwon.web.console import fields, parts
from hardwon.web.console.add_items import AddItems
from hardwon.web.console.drafts import Draft
from hardwon.web.console.estimate import Estimate
from hardwon.web.console.frame import View, act, page
from hardwon.web.console.run_options import run_button


@page("items")
async def items(view: View, source: int = 0) -> None:
    found = await run.io_bound(lambda: intakes(load(view.workspace.root)))
    with view.actions:
        run_button(view)
    with parts.card("The next run"):
        estimate = Estimate(view.workspace)
        is_fetched = any(one.is_remote for one in found)
        if is_fetched:
            with parts.line():
                parts.quiet_button("Fetch and estimate", estimate.show, "o_cloud_download")
                parts.muted("This reads the source, and saves nothing.")
        else:
            ui.timer(0, estimate.show, once=True)
    if not found:
        with parts.empty(
            "o_list_alt", "This workflow takes no items of yours", "Its settings say what it works on."
        ):
            ui.link("Settings", view.link("settings"))
        return
    intake = found[source % len(found)]
    with parts.line().classes("choices") as links:
        for number, one in enumerate(found):
            ui.link(f"{one.step}: {one.source}", view.link("items", source=number)).classes(
                "on" if one == intake else ""
            )
    links.visible = len(found) > 1
    with parts.card("Add items"):
        if intake.obstacle:
            parts.muted(f"The items come from {intake.source}. {intake.obstacle}")
            ui.link("Change the source", view.link("settings"))
        else:
            AddItems(view, intake, estimate.forget if is_fetched else estimate.show)
    if intake.needed:
        _try_one(view, intake)


def _try_one(view: View, intake: Intake) -> None:
    async def submit() -> None:
        with answer.clear():
            ui.spinner("dots", size="2em")
        cells = {name: field.value or "" for name, field in typed.items()}
        told = await act(partial(try_item, view.workspace._ledger, intake, cells))
        with answer.clear():
            if told:
                parts.value(told["answer"])
                parts.muted(f"{counted(told['model_calls'], 'model call')} · cost: {parts.cost(told)}")

    with parts.card("Try one item"):
        typed = {name: Draft(f"try {intake.step} {name}").keep(fields.lines(name)) for name in intake.needed}
        with parts.line():
            parts.quiet_button("Try it", submit, "o_science")
            parts.muted("Nothing is saved or sent on.")
        answer = ui.element().classes("stack")
