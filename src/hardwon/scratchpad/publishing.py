"""Tells a request to publish, send or schedule from a note that only mentions it."""

import re

from hardwon.scratchpad.cues import is_aside
from hardwon.scratchpad.wording import PLEA, POLITE, is_chore, is_statement

_VERB = (
    r"(?:(?:re-?|cross-?)?(?:publish|post|send|sent|schedul|tweet|e-?mail|mail|shar|upload|submit|dm|text"
    r"|queu|blast|forward|broadcast|messag)(?:e|ed|ing|ted|ting)?)(?![\w-])"
)
_ADJECTIVES = r"(?:(?!(?:to|for|of|with|about|on)\b)[\w-]+ ){0,2}"
_PIECE = (
    r"(?:(?:scratch)?pad|post|outline|draft|tweet|campaign|notes|article|blog|tab|text|doc(?:ument)?)s?\b"
)
_OURS = rf"(?:(?:it|this|that|these|them|everything)\b(?!['-])|(?:the|my|our) {_ADJECTIVES}{_PIECE})"
_OUT = r"(?:live|online|public)\b"
_PLACE = (
    r"(?:(?:my|our|the) )?(?:linkedin|twitter|x|facebook|instagram|medium|substack|reddit|slack|wordpress"
    r"|bluesky|mastodon|tiktok|blog|(?:web)?site|socials?|newsletter|(?:\w+ )?list|production)\b"
)
# Whoever says these means the pad.
_ABOUT_OURS = re.compile(
    rf"{_VERB}(?: out| off)?(?: (?:me|him|her|them|\w+|(?:the|my|our) \w+)(?= (?:this|the|it)\b))? {_OURS}"
    rf"|{_VERB}(?: (?:now|please|away|today|tonight|tomorrow))*$"
    rf"|(?:get|have|want|need|like) {_OURS} (?:to be )?{_VERB}(?<=ed|nt)"
    rf"|(?:put|push|ship|take|make|set|get|fire|shoot) {_OURS}"
    rf" (?:{_OUT}|(?:up |out |off |over )?(?:on|to) {_PLACE})"
    rf"|(?:ship {_OURS}|go live|hit (?:send|publish|post))(?: now)?$"
    rf"|(?:for )?{_OURS} (?:to )?go (?:out|{_OUT})"
)
# These are requests too, but among other sentences they are more often a plan's steps.
_ANY_ORDER = re.compile(rf"{_VERB}(?<!ing)(?<!ed) (?:the|my|our|an?|out|to|me|him|her|(?:on|for) \w+)\b")
_WISH = re.compile(
    r"(?:i(?: want| need|'d like|'d love| would like| would love)|time|ready|(?:can|could) (?:we|i)) (?:to )?"
)
_FOR_THE_CHAT = re.compile(
    r"(?:send|share|text|message)(?: me)?(?: \w+){0,3} (?:angles|ideas|thoughts|feedback|suggestions|options)"
    r"(?! (?:to|with) (?!me\b))"
)
_QUOTED = re.compile(r"\"[^\"\n]*+\"|\u201c[^\u201c\u201d\n]*+\u201d|(?m:^[ \t]*+(?:[-*+>]|\d+[.)]) .*)")
_CLAUSES = re.compile(r"[,;:\u2013\u2014]| - | (?:and|then|so)(?= )")
_NARRATES = re.compile(r"(?:we|they|he|she|i(?:'ll| will)|first|if|when|once|after|before|to-?do|plan)\b")
_REPORTS = re.compile(r"\b(?:ask(?:s|ed|ing)?|sa(?:ys?|id|ying)|wrote|told)\b")
_OF_THE_ASSISTANT = re.compile(r"\b(?:you|u|help me|send me)\b")
_THE_PAD = re.compile(
    rf"\b(?:it|these|everything|this(?! (?:week|month|year|morning|afternoon|evening))|(?:scratch)?pad|tab)\b"
    rf"|{_VERB} that\b|^{POLITE.pattern}{_VERB}(?: now| please)*$"
)
_APPROVES = re.compile(r"\b(?:good|great|fine|ready|done|perfect|like|love|happy)\b")


def asks_to_publish(message: str) -> bool:
    """Whether it can only be a request: it is said to the assistant or of the pad, and holds no note."""
    said = [one for one in _sentences(message) if not is_aside(one) or _asks(one, is_alone=True)]
    if len(said) != 1 or not _asks(said[0], is_alone=True):
        return False
    return bool(_OF_THE_ASSISTANT.search(said[0]) or (_THE_PAD.search(said[0]) and not _is_to_do(said[0])))


def may_ask_to_publish(message: str) -> bool:
    """Only the first and last sentences count, and no quotation or list: the rest is pasted or planned."""
    said = _sentences(message)
    return any(_asks(one, is_alone=len(said) == 1) for one in said[:1] + said[1:][-1:])


def _is_to_do(order: str) -> bool:
    """To publish or schedule "this" on a day is still a request. To send "it" by a day is a task."""
    return is_chore(order) and not re.search(
        r"\b(?:this(?! week| month)|publish|post|schedule|tweet)\b", order
    )


def _sentences(message: str) -> list[str]:
    text = _QUOTED.sub("it", message).casefold().replace("\u2019", "'")
    parts = (
        " ".join(one.split())[:400] for one in re.split(r"[.!?]+(?:\s|$)|\n", re.sub(r"[.!?]+", ".", text))
    )
    return [one for one in parts if one and not POLITE.fullmatch(one)]


def _asks(sentence: str, is_alone: bool) -> bool:
    is_told = False
    for clause in _CLAUSES.split(sentence):
        lead = POLITE.match(clause)
        if not lead or not (rest := clause[lead.end() :].strip()):
            continue
        is_plea, wish = PLEA.search(lead[0]), _WISH.match(rest)
        order = rest[wish.end() :] if wish else rest
        if not _FOR_THE_CHAT.match(order):
            if is_plea and re.match(_VERB, order):
                return True
            found = _ABOUT_OURS.match(order) or (wish and _ABOUT_OURS.match(rest.partition(" ")[2]))
            found = found or (wish and _ABOUT_OURS.match(f"want {order}"))
            is_order = found or (is_alone and not wish and _ANY_ORDER.match(order))
            is_label = f"{clause}:" in sentence and not re.search(_OURS, order)
            is_gerund = re.match(r"\w+ing\b", order)
            if is_order and (is_plea or not (is_told or is_label or is_gerund or is_statement(order))):
                return True
        if _REPORTS.search(rest):
            return False
        is_told |= bool(_NARRATES.match(rest) or is_statement(rest) or f"{clause}:" in sentence)
        is_told &= not _APPROVES.search(rest)
        is_alone = False
    return False
