"""The workflow's model, and the keys that the workflow needs. A key is written, and never read back."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hardwon.authoring.setup.saving import Secrets, save
from hardwon.errors import InputError
from hardwon.layout import PLAN, SETTINGS, VARIABLES
from hardwon.ledger.ledger import Ledger
from hardwon.models.names import PROVIDERS, check_name, missing_setting, split_name
from hardwon.plan.servers import secret_names
from hardwon.plan.settings import environment, variables_in_file
from hardwon.plan.workflow import Snapshot, Workflow, load


@dataclass(frozen=True)
class ModelChoice:
    """An empty key or place leaves the one that is set."""

    name: str
    key: str = field(default="", repr=False)
    # The server's address, or a cloud's region or project.
    place: str = ""


def place_variable(provider: str) -> str | None:
    """None for a provider that is always in the same place."""
    if (known := PROVIDERS.get(provider)) is None:
        return None
    if known.place_variables:
        return known.place_variables[0]
    return None if known.needs_key and known.default_url else known.url_variable


def secrets_for(choice: ModelChoice, root: Path | None) -> Secrets:
    """What .env is to get. Raises InputError if the model could not be called even then."""
    provider, model = split_name(choice.name)
    if not model.strip():
        raise InputError("Name the model, as its provider does.")
    check_name(choice.name)
    if provider not in PROVIDERS:
        return {}
    known, environ, where = PROVIDERS[provider], environment(root), place_variable(provider)
    secrets: dict[str, str | None] = {}
    if where and (place := choice.place.strip()) and place != environ.get(where):
        secrets[where] = place
        if where == known.url_variable and where in environ:
            # One server's key is not sent to another.
            secrets |= {name: None for name in known.key_variables if name in variables_in_file(root)}
    if choice.key.strip():
        secrets[known.key_variables[0]] = choice.key.strip()
    after = {name: value or "" for name, value in (environ | secrets).items()}
    if known.needs_key and not known.key(after):
        raise InputError("This model needs a key. Paste the one that its provider gave you.")
    if lacking := missing_setting(choice.name, after):
        raise InputError(lacking)
    return secrets


def set_model(ledger: Ledger, choice: ModelChoice) -> dict[str, Any]:
    def edit(_: Workflow, files: Snapshot) -> None:
        files.setdefault(SETTINGS, {})["model"] = choice.name

    return save(ledger, f"Set the model to {choice.name}", edit, secrets_for(choice, ledger.root))


def keys_of(workflow: Workflow) -> dict[str, bool]:
    """The secrets that the workflow names, and whether each is set."""
    files = [workflow.snapshot.get(SETTINGS, {}), workflow.snapshot.get(VARIABLES, {})]
    sources = [step.get("for_each") for step in workflow.snapshot[PLAN]["steps"]]
    names = secret_names(json.dumps([files, sources]))
    for config in workflow.raw_configs.values():
        names.update(filter(str.isidentifier, config.get("agent_configs", {}).get("secrets", ())))
    environ = environment(workflow.root)
    return {name: bool(environ.get(name)) for name in sorted(names)}


def set_keys(ledger: Ledger, values: Mapping[str, str]) -> dict[str, Any]:
    if unknown := values.keys() - keys_of(load(ledger.root)).keys():
        raise InputError(f"The workflow has no use for {min(unknown):.100}.")
    return save(ledger, "Set keys", lambda *_: None, {name: one.strip() for name, one in values.items()})
