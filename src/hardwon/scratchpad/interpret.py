"""One structured plan for a turn. Where the message opens with a plain order, code has the last word."""

import re
from dataclasses import dataclass, replace
from typing import Any

from hardwon.ledger.rows import to_json
from hardwon.scratchpad import guardrails
from hardwon.scratchpad.pad import Pad
from hardwon.scratchpad.skills import Skill
from hardwon.scratchpad.voice import UnfitError, Voice, prompt

MODES = ("jot", "expand", "tighten", "brainstorm", "critique", "chat", "build")
_POLITE = r"\s*(?:(?:ok(?:ay)?|now|please|also|and|let['\u2019]?s|(?:can|could|would|will) you)\b[\s,]*)*"
_JOT = re.compile(
    rf"{_POLITE}(?:(?:jot|note|write|add|capture|put)(?: (?:this|that|it|these|the following))?(?: down)?"
    r"(?: (?:to|on|in) (?:the|my) (?:scratch)?pad)?\s*[:\u2013\u2014]"
    r"|(?:jot|note) (?:this |it )?down(?: that)?\b[,.]?"
    r"|note that\b|jot\b|note to self[:,]?)\s*",
    re.IGNORECASE,
)
_ON_THE_PAD = (
    r"(?=\s*[:.!?\"\u201c]|\s*$|\s+(?:on|up|it|this|that|these|the|my|our|everything|paragraph|point|para)\b)"
)
_ORDERS = {
    "expand": rf"(?:expand|elaborate|develop|flesh(?: (?:this|it|that))? out){_ON_THE_PAD}",
    "tighten": rf"(?:tighten|shorten|condense|reword|rephrase|rewrite){_ON_THE_PAD}",
    "brainstorm": r"brainstorm\b|(?:give me|suggest) (?:\w+ ){0,3}(?:angles|directions)\b",
    "critique": r"critique\b|poke holes\b|give me (?:\w+ ){0,2}feedback\b",
}
_BUILD = re.compile(
    rf"{_POLITE}(?:(?:turn|convert) .{{1,40}}? into\b|"
    r"(?:build|make|create|write|draft|generate|give me)\b)",
    re.IGNORECASE,
)
_INTO = re.compile(
    rf"{_POLITE}(?:(?:turn|convert) (?:this|it|that|the pad) into|(?:make|build) (?:this|it) (?:into )?an?)\b",
    re.I,
)
_CONFIRM = re.compile(
    r"\s*(?:yes\W+)?confirm(?: questions?)? (all|#?\d{1,4}(?:(?:,| and|, and)? #?\d{1,4})*)(?::\s*(.+)|\W*)",
    re.I | re.S,
)
_REMEMBER = re.compile(
    rf"{_POLITE}remember (?:that |this: ?)?((?:i|my|we|our)\b.+)", re.IGNORECASE | re.DOTALL
)
_NEW_SUBJECT = re.compile(
    r"\s*(?:actually\W+)?(?:(?:new|different|change of|switching) (?:topic|subject)s?"
    r"|(?:let['\u2019]?s )?(?:switch|change) (?:the )?(?:topic|subject)s? to"
    r"|rename (?:this|the pad) to)\b[\s:,.-]*",
    re.IGNORECASE,
)
_EXAMPLES = {
    "The old logo looks dated on dark screens.": "jot",
    "Say more about the logo point.": "expand",
    "That last bit is too wordy.": "tighten",
    "What other ways could we pitch this?": "brainstorm",
    "Where is this weak?": "critique",
    "Thanks! What can you do?": "chat",
    "I need a flyer from these notes.": "build",
    "We should ask ten customers before deciding.": "jot",
}


@dataclass(frozen=True)
class TurnPlan:
    """`note` is the user's own words for the pad. `passages` count from 1."""

    mode: str
    note: str = ""
    skill_id: str | None = None
    passages: tuple[int, ...] = ()
    subject: str = ""
    subject_changed: bool = False
    question: str = ""
    # "publish_request" or "disallowed", which end the turn with a fixed reply.
    safety_flag: str | None = None


def settled(message: str, phrases: list[str]) -> TurnPlan | None:
    """The turns that need no model."""
    if guardrails.has_phrase(message, phrases):
        return TurnPlan("chat", safety_flag="disallowed")
    is_task = bool(_BUILD.match(message) or _order(message))
    if not _JOT.match(message) and guardrails.asks_to_publish(message, after_a_task=is_task):
        return TurnPlan("chat", safety_flag="publish_request")
    if found := _CONFIRM.fullmatch(message):
        return TurnPlan("confirm", found[2] or "", passages=tuple(map(int, re.findall(r"\d+", found[1]))))
    if found := _REMEMBER.fullmatch(message):
        return TurnPlan("remember", " ".join(found[1].split()))
    return None


def interpret(voice: Voice, message: str, pad: Pad, skills: dict[str, Skill], context: str) -> TurnPlan:
    switch = _NEW_SUBJECT.match(message)
    rest = message[switch.end() :] if switch else message
    jotting = _JOT.match(rest)
    named = [skill.id for skill in skills.values() if skill.is_named_in(rest)]
    is_build = _INTO.match(rest) or (named and _BUILD.match(rest))
    ordered = "jot" if jotting else "build" if is_build else _order(rest) or ("jot" if switch else None)
    # The embedded model is slow, and has nothing to add to a plain order.
    plan = (
        TurnPlan("jot")
        if ordered and voice.settings.is_small
        else _asked(voice, message, pad, skills, context)
    )
    mode = ordered or plan.mode
    if mode == "jot":
        note = rest[jotting.end() :] if jotting else rest
    else:
        note = rest.partition(":")[2] if ordered in ("expand", "brainstorm") else ""
    by_model = (
        plan.skill_id
        if plan.skill_id in skills and (not ordered or not named) and plan.mode == "build"
        else None
    )
    return replace(
        plan,
        mode=mode,
        note=note.strip(),
        skill_id=(named[0] if len(named) == 1 else by_model) if mode == "build" else None,
        subject_changed=bool(switch) or (plan.subject_changed and bool(plan.subject)),
        question="" if ordered else plan.question,
        safety_flag=None if ordered else plan.safety_flag,
    )


def _order(message: str) -> str | None:
    return next(
        (mode for mode, order in _ORDERS.items() if re.match(f"{_POLITE}(?:{order})", message, re.I)), None
    )


def _asked(voice: Voice, message: str, pad: Pad, skills: dict[str, Skill], context: str) -> TurnPlan:
    is_small, temperature = voice.settings.is_small, voice.settings.interpret_temperature
    fields: dict[str, Any] = {"mode": {"type": "string", "enum": [*MODES, *["publish"] * (not is_small)]}}
    if not is_small:
        fields |= {name: {"type": "string"} for name in ("skill_id", "subject", "question")}
        fields |= {
            "subject_changed": {"type": "boolean"},
            "passages": {"type": "array", "items": {"type": "integer"}},
        }
    form = {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}
    system = prompt("interpret", is_small=is_small, skills=skills.values(), form=form)
    passages = [pad.body[start:end] for start, end in pad.passages()]
    each = voice.room // max(len(passages), 1)
    request = (
        message[:1000]
        if is_small
        else prompt(
            "turn",
            title=pad.title,
            passages=[one[:each] for one in passages],
            context=context,
            message=message,
        )
    )
    examples = [(text, to_json({"mode": mode})) for text, mode in _EXAMPLES.items()] * is_small
    try:
        told = voice.fill(system, request, form, examples=examples, temperature=temperature)
    except UnfitError:
        # With no plan to go by, keeping a statement loses nothing, and answering a question changes nothing.
        return TurnPlan("chat" if message.rstrip().endswith("?") else "jot")
    if told["mode"] == "publish":
        return TurnPlan("chat", safety_flag="publish_request")
    return TurnPlan(
        **told
        | {"passages": tuple(told.get("passages", ())), "subject": " ".join(told.get("subject", "").split())}
    )
