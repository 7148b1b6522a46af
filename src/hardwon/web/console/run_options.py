"""The Run button, and the form that starts a run with options."""

from collections.abc import Callable
from functools import partial
from typing import Any

from nicegui import ui

from hardwon.authoring.setup import values
from hardwon.errors import InputError
from hardwon.plan.options import Options
from hardwon.plan.workflow import Workflow, load
from hardwon.run.check import require_sound
from hardwon.web.console import fields, parts
from hardwon.web.console.frame import View, act
from hardwon.workspace import RunResult


def run_button(view: View) -> None:
    async def start(begin: Callable[[], RunResult]) -> None:
        if not button.enabled:
            return
        is_live = any(not one["test"] for one in await act(view.workspace.running) or ())
        if is_live and not await parts.agreed(
            "A run is live already. Start another beside it?", "Start another"
        ):
            return
        button.disable()
        if started := await act(begin):
            ui.navigate.to(view.link("runs/show", run=started.run_id))
        else:
            button.enable()

    async def choose() -> None:
        if workflow := await act(partial(load, view.workspace.root)):
            _options(view, workflow, start)

    parts.quiet_button("Run with options", choose, "o_tune")
    button = parts.button("Run", partial(start, partial(view.workspace.run, wait=False)), "play_arrow")


def _options(view: View, workflow: Workflow, start: Callable[[Callable[[], RunResult]], Any]) -> None:
    """The form stays open if the run is refused."""

    def begin() -> RunResult:
        if known and not groups.value:
            raise InputError("Choose at least one group.")
        # One that is left as it is keeps each group's own value.
        texts, name = fields.changed(typed, usual), (model.value or "").strip() or None
        options = Options(
            groups.value, step.value, values.typed_variables(workflow, texts), name, test.value, redo.value
        )
        if texts and keep.value:
            # First, so that the values of a run that is refused are not kept.
            require_sound(view.workspace.root, workflow.snapshot, options, warn=False)
            values.set_variables(view.workspace._ledger, texts, groups.value)
        return view.workspace.run(
            groups=options.groups,
            step=options.step,
            variables=options.variables,
            model=name,
            test=options.test,
            redo=options.redo,
            wait=False,
        )

    usual, known = (
        values.variable_texts(workflow),
        {one.name: one.enabled for one in workflow.variables.groups},
    )
    about = {one.name: one.description for one in workflow.variables.variables}
    with parts.form("Run with options", "Start", partial(start, begin)):
        groups = fields.select("Groups", list(known), [name for name in known if known[name]], multiple=True)
        groups.visible = bool(known)
        typed = {
            name: (fields.choices if name in workflow.choice_variables else fields.lines)(
                name, text, about.get(name, "")
            )
            for name, text in usual.items()
        }
        keep = ui.checkbox("Keep these values for later runs", value=True).props("dense")
        keep.visible = bool(usual)
        ui.label("For this run only").classes("muted apart")
        step = fields.select("Only this step", list(workflow.raw_steps), None, clearable=True)
        model = ui.input("Model", placeholder="provider:name")
        test = ui.checkbox("Test run: three items, and no row is saved").props("dense")
        redo = ui.checkbox("Answer saved items again").props("dense")
