"""A second try at each piece of a skill's answer that has a specific which the notes lack."""

from dataclasses import dataclass
from typing import Any

import yaml

from hardwon.scratchpad.claims import unsupported
from hardwon.scratchpad.topics import terms
from hardwon.scratchpad.writer import PROMPTS, Writer, prompt
from hardwon.text.reading import read_text

_MOST_TRIES = 8


@dataclass
class Mender:
    """What it cannot mend stays as it is, and is marked like any invention."""

    writer: Writer
    notes: list[str]
    tries: int = 0

    def mended(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {name: self.mended(one) for name, one in value.items()}
        if isinstance(value, list):
            return [self.mended(one) for one in value]
        if not isinstance(value, str) or self.tries >= _MOST_TRIES or not (invented := self._invented(value)):
            return value
        self.tries += 1
        shown = yaml.safe_load(read_text(PROMPTS / "examples.yaml"))["mend"]
        examples = [
            (prompt("mend", text=one["text"], invented=one["invented"]), one["answer"]) for one in shown
        ]
        system = prompt("operation", mode="mend", form=None, profile=self.writer.profile)
        text = self.writer.write(system, prompt("mend", text=value, invented=invented), examples=examples)
        is_better = len(text) <= len(value) * 1.5 and terms(text) & terms(value) and not self._invented(text)
        return text if is_better else value

    def _invented(self, text: str) -> list[str]:
        return [one for found in unsupported(text, self.notes) for one in found.specifics]
