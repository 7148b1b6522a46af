"""The entries of a note or a skill reference: telling a repeat from a new one, adding and editing."""

import re
import unicodedata
from collections.abc import Hashable
from functools import lru_cache

from hardwon.errors import ConflictError
from hardwon.text.markdown import Block, blocks

_TOKEN = re.compile(r"`[^`]+`|\S+")
_AROUND = re.compile(
    r"""^(?:[("'\u201c\u2018]|[*_]+(?=\w))+|(?<=[^\s.,;:!?])(?:[.,;:!?)"'\u201d\u2019\u3002]|(?<=[\w.!])[*_]+)+$"""
)
_FILLER = {"the", "an", "also", "currently", "now"}
_COPULAS = {"is", "are"}
SEATED = ("based", "located", "headquartered")


def entries(text: str) -> list[Block]:
    return [block for block in blocks(text) if block.kind not in ("heading", "rule", "html")]


def words(text: str) -> list[str]:
    """A statement less its articles and punctuation. Only plain words lose their case: -R is not -r."""
    plain = re.sub(r"['\u2019]s\b", "", re.sub(r"n['\u2019]t\b", " not", unicodedata.normalize("NFC", text)))
    found = [token if token[0] == "`" else _AROUND.sub("", token) for token in _TOKEN.findall(plain)]
    # A capital A inside a sentence is a name, as in "plan A".
    kept = (word for index, word in enumerate(found) if word != "a" and (index, word) != (0, "A"))
    return [
        word
        for word in (one.casefold() if one.isalpha() else one for one in kept)
        if word and word not in _FILLER
    ]


@lru_cache(maxsize=50_000)
def signature(text: str) -> Hashable:
    """Equal for two wordings of one statement. Any other number, name, negation or order of roles differs."""
    said = words(text) or [text.strip()]
    places = [index for index, word in enumerate(said) if word in _COPULAS]
    if len(places) != 1:
        return tuple(said)
    # "The head of X is Y" and "Y is X's head" say the same.
    return frozenset(tuple(_possessive(side)) for side in (said[: places[0]], said[places[0] + 1 :]))


def find(text: str, statement: str) -> str | None:
    """The entry, or the sentence of one, that already says this."""
    wanted = signature(statement)
    for entry in entries(text):
        for candidate in (entry.text, *re.split(r"(?<=[.!?])\s+(?=[^a-z])", entry.text)):
            if signature(candidate) == wanted:
                return candidate
    return None


def added(text: str, statement: str) -> str:
    """The text with one more item. Indented, the statement's further lines cannot start anything else."""
    item = "- " + statement.strip().replace("\n", "\n  ") + "\n"
    present = blocks(text)
    if present and present[-1].kind in ("code", "html") and blocks(f"{text}\n\n{item}")[-1].kind != "item":
        # The file ends in a fence or comment that is never closed, and would swallow the item.
        lines = text.split("\n")
        return "\n".join([*lines[: present[-1].start], item, *lines[present[-1].start :]])
    if not text.strip():
        gap = ""
    elif present and present[-1].kind == "item":
        gap = "\n"
    else:
        gap = "\n\n"
    return text.rstrip("\n") + gap + item


def whole(text: str, statement: str) -> Block | None:
    """The entry that is this statement. Under different headings, equal words are different facts."""
    wanted = signature(statement.removeprefix("- "))
    found = [entry for entry in entries(text) if signature(entry.text) == wanted]
    if len({entry.headings for entry in found}) > 1:
        raise ConflictError(f'"{statement}" is there under several headings')
    return found[-1] if found else None


def edited(text: str, old: str, new: str) -> str:
    """Replace one entry, or whole words that occur once. An entry replaced by nothing is removed."""
    if entry := whole(text, old):
        lines, new = text.split("\n"), new.removeprefix("- ")
        beside = (one for one in entries(text) if one.headings == entry.headings and one != entry)
        # The new wording may be there already, and is not to be there twice.
        wanted = new and all(signature(one.text) != signature(new) for one in beside)
        marker = entry.source[: entry.source.index(entry.text[:1])] if entry.kind == "item" else ""
        replacement = [marker + new] if wanted else []
        return "\n".join([*lines[: entry.start], *replacement, *lines[entry.end :]])
    phrase = r"\s+".join(map(re.escape, old.split()))
    found = list(re.finditer(rf"(?<![\w-])(?<!\d[.,]){phrase}(?![\w-]|[.,]\d)", text)) if phrase else []
    if len(found) != 1:
        raise ConflictError(
            f"The text to replace is there {len(found)} times"
            if found
            else "The text to replace is not there"
        )
    return text[: found[0].start()] + new + text[found[0].end() :]


def outdated_by(text: str, statement: str) -> str | None:
    """The entry that gives another value for the same thing, where its wording leaves room for only one.

    "X's head is A" and "X has 5 shops" do. "A is a head of X" and "X sells in A" do not.
    """
    frame = _frame(statement)
    return next((entry.text for entry in entries(text) if frame and _frame(entry.text) == frame), None)


def has_one_value(statement: str) -> bool:
    return _frame(statement) is not None


def _frame(statement: str) -> Hashable:
    """A statement with its one value blanked, or None."""
    if re.search(r"\ban?\s|\bone of\b", statement):
        return None
    said, names = words(statement), words(" ".join(re.findall(r"\b[A-Z\d][\w.,]*", statement)))
    numbers = [index for index, word in enumerate(said) if word[-1].isdigit()]
    if len(numbers) == 1 and numbers[0] >= 2 and not re.fullmatch(r"(19|20)\d\d", said[numbers[0]]):
        return signature(" ".join([*said[: numbers[0]], "0", *said[numbers[0] + 1 :]]))
    sides = re.split(rf" (?:is|are) (?:({'|'.join(SEATED)}) in )?", " ".join(said))
    if len(sides) == 3:
        for thing, value in ((sides[0], sides[2]), (sides[2], sides[0])):
            if {*value.split()} <= {*names} and (
                sides[1] or (" " in thing and re.search(r"(?i)\bthe |['\u2019]s ", statement))
            ):
                return (bool(sides[1]), *_possessive(thing.split()))
    return None


def _possessive(side: list[str]) -> list[str]:
    return side[side.index("of") + 1 :] + side[: side.index("of")] if side.count("of") == 1 else side
