"""Hardwon runs recurring agent workflows that keep what they learn.

The names here are the whole public API. They load on first use, so that importing costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hardwon.authoring.from_sheet import init_from_sheet, preview_sheet
    from hardwon.errors import ConflictError, HardwonError, InputError, WaitingError
    from hardwon.no_loss.check import check_no_loss
    from hardwon.scratchpad.conversation import astream_conversation, run_conversation
    from hardwon.search.hit import Hit
    from hardwon.workspace import RunResult, Workspace

__all__ = [
    "ConflictError",
    "HardwonError",
    "Hit",
    "InputError",
    "RunResult",
    "WaitingError",
    "Workspace",
    "astream_conversation",
    "check_no_loss",
    "init_from_sheet",
    "preview_sheet",
    "run_conversation",
]
_HOMES = {
    "Error": "errors",
    "_no_loss": "no_loss.check",
    "_conversation": "scratchpad.conversation",
    "_sheet": "authoring.from_sheet",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'hardwon' has no attribute {name!r}")
    module = next((home for ending, home in _HOMES.items() if name.endswith(ending)), "workspace")
    return getattr(import_module(f"hardwon.{module}"), name)
