"""What was typed and not yet saved. The browser keeps it, across redraws, pages and the server's restarts."""

import json
from typing import Any, TypeVar

from nicegui import ui

Field = TypeVar("Field", bound=ui.input)


class Draft:
    """One draft, by a name that is its own within the workspace, or within the pages that have none.

        draft = Draft("builder message")
        field = draft.keep(ui.textarea())
        ...
        draft.forget()  # once it is saved, sent or given up

    A value that is no field's text is kept with `remember`, and read with `recall`.
    """

    def __init__(self, name: str) -> None:
        self._client = ui.context.client
        request = self._client.request
        self.name = json.dumps([request.user.email, request.path_params.get("workspace"), name])

    def keep(self, field: Field) -> Field:
        """The field gets its text back whenever it is drawn, and after a redraw its cursor too."""
        field.ignores_events_when_hidden = False
        field.props["data-draft"] = self.name
        return field

    def forget(self) -> None:
        self._call("forget")

    def remember(self, value: Any) -> None:
        self._call("remember", value)

    async def recall(self) -> Any:
        """None if there is none. It asks the browser, so call it from a handler or a timer."""
        return await self._call("recall")

    def _call(self, function: str, *arguments: Any) -> Any:
        code = f"drafts.{function}(...{json.dumps([self.name, *arguments])})"
        return self._client.run_javascript(code, timeout=60)
