"""How people word a request, and how a statement that opens like one gives itself away."""

import re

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


def bare(message: str) -> str:
    """Without its opening courtesies."""
    return POLITE.sub("", message, count=1)


def is_statement(clause: str) -> bool:
    """As "Brainstorm with Sam went well" is: it has a verb after what looked like an order."""
    return bool(_ITS_OWN_VERB.match(clause))
