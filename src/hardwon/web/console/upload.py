"""Takes one file from the browser, or says in the page why not. Nothing else in the form is touched."""

import inspect
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from fastapi import HTTPException, Request
from nicegui import Client, app, ui

from hardwon.errors import HardwonError
from hardwon.tables.row_files import ROW_SUFFIXES
from hardwon.web.access import MOST_BODY_BYTES
from hardwon.web.console import parts

_MEGABYTES = MOST_BODY_BYTES >> 20
_LIKE_A_PATH = re.compile(r"[/\\\x00-\x1f]|^[A-Za-z]:|^\.\.")
# What the browser finds out by itself.
_REFUSALS = {
    "several": "Give one file at a time.",
    "large": f'"{{}}" is larger than {_MEGABYTES} MB. Split it, and upload the parts one by one.',
    "lost": '"{}" did not reach the server. Choose it again.',
}


@dataclass(frozen=True)
class File:
    name: str
    content: bytes


class Upload(ui.element, component="upload.js"):
    """`take` is given each acceptable File, and may be async. A HardwonError from it is shown as a refusal.

    The file is a request's whole body, so the guard's limit on bodies is the server's limit on files.
    """

    def __init__(
        self,
        take: Callable[[File], object],
        label: str = "Choose a file, or drop it here",
        suffixes: Sequence[str] = ROW_SUFFIXES,
    ) -> None:
        super().__init__()
        self._take, self._suffixes = take, suffixes
        self._fault = parts.notice("", "bad")
        self.props.update(
            address=f"/upload/{self.client.id}/{self.id}",
            label=label,
            hint=f"{', '.join(suffixes)}, up to {_MEGABYTES} MB",
            accept=",".join(suffixes),
            most=MOST_BODY_BYTES,
        )
        self.on("refused", self._refuse)

    async def receive(self, file: File) -> None:
        self._fault.text = refusal(file, self._suffixes)
        if self._fault.text:
            return
        try:
            with self.parent_slot or self.client:
                if inspect.isawaitable(taken := self._take(file)):
                    await taken
        except (HardwonError, OSError) as error:
            self._fault.text = str(error)
        else:
            self.props["hint"] = file.name

    def _refuse(self, event: Any) -> None:
        kind, name = event.args
        self._fault.text = _REFUSALS[kind].format(name)


def refusal(file: File, suffixes: Sequence[str]) -> str:
    """Why the file is not taken, or nothing."""
    name = f'"{file.name:.200}"'
    if _LIKE_A_PATH.search(file.name):
        return f"{name} is named like a path. Give it a plain name, and choose it again."
    if not file.name.lower().endswith(tuple(suffixes)):
        return f"{name} is not a kind of file that is read here. Choose one of {', '.join(suffixes)}."
    return "" if file.content else f"{name} is empty."


@app.post("/upload/{client_id}/{element_id}", include_in_schema=False)
async def _receive(client_id: str, element_id: int, name: str, request: Request) -> None:
    client = Client.instances.get(client_id)
    upload = client.elements.get(element_id) if client else None
    if not isinstance(upload, Upload):
        raise HTTPException(404, "That page is no longer open.")
    await upload.receive(File(name, await request.body()))
