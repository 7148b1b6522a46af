"""Puts counts into words for messages."""


def plural(noun: str, number: int) -> str:
    """The noun as it reads after this number: "row" after 1, and "rows" after any other."""
    return noun if number == 1 else f"{noun}s"


def counted(number: int, noun: str, several: str | None = None) -> str:
    """For example "1 row" or "1,200 rows". `several` is for words that change in more than an s."""
    words = several if several and number != 1 else plural(noun, number)
    return f"{number:,} {words}"
