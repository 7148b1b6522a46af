"""Settings: choices, instructions, the model, sources, write-back, schedules, limits and keys."""

from functools import partial
from typing import Any

from nicegui import ui

from hardwon.authoring.setup import connections, model, values
from hardwon.authoring.setup.values import LIMITS, Choices
from hardwon.errors import ConflictError
from hardwon.layout import SETTINGS
from hardwon.ledger.ledger import Ledger
from hardwon.models.names import DEFAULT_MODEL, missing_setting
from hardwon.plan.settings import environment
from hardwon.plan.variables import variable_in
from hardwon.plan.workflow import Workflow, load
from hardwon.text.lists import list_as_text
from hardwon.web.console import connection_forms, fields, parts, schedules
from hardwon.web.console.drafts import Draft
from hardwon.web.console.frame import Live, View, page
from hardwon.web.console.model_picker import ModelPicker, fixed_model
from hardwon.web.console.saving import Saver, setting
from hardwon.workspace import Workspace

Json = dict[str, Any]


@page("settings")
async def settings(view: View) -> None:
    def draw(told: Json) -> None:
        _answers(saver, told)
        with parts.card("Items in, rows out"):
            connection_forms.sources(saver, told["sources"])
            connection_forms.write_backs(saver, told["write_back"], told["tables"], told["deliveries"])
        with parts.card("Model and limits"):
            _model(saver, told)
            _limits(saver, told["limits"])
            _keys(saver, told["keys"])

    with view.actions:
        parts.quiet_button("Add items", partial(ui.navigate.to, view.link("items")), "add")
    saver = Saver(view)
    live = await Live(partial(_read, view.workspace), draw, seconds=3).refresh()
    saver.redraw.append(live.refresh)
    await schedules.section(view, saver)


def _read(workspace: Workspace) -> Json:
    workflow = load(workspace.root)
    choices, sources = values.choices_of(workflow), connections.sources_of(workflow)
    # Choices and sources have forms of their own.
    own = {one.variable for one in choices}
    own |= {variable_in(workflow.raw_steps[step]["for_each"]["source"]) for step in sources}
    name = workflow.settings.model or DEFAULT_MODEL
    write_back = workflow.snapshot.get(SETTINGS, {}).get("write_back", [])
    return {
        "choices": choices,
        "variables": {
            name: text for name, text in values.variable_texts(workflow).items() if name not in own
        },
        "about": {one.name: one.description for one in workflow.variables.variables},
        "own_values": sorted({name for group in workflow.variables.groups for name in group.values}),
        "instructions": {
            step: raw.get("description", "")
            for step, raw in workflow.raw_steps.items()
            if raw.get("type", "agent") == "agent"
        },
        "sources": sources,
        "tables": list(workflow.tables),
        "write_back": write_back,
        "deliveries": {one["target"]: one for one in workspace.write_back.status()} if write_back else {},
        "model": name,
        "model_notes": [
            fixed_model(workspace.root) or missing_setting(name, environment(workspace.root)),
            *_own_models(workflow),
        ],
        "limits": workflow.settings.limits.model_dump(include=set(LIMITS)),
        "keys": model.keys_of(workflow),
    }


def _own_models(workflow: Workflow) -> list[str]:
    named = {step: raw.get("agent_configs", {}).get("model") for step, raw in workflow.raw_configs.items()}
    return [f"The step {step} has a model of its own, {name}." for step, name in named.items() if name]


def _answers(saver: Saver, told: Json) -> None:
    with parts.card("What it does"):
        for one in told["choices"]:
            with setting(f"Choices for {one.field}", partial(_edit_choices, saver, one)):
                fields.chips(one.values)
        if variables := told["variables"]:
            with setting("Variables", partial(_edit_variables, saver, variables, told["about"])):
                for name, text in variables.items():
                    ui.label(f"{name}: {text[:200] or 'not set'}").classes("text")
        for step, text in told["instructions"].items():
            title = f"Instructions for {step}" if len(told["instructions"]) > 1 else "Instructions"
            with setting(title, partial(_edit_instructions, saver, title, step, text)):
                first = next(
                    (line for line in text.splitlines() if line.strip() and not line.startswith("#")), ""
                )
                ui.label(first[:200]).classes("text")
        if own := told["own_values"]:
            parts.muted(f"Some groups have their own {', '.join(own)}. Run with options sets those.")


def _edit_choices(saver: Saver, was: Choices) -> None:
    with saver.form(
        f"Choices for {was.field}", lambda ledger: values.set_choices(ledger, was, typed.value or "")
    ):
        typed = fields.choices("Choices", list_as_text(was.values))
        if was.variable:
            parts.muted("The next run answers its items again, but for those that you have confirmed.")


def _edit_variables(saver: Saver, was: dict[str, str], about: dict[str, str]) -> None:
    def edit(ledger: Ledger) -> Json:
        return values.set_variables(ledger, fields.changed(typed, was))

    with saver.form("Variables", edit):
        typed = {name: fields.lines(name, text, about.get(name, "")) for name, text in was.items()}


def _edit_instructions(saver: Saver, title: str, step: str, was: str) -> None:
    def edit(ledger: Ledger) -> Json:
        nonlocal was
        try:
            return values.set_instructions(ledger, step, typed.value or "", was=was)
        except ConflictError as error:
            was = load(ledger.root).raw_steps.get(step, {}).get("description", "")
            raise ConflictError(
                f"{error} Save again to put yours in their place. History keeps theirs."
            ) from None

    draft = Draft(f"instructions for {step}")
    with saver.form(title, edit) as dialog:
        dialog.classes("roomy")
        typed = fields.lines("Instructions", was, "Answers that are saved stay as they are.").classes("code")
    draft.keep(typed)
    dialog.on("hide", draft.forget)


def _model(saver: Saver, told: Json) -> None:
    def edit() -> None:
        with saver.form("Model", lambda ledger: model.set_model(ledger, picker.choice())):
            picker = ModelPicker(saver.view.workspace.root, told["model"])

    with setting("Model", edit):
        ui.label(told["model"]).classes("text")
        for note in filter(None, told["model_notes"]):
            parts.notice(note)


def _limits(saver: Saver, limits: Json) -> None:
    was = {name: "" if limits[name] is None else f"{limits[name]:.15g}" for name in LIMITS}

    def edit() -> None:
        with saver.form("Limits", lambda ledger: values.set_limits(ledger, fields.changed(typed, was))):
            parts.muted("A run stops at a limit, and can be resumed. An empty field takes the default.")
            with fields.row_of_fields():
                typed = {
                    name: fields.text(LIMITS[name], was[name]).props("inputmode=decimal") for name in was
                }

    with setting("Limits", edit):
        a_run = f"${limits['usd']:,.2f} and {limits['tokens']:,} tokens a run"
        ui.label(f"{a_run}, and ${limits['usd_per_day']:,.2f} a day")


def _keys(saver: Saver, keys: dict[str, bool]) -> None:
    def edit() -> None:
        with saver.form(
            "Keys", lambda ledger: model.set_keys(ledger, fields.changed(typed, dict.fromkeys(keys, "")))
        ):
            parts.muted("They stay on the server, are never shown, and are in no history.")
            typed = {
                name: fields.secret(name, fields.IS_SET if is_set else "") for name, is_set in keys.items()
            }

    if keys:
        with setting("Keys", edit):
            for name, is_set in keys.items():
                ui.label(f"{name}: {'set' if is_set else 'not set'}").classes("text")
