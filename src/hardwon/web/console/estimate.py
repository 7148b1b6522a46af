"""What the next run would take."""

from functools import partial
from typing import Any

from nicegui import run, ui

from hardwon.errors import HardwonError
from hardwon.web import estimating
from hardwon.web.console import parts
from hardwon.workspace import Workspace


class Estimate:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._turn = workspace, 0
        self._box = ui.element().classes("stack estimate")

    async def forget(self) -> None:
        self._box.clear()

    async def show(self, **options: Any) -> None:
        """Of several that overlap, the latest is shown."""
        self._turn = turn = self._turn + 1
        with self._box.clear(), parts.line():
            ui.spinner("dots", size="2em")
            parts.muted("Working out the estimate. It makes no model call.")
        try:
            told = await run.io_bound(partial(estimating.estimate, self._workspace, **options))
        except (HardwonError, OSError) as error:
            told = {"fault": str(error)}
        if told and turn == self._turn and not self._box.is_deleted:
            with self._box.clear():
                _draw(told)


def _draw(told: dict[str, Any]) -> None:
    if "fault" in told:
        parts.notice(told["fault"], "bad")
        return
    counts = {"Items to answer": told["items"], "Model calls": told["model_calls"], "Tokens": told["tokens"]}
    parts.figures(counts | {"Cost": _dollars(told["usd"])})
    if models := dict.fromkeys(step["model"] for step in told["steps"]):
        parts.muted(f"An estimate, with {' and '.join(models)}.")
    for notice in told["notices"]:
        parts.muted(notice)


def _dollars(usd: float | None) -> str:
    if not usd:
        return "unknown" if usd is None else "$0"
    return f"${usd:,.2f}" if usd >= 0.01 else "under $0.01"
