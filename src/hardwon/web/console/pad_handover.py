"""The owner's two ways from a pad into a served workflow."""

from nicegui import ui

from hardwon.scratchpad import handover
from hardwon.scratchpad.pad import Pad
from hardwon.text.wording import plural
from hardwon.web.console import parts
from hardwon.web.console.frame import act, link, served


def keep_as_knowledge(pad: Pad) -> None:
    async def keep() -> None:
        name, note = workflow.value, topic.value
        if kept := await act(lambda: handover.keep(pad, served().get(name).notes, note)):
            added = len(kept["changes"])
            ui.notify(f"Added {added} {plural('fact', added)} to {kept['path']}.")
            dialog.close()

    with parts.form("Keep as knowledge", "Keep", keep) as dialog:
        parts.muted("The pad's sources go into a note. Its text and its open questions do not.")
        workflow = _workflow()
        topic = ui.input("Topic", value=pad.title).props('hint="A note\'s topic, or brain:FOLDER/NOTE"')


def hand_to_builder(pad: Pad) -> None:
    async def hand() -> None:
        if working.visible:
            return
        name, working.visible = workflow.value, True
        turn = await act(lambda: served().get(name).builder.say(handover.brief(pad)))
        working.visible = False
        if turn and dialog.value:
            ui.navigate.to(link(name, "builder"))

    with parts.form("Hand to the builder", "Hand over", hand) as dialog:
        parts.muted("The builder shapes the workflow after the pad. Its turn can be undone.")
        workflow = _workflow()
        working = parts.notice("The builder is working. It goes on if you close this.")
        working.visible = False


def _workflow() -> ui.select:
    names = list(served().folders)
    return ui.select(names, label="Workflow", value=names[0])
