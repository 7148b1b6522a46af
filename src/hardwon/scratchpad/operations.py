"""What each mode does. An operation gives a new pad or an artifact, and stores nothing."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from hardwon.errors import InputError
from hardwon.scratchpad import grounding, guardrails
from hardwon.scratchpad.claims import unsupported
from hardwon.scratchpad.guardrails import MORE_PLEASE
from hardwon.scratchpad.interpret import TurnPlan
from hardwon.scratchpad.pad import ASSUMPTION, MARKER, Pad
from hardwon.scratchpad.skills import Skill
from hardwon.scratchpad.targets import target
from hardwon.scratchpad.voice import UnfitError, Voice, prompt

_FEWEST_ANGLES, _MOST_ANGLES, _MOST_FIXES = 3, 5, 5
_TEXT = {"type": "string", "maxLength": 300}
_NO_SUCH_PART = "The pad has no such part. Which part do you mean?"


@dataclass(frozen=True)
class Task:
    """`given` is all that the user has written. `draft` and `saying` are told text as it comes."""

    voice: Voice
    plan: TurnPlan
    message: str
    pad: Pad
    context: str
    given: list[str]
    skills: dict[str, Skill]
    draft: Callable[[Pad], None] | None = None
    saying: Callable[[str], None] | None = None

    @property
    def phrases(self) -> list[str]:
        return self.voice.settings.guardrails.disallowed_phrases


@dataclass(frozen=True)
class Outcome:
    reply: str
    pad: Pad | None = None
    artifact: dict[str, Any] | None = None
    # The question and options of a `request_choice` call.
    choice: dict[str, Any] = field(default_factory=dict)


def jot(task: Task) -> Outcome:
    if not task.plan.note:
        return Outcome("What should I jot down?")
    return Outcome("Jotted down.", _with_note(task.pad, task.plan.note))


def expand(task: Task) -> Outcome:
    """The fuller text goes after the note, which stays in the user's words."""
    pad, note = task.pad, task.plan.note
    if note and note not in pad.body:
        pad = _with_note(pad, note)
    start = pad.body.rfind(note)
    if not (span := (start, start + len(note)) if note else target(pad, task.message, task.plan.passages)):
        return Outcome(_NO_SUCH_PART if pad.body.strip() else MORE_PLEASE)
    end = next((stop for _, stop in pad.passages() if stop >= span[1]), len(pad.body))

    def placed(text: str) -> Pad:
        return replace(pad, body=f"{pad.body[:end]}\n\n{text}{pad.body[end:]}")

    text = _written(task, "expand", pad, pad.body[span[0] : span[1]], placed)
    if not _has_words(text) or _plain(text) in _plain(pad.body):
        # A note that came with the request is the user's, and is kept all the same.
        return Outcome(MORE_PLEASE, pad)
    return Outcome("I expanded it, under your note.", placed(text))


def tighten(task: Task) -> Outcome:
    pad = task.pad
    if not (span := target(pad, task.message, task.plan.passages)):
        return Outcome(_NO_SUCH_PART if pad.body.strip() else MORE_PLEASE)
    bullet = re.match(r"\s*(?:[-*+]|\d+[.)]) ", pad.body[span[0] : span[1]])
    start, end = span[0] + (bullet.end() if bullet else 0), span[1]
    before, old, after = pad.body[:start], pad.body[start:end], pad.body[end:]

    def placed(text: str) -> Pad:
        return replace(pad, body=before + text + after)

    text = _written(task, "tighten", pad, old, placed).removeprefix("- ")
    # A model may send back the neighbours too, which would then be there twice.
    for other in (pad.body[first:last] for first, last in pad.passages() if last <= start or first >= end):
        text = re.sub(rf"(?m)^{re.escape(other)}$", "", text).strip() if other not in old else text
    if not _has_words(text) or text == old:
        return Outcome("I found no better wording, so it stays as it is. Tell me what to cut.")
    text = f"{ASSUMPTION} {text}" if ASSUMPTION in old and ASSUMPTION not in text else text
    dropped = [one for claim in unsupported(MARKER.sub("", old), [text]) for one in claim.specifics]
    return Outcome(
        "I changed that part, and nothing else."
        + f" It no longer has: {', '.join(dropped)}." * bool(dropped),
        placed(text),
    )


def brainstorm(task: Task) -> Outcome:
    pad = _with_note(task.pad, task.plan.note) if task.plan.note not in task.pad.body else task.pad
    angles = {
        "type": "array",
        "items": _TEXT | {"maxLength": 160},
        "minItems": _FEWEST_ANGLES,
        "maxItems": _MOST_ANGLES,
    }
    told = _filled(task, "brainstorm", pad, angles=angles, best={"type": "integer"}, why=_TEXT)
    lines = [_line(task, angle) for angle in told.get("angles", ())]
    distinct = [one for n, one in enumerate(lines) if _plain(one) not in ("", *map(_plain, lines[:n]))]
    if len(distinct) < _FEWEST_ANGLES:
        return Outcome(MORE_PLEASE, pad)
    picked = lines[told["best"] - 1] if 1 <= told["best"] <= len(lines) else ""
    best = picked if picked in distinct else distinct[0]
    listed = grounding.marked(
        "\n".join(f"- {ASSUMPTION} {angle}" for angle in distinct), [*task.given, *pad.sources]
    )
    why = _line(task, told["why"]) if best == picked else ""
    why = "" if "?" in why or unsupported(why, [*task.given, *distinct]) else why
    reply = f"Here are {len(distinct)} angles. I recommend number {distinct.index(best) + 1}. {why}".strip()
    choice = {"question": "Which angle should I develop?", "options": distinct, "recommended": best}
    return Outcome(reply, pad.with_text(f"Angles:\n\n{listed}"), choice=choice)


def critique(task: Task) -> Outcome:
    if not task.pad.body.strip():
        return Outcome(MORE_PLEASE)
    told = _filled(
        task, "critique", task.pad, fixes={"type": "array", "items": _TEXT, "maxItems": _MOST_FIXES}
    )
    fixes = [fix for one in told.get("fixes", ()) if _has_words(fix := _line(task, one))]
    pad = task.pad.with_questions(fixes)
    added = len(pad.open_questions) - len(task.pad.open_questions)
    if not added:
        return Outcome("I found nothing new to fix." if told else MORE_PLEASE)
    return Outcome(
        f"I read it as an editor would, and put {added} fix{'es' * (added > 1)} in the open questions.", pad
    )


def chat(task: Task) -> Outcome:
    heard: list[str] = []

    def hear(piece: str) -> None:
        heard.append(piece)
        whole = re.match(r"(?s).*[.!?](?=\s)", "".join(heard))
        if task.saying and whole:
            task.saying(guardrails.fit_to_say(whole[0], task.phrases))

    request = _request(task, task.pad, task.message)
    reply = task.plan.question or task.voice.write(_system(task, "chat"), request, task.saying and hear)
    return Outcome(guardrails.fit_to_say(reply, task.phrases) or "Tell me more, and I will jot it down.")


def build(task: Task) -> Outcome:
    """The skill is given the snapshot, and nothing of the chat, the memory or the other tabs."""
    if (skill := task.skills.get(task.plan.skill_id or "")) is None:
        names = [one.name.lower() for one in task.skills.values()]
        if not names:
            return Outcome("No skill is available here, so I cannot build anything.")
        options = [f"Build the {name}" for name in names]
        reply = f"I can build: {', '.join(names)}. Which of these?"
        return Outcome(reply, choice={"question": "Which of these?", "options": options})
    if not _has_words(task.pad.body):
        return Outcome(MORE_PLEASE)
    if len(task.pad.body) > task.voice.room:
        raise InputError(
            f"The pad has {len(task.pad.body):,} characters, and this model takes {task.voice.room:,}."
            " Tighten it, or use a larger model."
        )
    system = prompt("skill", skill=skill, is_small=task.voice.settings.is_small)
    try:
        answer = task.voice.fill(system, prompt("snapshot", pad=task.pad, cut=0), skill.schema)
    except UnfitError:
        return Outcome(MORE_PLEASE)
    body = guardrails.without_phrases(skill.as_markdown(answer), task.phrases)
    if not _has_words(re.sub(r"(?m)^#+ .*", "", body)):
        return Outcome(MORE_PLEASE)
    artifact = {"skill_id": skill.id, "title": skill.name, "body": body}
    return Outcome(f"I built the {skill.name.lower()}, in a new tab.", artifact=artifact)


def confirm(task: Task) -> Outcome:
    pad, asked = task.pad, task.pad.open_questions
    numbers = task.plan.passages or range(1, len(asked) + 1)
    if not asked or not all(1 <= number <= len(asked) for number in numbers):
        return Outcome(
            f"The pad has {len(asked)} open question{'s' * (len(asked) != 1)}, so nothing changed."
        )
    for number in dict.fromkeys(numbers):
        pad = grounding.confirmed(pad, asked[number - 1], task.plan.note)
    return Outcome("That is now among the sources.", pad)


def remember(task: Task) -> Outcome:
    return Outcome("I will remember that in all of your threads.")


OPERATIONS: dict[str, Callable[[Task], Outcome]] = {
    one.__name__: one for one in (jot, expand, tighten, brainstorm, critique, chat, build, confirm, remember)
}


def _with_note(pad: Pad, note: str) -> Pad:
    return pad.with_text(note).with_sources(grounding.facts_in(note))


def _system(task: Task, mode: str, form: dict[str, Any] | None = None) -> str:
    return prompt("operation", mode=mode, form=form, is_small=task.voice.settings.is_small)


def _request(task: Task, pad: Pad, message: str, part: str = "") -> str:
    if len(part) > task.voice.room:
        raise InputError(
            f"That part has {len(part):,} characters, and this model can take {task.voice.room:,}."
        )
    cut = max(0, len(pad.body) + len(part) - task.voice.room)
    # Shown the whole pad, the embedded model rewrites all of it.
    is_alone = bool(part) and task.voice.settings.is_small
    snapshot = "" if is_alone else prompt("snapshot", pad=replace(pad, body=pad.body[cut:]), cut=cut)
    return prompt(
        "request", snapshot=snapshot, context="" if is_alone else task.context, part=part, message=message
    )


def _written(task: Task, mode: str, pad: Pad, part: str, placed: Callable[[str], Pad]) -> str:
    heard: list[str] = []

    def hear(piece: str) -> None:
        heard.append(piece)
        if task.draft:
            task.draft(placed(guardrails.without_phrases("".join(heard), task.phrases)))

    text = task.voice.write(_system(task, mode), _request(task, pad, task.message, part), task.draft and hear)
    text = re.sub(r"\A(?:Sure|Certainly|Here(?:'s| is))\b[^\n]*:\s*\n", "", text)
    text = text[1:-1] if re.fullmatch(r'"[^"]*"', text) and not part.startswith('"') else text
    return grounding.marked(guardrails.without_phrases(text, task.phrases), [*task.given, *pad.sources])


def _filled(task: Task, mode: str, pad: Pad, **fields: Any) -> dict[str, Any]:
    form = {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}
    try:
        filled: dict[str, Any] = task.voice.fill(
            _system(task, mode, form), _request(task, pad, task.message), form
        )
    except UnfitError:
        return {}
    return filled


def _line(task: Task, text: str) -> str:
    plain = " ".join(guardrails.without_phrases(text, task.phrases).replace(ASSUMPTION, "").split())
    return re.sub(r"^(?:[-*]|\d+[.)]) ", "", plain)


def _plain(text: str) -> str:
    return " ".join(re.findall(r"\w+", MARKER.sub("", text).casefold()))


def _has_words(text: str) -> bool:
    return bool(_plain(text))
