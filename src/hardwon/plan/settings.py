"""workflow.json, and the environment that a workspace's .env adds to."""

import io
import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, field_validator

from hardwon import secrecy
from hardwon.layout import SECRETS, SETTINGS
from hardwon.ledger.ledger import Ledger
from hardwon.ledger.stand_ins import stood_in
from hardwon.models.names import PROVIDERS
from hardwon.models.stated import NOTHING_STATED, Stated, StatedModels
from hardwon.plan.notify import Target
from hardwon.plan.schedules import Schedule
from hardwon.plan.servers import Server, ServerName, secret_names
from hardwon.plan.write_back import WriteBack
from hardwon.text.formats import Strict, Text
from hardwon.text.reading import read_text


class Limits(Strict):
    turns: int = Field(default=30, ge=1)
    seconds: float = Field(default=900, gt=0, le=10**7)
    tokens: int = Field(default=2_000_000, ge=0)
    usd: float = Field(default=5, ge=0)
    usd_per_day: float = Field(default=20, ge=0)
    calls_per_minute: int | None = Field(default=None, ge=1, le=10**6)
    gate_rows: int = Field(default=100, ge=10, le=10**5)
    memory_mb: int = Field(default=8192, ge=1)
    processes: int = Field(default=1024, ge=1)
    disk_mb: int = Field(default=10_240, ge=1)


class StepLimits(Strict):
    """Turns and seconds take the place of the workflow's. Tokens and money cap the step within a run."""

    turns: int | None = Field(default=None, ge=1)
    seconds: float | None = Field(default=None, gt=0, le=10**7)
    tokens: int | None = Field(default=None, ge=0)
    usd: float | None = Field(default=None, ge=0)


class PulseLimits(Strict):
    """Tokens and money are for a whole pass, its test runs included. Seconds are for each model call."""

    tokens: int = Field(default=500_000, ge=0)
    usd: float = Field(default=1, ge=0)
    seconds: float = Field(default=600, gt=0, le=10**7)


class PulseSettings(Strict):
    model: Text | None = None
    limits: PulseLimits = PulseLimits()


class RegistrySettings(Strict):
    path: Text


class BrainSettings(Strict):
    path: Text
    access: Literal["off", "read", "write"] = "read"


class Settings(Strict):
    name: str = ""
    model: Text | None = None
    models: StatedModels = {}
    use_knowledgebase: bool = True
    python: Text | None = None
    sandbox: Literal["on", "off"] = "on"
    limits: Limits = Limits()
    pulse: PulseSettings = PulseSettings()
    mcp_servers: dict[ServerName, Server] = {}
    schedules: list[Schedule] = []
    notify: list[Target] = []
    write_back: list[WriteBack] = []
    registry: RegistrySettings | None = None
    brain: BrainSettings | None = None

    def stated(self, model: str) -> Stated:
        return self.models.get(model, NOTHING_STATED)

    @field_validator("notify", mode="before")
    @classmethod
    def _quotes_no_url(cls, raw: object) -> object:
        """The usual error would show the value."""
        if not isinstance(raw, list) or not all(
            isinstance(one, dict) and isinstance(one.get("url", ""), str) for one in raw
        ):
            raise ValueError('should be a list such as [{"url": "${ALERT_URL}"}].')
        return raw


def environment(root: Path | None) -> dict[str, str]:
    """The process's variables, and beneath them those in the workspace's .env."""
    return variables_in_file(root) | dict(os.environ)


def variables_in_file(root: Path | None) -> dict[str, str]:
    if not root or not (root / SECRETS).is_file():
        return {}
    from dotenv import dotenv_values

    in_file = dotenv_values(stream=io.StringIO(read_text(root / SECRETS, SECRETS)), interpolate=False)
    return {name: value for name, value in in_file.items() if value is not None}


def hide_settings(settings: Settings | dict[str, Any], environ: Mapping[str, str]) -> None:
    """Keeps the models' keys, and the variables that the settings name, out of what this process records."""
    names = {
        name
        for provider in PROVIDERS.values()
        for name in (*provider.key_variables, *provider.secret_variables)
    }
    text = json.dumps(settings) if isinstance(settings, dict) else settings.model_dump_json()
    names |= {"HARDWON_DATABASE_URL", "HARDWON_TOKEN", "HARDWON_SESSION_SECRET", "GOOGLE_CLIENT_SECRET"}
    names |= {"LANGFUSE_SECRET_KEY", *secret_names(text)}
    # A path, a port, a header's plain word or a placeholder such as "none" is common in ordinary text.
    values = {name: environ.get(name, "") for name in names}
    written_out = stood_in(SETTINGS, text.encode())[1]
    values |= {name: one for name, one in written_out.items() if re.search(r"\d.*\D|\D.*\d|.{24}", one)}
    secrecy.hide({name: one for name, one in values.items() if len(one) >= 8 and not os.path.exists(one)})


def open_ledger(root: Path) -> Ledger:
    return Ledger(root, environment(root).get("HARDWON_DATABASE_URL") or None)
