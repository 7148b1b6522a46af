"""Errors, split by who must act. Their messages are written for that reader."""

import difflib
import errno
from collections.abc import Iterable

DISK_IS_FULL = "The disk is full: free some space, and try again."


class HardwonError(Exception):
    """Something failed, for a cause that the message names."""

    exit_code = 1


class InputError(HardwonError):
    """A file, argument or row is wrong. Nothing was changed."""

    exit_code = 2


class ConflictError(HardwonError):
    """An edit no longer fits what is there now. Nothing was changed."""


class RefusedError(HardwonError):
    """A step asked for something outside its grant. The message goes back to the model."""


class StoppedError(HardwonError):
    """The run was cancelled or interrupted while this was under way."""


class StepError(HardwonError):
    """A step, or one item of it, failed. Other items and groups go on."""


class UnansweredError(StepError):
    """The model's server failed, so nothing is known to be wrong with the step or item itself."""


class HaltError(HardwonError):
    """Nothing more can succeed until the owner acts: a spent budget, a bad key."""


class TurnedAwayError(HaltError):
    """A server did not take a call, and will take none until the owner signs in."""


class WaitingError(HardwonError):
    """A step or item cannot go on until a person answers. Other items do."""


class RejectedError(HardwonError):
    """The owner rejected a call, which ends its step or item without failing the run."""


class UncertainError(HardwonError):
    """A call may or may not have happened."""


def message_of(error: BaseException) -> str:
    """An error that is not Hardwon's own is named by its type too."""
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        place = f" at {error.filename}" if error.filename else ""
        return f"There is no room to write{place}. {DISK_IS_FULL}"
    return str(error) if isinstance(error, HardwonError) else f"{type(error).__name__}: {error}"


def did_you_mean(name: str, choices: Iterable[str]) -> str:
    """A sentence to append to an error: the nearest valid name, or else the valid names."""
    by_lower = {choice.lower(): choice for choice in choices}
    if nearest := difflib.get_close_matches(name.lower(), by_lower, n=1):
        return f' Did you mean "{by_lower[nearest[0]]}"?'
    return f" Valid names: {some(sorted(by_lower.values()), 20)}." if by_lower else ""


def some(names: Iterable[object], most: int = 10, separator: str = ", ") -> str:
    """The first few names, and a count of those left out."""
    texts = [str(name) for name in names]
    rest = f"{separator}and {len(texts) - most:,} more" if len(texts) > most else ""
    return separator.join(texts[:most]) + rest
