"""How plainly a message speaks to the assistant. No model can make a request of one that has no cue."""

import re
from enum import IntEnum

from hardwon.scratchpad.claims import sentences
from hardwon.scratchpad.targets import PLACES
from hardwon.scratchpad.wording import POLITE, bare, is_chore, is_statement, unquoted


class Cue(IntEnum):
    # It is a note.
    NONE = 0
    # It asks or orders something, of anybody.
    FAINT = 1
    # It asks about the writing, or finds fault with it. It is a request if the model thinks so too.
    LIKELY = 2
    # It is said to the assistant, so it stays out of the pad even when no model answers.
    SURE = 3


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


_GREETING = _pattern(
    r"(?:(?:hello|hi|hey|hiya|(?:good )?(?:morning|afternoon|evening|night)|thanks|thank you|thx|cheers|bye"
    r"|ugh|hmm+|ok(?:ay)?|great|nice|cool|perfect|lovely|brilliant|there|again|a lot|so much|very much"
    r"|(?:that|this|it)(?:'s| is| was)? (?:really |very |much )?(?:help\w*|useful|better|great|good|all|it)"
    r"|for (?:now|today|that|(?:the|your) help))\b\W*+)++"
)
_PART = _pattern(
    r"\b(?:the|this|that|these|those|my|each|first|second|third|last) (?:[\w'-]+ ){0,2}"
    r"(?:paragraph|para|sentence|bullet|passage|wording|phrasing|(?:scratch)?pad|notes|note)s?\b"
    r"|\b(?:the|this|that|my) (?!(?:hard|best|worst|good|bad|tricky|fun|main|key|big|whole|basic|bottom)\w* )"
    r"(?:[\w'-]+ ){0,2}(?:line|bit|part|point|section|thought|idea)\b(?! (?:of|is that|is to)\b)"
    rf"|\b(?:the|my|our) (?:{'|'.join(PLACES)})\b(?! (?:hours|day|night|times?|party|date|of)\b)"
    r"|\b(?:paragraph|sentence|bullet) (?:\d+|one|two|three|four|five)\b"
    r"|\bwhat i(?:'ve| have)? (?:just )?(?:wrote|written|got|have)\b|\bthe (?:above|whole thing)\b"
)
# "This" stands for the pad, and not before a noun, as in "this week".
_THIS = _pattern(
    r"\b(?:this|these|that)(?=\s*+(?:[^\w\s]|$)| (?:a|an|for|in|into|to|so|and|with|by|up|out|down|over|apart"
    r"|more|less|further|please|like|as|from|any|too|is|be|sound|read|make|hold|work|go|take|some|\w+er)s?\b)"
    r'|\b(?:any|all|some) of this\b|\bhere\b|""'
)
_ON_WRITING = _pattern(
    r"\b(?:words?|wordy|waffle|jargon|prose|verbose|concise|punchier|snappier|crisper|shorter|tighter|fluff"
    r"|details?|depth|deeper|elaborate|angles?|ideas|options|alternatives|takes|directions?|framings?|spin"
    r"|approach(?:es)?|(?:other|different|more) ways?|ways to|else|feedback|critique|criticism|critic"
    r"|editor|reader"
    r"|flaws?|holes|gaps?|weak\w*|missing|overlook\w*|blind spots?|unclear|convinc\w+|s[ck]eptic\w*"
    r"|object(?:ions?)?|push ?back|devil's advocate|claims?|argument|thoughts|so far)\b"
)
_ASKS_YOU = _pattern(
    r"\b(?:(?:can|could|would|will|do|did|are|have) (?:you|u)|(?:want|need|like) you to|help me)\b"
)
_OPENS_A_STATEMENT = _pattern(
    r"(?:i|we|it|its|this|that|these|those|they|he|she|you|there|the|an?|my|our|their|his|her|some|most|many"
    r"|all|no|every\w*|nobody|people|maybe|perhaps|if|when|in|on|at|for|remember|don't forget|need|must"
    r"|\d\w*|\w+ed|\w+ing(?<!bring)|\w+[^s\W]s)\b"
)
_ASKS = _pattern(r"(?:what|how|why|where|which|who|any|is|are|does|do|did|can|could|would|should)\b")
_WONDERS = _pattern(r"(?:what if|what about|how about|maybe|should (?:we|i))\b")
_WANTS = _pattern(
    r"\b(?:i(?:'d like|'d love| would like| want| need| could use)|(?:can|could) (?:i|we)|time for)\b"
    r"|\bplease\W*$"
)
_OBJECT = _pattern(r"(?:[\w']+ ){1,9}it\b(?! (?:is|was|we|i|the)\b)")
# Done in the world, and not to a text.
_ERRAND = _pattern(
    r"(?:ask|call|ring|phone|e-?mail|text|ping|chase|meet|invite|hire|buy|order|book|pay|renew|collect|gather"
    r"|get|check|look (?:up|into)|find out|research|send|share|post|schedule|print|test|remind|follow up)\b"
    r"(?! me\b)"
)
_FOR_ME = _pattern(r"(?:give|show|tell|throw|hit|get|find|list|offer|pitch|write|make|walk) (?:me|us)\b")
_OF_ME = _pattern(r"\b(?:at|for) me\b")
# Said along with a request, and no note of its own.
_ASIDE = _pattern(
    r"(?:i(?:'m| am) (?:\w+ )?(?:stuck|lost|not sure|out of ideas)|i (?:don't|do not) (?:know|like)"
    r"|i (?:like|love|hate) (?:it|this|that)|be (?:\w+ )?(?:honest|brutal|blunt|harsh|frank)|ugh|hmm"
    r"|(?:looks|sounds) (?:good|great|fine)|(?:this|that|it)(?:'s| is) (?:\w+ ){0,2}\w+\W*$|too \w+)"
)
_CLAUSES = _pattern(r"[,;] | [-\u2013\u2014] ")


def is_greeting(message: str) -> bool:
    return bool(_GREETING.fullmatch(unquoted(message)))


def is_aside(sentence: str) -> bool:
    return bool(POLITE.fullmatch(sentence) or is_greeting(sentence) or _ASIDE.match(unquoted(sentence)))


def is_venting(message: str) -> bool:
    """It tells a mood, and names no fault of the writing."""
    said = unquoted(message)
    clauses = [clause for one in sentences(said[:2000]) for clause in _CLAUSES.split(one)]
    return all(map(is_aside, clauses)) and not (_ON_WRITING.search(said) or re.search(r"(?i)\btoo\b", said))


def is_question(message: str) -> bool:
    return message.rstrip().endswith("?") and not _WONDERS.match(bare(message))


def is_on_the_text(message: str) -> bool:
    said = unquoted(message)
    return any(one.search(said) for one in (_PART, _THIS, _ON_WRITING, _OBJECT))


def wants(message: str) -> bool:
    return bool(_WANTS.search(unquoted(message)))


def cue_in(message: str, *, names_a_skill: bool = False, has_selection: bool = False) -> Cue:
    """A message that also says something of its own is a note, whatever else it asks."""
    if is_greeting(message) or not bare(message):
        return Cue.SURE
    said = sentences(unquoted(message[:2000]))
    cues = [(_cue(one, names_a_skill, has_selection), is_aside(one)) for one in said]
    strongest = max((cue for cue, _ in cues), default=Cue.NONE)
    has_a_note = any(cue is Cue.NONE and not is_only_said for cue, is_only_said in cues)
    if has_a_note or len(said) > 3 or "\n" in message:
        return min(strongest, Cue.FAINT)
    return strongest


def _cue(sentence: str, names_a_skill: bool, has_selection: bool) -> Cue:
    first, *later = _CLAUSES.split(sentence)
    is_question = sentence.endswith("?")
    clauses = [sentence]
    # "The opening is thin, give it more" asks for something, and "Sam rang, call him back" does not.
    if later and (is_aside(first) or _PART.search(first)):
        clauses += later
    least = Cue.FAINT if _ASKS_YOU.search(sentence) else Cue.NONE
    return max(least, *(_of_a_clause(one, is_question, names_a_skill, has_selection) for one in clauses))


def _of_a_clause(clause: str, is_question: bool, names_a_skill: bool, has_selection: bool) -> Cue:
    said = bare(clause)
    if _ASKS_YOU.search(clause.removesuffix(said)) or _ASKS_YOU.match(said):
        return Cue.SURE
    points = bool(_PART.search(said) or _THIS.search(said))
    is_on_topic = points or has_selection or names_a_skill or bool(_ON_WRITING.search(said))
    if _WONDERS.match(said):
        return Cue.LIKELY if points or names_a_skill else Cue.FAINT
    if is_question or (_ASKS.match(said) and not said.endswith(".")):
        if points or re.search(r"\byour?\b", said):
            return Cue.SURE
        return Cue.LIKELY if is_on_topic or re.search(r"\b(?:it|this)\b", said) else Cue.FAINT
    if wants(said) and is_on_topic:
        return Cue.FAINT if is_chore(said) else Cue.LIKELY
    if _OPENS_A_STATEMENT.match(said) or (is_statement(said) and not _FOR_ME.match(said)):
        is_subject = _PART.match(said) or (_THIS.match(said) and (has_selection or _ON_WRITING.search(said)))
        return Cue.LIKELY if is_subject and not is_chore(said) else Cue.NONE
    if is_chore(said) or (_ERRAND.match(said) and not points):
        return Cue.FAINT if points or names_a_skill else Cue.NONE
    if points or _FOR_ME.match(said) or re.match(r"(?i)make it\b", said):
        return Cue.SURE
    return Cue.LIKELY if is_on_topic or _OBJECT.match(said) or _OF_ME.search(said) else Cue.FAINT
