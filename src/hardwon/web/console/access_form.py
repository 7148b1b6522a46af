"""The form for a step's access. It saves only what she has changed, so another tab's changes stay."""

from functools import partial
from typing import Any

from nicegui import ui

from hardwon.authoring.step_settings import StepSettings
from hardwon.web.console import parts
from hardwon.web.console.drafts import Draft
from hardwon.web.console.frame import act
from hardwon.web.console.wording import METHODS, MODES, SETTINGS

_TEXTS = ("knowledgebase_contribution", "learning_objective")
# In their order, each with the access that must write for it to matter.
_FIELDS = {
    "db_access": None,
    "knowledgebase_access": None,
    "knowledgebase_contribution": "knowledgebase_access",
    "knowledgebase_write_method": "knowledgebase_access",
    "learnings_access": None,
    "learning_objective": "learnings_access",
    "registry_access": None,
}


class AccessForm:
    def __init__(self, settings: StepSettings, saved: dict[str, Any], uses_notes: bool) -> None:
        self._settings, self._step = settings, saved["id"]
        # What she has seen as saved, and what the form has now.
        self._seen = {name: saved["config"][name] for name in _FIELDS}
        self._values = dict(self._seen)
        self._draft = Draft(f"access of {self._step}")
        self._texts = {name: Draft(f"{name} of {self._step}") for name in _TEXTS}
        for name in _FIELDS:
            self._field(name)
            if name == "knowledgebase_access" and not uses_notes:
                parts.muted("Notes are switched off for the whole workflow.")
        self._clash = ui.element().classes("stack")
        with parts.line() as buttons:
            parts.button("Save", self._save)
            parts.quiet_button("Discard", self._discard)
            parts.muted("Not saved yet.")
        buttons.bind_visibility_from(self._values, "db_access", lambda _: bool(self.changed()))
        self._is_restored = False
        ui.timer(0, self._restore, once=True)

    def changed(self) -> dict[str, Any]:
        return {name: value for name, value in self._values.items() if value != self._seen[name]}

    def state(self) -> object:
        """It differs whenever the form does, or what is saved."""
        return dict(self._values), dict(self._seen)

    def _field(self, name: str) -> None:
        field: ui.textarea | ui.select
        if name in _TEXTS:
            field = self._texts[name].keep(ui.textarea(SETTINGS[name]).props("autogrow"))
        else:
            field = ui.select(MODES if name.endswith("_access") else METHODS, label=SETTINGS[name])
        field.bind_value(self._values, name).on_value_change(self._remember)
        if access := _FIELDS[name]:
            field.bind_visibility_from(self._values, access, lambda mode: "write" in mode)

    def _remember(self) -> None:
        if self._is_restored:
            self._draft.remember({name: [self._seen[name], value] for name, value in self.changed().items()})

    async def _restore(self) -> None:
        """A text's own draft is the later one: it is kept while the server is away too."""
        kept = await self._draft.recall() or {}
        self._values |= {name: value for name, (_, value) in kept.items()}
        for name, draft in self._texts.items():
            if (typed := await draft.recall()) is not None:
                self._values[name] = typed
        self._seen |= {name: seen for name, (seen, _) in kept.items() if name in self.changed()}
        self._is_restored = True

    async def _save(self, over: dict[str, Any] | None = None) -> None:
        """`over` are the values of another's that she has chosen to replace."""
        if not (now := await act(partial(self._settings.view, self._step))):
            return
        seen, stored = self._seen | (over or {}), now["config"]
        mine = {name: value for name, value in self.changed().items() if value != stored[name]}
        if theirs := {name: stored[name] for name in mine if stored[name] != seen[name]}:
            self._offer_choice(theirs)
            return
        if mine:
            saving = partial(self._settings.save, self._step, mine, version=now["version"])
            if await act(saving, "Saved.") is None:
                return
        saved = stored | mine
        self._start_from(
            saved, {name: typed for name, typed in self.changed().items() if typed != saved[name]}
        )

    def _offer_choice(self, theirs: dict[str, Any]) -> None:
        def keep_theirs() -> None:
            self._start_from(
                self._seen | theirs, {n: v for n, v in self.changed().items() if n not in theirs}
            )

        said = (
            f'{SETTINGS[name]}: "{(MODES | METHODS).get(value, value)}"' for name, value in theirs.items()
        )
        with self._clash.clear():
            parts.notice(
                "\n".join(["Not saved: someone has changed the same since you began.", *said]), "bad"
            )
            with parts.line():
                parts.quiet_button("Save mine over theirs", partial(self._save, theirs))
                parts.quiet_button("Keep theirs", keep_theirs)

    async def _discard(self) -> None:
        if now := await act(partial(self._settings.view, self._step)):
            self._start_from(now["config"], {})

    def _start_from(self, config: dict[str, Any], unsaved: dict[str, Any]) -> None:
        self._seen = {name: config[name] for name in _FIELDS}
        self._values.update(self._seen | unsaved)
        for name in self._texts.keys() - unsaved.keys():
            self._texts[name].forget()
        self._remember()
        self._clash.clear()
