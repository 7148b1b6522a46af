"""What each mode does. An operation gives a new pad or an artifact, and stores nothing."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import yaml

from hardwon.agent.session import UnfitError
from hardwon.errors import InputError
from hardwon.ledger.rows import to_json
from hardwon.scratchpad import grounding, guardrails
from hardwon.scratchpad.claims import sentences, unsupported
from hardwon.scratchpad.guardrails import MORE_PLEASE
from hardwon.scratchpad.interpret import TurnPlan
from hardwon.scratchpad.pad import ASSUMPTION, MARKER, Pad
from hardwon.scratchpad.skills import Skill
from hardwon.scratchpad.targets import target
from hardwon.scratchpad.writer import PROMPTS, Writer, prompt
from hardwon.text.json_schema import form_of
from hardwon.text.reading import read_text
from hardwon.text.wording import counted

_FEWEST_ANGLES, _MOST_ANGLES, _MOST_FIXES = 3, 5, 5
_TEXT = {"type": "string", "maxLength": 300}
NOTHING_TO_SAY = "I only work on your notes, and look nothing up. What shall I jot down or rework?"
_NO_SUCH_PART = "The pad has no such part. Which part do you mean?"


@dataclass(frozen=True)
class Task:
    """`given` is what the user has vouched for. `draft` and `saying` are told text as it comes."""

    writer: Writer
    plan: TurnPlan
    message: str
    pad: Pad
    context: str
    given: list[str]
    skills: dict[str, Skill]
    draft: Callable[[Pad], None] | None = None
    saying: Callable[[str], None] | None = None

    @property
    def known(self) -> list[str]:
        return [*self.given, *self.pad.sources]

    @property
    def phrases(self) -> list[str]:
        return self.writer.settings.guardrails.disallowed_phrases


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
    return Outcome("Jotted down.", _with_note(task))


def expand(task: Task) -> Outcome:
    """The fuller text goes after the note, which stays in the user's words."""
    pad, span = _part(task)
    if not span:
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
    pad, span = _part(task)
    if not span:
        return Outcome(_NO_SUCH_PART if pad.body.strip() else MORE_PLEASE)
    bullet = re.match(r"\s*(?:[-*+]|\d+[.)]) ", pad.body[span[0] : span[1]])
    start, end = span[0] + (bullet.end() if bullet else 0), span[1]
    before, old, after = pad.body[:start], pad.body[start:end], pad.body[end:]

    def placed(text: str) -> Pad:
        return replace(pad, body=before + text + after)

    text = _written(task, "tighten", pad, old, placed).removeprefix("- ")
    # A model may send back the neighbours too, which would then be there twice.
    for other in (pad.body[first:last] for first, last in pad.passages() if last <= start or first >= end):
        text = (
            re.sub(rf"(?m)^{re.escape(other)}$", "", text).strip()
            if other in text and other not in old
            else text
        )
    # The embedded model may talk about the request instead, and that must not replace the user's words.
    is_astray = not task.writer.profile.weighs_evidence and not _stems(text) & _stems(old)
    if not _has_words(text) or text == old or is_astray:
        return Outcome("I found no better wording, so it stays as it is. Tell me what to cut.", pad)
    text = f"{ASSUMPTION} {text}" if ASSUMPTION in old and ASSUMPTION not in text else text
    dropped = [one for claim in unsupported(MARKER.sub("", old), [text]) for one in claim.specifics]
    return Outcome(
        "I changed that part, and nothing else."
        + (f" It no longer has: {', '.join(dropped)}." if dropped else ""),
        placed(text),
    )


def brainstorm(task: Task) -> Outcome:
    pad = _brought(task)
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
    listed = "\n".join(f"- {ASSUMPTION} {grounding.marked(one, task.known)}" for one in distinct)
    why = _line(task, told["why"]) if best == picked else ""
    why = "" if "?" in why or unsupported(why, task.known) else why
    reply = f"Here are {len(distinct)} angles. I recommend number {distinct.index(best) + 1}. {why}".strip()
    choice = {"question": "Which angle should I develop?", "options": distinct, "recommended": best}
    return Outcome(reply, pad.with_text(f"Angles:\n\n{listed}"), choice=choice)


def critique(task: Task) -> Outcome:
    if not (read := _brought(task)).body.strip():
        return Outcome(MORE_PLEASE)
    # Allowed to find nothing, the embedded model always does.
    listed = {
        "type": "array",
        "items": _TEXT,
        "minItems": 0 if task.writer.profile.weighs_evidence else 1,
        "maxItems": _MOST_FIXES,
    }
    told = _filled(task, "critique", read, fixes=listed)
    fixes = [fix for one in told.get("fixes", ()) if _has_words(fix := _line(task, one))]
    pad = read.with_questions(fixes)
    added = len(pad.open_questions) - len(read.open_questions)
    if not added:
        return Outcome("I found nothing new to fix." if told else MORE_PLEASE, pad)
    noun = "fixes" if added > 1 else "fix"
    return Outcome(f"I read it as an editor would, and put {added} {noun} in the open questions.", pad)


def chat(task: Task) -> Outcome:
    """A reply has no open questions, so a sentence that brings a specific from outside is left out."""
    heard: list[str] = []
    known = [
        *task.known,
        task.pad.body,
        task.message,
        "Scratchpad",
        *(one.name for one in task.skills.values()),
    ]

    def fit(reply: str) -> str:
        return guardrails.fit_to_say(reply, task.phrases, lambda sentence: unsupported(sentence, known))

    def hear(piece: str) -> None:
        heard.append(piece)
        whole = re.match(r"(?s).*[.!?](?=\s)", "".join(heard))
        if task.saying and whole:
            task.saying(fit(whole[0]))

    request = _request(task, task.pad, task.message)
    reply = task.plan.question or task.writer.write(
        _system(task, "chat"), request, task.saying and hear, _examples(task, "chat")
    )
    return Outcome(fit(reply) or NOTHING_TO_SAY)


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
    if len(task.pad.body) > task.writer.room:
        raise InputError(
            f"The pad has {len(task.pad.body):,} characters, and this model takes {task.writer.room:,}."
            " Tighten it, or use a larger model."
        )
    system = prompt("skill", skill=skill, profile=task.writer.profile)
    shown = [skill.example] if skill.example and task.writer.profile.needs_examples else []
    examples = [(prompt("snapshot", pad=Pad(body=one.notes), cut=0), to_json(one.answer)) for one in shown]
    try:
        answer = task.writer.fill(
            system, prompt("snapshot", pad=task.pad, cut=0), skill.schema, examples=examples
        )
    except UnfitError:
        return Outcome(MORE_PLEASE)
    body = guardrails.without_phrases(skill.as_markdown(answer), task.phrases)
    if not _has_words(re.sub(r"(?m)^#+ .*|\{\{\w+\}\}", "", body)):
        return Outcome(MORE_PLEASE)
    artifact = {"skill_id": skill.id, "title": skill.name, "body": body}
    return Outcome(f"I built the {skill.name.lower()}, in a new tab.", artifact=artifact)


def confirm(task: Task) -> Outcome:
    pad, asked = task.pad, task.pad.open_questions
    numbers = task.plan.passages or range(1, len(asked) + 1)
    if not asked or not all(1 <= number <= len(asked) for number in numbers):
        return Outcome(f"The pad has {counted(len(asked), 'open question')}, so nothing changed.")
    for number in dict.fromkeys(numbers):
        pad = grounding.confirmed(pad, asked[number - 1], task.plan.note)
    return Outcome("That is now among the sources.", pad)


def remember(task: Task) -> Outcome:
    return Outcome("I will remember that in all of your threads.")


OPERATIONS: dict[str, Callable[[Task], Outcome]] = {
    one.__name__: one for one in (jot, expand, tighten, brainstorm, critique, chat, build, confirm, remember)
}


def _with_note(task: Task) -> Pad:
    return task.pad.with_text(task.plan.note).with_sources(grounding.facts_in(task.plan.note, task.known))


def _brought(task: Task) -> Pad:
    """The pad, with any new note that came with the request."""
    return task.pad if task.plan.note in task.pad.body else _with_note(task)


def _part(task: Task) -> tuple[Pad, tuple[int, int] | None]:
    pad, note = _brought(task), task.plan.note
    start = pad.body.rfind(note)
    return pad, (start, start + len(note)) if note else target(pad, task.message, task.plan.passages)


def _system(task: Task, mode: str, form: dict[str, Any] | None = None) -> str:
    return prompt("operation", mode=mode, form=form, profile=task.writer.profile)


def _examples(task: Task, mode: str) -> list[tuple[str, str]]:
    shown = (
        yaml.safe_load(read_text(PROMPTS / "examples.yaml"))[mode]
        if task.writer.profile.needs_examples
        else []
    )
    alone = replace(task, context="")
    return [
        (_request(alone, Pad(body=one.get("notes", "")), one["message"], one.get("part", "")), one["answer"])
        for one in shown
    ]


def _request(task: Task, pad: Pad, message: str, part: str = "") -> str:
    if len(part) > task.writer.room:
        raise InputError(
            f"That part has {len(part):,} characters, and this model can take {task.writer.room:,}."
        )
    cut = max(0, len(pad.body) + len(part) - task.writer.room)
    # Shown the whole pad, the embedded model rewrites all of it.
    is_alone = bool(part) and not task.writer.profile.takes_batches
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

    request = _request(task, pad, task.message, part)
    text = task.writer.write(_system(task, mode), request, task.draft and hear, _examples(task, mode))
    if mode == "expand":
        # It stands under the note, so it need not say the note again.
        for repeated in set(sentences(text)).intersection(sentences(part)):
            text = text.replace(repeated, "", 1).strip()
    text = re.sub(r"\A(?:Sure|Certainly|Here(?:'s| is))\b[^\n]*:\s*\n", "", text)
    text = text[1:-1] if re.fullmatch(r'"[^"]*"', text) and not part.startswith('"') else text
    return grounding.marked(guardrails.without_phrases(text, task.phrases), task.known)


def _filled(task: Task, mode: str, pad: Pad, **fields: Any) -> dict[str, Any]:
    form = form_of(**fields)
    try:
        filled: dict[str, Any] = task.writer.fill(
            _system(task, mode, form), _request(task, pad, task.message), form, examples=_examples(task, mode)
        )
    except UnfitError:
        return {}
    return filled


def _line(task: Task, text: str) -> str:
    plain = " ".join(guardrails.without_phrases(text, task.phrases).replace(ASSUMPTION, "").split())
    return re.sub(r"^[,{ ]*(?:(?:[-*]|\d{1,2}[.)]) )?", "", plain)


def _plain(text: str) -> str:
    return " ".join(re.findall(r"\w+", MARKER.sub("", text).casefold()))


def _stems(text: str) -> set[str]:
    return {word[:5] for word in _plain(text).split() if len(word) > 3}


def _has_words(text: str) -> bool:
    return bool(_plain(text))
