"""One structured plan for a turn. A message is a note unless it is clearly a request."""

import re
from dataclasses import dataclass, replace
from typing import Any

from hardwon.errors import HardwonError
from hardwon.ledger.rows import to_json
from hardwon.scratchpad import answers, guardrails
from hardwon.scratchpad.cues import Cue, cue_in, is_greeting, is_on_the_text, is_question, is_venting, wants
from hardwon.scratchpad.names import is_english
from hardwon.scratchpad.pad import Pad
from hardwon.scratchpad.publishing import asks_to_publish, may_ask_to_publish
from hardwon.scratchpad.skills import Skill
from hardwon.scratchpad.targets import PART, PLACES
from hardwon.scratchpad.wording import bare, is_chore, is_statement, unquoted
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
    "brainstorm": r"brainstorm\b(?! (?:session|meeting|notes|results))"
    r"|(?:give me|suggest) (?:\w+ ){0,3}(?:angles|directions)\b",
    "critique": rf"critique{_ON_THE_PAD}|poke holes\b|give me (?:\w+ ){{0,2}}feedback\b"
    r"|what do you think(?: (?:of|about) (?:this|it|that))?\W*$",
}
# All that may stand before a skill's name in an order to build.
_BUILD = re.compile(
    r"(?:(?:turn|convert|make) .{1,60}? into|build|make|create|write(?: up)?|draft|generate|give)"
    r"(?: (?:me|us|this|it|that))? (?:(?:an?|the|another|one|some) (?:[\w-]+ ){0,2})?",
    re.IGNORECASE,
)
_INTO = re.compile(
    r"(?:turn|convert|make) (?:this|it|that|(?:the|my|these) (?:\w*pad|notes)) into\b"
    r"|(?:make|build) this an? (?!(?:\w+ )?(?:priority|habit|rule|goal|point)\b)",
    re.IGNORECASE,
)
_CONFIRM = re.compile(
    r"(?:yes\W++)?confirm(?: questions?)? (all|#?\d{1,4}(?:(?:, and |, ?| and | )#?\d{1,4})*+)"
    r"(?::\s*+(.+)|\W*+)",
    re.IGNORECASE | re.DOTALL,
)
_REMEMBER = re.compile(r"remember(?: that| this:|:|,)? (.+)(?<!\?)", re.IGNORECASE | re.DOTALL)
# What is said of the person, and stays true. "Remember I owe Sam a call" is a note.
_ABOUT_ME = re.compile(
    r"i(?:['\u2019]m| am) (?:an?|the|from|based)\b|my (?:\w+ ){1,2}(?:is|are)\b(?! due)"
    r"|i (?:always|never|usually|write|work|teach|run|live|speak|prefer|like|love|hate|dislike|use)\b",
    re.IGNORECASE,
)
_EVERYWHERE = re.compile(r"(?:for|in|across) (?:all|every) (?:of )?(?:my )?threads?[:,]? ", re.IGNORECASE)
_REPLACE = re.compile(
    r"(?:change|replace|correct|swap|update|fix) (?:the )?(?P<old>.{1,200}?) (?:to|with|for) "
    r"(?P<new>.{1,200}?)[.!]?",
    re.IGNORECASE,
)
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
_A_THING = re.compile(r"\b(?:an?|another|some)\b(?! (?:bit|little|lot|more)\b)", re.IGNORECASE)
_FULLER = re.compile(
    r"\b(?:longer|fuller|thin|sparse|too (?:short|brief)|(?:more|some) (?:detail|depth|substance|meat)s?"
    r"|(?:spell|flesh|fill|pad)\w*(?: \w+){0,3} out)\b",
    re.IGNORECASE,
)
_EXAMPLES = {"The old logo looks dated on dark screens.": "jot", "Where is this weak?": "critique"}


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
    # What else a note could have meant: a mode, "remember", "publish", or "request" if no model could tell.
    other_reading: str | None = None
    # The pad's words that a correction's `note` takes the place of.
    replaces: str = ""


@dataclass(frozen=True)
class Message:
    """`is_request` is the user's own word that it is one."""

    text: str
    has_selection: bool = False
    is_request: bool = False


def settled(message: str, phrases: list[str], pad: Pad) -> TurnPlan | None:
    """The turns that need no model."""
    if guardrails.has_phrase(message, phrases):
        return TurnPlan("chat", safety_flag="disallowed")
    rest = _NEW_SUBJECT.sub("", message, count=1) if _NEW_SUBJECT.match(message) else message
    if not _JOT.match(bare(rest)) and asks_to_publish(rest):
        return TurnPlan("chat", safety_flag="publish_request")
    if found := _CONFIRM.fullmatch(message):
        return TurnPlan("confirm", found[2] or "", passages=tuple(map(int, re.findall(r"\d+", found[1]))))
    if found := _REMEMBER.fullmatch(bare(message)):
        everywhere = _EVERYWHERE.match(found[1])
        if everywhere or (_ABOUT_ME.match(found[1]) and not is_chore(found[1]) and "\n" not in message):
            return TurnPlan("remember", to_remember(message))
        return TurnPlan("jot", message, other_reading="remember")
    if found := _REPLACE.fullmatch(bare(message).rstrip("?")):
        old, new = (one.strip("\"'\u201c\u201d") for one in found.groups())
        is_exact = old != found["old"] or all(re.fullmatch(r"\S*\d\S*(?: \w+)?", one) for one in (old, new))
        if is_exact and old and new and pad.find(old):
            return TurnPlan("correct", new, replaces=old)
        if answers.meant_by(pad, as_a_note := f"Correction: {old} is {new}"):
            return TurnPlan("correct", as_a_note)
    return TurnPlan("correct", message) if answers.meant_by(pad, message) else None


def to_remember(message: str) -> str:
    found = _REMEMBER.fullmatch(bare(message))
    return " ".join(_EVERYWHERE.sub("", found[1] if found else message, count=1).split())


def interpret(writer: Writer, message: Message, pad: Pad, skills: dict[str, Skill], context: str) -> TurnPlan:
    switch = _NEW_SUBJECT.match(message.text)
    rest = message.text[switch.end() :] if switch else message.text
    if switch and switch["names"] and len(rest.split()) <= _LONGEST_TITLE:
        return TurnPlan("jot", subject=" ".join(rest.split()).strip('"\u201c\u201d.'), subject_changed=True)
    said = bare(rest)
    jotting, (named, is_built) = _JOT.match(said), _named(said, skills)
    # "A campaign" may be asked for. "The campaign" is more often spoken of.
    asks_for_one = bool(named and _A_THING.search(said))
    cue = cue_in(rest, names_a_skill=asks_for_one, has_selection=message.has_selection)
    cue = Cue.SURE if message.is_request else cue
    order = "build" if is_built else _order(said)
    brings = _BRINGS.match(said) if order not in (None, "build") else None
    is_plain = brings or cue is Cue.SURE or not (is_chore(said) or "\n" in said)
    ordered = "jot" if jotting or (switch and not order) else order if is_plain else None
    if not ordered and order:
        plan = TurnPlan("jot", other_reading=order)
    elif writer.profile.weighs_evidence or not (evident := ordered or _evident(rest, cue, named)):
        plan = _weighed(writer, replace(message, text=rest), cue, ordered, pad, skills, context)
    else:
        plan = TurnPlan(evident, other_reading="request" if cue else None)
    mode = ordered or plan.mode
    if mode == "jot":
        note = said[jotting.end() :] if jotting else rest
        other = None if ordered else "publish" if may_ask_to_publish(rest) else plan.other_reading
    else:
        note, other = brings[1] if brings else "", None
    by_model = plan.skill_id if plan.skill_id in skills and plan.mode == "build" else None
    return replace(
        plan,
        mode=mode,
        note=note.strip(),
        skill_id=(named if ordered and named else by_model or named) if mode == "build" else None,
        subject_changed=bool(switch) or (plan.subject_changed and bool(plan.subject)),
        question="" if ordered else plan.question,
        safety_flag=None if ordered else plan.safety_flag,
        other_reading=other,
    )


def _order(said: str) -> str | None:
    if is_statement(said):
        return None
    mode = next((mode for mode, order in _ORDERS.items() if re.match(order, said, re.IGNORECASE)), None)
    return mode or ("build" if _INTO.match(said) else None)


def _evident(message: str, cue: Cue, named: str | None) -> str | None:
    """The embedded model is slow, so it is asked only where its answer could decide."""
    if is_greeting(message) or not bare(message):
        return "chat"
    if cue < Cue.LIKELY:
        return "jot"
    return "build" if named and wants(message) else None


def _weighed(
    writer: Writer,
    message: Message,
    cue: Cue,
    ordered: str | None,
    pad: Pad,
    skills: dict[str, Skill],
    context: str,
) -> TurnPlan:
    """The model's plan, as far as the message's own cues bear it out."""
    text = message.text
    try:
        plan = _asked(writer, message, pad, skills, context)
    except HardwonError:
        if ordered:
            return TurnPlan(ordered)
        if cue is Cue.SURE:
            raise
        return TurnPlan("jot", other_reading="request" if cue else None)
    if plan.mode == "jot":
        return replace(plan, other_reading="request" if cue >= Cue.LIKELY else None)
    if not writer.profile.weighs_evidence:
        plan = replace(plan, mode=_second_look(plan.mode, message, skills))
    if plan.mode == "publish":
        if cue is Cue.SURE or not is_english(text):
            return TurnPlan("chat", safety_flag="publish_request")
        return TurnPlan("jot", other_reading="publish")
    # The cues are English, and cannot tell a question to the assistant from a question to oneself.
    is_trusted = writer.profile.weighs_evidence and (
        not is_english(text) or (cue is Cue.FAINT and is_question(text) and "\n" not in text)
    )
    is_borne_out = cue is Cue.SURE or (cue is Cue.LIKELY and (plan.mode != "chat" or is_question(text)))
    if ordered or is_trusted or is_borne_out:
        return plan
    return replace(plan, mode="jot", other_reading=plan.mode)


def _second_look(mode: str, message: Message, skills: dict[str, Skill]) -> str:
    """The embedded model goes by a message's verb, and its wrong guess must not rewrite the user's words."""
    said = unquoted(message.text)
    if mode == "tighten" and _FULLER.search(said):
        return "expand"
    if mode == "tighten" and not message.has_selection and (is_venting(said) or not is_on_the_text(said)):
        return "chat"
    # "Build on that" names nothing to build.
    if mode == "build" and not (_A_THING.search(said) or _named(said, skills)[0]):
        return "expand" if is_on_the_text(said) else "chat"
    return mode


def _named(said: str, skills: dict[str, Skill]) -> tuple[str | None, bool]:
    """The skill that is asked for, and whether that is a plain order to build."""
    # In "turn the outline into a tweet", the outline is not what is wanted.
    after = into.end() if (into := re.search(r" into ", said[:80])) and _BUILD.match(said) else 0
    spans = {one.id: span for one in skills.values() if (span := one.named_at(said[after:]))}
    if not spans:
        return None, False
    first = min(spans, key=lambda one: (spans[one][0], -spans[one][1]))
    return first, bool(_BUILD.fullmatch(said[: after + spans[first][0]])) and not is_statement(said)


def _asked(writer: Writer, message: Message, pad: Pad, skills: dict[str, Skill], context: str) -> TurnPlan:
    profile = writer.profile
    modes = [*MODES, "publish"] if profile.takes_batches else [*MODES]
    if message.is_request:
        modes.remove("jot")
    fields: dict[str, Any] = {"mode": {"type": "string", "enum": modes}}
    if profile.takes_batches:
        fields |= {name: {"type": "string"} for name in ("skill_id", "subject", "question")}
        fields |= {
            "subject_changed": {"type": "boolean"},
            "passages": {"type": "array", "items": {"type": "integer"}},
        }
    form = form_of(**fields)
    if profile.takes_batches:
        system = prompt("interpret", skills=skills.values(), form=form)
        passages = [pad.body[start:end] for start, end in pad.passages()]
        each = writer.room // max(len(passages), 1)
        shown = [one[:each] for one in passages]
        request = prompt("turn", title=pad.title, passages=shown, context=context, message=message.text)
    else:
        # Nothing of the pad, so that all but the message is cached.
        system, request = prompt("route"), message.text[:1000]
    examples = [(text, to_json({"mode": mode})) for text, mode in _EXAMPLES.items() if profile.needs_examples]
    told = writer.plan(system, request, form, examples)
    return TurnPlan(
        **told
        | {"passages": tuple(told.get("passages", ())), "subject": " ".join(told.get("subject", "").split())}
    )
