"""New workflow: from the owner's file, from a template, or by chat."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from nicegui import run, ui

from hardwon.authoring import from_sheet
from hardwon.authoring.init import DEVELOPMENT
from hardwon.authoring.setup import new
from hardwon.builder.builder import LONGEST_MESSAGE
from hardwon.errors import HardwonError, InputError
from hardwon.run.launcher import behind
from hardwon.web.console import fields, parts
from hardwon.web.console.drafts import Draft
from hardwon.web.console.frame import link, served, shell
from hardwon.web.console.model_picker import ModelPicker, fixed_model
from hardwon.web.console.new_from_file import FromFile
from hardwon.web.console.upload import File, Upload

# Each way's title, icon and sentence.
WAYS = {
    "file": (
        "From your file",
        "o_upload_file",
        "A sheet of messages, orders or anything else, with or without answers.",
    ),
    "template": (
        "From a template",
        "o_dashboard",
        "Triage, research, outreach, or work on a code repository.",
    ),
    "chat": ("By chat", "o_forum", "Say what you want, and approve what the builder proposes."),
}
Write = Callable[[Path], object]


@ui.page("/new", response_timeout=120)
def new_workflow(way: str = "file") -> None:
    with shell("New workflow").classes("narrow"):
        if served().home:
            _Form(way if way in WAYS else "file")
            return
        advice = "To make one, start the server in a folder that is not itself a workflow."
        parts.empty("o_folder", "No new workflow can be made here", advice)


class _Form:
    """The three ways share the name and the model, and each keeps what was entered in it."""

    def __init__(self, way: str) -> None:
        self._attached: tuple[str, bytes] | None = None
        with ui.tabs() as self._way:
            for name, (title, _, _) in WAYS.items():
                ui.tab(name, title)
        self._way.value = way
        panels = {name: ui.element().classes("stack") for name in WAYS}
        with parts.card("Name and model"):
            self._name = fields.text("Name")
            self._model = None if (fixed := fixed_model(None)) else ModelPicker()
            parts.muted(fixed or "").set_visibility(bool(fixed))
        self._fault = parts.notice("", "bad")
        with parts.line():
            self._button = parts.button("Create the workflow", self._create)
            parts.muted("Nothing runs until you press Run.").bind_visibility_from(
                self._way, "value", lambda way: way != "chat"
            )
        for name, panel in panels.items():
            panel.bind_visibility_from(self._way, "value", value=name)
        with panels["file"]:
            self._file = FromFile(self._name)
        with panels["template"], parts.card("The template"):
            self._template = ui.radio(new.TEMPLATES, value="triage").props("dense").classes("templates")
            self._repo = fields.text("Repository", hint="Its folder on the server")
            self._repo.bind_visibility_from(self._template, "value", DEVELOPMENT.__contains__)
            parts.muted("It comes with no sample items. Next, you give it your own choices and items.")
        with panels["chat"], parts.card("What should it do?"):
            self._draft = Draft("new workflow")
            self._message = self._draft.keep(fields.lines("Your message").classes("tall"))
            Upload(self._attach, "Add a file of items, if you have one")
            parts.muted(
                "Building a workflow takes a hosted model. The embedded one makes only small changes."
            )

    def _attach(self, file: File) -> None:
        self._attached = (file.name, file.content)

    async def _create(self) -> None:
        way, self._fault.text = self._way.value, ""
        try:
            message = self._first_message() if way == "chat" else ""
            write = partial(
                new.fill, write=self._writer(way), model=self._model.choice() if self._model else None
            )
            name = await run.io_bound(served().make, self._name.value or "", write)
            self._button.disable()
            if message:
                self._draft.forget()
                behind(partial((await run.io_bound(served().get, name)).builder.say, message))
        except (HardwonError, OSError) as error:
            self._fault.text = str(error)
            return
        ui.navigate.to(link(name, {"file": "items", "template": "settings", "chat": "builder"}[way]))

    def _writer(self, way: str) -> Write:
        if way == "file":
            file, read, picks = self._file.file_and_picks()
            return partial(from_sheet.make, file=file, read=read, picks=picks)
        if way == "chat":
            return partial(new.for_chat, attached=self._attached)
        template = self._template.value
        if template in DEVELOPMENT and not (self._repo.value or "").strip():
            raise InputError("Name the repository's folder.")
        return partial(
            new.from_template, template=template, repo=self._repo.value if template in DEVELOPMENT else ""
        )

    def _first_message(self) -> str:
        if not (message := (self._message.value or "").strip()):
            raise InputError("Say what the workflow should do.")
        if self._attached:
            message += f"\n\nThe items are in the file {self._attached[0]}."
        if len(message) > LONGEST_MESSAGE:
            raise InputError(f"A message may have {LONGEST_MESSAGE:,} characters.")
        return message
