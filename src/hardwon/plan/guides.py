"""The files that a step names under "## Inputs" and "## Guides", which it is sure to be given."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from urllib.parse import unquote

from hardwon.errors import InputError
from hardwon.layout import CONTRACT
from hardwon.memory import brain
from hardwon.plan.steps import Step
from hardwon.plan.variables import expand, names_in
from hardwon.plan.workflow import Plan
from hardwon.text.json_schema import text_of
from hardwon.text.markdown import blocks, plain_title, section

_ROOT = r"(?:(?:learnings|knowledgebase|code/shared|soul)[/\\]|db[/\\]README\.md)"
_START = re.compile(
    rf"(?<![A-Za-z0-9/.\\])(?<![A-Za-z0-9][-_])(?<!brain:)(?:\.\.?/)*/?({_ROOT}|brain:(?=\S))"
)
_CLOSERS = {"`": "`", "<": ">", '"': '"', "'": "'", "\u201c": "\u201d", "[": "]"}
_EXTENSION = re.compile(r"[^\s.]\.[A-Za-z]\w{0,7}(?<!_)(?![^\W_]|\.\w|/)")
_TRAILING = ".,;:!?)]*_"
_LONGEST_PATH = 300


@dataclass(frozen=True)
class Guide:
    """A file or folder. One with a `refusal` is not granted."""

    path: str
    file: Path
    refusal: str | None = None
    # The files at or under it that a trial of an edit has in its snapshot, and not yet on disk.
    drafts: dict[str, str] = field(default_factory=dict)


def guides_of(plan: Plan, step: Step) -> list[Guide]:
    """In the order named. They are found before variables are replaced, so a value cannot name one."""
    root, found = plan.workflow.root, {}
    for readings in _named(str(plan.workflow.raw_steps[step.id].get("description", ""))):
        # "notes/..." is a placeholder, not a way up to the folder above.
        readings = [one for one in readings if not re.search(r"/\.+$", one)]
        if not readings:
            continue
        if brain.is_reference(readings[0]):
            guide = _in_brain(plan, readings)
            found[guide.path] = guide
            found |= {more.path: more for more in _continued(plan, guide) if more.path not in found}
            continue
        paths = [posixpath.normpath(expand(reading, plan.values)) for reading in readings]
        path = next((one for one in paths[:-1] if _exists(root, one)), paths[-1])
        values = [text_of(plan.values[name]) for name in names_in(readings[paths.index(path)])]
        drafts = {
            name: text for name, text in plan.workflow.snapshot.items() if f"{name}/".startswith(f"{path}/")
        }
        refusal = _refusal(plan, path, values)
        found[path] = Guide(path, root / path, refusal, {} if refusal else drafts)
    return list(found.values())


def _in_brain(plan: Plan, readings: list[str]) -> Guide:
    """A note, or a folder of them. It has no extension to end it, so the last reading is its first word."""
    for reading in (*readings, readings[-1].split()[0].rstrip(_TRAILING)):
        name = expand(reading, plan.values).removesuffix(".md").rstrip("/")
        try:
            if not all(_is_plain(text_of(plan.values[variable])) for variable in names_in(reading)):
                raise InputError("a variable in a guide's path must be a plain name")
            if not brain.is_reference(name):
                raise InputError("it names no note in Brain")
            file = plan.places.file(name)
            if (root := plan.places.brain) and (reading.endswith("/") or not file.exists()):
                folder = root / brain.folder_of(root, name)
                file = folder if folder.is_dir() else file
        except InputError as error:
            guide = Guide(name, plan.workflow.root, str(error).rstrip("."))
            continue
        if (guide := Guide(name, file)).file.exists():
            break
    return guide


def _continued(plan: Plan, guide: Guide) -> list[Guide]:
    """Curation may have moved some of a note's facts, and whoever names the note still gets them."""
    if guide.refusal or not (root := plan.places.brain) or not guide.file.is_file():
        return []
    paths = brain.continuations(root, guide.file.relative_to(root).as_posix())
    return [Guide(brain.reference(path), root / path) for path in paths]


def _is_plain(value: str) -> bool:
    return "/" not in value and bool(value.strip(". "))


def _refusal(plan: Plan, path: str, values: list[str]) -> str | None:
    full = plan.workflow.root / path
    if not all(map(_is_plain, values)):
        return "a variable in a guide's path must be a plain name"
    if (
        not re.match(_ROOT, f"{path}/")
        or (path.startswith("db/") and path != CONTRACT)
        or not path.isprintable()
    ):
        return "it lies outside the folders that guides come from"
    if path.startswith("knowledgebase") and not plan.workflow.settings.use_knowledgebase:
        return "use_knowledgebase is false"
    if len(path.encode()) > 250:
        return "its path is too long"
    return "it is a link" if full.resolve() != full else None


def _exists(root: Path, path: str) -> bool:
    return path.isprintable() and len(path.encode()) <= 250 and (root / path).exists()


@lru_cache(maxsize=256)
def _named(description: str) -> list[list[str]]:
    """For each path, the ways to read it: the first that exists is meant, or else the last."""
    description = description.replace("\r\n", "\n")
    if not _START.search(description):
        return []
    found: list[list[str]] = []
    for title in dict.fromkeys(
        plain_title(block.headings[-1]) for block in blocks(description) if block.level
    ):
        text = section(description, title) if title in ("inputs", "guides") else None
        for line in re.sub(r"(?s)<!--.*?(?:-->|\Z)", "", text or "").split("\n"):
            found += _in_line(line)
    return found


def _in_line(line: str) -> Iterator[list[str]]:
    starts = list(_START.finditer(line))
    for start, stop in zip(starts, [*(later.start() for later in starts[1:]), len(line)], strict=False):
        before, rest = (
            line[max(0, start.start() - 2) : start.start()],
            line[start.start(1) : stop][:_LONGEST_PATH],
        )
        rest = re.sub(r"\\(?=[_ ()*])", "", rest).replace("\\", "/")
        closer = _CLOSERS.get(before[-1:], "\n")
        if before == "](":
            rest = unquote(rest)
        elif closer in rest:
            # Quoted text may be a path and no more, or a command that begins with one.
            rest = rest[: rest.index(closer)]
            *readings, guess = _readings(rest)
            readings = [one for one in readings if not one.endswith("/")]
            yield [rest.strip(), *readings, rest.strip() if guess.endswith("/") else guess]
            continue
        yield _readings(rest)


def _readings(rest: str) -> list[str]:
    """Bare text does not show where a path with spaces ends, so each word's end is tried, longest first."""
    ends = [end.start() for end in re.finditer(r"(?<=\S)(?:[\s,;:!?)\]*`|#\"']|[._](?!\w)|$)", rest)]
    first_word = re.match(r"(?:\{\{[^}]*\}\}|[^\s,;`|#\"')\]])+", rest)
    guess = first_word[0] if first_word else rest
    guess = guess if guess.endswith("...") else guess.rstrip(_TRAILING)
    extension = _EXTENSION.search(rest)
    if extension and not guess.endswith("/"):
        guess = rest[: extension.end()]
    # A folder on the way to a file is not what was named.
    return [
        *(rest[:end] for end in reversed(ends) if end >= len(guess) or not rest[:end].endswith("/")),
        guess,
    ]
