"""Finds the entry that a later statement may put an end to, where its value is no name and no number."""

import re
from collections.abc import Sequence

from hardwon.memory import entries

_NO_LONGER = re.compile(r"(?i)\bno longer ")
# As in "The currency of Acme is euros" and "Acme's currency is now euros".
_ATTRIBUTE = re.compile(
    r"(The \w+(?: \w+)? of [^,]+?|[^,]+?['\u2019]s \w+(?: \w+)?) is (?:now )?[\w-]+(?: [\w-]+){0,2}\.?"
)
_ADDS_OR_DENIES = re.compile(r"(?i)\b(?:also|too|as well|and|or|not|no|never)\b")


def denied_by(statement: str, noted: Sequence[str]) -> str | None:
    """The entry that says just what the statement says is no longer so."""
    if not _NO_LONGER.search(statement):
        return None
    denied = entries.signature(_NO_LONGER.sub("", statement))
    return next((one for one in noted if entries.signature(one) == denied), None)


def rival_of(statement: str, noted: Sequence[str]) -> str | None:
    """The one entry that says another thing of the same attribute. Both may still be true."""
    attribute = _attribute(statement)
    rivals = [one for one in noted if attribute and _attribute(one) == attribute]
    return rivals[0] if len(rivals) == 1 else None


def timeless(statement: str) -> str:
    """A small model that is shown a "now" takes any news for a replacement."""
    return statement.replace(" is now ", " is ")


def _attribute(statement: str) -> set[str]:
    found = _ATTRIBUTE.fullmatch(statement)
    return {*entries.words(found[1])} - {"of"} if found and not _ADDS_OR_DENIES.search(statement) else set()
