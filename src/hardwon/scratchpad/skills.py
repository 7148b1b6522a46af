"""Skills turn a snapshot of the pad into an artifact. Each is a folder, built in or in the data folder."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hardwon.errors import InputError
from hardwon.progress import say
from hardwon.scratchpad.settings import Settings
from hardwon.text.formats import Strict, parse
from hardwon.text.front_matter import split
from hardwon.text.json_schema import Schema, text_of
from hardwon.text.reading import read_json, read_text

_BUILT_IN = Path(__file__).with_name("skills")


class Example(Strict):
    notes: str
    answer: Any


@dataclass(frozen=True)
class Skill:
    id: str
    name: str
    description: str
    # Other words that ask for it.
    aliases: tuple[str, ...]
    prompt: str
    schema: dict[str, Any]
    craft: str
    # For the embedded model, which fills a form with placeholders unless it has seen one filled.
    example: Example | None

    def named_at(self, message: str) -> tuple[int, int] | None:
        """Where the message first names it, at the greatest length."""
        names = sorted((self.id, self.name, *self.aliases), key=len, reverse=True)
        either = "|".join(r"[\s_-]+".join(map(re.escape, re.split(r"[\s_-]+", one))) for one in names)
        found = re.search(rf"(?<!\w)(?:{either})s?(?!\w)", message, re.IGNORECASE)
        return found.span() if found else None

    @property
    def headings(self) -> set[str]:
        """The ones that its schema gives, without case."""
        return {one.casefold() for one in _labels(self.schema)}

    def as_markdown(self, answer: Any) -> str:
        return "\n\n".join(_paragraphs(answer, self.schema, "#"))


def available(settings: Settings) -> dict[str, Skill]:
    """The user's take the place of built-in ones of the same name. A broken one is reported and left out."""
    folders = {
        one.name: one
        for top in (_BUILT_IN, settings.folder / "skills")
        for one in sorted(top.glob("[!._]*/"))
    }
    allowed, found = settings.guardrails.supported_skills, {}
    for name, folder in folders.items():
        try:
            if allowed is None or name in allowed:
                found[name] = _load(folder)
        except InputError as error:
            say(f'The skill "{name}" is left out: {error}')
    return found


def _load(folder: Path) -> Skill:
    header, prompt = split(read_text(folder / "prompt.md"), str(folder / "prompt.md"))
    schema, craft = read_json(folder / "schema.json"), folder / "craft.md"
    if faults := Schema(schema).faults() if isinstance(schema, dict) else ["it should be an object."]:
        raise InputError(f"{folder / 'schema.json'}: {faults[0]}")
    example = folder / "example.json"
    aliases = header.get("aliases") or []
    return Skill(
        folder.name,
        str(header.get("name") or folder.name.replace("_", " ").capitalize()),
        str(header.get("description", "")),
        tuple(
            filter(
                None, map(str.strip, aliases.split(",") if isinstance(aliases, str) else map(str, aliases))
            )
        ),
        prompt.strip(),
        schema,
        read_text(craft).strip() if craft.exists() else "",
        parse(Example, read_json(example), str(example)) if example.exists() else None,
    )


def _labels(schema: Any) -> list[str]:
    if not isinstance(schema, dict):
        return []
    fields = schema.get("properties", {})
    own = [_label(name, inner) for name, inner in fields.items()]
    return own + [label for inner in (*fields.values(), schema.get("items")) for label in _labels(inner)]


def _label(name: str, schema: Any) -> str:
    usual = name.replace("_", " ").capitalize()
    return str(schema.get("title", usual)) if isinstance(schema, dict) else usual


def _paragraphs(value: Any, schema: Any, marks: str) -> list[str]:
    """A field called "title" is a heading. Any other stands under its schema's title, if not empty."""
    schema = schema if isinstance(schema, dict) else {}
    if isinstance(value, list) and not any(isinstance(one, dict) for one in value):
        items = [text for one in value if (text := " ".join(text_of(one).split()))]
        return ["\n".join(f"- {item}" for item in items)] if items else []
    if isinstance(value, list):
        return [part for one in value for part in _paragraphs(one, schema.get("items"), f"{marks}#")]
    if not isinstance(value, dict):
        return [text] if value is not None and (text := text_of(value).strip()) else []
    found = []
    for name, inner in value.items():
        own = schema.get("properties", {}).get(name)
        label = _label(name, own)
        if name == "title" and isinstance(inner, str):
            if inner.strip():
                found.append(f"{marks} {' '.join(inner.split())}")
        elif parts := _paragraphs(inner, own, f"{marks}#" if label else marks):
            found += [f"{marks}# {label}", *parts] if label else parts
    return found
