"""One structured plan for a turn. Where the message opens with a plain order, code has the last word."""

import re
from dataclasses import dataclass, replace
from typing import Any

from hardwon.agent.session import UnfitError
from hardwon.ledger.rows import to_json
from hardwon.scratchpad import guardrails
from hardwon.scratchpad.pad import Pad
from hardwon.scratchpad.publishing import asks_to_publish
from hardwon.scratchpad.skills import Skill
from hardwon.scratchpad.targets import PART, PLACES
from hardwon.scratchpad.wording import bare, is_statement
from hardwon.scratchpad.writer import Writer, prompt
from hardwon.text.json_schema import form_of

_LONGEST_TITLE = 8
MODES = ("jot", "expand", "tighten", "brainstorm", "critique", "chat", "build")
_JOT = re.compile(
    r"(?:(?:jot|note|write|add|capture|put)(?: down)?(?: (?:this|that|it|these|the following))?(?: down)?"
    r"(?: (?:to|on|in) (?:the|my) (?:(?:scratch)?pad|notes))?\s*+[:\u2013\u2014]"
    r"|(?:jot|note) (?:this |it |that )?down(?: that)?\b[,.]?"
    r"|(?:note|jot) that\b|jot\b|note to self[:,]?)\s*+",
    re.IGNORECASE,
)
# "Shorten the intro" is an order. "Shorten the onboarding" may be a note, and is left to the model.
_ON_THE_PAD = (
    r"(?: on| upon| up)?(?=\s*+(?:[:.!?\"\u201c]|$)|\s+(?:'|please\b|it\b|everything\b|all of\b"
    r"|(?:this|that|these)(?:\s*+(?:[^\w\s]|$)| (?:a|for|in|into|to|so|and|with|by|up|more|further|please)\b)"
    rf"|(?:(?:the|my|our|this|that) (?:[\w-]+ ){{0,3}})?(?:{PART}|sentence|text|pad|whole thing)s?\b"
    rf"|(?:the|my|our) (?:{'|'.join(PLACES)})(?! (?!a |to |so |and |but |by |please)\w)))"
)
_ORDERS = {
    "expand": rf"(?:expand|elaborate|develop|flesh(?: (?:this|it|that))? out){_ON_THE_PAD}",
    "tighten": rf"(?:tighten|shorten|condense|reword|rephrase|rewrite){_ON_THE_PAD}"
    r"|make (?:this|it|that) (?:a (?:\w+ )?(?:bit|little|lot|tad|touch)|shorter|tighter|more concise)\b"
    r"(?! longer)|(?:make|turn) (?:this|it|that) (?:into )?(?:an? |one )?(?:\w+ )?"
    r"(?:bullet|list|sentence|paragraph)s?\b",
    "brainstorm": r"brainstorm\b|(?:give me|suggest) (?:\w+ ){0,3}(?:angles|directions)\b",
    "critique": r"critique\b|poke holes\b|give me (?:\w+ ){0,2}feedback\b",
}
# All that may stand before a skill's name in an order to build.
_BUILD = re.compile(
    r"(?:(?:turn|convert|make) .{1,60}? into|build|make|create|write(?: up)?|draft|generate|give)"
    r"(?: (?:me|us|this|it|that))? (?:(?:an?|the|another|one|some) (?:[\w-]+ ){0,2})?",
    re.IGNORECASE,
)
_INTO = re.compile(
    r"(?:turn|convert|make) (?:this|it|that|(?:the|my|these) (?:\w*pad|notes)) into\b"
    r"|(?:make|build) (?:this|it) an? (?!(?:\w+ )?(?:priority|habit|rule|goal|point)\b)",
    re.IGNORECASE,
)
_CONFIRM = re.compile(
    r"(?:yes\W++)?confirm(?: questions?)? (all|#?\d{1,4}(?:(?:, and |, ?| and | )#?\d{1,4})*+)"
    r"(?::\s*+(.+)|\W*+)",
    re.IGNORECASE | re.DOTALL,
)
_REMEMBER = re.compile(r"remember (?:that |this: ?)?((?:i|my|we|our)\b.+)(?<!\?)", re.IGNORECASE | re.DOTALL)
_NEW_SUBJECT = re.compile(
    r"(?:actually\W++)?(?:(?:new|different|change of|switching|changing) (?:topic|subject)s?"
    r"(?:\s*+[:,.!\u2013\u2014-]|\s*?\n|$)"
    r"|(?P<names>(?:let['\u2019]?s )?(?:switch|change) (?:the )?(?:topic|subject)s? to"
    r"|rename (?:this|it|the pad) to)\b)[\s:,.-]*+",
    re.IGNORECASE,
)
# Words that come with an order are a note to work on, unless they say how to work.
_BRINGS = re.compile(
    r"\w+(?: out| on| up)?(?: (?:this|that)(?: idea| note| thought)?)?:\s*+"
    r"(?!(?:make|keep|focus|use|add|drop|cut|remove|be|more|less|shorter|no|don|in|with|give|say)\b)(.+)",
    re.IGNORECASE | re.DOTALL,
)
_GREETING = re.compile(
    r"(?:hello|hi|hey|good (?:morning|afternoon|evening)|thanks|thank you|cheers|bye|ugh)\b"
    r"[^.!?\d]{0,14}[.!?]*",
    re.IGNORECASE,
)
_ADDRESSES = re.compile(
    rf"\?|\b(?:please|you|me)\b|\b(?:the|this|that|these|my) (?:\w+ ){{0,2}}"
    rf"(?:(?:paragraph|sentence|line|bit|point|notes|pad|wording|{'|'.join(PLACES)})\b(?! (?:of|is that)\b))",
    re.IGNORECASE,
)
_DOES_IT = re.compile(
    r"(?!(?:i|we|it|this|that|they|he|she|the|an?|my|our|maybe)\b)(?:[\w']+,? ){1,5}(?:it|this|that)\b", re.I
)
_WANTS = re.compile(
    r"\b(?:i(?:['\u2019]d like| want| need)|(?:can|could) (?:i|we)|time for)\b", re.IGNORECASE
)
_WONDERS = re.compile(r"(?:what if|what about|how about|maybe|should we)\b", re.IGNORECASE)
_ON_WORDING = re.compile(
    rf"\b(?:{PART}|sentence|{'|'.join(PLACES)}|(?:short|tight|word|trim|cut|brief|concis|clear|simpl)\w*)\b",
    re.I,
)
_EXAMPLES = {
    "The old logo looks dated on dark screens.": "jot",
    "Say more about the logo point.": "expand",
    "Who wrote Hamlet?": "chat",
    "That last bit is too wordy.": "tighten",
    "What other ways could we pitch this?": "brainstorm",
    "Where is this weak?": "critique",
    "I need a flyer from these notes.": "build",
    "Hit me with fresh options.": "brainstorm",
    "Review it and find the flaws.": "critique",
    "What can you do?": "chat",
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
    rest = _NEW_SUBJECT.sub("", message, count=1) if _NEW_SUBJECT.match(message) else message
    if not _JOT.match(bare(rest)) and asks_to_publish(rest):
        return TurnPlan("chat", safety_flag="publish_request")
    if found := _CONFIRM.fullmatch(message):
        return TurnPlan("confirm", found[2] or "", passages=tuple(map(int, re.findall(r"\d+", found[1]))))
    if found := _REMEMBER.fullmatch(bare(message)):
        return TurnPlan("remember", " ".join(found[1].split()))
    return None


def interpret(writer: Writer, message: str, pad: Pad, skills: dict[str, Skill], context: str) -> TurnPlan:
    switch = _NEW_SUBJECT.match(message)
    rest = message[switch.end() :] if switch else message
    if switch and switch["names"] and len(rest.split()) <= _LONGEST_TITLE:
        return TurnPlan("jot", subject=" ".join(rest.split()).strip('"\u201c\u201d.'), subject_changed=True)
    said = bare(rest)
    jotting, (named, is_built) = _JOT.match(said), _named(said, skills)
    ordered: str | None
    if jotting or is_built:
        ordered = "jot" if jotting else "build"
    else:
        ordered = _order(said) or ("jot" if switch else None)
    # Some models have nothing to add to a plain order.
    if not writer.profile.weighs_evidence and (evident := ordered or _evident(rest, named)):
        plan = TurnPlan(evident)
    else:
        plan = _asked(writer, message, pad, skills, context)
    mode = ordered or plan.mode
    if mode == "jot":
        note = said[jotting.end() :] if jotting else rest
    else:
        brings = _BRINGS.match(said) if ordered in ("expand", "tighten", "brainstorm", "critique") else None
        note = brings[1] if brings else ""
    by_model = plan.skill_id if plan.skill_id in skills and plan.mode == "build" else None
    return replace(
        plan,
        mode=mode,
        note=note.strip(),
        skill_id=(named if ordered and named else by_model or named) if mode == "build" else None,
        subject_changed=bool(switch) or (plan.subject_changed and bool(plan.subject)),
        question="" if ordered else plan.question,
        safety_flag=None if ordered else plan.safety_flag,
    )


def _order(said: str) -> str | None:
    if is_statement(said):
        return None
    mode = next((mode for mode, order in _ORDERS.items() if re.match(order, said, re.IGNORECASE)), None)
    return mode or ("build" if _INTO.match(said) else None)


def _evident(message: str, named: str | None) -> str | None:
    """The embedded model takes most notes for orders, so it is asked only about what could be one."""
    if _GREETING.fullmatch(message) or not bare(message):
        return "chat"
    if named and _WANTS.search(message):
        return "build"
    is_order = _DOES_IT.match(said := bare(message)) and not is_statement(said)
    return None if is_order or _ADDRESSES.search(message) else "jot"


def _named(said: str, skills: dict[str, Skill]) -> tuple[str | None, bool]:
    """The skill that is asked for, and whether that is a plain order to build."""
    # In "turn the outline into a tweet", the outline is not what is wanted.
    after = into.end() if (into := re.search(r" into ", said[:80])) and _BUILD.match(said) else 0
    spans = {one.id: span for one in skills.values() if (span := one.named_at(said[after:]))}
    if not spans:
        return None, False
    first = min(spans, key=lambda one: (spans[one][0], -spans[one][1]))
    return first, bool(_BUILD.fullmatch(said[: after + spans[first][0]])) and not is_statement(said)


def _asked(writer: Writer, message: str, pad: Pad, skills: dict[str, Skill], context: str) -> TurnPlan:
    profile, temperature = writer.profile, writer.settings.interpret_temperature
    modes = [*MODES, "publish"] if profile.takes_batches else [*MODES]
    fields: dict[str, Any] = {"mode": {"type": "string", "enum": modes}}
    if profile.takes_batches:
        fields |= {name: {"type": "string"} for name in ("skill_id", "subject", "question")}
        fields |= {
            "subject_changed": {"type": "boolean"},
            "passages": {"type": "array", "items": {"type": "integer"}},
        }
    form = form_of(**fields)
    system = prompt("interpret", profile=profile, skills=skills.values(), form=form)
    passages = [pad.body[start:end] for start, end in pad.passages()]
    each = writer.room // max(len(passages), 1)
    request = (
        message[:1000]
        if not profile.takes_batches
        else prompt(
            "turn",
            title=pad.title,
            passages=[one[:each] for one in passages],
            context=context,
            message=message,
        )
    )
    shown = _EXAMPLES if profile.needs_examples else {}
    examples = [(text, to_json({"mode": mode})) for text, mode in shown.items()]
    try:
        told = writer.fill(system, request, form, examples=examples, temperature=temperature)
    except UnfitError:
        # With no plan to go by, keeping a statement loses nothing, and answering a question changes nothing.
        return TurnPlan("chat" if message.rstrip().endswith("?") else "jot")
    # Its wrong guess must not rewrite the user's words, or put a question to it on the pad.
    is_risky = told["mode"] == "tighten" or (told["mode"] == "jot" and message.endswith("?"))
    if is_risky and not profile.weighs_evidence:
        is_meant = _WONDERS.match(message) if told["mode"] == "jot" else _ON_WORDING.search(message)
        return TurnPlan(told["mode"] if is_meant else "chat")
    if told["mode"] == "publish":
        return TurnPlan("chat", safety_flag="publish_request")
    return TurnPlan(
        **told
        | {"passages": tuple(told.get("passages", ())), "subject": " ".join(told.get("subject", "").split())}
    )
