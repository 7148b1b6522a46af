"""How people word a request, and how a statement that opens like one gives itself away."""

import re

from hardwon.scratchpad.specifics import dates

PLEA = re.compile(
    r"please|pls|plz|kindly|(?:can|could|would|will) (?:you|u)(?: mind)?|go ahead(?: and)?|help me(?: to)?"
    r"|i(?: want| need|['\u2019]d like| would like) you to|is it possible to|are you able to",
    re.IGNORECASE,
)
POLITE = re.compile(
    rf"[\s,!]*+(?:(?:{PLEA.pattern}|ok(?:ay)?|alright|great|good|nice|cool|perfect|thanks|thank you|yes|yeah"
    r"|hey|hi|now|then|just|also|and|so|let['\u2019]?s)(?![\w'-])[\s,.!]*+)*+",
    re.IGNORECASE,
)
_ITS_OWN_VERB = re.compile(
    r"(?:(?!(?:that|which|who|what|how|why|where|when|so|because|if|as|once|and|but|it|this|to say|saying"
    r"|i|we|you|they)\b)[\w'\u2019-]++ ){1,7}?"
    r"(?:is|are|was|were|has|had|did|does|will|would|should|must|needs|seems|looks|went|got|gets|broke|took"
    r"|takes|fell|rose|failed|bounced|worked|works|helped|starts|ends)(?:n['\u2019]t)?\b",
    re.IGNORECASE,
)
_CHORE = re.compile(
    r"\b(?:todo|to-do|asap|eod|later|tonight|someday|remind me|(?:before|after) (?:we|i|the|launch|lunch)"
    r"|(?:once|when) (?:we|i|they)|this (?:week|month|morning|afternoon|evening)|for (?:review|approval))\b"
    r"|\bwith (?:the (?:team|board|client)|(?-i:[A-Z][a-z]+))",
    re.IGNORECASE,
)
_QUOTED = re.compile(r"\"[^\"\n]*+\"|\u201c[^\u201c\u201d\n]*+\u201d")


def bare(message: str) -> str:
    """Without its opening courtesies."""
    return POLITE.sub("", message, count=1)


def unquoted(message: str) -> str:
    """With each quotation emptied, since its words are somebody else's, or the pad's."""
    return _QUOTED.sub('""', message).replace("\u2019", "'")


def is_statement(clause: str) -> bool:
    """As "Brainstorm with Sam went well" is: it has a verb after what looked like an order."""
    return bool(_ITS_OWN_VERB.match(clause))


def is_chore(order: str) -> bool:
    """Whether it says when or with whom, as a line of a to-do list does."""
    order = unquoted(order)
    return bool(_CHORE.search(order)) or any(dates(order))
