"""Commits a form's edit, with the keys and passwords that were typed into it."""

import os
from collections.abc import Callable, Mapping
from copy import deepcopy
from pathlib import Path
from typing import Any

from hardwon.authoring.edits import draft_of, review
from hardwon.errors import ConflictError, InputError
from hardwon.inbox.proposals import apply_files
from hardwon.layout import SECRETS, SETTINGS
from hardwon.ledger.change import OWNER
from hardwon.ledger.disk import place, read_or_none
from hardwon.ledger.ledger import Ledger
from hardwon.plan.workflow import Plan, Snapshot, Workflow, load

Entry = dict[str, Any]
# By name. None removes one.
Secrets = Mapping[str, str | None]


def save(
    ledger: Ledger, reason: str, edit: Callable[[Workflow, Snapshot], object], secrets: Secrets | None = None
) -> dict[str, Any]:
    """The secrets go to .env, which has no history. If the edit is refused, so are they."""
    path = (ledger.root / SECRETS).resolve()
    with ledger.change(OWNER, reason) as change:
        before, earlier = load(change.root), read_or_none(path)
        edit(before, edited := deepcopy(before.snapshot))
        try:
            # First, since some faults of an address show only once its variables are filled.
            store_secrets(change.root, secrets or {})
            _, told = review(before, edited)
            apply_files(change, draft_of(change.root, before.snapshot, edited).files)
        except BaseException:
            if secrets:
                place(path, earlier)
            raise
    return {"change": change.id, "reason": reason, "warnings": told["warnings"]}


def store_secrets(root: Path, secrets: Secrets) -> None:
    from dotenv import set_key, unset_key

    for name, value in secrets.items():
        if value is not None and not value.isprintable():
            raise InputError(f"{name} cannot hold a line break or another control character.")
        if value is not None and os.environ.get(name, value) != value:
            raise InputError(f"The server was started with its own {name}, which comes before a workflow's.")
    path = (root / SECRETS).resolve()
    for name, value in secrets.items():
        path.touch(mode=0o600)
        if value is None:
            unset_key(path, name)
        else:
            set_key(path, name, value)


def replace_entry(files: Snapshot, setting: str, was: Entry | None, now: Entry | None) -> None:
    """In a list of workflow.json. An entry is known by what the owner saw, since its place may have moved."""
    entries = files.setdefault(SETTINGS, {}).setdefault(setting, [])
    if was is not None and was not in entries:
        raise ConflictError("That was changed or removed since you opened it. Nothing was changed.")
    if now != was and now in entries:
        raise InputError("There is one just like that already.")
    at = len(entries) if was is None else entries.index(was)
    entries[at : at + 1] = [] if now is None else [now]


def usual_plan(workflow: Workflow, group: str | None = None) -> Plan:
    """For the first group that runs, with stand-ins for the variables that are given only for a run."""
    group = group or workflow.groups([])[0]
    return workflow.plan(group, {name: name for name in workflow.open_variables(group)})
