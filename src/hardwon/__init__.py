"""Hardwon runs recurring agent workflows that keep what they learn.

The names here are the whole public API. They load on first use, so that importing costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hardwon.errors import ConflictError, HardwonError, InputError
    from hardwon.no_loss.check import check_no_loss
    from hardwon.search.hit import Hit
    from hardwon.workspace import RunResult, Workspace

__all__ = ["ConflictError", "HardwonError", "Hit", "InputError", "RunResult", "Workspace", "check_no_loss"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'hardwon' has no attribute {name!r}")
    module = (
        "errors" if name.endswith("Error") else "no_loss.check" if name == "check_no_loss" else "workspace"
    )
    return getattr(import_module(f"hardwon.{module}"), name)
