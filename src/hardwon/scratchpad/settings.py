"""The Scratchpad's settings: `guardrails.json` in the data folder, and the environment."""

import os
from dataclasses import dataclass
from pathlib import Path

from pydantic import Field

from hardwon.errors import InputError
from hardwon.machine import data_folder
from hardwon.models.names import DEFAULT_MODEL, check_name
from hardwon.models.profiles import Profile, profile_of
from hardwon.models.stated import NOTHING_STATED, Stated, StatedModels
from hardwon.text.formats import Strict, Text, parse
from hardwon.text.reading import read_json

LONGEST_MESSAGE, LONGEST_PAD, LONGEST_ID = 20_000, 200_000, 200
MOST_TABS, MOST_QUESTIONS, MOST_MEMORIES = 100, 500, 100


class Guardrails(Strict):
    disallowed_phrases: list[Text] = []
    supported_skills: list[Text] | None = None
    max_scratchpad_versions: int = Field(default=50, ge=1, le=1000)
    usd_per_day: float = Field(default=5, ge=0)
    models: StatedModels = {}


@dataclass(frozen=True)
class Settings:
    folder: Path
    database: Path
    model: str
    guardrails: Guardrails
    interpret_temperature: float
    history_window: int
    summarize_after: int

    @classmethod
    def read(cls, model: str | None = None, folder: Path | None = None) -> "Settings":
        """With a `folder`, the store is in it, whatever HARDWON_DB_PATH says."""
        named = None if folder else os.environ.get("HARDWON_DB_PATH")
        folder, routed = folder or data_folder(), os.environ.get("OPENROUTER_MODEL")
        model = (
            model or os.environ.get("HARDWON_MODEL") or (f"openrouter:{routed}" if routed else DEFAULT_MODEL)
        )
        check_name(model)
        path = folder / "guardrails.json"
        return cls(
            folder,
            Path(named).expanduser().absolute() if named else folder / "scratchpad.sqlite",
            model,
            parse(Guardrails, read_json(path) if path.exists() else {}, str(path)),
            _number("HARDWON_INTERPRET_TEMPERATURE", 0, 2),
            int(_number("HARDWON_HISTORY_WINDOW", 8, 1000)),
            int(_number("HARDWON_SUMMARIZE_AFTER", 20, 1000)),
        )

    @property
    def stated(self) -> Stated:
        return self.guardrails.models.get(self.model, NOTHING_STATED)

    @property
    def profile(self) -> Profile:
        return profile_of(self.model)


def _number(variable: str, default: float, most: float) -> float:
    text = os.environ.get(variable, "").strip() or str(default)
    if not text.replace(".", "", 1).isdecimal() or float(text) > most:
        raise InputError(f'{variable} should be a number from 0 to {most}, not "{text:.40}".')
    return float(text)
