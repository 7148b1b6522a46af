"""What each mode does. An operation gives a new pad or an artifact, and stores nothing."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import yaml

from hardwon.errors import InputError
from hardwon.ledger.rows import to_json
from hardwon.scratchpad import answers, grounding, guardrails, statements
from hardwon.scratchpad.claims import sentences, unsupported
from hardwon.scratchpad.grounding import Evidence
from hardwon.scratchpad.guardrails import MORE_PLEASE
from hardwon.scratchpad.interpret import TurnPlan
from hardwon.scratchpad.pad import ASSUMPTION, MARKER, Pad, Span
from hardwon.scratchpad.skills import Skill
from hardwon.scratchpad.targets import Selection, around, names_a_part, sentences_of, targets
from hardwon.scratchpad.writer import PROMPTS, Writer, prompt
from hardwon.text.json_schema import form_of
from hardwon.text.reading import read_text
from hardwon.text.wording import counted

_FEWEST_ANGLES, _MOST_ANGLES, _MOST_FIXES = 3, 5, 5
_TEXT = {"type": "string", "maxLength": 300}
NOTHING_TO_SAY = "I only work on your notes, and look nothing up. What shall I jot down or rework?"
_MOST_CANDIDATES = 5
_ITEM = re.compile(r"[ \t]*(?:[-*+]|\d+[.)]) +")
_NO_SUCH_PART = "The pad has no such part. Which part do you mean?"


@dataclass(frozen=True)
class Task:
    """`draft` and `saying` are told text as it comes."""

    writer: Writer
    plan: TurnPlan
    message: str
    pad: Pad
    context: str
    evidence: Evidence
    skills: dict[str, Skill]
    selection: Selection | None = None
    draft: Callable[[Pad], None] | None = None
    saying: Callable[[str], None] | None = None

    @property
    def known(self) -> list[str]:
        return [*self.evidence.given, *self.pad.support]

    @property
    def phrases(self) -> list[str]:
        return self.writer.settings.guardrails.disallowed_phrases


@dataclass(frozen=True)
class Outcome:
    """`pad` has the user's own changes. `body` is what the model made of that, and is yet to be checked."""

    reply: str
    pad: Pad | None = None
    body: str | None = None
    artifact: dict[str, Any] | None = None
    # The question and options of a `request_choice` call.
    choice: dict[str, Any] = field(default_factory=dict)


def jot(task: Task) -> Outcome:
    if not task.plan.note:
        return Outcome("What should I jot down?")
    pad = grounding.noted(task.pad, task.plan.note, task.evidence)
    outdated = [
        was for was, now in pad.replaced.items() if was in task.pad.sources and was not in pad.sources
    ]
    remarks = [f" It supersedes \u201c{one}\u201d" for one in outdated[:1]]
    if task.plan.other_reading == "publish":
        remarks.append(" If you meant me to do it: I can't publish, send or schedule anything.")
    return Outcome("".join(["Jotted down.", *remarks]), pad)


def correct(task: Task) -> Outcome:
    if task.plan.replaces:
        pad = answers.replaced(task.pad, task.plan.replaces, task.plan.note, task.evidence)
    else:
        pad = answers.corrected_by(task.pad, task.plan.note, task.evidence)
    if pad == task.pad:
        return Outcome("The pad has that in several places, so nothing changed. Quote more of the sentence.")
    before = {one.text for one in task.pad.claims}
    now = " ".join(one.statement for one in pad.claims if one.text not in before)
    return Outcome(f"I corrected it: \u201c{now}\u201d", pad)


def expand(task: Task) -> Outcome:
    """The fuller text goes after the note, which stays in the user's words."""
    pad, parts = _part(task)
    if len(parts) != 1:
        return _which(task, pad, parts)
    span = parts[0]
    start, end = next((one for one in pad.passages() if one[1] >= span[1]), (len(pad.body),) * 2)
    item = _ITEM.match(pad.body, start, end)

    def placed(text: str) -> str:
        if not item:
            return f"{pad.body[:end]}\n\n{text}{pad.body[end:]}"
        # Under an item of a list, it is a list within that item.
        lines = (line[found.end() :] if (found := _ITEM.match(line)) else line for line in text.split("\n"))
        nested = "".join(f"\n{' ' * len(item[0])}- {line.strip()}" for line in lines if line.strip())
        return pad.body[:end] + nested + pad.body[end:]

    text = _written(task, "expand", pad, pad.body[span[0] : span[1]], placed)
    if not _has_words(text) or _plain(text) in _plain(pad.body):
        # A note that came with the request is the user's, and is kept all the same.
        return Outcome(MORE_PLEASE, pad)
    return Outcome("I expanded it, under your note.", pad, placed(text))


def tighten(task: Task) -> Outcome:
    pad, parts = _part(task)
    if len(parts) != 1:
        return _which(task, pad, parts)
    bullet = _ITEM.match(pad.body, *parts[0])
    start, end = bullet.end() if bullet else parts[0][0], parts[0][1]
    old = pad.body[start:end]
    text = _written(task, "tighten", pad, old, lambda text: pad.body[:start] + text + pad.body[end:])
    text = _without_neighbours(text.removeprefix("- "), pad, (start, end))
    # The embedded model may talk about the request instead, and that must not replace the user's words.
    is_astray = not task.writer.profile.weighs_evidence and not _stems(text) & _stems(old)
    if not _has_words(text) or text == old or is_astray:
        return Outcome("I found no better wording, so it stays as it is. Tell me what to cut.", pad)
    text = f"{ASSUMPTION} {text}" if ASSUMPTION in old and ASSUMPTION not in text else text
    dropped = statements.new_in(old, text)
    return Outcome(
        "I changed that part, and nothing else."
        + (f" It no longer has: {', '.join(dropped)}." if dropped else ""),
        pad,
        _fitted(pad, (start, end), text),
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
    lines = [_line(task, angle) for angle in told["angles"]]
    distinct = [one for n, one in enumerate(lines) if _plain(one) not in ("", *map(_plain, lines[:n]))]
    if len(distinct) < _FEWEST_ANGLES:
        return Outcome(MORE_PLEASE, pad)
    picked = lines[told["best"] - 1] if 1 <= told["best"] <= len(lines) else ""
    best = picked if picked in distinct else distinct[0]
    listed = "\n".join(f"- {ASSUMPTION} {one}" for one in distinct)
    why = _line(task, told["why"]) if best == picked else ""
    why = "" if "?" in why or unsupported(why, [], task.known) else why
    reply = f"Here are {len(distinct)} angles. I recommend number {distinct.index(best) + 1}. {why}".strip()
    choice = {"question": "Which angle should I develop?", "options": distinct, "recommended": best}
    return Outcome(reply, pad, pad.followed_by(f"Angles:\n\n{listed}"), choice=choice)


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
    fixes = [fix for one in told["fixes"] if _has_words(fix := _line(task, one))]
    pad = grounding.settled(replace(read, fixes=list(dict.fromkeys([*read.fixes, *fixes]))), task.evidence)
    added = len(pad.open_questions) - len(read.open_questions)
    if not added:
        return Outcome("I found nothing new to fix.", pad)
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
        return guardrails.fit_to_say(reply, task.phrases, lambda sentence: unsupported(sentence, [], known))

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
    current = replace(task.pad, body=task.pad.current_body, sources=task.pad.current_facts)
    answer = task.writer.fill(system, prompt("snapshot", pad=current, cut=0), skill.schema, examples=examples)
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
        # An editor's question has nothing to confirm, and one answer may have settled another question.
        is_open = asked[number - 1] in pad.open_questions
        if is_open and (task.plan.passages or task.plan.note or answers.claim_of(pad, asked[number - 1])):
            pad = answers.answered(pad, asked[number - 1], task.plan.note, task.evidence)
    if pad == task.pad:
        return Outcome('Those questions need answers, as in "Confirm 1: the fact".')
    return Outcome("That is now among the sources.", pad)


def remember(task: Task) -> Outcome:
    return Outcome("I will remember that in all of your threads.")


OPERATIONS: dict[str, Callable[[Task], Outcome]] = {
    one.__name__: one
    for one in (jot, correct, expand, tighten, brainstorm, critique, chat, build, confirm, remember)
}


def _brought(task: Task) -> Pad:
    """The pad, with any new note that came with the request."""
    note = task.plan.note
    return (
        task.pad
        if not note or task.pad.find(note)
        else grounding.noted(task.pad, note, task.evidence, "material")
    )


def _part(task: Task) -> tuple[Pad, list[Span]]:
    pad = _brought(task)
    if task.plan.note:
        return pad, pad.find(task.plan.note)[-1:] or pad.passages()[-1:]
    if task.selection and not names_a_part(task.message):
        return pad, [task.selection.within(pad)]
    return pad, targets(pad, task.message, task.plan.passages)


def _which(task: Task, pad: Pad, parts: list[Span]) -> Outcome:
    """To guess would be to rewrite what the user did not mean."""
    if not parts:
        return Outcome(_NO_SUCH_PART if pad.body.strip() else MORE_PLEASE, pad)
    whole = (around(one, sentences_of(pad)) for one in parts[:_MOST_CANDIDATES])
    texts = dict.fromkeys(MARKER.sub("", pad.body[start:end]) for start, end in whole)
    options = [f"{task.plan.mode.capitalize()} \u201c{text}\u201d" for text in texts]
    if len(options) < 2:
        return Outcome(
            "The pad has that more than once. Select the one that you mean, or name its paragraph.", pad
        )
    return Outcome(
        "Several parts fit that. Which one?", pad, choice={"question": "Which one?", "options": options}
    )


def _without_neighbours(text: str, pad: Pad, span: Span) -> str:
    """A model may send back what stands around the part too, which would then be there twice."""
    old = pad.body[span[0] : span[1]]
    for start, end in (*pad.passages(), *sentences_of(pad)):
        other = pad.body[start:end]
        if (end <= span[0] or start >= span[1]) and other in text and other not in old:
            text = re.sub(rf"(?m)(?:^|(?<=[.!?]) ){re.escape(other)}(?=$|(?<=[.!?]) )", "", text).strip()
    return text


def _fitted(pad: Pad, span: Span, text: str) -> str:
    """The body with the new wording. Where that is for some words of a sentence, it is made to fit there."""
    (start, end), body = span, pad.body
    first, last = around(span, sentences_of(pad))
    old, before, after = body[start:end], body[first:start], body[end:last]
    # The model has given the whole sentence, although it was asked for a part.
    rest = _stems(f"{before} {after}") - _stems(old)
    if rest and len(rest & _stems(text)) * 2 >= len(rest):
        return body[:first] + text + body[last:]
    if _has_words(before) and old[0].islower() and not statements.new_in(text.split()[0], ""):
        text = text[0].lower() + text[1:] if text.split()[0].istitle() and text.split()[0] != "I" else text
    if MARKER.sub("", after) and old[-1] not in ".!?":
        text = text.rstrip(".!")
    return body[:start] + text + body[end:]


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


def _written(task: Task, mode: str, pad: Pad, part: str, placed: Callable[[str], str]) -> str:
    heard: list[str] = []

    def hear(piece: str) -> None:
        heard.append(piece)
        if task.draft:
            task.draft(replace(pad, body=placed(guardrails.without_phrases("".join(heard), task.phrases))))

    request = _request(task, pad, task.message, part)
    text = task.writer.write(_system(task, mode), request, task.draft and hear, _examples(task, mode))
    if mode == "expand":
        # It stands under the note, so it need not say the note again.
        for repeated in set(sentences(text)).intersection(sentences(part)):
            text = text.replace(repeated, "", 1).strip()
    text = re.sub(r"\A(?:Sure|Certainly|Here(?:'s| is))\b[^\n]*:\s*\n", "", text)
    text = text[1:-1] if re.fullmatch(r'"[^"]*"', text) and not part.startswith('"') else text
    return guardrails.without_phrases(text, task.phrases)


def _filled(task: Task, mode: str, pad: Pad, **fields: Any) -> dict[str, Any]:
    form = form_of(**fields)
    filled: dict[str, Any] = task.writer.fill(
        _system(task, mode, form), _request(task, pad, task.message), form, examples=_examples(task, mode)
    )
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
