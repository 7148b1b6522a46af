"""Where a workflow's registry and Brain are."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hardwon.errors import InputError
from hardwon.layout import AUTHORED, PLAN, SETTINGS, STATE_FOLDER, STORES
from hardwon.memory import brain
from hardwon.memory.registry.registry import LOCAL
from hardwon.plan.settings import Settings
from hardwon.plan.variables import expand, names_in
from hardwon.text.json_schema import text_of

REGISTRY_PREFIX = "registry:"


@dataclass(frozen=True)
class Places:
    """`brain` is None while its access is off."""

    root: Path
    registry: Path
    brain: Path | None = None
    writes_brain: bool = False

    @classmethod
    def of(cls, root: Path, settings: Settings, values: Mapping[str, Any]) -> "Places":
        registry = (
            _folder(root, "registry", settings.registry.path, values) if settings.registry else root / LOCAL
        )
        if not settings.brain or settings.brain.access == "off":
            return cls(root, registry)
        return cls(
            root,
            registry,
            _folder(root, "brain", settings.brain.path, values),
            settings.brain.access == "write",
        )

    @property
    def shared(self) -> dict[str, Path]:
        """The folders that have a ledger of their own, by the prefix that names a file in each."""
        named = {brain.PREFIX: self.brain, REGISTRY_PREFIX: self.registry}
        return {prefix: folder for prefix, folder in named.items() if folder and folder != self.root / LOCAL}

    def file(self, name: str) -> Path:
        """A path of the workspace, or of a shared folder after its prefix."""
        if brain.is_reference(name):
            if not self.brain:
                raise InputError(f'this workflow has no access to Brain. See "brain" in {SETTINGS}')
            return self.brain / brain.path_of(self.brain, name)
        if name.startswith(REGISTRY_PREFIX):
            return self.registry / Path(name.removeprefix(REGISTRY_PREFIX)).name
        return self.root / name


def _folder(root: Path, setting: str, text: str, values: Mapping[str, Any]) -> Path:
    for name in {*names_in(text)} - values.keys():
        raise InputError(f"{SETTINGS}, {setting}.path: the variable {{{{{name}}}}} has no value.")
    named = text_of(expand(text, values))
    if not named.isprintable():
        raise InputError(f"{SETTINGS}, {setting}.path cannot hold control characters.")
    folder = (root / os.path.expanduser(named)).resolve()
    if (setting, folder) == ("registry", root / LOCAL):
        return folder
    # A second ledger over the same files would not hold the first one's lock.
    for above in (folder, *folder.parents):
        is_own = (above.parent / PLAN).exists() and above.name in (*STORES, *AUTHORED, "runs", STATE_FOLDER)
        if is_own or (setting == "brain" and root.is_relative_to(folder)) or (folder / PLAN).exists():
            raise InputError(
                f'{SETTINGS}, {setting}.path: "{named}" holds a workspace, or lies in its stores.'
                " Give it a folder of its own."
            )
    return folder
