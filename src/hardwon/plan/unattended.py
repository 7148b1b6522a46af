"""Reads `schedules` and `notify` entry by entry, so that a fault elsewhere can still be alerted."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hardwon.errors import InputError
from hardwon.layout import SETTINGS
from hardwon.plan.notify import Target
from hardwon.plan.schedules import Schedule
from hardwon.plan.workflow import fingerprint
from hardwon.text.formats import Model, parse
from hardwon.text.reading import read_json

_last_read: dict[Path, dict[str, Any]] = {}


@dataclass
class Unattended:
    """Schedules are by id, and targets by their place in the list. Only `schedules` come due."""

    raw: dict[str, Any]
    schedules: dict[str, Schedule] = field(default_factory=dict)
    paused: dict[str, Schedule] = field(default_factory=dict)
    # Each schedule as the file has it.
    entries: dict[str, dict[str, Any]] = field(default_factory=dict)
    targets: dict[int, Target] = field(default_factory=dict)
    faults: list[str] = field(default_factory=list)

    @classmethod
    def read(cls, root: Path) -> "Unattended":
        """While the file is not JSON, what this process last read of it stands, if there is any."""
        try:
            raw = read_json(root / SETTINGS, SETTINGS) if (root / SETTINGS).exists() else {}
            if not isinstance(raw, dict):
                raise InputError(f"{SETTINGS}: should be an object.")
        except InputError as error:
            if root not in _last_read:
                raise
            return cls.of(_last_read[root], str(error))
        _last_read[root] = raw
        return cls.of(raw)

    @classmethod
    def of(cls, raw: dict[str, Any], *faults: str) -> "Unattended":
        read = cls(raw, faults=list(faults))
        for number, one in read._entries("schedules", Schedule).items():
            wrong = [f"{SETTINGS}, schedules[{number}].{fault}" for fault in one.faults()]
            read.faults += wrong
            if not wrong:
                name = fingerprint([one.line, one.timezone, sorted(one.groups), one.pulse == "only"])[:12]
                name += "-paused" if one.paused else ""
                (read.paused if one.paused else read.schedules).setdefault(name, one)
                read.entries.setdefault(name, raw["schedules"][number])
        read.targets = read._entries("notify", Target)
        return read

    def _entries(self, name: str, model: type[Model]) -> dict[int, Model]:
        listed, found = self.raw.get(name, []), {}
        if not isinstance(listed, list):
            self.faults.append(f"{SETTINGS}, {name}: should be a list of objects.")
            return {}
        for number, raw in enumerate(listed):
            place = f"{SETTINGS}, {name}[{number}]"
            try:
                # The usual error would show the value, which may be a URL.
                if not isinstance(raw, dict) or not isinstance(raw.get("url", ""), str):
                    raise InputError(
                        f'{place}: should be an object, with text in "{next(iter(model.model_fields))}".'
                    )
                found[number] = parse(model, raw, place)
            except InputError as error:
                self.faults += str(error).split("\n")
        return found
